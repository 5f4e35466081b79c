"""The start, and each page's example: python -m benchmarks.first_impressions [PAGE…]

Each page gets a fresh server, and is clicked 3 s after the home page has appeared: once with the
kernels compiled, as `start.py` leaves them, and once without, as `pip install` does.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.driving import LAPTOP, QUIET, streamlit
from tests.browsing import MATSIM, launch_chromium, served

PAGES = ("Data", "Similarity", "Descriptors", "Equations", "XRD", "What-if", "Learn")


def start_seconds(browser, server, words):
    page, start = browser.new_page(), time.perf_counter()
    with server() as url:
        page.goto(url)
        page.wait_for_function(f"document.body.innerText.includes({words!r})")
        seconds = time.perf_counter() - start
    page.close()
    return seconds


def starts(browser):
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "empty.py")).write_text("import streamlit as st\nst.text('Empty')")
        cases = (
            (lambda: served(MATSIM, **QUIET), "Learn how it works"),
            (lambda: streamlit(script), "Empty"),
        )
        ours, theirs = (
            statistics.median(start_seconds(browser, *case) for _ in range(5)) for case in cases
        )
    print(f"Start to home page: {ours:.1f} s; an empty app {theirs:.1f} s; {ours / theirs:.2f}×")


def first_picture(browser, name, compiled):
    page = browser.new_page(viewport=LAPTOP)
    page.set_default_timeout(120_000)
    with tempfile.TemporaryDirectory() as empty:
        settings = {"MATSIM_HOME": empty} | ({} if compiled else {"NUMBA_CACHE_DIR": empty})
        with served(MATSIM, env=os.environ | settings, **QUIET) as url:
            page.goto(url)
            page.get_by_text("Learn how it works").wait_for()
            page.wait_for_timeout(3000)
            start = time.perf_counter()
            page.get_by_role("link", name=name).first.click()
            page.wait_for_function("document.querySelector('.js-plotly-plot .main-svg')")
            seconds = time.perf_counter() - start
    page.close()
    return seconds


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        starts(chromium)
        print("| Page | First picture | With nothing compiled |\n|---|---|---|")
        for page_name in sys.argv[1:] or PAGES:
            ready, cold = (first_picture(chromium, page_name, own) for own in (True, False))
            print(f"| {page_name} | {ready:.1f} s | {cold:.1f} s |", flush=True)
