"""What the pages have shown, kept for the report."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import streamlit as st

from matsim_core.project.report import Block, Section, View

if TYPE_CHECKING:
    from matsim_core.project.account import Account


def sections() -> dict[str, Section]:
    recorded: dict[str, Section] = st.session_state.setdefault("report", {})
    return recorded


def _section() -> Section:
    section: Section = st.session_state["section"]
    return section


def _view() -> View:
    return _section().views.setdefault(st.session_state["view path"], View())


def begin(page: str) -> None:
    st.session_state.update({"section": Section(page), "view path": "", "account": None})


@contextmanager
def view(name: str) -> Iterator[None]:
    outer = st.session_state["view path"]
    st.session_state["view path"] = f"{outer}: {name}" if outer else name
    try:
        yield
    finally:
        st.session_state["view path"] = outer


def data(text: str, credit: str) -> None:
    _section().data, _section().credit = text, credit


def add(name: str, block: Block) -> None:
    _view().blocks[name] = block


def account(own: "Account") -> None:
    """How the view that is being drawn was computed."""
    _view().methods, _view().citations = own.methods, own.citations
    st.session_state["account"] = own


def end(stamps: dict[str, object], kind: str, unfinished: bool) -> None:
    """`stamps` tells each kind of data from its earlier states. Sections on those are dropped."""
    new, recorded = _section(), sections()
    new.stamp = kind, stamps[kind]
    for own in new.views.values():
        own.unfinished = unfinished
    old = recorded.pop(new.title, None)
    if old and (old.stamp, old.data, _methods(old)) == (new.stamp, new.data, _methods(new)):
        # Tabs seen earlier stay, as long as what they belong to has the same settings.
        for path, own in old.views.items():
            parent = path.rpartition(": ")[0]
            if parent not in new.views or _methods(old, parent) == _methods(new, parent):
                new.views.setdefault(path, own)
    if any(own.blocks for own in new.views.values()):
        recorded[new.title] = new
    for title in [title for title, own in recorded.items() if own.stamp not in [*stamps.items()]]:
        del recorded[title]


def _methods(section: Section, path: str = "") -> str:
    return section.views.get(path, View()).methods
