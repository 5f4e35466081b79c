"""The table's questions, and what the user has said about it or about an earlier file."""

from typing import Any

import streamlit as st

from matsim_core.alloys.table import Table
from matsim_core.common.errors import MatsimError
from matsim_core.common.records import digest
from matsim_core.common.words import counted, listed, shortened
from matsim_core.project.table import Options
from matsim_core.tables.reading import TableReading
from matsim_core.tables.reading_words import statements
from matsim_core.ui import workspace
from matsim_core.ui.questions import ask
from matsim_core.ui.text import literal

# By a digest of a file's headers: its title, and what the user said about it.
Remembered = dict[str, tuple[str, TableReading]]
REMEMBERED = "readings"
_MOST_REMEMBERED = 50
_ABOUT_ONE_FILE = ("keep", "skip", "sheet")


def say(answer: Options) -> None:
    """None takes a field back."""
    _follow_names(workspace.say(answer))
    _follow_roles(answer.get("columns") or {})
    draft = workspace.draft()
    if (key := _headers_key()) is None:
        return
    said = {name: value for name, value in draft.reading.items() if name not in _ABOUT_ONE_FILE}
    remembered = {k: old for k, old in st.session_state.get(REMEMBERED, {}).items() if k != key}
    if said:
        remembered[key] = draft.title, TableReading(**said)
    st.session_state[REMEMBERED] = dict(list(remembered.items())[-_MOST_REMEMBERED:])


def _follow_names(names: dict[str, str]) -> None:
    """The controls that hold columns keep them under their new names."""
    for control in ("target", "volume", "column", "columns True", "columns False", "filters"):
        key = workspace.control(control)["key"]
        if isinstance(chosen := st.session_state.get(key), list):
            st.session_state[key] = [names.get(name, name) for name in chosen]
        elif chosen in names:
            st.session_state[key] = names[chosen]


def _follow_roles(columns: dict[str, dict[str, Any]]) -> None:
    """A column that the user calls a condition is used as one; any other role takes it off."""
    roles = {
        name: column["role"] for name, column in columns.items() if column and column.get("role")
    }
    for own_columns in (True, False):
        key = workspace.control(f"columns {own_columns}")["key"]
        if roles and key in st.session_state:
            others = [name for name in st.session_state[key] if name not in roles]
            st.session_state[key] = others + [name for name in roles if roles[name] == "condition"]


def _headers_key() -> str | None:
    """Of the headers as they are found without help, as they will be in the next file."""
    draft = workspace.draft()
    try:
        cells = workspace.cells_of(draft, TableReading(sheet=draft.said.sheet))
    except MatsimError:
        return None
    return digest(list(cells.text))


def offer_earlier() -> None:
    draft, remembered = workspace.draft(), st.session_state.get(REMEMBERED, {})
    if draft.example or not remembered or set(draft.reading) - {"sheet"}:
        return
    if earlier := remembered.get(_headers_key()):
        title, said = earlier
        with st.container(border=True, gap="xsmall"):
            text = listed(shortened([sentence for sentence, _ in statements(said)], 4))
            st.markdown(f"**{literal(title)}** had the same headers. You said: {literal(text)}.")
            st.button(
                "Read this file the same way", on_click=say, args=(said.options,), type="primary"
            )


def required(table: Table) -> bool:
    """Asks what must be answered first, and says whether all of that is."""
    stopping = [question for question in table.questions if question.stops != "nobody"]
    return ask(stopping, f"table {workspace.draft().token}", say)


def optional(table: Table, target: str | None) -> None:
    """The target is a result, whatever its name."""
    settled = {"columns": {target: {"role": "property"}}}
    asked = [question for question in table.questions if settled not in question.answers.values()]
    ask(asked, f"table {workspace.draft().token}", say)


def _take_edits_back() -> None:
    workspace.revise(edits=())
    st.session_state["edits taken back"] = st.session_state.get("edits taken back", 0) + 1


def said_so_far() -> None:
    said = [entry for entry in statements(workspace.draft().said) if "sheet" not in entry[1]]
    edits = workspace.draft().edits
    if not said and not edits:
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption("You said:", width="content")
        for sentence, undoing in said:
            st.button(
                literal(sentence),
                f"take back {sentence}",
                help="Take this back",
                on_click=say,
                args=(undoing,),
                icon=":material/close:",
                icon_position="right",
            )
        if edits:
            st.button(
                f"{counted(len(edits), 'cell')} edited",
                help="Take the edits back",
                on_click=_take_edits_back,
                icon=":material/close:",
                icon_position="right",
            )
