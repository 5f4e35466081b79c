"""The sample table: one row of labels, composition and properties for each pattern."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.words import counted, listed
from matsim_core.tables.frame import read_values
from matsim_core.tables.header_rows import unique_name
from matsim_core.tables.layout import read_cells
from matsim_core.xrd.simulation import SIMULATED

_IN_NAME = re.compile(
    r"([A-Za-z]*)[=_ ]?((?:(?<=[=_ T])-)?(?:0_\d++|\d++(?:[.,p]\d++)?))"
    r"((?:deg)?C\b|[Kk]\b|h\b|min|%|wt)?"
)
# 2026-03-11 or 20260311, perhaps with a time; or 11.03.2026.
_DATE = re.compile(
    r"(?<![\d.])(?:20\d\d([-_.]?)(?:0[1-9]|1[0-2])\1[0-3]\d(?:[T_ -][0-2]\d(?:[-:]?[0-5]\d){2})?"
    r"|[0-3]\d[-.][0-3]\d[-.]20\d\d)(?!\d)"
)


def columns_from_names(names: Sequence[str]) -> pd.DataFrame:
    """The numbers that vary between names: "Zr0.25_300K" gives Zr = 0.25 and K = 300."""
    rows = []
    for name in names:
        row: dict[str, float] = {}
        words = re.sub(r"(?<=[A-Za-z])_", " ", _DATE.sub("/", name))
        for word, digits, unit in _IN_NAME.findall(words):
            row[unique_name(f"{unit or word or 'Number'} in the name", row)] = float(
                re.sub("[,p_]", ".", digits)
            )
        rows.append(row)
    frame = pd.DataFrame(rows, index=list(names))
    frame = frame.loc[:, (frame.nunique() > 1) & (frame.count() >= len(names) / 2)]
    if frame.empty:
        raise MatsimError("The names hold no number that varies. Type or upload the values.")
    return frame


def join_sample_file(names: Sequence[str], content: bytes, file: str) -> tuple[pd.DataFrame, str]:
    """A table's rows under the patterns' names, and a note on how they were matched and read."""
    cells = read_cells(content, file)
    values = read_values(cells)
    frame = values.frame
    own = {_folded(name): name for name in names}

    def pattern_of(cell: str) -> str | None:
        path = PurePosixPath(_folded(cell).replace("\\", "/"))
        return next((own[key] for key in (_folded(cell), path.name, path.stem) if key in own), None)

    matches = {column: text.map(pattern_of) for column, text in cells.text.items()}
    key = max(matches, key=lambda column: matches[column].nunique())
    matched = matches[key].dropna()
    if matched.empty:
        # Rows with names of their own may be in another order.
        if len(frame) != len(names) or frame.select_dtypes(exclude="number").nunique().max() == len(
            names
        ):
            raise MatsimError(
                f"No column of {quoted(file)} holds the patterns' names, such as "
                f"{quoted(names[0])}. "
                "Add a column of file names."
            )
        note = "No column holds file names, so rows were joined in order."
        return frame.set_axis(list(names)), " ".join([note, *values.notes.values()])
    if matched.duplicated().any():
        twice = quoted(matched[matched.duplicated()].iloc[0])
        raise MatsimError(f"{quoted(file)} has two rows for {twice}. Keep one.")
    joined = frame.loc[matched.index].drop(columns=key).set_axis(list(matched)).reindex(names)
    note = f"Joined {counted(len(matched), 'pattern')} by the column {quoted(key)}."
    found = set(matched)
    if missing := [quoted(name) for name in names if name not in found]:
        note += (
            " No row for "
            f"{listed(missing) if len(missing) < 4 else counted(len(missing), 'pattern')}."
        )
    return joined, " ".join([note, *values.notes.values()])


def _folded(name: str) -> str:
    """macOS stores the accents of file names as separate characters; spreadsheets don't."""
    return unicodedata.normalize("NFKC", name).casefold()


def likely_composition(numbers: pd.DataFrame) -> str:
    """The first column that is empty for some patterns, as a composition is for the unknowns."""
    return str(numbers.isna().any().idxmax())


def likely_unknown(names: pd.Series, numbers: pd.DataFrame) -> int:
    """The position of a pattern that is called so, or else that has the fewest values."""
    called = names.str.contains("unknown", case=False).to_numpy()
    return int(called.argmax() if called.any() else numbers.count(axis=1).argmin())


def likely_references(names: pd.Series, composition: pd.DataFrame) -> np.ndarray:
    """Simulated patterns and those of known composition, or else all not called unknown."""
    simulated = names.str.contains(SIMULATED, regex=False).to_numpy()
    known = composition.notna().all(axis=1).to_numpy() & (composition.shape[1] > 0)
    if (simulated | known).any():
        return np.asarray(simulated | known)
    called = names.str.contains("unknown", case=False).to_numpy()
    return np.asarray(called if called.all() else ~called)


def label_codes(labels: pd.Series) -> np.ndarray:
    """A number for each distinct label, and -1 for none."""
    if not pd.api.types.is_numeric_dtype(labels):
        labels = labels.str.strip().str.casefold().replace("", None)
    return np.asarray(pd.factorize(labels, sort=True)[0])
