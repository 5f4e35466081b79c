"""Text cells to a DataFrame whose numeric columns are numeric."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.tables.layout import Cells, unique_name
from matsim_core.tables.numbers import decimal_marks, read_numbers


@dataclass(frozen=True)
class Values:
    frame: pd.DataFrame
    units: dict[str, str]
    problems: dict[str, dict[int, str]]  # column, row position: why the cell gave no number
    notes: tuple[str, ...]


def read_values(cells: Cells, decimal: str | None = None) -> Values:
    """Unless `decimal` says, a column's own cells settle its decimal mark, or else the others'."""
    if decimal not in (None, ".", ","):
        raise MatsimError(f"decimal is {decimal!r}. Use '.' or ','.")
    marks = {name: decimal_marks(column) for name, column in cells.text.items()}
    everywhere = sum(marks.values(), Counter[str]())
    columns: dict[str, object] = {}
    units, problems, notes = {}, {}, []
    for label, text in cells.text.items():
        name = str(label)
        proven = marks[label] or everywhere
        mark = decimal or next((m for m, n in proven.items() if n > 0.9 * proven.total()), None)
        # Semicolons come from countries that write a thousand as 1.000.
        point_may_group = cells.separator == ";" or "," in marks[label]
        if mark is None and not point_may_group and not text.str.contains(r"\d,\d").any():
            mark = "."
        numbers = read_numbers(text, mark, point_may_group=point_may_group)
        if numbers is None:
            columns[name] = text.mask(text == "")
            continue
        columns[name] = numbers.values
        if numbers.unit:
            units[name] = numbers.unit
        if numbers.problems:
            problems[name] = numbers.problems
        if numbers.notes:
            notes.append(f"In {quoted(name)}, {'; '.join(numbers.notes)}.")
    return Values(pd.DataFrame(columns, index=cells.text.index), units, problems, tuple(notes))


def side_by_side(*parts: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """Join columns. A second column of one name is numbered, or dropped if equal."""
    columns: dict[str, pd.Series] = {}
    for name, column in pd.concat(parts, axis=1).items():
        if name not in columns or not column.equals(columns[name]):
            columns[unique_name(name, columns)] = column
    return pd.DataFrame(columns)
