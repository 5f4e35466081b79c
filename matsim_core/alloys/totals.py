"""Which element columns add up like a composition."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from matsim_core.alloys.candidates import CERTAIN, Candidate, Source
from matsim_core.alloys.composition import on_one_scale

_TOLERANCE = 0.015
_SAMPLE_ROWS = 1_000
_LEAST_SHARE = 0.6
# Columns of less belief than this may be left out to make the sum, but only so many of them.
_SURE, _MOST_SUSPECTS = 4.0, 8
# What missing the total by all of it would cost, in units of belief: 1% outweighs a likely name.
_COST_OF_A_MISS = 300


@dataclass(frozen=True)
class Fit:
    total: float
    share: float  # of the rows that add up to it
    miss: float  # their mean relative distance from it


def sample_of(columns: list[Candidate]) -> np.ndarray:
    step = 1 + len(columns[0].amounts.values) // _SAMPLE_ROWS
    return on_one_scale(columns, slice(None, None, step))


def fit_total(amounts: np.ndarray, *, in_percent: bool) -> Fit:
    """The total that most rows add up to. Rows with a balance or an unknown amount say nothing."""
    sums = amounts.sum(axis=1)
    known = np.isfinite(sums) & (sums != 0)
    if not known.any():
        return Fit(100.0, 0.0, 1.0)
    amounts, sums = amounts[known], sums[known]
    typical = float(np.median(sums))
    if abs(typical - 100) <= 100 * _TOLERANCE or abs(typical - 1) <= _TOLERANCE:
        total, tolerance = (100.0 if typical > 2 else 1.0), _TOLERANCE
        if total == 1 and in_percent:  # a steel's additions may well come to 1%
            tolerance = 2e-3
    else:  # a formula unit is exact, and its amounts vary
        is_unit = not in_percent and 1 < typical < 100 and (np.ptp(amounts, axis=0) > 0).sum() > 1
        total, tolerance = max(typical, 1e-9), 1e-3 if is_unit else -1.0
    miss = np.abs(sums / total - 1)
    miss[(amounts < 0).any(axis=1)] = 1
    fitting = miss <= tolerance
    # The total is taken from one row, so a second that agrees with it may be chance.
    if total not in (1, 100) and not fitting.all() and fitting.sum() < 3:
        return Fit(total, 0.0, 1.0)
    return Fit(total, float(fitting.mean()), float(miss[fitting].mean()) if fitting.any() else 1.0)


def adding_up(source: Source, names: list[str]) -> tuple[list[str], float] | None:
    """The columns among these that add up, and their total. The others are properties."""
    beliefs = source.beliefs
    names = [name for name in names if beliefs[name] > -CERTAIN]
    if len(names) < 2:
        return None
    columns = [source.candidates[name] for name in names]
    amounts, in_percent = sample_of(columns), any(column.unit == "%" for column in columns)
    suspects = sorted((n for n in names if beliefs[n] < _SURE), key=beliefs.__getitem__)
    suspects = suspects[:_MOST_SUSPECTS]
    best, best_rank = None, (_LEAST_SHARE, False, -np.inf)
    for dropped in (d for count in range(len(suspects) + 1) for d in combinations(suspects, count)):
        kept = [name not in dropped for name in names]
        if sum(kept) < 2:
            continue
        fit = fit_total(amounts[:, kept], in_percent=in_percent)
        belief = -sum(beliefs[name] for name in dropped) - _COST_OF_A_MISS * fit.miss
        rank = (round(fit.share, 1), fit.total in (1, 100), belief)
        if rank > best_rank:
            best, best_rank = ([name for name in names if name not in dropped], fit.total), rank
        if fit.share == 1 and fit.total in (1, 100) and fit.miss < 1e-9:
            return [name for name in names if name not in dropped], fit.total
    return best
