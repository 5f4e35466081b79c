"""Overruling how a pattern is read, in Chromium. The pattern is simulated."""

from playwright.sync_api import expect

from tests.browsing import MATSIM, rest, served
from tests.test_pattern_text import ERRORS, X, Y, csv

expect.set_options(timeout=60_000)


def test_an_answer_and_a_changed_reading_survive_a_reload(browser):
    page = browser.new_page(viewport={"width": 1400, "height": 1200})
    content = csv("2theta,<b>A</b>,**B**", X, Y, ERRORS).encode()
    with served(MATSIM) as url:
        page.goto(f"{url}/XRD")
        upload = {"name": "s.csv", "mimeType": "text/csv", "buffer": content}
        page.locator("input[type=file]").set_input_files(upload)
        expect(
            page.get_by_text("“**B**” is the square root of column 2 “<b>A</b>”")
        ).to_be_visible()
        page.get_by_role("button", name="leave it out").click()
        expect(page.get_by_text("give no wavelength").first).to_be_visible()
        rest(page)
        page.reload()
        expect(page.get_by_text("give no wavelength").first).to_be_visible()
        rest(page)
        page.get_by_text("See or change how each file was read").click()
        expect(page.get_by_text("1 pattern from column 2").first).to_be_visible()
        page.get_by_role("spinbutton", name="Wavelength").fill("1.5418")
        page.get_by_role("button", name="Apply to this file").click()
        expect(page.get_by_text("Cu Kα doublet, with Kα1 at 1.540598 Å").first).to_be_visible()
        expect(page.get_by_text("give no wavelength")).to_be_hidden()
    page.close()
