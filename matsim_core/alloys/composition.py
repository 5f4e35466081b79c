"""Atomic fractions from a table's composition columns."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from matsim_core.alloys.columns import SLOT, Layout, element_of, read_formulas, required_amounts
from matsim_core.alloys.elements import element_table
from matsim_core.alloys.formula import Formula, format_rows
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.words import counted, listed
from matsim_core.tables.numbers import is_missing

# A row that misses its total by more than this has a typing error or a missing element.
_ROW_TOLERANCE = 0.05
# So many formulas make an element one of the table's own.
_USUAL_ELEMENT = 3


@dataclass(frozen=True)
class Composition:
    layout: Layout
    fractions: pd.DataFrame  # atomic; NaN in unreadable rows
    names: pd.Series
    phases: pd.Series
    problems: dict[int, str]  # row position: why it is unreadable
    notes: tuple[str, ...] = ()


def read_composition(frame: pd.DataFrame, layout: Layout) -> Composition:
    """Atomic fractions of each row. An unreadable row is NaN, with its reason in `problems`."""
    blank = pd.Series("", index=frame.index, dtype="str")
    if layout.kind == "none":
        return Composition(layout, pd.DataFrame(index=frame.index), blank, blank, {})
    if layout.kind == "formula":
        return _from_formulas(frame[layout.columns[0]], layout)
    amounts, problems = (_from_slots if layout.kind == "slots" else _from_elements)(frame, layout)
    held = amounts.sum(axis=1).to_numpy() > 0
    problems = dict.fromkeys(np.flatnonzero(~held).tolist(), "It holds no element.") | problems
    names = format_rows(amounts)
    notes = []
    if layout.kind == "elements":
        notes.append(f"The composition is taken from {listed(layout.columns)}.")
        if traces := [name for name in frame if "ppm" in str(name).lower()]:
            notes.append(f"Traces are not part of it: {listed(traces)}. They can be conditions.")
    if layout.basis == "wt":
        amounts = amounts / element_table()["atomic weight"][amounts.columns]
        names = [f"{name} (wt.%)" for name in names]
        notes.append("Weight shares were converted to atomic fractions.")
    elif layout.basis is None:
        notes.append(
            "The table does not say whether its composition is in at.% or wt.%; it was read "
            "as at.%. If it is by weight, pass basis='wt'."
        )
    labels = pd.Series(names, index=frame.index, dtype="str")
    return Composition(layout, _fractions(amounts, problems), labels, blank, problems, tuple(notes))


def _fractions(amounts: pd.DataFrame, problems: dict[int, str]) -> pd.DataFrame:
    fractions = amounts.div(amounts.sum(axis=1), axis=0)
    fractions.iloc[list(problems)] = np.nan
    return fractions


def _from_formulas(column: pd.Series, layout: Layout) -> Composition:
    names = column.fillna("").astype("str")
    codes, cells = pd.factorize(names)
    found = list(read_formulas(cells.tolist(), layout.basis).values())
    found = _without_slips(cells.tolist(), found)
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


def _without_slips(texts: list[str], found: list[Formula | str]) -> list[Formula | str]:
    """YCO5 is a valid formula. Among cobalt alloys that hold no O, it is a slip."""
    held = Counter(e for own in found if isinstance(own, Formula) for e in own.amounts)
    suspects = [
        (place, pair)
        for place, (text, own) in enumerate(zip(texts, found, strict=True))
        for pair in dict.fromkeys(re.findall("(?=([A-Z]{2})(?![a-z]))", text))
        if isinstance(own, Formula) and {*pair} <= own.amounts.keys()
        if held[pair.capitalize()] >= _USUAL_ELEMENT
    ]
    checked, counts = list(found), Counter(pair for _, pair in suspects)
    for place, pair in suspects:
        if held[pair[1]] == counts[pair] < _USUAL_ELEMENT:
            meant, apart = (
                texts[place].replace(pair, own) for own in (pair.capitalize(), "1".join(pair))
            )
            checked[place] = (
                f"{quoted(texts[place])} may be a slip for {meant}. Mend it, or write {apart} if "
                f"it does hold {pair[0]} and {pair[1]}."
            )
    return checked


def _from_elements(frame: pd.DataFrame, layout: Layout) -> tuple[pd.DataFrame, dict[int, str]]:
    elements = [element_of(name) for name in layout.columns]
    values = np.column_stack([required_amounts(frame[name]) for name in layout.columns])
    if layout.balance:
        elements.append(layout.balance)
        values = np.c_[values, np.full(len(values), np.inf)]
    if len(set(elements)) < len(elements):
        raise MatsimError("Two composition columns name one element. Keep one of them.")
    balance = np.isinf(values)
    balanced = balance.any(axis=1)
    total = layout.total or 100.0
    sums = np.where(balance, 0, values).sum(axis=1)
    off = (np.abs(sums / total - 1) > _ROW_TOLERANCE) & (layout.total is not None)
    problems = {
        int(row): f"Its amounts add up to {sums[row]:.4g}, not {total:g}."
        for row in np.flatnonzero(np.where(balanced, sums >= total, off))
    }
    for row in np.flatnonzero(balance.sum(axis=1) > 1):
        problems[int(row)] = "More than one element is the balance."
    for row, k in np.argwhere(~(values >= 0)):
        cell, name = frame[layout.columns[k]].iloc[row], layout.columns[k]
        problems[int(row)] = f"{quoted(cell)} is not an amount of {name}."
    values = np.where(balance, total - sums[:, None], values)
    return pd.DataFrame(np.nan_to_num(values), frame.index, pd.Index(elements)), problems


def _from_slots(frame: pd.DataFrame, layout: Layout) -> tuple[pd.DataFrame, dict[int, str]]:
    slots = [name for name in layout.columns if SLOT.fullmatch(name)]
    amounts: dict[str, np.ndarray] = {}
    problems = {}
    for k, slot in enumerate(slots):
        share = np.ones(len(frame))
        if len(layout.columns) > len(slots):
            given = frame[layout.columns[len(slots) + k]]
            share = required_amounts(given)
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
