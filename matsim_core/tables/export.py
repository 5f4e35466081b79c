"""Tables as files."""

import csv
import io

import pandas as pd

from matsim_core.tables.headers import is_unnamed
from matsim_core.tables.layout import Cells


def file_separator(cells: Cells) -> str:
    return cells.separator if cells.separator in (",", ";", "|") else "\t"


def as_file(cells: Cells) -> bytes:
    """Text that reads back as these cells, each row at its own number and under its title."""
    header = ["" if is_unnamed(name) else name for name in cells.text]
    heading = [row for row in ([cells.title], header) if any(row)]
    rows = dict(zip(range(cells.source_rows[0] - 1, 0, -1), reversed(heading), strict=False))
    rows |= zip(cells.source_rows.tolist(), cells.text.to_numpy(object).tolist(), strict=True)
    writer = csv.writer(text := io.StringIO(), delimiter=file_separator(cells), lineterminator="\n")
    writer.writerows(rows.get(number, []) for number in range(1, max(rows) + 1))
    return text.getvalue().encode()


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with a byte-order mark, which Excel needs. No text can run as a formula."""
    safe = frame.rename(columns=_as_text)
    for position, (_, column) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(column):
            safe.isetitem(position, column.map(_as_text).to_numpy())
    return safe.to_csv(index=False).encode("utf-8-sig")


def _as_text(cell: object) -> object:
    risky = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if risky else cell
