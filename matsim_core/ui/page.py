"""The set-up that each page starts with. A link may open any page first, so each stands alone."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from matsim_core.common.errors import MatsimError
from matsim_core.project.file import ENDING, NOTICES
from matsim_core.ui import autosave, jobs, recording, selection, settings, sharing
from matsim_core.ui.frame import PAGES, frame
from matsim_core.ui.server import OPENED
from matsim_core.ui.text import literal, show_error
from matsim_core.ui.warm_up import warm_up

Notices = tuple[str, ...]


def page(name: str, selecting: str = "rows") -> AbstractContextManager[None]:
    return session(name, frame(name), selecting)


@contextmanager
def session(name: str, menu: Any, selecting: str = "rows") -> Iterator[None]:
    """Brings the visitor's work back before a page's body, and keeps it afterwards."""
    if "section" not in st.session_state:
        _begin_session()
    _show_notices()
    selection.use(selecting)
    st.session_state.pop("origin", None)
    recording.begin(name)
    jobs.begin_page()
    yield
    _end_page(name, "library" if selecting == "patterns" else "active", menu)
    warm_up()


def _begin_session() -> None:
    opened = Path(os.environ.get(OPENED, ""))
    try:
        if view := st.query_params.get("view"):
            sharing.open_link(view)
        elif opened.suffix.lower() == ENDING and "work" not in st.query_params:
            with opened.open("rb") as file:
                sharing.open_project_file(file, opened.name, None)
        else:
            autosave.resume()
    except MatsimError as error:
        show_error(error)
    st.query_params.pop("view", None)  # only now: an interrupted run must find it again


def _show_notices() -> None:
    """What opening an older project changed. It stays on every page until the user has read it."""
    if notices := st.session_state.get(NOTICES):
        with st.container(border=True):
            for notice in notices:
                st.warning(literal(notice), icon=":material/history:")
            st.button("Understood", on_click=st.session_state.pop, args=(NOTICES, None))


def _end_page(name: str, kind: str, menu: Any) -> None:
    example = sharing.shown_example(kind)
    settings.end_page(example)
    stamps = {own: getattr(st.session_state.get(own), "key", None) for own in ("active", "library")}
    recording.end(dict(stamps), kind, unfinished=bool(jobs.watched()))
    autosave.save()
    if "origin" in st.session_state:
        with menu:
            sharing.share_menu(name, list(PAGES), example)
    with st.sidebar:
        if autosave.failed():
            st.warning("The automatic copy could not be written. Save the project.")
        autosave.mark_browser()
        jobs.follow()
