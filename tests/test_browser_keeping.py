"""Keeping and sharing work, in Chromium against real servers."""

import os
import re

import pytest
from playwright.sync_api import expect

from matsim_core.examples.simulated import magnets
from tests.browsing import MATSIM, free_port, rest, served

expect.set_options(timeout=60_000)
NAME = "<img src=x onerror=alert(1)>mine.CSV"


def upload(page, url, rows=40):
    page.goto(f"{url}/Data")
    content = magnets(rows, seed=5)[0].to_csv(index=False).encode()
    page.locator("input[type=file]").set_input_files(
        {"name": NAME, "mimeType": "text/csv", "buffer": content}
    )
    expect(page.get_by_text(f"{rows} of {rows} rows").first).to_be_visible()


def go(page, name):
    page.get_by_test_id("stSidebar").get_by_role("link", name=name).click()


def test_a_reload_a_closed_tab_and_a_restart_lose_nothing(browser, tmp_path):
    options = {"port": free_port(), "env": os.environ | {"MATSIM_HOME": str(tmp_path)}}
    mine = browser.new_context(viewport={"width": 1400, "height": 1000})
    with served(MATSIM, **options) as url:
        upload(page := mine.new_page(), url)
        page.get_by_text("Logarithm").click()
        expect(page.get_by_text("40 rows · log10").first).to_be_visible()
        page.reload()
        expect(page.get_by_text("40 rows · log10").first).to_be_visible()

        upload(second := mine.new_page(), url, rows=33)
        page.reload()
        expect(page.get_by_text("40 rows · log10").first).to_be_visible()
        second.close()
        go(page, "What-if")
        expect(page.get_by_text("at.% of the alloy").first).to_be_visible()
        rest(page)  # a redraw would put the old formula back
        page.get_by_role("textbox", name="Formula").fill("Fe70Ni30")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Fe + Ni, which are 100 at.%").first).to_be_visible()
        rest(page)  # until then, the last alloy's value may still stand
        predicted = page.get_by_test_id("stMetricValue").first.inner_text()

        stranger = browser.new_page()
        stranger.goto(page.url.replace("What_if", "Data"))
        expect(stranger.get_by_text("300 of 300 rows").first).to_be_visible()
        stranger.close()
        page.close()
    with served(MATSIM, **options) as url:
        (page := mine.new_page()).goto(f"{url}/What_if")
        expect(page.get_by_test_id("stMetricValue").first).to_have_text(predicted)
        expect(page.get_by_role("textbox", name="Formula")).to_have_value("Fe70Ni30")
        go(page, "Project")
        page.get_by_role("button", name="Open", exact=True).click()
        expect(page.get_by_text("Opened the earlier work").first).to_be_visible()
        go(page, "Data")
        expect(page.get_by_text("33 of 33 rows").first).to_be_visible()
    mine.close()


@pytest.mark.parametrize("how", ["--no-keep-work", "behind a proxy"])
def test_a_shared_server_writes_nothing(browser, tmp_path, how):
    proxy = how == "behind a proxy"
    page = browser.new_page(extra_http_headers={"X-Forwarded-For": "192.0.2.1"} if proxy else {})
    environment = os.environ | {"MATSIM_HOME": str(tmp_path)}
    with served(MATSIM + [how] * (not proxy), env=environment) as url:
        upload(page, url)
        go(page, "Project")
        expect(page.get_by_text("This server keeps nothing").first).to_be_visible()
    page.close()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_link_a_project_and_a_report_travel_to_another_browser(browser, tmp_path):
    teacher, student = (browser.new_page(viewport={"width": 1400, "height": 1000}) for _ in "ab")
    with served(MATSIM) as url:
        teacher.goto(f"{url}/Descriptors")
        expect(teacher.get_by_text("Quote the nested R²").first).to_be_visible()
        rest(teacher)
        teacher.get_by_role("slider").first.press("Home")
        # The sentence has another end until the nested score has arrived.
        headline = teacher.get_by_text(re.compile("Most needed is J_4f.*Quote the nested"))
        expect(headline).to_be_visible()
        rest(teacher)
        teacher.get_by_role("button", name="Save and share").click()
        student.goto(teacher.locator("code", has_text="?view=").inner_text())
        expect(student.get_by_text(headline.inner_text()).first).to_be_visible()

        upload(teacher, url)
        go(teacher, "Equations")
        expect(teacher.get_by_text("Extra trees").first).to_be_visible()
        go(teacher, "Project")
        for label, name in (("Save the project", "p.matsim"), ("Download a report", "r.html")):
            with teacher.expect_download() as download:
                teacher.get_by_role("button", name=label).click()
            download.value.save_as(tmp_path / name)
        go(student, "Project")
        student.get_by_text("A .matsim file").wait_for()
        student.locator("input[type=file]").set_input_files(tmp_path / "p.matsim")
        expect(student.get_by_text(re.compile("It holds: .*mine.CSV")).first).to_be_visible()
    teacher.close()
    student.close()

    reader, noticed = browser.new_page(), []
    for event in ("request", "dialog", "pageerror"):
        reader.on(event, lambda own: noticed.append(own))
    reader.goto((tmp_path / "r.html").as_uri())
    expect(reader.locator(".js-plotly-plot")).to_have_count(reader.locator("figure").count())
    assert reader.locator("figure").count() >= 5 and NAME in reader.inner_text("body")
    assert len(noticed) == 1  # the file itself
    reader.close()
