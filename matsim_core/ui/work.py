"""All of a visitor's work as named parts, for the project file and the automatic copy."""

from importlib import import_module
from typing import Any

import streamlit as st

from matsim_core.common.archive import Part
from matsim_core.project.file import NOTICES, PROJECT, up_to_date
from matsim_core.ui import cache, jobs, settings

_REPLACED, _READINGS = "replaced tables", "readings"
# Keys of the session, which are also the parts' names, and where their types are.
_INPUTS = {
    "active": "workspace:Draft",
    "draft": "workspace:Draft",
    _REPLACED: "workspace:Replaced",
    _READINGS: "data.answers:Remembered",
    NOTICES: "page:Notices",
    "models": "whatif.stages:Offers",
    "measured": "whatif.stages:Measured",
    "candidate table": "whatif.candidates:Upload",
    "opened search": "descriptors.source:Opened",
    "sites": "equations.source:Sites",
    "library": "xrd.library:Library",
    "waiting files": "xrd.files:Waiting",
}
_SETTINGS, _RESULT = "settings", "result of "


def parts() -> dict[str, object]:
    """None of them is ever changed in place, so they can be written on another thread."""
    found = {name: own for name in _INPUTS if (own := st.session_state.get(name))}
    if found.get("draft") is found.get("active"):
        found.pop("draft", None)
    results = {_RESULT + name: own for name, own in jobs.results().items()}
    return {_SETTINGS: Part(settings.snapshot(), {}), **found, **results}


def project_parts() -> dict[str, object]:
    """A project is passed on, so tables that the user no longer sees stay out of it."""
    return {name: own for name, own in parts().items() if name not in (_REPLACED, _READINGS)}


def replace_with(saved: dict[str, Part], name: str, realm: str) -> None:
    """If a part cannot be read, the open work stays as it is."""
    saved = up_to_date(saved, name)
    with PROJECT.damage_named(name):
        inputs = {own: saved[own].read(_kind(own)) for own in _INPUTS if own in saved}
        values = dict(saved[_SETTINGS].record)
        results = {
            own.removeprefix(_RESULT): part
            for own, part in saved.items()
            if own.startswith(_RESULT)
        }
    clear()
    if "active" in inputs:
        inputs.setdefault("draft", inputs["active"])
    st.session_state.update(inputs)
    cache.enter_realm(realm)
    settings.restore(values)
    jobs.restore(results)
    if "active" in inputs:
        from matsim_core.ui import workspace

        workspace.set_aside_if_unusable()


def clear() -> None:
    jobs.forget_all()
    for key in set(st.session_state) - {"visitor"}:
        del st.session_state[key]


def own_data() -> list[str]:
    """The titles of what the user brought, or changed."""
    titles = []
    for name in ("active", "draft", "library"):
        own = st.session_state.get(name)
        if own and (own.altered or not own.example_key):
            titles.append(own.title)
    others = ("measured", "candidate table", "opened search", "sites", "waiting files")
    titles += [name.capitalize() for name in others if st.session_state.get(name)]
    return list(dict.fromkeys(titles))


def replaced_data() -> list[str]:
    return [table.title for table in st.session_state.get(_REPLACED, ())]


def _kind(name: str) -> Any:
    module, kind = _INPUTS[name].split(":")
    return getattr(import_module(f"matsim_core.ui.{module}"), kind)
