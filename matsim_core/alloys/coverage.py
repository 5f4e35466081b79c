"""What the known alloys cover, how far a new one lies outside that, and which are nearest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from matsim_core.alloys.ranges import Ranges
from matsim_core.alloys.rows import Alloys, Describer
from matsim_core.common.kernel import squared_distances
from matsim_core.common.scaling import scaling
from matsim_core.common.words import listed, number, span

# Less novelty than this is rounding, or too little to matter.
OUTSIDE = 0.1
# Alloys this close are one.
SAME = 1e-5
# Each of these has a novelty of 1: an unseen element's share, a known one's beyond its range,
# and the share of any range, an element's or a condition's, by which it is passed.
_UNSEEN_SHARE, _EXTRA_SHARE, _EXTRA_RANGE = 0.05, 0.15, 0.5
# A condition far under its least known value is outside the data, but that alone is no more novel
# than this: a porosity of 0 may be next to one of 0.03%.
_FAR_UNDER = 0.5
# A standard deviation of a condition counts like this share of the atoms.
_CONDITION_SHARE = 0.05
_LEAST_GAP = 0.05
_SAMPLE = 1_000


@dataclass(frozen=True)
class Coverage:
    describer: Describer
    known: Alloys

    def distances(self, alloys: Alloys) -> np.ndarray:
        """Alloy × known alloy. For one substitution, it is the share of atoms replaced."""
        return np.sqrt(squared_distances(self.points(alloys), self._points))

    def nearest(self, alloy: Alloys, count: int) -> np.ndarray:
        """By the share of atoms replaced. Of equals, one with the same stoichiometry leads."""
        apart = np.abs(self._points - self.points(alloy)).sum(axis=1).round(4)
        known, own = (np.sort(self.describer.fractions(a)) for a in (self.known, alloy))
        return np.lexsort((np.abs(known - own).sum(axis=1), apart))[:count]

    def points(self, alloys: Alloys) -> np.ndarray:
        fractions, conditions = self.describer.fractions(alloys), self.describer.conditions(alloys)
        unseen = 1 - fractions.sum(axis=1) if self.describer.elements else np.zeros(len(alloys))
        numbers, (mean, scale) = self._numbers(alloys).to_numpy(float), self._scaling
        texts = [pd.get_dummies(conditions[name]) for name in self.describer.categories]
        own = np.hstack([np.clip((numbers - mean) / scale, -1e6, 1e6), *texts])
        return np.c_[np.c_[fractions, unseen] / np.sqrt(2), _CONDITION_SHARE * own]

    def novelty(self, alloys: Alloys, distances: np.ndarray) -> np.ndarray:
        """0 among the known alloys, and about 1 where they say little any more."""
        return np.hstack(list(self._novelties(alloys, distances).values())).max(axis=1)

    def drift(self, alloys: Alloys, y: np.ndarray) -> np.ndarray:
        """How much the known `y` would change if its trends went on past the ranges' ends."""
        shares, numbers = self._in_columns(alloys)
        drifts = np.c_[self._shares.drift(shares, y), self._conditions.drift(numbers, y)]
        return np.asarray(np.linalg.norm(drifts, axis=1))

    def reasons(self, alloy: Alloys) -> list[str]:
        """Why one alloy lies outside the data, if it does."""
        distances = self.distances(alloy)
        over = {kind: own[0] > OUTSIDE for kind, own in self._novelties(alloy, distances).items()}
        known, reasons = self.describer.fractions(self.known), []
        if unseen := [e for e, x in alloy.fractions.iloc[0].items() if x > 0 and e not in known]:
            reasons.append(f"No known alloy holds {listed(unseen, 'or')}.")
        for element in known.columns[over["element"]]:
            low, high = 100 * known[element].min(), 100 * known[element].max()
            reasons.append(f"The known alloys hold {span(low, high, 'at.%')} {element}.")
        numbers = self._numbers(self.known)
        for name in numbers.columns[over["number"]]:
            known_range = span(numbers[name].min(), numbers[name].max(), None)
            reasons.append(f"In the known rows, {name} is {known_range}.")
        for name in np.array(list(self.describer.categories))[over["text"]]:
            reasons.append(f"No known row has this {name}.")
        if over["gap"][0] and not reasons:
            times = distances.min() / self._usual_gap
            reasons.append(f"The nearest known row is {number(times, 2)} times as far as usual.")
        return reasons

    def _novelties(self, alloys: Alloys, distances: np.ndarray) -> dict[str, np.ndarray]:
        shares, numbers = self._in_columns(alloys)
        unseen = alloys.fractions.drop(columns=list(self.describer.elements), errors="ignore")
        elements, conditions = self._shares, self._conditions
        on_any_scale = [
            conditions.widths_beyond(numbers) / _EXTRA_RANGE,
            np.minimum(conditions.widths_beyond(numbers, power=0) / _EXTRA_RANGE, _FAR_UNDER),
        ]
        texts = self.describer.conditions(alloys)[list(self.describer.categories)]
        return {
            "unseen": np.sqrt(unseen.to_numpy(float) / _UNSEEN_SHARE),
            "element": np.maximum(
                elements.beyond(shares) / _EXTRA_SHARE,
                elements.widths_beyond(shares) / _EXTRA_RANGE,
            ),
            "number": np.max(on_any_scale, axis=0),
            "text": 0.5 * texts.isna().to_numpy(float),
            "gap": np.maximum(distances.min(axis=1)[:, None] / self._usual_gap - 1, 0),
        }

    def _numbers(self, alloys: Alloys) -> pd.DataFrame:
        names = [name for name in self.known.conditions if name not in self.describer.categories]
        return alloys.conditions[names]

    def _in_columns(self, alloys: Alloys) -> tuple[np.ndarray, np.ndarray]:
        """The known elements' shares, and the numeric conditions."""
        shares, numbers = self.describer.fractions(alloys), self._numbers(alloys)
        return shares.to_numpy(float), numbers.to_numpy(float)

    @cached_property
    def _shares(self) -> Ranges:
        """A share that hardly varies, as Sm's in SmT12, may still be rounded in a formula."""
        return Ranges(self._in_columns(self.known)[0], least_width=0.1)

    @cached_property
    def _conditions(self) -> Ranges:
        """Of a condition that never varied, nothing is known beyond its one value."""
        return Ranges(self._in_columns(self.known)[1], least_width=1e-6)

    @cached_property
    def _scaling(self) -> tuple[np.ndarray, np.ndarray]:
        return scaling(self._numbers(self.known).to_numpy(float))

    @cached_property
    def _points(self) -> np.ndarray:
        return self.points(self.known)

    @cached_property
    def _usual_gap(self) -> float:
        """Nineteen in twenty known rows have a different one this close."""
        points = np.unique(self._points.round(9), axis=0)
        some = points[:: -(-len(points) // _SAMPLE)]
        gaps = np.sort(squared_distances(some, points), axis=1)[:, min(1, len(points) - 1)]
        return max(float(np.sqrt(np.quantile(gaps, 0.95))), _LEAST_GAP)
