"""Patterns on one axis: one wavelength, one range and one step."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_PATTERN_CELLS, MAX_POINTS, MIN_POINTS
from matsim_core.common.words import listed, number
from matsim_core.xrd.pattern import Pattern, checked


@dataclass(frozen=True)
class Series:
    names: tuple[str, ...]
    two_theta: np.ndarray  # evenly spaced
    intensities: np.ndarray  # pattern × point
    wavelength: float | None

    @property
    def step(self) -> float:
        return float(self.two_theta[1] - self.two_theta[0])

    def points(self, degrees: float) -> int:
        return round(degrees / self.step)


def common_wavelength(patterns: Sequence[Pattern]) -> float | None:
    """The most common wavelength; None if no pattern has one."""
    known = [pattern.wavelength for pattern in patterns if pattern.wavelength]
    if known and len(known) < len(patterns):
        missing = [quoted(pattern.name) for pattern in patterns if not pattern.wavelength]
        raise MatsimError(
            f"Some patterns have a wavelength, but not {listed(missing[:3])}. Give it to them all."
        )
    return max(known, key=known.count, default=None)


def align(patterns: Sequence[Pattern]) -> Series:
    """Interpolate onto the range that all patterns cover, at the finest of their steps."""
    if not patterns:
        raise MatsimError("There are no patterns. Load some first.")
    wavelength = common_wavelength(patterns)
    patterns = [checked(checked(pattern).at_wavelength(wavelength)) for pattern in patterns]
    latest = max(patterns, key=lambda pattern: pattern.two_theta[0])
    earliest = min(patterns, key=lambda pattern: pattern.two_theta[-1])
    low, high = latest.two_theta[0], earliest.two_theta[-1]
    step = min(np.ptp(pattern.two_theta) / (len(pattern.two_theta) - 1) for pattern in patterns)
    points = round((high - low) / step) + 1
    if points < MIN_POINTS:
        raise MatsimError(
            f"The patterns share no range: {quoted(earliest.name)} ends at {number(high)}°, and "
            f"{quoted(latest.name)} starts at {number(low)}°. Leave one of them out."
        )
    axis = np.linspace(low, high, min(points, MAX_POINTS, MAX_PATTERN_CELLS // len(patterns)))
    rows = np.array([np.interp(axis, pattern.two_theta, pattern.intensity) for pattern in patterns])
    return Series(tuple(pattern.name for pattern in patterns), axis, rows, wavelength)
