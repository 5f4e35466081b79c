"""Two-dimensional maps: t-SNE, and Gaussian regions on a map."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

_PERPLEXITY = 30


def tsne(distances: np.ndarray, start: np.ndarray | None = None, seed: int = 0) -> np.ndarray:
    """t-SNE of a distance matrix. From a `start`, it moves the points as little as it can."""
    # These imports take seconds, and most pages draw no map.
    from openTSNE import TSNEEmbedding
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import PrecomputedDistanceMatrix
    from scipy.linalg import orthogonal_procrustes
    from sklearn.utils.extmath import randomized_svd

    rows = len(distances)
    rng = np.random.default_rng(seed)
    # Among equal distances the first rows would be everyone's neighbours.
    noise = rng.random((rows, rows))
    distances = distances + 1e-6 * (noise + noise.T)
    np.fill_diagonal(distances, 0)
    perplexity = min(_PERPLEXITY, (rows - 1) / 3)
    neighbours = PrecomputedDistanceMatrix(distances, k=int(3 * perplexity))
    # openTSNE's Gaussians underflow where even the nearest neighbour is far, and all then weigh
    # alike. Taking that one's squared distance off changes only their common factor.
    neighbours.distances = np.sqrt(neighbours.distances**2 - neighbours.distances[:, :1] ** 2)
    affinities = PerplexityBasedNN(knn_index=neighbours, perplexity=perplexity)
    if start is None:
        axes, weights, _ = randomized_svd(distances - distances.mean(axis=0), 2, random_state=seed)
        points = 1e-4 * axes * weights / (axes[:, 0] * weights[0]).std()
        stages = [(60, 6.0), (190, 1.0)]
    else:
        points, stages = start, [(80, 1.0)]
    points = np.ascontiguousarray(points + rng.normal(0, 1e-6, points.shape))
    layout = TSNEEmbedding(points, affinities, negative_gradient_method="bh", random_state=seed)
    for steps, exaggeration in stages:
        layout.optimize(steps, exaggeration=exaggeration, theta=0.7, momentum=0.8, inplace=True)
    points = np.array(layout) - np.mean(layout, axis=0)
    if start is not None:
        # Islands drift apart for as long as t-SNE runs: undo the drift, the turn and the shift.
        centred = start - start.mean(axis=0)
        turn, _ = orthogonal_procrustes(points, centred)
        points = points @ turn * (centred.std() / points.std())
    return np.asarray(points)


def place(distances: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """Positions for further points, from their distances to the mapped `anchors`."""
    count = min(5, len(anchors) - 1)
    nearest = anchors[np.argpartition(distances, count, axis=1)[:, :count]]
    # The mean of all five could land in the gap between two clusters: drop the two strays.
    stray = np.linalg.norm(nearest - np.median(nearest, axis=1, keepdims=True), axis=2)
    closest = np.argsort(stray, axis=1)[:, :3, None]
    return np.asarray(np.take_along_axis(nearest, closest, axis=1).mean(axis=1))


@dataclass(frozen=True)
class Regions:
    """A Gaussian mixture on a map."""

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray

    def only(self, regions: np.ndarray) -> "Regions":
        return Regions(self.weights[regions], self.means[regions], self.covariances[regions])

    def probabilities(self, points: np.ndarray) -> np.ndarray:
        """Point × region."""
        offsets = points[:, None] - self.means
        squares = np.einsum("pri,rij,prj->pr", offsets, np.linalg.inv(self.covariances), offsets)
        heights = np.log(self.weights) - np.linalg.slogdet(self.covariances)[1] / 2
        return np.asarray(softmax(heights - squares / 2, axis=1))

    def contour(self, region: int, deviations: float) -> np.ndarray:
        """Points of the ellipse that lies this many standard deviations from the mean."""
        angle = np.linspace(0, 2 * np.pi, 60)
        circle = deviations * np.c_[np.cos(angle), np.sin(angle)]
        return np.asarray(
            self.means[region] + circle @ np.linalg.cholesky(self.covariances[region]).T
        )


def fit_regions(points: np.ndarray, counts: Iterable[int], seed: int = 0) -> Regions:
    """A Gaussian mixture with one of `counts` regions: the fewest, unless more fit far better."""
    from sklearn.mixture import GaussianMixture

    possible = {int(np.clip(count, 1, max(len(points) // 8, 1))) for count in counts}
    mixtures = [
        GaussianMixture(count, n_init=3, init_params="k-means++", random_state=seed).fit(points)
        for count in sorted(possible)
    ]
    # t-SNE's islands are lumpy, so BIC would always ask for more.
    best = max(mixtures, key=lambda mixture: mixture.score(points) - 0.3 * mixture.n_components)
    return Regions(best.weights_, best.means_, best.covariances_)
