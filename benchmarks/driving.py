"""What the browser benchmarks share: loading data, and timing a key press."""

import io
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np

from matsim_core.examples import patterns, simulated
from matsim_core.xrd.simulation import simulate
from tests.browsing import rest, served

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LAPTOP = {"width": 1366, "height": 850}


def press(page, key):
    """Seconds to the first repaint and to the last, or None if the page did not run."""
    page.keyboard.press(key)
    rest(page)
    painted = page.evaluate("window.watched.painted")
    return (painted[0] / 1000, painted[-1] / 1000) if painted else None


def streamlit(script, *arguments):
    """Serve a plain Streamlit script, on loopback and without usage statistics."""
    options = ["--server.headless=true", "--server.address=127.0.0.1"]
    command = [sys.executable, "-m", "streamlit", "run", script, *map(str, arguments), *options]
    return served([*command, "--browser.gatherUsageStats=false"], "--server.port", **QUIET)


def ready_image(side):
    return streamlit(Path(__file__).with_name("ready_image.py"), side)


def open_table(page, case):
    """The 990 alloys, or so many simulated rows."""
    page.get_by_role("link", name="Data").first.click()
    if case == "quaternaries":
        page.get_by_role("tab", name="Examples").click()
        page.get_by_role("combobox", name="Example").click()
        page.get_by_role("option", name="990").click()
        page.get_by_text("990 of 990").wait_for()
    else:
        content = simulated.magnets(case, seed=11)[0].to_csv(index=False).encode()
        file = {"name": "simulated.csv", "mimeType": "text/csv", "buffer": content}
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_text(f"{case:,} of {case:,}").wait_for()
    page.wait_for_timeout(4000)  # a user looks at the table first


def open_patterns(page, count):
    """Simulated patterns of ten compositions, which their names give."""
    rng, content = np.random.default_rng(11), io.BytesIO()
    clean = [simulate(patterns.one_twelve(k / 20, 1), patterns.SYNCHROTRON) for k in range(10)]
    with zipfile.ZipFile(content, "w") as archive:
        for number in range(count):
            own = patterns.as_measured(clean[number % 10], rng, "")
            with archive.open(f"Zr{number % 10 / 20} run{number}.xy", "w") as file:
                np.savetxt(file, np.c_[own.two_theta, own.intensity], "%.4f")
    page.get_by_role("link", name="XRD").first.click()
    page.get_by_text("patterns in").first.wait_for()
    file = {"name": "simulated.zip", "mimeType": "application/zip", "buffer": content.getvalue()}
    page.locator("input[type=file]").first.set_input_files(file)
    page.get_by_role("combobox", name="give no wavelength").click()
    page.get_by_role("option", name="Mo Kα").click()
    page.get_by_text(f"{count:,} patterns in").wait_for()
