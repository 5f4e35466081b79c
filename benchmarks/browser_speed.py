"""The Similarity page in Chromium: python -m benchmarks.browser_speed

Times the first and the settled picture on a fresh server, and the α slider beside a page that
repaints a ready image. The browser shares the machine's cores with the server.
"""

import statistics
import sys
import time

from playwright.sync_api import sync_playwright

from benchmarks.driving import LAPTOP, QUIET, open_table, ready_image
from tests.browsing import MATSIM, launch_chromium, served

# From the key press to the first frame that shows the new α in the figure.
REPAINT = """(label) => { window.repaint = new Promise(done => {
    document.addEventListener("keydown", () => {
        const start = performance.now();
        const look = () => document.querySelector(".js-plotly-plot")?.textContent.match(label)
            ? requestAnimationFrame(() => done(performance.now() - start))
            : requestAnimationFrame(look);
        look();
    }, {once: true, capture: true});
}); }"""


def slider_seconds(page, rest):
    page.get_by_role("slider").first.focus()
    times = []
    for step in range(1, 9):
        page.evaluate(REPAINT, rf"α = {2 + step / 4:g}(?!\.\d)")
        page.keyboard.press("ArrowRight")
        times.append(page.evaluate("window.repaint") / 1000)
        page.wait_for_timeout(1000 * rest)
    return statistics.median(times)


def measure(browser, case):
    page = browser.new_page(viewport=LAPTOP)
    page.set_default_timeout(300_000)
    with served(MATSIM, **QUIET) as url:
        page.goto(url)
        open_table(page, case)
        start = time.perf_counter()
        page.get_by_role("link", name="Similarity", exact=False).first.click()
        page.get_by_text("mass at α").first.wait_for()
        first = time.perf_counter() - start
        page.get_by_text("ettled after 200").first.wait_for()
        settled = time.perf_counter() - start
        page.wait_for_timeout(5000)
        ours = slider_seconds(page, rest=10 if case == 10_000 else 4)
    side = 990 if case == "quaternaries" else min(case, 1000)
    with ready_image(side) as url:
        page.goto(url)
        page.get_by_text("at α").wait_for()
        theirs = slider_seconds(page, rest=1)
    page.close()
    return f"{first:.1f} s | {settled:.1f} s | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.1f}×"


def main():
    print("| Table | First picture | Settled | α to repaint | Ready image | Ratio |")
    print("|---|---|---|---|---|---|")
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        cases = sys.argv[1:] or ["100", "quaternaries", "10000"]
        for case in cases:
            print(
                f"| {case} | {measure(browser, int(case) if case.isdigit() else case)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
