"""An alloy table: its columns as numbers, its composition, and how it was read."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from matsim_core.alloys import sanity
from matsim_core.alloys.amounts import stated_bases
from matsim_core.alloys.basis import rows_by_weight, with_basis
from matsim_core.alloys.candidates import LIKELY, UNLIKELY, Source
from matsim_core.alloys.columns import find_layout
from matsim_core.alloys.composition import Composition, Layout, is_slot, read_composition
from matsim_core.alloys.formula_columns import refused_formulas
from matsim_core.alloys.roles import guess_role
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.words import listed, shortened
from matsim_core.tables.files import read_file
from matsim_core.tables.frame import Values, weigh_values
from matsim_core.tables.headers import may_be_descriptor
from matsim_core.tables.layout import Cells, read_cells
from matsim_core.tables.reading import Column, Question, Role, TableReading, UnansweredError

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
    return replace(reading or TableReading(), **options)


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
    by_weight = rows_by_weight(source)
    if by_weight is not None:  # each row says, so nothing is left to ask
        source = replace(source, reading=replace(said, basis="at"))
    found = with_basis(source, find_layout(source))
    if found.lacks_balance and found.questions[0].stops != "all":
        found = replace(found, layout=Layout(), questions=found.questions[:1])
    composition = read_composition(source, found.layout)
    if by_weight is not None and found.layout.kind != "none":
        source = replace(source, reading=replace(said, basis="wt"))
        weighed = read_composition(source, replace(found.layout, basis="wt"))
        composition = composition.with_rows_of(weighed, by_weight)
        source, found = replace(source, reading=said), replace(found, layout=composition.layout)
    columns = {name: _described(source, values, found.layout, name) for name in values.frame}
    values, composition, extremes = _without_extremes(cells, values, composition, columns)
    questions = (
        *sanity.about_orientation(cells, said),
        *values.questions,
        *found.questions,
        *sanity.about_composition(source, composition),
        *extremes,
        *_about_roles(source, columns),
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
    remarks = tuple(_remarks(source, found.layout))
    return Table(cells, replace(values, notes=notes), composition, said, filled, questions, remarks)


def _described(source: Source, values: Values, layout: Layout, name: str) -> Column:
    said, column = source.reading.column(name), values.frame[name]
    known = replace(
        said,
        type="number" if pd.api.types.is_numeric_dtype(column) else "category",
        unit=values.units.get(name, said.unit),
        thousands=values.thousands.get(name),
    )
    if name not in layout.columns:
        if said.role in ("label", "condition", "property", "ignored"):
            return known
        candidate = source.candidates.get(name)
        held = [
            source.candidates[other].element
            for other in layout.columns
            if other in source.candidates
        ]
        if said.role or (
            candidate and candidate.element in held and source.beliefs[name] >= LIKELY
        ):
            return replace(known, role="ignored")  # the composition, given a second time
        return replace(known, role=guess_role(column, values.frame, layout.kind != "none"))
    if layout.kind == "formula":
        return replace(known, role="formula", basis=layout.basis)
    if layout.kind == "slots":
        return replace(known, role="element" if is_slot(source, name) else "amount")
    candidate = source.candidates[name]
    unit = candidate.unit or {100.0: "%", 1.0: "fraction"}.get(layout.total or 0)
    basis = candidate.basis or layout.basis
    return replace(known, role="amount", element=candidate.element, unit=unit, basis=basis)


def _without_extremes(
    cells: Cells, values: Values, composition: Composition, columns: dict[str, Column]
) -> tuple[Values, Composition, list[Question]]:
    frame, problems, questions = values.frame.copy(deep=False), dict(values.problems), []
    unreadable: dict[int, str] = {}
    for name, column in columns.items():
        # One stainless steel may well stand among plain ones, but no steel has 15% of sulfur.
        is_checked = column.role in ("property", "condition") or column.element in sanity.IMPURITIES
        if (
            not is_checked
            or column.extremes == "keep"
            or not pd.api.types.is_numeric_dtype(frame[name])
        ):
            continue
        numbers = frame[name].to_numpy(copy=True)
        rows = sanity.extreme_rows(numbers)
        if not len(rows):
            continue
        reasons = {
            int(row): f"{quoted(cells.text[name].iloc[row])} is far from every other value"
            for row in rows
        }
        numbers[rows] = np.nan
        frame[name], problems[name] = numbers, problems.get(name, {}) | reasons
        if column.element:
            unreadable |= {row: f"In {quoted(name)}, {why}." for row, why in reasons.items()}
        if column.extremes is None:
            questions.append(sanity.about_extremes(name, cells, rows))
    if unreadable:
        fractions = composition.fractions.copy()
        fractions.iloc[list(unreadable)] = np.nan
        composition = replace(
            composition, fractions=fractions, problems=composition.problems | unreadable
        )
    return replace(values, frame=frame, problems=problems), composition, questions


def _about_roles(source: Source, columns: dict[str, Column]) -> list[Question]:
    """Without a composition the other columns describe the rows, so each one's role matters."""
    results = [
        n for n, column in columns.items() if (column.role, column.type) == ("property", "number")
    ]
    if len(results) < 2 or any(
        c.role in ("amount", "formula", "element") for c in columns.values()
    ):
        return []
    return [
        Question(
            f"Is {quoted(name)} known beforehand, to describe a row, or is it a result?",
            {
                "Known beforehand": {"columns": {name: {"role": "condition"}}},
                "A result": {"columns": {name: {"role": "property"}}},
            },
            f"To use it as a descriptor, pass columns={{{name!r}: 'condition'}}.",
            "nobody",
            "It is taken as a result.",
        )
        for name in results
        if may_be_descriptor(name) and not source.role(name)
    ]


def _remarks(source: Source, layout: Layout) -> list[str]:
    if layout.kind == "none":
        return refused_formulas(source.frame)

    def seems_an_amount(name: str) -> bool:
        if layout.kind != "elements":
            return source.beliefs.get(name, UNLIKELY) > UNLIKELY
        return name in source.candidates or bool(stated_bases(name))

    others = (name for name in source.frame if name not in layout.columns and not source.role(name))
    unused = [
        quoted(name) for name in others if seems_an_amount(name) and source.frame[name].count()
    ]
    return [f"Not part of the composition: {listed(shortened(unused, 12))}."] if unused else []
