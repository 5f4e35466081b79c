"""Bytes to a grid of text cells, from delimited text or a workbook."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.tables.delimited import find_separator, text_rows
from matsim_core.tables.files import (
    WORKBOOK_ENDINGS,
    check_file_size,
    check_shape,
    decode,
    is_workbook,
)
from matsim_core.tables.reading import Reading
from matsim_core.tables.spelling import LOOK_ALIKES
from matsim_core.tables.workbook import SAVE_AGAIN, read_sheet

# Cells are held as Python strings only this many at a time: each takes five times the memory.
_BATCH = 200_000
_ENCODING_NOTE = "The text was read as {}. If letters or units are garbled, name its encoding."
_LOOK_ALIKES = str.maketrans(LOOK_ALIKES)


@dataclass(frozen=True)
class Grid:
    """Trimmed cells, indexed by the row numbers of a spreadsheet. Empty rows are kept."""

    name: str
    cells: pd.DataFrame
    widths: np.ndarray  # how many cells each row has, the empty ones too
    separator: str | None = None  # None in a workbook, and so is the encoding
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> list[list[str]]:
        rows: list[list[str]] = self.cells.to_numpy(object).tolist()
        return rows


def read_grid(
    content: bytes,
    name: str,
    sheet: str | int | None = None,
    *,
    encoding: str | None = None,
    separator: str | None = None,
) -> Grid:
    check_file_size(len(content), name)
    Reading(encoding=encoding, separator=separator)
    # Content decides, not the ending: instruments write text into ".xls" files.
    if is_workbook(content):
        read = read_sheet(content, name, sheet)
        return Grid(
            name, *_frame(read.rows, name), sheet=read.title, sheets=read.titles, notes=read.notes
        )
    named = encoding is not None
    text, encoding = decode(content, encoding)
    if text is None or re.match(r"\s*(%PDF|<[?!h]|\{\s*\"|\[\s*\{)", text):
        damaged = PurePath(name).suffix.lower() in WORKBOOK_ENDINGS
        raise MatsimError(
            f"{quoted(name)} is {'a damaged workbook' if damaged else 'not a table'}. {SAVE_AGAIN}"
        )
    separator = separator or find_separator(text)
    notes = () if named or encoding.startswith("utf") else (_ENCODING_NOTE.format(encoding),)
    cells, widths = _frame(text_rows(text, separator, name), name)
    return Grid(name, cells, widths, separator, encoding, notes=notes)


def _frame(rows: Iterable[list[str]], name: str) -> tuple[pd.DataFrame, np.ndarray]:
    columns: list[list[pa.Array]] = []
    count, all_widths = 0, [np.zeros(0, int)]
    for batch in _batches(rows):
        widths = np.fromiter(map(len, batch), int, len(batch))
        check_shape(count + len(batch) - 1, max(len(columns), widths.max()), name)
        while len(columns) < widths.max():
            columns.append([pa.repeat(pa.scalar("", pa.large_string()), count)])
        # Short rows are filled from an empty cell at the end.
        cells = _tidied(pa.array([*batch, [""]], pa.list_(pa.large_string())).values)
        starts = np.cumsum(widths) - widths
        for k, chunks in enumerate(columns):
            chunks.append(cells.take(np.where(k < widths, starts + k, len(cells) - 1)))
        count += len(batch)
        all_widths.append(widths)
    texts = {k: pd.array(pa.chunked_array(chunks), dtype="str") for k, chunks in enumerate(columns)}
    return pd.DataFrame(texts, pd.RangeIndex(1, count + 1), copy=False), np.concatenate(all_widths)


def _batches(rows: Iterable[list[str]]) -> Iterator[list[list[str]]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row) + 1
        if size > _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _tidied(cells: pa.Array) -> pa.Array:
    odd = pc.or_(pc.invert(pc.string_is_ascii(cells)), pc.starts_with(cells, "'"))
    if texts := cells.filter(odd).to_pylist():
        cells = pc.replace_with_mask(cells, odd, pa.array(map(plain_cell, texts), cells.type))
    return pc.utf8_trim_whitespace(cells)


def plain_cell(cell: str) -> str:
    """Labels that look the same must be equal, or they would be two categories."""
    text = unicodedata.normalize("NFC", cell).translate(_LOOK_ALIKES).strip()
    # The apostrophe only keeps a spreadsheet from running the text as a formula.
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text
