"""A column of text as numbers. Each distinct cell is read once."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from matsim_core.common.errors import quoted
from matsim_core.common.limits import MAX_CATEGORIES
from matsim_core.common.words import counted
from matsim_core.tables.numbers import Quantity, is_limit, is_missing, read_quantity
from matsim_core.tables.units import convert

_BARE = r"^[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?$"
_MAY_GROUP = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
# Text that starts otherwise is neither a number nor a placeholder, and needs no closer look.
_WORTH_READING = r"(?i)^([^\pL]|ca\.|a[bpr]|below|over|un|up to|m[ai]|n[^a-z]|n[adou]|tb|$)"
# A value is like its neighbours if it lies within this factor of their range.
_NEAR = 3
# Recurring words in this share of the cells make a column of few values a category.
_LABEL_SHARE = 0.15


@dataclass(frozen=True)
class Numbers:
    values: np.ndarray
    unit: str | None
    problems: dict[int, str]  # row position: why its cell gave no number
    notes: tuple[str, ...]


class Written:
    """A column's distinct cells, sorted into bare numbers, other quantities and words."""

    def __init__(self, cells: pd.Series) -> None:
        column = pa.array(cells.array, pa.large_string())
        whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        encoded = whole.dictionary_encode()
        self.texts, self.codes = encoded.dictionary, encoded.indices.to_numpy()
        self.counts = np.bincount(self.codes, minlength=len(self.texts))
        self.bare = self._matches(_BARE)
        self.values = np.full(len(self.texts), np.nan)
        numbers = pc.replace_substring(self.texts.filter(self.bare), ",", ".")
        self.values[self.bare] = numbers.cast(pa.float64()).to_numpy()
        self.grouped = np.where(self._matches(_MAY_GROUP), self.values, np.nan)
        self.grouped = np.round(1000 * self.grouped)
        self.marks = {mark: self.bare & self._matches(f"[{mark}]") for mark in ".,"}
        self.quantities: dict[int, Quantity] = {}
        self.missing, self.bounds = np.zeros((2, len(self.texts)), bool)
        others = np.flatnonzero(~self.bare & self._matches(_WORTH_READING))
        for k, cell in zip(others.tolist(), self.texts.take(others).to_pylist(), strict=True):
            if is_missing(cell):
                self.missing[k] = True
            elif quantity := read_quantity(cell):
                self.quantities[k] = quantity
                self.values[k], self.grouped[k] = quantity.value, quantity.grouped
                if quantity.mark:
                    self.marks[quantity.mark][k] = True
            else:
                self.bounds[k] = is_limit(cell)

    def _matches(self, pattern: str) -> np.ndarray:
        return np.array(pc.match_substring_regex(self.texts, pattern), bool)

    def proven_marks(self) -> Counter[str]:
        """How many cells prove each mark to be decimal. `1,234` proves nothing; `1,23` does."""
        sure = np.isnan(self.grouped)
        return +Counter({m: int(self.counts[has & sure].sum()) for m, has in self.marks.items()})

    def usual_unit(self) -> str | None:
        units = Counter[str]()
        for k, quantity in self.quantities.items():
            units[quantity.unit] += self.counts[k] if quantity.unit else 0
        return next((unit for unit, _ in (+units).most_common(1)), None)

    def is_numeric(self, has_unit: bool, expected: str | None) -> bool:
        """`expected` is "property" or "condition", if the header says which the column is."""
        codes = {k: q.unit for k, q in self.quantities.items() if q.is_code}
        few = len(self.texts) <= MAX_CATEGORIES and expected != "property"
        # One word after each number is a unit; several, as in 900 WQ and 900 AC, are codes.
        coded = few and (len(set(codes.values())) > 1 or (expected == "condition" and has_unit))
        with_units = has_unit or self.usual_unit() is not None
        is_number = self.bare.copy()
        for k, quantity in self.quantities.items():
            # "2-17" is a structure type, not a range, unless numbers or units stand around it.
            is_name = quantity.is_range and not with_units and not self.bare.any()
            is_number[k] = not (is_name or (coded and k in codes))
        is_label = ~is_number & ~self.missing & ~self.bounds
        numbers, labels = (int(self.counts[kind].sum()) for kind in (is_number, is_label))
        if not numbers:
            return not labels and not self.bounds.any()
        if few and labels and len(self.texts) <= max(len(self.codes) / 2, 4):
            if expected == "condition":
                return False
            recurring = self.counts[is_label & (self.counts > 1)].sum()
            return bool(recurring < _LABEL_SHARE * (numbers + labels) and numbers >= labels)
        return numbers >= labels * (0.25 if expected == "property" else 1)

    def doubtful(self, decimal: str | None) -> np.ndarray:
        """The cells like 1.234 whose mark is not the decimal one, and may group thousands."""
        other_mark = ~self.marks[decimal] if decimal else True
        return np.flatnonzero(~np.isnan(self.grouped) & other_mark & ~self._lists(decimal))

    def groups_thousands(self, decimal: str | None) -> bool | None:
        """What the doubtful cells' neighbours say about them; None if it stays open."""
        cells = self.doubtful(decimal)
        sizes = np.abs(np.delete(self.values, cells))
        sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
        low, high = sizes.min(initial=np.inf) / _NEAR, sizes.max(initial=0) * _NEAR
        small, large = (
            (low <= np.abs(reading[cells])) & (np.abs(reading[cells]) <= high)
            for reading in (self.values, self.grouped)
        )
        if (small & ~large).any():
            return False if (small & ~large).all() else None
        if large.any() and not small.all():
            return True
        # Neither reading is like the neighbours, so the one that is much nearer holds.
        away = (
            np.log10(self.grouped[cells] ** 2).mean() / 2 - np.log10(sizes).mean()
            if len(sizes)
            else 1.5
        )
        return None if small.any() or 1 < away < 2 else bool(away <= 1)

    def _ungrouped(self) -> int:
        return int(self.counts[self._matches(r"^\d{4}")].sum())

    def _lists(self, decimal: str | None) -> np.ndarray:
        """Where thousands are written without commas, a rare "486,498" is a list."""
        commas = self.counts[self.marks[","]].sum()
        return self.marks[","] & bool(decimal == "." and commas and 10 * commas < self._ungrouped())

    def numbers(self, decimal: str | None, unit: str | None, *, thousands: bool) -> Numbers:
        """`unit` is that of bare numbers."""
        values, doubtful = self.values.copy(), self.doubtful(decimal)
        faults = dict.fromkeys(np.flatnonzero(self._lists(decimal)).tolist(), "may be two values")
        if thousands:
            values[doubtful] = self.grouped[doubtful]
        mark = (
            "a mark was taken to group thousands"
            if thousands
            else "the other decimal mark was used"
        )
        kinds = {mark: doubtful.tolist()}
        stated, unit = unit, unit or self.usual_unit()
        for k, quantity in self.quantities.items():
            converted = (
                convert(values[k], quantity.unit, unit or "") if quantity.unit else values[k]
            )
            if converted is None:
                faults[k] = f"is not in {unit}"
                continue
            values[k] = converted
            for applies, kind in (
                (quantity.is_range, "a range was read as its midpoint"),
                (quantity.is_approximate, "an approximate value was read as the number given"),
                (quantity.unit not in ("", "%", unit), f"the value was converted to {unit}"),
            ):
                if applies and np.isfinite(converted):
                    kinds.setdefault(kind, []).append(k)
        for k in np.flatnonzero(~np.isfinite(values) & ~self.missing).tolist():
            cause = "is a limit, not a value" if self.bounds[k] else "is not one number"
            faults.setdefault(k, "is too large" if np.isinf(values[k]) else cause)
        values[list(faults)] = np.nan
        kinds["no single number in the column's unit was found"] = sorted(faults)
        notes = [
            f"{kind} in {counted(int(self.counts[found].sum()), 'cell')}, "
            f"such as {quoted(self.text(found[0]))}"
            for kind, found in kinds.items()
            if found
        ]
        if unit and not stated and self.bare.any():
            notes.append(f"numbers without a unit are taken to be in {unit}")
        reasons = {k: f"{quoted(self.text(k))} {cause}" for k, cause in faults.items()}
        rows = np.flatnonzero(np.isin(self.codes, list(faults))) if faults else ()
        problems = {int(row): reasons[self.codes[row]] for row in rows}
        return Numbers(values[self.codes], unit, problems, tuple(notes))

    def text(self, k: int) -> str:
        return str(self.texts[k].as_py())
