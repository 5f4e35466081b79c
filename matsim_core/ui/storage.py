"""Where the dashboard may keep things between runs."""

import os
from pathlib import Path

import streamlit as st
from platformdirs import user_data_path

from matsim_core.ui.server import KEEP


def folder(*names: str) -> Path | None:
    """A private folder. A shared server has none, unless its operator has chosen so."""
    local = st.get_option("server.address") in ("127.0.0.1", "localhost", "::1")
    proxied = any(name in st.context.headers for name in ("Forwarded", "X-Forwarded-For"))
    if os.environ.get(KEEP, "yes" if local and not proxied else "no") != "yes":
        return None
    home = Path(os.environ.get("MATSIM_HOME") or user_data_path("matsim"))
    try:
        for path in (home.joinpath(*names[:depth]) for depth in range(1, len(names) + 1)):
            path.mkdir(0o700, parents=True, exist_ok=True)
    except OSError:
        return None
    return path


def newest_first(paths: list[Path]) -> list[Path]:
    return sorted(paths, key=os.path.getmtime, reverse=True)
