"""Which angles patterns cover: the gaps within a scan, and scans far shorter than the others."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import percentile_filter

from matsim_core.common.errors import quoted
from matsim_core.common.words import listed, shortened, span
from matsim_core.xrd.pattern import Pattern
from matsim_core.xrd.simulation import SIMULATED

Range = tuple[float, float]  # degrees of 2θ

# A step this many times its neighbours is a gap. A few missing points are not.
_GAP = 8
# A scan that covers less of the usual range would take most of the lines from all the others.
_SHORT = 0.5
# If less than this share of the longest scan is compared, the user is told.
_WORTH_A_NOTE = 0.8


def gaps(pattern: Pattern) -> list[Range]:
    """The stretches between the ranges of a scan. Its step may change along the way."""
    x = np.unique(pattern.two_theta)
    steps = np.diff(x)
    if len(steps) < 2 or steps.max() <= _GAP * steps.min():
        return []
    usual = percentile_filter(steps, 80, size=21, mode="mirror")
    return [(float(x[k]), float(x[k + 1])) for k in np.flatnonzero(steps > _GAP * usual)]


def merged(ranges: Sequence[Range]) -> list[Range]:
    """In rising order, with those that overlap joined."""
    joined: list[Range] = []
    for low, high in sorted(ranges):
        if joined and low < joined[-1][1]:
            joined[-1] = joined[-1][0], max(high, joined[-1][1])
        else:
            joined.append((low, high))
    return joined


def length_without(holes: Sequence[Range], low: float, high: float) -> float:
    """Of the range from `low` to `high`. The holes must not overlap."""
    missing = sum(max(min(stop, high) - max(start, low), 0) for start, stop in holes)
    return float(max(high - low, 0) - missing)


def covered(pattern: Pattern, low: float = -np.inf, high: float = np.inf) -> float:
    """The degrees that were measured between `low` and `high`."""
    x = pattern.two_theta
    return length_without(gaps(pattern), max(x[0], low), min(x[-1], high))


def short_scans(patterns: Sequence[Pattern]) -> list[int]:
    """The positions of the few, such as aborted scans, that miss most of the others' range.

    All must be at one wavelength.
    """
    if len(patterns) < 3:  # of two, neither is the odd one
        return []
    low, high = np.median([pattern.two_theta[[0, -1]] for pattern in patterns], axis=0)
    lengths = np.array([covered(pattern, low, high) for pattern in patterns])
    # The range of simulated references is a free choice, so it makes no measurement short.
    measured = lengths[[SIMULATED not in pattern.name for pattern in patterns]]
    usual = min(np.median(lengths), measured.max() if len(measured) else np.inf)
    return [int(position) for position in np.flatnonzero(lengths < _SHORT * usual)]


def coverage_text(patterns: Sequence[Pattern]) -> str:
    """Such as: “a” covers only 20–26°."""
    parts = []
    for pattern in patterns:
        edges = np.r_[pattern.two_theta[0], np.ravel(gaps(pattern)), pattern.two_theta[-1]]
        ranges = [span(low, high, "°") for low, high in edges.reshape(-1, 2)]
        parts.append(f"{quoted(pattern.name)} covers only {listed(shortened(ranges, 4))}")
    return "; ".join(shortened(parts, 4))


def cropping_text(patterns: Sequence[Pattern]) -> str:
    """Which patterns narrow the range that all share, if it is much less than the longest has."""
    latest = max(patterns, key=lambda pattern: pattern.two_theta[0])
    earliest = min(patterns, key=lambda pattern: pattern.two_theta[-1])
    low, high = latest.two_theta[0], earliest.two_theta[-1]
    shared = length_without(merged([gap for p in patterns for gap in gaps(p)]), low, high)
    longest = max(patterns, key=covered)
    if not 0 < shared < _WORTH_A_NOTE * covered(longest):
        return ""
    start, end = longest.two_theta[[0, -1]]
    suspects = (latest, earliest, min(patterns, key=lambda p: covered(p, start, end)))
    causes = {p.name: p for p in suspects if covered(p, start, end) < 0.95 * covered(longest)}
    text = f"The patterns are compared only where all were measured, within {span(low, high, '°')}"
    return f"{text}: {coverage_text(list(causes.values()))}." if causes else f"{text}."
