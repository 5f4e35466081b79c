from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster
from scipy.io import loadmat
from scipy.spatial.distance import pdist, squareform
from tslearn.metrics import cdist_dtw
from tslearn.metrics import dtw_path as tslearn_path

from matsim_core import MatsimError, dtw_distances
from matsim_core.examples.patterns import (
    ENERGY,
    MAGNETIZATION,
    PATTERN_EXAMPLES,
    SYNCHROTRON,
    VOLUME,
    one_twelve,
)
from matsim_core.xrd import clustering, matching
from matsim_core.xrd.alignment import Series, align
from matsim_core.xrd.distances import DTW, MEASURES, paired_distances, pattern_distances, weighted
from matsim_core.xrd.doublet import without_twins
from matsim_core.xrd.dtw import dtw_path
from matsim_core.xrd.pattern import ANODES
from matsim_core.xrd.preparation import Preparation, prepare_patterns
from matsim_core.xrd.simulation import simulate
from matsim_core.xrd.structure import Site, Structure


def tslearn_distances(rows, band):
    return cdist_dtw(rows, global_constraint="sakoe_chiba", sakoe_chiba_radius=band)


@settings(max_examples=30)
@given(st.integers(2, 11), st.integers(1, 150), st.integers(0, 170), st.integers(-12, 12))
def test_dtw_equals_tslearn(count, points, band, power):
    rows = np.random.default_rng(points).random((count, points)) * 10.0**power
    np.testing.assert_allclose(dtw_distances(rows, band), tslearn_distances(rows, band), rtol=1e-5)


def test_long_peaky_and_nearly_equal_patterns_keep_their_precision():
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 3000)
    rows = 1e5 * (1 + np.exp(-(((x - rng.uniform(0.02, 0.05, (3, 1))) / 0.002) ** 2))) + rng.normal(
        0, 30, (3, 3000)
    )
    rows = np.vstack([rows, rows[0] + rng.normal(0, 1e-3, 3000), rows[0]])
    np.testing.assert_allclose(dtw_distances(rows, 8), tslearn_distances(rows, 8), rtol=1e-5)
    np.testing.assert_allclose(dtw_distances(rows, 0), squareform(pdist(rows)), rtol=1e-5)


@pytest.mark.parametrize(
    ("rows", "band"), [([[1, 2], [1]], 1), ([[1, np.nan]], 1), ([[1, 2]], -1), ([[1, 2]], 0.5)]
)
def test_dtw_refusals(rows, band):
    with pytest.raises(MatsimError):
        dtw_distances(rows, band)


@pytest.mark.parametrize("measure", MEASURES)
def test_measures_equal_their_oracles(measure):
    rows = np.random.default_rng(1).random((45, 50))
    series = Series(tuple("a" * 45), 10 + 0.1 * np.arange(50), rows, None)
    expected = (
        tslearn_distances(rows, 3) if measure == DTW else squareform(pdist(rows, measure.lower()))
    )
    np.testing.assert_allclose(pattern_distances(series, measure, 0.3), expected, atol=1e-6)
    np.testing.assert_allclose(
        paired_distances(rows[[7] * 45], rows, measure, 3), expected[7], atol=1e-6
    )


@pytest.mark.parametrize("method", clustering.LINKAGES)
def test_a_cut_gives_as_many_clusters_as_asked_for(method):
    tree = clustering.build_tree(
        squareform(pdist(np.random.default_rng(0).random((30, 2)))), method
    )
    for count in (2, 5, 30):
        cut = tree.cut(count)
        assert sorted(set(cut)) == list(range(count)) and (np.diff(cut[tree.order]) >= 0).all()
        if method not in ("centroid", "median"):
            assert (
                clustering.rand_index(cut, fcluster(tree.merges, tree.height(count), "distance"))
                == 1
            )


def test_advice_on_three_blobs():
    points = np.random.default_rng(0).normal(size=(60, 2)) + 20 * np.repeat(
        [[0, 0], [1, 0], [0, 1]], 20, 0
    )
    distances = squareform(pdist(points))
    tree = clustering.build_tree(distances)
    assert clustering.suggest_count(distances, tree) == 3
    assert clustering.stability(distances, tree.cut(3), "ward").min() == 1
    assert clustering.stability(distances, tree.cut(9), "ward").min() < 0.75
    assert sorted(clustering.typical_patterns(distances, tree.cut(3)) // 20) == [0, 1, 2]
    assert clustering.success_rate(np.array([0, 0, 1, 1, 1]), np.array([0, 0, 0, 1, 1])) == 0.8


def test_preparation_steps():
    x, (first, second) = np.arange(30, 70, 0.01), ANODES["Cu"]

    def line(ratio=1.0):
        return np.exp(
            -(((x - 2 * np.degrees(np.arcsin(ratio * np.sin(np.radians(30))))) / 0.08) ** 2)
        )

    assert without_twins(x, line() + line(second / first) / 2, second / first) == pytest.approx(
        line(), abs=5e-3
    )
    spike = 9 * (np.abs(x - 40) < 0.1)
    raw = Series(("a",), x, 50 * (line() + spike + 3 * np.exp(-x / 30))[None], None)
    steps = Preparation(crop=(35, 65), excluded=((39.5, 40.5),), background=True)
    prepared = prepare_patterns(raw, steps)
    assert prepared.intensities[0] == pytest.approx(line()[(x >= 35) & (x <= 65)], abs=0.02)
    area = prepare_patterns(
        raw, replace(steps, square_root=True, smoothing=0.1, normalisation="area")
    )
    assert area.intensities.sum() * 0.01 == pytest.approx(1)
    for wrong, cause in (
        (Preparation(crop=(80, 90)), "Too little"),
        (Preparation(strip_alpha2=True), "Kα2"),
    ):
        with pytest.raises(MatsimError, match=cause):
            prepare_patterns(raw, wrong)


def example(name):
    patterns, samples = PATTERN_EXAMPLES[name].load()
    return prepare_patterns(align(patterns[:25]), Preparation()), samples.iloc[:25]


def test_the_example_shows_the_clean_and_the_degenerate_case():
    def score(distances, samples):
        return clustering.rand_index(
            samples.iloc[:, 0].astype(str), clustering.build_tree(distances).cut(5)
        )

    series, samples = example("simulated-zr")
    assert score(pattern_distances(series, DTW, 0.01), samples) == 1
    series, samples = example("simulated-ti")
    distances = pattern_distances(series, DTW, 0.01)
    assert (
        score(distances, samples)
        < 0.5
        < 0.7
        < score(weighted(distances, samples[MAGNETIZATION].values), samples)
    )
    pairs = matching.degenerate_pairs(samples[VOLUME].values, samples.values[:, :1], 5e-4)
    kept = ~matching.outranked(pairs, samples[ENERGY].values)
    assert pairs.any() and kept.any() and not pairs[np.ix_(kept, kept)].any()


@pytest.mark.parametrize("measure", [DTW, "Euclidean"])
@pytest.mark.parametrize("series", [[(k / 8, 1) for k in range(5)], [(0, k / 2) for k in range(5)]])
def test_an_expanded_sample_matches_its_own_reference(series, measure):
    alloys = [one_twelve(*levels) for levels in series]
    warm = [alloy.with_constants(alloy.constants * 1.002) for alloy in alloys]
    iron = Structure("Fe", (2.87,) * 3 + (90,) * 3, "I m -3 m", (Site("Fe", (0, 0, 0)),))
    patterns = [simulate(s, SYNCHROTRON) for s in (*alloys, *warm, iron)]
    series = prepare_patterns(align(patterns), Preparation())
    found = [
        matching.identify(series, 5 + i, np.arange(5), measure, 0.01, expansion=True)
        for i in range(6)
    ]
    assert [match.references[0] for match in found[:5]] == list(range(5))
    assert [match.strains[0] for match in found[:5]] == pytest.approx([0.002] * 5, abs=5e-5)
    assert [match.close for match in found] == [True] * 5 + [False]


@pytest.mark.parametrize("band", [0, 1, 7, 500])
@pytest.mark.parametrize("points", [1, 3, 90])
def test_the_path_equals_tslearns_also_among_ties(points, band):
    rows = np.random.default_rng(band).random((2, points))
    for pair in (rows, rows.round(), 0 * rows):
        path, _ = tslearn_path(*pair, global_constraint="sakoe_chiba", sakoe_chiba_radius=band)
        assert np.array_equal(dtw_path(*pair, band), path)


def test_one_pattern_has_no_pairs():
    assert dtw_distances([[1, 2, 3]], 1).tolist() == [[0]]


def test_the_drawn_path_has_the_dtw_distance():
    series, _ = example("simulated-zr")
    path = matching.warping(series, (0, 5), 0.1, 12, 15)
    cost = np.sqrt((np.subtract(*path.intensities[[[0], [1]], path.path.T]) ** 2).sum())
    assert cost == pytest.approx(dtw_distances(path.intensities, 20)[0, 1], rel=1e-4)


def test_fe_ga_pd_with_the_recommended_measure(data):
    patterns, samples = PATTERN_EXAMPLES["fe-ga-pd"].load()
    assert samples[["Fe", "Ga", "Pd"]].sum(axis=1).values == pytest.approx(1, abs=0.01)
    series = prepare_patterns(align(patterns), Preparation())
    distances = pattern_distances(series, clustering.recommend_measure(series, 0.2), 0.2)
    truth = loadmat(data / "xrd/fegapd/FeGaPd_full_data_200817a.mat")["labels_col"][0][1].ravel()
    assert clustering.rand_index(truth, clustering.build_tree(distances).cut(5)) >= 0.9
