import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.optimize import check_grad
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from matsim_core import MatsimError, MixtureOfExperts
from matsim_core.alloys.rows import Alloys, Describer
from matsim_core.common.folds import grouped_folds
from matsim_core.common.forecast import Forecast
from matsim_core.common.steps import finish
from matsim_core.examples.catalogue import load_example
from matsim_core.similarity.experts import process
from matsim_core.similarity.experts.features import Training
from matsim_core.similarity.experts.forest import _as_arrays
from matsim_core.similarity.experts.predictor import fit_predictor
from matsim_core.whatif.validation import MIXTURE, ONE_GP, TREES, cross_validation, element_hold_out


def alloys(rows, seed=0):
    """Magnetic above 55% of Fe and Co together, and with a Tc of 0 below."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.dirichlet([1.5] * 4, rows), columns=["Fe", "Co", "Ni", "Cr"])
    tc = 300 + 500 * X.Fe + 900 * X.Co + rng.normal(0, 12, rows)
    return X, np.where(X.Fe + X.Co > 0.55, tc, 0.0)


@pytest.fixture(scope="module")
def model():
    return MixtureOfExperts().fit(*alloys(200))


def test_a_process_without_a_group_equals_scikit_learns_refit():
    rng = np.random.default_rng(0)
    X, y, groups = rng.normal(size=(40, 3)), rng.normal(size=40), rng.integers(12, size=40)
    kernel, own = process.Matern(np.array([0.5, 1.0, 2.0]), 1.7, 0.05), np.arange(30)
    fitted, mean, variance = process.train(kernel, X, y, groups, own, np.arange(40), 0)
    theirs = 1.0 + 1.7 * kernels.Matern(np.sqrt(3) / kernel.rates) + kernels.WhiteKernel(0.05)

    def peer(rows, new):
        gp = GaussianProcessRegressor(theirs, optimizer=None).fit(X[rows], y[rows])
        centre, std = gp.predict(new, return_std=True)
        return pytest.approx(np.c_[centre, std**2], abs=1e-6)

    for group in set(groups):
        out = groups == group
        assert np.c_[mean, variance][out] == peer(own[groups[own] != group], X[out])
    assert np.c_[fitted.mean(X + 1), fitted.variance(X + 1)] == peer(own, X + 1)


def test_the_likelihoods_gradient_and_what_it_learns(monkeypatch):
    rng, minimize = np.random.default_rng(0), process.minimize
    X = rng.normal(size=(60, 4))

    def checked(cost, start, **options):
        at = start + rng.normal(0, 0.3, len(start))
        assert check_grad(lambda v: cost(v)[0], lambda v: cost(v)[1], at) < 1e-3
        return minimize(cost, start, **options)

    monkeypatch.setattr(process, "minimize", checked)
    kernel = process.fit_matern(X, np.sin(2 * X[:, 1]), np.arange(60), np.r_[0, 0, 0, 1], True, 0)
    assert kernel.rates[1] > 10 * np.delete(kernel.rates, 1).max()


def test_trees_as_arrays_predict_as_scikit_learn_does():
    X, y = (np.asarray(own) for own in alloys(80))
    trees = ExtraTreesRegressor(7, random_state=0).fit(X[:50], y[:50])
    assert _as_arrays([tree.tree_ for tree in trees]).predict(X)[0] == pytest.approx(
        trees.predict(X)
    )


@given(st.floats(0.05, 0.95), st.floats(-3, 3), st.floats(0.1, 2), st.floats(0.1, 4))
def test_a_forecast_agrees_with_scipys_logistic(weight, centre, scale, bar):
    parts = [stats.logistic(centre, scale), stats.logistic(2, 0.5)]
    arrays = np.array([[[weight, 1 - weight]], [[centre, 2]], [[scale, 0.5]]])
    # Errors that were just as large as forecast.
    forecast = Forecast(*arrays, 0.0, np.arange(1, 1000) / 2000)

    def cdf(y):
        return weight * parts[0].cdf(y) + (1 - weight) * parts[1].cdf(y)

    for value, share in zip(
        (forecast.value, *forecast.interval(0.8)), (0.5, 0.1, 0.9), strict=True
    ):
        assert cdf(value[0]) == pytest.approx(max(share, cdf(0)), abs=1e-6)
    y = np.linspace(bar, 60, 4001), np.linspace(0, bar, 401)
    assert forecast.excess(bar) == pytest.approx(integrate.simpson(1 - cdf(y[0]), x=y[0]), abs=1e-5)
    assert forecast.shortfall(bar) == pytest.approx(integrate.simpson(cdf(y[1]), x=y[1]), abs=1e-5)


def test_it_finds_both_mechanisms_and_its_intervals_hold(model):
    X, y = alloys(600, seed=1)
    predicted, std = model.predict(X, return_std=True)
    trees = ExtraTreesRegressor(random_state=0).fit(*alloys(200)).predict(X)
    assert np.abs(predicted - y).mean() < 0.7 * np.abs(trees - y).mean()
    low, high = model.predict_interval(X)
    assert 0.85 < ((low <= y) & (y <= high)).mean() < 0.99 and low.min() == 0 and std.min() > 0
    assert np.all((low <= predicted) & (predicted <= high))
    assert np.all(np.diff(model.predict_interval(X, 0.5), axis=0) <= high - low)


def test_where_mechanisms_compete_both_outcomes_are_kept(model):
    x = np.linspace(0.2, 0.35, 60)
    forecast = model.forecast(pd.DataFrame({"Fe": x, "Co": x, "Ni": 0.5 - x, "Cr": 0.5 - x}))
    magnetic = forecast.weights[:, 0]
    row = np.abs(magnetic - 0.5).argmin()
    assert magnetic[0] < 0.1 < magnetic[row] < 0.9 < magnetic[-1] and abs(x[row] - 0.275) < 0.03
    assert forecast.only(0).value[row] == pytest.approx(300 + 1400 * x[row], abs=25)
    assert forecast.only(1).value[row] < 1


@pytest.mark.parametrize("value", [0.0, 480.0])
def test_a_known_alloy_that_breaks_the_rule_is_predicted_as_measured(model, value):
    alloy = Alloys.one({"Fe": 45, "Co": 40, "Ni": 10, "Cr": 5}, {})
    assert model.predictor_.predict(alloy).value > 800
    updated = fit_predictor(model.predictor_.training.plus(alloy, value))
    assert updated.predict(alloy).value == pytest.approx(value, abs=30)


def test_the_papers_form_places_new_alloys_on_the_map():
    paper = MixtureOfExperts(form="paper").fit(*alloys(200))
    X, y = alloys(300, seed=1)
    assert paper.predictor_.gate is None and np.median(np.abs(paper.predict(X) - y)) < 15


def test_an_unseen_element_is_named_and_widens_the_interval(model):
    known = {"Fe": 0.4, "Co": 0.4, "Ni": 0.1, "Cr": 0.1}
    new = {"Fe": 0.4, "Co": 0.4, "Ni": 0.1, "Mn": 0.1}
    widths = [np.diff(model.predict_interval(pd.DataFrame([x])), axis=0) for x in (known, new)]
    reasons = [model.predictor_.coverage.reasons(Alloys.one(x, {})) for x in (known, new)]
    assert widths[1] > 3 * widths[0] and reasons == [[], ["No known alloy holds Mn."]]


def test_rows_are_predicted_alike_alone_reordered_and_after_saving(model):
    X, _ = alloys(1_200, seed=2)
    expected = model.predict(X)
    record, arrays = model.to_record()
    again = MixtureOfExperts.from_record(json.loads(json.dumps(record)), arrays)
    assert np.array_equal(again.predict(X), expected)
    assert model.predict(X.iloc[[1_100], ::-1].assign(Tc=500)) == pytest.approx(expected[1_100])
    assert model.predict(X.to_numpy()[:3]) == pytest.approx(expected[:3])


def test_one_seed_gives_one_model_whatever_the_threads(monkeypatch):
    X, y = alloys(60)
    first = MixtureOfExperts().fit(X, y)
    monkeypatch.setattr("matsim_core.common.threads.WORKERS", 1)
    assert np.array_equal(clone(first).fit(X, y).predict(X), first.predict(X))


def test_formulas_with_conditions_and_negative_targets():
    rng = np.random.default_rng(0)
    x, hot, route = rng.integers(1, 60, 36), rng.uniform(0, 1, 36), rng.choice(["cast", "spun"], 36)
    X = pd.DataFrame({"Formula": [f"Fe{100 - k}Ni{k}" for k in x], "T": hot, "Route": route})
    fitted = MixtureOfExperts().fit(X, x / 10 - 4 * hot - 3 * (route == "spun"))
    new = pd.DataFrame({"Formula": "Fe70Ni30", "T": 0.5, "Route": ["cast", "SPUN", "rolled"]})
    predicted, std = fitted.predict(new, return_std=True)
    assert predicted[:2] == pytest.approx([1, -2], abs=0.3) and std[2] > 2 * std[0]


@pytest.mark.parametrize("rows", [4, 10, 45])
def test_small_plain_arrays(rows):
    X = np.linspace(0, 1, rows)[:, None]
    fitted = MixtureOfExperts().fit(X, 1e-9 * X[:, 0])
    low, high = fitted.predict_interval([[0.5], [1e30]])
    assert low[0] < 0.5e-9 < high[0] and high[1] - low[1] > 2 * 1e-9 * X.std()


def test_bad_input_names_its_cause(model):
    X, y = alloys(12)
    for call, cause in (
        (lambda: MixtureOfExperts().fit(X[:3], [1, 2, 3]), "at least 4"),
        (lambda: MixtureOfExperts().fit(X, 0 * y), "constant"),
        (lambda: MixtureOfExperts(form="best").fit(X, y), "form"),
        (lambda: MixtureOfExperts().fit(np.ones((9, 2)), range(9), range(9)), "same descriptors"),
        (lambda: model.predict(X.drop(columns="Fe")), "add up"),
        (lambda: model.predict(np.ones((2, 3))), "3 columns"),
        (lambda: model.predict(X[:0]), "no rows"),
        (lambda: model.predict_interval(X, 90), "level"),
    ):
        with pytest.raises(MatsimError, match=cause):
            call()


def training(rows):
    X, y = alloys(rows)
    known = Alloys(X, X[[]])
    return Training(known, y, Describer.of(known, "compositional", ()))


def test_a_held_out_target_never_changes_its_own_prediction():
    known = training(90)
    changed = Training(known.alloys, known.y + 700 * (np.arange(90) == 5), known.describer)
    first, second = (finish(cross_validation(own, folds=2)) for own in (known, changed))
    for name in (ONE_GP, MIXTURE, TREES):
        before, after = first.parities[name].predicted, second.parities[name].predicted
        assert before[5] == after[5] and not np.array_equal(before, after)
    assert (first.low[5], first.high[5]) == (second.low[5], second.high[5])


def test_a_shuffled_target_cannot_be_predicted():
    known = training(150)
    shuffled = Training(
        known.alloys, np.random.default_rng(0).permutation(known.y), known.describer
    )
    assert finish(cross_validation(shuffled, folds=3)).parities[MIXTURE].r2 <= 0.05


def test_an_element_that_all_alloys_hold_cannot_be_held_out():
    with pytest.raises(MatsimError, match="30 of 30 alloys hold Fe"):
        element_hold_out(training(30), "Fe")


def test_the_990_alloys_beat_the_papers_error(data):
    known = Training.of(load_example("quaternaries"))
    test = grouped_folds(known.groups, 3) == 0
    predictor = fit_predictor(known.rows(np.flatnonzero(~test)))
    error = np.abs(predictor.predict(known.alloys.rows(np.flatnonzero(test))).value - known.y[test])
    assert 22 < error.mean() < 49  # near 20 K would be a leak


def test_a_little_more_of_a_trace_changes_little():
    formulas = [f"Fe{80 - 2 * i}Ni{10 + i + i % 3}Co{10 + i - i % 3}B0.001" for i in range(14)]
    fitted = MixtureOfExperts().fit(formulas, 300 + 20 * np.arange(14))
    predicted = fitted.predict(["Fe56Ni22Co22B0.002", "Fe56Ni22Co22", "Fe78Ni12Co10"])
    assert predicted == pytest.approx([540, 540, 320], abs=10)
