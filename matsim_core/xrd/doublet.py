"""The Kα2 lines of an X-ray tube.

Each line has a twin of half its height, whose sin θ is larger by the ratio of the two wavelengths.
That ratio is the tube's, and stays when a pattern is converted to another wavelength.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, median_filter

from matsim_core.xrd.pattern import Pattern, alpha2_of
from matsim_core.xrd.peaks import background, typical_width

NO_TWIN = 1.0
_HEIGHT = 0.5
# Stripping a twin that isn't there leaves a dip of up to half the line. Real twins leave far less.
_DIP = 0.15


def tube_ratio(wavelength: float | None) -> float:
    """Kα2 over Kα1; `NO_TWIN` if this is no tube's wavelength."""
    second = alpha2_of(wavelength)
    return second / wavelength if second and wavelength else NO_TWIN


def twin_ratio(pattern: Pattern) -> float:
    """Of a pattern at the wavelength at which it was measured."""
    return NO_TWIN if pattern.doublet is False else tube_ratio(pattern.wavelength)


def with_twins(x: np.ndarray, y: np.ndarray, ratio: float) -> np.ndarray:
    return y if ratio == NO_TWIN else y + _HEIGHT * _moved(x, y, ratio)


def without_twins(x: np.ndarray, y: np.ndarray, ratio: float) -> np.ndarray:
    """Rachinger's correction: the recursion I₁(θ) = I(θ) − ½ I₁(θ′), written out as a series."""
    if ratio == NO_TWIN:
        return y
    return y + sum((-_HEIGHT) ** order * _moved(x, y, ratio**order) for order in range(1, 14))


def shown_ratio(x: np.ndarray, y: np.ndarray, ratio: float) -> float:
    """A tube's pattern may have lost its Kα2 to a monochromator, or to another program."""
    return NO_TWIN if ratio == NO_TWIN or lacks_twins(x, y, ratio) else ratio


def lacks_twins(x: np.ndarray, y: np.ndarray, ratio: float) -> bool:
    """Whether the lines are plainly single, as behind a monochromator. Broad ones cannot tell."""
    width = typical_width(y)
    y = median_filter(y, 3) if width > 3 else y  # a spike has no twin either
    lines = gaussian_filter1d(y - background(y, width), width / 6)
    stripped = without_twins(x, lines, ratio)
    heights = maximum_filter1d(lines, int(8 * width) | 1)
    noise = 1.5 * np.median(np.abs(lines))
    strong = heights > max(0.1 * lines.max(), 0)
    return bool((stripped < -_DIP * heights - 3 * noise)[strong].any())


def _moved(x: np.ndarray, y: np.ndarray, ratio: float) -> np.ndarray:
    source = 2 * np.degrees(np.arcsin(np.sin(np.radians(x / 2)) / ratio))
    return np.asarray(np.interp(source, x, y))
