"""Background, width and positions of the peaks in an evenly spaced pattern."""

from dataclasses import dataclass

import numpy as np
from pybaselines import Baseline
from scipy.ndimage import gaussian_filter1d, median_filter, minimum_filter1d
from scipy.signal import find_peaks, peak_widths

FWHM_PER_SIGMA = 2.3548
_MAX_PEAKS = 60


def typical_width(y: np.ndarray) -> float:
    """Full width at half maximum, in points, of the most prominent peaks."""
    smooth = gaussian_filter1d(y, 1.0)
    tops, found = find_peaks(smooth, prominence=0.05 * np.ptp(smooth), wlen=max(len(y) // 4, 21))
    if not len(tops):
        return len(y) / 20
    prominent = found["prominences"] >= 0.3 * found["prominences"].max()
    widths = peak_widths(smooth, tops[prominent], wlen=max(len(y) // 4, 21))[0]
    return max(float(np.median(widths)), 2.0)


def background(y: np.ndarray, width: float) -> np.ndarray:
    """SNIP: what is left when everything narrower than several peak widths is clipped off."""
    reach = int(np.clip(6 * width, 2, (len(y) - 1) // 2))
    # On a coarser grid it is faster, and runs through the noise instead of under it.
    size = max(1, reach // 12)
    starts = np.arange(0, len(y), size)
    middles, means = (
        np.add.reduceat(values, starts) / np.diff(starts, append=len(y))
        for values in (np.arange(len(y), dtype=float), y)
    )
    window = max(1, min(reach // size, (len(means) - 1) // 2))
    clipped = Baseline(middles).snip(means, window, decreasing=True, smooth_half_window=1)[0]
    return np.interp(np.arange(len(y)), middles, clipped)


@dataclass(frozen=True)
class Peaks:
    two_theta: np.ndarray
    # From 0 to 1: how surely it is a peak. It hardly depends on height, which texture changes.
    weight: np.ndarray
    width: float  # typical, in degrees


def find_lines(x: np.ndarray, y: np.ndarray, measured: np.ndarray | None = None) -> Peaks:
    """`measured` flags the points that lie in no gap of the scan."""
    measured = np.ones(len(x), bool) if measured is None else measured
    width, step = typical_width(y), x[1] - x[0]
    sigma = max(width / 4, 0.6)
    smooth = gaussian_filter1d(y - background(y, width), sigma)
    # Counting noise grows with the level, so it is measured locally, from second differences.
    jitter = np.abs(np.gradient(np.gradient(y)))[measured]
    jitter = median_filter(jitter, int(min(20 * width, len(jitter))) | 1, mode="reflect")
    jitter = np.interp(x, x[measured], jitter) / (0.6745 * 0.61)
    noise = np.maximum(jitter / np.sqrt(2 * np.sqrt(np.pi) * sigma), 5e-5 * smooth.max() + 1e-300)
    tops, found = find_peaks(smooth, height=3 * noise, prominence=5 * noise, width=0.4 * width)
    # A range that ends on a line's flank leaves a top there, which is not where the line is.
    whole = minimum_filter1d(measured, 2 * int(width) + 1)[tops]
    tops, prominences = tops[whole], found["prominences"][whole]
    centres = []
    for top, prominence in zip(tops, prominences, strict=True):
        # The centroid of the upper part, which a neighbour's flank hardly reaches.
        near = np.arange(max(top - int(width), 0), min(top + int(width) + 1, len(y)))
        above = smooth[near] - (smooth[top] - 0.4 * prominence)
        runs = np.cumsum(above <= 0)
        above = np.where((runs == runs[top - near[0]]) & (above > 0), above, 0)
        centres.append(x[near] @ above / above.sum())
    surprise = prominences / noise[tops]
    keep = np.sort(np.argsort(-surprise)[:_MAX_PEAKS])
    return Peaks(np.array(centres)[keep], (surprise / (surprise + 15))[keep], float(width * step))
