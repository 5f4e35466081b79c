"""From masses to overlapping groups, outliers and unassigned rows."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from matsim_core.common.sampling import fixed_sample
from matsim_core.similarity.evidence import Masses, Rule, combine_evidence
from matsim_core.similarity.link_communities import link_communities, tanimoto
from matsim_core.similarity.sources import Sources

OUTLIER, UNASSIGNED = -1, -2
# Groups are found among this many rows, the landmarks; every row is then compared with them.
LANDMARKS = 1_000
_NEIGHBOURS = 8
_MIN_SHARE, _MIN_SIZE = 0.03, 4
# Thresholds on support, similar / (similar + dissimilar). It is near 1 inside a mechanism, near
# 0 between two, and ½ between one mechanism and the rows that a second one also explains.
_SAME, _APART = 0.62, 0.3
# A group that is not clearly apart from a larger one must hold this share: else it is a fringe.
_MIN_SHARE_IF_CLOSE = 0.12
# A row joins a second group that has this share of its first group's support and likelihood.
_TIE, _SECOND_GROUP = 0.7, 0.5


@dataclass(frozen=True)
class Comparison:
    """Masses between every row and the landmarks. In a small table, every row is a landmark."""

    sources: Sources
    landmarks: np.ndarray
    masses: Masses


def compare(sources: Sources, rule: Rule) -> Comparison:
    rows = len(sources.y)
    landmarks = np.sort(fixed_sample(rows, LANDMARKS))
    columns = landmarks if rows > LANDMARKS else None
    return Comparison(sources, landmarks, combine_evidence(sources, rule, columns=columns))


@dataclass(frozen=True)
class Grouping:
    """Groups, numbered from the highest mean target down."""

    labels: np.ndarray  # row: its closest group, OUTLIER or UNASSIGNED
    member: np.ndarray  # row × group
    similarity: np.ndarray  # row × group: mean similar mass to the group's core
    width: np.ndarray  # group: the typical σ̄ of its functions

    @property
    def groups(self) -> list[np.ndarray]:
        return [np.flatnonzero(column) for column in self.member.T]

    @property
    def outliers(self) -> np.ndarray:
        return np.flatnonzero(self.labels == OUTLIER)

    @property
    def categories(self) -> list[int]:
        """The labels in use, in the order in which they are shown."""
        order = (*range(self.member.shape[1]), UNASSIGNED, OUTLIER)
        return [label for label in order if (self.labels == label).any()]


def label_name(label: int) -> str:
    return {OUTLIER: "Outliers", UNASSIGNED: "Unassigned"}.get(label, f"Group {label + 1}")


def find_groups(comparison: Comparison) -> Grouping:
    """Groups of rows that one mechanism explains, and the rows that none does."""
    sources, landmarks = comparison.sources, comparison.landmarks
    # A row is no evidence for itself.
    similar, dissimilar = comparison.masses.similar.copy(), comparison.masses.dissimilar
    similar[landmarks, np.arange(len(landmarks))] = 0
    among = Masses(similar[landmarks], dissimilar[landmarks])
    cores = _distinct(_grow(_merge(link_communities(_thin(among)), among), among), among)
    cores.sort(key=lambda core: -sources.y[landmarks[core]].mean())

    share = _shares(cores, len(landmarks)).T
    to_core = Masses(similar @ share, dissimilar @ share)
    # Masses say which groups a row fits. Eq. 1 is flat inside the band, so where a row fits
    # several, its distance from each group's functions says which is closest.
    density, width = _own_functions(sources, [landmarks[core] for core in cores])
    support = _support(to_core)
    fits = support >= np.maximum(_APART, _TIE * support.max(axis=1, initial=0.0, keepdims=True))
    closeness = np.where(fits, density + 1e-300, 0.0)
    closest = closeness.max(axis=1, initial=0.0)
    member = (closeness > 0) & (closeness >= _SECOND_GROUP * closest[:, None])
    labels = np.where(_unlike_all(similar, dissimilar), OUTLIER, UNASSIGNED)
    if cores:
        labels = np.where(closest > 0, closeness.argmax(axis=1), labels)
    return Grouping(labels, member, to_core.similar, width)


def _support(masses: Masses) -> np.ndarray:
    return masses.similar / np.maximum(masses.similar + masses.dissimilar, 1e-300)


def _shares(sets: list[np.ndarray], size: int) -> np.ndarray:
    """set × row: a product with this averages over each set."""
    shares = np.zeros((len(sets), size))
    for share, rows in zip(shares, sets, strict=True):
        share[rows] = 1 / len(rows)
    return shares


def _between(sets: list[np.ndarray], masses: Masses) -> Masses:
    """Mean masses between each two sets of rows."""
    share = csr_array(_shares(sets, len(masses.similar)))
    return Masses(*(share @ (share @ m).T for m in (masses.similar, masses.dissimilar)))


def _thin(masses: Masses) -> np.ndarray:
    """Link each row to its nearest neighbours among the rows that it is similar to.

    Nearest means similar to the same rows. By similarity alone, every row would pick the
    same few well-predicted ones.
    """
    allowed = masses.similar > masses.dissimilar
    nearness = np.where(allowed, tanimoto(masses.similar + np.diag(masses.similar.max(axis=1))), 0)
    count = min(_NEIGHBOURS, len(nearness) - 1)
    nearest = np.argpartition(-nearness, count, axis=1)[:, :count]
    linked = np.zeros_like(allowed)
    np.put_along_axis(linked, nearest, True, axis=1)
    return np.where((linked | linked.T) & allowed, masses.similar, 0.0)


def _merge(communities: list[np.ndarray], masses: Masses) -> list[np.ndarray]:
    """Join communities that are similar. In a thinned graph, each is only a neighbourhood."""
    communities = [nodes for nodes in communities if len(nodes) > 2] or communities
    if len(communities) < 2:
        return communities
    distance = squareform(1 - _support(_between(communities, masses)), checks=False)
    labels = fcluster(linkage(distance, "average"), 1 - _SAME, "distance")
    return [
        np.unique(np.concatenate([communities[i] for i in np.flatnonzero(labels == label)]))
        for label in np.unique(labels)
    ]


def _grow(seeds: list[np.ndarray], masses: Masses) -> list[np.ndarray]:
    """Give each row to the seed that clearly supports it most; thinning left many rows out."""
    if not seeds:
        return []
    share = _shares(seeds, len(masses.similar)).T
    to_seed = Masses(masses.similar @ share, masses.dissimilar @ share)
    pull = np.where(_support(to_seed) >= _SAME, to_seed.similar, 0.0)
    return [
        np.flatnonzero((pull.argmax(axis=1) == k) & (pull[:, k] > 0)) for k in range(len(seeds))
    ]


def _distinct(candidates: list[np.ndarray], masses: Masses) -> list[np.ndarray]:
    """The candidates that are groups in their own right, taken from the largest down."""
    rows = len(masses.similar)
    large = [c for c in candidates if len(c) >= max(_MIN_SIZE, _MIN_SHARE * rows)]
    large.sort(key=len, reverse=True)
    between = _between(large, masses)
    support, cohesion = _support(between), between.similar.diagonal()
    kept: list[int] = []
    for number, candidate in enumerate(large):
        # Rows where two mechanisms cross have support ½ from each: they are not a third group.
        shared = support[number, kept].sum()
        allowed = _SAME if len(candidate) >= _MIN_SHARE_IF_CLOSE * rows else _APART
        # Outliers that a stray source happened to fit are alike, but on little evidence.
        if shared < allowed and cohesion[number] >= 0.4 * cohesion.max():
            kept.append(number)
    return [large[number] for number in kept]


def _own_functions(sources: Sources, cores: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """How likely each row's target is under each group's functions, and how wide those are.

    In each draw, a group's function is the source that best predicts its held-out core.
    """
    judged = sources.held_out[sources.draw]
    surprise = np.minimum(((sources.y - sources.prediction) / sources.sigma) ** 2, 50.0)
    log_density = np.where(judged, -0.5 * surprise - np.log(sources.sigma), 0.0)
    first_of_draw = np.searchsorted(sources.draw, np.arange(sources.n_draws))
    density, width = np.empty((len(sources.y), len(cores))), np.empty(len(cores))
    for group, core in enumerate(cores):
        best = np.lexsort((-log_density[:, core].sum(axis=1), sources.draw))[first_of_draw]
        density[:, group] = (np.exp(log_density[best]) * judged[best]).sum(axis=0)
        width[group] = np.median(sources.mean_sigma[best])
    return density, width


def _unlike_all(similar: np.ndarray, dissimilar: np.ndarray) -> np.ndarray:
    """Rows that the evidence speaks against, and that lack even a few close partners."""
    count = min(_MIN_SIZE, similar.shape[1])
    partners = np.partition(similar, -count, axis=1)[:, -count:].mean(axis=1)
    lonely = partners < 0.5 * np.median(partners)
    return lonely & (dissimilar.mean(axis=1) > 2 * similar.mean(axis=1))
