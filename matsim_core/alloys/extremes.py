"""Values that are too far from all others to be used without a question."""

from dataclasses import replace

import numpy as np
import pandas as pd

from matsim_core.alloys.composition import Composition
from matsim_core.alloys.sanity import IMPURITIES
from matsim_core.common.errors import quoted
from matsim_core.common.words import listed, shortened
from matsim_core.tables.frame import Values
from matsim_core.tables.layout import Cells
from matsim_core.tables.reading import Column, Question

# A slip of the decimal mark or of a unit's prefix makes a value 1,000 times too large or small.
_FROM_MEDIAN, _FROM_NEXT, _LEAST_VALUES, _MOST_SHARE = 300, 100, 5, 0.1
_NARROW = 30
_GAP_CODES = (-999, -9999, -99999, 9999, 99999)


def without_extremes(
    cells: Cells, values: Values, composition: Composition, columns: dict[str, Column]
) -> tuple[Values, Composition, list[Question]]:
    frame, problems, questions = values.frame.copy(deep=False), dict(values.problems), []
    unreadable: dict[int, str] = {}
    for name, column in columns.items():
        # One stainless steel may well stand among plain ones, but no steel has 15% of sulfur.
        is_checked = column.role in ("property", "condition") or column.element in IMPURITIES
        if (
            not is_checked
            or column.extremes == "keep"
            or not pd.api.types.is_numeric_dtype(frame[name])
        ):
            continue
        numbers = frame[name].to_numpy(copy=True)
        rows = _extreme_rows(numbers)
        if not len(rows):
            continue
        reasons = {
            int(row): f"{quoted(cells.text[name].iloc[row])} is far from every other value"
            for row in rows
        }
        numbers[rows] = np.nan
        frame[name], problems[name] = numbers, problems.get(name, {}) | reasons
        if column.element:
            unreadable |= {row: f"In {quoted(name)}, {why}." for row, why in reasons.items()}
        if column.extremes is None:
            questions.append(_question(name, cells, rows))
    if unreadable:
        fractions = composition.fractions.copy()
        fractions.iloc[list(unreadable)] = np.nan
        composition = replace(
            composition, fractions=fractions, problems=composition.problems | unreadable
        )
    return replace(values, frame=frame, problems=problems), composition, questions


def _extreme_rows(values: np.ndarray) -> np.ndarray:
    """Codes for a gap, such as -999, and values a thousand times too large or too small."""
    is_code = np.isin(values, _GAP_CODES)
    others = np.where(is_code, np.nan, values)
    if is_code.any() and np.isfinite(others).sum() >= 3:
        low, high = np.nanmin(others), np.nanmax(others)
        is_code &= (values > 3 * high) & (high > 0) | (values < min(3 * low, 0))
    else:
        is_code[:] = False
    return np.union1d(np.flatnonzero(is_code), _slips(np.where(is_code, np.nan, values)))


def _slips(values: np.ndarray) -> np.ndarray:
    sizes = np.abs(values)
    known = np.sort(sizes[sizes > 0])
    if len(known) <= _LEAST_VALUES or known[-1] < _FROM_MEDIAN * known[0]:
        return np.zeros(0, int)
    median, gaps = np.median(known), np.flatnonzero(known[1:] >= _FROM_NEXT * known[:-1])
    low = max((known[k + 1] for k in gaps if known[k] <= median / _FROM_MEDIAN), default=known[0])
    high = min((known[k] for k in gaps if known[k + 1] >= median * _FROM_MEDIAN), default=known[-1])
    usual = known[(low <= known) & (known <= high)]
    # Near zero is a real result, unless a thousand times it would be just like the others.
    small = (
        (sizes < low)
        & (low / 1.5 <= 1000 * sizes)
        & (1000 * sizes <= 1.5 * high)
        & (high < 5 * low)
    )
    rows = np.flatnonzero((sizes > high) | small)
    # Coercivities or creep rates span orders of magnitude, and have real extremes.
    is_narrow = high < _NARROW * low
    is_rare = len(rows) <= max(1, _MOST_SHARE * len(known))
    return rows if is_rare and is_narrow and len(np.unique(usual)) >= _LEAST_VALUES else rows[:0]


def _question(name: str, cells: Cells, rows: np.ndarray) -> Question:
    where = listed(shortened([f"row {row}" for row in cells.source_rows[rows]], 5))
    return Question(
        f"In {quoted(name)}, {quoted(cells.text[name].iloc[rows[0]])} is far from every other "
        f"value. Is it right? See {where}.",
        {
            label: {"columns": {name: {"extremes": choice}}}
            for label, choice in (("Yes, use it", "keep"), ("No, leave it out", "drop"))
        },
        f"To use it, pass columns={{{name!r}: {{'extremes': 'keep'}}}}.",
        "nobody",
        "It is left out.",
    )
