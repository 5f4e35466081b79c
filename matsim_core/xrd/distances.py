"""The paper's five measures of how much two prepared patterns differ."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from matsim_core.common.errors import MatsimError
from matsim_core.common.kernel import squared_distances
from matsim_core.common.threads import ordered_map
from matsim_core.xrd.alignment import Series
from matsim_core.xrd.dtw import dtw_pairs, dtw_steps

DTW = "NC-DTW"
MEASURES = (DTW, "Cityblock", "Euclidean", "Cosine", "Correlation")
# Without it, two samples of equal property would be at distance 0 whatever their patterns.
WEIGHT_FLOOR = 0.01


def distance_steps(series: Series, measure: str, band: float) -> Iterator[tuple[float, np.ndarray]]:
    """The share that is done, with the matrix; it is complete at 1. `band` is in degrees."""
    rows, count = series.intensities, len(series.names)
    if measure not in MEASURES:
        raise MatsimError(f"There is no measure {measure!r}. Use one of {', '.join(MEASURES)}.")
    matrix = np.zeros((count, count))
    if measure == DTW:
        for share, matrix in dtw_steps(rows, series.points(band)):
            yield 0.99 * share, matrix
    elif measure == "Cityblock":
        starts = range(0, count, 20)
        parts = ordered_map(lambda i: cdist(rows[i : i + 20], rows[i:], "cityblock"), starts)
        for start, part in zip(starts, parts, strict=True):
            matrix[start : start + 20, start:] = part
            yield 0.99 * (1 - (1 - start / count) ** 2), matrix
    else:
        matrix = _by_products(rows, measure)
    upper = np.triu(matrix, 1)
    yield 1.0, upper + upper.T


def pattern_distances(series: Series, measure: str, band: float = 0.0) -> np.ndarray:
    *_, (_, matrix) = distance_steps(series, measure, band)
    return matrix


def paired_distances(first: np.ndarray, second: np.ndarray, measure: str, band: int) -> np.ndarray:
    """Between each row of `first` and the same row of `second`. `band` is in points."""
    if measure == DTW:
        rows = np.arange(len(first))
        return np.concatenate([*dtw_pairs(np.r_[first, second], rows, rows + len(first), band)])
    return np.array(
        [cdist([a], [b], measure.lower())[0, 0] for a, b in zip(first, second, strict=True)]
    )


def _by_products(rows: np.ndarray, measure: str) -> np.ndarray:
    if measure == "Euclidean":
        centred = rows - rows.mean(axis=0)  # keeps the products small, and so their rounding
        return np.sqrt(squared_distances(centred, centred))
    if measure == "Correlation":
        rows = rows - rows.mean(axis=1, keepdims=True)
    unit = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
    return np.maximum(1 - unit @ unit.T, 0.0)


def property_distances(values: np.ndarray) -> np.ndarray:
    """The difference in a property, as a share of its range."""
    if np.isnan(values).any() or np.ptp(values) == 0:
        raise MatsimError(
            "The weighting property needs a value for every pattern, and not all equal. "
            "Fill it in, or leave those patterns out."
        )
    return np.asarray(np.abs(values[:, None] - values) / np.ptp(values))


def weighted(distances: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Eq. 1: the distance times a weight from a property, such as the magnetization."""
    return np.asarray(distances * (WEIGHT_FLOOR + property_distances(values)))
