"""What follows the matrix: order, map, checks, words and figures."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage

from matsim_core import ERSM, MatsimError
from matsim_core.common.dendrogram import arrange_tree
from matsim_core.common.embedding import fit_regions, place
from matsim_core.common.folds import grouped_folds
from matsim_core.common.records import digest, from_record, to_record
from matsim_core.common.words import number, percent, span
from matsim_core.examples.catalogue import load_example
from matsim_core.figures.heatmap import mass_heatmap
from matsim_core.figures.style import plain
from matsim_core.similarity import summary
from matsim_core.similarity.checks import hold_out_element, parity_grid
from matsim_core.similarity.evidence import Rule
from matsim_core.similarity.groups import compare, find_groups
from matsim_core.similarity.mapping import jaccard, neighbours_agree, similarity_map
from matsim_core.similarity.ordering import Window, order_rows, window_masses


@pytest.fixture(scope="module")
def dataset():
    return load_example()


@pytest.fixture(scope="module")
def comparison(dataset):
    return compare(ERSM(n_draws=80).fit(dataset.descriptors, dataset.y).sources_, Rule())


@pytest.fixture(scope="module")
def grouping(comparison):
    return find_groups(comparison)


def test_tree_order_keeps_branches_together_with_high_keys_first():
    points = np.array([0.0, 10, 1, 12, 30])
    order, joins = arrange_tree(linkage(points[:, None], "single"), points)
    assert order.tolist() == [4, 3, 1, 2, 0]
    assert joins[:3].tolist() == [[3, 0, 4, 0, 1], [1, 0, 2, 0, 2], [1.5, 2, 3.5, 1, 9]]


def test_the_heatmap_shows_each_pair_under_its_own_names(dataset, comparison, grouping):
    ordering = order_rows(comparison, grouping)
    assert sorted(ordering.order) == list(range(300))
    assert pd.unique(grouping.labels[ordering.order]).tolist() == grouping.categories
    assert (
        np.count_nonzero(np.diff(grouping.labels[ordering.order])) == len(grouping.categories) - 1
    )
    window = Window((100, 180), (140, 150))
    values = window_masses(comparison.sources, Rule(), ordering, window).similar
    nothing = np.zeros(300, bool)
    grid = mass_heatmap(
        dataset, grouping, ordering, window, values, mass="m", selected=nothing
    ).data[1]
    for (a, b), value, text in zip(grid.customdata, grid.marker.color, grid.text, strict=True):
        assert value == pytest.approx(comparison.masses.similar[a, b], abs=1e-6)
        assert text.startswith(dataset.names[a]) and dataset.names[b] in text


def test_the_map_separates_groups_and_does_not_jump(dataset, comparison, grouping):
    fractions = dataset.fractions.to_numpy()
    first = similarity_map(comparison, fractions)
    assert neighbours_agree(first, grouping.labels) > 0.85
    assert (similarity_map(comparison, fractions) == first).all()
    start = first[:, ::-1].copy()  # not where a fresh run would end
    moved = similarity_map(compare(comparison.sources, Rule(2.5)), fractions, start=start)
    assert np.median(np.linalg.norm(moved - start, axis=1)) < 0.2 * first.std()
    by_elements = similarity_map(comparison, fractions, blend=1)
    assert neighbours_agree(by_elements, grouping.labels) < 0.7


def test_jaccard_placement_and_regions():
    flags = np.array([[1, 1, 0], [0, 1, 1]], bool)
    assert jaccard(flags, flags).tolist() == [[1, 1 / 3], [1 / 3, 1]]
    points = np.random.default_rng(0).normal(size=(200, 2)) + np.repeat([[0, 0], [50, 0]], 100, 0)
    distances = np.linalg.norm(points - [49, 1], axis=1)[None]
    assert place(distances, points)[0] == pytest.approx([49, 1], abs=0.7)
    assert sorted(fit_regions(points, [1, 2, 3]).means[:, 0].round()) == [0, 50]


def test_a_groups_model_predicts_only_that_group(dataset, grouping):
    cells = parity_grid(dataset, grouping).cells
    assert min(cells[0][0].r2, cells[1][1].r2) > 0.9
    assert min(cells[0][1].mae, cells[1][0].mae) > 5 * max(cells[0][0].mae, cells[1][1].mae)


def test_checks_cannot_learn_a_shuffled_target_from_repeats(dataset, grouping):
    twice = np.r_[np.arange(150), np.arange(150)]
    repeated = replace(
        dataset,
        y=np.random.default_rng(0).permutation(dataset.y)[twice],
        fractions=dataset.fractions.iloc[twice],
        others=dataset.others.iloc[twice],
        composition_id=dataset.composition_id[twice],
    )
    one_group = replace(grouping, labels=np.zeros(300, int))
    assert parity_grid(repeated, one_group).cells[0][0].r2 < 0.05
    assert (grouped_folds(twice, 5)[:150] == grouped_folds(twice, 5)[150:]).all()


def test_a_held_out_elements_targets_do_not_reach_their_predictions(dataset):
    cobalt = (dataset.fractions["Co"] > 0).to_numpy()
    before = hold_out_element(dataset, "Co")
    after = hold_out_element(replace(dataset, y=dataset.y + 1000 * cobalt), "Co")
    assert before.unseen.rows.tolist() == np.flatnonzero(cobalt).tolist()
    assert (before.unseen.predicted == after.unseen.predicted).all()
    assert after.seen.mae < after.unseen.mae / 2
    with pytest.raises(MatsimError, match="300 of 300 alloys hold Fe"):
        hold_out_element(dataset, "Fe")


def test_words_and_counts_come_from_the_rows(dataset, grouping):
    present = dataset.fractions > 0
    assert summary.describe_group(dataset, present["Co"].to_numpy()).startswith("100% contain Co; ")
    assert summary.describe_group(dataset, ~present["Mn"].to_numpy()).startswith(
        "100% have no Mn; "
    )
    counts = summary.pair_counts(dataset, grouping, ["Co", "Ni"])
    assert counts[1, 0, 1] == (present["Co"] & present["Ni"] & (grouping.labels == 1)).sum()
    shares = summary.element_shares(dataset, grouping)
    assert shares.loc["Cu", 0] == present["Cu"].iloc[grouping.groups[0]].mean()
    assert "loose" not in summary.headline(dataset, grouping)
    assert "loose" in summary.headline(dataset, replace(grouping, width=grouping.width * 10))


def test_numbers_in_words():
    assert [number(x) for x in (1153.2, 0.016249, -3, 1e-30)] == ["1,150", "0.0162", "−3", "1e-30"]
    assert span(310.2, 1149, "K") == "310–1,150 K"
    assert [percent(x) for x in (0.999, 1, 0.001)] == ["over 99%", "100%", "under 1%"]
    assert not set(plain("<b>$x$ %{y}")) & set("<>${")


def test_results_round_trip_through_json_and_arrays(dataset, comparison, grouping):
    ordering, grid = order_rows(comparison, grouping), parity_grid(dataset, grouping)
    for result in (dataset, comparison, grouping, ordering, grid):
        record, arrays = to_record(result)
        assert not any(array.dtype.hasobject for array in arrays.values())
        restored = from_record(type(result), json.loads(json.dumps(record)), arrays)
        assert digest(restored) == digest(result)
    restored = from_record(type(dataset), *to_record(dataset))
    pd.testing.assert_frame_equal(restored.descriptors.frame, dataset.descriptors.frame)


def test_a_digest_sees_one_cell_in_a_million():
    matrix = np.zeros((1000, 1000))
    before = digest(matrix)
    matrix[617, 283] = 1e-9
    assert digest(matrix) != before
