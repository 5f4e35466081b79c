"""Sources of evidence: functions fitted to random reference subsets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal

import numpy as np

from matsim_core.common.errors import MatsimError, constant_target
from matsim_core.common.gaussian_process import choose_kernel
from matsim_core.common.kernel import Kernel, kernel_basis
from matsim_core.common.limits import MAX_DRAWS, MAX_SIMILARITY_ROWS, MIN_REFERENCE_ROWS
from matsim_core.common.scaling import is_constant, scaling
from matsim_core.common.threads import ordered_map, single_threaded_blas
from matsim_core.similarity.hyperparameters import MAX_COMPONENTS, mixture_kernels
from matsim_core.similarity.mixture import evaluate, fit_mixture
from matsim_core.similarity.starts import Start

SourceKind = Literal["mixture", "gp"]
DEFAULT_RATIO: dict[str, float] = {"mixture": 0.7, "gp": 0.3}
DEFAULT_DRAWS = 200
# With fewer distinct descriptor rows, holding repeats out together would leave nothing to fit.
_MIN_DISTINCT = 20


@dataclass(frozen=True)
class Sources:
    """Fitted functions, in the target's units. Nothing here depends on α."""

    y: np.ndarray
    held_out: np.ndarray  # draw × row: outside the draw's reference subset
    draw: np.ndarray  # source: its draw, in rising order
    prediction: np.ndarray  # source × row: ŷ
    sigma: np.ndarray  # source × row: σ, the fitted noise included
    mean_sigma: np.ndarray  # source: σ̄

    @property
    def n_draws(self) -> int:
        return len(self.held_out)

    def draws(self, start: int, stop: int) -> "Sources":
        """The sources of some consecutive draws."""
        own = slice(*np.searchsorted(self.draw, [start, stop]))
        return Sources(
            self.y,
            self.held_out[start:stop],
            self.draw[own] - start,
            self.prediction[own],
            self.sigma[own],
            self.mean_sigma[own],
        )

    @staticmethod
    def join(parts: Sequence["Sources"]) -> "Sources":
        offsets = np.cumsum([0, *(part.n_draws for part in parts)])
        return Sources(
            parts[0].y,
            np.concatenate([part.held_out for part in parts]),
            np.concatenate([part.draw + offsets[i] for i, part in enumerate(parts)]),
            np.concatenate([part.prediction for part in parts]),
            np.concatenate([part.sigma for part in parts]),
            np.concatenate([part.mean_sigma for part in parts]),
        )


def check_settings(
    X: np.ndarray, y: np.ndarray, source: str, sampling_ratio: float | None, n_draws: int
) -> float:
    """Refuse what eRSM cannot run on, and return the sampling ratio to use."""
    if source not in DEFAULT_RATIO:
        raise MatsimError(f"source is {source!r}. Use 'mixture' or 'gp'.")
    ratio = DEFAULT_RATIO[source] if sampling_ratio is None else sampling_ratio
    if not (isinstance(ratio, Real) and 0 < ratio < 1):
        raise MatsimError(f"sampling_ratio is {ratio!r}. Use a number between 0 and 1.")
    if not (isinstance(n_draws, Integral) and 1 <= n_draws <= MAX_DRAWS):
        raise MatsimError(f"n_draws is {n_draws!r}. Use a whole number from 1 to {MAX_DRAWS:,}.")
    rows = len(y)
    if rows > MAX_SIMILARITY_ROWS:
        raise MatsimError(
            f"The table has {rows:,} rows, and eRSM compares at most {MAX_SIMILARITY_ROWS:,}. "
            "Filter the rows, merge repeats or take a random sample."
        )
    reference = round(ratio * rows)
    if reference < MIN_REFERENCE_ROWS or rows - reference < 2:
        change = "raise" if reference < MIN_REFERENCE_ROWS else "lower"
        remedy = f", or {change} the sampling ratio" if rows >= MIN_REFERENCE_ROWS + 2 else ""
        raise MatsimError(
            f"Too few rows: at a sampling ratio of {ratio:g}, {rows} rows give {reference} to fit "
            f"and {rows - reference} to judge, and eRSM needs {MIN_REFERENCE_ROWS} and 2. "
            f"Add rows{remedy}."
        )
    if is_constant(y):
        raise constant_target(y[0])
    if is_constant(X):
        raise MatsimError(
            "Every row has the same descriptors. Add a column that tells the rows apart."
        )
    return float(ratio)


class SourceFitter:
    """Fits the sources of any draw of one table. Building it chooses the shared kernels."""

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        source: SourceKind = "mixture",
        *,
        blocks: Sequence[int] | None = None,
        n_components: int | None = None,
        kernels: Sequence[Kernel] | None = None,
    ) -> None:
        if n_components not in (None, *range(1, MAX_COMPONENTS + 1)):
            raise MatsimError(
                f"n_components is {n_components!r}. Use None, or 1 to {MAX_COMPONENTS}."
            )
        x_mean, x_scale = scaling(X)
        varied = np.isfinite(x_scale)
        self.X = ((X - x_mean) / x_scale)[:, varied]
        labels = np.arange(len(varied)) if blocks is None else np.asarray(blocks)
        blocks = tuple(np.unique(labels[varied], return_inverse=True)[1].tolist())
        self.y, self.source = y, source
        self._y_mean, self._y_scale = scaling(y)
        self.standard_y = (y - self._y_mean) / self._y_scale
        with single_threaded_blas():
            if kernels is None and source == "gp":
                kernels = [choose_kernel(self.X, self.standard_y, blocks)]
            self.kernels = tuple(
                kernels or mixture_kernels(self.X, self.standard_y, blocks, n_components)
            )
        self.bases = list(ordered_map(lambda kernel: kernel_basis(self.X, kernel), self.kernels))
        # A source that has seen a repeat of a row has as good as seen the row.
        self._units = np.unique(self.X.round(9), axis=0, return_inverse=True)[1]
        if self._units.max() + 1 < _MIN_DISTINCT:
            self._units = np.arange(len(y))

    def reference_rows(self, ratio: float, rng: np.random.Generator) -> np.ndarray:
        """A reference subset, in random order."""
        count = self._units.max() + 1
        rank = rng.permutation(count)[self._units]
        size = np.clip(round(ratio * count), MIN_REFERENCE_ROWS, count - 2)
        return rng.permutation(np.flatnonzero(rank < size))

    def fit_draws(self, ratio: float, seed: int, numbers: range) -> Iterator[Sources]:
        """The sources of each draw in turn. A draw depends only on the seed and its number."""
        return ordered_map(
            lambda number: self.fit_draw(ratio, np.random.default_rng([seed, number])), numbers
        )

    def fit_draw(self, ratio: float, rng: np.random.Generator) -> Sources:
        reference = self.reference_rows(ratio, rng)
        y = self.standard_y[reference]
        noise = np.array([kernel.noise for kernel in self.kernels])
        if self.source == "gp":
            fitted = evaluate(self.bases, reference, y, Start(np.ones((1, len(y))), noise))
        else:
            fitted = fit_mixture(self.bases, reference, y, noise, rng)
        # A component that ended up with next to no rows is no function to judge by.
        owned = fitted.responsibility.sum(axis=1)
        alive = owned >= min(MIN_REFERENCE_ROWS, owned.max())
        prediction = fitted.mean[alive] * self._y_scale + self._y_mean
        sigma = np.sqrt(fitted.variance[alive]) * self._y_scale
        weights = fitted.responsibility[alive] + 1e-12
        mean_sigma = np.average(sigma[:, reference], axis=1, weights=weights)
        held_out = np.ones((1, len(self.y)), bool)
        held_out[0, reference] = False
        return Sources(self.y, held_out, np.zeros(len(sigma), int), prediction, sigma, mean_sigma)
