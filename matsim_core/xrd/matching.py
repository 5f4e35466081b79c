"""Which reference an unknown pattern is, and how two patterns line up."""

from dataclasses import dataclass

import numpy as np

from matsim_core.common.errors import MatsimError
from matsim_core.common.kernel import squared_distances
from matsim_core.xrd.alignment import Series
from matsim_core.xrd.distances import DTW, paired_distances
from matsim_core.xrd.dtw import dtw_path
from matsim_core.xrd.pattern import degrees_per_strain
from matsim_core.xrd.peaks import background, typical_width

# What warping leaves of the difference, next to the patterns' own size. Patterns of one phase
# stay under about 0.5 through noise and texture; unrelated ones lie near 1 or above.
CLOSE = 0.7
_MAX_STRAIN = 0.005
_MAX_ALIGNED_POINTS = 1_200


@dataclass(frozen=True)
class Match:
    references: np.ndarray  # rows of the series, nearest first
    distances: np.ndarray
    strains: np.ndarray  # by how much the unknown's spacings exceed each reference's
    mismatch: float  # with the nearest

    @property
    def close(self) -> bool:
        return self.mismatch < CLOSE


def identify(
    series: Series,
    unknown: int,
    references: np.ndarray,
    measure: str,
    band: float,
    *,
    expansion: bool = False,
) -> Match:
    """Rank the references. With `expansion`, the unknown may first be stretched to fit each.

    DTW forgives any small shift, and so also a change of c/a. A stretch forgives only what
    heating does to a first approximation: all spacings grow alike.
    """
    references = references[references != unknown]
    if not len(references):
        raise MatsimError("There is no reference to compare with. Add or simulate some.")
    rows, x = series.intensities[references], series.two_theta
    count = 2 * _MAX_STRAIN * degrees_per_strain(x[-1]) / (series.step / 4)
    strains = (
        np.linspace(-_MAX_STRAIN, _MAX_STRAIN, int(min(count, 400)) | 1) if expansion else [0.0]
    )
    angles = 2 * np.degrees(
        np.arcsin(np.minimum(np.sin(np.radians(x / 2)) / np.c_[np.add(strains, 1)], 1))
    )
    versions = np.interp(angles, x, series.intensities[unknown])
    closest = squared_distances(rows, versions).argmin(axis=1)
    distances = paired_distances(versions[closest], rows, measure, series.points(band))
    ranking = np.argsort(distances, kind="stable")
    # Two backgrounds can look alike where no peak does, so closeness is judged without them.
    pair = np.array([versions[closest[ranking[0]]], rows[ranking[0]]])
    pair = np.array([row - background(row, typical_width(row)) for row in pair])
    pair /= np.maximum(np.linalg.norm(pair, axis=1, keepdims=True), 1e-300)
    mismatch = paired_distances(pair[:1], pair[1:], DTW, series.points(band))[0]
    return Match(
        references[ranking], distances[ranking], np.take(strains, closest)[ranking], float(mismatch)
    )


def composition_distances(compositions: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Eq. 2."""
    return np.asarray(((compositions - own) ** 2).sum(axis=1))


def degenerate_pairs(volumes: np.ndarray, compositions: np.ndarray, tolerance: float) -> np.ndarray:
    """Pairs of different composition whose cell volumes agree within a relative `tolerance`."""
    known = np.isfinite(compositions).all(axis=1)
    differ = np.array([(compositions != own).any(axis=1) for own in compositions])
    alike = np.abs(volumes[:, None] - volumes) <= tolerance * volumes
    return np.asarray(differ & (alike | alike.T) & known & known[:, None])


def outranked(degenerate: np.ndarray, energies: np.ndarray) -> np.ndarray:
    """The references that the paper prunes: a degenerate partner has a lower formation energy."""
    return np.asarray((degenerate & (energies < energies[:, None])).any(axis=1))


@dataclass(frozen=True)
class Warping:
    two_theta: np.ndarray
    intensities: np.ndarray  # 2 × point
    path: np.ndarray  # step × 2: the points that are matched


def warping(series: Series, pair: tuple[int, int], band: float, low: float, high: float) -> Warping:
    """The DTW path between two patterns over a range, thinned if that holds many points."""
    inside = np.flatnonzero((series.two_theta >= low) & (series.two_theta <= high))
    if len(inside) < 3:
        raise MatsimError("The range holds too few points. Widen it.")
    stride = 1 + len(inside) // _MAX_ALIGNED_POINTS
    x, rows = (
        series.two_theta[inside[::stride]],
        series.intensities[list(pair)][:, inside[::stride]],
    )
    radius = round(series.points(band) / stride)
    return Warping(x, rows, dtw_path(rows[0], rows[1], radius))
