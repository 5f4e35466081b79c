"""Lattice constants and zero shift of a pattern, by a whole-pattern (Pawley) fit."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import least_squares
from scipy.sparse import csc_array

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.xrd.alignment import align
from matsim_core.xrd.doublet import NO_TWIN
from matsim_core.xrd.pattern import Pattern, bragg_angle, degrees_per_strain
from matsim_core.xrd.peaks import Peaks, background, find_lines
from matsim_core.xrd.simulation import profiles
from matsim_core.xrd.structure import Structure, reflections, spacings
from matsim_core.xrd.tracks import MAX_ZERO, agreement

_MAX_LINES = 150
_MAX_STRAIN, _MAX_DISTORTION = 0.05, 0.02


@dataclass(frozen=True)
class LatticeFit:
    structure: Structure  # with the fitted cell
    errors: np.ndarray  # statistical standard errors of `structure.constants`
    zero: float  # degrees, added to the true 2θ
    explained: float  # share of the pattern's variance that the structure's lines explain
    two_theta: np.ndarray
    observed: np.ndarray  # without the background; NaN in the scan's gaps
    fitted: np.ndarray


def fit_lattice(pattern: Pattern, structure: Structure, *, fit_zero: bool = True) -> LatticeFit:
    """The cell may differ from the structure's by 5%, and each axis by 2% more."""
    wavelength, name = pattern.wavelength, quoted(pattern.name)
    if wavelength is None:
        raise MatsimError(f"{name} has no wavelength, and lattice constants need one. Give it.")
    series = align([pattern])
    x, y, measured = series.two_theta, series.intensities[0], series.measured
    peaks = find_lines(x, y, measured)
    y = y - background(y, peaks.width / series.step)
    y /= y.max()
    lines = reflections(structure, wavelength, x[-1] * 1.06)
    in_reach = lines.two_theta > x[0] * 0.94
    for start, stop in series.gaps:
        in_reach &= (lines.two_theta < start * 1.06) | (lines.two_theta > stop * 0.94)
    strongest = np.argsort(-lines.intensity * in_reach)[:_MAX_LINES]
    hkl, expected = lines.hkl[strongest], lines.intensity[strongest]
    count = len(structure.constants)
    if len(peaks.two_theta) < count + fit_zero:
        raise MatsimError(f"{name} shows too few peaks for this fit. Measure a wider range.")
    # A faint peak counts for more than its height, but not as much as counting noise would say.
    weight = measured / np.sqrt(0.1 + np.maximum(y, 0))
    level = np.polynomial.chebyshev.chebvander(np.linspace(-1, 1, len(x)), 3) * weight[:, None]
    ratio = series.twins[0]

    def shapes(p: np.ndarray) -> csc_array:
        zero, width, growth, lorentzian, twin = p[count:]
        d = spacings(structure.with_constants(p[:count]).cell, hkl)
        angles = bragg_angle(d, wavelength)
        widths = width * np.exp(growth * (angles - x.mean()) / np.ptp(x))
        matrix = profiles(x, angles + zero * fit_zero, widths, lorentzian)
        if ratio != NO_TWIN:
            second = bragg_angle(d, wavelength * ratio)
            matrix += twin * profiles(x, second + zero * fit_zero, widths, lorentzian)
        return csc_array(matrix * weight[:, None])

    def misfit(p: np.ndarray) -> np.ndarray:
        """Each line's height is free, for texture; a weak pull to theory separates close lines."""
        matrix, target = shapes(p), y * weight
        theory = matrix @ expected
        scale = max(theory @ target / max(theory @ theory, 1e-300), 0)
        normal, cross = (matrix.T @ matrix).toarray(), matrix.T @ level
        pull = (
            1e-3 * normal.diagonal().max() * np.minimum(np.median(expected) / expected, 30) + 1e-12
        )
        system = np.block([[normal + np.diag(pull), cross], [cross.T, level.T @ level]])
        rest = target - scale * theory
        change = np.linalg.solve(system, np.r_[matrix.T @ rest, level.T @ rest])
        extra = change[: len(hkl)]
        return np.r_[rest - matrix @ extra - level @ change[len(hkl) :], np.sqrt(pull) * extra]

    constants, zero = _search(structure, hkl, expected, peaks, wavelength, fit_zero)
    start = np.r_[constants, zero, peaks.width, 0.0, 0.5, 0.25]
    low = np.r_[0.95 * constants, -1.0, 0.2 * peaks.width, -3, 0, 0]
    high = np.r_[1.05 * constants, 1.0, 5 * peaks.width, 3, 1, 0.6]
    scales = np.r_[1e-3 * constants, 0.02, 0.2 * peaks.width, 0.5, 0.3, 0.2]
    # A parameter that changes nothing would stall the optimiser, so it is left out.
    free = np.r_[np.ones(count), fit_zero, 1, 1, 1, ratio != NO_TWIN].astype(bool)

    def completed(values: np.ndarray) -> np.ndarray:
        p = start.copy()
        p[free] = values
        return np.asarray(p)

    scales = scales[free]
    found = least_squares(
        lambda values: misfit(completed(values)),
        start[free],
        bounds=(low[free], high[free]),
        x_scale=scales,
        ftol=1e-5,
        max_nfev=25,
    )
    residual = found.fun[: len(x)] / np.where(measured, weight, np.nan)
    slopes = found.jac * scales
    scatter = 2 * found.cost / measured.sum()
    variance = np.linalg.pinv(slopes.T @ slopes, rcond=1e-10).diagonal() * scatter
    return LatticeFit(
        structure.with_constants(found.x[:count]),
        (np.sqrt(np.abs(variance)) * scales)[:count],
        float(found.x[count]) if fit_zero else 0.0,
        float(1 - residual[measured].var() / y[measured].var()),
        x,
        np.where(measured, y, np.nan),
        y - residual,
    )


def _search(
    structure: Structure,
    hkl: np.ndarray,
    expected: np.ndarray,
    peaks: Peaks,
    wavelength: float,
    fit_zero: bool,
) -> tuple[np.ndarray, float]:
    """The cell and zero shift, on a grid, that put the strong lines on the pattern's peaks."""
    hkl, strength = hkl[:25], np.sqrt(expected[:25])
    lengths = [k for k, name in enumerate(structure.free_constants) if name in "abc"]
    tolerance = 0.4 * peaks.width
    fine = tolerance / degrees_per_strain(np.median(peaks.two_theta))

    def grid(reach: float, step: float, most: int) -> np.ndarray:
        return np.linspace(-reach, reach, int(np.clip(2 * reach / step, 3, most)) | 1)

    zeros = grid(MAX_ZERO, tolerance, 15) if fit_zero else np.zeros(1)
    best = (-np.inf, structure.constants, 0.0)
    sizes, reach = 1 + grid(_MAX_STRAIN, fine, 401), _MAX_DISTORTION
    for _ in range(2):  # the second pass is finer, for sharp peaks
        centre, distortions = best[1], grid(reach, fine, 41 if len(lengths) < 3 else 13)
        for distortion in product(distortions, repeat=len(lengths) - 1):
            constants = centre.copy()
            constants[lengths[1:]] *= 1 + np.array(distortion)
            d = spacings(structure.with_constants(constants).cell, hkl)
            angles = bragg_angle(sizes[:, None] * d, wavelength)[:, None] + zeros[:, None]
            score = (
                agreement(peaks, angles, tolerance) @ strength * (1 - 0.1 * (zeros / MAX_ZERO) ** 2)
            )
            size, zero = np.unravel_index(score.argmax(), score.shape)
            if score[size, zero] > best[0]:
                constants[lengths] *= sizes[size]
                best = (score[size, zero], constants, float(zeros[zero]))
        reach = 2 * (distortions[1] - distortions[0])
        sizes, zeros = 1 + grid(reach, fine / 2, 41), best[2] + zeros / 7
    return best[1], best[2]
