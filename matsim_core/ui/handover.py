"""One page's finding as another's input: a group as the rows, or a subset as the descriptors."""

from dataclasses import replace

import numpy as np
import streamlit as st

from matsim_core.alloys.dataset import Recipe
from matsim_core.common.records import from_record, to_record
from matsim_core.common.words import counted
from matsim_core.project.report import Block
from matsim_core.ui import recording, settings, workspace
from matsim_core.ui.frame import PAGES
from matsim_core.ui.text import literal


def _key(kind: str) -> str:
    """It lapses when the table or a choice on the Data page changes."""
    return f"{kind} handed over {workspace.active().key}"


def send_rows(name: str, ids: np.ndarray, page: str) -> None:
    settings.remember(_key("rows"), [name, ids.tolist()])
    st.switch_page(PAGES[page][0])


def send_subset(recipe: Recipe, names: list[str]) -> None:
    settings.remember(_key("subset"), to_record(replace(recipe, subset=tuple(names), rows=()))[0])
    st.switch_page(PAGES["Similarity"][0])


def has_rows() -> bool:
    return bool(settings.remembered(_key("rows"), None))


def with_rows(current: workspace.Draft) -> workspace.Draft:
    if not has_rows():
        return current
    name, ids = st.session_state[_key("rows")]
    text = (
        f"Only {name} from Similarity: {counted(len(ids), 'row')}. They were chosen by looking at "
    )
    _notice(text + "the target, so every score here flatters.", "Use all rows", _key("rows"))
    return replace(current, recipe=replace(current.recipe, rows=tuple(ids)))


def with_subset(current: workspace.Draft) -> workspace.Draft:
    if not (record := settings.remembered(_key("subset"), None)):
        return current
    recipe = from_record(Recipe, record, {})
    text = f"Only the best subset from Descriptors: {counted(len(recipe.subset), 'descriptor')}."
    text += " It was chosen by looking at the target, so every score here flatters."
    _notice(text, "Use all descriptors", _key("subset"))
    return replace(current, recipe=recipe)


def _notice(text: str, undo: str, key: str) -> None:
    recording.add("handed over", Block(text))
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(f":orange[:material/warning:] {literal(text)}", width="stretch")
        st.button(undo, on_click=settings.remember, args=(key, None))
