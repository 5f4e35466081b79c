"""The table in use, and the one being set up on the Data page.

A draft takes over only once it gives a usable dataset, so bad input never costs loaded data.
"""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from matsim_core.alloys.dataset import Dataset, Recipe, prepare
from matsim_core.alloys.joining import as_cells, with_more_rows
from matsim_core.alloys.table import Table, interpret
from matsim_core.common.archive import Part
from matsim_core.common.records import digest
from matsim_core.examples.catalogue import DEFAULT_EXAMPLE, EXAMPLES
from matsim_core.examples.origin import Origin
from matsim_core.project.account import Account, table_account
from matsim_core.project.table import TableState
from matsim_core.tables.layout import Cells, read_cells
from matsim_core.ui import jobs, selection, settings
from matsim_core.ui.cache import cached
from matsim_core.ui.widgets import kept

_KEPT_TABLES = 3


@dataclass(frozen=True)
class Draft(TableState):
    """With what follows from it, through the cache."""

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
    def account(self) -> Account:
        return table_account(self, self.dataset)


Replaced = tuple[Draft, ...]


def active() -> Draft:
    if "active" not in st.session_state:
        load_example(DEFAULT_EXAMPLE)
    current: Draft = st.session_state["active"]
    return current


def draft() -> Draft:
    current = active()
    return st.session_state.get("draft", current)


def revise(**changes: Any) -> Draft:
    revised = replace(old := draft(), **changes)
    # An equal but new object would be saved again.
    if revised.key != old.key:
        st.session_state["draft"] = revised
    return draft()


def activate(usable: Draft) -> None:
    old = st.session_state.get("active")
    if old and old.token != usable.token:
        own = [old] if old.altered or not old.example else []
        earlier = (table for table in (*own, *replaced()) if table.token != usable.token)
        st.session_state["replaced tables"] = tuple(earlier)[:_KEPT_TABLES]
        selection.select()
        # Results hold their rows, and a project must not carry those of a table that is gone.
        jobs.forget_about("rows")
        st.session_state.pop("models", None)
    st.session_state["active"] = st.session_state["draft"] = usable


def replaced() -> Replaced:
    """The user's own tables that another has replaced, the latest first."""
    tables: Replaced = st.session_state.get("replaced tables", ())
    return tables


def discard_draft() -> None:
    st.session_state["draft"] = active()


def offer(source: Draft, rival: Any) -> None:
    """Leave a page's model for the What-if page to show beside its own."""
    offers, new = st.session_state.get("models", {}), (source.target_key, rival)
    old = offers.get(rival.name)
    if old is None or old[0] != new[0] or old[1] is not rival:
        st.session_state["models"] = offers | {rival.name: new}


def control(name: str) -> dict[str, Any]:
    """Options for a control that belongs to the draft: it lasts until another table is loaded."""
    return kept(f"{name} {draft().token}")


def _new_token() -> int:
    token = int(settings.remembered("tables loaded", 0, linked=False)) + 1
    settings.remember("tables loaded", token, linked=False)
    return token


def example_draft(key: str, token: int = 0) -> Draft:
    def load() -> tuple[Cells, str]:
        return (cells := example.load()), digest(cells)

    example = EXAMPLES[key]
    cells, cells_key = cached(digest("example", key), load)
    return Draft(example.title, cells, cells_key, token, example_key=key, recipe=example.recipe)


def load_linked(key: str | None, token: int, choices: Any) -> None:
    """The example of a link. Its token is the one in the keys of the link's settings."""
    linked = example_draft(key or DEFAULT_EXAMPLE, token)
    if choices:
        recipe, reading = Part(choices, {}).read(tuple[Recipe, dict[str, Any]])
        linked = replace(linked, recipe=recipe, reading=reading)
        linked.dataset  # noqa: B018  (choices that give none are refused now)
    settings.remember("tables loaded", token, linked=False)
    activate(linked)


def load_example(key: str) -> None:
    activate(example_draft(key, _new_token()))


def load_file(content: bytes, name: str, sheet: str | None = None, *, pasted: bool = False) -> None:
    cells = read_cells(content, name, sheet)
    active()  # from the home page there is none yet, and its arrival would replace this draft
    workbook = content if len(cells.sheets) > 1 else None
    st.session_state["draft"] = Draft(
        name, cells, digest(cells), _new_token(), workbook, altered=pasted
    )


def load_rows(rows: pd.DataFrame, origin: Origin, *, joining: bool) -> None:
    """Rows with a Formula column, as a new table or under the one in use."""
    old, title = active(), "Compositions from XRD"
    if joining:
        cells = with_more_rows(old.table, rows)
        title, origin = f"{old.title} with rows from XRD", origin if origin.text else old.origin
    else:
        cells = as_cells(rows)
    token = _new_token()
    st.session_state["draft"] = Draft(
        title, cells, digest(cells), token, altered=True, source=origin
    )
    st.session_state[f"rows from XRD {token}"] = len(rows)


def edit(text: pd.DataFrame, changes: dict[int, dict[str, Any]]) -> None:
    """Give the draft these cells with these changes: row position, column, new text."""
    text = text.reset_index(drop=True)
    for row, columns in changes.items():
        for column, cell in columns.items():
            text.loc[int(row), column] = "" if cell is None else str(cell).strip()
    cells = replace(draft().cells, text=text)
    revise(cells=cells, cells_key=digest(cells), altered=True)
