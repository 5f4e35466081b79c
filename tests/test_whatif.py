from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from matsim_core import MatsimError
from matsim_core.alloys.coverage import Coverage
from matsim_core.alloys.dataset import prepare
from matsim_core.alloys.rows import Alloys, Describer
from matsim_core.common.steps import finish
from matsim_core.examples.catalogue import load_example
from matsim_core.similarity.experts.features import Training
from matsim_core.similarity.experts.predictor import fit_predictor
from matsim_core.whatif import sweeps
from matsim_core.whatif.candidates import Limit, Space, from_table, generate, under
from matsim_core.whatif.screening import Goal, pareto_front, screen, suggest
from matsim_core.whatif.summary import Target, rival_text

ELEMENTS = ["Fe", "Co", "Ni", "Cr"]
FREE = tuple(map(Limit, ELEMENTS))


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 0, 10, 25]), st.integers(20, 100)), min_size=4, max_size=4
    ),
    st.integers(1, 4),
    st.sampled_from([None, 10.0, 25.0]),
)
def test_generated_alloys_equal_a_plain_enumeration(bounds, most, step):
    if step:
        rows = [r for r in product(np.arange(0, 101, step), repeat=4) if sum(r) == 100]
    else:
        rows = [100 * np.array(r) / sum(r) for r in product([0, 1], repeat=4) if any(r)]
    expected = {
        tuple(np.round(row, 6))
        for row in rows
        if np.count_nonzero(row) <= most
        and all(low <= x <= high for x, (low, high) in zip(row, bounds, strict=True))
    }
    space = Space(tuple(Limit(e, *b) for e, b in zip(ELEMENTS, bounds, strict=True)), 1, most, step)
    if not expected:
        with pytest.raises(MatsimError, match="No alloy"):
            generate(space)
        return
    fractions, total = generate(space)
    assert total == len(fractions) == len(expected)
    assert set(map(tuple, (100 * fractions).round(6).to_numpy())) == expected


def test_a_sample_of_a_large_space_is_fair_and_within_limits():
    fractions, total = generate(Space(FREE[:3], 1, 3, 0.1), 6_000)
    assert total == 1002 * 1001 / 2 and len(fractions.drop_duplicates()) == 6_000
    # On a uniform triangle, P(x < a) = 1 − (1 − a)².
    for column in fractions.to_numpy().T:
        assert chisquare(np.histogram(1 - (1 - column) ** 2, 5)[0]).pvalue > 0.001
    many = tuple(Limit(f"E{k}", 0, 20) for k in range(40))
    fractions, total = generate(Space(many, 6, 10, 0.5), 500)
    assert (
        total > 1e20 and np.allclose(fractions.sum(axis=1), 1) and fractions.max(axis=None) <= 0.2
    )


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=30))
def test_the_pareto_front_is_what_nothing_beats(pairs):
    unbeaten = {
        p for p in pairs if not any(q != p and q[0] >= p[0] and q[1] >= p[1] for q in pairs)
    }
    front = pareto_front(*np.array(pairs, float).T)
    assert [pairs[row] for row in front] == sorted(unbeaten, reverse=True)


@given(st.lists(st.integers(0, 50), min_size=2, max_size=4), st.floats(0, 100))
def test_a_slider_keeps_the_sum_and_the_others_ratios(amounts, share):
    moved = sweeps.with_share(dict(zip(ELEMENTS, amounts, strict=False)), "Fe", share)
    assert sum(moved.values()) == pytest.approx(100) and moved["Fe"] == share
    if len(amounts) > 2:
        assert moved["Co"] * amounts[2] == pytest.approx(moved["Ni"] * amounts[1])


@pytest.fixture(scope="module")
def predictor():
    """A peak of 100 at Fe50Co30Ni20, which no known alloy is near."""
    fractions = generate(Space(FREE, 1, 4, 10.0))[0]
    y = 100 - 90 * ((fractions - [0.5, 0.3, 0.2, 0]) ** 2).sum(axis=1).to_numpy() ** 0.9 / 2
    rows = np.flatnonzero(y < 97)[::6]
    known = Alloys(fractions, fractions[[]]).rows(rows)
    return fit_predictor(Training(known, y[rows], Describer.of(known, "fractions", ())))


def test_a_substitution_changes_two_elements_and_finds_its_known_alloys(predictor):
    base = predictor.training.alloys.rows([predictor.training.alloys.fractions["Co"].argmax()])
    series = sweeps.substitution(base, "Co", "Mn").fractions
    assert np.allclose(series.sum(axis=1), 1) and series["Fe"].nunique() == 1
    assert series["Mn"].iloc[[0, -1]].tolist() == [0, base.fractions["Co"][0]]
    known = predictor.training.alloys.fractions
    same = np.isclose(known[["Fe", "Cr"]], base.fractions[["Fe", "Cr"]]).all(axis=1)
    rows, _ = sweeps.known_in_mix(predictor.coverage, base, ["Co", "Ni"])
    assert rows.tolist() == np.flatnonzero(same).tolist()


@pytest.mark.parametrize(
    ("goal", "low", "high"),
    [(Goal("high"), 96, 101), (Goal("low"), 0, 60), (Goal("wanted", 80), 78, 82)],
)
def test_ranking_and_suggestions_follow_the_goal(predictor, goal, low, high):
    base = predictor.training.alloys.rows([0])
    screened = finish(screen(predictor, under(generate(Space(FREE, 1, 4, 10.0))[0], base)))
    assert low < screened.forecast.value[screened.ranking(goal)[0]] < high
    rows = [own.row for own in suggest(predictor, screened, goal, 4)]
    batch = screened.alloys.rows(rows)
    assert low < screened.forecast.value[rows[0]] < high
    assert len(set(rows)) == 4 and predictor.coverage.distances(batch).min() > 0.05


def test_a_batch_is_more_varied_than_the_top_of_the_ranking(predictor):
    fine = under(generate(Space(FREE, 1, 4, 2.0))[0], predictor.training.alloys.rows([0]))
    screened = finish(screen(predictor, fine))
    batch = [own.row for own in suggest(predictor, screened, Goal())]
    spreads = [fine.fractions.iloc[r].std().sum() for r in (batch, screened.ranking(Goal())[:5])]
    assert spreads[0] > 2 * spreads[1]
    known = finish(screen(predictor, predictor.training.alloys))
    assert suggest(predictor, known, Goal()) == []


def test_uploaded_candidates_keep_their_conditions_or_take_the_pages(read):
    base = Alloys.one({"Fe": 1}, {"Anneal (K)": 700.0, "Route": "cast"})
    table = read("Formula;ANNEAL (K)\nFeCo;650,5\nFeXx;600\nNi3Al;\nFe3Si;800")
    found = from_table(table, base, {"Anneal (K)": "K"})
    assert found.names == ("FeCo", "Fe3Si") and found.left_out["Row"].tolist() == [3, 4]
    assert found.alloys.conditions.to_numpy().tolist() == [[650.5, "cast"], [800, "cast"]]
    assert len(from_table(read("Fe50Ni50\nFe60Ni40\nFe70Ni30"), base).names) == 3
    with pytest.raises(MatsimError, match="is an alloy"):
        from_table(read("Fe50Ni50\nFe60Ni40\nFe70Ni30", header=1), base)
    with pytest.raises(MatsimError, match="no composition"):
        from_table(read("a,b2\n1,2\n3,4"), base)


def test_a_describer_repeats_the_datasets_descriptors_for_any_one_row():
    for example in ("simulated-binaries", "simulated-magnets", "simulated-three"):
        dataset = load_example(example)
        alone = Describer.for_dataset(dataset).describe(Alloys.of(dataset).rows([7])).frame
        expected = dataset.descriptors.frame.iloc[[7]].reset_index(drop=True)
        pd.testing.assert_frame_equal(alone, expected)


def test_disagreement_is_pointed_out(predictor):
    forecast, target = predictor.predict(predictor.training.alloys.rows([3])), Target("y", "K")
    assert "disagree" not in rival_text({"The equation": forecast.value[0]}, forecast, target)
    assert "the equation lies outside" in rival_text({"The equation": 500.0}, forecast, target)


def test_of_equally_near_alloys_the_same_stoichiometry_leads(read):
    dataset = prepare(read("Formula,y\nEr2Co17,1\nHo2Co17,2\nHoCo5,3\nSmFe5,4\nSmCo3,5"))
    known = Training.of(dataset)
    nearest = Coverage(known.describer, known.alloys).nearest(Alloys.one({"Sm": 1, "Co": 5}, {}), 2)
    assert [dataset.names[row] for row in nearest] == ["SmCo3", "HoCo5"]
