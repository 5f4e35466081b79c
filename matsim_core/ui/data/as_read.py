"""The file's cells as they stand in it, with what was made of each row and column."""

from contextlib import suppress

import pandas as pd
import streamlit as st

from matsim_core.alloys.dataset import Dataset
from matsim_core.alloys.table import Table
from matsim_core.alloys.usage import column_uses
from matsim_core.common.errors import MatsimError
from matsim_core.tables.grid import Grid
from matsim_core.tables.header_rows import unique_name
from matsim_core.tables.layout import Cells
from matsim_core.tables.reading_words import ROLES
from matsim_core.ui import workspace
from matsim_core.ui.data import overruling
from matsim_core.ui.text import literal

# Colouring takes a millisecond for every 20 cells.
_SHOWN_CELLS, _LEAST_ROWS, _SHOWN_COLUMNS = 1_500, 12, 150
# Translucent, so that both themes read well. The words in the margins say the same.
_TINTS = {
    "amount": "rgba(0, 114, 178, 0.16)",
    "formula": "rgba(0, 114, 178, 0.16)",
    "element": "rgba(0, 114, 178, 0.16)",
    "condition": "rgba(230, 159, 0, 0.18)",
    "property": "rgba(0, 158, 115, 0.16)",
}
_HEADER_STYLE = "background-color: rgba(128, 128, 128, 0.3); font-weight: bold"
_UNUSED_STYLE = "color: #8a8a8a"
_HEADER, _USED = "Header", "Data"


def view(dataset: Dataset | None) -> None:
    draft, grid, cells, table = workspace.draft(), None, None, None
    with suppress(MatsimError):  # the page has shown it above
        grid = draft.grid
        cells = draft.cells
        table = draft.table
    overruling.file_controls(grid, cells, table)
    if grid is not None and grid.cells.size:
        _raw_cells(grid, cells, table, dataset)
    if table is None:
        return
    overruling.column_controls(table)
    overruling.composition_controls(table)
    uses = column_uses(table, dataset)
    st.dataframe(uses, hide_index=True, height=38 + 35 * min(len(uses), 12))
    if notes := table.choices:
        st.markdown("\n".join(f"- {literal(note)}" for note in notes))


def _raw_cells(
    grid: Grid, cells: Cells | None, table: Table | None, dataset: Dataset | None
) -> None:
    raw = grid.cells.iloc[:, :_SHOWN_COLUMNS]
    held = raw.index[grid.widths > 0]
    count, start = max(_SHOWN_CELLS // raw.shape[1], _LEAST_ROWS), 1
    top = st.container(horizontal=True, vertical_alignment="center")
    if len(held) > count:
        start = top.number_input(
            "Show from row", 1, len(raw), step=count, width=160, **workspace.control("first row")
        )
    rows = held[held >= start][:count]
    top.caption(
        "The cells as they stand in the file. Blue is the composition, orange a condition and "
        "green a property; grey rows are not used. Click a column's title to change it."
    )
    status = _row_status(rows, cells, dataset)
    places = dict(zip(cells.places, cells.text, strict=True)) if cells else {}
    roles = {k: table.role(name) for k, name in places.items()} if table else {}
    titles: dict[str, None] = {"Row": None, "Read as": None}
    for k in raw:
        element = table.reading.column(places[k]).element if table and k in places else None
        role = f"Amount of {element}" if element else ROLES.get(roles.get(k, ""), "")
        titles[unique_name(f"{k + 1} · {role}" if role else f"{k + 1}", titles)] = None
    texts, place_of = raw.loc[rows].copy(), {name: k for k, name in places.items()}
    for row, name, cell in workspace.draft().edits:
        if row in rows and place_of.get(name) in texts:
            texts.loc[row, place_of[name]] = (
                f"{cell} (was {raw.loc[row, place_of[name]] or 'empty'})"
            )
    shown = pd.concat([rows.to_series(), status, texts], axis=1).set_axis(list(titles), axis=1)
    tints = [f"background-color: {_TINTS[roles[k]]}" if roles.get(k) in _TINTS else "" for k in raw]
    by_status = {_HEADER: [_HEADER_STYLE] * len(titles), _USED: ["", "", *tints]}
    styles = [by_status.get(text, ["", "", *[_UNUSED_STYLE] * len(tints)]) for text in status]
    styled = shown.style.apply(
        lambda _: pd.DataFrame(styles, shown.index, shown.columns), axis=None
    )
    has_reasons = status.str.contains(":").any()
    pinned = {
        "Row": st.column_config.Column(pinned=True),
        "Read as": st.column_config.Column(pinned=True, width=260 if has_reasons else 80),
    }
    names = {title: places.get(k) for title, k in zip(list(titles)[2:], raw, strict=True)}
    key = f"raw cells {workspace.draft().token}"

    def picked() -> None:
        for name in filter(None, map(names.get, st.session_state[key]["selection"]["columns"])):
            st.session_state[workspace.control("column")["key"]] = name

    st.dataframe(
        styled,
        key=key,
        hide_index=True,
        column_config=pinned,
        height=min(38 + 35 * len(rows), 388),
        on_select=picked,
        selection_mode="single-column",
    )


def _row_status(rows: pd.Index, cells: Cells | None, dataset: Dataset | None) -> pd.Series:
    if cells is None:
        return pd.Series("", rows)
    status = dict.fromkeys(rows[rows.isin(cells.source_rows)], _USED) | dict.fromkeys(
        cells.header, _HEADER
    )
    status |= {row: f"Skipped: {why}" for row, why in cells.skipped}
    if dataset is not None:
        left_out = dataset.left_out[dataset.left_out["Row"].isin(rows)]
        status |= dict(zip(left_out["Row"], "Left out: " + left_out["Reason"], strict=True))
    return pd.Series([status.get(row, "Empty") for row in rows], rows)
