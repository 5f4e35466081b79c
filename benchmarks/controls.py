"""Every control of every page, by keyboard: python -m benchmarks.controls [small|large] [PAGE…]

Each tab is opened, and each slider, list, switch and number is changed, and changed back.
The peer is an empty rerun of the same view.
A control that does not answer to its key is reported.
"""

import re
import statistics
import sys
from dataclasses import dataclass
from itertools import islice

from playwright.sync_api import sync_playwright

from benchmarks.driving import LAPTOP, QUIET, open_patterns, open_table, press, ready_image
from tests.browsing import MATSIM, launch_chromium, rest, served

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
_NO_CHOICE, _ONE_OPTION = ("Select all", "No results", "You can only", "None"), object()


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
    presses = filter(None, (press(page, "r") for _ in range(9)))  # Streamlit's key for a rerun
    return min(repaint for repaint, _ in islice(presses, 2))


def changed_slider(page, control):
    at_end = control.evaluate("own => Number(own.value) >= Number(own.max)")
    there, back = ("ArrowLeft", "ArrowRight")[:: 1 if at_end else -1]
    times = press(page, there)
    press(page, back)
    return times


def changed_switch(page, _):
    times = press(page, "Space")
    press(page, "Space")
    return times


def changed_radio(page, control):
    old = control.query_selector("[aria-checked=true], input:checked")
    new = control.query_selector("[aria-checked=false], input:not(:checked)")
    new.focus()
    times = press(page, "Space")
    (old or new).focus()
    press(page, "Space")
    return times


def changed_number(page, control):
    old = control.input_value()
    usual = re.match(r"[\d.]*", old or control.get_attribute("placeholder") or "")[0]
    page.keyboard.press("Control+a")
    page.keyboard.type(f"{float(usual or 49) + 1:g}")
    times = press(page, "Enter")
    control.fill(old)
    press(page, "Enter")
    return times


def changed_list(page, control):
    old = control.input_value()
    page.keyboard.press("ArrowDown")
    rest(page)
    unchosen = page.locator("[role=option]:not([aria-selected=true], [aria-disabled=true])")
    names = [name for name in unchosen.all_inner_texts() if not name.startswith(_NO_CHOICE)]
    if not names:
        page.keyboard.press("Escape")
        return _ONE_OPTION

    def choose(name):
        control.fill(name)
        page.get_by_role("option", name=name, exact=True).first.wait_for()
        return press(page, "Enter")

    times = choose(names[0])
    if old:
        choose(old)
    elif control.evaluate("own => !!own.closest('[data-testid=stMultiSelect]')"):
        press(page, "Backspace")
    elif clear := control.query_selector("xpath=..//*[starts-with(@aria-label, 'Clear')]"):
        clear.click()
        rest(page)
    else:
        choose("None")
    if control.get_attribute("aria-expanded") == "true":
        press(page, "Escape")
    return times


CHANGES = {
    "range": changed_slider,
    "switch": changed_switch,
    "checkbox": changed_switch,
    "radiogroup": changed_radio,
    "number": changed_number,
    "combobox": changed_list,
}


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
        else:
            name = " › ".join([*path, label])
            control.focus()
            if (times := CHANGES[kind](page, control)) is None:
                print(f"No answer: {name}", flush=True)
            elif times is not _ONE_OPTION:
                yield Timing(name, *times, empty)
            if page.get_by_test_id("stAlertContentError").count():
                print(f"An error shows after: {name}", flush=True)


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


def summary(name, timings):
    """A control that starts background work first paints only that it has begun."""
    direct = [own for own in timings if own.settled == own.repaint]
    ratios = [own.repaint / own.empty for own in direct]
    later = [own.settled for own in timings if own not in direct] or [0]
    return (
        f"\n{name}: {len(direct)} repaint at once, {sum(r <= 2 for r in ratios)} within 2×; "
        f"median {statistics.median(own.repaint for own in direct):.2f} s and "
        f"{statistics.median(ratios):.1f}×, slowest {max(own.repaint for own in direct):.2f} s. "
        f"{len(timings) - len(direct)} start background work; median "
        f"{statistics.median(later):.1f} s, slowest {max(later):.1f} s.\n"
    )


def measure(browser, size, pages):
    page = browser.new_page(viewport=LAPTOP)
    page.set_default_timeout(20_000)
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
            print(summary(name, timings), flush=True)
    page.close()


def floor(browser):
    """The same for a page that has only a slider and one ready picture."""
    page = browser.new_page(viewport=LAPTOP)
    with ready_image(100) as url:
        page.goto(url)
        page.get_by_text("at α").wait_for()
        rest(page)
        empty = empty_rerun(page)
        page.get_by_role("slider").focus()
        # A run may be over before the page has noted that it began.
        presses = filter(None, (press(page, "ArrowRight") for _ in range(8)))
        moved = statistics.median(repaint for repaint, _ in presses)
    print(f"A bare page: {moved:.2f} s, empty rerun {empty:.2f} s, {moved / empty:.1f}×")
    page.close()


if __name__ == "__main__":
    sizes = [size for size in ("small", "large") if size in sys.argv] or ["small", "large"]
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        floor(chromium)
        for input_size in sizes:
            measure(chromium, input_size, [name for name in PAGES if name in sys.argv] or PAGES)
