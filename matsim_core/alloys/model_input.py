"""The X and y that estimators accept, checked and turned into descriptors."""

from typing import Any

import numpy as np
import pandas as pd

from matsim_core.alloys.columns import Choice, find_layout
from matsim_core.alloys.composition import read_composition
from matsim_core.alloys.descriptors import Descriptors, default_set, describe_rows
from matsim_core.common.errors import MatsimError, quoted

# Squares of larger numbers overflow.
_LARGEST = 1e150


def model_input(X: Any, y: Any, composition: Choice = None) -> tuple[Descriptors, np.ndarray]:
    """A composition in `X` becomes the default descriptors; any other column is used as it is."""
    frame, target = _paired(X, y)
    descriptors = X if isinstance(X, Descriptors) else _describe(frame, composition)
    _check_finite(descriptors.matrix, list(descriptors.frame))
    return descriptors, target


def numeric_input(X: Any, y: Any) -> tuple[pd.DataFrame, np.ndarray]:
    """Each column of `X` as it is."""
    frame, target = _paired(X, y)
    return numeric_frame(frame), target


def numeric_frame(frame: pd.DataFrame) -> pd.DataFrame:
    for name in frame.infer_objects().select_dtypes(exclude=["number", "bool"]):
        raise MatsimError(f"Column {quoted(name)} holds text. Leave it out, or make it numeric.")
    values = frame.to_numpy(float, na_value=np.nan)
    _check_finite(values, list(frame))
    return pd.DataFrame(values, columns=frame.columns)


def _paired(X: Any, y: Any) -> tuple[pd.DataFrame, np.ndarray]:
    try:
        target = np.array(y, dtype=float)
        frame = X.frame if isinstance(X, Descriptors) else pd.DataFrame(X).infer_objects()
    except (TypeError, ValueError):
        raise MatsimError("X must be a table, and y a list of numbers. Check both.") from None
    target = target[:, 0] if target.shape[1:] == (1,) else target
    if target.shape != (len(frame),) or not frame.size:
        raise MatsimError(
            f"X has {len(frame):,} rows, and y has the shape {target.shape}. "
            "Give one target value for each row, and at least one row."
        )
    if frame.columns.has_duplicates:
        raise MatsimError("Two columns of X have one name. Rename one of them.")
    _check_finite(target[:, None], ["y"])
    return frame, target


def _describe(frame: pd.DataFrame, composition: Choice) -> Descriptors:
    frame = frame.rename(columns=str).reset_index(drop=True)
    layout = find_layout(frame, composition)
    read = read_composition(frame, layout)
    if read.problems:
        row = min(read.problems)
        raise MatsimError(
            f"Row {row} of X (counted from 0) has no composition. {read.problems[row]} "
            f"Mend or drop the {len(read.problems):,} such rows."
        )
    fractions = read.fractions.loc[:, (read.fractions > 0).any()]
    return describe_rows(
        default_set(fractions), fractions, frame.drop(columns=list(layout.columns))
    )


def _check_finite(values: np.ndarray, names: list[str]) -> None:
    bad = np.argwhere(~(np.abs(values) < _LARGEST))
    if len(bad):
        row, column = bad[0]
        raise MatsimError(
            f"Row {row} (counted from 0) of {quoted(names[column])} is {values[row, column]}. "
            "Fill it in, or drop the row."
        )
