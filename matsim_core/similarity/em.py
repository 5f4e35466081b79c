"""The compiled inner loops of the mixture: one GP's posterior, and EM from one start.

They hold no GIL, so draws run on all cores while the dashboard stays live.
"""

import numpy as np
from numba import njit

from matsim_core.common.kernel import MIN_NOISE

OUTLIER_SHARE = 0.05
# A mixture's likelihood grows without bound as one component narrows onto equal values, such
# as exact zeros. Hathaway's remedy (Ann. Statist. 13, 795) bounds the ratio of the widths.
MIN_WIDTH_RATIO = 0.25
TOLERANCE = 4e-3
_NEGLIGIBLE = 1e-7
_BLOCK = 24


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def posterior(
    features: np.ndarray,
    y: np.ndarray,
    precision: np.ndarray,
    mean: np.ndarray,
    variance: np.ndarray,
) -> None:
    """Fill in a GP's mean and variance at each row. A row of no precision is not fitted.

    With Φ = `features` (feature × row), W = diag(precision) and L Lᵀ = I + Φ W Φᵀ, they are
    Zᵀ Z W y and the squared columns of Z = L⁻¹ Φ.
    """
    rank, rows = features.shape
    fitted, root, count = np.empty(rows, np.int64), np.empty(rows), 0
    for row in range(rows):
        mean[row] = variance[row] = 0.0
        if precision[row] > _NEGLIGIBLE or row == 0:
            fitted[count], root[count] = row, np.sqrt(precision[row])
            count += 1
    weighted, factor, z = np.empty((rank, count)), np.empty((rank, rank)), np.empty((rank, rows))
    # Block by block, so that BLAS does most of the work on the lower triangles alone.
    for start in range(0, rank, _BLOCK):
        stop = min(start + _BLOCK, rank)
        for i in range(start, stop):
            for k in range(count):
                weighted[i, k] = features[i, fitted[k]] * root[k]
        gram = np.dot(weighted[start:stop], weighted[:stop].T)
        left = np.empty((stop - start, start))
        for i in range(start, stop):
            own = factor[i]
            for j in range(i + 1):
                other, total = factor[j], gram[i - start, j]
                for k in range(j):
                    total -= own[k] * other[k]
                own[j] = total / other[j] if j < i else np.sqrt(1.0 + max(total, 0.0))
            for j in range(start):
                left[i - start, j] = own[j]
        known = np.dot(left, z[:start]) if start else z
        for i in range(start, stop):
            line, feature, earlier = z[i], features[i], known[i - start]
            for row in range(rows):
                line[row] = feature[row] - earlier[row] if start else feature[row]
            for j in range(start, i):
                step, above = factor[i, j], z[j]
                for row in range(rows):
                    line[row] -= step * above[row]
            scale, pull = 1.0 / factor[i, i], 0.0
            for row in range(rows):
                line[row] *= scale
                pull += line[row] * precision[row] * y[row]
            for row in range(rows):
                mean[row] += pull * line[row]
                variance[row] += line[row] * line[row]


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def expectation_maximisation(
    features: np.ndarray,
    offsets: np.ndarray,
    residual: np.ndarray,
    y: np.ndarray,
    background: float,
    steps: int,
    responsibility: np.ndarray,
    noise: np.ndarray,
    mean: np.ndarray,
) -> float:
    """Update `responsibility`, `noise` and `mean` in place; return the mean log density.

    Component k has the features from `offsets[k]` to `offsets[k + 1]`.
    """
    components, rows = responsibility.shape
    precision, variance, total = np.empty(rows), np.empty(rows), np.empty(rows)
    score = -1e9
    for step in range(steps):
        owned = float(components)
        for row in range(rows):
            total[row] = background
            for k in range(components):
                owned += responsibility[k, row]
        widest = MIN_NOISE
        for k in range(components):
            share = 1.0
            for row in range(rows):
                precision[row] = responsibility[k, row] / (noise[k] + residual[k, row])
                share += responsibility[k, row]
            # A start of a few rows says nothing yet about the component's size.
            share = (1 - OUTLIER_SHARE) * (share / owned if step else 1 / components)
            posterior(features[offsets[k] : offsets[k + 1]], y, precision, mean[k], variance)
            surprises, weights = 0.0, 1e-12
            for row in range(rows):
                # Take the row out of its own prediction (Rasmussen and Williams, Eq. 5.12).
                others = max(1 - precision[row] * variance[row], 1e-9)
                spread = noise[k] + residual[k, row] + variance[row] / others
                error = (y[row] - mean[k, row]) / others
                surprise = error * error / spread
                weights += responsibility[k, row] / spread
                surprises += responsibility[k, row] / spread * surprise
                density = np.exp(-0.5 * min(surprise, 100.0)) / np.sqrt(2 * np.pi * spread)
                responsibility[k, row] = share * density
                total[row] += share * density
            # At this update's fixed point, the errors are as large as the variances say.
            noise[k] = min(max(noise[k] * surprises / weights, MIN_NOISE), 2.0)
            widest = max(widest, noise[k])
        before, score = score, 0.0
        for row in range(rows):
            score += np.log(total[row]) / rows
        for k in range(components):
            noise[k] = max(noise[k], MIN_WIDTH_RATIO * MIN_WIDTH_RATIO * widest)
            for row in range(rows):
                responsibility[k, row] /= total[row]
        if abs(score - before) < TOLERANCE:
            break
    return score
