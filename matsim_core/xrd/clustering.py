"""Hierarchical clusters of patterns: the tree, its cut, and how far to trust them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform

from matsim_core.common.dendrogram import arrange_tree
from matsim_core.common.errors import MatsimError
from matsim_core.xrd.alignment import Series
from matsim_core.xrd.distances import MEASURES, pattern_distances

LINKAGES = ("ward", "average", "complete", "single", "weighted", "centroid", "median")
MAX_CLUSTERS = 20
_RESAMPLES = 30
# Advice is worked out on at most this many patterns.
_SAMPLE = 300


@dataclass(frozen=True)
class Tree:
    merges: np.ndarray  # SciPy's linkage matrix
    order: np.ndarray  # leaves from left to right
    joins: np.ndarray  # lines, as `arrange_tree` gives them

    def cut(self, count: int) -> np.ndarray:
        """Each pattern's cluster, numbered from the left.

        It undoes the last merges. A cut by height would fail for the centroid and median
        linkages, whose heights can fall.
        """
        leaves = len(self.order)
        root = np.arange(2 * leaves - 1)
        for node in range(2 * leaves - count - 1, leaves - 1, -1):
            root[self.merges[node - leaves, :2].astype(int)] = root[node]
        labels = np.empty(leaves, int)
        labels[self.order] = np.cumsum(np.diff(root[self.order], prepend=root[self.order[0]]) != 0)
        return labels

    def height(self, count: int) -> float:
        """Where to draw the cut."""
        heights = np.r_[0, self.merges[:, 2], 1.1 * self.merges[-1, 2]]
        return float(heights[len(heights) - count - 1 :][:2].mean())


def build_tree(distances: np.ndarray, method: str = "ward") -> Tree:
    if len(distances) < 2:
        raise MatsimError("Clustering needs at least two patterns. Add more files.")
    if method not in LINKAGES:
        raise MatsimError(f"There is no linkage {method!r}. Use one of {', '.join(LINKAGES)}.")
    merges = np.nan_to_num(linkage(squareform(distances, checks=False), method))
    return Tree(merges, *arrange_tree(merges, -np.arange(len(distances), dtype=float)))


def success_rate(truth: np.ndarray, clusters: np.ndarray) -> float:
    """The share of patterns that carry their cluster's most common label."""
    own = (np.unique(truth[clusters == k], return_counts=True)[1] for k in np.unique(clusters))
    return float(sum(counts.max() for counts in own) / len(truth))


def rand_index(truth: np.ndarray, clusters: np.ndarray) -> float:
    from sklearn.metrics import adjusted_rand_score

    return float(adjusted_rand_score(truth, clusters))


def rand_by_linkage(distances: np.ndarray, truth: np.ndarray, count: int) -> list[float]:
    """One row of the paper's Tables 4 and 5. `truth` is -1 where a pattern has no label."""
    known = truth >= 0
    cuts = (build_tree(distances, method).cut(count) for method in LINKAGES)
    return [rand_index(truth[known], clusters[known]) for clusters in cuts]


def recommend_measure(series: Series, band: float) -> str:
    """The measure whose distances Ward's tree keeps best, by cophenetic correlation."""
    # As many patterns as DTW compares in a fraction of a second.
    affordable = np.sqrt(4e9 / (len(series.two_theta) * (2 * series.points(band) + 20)))
    count = int(np.clip(affordable, 12, _SAMPLE))
    rows = np.sort(np.random.default_rng(0).permutation(len(series.names))[:count])
    some = replace(
        series, names=tuple(series.names[i] for i in rows), intensities=series.intensities[rows]
    )

    def kept(measure: str) -> float:
        pairs = squareform(pattern_distances(some, measure, band), checks=False)
        return (
            float(cophenet(linkage(pairs, "ward"), pairs)[0])
            if len(rows) > 3 and np.ptp(pairs)
            else 0
        )

    return max(MEASURES, key=kept)


def suggest_count(distances: np.ndarray, tree: Tree) -> int:
    """The number of clusters with the best mean silhouette."""
    from sklearn.metrics import silhouette_score

    counts = range(2, min(len(distances) // 2, 12) + 1)
    scores = {k: silhouette_score(distances, tree.cut(k), metric="precomputed") for k in counts}
    return max(scores, key=scores.__getitem__, default=2)


def stability(distances: np.ndarray, clusters: np.ndarray, method: str) -> np.ndarray:
    """How well each cluster comes back when a fifth of the patterns is left out.

    It is the mean Jaccard index with its best match (Hennig 2007): 1 is always, under 0.6 is weak.
    """
    count, rng = clusters.max() + 1, np.random.default_rng(0)
    size = min(max(round(0.8 * len(clusters)), count, 2), 2 * _SAMPLE)
    total, seen = np.zeros(count), np.zeros(count)
    for _ in range(_RESAMPLES):
        rows = rng.permutation(len(clusters))[:size]
        again = build_tree(distances[np.ix_(rows, rows)], method).cut(len(set(clusters[rows])))
        shared = np.zeros((count, count))
        np.add.at(shared, (clusters[rows], again), 1)
        union = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
        total += (shared / np.maximum(union, 1)).max(axis=1)
        seen += shared.any(axis=1)
    return total / np.maximum(seen, 1)


def typical_patterns(distances: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Each cluster's medoid: the pattern that is closest to the others."""
    members = (np.flatnonzero(clusters == k) for k in range(clusters.max() + 1))
    return np.array([own[distances[np.ix_(own, own)].sum(axis=1).argmin()] for own in members])
