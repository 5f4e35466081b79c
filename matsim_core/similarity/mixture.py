"""An overlapping mixture of Gaussian processes (Lázaro-Gredilla et al. 2012), fitted by EM.

As in that paper, each component is a GP whose noise at a row is σ² / responsibility. Two
things differ. Responsibilities come from leave-one-out predictions, so a flexible component
cannot keep a row just by bending to it. And a flat background takes the rows that no
component explains, so outliers don't widen the bands; it is never a source.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from matsim_core.common.kernel import Basis
from matsim_core.similarity.em import OUTLIER_SHARE, expectation_maximisation, posterior
from matsim_core.similarity.starts import Mixture, Start, starts

# The search only has to find which rows belong together, and a few features and rows do that.
_SEARCH_RANK, _SEARCH_ROWS = 32, 300
_MAX_ROUNDS = 8
FINAL_STEPS = 12


def run_em(
    bases: Sequence[Basis], y: np.ndarray, beginnings: Iterable[Start], steps: int
) -> list[Mixture]:
    """EM from each start, best result first."""
    features = np.vstack([basis.features for basis in bases])
    offsets = np.cumsum([0, *(len(basis.features) for basis in bases)])
    residual = np.array([basis.residual for basis in bases])
    fixed, found = (features, offsets, residual, y, _background(y), steps), []
    for start in beginnings:
        state = start.responsibility.copy(), start.noise.copy(), np.empty_like(residual)
        found.append(Mixture(*state, score=expectation_maximisation(*fixed, *state)))
    return sorted(found, key=lambda mixture: -mixture.score)


def search(
    bases: Sequence[Basis],
    y: np.ndarray,
    rng: np.random.Generator,
    *,
    patience: int = 1,
    known: Mixture | None = None,
    expected_noise: float = np.inf,
) -> Mixture:
    """The best mixture from rounds of starts, until `patience` rounds in a row gain nothing.

    Each round varies the best mixture so far. That may be a `known` one of fewer components.
    A mixture with twice the expected width has mixed two curves, and the search goes on.
    """
    coarse = [basis.leading(_SEARCH_RANK) for basis in bases]

    def round_from(parent: Mixture | None) -> Mixture:
        promising = run_em(coarse, y, starts(coarse, y, rng, parent), steps=6)[:2]
        return run_em(coarse, y, promising, steps=20)[0]

    best, idle = round_from(known), 0
    for _ in range(_MAX_ROUNDS):
        found = round_from(best)
        idle = 0 if found.score > best.score + 0.03 else idle + 1
        best = max(best, found, key=lambda mixture: mixture.score)
        if idle >= patience and best.noise.max() < 4 * expected_noise:
            break
    return best


@dataclass(frozen=True)
class Functions:
    """A mixture's components, fitted to reference rows and evaluated at every row."""

    responsibility: np.ndarray  # component × reference row
    mean: np.ndarray  # component × row
    variance: np.ndarray  # component × row, noise included

    def log_density(self, y: np.ndarray) -> np.ndarray:
        owned = self.responsibility.sum(axis=1, keepdims=True) + 1
        normal = np.exp(-0.5 * (y - self.mean) ** 2 / self.variance)
        normal *= (1 - OUTLIER_SHARE) * owned / owned.sum() / np.sqrt(2 * np.pi * self.variance)
        return np.log(normal.sum(axis=0) + _background(y))


def evaluate(bases: Sequence[Basis], reference: np.ndarray, y: np.ndarray, fit: Start) -> Functions:
    """Each component's prediction at every row. `y` holds the reference rows' targets only."""
    rows = len(bases[0].residual)
    mean, variance = np.empty((2, len(bases), rows))
    known, precision = np.zeros((2, rows))
    known[reference] = y
    for k, basis in enumerate(bases):
        precision[reference] = fit.responsibility[k] / (fit.noise[k] + basis.residual[reference])
        posterior(basis.features, known, precision, mean[k], variance[k])
        variance[k] += fit.noise[k] + basis.residual
    return Functions(fit.responsibility, mean, variance)


def fit_mixture(
    bases: Sequence[Basis],
    reference: np.ndarray,
    y: np.ndarray,
    noise: np.ndarray,
    rng: np.random.Generator,
) -> Functions:
    """Fit a mixture from scratch to the `reference` rows, which come in random order."""
    start = Start(np.ones((len(bases), len(y))), noise)
    if len(bases) > 1:
        some = [basis.rows(reference[:_SEARCH_ROWS]) for basis in bases]
        found = search(some, y[:_SEARCH_ROWS], rng, expected_noise=noise.max())
        rest = (0, len(y) - found.responsibility.shape[1])
        start = Start(np.pad(found.responsibility, ((0, 0), rest)), found.noise)
    fit = run_em([basis.rows(reference) for basis in bases], y, [start], FINAL_STEPS)[0]
    return evaluate(bases, reference, y, fit)


def _background(y: np.ndarray) -> float:
    return OUTLIER_SHARE / max(float(np.ptp(y)), 1.0)
