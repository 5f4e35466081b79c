"""The project file, links, reports and scripts."""

import io
import json
import re
import zipfile
from base64 import b64decode
from html.parser import HTMLParser

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from matsim_core import MatsimError, open_project
from matsim_core.examples.simulated import magnets
from matsim_core.project.file import PROJECT
from matsim_core.project.links import pack_view
from matsim_core.ui import cache, jobs, sharing
from tests.conftest import ROOT
from tests.pages import DATA, SIMILARITY, control, open_page, paste, settle, text
from tests.test_xrd_reading import lines, zipped
from tests.test_xrd_structures import solid_solution

DESCRIPTORS, EQUATIONS = "pages/3_Descriptors.py", "pages/4_Equations.py"
XRD, WHAT_IF, PROJECT_PAGE = "pages/5_XRD.py", "pages/6_What_if.py", "pages/8_Project.py"
PAGES = [DATA, SIMILARITY, DESCRIPTORS, EQUATIONS, XRD, WHAT_IF]
MENU = {"share menu": True}
NASTY = """<script>alert(1)</script> **b** $x$ "q" 'r' \\ {{7*7}}"""


@pytest.fixture
def downloads(monkeypatch):
    """What each of the sharing buttons would give on a click."""
    offered = {}
    monkeypatch.setattr(sharing, "_download", lambda name, what, *_: offered.update({name: what}))
    return offered


@pytest.fixture
def no_work(monkeypatch):
    """As on another machine, and with a list of the jobs that had to run."""

    def begin():
        started = []
        cache._entries.clear()
        jobs.running.clear()
        run = jobs.Job._run
        monkeypatch.setattr(jobs.Job, "_run", lambda job: started.append(job.key) or run(job))
        return started

    return begin


def own_work():
    """A simulated table and patterns, with a changed setting on each page."""
    frame = magnets(45, seed=3)[0]
    app = paste(open_page(DATA), frame.to_csv(index=False))
    settle(control(app.selectbox, "Descriptors").select("fractions").run())
    control(app.switch_page(SIMILARITY).run().select_slider, "Draws").set_value(10)
    settle(control(app.slider, "Tolerance").set_value(1.5).run())
    settle(control(settle(app.switch_page(DESCRIPTORS)).slider, "Cut").set_value(0.8).run())
    settle(control(settle(app.switch_page(EQUATIONS)).button, "runner-up").click().run())
    patterns = enumerate(solid_solution((0.02, 0.02), [0, 0.3, 0.6, 1]))
    files = {
        f"simulated {k}.xy": lines(p.two_theta[::3], p.intensity[::3].round()) for k, p in patterns
    }
    settle(app.switch_page(XRD)).file_uploader[0].set_value([("run.zip", zipped(**files), "")])
    settle(control(settle(app).selectbox, "wavelength").select_index(0).run())
    adding = {"what-if view": "Add a measurement"}
    settle(app.switch_page(WHAT_IF)).text_input(key="what-if formula").set_value("Fe60Co40").run()
    settle(app, **adding).number_input(key="measured value").set_value(1111.0)
    control(app.button, "Add it").click()
    return settle(app, **adding)


def seen(app):
    """Each page's words, numbers and figures."""
    pages = {}
    for page in PAGES:
        settle(settle(app.switch_page(page)), **{"what-if view": "Add a measurement"})
        figures = [json.loads(chart.proto.spec)["data"] for chart in app.get("plotly_chart")]
        assert figures and not app.error
        pages[page] = text(app), [own.value for own in (*app.metric, *app.latex)], figures
    return pages


def opened(content, app=None):
    app = settle(app.switch_page(PROJECT_PAGE)) if app else open_page(PROJECT_PAGE)
    return settle(app.file_uploader[0].set_value(("p.matsim", content, "")).run())


def saved(app, downloads):
    settle(app.switch_page(PROJECT_PAGE))
    return downloads["Save the project"]().getvalue()


def test_a_project_restores_every_page_without_computing(downloads, no_work):
    app = own_work()
    before, content = seen(app), saved(app, downloads)
    started = no_work()
    again = opened(content)
    # Saved again before any page has looked at its results.
    assert seen(opened(saved(again, downloads))) == before and started == []
    names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    assert all(name.endswith((".json", ".npy")) for name in names)


@pytest.mark.parametrize("path", sorted((ROOT / "tests/projects").glob("*.matsim")), ids=str)
def test_a_project_of_each_format_version_opens_whole(path, no_work):
    started = no_work()
    app = opened(path.read_bytes())
    pages = seen(app)
    assert started == []
    assert "45 of 45 rows" in pages[DATA][0] and "4 patterns" in pages[XRD][0]
    assert "You chose generation" in pages[EQUATIONS][0] and "The equation:" in pages[WHAT_IF][0]
    assert "Fe60Co40" in pages[WHAT_IF][0] and app.dataframe[-1].value.iloc[0, -1] == 1111
    assert app.switch_page(SIMILARITY).run().slider(key="alpha").value == 1.5
    project = open_project(path)
    assert project.dataset.descriptors.frame.shape == (45, 6) and len(project.library.patterns) == 4


def test_there_is_a_file_of_the_current_version():
    assert (ROOT / f"tests/projects/version-{PROJECT.version}.matsim").is_file()


def rewritten(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old:
        files = {name: old.read(name) for name in old.namelist()}
    change(index := json.loads(files["matsim.json"]), files)
    return zipped(**files | {"matsim.json": json.dumps(index)})


def test_a_damaged_or_newer_project_leaves_the_open_work(tmp_path):
    good = (ROOT / "tests/projects/version-1.matsim").read_bytes()
    flipped = bytearray(good)
    flipped[len(good) // 2] ^= 1
    app = paste(open_page(DATA), "load,y\n1,2\n2,3\n4,9")
    for content, cause in (
        (good[:-200], "damaged"),
        (bytes(flipped), "damaged"),
        (b"Formula,y", "not a MatSim project"),
        (rewritten(good, lambda index, _: index.update(version=99)), "newer MatSim"),
        (
            rewritten(
                good,
                lambda index, _: (
                    index["parts"]["library"].pop("samples")
                    and index["parts"]["active"].pop("title")
                ),
            ),
            "damaged",
        ),
    ):
        assert cause in text(opened(content, app)) and "has not changed" in text(app)
        assert len(app.session_state["active"].cells.text) == 3
    with pytest.raises(MatsimError, match="cannot be opened"):
        open_project(tmp_path / "none.matsim")


def test_a_forged_result_reaches_no_other_visitor(downloads, no_work, monkeypatch):
    monkeypatch.setattr("matsim_core.relevance.validation._NESTED_COST", 0.3)
    app = open_page(DESCRIPTORS)
    honest = text(app)

    def forge(index, files):
        name = f"result of subsets/{index['parts']['result of subsets'][1]['stored']['values']}.npy"
        np.save(changed := io.BytesIO(), np.load(io.BytesIO(files[name]))[np.r_[0, 2047:0:-1]])
        files[name] = changed.getvalue()

    forged = rewritten(saved(app, downloads), forge)
    no_work()
    assert text(settle(opened(forged).switch_page(DESCRIPTORS))) != honest
    assert text(open_page(DESCRIPTORS)) == honest


def link_of(app):
    return settle(app, **MENU).sidebar.code[0].value.partition("?view=")[2]


def by_link(view, page):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.query_params["view"] = view
    return settle(app.run().switch_page(page))


def test_a_link_holds_the_example_its_choices_and_nothing_private():
    app = paste(open_page(DATA), "secret column,y\n1,2\n2,3\n4,9")
    assert not settle(app, **MENU).sidebar.code
    settle(control(app.selectbox, "Example").select("simulated-magnets").run())
    settle(control(app.selectbox, "Target").select("Simulated magnetization (T)").run())
    settle(control(settle(app.switch_page(EQUATIONS)).selectbox, "Data").select_index(0).run())
    settle(control(app.select_slider, "Generation").set_value(2).run())
    view = link_of(app)
    assert "secret" not in json.dumps(sharing.unpack_view(view))
    other = by_link(view, EQUATIONS)
    assert other.latex[0].value == app.latex[0].value and "Generation 2" in text(other)
    assert "magnetization" in control(settle(other.switch_page(DATA)).selectbox, "Target").value


def test_a_link_to_patterns_and_links_that_are_broken():
    app = open_page(XRD)
    settle(control(app.select_slider, "Cut into").set_value(3).run())
    view = link_of(app)
    assert "in 3 clusters" in text(by_link(view, XRD))
    for bad in (view[:-9], "x", pack_view({"kind": "active", "token": 1, "example": "none"})):
        other = AppTest.from_file(str(ROOT / "app.py"))
        other.query_params["view"] = bad
        assert "link" in other.run().error[0].value and not other.exception


def printed(script, capsys):
    capsys.readouterr()
    exec(script, names := {})
    return names, capsys.readouterr().out


def test_each_pages_script_gives_its_numbers(downloads, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "project.matsim").write_bytes(
        (ROOT / "tests/projects/version-1.matsim").read_bytes()
    )
    app = opened((tmp_path / "project.matsim").read_bytes())

    def run(page, **tabs):
        settle(settle(app.switch_page(page)), **MENU, **tabs)
        return printed(downloads.pop("Download as Python"), capsys)

    def result(name):
        return app.session_state["jobs"][name].value

    assert np.array_equal(run(SIMILARITY)[0]["model"].labels_, result("groups").grouping.labels)
    names, out = run(DESCRIPTORS)
    assert names["search"].best.score == pytest.approx(result("subsets").best.score, abs=1e-8)
    assert f"{float(re.search('Nested R²: (.*)', out)[1]):.3f}" == app.metric[1].value.replace(
        "−", "-"
    )
    assert run(EQUATIONS)[1].endswith(app.latex[0].value.strip("$\n") + "\n")
    low, high = run(WHAT_IF)[0]["forecast"].interval()
    shown = re.findall(r"\d+", re.sub(r"[\\,]", "", app.metric[-1].value))
    assert [*map(float, shown)] == pytest.approx([low[0], high[0]], abs=6)
    assert f"in {run(XRD)[0]['clusters'].max() + 1} clusters" in text(app)


def test_the_scripts_of_the_examples_run_alone(downloads, capsys):
    app = settle(open_page(EQUATIONS), **MENU)
    assert "Cross-validated R²: 0.98" in printed(downloads["Download as Python"], capsys)[1]
    settle(app.switch_page(XRD))
    for tab in ("Identify", "Composition", "Lattice", "Prepare"):
        settle(app, **MENU, **{"xrd view": tab})
        names, out = printed(downloads.pop("Download as Python"), capsys)
        if tab == "Identify":
            assert f"is {names['series'].names[names['match'].references[0]]}" in text(app)
        elif tab == "Composition":
            assert f"{app.dataframe[0].value.iloc[0, 1]:.5f}"[:-1] in out
        elif tab == "Lattice":
            assert f"{app.dataframe[0].value.iloc[0, 1]:.6f}"[:-1] in out


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.words, self.figures = [], "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        assert all(own.startswith("data:") for name, own in attributes if name in ("src", "href"))
        self.figures += [json.loads(value) for name, value in attributes if name == "data-figure"]

    def handle_data(self, data):
        self.words += "" if self.tags[-1:] == ["script"] else data


def test_users_text_stays_text_in_reports_and_scripts(downloads, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [f"Name\t=cmd() {NASTY}\tTc {NASTY}"]
    rows += [f"{NASTY} {i}\t{i * 7 % 30}\t{(i * 7 % 30) ** 2 + i % 3}" for i in range(30)]
    name = "<b>'x'$y$.TSV"
    (tmp_path / name).write_text("\n".join(rows))
    app = open_page(DATA)
    settle(app.file_uploader[0].set_value((name, (tmp_path / name).read_bytes(), "")).run())
    for page in (DATA, DESCRIPTORS, EQUATIONS, WHAT_IF):
        settle(settle(app.switch_page(page)), **MENU)
        assert NASTY in printed(downloads.pop("Download as Python"), capsys)[1]
    report = Parsed(downloads["Download a report"]())
    assert report.tags.count("script") == 2 and "b" not in report.tags and name in report.words
    assert NASTY in report.words and len(report.figures) > 8
    assert not re.search(r"<script|\$x", json.dumps(report.figures))


def test_the_report_has_the_settings_used_and_only_the_table_in_use(downloads):
    app = open_page(DESCRIPTORS)
    settle(control(app.slider, "Cut").set_value(0.3).run(), **{"descriptor view": "Top models"})
    settle(app, **MENU, **{"descriptor view": "Correlations"})
    words = Parsed(downloads["Download a report"]()).words
    for part in (
        "cut at 0.3",
        "Top models",
        "Correlations",
        "Jpn. 87",
        "Simulated data",
        "nested R² 0.9",
    ):
        assert part in words
    settle(paste(settle(app.switch_page(DATA)), "load,y\n1,2\n2,3\n4,9"), **MENU)
    words = Parsed(downloads["Download a report"]()).words
    assert "Pasted table" in words and "Simulated" not in words


def test_a_replaced_table_comes_back_but_is_not_passed_on(downloads):
    rows = "\n".join(f"secret {i},{1 + i % 7},{i % 5},{i % 7 + i % 5}" for i in range(20))
    app = settle(paste(open_page(DATA), f"name,load,time,y\n{rows}").switch_page(EQUATIONS))

    def project():
        archive = zipfile.ZipFile(io.BytesIO(saved(app, downloads)))
        return b"".join(map(archive.read, archive.namelist()))

    assert project().count(b"secret 19") > 1  # in the cells, and in the equation's result
    control(settle(app.switch_page(DATA)).selectbox, "Example").select("simulated-three").run()
    assert b"secret" not in project()
    settle(control(settle(app.switch_page(DATA)).button, "Back to Pasted table").click().run())
    assert "20 of 20 rows" in text(app)


def test_the_report_has_the_cleaning_whole_tables_and_a_typeset_equation(downloads):
    rows = "".join(f"{1 + i % 7},{i % 5},{(1 + i % 7) ** 2 + i % 5}\n" for i in range(50))
    app = paste(open_page(DATA), f"load,<b>,y\n{rows}2,1,>900\n3,1,~10")
    settle(settle(app.switch_page(EQUATIONS)), **MENU)
    report = downloads["Download a report"]()
    words = Parsed(report).words
    assert "is a limit, not a value" in words and "such as “~10”" in words and "Figure 2." in words
    tables = [b64decode(own) for own in re.findall(r'href="data:text/csv;base64,([^"]*)"', report)]
    assert [table.count(b"\n") - 1 for table in tables] == [1, 51]
    assert "[load]<sup>" in report and "[&lt;b&gt;]<sup>" in report
