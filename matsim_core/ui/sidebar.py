"""What the sidebar says about the data that a page shows."""

import numpy as np
import streamlit as st

from matsim_core.common.words import counted
from matsim_core.examples.origin import Origin
from matsim_core.ui import recording, selection, workspace
from matsim_core.ui.text import literal
from matsim_core.ui.widgets import kept, label_figures


def table_in_use(current: workspace.Draft | None = None) -> None:
    current = current or workspace.active()
    dataset = current.dataset
    size = f"{counted(len(dataset.y), 'row')} · {dataset.label}"
    data_in_use("Table in use", current.title, size, current.origin, dataset.ids)
    if current.example:  # an example is one click away, and must not seem to cost a table
        with st.sidebar:
            way_back(workspace.replaced()[:1], "sidebar")


def way_back(tables: workspace.Replaced, place: str) -> None:
    for old in tables:
        st.button(
            literal(", ".join(filter(None, [f"Back to {old.title}", old.reading.get("sheet")]))),
            f"back to {old.token} {place}",
            on_click=workspace.activate,
            args=(old,),
            icon=":material/undo:",
        )


def data_in_use(kind: str, title: str, size: str, origin: Origin, ids: np.ndarray) -> None:
    label_figures(origin)
    recording.data(f"{title}: {size}.", origin.text)
    with st.sidebar:
        with st.container(border=True, gap="xsmall"):
            st.caption(kind)
            st.markdown(f"**{literal(title)}**")
            st.caption(literal(size))
            if origin.text:
                st.caption(literal(origin.text))
        if count := int(selection.flags(ids).sum()):
            st.button(
                f"Clear {count:,} selected", on_click=selection.select, icon=":material/deselect:"
            )
        st.segmented_control(
            "Save figures as",
            ["PNG", "SVG"],
            default="PNG",
            required=True,
            help="Point at a figure, and click the camera in its corner.",
            **kept("image_format"),
        )
