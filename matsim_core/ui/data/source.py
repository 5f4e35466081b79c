"""Bringing a table in: upload, paste or example."""

from collections.abc import Callable

import streamlit as st

from matsim_core.common.errors import MatsimError
from matsim_core.examples.catalogue import EXAMPLES
from matsim_core.ui import workspace
from matsim_core.ui.page import PAGES
from matsim_core.ui.widgets import errors_shown, literal, show_error


def attempt(load: Callable[[], None]) -> None:
    """Load in a widget's callback. A failure waits for `show_failure`."""
    try:
        load()
    except MatsimError as error:
        st.session_state["load failure"] = f"{error} The table in use has not changed."


def show_failure() -> None:
    if failure := st.session_state.pop("load failure", None):
        show_error(failure)


def open_example(key: str, page: str) -> None:
    with errors_shown():
        with st.spinner("Loading the example…"):
            workspace.load_example(key)
        st.switch_page(PAGES[page][0])


def example_picker() -> None:
    current = workspace.draft().example
    keys = list(EXAMPLES)
    # A new key after each attempt, so that the box never names an example that failed to load.
    tries = st.session_state.get("example tries", 0)
    key = f"example {workspace.draft().token} {tries}"

    def load() -> None:
        st.session_state["example tries"] = tries + 1
        attempt(lambda: workspace.load_example(st.session_state[key]))

    st.selectbox(
        "Example",
        keys,
        index=next((i for i, k in enumerate(keys) if EXAMPLES[k] is current), None),
        format_func=lambda k: EXAMPLES[k].title + (" (published)" if EXAMPLES[k].credit else ""),
        key=key,
        on_change=load,
        required=True,
        placeholder="Or pick an example",
        label_visibility="collapsed",
    )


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
    attempt(lambda: workspace.load_file(st.session_state["pasted"].encode(), "Pasted table"))


def _sheet_picker() -> None:
    draft = workspace.draft()
    if (content := draft.content) is None:
        return
    key, sheets = f"sheet {draft.token}", draft.cells.sheets

    def load() -> None:
        attempt(lambda: workspace.load_file(content, draft.title, st.session_state[key]))
        st.session_state[key] = draft.cells.sheet

    st.session_state.setdefault(key, draft.cells.sheet)
    st.selectbox("Sheet", sheets, key=key, on_change=load)
