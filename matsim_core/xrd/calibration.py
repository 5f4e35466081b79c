"""A continuous composition from the positions of a pattern's lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.folds import Parity
from matsim_core.common.threads import ordered_map
from matsim_core.xrd.alignment import align, common_wavelength
from matsim_core.xrd.pattern import Pattern
from matsim_core.xrd.peaks import Peaks, find_lines
from matsim_core.xrd.tracks import MAX_ZERO, Tracks, follow_lines, place

# A pattern that shows fewer of the moving lines is of another phase.
_MIN_MATCHED = 0.35
_MAX_FOLDS = 12


@dataclass(frozen=True)
class Calibration:
    """The fitted model."""

    tracks: Tracks
    curve: np.ndarray  # polynomial from the place on the tracks to the composition
    scatter: float  # of the standards about the curve, each left out in turn; NaN with only two
    wavelength: float | None

    def estimate(self, peaks: Peaks) -> tuple[float, float]:
        """The composition and its standard error; both NaN if the lines are not the standards'."""
        found = place(self.tracks, peaks) if len(peaks.two_theta) else None
        if found is None or found.matched < _MIN_MATCHED or abs(found.zero) > 1.25 * MAX_ZERO:
            return np.nan, np.nan
        # Outside the standards the curve goes on straight, and the error grows.
        inside = float(np.clip(found.t, -0.5, 0.5))
        slope = np.polyval(np.polyder(self.curve), inside)
        value = np.polyval(self.curve, inside) + slope * (found.t - inside)
        error = np.hypot(self.scatter * (1 + 4 * abs(found.t - inside)), slope * found.error)
        return float(value), float(error)


def pattern_peaks(pattern: Pattern, wavelength: float | None) -> Peaks:
    series = align([pattern.at_wavelength(wavelength)])
    return find_lines(series.two_theta, series.intensities[0], series.measured)


def calibrate(standards: list[Peaks], x: np.ndarray, wavelength: float | None) -> Calibration:
    if len(set(x)) < 2:
        raise MatsimError("A calibration needs standards of at least two different compositions.")
    tracks, placements = follow_lines(standards, (x - x.min()) / np.ptp(x) - 0.5)
    t = np.array([placement.t for placement in placements])
    if not placements or np.ptp(t) < 0.3:
        raise MatsimError(
            "No line moves steadily with the composition. Check that the standards are of one "
            "phase, and that their compositions are right."
        )
    # Vegard's law is a straight line. A bowed one must predict left-out standards clearly better.
    options = [_fit_curve(t, x, degree) for degree in ((1, 2) if len(set(x)) > 5 else (1,))]
    curve, scatter = options[-1] if options[-1][1] < 0.7 * options[0][1] else options[0]
    return Calibration(tracks, curve, scatter, wavelength)


def _fit_curve(t: np.ndarray, x: np.ndarray, degree: int) -> tuple[np.ndarray, float]:
    design = np.vander(t, degree + 1)
    inverse = np.linalg.pinv(design)
    curve, leverage = inverse @ x, (design * inverse.T).sum(axis=1)
    if len(x) <= degree + 1:
        return curve, np.nan
    left_out = (x - design @ curve) / np.maximum(1 - leverage, 0.05)
    return curve, float(np.sqrt((left_out**2).mean()))


def leave_one_out(standards: list[Peaks], x: np.ndarray) -> Parity:
    """Each composition's standards, from a calibration made wholly without them.

    Past 12 compositions, several are left out at a time. Standards that fail are not in the result.
    """
    folds = np.unique(x, return_inverse=True)[1] % _MAX_FOLDS
    predicted = np.full(len(x), np.nan)

    def predict_fold(fold: int) -> None:
        train = np.flatnonzero(folds != fold)
        try:
            model = calibrate([standards[i] for i in train], x[train], None)
        except MatsimError:
            return
        predicted[folds == fold] = [
            model.estimate(standards[i])[0] for i in np.flatnonzero(folds == fold)
        ]

    list(ordered_map(predict_fold, range(folds.max() + 1)))
    rows = np.flatnonzero(np.isfinite(predicted))
    return Parity(rows, x[rows], predicted[rows])


class CompositionCalibration(BaseEstimator):
    """Composition from raw powder patterns, calibrated on a few standards of one phase.

    It uses only where the lines are, so texture, background, lines of impurities and a zero
    shift of up to 0.4° do not disturb it. The patterns need no wavelength if all share one.

    Attributes
    ----------
    calibration_ : The fitted model.
    """

    def fit(self, patterns: Sequence[Pattern], x: Any) -> Self:
        if not all(isinstance(pattern, Pattern) for pattern in patterns):
            raise MatsimError("Give the standards as patterns, such as those from read_patterns.")
        try:
            self._x = np.array(x, dtype=float)
        except (TypeError, ValueError):
            raise MatsimError("Give the compositions as numbers.") from None
        if self._x.shape != (len(patterns),) or not np.isfinite(self._x).all():
            raise MatsimError(f"Give one composition for each of the {len(patterns)} standards.")
        wavelength = common_wavelength(patterns)
        self._standards = [pattern_peaks(pattern, wavelength) for pattern in patterns]
        for pattern, peaks in zip(patterns, self._standards, strict=True):
            if not len(peaks.two_theta):
                raise MatsimError(f"{quoted(pattern.name)} shows no peak. Leave it out.")
        self.calibration_ = calibrate(self._standards, self._x, wavelength)
        return self

    def predict(self, patterns: Sequence[Pattern], return_std: bool = False) -> Any:
        """The compositions, and their standard errors if `return_std`."""
        values, errors = self.estimate(patterns)
        if np.isnan(values).any():
            name = quoted(patterns[int(np.isnan(values).argmax())].name)
            raise MatsimError(f"{name} does not show the standards' lines. Check its phase.")
        return (values, errors) if return_std else values

    def estimate(self, patterns: Sequence[Pattern]) -> tuple[np.ndarray, np.ndarray]:
        """Like `predict` with errors, but a pattern of another phase gives NaN, not an error."""
        check_is_fitted(self, "calibration_")
        model = self.calibration_
        found = [model.estimate(pattern_peaks(p, model.wavelength)) for p in patterns]
        values, errors = np.reshape(found, (-1, 2)).T
        return values, errors

    def leave_one_out(self) -> Parity:
        check_is_fitted(self, "calibration_")
        return leave_one_out(self._standards, self._x)
