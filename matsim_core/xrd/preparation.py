"""Preparing aligned patterns for comparison."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.ndimage import gaussian_filter1d

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MIN_POINTS
from matsim_core.common.threads import ordered_map
from matsim_core.common.words import span
from matsim_core.xrd.alignment import Series
from matsim_core.xrd.doublet import NO_TWIN, shown_ratio, tube_ratio, without_twins
from matsim_core.xrd.peaks import FWHM_PER_SIGMA, background, typical_width


@dataclass(frozen=True)
class Preparation:
    """The steps, in the order in which they run. Angles and widths are in degrees of 2θ."""

    crop: tuple[float, float] | None = None
    excluded: tuple[tuple[float, float], ...] = ()
    background: bool = False
    strip_alpha2: bool = False
    smoothing: float = 0.0  # full width of a Gaussian
    square_root: bool = False
    normalisation: Literal["maximum", "area", "none"] = "maximum"


def strippable(series: Series) -> list[float]:
    """Each pattern's Kα2 over Kα1; `NO_TWIN` if stripping would only dig dips into it."""
    pairs = zip(series.intensities, series.twins, strict=True)
    return list(ordered_map(lambda pair: shown_ratio(series.two_theta, *pair), list(pairs)))


def prepare_patterns(series: Series, steps: Preparation) -> Series:
    low, high = steps.crop or (-np.inf, np.inf)
    inside = (series.two_theta >= low) & (series.two_theta <= high)
    x, rows = series.two_theta[inside], series.intensities[:, inside]
    kept = np.ones(len(x), bool)
    for start, stop in steps.excluded:
        kept &= (x < start) | (x > stop)
    if kept.sum() < MIN_POINTS:
        covered = span(series.two_theta[0], series.two_theta[-1], "°")
        raise MatsimError(f"Too little is left of the range {covered}. Crop or exclude less.")
    if not kept.all():  # bridged, not cut out, so that a band in degrees keeps its meaning
        rows = np.array([np.interp(x, x[kept], row[kept]) for row in rows])
    if (flat := np.ptp(rows, axis=1) == 0).any():
        name = quoted(series.names[int(flat.argmax())])
        raise MatsimError(f"{name} is flat in this range. Widen the range, or leave it out.")
    if steps.background:
        width = float(np.median([typical_width(row) for row in rows[:: 1 + len(rows) // 20]]))
        rows = rows - np.array(list(ordered_map(lambda row: background(row, width), rows)))
    if steps.strip_alpha2:
        if set(series.twins) == {NO_TWIN} and tube_ratio(series.wavelength) == NO_TWIN:
            raise MatsimError(
                "Kα2 can be stripped only at an X-ray tube's Kα1 wavelength. "
                "Turn the stripping off."
            )
        ratios = strippable(series)
        rows = np.array([without_twins(x, *pair) for pair in zip(rows, ratios, strict=True)])
        series = replace(series, twin_ratios=(NO_TWIN,) * len(rows))
    if steps.smoothing > 0:
        rows = gaussian_filter1d(rows, steps.smoothing / series.step / FWHM_PER_SIGMA, axis=1)
    if steps.square_root:
        rows = np.sqrt(np.maximum(rows, 0))
    if steps.normalisation != "none":
        size = np.abs(rows)
        scale = (
            size.max(axis=1) if steps.normalisation == "maximum" else size.sum(axis=1) * series.step
        )
        rows = rows / np.maximum(scale, 1e-300)[:, None]
    return replace(series, two_theta=x, intensities=rows)
