"""An alloy table: its columns as numbers, its composition, and how it was read."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from matsim_core.alloys import sanity
from matsim_core.alloys.basis import rows_by_weight, with_basis
from matsim_core.alloys.candidates import Source
from matsim_core.alloys.columns import find_layout
from matsim_core.alloys.composition import Composition, read_composition
from matsim_core.alloys.description import about_roles, described, unused_amounts
from matsim_core.alloys.element_sets import Found
from matsim_core.alloys.extremes import without_extremes
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.tables.files import read_file
from matsim_core.tables.frame import Values, weigh_values
from matsim_core.tables.layout import Cells, read_cells
from matsim_core.tables.reading import Basis, Question, Role, TableReading, UnansweredError

PHASE = "Phase note"
_LISTED_ROWS = 100


@dataclass(frozen=True)
class Table:
    """What was read. A row's label in `frame` is its stable id everywhere in MatSim."""

    cells: Cells
    values: Values
    composition: Composition
    said: TableReading  # by the user
    reading: TableReading  # the same, with all that was detected filled in
    questions: tuple[Question, ...]
    remarks: tuple[str, ...]  # on the columns that are not used as their headers suggest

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

    def answered(self) -> "Table":
        """Itself, unless a question must be answered first."""
        for question in self.questions:
            if question.stops == "all":
                raise UnansweredError(question, quoted(self.cells.name))
        return self

    def role(self, name: str) -> Role:
        return self.reading.column(name).role or "condition"  # the phase notes have no column

    @property
    def other_columns(self) -> pd.DataFrame:
        """The columns that are not the composition, and the formulas' phase notes if any."""
        unwanted = [name for name in self.frame if self.said.column(name).role == "ignored"]
        columns = self.frame.drop(columns=[*self.composition.layout.columns, *unwanted])
        phases = self.composition.phases
        if (phases != "").any() and PHASE not in columns:
            columns[PHASE] = phases.mask(phases == "")
        return columns

    @cached_property
    def names(self) -> pd.Series:
        """What to call each row: its formula, else its first label, else its row number."""
        names = self.composition.names()
        if not self.has_composition:
            labels = self.other_columns.select_dtypes(exclude="number")
            labels = labels.loc[:, labels.nunique() > len(labels) / 2]
            names = labels.iloc[:, 0].fillna("") if labels.shape[1] else names
        return names.mask(names == "", np.char.add("Row ", self.cells.source_rows.astype(str)))

    @property
    def choices(self) -> list[str]:
        """Each choice that the reader made."""
        return [
            *self.cells.notes,
            *self.values.notes.values(),
            *self.composition.notes,
            *self.remarks,
        ]

    @property
    def notes(self) -> list[str]:
        """The reader's choices, its open questions, and the rows whose composition it refused."""
        notes = [*self.choices, *(question.note for question in self.questions)]
        problems = sorted(self.composition.problems.items())
        notes += [
            f"Row {self.cells.source_rows[row]}: {why}" for row, why in problems[:_LISTED_ROWS]
        ]
        if len(problems) > _LISTED_ROWS:
            notes.append(
                f"{len(problems) - _LISTED_ROWS:,} more rows have no readable composition."
            )
        return notes


def read_table(
    path: str | PathLike[str], reading: TableReading | None = None, **options: Any
) -> Table:
    """Read a text table or a workbook.

    `reading` says how, and each of its fields can be given as a keyword too. The rest is
    detected. If two readings remain, the error names the argument that decides.
    """
    reading = reading_of(reading, options)
    return interpret(read_cells(read_file(path), Path(path).name, reading), reading)


def reading_of(reading: TableReading | None, options: dict[str, Any]) -> TableReading:
    known = [entry.name for entry in fields(TableReading)]
    for name in options.keys() - known:
        raise MatsimError(f"There is no option {name!r}. Use one of {', '.join(known)}.")
    reading = reading or TableReading()
    if "basis" in options and reading.columns:  # a filled description repeats it for each column
        columns = {
            name: replace(column, basis=None) if column.basis == reading.basis else column
            for name, column in reading.columns.items()
        }
        reading = replace(reading, columns=columns)
    return replace(reading, **options)


def interpret(cells: Cells, reading: TableReading | None = None, **options: Any) -> Table:
    """Read numbers and composition out of text cells. The options are `read_table`'s."""
    return examine(cells, reading_of(reading, options)).answered()


def examine(cells: Cells, said: TableReading) -> Table:
    """The likeliest reading, with the questions that it leaves open. A page asks them."""
    for name in set(said.columns or ()) - set(cells.text):
        raise MatsimError(f"{quoted(cells.name)} has no column {quoted(name)}. Check its name.")
    values = weigh_values(cells, said)
    source = Source(
        values.frame, said, cells.text, values.units, f"{cells.title}\n{cells.sheet or ''}"
    )
    found, composition = _composition(source)
    columns = {name: described(source, values, found.layout, name) for name in values.frame}
    values, composition, extremes = without_extremes(cells, values, composition, columns)
    questions = (
        *sanity.about_orientation(cells, said),
        *values.questions,
        *found.questions,
        *sanity.about_composition(source, composition),
        *extremes,
        *about_roles(source, columns),
    )
    # How a cell of an amount was read is the composition's to say.
    notes = {
        name: note
        for name, note in values.notes.items()
        if name not in found.layout.columns or name not in values.problems
    }
    filled = replace(
        said,
        encoding=cells.encoding,
        separator=cells.separator,
        sheet=cells.sheet,
        header=cells.header,
        skip=said.skip if cells.header else tuple(k for k, _ in cells.skipped) or None,
        decimal=values.decimal,
        columns=columns,
        basis=found.layout.basis,
    )
    remarks = tuple(unused_amounts(source, found.layout))
    return Table(cells, replace(values, notes=notes), composition, said, filled, questions, remarks)


def _composition(source: Source) -> tuple[Found, Composition]:
    def in_basis(basis: Basis) -> Source:
        return replace(source, reading=replace(source.reading, basis=basis))

    by_weight = rows_by_weight(source)
    first = source if by_weight is None else in_basis("at")
    found = with_basis(first, find_layout(first))
    if found.lacks_balance and found.questions[0].stops != "all":  # plain columns, until answered
        found = Found(questions=found.questions[:1])
    composition = read_composition(first, found.layout)
    if by_weight is not None and found.layout.kind != "none":
        weighed = read_composition(in_basis("wt"), replace(found.layout, basis="wt"))
        composition = composition.with_rows_of(weighed, by_weight)
    return replace(found, layout=composition.layout), composition
