import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from matsim_core import ERSM, MatsimError
from matsim_core.common import threads
from matsim_core.common.limits import MAX_SIMILARITY_ROWS
from matsim_core.examples.simulated import magnets, mechanisms
from matsim_core.similarity.sources import SourceFitter


def surfaces(count, rows=300, seed=0):
    frame, truth = mechanisms(count, rows, seed)
    return frame[["x1", "x2"]].to_numpy(), frame["Simulated response"].to_numpy(), truth


def alloys(rows=300, seed=0):
    frame, truth = magnets(rows, seed)
    return frame[["Formula"]], frame["Simulated Tc (K)"], truth


def curves(seed):
    """Three parallel waves on a slope: nothing like the examples' surfaces."""
    rng = np.random.default_rng(seed)
    X, truth = rng.uniform(0, 6, (300, 1)), rng.integers(3, size=300)
    y = X[:, 0] + np.sin(2 * X[:, 0]) + truth + rng.normal(0, 0.04, 300)
    y[:15] += (rng.choice([-1.5, -0.6, 0.5, 1.5, 2.7, 4], 15) - truth[:15]) + rng.normal(
        0, 0.03, 15
    )
    truth[:15] = -1
    return X, y, truth


@pytest.mark.parametrize(
    "planted", [surfaces(2, seed=1), surfaces(3, seed=2), surfaces(3, seed=3), curves(4)]
)
def test_planted_mechanisms_and_outliers_are_found(planted):
    X, y, truth = planted
    count = truth.max() + 1
    for alone in (X, y[:, None]):
        assert adjusted_rand_score(truth, KMeans(count, random_state=0).fit_predict(alone)) < 0.3
    model = ERSM().fit(X, y)
    assert len(model.groups_) == count
    assert adjusted_rand_score(truth, model.labels_) >= 0.9
    assert np.isin(np.flatnonzero(truth < 0), model.outliers_).mean() >= 0.8
    assert (truth[model.outliers_] < 0).mean() >= 0.8


def test_rows_where_mechanisms_cross_are_in_both_groups():
    rng = np.random.default_rng(0)
    x = np.r_[np.zeros(4), rng.uniform(-1, 1, 200)]
    y = x * rng.choice([-1, 1], 204) + np.r_[np.zeros(4), rng.normal(0, 0.03, 200)]
    both = np.intersect1d(*ERSM(n_draws=80).fit(x[:, None], y).groups_)
    assert {0, 1, 2, 3} <= set(both) and np.abs(x[both]).max() < 0.1


@pytest.mark.parametrize("source", ["mixture", "gp"])
@pytest.mark.parametrize("seed", [0, 1])
def test_one_mechanism_gives_one_group(source, seed):
    X, y, truth = surfaces(1, seed=seed)
    model = ERSM(source=source).fit(X, y)
    assert len(model.groups_) == 1
    assert set(model.outliers_) <= set(np.flatnonzero(truth < 0))
    # Outliers widen one GP's band, so it finds only the furthest of the 15.
    assert len(model.outliers_) >= (12 if source == "mixture" else 3)


def test_a_shuffled_target_gives_no_second_group():
    X, y, _ = surfaces(1)
    assert len(ERSM(n_draws=60).fit(X, np.random.default_rng(0).permutation(y)).groups_) <= 1


def test_a_table_larger_than_the_landmarks():
    X, y, truth = alloys(1300, seed=3)
    model = ERSM(n_draws=60).fit(X, y)
    assert model.similarity_.shape == (1300, 1300)
    assert len(model.groups_) == 2 and adjusted_rand_score(truth, model.labels_) > 0.8


def test_one_seed_gives_one_result_on_any_number_of_threads(monkeypatch):
    X, y, _ = alloys(80)
    results = []
    for workers, seed in ((1, 0), (3, 0), (3, 1)):
        monkeypatch.setattr(threads, "WORKERS", workers)
        results.append(ERSM(n_draws=12, random_state=seed).fit(X, y).similarity_)
    assert (results[0] == results[1]).all() and not np.allclose(results[0], results[2])


def test_units_do_not_matter():
    X, y, _ = surfaces(1, 60)
    first = ERSM(source="gp", n_draws=20).fit(X, y).similarity_
    second = ERSM(source="gp", n_draws=20).fit(X * [1e-20, 1e12], 1e-9 * y).similarity_
    np.testing.assert_allclose(first, second, atol=1e-4)


def test_a_new_alpha_needs_no_fit(monkeypatch):
    X, y, _ = surfaces(2, 80)
    model, strict = ERSM(n_draws=15).fit(X, y), ERSM(alpha=0.5, n_draws=15).fit(X, y)
    assert not np.allclose(model.similarity_, strict.similarity_)
    monkeypatch.delattr(SourceFitter, "fit_draw")
    assert (model.set_params(alpha=0.5).recombine().similarity_ == strict.similarity_).all()


def test_clone_and_round_trip_without_pickle(tmp_path):
    X, y, _ = surfaces(2, 60)
    model = clone(ERSM(alpha=3, n_draws=10)).fit(X, y)
    record, arrays = model.to_record()
    np.savez(tmp_path / "arrays.npz", allow_pickle=False, **arrays)
    restored = ERSM.from_record(
        json.loads(json.dumps(record)), dict(np.load(tmp_path / "arrays.npz"))
    )
    assert restored.get_params() == model.get_params()
    assert (restored.similarity_ == model.similarity_).all()


@pytest.mark.parametrize("source", ["mixture", "gp"])
@pytest.mark.parametrize(
    ("X", "y"),
    [
        (np.arange(10.0)[:, None], np.arange(10.0) ** 2),
        (np.c_[np.arange(12) % 2, np.ones(12)], np.arange(12) % 3),
        (np.random.default_rng(0).normal(size=(12, 40)), np.r_[np.zeros(11), 1]),
        (pd.DataFrame({"Formula": ["FeCo", "FeNi"] * 6}), np.arange(12)),
        (np.linspace(0, 1, 50)[:, None], np.linspace(0, 1, 50)),
    ],
)
def test_awkward_tables_give_valid_masses(X, y, source):
    model = ERSM(source=source, n_draws=8).fit(X, y)
    total = model.similarity_ + model.dissimilarity_
    assert ((model.similarity_ >= 0) & (total <= 1 + 1e-9)).all()


LINE = np.arange(20.0)


@pytest.mark.parametrize(
    ("settings", "X", "y", "cause"),
    [
        ({}, LINE, np.ones(20), "target is constant"),
        ({}, np.ones((20, 2)), LINE, "same descriptors"),
        ({}, LINE[:4], LINE[:4], "Too few rows"),
        ({"sampling_ratio": 0.1}, LINE, LINE, "raise the sampling ratio"),
        ({"sampling_ratio": 0.97}, LINE, LINE, "lower the sampling ratio"),
        ({}, LINE, LINE[:5], "one target value for each row"),
        ({}, [], [], "at least one row"),
        ({}, LINE, np.r_[LINE[:7], np.nan, LINE[8:]], "Row 7"),
        ({}, pd.DataFrame({"a": np.r_[np.inf, LINE[1:]]}), LINE, "Row 0.*“a”"),
        ({}, ["FeCo"] * 19 + ["Fe1-xCox"], LINE, "Row 19.*variable x"),
        ({}, np.arange(MAX_SIMILARITY_ROWS + 1), np.arange(MAX_SIMILARITY_ROWS + 1), "Filter"),
        ({"alpha": 0}, LINE, LINE, "alpha"),
        ({"n_draws": 0}, LINE, LINE, "n_draws"),
        ({"source": "forest"}, LINE, LINE, "source"),
        ({"combine": "sum"}, LINE, LINE, "combine"),
        ({"n_components": 9}, LINE, LINE, "n_components"),
        ({"random_state": -1}, LINE, LINE, "random_state"),
    ],
)
def test_refusals(settings, X, y, cause):
    with pytest.raises(MatsimError, match=cause):
        ERSM(**settings).fit(X, y)
