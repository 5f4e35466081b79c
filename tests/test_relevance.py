from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import r2_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from matsim_core import MatsimError, read_table, search_subsets
from matsim_core.examples.catalogue import load_example
from matsim_core.relevance.masks import mask_of, members
from matsim_core.relevance.plan import Plan, quick_plan
from matsim_core.relevance.problem import make_problem, table_problem
from matsim_core.relevance.ranking import Question
from matsim_core.relevance.search import run_search
from matsim_core.relevance.subgroups import descriptor_tree, ranked_groups, subgroup_relevance
from matsim_core.relevance.summary import residual_table
from matsim_core.relevance.validation import fit_subset, nested_search


def table(rows, count, seed=0):
    """Three families of correlated columns, in different units."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))[:, np.arange(count) % 3] + 0.4 * rng.normal(size=(rows, count))
    y = 2 * np.sin(X[:, 0]) + 0.5 * X[:, 1 % count] ** 2 + 0.1 * rng.normal(size=rows)
    return X * 10.0 ** rng.integers(-3, 4, count) + 5, 300 + 50 * y


def refitted(X, y, mask, gamma, ridge, groups=None):
    Z = ((X - X.mean(axis=0)) / X.std(axis=0))[:, members(mask)]
    model = KernelRidge(alpha=ridge, kernel="rbf", gamma=gamma / Z.shape[1])
    groups = np.arange(len(y)) if groups is None else groups
    return y.mean() + cross_val_predict(
        model, Z, y - y.mean(), groups=groups, cv=LeaveOneGroupOut()
    )


def test_each_score_is_scikit_learns_best_over_the_grid():
    X, y = table(18, 3)
    gammas, ridges = [0.1, 2.0], [1e-6, 0.05]
    scores = search_subsets(X, y, gammas, ridges).scores
    expected = [
        max(r2_score(y, refitted(X, y, mask, g, r)) for g in gammas for r in ridges)
        for mask in range(1, 8)
    ]
    assert np.isnan(scores[0]) and scores[1:] == pytest.approx(expected, abs=1e-6)


@settings(max_examples=25)
@given(st.integers(3, 75), st.integers(2, 12), st.booleans(), st.integers(0, 99))
def test_any_size_with_groups_and_repeated_rows(rows, labels, repeats, seed):
    X, y = table(rows, 2, seed)
    groups = np.random.default_rng(seed).permutation(np.arange(rows) % labels)
    if repeats:
        X[2:] = X[np.random.default_rng(seed).integers(rows // 2, size=rows - 2)]
    search = search_subsets(X, y, 0.7, 1e-3, groups=[f"g{label}" for label in groups])
    if search.problem.count == 2:
        expected = refitted(X, y, 3, 0.7, 1e-3, groups)
        assert search.scores[3] == pytest.approx(r2_score(y, expected), abs=1e-6, rel=1e-8)
        model = fit_subset(search.problem, 3, search.plan.grid)
        assert model.left_out().predicted == pytest.approx(expected, abs=1e-4)


def test_a_table_of_several_panels_equals_the_plain_inverse():
    X, y = table(333, 2)
    Z, centred = (X - X.mean(axis=0)) / X.std(axis=0), y - y.mean()
    G = np.linalg.inv(np.exp(-25 * ((Z[:, None] - Z) ** 2).sum(axis=2)) + 1e-4 * np.eye(333))
    expected = 1 - np.mean((G @ centred / G.diagonal()) ** 2) / y.var()
    assert search_subsets(X, y, 50, 1e-4).scores[3] == pytest.approx(expected, abs=1e-6)


def test_repeated_rows_without_groups_are_left_out_singly():
    X, y = table(9, 2)
    X, y = np.r_[X, X], np.r_[y, y + 1]
    expected = r2_score(y, refitted(X, y, 3, 1, 1e-4))
    assert search_subsets(X, y, 1, 1e-4).scores[3] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("method", ["exhaustive", "guided"])
def test_twins_count_once_and_keep_their_names_and_constants_not_at_all(method):
    X, y = table(20, 2)
    frame = pd.DataFrame({"a": X[:, 0], "flat": 0.1, "b": X[:, 1], "minus a": 7 - 3 * X[:, 0]})
    search, plain = search_subsets(frame, y, method=method), search_subsets(X, y).scores
    assert search.problem.labels == ["a ≡ minus a", "b"]
    for mask, same in {0b1: 1, 0b1000: 1, 0b1011: 1, 0b110: 2, 0b1111: 3}.items():
        assert search.scores[mask] == pytest.approx(plain[same], abs=1e-9)
    assert -0.2 < search.scores[0b10] < 0 and np.isnan(search.scores[0])


def test_one_descriptor():
    search = search_subsets(*table(20, 1))
    (only,) = subgroup_relevance(descriptor_tree(search.problem), search.stored)
    assert only.strong is None and only.weak.score == search.scores[1] > 0


X0, Y0 = table(12, 3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"X": np.ones((12, 2))}, "constant"),
        ({"y": np.ones(12)}, "target is constant"),
        ({"X": np.where(np.eye(12, 3), np.nan, X0)}, "Row 0"),
        ({"X": pd.DataFrame({"a": ["x"] * 12})}, "holds text"),
        ({"ridges": [0]}, "singular"),
        ({"gammas": []}, "gammas"),
        ({"gammas": ["wide"]}, "numbers"),
        ({"groups": [1] * 12}, "one composition or group"),
        ({"groups": [1, 2]}, "each row"),
        ({"groups": [None, *range(11)]}, "no group"),
        ({"method": "fast"}, "method"),
        ({"X": table(12, 30)[0], "method": "exhaustive"}, "guided"),
        ({"X": table(12, 301)[0]}, "up to 300"),
        (dict(zip("Xy", table(6_001, 2), strict=True)), "sample"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(MatsimError, match=cause):
        search_subsets(**{"X": X0, "y": Y0} | arguments)


@pytest.fixture(scope="module")
def eight():
    return search_subsets(*table(30, 8))


def best_of(search, allowed):
    subsets = (set(c) for size in range(1, 9) for c in combinations(range(8), size))
    return max((search.scores[mask_of(s)] for s in subsets if allowed(s)), default=None)


@pytest.mark.parametrize("cut", [0, 0.15, 0.5, 1])
@pytest.mark.parametrize("method", ["average", "complete"])
def test_relevance_equals_a_plain_enumeration(eight, cut, method):
    distances = 1 - np.abs(1 - pdist(eight.problem.X.to_numpy().T, "correlation"))
    labels = fcluster(linkage(distances, method), cut, "distance")
    groups = [set(np.flatnonzero(labels == label)) for label in set(labels)]
    tree = descriptor_tree(eight.problem, cut, method)
    assert len(tree) == 15
    assert {node.mask for node in tree if node.is_group} == set(map(mask_of, groups))
    for own in subgroup_relevance(tree, eight.stored):
        node = set(members(own.node.mask))
        rest = set().union(*(group for group in groups if group & node)) - node
        strong = best_of(eight, lambda s, node=node: not s & node)
        weak = best_of(eight, lambda s, node=node, rest=rest: s & node and not s & rest)
        assert (own.strong and own.strong.score, own.weak.score) == (strong, weak)


def test_sizes_and_costs_equal_a_plain_enumeration(eight):
    for size in range(1, 9):
        expected = best_of(eight, lambda s, size=size: len(s) == size)
        assert eight.stored.answer(Question(size=size)).score == expected
    costs = (9.0, 1.5, 0.0, 2.0, 4.0, 1.0, 0.3, 7.0)
    for tolerance in (0, 0.02, 0.3):
        floor = best_of(eight, lambda s: 3 not in s) - tolerance
        good = [m for m in range(1, 256) if not m & 8 and eight.scores[m] >= floor]
        cheapest = min(good, key=lambda m: (sum(costs[k] for k in members(m)), -eight.scores[m]))
        assert eight.stored.answer(Question(8, costs=costs, tolerance=tolerance)).mask == cheapest
    assert eight.stored.answer(Question(255)) is None


def test_the_guided_search_finds_the_best_and_never_overstates():
    X, y = table(40, 14, seed=3)
    full, guided = search_subsets(X, y), search_subsets(X, y, method="guided")
    assert not guided.exhaustive and len(guided.stored.values) < 0.05 * 2**14
    assert guided.best.score > full.best.score - 0.005
    for model in guided.stored.top(10_000):
        assert model.score == pytest.approx(full.scores[model.mask], abs=1e-12)
    tree = descriptor_tree(full.problem)
    ranks = [ranked_groups(subgroup_relevance(tree, own.stored)) for own in (full, guided)]
    assert [own.node for own in ranks[0]] == [own.node for own in ranks[1]]
    question = Question(without=full.best.mask | 0b1001001)
    further = guided.refined([question], 200).stored.answer(question)
    assert further.score > full.stored.answer(question).score - 0.005


def test_more_descriptors_than_bits_in_a_word():
    X = np.random.default_rng(0).normal(size=(40, 70))
    search = search_subsets(X, X[:, 69] * X[:, 33] + X[:, 69] + X[:, 33], budget=600)
    assert {33, 69} <= set(members(search.best.mask)) and search.best.score > 0.8
    assert search.scores[search.best.mask] == pytest.approx(search.best.score)
    assert not search.stored.answer(Question(without=1 << 69)).mask >> 69


def test_the_result_does_not_depend_on_the_number_of_threads(monkeypatch):
    first = search_subsets(*table(30, 12), method="guided").stored
    monkeypatch.setattr("matsim_core.common.threads.WORKERS", 1)
    second = search_subsets(*table(30, 12), method="guided").stored
    assert np.array_equal(first.masks, second.masks) and np.array_equal(first.values, second.values)


def test_the_nested_score_exposes_a_lucky_subset():
    rng = np.random.default_rng(1)
    search = search_subsets(rng.normal(size=(30, 10)), rng.normal(size=30))
    assert search.best.score > 0.2 and nested_search(search).parity(Question()).r2 < 0


def test_a_nested_prediction_never_sees_its_own_target():
    X, y = table(30, 4)
    changed = y + 500 * (np.arange(30) == 7)
    first, second = (
        nested_search(search_subsets(X, own)).parity(Question()) for own in (y, changed)
    )
    assert first.r2 > 0.5 and first.predicted[7] == second.predicted[7]


def test_a_subsets_predictions_equal_scikit_learns():
    X, y = table(40, 3)
    model = fit_subset(make_problem(X[:30], y[:30]), 0b101, Plan().grid)
    Z = ((X - X[:30].mean(axis=0)) / X[:30].std(axis=0))[:, [0, 2]]
    peer = KernelRidge(model.setting.ridges[0], kernel="rbf", gamma=model.setting.gammas[0] / 2)
    expected = peer.fit(Z[:30], y[:30] - y[:30].mean()).predict(Z[30:]) + y[:30].mean()
    assert model.predict(X[30:]) == pytest.approx(expected)


def test_a_typing_error_tops_the_rows_to_recheck():
    X, y = table(60, 3)
    y[17] += 200
    search = search_subsets(X, y)
    parity = fit_subset(search.problem, search.best.mask, search.plan.grid).left_out()
    assert residual_table(search.problem, parity).index[0] == 17


def test_the_quick_plan_gives_up_subsets_or_rows_only_when_it_must():
    small, wide, long = (make_problem(*table(*size)) for size in ((90, 11), (90, 135), (5_000, 6)))
    assert quick_plan(small) == Plan()
    assert quick_plan(wide).budget and quick_plan(wide).rows is None
    assert quick_plan(long).budget is None and quick_plan(long).rows >= 500


def test_the_simulated_binaries_need_what_was_planted():
    problem = table_problem(load_example("simulated-binaries"))
    named = problem.named(run_search(problem, Plan()).best.mask)
    assert any(name.startswith("C_") for name in named) and "grain size (μm)" not in named


def test_the_papers_structure_group_is_the_most_needed(data):
    frame = read_table(data / "alloys/TC_ReCo_detail_descriptor.csv").frame
    search = search_subsets(frame.loc[:, "C_R":], frame["Tc"])
    needed = ranked_groups(subgroup_relevance(descriptor_tree(search.problem), search.stored))[0]
    assert search.best.score >= 0.97 and needed.strong.score < 0.1
    assert search.problem.named(needed.node.mask) == ["C_R", "C_T", "vol_per_atom"]
    assert table_problem(load_example("rare-earth-cobalt")).X.shape == (60, 11)
