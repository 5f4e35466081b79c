"""The paper's checks on the groups. Each prediction is for rows that its model has not seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from matsim_core.alloys.dataset import Dataset
from matsim_core.common.errors import MatsimError
from matsim_core.common.folds import Parity, grouped_folds
from matsim_core.common.gaussian_process import fit_and_predict
from matsim_core.common.threads import ordered_map
from matsim_core.similarity.groups import UNASSIGNED, Grouping

FOLDS = 5
MIN_COMPOSITIONS = 8


@dataclass(frozen=True)
class ParityGrid:
    """`cells[a][b]` is the group `labels[b]`, predicted by a model of the group `labels[a]`."""

    labels: tuple[int, ...]
    cells: tuple[tuple[Parity, ...], ...]


def parity_grid(dataset: Dataset, grouping: Grouping) -> ParityGrid:
    """Train on one group and predict each (Fig. 3b, 5b), all on the same folds."""
    rows = {label: grouping.labels == label for label in grouping.categories if label != UNASSIGNED}
    rows = {label: own for label, own in rows.items() if _enough(dataset.composition_id[own])}
    if not rows:
        raise MatsimError(
            f"No group has the {MIN_COMPOSITIONS} different rows that a model needs. Add rows."
        )
    everything = np.ones(len(dataset.y), bool)
    predictions = [_cross_predict(dataset, own, everything) for own in rows.values()]
    cells = tuple(tuple(_parity(dataset, own, p) for own in rows.values()) for p in predictions)
    return ParityGrid(tuple(rows), cells)


@dataclass(frozen=True)
class ElementHoldOut:
    element: str
    others: Parity  # alloys without the element, cross-validated among themselves
    unseen: Parity  # alloys with it, from a model that has seen none of them
    seen: Parity  # alloys with it, from a model that has seen other alloys with it


def hold_out_element(dataset: Dataset, element: str) -> ElementHoldOut:
    """Hold out every alloy with this element, and predict it (Fig. 2)."""
    holds = rows_to_hold_out(dataset.fractions, dataset.composition_id, element)
    everything = np.ones_like(holds)
    without = _cross_predict(dataset, ~holds, everything)
    seen = _cross_predict(dataset, everything, holds)
    return ElementHoldOut(
        element,
        others=_parity(dataset, ~holds, without),
        unseen=_parity(dataset, holds, without),
        seen=_parity(dataset, holds, seen),
    )


def rows_to_hold_out(fractions: pd.DataFrame, groups: np.ndarray, element: str) -> np.ndarray:
    """Flags for the alloys with this element. The others must be enough to learn from."""
    holds = (fractions.filter([element]) > 0).any(axis=1).to_numpy()
    if not holds.any() or not _enough(groups[~holds]):
        raise MatsimError(
            f"{holds.sum():,} of {len(holds):,} alloys hold {element}. Choose an element that "
            f"some alloys hold, and at least {MIN_COMPOSITIONS} different ones don't."
        )
    return holds


def _enough(groups: np.ndarray) -> bool:
    return len(np.unique(groups)) >= MIN_COMPOSITIONS


def _parity(dataset: Dataset, rows: np.ndarray, predicted: np.ndarray) -> Parity:
    return Parity(np.flatnonzero(rows), dataset.y[rows], predicted[rows])


def _cross_predict(dataset: Dataset, training: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Predict each `wanted` row from the `training` rows outside its fold."""
    X, y, blocks = dataset.descriptors.matrix, dataset.y, dataset.descriptors.blocks
    folds = grouped_folds(dataset.composition_id, FOLDS)
    predicted = np.full(len(y), np.nan)

    def predict_fold(fold: int) -> None:
        train, test = training & (folds != fold), wanted & (folds == fold)
        if not train.any():
            raise MatsimError("There are too few different rows to cross-validate. Add rows.")
        if test.any():
            predicted[test] = fit_and_predict(X[train], y[train], X[test], blocks)

    list(ordered_map(predict_fold, range(FOLDS)))
    return predicted
