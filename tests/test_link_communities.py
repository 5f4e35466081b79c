from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from matsim_core.similarity.link_communities import link_communities


def as_sets(communities):
    return sorted(sorted(map(int, nodes)) for nodes in communities)


def textbook(weights):
    """Ahn et al., with a dense matrix of link similarities and every cut of the tree."""
    links = [pair for pair in combinations(range(len(weights)), 2) if weights[pair]]
    a = weights + np.diag([row[row > 0].mean() if row.any() else 0 for row in weights])

    def distance(one, other):
        if len(ends := set(one) ^ set(other)) != 2:
            return 2.0
        i, j = ends
        return 1 - a[i] @ a[j] / (a[i] @ a[i] + a[j] @ a[j] - a[i] @ a[j])

    tree = linkage([round(distance(*pair), 12) for pair in combinations(links, 2)], "single")

    def cut(height):
        labels = fcluster(tree, height, "distance")
        return [[links[i] for i in np.flatnonzero(labels == label)] for label in set(labels)]

    def density(parts):
        sizes = [(len(part), len(np.unique(part))) for part in parts]
        return sum(m * (m - n + 1) / ((n - 2) * (n - 1)) for m, n in sizes if n > 2)

    cuts = [cut(height) for height in np.unique(tree[:, 2])[::-1] if height < 2]
    return [np.unique(part) for part in max(cuts, key=lambda parts: round(density(parts), 9))]


@pytest.mark.parametrize("seed", range(6))
def test_equals_the_textbook_version(seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.uniform(0.2, 1, (16, 16)) * (rng.random((16, 16)) < 0.3), 1)
    assert as_sets(link_communities(upper + upper.T)) == as_sets(textbook(upper + upper.T))


def test_a_node_between_two_cliques_is_in_both():
    weights = np.zeros((7, 7))
    weights[:4, :4] = weights[3:, 3:] = 1
    np.fill_diagonal(weights, 0)
    assert as_sets(link_communities(weights)) == [[0, 1, 2, 3], [3, 4, 5, 6]]
    assert link_communities(np.zeros((3, 3))) == []
