"""An equation over two or three of its inputs, and where there is data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull, QhullError

from matsim_core.alloys.products import Name
from matsim_core.hde.equation import Equation
from matsim_core.hde.export import inputs
from matsim_core.hde.problem import Problem


@dataclass(frozen=True)
class Surface:
    grid: pd.DataFrame  # every combination of the axes' values; the last axis runs fastest
    values: np.ndarray  # NaN where the equation is undefined
    held: dict[Name, float]  # the equation's other inputs, each at its median
    hull: np.ndarray  # the data's convex hull: rows of the corners of each edge or face


def surface(problem: Problem, equation: Equation, axes: list[str]) -> Surface:
    data, side = problem.inputs, 60 if len(axes) == 2 else 22
    ticks = (np.linspace(data[name].min(), data[name].max(), side) for name in axes)
    grid = pd.DataFrame(
        {n: m.ravel() for n, m in zip(axes, np.meshgrid(*ticks, indexing="ij"), strict=True)}
    )
    held = {n: float(data[n].median()) for n in inputs(equation, problem.factors) if n not in axes}
    point = pd.concat([grid, pd.DataFrame(held, grid.index)], axis=1)
    values = equation.values_from_inputs(point, problem.factors)
    try:
        hull = ConvexHull(data[axes] / (data[axes].abs().max() + 1e-300)).simplices
    except QhullError:  # the data lie on a line or in a plane
        hull = np.empty((0, len(axes)), int)
    return Surface(grid, values, held, hull)
