"""Which reference an unknown pattern is, and how two patterns line up."""

from dataclasses import dataclass

import numpy as np

from matsim_core.common.errors import MatsimError
from matsim_core.common.kernel import squared_distances
from matsim_core.xrd.alignment import Series
from matsim_core.xrd.distances import DTW, paired_distances
from matsim_core.xrd.doublet import shown_ratio, with_twins, without_twins
from matsim_core.xrd.dtw import dtw_path
from matsim_core.xrd.pattern import degrees_per_strain
from matsim_core.xrd.peaks import background, typical_width

# What warping leaves of the difference, next to the patterns' own size. Patterns of one phase
# stay under about 0.5 through noise and texture; unrelated ones lie near 1 or above.
CLOSE = 0.7
# A reference within this factor of the least distance is about as near as the nearest.
_NEAR_TIE = 1.1
_MOST_CONTENDERS = 50
_MAX_STRAIN = 0.005
_MAX_ALIGNED_POINTS = 1_200


@dataclass(frozen=True)
class Match:
    references: np.ndarray  # rows of the series, nearest first
    distances: np.ndarray
    strains: np.ndarray  # by how much the unknown's spacings exceed each reference's
    mismatch: float  # with the nearest
    # How many of the first were about equally near, and so are in the order of their lines' fit.
    contenders: int
    tied: int  # how many of the first fit about equally well even then; 1 if the nearest is clear
    twins_matched: bool  # some references were given the unknown's Kα2, or lost their own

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

    The members of a series differ by small shifts too. So references that are about equally near
    are put in order by how well their lines fall on the unknown's, without warping.
    """
    references = np.asarray(references, int)
    references = references[references != unknown]
    if not len(references):
        raise MatsimError("There is no reference to compare with. Mark, add or simulate some.")
    rows, x = rows_like(series, unknown, references), series.two_theta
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
    near = (distances <= _NEAR_TIE * distances.min() + 1e-9).sum()
    contenders = ranking[: min(near, _MOST_CONTENDERS)].copy()
    # Two backgrounds can look alike where no peak does, so lines are compared without them.
    pairs = np.array([[_lines(versions[closest[k]]), _lines(rows[k])] for k in contenders])
    misfits = np.linalg.norm(pairs[:, 0] - pairs[:, 1], axis=1)
    ranking[: len(contenders)] = contenders[np.argsort(misfits, kind="stable")]
    best = pairs[misfits.argmin()]
    return Match(
        references[ranking],
        distances[ranking],
        np.take(strains, closest)[ranking],
        float(paired_distances(best[:1], best[1:], DTW, series.points(band))[0]),
        len(contenders),
        int((misfits <= _NEAR_TIE * misfits.min() + 1e-9).sum()),
        not np.array_equal(rows, series.intensities[references]),
    )


def rows_like(series: Series, unknown: int, references: np.ndarray) -> np.ndarray:
    """The references' intensities, with Kα2 just as the unknown has it.

    Kα2 moves a line's centre as a cell smaller by 0.08% would, which can be a whole member.
    """
    x, rows, ratios = series.two_theta, series.intensities[references], series.twins
    if all(np.isclose(ratios[row], ratios[unknown], rtol=5e-5) for row in references):
        return rows

    def shown(row: int) -> float:
        return shown_ratio(x, series.intensities[row], ratios[row])

    wanted = shown(unknown)
    size = np.max if np.allclose(np.abs(rows).max(axis=1), 1) else np.sum  # as they were normalised
    for y, row in zip(rows, references, strict=True):
        if ratios[row] != ratios[unknown] and (present := shown(row)) != wanted:
            changed = with_twins(x, without_twins(x, y, present), wanted)
            y[:] = changed * size(np.abs(y)) / size(np.abs(changed))
    return rows


def _lines(y: np.ndarray) -> np.ndarray:
    """Without the background, and of unit length."""
    lines = y - background(y, typical_width(y))
    return np.asarray(lines / max(float(np.linalg.norm(lines)), 1e-300))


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
