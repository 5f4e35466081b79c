"""The fitted mixture of experts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from matsim_core.alloys.coverage import SAME, Coverage
from matsim_core.alloys.rows import Alloys
from matsim_core.common.embedding import fit_regions
from matsim_core.common.errors import MatsimError, constant_target
from matsim_core.common.forecast import STD_PER_SCALE, Forecast
from matsim_core.common.limits import MAX_SIMILARITY_ROWS
from matsim_core.common.scaling import is_constant, scaling, standardised
from matsim_core.common.steps import Steps, finish
from matsim_core.common.threads import ordered_map, single_threaded_blas
from matsim_core.similarity.evidence import Rule
from matsim_core.similarity.experts.expert import Expert, fit_expert
from matsim_core.similarity.experts.features import Features, Training
from matsim_core.similarity.experts.gates import AlloyMap, LearnedGate, fit_gate
from matsim_core.similarity.groups import UNASSIGNED, Comparison, compare, find_groups
from matsim_core.similarity.mapping import similarity_map
from matsim_core.similarity.sources import DEFAULT_RATIO, SourceFitter, Sources

Form = Literal["learned", "paper"]
# The groups settle long before the similarity matrix does.
_DRAWS = 48
_LEAST_ROWS, _LEAST_FOR_GROUPS, _LEAST_FOR_AN_EXPERT = 4, 40, 8
_CHUNK = 1_000
# For a known alloy, the gate counts as this share of one measurement.
_GATE_SAY = 0.1


@dataclass(frozen=True)
class Predictor:
    training: Training
    features: Features
    experts: tuple[Expert, ...]
    mechanisms: tuple[int, ...]  # each expert's group, or UNASSIGNED for the rows in none
    expert_of: np.ndarray  # each known row's, or −1
    gate: LearnedGate | None  # None in the paper's form, where the map is the gate
    map: AlloyMap | None
    floor: float
    tails: np.ndarray

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.training.describer, self.training.alloys)

    def predict(self, alloys: Alloys) -> Forecast:
        return finish(self.predict_steps(alloys))[0]

    def predict_steps(self, alloys: Alloys) -> Steps[tuple[Forecast, np.ndarray, np.ndarray]]:
        """Ends with the forecast, each alloy's novelty, and whether it is a known one."""
        starts, parts = range(0, len(alloys), _CHUNK), []
        chunks = (alloys.rows(slice(start, start + _CHUNK)) for start in starts)
        with single_threaded_blas():
            for part in (ordered_map if len(starts) > 1 else map)(self._predict, chunks):
                parts.append(part)
                yield 0.99 * len(parts) / len(starts), None
        forecasts, novelties, known = zip(*parts, strict=True)
        yield (
            1.0,
            (Forecast.join(list(forecasts)), np.concatenate(novelties), np.concatenate(known)),
        )

    def places(self, alloy: Alloys) -> np.ndarray:
        """One alloy's place on the map, if it follows each mechanism in turn."""
        assert self.map
        distances = self.map.distances(self.features(alloy), self.features.present(alloy))[0]
        # Neighbours can lie on different islands, and a mean of them in the sea.
        foreign = self.expert_of != np.arange(len(self.experts))[:, None]
        return np.asarray(self.map.points[np.where(foreign, np.inf, distances).argmin(axis=1)])

    def _predict(self, alloys: Alloys) -> tuple[Forecast, np.ndarray, np.ndarray]:
        X, distances = self.features(alloys), self.coverage.distances(alloys)
        novelty, same = self.coverage.novelty(alloys, distances), distances < SAME
        centres, scales = np.transpose([expert.predict(X) for expert in self.experts], (1, 2, 0))
        if self.gate:
            weights = self.gate.weights(X)
        else:
            assert self.map
            weights = self.map.weights(X, self.features.present(alloys))
        # The gate is smooth, so it would pass over a known alloy that breaks its rule.
        for row in np.flatnonzero(same.any(axis=1)):
            own = self.expert_of[same[row]]
            if (own < 0).all():  # an outlier, which no expert has learned
                mean, spread = scaling(self.training.y)
                centres[row] = (np.median(self.training.y[same[row]]) - mean) / spread
            else:
                counts = np.bincount(own[own >= 0], minlength=len(self.experts))
                weights[row] = (counts + _GATE_SAY * weights[row]) / (counts.sum() + _GATE_SAY)
        # Outside the data the models' own doubts are untested. Far out, the error grows
        # towards that of knowing nothing but the target's spread.
        extra = 0.5 * novelty / np.hypot(1, novelty)
        # Past the end of a range the models level off, while the target may go on as it did.
        drift = self.coverage.drift(alloys, standardised(self.training.y))
        extra = np.hypot(extra, drift / STD_PER_SCALE)
        forecast = self.forecast(weights, centres, np.hypot(scales, extra[:, None]))
        return forecast, novelty, np.asarray(same.any(axis=1))

    def forecast(self, weights: np.ndarray, centres: np.ndarray, scales: np.ndarray) -> Forecast:
        """From the experts' standardised target back to its own units."""
        mean, spread = scaling(self.training.y)
        return Forecast(weights, mean + spread * centres, spread * scales, self.floor, self.tails)


def fit_steps(
    training: Training, form: Form = "learned", seed: int = 0, *, mapped: bool = False
) -> Steps[Predictor]:
    """Groups, gate, experts and intervals, all from these rows alone."""
    groups, features = _checked_groups(training, form), Features.of(training)
    X = features(training.alloys)
    if not X.any():
        raise MatsimError("Every row has the same descriptors. Add a column that tells them apart.")
    y, labels, alloy_map = standardised(training.y), np.zeros(len(X), int), None
    yield 0.05, None
    with single_threaded_blas():
        if groups.max() + 1 >= _LEAST_FOR_GROUPS:
            comparison = _compare(training, seed)
            labels = find_groups(comparison).labels
            yield 0.35, None
            if mapped or form == "paper":
                present = features.present(training.alloys)
                points = similarity_map(comparison, present)
                regions = fit_regions(points, [labels.max() + 1], seed)
                alloy_map = AlloyMap(points, regions, X, present, np.ones(X.shape[1]))
        gate = None
        if form == "paper" and alloy_map:
            mechanisms, expert_of, alloy_map = _by_region(alloy_map, y)
            alloy_map = alloy_map.tuned(groups, features.blocks, seed)
            weights = alloy_map.left_out_weights(groups)
        else:
            mechanisms, expert_of = _by_group(labels, groups)
            gate, weights = fit_gate(X, expert_of, groups, features.blocks, seed)
        fits = []
        for number in range(len(mechanisms)):
            yield 0.5 + 0.5 * number / len(mechanisms), None
            own, plain = np.flatnonzero(expert_of == number), form == "paper"
            fits.append(fit_expert(X, y, groups, features.blocks, own, plain=plain, seed=seed))
    experts, centres, scales = zip(*fits, strict=True)
    floor = training.floor
    floor = (0.0 if training.y.min() >= 0 else -np.inf) if floor is None else floor
    predictor = Predictor(
        training, features, experts, mechanisms, expert_of, gate, alloy_map, floor, np.empty(0)
    )
    left_out = predictor.forecast(weights, np.transpose(centres), np.transpose(scales))
    yield 1.0, replace(predictor, tails=np.sort(left_out.tail(training.y)))


def fit_predictor(training: Training, form: Form = "learned", seed: int = 0) -> Predictor:
    return finish(fit_steps(training, form, seed))


def _checked_groups(training: Training, form: str) -> np.ndarray:
    if form not in ("learned", "paper"):
        raise MatsimError(f"form is {form!r}. Use 'learned' or 'paper'.")
    if len(training.y) > MAX_SIMILARITY_ROWS:
        raise MatsimError(
            f"The table has {len(training.y):,} rows, and the experts learn from at most "
            f"{MAX_SIMILARITY_ROWS:,}. Filter the rows, merge repeats or take a random sample."
        )
    groups = training.groups
    if groups.max() + 1 < _LEAST_ROWS:
        raise MatsimError(f"A prediction needs at least {_LEAST_ROWS} different rows. Add some.")
    if is_constant(training.y):
        raise constant_target(training.y[0])
    return groups


def _compare(training: Training, seed: int) -> Comparison:
    descriptors = training.describer.describe(training.alloys)
    matrix = descriptors.frame.fillna(descriptors.frame.mean()).to_numpy(float)
    fitter = SourceFitter(matrix, training.y, blocks=descriptors.blocks)
    draws = fitter.fit_draws(DEFAULT_RATIO["mixture"], seed, range(_DRAWS))
    return compare(Sources.join(list(draws)), Rule())


def _by_group(labels: np.ndarray, groups: np.ndarray) -> tuple[tuple[int, ...], np.ndarray]:
    """An expert for each group of some size, and one for the other rows if they are enough."""

    def enough(rows: np.ndarray) -> bool:
        return len(np.unique(groups[rows])) >= _LEAST_FOR_AN_EXPERT

    mechanisms = [label for label in range(labels.max() + 1) if enough(labels == label)]
    if len(mechanisms) < 2:  # then the outliers are this one mechanism's scatter
        return (0,), np.zeros(len(labels), int)
    labels = np.where(np.isin(labels, mechanisms), labels, UNASSIGNED)
    mechanisms += [UNASSIGNED] * enough(labels == UNASSIGNED)
    expert_of = pd.Index(mechanisms).get_indexer(labels)
    return tuple(mechanisms), expert_of


def _by_region(alloy_map: AlloyMap, y: np.ndarray) -> tuple[tuple[int, ...], np.ndarray, AlloyMap]:
    """Like groups, regions are numbered from the highest mean target down."""
    region = alloy_map.regions.probabilities(alloy_map.points).argmax(axis=1)
    order = sorted(np.flatnonzero(np.bincount(region) > 1), key=lambda k: -y[region == k].mean())
    regions = alloy_map.regions.only(np.array(order))
    expert_of = regions.probabilities(alloy_map.points).argmax(axis=1)
    return tuple(range(len(order))), expert_of, replace(alloy_map, regions=regions)
