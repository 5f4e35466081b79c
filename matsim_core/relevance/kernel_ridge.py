"""Leave-out residuals of kernel ridge regression, for many subsets, without any refit.

With G = (K + λI)⁻¹, a left-out row's residual is (Gy)ᵢ / Gᵢᵢ, and a left-out group's residuals
are G_gg⁻¹ (Gy)_g. A row that stands for w equal ones has the ridge λ / w.
"""

from math import factorial, log

import numpy as np
from numba import njit

from matsim_core.relevance.factor import TILE, helper, invert_factor, routine, store_tile
from matsim_core.relevance.lanes import LANES, load, spread, store

_ZEROS = np.zeros(LANES)
_LN2 = log(2)
_TAYLOR = tuple(_LN2**power / factorial(power) for power in range(13))


@helper
def _exp2(x: float) -> float:
    """2ˣ for x ≤ 0, in a form that vectorises, as the C library's does not."""
    x = max(x, -90.0)  # still zero beside 1, and products of it stay clear of slow subnormals
    shifted = x + (2.0**52 + 1023)  # its last bits are now the exponent of the nearest power of 2
    r, c = x - (shifted - (2.0**52 + 1023)), _TAYLOR
    # Estrin's scheme: in Horner's, each step would wait for the one before.
    r2 = r * r
    low = c[0] + c[1] * r + r2 * (c[2] + c[3] * r)
    middle = c[4] + c[5] * r + r2 * (c[6] + c[7] * r)
    high = c[8] + c[9] * r + r2 * (c[10] + c[11] * r + c[12] * r2)
    value = low + r2 * r2 * (middle + r2 * r2 * high)
    return value * np.int64(np.float64(shifted).view(np.int64) << 52).view(np.float64)


@routine
def _fill_kernel(points: np.ndarray, subset: np.ndarray, gamma: float, matrix: np.ndarray) -> None:
    """The upper tiles of exp(−γ‖Δx‖² / subset size). `points` is descriptor × row."""
    rate, rows = -gamma / _LN2 / max(len(subset), 1), matrix.shape[1] - LANES
    for strip in range(len(matrix)):
        height, tiles = min(LANES * (strip + 1), rows), matrix[strip]
        for row in range(0, height, TILE):
            a = b = c = d = load(_ZEROS, 0)
            for descriptor in subset:
                at = descriptor * points.shape[1]
                across, at = load(points, at + LANES * strip), at + row
                da, db = across - spread(points, at), across - spread(points, at + 1)
                dc, dd = across - spread(points, at + 2), across - spread(points, at + 3)
                a, b, c, d = a + da * da, b + db * db, c + dc * dc, d + dd * dd
            store_tile(tiles, LANES * row, (a, b, c, d))
        cells = tiles.flat
        for cell in range(LANES * height):
            cells[cell] = _exp2(rate * cells[cell])


@routine
def _leave_out(
    work: np.ndarray, starts: np.ndarray, residuals: np.ndarray, scratch: np.ndarray
) -> None:
    rows, length = work.shape[1] - LANES, work.shape[1] * LANES
    whitened = rows // LANES * length + rows % LANES  # Wy
    for strip in range((rows + LANES - 1) // LANES):
        weights = diagonal = load(_ZEROS, 0)
        for row in range(LANES * strip, rows):
            w = load(work, strip * length + LANES * (row + LANES))
            weights, diagonal = weights + w * spread(work, whitened + LANES * row), diagonal + w * w
        store(residuals, LANES * strip, weights)
        store(scratch, LANES * strip, diagonal)
    for group in range(len(starts) - 1):
        first, end = starts[group], starts[group + 1]
        if end - first == 1:
            residuals[first] /= scratch[0, first]
        else:
            _solve_group(work, first, end, residuals[first:end], scratch[1:])


@routine
def _solve_group(
    work: np.ndarray, first: int, end: int, residuals: np.ndarray, block: np.ndarray
) -> None:
    """Turn (Gy)_g into G_gg⁻¹ (Gy)_g, by Gaussian elimination on the upper triangle."""
    rows, length = work.shape[1] - LANES, work.shape[1] * LANES
    for i in range(first, end):
        column = i // LANES * length + i % LANES
        for strip in range(i // LANES, (end + LANES - 1) // LANES):
            total = load(_ZEROS, 0)
            for at in range(LANES * LANES * (strip + 1), LANES * (rows + LANES), LANES):
                total = total + load(work, strip * length + at) * spread(work, column + at)
            store(block[i - first], LANES * strip, total)
    size = end - first
    for i in range(size):
        for j in range(i + 1, size):
            factor = block[i, first + j] / block[i, first + i]
            residuals[j] -= factor * residuals[i]
            pivot, other = block[i, first + j : end], block[j, first + j : end]
            for k in range(size - j):
                other[k] -= factor * pivot[k]
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            residuals[i] -= block[i, first + j] * residuals[j]
        residuals[i] /= block[i, first + i]


def _aligned_strips(strips: int, rows: int) -> np.ndarray:
    """Each row of a strip fills exactly one cache line."""
    space = np.zeros((strips * rows + 1) * LANES)
    skip = -space.ctypes.data % 64 // 8
    return space[skip : skip + strips * rows * LANES].reshape(strips, rows, LANES)


def least_errors(
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    subsets: np.ndarray,
    gammas: np.ndarray,
    ridges: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each subset's least weighted sum of squared residuals, and the setting that gave it.

    Each row of `subsets` flags columns of X. Groups of rows begin at `starts`. Settings count
    the ridges within each γ. Also returns the residuals of the last subset at the last setting.
    """
    count = len(y)
    rows = -(-count // TILE) * TILE
    strips = rows // LANES + 1  # y is the column after the last
    points = np.empty((X.shape[1], strips * LANES))
    points[:] = 1e100 * np.arange(strips * LANES)  # so far out that padding is alike to nothing
    points[:, :count] = X.T
    matrix, work = _aligned_strips(strips, rows + LANES), _aligned_strips(strips, rows + LANES)
    corners, residuals = np.zeros((rows, TILE)), np.zeros(strips * LANES)
    scratch = np.zeros((np.diff(starts).max() + 1, strips * LANES))
    errors, settings = np.full(len(subsets), np.inf), np.zeros(len(subsets), np.int64)
    data = y, weights, starts, subsets, gammas, ridges
    space = points, matrix, work, corners, scratch, np.empty(X.shape[1], np.int64)
    fill_errors(data, space, errors, settings, residuals)
    return errors, settings, residuals[:count]


@njit(nogil=True, cache=True, error_model="numpy")
def fill_errors(
    data: tuple, space: tuple, errors: np.ndarray, settings: np.ndarray, residuals: np.ndarray
) -> None:
    """Only loops: NumPy's functions would take three times as long to compile as all the rest."""
    y, weights, starts, subsets, gammas, ridges = data
    points, matrix, work, corners, scratch, subset = space
    count, rows, strips = len(y), len(corners), len(matrix)
    for index in range(len(subsets)):
        size = 0
        for descriptor in range(len(subset)):
            if subsets[index, descriptor]:
                subset[size] = descriptor
                size += 1
        for g in range(len(gammas)):
            _fill_kernel(points, subset[:size], gammas[g], matrix)
            for r in range(len(ridges)):
                for row in range(count):
                    matrix[row // LANES, row, row % LANES] = 1 + ridges[r] / weights[row]
                    matrix[strips - 1, row, rows % LANES] = y[row]
                invert_factor(matrix, work, corners)
                _leave_out(work, starts, residuals, scratch)
                error = 0.0
                for row in range(count):
                    error += weights[row] * residuals[row] * residuals[row]
                if error < errors[index]:
                    errors[index], settings[index] = error, g * len(ridges) + r
