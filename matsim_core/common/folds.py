"""Cross-validation folds that keep repeats together, and the scores on them."""

from dataclasses import dataclass

import numpy as np


def grouped_folds(groups: np.ndarray, count: int, seed: int = 0) -> np.ndarray:
    """Each row's fold. Rows of one group share a fold, or a repeat would give the answer away."""
    distinct, group = np.unique(groups, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(distinct))[group] % count


@dataclass(frozen=True)
class Parity:
    """Predictions for rows that the model has not seen."""

    rows: np.ndarray
    observed: np.ndarray
    predicted: np.ndarray

    @classmethod
    def of_all_rows(cls, observed: np.ndarray, predicted: np.ndarray) -> "Parity":
        return cls(np.arange(len(observed)), observed, predicted)

    @property
    def mae(self) -> float:
        return float(np.abs(self.predicted - self.observed).mean())

    @property
    def r2(self) -> float:
        """NaN if the observed values are all equal."""
        spread = self.observed.var()
        error = ((self.predicted - self.observed) ** 2).mean()
        return float(1 - error / spread) if np.ptp(self.observed) > 0 else np.nan
