"""The parts of the Project page."""

from datetime import datetime
from functools import partial
from typing import Any

import streamlit as st

from matsim_core.common.limits import MAX_PROJECT_UNPACKED_MB
from matsim_core.common.words import listed
from matsim_core.project.file import ENDING, NOTICES
from matsim_core.ui import autosave, sharing, work
from matsim_core.ui.loading import attempt, show_failure
from matsim_core.ui.text import literal


def status() -> None:
    if name := st.session_state.get("opened project"):
        unchanged = "" if st.session_state.get(NOTICES) else " Each page is as it was saved."
        st.success(literal(f"Opened {name}.{unchanged}"))
    holds = (
        f"It holds: {listed(titles)}." if (titles := work.own_data()) else "It holds only examples."
    )
    st.markdown(literal(holds))
    if autosave.is_on():
        st.caption("A copy is kept automatically, and comes back when this browser returns.")
    else:
        st.warning(
            "This server keeps nothing. Save the project before you reload or close the tab."
        )


def open_upload(file: Any) -> None:
    sharing.open_project_file(file, file.name, MAX_PROJECT_UNPACKED_MB)
    _go_on(file.name)


def opener() -> None:
    def load() -> None:
        if file := st.session_state["project file"]:
            open_upload(file)

    def afresh() -> None:
        work.clear()
        _go_on(None)

    st.file_uploader(f"A {ENDING} file", key="project file", on_change=lambda: attempt(load))
    show_failure()
    with st.popover("Start afresh"):
        st.markdown(
            "The open work will be under Earlier work."
            if autosave.is_on()
            else "Unsaved work is lost."
        )
        st.button("Start with the examples", on_click=afresh)


def _go_on(opened: str | None) -> None:
    """The session has begun, so the next run must not bring the last work back."""
    st.session_state.update({"section": None, "opened project": opened})


def earlier_work() -> None:
    def load(old: autosave.Earlier) -> None:
        autosave.go_back_to(old)
        _go_on("the earlier work")

    if works := [old for old in autosave.earlier() if old.titles]:
        st.subheader("Earlier work", anchor=False)
    for old in works:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            when = f"{datetime.fromtimestamp(old.time):%Y-%m-%d %H:%M}"
            st.markdown(f"**{literal(listed(old.titles))}** · {literal(when)}", width="stretch")
            st.button("Open", f"open {old.path.name}", on_click=attempt, args=(partial(load, old),))
            with st.popover("Delete", key=f"ask {old.path.name}"):
                st.button(
                    "Delete it for good",
                    f"delete {old.path.name}",
                    on_click=autosave.delete,
                    args=(old,),
                )
