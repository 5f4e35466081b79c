"""The known rows, and the numbers that the experts see of any alloy."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from matsim_core.alloys.dataset import Dataset
from matsim_core.alloys.rows import Alloys, Describer
from matsim_core.common.scaling import scaling
from matsim_core.tables.units import ZERO_CELSIUS

# Far enough for any kernel to have died away, and small enough for a tree's single precision.
_FARTHEST = 1e6
_MOST_BLOCKS = 16


@dataclass(frozen=True)
class Training:
    alloys: Alloys
    y: np.ndarray
    describer: Describer
    floor: float | None = None  # the least possible target; None is 0 if no value is negative
    labels: np.ndarray | None = None  # equal for repeats, where no composition tells them

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        floor, alloys, labels = None, Alloys.of(dataset), None
        if dataset.logarithm_of:
            floor = -np.inf
        elif dataset.unit == "°C":
            floor = min(-ZERO_CELSIUS, float(dataset.y.min()))
        if dataset.descriptor_set == "own":  # the user has set the composition aside
            alloys = replace(alloys, fractions=alloys.fractions[[]])
            labels = pd.factorize(dataset.composition_id)[0]
        describer = Describer.of(alloys, dataset.descriptor_set, dataset.conditions, dataset.volume)
        return cls(alloys, dataset.y, describer, floor, labels)

    def rows(self, rows: np.ndarray) -> Self:
        labels = None if self.labels is None else self.labels[rows]
        return self._with(self.alloys.rows(rows), self.y[rows], labels)

    def plus(self, alloy: Alloys, y: float) -> Self:
        labels = None if self.labels is None else np.r_[self.labels, self.labels.max() + 1]
        return self._with(Alloys.join([self.alloys, alloy]), np.r_[self.y, y], labels)

    def _with(self, alloys: Alloys, y: np.ndarray, labels: np.ndarray | None) -> Self:
        """What is known of elements and categories comes from these rows alone."""
        old = self.describer
        describer = Describer.of(alloys, old.kind, old.columns, old.volume)
        return replace(self, alloys=alloys, y=y, describer=describer, labels=labels)

    @property
    def groups(self) -> np.ndarray:
        """0, 1, 2… for each composition; if there are hardly any, for each different row."""
        if self.labels is not None:
            return np.asarray(pd.factorize(self.labels)[0])
        fractions = self.describer.fractions(self.alloys).round(6)
        whole = pd.concat([fractions, self.describer.conditions(self.alloys)], axis=1)
        frame = fractions if fractions.shape[1] and len(fractions.drop_duplicates()) > 4 else whole
        return np.asarray(pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0])


@dataclass(frozen=True)
class Features:
    """The descriptors, then the roots of the atomic fractions: the first percent does the most."""

    describer: Describer
    blocks: np.ndarray
    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, training: Training) -> Self:
        describer = training.describer
        descriptors, roots = describer.describe(training.alloys), _roots(describer, training.alloys)
        mean, scale = scaling(np.c_[descriptors.frame.fillna(descriptors.frame.mean()), roots])
        count = len(descriptors.blocks)
        scale[:count] = np.hypot(scale[:count], _one_percent(training, descriptors.matrix))
        blocks = np.array(descriptors.blocks)
        if blocks.max() >= _MOST_BLOCKS:  # so many free lengths would fit noise
            blocks = np.where(np.bincount(blocks)[blocks] == 1, -1, blocks)
        blocks = np.unique(np.r_[blocks, np.full(roots.shape[1], np.inf)], return_inverse=True)[1]
        if roots.size and (spread := np.sqrt(roots.var(axis=0).mean())) > 1e-9:
            scale[-roots.shape[1] :] = spread  # one for all, or a rare element would loom large
        return cls(describer, blocks, mean, scale * np.sqrt(np.bincount(blocks)[blocks]))

    def __call__(self, alloys: Alloys) -> np.ndarray:
        raw = np.c_[self.describer.describe(alloys).matrix, _roots(self.describer, alloys)]
        return np.clip(np.nan_to_num((raw - self.mean) / self.scale), -_FARTHEST, _FARTHEST)

    def present(self, alloys: Alloys) -> np.ndarray:
        return _roots(self.describer, alloys) > 1e-6


def _one_percent(training: Training, matrix: np.ndarray) -> np.ndarray:
    """How far 1 at.% of a known element moves each descriptor.

    One that varies only through a trace would otherwise make a little more of it look far away.
    """
    describer, rows = training.describer, np.arange(min(len(matrix), 50))
    some = training.alloys.rows(rows)
    if not describer.elements:
        return np.zeros(matrix.shape[1])
    count = len(describer.elements)
    some = some.rows(np.tile(rows, count))
    doped = 0.99 * describer.fractions(some) + 0.01 * np.eye(count).repeat(len(rows), axis=0)
    moved = describer.describe(replace(some, fractions=doped)).matrix
    changes = np.nan_to_num(moved.reshape(count, len(rows), -1) - matrix[rows])
    return np.asarray(np.sqrt((changes**2).mean(axis=1)).max(axis=0))


def _roots(describer: Describer, alloys: Alloys) -> np.ndarray:
    """The last column stands for all elements that no known alloy holds."""
    if describer.kind == "own":
        return np.empty((len(alloys), 0))
    fractions = describer.fractions(alloys).to_numpy()
    return np.sqrt(np.c_[fractions, np.maximum(1 - fractions.sum(axis=1), 0).round(12)])
