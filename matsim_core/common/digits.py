"""How many digits a number needs: enough to show its error, or to tell it from its neighbours."""

import math

import numpy as np
import pandas as pd

MOST_DIGITS = 12
# For a lone value, with nothing to compare it with.
_AS_GIVEN = 7


def error_digits(value: float, error: float) -> int:
    """The significant digits that end at the error's second; 0 if it has no error to go by."""
    if not (value and math.isfinite(value) and 0 < error < math.inf):
        return 0
    first, errors_first = (math.floor(math.log10(abs(x))) for x in (value, error))
    return min(max(first - errors_first + 2, 1), MOST_DIGITS)


def spread_digits(values: np.ndarray | pd.Series, least: int = 4) -> int:
    """The significant digits that show about a hundredth of the values' usual spread."""
    finite = np.asarray(values, float)
    finite = finite[np.isfinite(finite)]
    if not len(finite):
        return least
    low, middle, high = np.quantile(finite, [0.25, 0.5, 0.75])
    spread = high - low or np.ptp(finite)
    if spread <= 1e-11 * abs(middle):
        return max(least, _AS_GIVEN)
    return max(least, error_digits(middle, spread) + 1)


def column_digits(frame: pd.DataFrame, least: int = 4) -> list[int]:
    """For each column. One whose name starts with ± holds the errors of the column before it."""
    digits = [least] * frame.shape[1]
    for place, (name, column) in enumerate(frame.items()):
        if not pd.api.types.is_float_dtype(column):
            continue
        if not str(name).startswith("±"):
            digits[place] = spread_digits(column, least)
            continue
        digits[place] = 2
        if place and pd.api.types.is_float_dtype(values := frame.iloc[:, place - 1]):
            needed = error_digits(values.abs().max(), column.median())
            digits[place - 1] = max(needed, 3) if needed else digits[place - 1]
    return digits
