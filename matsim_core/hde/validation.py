"""Cross-validation of the whole search, which chooses the generation."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from matsim_core.alloys.products import Name
from matsim_core.common.errors import MatsimError
from matsim_core.common.folds import Parity, grouped_folds
from matsim_core.common.threads import ordered_map
from matsim_core.hde.search import NothingToFitError, Plan, grow
from matsim_core.hde.terms import Domains

FOLDS = 4
MAX_GENERATIONS = 40
MIN_DISTINCT_ROWS = 6
# A longer equation must leave this share less unexplained to be worth its terms.
_WORTH = 0.01


@dataclass(frozen=True)
class Validation:
    y: np.ndarray
    folds: np.ndarray
    predicted: np.ndarray  # generation × row, each from the folds that the row is not in
    chosen: tuple[tuple[Name, ...], ...]  # fold × generation: the descriptor

    def parity(self, generation: int) -> Parity:
        return Parity.of_all_rows(self.y, self.predicted[generation - 1])

    @property
    def r2(self) -> np.ndarray:
        return np.array([self.parity(g + 1).r2 for g in range(len(self.predicted))])

    @property
    def best(self) -> int:
        """The shortest equation that predicts about as well as any."""
        unexplained = 1 - self.r2
        return int((unexplained <= (1 + _WORTH) * unexplained.min() + 1e-9).argmax()) + 1

    @property
    def overfits_from(self) -> int | None:
        """The first generation from which every one predicts clearly worse than the best."""
        unexplained = 1 - self.r2
        last_good = int(np.flatnonzero(unexplained <= 1.05 * unexplained.min() + 1e-9)[-1]) + 1
        return last_good + 1 if last_good < len(unexplained) else None


def generation_limit(rows: int) -> int:
    """Each term has two numbers to fit, and a fold has three quarters of the rows."""
    return int(np.clip(rows // 5, 1, MAX_GENERATIONS))


def cross_validate(
    X: pd.DataFrame, y: np.ndarray, groups: np.ndarray, plan: Plan, seed: int = 0
) -> Validation:
    """The whole search is repeated in each fold. Rows of one group share a fold."""
    if len(np.unique(groups)) < MIN_DISTINCT_ROWS:
        raise MatsimError(
            f"Cross-validation needs {MIN_DISTINCT_ROWS} different rows. Add rows; in Python, you "
            "can also give the number of generations."
        )
    matrix, limit = X.to_numpy(float), generation_limit(len(y))
    folds, domains = grouped_folds(groups, FOLDS, seed), Domains.of(matrix)
    predicted, reach = np.empty((limit, len(y))), 1e3 * np.ptp(y)

    def search(fold: int) -> tuple[Name, ...]:
        train, test = folds != fold, folds == fold
        predicted[:, test], chosen = y[train].mean(), []
        if np.ptp(y[train]) == 0:
            return ()
        # A descriptor may vary only through this fold's own rows. The mean then stands.
        with suppress(NothingToFitError):
            held_out = X[test]
            for g, found in enumerate(
                islice(grow(matrix[train], y[train], list(X), plan, domains), limit)
            ):
                # A wild extrapolation counts as a very large miss, which can still be squared.
                values = np.nan_to_num(found.equation.values(held_out), nan=np.inf)
                predicted[g:, test] = np.clip(values, y.min() - reach, y.max() + reach)
                chosen.append(found.descriptor)
        return tuple(chosen)

    return Validation(y, folds, predicted, tuple(ordered_map(search, range(FOLDS))))
