"""Columns of formulas: how much a column looks like one, and its cells as formulas."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from matsim_core.alloys.amounts import stated_bases
from matsim_core.alloys.formula import Formula, read_formula
from matsim_core.common.errors import MatsimError, quoted

# What a header states: that its cells are compositions, or only that they name materials.
STATES_FORMULAS = re.compile(r"formula|composition|compound|stoichiom", re.I)
_NAMES_MATERIALS = re.compile(rf"{STATES_FORMULAS.pattern}|alloy|material|system", re.I)
_NAMES_OTHER_THINGS = re.compile(r"structure|prototype|polytyp|substrate|phase|\b(code|id)\b", re.I)
# So many formulas make an element one of the table's own.
_USUAL_ELEMENT = 3


def formula_score(column: pd.Series, basis: str | None) -> float:
    """Above 0 for a column of formulas; the likeliest of several scores highest."""
    if pd.api.types.is_numeric_dtype(column) or _NAMES_OTHER_THINGS.search(str(column.name)):
        return 0.0
    cells = column.dropna().astype(str)
    sample = cells.iloc[:: max(1, len(cells) // 200)].tolist()
    named = _NAMES_MATERIALS.search(str(column.name)) is not None
    by_weight = basis == "wt" or stated_bases(str(column.name)) == {"wt"}
    found = [*read_formulas(sample, brackets="multiply").values()]
    if by_weight and not any(isinstance(formula, Formula) for formula in found):
        found = [*read_formulas(sample, "wt").values()]
    read = [formula.amounts for formula in found if isinstance(formula, Formula)]
    # Sample codes (S1, HS2) and flags (Y, N) spell elements too, but only one-letter ones.
    real = [a for a in read if len(a) > 1 and (named or any(len(symbol) == 2 for symbol in a))]
    pure = [a for a in read if len(a) == 1 and len(next(iter(a))) == 2]
    distinct = max(len(set(sample)), 1)
    if not (real or (named and pure)) or len(read) < (0.2 if named else 0.5) * distinct:
        return 0.0
    stated = STATES_FORMULAS.search(str(column.name)) is not None
    # A rounded share, so that of two near equals the first wins.
    return 2 * named + stated / 2 + round(len(read) / distinct * len(cells) / len(column), 1) + 0.01


def refused_formulas(frame: pd.DataFrame) -> list[str]:
    """For each column that is named like formulas, why its first cell is none."""
    named = filter(_NAMES_MATERIALS.search, frame.select_dtypes(exclude="number"))
    return [
        f"{quoted(name)} is not taken as the composition: {why}"
        for name in named
        for why in read_formulas(frame[name].dropna().tolist()[:1]).values()
        if isinstance(why, str)
    ]


def read_formulas(
    cells: Sequence[str], basis: str | None = None, brackets: str | None = None
) -> dict[str, Formula | str]:
    """Each distinct cell as a formula, or the reason why it is none."""

    def read(cell: str, restore_case: bool) -> Formula | str:
        try:
            return read_formula(cell, basis=basis, brackets=brackets, restore_case=restore_case)
        except MatsimError as error:
            return str(error)

    found = {cell: read(cell, False) for cell in dict.fromkeys(cells)}
    text = "".join(found)
    failed = sum(isinstance(formula, str) for formula in found.values())
    # In a column typed all in capitals, CO is as likely cobalt as carbon monoxide.
    if (text.isupper() or text.islower()) and failed > 0.2 * len(found):
        return {cell: read(cell, True) for cell in found}
    return found


def without_slips(texts: list[str], found: list[Formula | str]) -> list[Formula | str]:
    """YCO5 is a valid formula. Among cobalt alloys that hold no O, it is a slip."""
    held = Counter(e for f in found if isinstance(f, Formula) for e in f.amounts)
    suspects = [
        (place, pair)
        for place, (text, formula) in enumerate(zip(texts, found, strict=True))
        for pair in dict.fromkeys(re.findall("(?=([A-Z]{2})(?![a-z]))", text))
        if isinstance(formula, Formula) and {*pair} <= formula.amounts.keys()
        if held[pair.capitalize()] >= _USUAL_ELEMENT
    ]
    checked, counts = list(found), Counter(pair for _, pair in suspects)
    for place, pair in suspects:
        if held[pair[1]] == counts[pair] < _USUAL_ELEMENT:
            meant, apart = (
                texts[place].replace(pair, new) for new in (pair.capitalize(), "1".join(pair))
            )
            checked[place] = (
                f"{quoted(texts[place])} may be a slip for {meant}. Mend it, or write {apart} if "
                f"it does hold {pair[0]} and {pair[1]}."
            )
    return checked
