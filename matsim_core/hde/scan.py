"""The compiled search of one generation: each descriptor's best α and β.

For a fixed descriptor, α and β, the best ζ is a two-column least-squares fit, so only α needs a
search. That needs sums over a descriptor's distinct non-zero values only, and element fractions
and their products have very few.
"""

import numpy as np
from numba import njit

MIN_ALPHA = 0.01
_COARSE = 41
_FINE = 13
# Rounding lets a candidate that is collinear with z seem to explain anything.
_COLLINEAR = 1e-9


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _sweep(
    logs: np.ndarray,
    floor: float,
    sums: np.ndarray,
    low: float,
    high: float,
    count: int,
    rows: int,
    prior: np.ndarray,
    found: np.ndarray,
    sign: float,
) -> None:
    """Try `count` exponents, and keep each β's best (gain, α) in `found`.

    `logs` is ≤ 0, so each power lies in 0…1; it steps to the next by one multiplication.
    """
    step, size = (high - low) / (count - 1), len(logs)
    power, factor = np.empty(size), np.empty(size)
    for k in range(size):
        power[k], factor[k] = np.exp(low * logs[k]), np.exp(step * logs[k])
    for number in range(count):
        s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = 0.0
        for k in range(size):
            p = power[k]
            s0 += sums[0, k] * p
            s1 += sums[1, k] * p
            s2 += sums[2, k] * p
            s3 += sums[3, k] * p * p
            s4 += sums[4, k] * p
            s5 += sums[5, k] * p
            s6 += sums[6, k] * p
            s7 += sums[7, k] * p * p
            power[k] = p * factor[k] if p > 1e-100 else 0.0
        alpha = low + number * step
        ridge = prior[0] * (1 - np.exp(alpha * floor)) ** 2
        for beta in range(2):
            total, with_y, with_z, square = (s4, s5, s6, s7) if beta else (s0, s1, s2, s3)
            free = square - total * total / rows - with_z * with_z
            if free > _COLLINEAR * square:
                gain = with_y * with_y / (free + ridge) - prior[1] * (alpha - 1) ** 2
                if gain > found[beta, 0]:
                    found[beta, 0], found[beta, 1] = gain, sign * alpha


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def scan(
    descriptors: np.ndarray,
    entry_start: np.ndarray,
    entry_row: np.ndarray,
    entry_value: np.ndarray,
    value_start: np.ndarray,
    logs: np.ndarray,
    signs: np.ndarray,
    limits: np.ndarray,
    columns: np.ndarray,
    prior: np.ndarray,
    best: np.ndarray,
) -> None:
    """Fill `best` (descriptor × β × (gain, α)) for the given descriptors.

    The rows of `columns` are z, the residual, and z centred to unit length. `limits` holds each
    descriptor's largest α, whether α may be negative, and whether it has zeros.
    """
    z, residual, unit = columns[0], columns[1], columns[2]
    fine = _FINE + 0  # a bare constant has a type of its own, and would compile `_sweep` again
    for i in descriptors:
        first, size = value_start[i], value_start[i + 1] - value_start[i]
        sums = np.zeros((8, size))
        for entry in range(entry_start[i], entry_start[i + 1]):
            row, k = entry_row[entry], entry_value[entry]
            for beta in range(2):
                weight = signs[first + k] * (1.0 if beta else z[row])
                sums[4 * beta, k] += weight
                sums[4 * beta + 1, k] += weight * residual[row]
                sums[4 * beta + 2, k] += weight * unit[row]
                sums[4 * beta + 3, k] += weight * weight
        lowest = 0.0
        for k in range(size):
            lowest = min(lowest, logs[first + k])
        own, found, most = np.empty(size), np.empty((2, 2)), limits[i, 0]
        best[i, 0, 0] = best[i, 1, 0] = -1e300
        for side in range(2 if limits[i, 1] else 1):
            sign = -1.0 if side else 1.0
            for k in range(size):
                own[k] = lowest - logs[first + k] if side else logs[first + k]
            floor = -1e6 if limits[i, 2] else lowest
            found[0, 0] = found[1, 0] = -1e300
            found[0, 1] = found[1, 1] = 1.0
            # With one non-zero value, every α gives the same term.
            low, high, count = (MIN_ALPHA, most, _COARSE) if lowest < 0 else (1.0, 1.0, 2)
            _sweep(own, floor, sums, low, high, count, len(z), prior, found, sign)
            for beta in range(2 if lowest < 0 else 0):
                reach = most / (_COARSE - 1)
                for _ in range(3):
                    centre = abs(found[beta, 1])
                    low, high = max(centre - reach, MIN_ALPHA), min(centre + reach, most)
                    _sweep(own, floor, sums, low, high, fine, len(z), prior, found, sign)
                    reach /= (_FINE - 1) / 2
            for beta in range(2):
                if found[beta, 0] > best[i, beta, 0]:
                    best[i, beta, 0], best[i, beta, 1] = found[beta, 0], found[beta, 1]
