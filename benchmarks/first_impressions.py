"""The start, each page's example, and its sliders: python -m benchmarks.first_impressions

Each page gets a fresh server, and is clicked 3 s after the home page has appeared.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.browser_speed import QUIET
from benchmarks.whatif_speed import key_seconds
from tests.browsing import MATSIM, launch_chromium, served

# Each page's sliders that need no new fit.
PAGES = {
    "Data": [],
    "Similarity": ["Tolerance"],
    "Descriptors": ["Cut"],
    "Equations": ["Generation"],
    "XRD": ["Cut into"],
    "What-if": ["Mn"],
    "Learn": ["Draw"],
}


def start_seconds(browser, command, option, words):
    page, start = browser.new_page(), time.perf_counter()
    with served(command, option, **QUIET) as url:
        page.goto(url)
        page.get_by_text(words).wait_for()
        seconds = time.perf_counter() - start
    page.close()
    return seconds


def starts(browser):
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "empty.py")).write_text("import streamlit as st\nst.text('Empty')")
        empty = [sys.executable, "-m", "streamlit", "run", script, "--server.headless=true"]
        empty += ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
        cases = (MATSIM, "--port", "Learn how it works"), (empty, "--server.port", "Empty")
        ours, theirs = (
            statistics.median(start_seconds(browser, *case) for _ in range(3)) for case in cases
        )
    print(f"Start to home page: {ours:.1f} s; an empty app {theirs:.1f} s; {ours / theirs:.2f}×")


def first_click(browser, name, sliders):
    page = browser.new_page(viewport={"width": 1366, "height": 850})
    with served(MATSIM, **QUIET) as url:
        page.goto(url)
        page.get_by_text("Learn how it works").wait_for()
        page.wait_for_timeout(3000)
        start = time.perf_counter()
        page.get_by_role("link", name=name).first.click()
        page.locator(".js-plotly-plot .main-svg").first.wait_for()
        text = f"{name}: first picture {time.perf_counter() - start:.1f} s"
        for label in sliders:
            page.wait_for_timeout(6000)
            empty = key_seconds(page, "r", 4)
            page.get_by_role("slider", name=label).first.focus()
            moved = key_seconds(page, "ArrowRight", 4)
            text += f"; {label} {moved:.2f} s, empty rerun {empty:.2f} s, {moved / empty:.1f}×"
    page.close()
    print(text, flush=True)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        starts(chromium)
        for page_name in sys.argv[1:] or PAGES:
            first_click(chromium, page_name, PAGES[page_name])
