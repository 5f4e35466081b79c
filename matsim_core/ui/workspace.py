"""The table in use, and the one being set up on the Data page.

A draft takes over only once it gives a usable dataset, so bad input never costs loaded data.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import streamlit as st

from matsim_core.alloys.dataset import Dataset, Recipe, prepare
from matsim_core.alloys.table import Table, interpret
from matsim_core.common.records import digest
from matsim_core.examples.catalogue import DEFAULT_EXAMPLE, EXAMPLES, Example
from matsim_core.examples.origin import Origin
from matsim_core.tables.layout import Cells, read_cells
from matsim_core.ui import selection
from matsim_core.ui.cache import cached
from matsim_core.ui.widgets import kept


@dataclass(frozen=True)
class Draft:
    """A table's text and the user's choices about it."""

    title: str
    cells: Cells
    cells_key: str  # changes with each edit
    token: int  # changes with each table that is loaded; it resets the page's controls
    content: bytes | None = None  # a workbook, kept for its other sheets
    example: Example | None = None
    reading: dict[str, Any] = field(default_factory=dict)  # the options of `interpret`
    recipe: Recipe = field(default_factory=Recipe)

    @property
    def table(self) -> Table:
        key = digest("table", self.cells_key, self.reading)
        return cached(key, lambda: interpret(self.cells, **self.reading))

    @property
    def key(self) -> str:
        return digest("dataset", self.cells_key, self.reading, self.recipe)

    @property
    def target_key(self) -> str:
        """Equal for drafts whose models predict the same quantity from the same table."""
        return digest("target", self.cells_key, self.reading, self.dataset.label)

    @property
    def dataset(self) -> Dataset:
        return cached(self.key, lambda: prepare(self.table, self.recipe))

    @property
    def origin(self) -> Origin:
        return self.example.origin if self.example else Origin()


def active() -> Draft:
    if "active" not in st.session_state:
        load_example(DEFAULT_EXAMPLE)
    current: Draft = st.session_state["active"]
    return current


def draft() -> Draft:
    current = active()
    return st.session_state.get("draft", current)


def revise(**changes: Any) -> Draft:
    st.session_state["draft"] = revised = replace(draft(), **changes)
    return revised


def activate(usable: Draft) -> None:
    if "active" in st.session_state and st.session_state["active"].token != usable.token:
        selection.select()
    st.session_state["active"] = st.session_state["draft"] = usable


def discard_draft() -> None:
    st.session_state["draft"] = active()


def offer(kind: str, source: Draft, model: object) -> None:
    """Leave a page's model for the What-if page to show beside its own."""
    st.session_state.setdefault("models", {})[kind] = source, model


def offered(kind: str) -> tuple[Draft, Any] | None:
    found: tuple[Draft, Any] | None = st.session_state.get("models", {}).get(kind)
    return found if found and found[0].target_key == active().target_key else None


def control(name: str) -> dict[str, Any]:
    """Options for a control that belongs to the draft: it lasts until another table is loaded."""
    return kept(f"{name} {draft().token}")


def _new_token() -> int:
    st.session_state["tables loaded"] = token = st.session_state.get("tables loaded", 0) + 1
    return int(token)


def example_draft(key: str, token: int = 0) -> Draft:
    example = EXAMPLES[key]
    cells_key = digest("example", key)
    cells = cached(cells_key, example.load)
    return Draft(example.title, cells, cells_key, token, example=example, recipe=example.recipe)


def load_example(key: str) -> None:
    activate(example_draft(key, _new_token()))


def load_file(content: bytes, name: str, sheet: str | None = None) -> None:
    cells = read_cells(content, name, sheet)
    workbook = content if len(cells.sheets) > 1 else None
    st.session_state["draft"] = Draft(name, cells, digest(cells), _new_token(), workbook)


def edit(text: pd.DataFrame, changes: dict[int, dict[str, Any]]) -> None:
    """Give the draft these cells with these changes: row position, column, new text."""
    text = text.reset_index(drop=True)
    for row, columns in changes.items():
        for column, cell in columns.items():
            text.loc[int(row), column] = "" if cell is None else str(cell).strip()
    cells = replace(draft().cells, text=text)
    revise(cells=cells, cells_key=digest(cells))
