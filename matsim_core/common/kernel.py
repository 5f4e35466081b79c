"""The squared-exponential kernel: its hyperparameters, their fit, and a low-rank basis.

Descriptors and target are standardised before they get here, so every number is unitless.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

# No measurement is better than 1% of the target's spread; without a floor, a set of exact
# zeros would be fitted with no width at all.
MIN_NOISE = 0.01**2
# Prior variance of the constant term, which lets each function find its own level.
LEVEL_VARIANCE = 4.0
# With many blocks or few rows, one length each would fit noise: they share one length.
_MAX_SEPARATE_LENGTHS = 16
_ROWS_PER_LENGTH = 8
MAX_RANK = 200


@dataclass(frozen=True)
class Kernel:
    """k(x, x′) = level + amplitude · exp(−½ mean over blocks of (distance / length)²), plus noise.

    A block is a set of columns that describe one thing, such as the 135 descriptors of a
    composition. Each block counts once, so a lone annealing temperature is not drowned by them.
    """

    blocks: tuple[int, ...]  # each column's block, numbered from 0
    lengths: tuple[float, ...]  # one for each block, or one for all
    amplitude: float
    noise: float

    @property
    def n_blocks(self) -> int:
        return max(self.blocks) + 1

    def scaled(self, X: np.ndarray) -> np.ndarray:
        widths = np.asarray(self.lengths) * np.sqrt(np.bincount(self.blocks) * self.n_blocks)
        return X / widths[list(self.blocks)]


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return np.maximum((A * A).sum(axis=1)[:, None] + (B * B).sum(axis=1) - 2 * A @ B.T, 0.0)


def fit_kernel(X: np.ndarray, y: np.ndarray, start: Kernel, steps: int = 20) -> Kernel:
    """Maximise the marginal likelihood (Rasmussen and Williams, Eq. 5.8 and 5.9) from `start`."""
    rows, blocks = len(y), np.array(start.blocks)
    points = replace(start, lengths=(1.0,)).scaled(X)
    if start.n_blocks > min(_MAX_SEPARATE_LENGTHS, rows / _ROWS_PER_LENGTH):
        blocks[:] = 0
    by_block = [points[:, blocks == block] for block in range(blocks.max() + 1)]
    parts = np.array([squared_distances(own, own).ravel() for own in by_block])

    def cost(logs: np.ndarray) -> tuple[float, np.ndarray]:
        amplitude, noise = np.exp(logs[:2])
        rates = np.exp(-2 * logs[2:])
        signal = amplitude * np.exp(-0.5 * rates @ parts).reshape(rows, rows)
        covariance = signal + LEVEL_VARIANCE
        covariance.flat[:: rows + 1] += noise
        factor = np.linalg.cholesky(covariance)
        whitener = lapack.dtrtri(factor, lower=True)[0]
        inverse = whitener.T @ whitener
        weights = inverse @ y
        slope = inverse - np.outer(weights, weights)
        by_signal = (slope * signal).ravel()
        gradient = np.r_[by_signal.sum(), noise * slope.trace(), rates * (parts @ by_signal)]
        value = 0.5 * y @ weights + np.log(factor.diagonal()).sum()
        return float(value) / rows, 0.5 * gradient / rows

    bounds = np.log([(1e-6, 1e3), (MIN_NOISE, 2.0), *[(0.02, 300.0)] * len(parts)])
    lengths = np.resize(start.lengths if len(parts) > 1 else np.median(start.lengths), len(parts))
    first = np.log([start.amplitude, start.noise, *lengths])
    options = {"maxfun": steps, "ftol": 1e-4}
    found = minimize(cost, first, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    best = np.exp(found.x).tolist()
    return Kernel(start.blocks, tuple(best[2:]), amplitude=best[0], noise=best[1])


@dataclass(frozen=True)
class Basis:
    """A kernel on given rows, as `features.T @ features + diag(residual)`.

    Features come in falling order of weight. What they leave out of a row's prior variance
    is its `residual`, which acts as extra noise (the FITC approximation).
    """

    features: np.ndarray  # feature × row
    residual: np.ndarray

    def rows(self, rows: np.ndarray) -> "Basis":
        return Basis(self.features.take(rows, axis=1), self.residual[rows])

    def leading(self, rank: int) -> "Basis":
        dropped = (self.features[rank:] ** 2).sum(axis=0)
        return Basis(self.features[:rank].copy(), self.residual + dropped)


def kernel_basis(X: np.ndarray, kernel: Kernel, max_rank: int = MAX_RANK) -> Basis:
    """The kernel's leading eigenvectors, by pivoted Cholesky. It never sees the target."""
    points = kernel.scaled(X)
    norms = (points * points).sum(axis=1)
    negligible = 0.01 * kernel.noise
    left = np.full(len(X), kernel.amplitude)
    columns = np.empty((min(2 * max_rank, len(X)), len(X)))
    rank = 0
    while rank < len(columns) and left.max() > negligible:
        pivot = left.argmax()
        column = kernel.amplitude * np.exp(points @ points[pivot] - 0.5 * (norms + norms[pivot]))
        columns[rank] = (column - columns[:rank, pivot] @ columns[:rank]) / np.sqrt(left[pivot])
        left -= columns[rank] ** 2
        rank += 1
    factor = columns[:rank]
    rotation = np.linalg.eigh(factor @ factor.T)[1][:, ::-1]
    level = np.full(len(X), np.sqrt(LEVEL_VARIANCE))
    return Basis(np.vstack([level, rotation.T @ factor]), np.maximum(left, 0)).leading(max_rank)
