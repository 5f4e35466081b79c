"""The kernels that all draws share: how many components, and how smooth each is.

Only these few numbers pass from the whole table to a draw. Fitted means and
responsibilities stay here, or a source would judge rows that it has seen.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from matsim_core.common.kernel import Basis, Kernel, fit_kernel, kernel_basis
from matsim_core.common.sampling import fixed_sample
from matsim_core.common.threads import ordered_map, single_threaded_blas
from matsim_core.similarity.mixture import fit_mixture, run_em, search
from matsim_core.similarity.starts import Mixture, Start

MAX_COMPONENTS = 5
_PILOT_ROWS = 400
_PILOT_RANK = 100
_KERNEL_ROWS = 200
_FOLDS = 4
# A component with fewer rows than this describes outliers, not a mechanism.
_MIN_SHARE, _MIN_ROWS = 0.06, 6
# Two curves are one if they lie within the wider one's noise on this share of the rows.
_COINCIDE = 0.8
# One more component must raise the mean log density by this much, and by `_COST` in all.
# Two equal mechanisms gain 0.15 when they lie four noise widths apart, which is also about
# where the 3σ band of Eq. 1 stops telling them apart.
_GAIN, _COST = 0.15, 8.0


@dataclass(frozen=True)
class _Candidate:
    kernels: tuple[Kernel, ...]
    mixture: Mixture

    @property
    def score(self) -> float:
        return self.mixture.score


def mixture_kernels(
    X: np.ndarray, y: np.ndarray, blocks: tuple[int, ...], components: int | None = None
) -> tuple[Kernel, ...]:
    """One kernel for each component. By default, the data choose the number of components."""
    # A fixed seed: the user's seed picks the draws, and should not change the model.
    rows = fixed_sample(len(y), _PILOT_ROWS)
    pilot = _Pilot(X[rows], y[rows], blocks)
    price = _GAIN + _COST / len(rows)
    with single_threaded_blas():
        rough = replace(pilot.generic[-1], noise=0.1)
        latest = pilot.refine(pilot.refine(pilot.settle((rough,), np.ones((1, len(rows))))))
        if components:
            while len(latest.kernels) < components:
                latest = pilot.grow(latest)
            return latest.kernels
        chosen, best = latest.kernels, pilot.validate(latest.kernels) - price
        for count in range(2, MAX_COMPONENTS + 1):
            latest = pilot.grow(latest)
            kernels = pilot.prune(latest).kernels
            score = pilot.validate(kernels) - price * len(kernels)
            if score > best:
                chosen, best = kernels, score
            # Two components may gain little on three mechanisms, so three are always tried.
            elif count > 2:
                break
    return chosen


class _Pilot:
    """Mixtures of a sample of the whole table."""

    def __init__(self, X: np.ndarray, y: np.ndarray, blocks: tuple[int, ...]) -> None:
        self.X, self.y = X, y
        # Nearly linear, smooth and wavy. Only in one or two dimensions can rows trace waves.
        shapes = [(3.0, 9.0), (1.0, 1.0), (0.4, 1.0)][: 3 if X.shape[1] <= 2 else 2]
        self.generic = [Kernel(blocks, (length,), height, 0.01) for length, height in shapes]
        self._bases: dict[Kernel, Basis] = {}

    def bases(self, kernels: Sequence[Kernel]) -> list[Basis]:
        for kernel in set(kernels) - self._bases.keys():
            self._bases[kernel] = kernel_basis(self.X, kernel, _PILOT_RANK)
        return [self._bases[kernel] for kernel in kernels]

    def grow(self, smaller: _Candidate) -> _Candidate:
        """The best mixture found with one more component."""
        count = len(smaller.kernels) + 1
        roughest = max(smaller.kernels, key=lambda k: k.amplitude / min(k.lengths) ** 2)
        guesses = [(*smaller.kernels, roughest), *((k,) * count for k in self.generic)]

        def follow(number: int) -> _Candidate:
            rng = np.random.default_rng([count, number])
            return self.refine(self.search(guesses[number], smaller.mixture, rng))

        best = max(ordered_map(follow, range(len(guesses))), key=lambda found: found.score)
        rng = np.random.default_rng(count)
        for _ in range(4):
            found = self.refine(self.search(best.kernels, best.mixture, rng))
            gain = found.score - best.score
            best = found if gain > 0 else best
            if gain < 0.05:
                break
        return best

    def search(
        self, kernels: tuple[Kernel, ...], known: Mixture, rng: np.random.Generator
    ) -> _Candidate:
        # With few descriptors a round is cheap, and local optima are many.
        patience = 3 if self.X.shape[1] <= 8 else 1
        found = search(self.bases(kernels), self.y, rng, patience=patience, known=known)
        return _Candidate(kernels, found)

    def refine(self, candidate: _Candidate) -> _Candidate:
        """Fit each kernel to its component's rows, then the mixture to the new kernels."""
        mixture, kernels = candidate.mixture, []
        for k, kernel in enumerate(candidate.kernels):
            own = np.flatnonzero(mixture.responsibility[k] > 0.4)[:_KERNEL_ROWS]
            start = replace(kernel, noise=mixture.noise[k])
            enough = len(own) >= _MIN_ROWS
            kernels.append(fit_kernel(self.X[own], self.y[own], start) if enough else start)
        return self.settle(tuple(kernels), mixture.responsibility)

    def prune(self, candidate: _Candidate) -> _Candidate:
        """Drop each component that holds too few rows, or that only repeats a wider one."""
        mixture = candidate.mixture
        responsibility, mean = mixture.responsibility.copy(), mixture.mean
        owned = responsibility.sum(axis=1)
        keep = owned >= min(max(_MIN_SHARE * len(self.y), _MIN_ROWS), owned.max())
        # Uneven noise is fitted as one curve twice, narrow and wide: that is one mechanism.
        for narrow, wide in combinations(np.argsort(mixture.noise), 2):
            inside = (mean[narrow] - mean[wide]) ** 2 < mixture.noise[wide]
            if keep[narrow] and keep[wide] and inside.mean() > _COINCIDE:
                responsibility[wide] += responsibility[narrow]
                keep[narrow] = False
        if keep.all():
            return candidate
        kernels = tuple(candidate.kernels[k] for k in np.flatnonzero(keep))
        return self.refine(self.settle(kernels, responsibility[keep]))

    def validate(self, kernels: tuple[Kernel, ...]) -> float:
        """Mean log density of held-out rows. The search's own score flatters more components."""
        bases, noise = self.bases(kernels), np.array([kernel.noise for kernel in kernels])
        folds = np.arange(len(self.y)) % _FOLDS

        def held_out_density(fold: int) -> float:
            reference, rng = np.flatnonzero(folds != fold), np.random.default_rng(fold)
            fitted = fit_mixture(bases, reference, self.y[reference], noise, rng)
            return float(fitted.log_density(self.y)[folds == fold].sum())

        return sum(ordered_map(held_out_density, range(_FOLDS))) / len(self.y)

    def settle(self, kernels: tuple[Kernel, ...], responsibility: np.ndarray) -> _Candidate:
        start = Start(responsibility, np.array([kernel.noise for kernel in kernels]))
        return _Candidate(kernels, run_em(self.bases(kernels), self.y, [start], steps=10)[0])
