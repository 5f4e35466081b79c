"""What became of each row and column of a file."""

import pandas as pd

from matsim_core.alloys.dataset import Dataset
from matsim_core.alloys.table import Table
from matsim_core.tables.reading_words import ROLES

_UNUSED = {
    "label": "Not used: it only names the rows",
    "condition": "Not used: it is not among the conditions or descriptors picked above",
    "property": "Not used: a result, so it would give the target away",
    "ignored": "Not used",
}


def column_uses(table: Table, dataset: Dataset | None) -> pd.DataFrame:
    rows = []
    for name in table.frame:
        column, role = table.reading.column(name), table.role(name)
        rows.append(
            {
                "Column": name,
                "Role": f"Amount of {column.element}" if column.element else ROLES[role],
                "Type": "Number" if role == "amount" else (column.type or "").capitalize(),
                "Unit": column.unit or "",
                "Basis": {"at": "Atoms", "wt": "Weight", None: ""}[column.basis],
                "Use": _use(table, dataset, name),
            }
        )
    return pd.DataFrame(rows)


def _use(table: Table, dataset: Dataset | None, name: str) -> str:
    if name in table.composition.layout.columns:
        return "The composition"
    if dataset is None:
        return ""
    if name in (*dataset.conditions, dataset.volume):
        return "A descriptor"
    if name in table.other_columns and name not in dataset.others:
        return "The target"
    if table.role(name) != "ignored" or table.said.column(name).role == "ignored":
        return _UNUSED[table.role(name)]
    if not table.frame[name].count():
        return "Not used: it is empty"
    return "Not used: an error, a sum, or the composition a second time"


def unused_rows(table: Table, dataset: Dataset) -> pd.DataFrame:
    """Those that the reader skipped, and those that the recipe left out."""
    skipped = [(row, "", f"Skipped: {why}.") for row, why in table.cells.skipped]
    if not skipped:
        return dataset.left_out
    rows = pd.DataFrame(skipped, columns=dataset.left_out.columns)
    return pd.concat([dataset.left_out, rows], ignore_index=True).sort_values("Row")
