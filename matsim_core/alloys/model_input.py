"""The X and y that estimators accept, checked and turned into descriptors."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from matsim_core.alloys.basis import with_basis
from matsim_core.alloys.candidates import Source, element_columns
from matsim_core.alloys.columns import Choice, find_layout
from matsim_core.alloys.composition import Layout, read_composition
from matsim_core.alloys.descriptors import Descriptors, default_set, describe_rows
from matsim_core.alloys.rows import Alloys
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.tables.reading import TableReading

# Squares of larger numbers overflow.
_LARGEST = 1e150


@dataclass(frozen=True)
class Columns:
    """How the fitted X was laid out."""

    names: tuple[str, ...]
    layout: Layout
    texts: tuple[str, ...]


def model_input(X: Any, y: Any, composition: Choice = None) -> tuple[Descriptors, np.ndarray]:
    """A composition in `X` becomes the default descriptors; any other column is used as it is."""
    alloys, target, _ = alloy_input(X, y, composition)
    if isinstance(X, Descriptors):
        return X, target
    return describe_rows(default_set(alloys.fractions), alloys.fractions, alloys.conditions), target


def alloy_input(X: Any, y: Any, composition: Choice = None) -> tuple[Alloys, np.ndarray, Columns]:
    frame, target = _paired(X, y)
    frame = frame.rename(columns=str).reset_index(drop=True)
    layout = _layout(frame, False if isinstance(X, Descriptors) else composition)
    alloys = _split(frame, layout)
    texts = alloys.conditions.select_dtypes(exclude="number")
    return alloys, target, Columns((*frame,), layout, (*texts,))


def _layout(frame: pd.DataFrame, composition: Any) -> Layout:
    """X is a program's choice of columns, so those that don't add up are used as they are."""
    source = Source(frame, TableReading(composition=composition))
    found = find_layout(source)
    if found.lacks_balance:
        return Layout() if composition is None else with_basis(source, found).layout
    for question in found.questions:
        if question.stops == "all" and found.layout.kind != "none":
            raise MatsimError(
                f"In X: {question.text} Name the composition's columns with composition=[…]."
            )
    return with_basis(source, found).layout


def new_alloys(X: Any, fitted: Columns) -> Alloys:
    """Rows to predict: a DataFrame by its column names, and anything else by position."""
    frame, layout = _frame(X).rename(columns=str).reset_index(drop=True), fitted.layout
    if not len(frame):
        raise MatsimError("X has no rows. Give at least one.")
    if not isinstance(X, pd.DataFrame | Descriptors) or fitted.names[0] == "0":
        if frame.shape[1] != len(fitted.names):
            raise MatsimError(
                f"X has {frame.shape[1]} columns. Give the {len(fitted.names)} that were fitted."
            )
        frame = frame.set_axis(list(fitted.names), axis=1)
    conditions = [name for name in fitted.names if name not in layout.columns]
    if layout.kind == "elements":
        layout = _element_layout(frame, layout, conditions)
    for name in (name for name in (*layout.columns, *conditions) if name not in frame):
        raise MatsimError(f"X has no column {quoted(name)}, which was fitted. Add it.")
    numeric_frame(frame[[name for name in conditions if name not in fitted.texts]])
    texts = dict.fromkeys(fitted.texts, object)
    return _split(frame[[*layout.columns, *conditions]].astype(texts), layout)


def _element_layout(frame: pd.DataFrame, fitted: Layout, conditions: list[str]) -> Layout:
    """An element's column may be missing, or new. A new one counts if the sum needs it: Tc."""
    known = [name for name in fitted.columns if name in frame]
    new = [name for name in element_columns(frame) if name not in (*known, *conditions)]
    columns = Source(frame).candidates
    sums = sum((columns[n].amounts.values for n in known if n in columns), np.zeros(len(frame)))
    complete = fitted.total and np.allclose(sums, fitted.total, rtol=1e-3)
    return replace(fitted, columns=(*known, *([] if complete else new)) or fitted.columns)


def numeric_input(X: Any, y: Any) -> tuple[pd.DataFrame, np.ndarray]:
    """Each column of `X` as it is."""
    frame, target = _paired(X, y)
    return numeric_frame(frame), target


def group_labels(groups: Any, rows: int, *, sort: bool = False) -> np.ndarray:
    """0, 1, 2… for labels of any kind: as they first appear, or in their sorted order."""
    if np.shape(groups) != (rows,):
        raise MatsimError("Give one of `groups` for each row.")
    labels = pd.factorize(pd.Series(groups), sort=sort)[0]
    if labels.min() < 0:
        raise MatsimError(f"Row {labels.argmin()} (counted from 0) has no group. Give it one.")
    return np.asarray(labels)


def check_seed(seed: Any) -> None:
    """None stands for a new seed each time."""
    if not (seed is None or (isinstance(seed, Integral) and int(seed) >= 0)):
        raise MatsimError(f"random_state is {seed!r}. Use a whole number from 0, or None.")


def numeric_frame(frame: pd.DataFrame) -> pd.DataFrame:
    for name in frame.infer_objects().select_dtypes(exclude=["number", "bool"]):
        raise MatsimError(f"Column {quoted(name)} holds text. Leave it out, or make it numeric.")
    values = frame.to_numpy(float, na_value=np.nan)
    _check_finite(values, list(frame))
    return pd.DataFrame(values, columns=frame.columns)


def _frame(X: Any) -> pd.DataFrame:
    try:
        frame = X.frame if isinstance(X, Descriptors) else pd.DataFrame(X).infer_objects()
    except (TypeError, ValueError):
        raise MatsimError("X must be a table, or a list of formulas. Check it.") from None
    if frame.columns.has_duplicates:
        raise MatsimError("Two columns of X have one name. Rename one of them.")
    return frame


def _paired(X: Any, y: Any) -> tuple[pd.DataFrame, np.ndarray]:
    frame = _frame(X)
    try:
        target = np.array(y, dtype=float)
    except (TypeError, ValueError):
        raise MatsimError("y must be a list of numbers. Check it.") from None
    target = target[:, 0] if target.shape[1:] == (1,) else target
    if target.shape != (len(frame),) or not frame.size:
        raise MatsimError(
            f"X has {len(frame):,} rows, and y has the shape {target.shape}. "
            "Give one target value for each row, and at least one row."
        )
    _check_finite(target[:, None], ["y"])
    return frame, target


def _split(frame: pd.DataFrame, layout: Layout) -> Alloys:
    read = read_composition(Source(frame), layout)
    if read.problems:
        row = min(read.problems)
        raise MatsimError(
            f"Row {row} of X (counted from 0) has no composition. {read.problems[row]} "
            f"Mend or drop the {len(read.problems):,} such rows."
        )
    conditions = frame.drop(columns=list(layout.columns))
    numbers = conditions.select_dtypes(include=["number", "bool"])
    conditions[list(numbers)] = numeric_frame(numbers)
    return Alloys(read.fractions.loc[:, (read.fractions > 0).any()], conditions)


def _check_finite(values: np.ndarray, names: list[str]) -> None:
    bad = np.argwhere(~(np.abs(values) < _LARGEST))
    if len(bad):
        row, column = bad[0]
        raise MatsimError(
            f"Row {row} (counted from 0) of {quoted(names[column])} is {values[row, column]}. "
            "Fill it in, or drop the row."
        )
