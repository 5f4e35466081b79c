"""The selected rows, by id. Every view reads and sets this one selection."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import streamlit as st

from matsim_core.alloys.dataset import Dataset


def ids() -> tuple[int, ...]:
    chosen: tuple[int, ...] = st.session_state.get("selection", ())
    return chosen


def select(chosen: Iterable[int] = ()) -> None:
    st.session_state["selection"] = tuple(dict.fromkeys(map(int, chosen)))


def flags(dataset: Dataset) -> np.ndarray:
    return np.isin(dataset.ids, ids())


def from_points(event: Any) -> None:
    """Take the ids in the `customdata` of a chart's selected points."""
    points = (point["customdata"] for point in event["points"] if "customdata" in point)
    select(np.concatenate([[], *map(np.ravel, points)]))
