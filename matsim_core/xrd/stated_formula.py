"""A CIF's atoms, checked against the formula that it states."""

import re

from matsim_core.alloys.elements import symbols
from matsim_core.common.errors import MatsimError, quoted

# Nominal formulas and unlocated atoms shift an element's share a little. A wrong origin or setting
# changes a site's multiplicity, and so the share, by a large factor.
_WRONG_FACTOR, _WRONG_SHARE, _WORTH_A_NOTE = 1.45, 0.05, 0.02


def compare_with_formula(amounts: dict[str, float], formula: str, name: str) -> str:
    """A note if they differ a little, and an error if they contradict each other.

    Hydrogen does not count: X-rays hardly see it, so many files leave it out.
    """
    stated = _parsed(formula)
    listed = {element: n for element, n in amounts.items() if n > 0 and element != "H"}
    if not stated or not listed:
        return ""
    cell = " ".join(f"{element}{n:g}" for element, n in amounts.items())
    if both := [element for element in stated if element in listed]:
        for shares in zip(_shares(stated, both), _shares(listed, both), strict=True):
            low, high = sorted(shares)
            if high > _WRONG_FACTOR * low and high > low + _WRONG_SHARE:
                raise MatsimError(
                    f"In {quoted(name)}, the atoms and the space group give {cell} in the cell, "
                    f"but the formula is {quoted(formula)}. Check the group's origin or setting, "
                    "the occupancies and the formula, or use another CIF."
                )
    every = list(stated | listed)
    pairs = zip(_shares(stated, every), _shares(listed, every), strict=True)
    if any(abs(one - other) > _WORTH_A_NOTE for one, other in pairs):
        return f"Its atoms add up to {cell}, though it states {formula}. The atoms are used."
    return ""


def _parsed(formula: str) -> dict[str, float]:
    """Empty unless it is a plain sum, such as "Cu O4 S"."""
    stated: dict[str, float] = {}
    part = r"([A-Z][a-z]?)(\d+\.?\d*|\.\d+)?\s*"
    if re.fullmatch(f"(?:{part})+", formula):
        for element, count in re.findall(part, formula):
            stated[element] = stated.get(element, 0) + float(count or 1)
    stated = {element: n for element, n in stated.items() if n > 0 and element not in ("H", "D")}
    return stated if all(element in symbols() for element in stated) else {}


def _shares(amounts: dict[str, float], elements: list[str]) -> list[float]:
    total = sum(amounts.get(element, 0) for element in elements)
    return [amounts.get(element, 0) / total for element in elements]
