import re

import pytest

from matsim_core import MixtureOfExperts
from matsim_core.examples.simulated import magnets
from tests.pages import DATA, control, open_page, paste, settle, text

WHAT_IF, VIEW = "pages/6_What_if.py", "what-if view"
ANNEALED = ["Formula,Annealing temperature (K),Route,Hardness (HV),Ms (T)"] + [
    f"Fe{90 - 2 * i}Ni{10 + 2 * i},{600 + i * 37 % 300},{['cast', 'spun'][i % 2]},"
    f"{200 + 9 * i},{2 - i / 20}"
    for i in range(24)
]


def numbers(app):
    return [re.sub(r"[\\,]", "", metric.value) for metric in app.metric]


def typed(app, formula, **tabs):
    return settle(app.text_input(key="what-if formula").set_value(formula).run(), **tabs)


def with_table(rows):
    return settle(paste(open_page(DATA), "\n".join(rows)).switch_page(WHAT_IF))


def test_it_shows_both_outcomes_as_the_api_gives_them():
    app = typed(open_page(WHAT_IF), "Fe50Co25Ni15Cr10")
    frame = magnets()[0]
    model = MixtureOfExperts().fit(frame["Formula"], frame["Simulated Tc (K)"])
    forecast = model.forecast(["Fe50Co25Ni15Cr10"])
    outcomes = [forecast.only(k).value[0] for k in (0, 1)]
    assert sorted(numbers(app)[:2]) == sorted(f"{value:.0f} K" for value in outcomes)
    assert outcomes == pytest.approx([910, 350], abs=30) and "not their average" in text(app)


def test_sliders_keep_the_sum_and_a_bad_formula_keeps_the_prediction():
    app = typed(open_page(WHAT_IF), "Fe2CoNi")
    job = app.session_state["jobs"]["experts"].job
    app.slider(key="share Fe").set_value(20.0).run()
    assert app.text_input(key="what-if formula").value == "Fe20Co40Ni40"
    before = numbers(app)
    typed(app, "Fe20Xx80")
    assert "Xx" in app.error[0].value and numbers(app) == before
    assert "No known alloy holds Pt" in text(typed(app, "FePt")) and not app.error
    assert app.session_state["jobs"]["experts"].job is job


def test_every_view_works_with_conditions_and_a_second_target():
    app = paste(open_page(DATA), "\n".join(ANNEALED))
    settle(
        control(app.multiselect, "Conditions")
        .set_value(["Annealing temperature (K)", "Route"])
        .run()
    )
    settle(app.switch_page(WHAT_IF))
    assert control(app.slider, "Annealing") and control(app.selectbox, "Route")
    for tab in ("Substitute", "Three elements", "Vary a condition", "How good is it?"):
        assert not settle(app, **{VIEW: tab}).error
    assert "90% intervals held" in text(app)
    screen = {VIEW: "Screen and suggest"}
    control(settle(app, **screen).selectbox, "second target").select("Ms (T)")
    assert "Make these next" in text(settle(app, **screen)) and "The front holds" in text(app)
    control(app.segmented_control, "Candidates").set_value("Upload")
    file = ("mine.csv", b"Formula\nFe61Ni39\nFe81Ni19\nFeQq", "text/csv")
    settle(app, **screen).file_uploader[0].set_value(file)
    assert "1 row left out" in text(settle(app, **screen)) and "1. **Fe61Ni39" in text(app)


def test_a_measurement_moves_the_prediction_and_can_be_removed():
    tab = {VIEW: "Add a measurement"}
    app = typed(with_table(ANNEALED), "Fe50Co50", **tab)
    before = numbers(app)
    app.number_input(key="measured value").set_value(900.0)
    control(app.button, "Add it").click()
    assert float(numbers(settle(app, **tab))[0].split()[0]) > 600 and "No known" not in text(app)
    control(app.button, "Remove").click()
    assert numbers(settle(app, **tab)) == before


def test_the_other_pages_models_predict_beside_it():
    rows = [
        "x1,x2,y",
        *(f"{i % 6 + 1},{i // 6 + 1},{10 * (i % 6 + 1) + i // 6}" for i in range(30)),
    ]
    app = paste(open_page(DATA), "\n".join(rows))
    for page in ("pages/3_Descriptors.py", "pages/4_Equations.py", WHAT_IF):
        settle(app.switch_page(page))
    control(app.slider, "x1").set_value(3.0)
    control(app.slider, "x2").set_value(3.0).run()
    found = re.search(r"The equation: ([\d.]+)\. The best subset: ([\d.]+)\.", text(app))
    assert [*map(float, found.groups()), float(numbers(app)[0])] == pytest.approx([32] * 3, abs=0.5)
    assert not settle(app, **{VIEW: "Screen and suggest"}).error and "No. 1" in text(app)


def test_for_one_alloy_it_suggests_a_treatment():
    rows = [f"Fe50Co50,{500 + 20 * i},{400 - (i - 12.5) ** 2}" for i in range(20)]
    app = paste(open_page(DATA), "\n".join(["Formula,Anneal (K),Hardness (HV)", *rows]))
    settle(control(app.multiselect, "Conditions").set_value(["Anneal (K)"]).run())
    settle(settle(app.switch_page(WHAT_IF)), **{VIEW: "Screen and suggest"})
    assert app.dataframe[-1].value["Anneal (K)"][1] == pytest.approx(750, abs=12)
