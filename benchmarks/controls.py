"""Every control of every page, by keyboard: python -m benchmarks.controls [small|large] [PAGE…]

Each tab is opened, and each slider, list, switch and number is changed once. The peer is an empty
rerun of the same view. A control that does not answer to its key is reported.
"""

import statistics
import sys
from dataclasses import dataclass

from playwright.sync_api import sync_playwright

from benchmarks.driving import LAPTOP, QUIET, open_patterns, open_table, press, rest
from tests.browsing import MATSIM, launch_chromium, served

# Data comes last, since its controls change the other pages' table.
PAGES = ("Similarity", "Descriptors", "Equations", "What-if", "XRD", "Learn", "Data")
LARGE_ROWS, LARGE_PATTERNS = 3_000, 300

# The controls of a view, without those inside its tabs. Other data is not a setting.
_CONTROLS = """scope => [...scope.querySelectorAll(`[role=tablist], [role=radiogroup],
        [data-testid=stPopoverButton], input:is([type=range], [type=checkbox], [type=number],
        [role=combobox])`)].filter(own => own.checkVisibility() && !own.disabled
    && own.parentElement.closest("[role=tabpanel], [role=dialog], [data-testid=stMain]") === scope
    && !own.closest("[data-testid=stForm]") && !["Example", "Data"].includes(own.ariaLabel))"""
_DESCRIPTION = """own => [own.getAttribute("role") || own.type,
    own.ariaLabel || own.innerText.split("\\n")[0]]"""


@dataclass
class Timing:
    name: str
    repaint: float
    settled: float
    empty: float

    def __str__(self):
        ratio = self.repaint / self.empty
        times = f"{self.repaint:.2f} s | {self.empty:.2f} s | {ratio:.1f}× | {self.settled:.1f} s"
        return f"| {self.name} | {times} |"


def empty_rerun(page):
    page.evaluate("document.activeElement.blur()")
    return min(press(page, "r")[0] for _ in range(2))  # Streamlit's key for a rerun


def change(page, control, kind):
    if kind == "radiogroup":
        control.query_selector(":is([aria-checked=false], input:not(:checked))").focus()
        return press(page, "Space")
    control.focus()
    if kind == "range":
        at_end = control.evaluate("own => Number(own.value) >= Number(own.max)")
        return press(page, "ArrowLeft" if at_end else "ArrowRight")
    if kind == "number":
        control.fill(f"{1.25 * float(control.input_value() or 1) or 1:g}")
        return press(page, "Enter")
    if kind != "combobox":
        return press(page, "Space")
    for step in ("ArrowDown", "ArrowUp"):  # the last option has no next one
        page.keyboard.press("ArrowDown")
        rest(page)
        page.keyboard.press(step)
        times = press(page, "Enter")
        if control.get_attribute("aria-expanded") == "true":
            page.keyboard.press("Escape")
        if times:
            return times
    return None


def walk(page, scope, path, empty=None):
    """From the last control to the first, since a control may change only those after it."""
    for folded in scope.locator("details:not([open]) > summary").element_handles():
        folded.press("Enter")
    rest(page)
    count = len(scope.evaluate(_CONTROLS))
    empty = empty or (count and empty_rerun(page))
    for place in reversed(range(count)):
        control = scope.evaluate_handle(f"scope => ({_CONTROLS})(scope)[{place}]").as_element()
        if control is None:
            continue
        kind, label = control.evaluate(_DESCRIPTION)
        if kind == "tablist":
            yield from walk_tabs(page, scope, control, path)
        elif kind in ("submit", "button"):
            control.press("Enter")
            yield from walk(page, page.get_by_test_id("stPopoverBody"), [*path, label], empty)
            page.keyboard.press("Escape")
            rest(page)
        elif times := change(page, control, kind):
            yield Timing(" › ".join([*path, label]), *times, empty)
        else:
            print(f"No answer: {' › '.join([*path, label])}", flush=True)


def walk_tabs(page, scope, tabs, path):
    names = [tab.inner_text() for tab in tabs.query_selector_all("[role=tab]")]
    for name in [*names, names[0]]:
        tab = scope.get_by_role("tab", name=name, exact=True)
        if tab.get_attribute("aria-selected") != "true":
            scope.get_by_role("tab", name=names[names.index(name) - 1], exact=True).focus()
            if times := press(page, "ArrowRight"):
                yield Timing(" › ".join([*path, name]) + " (tab)", *times, empty_rerun(page))
            if name == names[0]:
                return
        yield from walk(page, scope.get_by_role("tabpanel", name=name, exact=True), [*path, name])


def measure(browser, size, pages):
    page = browser.new_page(viewport=LAPTOP)
    page.set_default_timeout(300_000)
    print(f"\n| Control, {size} input | Repaint | Empty rerun | Ratio | Settled |")
    print("|---|---|---|---|---|")
    with served(MATSIM, **QUIET) as url:
        page.goto(url)
        if size == "large":
            open_table(page, LARGE_ROWS)
        for name in pages:
            if size == "large" and name == "XRD":
                open_patterns(page, LARGE_PATTERNS)
            page.get_by_role("link", name=name).first.press("Enter")
            page.locator(".js-plotly-plot").first.wait_for()
            timings = []
            for timing in walk(page, page.get_by_test_id("stMain"), [name]):
                timings.append(timing)
                print(timing, flush=True)
            ratios = [own.repaint / own.empty for own in timings]
            print(
                f"| **{name}: median of {len(ratios)}; {sum(r <= 2 for r in ratios)} within 2×** "
                f"| {statistics.median(own.repaint for own in timings):.2f} s "
                f"| | {statistics.median(ratios):.1f}× | |"
            )
    page.close()


if __name__ == "__main__":
    sizes = [size for size in ("small", "large") if size in sys.argv] or ["small", "large"]
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        for input_size in sizes:
            measure(chromium, input_size, [name for name in PAGES if name in sys.argv] or PAGES)
