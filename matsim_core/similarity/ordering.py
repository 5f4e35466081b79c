"""The heatmap's row order: by group, and within each by a dendrogram."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from matsim_core.common.dendrogram import arrange_tree
from matsim_core.common.kernel import squared_distances
from matsim_core.common.sampling import evenly_spread, fixed_sample
from matsim_core.similarity.evidence import Masses, Rule, combine_evidence
from matsim_core.similarity.groups import Comparison, Grouping
from matsim_core.similarity.sources import Sources

_MAX_LEAVES = 1_000


@dataclass(frozen=True)
class Ordering:
    order: np.ndarray  # row positions, from the top of the heatmap down
    joins: np.ndarray  # as `arrange_tree` gives them, with places in `order`


def order_rows(comparison: Comparison, grouping: Grouping) -> Ordering:
    """Ward's tree of each group's rows of the similarity matrix; the groups join above them."""
    profiles = comparison.masses.similar / np.sqrt(len(comparison.landmarks))
    order, joins, roots = np.empty(0, int), np.empty((0, 5)), []
    for label in grouping.categories:
        rows = np.flatnonzero(grouping.labels == label)
        own, lines = _tree(profiles[rows], comparison.sources.y[rows])
        lines[:, [0, 2]] += len(order)
        roots.append((lines[-1, [0, 2]].mean(), lines[-1, 4]) if len(lines) else (len(order), 0))
        order, joins = np.r_[order, rows[own]], np.r_[joins, lines]
    # These last joins only tie the groups together; their height is no distance.
    top = 1.25 * joins[:, 4].max(initial=1e-9)
    ties = [(*roots[i], *roots[i + 1], top) for i in range(len(roots) - 1)]
    return Ordering(order, np.r_[joins, np.reshape(ties, (-1, 5))])


def _tree(profiles: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(y) == 1:
        return np.zeros(1, int), np.empty((0, 5))
    # In a large group, only some rows are leaves; each other row sits beside its nearest leaf.
    leaves = np.sort(fixed_sample(len(y), _MAX_LEAVES))
    distances = np.sqrt(squared_distances(profiles, profiles[leaves]))
    joins = linkage(squareform(distances[leaves], checks=False), "ward")
    leaf_order, lines = arrange_tree(joins, y[leaves])
    nearest = distances.argmin(axis=1)
    nearest[leaves] = np.arange(len(leaves))
    place = np.argsort(leaf_order)[nearest]
    count = np.bincount(place)
    middle = np.cumsum(count) - (count + 1) / 2
    lines[:, [0, 2]] = np.interp(lines[:, [0, 2]], np.arange(len(leaves)), middle)
    return np.argsort(place, kind="stable"), lines


@dataclass(frozen=True)
class Window:
    """The part of the ordered matrix in view, as (start, stop) places."""

    rows: tuple[int, int]
    columns: tuple[int, int]
    resolution: int = 1_000

    def shown(self) -> tuple[np.ndarray, np.ndarray]:
        """The places to draw: all of them, or evenly spread ones if a screen can't hold all."""
        down, across = (
            start + evenly_spread(stop - start, self.resolution)
            for start, stop in (self.rows, self.columns)
        )
        return down, across


def window_masses(sources: Sources, rule: Rule, ordering: Ordering, window: Window) -> Masses:
    down, across = (ordering.order[places] for places in window.shown())
    return combine_evidence(sources, rule, down, None if window.rows == window.columns else across)
