"""Seeing and overruling how files are read, on the XRD page. The patterns are simulated."""

import io

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from matsim_core import PatternReading
from matsim_core.project.file import PROJECT
from matsim_core.project.library import USE, WAVELENGTH, Library
from matsim_core.xrd.reading import read_files
from tests.pages import control, open_page, settle, text
from tests.test_pattern_text import CURVE, ERRORS, X, Y, Z, csv
from tests.test_xrd_page import drop
from tests.test_xrd_reading import lines

OPEN = {"files open": True}


@pytest.fixture
def app():
    return open_page("pages/5_XRD.py")


def library_of(app):
    return app.session_state["library"]


def click(app, label, **open_parts):
    control(app.button, label).click()
    settle(app, **open_parts)
    return settle(app, **open_parts)


def loaded(**files):
    batch = read_files([(name.replace("_", "."), body.encode()) for name, body in files.items()])
    return Library().plus_files(batch.files)


def again(library, **fields):
    first = library.files[0]
    return library.read_again({first.number: first.read(PatternReading(**fields))})


def saved(library):
    PROJECT.write(file := io.BytesIO(), {"library": library})
    return PROJECT.read(file, "file", None)["library"].read(Library)


def test_typed_values_follow_their_pattern_through_any_reading():
    library = loaded(a_csv="lambda 1.5406\n" + csv("2theta,A,B", X, Y, Z), b_xy=lines(X, Y))
    library.samples["x"], library.samples["Phase"] = (
        [0.1, 0.2, 0.3],
        pd.array(["α", "β", None], "str"),
    )
    library.samples.loc["B", [USE, WAVELENGTH]] = False, 1.789
    before = library.samples.copy()

    alone = saved(again(library, intensity_columns="B"))
    assert alone.samples.loc["a"].tolist() == [False, 1.789, 0.2, "β"]
    assert alone.samples.loc["b", "x"] == 0.3 and alone.key != library.key
    back = again(alone)
    pd.testing.assert_frame_equal(back.samples, before)
    assert back.key == library.key

    refused = saved(again(library, separator=";"))
    assert list(refused.samples.index) == ["b"] and refused.files[0].problem
    pd.testing.assert_frame_equal(again(refused).samples, before)
    assert again(library, wavelength=0.7).samples[WAVELENGTH].tolist()[:2] == [0.7, 0.7]


def test_the_only_file_can_lose_its_pattern_and_get_it_back():
    library = loaded(a_xy=lines(X, Y))
    library.samples["x"] = 0.5
    refused = saved(again(library, separator=";"))
    assert not refused.patterns and again(refused).samples["x"].tolist() == [0.5]


def test_one_answer_serves_files_alike_and_is_offered_for_the_next(app):
    drop(app, a_csv=csv("2theta,P,Q2", X, Y, ERRORS), b_csv=csv("2theta,P,Q2", X, Z, np.sqrt(Z)))
    assert "is the square root of column 2 “P”" in text(app) and "1 more file" in text(app)
    assert "27 patterns in" in text(app) and "intensity_columns" not in text(app)
    click(app, "leave it out")
    assert [p.intensity.tolist() for p in library_of(app).patterns] == [Y.tolist(), Z.tolist()]

    click(app, "Remove all patterns")
    drop(app, c_csv=csv("2theta,P,Q2", X, Z, Y), d_csv=csv("2theta,R,S", X, Z, Y))
    assert (
        "“c.csv” has the same headers as a file that you set to intensities in column 2."
        in text(app)
    )
    click(app, "that way too")
    assert list(library_of(app).samples.index) == ["c", "R", "S"]
    assert "same headers" not in text(app)


def test_taking_uneven_points_for_a_scan_holds_for_that_file_alone(app):
    rows = np.cumsum([1, 9] * 15)
    drop(app, traced_xy=lines(X[rows], Y[rows]))
    click(app, "a scan after all")
    drop(app, next_xy=lines(X, Y))
    assert list(library_of(app).samples.index) == ["next", "traced"]
    assert "same headers" not in text(app)


def test_a_drop_that_is_reported_twice_is_read_once():
    def script():
        from types import SimpleNamespace

        from matsim_core.ui.xrd.files import receive_files

        a, b = (SimpleNamespace(file_id=name, name=name, getvalue=bytes) for name in "ab")
        for reported in ([a], [a, b], [a, b]):
            receive_files(reported)

    _, files = (
        AppTest.from_function(script, default_timeout=60).run().session_state["waiting files"]
    )
    assert [name for name, _ in files] == ["a", "b"]


def test_a_refusal_can_be_overruled_or_dismissed(app):
    drop(app, tilt_txt="Omega I\n" + lines(X, Y), notes_txt="hello")
    assert "“Omega”, so it is not a 2θ scan" in text(app) and "notes.txt" in text(app)
    click(app, "2θ after all")
    assert list(library_of(app).samples.index) == ["tilt"] and "notes.txt" in text(app)
    click(app, "Dismiss")
    assert [file.name for file in library_of(app).files] == ["tilt.txt"]


def test_the_axis_is_changed_for_all_files_alike_and_back(app):
    q = X / 10
    drop(app, a_xy=lines(q, Y), b_xy=lines(q, Z), c_txt=lines(X, Y + Z))
    assert len(settle(app, **OPEN).get("plotly_chart")) == 3
    assert "1 pattern from column 2. It gives no wavelength." in text(app)
    click(app, "Change", **OPEN)
    assert app.code[0].value.startswith(f"  1  {q[0]} {Y[0]}")
    control(app.selectbox, "Axis").set_value(("q", "Å"))
    click(app, "all 2 like it", **OPEN)
    assert [pattern.from_spacings for pattern in library_of(app).patterns] == [True, True, False]
    assert library_of(app).samples[WAVELENGTH].isna().all()
    assert "files of 1 pattern give" in control(app.selectbox, "no wavelength").label
    assert saved(library_of(app)).files[1].said == PatternReading(axis="q", unit="Å")
    click(app, "Undo them for all 2", **OPEN)
    assert not any(pattern.from_spacings for pattern in library_of(app).patterns)


def test_a_typed_mean_wavelength_is_called_the_doublet(app):
    drop(app, a_xy=lines(X, Y), b_xy=lines(X, Z))
    settle(control(app.selectbox, "no wavelength").set_value("Another wavelength").run())
    control(app.number_input, "Wavelength").set_value(1.5418)
    assert "1.5418 Å stands for the Cu Kα doublet, with Kα1 at 1.540598 Å" in text(settle(app))


def test_a_fit_in_a_file_of_its_own_can_be_left_out(app):
    drop(app, a_xy=lines(X, Y), a2_xy=lines(X, CURVE))
    assert "“a2” looks like a smooth curve through the points of “a”" in text(app)
    click(app, "Leave out")
    assert library_of(app).samples[USE].tolist() == [True, False] and "looks like" not in text(app)


def test_many_files_are_paged_and_found_by_name(app):
    drop(app, **{f"s{k}_xy": lines(X, np.roll(Y, k)) for k in range(20)})
    assert len(settle(app, **OPEN).get("plotly_chart")) == 6
    control(app.text_input, "Find").set_value("S17")
    assert len(settle(app, **OPEN).get("plotly_chart")) == 1 and "s17.xy" in text(app)
