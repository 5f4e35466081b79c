"""The table in use, and the one being set up on the Data page.

A draft takes over only once it gives a usable dataset, so bad input never costs loaded data.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from matsim_core.alloys.dataset import Dataset, Recipe, prepare
from matsim_core.alloys.joining import as_rows, with_more_rows
from matsim_core.alloys.table import Table, examine
from matsim_core.common.archive import Part
from matsim_core.common.errors import MatsimError
from matsim_core.common.records import digest
from matsim_core.examples.catalogue import DEFAULT_EXAMPLE, EXAMPLES
from matsim_core.examples.origin import Origin
from matsim_core.project.account import Account, table_account
from matsim_core.project.table import Edit, Options, TableState
from matsim_core.tables.export import as_file
from matsim_core.tables.grid import Grid, plain_cell
from matsim_core.tables.layout import Cells, find_cells, oriented_grid
from matsim_core.tables.reading import TableReading
from matsim_core.ui import jobs, selection, settings
from matsim_core.ui.cache import cached
from matsim_core.ui.widgets import kept

_KEPT_TABLES = 3


@dataclass(frozen=True)
class Draft(TableState):
    """With what follows from it, through the cache."""

    @property
    def grid(self) -> Grid:
        return _grid(self, self.said)

    @property
    def cells(self) -> Cells:
        return self.edited(cells_of(self, self.said))

    @property
    def table(self) -> Table:
        """With the questions that it leaves open."""
        key = digest("table", self.fingerprint, self.title)
        return cached(key, lambda: examine(self.cells, self.said))

    @property
    def key(self) -> str:
        return digest("dataset", *self.identity, self.recipe)

    @property
    def target_key(self) -> str:
        """Equal for drafts whose models predict the same quantity from the same table."""
        return digest("target", *self.identity, self.dataset.label)

    @property
    def dataset(self) -> Dataset:
        return cached(self.key, lambda: prepare(self.table.answered(), self.recipe))

    @property
    def account(self) -> Account:
        return table_account(self, self.dataset)


Replaced = tuple[Draft, ...]


def _grid(state: TableState, said: TableReading) -> Grid:
    options = said.encoding, said.separator, said.sheet, said.transposed
    key = digest("grid", state.content_key, state.title, options)
    return cached(key, lambda: oriented_grid(state.content, state.title, said))


def sheet_of(state: TableState) -> Grid:
    """As it stands in the workbook, which no other option can make unreadable."""
    return _grid(state, TableReading(sheet=state.said.sheet))


def cells_of(state: TableState, said: TableReading) -> Cells:
    """Without the user's edits."""
    key = digest("cells", state.content_key, state.title, said.layout_options)
    return cached(key, lambda: find_cells(_grid(state, said), said))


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


def say(answer: Options) -> dict[str, str]:
    """Change how the draft is read. Gives the new name of each column that is still there.

    Another encoding or header row renames the columns, and what was said of them follows.
    """
    old = draft()
    said, names, edits = old.said.with_answer(answer), dict[str, str](), old.edits
    with suppress(MatsimError):  # the page shows it
        cells = cells_of(old, said)
        names = {name: name for name in cells.text}
        with suppress(MatsimError):
            before = cells_of(old, old.said)
            if (before.separator, old.said.transposed) == (cells.separator, said.transposed):
                by_place = dict(zip(cells.places, cells.text, strict=True))
                pairs = zip(before.text, before.places, strict=True)
                names |= {name: by_place[k] for name, k in pairs if k in by_place}
        said = said.renamed(names)
        edits = tuple((row, names.get(name, name), cell) for row, name, cell in edits)
    # An example's script and link name the example, which then no longer gives these cells.
    reshaped = bool(old.example and said.layout_options)
    revise(reading=said.options, edits=edits, altered=old.altered or reshaped)
    return names


def set_aside_if_unusable() -> None:
    """A saved table that now raises a question waits on the Data page for its answer."""
    saved, waiting = active(), draft()
    try:
        saved.dataset  # noqa: B018
    except MatsimError:
        if waiting.token != saved.token:
            st.session_state["replaced tables"] = (waiting, *replaced())
        st.session_state.update(active=example_draft(DEFAULT_EXAMPLE, _new_token()), draft=saved)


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
    def load() -> tuple[bytes, str]:
        return as_file(cells := example.load()), digest(cells)

    example = EXAMPLES[key]
    content, content_key = cached(digest("example", key), load)
    return Draft(example.title, content, content_key, token, key, recipe=example.recipe)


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
    """Only a file without any cells is refused. For other faults the page has controls."""
    reading = {"sheet": sheet} if sheet else {}
    new = Draft(name, content, digest(content), 0, reading=reading, altered=pasted)
    if len(new.grid.cells) < 2:
        new.cells  # noqa: B018  (it names the cause)
    active()  # from the home page there is none yet, and its arrival would replace this draft
    st.session_state["draft"] = replace(new, token=_new_token())


def load_rows(rows: pd.DataFrame, origin: Origin, *, joining: bool) -> None:
    """Rows with a Formula column, as a new table or under the one in use."""
    old, title = active(), "Compositions from XRD"
    content, reading = with_more_rows(old.table, rows) if joining else (as_rows(rows), {})
    if joining:
        title, origin = f"{old.title} with rows from XRD", origin if origin.text else old.origin
    token = _new_token()
    st.session_state["draft"] = Draft(
        title, content, digest(content), token, reading=reading, altered=True, source=origin
    )
    st.session_state[f"rows from XRD {token}"] = len(rows)


def edit(earlier: tuple[Edit, ...], rows: pd.Index, changes: dict[int, dict[str, Any]]) -> None:
    """`changes` holds the new text by row position and column, and follows the `earlier` edits."""
    edits = {(row, column): cell for row, column, cell in earlier}
    for position, columns in changes.items():
        for column, cell in columns.items():
            edits[int(rows[int(position)]), column] = plain_cell("" if cell is None else str(cell))
    revise(edits=tuple((*place, cell) for place, cell in edits.items()), altered=True)
