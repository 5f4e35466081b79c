"""What was read: pictures, notes, the rows in use and the rows left out."""

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.alloys.dataset import Dataset
from matsim_core.alloys.table import Table
from matsim_core.alloys.usage import unused_rows
from matsim_core.common.digits import spread_digits
from matsim_core.common.limits import MAX_SIMILARITY_ROWS
from matsim_core.common.records import digest
from matsim_core.common.words import counted, listed, number, percent, quantity, shortened, span
from matsim_core.figures.table import periodic_table, target_histogram
from matsim_core.project.report import Block
from matsim_core.tables.frame import side_by_side
from matsim_core.tables.reading_words import statements
from matsim_core.ui import recording, selection, workspace
from matsim_core.ui.cache import cached
from matsim_core.ui.data import as_read
from matsim_core.ui.data.choices import SETS
from matsim_core.ui.frame import link
from matsim_core.ui.text import literal
from matsim_core.ui.widgets import (
    chart,
    csv_button,
    fine_formats,
    label_figures,
    lazy_tabs,
    row_table,
)

Rows = slice | np.ndarray  # positions in a dataset


def overview(table: Table, dataset: Dataset) -> None:
    draft, rows = workspace.draft(), len(dataset.y)
    label_figures(draft.origin)
    text = f"{rows:,} of {counted(len(table.frame), 'row')} are in use"
    derived = "" if dataset.descriptor_set == "own" else f"the {SETS[dataset.descriptor_set]}"
    text += f", described by {listed([*filter(None, [derived]), *(draft.recipe.columns or ())])}."
    if dataset.repeats:
        merged = "were merged" if draft.recipe.merge_repeats else "can be merged"
        text += f" Repeats of an earlier row: {dataset.repeats:,}; they {merged}."
    if len(dataset.left_out):
        text += " The tab “Left out” below gives the reason for each other row."
    st.markdown(f"**{literal(draft.title)}:** {literal(text)} {literal(draft.origin.text)}")
    st.caption(
        f"{literal(_composition_text(table, dataset))} "
        "[See or change how it was read](#how-it-was-read)"
    )
    if count := st.session_state.get(f"rows from XRD {draft.token}"):
        st.info(
            f"{counted(count, 'row')} came from XRD. Each is used once it has a value of the "
            "target: type it under “Edit cells” below."
        )
    if rows > MAX_SIMILARITY_ROWS:
        st.warning(
            f"Similarity compares at most {MAX_SIMILARITY_ROWS:,} rows. "
            "Under **Filter rows**, choose elements or take a random sample."
        )
    else:
        link("Similarity", "**See which of them share a mechanism →**")

    y = pd.Series(dataset.y)
    digits, mode = spread_digits(y, 3), y.mode()[0]
    sentence = f"{dataset.target} spans {span(y.min(), y.max(), dataset.unit, max(digits, 4))}"
    sentence += f", with a median of {quantity(y.median(), dataset.unit, digits)}"
    if (share := (y == mode).mean()) > max(0.2, 2 / len(y)):
        sentence += (
            f"; {percent(share)} of the values are exactly {quantity(mode, dataset.unit, digits)}"
        )
    low, high = y.quantile([0.05, 0.95])
    wild = np.flatnonzero(((y - y.median()).abs() > 10 * (high - low)) & (high > low))
    if len(wild):
        rows_named = listed([str(row) for row in dataset.source_rows[wild[:5]]])
        st.warning(
            f"{counted(len(wild), 'value')} of the target, such as in row {rows_named}, lie far "
            "outside the rest. Check them, filter them out, or use the logarithm."
        )
    chart(
        target_histogram(dataset, selection.flags(dataset.ids)),
        "target",
        sentence + ".",
        lambda: pd.DataFrame({"Name": dataset.names, dataset.label: dataset.y}),
        on_select=None,
    )
    if dataset.has_composition:
        counts = (dataset.fractions > 0).sum().sort_values(ascending=False)
        sentence = f"{counted(len(counts), 'element')}; the most common is {counts.index[0]}."
        if rare := list(counts.index[counts < 5]):
            names = listed(rare) if len(rare) < 9 else counted(len(rare), "element")
            sentence += f" Little can be learnt about {names}, each in under 5 alloys."
        chart(
            periodic_table(counts),
            "coverage",
            sentence,
            lambda: counts.rename_axis("Element").reset_index(name="Alloys"),
            on_select=None,
        )


def _composition_text(table: Table, dataset: Dataset) -> str:
    """One row as MatSim understands it, so that a misreading shows at a glance."""
    if not dataset.has_composition:
        results = [
            n for n in dataset.others if table.role(n) == "property" and n not in dataset.conditions
        ]
        left = f" Results, so not descriptors: {listed(shortened(results, 6))}." if results else ""
        return f"It has no composition.{left}"
    first = 100 * dataset.fractions.iloc[0].sort_values(ascending=False)
    shares = [f"{number(share)} {element}" for element, share in first[first > 0].items()]
    return f"Row {dataset.source_rows[0]} holds, in at.%: {listed(shortened(shares, 9))}."


def details(table: Table | None, dataset: Dataset | None) -> None:
    """Without a usable dataset only the cells show, so that the user can mend them."""
    views = {"As read": lambda: as_read.view(dataset)}
    if table and dataset:
        _record(table, dataset)
        views |= {
            "Rows in use": lambda: _preview(dataset),
            "Left out": lambda: _left_out(unused_rows(table, dataset)),
            "Descriptors": lambda: _descriptors(dataset),
        }
    st.subheader("How the file was read", anchor="how-it-was-read")
    lazy_tabs(views | {"Edit cells": _editor}, "details" if dataset else "details of a draft")


def _record(table: Table, dataset: Dataset) -> None:
    said = [sentence for sentence, _ in statements(table.said)]
    notes = [*table.choices, *(f"{q.text} {q.assumed}" for q in table.questions)]
    notes += [f"Set by hand: {'; '.join(said)}."] if said else []
    if notes:
        recording.add("notes", Block(f"How the table was read. {' '.join(notes)}"))
    if len(unused := unused_rows(table, dataset)):
        recording.add("left out", Block("The rows that were left out.", table=unused))
    recording.add("rows", Block("The rows in use.", table=_first_rows(dataset)))


def _left_out(rows: pd.DataFrame) -> None:
    if rows.empty:
        st.caption("No row was left out.")
        return
    st.dataframe(rows, hide_index=True)
    csv_button("Download this list", "left-out", lambda: rows)


def _descriptors(dataset: Dataset) -> None:
    shown = _named(dataset, slice(1_000), dataset.descriptors.frame.head(1_000))
    st.dataframe(shown, hide_index=True, column_config=fine_formats(shown))
    csv_button(
        "Download all rows' descriptors",
        "descriptors",
        lambda: _named(dataset, slice(None), dataset.descriptors.frame),
    )


def _named(dataset: Dataset, rows: Rows, *columns: pd.DataFrame) -> pd.DataFrame:
    names = np.array(dataset.names, object)[rows]
    lead = {"Row in the file": dataset.source_rows[rows], "Name": names}
    return side_by_side(pd.DataFrame(lead, index=dataset.ids[rows]), *columns)


def _rows_in_use(dataset: Dataset, rows: Rows) -> pd.DataFrame:
    target = pd.DataFrame({dataset.label: dataset.y[rows]}, index=dataset.ids[rows])
    shares = (100 * dataset.fractions.iloc[rows]).add_suffix(" (at.%)")
    return _named(dataset, rows, target, dataset.others.iloc[rows], shares)


def _first_rows(dataset: Dataset) -> pd.DataFrame:
    key = digest("rows in use", workspace.draft().key)
    return cached(key, lambda: _rows_in_use(dataset, slice(MAX_SIMILARITY_ROWS)))


def _preview(dataset: Dataset) -> None:
    selected = np.flatnonzero(selection.flags(dataset.ids))[:MAX_SIMILARITY_ROWS]
    only = len(selected) and st.toggle("Only the selected rows", key="only selected")
    shown = _rows_in_use(dataset, selected) if only else _first_rows(dataset)
    row_table(shown, "preview", recorded=False, height=350)
    csv_button("Download the table as read", "table", lambda: _rows_in_use(dataset, slice(None)))


def _editor() -> None:
    draft = workspace.draft()
    turn = st.session_state.get("edits taken back", 0)
    key = f"editor {draft.token} {digest(draft.said.layout_options)} {turn}"
    st.caption("Double-click a cell to change it. Your file stays as it is.")
    # The editor lists its changes against the cells that it opened with.
    if key not in st.session_state:
        cells = draft.cells
        st.session_state["editor opened"] = draft.edits, cells.text.set_axis(cells.source_rows)
    edits, text = st.session_state["editor opened"]
    st.data_editor(
        text,
        key=key,
        height=350,
        disabled=["_index"],
        on_change=lambda: workspace.edit(edits, text.index, st.session_state[key]["edited_rows"]),
    )
