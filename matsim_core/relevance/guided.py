"""A guided search, for when every subset is out of reach. What it finds are lower bounds.

Each question of interest takes turns to look around its best subset that it has not yet looked
around: one descriptor added, dropped or swapped. These neighbours are screened at that subset's
kernel setting alone, and the most promising get the whole grid. Only those scores are kept.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import cycle
from random import Random

import numpy as np

from matsim_core.relevance.batches import Scorer
from matsim_core.relevance.masks import mask_of, members, pack, unpack
from matsim_core.relevance.ranking import Question, Scores
from matsim_core.relevance.scoring import Grid

_PROMOTED = 3
_SWAPS = 60
_TURNS_IN_A_ROUND = 4
# In subsets. Near a summit all neighbours are known, and free turns would go on for long.
_TURN_COST = 2
_RANDOM_SHARE = 0.05


class GuidedSearch:
    def __init__(self, scorer: Scorer, grid: Grid, earlier: Scores | None = None) -> None:
        self._scorer, self._grid, self._count = scorer, grid, scorer.samples.count
        self._random = Random(0)
        self._scores: dict[int, float] = {}
        self._settings: dict[int, int] = {}
        self._screened: dict[int, float] = {}
        self._found: list[int] = []
        self._best = 0
        # For each question: how many of those found it has seen, and a heap of those to visit.
        self._seen: dict[Question, int] = defaultdict(int)
        self._unvisited: dict[Question, list[tuple[float, int]]] = defaultdict(list)
        self.spent = 0.0  # in subsets on the whole grid
        if earlier and earlier.masks is not None and earlier.settings is not None:
            masks = map(unpack, earlier.masks)
            self._keep(zip(masks, earlier.values.tolist(), earlier.settings.tolist(), strict=True))

    @property
    def scores(self) -> Scores:
        values, settings = [*self._scores.values()], [*self._settings.values()]
        masks = pack(self._scores, self._count)
        return Scores(self._count, np.array(values), masks, np.array(settings))

    def run(self, tiers: Sequence[Sequence[Question]], budget: float) -> Iterator[float]:
        """Yield the share that is done. The tiers of questions get equal numbers of turns."""
        tiers = [tier for tier in tiers if tier]
        questions = [question for tier in tiers for question in tier]
        if not self._scores:
            self._start(budget)
        turns = [cycle(tier) for tier in tiers]
        # Some is held back for the last step.
        while self.spent < max(budget - len(questions) / 2, budget / 2):
            yield self.spent / budget
            self._look_around([next(tier) for tier in turns for _ in range(_TURNS_IN_A_ROUND)])
        # So that no question is left with less than the best subset, adapted to it.
        self._score([mask for own in questions for mask in self._adapted(own)[:1]])

    def _start(self, budget: float) -> None:
        """Each descriptor alone, and random subsets: some descriptors only work together."""
        count, everything = self._count, range(self._count)
        self._score([*(1 << descriptor for descriptor in everything), 2**count - 1])
        draws = min(int(_RANDOM_SHARE * budget * self._grid.size), 2**count, 20_000)
        sizes = self._random.choices(range(1, min(count, 24) + 1), k=draws)
        masks = [mask_of(self._random.sample(everything, size)) for size in sizes]
        self._screen([(masks, self._settings[2**count - 1])])
        self._score(self._promising(masks, 3 * _PROMOTED))

    def _look_around(self, questions: list[Question]) -> None:
        candidates = []
        for question in questions:
            if parent := self._next_parent(question):
                masks = list(filter(question.allows, self._neighbours(parent, question)))
                candidates.append((masks, self._settings[parent]))
            candidates.append((self._adapted(question), self._settings[self._best]))
        self._screen(candidates)
        self._score([mask for masks, _ in candidates for mask in self._promising(masks, _PROMOTED)])
        self.spent += _TURN_COST * len(questions)

    def _next_parent(self, question: Question) -> int:
        heap = self._unvisited[question]
        for mask in filter(question.allows, self._found[self._seen[question] :]):
            heappush(heap, (-self._scores[mask], mask))
        self._seen[question] = len(self._found)
        return heappop(heap)[1] if heap else 0

    def _neighbours(self, parent: int, question: Question) -> list[int]:
        inside = [1 << bit for bit in members(parent)]
        outside = [1 << bit for bit in members((2**self._count - 1) & ~parent & ~question.without)]
        swaps = len(inside) * len(outside)
        pairs = (
            divmod(k, len(outside)) for k in self._random.sample(range(swaps), min(swaps, _SWAPS))
        )
        return [
            *(parent ^ bit for bit in inside + outside),
            *(parent ^ inside[dropped] ^ outside[added] for dropped, added in pairs),
        ]

    def _adapted(self, question: Question) -> list[int]:
        """The best subset so far, changed as little as the question demands."""
        best = self._best & ~question.without
        if question.allows(best):
            return [best]
        return list(filter(question.allows, (best | 1 << bit for bit in members(question.any_of))))

    def _promising(self, masks: list[int], number: int) -> list[int]:
        if self._grid.size == 1:  # screening would be the same work as scoring
            return masks
        return sorted(masks, key=self._screened.__getitem__, reverse=True)[:number]

    def _screen(self, candidates: list[tuple[list[int], int]]) -> None:
        if self._grid.size == 1:
            return
        work: dict[Grid, list[int]] = defaultdict(list)
        for masks, setting in candidates:
            new = [mask for mask in dict.fromkeys(masks) if mask not in self._screened]
            self._screened |= dict.fromkeys(new, -np.inf)
            work[self._grid.only(setting)] += new
            self.spent += len(new) / self._grid.size
        self._screened |= {mask: score for mask, score, _ in self._scorer.some(work)}

    def _score(self, masks: list[int]) -> None:
        new = [mask for mask in dict.fromkeys(masks) if mask not in self._scores]
        self.spent += len(new)
        self._keep(self._scorer.some({self._grid: new}))

    def _keep(self, found: Iterator[tuple[int, float, int]]) -> None:
        for mask, score, setting in found:
            self._scores[mask] = self._screened[mask] = score
            self._settings[mask] = setting
            self._found.append(mask)
            if score > self._scores.get(self._best, -np.inf):
                self._best = mask
