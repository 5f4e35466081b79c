"""The home page, the lessons, and one page's result as another's input."""

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from matsim_core import MatsimError
from matsim_core.alloys.joining import with_more_rows
from matsim_core.examples import lessons
from matsim_core.examples.simulated import heusler_sites, magnets
from matsim_core.relevance.ranking import Question
from matsim_core.xrd.distances import DTW, pattern_distances
from matsim_core.xrd.formulas import formulas_along
from matsim_core.xrd.samples import columns_from_names, likely_composition, likely_unknown
from tests.conftest import ROOT
from tests.pages import DATA, SIMILARITY, control, open_page, paste, settle, text
from tests.test_projects import DESCRIPTORS, EQUATIONS, XRD
from tests.test_xrd_reading import lines

ANGLES = np.linspace(20, 60, 400)
PATTERN = lines(ANGLES, 5 + 100 * np.exp(-((ANGLES - 40) ** 2)), separator=",")


@pytest.mark.parametrize(
    ("name", "content", "title"),
    [
        ("alloys.CSV", magnets(250)[0].to_csv(index=False), "Your table"),
        (
            "plain.txt",
            "load,y\n" + lines(range(1, 31), range(30, 0, -1), separator=","),
            "Your table",
        ),
        ("scan.csv", PATTERN, "Which sample"),
        ("scan.XY", PATTERN, "Which sample"),
        ("sites.csv", heusler_sites(30).to_csv(index=False), "What equation"),
        ("old.matsim", None, "Your project"),
    ],
    ids=lambda value: str(value)[:10],
)
def test_a_file_dropped_at_home_reaches_its_page(name, content, title):
    content = (
        content.encode() if content else (ROOT / "tests/projects/version-1.matsim").read_bytes()
    )
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run()
    settle(app.file_uploader[0].set_value([(name, content, "")]).run())
    assert title in app.title[0].value and (
        name in text(app) or "1 pattern" in text(app) or app.success
    )


def test_each_lesson_teaches_what_it_says():
    slow, fast = (
        lessons.evidence_so_far(lessons.lesson_draws(r), 2, 30).iloc[-1] for r in (0.9, 0.4)
    )
    assert fast.min() > 0.5 > slow.max()
    stored = lessons.two_witnesses(0.1).stored
    radius, volume, both, charge = (stored.answer(Question(m)).score for m in (1, 2, 3, 4))
    assert both < 0.3 < charge < min(radius, volume)
    fitted, new = (own["R²"] for own in lessons.growing_equation(25).scores.values())
    assert fitted.is_monotonic_increasing and new.idxmax() <= 3 and new.iloc[-1] < new.max() - 0.03

    def distances(*change):
        return [
            pattern_distances(lessons.changed_peaks(*change), m, 0.5)[0, 1]
            for m in (DTW, "Euclidean")
        ]

    assert distances(0.3, 0, 1)[0] < 0.05 < 3 < distances(0.3, 0, 1)[1]
    assert distances(0, 0, 2)[0] > 0.5 and distances(0.9, 0, 1)[0] > 1


def test_each_lesson_draws_its_picture():
    app = open_page("pages/7_Learn.py")
    for lesson in ("Shared mechanisms", "Hidden worth", "Overfitting", "Shifted peaks"):
        assert len(settle(app, lesson=lesson).get("plotly_chart")) == 1 and not app.error


def test_a_group_becomes_the_rows_and_says_that_scores_flatter():
    app = open_page(DATA)
    app.session_state["draws"] = 25
    settle(app.switch_page(SIMILARITY))
    size = app.session_state["jobs"]["groups"].value.grouping.member[:, 0].sum()
    settle(control(app.button, "Its equation").click().run())
    run = app.session_state["jobs"]["equations"].value
    assert len(run.problem.y) == size and run.validation.r2.max() > 0.85 and "flatters" in text(app)
    settle(control(settle(app.switch_page(EQUATIONS)).button, "Use all rows").click().run())
    assert "flatters" not in text(app)


def test_the_best_subset_becomes_ersms_descriptors():
    rows = [f"{i % 7},{i * i % 5},{i * 3 % 11},{(i % 7) ** 2}" for i in range(40)]
    app = paste(open_page(DATA), "\n".join(["load,noise,luck,y", *rows]))
    settle(control(settle(app.switch_page(DESCRIPTORS)).button, "on Similarity").click().run())
    assert "1 descriptor. It was chosen by looking" in text(app)
    assert app.session_state["account"].script.count("subset=('load',)") == 1


def test_formulas_are_linear_between_the_standards():
    ends = (0.0, "SmFe11Ti"), (0.5, "Sm0.5Zr0.5Fe11Ti")
    found = formulas_along(np.array([0.1, -0.01, np.nan]), ends)
    assert found == ["Sm0.9Fe11Ti1Zr0.1", "Sm1.01Fe11Ti1", ""]
    with pytest.raises(MatsimError, match="same number of atoms"):
        formulas_along(np.zeros(1), ((0, "FeNi"), (1, "Fe50Co50")))


@pytest.mark.parametrize(("button", "rows"), [("Use them as", 27), ("Add them to", 30)])
def test_compositions_from_patterns_become_rows(button, rows):
    own = "Alloy;Simulated magnetization (T)\nSmFe12;1,5\nSmCo5;1,1\nSm2Co17;1,25"
    app, tab = settle(paste(open_page(DATA), own).switch_page(XRD)), {"xrd view": "Composition"}
    settle(app, **tab)
    app.text_input[1].set_value("Sm0.5Zr0.5Fe11Ti")
    app.text_input[0].set_value("SmFe11Ti")
    control(settle(app, **tab).button, button).click()
    settle(app, **tab)
    active = app.session_state["active"]
    assert len(active.dataset.y) == rows and active.origin.simulated and active.dataset.y.max() < 2
    assert active.cells.source_rows.tolist() == list(range(2, rows + 2))
    assert "27 rows came from XRD" in text(app)
    assert 13 * active.dataset.fractions["Zr"].iloc[rows - 27] == pytest.approx(0.1, abs=0.02)


def test_joined_rows_leave_the_files_row_numbers_and_notes(read):
    table = read("My lab book\n\nAlloy,Tc\nSmCo5,~1000 K\n\nYCo5,980 K\nNdCo5,910 K")
    content, reading = with_more_rows(table, pd.DataFrame({"Formula": ["GdCo5"]}))
    joined = read(content, **reading)
    assert joined.cells.source_rows.tolist() == [4, 6, 7, 8]
    assert list(joined.frame) == ["Formula", "Tc (K)"] and "“~1000 K”" in " ".join(joined.notes)


def test_dates_in_names_are_no_composition_and_the_unknown_is_found():
    names = ["2026-03-11_AK41_FA10", "20260312-101500_AK42_FA30", "13.03.2026 AK43 FA50", "AK44"]
    numbers = columns_from_names(names)
    assert list(numbers) == ["AK in the name", "FA in the name"]
    assert likely_composition(numbers) == "FA in the name"
    assert likely_unknown(pd.Series(names), numbers) == 3
    assert likely_unknown(pd.Series(["a", "Unknown 1", "b", "c"]), numbers) == 1
