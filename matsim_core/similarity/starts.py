"""Where EM starts. It finds only a local optimum, so it starts many times, in different ways."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from matsim_core.common.kernel import Basis, squared_distances

_STARTS, _CROSSOVERS = 8, 3
_SEED_ROWS = (5, 12)
_HILL_NEIGHBOURS = 20
_NARROW, _WIDE = 0.01, 0.2


@dataclass(frozen=True)
class Start:
    responsibility: np.ndarray  # component × row; the rest of a row is the background's
    noise: np.ndarray  # component: a variance


@dataclass(frozen=True)
class Mixture(Start):
    """Where EM ended."""

    mean: np.ndarray  # component × row
    score: float  # mean log leave-one-out density of the target


def starts(
    bases: Sequence[Basis], y: np.ndarray, rng: np.random.Generator, parent: Mixture | None
) -> Iterator[Start]:
    """One round: new starts, or variations that keep some of a parent's components."""
    components = len(bases)
    for number in range(_STARTS):
        owned, noise = np.zeros((components, len(y))), np.full(components, _NARROW)
        fresh = rng.permutation(components)
        if parent is not None:
            available = len(parent.noise)
            if available == components > 1 and number < _CROSSOVERS:
                yield Start(_cross_over(bases, parent, rng, straight=number > 0), noise)
                continue
            kept = rng.permutation(available)[: rng.integers(min(components, available + 1))]
            # A curve may have been found under another component's kernel, so some change seats.
            seats = kept if rng.random() < 0.5 else fresh[: len(kept)]
            owned[seats], noise[seats] = parent.responsibility[kept], parent.noise[kept]
            fresh = np.array([k for k in fresh if k not in seats])
        free = np.maximum(1 - owned.sum(axis=0), 1e-6)
        if number % 2:
            # Rows shared out at random find surfaces that cross in many dimensions.
            owned[fresh] = free * rng.dirichlet([0.3] * len(fresh), len(y)).T
            noise[fresh] = _WIDE
        else:
            for k in fresh:
                owned[k, _neighbourhood(bases[k], y, free, rng)] = 1
        yield Start(owned, noise)


def _neighbourhood(
    basis: Basis, y: np.ndarray, free: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A few close, unexplained rows. Growing from these finds curves that run side by side."""
    seed = np.searchsorted(np.cumsum(free), rng.random() * free.sum() * 0.999)
    apart = ((basis.features - basis.features[:, seed, None]) ** 2).sum(axis=0)
    distance = apart / (apart.mean() / 2 + 0.01) + (y - y[seed]) ** 2
    return np.argsort(distance / free)[: _SEED_ROWS[rng.integers(2)]]


def _cross_over(
    bases: Sequence[Basis], parent: Mixture, rng: np.random.Generator, *, straight: bool
) -> np.ndarray:
    """Swap two components on one side of where they meet.

    Where two curves cross, EM often follows the upper and the lower branch; this undoes it.
    """
    pair = rng.permutation(len(bases))[:2]
    gap = np.abs(parent.mean[pair[0]] - parent.mean[pair[1]])
    features = bases[pair[0]].features
    if straight:
        # Cut across one of the smoothest features, through a row where they meet.
        meeting = np.argsort(gap)[rng.integers(1 + len(gap) // 10)]
        direction = features[min(rng.geometric(0.4), len(features) - 1)]
        side = (direction > direction[meeting]) == (rng.random() < 0.5)
    else:
        # One hill of the gap between them: the rows that climb to the same top.
        count = min(_HILL_NEIGHBOURS, len(gap) - 1)
        near = np.argpartition(squared_distances(features.T, features.T), count, axis=1)[:, :count]
        top = near[np.arange(len(gap)), gap[near].argmax(axis=1)]
        for _ in range(6):
            top = top[top]
        side = top == rng.choice(top)
    owned = parent.responsibility.copy()
    owned[pair] = np.where(side, owned[pair[::-1]], owned[pair])
    return owned
