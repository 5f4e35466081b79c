"""One sheet of a workbook, with its cells as a spreadsheet shows them."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.words import counted, listed, shortened
from matsim_core.tables.files import check_shape
from matsim_core.tables.formats import Formats, sheet_formats

SAVE_AGAIN = "Save the table as CSV or as an Excel workbook."
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
Range = tuple[tuple[int, int], tuple[int, int]]


@dataclass(frozen=True)
class Sheet:
    title: str
    titles: tuple[str, ...]
    rows: Iterator[list[str]]
    notes: tuple[str, ...]
    visible: tuple[str, ...]


def read_sheet(content: bytes, name: str, sheet: str | int | None) -> Sheet:
    """By default, the first visible sheet that has rows of numbers: a cover sheet has none."""
    try:
        formats = sheet_formats(content, name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = tuple(workbook.sheet_names)
        if isinstance(sheet, int) and 0 <= sheet < len(titles):
            sheet = titles[sheet]
        if sheet is not None and sheet not in titles:
            raise MatsimError(
                f"{quoted(name)} has no sheet {quoted(sheet)}. "
                f"Choose one of {', '.join(map(quoted, titles))}."
            )
        shown = [
            about.name
            for about in workbook.sheets_metadata
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
        ]
        candidates = (shown or titles) if sheet is None else [str(sheet)]
        loaded = (_load(workbook, title, name) for title in candidates)
        cells, merged = next(filter(_has_numbers, loaded), None) or _load(
            workbook, candidates[0], name
        )
    except (CalamineError, IndexError):
        raise MatsimError(
            f"{quoted(name)} is not a workbook, or it is damaged or locked by a password. "
            + SAVE_AGAIN
        ) from None
    styled = formats.get(cells.name, Formats())
    notes = []
    if sheet is None and len(titles) > 1:
        notes.append(f"Read the sheet {quoted(cells.name)}, one of {len(titles)}.")
        if unseen := [quoted(title) for title in titles if title not in shown]:
            notes.append(f"Passed over as hidden, or as charts: {listed(shortened(unseen, 6))}.")
    if hidden := [str(row + 1) for row in styled.hidden_rows if row <= cells.total_height]:
        notes.append(
            f"The sheet hides {counted(len(hidden), 'row')}: {listed(shortened(hidden, 10))}. "
            "Hidden rows are read like the others, unless you skip them."
        )
    if hidden := [str(k + 1) for k in styled.hidden_columns if k <= cells.total_width]:
        notes.append(
            f"The sheet hides {counted(len(hidden), 'column')}: {listed(shortened(hidden, 10))}. "
            "Hidden columns are read like the others, unless you ignore them."
        )
    if styled.percent:
        notes.append("Cells in a percent format are read as they are shown: 10% as 10, not 0.1.")
    return Sheet(cells.name, titles, _rows(cells, merged, styled), tuple(notes), tuple(shown))


def _load(workbook: CalamineWorkbook, title: str, name: str) -> tuple[CalamineSheet, list[Range]]:
    try:
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument
        sheet, merged = workbook.get_sheet_by_name(title, load_merged_cells=False), []
    check_shape(sheet.total_height, sheet.total_width + 1, name)
    return sheet, merged


def _has_numbers(loaded: tuple[CalamineSheet, list[Range]]) -> bool:
    rows = loaded[0].to_python(nrows=200)
    return sum(any(isinstance(cell, int | float) for cell in row) for row in rows) > 2


def _rows(sheet: CalamineSheet, merged: list[Range], formats: Formats) -> Iterator[list[str]]:
    if sheet.start is None:
        return
    # A cell merged downwards, such as one alloy beside several tests, holds for each row.
    from_above: dict[int, list[int]] = {}
    for (top, left), (bottom, _) in merged:
        for number in range(top + 1, min(bottom, sheet.total_height) + 1):
            from_above.setdefault(number, []).append(left)
    margin, above = [""] * sheet.start[1], list[str]()
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, cells in enumerate(rows):
        row = margin + [cell if type(cell) is str else _text(cell) for cell in cells]
        for k in formats.percent.get(number, ()):
            if len(margin) <= k < len(row) and type(share := cells[k - len(margin)]) in (
                int,
                float,
            ):
                row[k] = _text(float(f"{100 * share:.15g}")) + "%"
        for k in formats.uncalculated.get(number, ()):
            if k < len(row):
                row[k] = "a formula without its value"
        for k in from_above.get(number, ()):
            if k < len(row):
                row[k] = above[k]
        yield (above := row)


def _text(cell: object) -> str:
    # An error, such as #REF!, has a value.
    return number_text(cell) if isinstance(cell, float) else str(getattr(cell, "value", cell))


def number_text(number: float) -> str:
    """A stored number is never ambiguous, so its text must not look like 1.234 thousand."""
    text = repr(float(number)).removesuffix(".0")
    return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text
