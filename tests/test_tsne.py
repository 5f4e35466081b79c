import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from matsim_core.common.embedding import tsne
from matsim_core.similarity.mapping import neighbours_agree


def test_groups_are_found_among_distances_that_are_all_large():
    labels = np.arange(240) % 12
    points = 8 * np.eye(12)[labels] + np.random.default_rng(0).normal(size=(240, 12))
    distances = 0.9 + 1e-4 * squareform(pdist(points))
    assert neighbours_agree(tsne(distances), labels) > 0.95


@pytest.mark.parametrize("rows", [3, 5, 12])
def test_few_equal_rows_get_a_map(rows):
    distances = np.zeros((rows, rows))
    assert np.isfinite(tsne(distances, tsne(distances))).all()
