"""Which columns of a table are a composition."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from matsim_core.alloys.elements import element_table, symbols
from matsim_core.alloys.formula import Formula, read_formula
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.tables.numbers import is_missing, read_numbers

Basis = Literal["at", "wt"]
Choice = str | Sequence[str] | Literal[False] | None

_WEIGHT = r"wt|weight|mass"
_ATOMIC = r"at|atomic|atom|mol|mole|molar"
_AROUND_ELEMENT = (
    rf"(?<![a-z])(?:{_WEIGHT}|{_ATOMIC}|x|pct|percent|frac|fraction|content|conc|in(?= [aw]t))"
    r"(?![a-z])"
)
_FORMULA_HEADER = r"formula|composition|compound|alloy|material|system|stoichiom"
SLOT = re.compile(r"(?:element|elem|el)[ _-]?(\d+)", re.I)
_SLOT_AMOUNT = re.compile(r"(?:amount|fraction|frac|ratio|conc|comp|x|c)[ _-]?(\d+)(\W.*)?", re.I)
_BALANCE = r"(?i)bal\.?|balance|rest|rem\.?|remainder|base"
# Symbols that are also common names of properties, most suspicious first.
_SELDOM_ELEMENTS = ["Tc", "No", "Br"]
_ALSO_PROPERTIES = _SELDOM_ELEMENTS + "H V B Y Es Ra K I U F S P N W Pr Re Pa Ho Co C O".split()
_TOLERANCE = 0.015


@dataclass(frozen=True)
class Layout:
    """Where a table keeps its composition.

    `kind` is "formula" (one column), "elements" (one column per element), "slots"
    (element1…elementN, perhaps with amounts) or "none".
    """

    kind: str = "none"
    columns: tuple[str, ...] = ()
    basis: Basis | None = None  # None: the table does not say, and atoms are assumed
    total: float | None = None  # what a row of element columns adds up to
    balance: str | None = None  # an element without a column that makes up the rest


def find_layout(
    frame: pd.DataFrame,
    composition: Choice = None,
    *,
    basis: Basis | None = None,
    balance: str | None = None,
    context: str = "",
) -> Layout:
    """Find the composition, or check the one named: a formula column, element columns or False.

    `context` is any other text that may say at.% or wt.%, such as the table's title.
    """
    if basis not in (None, "at", "wt"):
        raise MatsimError(f"basis is {basis!r}. Use 'at' or 'wt'.")
    if balance is not None and balance not in symbols():
        raise MatsimError(f"balance is {balance!r}. Use an element's symbol, such as 'Fe'.")
    if not (
        composition is None
        or composition is False
        or isinstance(composition, str | Sequence | pd.Index)
    ):
        raise MatsimError(f"composition is {composition!r}. Give column names, or False.")
    if composition is False:
        return Layout()
    if composition is None:
        layout = _detect(frame)
    else:
        columns = (composition,) if isinstance(composition, str) else tuple(composition)
        layout = _named(frame, columns, balance)
    if layout.kind == "formula" or layout.kind == "none":
        return replace(layout, basis=basis or _stated_basis(layout.columns))
    stated = basis or _stated_basis(layout.columns) or _stated_basis([context])
    # Amounts per formula unit, and lists of elements, can only count atoms.
    counts_atoms = layout.total not in (1, 100, None) or all(map(SLOT.fullmatch, layout.columns))
    layout = replace(layout, basis=stated or ("at" if counts_atoms else None))
    return replace(layout, balance=balance, total=layout.total or 100.0) if balance else layout


def element_columns(frame: pd.DataFrame) -> list[str]:
    """The columns that are named after an element and hold amounts."""
    named = {n: symbol for n in frame if isinstance(n, str) and (symbol := element_of(n))}
    # Beside a column "Fe", the columns "y" and "TC" are not yttrium and technetium.
    if any(len(n) == 2 and n == s and s not in _SELDOM_ELEMENTS for n, s in named.items()):
        named = {n: s for n, s in named.items() if n == s or n.lower() != s.lower()}
    # Small letters are variables, unless a name like "fe" shows that symbols are typed so.
    if not any(len(s) == 2 and s not in _SELDOM_ELEMENTS for s in named.values()):
        named = {n: s for n, s in named.items() if not (len(n) == 1 and n.islower())}
    return [name for name in named if column_amounts(frame[name]) is not None]


def slot_columns(frame: pd.DataFrame) -> tuple[str, ...]:
    """`element1…elementN`, followed by their amounts if each has one."""
    slots, amounts = (
        {found[1]: found[0] for name in frame if (found := pattern.fullmatch(str(name)))}
        for pattern in (SLOT, _SLOT_AMOUNT)
    )
    if len(slots) < 2 or any(
        pd.api.types.is_numeric_dtype(frame[n]) for n in [*slots.values()][:2]
    ):
        return ()
    paired = [amounts[number] for number in slots] if slots.keys() <= amounts.keys() else []
    return (*slots.values(), *paired)


@cache
def _by_lower_case() -> dict[str, str]:
    names = {name.lower(): str(symbol) for symbol, name in element_table()["name"].items()}
    others = {"aluminium": "Al", "sulphur": "S", "caesium": "Cs"}
    return names | others | {symbol.lower(): symbol for symbol in symbols()}


def element_of(header: str) -> str | None:
    """The element in `Fe`, `FE`, `Iron`, `Fe (at.%)`, `wt% Fe` or `x_Fe`; none in `Tc (K)`."""
    text = re.sub(r"</?[a-z]+\s*/?>", " ", header.lower())  # <b> is no boron
    words = re.findall(r"[^\W_]+", re.sub(_AROUND_ELEMENT, " ", text))
    return _by_lower_case().get(words[0]) if len(words) == 1 else None


def _stated_basis(texts: Sequence[str]) -> Basis | None:
    text = " ".join(texts).lower()
    suffix = r"\.?[ _-]*(?:%|pct|percent|frac)"
    weight = re.search(rf"(?<![a-z])(?:wt(?![a-z])|(?:{_WEIGHT}){suffix})", text)
    atomic = re.search(rf"(?<![a-z])(?:{_ATOMIC}){suffix}|_at\b|\(at\.?\)|\bx[_(]", text)
    if weight and atomic:
        raise MatsimError("The composition mixes wt.% and at.%. Give all elements in one of them.")
    return "wt" if weight else "at" if atomic else None


def _detect(frame: pd.DataFrame) -> Layout:
    scores = {name: _formula_score(frame[name]) for name in frame if isinstance(name, str)}
    best = max(scores, key=lambda name: scores[name], default=None)
    slots = slot_columns(frame)
    amounts = Layout("slots", slots) if slots else _adding_up(frame, element_columns(frame))
    if best is None or not scores[best]:
        return amounts
    # "Fe-Co" or "FeCoNi-1" beside the amounts themselves only names the system.
    sample = frame[best].dropna().astype(str).iloc[:200]
    exact = [text for text, f in read_formulas(list(sample)).items() if isinstance(f, Formula)]
    gives_amounts = sum(any(map(str.isdigit, text)) for text in exact) > 0.2 * sample.nunique()
    return Layout("formula", (best,)) if gives_amounts or amounts.kind == "none" else amounts


def _named(frame: pd.DataFrame, columns: tuple[str, ...], balance: str | None) -> Layout:
    for name in columns:
        if name not in frame:
            raise MatsimError(f"There is no column {quoted(name)}. Check the composition's name.")
    if columns and columns == slot_columns(frame)[: len(columns)]:
        return Layout("slots", slot_columns(frame))
    if len(columns) == 1 and not (balance and element_of(columns[0])):
        return Layout("formula", columns)
    usable = element_columns(frame)
    if not columns or (other := [name for name in columns if name not in usable]):
        raise MatsimError(
            (f"{quoted(other[0])} is not a column of one element's amounts. " if columns else "")
            + "Choose columns named like Fe or Fe (at.%), or one formula column."
        )
    total, share, _ = _fit_total(np.column_stack([required_amounts(frame[n]) for n in columns]))
    return Layout("elements", columns, total=total if share > 0.5 and not balance else None)


def _formula_score(column: pd.Series) -> float:
    """Above 0 for a column of formulas; the likeliest of several scores highest."""
    if pd.api.types.is_numeric_dtype(column):
        return 0.0
    cells = column.dropna().astype(str)
    sample = cells.iloc[:: max(1, len(cells) // 200)].tolist()
    named = re.search(_FORMULA_HEADER, str(column.name), re.I) is not None
    read = [f.amounts for f in read_formulas(sample).values() if isinstance(f, Formula)]
    # Sample codes (S1, HS2) and flags (Y, N) spell elements too, but only one-letter ones.
    real = [a for a in read if len(a) > 1 and (named or any(len(symbol) == 2 for symbol in a))]
    pure = [a for a in read if len(a) == 1 and len(next(iter(a))) == 2]
    distinct = max(len(set(sample)), 1)
    if not (real or (named and pure)) or len(read) < (0.2 if named else 0.5) * distinct:
        return 0.0
    if re.search(r"structure|prototype|polytyp|substrate|phase", str(column.name), re.I):
        return 0.0
    # A rounded share, so that of two near equals the first wins.
    return 2 * named + round(len(read) / distinct * len(cells) / len(column), 1) + 0.01


def refused_formulas(frame: pd.DataFrame) -> list[str]:
    """For each column that is named like formulas, why its first cell is none."""
    named = (
        n for n in frame.select_dtypes(exclude="number") if re.search(_FORMULA_HEADER, n, re.I)
    )
    return [
        f"{quoted(name)} is not taken as the composition: {why}"
        for name in named
        for why in read_formulas(frame[name].dropna().tolist()[:1]).values()
        if isinstance(why, str)
    ]


def read_formulas(cells: Sequence[str], basis: Basis | None = None) -> dict[str, Formula | str]:
    """Each distinct cell as a formula, or the reason why it is none."""

    def read(cell: str, restore_case: bool) -> Formula | str:
        try:
            return read_formula(cell, basis=basis, restore_case=restore_case)
        except MatsimError as error:
            return str(error)

    found = {cell: read(cell, False) for cell in dict.fromkeys(cells)}
    text = "".join(found)
    failed = sum(isinstance(formula, str) for formula in found.values())
    # In a column typed all in capitals, CO is as likely cobalt as carbon monoxide.
    if (text.isupper() or text.islower()) and failed > 0.2 * len(found):
        return {cell: read(cell, True) for cell in found}
    return found


def column_amounts(column: pd.Series) -> np.ndarray | None:
    """0 where empty, ∞ for "bal.", NaN where unreadable; None if the column is mostly text."""
    if pd.api.types.is_numeric_dtype(column):
        return column.fillna(0).to_numpy(float)
    text = column.fillna("").astype("str")
    balance = text.str.fullmatch(_BALANCE).to_numpy(bool)
    rest = text.mask(balance, "")
    numbers = read_numbers(rest, "," if rest.str.contains(",").any() else ".")
    if numbers is None:
        return None
    return np.where(balance, np.inf, np.where(rest.map(is_missing), 0.0, numbers.values))


def required_amounts(column: pd.Series) -> np.ndarray:
    amounts = column_amounts(column)
    if amounts is None:
        raise MatsimError(f"Column {quoted(column.name)} holds text. Give each amount as a number.")
    return amounts


def _fit_total(amounts: np.ndarray) -> tuple[float, float, float]:
    """The total that most rows add up to, their share, and the rows' mean distance from it."""
    balanced = np.isinf(amounts).any(axis=1)
    sums = np.where(np.isfinite(amounts), amounts, 0).sum(axis=1)
    typical = float(np.median(sums[~balanced])) if not balanced.all() else 100.0
    if abs(typical - 100) <= 100 * _TOLERANCE or abs(typical - 1) <= _TOLERANCE:
        total, tolerance = (100.0 if typical > 2 else 1.0), _TOLERANCE
    else:  # a formula unit is exact, and its amounts vary
        varied = (np.ptp(np.nan_to_num(amounts[~balanced]), axis=0) > 0).sum() > 1
        total, tolerance = max(typical, 1e-9), 1e-3 if varied and 1 < typical < 100 else -1.0
    miss = np.where(balanced, sums >= total, np.abs(sums / total - 1))
    miss[(amounts < 0).any(axis=1)] = 1
    return total, float((miss <= tolerance).mean()), float(np.minimum(miss, 0.1).mean())


def _adding_up(frame: pd.DataFrame, columns: list[str]) -> Layout:
    """The element columns that add up like a composition; the others are properties."""
    marked = [name for name in columns if "%" in name or _stated_basis([name])]
    amounts = {name: required_amounts(frame[name])[:: 1 + len(frame) // 1000] for name in columns}
    suspects = [
        c for s in _ALSO_PROPERTIES for c in columns if element_of(c) == s and c not in marked
    ]
    best, best_rank = Layout(), (0.6, False, 0.0)
    dropped_sets = (d for count in range(9) for d in combinations(suspects[:8], count))
    for dropped in dropped_sets:
        kept = [name for name in columns if name not in dropped]
        if len(kept) < 2 or len({element_of(name) for name in kept}) < len(kept):
            continue
        values = np.column_stack([amounts[name] for name in kept])
        total, share, miss = _fit_total(values)
        # The total is taken from one row, so a second that agrees with it may be chance.
        if total not in (1, 100) and share < 1 and round(share * len(values)) < 3:
            continue
        # Beside "bal." anything below 100 adds up, so the names that are seldom elements go.
        if np.isinf(values).any():
            miss += sum(
                element_of(name) in (*_SELDOM_ELEMENTS, "K", "H", "I", "U", "Es", "Ra")
                and name in suspects
                for name in kept
            )
        rank = (round(share, 2), total in (1, 100), -round(miss, 4))
        if rank > best_rank:
            best, best_rank = Layout("elements", tuple(kept), total=total), rank
        if rank == (1.0, True, 0.0):
            break
    return best
