"""An expert's Gaussian process: a Matérn 3/2 kernel that learns which columns matter.

Columns and target are standardised before they get here.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from matsim_core.common.gaussian_process import MAX_TRAINING_ROWS
from matsim_core.common.kernel import MIN_NOISE, squared_distances

_KERNEL_ROWS = 400
_STEPS = 40
_LEVEL = 1.0


@dataclass(frozen=True)
class Matern:
    """k = level + amplitude (1 + r) exp(−r), where r is the distance after scaling by `rates`."""

    rates: np.ndarray
    amplitude: float
    noise: float

    def __call__(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        r = np.sqrt(squared_distances(A * self.rates, B * self.rates))
        return np.asarray(_LEVEL + self.amplitude * (1 + r) * np.exp(-r))


def some_groups(groups: np.ndarray, rows: np.ndarray, most: int, seed: int) -> np.ndarray:
    """At most this many of `rows`, group by group: repeats show what the noise is."""
    rank = np.random.default_rng(seed).permutation(groups.max() + 1)[groups[rows]]
    return np.sort(rows[np.argsort(rank, kind="stable")[:most]])


def fit_matern(
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    blocks: np.ndarray,
    each_column: bool,
    seed: int,
) -> Matern:
    """Maximise the marginal likelihood (Rasmussen and Williams, Eq. 5.8, 5.9) under mild priors.

    Each block has a rate. With `each_column`, a column's own may depart from it, under a
    log-normal prior that keeps 135 of them from fitting noise.
    """
    rows = some_groups(groups, np.arange(len(y)), _KERNEL_ROWS, seed)
    X, y, count = X[rows], y[rows], blocks.max() + 1
    start = np.r_[np.log([0.1, 0.5]), np.full(count, np.log(0.5 / count)), np.zeros(len(blocks))]
    precision = np.r_[0.1, 0.1, np.full(count, 0.25), np.ones(len(blocks))]

    def kernel(logs: np.ndarray) -> Matern:
        squares = logs[2:][blocks] + each_column * logs[2 + count :]
        return Matern(np.exp(squares / 2), float(np.exp(logs[1])), float(np.exp(logs[0])))

    def cost(logs: np.ndarray) -> tuple[float, np.ndarray]:
        own = kernel(logs)
        points = X * own.rates
        r = np.sqrt(squared_distances(points, points))
        decay = own.amplitude * np.exp(-r)
        signal = (1 + r) * decay
        whitener = _whitener(signal + _LEVEL, own.noise)
        inverse = whitener.T @ whitener
        weights = inverse @ y
        slope = 0.5 * (inverse - np.outer(weights, weights))
        # ∂k/∂r² = −decay / 2, and r² is a sum over columns: one product gives them all.
        pull = slope * decay
        columns = (points * (pull @ points)).sum(axis=0) - pull.sum(axis=1) @ points**2
        gradient = np.r_[
            own.noise * slope.trace(),
            np.vdot(slope, signal),
            np.bincount(blocks, columns),
            each_column * columns,
        ]
        value = 0.5 * y @ weights - np.log(whitener.diagonal()).sum()
        return value + 0.5 * precision @ (logs - start) ** 2, gradient + precision * (logs - start)

    bounds = [(np.log(MIN_NOISE), 1.0)] + [(-12.0, 7.0)] * (len(start) - 1)
    options = {"maxfun": _STEPS, "ftol": 1e-5}
    return kernel(
        minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    )


def _whitener(covariance: np.ndarray, noise: float) -> np.ndarray:
    covariance.flat[:: len(covariance) + 1] += noise
    return np.asarray(lapack.dtrtri(np.linalg.cholesky(covariance), lower=True)[0])


@dataclass(frozen=True)
class Process:
    kernel: Matern
    X: np.ndarray
    weights: np.ndarray

    def mean(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(self.kernel(X, self.X) @ self.weights)

    def variance(self, X: np.ndarray) -> np.ndarray:
        """Of a new measurement."""
        explained = ((self.kernel(X, self.X) @ self._whitener.T) ** 2).sum(axis=1)
        return _unexplained(self.kernel, explained)

    @cached_property
    def _whitener(self) -> np.ndarray:
        return _whitener(self.kernel(self.X, self.X), self.kernel.noise)


def _unexplained(kernel: Matern, explained: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(_LEVEL + kernel.amplitude - explained, 0) + kernel.noise)


def train(
    kernel: Matern,
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    own: np.ndarray,
    wanted: np.ndarray,
    seed: int,
) -> tuple[Process, np.ndarray, np.ndarray]:
    """A process on the rows `own`, and mean and variance of each `wanted` without its group."""
    own = some_groups(groups, own, MAX_TRAINING_ROWS, seed)
    whitener = _whitener(kernel(X[own], X[own]), kernel.noise)
    inverse = whitener.T @ whitener
    weights = inverse @ y[own]
    between = kernel(X[wanted], X[own])
    influence = between @ inverse
    mean, explained = between @ weights, (influence * between).sum(axis=1)
    for group in np.intersect1d(groups[own], groups[wanted]):
        # Taking rows out of a process is a correction of their rank.
        out, rows = np.flatnonzero(groups[own] == group), np.flatnonzero(groups[wanted] == group)
        theirs = influence[np.ix_(rows, out)]
        solved = np.linalg.solve(inverse[np.ix_(out, out)], theirs.T).T
        mean[rows] -= solved @ weights[out]
        explained[rows] -= (solved * theirs).sum(axis=1)
    return Process(kernel, X[own], weights), mean, _unexplained(kernel, explained)
