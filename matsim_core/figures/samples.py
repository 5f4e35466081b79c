"""One quantity of the samples against another, each point a pattern."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from matsim_core.common.digits import spread_digits
from matsim_core.common.words import number, plus_minus
from matsim_core.figures.style import (
    ACCENT,
    CONTRAST,
    MAX_VECTOR_POINTS,
    diagonal,
    new_figure,
    plain,
    points,
    rings,
    set_margins,
)


def sample_figure(
    x: pd.Series,
    y: pd.Series,
    names: pd.Series,
    *,
    selected: np.ndarray,
    marked: Mapping[str, np.ndarray] | None = None,
    errors: np.ndarray | None = None,
    parity: bool = False,
    height: int = 400,
) -> go.Figure:
    """The series are named, and indexed by pattern id. `marked` names two kinds of points."""
    figure = new_figure(height, str(x.name), str(y.name), margin=set_margins())
    across, up = x.to_numpy(), y.to_numpy(float)
    if parity:
        figure.add_trace(diagonal(across))
    looks = ({"color": ACCENT, "size": 9}, {"color": CONTRAST, "size": 11, "symbol": "diamond"})
    digits = spread_digits(up)
    values = np.array([number(value, digits) for value in up], object)
    if errors is not None:
        values[:] = [plus_minus(*pair) for pair in zip(up, errors, strict=True)]
    many = len(x) > MAX_VECTOR_POINTS
    if len(x) > 300:
        looks[0].update(size=5, opacity=0.6)
    for (name, rows), look in zip(
        (marked or {"": np.ones(len(x), bool)}).items(), looks, strict=False
    ):
        hover = [
            f"<b>{plain(n)}</b><br>{v}" for n, v in zip(names[rows], values[rows], strict=True)
        ]
        bars: dict[str, Any] = (
            {} if errors is None else {"error_y": {"array": errors[rows], "thickness": 1}}
        )
        ids = x.index.to_numpy()[rows]
        figure.add_trace(
            points(
                across[rows],
                up[rows],
                ids,
                hover,
                look,
                many=many,
                name=name,
                showlegend=bool(name),
                **bars,
            )
        )
    return figure.add_trace(rings(across[selected], up[selected]))
