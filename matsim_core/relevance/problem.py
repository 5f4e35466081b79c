"""What a search is about: distinct descriptors, a target, and the rows to leave out together."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from matsim_core.alloys.dataset import Dataset
from matsim_core.alloys.model_input import group_labels, numeric_input
from matsim_core.common.errors import MatsimError, constant_target
from matsim_core.common.limits import MAX_SEARCH_DESCRIPTORS
from matsim_core.common.sampling import fixed_sample
from matsim_core.common.scaling import is_constant, standardised
from matsim_core.common.words import shortened
from matsim_core.relevance.masks import members

# 1 − |r| of two columns that differ only by rounding in a file.
_TWINS = 1e-12
CONSTANT = -1


@dataclass(frozen=True)
class Problem:
    """`X`, `y` and `names` are indexed by row id. Bit k of a mask is column k of `X`."""

    X: pd.DataFrame  # the first of each set of perfectly correlated columns, and no constant one
    y: pd.Series
    names: pd.Series
    groups: np.ndarray
    given: tuple[str, ...]  # every column's name
    descriptor_of: tuple[int, ...]  # its place in X, or CONSTANT

    @property
    def count(self) -> int:
        return self.X.shape[1]

    def columns_of(self, descriptor: int) -> list[str]:
        return [n for n, d in zip(self.given, self.descriptor_of, strict=True) if d == descriptor]

    @property
    def labels(self) -> list[str]:
        return self.named(2**self.count - 1)

    def named(self, mask: int, most: int | None = 3) -> list[str]:
        """Each descriptor of a subset under its names, of which at `most` are spelled out."""
        return [
            " ≡ ".join(shortened(self.columns_of(descriptor), most)) for descriptor in members(mask)
        ]

    def rows(self, rows: np.ndarray) -> Self:
        X, y, names = self.X.iloc[rows], self.y.iloc[rows], self.names.iloc[rows]
        return replace(self, X=X, y=y, names=names, groups=self.groups[rows])

    def sample(self, size: int | None) -> Self:
        """A fixed random choice of rows. A larger sample holds each smaller one."""
        if size is None or size >= len(self.y):
            return self
        return self.rows(np.sort(fixed_sample(len(self.y), size)))


def make_problem(X: Any, y: Any, groups: Any = None) -> Problem:
    frame, target = numeric_input(X, y)
    labels = np.arange(len(target)) if groups is None else group_labels(groups, len(target))
    if labels.max() < 1:
        raise MatsimError(
            "All rows are one composition or group, so none can be left out. Add other rows."
        )
    if is_constant(target):
        raise constant_target(target[0])
    frame = frame.rename(columns=str)
    first, descriptor_of = _distinct(frame.to_numpy())
    names = pd.Series([f"Row {row}" for row in frame.index])
    return Problem(
        frame.iloc[:, first], pd.Series(target, name="y"), names, labels, (*frame,), descriptor_of
    )


def table_problem(dataset: Dataset) -> Problem:
    """Rows of one composition are left out together."""
    problem = make_problem(dataset.descriptors, dataset.y, dataset.composition_id)
    return replace(
        problem,
        X=problem.X.set_axis(dataset.ids),
        y=pd.Series(dataset.y, dataset.ids, name=dataset.label),
        names=pd.Series(dataset.names, dataset.ids),
    )


def correlations(X: np.ndarray) -> np.ndarray:
    """Pearson's r of each pair of columns; 0 for a constant one."""
    Z = standardised(X)
    return np.asarray(np.clip(Z.T @ Z / len(Z), -1, 1))


def _distinct(X: np.ndarray) -> tuple[list[int], tuple[int, ...]]:
    twins = np.abs(correlations(X)) > 1 - _TWINS
    first: list[int] = []
    descriptor_of = []
    for column, own in enumerate(twins):
        if own[column] and not own[first].any():
            first.append(column)
        descriptor_of.append(int(own[first].argmax()) if own[column] else CONSTANT)
    if not first:
        raise MatsimError("Every descriptor is constant. Add one that varies between the rows.")
    if len(first) > MAX_SEARCH_DESCRIPTORS:
        raise MatsimError(
            f"There are {len(first):,} different descriptors, and a search takes up to "
            f"{MAX_SEARCH_DESCRIPTORS}. Leave some out."
        )
    return first, tuple(descriptor_of)
