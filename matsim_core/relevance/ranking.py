"""The stored scores, and the questions that they answer without any new fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from matsim_core.relevance.masks import flags, pack, unpack


@dataclass(frozen=True)
class Scored:
    mask: int
    score: float


@dataclass(frozen=True)
class Question:
    """Which subset is best among those with none of `without` and, if given, some of `any_of`?

    With `costs`, one for each descriptor: which is cheapest, within `tolerance` of that best?
    """

    without: int = 0
    any_of: int = 0
    size: int | None = None
    costs: tuple[float, ...] = ()
    tolerance: float = 0.0

    def allows(self, mask: int) -> bool:
        wanted = mask & self.any_of if self.any_of else mask
        return bool(wanted) and not mask & self.without and self.size in (None, mask.bit_count())

    def allowed(self, packed: np.ndarray, count: int) -> np.ndarray:
        """`allows`, for packed masks."""
        without, any_of = pack([self.without, self.any_of], count)
        allowed = ~(packed & without).any(axis=1)
        if self.any_of:
            allowed &= (packed & any_of).any(axis=1)
        if self.size is not None:
            allowed &= np.bitwise_count(packed).sum(axis=1, dtype=np.uint16) == self.size
        return allowed


@dataclass(frozen=True)
class Scores:
    """If every subset was scored, `masks` is None and `values[mask]` is a subset's score."""

    count: int  # of descriptors
    values: np.ndarray
    masks: np.ndarray | None = None  # packed
    settings: np.ndarray | None = None  # each mask's best, for a guided search to go on from

    @property
    def exhaustive(self) -> bool:
        return self.masks is None

    @property
    def scored(self) -> np.ndarray:
        return self.values[1:] if self.exhaustive else self.values

    def answer(self, question: Question) -> Scored | None:
        """None if no stored subset is allowed."""
        if question.costs:
            front = self.front(question)
            good = [own for own in front if own.score >= front[0].score - question.tolerance]
            return good[-1] if good else None
        if question not in self._answers:
            self._answers[question] = self.top(1, question)
        return next(iter(self._answers[question]), None)

    def top(self, number: int, question: Question | None = None) -> list[Scored]:
        found: list[Scored] = []
        for places, packed in self._best_first(question or Question()):
            found += self._listed(places[: number - len(found)], packed)
            if len(found) == number:
                break
        return found

    def front(self, question: Question) -> list[Scored]:
        """From the best subset down: each one that is cheaper than all better ones."""
        key = Question(question.without, question.any_of, question.size, question.costs)
        if key not in self._answers:
            # The cost of each value of each byte of a mask.
            costs = np.pad(question.costs, (0, -self.count % 8)).reshape(-1, 8)
            tables = costs @ flags(pack(range(256), 8), 8).T
            found, least = [], np.inf
            for places, packed in self._best_first(key):
                columns = packed.view(np.uint8).T
                cost = np.sum([t[byte] for t, byte in zip(tables, columns, strict=False)], axis=0)
                floor = np.minimum.accumulate(np.r_[least, cost])
                cheaper, least = cost < floor[:-1] * (1 - 1e-12), floor[-1]
                found += self._listed(places[cheaper], packed[cheaper])
            self._answers[key] = found
        return self._answers[key]

    @cached_property
    def density(self) -> tuple[np.ndarray, np.ndarray]:
        """Counts and edges of a histogram. Scores below its first edge are not in it."""
        low, high = self.scored.min(), self.scored.max()
        return np.histogram(self.scored, 80, (max(low, min(-0.2, high - 0.2)), high))

    @cached_property
    def _answers(self) -> dict[Question, list[Scored]]:
        return {}

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self.scored)[::-1]

    def _best_first(self, question: Question) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Places in `values` and masks of the allowed subsets. Most answers come early."""
        start = 0
        while start < len(self._order):
            places = self._order[start : start + min(start + 1_024, 2**18)].astype("<u4")
            places += self.exhaustive
            packed = places[:, None] if self.masks is None else self.masks[places]
            allowed = question.allowed(packed, self.count)
            yield places[allowed], packed[allowed]
            start += len(places)

    def _listed(self, places: np.ndarray, packed: np.ndarray) -> list[Scored]:
        pairs = zip(packed, self.values[places].tolist(), strict=False)
        return [Scored(unpack(words), score) for words, score in pairs]
