"""The inverse Cholesky factor of a kernel matrix: the search's hot loop.

LAPACK spends most of its time on set-up at 100 rows. Here a matrix is stored as strips of 8
columns, `[strip, row, lane]`, and worked in tiles of 4 rows of a strip, which stay in registers.
With A = UᵀU, one elimination turns [A | y | I] into [U | Wy | W], where W = U⁻ᵀ and A⁻¹ = WᵀW.
Both triangles share one array: row k of U is at k, and row k of W at k + 8.
"""

from typing import Any

import numpy as np
from numba import njit

from matsim_core.relevance.lanes import LANES, load, spread, store

TILE = 4
# Rows that are finished together, so that a strip of a large matrix is read from memory once.
_PANEL = 64
_IDENTITY = np.eye(LANES + TILE, LANES)
# Without reference counts, which would cost more than a small tile.
_OPTIONS: Any = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False}
routine, helper = njit(**_OPTIONS), njit(forceinline=True, **_OPTIONS)


@helper
def _load_tile(array: np.ndarray, at: int) -> Any:
    return load(array, at), load(array, at + 8), load(array, at + 16), load(array, at + 24)


@helper
def store_tile(array: np.ndarray, at: int, tile: Any) -> None:
    for row in range(TILE):
        store(array, at + LANES * row, tile[row])


@helper
def _eliminate(tile: Any, work: np.ndarray, factors: int, earlier: int, count: int) -> Any:
    """Subtract `count` finished rows, each times its four factors from U."""
    a, b, c, d = tile
    for step in range(0, LANES * count, LANES):
        row, at = load(work, earlier + step), factors + step
        a = a - row * spread(work, at)
        b = b - row * spread(work, at + 1)
        c = c - row * spread(work, at + 2)
        d = d - row * spread(work, at + 3)
    return a, b, c, d


@helper
def _factor_corner(tile: np.ndarray, lane: int, corner: np.ndarray) -> None:
    """Cholesky of the 4 × 4 block on the diagonal. Its diagonal is kept as reciprocals."""
    for i in range(TILE):
        for j in range(i, TILE):
            value = tile[i, lane + j]
            for k in range(i):
                value -= corner[k, i] * corner[k, j]
            corner[i, j] = 1 / np.sqrt(value) if i == j else value * corner[i, i]


@helper
def _solve(tile: Any, corners: np.ndarray, row: int) -> Any:
    a, b, c, d = tile
    at = TILE * row
    a = a * spread(corners, at)
    b = (b - a * spread(corners, at + 1)) * spread(corners, at + 5)
    c = (c - a * spread(corners, at + 2) - b * spread(corners, at + 6)) * spread(corners, at + 10)
    d = d - a * spread(corners, at + 3) - b * spread(corners, at + 7)
    return a, b, c, (d - c * spread(corners, at + 11)) * spread(corners, at + 15)


@routine
def invert_factor(matrix: np.ndarray, work: np.ndarray, corners: np.ndarray) -> None:
    """`matrix` holds the upper tiles of [A | y]. `corners` is scratch space, rows × 4."""
    strips, rows = len(matrix), len(corners)
    length = matrix.shape[1] * LANES
    for first in range(0, rows, _PANEL):
        last = min(first + _PANEL, rows)
        for strip in range(first // LANES, strips):
            for row in range(first, min(last, LANES * (strip + 1)), TILE):
                at, factors = strip * length + LANES * row, row // LANES * length + row % LANES
                tile = _eliminate(_load_tile(matrix, at), work, factors, strip * length, row)
                if row // LANES == strip:
                    store_tile(work, at, tile)
                    _factor_corner(work[strip, row:], row % LANES, corners[row:])
                store_tile(work, at, _solve(tile, corners, row))
        for strip in range((last + LANES - 1) // LANES):
            top = LANES * strip  # W is zero above it
            start = strip * length + LANES * (top + LANES)
            for row in range(max(first, top), last, TILE):
                factors = row // LANES * length + LANES * top + row % LANES
                tile = _load_tile(_IDENTITY, LANES * min(row - top, LANES))
                tile = _eliminate(tile, work, factors, start, row - top)
                store_tile(work, start + LANES * (row - top), _solve(tile, corners, row))
