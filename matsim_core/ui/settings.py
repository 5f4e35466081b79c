"""The visitor's settings: what a project, a reload and a link bring back.

A restored value waits until its page asks for that key. So a file or a link can set controls,
and nothing else in the session.
"""

import json
from typing import Any

import streamlit as st

_MOST_KEYS = 3_000


def _waiting() -> dict[str, Any]:
    waiting: dict[str, Any] = st.session_state.setdefault("waiting settings", {})
    return waiting


def _known() -> dict[str, Any]:
    """Each key's last value, the latest used last."""
    known: dict[str, Any] = st.session_state.setdefault("settings", {})
    return known


def use(key: str, *, linked: bool = True) -> str:
    """Note that a key of the session is a setting. Unless `linked`, links leave it out."""
    if key in _waiting():
        st.session_state[key] = _waiting().pop(key)
    _known()[key] = _known().pop(key, None)
    if linked:
        st.session_state.setdefault("settings in view", set()).add(key)
    return key


def remembered(key: str, default: Any, *, linked: bool = True) -> Any:
    """A setting that no control holds. It must be made of what JSON has."""
    return st.session_state.setdefault(use(key, linked=linked), default)


def remember(key: str, value: Any, *, linked: bool = True) -> None:
    st.session_state[use(key, linked=linked)] = value


def restore(values: dict[str, Any]) -> None:
    _waiting().update(values)


def snapshot() -> dict[str, Any]:
    known = _known()
    known.update({key: [st.session_state[key]] for key in known if key in st.session_state})
    values = _waiting() | {key: own[0] for key, own in known.items() if own}
    newest = dict(list(values.items())[-_MOST_KEYS:])
    copy: dict[str, Any] = json.loads(json.dumps(newest, default=lambda number: number.item()))
    return copy


def end_page(example: object) -> None:
    """`example` names the public data that this page's settings were about, or is None."""
    owners = st.session_state.setdefault("setting owners", {})
    owners.update(dict.fromkeys(st.session_state.pop("settings in view", ()), example))


def about(example: object) -> dict[str, Any]:
    """Only these may enter a link: the others may hold names from the user's own data."""
    owners = st.session_state.get("setting owners", {})
    return {key: value for key, value in snapshot().items() if owners.get(key) == example}
