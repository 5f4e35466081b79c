import json

import numpy as np
import pandas as pd
import pytest

from matsim_core import ERSM
from matsim_core.figures.samples import sample_figure
from matsim_core.figures.style import MAX_VECTOR_POINTS, as_vectors, with_marks_on_top
from matsim_core.similarity.sources import SourceFitter
from tests.pages import DATA, SIMILARITY, control, open_page, paste, settle, text

TABS = ["Do the groups differ?", "Trends", "Two properties", "Elements", "Element pairs"]
TABS += ["Hold out an element"]


@pytest.fixture
def app():
    return open_page(SIMILARITY)


def analysis(app):
    return app.session_state["jobs"]["groups"].value


def traces(app, chart):
    return json.loads(app.get("plotly_chart")[chart].proto.spec)["data"]


def test_it_opens_on_two_settled_groups_equal_to_the_apis(app):
    assert "2 different rules" in text(app) and "Settled after 200 draws" in text(app)
    dataset = app.session_state["active"].dataset
    model = ERSM().fit(dataset.fractions, dataset.y)
    assert analysis(app).grouping.labels.tolist() == model.labels_.tolist()


def test_alpha_refits_nothing(app, monkeypatch):
    before = analysis(app)
    monkeypatch.delattr(SourceFitter, "fit_draw")
    app.slider(key="alpha").set_value(0.5).run()
    assert "α = 0.5" in json.dumps(
        json.loads(app.get("plotly_chart")[0].proto.spec), ensure_ascii=False
    )
    after = analysis(settle(app))
    assert not app.error and after.rule.alpha == 0.5
    assert after.drawn.sources is before.drawn.sources


def test_more_draws_keep_the_earlier_ones(app, monkeypatch):
    app.number_input(key="seed").set_value(77)
    settle(app.select_slider(key="draws").set_value(5).run())
    assert "Not settled" in text(app)
    calls, fit_draw = [], SourceFitter.fit_draw
    monkeypatch.setattr(SourceFitter, "fit_draw", lambda *a: calls.append(1) or fit_draw(*a))
    settle(app.select_slider(key="draws").set_value(25).run())
    assert (len(calls), analysis(app).drawn.sources.n_draws) == (20, 25)


def test_a_selection_shows_in_the_map_and_a_pair_shows_its_evidence(app):
    app.button(key="select -1").click().run()
    outliers = len(analysis(app).grouping.outliers)
    assert f"Clear {outliers} selected" in [button.label for button in app.sidebar.button]
    assert traces(app, 1)[-1]["showlegend"]
    app.session_state["selected rows"] = (3, 8)
    names = app.session_state["active"].dataset.names
    assert all(part in text(app.run()) for part in (names[3], names[8], "evidence against"))


def test_each_check_draws_a_figure(app):
    for tab in TABS:
        assert len(settle(app, check=tab).get("plotly_chart")) == 3 and not app.error, tab


@pytest.mark.parametrize(
    "rows",
    [
        ["x,y", *(f"{i % 7}.5,{i * i % 11}" for i in range(10))],
        ["Formula,y", *(f"Fe{1 + i % 2}Co,{i % 3}" for i in range(12))],
        [
            "Formula,Name,Group",
            *(f"Fe{i}Ni{'Al' * (i % 3 == 0)},<b>$a$,{i % 5}" for i in range(1, 31)),
        ],
    ],
)
def test_small_and_odd_tables_work_in_every_view(rows):
    app = paste(open_page(DATA), "\n".join(rows))
    settle(app.switch_page(SIMILARITY))
    assert len(app.get("plotly_chart")) == 2
    control(app.get("button_group"), "Source kind").set_value("gp")
    app.select_slider(key="draws").set_value(5)
    for tab in TABS[: 3 if rows[0] == "x,y" else None]:
        assert "calculation failed" not in text(settle(app, check=tab))


def test_a_large_cloud_keeps_its_rings_on_top_and_can_become_vectors():
    x = pd.Series(np.arange(MAX_VECTOR_POINTS + 1.0), name="x")
    figure = with_marks_on_top(sample_figure(x, x, x.astype(str), selected=x.to_numpy() < 2))
    assert [(own.type, len(own.x)) for own in figure.data] == [
        ("scattergl", len(x)),
        ("scattergl", 2),
    ]
    assert {own.type for own in as_vectors(figure).data} == {"scatter"}
