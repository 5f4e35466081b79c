"""A DataFrame to a CSV file that spreadsheets open safely."""

import pandas as pd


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
