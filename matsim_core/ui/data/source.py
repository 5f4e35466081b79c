"""Bringing a table in: upload, paste or example."""

import streamlit as st

from matsim_core.examples.catalogue import EXAMPLES
from matsim_core.tables.files import is_workbook
from matsim_core.ui import workspace
from matsim_core.ui.loading import attempt, pick_example, show_failure
from matsim_core.ui.text import literal


def example_picker() -> None:
    pick_example(EXAMPLES, workspace.draft().example, workspace.load_example)


def source_tabs() -> None:
    upload, paste, examples = st.tabs(["Upload", "Paste", "Examples"])
    with upload:
        st.file_uploader(
            "A CSV, TSV or TXT file, or a workbook, with one row for each sample",
            key="upload",
            on_change=_uploaded,
        )
    with paste, st.form("paste", border=False):
        st.text_area(
            "Copy the cells with their header row, and paste them here",
            key="pasted",
            placeholder="Formula\tTc (K)\n…",
        )
        st.form_submit_button("Read these cells", on_click=_pasted)
    with examples:
        example_picker()
        if example := workspace.draft().example:
            st.caption(literal(example.about))
        st.caption("A published example is downloaded from GitHub the first time that you pick it.")
    show_failure()
    _sheet_picker()


def _uploaded() -> None:
    # The uploader empties on a page switch, so its content is copied at once.
    if file := st.session_state["upload"]:
        attempt(lambda: workspace.load_file(file.getvalue(), file.name))


def _pasted() -> None:
    attempt(
        lambda: workspace.load_file(
            st.session_state["pasted"].encode(), "Pasted table", pasted=True
        )
    )


def _sheet_picker() -> None:
    draft = workspace.draft()
    if not is_workbook(draft.content) or len((grid := workspace.sheet_of(draft)).sheets) < 2:
        return
    key = f"sheet {draft.token}"

    def load() -> None:
        attempt(lambda: workspace.load_file(draft.content, draft.title, st.session_state[key]))
        st.session_state[key] = grid.sheet

    st.session_state.setdefault(key, grid.sheet)
    st.selectbox("Sheet", grid.sheets, key=key, on_change=load)
