"""What the sidebar says on every page that shows the table."""

import streamlit as st

from matsim_core.common.words import counted
from matsim_core.ui import selection, workspace
from matsim_core.ui.widgets import literal


def table_in_use() -> None:
    current = workspace.active()
    dataset = current.dataset
    with st.sidebar:
        with st.container(border=True, gap="xsmall"):
            st.caption("Table in use")
            st.markdown(f"**{literal(current.title)}**")
            st.caption(literal(f"{counted(len(dataset.y), 'row')} · {dataset.label}"))
            if current.origin:
                st.caption(literal(current.origin))
        if count := int(selection.flags(dataset).sum()):
            st.button(
                f"Clear {count:,} selected", on_click=selection.select, icon=":material/deselect:"
            )
        st.segmented_control(
            "Save figures as",
            ["PNG", "SVG"],
            default="PNG",
            required=True,
            key="image_format",
            persist_state="session",
            help="Point at a figure, and click the camera in its corner.",
        )
