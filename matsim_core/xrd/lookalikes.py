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
_SAMPLED = 300
# A fourth difference passes noise unchanged, and hardly anything of a peak.
_AROUND, _NOISE = np.arange(-2, 3)[:, None], np.array([1, -4, 6, -4, 1]) / np.sqrt(70)


def derived_from(curve: np.ndarray, pattern: np.ndarray) -> str | None:
    """What `curve` is of `pattern`, on the same axis, if it is no measurement of its own."""
    places = _places(curve, pattern)
    if len(places) < 8:
        return None
    a, b = curve[places], pattern[places]
    positive = (a > 0) & (b > 0)
    if positive.sum() >= max(8, len(places) / 2):
        log_a, log_b = np.log(a[positive]), np.log(b[positive])
        for kind, power in ((ERROR, 0.5), (WEIGHT, -1.0)):
            # Errors are smaller than the counts, unless both were scaled down.
            if (log_a - power * log_b).std() < 0.1 * log_b.std() and (
                kind == WEIGHT or (a < b).mean() > 0.5 or b.max() < 10
            ):
                return kind
    # A fit has next to no noise, and misses the points by little more than theirs.
    noise, jitter = (_NOISE @ y[places + _AROUND] for y in (pattern, curve))
    rounding = 0 if (a % 1).any() else 0.4  # a few whole counts look smooth too
    smooth = _size(jitter, 0.25) + rounding < 0.3 * _size(noise, 0.25)
    return FIT if smooth and _size(a - b) < 5 * _size(noise) else None


def derived_patterns(patterns: Sequence[Pattern]) -> dict[str, str]:
    """By name, a sentence on each that is made from its neighbour, as "a_fit" is from "a"."""
    found = {}
    for pair in pairwise(patterns):
        if np.array_equal(pair[0].two_theta, pair[1].two_theta):
            for curve, measured in (pair[::-1], pair):
                if kind := derived_from(curve.intensity, measured.intensity):
                    found[curve.name] = (
                        f"{quoted(curve.name)} looks like {kind} of {quoted(measured.name)}, "
                        "and may be no measurement."
                    )
                    break
    return found


def may_be_errors(curve: np.ndarray, pattern: np.ndarray) -> bool:
    """A weaker test, for a column where custom puts the errors: small, and of low contrast."""
    places = _places(curve, pattern)
    if len(places) < 3 or is_multiple(curve, pattern):
        return len(places) < 3 or _size(curve[places]) < 0.3 * _size(pattern[places])
    a, b = curve[places], np.abs(pattern[places])
    small = (a >= 0).all() and a.mean() < 0.5 * b.mean()
    return bool(small and a.std() * b.mean() < 0.7 * b.std() * a.mean())


def is_multiple(curve: np.ndarray, pattern: np.ndarray) -> bool:
    """As counts per second are of counts."""
    places = _places(curve, pattern)
    a, b = curve[places], pattern[places]
    if not b.any():
        return False
    return bool(np.abs(a - b * (a @ b) / (b @ b)).max() < 2e-3 * np.ptp(a))


def _places(curve: np.ndarray, pattern: np.ndarray) -> np.ndarray:
    """Points spread over the scan, with their neighbours filled."""
    places = np.arange(2, len(curve) - 2, 1 + len(curve) // _SAMPLED)
    around = places + _AROUND
    return places[np.isfinite(curve[around] + pattern[around]).all(axis=0)]


def _size(values: np.ndarray, share: float = 0.5) -> float:
    """A quantile of the absolute values."""
    place = int(share * len(values))
    return float(np.partition(np.abs(values), place)[place])
