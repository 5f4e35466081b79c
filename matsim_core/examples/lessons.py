"""The lessons' simulated data, run through the same code as the pages."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from matsim_core.common.folds import Parity
from matsim_core.hde.equation import Equation
from matsim_core.hde.rounding import for_print
from matsim_core.hde.search import Plan, grow
from matsim_core.relevance.search import Search, search_subsets
from matsim_core.similarity.evidence import Rule, combine_evidence
from matsim_core.similarity.sources import SourceFitter, Sources
from matsim_core.xrd.alignment import Series

DRAWS, TERMS = 30, 12
# Rows A and B lie on one curve, and C on the other.
MARKED = {"A": 10, "B": 68, "C": 59}


def two_curves() -> tuple[np.ndarray, np.ndarray]:
    x = np.linspace(0, 1, 80)
    curves = np.where(np.arange(80) % 2, 0.75 + 0.35 * x**2, 0.6 * np.sin(2.2 * x) - 0.1)
    return x, curves + np.random.default_rng(0).normal(0, 0.05, 80)


def lesson_draws(ratio: float) -> Sources:
    x, y = two_curves()
    fitter = SourceFitter(x[:, None], y, n_components=2)
    return Sources.join(list(fitter.fit_draws(ratio, 0, range(DRAWS))))


def evidence_so_far(sources: Sources, alpha: float, draws: int) -> pd.DataFrame:
    """By the paper's plain rule, after 0, 1, 2… draws."""
    rows, rule = np.array(list(MARKED.values())), Rule(alpha, "plain")
    masses = [combine_evidence(sources.draws(0, k), rule, rows) for k in range(1, draws + 1)]
    found = [(own.similar[0, 1], own.dissimilar[0, 2]) for own in masses]
    return pd.DataFrame([(0, 0), *found], columns=["A and B are similar", "A and C are dissimilar"])


def two_witnesses(difference: float) -> Search:
    """Radius and volume both measure the size that the target follows."""
    size, charge, luck, first, second, noise = np.random.default_rng(1).normal(size=(6, 60))
    X = pd.DataFrame(
        {
            "radius": size + difference * first,
            "volume": size + difference * second,
            "charge": charge,
            "sample number": luck,
        }
    )
    return search_subsets(X, 2 * size + 0.7 * charge + 0.2 * noise)


@dataclass(frozen=True)
class Growth:
    equations: tuple[Equation, ...]  # rounded for print
    scores: dict[str, pd.DataFrame]


def growing_equation(rows: int) -> Growth:
    """The truth has two terms. Of the eight descriptors, six mean nothing."""
    rng = np.random.default_rng(2)
    X = pd.DataFrame(rng.uniform(0.2, 2, (rows + 500, 8)), columns=list("abcdefgh"))
    y = (3 * X["a"] ** 0.5 + 0.7 * X["b"] ** 2).to_numpy() + rng.normal(0, 0.4, len(X))
    found = islice(grow(X[:rows].to_numpy(), y[:rows], list(X), Plan()), TERMS)
    equations = tuple(generation.equation for generation in found)

    def scores(own: slice) -> pd.DataFrame:
        r2 = [Parity.of_all_rows(y[own], equation.values(X[own])).r2 for equation in equations]
        return pd.DataFrame({"R²": r2}, range(1, len(r2) + 1))

    printed = tuple(for_print(one, X[:rows], y[:rows], least=2) for one in equations)
    return Growth(
        printed, {"Fitted rows": scores(slice(rows)), "New rows": scores(slice(rows, None))}
    )


def changed_peaks(shift: float, stretch: float, height: float) -> Series:
    """Three peaks, and the same after a shift (°), a stretch (%) and a new middle height."""
    x, places = np.linspace(30, 40, 501), np.array([32, 34.5, 38])

    def pattern(centres: np.ndarray, middle: float) -> np.ndarray:
        peaks = np.exp(-0.5 * ((x[:, None] - centres) / 0.12) ** 2) @ [1, 0.5 * middle, 0.35]
        return np.asarray(peaks / peaks.max())

    changed = pattern(35 + (places - 35) * (1 + stretch / 100) + shift, height)
    return Series(("Reference", "Changed"), x, np.array([pattern(places, 1), changed]), None)
