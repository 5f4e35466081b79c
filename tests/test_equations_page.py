import pytest

from matsim_core import HDERegressor
from tests.pages import DATA, control, open_page, paste, settle, text
from tests.test_hde import SITES

EQUATIONS = "pages/4_Equations.py"
TABS = ["Surface", "Choices across folds", "Second target and offset", "Export"]


@pytest.fixture
def app():
    return open_page(EQUATIONS)


def run(app):
    return app.session_state["jobs"]["equations"].value


def test_it_opens_on_the_simulated_law_as_the_api_finds_it(app):
    assert "Generation 3: cross-validated R² 0.98" in text(app) and "Power law" in text(app)
    assert all(rf"M_\mathrm{{{element}}}" in app.latex[0].value for element in ("Fe", "Mn", "Co"))
    problem = run(app).problem
    assert HDERegressor(refit=True).fit(problem.X, problem.y, problem.groups).equation_ == run(
        app
    ).equation(3)
    for tab in TABS:
        assert not settle(app, **{"equation view": tab}).error
    assert len(app.code) == 3


def test_the_slider_searches_nothing_and_the_runner_up_searches_on(app):
    before = run(app)
    settle(control(app.select_slider, "Generation").set_value(2).run())
    assert run(app) is before and "Generation 2:" in text(app)
    settle(control(app.button, "runner-up").click().run())
    first, second = run(app).generations[:2]
    assert (
        first.equation == before.equation(1)
        and second.descriptor != before.generations[1].descriptor
    )
    assert "flatter" in text(app)
    settle(control(app.button, "Undo").click().run())
    assert run(app).equation(2) == before.equation(2)


def test_an_amplitude_as_the_target_and_a_bad_site_table(app):
    settle(control(app.selectbox, "Target").set_value("M_Mn (μB/Å³)").run())
    assert r"d_\mathrm{Mn}" in app.latex[0].value
    settle(
        app.file_uploader[0]
        .set_value(("s.csv", SITES.replace("Mn", "Mx").encode(), "text/csv"))
        .run()
    )
    assert "240 compounds" in text(app)


@pytest.mark.parametrize(
    "rows",
    [
        ["1/r,50% Fe_x,lambda,y", *(f"{i % 7 - 3},{i % 4}e-30,5,{i * i % 11}" for i in range(10))],
        ["Formula,y,Ms", *(f"Fe{i}Ni{'Al' * (i % 3 == 0)},{i % 5},{i * i}" for i in range(1, 31))],
    ],
)
def test_the_data_pages_table_works_in_every_view(rows):
    app = settle(paste(open_page(DATA), "\n".join(rows)).switch_page(EQUATIONS))
    for tab in TABS:
        assert not settle(app, **{"equation view": tab}).error and app.latex


def test_a_term_that_rests_on_one_row_is_pointed_out():
    rows = [f"{1 + i % 7},{int(i == 3)},{(1 + i % 7) ** 2 + 90 * (i == 3)}" for i in range(30)]
    app = paste(open_page(DATA), "\n".join(["load,rare,y", *rows]))
    settle(
        control(settle(app.switch_page(EQUATIONS)).select_slider, "Generation").set_value(2).run()
    )
    assert "Too few rows bear on rare (1 row)" in text(app)
