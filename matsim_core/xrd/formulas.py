"""From a calibrated composition axis to formulas."""

import numpy as np

from matsim_core.alloys.formula import parse_formula
from matsim_core.common.errors import MatsimError


def formulas_along(x: np.ndarray, ends: tuple[tuple[float, str], tuple[float, str]]) -> list[str]:
    """Each amount is linear in x, between the formulas at two values of it. NaN gives ""."""
    (low, first), (high, second) = ((value, parse_formula(text)) for value, text in ends)
    totals = sum(first.values()), sum(second.values())
    if low == high:
        raise MatsimError("Give the two formulas at different values.")
    if abs(totals[0] / totals[1] - 1) > 0.2:
        raise MatsimError("Write both formulas for about the same number of atoms.")
    formulas = []
    for share in (x - low) / (high - low):
        amounts = {
            e: first.get(e, 0) * (1 - share) + second.get(e, 0) * share for e in first | second
        }
        # Every amount is written out, so that none reads as a steel's name.
        formulas.append("".join(f"{e}{round(n, 4):g}" for e, n in amounts.items() if n > 1e-4))
    return formulas
