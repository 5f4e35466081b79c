import ast
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from urllib.request import urlopen

import pytest

from matsim_core.cli import main
from matsim_core.common.limits import MAX_FILE_MB
from matsim_core.ui.server import streamlit_arguments
from tests.browsing import served
from tests.conftest import ROOT

METHODS = ["similarity", "relevance", "hde", "xrd"]
LAYERS = ["common", "tables", "alloys", *METHODS, "compile", "whatif", "examples", "figures"]
LAYERS += ["project", "ui"]


def test_packages_import_only_from_earlier_ones():
    for path in [*ROOT.glob("matsim_core/*/**/*.py"), ROOT / "matsim_core/compile.py"]:
        own = path.relative_to(ROOT).parts[1].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            for name in [node.module] if isinstance(node, ast.ImportFrom) else names:
                top, package, *_ = [*name.split("."), ""]
                assert len({own, package} & set(METHODS)) < 2, path
                assert top != "streamlit" or own == "ui", path
                assert top not in ("dask", "distributed") or path.name == "distributed.py", path
                assert (
                    top != "matsim_core"
                    or not package
                    or LAYERS.index(package) <= LAYERS.index(own)
                ), path


def test_public_names_load_lazily_and_without_streamlit():
    code = """import sys, matsim_core
assert 'numpy' not in sys.modules
from matsim_core import *
assert 'streamlit' not in sys.modules and issubclass(MatsimError, Exception)"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


def test_defaults_are_private():
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert config["server"]["maxUploadSize"] == MAX_FILE_MB
    assert config["browser"]["gatherUsageStats"] is False
    assert config["client"]["showErrorDetails"] == "none"
    assert "--server.allowedHosts=*" not in streamlit_arguments("127.0.0.1", None, browser=True)
    assert "--server.allowedHosts=lab-pc" in streamlit_arguments("lab-pc", 80, browser=True)
    # Streamlit compares an IPv6 host without its brackets.
    assert "--server.allowedHosts=::1" in streamlit_arguments("::1", None, browser=True)


def test_a_bad_port_gets_a_message(capsys):
    with pytest.raises(SystemExit):
        main(["--port", "70000"])
    assert "1 to 65535" in capsys.readouterr().err


def test_the_wheel_holds_a_working_dashboard(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    assert (site / "matsim_core/dashboard/.streamlit/config.toml").is_file()
    code = """from streamlit.testing.v1 import AppTest
from matsim_core.ui import ROOT
assert ROOT.name == 'dashboard'
app = AppTest.from_file(str(ROOT / 'app.py'), default_timeout=120).run()
assert not app.exception and app.switch_page('pages/1_Data.py').run().get('plotly_chart')"""
    environment = os.environ | {"PYTHONPATH": str(site)}
    subprocess.run([sys.executable, "-c", code], check=True, cwd=tmp_path, env=environment)


def test_streamlit_run_finds_the_settings_from_any_folder(tmp_path):
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.headless=true"]
    with (
        open(tmp_path / "log", "w") as log,
        served(command, "--server.port", cwd=tmp_path, stdout=log, stderr=log) as url,
    ):
        assert urlopen(url).status == 200
    assert "started on 127.0.0.1" in (tmp_path / "log").read_text()


def test_the_api_pages_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    names = {}
    exec("\n".join(blocks), names)
    assert len(names["model"].groups_) == 2
