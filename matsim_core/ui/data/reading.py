"""Questions about how to read the table: decimal mark, composition, at.% or wt.%."""

from dataclasses import replace
from typing import Any

import streamlit as st

from matsim_core.alloys.columns import element_columns, slot_columns
from matsim_core.alloys.elements import element_table
from matsim_core.alloys.table import Table
from matsim_core.common.errors import MatsimError
from matsim_core.common.words import listed
from matsim_core.tables.numbers import AmbiguousNumberError
from matsim_core.ui import workspace
from matsim_core.ui.text import literal

_KINDS = {
    "formula": "One formula column",
    "elements": "One column for each element",
    "slots": "Columns element1, element2, …",
    "none": "Nowhere: plain descriptors",
}


class UnansweredError(Exception):
    """The table cannot be used until the user has answered a question on the page."""


def read_draft() -> Table:
    """The draft as a table, after asking what the file leaves open."""
    draft = workspace.draft()
    reading: dict[str, Any] = {}

    def table() -> Table:
        return replace(draft, reading=reading).table

    try:
        table()
    except AmbiguousNumberError as error:
        marks = {".": "A point", ",": "A comma"}
        reading["decimal"] = _ask(f"{error.doubt} What is the decimal mark?", "decimal", marks)
    reading |= _composition(table())
    layout = table().composition.layout
    if layout.kind in ("elements", "slots") and layout.basis is None:
        question = "The table doesn't say: are the elements' amounts by atoms or by weight?"
        reading["basis"] = _ask(question, "basis", {"at": "Atoms (at.%)", "wt": "Weight (wt.%)"})
    return workspace.revise(reading=reading).table


def _ask(question: str, name: str, answers: dict[Any, str]) -> Any:
    with st.container(border=True):
        answer = st.radio(
            f"**{literal(question)}**",
            list(answers),
            index=None,
            format_func=answers.__getitem__,
            horizontal=True,
            **workspace.control(name),
        )
    if answer is None:
        raise UnansweredError
    return answer


def _composition(found: Table) -> dict[str, Any]:
    """The options that the user's choice of composition adds; none if it is the one found."""
    layout, frame = found.composition.layout, found.frame
    elements, slots = element_columns(frame), slot_columns(frame)
    texts = list(frame.select_dtypes(exclude="number"))
    possible = {"formula": texts, "elements": elements, "slots": slots, "none": True}
    kinds = [kind for kind in _KINDS if possible[kind]]
    kind, doubtful = layout.kind, layout.kind == "none" and len(elements) > 1
    if doubtful:
        question = f"{listed(elements[:8])} don't add up to 100%. Are they amounts of elements?"
        kind = _ask(question, "doubt", {"elements": "Yes, a composition", "none": "No"})

    with st.expander("Composition", expanded=doubtful and kind == "elements"):
        kind = st.selectbox(
            "Where the table keeps it",
            kinds,
            kinds.index(kind),
            _KINDS.__getitem__,
            **workspace.control(f"kind {kind}"),
        )
        same = kind == layout.kind
        balance, columns = None, list(slots) if kind == "slots" else []
        if kind == "formula":
            index = texts.index(layout.columns[0]) if same else 0
            columns = [st.selectbox("Column", texts, index, **workspace.control("formula"))]
        elif kind == "elements":
            usual = layout.columns if same else elements
            columns = st.multiselect("Columns", elements, usual, **workspace.control("elements"))
            balance = st.selectbox(
                "Balance element",
                element_table().index,
                index=None,
                placeholder="None",
                help="An element that has no column and makes up the rest to 100%, as Fe in steel.",
                **workspace.control("balance"),
            )
            if not columns:
                raise MatsimError("No element column is chosen. Choose some under Composition.")
    if same and tuple(columns) == layout.columns and balance is None:
        return {}
    return {"composition": tuple(columns) or False, "balance": balance}
