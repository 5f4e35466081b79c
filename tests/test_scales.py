"""Quantities on scales of their own: traces, grain sizes and lattice constants. All simulated."""

import re

import numpy as np
import pandas as pd
import pytest

from matsim_core import HDERegressor, MixtureOfExperts, parse_formula
from matsim_core.alloys.coverage import OUTSIDE, Coverage
from matsim_core.alloys.rows import Alloys, Describer
from matsim_core.common.words import plus_minus, span
from matsim_core.hde.equation import Equation, Step
from matsim_core.hde.export import to_html, to_latex
from matsim_core.hde.rounding import for_print
from matsim_core.project.report import Block, Section, View, report_html
from matsim_core.ui.widgets import rounded
from matsim_core.whatif.summary import Target
from tests.pages import DATA, control, open_page, paste, settle, text
from tests.test_whatif_page import VIEW, WHAT_IF, numbers

SCREEN = {VIEW: "Screen and suggest"}


def steels(count, seed):
    rng = np.random.default_rng(seed)
    percent = pd.DataFrame(rng.uniform([0.1, 0.3, 0], [0.5, 2, 0.01], (count, 3)))
    percent = percent.set_axis(["C", "Mn", "B"], axis=1).assign(Fe=100 - percent.sum(axis=1))
    return percent, 120 + 400 * percent["C"] + 15 * percent["Mn"] + rng.normal(0, 3, count)


def test_an_element_is_judged_on_its_own_range():
    percent, hardness = steels(60, seed=0)
    model = MixtureOfExperts().fit(percent, hardness)
    coverage = model.predictor_.coverage

    def reasons(formula):
        return " ".join(coverage.reasons(Alloys.one(parse_formula(formula), {})))

    assert "at.% C." in reasons("Fe97.5C1.5Mn1") and "at.% C." in reasons("Fe99Mn1")
    assert "at.% B." in reasons("Fe98.65C0.3Mn1B0.05") and not reasons("Fe98.7C0.3Mn1")
    low, high = model.predict_interval(pd.DataFrame({"Fe": [97.5, 98.7], "C": [1.5, 0.3], "Mn": 1}))
    assert low[0] < 120 + 400 * 1.5 + 15 < high[0] and high[1] - low[1] < 25
    fresh = Alloys(steels(300, seed=1)[0] / 100, pd.DataFrame(index=range(300)))
    assert (coverage.novelty(fresh, coverage.distances(fresh)) > OUTSIDE).mean() < 0.03


@pytest.mark.parametrize("spread", [np.linspace, np.geomspace])
def test_a_condition_is_judged_on_its_own_scale(spread):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"d": spread(2, 80, 60), "porosity": rng.uniform(0.02, 3, 60)})
    model = MixtureOfExperts().fit(X, 90 + 600 * X["d"] ** -0.5 + rng.normal(0, 3, 60))
    asked = pd.DataFrame({"d": [0.4, 1.95, 20, 20], "porosity": [1, 1, 1, 0]})
    coverage = model.predictor_.coverage
    reasons = [coverage.reasons(Alloys.one({}, row.to_dict())) for _, row in asked.iterrows()]
    assert reasons[:3] == [["In the known rows, d is 2–80."], [], []]
    low, high = model.predict_interval(asked)
    assert low[0] < 90 + 600 * 0.4**-0.5 < high[0]
    # Leaving the range of a column that does not matter costs less.
    assert high[3] - low[3] < (high[0] - low[0]) / 3


def test_a_share_that_never_varies_may_be_rounded():
    formulas = [parse_formula(f"SmFe{12 - x}Co{x}") for x in range(1, 9)]
    known = Alloys.join([Alloys.one(amounts, {}) for amounts in formulas])
    coverage = Coverage(Describer.of(known, "fractions", ()), known)
    assert not coverage.reasons(Alloys.one(parse_formula("Sm7.7Fe60Co32.3"), {}))
    assert "7.69 at.% Sm" in coverage.reasons(Alloys.one(parse_formula("Sm8.5Fe60Co31.5"), {}))[0]


def test_digits_follow_the_error():
    assert plus_minus(2.87, 0.00123) == "2.8700 ± 0.0012"
    assert plus_minus(-12345.678, 2.1) == "−12,345.7 ± 2.1"
    assert plus_minus(1.234567e-6, 2e-10) == "1.23457e-06 ± 2e-10"
    assert plus_minus(1149.3, 260) == "1,150 ± 260" and plus_minus(0.5, np.nan) == "0.5"
    assert span(1810.2, 1812.9, "K") == "1,810.2–1,812.9 K" and span(3, 3, "K") == "3 K"
    ends = np.log10([[2.86812], [2.87034]])
    assert Target("a", "Å", logarithm=True).range_text(*ends) == "2.8681–2.8703 Å"


def test_tables_and_the_report_tell_close_values_apart():
    close = pd.DataFrame({"a": [10.00012, 10.00034, 10.00051], "Tc": [310.123, 650.456, 990.789]})
    assert rounded(close).iloc[0].tolist() == [10.00012, 310.1]
    fit = pd.DataFrame({"a": [4.1567812, 5.4], "± a": [1.234e-5, 3e-5]})
    view = View({"close": Block("", table=close), "fit": Block("", table=fit)})
    html = report_html([Section("Page", views={"": view})])
    assert ">10.00034<" in html and ">4.156781<" in html and ">1.2e-05<" in html


def test_a_printed_equation_gives_the_models_values_also_where_terms_cancel():
    X = pd.DataFrame({"u": np.linspace(1, 2, 50), "v": np.linspace(3, 1, 50) ** 2})
    steps = Step("u", 0.0123456, None, None, 0), Step("v", 0.0111111, -0.7654321, 1, 0)
    equation = Equation((*steps, Step("u", 1.98765, 0.00123456, 0, 0)), -1234.5678, 5432.1098)
    y = equation.values(X) + 0.1 * (-1) ** np.arange(50)
    printed = for_print(equation, X, y)
    assert np.abs(printed.values(X) - equation.values(X)).max() <= 0.005
    assert len(to_html(printed, "y")) < len(to_html(equation, "y"))


def test_an_exact_law_is_printed_without_its_rounding_noise():
    X = pd.DataFrame({"x": np.linspace(1, 5, 30)})
    model = HDERegressor(generations=1).fit(X, y := 2 + 3 * X["x"])
    assert r"&= 2 + 3\,\text{x} " in to_latex(for_print(model.equation_, X, y))


@pytest.fixture
def lattice_app():
    rng = np.random.default_rng(0)
    nickel, annealed = rng.integers(5, 30, 40), rng.choice([573, 673, 873, 1073], 40)
    a = 2.8664 + 2e-4 * nickel + 2e-6 * annealed + rng.normal(0, 1e-4, 40)
    formulas = [f"Fe{100 - x}Ni{x}" for x in nickel]
    frame = pd.DataFrame({"Formula": formulas, "Annealing (K)": annealed, "a (Å)": a.round(5)})
    app = paste(open_page(DATA), frame.to_csv(index=False))
    settle(control(app.selectbox, "Target").select("a (Å)").run())
    return settle(control(app.multiselect, "Conditions").set_value(["Annealing (K)"]).run())


def test_the_pages_show_a_lattice_constant_to_its_error(lattice_app):
    app = lattice_app
    assert re.search(r"spans 2\.86\d+–2\.87\d+ Å", text(app))
    settle(app.switch_page(WHAT_IF))
    control(app.number_input, "Annealing").set_value(800.0)
    settle(control(app.number_input, "Ni (at.%)").set_value(12.25).run())
    value, low, high = map(float, re.findall(r"[\d.]+", " ".join(numbers(app))))
    assert low < value < high and value == pytest.approx(2.8664 + 0.00245 + 0.0016, abs=3e-4)
    assert app.text_input(key="what-if formula").value == "Fe87.75Ni12.25"
    assert re.search(r"\(90%: 2\.87\d\d+–2\.87\d\d+ Å\)", text(settle(app, **SCREEN)))

    settle(app.switch_page("pages/4_Equations.py"))
    run = app.session_state["jobs"]["equations"].value
    printed, X = run.printed(run.default), run.problem.X
    assert f"&= {printed.offset} " in app.latex[0].value
    misses = printed.values(X) - run.equation(run.default).values(X)
    assert np.abs(misses).max() < 1e-5


def test_a_typed_condition_is_stored_as_typed(lattice_app):
    adding = {VIEW: "Add a measurement"}
    app = settle(settle(lattice_app.switch_page(WHAT_IF)), **adding)
    assert control(app.number_input, "Annealing").value in (573, 673, 873, 1073)
    control(app.slider, "Annealing").set_value(700.0)
    assert control(settle(app, **adding).number_input, "Annealing").value == 700
    control(app.number_input, "Annealing").set_value(1523.15)  # past the slider's end
    settle(app, **adding).number_input(key="measured value").set_value(2.87123)
    control(app.button, "Add it").click()
    stored = settle(app, **adding).dataframe[-1].value
    assert stored.iloc[0, 1:].tolist() == [1523.15, 2.87123]


def test_the_ends_of_a_series_can_be_typed():
    tab = {"xrd view": "Simulate"}
    app = settle(open_page("pages/5_XRD.py"), **tab)
    control(app.number_input, "Last share").set_value(0.33)
    settle(settle(app, **tab), **{"xrd view": "Prepare"})
    control(settle(app, **tab).button, "instead of the example").click()
    assert settle(app, **tab).session_state["library"].patterns[-1].name.count("Zr 0.33 ")
