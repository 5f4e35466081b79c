"""Each page's main journey, in Chromium against a real server."""

import io
import re
from itertools import combinations

import pandas as pd
import pytest
from playwright.sync_api import expect

from matsim_core.examples.simulated import magnets
from tests.browsing import MATSIM, rest, served
from tests.test_xrd_reading import lines, zipped
from tests.test_xrd_structures import solid_solution

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    with served(MATSIM, cwd=elsewhere) as address:
        yield address


@pytest.fixture
def page(browser, url):
    page = browser.new_page(viewport={"width": 1400, "height": 1300})
    page.set_default_timeout(90_000)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    yield page
    assert page.get_by_test_id("stException").count() == 0
    page.close()
    assert [r for r in requests if not r.startswith((url, "data:", "blob:"))] == []


def settled(page):
    expect(page.get_by_text("Settled after").first).to_be_visible()
    expect(page.get_by_text("t-SNE 1").first).to_be_visible()
    rest(page)  # the map's last move
    expect(page.get_by_text("t-SNE 1")).to_have_count(1)


def point_in(page, chart, x, y):
    """The mouse, unlike a locator's click, waits for nothing: the chart must stand still first."""
    page.locator(f".st-key-{chart}").first.scroll_into_view_if_needed()
    box = page.locator(f".st-key-{chart} .nsewdrag").first.bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def drag(page, chart, *corners):
    page.mouse.move(*point_in(page, chart, *corners[0]))
    page.mouse.down()
    for corner in corners[1:]:
        page.mouse.move(*point_in(page, chart, *corner), steps=4)
    page.mouse.up()


def click_card(page):
    """On the first card's picture, once it has its size and the card's link lies over it."""
    covered = """() => {
        const box = document.querySelector(".st-key-questions img")?.getBoundingClientRect();
        if (!(box?.height > 100)) return null;
        const middle = [box.x + box.width / 2, box.y + box.height / 2];
        return document.elementFromPoint(...middle)?.closest("a") && middle;
    }"""
    page.get_by_role("link", name="Open Similarity").hover()  # it has stopped moving
    page.mouse.click(*page.wait_for_function(covered).json_value())


def test_a_card_opens_its_page_before_its_picture_has_arrived(page, url):
    held = []
    page.route("**/media/*.png", lambda route: held.append(route))
    page.goto(url, wait_until="commit")
    click_card(page)
    expect(page).to_have_url(re.compile("/Similarity"))
    assert held
    for route in held:
        route.abort()


def upload(page, url, name, content):
    page.goto(f"{url}/Data")
    file = {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
    page.locator("input[type=file]").set_input_files(file)


def download(page, button):
    with page.expect_download() as pending:
        button.click()
    return pending.value.suggested_filename, pending.value.path().read_bytes()


def test_from_home_to_alpha_pair_zoom_and_lasso(page, url):
    page.goto(url)
    click_card(page)
    settled(page)
    heatmap = page.locator(".st-key-heatmap .heatmaplayer image").first
    before = heatmap.get_attribute("href")
    page.get_by_role("slider").first.press("Home")
    expect(page.locator(".st-key-heatmap").first).to_contain_text("α = 0.25")
    expect(heatmap).not_to_have_attribute("href", before)
    settled(page)

    page.mouse.click(*point_in(page, "heatmap", 0.1, 0.8), delay=100)
    expect(page.get_by_text("evidence against").first).to_be_visible()
    expect(page.get_by_role("button", name="Clear 2 selected")).to_be_visible()
    page.get_by_text("Drag to zoom").click()
    rest(page)
    drag(page, "heatmap", (0.1, 0.1), (0.16, 0.16))
    expect(page.get_by_role("button", name="Show all")).to_be_visible()
    expect(page.locator(".st-key-heatmap g.ytick").first).to_contain_text("Fe")
    rest(page)
    drag(page, "map", (0.005, 0.005), (0.995, 0.005), (0.995, 0.995), (0.005, 0.995), (0.005, 0.1))
    expect(page.get_by_role("button", name="Clear 300 selected")).to_be_visible()
    page.get_by_role("link", name="Data").click()
    page.get_by_role("tab", name="Rows in use").click()
    expect(page.get_by_text("Only the selected rows").first).to_be_visible()


def test_upload_edit_group_and_download(page, url):
    frame, truth = magnets(120, seed=4)
    frame.loc[0, "Formula"] = "Fe1-xCox"
    upload(page, url, "lab.CSV", "Simulated\n\n" + frame.to_csv(index=False, sep=";", decimal=","))
    expect(page.get_by_text("119 of 120 rows").first).to_be_visible()
    page.get_by_role("tab", name="Edit cells").click()
    expect(page.get_by_text("Double-click a cell").first).to_be_visible()
    rest(page)
    page.locator(".dvn-scroller").dblclick(position={"x": 250, "y": 50})
    page.locator("#portal textarea").fill("FeCo")
    rest(page)  # the grid takes the text over a moment later
    page.keyboard.press("Enter")
    expect(page.get_by_text("120 of 120 rows").first).to_be_visible()

    page.get_by_text("See which of them share").click()
    settled(page)
    _, content = download(page, page.get_by_role("button", name="Download the groups"))
    groups = pd.read_csv(io.BytesIO(content))
    assert groups["Name"][0] == "FeCo"
    assert (groups["Group"][truth == 0] == "Group 1").mean() > 0.8
    page.get_by_role("radio", name="SVG").click()
    rest(page)
    page.locator(".st-key-map").hover()
    name, picture = download(page, page.locator(".st-key-map .modebar-btn").first)
    assert name == "matsim-map.svg" and b"Group 2" in picture


def test_work_stops_when_asked_and_survives_a_page_switch(page, url):
    page.goto(f"{url}/Similarity")
    settled(page)
    page.get_by_role("slider").nth(2).press("End")
    page.get_by_role("button", name="Stop").last.click()
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_text("Fitting 1,600 draws").first).to_be_visible()
    page.get_by_role("link", name="Data").click()
    expect(page.get_by_text("300 of 300 rows").first).to_be_visible()
    page.get_by_role("link", name="Similarity").first.click()
    expect(page.get_by_text("Settled after 1,600 draws").first).to_be_visible()


def test_users_text_stays_text(page, url):
    odd = "<img src=x> **b** $x$ :smile: [a](b) www.a.test -> :red[c]"
    rows = "".join(f'"{odd} {i}",{i % 9},{i * i % 13}\n' for i in range(30))
    upload(page, url, "*a* $b$.csv", f'name,z,"{odd} target"\n{rows}')
    expect(page.get_by_text("30 of 30 rows").first).to_be_visible()
    for _ in range(2):
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
        rest(page)  # the sidebar is drawn last
        sidebar = page.get_by_test_id("stSidebar").inner_text().replace("\u2060", "")
        assert odd in sidebar and "*a* $b$.csv" in sidebar
        assert page.locator(".katex, img[src=x], a[href*='a.test'], a[href=b]").count() == 0
        page.get_by_role("link", name="Similarity").first.click()
        expect(page.get_by_text("mass at α").first).to_be_visible()


def test_from_a_zip_of_patterns_to_an_unknowns_composition(page, url):
    shares = {"x0": 0, "x0.3": 0.3, "x0.6": 0.6, "x1": 1, "unknown": 0.8}
    patterns = solid_solution((0.02, 0.02), shares.values())
    files = {
        f"{name}.xy": lines(p.two_theta, p.intensity)
        for name, p in zip(shares, patterns, strict=True)
    }
    page.goto(f"{url}/XRD")
    expect(page.get_by_text("27 patterns in 5 clusters").first).to_be_visible()
    archive = {"name": "run.zip", "mimeType": "application/zip", "buffer": zipped(**files)}
    page.locator("input[type=file]").first.set_input_files(archive)
    page.get_by_role("combobox", name="give no wavelength").click()
    page.get_by_role("option", name="Cu Kα").click()
    expect(page.get_by_text("5 patterns in").first).to_be_visible()
    rest(page)
    drag(page, "dendrogram", (0.005, 0.02), (0.3, 0.38))
    expect(page.get_by_text("2 of 2 selected patterns").first).to_be_visible()
    page.get_by_role("tab", name="Samples").click()
    page.get_by_role("button", name="Read numbers from the names").click()
    rest(page)
    page.get_by_role("tab", name="Composition").click()
    _, content = download(page, page.get_by_role("button", name="Download the compositions"))
    assert pd.read_csv(io.BytesIO(content)).iloc[0, 1] == pytest.approx(0.8, abs=0.02)


def test_an_equation_grows_and_odd_names_are_typeset(page, url):
    page.goto(f"{url}/Equations")
    expect(page.get_by_text("Generation 3: cross-validated").first).to_be_visible()
    expect(page.get_by_text("Covered by data").first).to_be_visible()
    page.get_by_role("slider").first.press("ArrowRight")
    expect(page.get_by_text("Generation 1: cross-validated").first).to_be_visible()
    rows = "".join(f"{1 + i % 7},{i % 5},{(1 + i % 7) ** 2 + 9 * (i % 5)}\n" for i in range(40))
    upload(page, url, "odd.csv", "50% Fe_x,a^{$}\\#,y\n" + rows)
    expect(page.get_by_text("40 of 40 rows").first).to_be_visible()
    page.get_by_role("link", name="Equations").click()
    expect(page.locator(".katex-html").first).to_contain_text("Fe_x")
    expect(page.locator(".katex-html").first).to_contain_text("{$}")
    assert page.locator(".katex-error").count() == 0


def test_the_papers_groups_appear(data, page, url):
    page.goto(url)
    page.get_by_text("Open the paper's 990 alloys").click()
    settled(page)
    expect(page.get_by_text("contain Fe or Co").first).to_be_visible()
    expect(page.get_by_text("have no Fe or Co").first).to_be_visible()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Fukushima")


def test_descriptors_a_click_explains_a_node_and_no_labels_overlap(page, url):
    page.goto(f"{url}/Descriptors")
    expect(page.get_by_text("Most needed is").first).to_be_visible()
    page.get_by_role("combobox", name="Descriptors").first.click()
    page.get_by_role("option", name="21 descriptors").click()
    expect(page.get_by_text("All are lower bounds").first).to_be_visible()
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)
    rest(page)  # the tree is drawn again for each partial result
    tree = page.locator(".st-key-relevance")
    expect(tree.locator(".textpoint text, .ytick text").nth(60)).to_be_attached()
    labels = tree.locator(".textpoint text, .ytick text").evaluate_all(
        "all => all.map(label => label.getBoundingClientRect().toJSON())"
    )
    assert len(labels) > 60
    for a, b in combinations(labels, 2):
        apart = a["right"] <= b["left"] or b["right"] <= a["left"]
        assert apart or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    node = tree.locator(".points .point").first
    node.scroll_into_view_if_needed()
    node.click(force=True)  # plotly's own layer lies over it
    expect(page.get_by_text(re.compile("Without .* the best found R²")).first).to_be_visible()


def test_what_if_a_slider_moves_the_formula_the_prediction_and_then_the_sweep(page, url):
    page.goto(f"{url}/What_if")
    formula = page.get_by_role("textbox", name="Formula")
    expect(page.get_by_text("at.% of the alloy").first).to_be_visible()
    rest(page)  # a redraw would put the old formula back
    formula.fill("Fe40Co40Ni20")
    formula.press("Enter")
    expect(page.get_by_text("Fe + Co, which are 80 at.%").first).to_be_visible()
    rest(page)
    before = page.get_by_test_id("stMetricValue").first.inner_text()
    page.get_by_role("slider", name="Ni").press("End")
    expect(formula).to_have_value("Ni100")
    expect(page.get_by_test_id("stMetricValue").first).not_to_have_text(before)
    expect(page.get_by_text("Outside the data: take care").first).to_be_visible()
    expect(page.get_by_text("which are 100 at.%").first).to_be_visible()
    page.get_by_role("tab", name="Screen and suggest").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="This batch").click()
    assert len(pd.read_csv(download.value.path())["Reason"]) == 5


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(80):
        page.keyboard.press("Tab")
        if target.evaluate("own => own === document.activeElement"):
            return
    pytest.fail(f"the Tab key does not reach {target}")


def test_a_lesson_works_by_keyboard_and_fits_a_projector_and_a_tablet(page, url):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(url)
    tab_to(page, page.get_by_role("link", name="Learn how it works"))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Of 12 draws")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Answer")).to_be_in_viewport(ratio=1)
    tab_to(page, page.get_by_role("slider", name="Draw"))
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Of 13 draws").first).to_be_visible()
    tab_to(page, page.get_by_role("button", name="Download plot"))
    with page.expect_download() as pending:
        page.keyboard.press("Enter")
    assert pending.value.suggested_filename == "matsim-simulated-lesson-ersm.png"
    page.set_viewport_size({"width": 820, "height": 1180})
    # The width passes through other values while the columns are stacked.
    page.wait_for_function(
        "Math.abs(document.querySelector('.stPlotlyChart')?.clientWidth - 550) < 50"
    )


def test_a_weight_that_cannot_be_used_can_be_taken_off_again(page, url):
    page.goto(f"{url}/XRD")
    expect(page.get_by_text("27 patterns in 5 clusters").first).to_be_visible()
    page.get_by_role("button", name="More").last.click()
    for option, words in (
        ("Zr per formula", "needs a value for every"),
        ("None", "27 patterns in"),
    ):
        page.get_by_role("combobox", name="Weight by a property").click()
        page.get_by_role("option", name=option).click()
        expect(page.get_by_text(words).first).to_be_visible()
        rest(page)


def test_from_a_question_to_an_overruled_column_and_a_download_that_reads_back(page, url, read):
    rows = "".join(f"{k + 1};0,2;{10 + k};{4e-5 * (k + 1):.5f};{200 + k}\n" for k in range(8))
    content = f"No;C;Cr;B;HV\n{rows}".encode()
    page.goto(f"{url}/Data")
    rest(page)
    upload = {"name": "simulated.csv", "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").set_input_files(upload)
    for label in ("Fe", "Weight (wt.%)"):
        page.get_by_test_id("stRadio").get_by_text(label, exact=True).click()
        rest(page)
    expect(page.get_by_text("Row 2 holds, in at.%: 88.5 Fe").first).to_be_visible()
    page.get_by_role("tab", name="Rows in use").click()
    rest(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the table as read").click()
    expected = read(content, balance="Fe", basis="wt").fractions
    pd.testing.assert_frame_equal(read(download.value.path().read_bytes()).fractions, expected)
    page.get_by_role("tab", name="As read").click()
    rest(page)
    for box, option in (("Change the column", "Cr"), ("Role", "Condition")):
        page.get_by_role("combobox", name=box).scroll_into_view_if_needed()
        rest(page)  # scrolling closes a list
        page.get_by_role("combobox", name=box).click()
        page.get_by_role("option", name=option, exact=True).click()
        rest(page)
    expect(page.get_by_text("Row 2 holds, in at.%: 99.1 Fe").first).to_be_visible()
    expect(page.get_by_text("compositional descriptors and Cr.").first).to_be_visible()
