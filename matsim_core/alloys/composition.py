"""Atomic fractions from a table's composition columns."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from matsim_core.alloys.amounts import UNITS, element_of
from matsim_core.alloys.candidates import Candidate, Source
from matsim_core.alloys.elements import element_table
from matsim_core.alloys.formula import Formula, format_rows
from matsim_core.alloys.formula_columns import read_formulas, without_slips
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.words import counted, listed, shortened
from matsim_core.tables.numbers import is_missing
from matsim_core.tables.reading import Basis

# A row that misses its total by more than this has a typing error or a missing element.
_ROW_TOLERANCE = 0.05
# One that is this close to it without an unknown amount has none of that element.
_COMPLETE = 1e-3


@dataclass(frozen=True)
class Layout:
    """Where a table keeps its composition.

    `kind` is "formula" (one column), "elements" (one column per element), "slots"
    (element1…elementN, perhaps followed by as many amounts) or "none".
    """

    kind: str = "none"
    columns: tuple[str, ...] = ()
    basis: Basis | None = None  # None: the table does not say, and atoms are assumed
    total: float | None = None  # what a row of element columns adds up to; None for ratios
    balance: str | None = None  # an element without a column that makes up the rest


@dataclass(frozen=True)
class Composition:
    layout: Layout
    fractions: pd.DataFrame  # atomic; NaN in unreadable rows
    written: pd.DataFrame | pd.Series  # the amounts in the table's own basis, or the formulas
    phases: pd.Series
    problems: dict[int, str]  # row position: why it is unreadable
    notes: tuple[str, ...] = ()

    def names(self) -> pd.Series:
        """A formula for each row. Writing them is slow, so it waits until they are needed."""
        if isinstance(self.written, pd.Series):
            return self.written
        suffix = " (wt.%)" if self.layout.basis == "wt" else ""
        names = [name and name + suffix for name in format_rows(self.written)]
        return pd.Series(names, index=self.written.index, dtype="str")

    def with_rows_of(self, other: "Composition", rows: np.ndarray) -> "Composition":
        """`other` is the same table, read in the other basis."""
        fractions = pd.concat([self.fractions[~rows], other.fractions[rows]]).sort_index()
        problems = {row: why for row, why in self.problems.items() if not rows[row]}
        problems |= {row: why for row, why in other.problems.items() if rows[row]}
        readable = ~fractions.index.isin(problems)
        fractions.loc[readable] = fractions.loc[readable].fillna(0.0)
        note = f"A column gives each row's basis: {counted(int(rows.sum()), 'row')} by weight."
        names = self.names().mask(rows, other.names())
        layout = replace(self.layout, basis=None)
        return Composition(layout, fractions, names, self.phases, problems, (*self.notes, note))


def read_composition(source: Source, layout: Layout) -> Composition:
    """Atomic fractions of each row. An unreadable row is NaN, with its reason in `problems`."""
    frame = source.frame
    blank = pd.Series("", index=frame.index, dtype="str")
    if layout.kind == "none":
        return Composition(layout, pd.DataFrame(index=frame.index), blank, blank, {})
    if layout.kind == "formula":
        return _from_formulas(frame[layout.columns[0]], layout, source.reading.brackets)
    amounts, problems = (_from_slots if layout.kind == "slots" else _from_elements)(source, layout)
    sums = amounts.to_numpy().sum(axis=1)
    problems = dict.fromkeys(np.flatnonzero(sums <= 0).tolist(), "It holds no element.") | problems
    notes, atoms = [], amounts
    if layout.kind == "elements":
        balance = f", with {layout.balance} as the balance" if layout.balance else ""
        notes.append(f"The composition is taken from {listed(layout.columns)}{balance}.")
        traces = (source.candidates[name].amounts.traces for name in layout.columns)
        if cells := list(dict.fromkeys(quoted(cell) for found in traces for cell in found)):
            notes.append(f"These count as none of an element: {listed(shortened(cells, 6))}.")
    if layout.basis == "wt":
        atoms = amounts / element_table()["atomic weight"][amounts.columns]
        if layout.total != 100:
            amounts = 100 * amounts.div(np.where(sums > 0, sums, 1), axis=0)
        notes.append("Weight shares were converted to atomic fractions.")
    return Composition(layout, _fractions(atoms, problems), amounts, blank, problems, tuple(notes))


def _fractions(amounts: pd.DataFrame, problems: dict[int, str]) -> pd.DataFrame:
    sums = amounts.sum(axis=1)
    sums.iloc[list(problems)] = np.nan
    return amounts.div(sums, axis=0)


def _from_formulas(column: pd.Series, layout: Layout, brackets: str | None) -> Composition:
    names = column.fillna("").astype("str")
    codes, cells = pd.factorize(names)
    found = list(read_formulas(cells.tolist(), layout.basis, brackets).values())
    found = without_slips(cells.tolist(), found)
    formulas = [f if isinstance(f, Formula) else Formula({}) for f in found]
    problems = {
        row: str(found[code]) for row, code in enumerate(codes) if not formulas[code].amounts
    }
    amounts = pd.DataFrame([f.amounts for f in formulas], dtype=float).fillna(0.0)
    amounts = amounts.iloc[codes].set_axis(column.index)
    notes = []
    if count := sum(formulas[code].by_weight for code in codes):
        notes.append(f"In {counted(count, 'row')}, wt.% were converted to atomic fractions.")
    if count := int(names.str.fullmatch(r"[A-Z][a-z]?(\s*[-–]\s*[A-Z][a-z]?)+").sum()):
        notes.append(f"In {counted(count, 'row')}, a name like Co-Cr-Ni was read as equiatomic.")
    phases = pd.Series([formulas[code].phase for code in codes], index=column.index, dtype="str")
    return Composition(layout, _fractions(amounts, problems), names, phases, problems, tuple(notes))


def on_one_scale(columns: list[Candidate], rows: slice = slice(None)) -> np.ndarray:
    """Row × column. Where the units differ, all are in percent."""
    values = np.column_stack([column.amounts.values[rows] for column in columns])
    units = {column.unit for column in columns}
    if "ppm" in units or {"%", "fraction"} <= units:
        values *= [UNITS[column.unit or "%"] for column in columns]
    return values


def _from_elements(source: Source, layout: Layout) -> tuple[pd.DataFrame, dict[int, str]]:
    columns = [_amount_column(source, name) for name in layout.columns]
    elements, values = [column.element for column in columns], on_one_scale(columns)
    if len(set(elements)) < len(elements):
        raise MatsimError("Two composition columns name one element. Keep one of them.")
    problems = {}
    if layout.balance:
        if source.text is not None:
            blank = np.logical_and.reduce([source.text[name] == "" for name in layout.columns])
            problems = dict.fromkeys(np.flatnonzero(blank).tolist(), "It gives no amount.")
        if layout.balance not in elements:
            elements.append(layout.balance)
            values = np.c_[values, np.zeros(len(values))]
        values[:, elements.index(layout.balance)] = np.inf
    is_balance, unknown = np.isinf(values), np.isnan(values) | (values < 0)
    balanced = is_balance.any(axis=1)
    values[is_balance | unknown] = 0
    total, sums = layout.total or 100.0, values.sum(axis=1)
    miss = np.abs(sums / total - 1) if layout.total else np.zeros(len(sums))
    for row in np.flatnonzero(np.where(balanced, sums >= total, miss > _ROW_TOLERANCE)):
        problems[int(row)] = f"Its amounts add up to {sums[row]:.4g}, not {total:g}."
    for row in np.flatnonzero((sums == 0) & ~balanced):
        problems[int(row)] = "It gives no amount."
    for row in np.flatnonzero(is_balance.sum(axis=1) > 1):
        problems[int(row)] = "More than one element is the balance."
    complete = ~balanced & (miss < _COMPLETE) & (layout.total is not None)
    for i, k in np.argwhere(unknown).tolist():
        cell = columns[k].amounts.unknown.get(i, columns[k].amounts.values[i])
        if not (complete[i] and is_missing(str(cell))):
            problems[i] = f"{quoted(cell)} is not an amount of {columns[k].element}."
    np.copyto(values, np.maximum(total - sums, 0)[:, None], where=is_balance)
    others = [column.basis not in (None, layout.basis) for column in columns]
    if any(others):
        foreign = np.r_[others, [False] * (len(elements) - len(others))].astype(bool)
        values = _in_one_basis(values, elements, foreign, total, layout.basis)
    return pd.DataFrame(values, source.frame.index, pd.Index(elements), copy=False), problems


def _amount_column(source: Source, name: str) -> Candidate:
    if name not in source.candidates:
        raise MatsimError(
            f"{quoted(name)} is not a column of one element's amounts. Say which element it holds, "
            "or choose columns named like Fe or Fe (at.%), or one formula column."
        )
    return source.candidates[name]


def _in_one_basis(
    values: np.ndarray, elements: list[str], foreign: np.ndarray, total: float, basis: Basis | None
) -> np.ndarray:
    """The `foreign` columns are in the other basis. Each row's main element makes up the rest."""
    weights = element_table()["atomic weight"][elements].to_numpy()
    # With size 1/A in wt.% and A in at.%, a share s is s·size/mean size in the other basis.
    size = 1 / weights if basis == "wt" else weights
    rows, main = np.arange(len(values)), np.where(foreign, 0, values).argmax(axis=1)
    shares = values / total
    shares[rows, main] = 0
    native, other = np.where(foreign, 0, shares), np.where(foreign, shares, 0)
    mean = native @ size + (1 - native.sum(axis=1)) * size[main]
    mean /= np.maximum(1 - other.sum(axis=1) + size[main] * (other @ (1 / size)), 1e-12)
    shares = native + other * mean[:, None] / size
    shares[rows, main] = np.maximum(1 - shares.sum(axis=1), 0)
    return np.asarray(total * shares)


def _from_slots(source: Source, layout: Layout) -> tuple[pd.DataFrame, dict[int, str]]:
    frame = source.frame
    slots = [name for name in layout.columns if is_slot(source, name)]
    amounts: dict[str, np.ndarray] = {}
    problems = {}
    for k, slot in enumerate(slots):
        share = np.ones(len(frame))
        if len(layout.columns) > len(slots):
            name = layout.columns[len(slots) + k]
            if (given := source.amounts(name)) is None:
                raise MatsimError(
                    f"Column {quoted(name)} holds text. Give each amount as a number."
                )
            share = given.values
        codes, cells = pd.factorize(frame[slot].fillna("").astype("str"))
        for code, cell in enumerate(cells):
            here, symbol = codes == code, element_of(cell)
            if symbol is None and is_missing(cell):
                continue
            usable = (share >= 0) & np.isfinite(share) & (symbol is not None)
            for row in np.flatnonzero(here & ~usable):
                cause = "has no amount" if symbol else "is not an element"
                problems[int(row)] = f"{quoted(cell)} in column {quoted(slot)} {cause}."
            if symbol:
                amounts[symbol] = amounts.get(symbol, 0) + np.where(here & usable, share, 0)
    return pd.DataFrame(amounts, index=frame.index), problems


def is_slot(source: Source, name: str) -> bool:
    """Whether the column names an element in each row."""
    named = re.fullmatch(r"(?i)(?:element|elem|el)[ _-]?\d+", name)
    return source.role(name) == "element" if source.role(name) else named is not None
