"""A real server and a real Chromium, for the browser tests and the browser benchmark.

While a page reruns, an element's old copy may stand beside the new one. So a test waits for the
first match of a text, and calls `rest` before it reads or counts anything.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

MATSIM = [sys.executable, "-c", "from matsim_core.cli import main; main()", "--no-browser"]

# Notes when the last key went down, and the first frame after each run of the script since then.
_WATCH = """() => {
    if (window.watched) return;
    const app = document.querySelector("[data-testid=stApp]");
    const watched = window.watched = {pressed: 0, painted: [], changed: performance.now()};
    document.addEventListener("keydown", () => {
        watched.pressed = watched.changed = performance.now();
        watched.painted = [];
    }, {capture: true});
    new MutationObserver(() => {
        watched.changed = performance.now();
        if (app.dataset.testScriptState !== "notRunning") return;
        requestAnimationFrame(() => setTimeout(() => {
            watched.painted.push((watched.changed = performance.now()) - watched.pressed);
        }));
    }).observe(app, {attributeFilter: ["data-test-script-state"]});
}"""
# A page that waits for a job asks the server at least twice a second.
_RESTING = """() => performance.now() - window.watched.changed > 700
    && document.querySelector("[data-testid=stApp]").dataset.testScriptState === "notRunning" """


def rest(page):
    """Wait until the page has stopped running."""
    page.get_by_test_id("stApp").wait_for()
    page.evaluate(_WATCH)
    page.evaluate("window.watched.changed = performance.now()")
    page.wait_for_function(_RESTING, polling=100, timeout=600_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def served(command, port_option="--port", port=None, **popen):
    """Run a server on a free loopback port, and give its address."""
    port, home = port or free_port(), tempfile.TemporaryDirectory()
    popen.setdefault("env", os.environ | {"MATSIM_HOME": home.name})
    process = subprocess.Popen([*command, port_option, str(port)], **popen)
    served.pid = process.pid
    url = f"http://127.0.0.1:{port}"
    try:
        for _ in range(3000):
            assert process.poll() is None, "the server stopped"
            try:
                build_opener(ProxyHandler({})).open(f"{url}/_stcore/health", timeout=5).close()
                break
            except OSError:
                time.sleep(0.02)
        yield url
    finally:
        process.kill()
        process.wait()
        home.cleanup()


def launch_chromium(playwright):
    """The Chromium in MATSIM_CHROMIUM or on the PATH, or else Playwright's own."""
    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("MATSIM_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if path is None and not os.path.exists(playwright.chromium.executable_path):
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
    return playwright.chromium.launch(executable_path=path)
