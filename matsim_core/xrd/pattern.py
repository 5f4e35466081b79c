"""A powder pattern, and Bragg's law."""

import re
from dataclasses import dataclass, replace

import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_POINTS, MIN_POINTS
from matsim_core.common.records import added
from matsim_core.common.words import counted

# Kα1 and Kα2, in Å.
ANODES = {
    "Cu": (1.540598, 1.544426),
    "Co": (1.78901, 1.79290),
    "Mo": (0.70932, 0.71361),
    "Cr": (2.28976, 2.29366),
    "Fe": (1.93604, 1.93998),
    "Ag": (0.55942, 0.56381),
}
_SAME_LINE = 3e-4  # Å; tables of the lines differ by less


@dataclass(frozen=True)
class Pattern:
    name: str
    two_theta: np.ndarray  # degrees, rising
    intensity: np.ndarray
    wavelength: float | None = None  # Å; Kα1 for an X-ray tube
    temperature: float | None = None  # K, if the file gives it
    # Whether it holds a tube's Kα2 lines too. None: it does if its wavelength is a tube's.
    doublet: bool | None = added(None)
    # Its file gave d or q, so another wavelength changes its angles and not its spacings.
    from_spacings: bool = added(False)
    # Its file gave no wavelength either: this one only serves to express the spacings as angles.
    nominal_wavelength: bool = added(False)

    def with_wavelength(self, wavelength: float | None) -> "Pattern":
        """As measured at a wavelength that the user gives."""
        if self.from_spacings:
            nominal = self.nominal_wavelength and wavelength is None
            return replace(self.at_wavelength(wavelength), nominal_wavelength=nominal)
        if wavelength is not None and self.doublet is not False:
            wavelength = alpha1_of(wavelength) or wavelength
        return replace(self, wavelength=wavelength)

    def at_wavelength(self, wavelength: float | None) -> "Pattern":
        """The same d-spacings as seen at another wavelength, as far as that reaches."""
        if wavelength is None or self.wavelength is None or same(wavelength, self.wavelength):
            return self
        sine = np.sin(np.radians(self.two_theta / 2)) * wavelength / self.wavelength
        seen = np.abs(sine) < 1
        angles = 2 * np.degrees(np.arcsin(sine[seen]))
        return replace(
            self, two_theta=angles, intensity=self.intensity[seen], wavelength=wavelength
        )


def same(one: float, other: float) -> bool:
    """Instruments round one wavelength differently, such as 1.5406 and 1.540593."""
    return abs(one / other - 1) < 2e-5


def alpha2_of(wavelength: float | None) -> float | None:
    """Kα2, if this is an X-ray tube's Kα1."""
    pairs = (
        second for first, second in ANODES.values() if abs(first - (wavelength or 0)) < _SAME_LINE
    )
    return next(pairs, None)


def alpha1_of(wavelength: float) -> float | None:
    """Kα1, if this stands for a tube's doublet: its mean, such as 1.5418, or a rounded 1.54."""
    if alpha2_of(wavelength):
        return wavelength
    for first, second in ANODES.values():
        mean = (2 * first + second) / 3
        rounded = [round(line, digits) for line in (first, mean) for digits in (2, 3)]
        if abs(wavelength - mean) < _SAME_LINE or round(wavelength, 7) in rounded:
            return first
    return None


def bragg_angle(d: np.ndarray, wavelength: float) -> np.ndarray:
    """2θ in degrees."""
    return np.asarray(2 * np.degrees(np.arcsin(np.minimum(wavelength / (2 * d), 1))))


def degrees_per_strain(two_theta: np.ndarray) -> np.ndarray:
    """How far a line at this angle moves for a given relative change of its spacing."""
    return np.degrees(2 * np.tan(np.radians(two_theta / 2)))


def checked(pattern: Pattern) -> Pattern:
    """The pattern with rising angles and no empty points, or an error that says what is wrong."""
    x, y = np.asarray(pattern.two_theta, float), np.asarray(pattern.intensity, float)
    name = quoted(pattern.name)
    if x.ndim != 1 or x.shape != y.shape:
        raise MatsimError(f"{name} needs one intensity for each angle.")
    filled = np.isfinite(x) & np.isfinite(y)
    x, y = x[filled], y[filled]
    if not MIN_POINTS <= len(x) <= MAX_POINTS:
        raise MatsimError(
            f"{name} has {counted(len(x), 'point')}, and a pattern needs {MIN_POINTS} to "
            f"{MAX_POINTS:,}. Export the whole scan, at a usual step."
        )
    if x[0] > x[-1]:
        x, y = x[::-1], y[::-1]
    if (np.diff(x) < 0).any() or len(np.unique(x)) < 0.9 * len(x) or np.abs(x).max() > 180:
        raise MatsimError(
            f"{name} is not a pattern: its axis is not an angle that rises from point to point, "
            "up to 180°. Give 2θ in degrees, or name the column q or d."
        )
    if np.ptp(y) == 0:
        raise MatsimError(f"{name} is flat: every intensity is {y[0]:g}. Check the export.")
    return replace(pattern, two_theta=x, intensity=y)


def natural_key(name: str) -> list[str | float]:
    """Sorts 2 before 10, and 0.25 before 0.5."""
    parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", name.casefold())
    return [float(part) if i % 2 else part for i, part in enumerate(parts)]
