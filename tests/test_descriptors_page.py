import io

import pytest

from matsim_core import search_subsets
from matsim_core.examples.catalogue import load_example
from matsim_core.figures.style import tick_names
from matsim_core.relevance.ranking import Question
from matsim_core.relevance.saved import SavedSearch, write_search
from matsim_core.relevance.summary import r2_text
from tests.pages import DATA, control, open_page, paste, settle, text
from tests.test_relevance import table

DESCRIPTORS = "pages/3_Descriptors.py"
TABS = [
    "I can't measure this one",
    "Best of each size",
    "Top models",
    "Correlations",
    "Any subset, and rows to recheck",
]


@pytest.fixture(scope="module")
def expected():
    dataset = load_example("simulated-binaries")
    return search_subsets(dataset.descriptors, dataset.y, groups=dataset.composition_id)


def test_it_opens_on_the_example_with_the_apis_scores(expected):
    app = open_page(DESCRIPTORS)
    assert f"R² is {r2_text(expected.best.score)}" in text(app) and "Simulated" in text(app)
    optimistic, nested = (float(metric.value) for metric in app.metric[:2])
    assert optimistic == round(expected.best.score, 3) and 0.8 < nested < optimistic
    for tab in TABS:
        assert not settle(app, **{"descriptor view": tab}).error


def test_nodes_cuts_and_ticks_are_answered_from_the_stored_scores(expected):
    app = open_page(DESCRIPTORS)
    job = app.session_state["jobs"]["subsets"].job
    without = r2_text(expected.stored.answer(Question(without=1)).score)
    control(app.selectbox, "Node").select("Z_T").run()
    assert f"Without Z_T, the best R² is {without}" in text(app)
    control(app.slider, "Cut").set_value(0.0).run()
    control(app.multiselect, "can't measure").set_value([0]).run()
    assert f"remaining R² is {without}" in text(app)
    control(app.segmented_control, "Show").set_value("Cheapest good model").run()
    assert "The cheapest good model costs" in text(app)
    assert app.session_state["jobs"]["subsets"].job is job and not app.exception


def test_a_longer_search_shows_its_time_first_and_keeps_a_checkpoint(home):
    app = settle(open_page(DESCRIPTORS), **{"search options": True})
    control(app.multiselect, "γ").set_value([10.0])
    settle(app, **{"search options": True})
    assert "About 1 s" in text(app) and not (home / "checkpoints").exists()
    settle(control(app.button, "Start").click().run())
    assert "at 4 kernel settings" in text(app) and len(list(home.glob("checkpoints/*"))) == 1


def test_it_opens_a_result_from_the_terminal(tmp_path, monkeypatch):
    search, file = search_subsets(*table(25, 4)), io.BytesIO()
    write_search(file, SavedSearch("My run", "", False, search.problem, search.plan, search.stored))
    (tmp_path / "run.matsim-search").write_bytes(file.getvalue())
    monkeypatch.setenv("MATSIM_OPEN", str(tmp_path / "run.matsim-search"))
    app = open_page(DESCRIPTORS)
    assert "My run" in text(app) and r2_text(search.best.score) in text(app)
    assert "subsets" not in app.session_state["jobs"]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (["x,flat,y", *(f"{i % 7 * 1.5},5,{i * i % 11}" for i in range(10))], "not used: flat"),
        (["load,<i>size</i> $x$,y", "1,9.5,2", "2,4,3", "4,1,1"], "on 3 rows"),
        (["Formula,y", *(f"Fe{i % 9 + 1}NiAl{i % 4},{i % 5}" for i in range(40))], "lower bound"),
    ],
)
def test_awkward_tables_work_in_every_view(rows, said, monkeypatch):
    for budget in ("plan._QUICK", "validation._NESTED_COST"):
        monkeypatch.setattr(f"matsim_core.relevance.{budget}", 0.3)
    app = settle(paste(open_page(DATA), "\n".join(rows)).switch_page(DESCRIPTORS))
    assert said in text(app)
    control(app.slider, "Cut").set_value(0.9)
    for tab in TABS:
        assert not settle(app, **{"descriptor view": tab}).error


def test_the_long_descriptor_names_stay_apart_when_cut():
    names = list(load_example("simulated-magnets").descriptors.frame)
    cut = tick_names(names, 40)["ticktext"]
    assert len(set(cut)) == len(names) == 135 and max(map(len, cut)) <= 40
