"""The selected rows, by id. Every view reads and sets this one selection."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import streamlit as st

from matsim_core.ui import settings


def use(kind: str) -> None:
    """Say what this page selects: "rows" of the table, or "patterns"."""
    st.session_state["selecting"] = kind


def kind() -> str:
    return str(st.session_state.get("selecting", "rows"))


def _key() -> str:
    return f"selected {kind()}"


def ids() -> tuple[int, ...]:
    return tuple(settings.remembered(_key(), ()))


def select(chosen: Iterable[int] = ()) -> None:
    settings.remember(_key(), tuple(dict.fromkeys(map(int, chosen))))


def flags(among: np.ndarray) -> np.ndarray:
    return np.isin(among, ids())


def from_points(event: Any) -> None:
    """Take the ids in the `customdata` of a chart's selected points."""
    points = (point["customdata"] for point in event["points"] if "customdata" in point)
    select(np.concatenate([[], *map(np.ravel, points)]))
