"""The score of a subset: its best leave-out R² over a grid of kernel settings."""

import time
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from matsim_core.common.errors import MatsimError
from matsim_core.common.limits import MAX_SEARCH_ROWS
from matsim_core.common.scaling import standardised
from matsim_core.relevance.kernel_ridge import least_errors
from matsim_core.relevance.masks import flags
from matsim_core.relevance.problem import Problem, make_problem

GAMMAS = (0.03, 0.1, 0.3, 1.0, 3.0)
RIDGES = (1e-4, 1e-3, 1e-2, 0.1)
# Rounding errors grow as 1 / ridge, and below this they would show in a score.
_LEAST_RIDGE = 1e-8


@dataclass(frozen=True)
class Grid:
    """The kernel is exp(−γ‖Δx‖² / subset size). A setting is one γ with one ridge λ."""

    gammas: tuple[float, ...] = GAMMAS
    ridges: tuple[float, ...] = RIDGES

    def __post_init__(self) -> None:
        if not self.gammas or not all(1e-12 <= gamma <= 1e12 for gamma in self.gammas):
            raise MatsimError(f"gammas is {self.gammas}. Give numbers from 1e-12 to 1e12.")
        if not self.ridges or not all(_LEAST_RIDGE <= ridge <= 1e12 for ridge in self.ridges):
            raise MatsimError(
                f"ridges is {self.ridges}. Give numbers from {_LEAST_RIDGE:g} to 1e12: with a "
                "smaller ridge, rows that are alike make the kernel singular."
            )

    @classmethod
    def of(cls, gammas: Any, ridges: Any) -> Self:
        try:
            values = [tuple(np.ravel(own).astype(float).tolist()) for own in (gammas, ridges)]
        except (TypeError, ValueError):
            raise MatsimError("gammas and ridges must be numbers. Check both.") from None
        return cls(*values)

    @property
    def size(self) -> int:
        return len(self.gammas) * len(self.ridges)

    def only(self, setting: int) -> "Grid":
        gamma, ridge = divmod(setting, len(self.ridges))
        return Grid((self.gammas[gamma],), (self.ridges[ridge],))


@dataclass(frozen=True)
class Samples:
    """Standardised rows, sorted by group. Equal rows of a group are one, with their mean y."""

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray  # how many rows each stands for
    starts: np.ndarray  # of the groups, and their end
    scatter: float  # the sum of squares about those means, which no model removes
    place: np.ndarray  # of each of the problem's rows

    @classmethod
    def of(cls, problem: Problem) -> Self:
        if len(problem.y) > MAX_SEARCH_ROWS:
            raise MatsimError(
                f"The table has {len(problem.y):,} rows, and a search takes up to "
                f"{MAX_SEARCH_ROWS:,}. Search on a sample of them, or filter the table."
            )
        X, y = standardised(problem.X.to_numpy(float)), standardised(problem.y.to_numpy(float))
        rows, place, weights = np.unique(
            np.c_[problem.groups, X], axis=0, return_inverse=True, return_counts=True
        )
        means = np.bincount(place, y) / weights
        starts = np.flatnonzero(np.diff(rows[:, 0], prepend=-np.inf, append=np.inf))
        scatter = float(((y - means[place]) ** 2).sum())
        return cls(rows[:, 1:].copy(), means, weights.astype(float), starts, scatter, place)

    @property
    def count(self) -> int:
        return self.X.shape[1]

    def score(self, packed: np.ndarray, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
        """Each packed subset's R², and the setting that gave it."""
        errors, settings, _ = self._solve(packed, grid)
        return 1 - (errors + self.scatter) / len(self.place), settings

    def left_out(self, packed: np.ndarray, setting: Grid) -> np.ndarray:
        """One subset's standardised prediction of each of the problem's rows, made without it."""
        return np.asarray((self.y - self._solve(packed, setting)[2])[self.place])

    def _solve(self, packed: np.ndarray, grid: Grid) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        # Fresh arrays: for a read-only one, as Dask delivers them, numba would compile again.
        X, y, weights, starts = map(np.array, (self.X, self.y, self.weights, self.starts))
        settings = np.array(grid.gammas, float), np.array(grid.ridges, float)
        found = least_errors(X, y, weights, starts, flags(packed, self.count), *settings)
        if not np.isfinite(found[0]).all():
            raise MatsimError("The kernel is singular, as rows are alike. Use larger ridges.")
        return found


def subset_cost(rows: int, grid: Grid) -> float:
    """Seconds of one core for a subset, on the machine of the benchmarks.

    Plans and batches are sized by this, not by a clock, so that they are the same everywhere.
    """
    factor = 1.2e-6 + 2.5e-10 * rows**2 + 1.6e-11 * rows**3 * (1 + rows / 7_000)
    return grid.size * factor + len(grid.gammas) * 1.2e-9 * rows**2


@cache
def pace() -> float:
    """This machine's seconds for each of `subset_cost`'s."""
    rng, grid = np.random.default_rng(0), Grid()
    samples = Samples.of(make_problem(rng.normal(size=(100, 12)), rng.normal(size=100)))
    packed = np.full((100, 1), 2**12 - 1, "<u4")
    samples.score(packed[:1], grid)  # it may have to compile
    start = time.thread_time()
    samples.score(packed, grid)
    return (time.thread_time() - start) / (len(packed) * subset_cost(100, grid))
