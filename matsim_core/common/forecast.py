"""Predictions with their uncertainty: for each row, a mixture of logistic distributions.

A logistic is a bell with heavier tails than a Gaussian's, as real errors have.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit

from matsim_core.common.errors import MatsimError

LEVEL = 0.9
# A logistic's standard deviation over its scale.
STD_PER_SCALE = np.pi / np.sqrt(3)


@dataclass(frozen=True)
class Forecast:
    weights: np.ndarray  # row × mechanism
    centres: np.ndarray
    scales: np.ndarray
    floor: float  # whatever would fall below it lies on it
    tails: np.ndarray  # sorted: how far out in their own forecasts the left-out known values lay

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        arrays = zip(*((part.weights, part.centres, part.scales) for part in parts), strict=True)
        weights, centres, scales = map(np.vstack, arrays)
        return replace(parts[0], weights=weights, centres=centres, scales=scales)

    def only(self, mechanism: int) -> Self:
        """If this mechanism is the one at work."""
        weights = np.zeros_like(self.weights)
        weights[:, mechanism] = 1
        return replace(self, weights=weights)

    @cached_property
    def value(self) -> np.ndarray:
        """The median. Between two mechanisms, the mean is a value that neither gives."""
        return self._quantile(0.5)

    @property
    def std(self) -> np.ndarray:
        centres = np.maximum(self.centres, self.floor)
        mean = (self.weights * centres).sum(axis=1, keepdims=True)
        parts = (centres - mean) ** 2 + (STD_PER_SCALE * self.scales) ** 2
        return np.asarray(np.sqrt((self.weights * parts).sum(axis=1)))

    def interval(self, level: float = LEVEL) -> tuple[np.ndarray, np.ndarray]:
        """So wide that it would have held this share of the left-out known values."""
        if not 0 < level < 1:
            raise MatsimError(f"level is {level!r}. Use a number between 0 and 1, such as 0.9.")
        count = len(self.tails)
        place = (1 - level) * (count + 1)  # split conformal prediction's rank
        tail = float(np.interp(place, np.arange(count + 1), np.r_[0, self.tails]))
        # A few known values can all be lucky, and a floor can hold most of them.
        tail = float(np.clip(tail, 1e-9, min(1 - level, 0.5)))
        return self._quantile(tail), self._quantile(1 - tail)

    @property
    def margin(self) -> np.ndarray:
        """Half the width of the usual interval."""
        low, high = self.interval()
        return np.asarray((high - low) / 2)

    def below(self, y: np.ndarray | float) -> np.ndarray:
        """The probability of a value up to y."""
        steps = expit((np.reshape(y, (-1, 1)) - self.centres) / self.scales)
        return np.asarray((self.weights * steps).sum(axis=1))

    def tail(self, y: np.ndarray) -> np.ndarray:
        """The probability beyond y, on its side of the median."""
        below = self.below(y)
        return np.where(y <= self.floor, np.minimum(below, 0.5), np.minimum(below, 1 - below))

    def excess(self, threshold: float) -> np.ndarray:
        """The expected amount by which the value passes a threshold."""
        above = max(threshold, self.floor)
        ramps = self.scales * np.logaddexp(0, (self.centres - above) / self.scales)
        return np.asarray((self.weights * ramps).sum(axis=1) + above - threshold)

    def shortfall(self, threshold: float) -> np.ndarray:
        """The expected amount by which the value stays under a threshold above the floor."""
        ends = (np.array([threshold, self.floor])[:, None, None] - self.centres) / self.scales
        upper, lower = (self.weights * self.scales * np.logaddexp(0, ends)).sum(axis=2)
        return np.asarray(upper - lower)

    def _quantile(self, share: float) -> np.ndarray:
        own = self.centres + self.scales * np.log(share / (1 - share))
        counts = self.weights > 0
        low = np.where(counts, own, np.inf).min(axis=1)
        high = np.where(counts, own, -np.inf).max(axis=1)
        for _ in range(30 if (low < high).any() else 0):
            middle = (low + high) / 2
            short = self.below(middle) < share
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        return np.asarray(np.maximum((low + high) / 2, self.floor))
