"""Link communities of a weighted graph (Ahn, Bagrow and Lehmann, Nature 466, 761)."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree


def tanimoto(vectors: np.ndarray) -> np.ndarray:
    """The Tanimoto coefficient of each pair of rows."""
    dot = vectors @ vectors.T
    own = dot.diagonal()
    return dot / np.maximum(own[:, None] + own - dot, 1e-300)


def link_communities(weights: np.ndarray) -> list[np.ndarray]:
    """The nodes of each community. A node belongs to the communities of all its links.

    `weights` is symmetric, and zero on the diagonal and where there is no link. Links are
    joined by single linkage, up to the level at which the partition density peaks.
    """
    ends = np.argwhere(np.triu(weights) > 0)
    if not len(ends):
        return []
    tree = minimum_spanning_tree(_link_distances(weights, ends)).tocoo()
    order = np.argsort(tree.data, kind="stable")
    joins = np.c_[tree.row, tree.col][order]
    joins = joins[: _densest_level(ends, joins, tree.data[order])]
    graph = coo_array((np.ones(len(joins)), tuple(joins.T)), shape=(len(ends),) * 2)
    labels = connected_components(graph, directed=False)[1]
    by_label = np.split(ends[np.argsort(labels)], np.cumsum(np.bincount(labels))[:-1])
    return [np.unique(links) for links in by_label]


def _link_distances(weights: np.ndarray, ends: np.ndarray) -> coo_array:
    """Two links that share a node are as alike as their other two nodes' neighbourhoods."""
    linked = weights > 0
    own_weight = weights.sum(axis=1) / np.maximum(linked.sum(axis=1), 1)
    alike = tanimoto(weights + np.diag(own_weight))
    number = np.zeros(weights.shape, np.int32)
    number[tuple(ends.T)] = number[tuple(ends.T[::-1])] = np.arange(len(ends))
    pairs = []
    for node, row in enumerate(linked):
        neighbours = np.flatnonzero(row)
        i, j = (neighbours[k] for k in np.triu_indices(len(neighbours), k=1))
        # From 2, not 1: a sparse matrix would read a distance of zero as no edge.
        pairs.append((2 - alike[i, j].round(12), number[node, i], number[node, j]))
    distance, first, second = map(np.concatenate, zip(*pairs, strict=True))
    return coo_array((distance, (first, second)), shape=(len(ends),) * 2)


def _densest_level(ends: np.ndarray, joins: np.ndarray, heights: np.ndarray) -> int:
    """How many of the joins give the highest partition density (their Eq. 3)."""
    parent = list(range(len(ends)))
    nodes = [set(pair) for pair in ends.tolist()]
    links = [1] * len(ends)

    def root(link: int) -> int:
        while parent[link] != link:
            parent[link] = parent[parent[link]]
            link = parent[link]
        return link

    def density(community: int) -> float:
        m, n = links[community], len(nodes[community])
        return m * (m - n + 1) / ((n - 2) * (n - 1)) if n > 2 else 0.0

    total, best, level = 0.0, 0.0, 0
    for done, pair in enumerate(joins.tolist(), start=1):
        small, large = sorted(map(root, pair), key=lambda community: len(nodes[community]))
        total -= density(small) + density(large)
        parent[small] = large
        nodes[large] |= nodes[small]
        links[large] += links[small]
        total += density(large)
        level_complete = done == len(joins) or heights[done] > heights[done - 1]
        if level_complete and total >= best:
            best, level = total, done
    return level
