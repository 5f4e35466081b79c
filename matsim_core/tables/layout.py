"""Where the table is in a grid: its header, its rows, and what stands around them."""

import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import pandas as pd

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.words import counted
from matsim_core.tables.grid import ALIGNED, SPACES, Grid, read_grid
from matsim_core.tables.numbers import UNIT, header_unit, is_missing, looks_numeric

_MAX_PREAMBLE = 100
_SUMMARY = re.compile(r"(grand |sub)?(total|sum|mean|average|median|std\.?( dev\.?)?)s?:?", re.I)
_FOOTNOTE = re.compile(r"[#*†]|(source|note|exported|generated|end of)", re.I)


@dataclass(frozen=True)
class Cells:
    """A table as text, before any cell is read as a number."""

    name: str
    text: pd.DataFrame
    source_rows: np.ndarray  # each row's number in the file, from 1
    title: str = ""
    separator: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def read_cells(content: bytes, name: str, sheet: str | int | None = None) -> Cells:
    grid = read_grid(content, name, sheet)
    numbered = [(number, row) for number, row in enumerate(grid.rows, start=1) if _has_content(row)]
    place = quoted(name) if grid.sheet is None else f"Sheet {quoted(grid.sheet)} of {quoted(name)}"
    if len(numbered) < 2:
        raise MatsimError(
            f"{place} has no rows of data. It needs a header row, and one row for each sample."
        )
    notes = []
    if len(grid.sheets) > 1 and sheet is None:
        notes.append(f"Read the sheet {quoted(grid.sheet)}, one of {len(grid.sheets)}.")
    above, header, body = _split_at_header(numbered)
    if above:
        notes.append(f"Skipped {counted(len(above), 'row')} above the table.")
    if header is None:
        notes.append("No header row was found, so the columns are numbered.")
    elif grid.separator == SPACES and header[0] == "#":
        header = header[1:]
    body, skipped = _without_extras(header, body)
    if skipped:
        listed = ", ".join(map(str, skipped[:10]))
        notes.append(
            f"Skipped {counted(len(skipped), 'row')} (totals, notes, repeated headers): {listed}."
        )
    if not body:
        raise MatsimError(f"{place} has a header but no rows. Add one row for each sample.")
    _check_widths(grid, header, body, place)
    return Cells(
        name,
        _frame(header or [], [row for _, row in body]),
        np.array([number for number, _ in body]),
        " ".join(cell for _, row in above for cell in row if cell),
        grid.separator,
        grid.sheet,
        grid.sheets,
        tuple(notes),
    )


Numbered = list[tuple[int, list[str]]]


def _has_content(row: list[str]) -> bool:
    """Not empty, and not a rule of dashes or a Markdown fence."""
    line = "".join(row)
    return bool(line.strip("-–=:_ ")) and not line.startswith("```")


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _split_at_header(rows: Numbered) -> tuple[Numbered, list[str] | None, Numbered]:
    """The header is the row above the numbers that has the most words in their columns."""
    sample = _padded([row for _, row in rows[: 2 * _MAX_PREAMBLE]])
    numbers = sample.map(looks_numeric).to_numpy()
    words = ~numbers & ~sample.map(is_missing).to_numpy()
    numeric = (numbers.sum(axis=0) > 0) & (numbers[1:].sum(axis=0) >= words[1:].sum(axis=0) / 2)
    filled = (sample != "").sum(axis=1).to_numpy()
    is_data = (numbers[:, numeric].sum(axis=1) > words[:, numeric].sum(axis=1)) & (
        filled >= np.median(filled) / 2
    )
    runs = np.flatnonzero(is_data[:-2] & is_data[1:-1] & is_data[2:])
    candidates = range(min(runs[0] + 1 if len(runs) else len(rows) - 1, _MAX_PREAMBLE))

    def score(i: int) -> tuple[int, int, bool, int]:
        # "Operator: X" above a two-column table ties with the header, but is set apart from it.
        set_apart = rows[i + 1][0] > rows[i][0] + 1 or rows[i][1][0].endswith(":")
        return int(words[i, numeric].sum()), int(words[i].sum()), not set_apart, -i

    top = max(candidates, key=score)
    if numeric.any() and not words[top, numeric].any():
        start = int(is_data.argmax())
        return rows[:start], None, rows[start:]
    header, body = rows[top][1], rows[top + 1 :]
    units = [cell.strip("()[]") for cell in body[0][1]]
    given = [unit for unit in units if not is_missing(unit) and not unit.lower().startswith("unit")]
    known = sum(bool(re.fullmatch(UNIT, unit)) for unit in given)
    if not numbers[top + 1].any() and words[top + 1, numeric].any() and known > len(given) / 2:
        units += [""] * len(header)
        header = [
            f"{name} ({unit})" if unit in given and not header_unit(name) else name
            for name, unit in zip(header, units, strict=False)
        ]
        body = body[1:]
    return rows[:top], header, body


def _without_extras(header: list[str] | None, body: Numbered) -> tuple[Numbered, list[int]]:
    """Drop repeated headers, comments, totals and the notes under a table."""
    wide = header is None or _filled(header) > 1
    end = len(body)
    while end > 1 and wide and _filled(body[end - 1][1]) == 1:
        end -= 1
    # Lone cells at the end are notes from the first one that says so or follows a blank row.
    while end < len(body) and not (
        _FOOTNOTE.match("".join(body[end][1])) or body[end][0] > body[end - 1][0] + 1
    ):
        end += 1
    kept, skipped = [], []
    for position, (number, row) in enumerate(body):
        first = row[0] or next(filter(None, row))
        comment = first.startswith("#") and ((wide and _filled(row) == 1) or first.startswith("# "))
        total = position >= end - 4 and _SUMMARY.fullmatch(first)
        if position >= end or row == header or comment or total:
            skipped.append(number)
        else:
            kept.append((number, row))
    return kept, skipped


def _check_widths(grid: Grid, header: list[str] | None, body: Numbered, place: str) -> None:
    """Refuse rows whose cells cannot be matched to columns; reading on would shift values."""
    if grid.separator is None:
        return
    width = len(header or body[0][1])
    spaced = grid.separator in (ALIGNED, SPACES)
    for number, row in body:
        if any(row[width:]) or (spaced and 1 < len(row) < width):
            remedy = (
                "With spaces between columns, no cell may be empty or hold a space; save it as CSV."
                if spaced
                else f"If a cell holds {grid.separator!r}, put it in quotation marks; "
                "else give each column a name."
            )
            raise MatsimError(
                f"{place}: row {number} has {len(row)} cells, but the header has {width}. {remedy}"
            )


def _padded(rows: list[list[str]], width: int = 0) -> pd.DataFrame:
    width = max(width, *map(len, rows))
    return pd.DataFrame([row + [""] * (width - len(row)) for row in rows], dtype="str")


def _frame(header: list[str], rows: list[list[str]]) -> pd.DataFrame:
    frame = _padded(rows, len(header))
    names = [" ".join(name.split()) if "\n" in name else name for name in header]
    names += [""] * (frame.shape[1] - len(names))
    used = [i for i, name in enumerate(names) if name or (frame[i] != "").any()]
    columns: dict[str, pd.Series] = {}
    for i in used:
        columns[unique_name(names[i] or f"Column {i + 1}", columns)] = frame[i]
    return pd.DataFrame(columns)


def unique_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name} ({copy})" for copy in count(2))
    return next(option for option in chain([name], numbered) if option not in taken)
