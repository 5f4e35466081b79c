"""An overlapping mixture of Gaussian processes (Lázaro-Gredilla et al. 2012), fitted by EM.

As in that paper, each component is a GP whose noise at a row is σ² / responsibility. Two
things differ. Responsibilities come from leave-one-out predictions, so a flexible component
cannot keep a row just by bending to it. And a flat background takes the rows that no
component explains, so outliers don't widen the bands; it is never a source.

EM finds local optima, so many starts run side by side: the first axis of each array.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from matsim_core.common.kernel import MIN_NOISE, Basis, invert_lower, squared_distances

# Starts only have to find which rows belong together, and a few features and rows do that.
_SEARCH_RANK, _SEARCH_ROWS = 32, 300
_STARTS = 8
_CROSSOVERS = 3
_MAX_ROUNDS = 8
_HILL_NEIGHBOURS = 20
_SEED_ROWS = (5, 12)
_OUTLIER_SHARE = 0.05
# A mixture's likelihood grows without bound as one component narrows onto equal values, such
# as exact zeros. Hathaway's remedy (Ann. Statist. 13, 795) bounds the ratio of the widths.
_MIN_WIDTH_RATIO = 0.25


@dataclass(frozen=True)
class Mixtures:
    """Mixtures of the same rows, best first."""

    responsibility: np.ndarray  # start × component × row; the rest is the background's
    noise: np.ndarray  # start × component, a variance
    mean: np.ndarray  # start × component × row
    density: np.ndarray  # start × row: log leave-one-out density of the row's target

    @property
    def score(self) -> float:
        return float(self.density[0].mean())

    def best(self, count: int = 1) -> "Mixtures":
        keep = np.argsort(-self.density.mean(axis=1), kind="stable")[:count]
        return Mixtures(
            self.responsibility[keep], self.noise[keep], self.mean[keep], self.density[keep]
        )


def _predict(
    fitted: Basis, y: np.ndarray, precision: np.ndarray, at: Basis
) -> tuple[np.ndarray, np.ndarray]:
    """Posterior mean and variance of a GP at the rows `at`, for each row of `precision`."""
    weighted = fitted.features * np.sqrt(precision)[:, :, None]
    gram = weighted.mT @ weighted + np.eye(weighted.shape[2])
    whitener = invert_lower(np.linalg.cholesky(gram)).mT
    projected = at.features @ whitener
    pull = ((precision * y) @ fitted.features)[:, None] @ whitener
    return (projected @ pull.mT)[..., 0], np.einsum("srf,srf->sr", projected, projected)


def run_em(
    bases: Sequence[Basis],
    y: np.ndarray,
    responsibility: np.ndarray,
    noise: np.ndarray,
    steps: int,
    tolerance: float = 4e-3,
) -> Mixtures:
    """EM from each start, until no start's score moves by more than `tolerance`."""
    starts, components, rows = responsibility.shape
    share = np.full((starts, components, 1), (1 - _OUTLIER_SHARE) / components)
    background = _background(y)
    residual = np.array([basis.residual for basis in bases])
    mean, variance = np.empty((2, starts, components, rows))
    score = np.full(starts, -np.inf)
    for _ in range(steps):
        scatter = noise[:, :, None] + residual
        precision = responsibility / scatter
        for k, basis in enumerate(bases):
            mean[:, k], variance[:, k] = _predict(basis, y, precision[:, k], basis)
        # Take each row out of its own prediction (Rasmussen and Williams, Eq. 5.12).
        others = np.maximum(1 - precision * variance, 1e-9)
        inverse_variance = 1 / (scatter + variance / others)
        surprise = ((y - mean) / others) ** 2 * inverse_variance
        # At this update's fixed point, the errors are as large as the variances say.
        weight = responsibility * inverse_variance
        noise = noise * (weight * surprise).sum(axis=2) / (weight.sum(axis=2) + 1e-12)
        noise = np.clip(noise, MIN_NOISE, 2.0)
        noise = np.maximum(noise, _MIN_WIDTH_RATIO**2 * noise.max(axis=1, keepdims=True))
        joint = share * np.exp(-0.5 * np.minimum(surprise, 100.0))
        joint *= np.sqrt(inverse_variance / (2 * np.pi))
        total = joint.sum(axis=1) + background
        responsibility = joint / total[:, None]
        owned = responsibility.sum(axis=2, keepdims=True) + 1
        share = (1 - _OUTLIER_SHARE) * owned / owned.sum(axis=1, keepdims=True)
        density = np.log(total)
        score, before = density.mean(axis=1), score
        if np.abs(score - before).max() < tolerance:
            break
    return Mixtures(responsibility, noise, mean, density).best(starts)


def search(
    bases: Sequence[Basis],
    y: np.ndarray,
    rng: np.random.Generator,
    *,
    patience: int = 1,
    known: Mixtures | None = None,
    expected_noise: float = np.inf,
) -> Mixtures:
    """The best mixture from rounds of starts, until `patience` rounds in a row gain nothing.

    Each round varies the best mixture so far. That may be a `known` one of fewer components.
    A mixture with twice the expected width has mixed two curves, and the search goes on.
    """
    coarse = [basis.leading(_SEARCH_RANK) for basis in bases]

    def round_from(parent: Mixtures | None) -> Mixtures:
        found = run_em(coarse, y, *_starts(coarse, y, rng, parent), steps=6).best(2)
        return run_em(coarse, y, found.responsibility, found.noise, steps=20).best()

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
        normal *= (1 - _OUTLIER_SHARE) * owned / owned.sum() / np.sqrt(2 * np.pi * self.variance)
        return np.log(normal.sum(axis=0) + _background(y))


def evaluate(
    bases: Sequence[Basis],
    reference: np.ndarray,
    y: np.ndarray,
    responsibility: np.ndarray,
    noise: np.ndarray,
) -> Functions:
    """Each component's prediction at every row. `y` holds the reference rows' targets only."""
    mean, variance = np.empty((2, len(bases), len(bases[0].residual)))
    for k, basis in enumerate(bases):
        seen = basis.rows(reference)
        precision = responsibility[[k]] / (noise[k] + seen.residual)
        mean[[k]], variance[[k]] = _predict(seen, y, precision, basis)
        variance[k] += noise[k] + basis.residual
    return Functions(responsibility, mean, variance)


def fit_mixture(
    bases: Sequence[Basis],
    reference: np.ndarray,
    y: np.ndarray,
    noise: np.ndarray,
    rng: np.random.Generator,
) -> Functions:
    """Fit a mixture from scratch to the `reference` rows, which come in random order."""
    responsibility, start_noise = np.ones((1, len(bases), len(y))), noise[None]
    if len(bases) > 1:
        few = np.arange(min(len(y), _SEARCH_ROWS))
        some = [basis.rows(reference[few]) for basis in bases]
        found = search(some, y[few], rng, expected_noise=noise.max())
        responsibility[:] = 0
        responsibility[:, :, few], start_noise = found.responsibility, found.noise
    found = run_em([basis.rows(reference) for basis in bases], y, responsibility, start_noise, 12)
    return evaluate(bases, reference, y, found.responsibility[0], found.noise[0])


def _background(y: np.ndarray) -> float:
    return _OUTLIER_SHARE / max(float(np.ptp(y)), 1.0)


def _starts(
    bases: Sequence[Basis], y: np.ndarray, rng: np.random.Generator, parent: Mixtures | None
) -> tuple[np.ndarray, np.ndarray]:
    """Responsibilities and noise to start from: new ones, or variations of a parent."""
    components = len(bases)
    responsibility = np.zeros((_STARTS, components, len(y)))
    noise = np.full((_STARTS, components), 0.01)
    for start, owned in enumerate(responsibility):
        fresh = rng.permutation(components)
        if parent is not None:
            available = parent.noise.shape[1]
            if available == components > 1 and start < _CROSSOVERS:
                owned[:] = _cross_over(bases, parent, rng)
                continue
            kept = rng.permutation(available)[: rng.integers(min(components, available + 1))]
            # A curve may have been found under another component's kernel, so some change seats.
            seats = kept if rng.random() < 0.5 else fresh[: len(kept)]
            owned[seats] = parent.responsibility[0, kept]
            noise[start, seats] = parent.noise[0, kept]
            fresh = np.setdiff1d(fresh, seats)
        free = np.maximum(1 - owned.sum(axis=0), 1e-6)
        if start % 2:
            # Rows shared out at random find surfaces that cross in many dimensions.
            owned[fresh] = free * rng.dirichlet([0.3] * len(fresh), len(y)).T
            noise[start, fresh] = 0.2
        else:
            for k in fresh:
                owned[k, _neighbourhood(bases[k], y, free, rng)] = 1
    return responsibility, noise


def _neighbourhood(
    basis: Basis, y: np.ndarray, free: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A few close, unexplained rows. Growing from these finds curves that run side by side."""
    points = np.c_[basis.features / np.sqrt(basis.features.var(axis=0).sum() + 0.01), y]
    seed = rng.choice(len(y), p=free / free.sum())
    distance = squared_distances(points[[seed]], points)[0] / free
    return np.argsort(distance)[: rng.choice(_SEED_ROWS)]


def _cross_over(bases: Sequence[Basis], parent: Mixtures, rng: np.random.Generator) -> np.ndarray:
    """Swap two components on one side of where they meet.

    Where two curves cross, EM often follows the upper and the lower branch; this undoes it.
    """
    responsibility = parent.responsibility[0]
    pair = rng.permutation(len(bases))[:2]
    gap = np.abs(parent.mean[0, pair[0]] - parent.mean[0, pair[1]])
    features = bases[pair[0]].features
    if rng.random() < 0.5:
        # A straight cut, through a row where they meet.
        meeting = np.argsort(gap)[rng.integers(1 + len(gap) // 10)]
        direction = features[:, min(rng.geometric(0.4), features.shape[1] - 1)]
        side = (direction > direction[meeting]) == (rng.random() < 0.5)
    else:
        # One hill of the gap between them: the rows that climb to the same top.
        count = min(_HILL_NEIGHBOURS, len(gap) - 1)
        near = np.argpartition(squared_distances(features, features), count, axis=1)[:, :count]
        top = near[np.arange(len(gap)), gap[near].argmax(axis=1)]
        for _ in range(6):
            top = top[top]
        side = top == rng.choice(top)
    swapped = responsibility.copy()
    swapped[pair] = np.where(side, responsibility[pair[::-1]], responsibility[pair])
    return swapped
