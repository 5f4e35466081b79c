"""The heatmap and the map."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.alloys.dataset import Dataset
from matsim_core.common.words import counted, percent
from matsim_core.figures.heatmap import mass_heatmap
from matsim_core.figures.scatter import map_figure
from matsim_core.similarity.evidence import Rule
from matsim_core.similarity.mapping import neighbours_agree
from matsim_core.similarity.ordering import Window, window_masses
from matsim_core.similarity.summary import contrast_sentence, group_table, noun
from matsim_core.ui import jobs, selection
from matsim_core.ui.similarity.controls import choose_shade, kept
from matsim_core.ui.similarity.stages import Analysis, Layout, restart_map
from matsim_core.ui.widgets import chart, placeholder, show_error

_MASSES = ("Similar", "Dissimilar", "Unknown")


def heatmap(dataset: Dataset, data_key: str, analysis: Analysis, rule: Rule) -> None:
    """Drawn for `rule` at once, in the order of the last analysis; a new order follows."""
    rows, order = len(dataset.y), analysis.ordering.order
    whole = Window((0, rows), (0, rows))
    window: Window = st.session_state.get("zoom", {}).get(data_key, whole)
    with st.container(horizontal=True, vertical_alignment="center", height=42, border=False):
        mass = st.segmented_control(
            "Mass",
            _MASSES,
            default="Similar",
            required=True,
            label_visibility="collapsed",
            **kept("mass"),
        )
        dragging = st.toggle(
            "Drag to zoom", help="When this is off, a click picks a pair.", key="drag"
        )
        if window != whole:
            st.button("Show all", on_click=st.session_state.pop, args=("zoom",), type="tertiary")

    def picked(event: Any) -> None:
        boxes = [box for box in event["box"] if box["yref"] == "y"]
        if not boxes:
            selection.from_points(event)
            return
        down, across = (np.clip(np.sort(boxes[0][axis]).round(), 0, rows - 1) for axis in "yx")
        spans = [(int(low), int(high) + 1) for low, high in (down, across)]
        st.session_state["zoom"] = {data_key: Window(*spans)}
        st.session_state["drag"] = False
        selection.select(dataset.ids[np.r_[order[slice(*spans[0])], order[slice(*spans[1])]]])

    masses = window_masses(analysis.drawn.sources, rule, analysis.ordering, window)
    values = getattr(masses, mass.lower())
    down, across = (order[places] for places in window.shown())
    sentence = contrast_sentence(values, mass.lower(), analysis.grouping, down, across)
    if len(down) < window.rows[1] - window.rows[0]:
        sentence += f" It shows {counted(len(down), noun(dataset))}, evenly spread; zoom for all."
    sentence += " Click a cell for its evidence."
    names = np.array(dataset.names)
    figure = mass_heatmap(
        dataset,
        analysis.grouping,
        analysis.ordering,
        window,
        values,
        mass=f"{mass} mass at α = {rule.alpha:g}",
        selected=selection.flags(dataset),
        dragmode="select" if dragging else "pan",
    )
    chart(
        figure,
        "heatmap",
        sentence,
        lambda: pd.DataFrame(values.round(4), names[down], names[across]).reset_index(
            names="", allow_duplicates=True
        ),
        on_select=picked,
        lasso=False,
    )


def alloy_map(dataset: Dataset, analysis: Analysis, status: jobs.Status[Layout]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", height=42, border=False):
        shade = choose_shade(dataset, "map")
        st.button(
            "Redraw",
            on_click=restart_map,
            type="tertiary",
            icon=":material/refresh:",
            help="The map starts from its last layout, so that it doesn't jump. Redraw starts "
            "afresh, and always gives the same map for the same settings.",
        )
    if status.error:
        show_error(status.error)
    if (layout := status.value) is None:
        placeholder("Laying out the map…", 470)
        return
    figure = map_figure(
        dataset,
        analysis.grouping,
        layout.points,
        layout.regions,
        selected=selection.flags(dataset),
        shade=shade,
    )
    sentence = f"Similar {noun(dataset)}s lie close"
    if len(analysis.grouping.groups) > 1:
        agree = neighbours_agree(layout.points, analysis.grouping.labels)
        sentence += f": for {percent(agree)}, the nearest point is of their own group"
    chart(
        figure,
        "map",
        sentence + ". Sizes of islands and gaps mean nothing. Drag around points to select them.",
        lambda: (
            group_table(dataset, analysis.grouping)
            .iloc[:, :3]
            .assign(**{"t-SNE 1": layout.points[:, 0], "t-SNE 2": layout.points[:, 1]})
        ),
    )
