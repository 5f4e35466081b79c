"""Bytes to rows of text cells, from delimited text or a workbook."""

import csv
import io
import lzma
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path, PurePath

from bs4 import UnicodeDammit
from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from matsim_core.common.archive import ZIP_ERRORS, check_unpacked_size
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import (
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_FILE_MB,
    MAX_ROWS,
)
from matsim_core.tables.numbers import LOOK_ALIKES

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
ALIGNED, SPACES = r"\s{2,}|\t", r"\s+"
# In order of preference: the earlier ones are less likely to stand inside a cell.
_SEPARATORS = ("\t", ";", "|", ",", ALIGNED, SPACES)
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LOOK_ALIKES = str.maketrans(LOOK_ALIKES)
_REMEDY = "Save the table as CSV or as an Excel workbook."


@dataclass(frozen=True)
class Grid:
    """Trimmed cells. Empty rows are kept, so row k is row k + 1 of a spreadsheet."""

    rows: list[list[str]]
    separator: str | None = None  # None in a workbook
    sheet: str | None = None
    sheets: tuple[str, ...] = ()


def read_grid(content: bytes, name: str, sheet: str | int | None = None) -> Grid:
    check_file_size(len(content), name)
    # Content decides, not the ending: instruments write text into ".xls" files.
    if is_workbook(content):
        return _read_workbook(content, name, sheet)
    text, _ = decode(content)
    if text is None or re.match(r"\s*(%PDF|<[?!h]|\{\s*\"|\[\s*\{)", text):
        damaged = PurePath(name).suffix.lower() in WORKBOOK_ENDINGS
        raise MatsimError(
            f"{quoted(name)} is {'a damaged workbook' if damaged else 'not a table'}. {_REMEDY}"
        )
    return _read_text(text, name)


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def decode(content: bytes, encoding: str | None = None) -> tuple[str | None, str]:
    """The text, or None if the file is binary, and the encoding that gave it."""
    # charset-normalizer alone takes short UTF-8 tables with a ° or a ₂ for Chinese; through this
    # call it is asked only about files that are neither UTF-8, UTF-16 nor Windows-1252.
    read = UnicodeDammit(
        content, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"]
    )
    text, used = read.unicode_markup or "", read.original_encoding or "utf-8"
    return None if re.search(r"[\0-\x08]", text) else text.rstrip("\x1a"), used


def read_file(path: str | PathLike[str]) -> bytes:
    file = Path(path)
    try:
        check_file_size(file.stat().st_size, file.name)
        return file.read_bytes()
    except OSError as error:
        raise MatsimError(f"{quoted(file, 200)}: {error.strerror}. Check the path.") from None


def check_file_size(size: int, name: str) -> None:
    if size > MAX_FILE_MB * 2**20:
        raise MatsimError(
            f"{quoted(name)} is larger than the limit of {MAX_FILE_MB} MB. "
            "Remove the columns or rows that you don't need."
        )


def unzip(content: bytes, name: str, wanted: str = "") -> Iterator[tuple[str, bytes]]:
    """Each file of a zip archive whose path holds the pattern `wanted`."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_unpacked_size(archive, name)
            for part in archive.filelist:
                if re.search(wanted, part.filename) and not part.is_dir():
                    yield part.filename, archive.read(part)
    except MatsimError:
        raise
    except (*ZIP_ERRORS, ValueError, IndexError, OverflowError, OSError, lzma.LZMAError):
        raise MatsimError(
            f"{quoted(name)} is damaged, or locked by a password. Copy or save it again."
        ) from None


def _check_shape(rows: int, columns: int, name: str) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise MatsimError(
                f"{quoted(name)} has more than the limit of {limit:,} {what}. "
                "Remove what you don't need, or split the table."
            )


def _read_text(text: str, name: str) -> Grid:
    separator = max(_SEPARATORS, key=lambda candidate: _regular_rows(text[:200_000], candidate))
    rows: list[list[str]] = []
    widest = 0
    try:
        for row in _split(text, separator):
            rows.append([cell.strip() if cell.isascii() else _plain(cell) for cell in row])
            widest = max(widest, len(row))
            if widest > MAX_COLUMNS or not len(rows) % 1000:
                _check_shape(len(rows) - 1, widest, name)
    except csv.Error:
        raise MatsimError(
            f"Row {len(rows) + 1} of {quoted(name)} has a quotation mark that is not closed, "
            "or a very long cell. Mend that cell."
        ) from None
    _check_shape(len(rows) - 1, widest, name)
    return Grid(rows, separator)


def _split(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    if separator in (ALIGNED, SPACES):
        return ([c.strip('"') for c in re.split(separator, line.strip())] for line in lines)
    # An unclosed quotation mark would swallow the rest of the file; strict mode says so, but
    # it also refuses spaces after a closing mark.
    if '"' in text:
        mark = re.escape(separator)
        lines = io.StringIO(re.sub(rf'" +(?={mark}|[\r\n]|$)', '"', text), newline=None)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _regular_rows(sample: str, separator: str) -> int:
    """How many of the first rows this separator splits into one same number of cells."""
    widths: Counter[int] = Counter()
    try:
        for row in islice(_split(sample, separator), 300):
            widths[len(row)] += 1
    except csv.Error:
        pass  # The sample may end inside a quoted cell.
    return max((count for width, count in widths.items() if width > 1), default=0)


def _read_workbook(content: bytes, name: str, sheet: str | int | None) -> Grid:
    try:
        if content.startswith(_ZIP):
            _check_archive(content, name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = tuple(workbook.sheet_names)
        if isinstance(sheet, int) and 0 <= sheet < len(sheets):
            sheet = sheets[sheet]
        if sheet is not None and sheet not in sheets:
            raise MatsimError(
                f"{quoted(name)} has no sheet {quoted(sheet)}. "
                f"Choose one of {', '.join(map(quoted, sheets))}."
            )
        for candidate in sheets if sheet is None else [str(sheet)]:
            cells = _sheet_cells(workbook, candidate, name)
            # A cover sheet has no rows of numbers.
            if sum(any(isinstance(cell, int | float) for cell in row) for row in cells[:200]) > 2:
                break
        else:
            candidate = str(sheet or sheets[0])
            cells = _sheet_cells(workbook, candidate, name)
    except (CalamineError, IndexError):
        raise MatsimError(
            f"{quoted(name)} is not a workbook, or it is damaged or locked by a password. {_REMEDY}"
        ) from None
    return Grid([[_cell_text(cell) for cell in row] for row in cells], None, candidate, sheets)


def _check_archive(content: bytes, name: str) -> None:
    # calamine allocates the whole rectangle around a sheet's cells: one stray value in a far
    # corner would take all memory. Cells without a value, such as formatted ones, don't count.
    for _, sheet in unzip(content, name, r"^xl/worksheets/.*\.xml$"):
        rows, columns = 0, set()
        for cell in re.finditer(rb'c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>', sheet):
            rows = max(rows, int(cell[2]))
            columns.add(cell[1])
        widths = (sum((c - 64) * 26**k for k, c in enumerate(text[::-1])) for text in columns)
        _check_shape(rows - 1, max(widths, default=0), name)
    for _, sheets in unzip(content, name, r"^content\.xml$"):
        _check_open_document(sheets, name)


def _check_open_document(sheets: bytes, name: str) -> None:
    """Here a cell has no address: empty rows and cells before it are given as repeats."""
    rows = columns = widest = 0
    for tag in re.finditer(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*)", sheets):
        repeats = re.search(rb'-repeated="(\d{1,18})', tag[2])
        count = int(repeats[1]) if repeats else 1
        if tag[1] == b"-cell":
            columns += count
            if b"value" in tag[2]:
                widest = max(widest, columns)
                _check_shape(rows - 1, widest, name)
        elif tag[1] == b"-row":
            rows, columns = rows + count, 0
        else:
            rows = widest = 0


def _sheet_cells(workbook: CalamineWorkbook, title: str, name: str) -> list[list[object]]:
    try:
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument
        sheet, merged = workbook.get_sheet_by_name(title, load_merged_cells=False), []
    _check_shape(sheet.total_height, sheet.width, name)
    cells: list[list[object]] = [list(row) for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged downwards, such as one alloy beside several tests, holds for each row.
    for (top, left), (bottom, _) in merged:
        for row in cells[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = cells[top][left]
    return cells


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A stored number is never ambiguous, so its text must not look like 1.234 thousand.
        return text + "0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text
    return _plain(str(cell))


def _plain(cell: str) -> str:
    """Labels that look the same must be equal, or they would be two categories."""
    return unicodedata.normalize("NFC", cell).translate(_LOOK_ALIKES).strip()
