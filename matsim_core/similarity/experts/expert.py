"""One mechanism's model: Gaussian processes and extra trees, blended by their left-out errors."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from matsim_core.common.folds import grouped_folds
from matsim_core.common.threads import ordered_map
from matsim_core.similarity.experts.forest import Forest, grow_forest
from matsim_core.similarity.experts.process import Process, fit_matern, train

# Each kernel is fitted without a third of the rows, whose errors are then honest.
_KERNELS = 3
# In units of the whole target's spread. A mechanism of exact zeros still needs some width.
_LEAST_SPREAD = 1e-3


@dataclass(frozen=True)
class Expert:
    processes: tuple[Process, ...]
    forest: Forest | None
    tree_share: float
    doubt_weights: np.ndarray
    level: float  # the mean and the spread of its rows' target
    spread: float

    def predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The centre and the scale of a logistic distribution."""
        mean = np.mean([process.mean(X) for process in self.processes], axis=0)
        # Variances cost the most, and the processes' are much alike.
        variance = self.processes[0].variance(X)
        return self.blend(mean, variance, *(self.forest.predict(X) if self.forest else (mean, 0)))

    def blend(
        self, mean: np.ndarray, variance: np.ndarray, trees: np.ndarray, scatter: np.ndarray | float
    ) -> tuple[np.ndarray, np.ndarray]:
        centre = mean + self.tree_share * (trees - mean)
        scale = np.sqrt(_doubts(mean, variance, trees, scatter) @ self.doubt_weights)
        return self.level + self.spread * centre, np.maximum(
            self.spread * scale, _LEAST_SPREAD / 10
        )


def _doubts(
    mean: np.ndarray, variance: np.ndarray, trees: np.ndarray, scatter: np.ndarray | float
) -> np.ndarray:
    """Signs of a large error. An expert's squared scale is a weighted sum of them."""
    return np.column_stack(np.broadcast_arrays(1.0, variance, scatter, (mean - trees) ** 2))


def fit_expert(
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    blocks: np.ndarray,
    own: np.ndarray,
    *,
    plain: bool,
    seed: int,
) -> tuple[Expert, np.ndarray, np.ndarray]:
    """An expert on the rows `own`, and its centre and scale for every row without its group.

    A `plain` one is the paper's: one Gaussian process.
    """
    level, spread = float(y[own].mean()), max(float(y[own].std()), _LEAST_SPREAD)
    y = (y - level) / spread
    count = 1 if plain else _KERNELS
    folds = grouped_folds(groups, count, seed)
    mean, variance = np.empty(len(y)), np.empty(len(y))

    def fit_process(fold: int) -> Process:
        rows, wanted = own[folds[own] != fold], np.flatnonzero(folds == fold)
        rows = rows if len(rows) else own
        kernel = fit_matern(X[rows], y[rows], groups[rows], blocks, not plain, seed + fold)
        process, mean[wanted], variance[wanted] = train(
            kernel, X, y, groups, own, wanted, seed + fold
        )
        return process

    processes = tuple(ordered_map(fit_process, range(count)))
    forest, trees, scatter = (None, mean, 0.0) if plain else grow_forest(X, y, groups, own, seed)
    shares = np.linspace(0, 1, 21)
    errors = (mean - y)[own] + shares[:, None] * (trees - mean)[own]
    # Repeats are one piece of evidence, and few pieces say little: lean towards an even blend.
    evidence = 1 / np.bincount(groups[own])[groups[own]]
    loss = evidence.sum() * np.log(np.abs(errors) @ evidence + 1e-12) + 4 * (shares - 0.5) ** 2
    best = int(loss.argmin())
    doubts = _doubts(mean, variance, trees, scatter)[own]
    weights = _weigh_doubts(doubts, errors[best], evidence)
    expert = Expert(processes, forest, float(shares[best]), weights, level, spread)
    return expert, *expert.blend(mean, variance, trees, scatter)


def _weigh_doubts(doubts: np.ndarray, errors: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """By the logistic likelihood of the errors, from equal parts."""
    typical = max(float(np.abs(errors).mean()) / np.log(4), 1e-6)
    start = np.log(typical**2 / doubts.shape[1] / np.maximum(doubts.mean(axis=0), 1e-6))

    def cost(logs: np.ndarray) -> float:
        scale = np.sqrt(doubts @ np.exp(logs))
        z = errors / scale
        misfit = np.log(scale) + 2 * np.logaddexp(z / 2, -z / 2)
        return float(misfit @ evidence + 0.25 * ((logs - start) ** 2).sum())

    return np.exp(minimize(cost, start, bounds=[(log - 12, log + 6) for log in start]).x)
