"""Where the dashboard may keep things between runs."""

import os
from pathlib import Path

import streamlit as st
from platformdirs import user_data_path


def folder(name: str) -> Path | None:
    """A private folder on the user's own machine. A shared server writes nothing."""
    if st.get_option("server.address") not in ("127.0.0.1", "localhost", "::1"):
        return None
    path = Path(os.environ.get("MATSIM_HOME") or user_data_path("matsim"), name)
    try:
        path.mkdir(0o700, parents=True, exist_ok=True)
    except OSError:
        return None
    return path


def keep_newest(path: Path, count: int) -> None:
    for old in sorted(path.iterdir(), key=os.path.getmtime, reverse=True)[count:]:
        old.unlink(missing_ok=True)
