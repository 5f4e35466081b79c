"""From sources to masses: Eq. 1–10 of the paper. This is the only step that α enters."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal

import numpy as np
from numba import njit
from scipy.special import erfc

from matsim_core.common.errors import MatsimError
from matsim_core.common.threads import ordered_map
from matsim_core.similarity.sources import Sources

Combine = Literal["averaged", "plain"]
DEFAULT_ALPHA = 2.0
DEFAULT_WEIGHT = 15.0
# Each factor exceeds ½, so a product of this many cannot underflow.
_SOURCES_PER_PRODUCT = 1000
_BLOCK = 250


@dataclass(frozen=True)
class Rule:
    """How evidence is judged and combined."""

    alpha: float = DEFAULT_ALPHA
    combine: Combine = "averaged"
    evidence_weight: float = DEFAULT_WEIGHT

    def __post_init__(self) -> None:
        for name in ("alpha", "evidence_weight"):
            value = getattr(self, name)
            if not (isinstance(value, Real) and 0 < float(value) < np.inf):
                raise MatsimError(f"{name} is {value!r}. Use a number above 0.")
        if self.combine not in ("averaged", "plain"):
            raise MatsimError(f"combine is {self.combine!r}. Use 'averaged' or 'plain'.")


@dataclass(frozen=True)
class Masses:
    """Belief that two rows are similar, and that they are dissimilar."""

    similar: np.ndarray
    dissimilar: np.ndarray

    @property
    def unknown(self) -> np.ndarray:
        return np.maximum(1 - self.similar - self.dissimilar, 0.0)


def likelihood(sources: Sources, alpha: float, rows: np.ndarray) -> np.ndarray:
    """p of Eq. 1 (source × row): could this source have produced the row's target?"""
    deviation = np.abs(sources.y[rows] - sources.prediction[:, rows])
    excess = np.maximum(deviation - 3 * sources.mean_sigma[:, None], 0.0)
    return erfc(excess / (np.sqrt(2) * alpha * sources.sigma[:, rows]))


def reliability(sources: Sources, rows: np.ndarray) -> np.ndarray:
    """u (source × row), where 1/γᵢⱼ = uᵢ uⱼ. It is 0 on the source's own reference rows."""
    mean_sigma = sources.mean_sigma[:, None]
    overall = np.sqrt(np.exp(mean_sigma / np.ptp(sources.y)) + 1)
    judged = sources.held_out[:, rows][sources.draw]
    return judged / (overall * (sources.sigma[:, rows] / mean_sigma + 1))


def combine_evidence(
    sources: Sources, rule: Rule, rows: np.ndarray | None = None, columns: np.ndarray | None = None
) -> Masses:
    """Masses between `rows` (all by default) and `columns` (the same rows by default)."""
    rows = np.arange(len(sources.y)) if rows is None else rows
    symmetric = columns is None
    across = _blocks(sources, rule.alpha, rows)
    down = across if columns is None else _blocks(sources, rule.alpha, columns)
    masses = Masses(*np.empty((2, len(rows), len(rows if columns is None else columns))))

    def fill(pair: tuple["_Block", "_Block"]) -> None:
        one, other = pair
        for matrix, tile in zip(
            (masses.similar, masses.dissimilar), _tile(one, other, rule), strict=True
        ):
            matrix[one.place, other.place] = tile
            if symmetric:
                matrix[other.place, one.place] = (tile.T + tile) / 2 if one is other else tile.T

    tiles = [(a, b) for i, a in enumerate(across) for b in down[i if symmetric else 0 :]]
    for _ in ordered_map(fill, tiles):
        pass
    return masses


@dataclass(frozen=True)
class _Block:
    """What the sources say of some rows; small enough to stay in the processor's cache."""

    place: slice
    rows: np.ndarray
    fits: np.ndarray  # u p
    misses: np.ndarray  # u (1 − p)
    held_out: np.ndarray


def _blocks(sources: Sources, alpha: float, rows: np.ndarray) -> list[_Block]:
    def block(start: int) -> _Block:
        place = slice(start, start + _BLOCK)
        own = rows[place]
        p, u = likelihood(sources, alpha, own), reliability(sources, own)
        # Tiny factors change nothing, and their denormal products are slow.
        fits, misses = (np.ascontiguousarray((u * q).round(15)) for q in (p, 1 - p))
        return _Block(place, own, fits, misses, sources.held_out[:, own].astype(np.float32))

    return list(ordered_map(block, range(0, len(rows), _BLOCK)))


def _tile(one: _Block, other: _Block, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
    """Dempster's rule on two hypotheses (Eq. 9, 10), as three products over the sources."""
    logs = np.zeros((3, len(one.rows), len(other.rows)))
    for start in range(0, len(one.fits), _SOURCES_PER_PRODUCT):
        some = slice(start, start + _SOURCES_PER_PRODUCT)
        products = np.ones_like(logs)
        _multiply(one.fits[some], one.misses[some], other.fits[some], other.misses[some], products)
        logs += np.log(products)
    if rule.combine == "averaged":
        logs *= rule.evidence_weight / np.maximum(one.held_out.T @ other.held_out, 1, dtype=float)
    not_dissimilar, not_similar, unknown = np.exp(logs - logs[:2].max(axis=0))
    similar, dissimilar = (np.maximum(x - unknown, 0.0) for x in (not_dissimilar, not_similar))
    total = similar + dissimilar + unknown
    itself = one.rows[:, None] == other.rows
    return np.where(itself, 1.0, similar / total), np.where(itself, 0.0, dissimilar / total)


@njit(nogil=True, cache=True)
def _multiply(
    fits_i: np.ndarray,
    misses_i: np.ndarray,
    fits_j: np.ndarray,
    misses_j: np.ndarray,
    products: np.ndarray,
) -> None:
    for i in range(fits_i.shape[1]):
        not_dissimilar, not_similar, unknown = products[0, i], products[1, i], products[2, i]
        for source in range(fits_i.shape[0]):
            fit, miss = fits_i[source, i], misses_i[source, i]
            if fit + miss == 0:
                continue
            fits, misses = fits_j[source], misses_j[source]
            for j in range(fits.shape[0]):
                similar = fit * fits[j]  # Eq. 6
                dissimilar = fit * misses[j] + miss * fits[j]  # Eq. 7
                not_dissimilar[j] *= 1 - dissimilar
                not_similar[j] *= 1 - similar
                unknown[j] *= 1 - similar - dissimilar  # Eq. 8
