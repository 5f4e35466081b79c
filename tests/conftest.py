import os
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import Error, sync_playwright

from matsim_core import read_table
from tests.browsing import launch_chromium

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """What the dashboard keeps between runs stays out of the user's own folder."""
    monkeypatch.setenv("MATSIM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def data():
    """The folder of published data. Without it, the tests that need it are skipped."""
    folder = os.environ.get("MATSIM_DATA")
    if not folder:
        pytest.skip("set MATSIM_DATA to run the tests on published data")
    return Path(folder)


@pytest.fixture
def read(tmp_path):
    def read_text(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read_text


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            yield launch_chromium(playwright)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("no Chromium was found, and none could be downloaded")
