"""Computed rows as a table's file, alone or under the rows of another."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from matsim_core.alloys.table import Table
from matsim_core.tables.export import as_file
from matsim_core.tables.workbook import number_text


def as_rows(rows: pd.DataFrame) -> bytes:
    return rows.to_csv(index=False, sep="\t").encode()


def with_more_rows(table: Table, rows: pd.DataFrame) -> tuple[bytes, dict[str, Any]]:
    """The file, and how to read it. The table's rows keep their numbers."""
    units = table.values.units.items()
    names = {name: f"{name} ({unit})" for name, unit in units if unit not in name}
    names[table.composition.layout.columns[0]] = "Formula"

    def text(cell: object) -> str:
        if pd.isna(cell) or not isinstance(cell, float):
            return "" if pd.isna(cell) else str(cell)
        return number_text(cell).replace(".", table.values.decimal)

    cells, old = table.cells, table.cells.source_rows
    joined = pd.concat([cells.text.rename(columns=names), rows.astype(object).map(text)])
    numbers = np.r_[old, old[-1] + 1 + np.arange(len(rows))]
    said = table.said.options
    reading: dict[str, Any] = {
        name: said[name] for name in ("decimal", "basis", "brackets") if name in said
    }
    reading["columns"] = {names.get(n, n): column for n, column in said.get("columns", {}).items()}
    return as_file(replace(cells, text=joined.fillna(""), source_rows=numbers)), reading
