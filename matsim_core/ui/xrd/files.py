"""Bringing patterns in, and the sample table."""

from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

from matsim_core.common.errors import MatsimError
from matsim_core.common.records import digest
from matsim_core.examples.patterns import PATTERN_EXAMPLES
from matsim_core.project.library import WAVELENGTH
from matsim_core.ui import jobs
from matsim_core.ui.loading import attempt, pick_example, show_failure
from matsim_core.ui.text import literal
from matsim_core.ui.widgets import csv_button
from matsim_core.ui.xrd import file_gallery, file_questions, library, rereading
from matsim_core.xrd.reading import File, reading_steps
from matsim_core.xrd.samples import columns_from_names, join_sample_file

Waiting = tuple[str, list[File]]  # a key, and the uploads that are still being read


def _uploader(name: str, label: str, receive: Any, **options: Any) -> None:
    """It empties once its files have been taken."""
    turn = st.session_state.get(f"{name} turn", 0)
    key = f"{name} {turn}"

    def uploaded() -> None:
        attempt(lambda: receive(st.session_state[key]))
        st.session_state[f"{name} turn"] = turn + 1

    st.file_uploader(label, key=key, on_change=uploaded, **options)


def _end_reading() -> None:
    st.session_state.pop("waiting files", None)
    jobs.forget("files")


def _read(key: str, files: list[File]) -> None:
    """In the background, since a click would interrupt the page and lose the upload."""
    status = jobs.run("files", key, lambda _: reading_steps(files), scope=key, keep=False)
    if status.final or status.error:
        try:
            failures = library.add_batch(status.value) if status.value else [status.error]
            rereading.offer_earlier_answers(len(status.value.files) if status.value else 0)
        except MatsimError as error:
            failures = [str(error)]
        st.session_state["unread files"] = failures
        _end_reading()
        st.rerun()
    jobs.progress("files", "Reading the files")
    st.button("Cancel", on_click=_end_reading)


def receive_files(uploads: list[Any]) -> None:
    # On a busy machine, the browser reports a drop again before the uploader has been emptied.
    taken = st.session_state.setdefault("taken uploads", set())
    if not (uploads := [upload for upload in uploads if upload.file_id not in taken]):
        return
    _, earlier = st.session_state.get("waiting files", ("", []))
    files = [*earlier, *((upload.name, upload.getvalue()) for upload in uploads)]
    st.session_state["waiting files"] = uuid4().hex, files
    # Last, since a newer run can stop this one at any use of the session state.
    taken.update(upload.file_id for upload in uploads)


def sources() -> None:
    drop, example = st.columns([3, 2], vertical_alignment="bottom")
    with drop:
        label = "Drop patterns in any usual format, CIFs, or a zip of them"
        _uploader("pattern files", label, receive_files, accept_multiple_files=True)
    with example:
        if library.current().example or not library.current().patterns:
            pick_example(PATTERN_EXAMPLES, library.current().example, library.load_example)
        else:
            with st.popover("Start again"):
                st.button("Remove all patterns and their sample table", on_click=library.clear)
    with st.container():
        if waiting := st.session_state.get("waiting files"):
            _read(*waiting)
        show_failure()
        if failures := st.session_state.get("unread files"):
            with st.container(border=True, height=200 if len(failures) > 4 else "content"):
                for failure in failures[:100]:
                    st.warning(literal(failure), icon=":material/warning:")
                st.button("Dismiss", on_click=st.session_state.pop, args=("unread files",))
        rereading.follow()
    with st.container():
        file_questions.view()
    with st.container():
        file_gallery.view()


def sample_table() -> None:
    def join(file: Any) -> None:
        names = list(library.current().samples.index)
        columns, st.session_state["join note"] = join_sample_file(names, file.getvalue(), file.name)
        library.set_columns(columns)

    def from_names() -> None:
        attempt(
            lambda: library.set_columns(columns_from_names(list(library.current().samples.index)))
        )

    def new_column() -> None:
        if name := st.session_state["new column"].strip():
            kind = float if st.session_state["new kind"] == "Numbers" else "str"
            library.set_columns(
                pd.DataFrame({name: None}, library.current().samples.index, dtype=kind)
            )

    upload, others = st.columns([3, 2], vertical_alignment="bottom")
    with upload:
        _uploader("sample file", "Join a table that has a column of file names", join)
    with others.container(horizontal=True):
        st.button("Read numbers from the names", on_click=from_names)
        with st.popover("New column"), st.form("column", border=False, clear_on_submit=True):
            st.text_input("Name", key="new column", placeholder="Zr content")
            st.radio("It holds", ["Numbers", "Text"], key="new kind", horizontal=True)
            st.form_submit_button("Add", on_click=new_column)
    st.caption(literal(st.session_state.pop("join note", "Double-click a cell to change it.")))
    _editor()


def _editor() -> None:
    """The editor lists its changes against the table that it opened with."""
    samples = library.current().samples
    key, opened, latest = st.session_state.get("sample editor", ("", samples, None))
    if latest is not samples or key not in st.session_state:
        key, opened = f"samples {digest(samples)}", samples
        st.session_state["sample editor"] = key, opened, samples

    def edited() -> None:
        table = opened.copy()
        for row, changes in st.session_state[key]["edited_rows"].items():
            for column, value in changes.items():
                table.loc[table.index[int(row)], column] = value
        library.change(samples=table)
        st.session_state["sample editor"] = key, opened, table

    formats = {WAVELENGTH: st.column_config.NumberColumn(format="%.6f")}
    shown = opened.rename_axis("Pattern")
    st.data_editor(
        shown, key=key, disabled=["_index"], column_config=formats, placeholder="", on_change=edited
    )
    csv_button(
        "Download the sample table",
        "samples",
        lambda: samples.reset_index(names="Pattern", allow_duplicates=True),
    )
