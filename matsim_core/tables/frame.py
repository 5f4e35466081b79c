"""Text cells to a DataFrame whose numeric columns are numeric."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from matsim_core.common.errors import quoted
from matsim_core.tables.column import Written
from matsim_core.tables.header_rows import unique_name
from matsim_core.tables.headers import named_role
from matsim_core.tables.layout import Cells
from matsim_core.tables.reading import Question, TableReading, UnansweredError
from matsim_core.tables.units import header_unit

# A column, or a table, has one decimal mark if this share of its proofs agree.
_AGREEING = 0.9


@dataclass(frozen=True)
class Values:
    frame: pd.DataFrame
    units: dict[str, str]
    problems: dict[str, dict[int, str]]  # column, row position: why the cell gave no number
    notes: dict[str, str]  # by column
    decimal: str  # the table's usual mark
    thousands: dict[str, bool]  # in the columns that have cells like 1.234
    questions: tuple[Question, ...]


def read_values(cells: Cells) -> Values:
    """For a table that no page asks about: an open question is an error."""
    values = weigh_values(cells, TableReading())
    for question in values.questions:
        raise UnansweredError(Question(question.text, remedy="Mend that cell."), quoted(cells.name))
    return values


def weigh_values(cells: Cells, reading: TableReading) -> Values:
    """Unless `reading` says, a column's own cells settle its decimal mark, or else the others'."""
    written = {str(name): Written(column) for name, column in cells.text.items()}
    numeric, stated_units = {}, {}
    for name, column in written.items():
        said = reading.column(name)
        stated_units[name] = unit = header_unit(name) if said.unit is None else said.unit
        expected = "property" if said.role == "amount" else said.role or named_role(name)
        if said.type == "number" or (not said.type and column.is_numeric(bool(unit), expected)):
            numeric[name] = column.proven_marks()
    everywhere = sum(numeric.values(), Counter[str]())
    columns: dict[str, object] = {}
    units, problems, notes, grouping, questions = {}, {}, {}, {}, []
    for name, text in cells.text.items():
        column = written.pop(name := str(name))
        if name not in numeric:
            columns[name] = text.mask(text == "")
            continue
        mark = reading.decimal or _agreed(numeric[name] or everywhere)
        # Semicolons come from countries that write a thousand as 1.000.
        if not (everywhere or mark or cells.separator == ";" or column.marks[","].any()):
            mark = "."
        thousands = reading.column(name).thousands
        if len(doubtful := column.doubtful(mark)):
            # Where points are decimal throughout, nobody types a decimal comma.
            is_settled = reading.decimal or list(everywhere) == ["."]
            if thousands is None and is_settled and not numeric[name]:
                thousands = True
            if thousands is None and (mark or everywhere):
                thousands = column.groups_thousands(mark)
            if thousands is None:
                cell = column.text(doubtful[0])
                questions.append(_question(name, cell, bool(mark or everywhere)))
            else:
                grouping[name] = thousands
        numbers = column.numbers(mark, stated_units[name] or None, thousands=bool(thousands))
        columns[name] = numbers.values
        if numbers.unit:
            units[name] = numbers.unit
        if numbers.problems:
            problems[name] = numbers.problems
        if numbers.notes:
            notes[name] = f"In {quoted(name)}, {'; '.join(numbers.notes)}."
    decimal = reading.decimal or max(".,", key=lambda mark: everywhere[mark])
    frame = pd.DataFrame(columns, index=cells.text.index, copy=False)
    return Values(frame, units, problems, notes, decimal, grouping, tuple(questions))


def _agreed(proofs: Counter[str]) -> str | None:
    return next((mark for mark, n in proofs.items() if n > _AGREEING * proofs.total()), None)


def _question(name: str, cell: str, only_this_column: bool) -> Question:
    large, small = cell.replace(",", "").replace(".", ""), cell.replace(",", ".")
    text = f"{quoted(cell)} in column {quoted(name)} may mean {large} or {small}."
    if not only_this_column:
        answers = {"A point": {"decimal": "."}, "A comma": {"decimal": ","}}
        return Question(
            f"{text} What is the decimal mark?", answers, "Pass decimal='.' or decimal=','."
        )
    return Question(
        f"{text} Which is it?",
        {
            number: {"columns": {name: {"thousands": thousands}}}
            for number, thousands in ((large, True), (small, False))
        },
        f"Pass columns={{{name!r}: {{'thousands': True}}}} for {large}, or False for {small}.",
    )


def side_by_side(*parts: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """Join columns. A second column of one name is numbered, or dropped if equal."""
    columns: dict[str, pd.Series] = {}
    for name, column in pd.concat(parts, axis=1).items():
        if name not in columns or not column.equals(columns[name]):
            columns[unique_name(name, columns)] = column
    return pd.DataFrame(columns)
