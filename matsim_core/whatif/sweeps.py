"""Series of alloys around one: a substitution, a ternary triangle, or a changing condition."""

from itertools import product

import numpy as np
import pandas as pd

from matsim_core.alloys.coverage import Coverage
from matsim_core.alloys.rows import Alloys
from matsim_core.common.errors import MatsimError

SWEEP = np.linspace(0, 1, 101)
_TRIANGLE_STEPS = 30
# A known alloy this close to a series, as a share of the atoms, is drawn into it.
_NEAR = 0.02


def mix(base: Alloys, elements: list[str], shares: np.ndarray) -> Alloys:
    """`elements` divide their total among them by each row of `shares`. All else stays."""
    fractions = base.fractions.iloc[0]
    total = fractions.filter(elements).sum()
    if len(set(elements)) < len(elements) or total == 0:
        raise MatsimError("Pick different elements, of which the alloy holds at least one.")
    alloys = base.rows(np.zeros(len(shares), int))
    mixed = pd.DataFrame(total * shares, columns=elements)
    rest = alloys.fractions.drop(columns=elements, errors="ignore")
    return Alloys(pd.concat([rest, mixed], axis=1), alloys.conditions)


def substitution(base: Alloys, old: str, new: str) -> Alloys:
    """From none of `new` to none of `old`."""
    return mix(base, [old, new], np.c_[1 - SWEEP, SWEEP])


def triangle() -> np.ndarray:
    """The shares of three elements on a regular grid."""
    steps = range(_TRIANGLE_STEPS + 1)
    rows = [(a, b, _TRIANGLE_STEPS - a - b) for a, b in product(steps, steps)]
    return np.array([row for row in rows if row[2] >= 0]) / _TRIANGLE_STEPS


def condition_sweep(base: Alloys, name: str, values: np.ndarray) -> Alloys:
    alloys = base.rows(np.zeros(len(values), int))
    alloys.conditions[name] = values
    return alloys


def known_in_mix(
    coverage: Coverage, base: Alloys, elements: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The known rows on a series, whatever their conditions, and their shares of `elements`."""
    known = coverage.known.fractions
    amounts = known.reindex(columns=elements, fill_value=0.0).to_numpy()
    shares = amounts / np.maximum(amounts.sum(axis=1, keepdims=True), 1e-300)
    apart = mix(base, elements, shares).fractions.sub(known, fill_value=0.0).abs().sum(axis=1) / 2
    rows = np.flatnonzero((apart <= _NEAR) & amounts.any(axis=1))
    return rows, shares[rows]


def known_in_condition_sweep(coverage: Coverage, base: Alloys, name: str) -> np.ndarray:
    """The known rows that differ from `base` in little but this condition."""
    known = coverage.known
    twins = condition_sweep(base, name, known.conditions[name].to_numpy())
    apart = np.linalg.norm(coverage.points(twins) - coverage.points(known), axis=1)
    return np.flatnonzero(apart <= _NEAR)


def with_share(percent: dict[str, float], element: str, share: float) -> dict[str, float]:
    """Set one element's at.%. The others keep their ratios, and the sum stays 100."""
    others = {name: own for name, own in percent.items() if name != element}
    others = others if any(others.values()) else dict.fromkeys(others, 1.0)
    scale = (100 - share) / sum(others.values())
    return {name: share if name == element else others[name] * scale for name in percent}
