"""Ranking candidates, trading two targets off, and choosing what to make next."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from matsim_core.alloys.coverage import OUTSIDE, SAME
from matsim_core.alloys.rows import Alloys
from matsim_core.common.errors import MatsimError
from matsim_core.common.forecast import Forecast
from matsim_core.common.kernel import squared_distances
from matsim_core.common.steps import Steps
from matsim_core.similarity.experts.predictor import Predictor

_SHORTLIST = 2_000
# Of the target's spread: if the goal is already met, coming this close still counts.
_CLOSE = 0.1


@dataclass(frozen=True)
class Goal:
    kind: Literal["high", "low", "wanted"] = "high"
    wanted: float = 0.0

    def merit(self, y: np.ndarray) -> np.ndarray:
        """More is better."""
        if self.kind not in ("high", "low", "wanted"):
            raise MatsimError(f"kind is {self.kind!r}. Use 'high', 'low' or 'wanted'.")
        return {"high": y, "low": -y, "wanted": -np.abs(y - self.wanted)}[self.kind]

    def improvement(
        self, forecast: Forecast, best: float, spread: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The expected gain in merit over the merit `best`, and the chance of any."""
        close = _CLOSE * spread
        if self.kind == "high":
            return forecast.excess(best), 1 - forecast.below(best)
        if self.kind == "low":
            bar = max(-best, forecast.floor + close)
            return forecast.shortfall(bar), forecast.below(bar)
        low, high = self.wanted + np.array([-1, 1]) * max(-best, close)
        gain = forecast.excess(low) - 2 * forecast.excess(self.wanted) + forecast.excess(high)
        return gain, forecast.below(high) - forecast.below(low) * (low >= forecast.floor)


@dataclass(frozen=True)
class Screen:
    alloys: Alloys
    forecast: Forecast
    novelty: np.ndarray
    known: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @property
    def outside(self) -> np.ndarray:
        return self.novelty > OUTSIDE

    def ranking(self, goal: Goal) -> np.ndarray:
        """Best first. Of equal values, such as zeros, the surer one leads."""
        return np.lexsort((self.high - self.low, -goal.merit(self.forecast.value)))


def screen(predictor: Predictor, alloys: Alloys) -> Steps[Screen]:
    for share, found in predictor.predict_steps(alloys):
        if found is None:
            yield share, None
        else:
            found[0].value  # noqa: B018  (now, while the caller shows progress)
            yield 1.0, Screen(alloys, *found, *found[0].interval())


def pareto_front(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The rows that no other beats in both merits, from the best `first` down."""
    order = np.lexsort((-second, -first))
    best_before = np.r_[-np.inf, np.maximum.accumulate(second[order])[:-1]]
    return order[second[order] > best_before]


@dataclass(frozen=True)
class Suggestion:
    row: int  # among the candidates
    chance: float  # of beating the best known value
    rank: int  # of its predicted value among the untried candidates, from 1
    apart: float  # from the nearest earlier suggestion, as in `Coverage.distances`


def suggest(predictor: Predictor, screened: Screen, goal: Goal, count: int = 5) -> list[Suggestion]:
    """By expected improvement, each pick lowering that of its neighbours. None is already known."""
    coverage, forecast, y = predictor.coverage, screened.forecast, predictor.training.y
    if screened.known.all():
        return []
    merit, best = np.where(screened.known, -np.inf, goal.merit(forecast.value)), goal.merit(y).max()
    chance = goal.improvement(forecast, best, y.std())[1]
    # If the record is out of reach, only far tails would decide: aim at the best within reach.
    gain = goal.improvement(forecast, min(best, merit.max()), y.std())[0]
    # Where nothing is known, the wide interval alone would promise a gain.
    gain = np.maximum(gain, 1e-300) / (1 + screened.novelty**2)
    rows = np.argsort(-gain, kind="stable")
    rows = rows[~screened.known[rows]][:_SHORTLIST]
    points, gain = coverage.points(screened.alloys.rows(rows)), gain[rows]
    reach = max(0.5 * np.sqrt(points.var(axis=0).sum()), SAME)
    apart = np.full(len(rows), np.inf)
    chosen: list[Suggestion] = []
    while len(chosen) < count and (apart >= SAME).any():
        worth = np.where(apart < SAME, -1, -gain * np.expm1(-0.5 * (apart / reach) ** 2))
        row = rows[pick := int(worth.argmax())]
        rank = 1 + int((merit > merit[row]).sum())
        chosen.append(Suggestion(int(row), float(chance[row]), rank, float(apart[pick])))
        apart = np.minimum(apart, np.sqrt(squared_distances(points, points[[pick]])[:, 0]))
    return chosen
