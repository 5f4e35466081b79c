"""The heatmap and the map."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.alloys.dataset import Dataset
from matsim_core.common.records import digest
from matsim_core.common.words import counted, percent
from matsim_core.figures.heatmap import mass_heatmap
from matsim_core.figures.scatter import map_figure
from matsim_core.similarity.evidence import Rule
from matsim_core.similarity.mapping import neighbours_agree
from matsim_core.similarity.ordering import Window, window_masses
from matsim_core.similarity.summary import contrast_sentence, group_table, noun
from matsim_core.ui import jobs, selection
from matsim_core.ui.cache import cached
from matsim_core.ui.settings import remember, remembered
from matsim_core.ui.similarity.controls import HEATMAP, choose_shade
from matsim_core.ui.similarity.stages import Analysis, Layout, restart_map
from matsim_core.ui.text import show_error
from matsim_core.ui.widgets import chart, kept, placeholder

_MASSES = ("Similar", "Dissimilar", "Unknown")
# About the heatmap's width in pixels on a laptop.
_MOVING_RESOLUTION = 500


def heatmap(dataset: Dataset, data_key: str, analysis: Analysis, rule: Rule) -> None:
    """Drawn for `rule` at once, in the order of the last analysis; a new order follows."""
    whole = Window((0, len(dataset.y)), (0, len(dataset.y)))
    zoom = remembered(f"zoom {data_key}", None)
    window = Window(tuple(zoom[0]), tuple(zoom[1])) if zoom else whole
    with st.container(horizontal=True, vertical_alignment="center", height=42, border=False):
        look: Any = {"required": True, "label_visibility": "collapsed"}
        mass = st.segmented_control("Mass", _MASSES, default="Similar", **look, **kept("mass"))
        st.toggle("Drag to zoom", help="When this is off, a click picks a pair.", key="drag")
        if window != whole:
            st.button(
                "Show all", on_click=remember, args=(f"zoom {data_key}", None), type="tertiary"
            )
    st.session_state[HEATMAP] = True
    _matrix(dataset, data_key, analysis, rule, window, str(mass))


@st.fragment(key=HEATMAP)
def _matrix(
    dataset: Dataset, data_key: str, analysis: Analysis, page_rule: Rule, window: Window, mass: str
) -> None:
    """A move of α reruns only this. The rest of the page follows once the slider rests."""
    rule = replace(page_rule, alpha=st.session_state["alpha"])
    order, moving = analysis.ordering.order, rule != page_rule
    thinned = window.rows[1] - window.rows[0] > window.resolution
    if moving:
        window = replace(window, resolution=_MOVING_RESOLUTION)
    masses = cached(
        digest("window", analysis.key, rule, window),
        lambda: window_masses(analysis.drawn.sources, rule, analysis.ordering, window),
    )
    values = getattr(masses, mass.lower())
    down, across = (order[places] for places in window.shown())
    sentence = contrast_sentence(values, mass.lower(), analysis.grouping, down, across)
    if thinned:
        sentence += f" It shows {counted(len(down), noun(dataset))}, evenly spread; zoom for all."
    figure = mass_heatmap(
        dataset,
        analysis.grouping,
        analysis.ordering,
        window,
        values,
        mass=f"{mass} mass at α = {rule.alpha:g}",
        selected=selection.flags(dataset.ids),
        dragmode="select" if st.session_state["drag"] else "pan",
        pickable=not moving,
    )

    def numbers() -> pd.DataFrame:
        names = np.array(dataset.names)
        matrix = pd.DataFrame(values.round(4), names[down], names[across])
        return matrix.reset_index(names="Name", allow_duplicates=True)

    def picked(event: Any) -> None:
        if boxes := [box for box in event["box"] if box["yref"] == "y"]:
            ends = (np.clip(np.sort(boxes[0][axis]).round(), 0, len(order) - 1) for axis in "yx")
            spans = [(int(low), int(high) + 1) for low, high in ends]
            remember(f"zoom {data_key}", spans)
            st.session_state["drag"] = False
            selection.select(dataset.ids[np.r_[order[slice(*spans[0])], order[slice(*spans[1])]]])
        else:
            selection.from_points(event)
        st.rerun()  # the whole page, not only this fragment

    sentence += " Click a cell for its evidence."
    chart(figure, "heatmap", sentence, numbers, on_select=picked, lasso=False)
    if moving:
        jobs.redraw_soon()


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
        selected=selection.flags(dataset.ids),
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
