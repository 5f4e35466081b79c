from threading import Event

import numpy as np
import pytest

from benchmarks.xrd_cases import CRYSTALS
from matsim_core.ui.xrd import files, stages
from matsim_core.xrd import reading
from tests.pages import control, open_page, settle, text
from tests.test_xrd_reading import X, Y, lines
from tests.test_xrd_structures import cif_text

VIEWS = ["Typical patterns", "Waterfall", "Distances", "Map", "Ternary", "Compare measures"]
TABS = ["Samples", "Prepare", "Identify", "Composition", "Lattice", "Simulate"]


@pytest.fixture
def app():
    return open_page("pages/5_XRD.py")


def show(app, tab, view="Table"):
    return settle(app, **{"xrd view": tab, "cluster view": view})


def drop(app, **files):
    content = [
        (name.replace("_", "."), body.encode(), "text/plain") for name, body in files.items()
    ]
    return settle(app.file_uploader[0].set_value(content).run())


def test_the_example_shows_in_every_view(app):
    assert "27 patterns in 5 clusters, all stable. 100%" in text(app) and "Simulated data" in text(
        app
    )
    for view in [*VIEWS, "DTW alignment"]:
        assert len(show(app, "Clusters", view).get("plotly_chart")) == 3 - (view == "Ternary"), view
    assert "Zr per formula unit = 0.125" in text(show(app, "Identify"))
    found = show(app, "Composition").dataframe[0].value
    assert found["Zr per formula unit"].tolist() == pytest.approx([0.1, 0.4], abs=0.02)
    assert "27 patterns fit well" in text(show(app, "Lattice"))


def test_the_cut_and_the_linkage_compute_no_distance(app, monkeypatch):
    monkeypatch.delattr(stages, "distance_steps")
    control(app.select_slider, "Cut").set_value(3)
    control(app.selectbox, "Linkage").set_value("average")
    assert "in 3 clusters" in text(settle(app))


def test_the_property_weight_comes_with_its_own_score(app):
    settle(control(app.selectbox, "Example").set_value("simulated-ti").run())
    control(app.selectbox, "Weight by").set_value("Simulated magnetization (T)")
    assert "The property alone gives ARI" in text(settle(app))
    assert "degenerate" in text(show(app, "Identify"))
    control(app.selectbox, "Prune").set_value("Simulated formation energy (eV)")
    assert "Pruned:" in text(show(app, "Identify"))


def test_bad_input_is_named_and_nothing_is_lost(app):
    drop(app, notes_txt="hello")
    assert "notes.txt" in text(app) and "27 patterns in" in text(app)
    drop(app, a1_xy=lines(X, Y), flat_xy=lines(X, 0 * Y))
    assert "flat.xy" in text(app) and "Give the wavelength" in text(app)
    control(app.selectbox, "no wavelength").set_value("Cu Kα (1.5406 Å)")
    assert "“a1” is the only pattern" in text(settle(app))
    drop(app, a10_xy=lines(X, Y[::-1]))
    assert "2 patterns in 2 clusters" in text(app)
    for view in VIEWS:
        show(app, "Clusters", view)
    for tab in TABS:
        assert "calculation failed" not in text(show(app, tab))
    show(drop(app, a2_xy=lines(X + 30, Y)), "Clusters")
    assert "Set aside" in text(app) and "2 patterns in 2 clusters" in text(app)
    settle(control(app.toggle, "Use it anyway").set_value(True).run())
    assert "share no range" in text(app) and "“a2”" in text(app)
    assert list(app.session_state["library"].samples.index) == ["a1", "a2", "a10"]


def test_own_cifs_become_a_reference_library(app):
    drop(app, **{f"{name}_cif": cif_text(crystal) for name, crystal in CRYSTALS.items()})
    control(show(app, "Simulate").get("button_group"), "References").set_value(False)
    control(show(app, "Simulate").button, "instead of the example").click()
    library = show(app, "Simulate").session_state["library"]
    assert len(library.patterns) == 4 and "calculated, not measured" in text(app)
    assert library.samples.loc["cubic (simulated)", "Cell volume (Å³)"] == pytest.approx(4.21**3)
    assert "No reference is close" in text(show(app, "Identify"))


def test_preparation_set_on_one_tab_holds_on_the_others(app):
    control(show(app, "Prepare").number_input, "Crop from").set_value(12.0)
    assert "over 12–24°" in text(show(app, "Prepare"))
    show(app, "Clusters")
    assert "over 12–24°" in text(show(app, "Prepare"))
    control(app.text_input, "Exclude").set_value("abc")
    assert "is not a range" in text(show(app, "Prepare"))


def test_the_published_examples(app, data):
    settle(control(app.selectbox, "Example").set_value("fe-ga-pd").run())
    assert "278 patterns in 5 clusters" in text(app)
    assert "278 patterns by composition" in text(show(app, "Clusters", "Ternary"))
    settle(control(app.selectbox, "Example").set_value("perovskites").run())
    assert "mean error 0.01" in text(show(app, "Composition"))
    assert np.isfinite(app.session_state["library"].samples["FAPbI3 share x"]).all()


def test_an_upload_outlives_a_page_switch_and_a_second_upload(app, monkeypatch):
    switched = Event()

    def slow(uploads):
        switched.wait(60)
        yield from reading.reading_steps(uploads)

    monkeypatch.setattr(files, "reading_steps", slow)
    for name in ("a.xy", "b.xy"):
        app.file_uploader[0].set_value([(name, lines(X, Y).encode(), "text/plain")]).run()
    assert control(app.button, "Cancel")
    app.switch_page("pages/1_Data.py").run()
    switched.set()
    settle(app.switch_page("pages/5_XRD.py"))
    assert list(app.session_state["library"].samples.index) == ["a", "b"]


def test_too_many_patterns_are_refused_and_nothing_is_lost(app, monkeypatch):
    monkeypatch.setattr(reading, "MAX_PATTERNS", 1)
    drop(app, a_xy=lines(X, Y), b_xy=lines(X, Y))
    assert "Load fewer at a time" in text(app) and "27 patterns in" in text(app)
