"""The map: t-SNE of eRSM similarity, blended with the Jaccard index of element sets."""

import numpy as np
from scipy.spatial import KDTree

from matsim_core.common.embedding import place, tsne
from matsim_core.common.threads import single_threaded_blas
from matsim_core.similarity.groups import Comparison

DEFAULT_BLEND = 0.2


def jaccard(present: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Shared elements over all elements, for each two rows of element flags."""
    shared = present.astype(float) @ other.T
    return np.asarray(shared / (present.sum(axis=1)[:, None] + other.sum(axis=1) - shared))


def similarity_map(
    comparison: Comparison,
    fractions: np.ndarray,
    blend: float = DEFAULT_BLEND,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """Two coordinates for each row. The distance is 1 − (1 − blend) similar − blend Jaccard."""
    landmarks, alike = comparison.landmarks, comparison.masses.similar
    with single_threaded_blas():
        if fractions.shape[1]:
            present = fractions > 0
            alike = (1 - blend) * alike + blend * jaccard(present, present[landmarks])
        distances = np.maximum(1 - alike, 0)
        anchors = tsne(distances[landmarks], None if start is None else start[landmarks])
    points = place(distances, anchors)
    points[landmarks] = anchors
    return points


def neighbours_agree(points: np.ndarray, labels: np.ndarray) -> float:
    """The share of grouped rows whose nearest point on the map has the same label."""
    nearest = KDTree(points).query(points, k=2)[1]
    other = np.where(nearest[:, 0] == np.arange(len(points)), nearest[:, 1], nearest[:, 0])
    return float((labels[other] == labels)[labels >= 0].mean())
