"""Reading files again as the user says, and offering that for later files like them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import uuid4

import streamlit as st

from matsim_core.common.errors import MatsimError
from matsim_core.common.steps import Steps
from matsim_core.project.loaded_file import LoadedFile
from matsim_core.ui import jobs, settings
from matsim_core.ui.xrd import library
from matsim_core.xrd.pattern_file import PatternFile
from matsim_core.xrd.pattern_reading import PatternReading

_WAITING, _SAID = "files to read again", "xrd readings"
_OF_ONE_FILE = ("skip_damage", "uneven_steps", "scans")
_MOST_REMEMBERED = 100


def overrule(files: Sequence[LoadedFile], fields: dict[str, Any]) -> None:
    """Add to what the user has said of each file. None leaves a field to detection again."""
    _, earlier = st.session_state.get(_WAITING, ("", {}))
    readings = {file.number: replace(file.said, **fields) for file in files}
    st.session_state[_WAITING] = uuid4().hex, earlier | readings
    said = dict(_said())
    for file in files:
        stated = readings[file.number].stated
        said.pop(file.headers, None)
        said[file.headers] = {name: stated[name] for name in stated if name not in _OF_ONE_FILE}
    settings.remember(_SAID, dict(list(said.items())[-_MOST_REMEMBERED:]), linked=False)


def _said() -> dict[str, dict[str, Any]]:
    """The last reading for each kind of headers. It outlasts the files."""
    said = settings.remembered(_SAID, {}, linked=False)
    return said if isinstance(said, dict) else {}


def offer_earlier_answers(count: int) -> None:
    """To the `count` files that came last."""
    files = library.current().files
    new = files[len(files) - count :]
    for headers in {file.headers for file in new if _said().get(file.headers)}:
        try:
            offered = PatternReading(**_said()[headers])
        except (TypeError, MatsimError):  # settings come from a project file too
            continue
        library.change_files({f.number for f in new if f.headers == headers}, offered=offered)


def _steps(work: list[tuple[LoadedFile, PatternReading]]) -> Steps[dict[int, PatternFile]]:
    read = {}
    for done, (file, stated) in enumerate(work):
        yield done / len(work), None
        read[file.number] = file.read(stated)
    yield 1.0, read


def _end() -> None:
    st.session_state.pop(_WAITING, None)
    jobs.forget("files again")


def follow() -> None:
    """In the background, since all like one file may be thousands."""
    if _WAITING not in st.session_state:
        return
    key, readings = st.session_state[_WAITING]
    work = [(f, readings[f.number]) for f in library.current().files if f.number in readings]
    status = jobs.run("files again", key, lambda _: _steps(work), scope=key, keep=False)
    if status.final or status.error:
        failure = status.error
        try:
            library.read_again(status.value or {})
        except MatsimError as error:
            failure = str(error)
        st.session_state["unread files"] = [failure] if failure else []
        _end()
        st.rerun()
    jobs.progress("files again", "Reading again")
    st.button("Cancel", key="cancel reading again", on_click=_end)
