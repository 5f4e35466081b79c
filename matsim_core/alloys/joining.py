"""Computed rows as a table's cells, alone or under those of a file."""

from dataclasses import replace

import numpy as np
import pandas as pd

from matsim_core.alloys.table import Table
from matsim_core.tables.layout import Cells, read_cells


def as_cells(rows: pd.DataFrame) -> Cells:
    return read_cells(rows.to_csv(index=False, sep="\t").encode(), "The new rows")


def with_more_rows(table: Table, rows: pd.DataFrame) -> Cells:
    """Both have a column of formulas. The table's rows keep their numbers and their notes."""
    # Numbers as they were read, so that two decimal marks cannot meet; else the cell's text.
    known = table.frame.astype(object).fillna(table.cells.text)
    units = table.values.units.items()
    names = {name: f"{name} ({unit})" for name, unit in units if unit not in name}
    known = known.rename(columns=names | {table.composition.layout.columns[0]: "Formula"})
    cells, old = as_cells(pd.concat([known, rows.astype(object)])), table.cells.source_rows
    numbers = np.r_[old, old[-1] + 1 + np.arange(len(rows))][cells.source_rows - 2]
    return replace(cells, source_rows=numbers, notes=(*table.cells.notes, *table.values.notes))
