"""Two pages in Chromium, and screening: python -m benchmarks.whatif_speed"""

import resource
import statistics
import time

from playwright.sync_api import sync_playwright

from benchmarks.browser_speed import QUIET, open_table
from matsim_core.common.steps import finish
from matsim_core.examples.catalogue import load_example
from matsim_core.similarity.experts.features import Training
from matsim_core.similarity.experts.predictor import fit_predictor
from matsim_core.whatif.candidates import Limit, Space, generate, under
from matsim_core.whatif.screening import Goal, screen, suggest
from tests.browsing import MATSIM, launch_chromium, served

# From a key press to the first frame after the script that it started has ended.
RERUN = """() => { window.rerun = new Promise(done => {
    document.addEventListener("keydown", () => {
        const start = performance.now(), app = document.querySelector("[data-testid=stApp]");
        const watch = new MutationObserver(() => {
            if (app.dataset.testScriptState !== "notRunning") return;
            watch.disconnect();
            requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
        });
        watch.observe(app, {attributeFilter: ["data-test-script-state"]});
    }, {once: true, capture: true});
}); }"""


def key_seconds(page, key, presses=8):
    times = []
    for _ in range(presses):
        page.evaluate(RERUN)
        page.keyboard.press(key)
        times.append(page.evaluate("window.rerun") / 1000)
        page.wait_for_timeout(2000)
    return statistics.median(times)


def in_browser(browser, case, link, ready):
    page = browser.new_page(viewport={"width": 1366, "height": 850})
    page.set_default_timeout(300_000)
    with served(MATSIM, **QUIET) as url:
        page.goto(url)
        if case:
            open_table(page, case)
        page.wait_for_timeout(4000)
        start = time.perf_counter()
        page.get_by_role("link", name=link).first.click()
        page.get_by_test_id("stMetricValue").nth(1).filter(has_text=ready).wait_for()
        first = time.perf_counter() - start
        page.wait_for_timeout(3000)
        empty = key_seconds(page, "r")  # Streamlit's key for a rerun
        page.get_by_role("slider").first.focus()
        moved = key_seconds(page, "ArrowRight")
    print(
        f"{link}, {case or 'example'}: complete after {first:.1f} s; slider {moved:.2f} s, "
        f"empty rerun {empty:.2f} s, {moved / empty:.1f}×",
        flush=True,
    )


def screening():
    known = Training.of(load_example("quaternaries"))
    start = time.perf_counter()
    predictor = fit_predictor(known)
    fitted = time.perf_counter()
    space = Space(tuple(map(Limit, known.describer.elements)), 3, 6, 5.0)
    alloys = under(generate(space, 100_000)[0], known.alloys)
    suggest(predictor, finish(screen(predictor, alloys)), Goal())
    print(
        f"The 990 alloys: fit {fitted - start:.1f} s; {len(alloys):,} candidates in "
        f"{time.perf_counter() - fitted:.1f} s, within "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB"
    )


if __name__ == "__main__":
    screening()
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        for table in (None, "quaternaries", 5_000):
            in_browser(chromium, table, "What-if", "K")
        for table in (None, "quaternaries"):
            in_browser(chromium, table, "Descriptors", "0.")
