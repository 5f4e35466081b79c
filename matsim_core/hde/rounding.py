"""An equation with as few digits as still give its values."""

from dataclasses import replace

import numpy as np
import pandas as pd

from matsim_core.common.sampling import evenly_spread
from matsim_core.hde.equation import Equation

# Rounding may move a row's value by this share of the equation's mean error.
_SHARE_OF_ERROR = 0.05
# Of the target's spread. An exact law has no error, and still needs no 17 digits.
_LEAST_ERROR = 1e-6
_ROWS = 1_000


def for_print(
    equation: Equation, X: pd.DataFrame, y: pd.Series | np.ndarray, least: int = 3
) -> Equation:
    """Each number is rounded to the fewest significant digits, from `least` up, that will do.

    A fixed count won't: a lattice constant varies in its fourth digit, and large terms can cancel.
    """
    X, observed = X[equation.descriptors], np.asarray(y, float)
    error = max(np.abs(equation.values(X) - observed).mean(), _LEAST_ERROR * observed.std())
    columns = X.to_numpy(float)
    X = X.iloc[np.r_[evenly_spread(len(X), _ROWS), columns.argmin(axis=0), columns.argmax(axis=0)]]
    exact, numbers = equation.values(X), _numbers(equation)
    for place, number in enumerate(numbers):
        allowed = _SHARE_OF_ERROR * error * (place + 1) / len(numbers)
        for digits in range(least, 18):
            numbers[place] = float(f"{number:.{digits}g}")
            if np.abs(_with_numbers(equation, numbers).values(X) - exact).max() <= allowed:
                break
    return _with_numbers(equation, numbers)


def _numbers(equation: Equation) -> list[float]:
    """Those that are printed: each term's exponent and weight, and the offset."""
    pairs = zip(equation.steps, equation.weights, strict=True)
    return [*(x for step, weight in pairs for x in (step.alpha, weight)), equation.offset]


def _with_numbers(equation: Equation, numbers: list[float]) -> Equation:
    terms = zip(equation.steps, numbers[:-1:2], numbers[1::2], strict=True)
    steps = tuple(replace(step, alpha=alpha, zeta=weight) for step, alpha, weight in terms)
    return Equation(steps, numbers[-1], 1.0)
