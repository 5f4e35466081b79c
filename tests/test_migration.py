"""Projects of format 1 whose simulated tables had been misread. MatSim 0.2.0 wrote the files."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from matsim_core import MatsimError, Pattern, open_project
from matsim_core.common.archive import Part
from matsim_core.project.library import Library
from matsim_core.project.migration import migrated
from matsim_core.ui import autosave
from matsim_core.xrd.sites import Site
from matsim_core.xrd.structure import Structure
from tests.conftest import ROOT
from tests.pages import DATA, answer, control, open_page, settle, text
from tests.test_projects import EQUATIONS, downloads, no_work, opened, saved  # noqa: F401

FOLDER = ROOT / "tests/projects/misread"


def content(name):
    return (FOLDER / f"{name}.matsim").read_bytes()


@pytest.mark.parametrize(
    ("name", "told", "label", "values"),
    [
        ("radium", "taken from Fe, C, Cr and RA", "UTS (MPa)", [600, 632]),
        ("title", "its header", "Tc (°C)", [780.5, 787.5]),
        ("decimal", "1,000 times off", "Ms (T)", [2.1, 2.11, 2.12, 2.13, 2.125]),
        ("hidden-sheet", "its sheet", "Tc", [900, 903]),
    ],
)
def test_a_misread_table_is_read_right_and_the_user_is_told(name, told, label, values):
    with pytest.warns(UserWarning, match=told):
        in_python = open_project(FOLDER / f"{name}.matsim").dataset
    app = opened(content(name))
    assert told in text(app) and told in text(settle(app.switch_page(DATA)))
    for dataset in (in_python, app.session_state["active"].dataset):
        assert dataset.label == label and dataset.y[: len(values)].tolist() == values
        assert "Ra" not in dataset.fractions
    assert told not in text(settle(control(app.button, "Understood").click().run()))


def test_the_results_of_a_misread_table_are_computed_again(no_work):  # noqa: F811
    started = no_work()
    app = settle(opened(content("radium")).switch_page(EQUATIONS))
    assert started and "Ra" not in app.latex[0].value


def test_a_table_that_now_raises_a_question_waits_for_its_answer():
    with (
        pytest.warns(UserWarning, match="two readings"),
        pytest.raises(MatsimError, match="balance="),
    ):
        open_project(FOLDER / "no-balance.matsim").table  # noqa: B018
    app = settle(settle(opened(content("no-balance")).switch_page(EQUATIONS)).switch_page(DATA))
    answer(app, "makes up the rest", "Fe")
    assert app.session_state["active"].dataset.fractions["Fe"][0] == pytest.approx(0.969, abs=1e-3)


def test_an_old_answer_still_holds_and_its_results_stay(no_work, downloads):  # noqa: F811
    started = no_work()
    again = saved(opened(content("plain-columns")), downloads)
    app = settle(settle(opened(again).switch_page(DATA)).switch_page(EQUATIONS))
    assert app.latex and not app.warning and started == []


def test_an_automatic_copy_is_migrated_once(home, monkeypatch):
    shelf = home / "shelf"
    (work := shelf / "0123abcd").mkdir(parents=True)
    find = autosave._shelf
    monkeypatch.setattr(autosave, "_shelf", lambda: find() and shelf)
    (work / "whole.matsim").write_bytes(content("decimal"))
    (work / "about.json").write_text(json.dumps({"titles": ["magnets"], "realm": ""}))
    app = open_page(DATA)
    assert "1,000 times off" in text(app) and app.session_state["active"].dataset.y.max() < 3
    settle(control(app.button, "Understood").click().run())
    autosave._writer.submit(int).result()
    indexes = [zipfile.ZipFile(path).read("matsim.json") for path in work.glob("*.matsim")]
    assert {json.loads(index)["version"] for index in indexes} == {2}
    assert "1,000 times off" not in text(open_page(DATA))


def test_simulated_references_lose_their_k_alpha_2_and_repeated_sites_count_once():
    x = np.linspace(20, 60, 50)
    patterns = [Pattern(name, x, x % 7, 1.540598) for name in ("Fe (simulated)", "sample")]
    sites = tuple(Site("Fe", (k / 2,) * 3, 1.0) for k in (0, 1))
    iron = Structure("iron", (2.87, 2.87, 2.87, 90, 90, 90), "I m -3 m", sites)
    old = Library(structures=(iron,)).plus(patterns)
    parts = migrated({"library": replace(Part.of(old), version=1)})
    new = parts["library"].read(Library)
    assert [pattern.doublet for pattern in new.patterns] == [False, None] and new.key != old.key
    assert new.structures[0].amounts() == {"Fe": 2} and "“iron”" in parts["notices"].record[0]
