"""Banded dynamic time warping (DTW), as tslearn defines it, for many pairs at once."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from numba import njit

from matsim_core.common.errors import MatsimError
from matsim_core.common.threads import WORKERS, ordered_map

# One pair's recursion is serial, so each vector lane takes a pair of its own.
_LANES = 32
_FAR = 1e30
_ROWS_BETWEEN_RESETS = 64
_CELLS_PER_STEP = 2e8
# Single precision rounds each point by 6e-8; closer pairs than this are done again in double.
_CLOSE = 2e-3


def dtw_distances(intensities: Any, band: int | None) -> np.ndarray:
    """The root of the least summed squared difference between each two rows, as given.

    A point may be matched to one at most `band` points away: tslearn's `sakoe_chiba_radius`.
    Band 0 gives the Euclidean distance, and None sets no limit.
    """
    try:
        rows = np.array(intensities, dtype=float, ndmin=2)
    except (TypeError, ValueError):
        raise MatsimError("Give the intensities as rows of numbers, all of one length.") from None
    if rows.ndim != 2 or not rows.size or not np.isfinite(rows).all():
        raise MatsimError("Give the intensities as a matrix without gaps, one pattern to a row.")
    if not (band is None or (isinstance(band, Integral) and band >= 0)):
        raise MatsimError(f"band is {band!r}. Give a whole number of points, from 0.")
    *_, (_, upper) = dtw_steps(rows, rows.shape[1] if band is None else band)
    return upper + upper.T


def dtw_steps(rows: np.ndarray, band: int) -> Iterator[tuple[float, np.ndarray]]:
    """The share of the pairs that is done, with their distances above the matrix's diagonal."""
    first, second = np.triu_indices(len(rows), k=1)
    upper, done = np.zeros((len(rows), len(rows))), 0
    yield 0.0, upper
    for part in dtw_pairs(rows, first, second, band):
        pairs = slice(done, done := done + len(part))
        upper[first[pairs], second[pairs]] = part
        yield done / len(first), upper


def dtw_pairs(
    rows: np.ndarray, first: np.ndarray, second: np.ndarray, band: int
) -> Iterator[np.ndarray]:
    """The distances between `rows[first]` and `rows[second]`, a part at a time."""
    band = min(int(band), rows.shape[1] - 1)
    # A common offset and scale change nothing, and keep single precision in range.
    scale = float(np.ptp(rows)) or 1.0
    exact = np.ascontiguousarray((rows - np.median(rows[:, ::17])) / scale)
    fast, norms = exact.astype(np.float32), np.linalg.norm(exact, axis=1)
    batches = int(_CELLS_PER_STEP / (_LANES * rows.shape[1] * (2 * band + 1)))
    size = _LANES * max(1, min(batches, len(first) // (2 * WORKERS * _LANES)))

    def part(start: int) -> np.ndarray:
        i, j = first[start : start + size], second[start : start + size]
        distance = np.sqrt(_warp(fast, i, j, band))
        if (close := distance < _CLOSE * (norms[i] + norms[j])).any():
            distance[close] = np.sqrt(_warp(exact, i[close], j[close], band))
        return scale * distance

    return ordered_map(part, range(0, len(first), size))


def dtw_path(one: np.ndarray, other: np.ndarray, band: int) -> np.ndarray:
    """Step × 2: the points that are matched, in two rows of one length.

    tslearn gives the same path, but compiles its kernels anew in each process.
    """
    cost = _least_costs(np.array([one, other], dtype=float, order="C"), int(band))
    i = j = len(one)
    path = []
    while i:
        path.append((i - 1, j - 1))
        i, j = min((i - 1, j - 1), (i - 1, j), (i, j - 1), key=cost.item)
    return np.array(path[::-1])


@njit(nogil=True, cache=True)
def _least_costs(pair: np.ndarray, band: int) -> np.ndarray:
    """Of matching the first i points of one row to the first j of the other."""
    points = pair.shape[1]
    cost = np.full((points + 1, points + 1), np.inf)
    cost[0, 0] = 0.0
    for i in range(points):
        for j in range(max(i - band, 0), min(i + band + 1, points)):
            before = min(cost[i, j], cost[i, j + 1], cost[i + 1, j])
            cost[i + 1, j + 1] = (pair[0, i] - pair[1, j]) ** 2 + before
    return cost


@njit(nogil=True, cache=True, fastmath=True)
def _warp(rows: np.ndarray, first: np.ndarray, second: np.ndarray, band: int) -> np.ndarray:
    points, pairs = rows.shape[1], len(first)
    a, b = np.empty(points * _LANES, rows.dtype), np.empty(points * _LANES, rows.dtype)
    # One row of the cost matrix, along the band, between two walls. Each row overwrites the last:
    # cell k then still holds its diagonal neighbour, k + 1 the upper one, and k − 1 the left one.
    cost = np.empty((2 * band + 3) * _LANES, rows.dtype)
    least, result = np.empty(_LANES, rows.dtype), np.zeros(pairs + _LANES)
    for start in range(0, pairs, _LANES):
        for block in range(0, points, 128):
            for lane in range(_LANES):
                pair = min(start + lane, pairs - 1)
                one, other = rows[first[pair]], rows[second[pair]]
                for point in range(block, min(block + 128, points)):
                    a[point * _LANES + lane], b[point * _LANES + lane] = one[point], other[point]
        for cell in range(len(cost)):
            cost[cell] = 0.0 if cell // _LANES == band + 1 else _FAR
        for i in range(points):
            low, high = max(i - band, 0), min(i + band + 1, points)
            row, line = cost[(low - i + band) * _LANES :], b[low * _LANES :]
            own = a[i * _LANES :]
            for k in range(high - low):
                at = np.uint64(k * _LANES)
                for each in range(np.uint64(_LANES)):
                    here = at + each + np.uint64(_LANES)
                    step = own[each] - line[at + each]
                    before = min(row[here], row[here + np.uint64(_LANES)])
                    row[here] = step * step + min(before, row[at + each])
            if i % _ROWS_BETWEEN_RESETS == 0:
                # Move the sum so far into double precision, or small steps would round away.
                for lane in range(_LANES):
                    least[lane] = _FAR
                for cell in range(_LANES, (high - low + 1) * _LANES):
                    least[cell % _LANES] = min(least[cell % _LANES], row[cell])
                for cell in range(_LANES, (high - low + 1) * _LANES):
                    row[cell] -= least[cell % _LANES]
                for lane in range(_LANES):
                    result[start + lane] += least[lane]
        for lane in range(_LANES):
            result[start + lane] += cost[(band + 1) * _LANES + lane]
    return result[:pairs]
