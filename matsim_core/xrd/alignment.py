"""Patterns on one axis: one wavelength, one range and one step."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_PATTERN_CELLS, MAX_POINTS, MIN_POINTS
from matsim_core.common.records import added
from matsim_core.common.words import listed, number
from matsim_core.xrd.doublet import tube_ratio, twin_ratio
from matsim_core.xrd.pattern import Pattern, checked
from matsim_core.xrd.ranges import (
    Range,
    coverage_text,
    covered,
    cropping_text,
    gaps,
    length_without,
    merged,
    short_scans,
)


@dataclass(frozen=True)
class Series:
    names: tuple[str, ...]
    two_theta: np.ndarray  # evenly spaced
    intensities: np.ndarray  # pattern × point
    wavelength: float | None
    # Each pattern's Kα2 over Kα1, as in `doublet`. If empty, the wavelength decides for all.
    twin_ratios: tuple[float, ...] = added(())
    gaps: tuple[Range, ...] = added(())  # not measured in some pattern, and bridged in all
    nominal_wavelength: bool = added(False)  # as in `Pattern`, for all of them

    @property
    def twins(self) -> tuple[float, ...]:
        return self.twin_ratios or (tube_ratio(self.wavelength),) * len(self.names)

    @property
    def measured(self) -> np.ndarray:
        """A flag for each point."""
        flags = np.ones(len(self.two_theta), bool)
        for low, high in self.gaps:
            flags &= (self.two_theta <= low) | (self.two_theta >= high)
        return flags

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
    # One that only expresses a file's spacings gives way to one that was used.
    known = [p.wavelength for p in patterns if p.wavelength and not p.nominal_wavelength] or known
    return max(known, key=known.count, default=None)


def at_one_wavelength(patterns: Sequence[Pattern]) -> list[Pattern]:
    wavelength = common_wavelength(patterns)
    return [checked(checked(pattern).at_wavelength(wavelength)) for pattern in patterns]


def align(patterns: Sequence[Pattern], *, keep_short: bool = False) -> Series:
    """Interpolate onto the range that all patterns cover, at the finest of their steps.

    A scan that covers under half of the others' range is left out, with a warning: see the
    result's `names`. With `keep_short`, all are cropped to the shortest, and nothing warns.
    """
    if not patterns:
        raise MatsimError("There are no patterns. Load some first.")
    wavelength = common_wavelength(patterns)
    nominal = all(pattern.nominal_wavelength for pattern in patterns)
    ratios, patterns = [twin_ratio(pattern) for pattern in patterns], at_one_wavelength(patterns)
    if not keep_short:
        if short := short_scans(patterns):
            warnings.warn(
                f"Set aside: {coverage_text([patterns[row] for row in short])}, which is under "
                "half of the others' range. Pass keep_short=True to crop all patterns instead.",
                stacklevel=2,
            )
            kept = [row for row in range(len(patterns)) if row not in short]
            ratios, patterns = [ratios[row] for row in kept], [patterns[row] for row in kept]
        if cropping := cropping_text(patterns):
            warnings.warn(cropping, stacklevel=2)
    holes = merged([gap for pattern in patterns for gap in gaps(pattern)])
    axis = _shared_axis(patterns, holes)
    rows = np.array([np.interp(axis, pattern.two_theta, pattern.intensity) for pattern in patterns])
    inside = tuple((low, high) for low, high in holes if high > axis[0] and low < axis[-1])
    names = tuple(pattern.name for pattern in patterns)
    series = Series(names, axis, rows, wavelength, tuple(ratios), inside, nominal)
    _bridge(rows, series.measured)
    return series


def _shared_axis(patterns: Sequence[Pattern], holes: list[Range]) -> np.ndarray:
    latest = max(patterns, key=lambda pattern: pattern.two_theta[0])
    earliest = min(patterns, key=lambda pattern: pattern.two_theta[-1])
    low, high = latest.two_theta[0], earliest.two_theta[-1]
    step = min(covered(p) / (len(p.two_theta) - 1 - len(gaps(p))) for p in patterns)
    points = round((high - low) / step) + 1
    if points < MIN_POINTS:
        raise MatsimError(
            f"The patterns share no range: {quoted(earliest.name)} ends at {number(high)}°, and "
            f"{quoted(latest.name)} starts at {number(low)}°. Leave one of them out."
        )
    if round(length_without(holes, low, high) / step) + 1 < MIN_POINTS:
        gapped = [pattern for pattern in patterns if gaps(pattern)]
        raise MatsimError(f"The patterns share no range: {coverage_text(gapped)}. Leave some out.")
    return np.linspace(low, high, min(points, MAX_POINTS, MAX_PATTERN_CELLS // len(patterns)))


def _bridge(rows: np.ndarray, measured: np.ndarray) -> None:
    """Fill each gap, in place, at the level of the background on either side.

    A line between the last points would carry a peak that a range ends on across the whole gap.
    """
    known = np.flatnonzero(measured)
    reach = max(len(known) // 10, 1)
    for start, stop in np.flatnonzero(np.diff(np.r_[0, ~measured, 0])).reshape(-1, 2):
        before, after = known[known < start][-reach:], known[known >= stop][:reach]
        levels = [np.quantile(rows[:, side], 0.3, axis=1) for side in (before, after) if len(side)]
        rows[:, start:stop] = np.linspace(levels[0], levels[-1], stop - start, axis=1)
