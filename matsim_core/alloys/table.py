"""An alloy table: its columns as numbers, and its composition."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from matsim_core.alloys.columns import Basis, Choice, element_columns, find_layout, refused_formulas
from matsim_core.alloys.composition import Composition, read_composition
from matsim_core.tables.frame import Values, read_values
from matsim_core.tables.grid import read_file
from matsim_core.tables.layout import Cells, read_cells

PHASE = "Phase note"


@dataclass(frozen=True)
class Table:
    """What was read. A row's label in `frame` is its stable id everywhere in MatSim."""

    cells: Cells
    values: Values
    composition: Composition

    @property
    def frame(self) -> pd.DataFrame:
        return self.values.frame

    @property
    def fractions(self) -> pd.DataFrame:
        """Atomic fractions, one column per element; NaN where a row's is unreadable."""
        return self.composition.fractions

    @property
    def has_composition(self) -> bool:
        return self.composition.layout.kind != "none"

    @property
    def other_columns(self) -> pd.DataFrame:
        """The columns that are not the composition, and the formulas' phase notes if any."""
        columns = self.frame.drop(columns=list(self.composition.layout.columns))
        phases = self.composition.phases
        if (phases != "").any() and PHASE not in columns:
            columns[PHASE] = phases.mask(phases == "")
        return columns

    @property
    def names(self) -> pd.Series:
        """What to call each row: its formula, else its first label, else its row number."""
        names = self.composition.names
        if not self.has_composition:
            labels = self.frame.select_dtypes(exclude="number")
            labels = labels.loc[:, labels.nunique() > len(labels) / 2]
            names = labels.iloc[:, 0].fillna("") if labels.shape[1] else names
        return names.mask(names == "", np.char.add("Row ", self.cells.source_rows.astype(str)))

    @property
    def notes(self) -> list[str]:
        """Each choice that the reader made, and the rows whose composition it refused."""
        notes = [*self.cells.notes, *self.values.notes, *self.composition.notes]
        problems = sorted(self.composition.problems.items())
        notes += [f"Row {self.cells.source_rows[row]}: {why}" for row, why in problems[:100]]
        if len(problems) > 100:
            notes.append(f"{len(problems) - 100:,} more rows have no readable composition.")
        if not self.has_composition and len(doubtful := element_columns(self.frame)) > 1:
            notes.append(
                f"{', '.join(doubtful)} are named after elements but don't add up like a "
                "composition, so they are plain columns. In Python, composition=[…] changes that."
            )
        if not self.has_composition:
            notes += refused_formulas(self.frame)
        return notes


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | int | None = None,
    composition: Choice = None,
    basis: Basis | None = None,
    balance: str | None = None,
    decimal: str | None = None,
) -> Table:
    """Read a text table or a workbook.

    `composition` is a formula column's name, a list of element columns, or False for none; by
    default it is found. `basis` is "at" or "wt". `balance` names an element that has no column
    and makes up the rest to 100%. `decimal` is "." or ",", for tables that leave it open.
    """
    cells = read_cells(read_file(path), Path(path).name, sheet)
    return interpret(cells, composition=composition, basis=basis, balance=balance, decimal=decimal)


def interpret(
    cells: Cells,
    *,
    composition: Choice = None,
    basis: Basis | None = None,
    balance: str | None = None,
    decimal: str | None = None,
) -> Table:
    """Read numbers and composition out of text cells. The options are `read_table`'s."""
    values = read_values(cells, decimal)
    # An element's cell that gave no number ("bal.", "<0.01") must not pass as an empty one.
    frame = values.frame.copy()
    for name in set(element_columns(frame)) & values.problems.keys():
        frame[name] = cells.text[name]
    units = (values.units.get(name, "") for name in element_columns(frame))
    context = " ".join([cells.title, *units])
    layout = find_layout(frame, composition, basis=basis, balance=balance, context=context)
    return Table(cells, values, read_composition(frame, layout))
