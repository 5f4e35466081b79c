"""Simulated patterns, and substitution series that need no DFT."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csc_array

from matsim_core.alloys.elements import symbols
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_POINTS, MIN_POINTS
from matsim_core.xrd.pattern import Pattern
from matsim_core.xrd.structure import Structure, reflections

SIMULATED = "(simulated)"  # in the name of each simulated pattern
_REACH = 15  # widths from a line's centre


@dataclass(frozen=True)
class Instrument:
    """Angles and widths are in degrees of 2θ."""

    wavelength: float
    low: float
    high: float
    width: float  # full width at half maximum
    thermal: bool = False  # apply the displacements that the CIF gives

    @property
    def two_theta(self) -> np.ndarray:
        points = round((self.high - self.low) / (self.width / 8)) + 1 if self.width > 0 else 0
        if not (MIN_POINTS <= points <= MAX_POINTS and self.wavelength > 0):
            raise MatsimError("The range must rise, and span from 2 to 25,000 peak widths.")
        return np.linspace(self.low, self.high, points)


def profiles(
    x: np.ndarray, centres: np.ndarray, widths: np.ndarray, lorentzian: float
) -> csc_array:
    """point × line: pseudo-Voigt peaks of unit area, on the evenly spaced `x`."""
    step = x[1] - x[0]
    reach = min(int(_REACH * np.median(widths) / step) + 2, len(x))
    points = ((centres - x[0]) / step).round().astype(int)[:, None] + np.arange(-reach, reach + 1)
    inside = (points >= 0) & (points < len(x))
    u = ((x[0] + step * points - centres[:, None]) / widths[:, None]) ** 2
    # The tails are lowered to end at zero, so that moving a line makes no step.
    cauchy = np.maximum(
        1 / (1 + 4 * u) - 1 / (1 + 4 * ((reach - 1) * step / widths[:, None]) ** 2), 0
    )
    gauss = np.sqrt(np.pi * np.log(2)) * np.exp(-4 * np.log(2) * np.minimum(u, 100))
    values = (lorentzian * cauchy + (1 - lorentzian) * gauss) * 2 / (np.pi * widths[:, None])
    starts = np.r_[0, np.cumsum(inside.sum(axis=1))]
    return csc_array((values[inside], points[inside], starts), shape=(len(x), len(centres)))


def simulate(structure: Structure, instrument: Instrument) -> Pattern:
    """The pattern at one wavelength, with a maximum of 100, and no background or Kα2."""
    x = instrument.two_theta
    lines = reflections(
        structure, instrument.wavelength, instrument.high + instrument.width, instrument.thermal
    )
    widths = np.full(len(lines.two_theta), instrument.width)
    y = profiles(x, lines.two_theta, widths, 0.5) @ lines.intensity
    if not y.any():
        raise MatsimError(f"{quoted(structure.name)} has no line in this range. Widen it.")
    name = f"{structure.name} {SIMULATED}"
    return Pattern(name, x, 100 * y / y.max(), instrument.wavelength, doublet=False)


def substitute(structure: Structure, site: int, element: str, share: float) -> Structure:
    """Put `element` on this share of a site."""
    if element not in symbols() or not 0 <= share <= 1:
        raise MatsimError("Give an element's symbol, and a share of the site from 0 to 1.")
    host = structure.sites[site]
    kept = replace(host, occupancy=host.occupancy * (1 - share))
    guest = replace(host, element=element, occupancy=host.occupancy * share)
    return replace(
        structure, sites=(*structure.sites[:site], kept, *structure.sites[site + 1 :], guest)
    )


def substitution_series(
    structure: Structure, site: int, element: str, shares: np.ndarray, ends: np.ndarray
) -> list[Structure]:
    """`ends` holds the free lattice constants at the first and the last share (Vegard's law)."""
    if np.ptp(shares) == 0 or not (ends > 0).all():
        raise MatsimError("A series needs two different shares, and lattice constants above 0.")
    along = (shares - shares[0]) / (shares[-1] - shares[0])
    return [
        replace(
            substitute(structure, site, element, share).with_constants(
                ends[0] + t * (ends[1] - ends[0])
            ),
            name=f"{structure.name} {element} {share:.4g}",
        )
        for share, t in zip(shares, along, strict=True)
    ]
