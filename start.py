"""Install MatSim into `.venv` and start it. With `--test`, run the tests instead.

Other arguments go to `matsim` or to pytest.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
SCRIPTS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / "python")


def install(target: str) -> None:
    """Does nothing, and needs no network, if the same requirements are already installed."""
    lists = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = ROOT / ".venv" / f"installed-{hashlib.sha256(lists + target.encode()).hexdigest()[:16]}"
    if stamp.exists():
        return
    print("Installing MatSim into .venv. The first time takes a few minutes.", flush=True)
    if not shutil.which("pip", path=SCRIPTS):
        venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", target], cwd=ROOT):
        sys.exit("The installation failed. The lines above say why.")
    subprocess.call([PYTHON, "-m", "matsim_core.compile"])
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("MatSim needs Python 3.11 or newer.")
    testing = "--test" in arguments
    install(".[dev]" if testing else ".")
    if testing:
        arguments.remove("--test")
        # Two test processes with BLAS threads of their own would fight for the cores.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # The browser's tests need the cores to themselves.
        runs = [arguments] if arguments else [["-n", "2", "-k", "not browser"], ["-k", "browser"]]
        return max(abs(subprocess.call([PYTHON, "-m", "pytest", *run], cwd=ROOT)) for run in runs)
    try:
        return subprocess.call([str(SCRIPTS / "matsim"), *arguments])
    except KeyboardInterrupt:
        return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
