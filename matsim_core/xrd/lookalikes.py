"""Curves that go with a pattern without being one: its errors, its weights, and fits to it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from matsim_core.common.errors import quoted
from matsim_core.xrd.pattern import Pattern

ERROR, WEIGHT, FIT = (
    "the square root",
    "the statistical weight",
    "a smooth curve through the points",
)
_LEAST, _SAMPLED = 8, 150  # points
# A fourth difference passes noise unchanged, and hardly anything of a peak.
_AROUND, _NOISE = np.arange(-2, 3)[:, None], np.array([1, -4, 6, -4, 1]) / np.sqrt(70)


def relations(values: np.ndarray, pairs: Sequence[tuple[int, int]]) -> list[str | None]:
    """For each pair of columns, what the first is of the second, unless it is a measurement."""
    places = np.arange(2, len(values) - 2, 1 + len(values) // _SAMPLED)
    if len(places) < _LEAST or not pairs:
        return [None] * len(pairs)
    curve, pattern = np.transpose(pairs)
    points, noise = values[places], np.tensordot(_NOISE, values[places + _AROUND], 1)
    a, b = points[:, curve], points[:, pattern]
    logs = np.log(np.where(points > 0, points, np.nan))
    log_a, log_b = logs[:, curve], logs[:, pattern]
    positive = np.isfinite(log_a + log_b)
    enough = positive.sum(axis=0) >= np.maximum(_LEAST, np.isfinite(a + b).sum(axis=0) / 2)
    rests = np.stack([log_a - 0.5 * log_b, log_a + log_b, log_b])
    beside_root, beside_inverse, contrast = _spread(rests, positive)
    # Errors are smaller than the counts, unless both were scaled down.
    smaller = ((a < b).sum(axis=0) > (a >= b).sum(axis=0)) | ~(b >= 10).any(axis=0)
    is_error = enough & (beside_root < 0.1 * contrast) & smaller
    is_weight = enough & (beside_inverse < 0.1 * contrast)
    # A fit has next to no noise, and misses the points by little more than theirs.
    quiet, usual = _sizes(noise, 0.25, 0.5)
    rounding = np.where((a % 1 > 0).any(axis=0), 0, 0.4)  # a few whole counts look smooth too
    is_fit = quiet[curve] + rounding < 0.3 * quiet[pattern]
    if is_fit.any():
        is_fit &= _sizes(a - b, 0.5)[0] < 5 * usual[pattern]
    return [
        ERROR if error else WEIGHT if weight else FIT if fit else None
        for error, weight, fit in zip(is_error, is_weight, is_fit, strict=True)
    ]


def derived_one(first: np.ndarray, second: np.ndarray) -> tuple[int, str] | None:
    """Which of two curves on one axis is made from the other, and how."""
    kinds = relations(np.stack([first, second], axis=1), [(0, 1), (1, 0)])
    return next(((which, kind) for which in (1, 0) if (kind := kinds[which])), None)


def derived_patterns(patterns: Sequence[Pattern]) -> dict[str, str]:
    """By name, a sentence on each that is made from its neighbour, as "a_fit" is from "a"."""
    found = {}
    for pair in pairwise(patterns):
        same_axis = np.array_equal(pair[0].two_theta, pair[1].two_theta)
        if same_axis and (derived := derived_one(pair[0].intensity, pair[1].intensity)):
            curve, measured = pair[derived[0]].name, pair[1 - derived[0]].name
            found[curve] = (
                f"{quoted(curve)} looks like {derived[1]} of {quoted(measured)}, and may be no "
                "measurement."
            )
    return found


def may_be_errors(curve: np.ndarray, pattern: np.ndarray) -> bool:
    """A weaker test, for a column where custom puts the errors: small, and of low contrast."""
    a, b = np.abs(_filled(curve, pattern))
    if not len(a) or is_multiple(curve, pattern):
        return bool(a.sum() <= 0.3 * b.sum())
    small = not (curve < 0).any() and a.mean() < 0.5 * b.mean()
    return bool(small and a.std() * b.mean() < 0.7 * b.std() * a.mean())


def is_multiple(curve: np.ndarray, pattern: np.ndarray) -> bool:
    """As counts per second are of counts."""
    a, b = _filled(curve, pattern)
    return bool(b.any() and np.abs(a - b * (a @ b) / (b @ b)).max() < 2e-3 * np.ptp(a))


def _filled(curve: np.ndarray, pattern: np.ndarray) -> np.ndarray:
    return np.stack([curve, pattern])[:, np.isfinite(curve + pattern)]


def _spread(values: np.ndarray, used: np.ndarray) -> np.ndarray:
    """The standard deviation down each column, of the cells that are used."""
    values, count = np.where(used, values, 0), np.maximum(used.sum(axis=0), 1)
    variance = (values**2).sum(axis=-2) / count - (values.sum(axis=-2) / count) ** 2
    return np.sqrt(np.where(variance > 1e-10, variance, 0))


def _sizes(values: np.ndarray, *shares: float) -> np.ndarray:
    """Quantiles of each column's absolute values; NaN if too few are filled."""
    ordered, count = np.sort(np.abs(values), axis=0), np.isfinite(values).sum(axis=0)
    places = np.outer(shares, count).astype(int)
    return np.where(count >= _LEAST, np.take_along_axis(ordered, places, axis=0), np.nan)
