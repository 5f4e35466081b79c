"""A search as a file: to be run in a terminal or, with its scores, to be opened on the page."""

from dataclasses import dataclass
from typing import IO

import numpy as np

from matsim_core.common.archive import Format
from matsim_core.common.limits import MAX_UNPACKED_MB
from matsim_core.relevance.plan import Plan
from matsim_core.relevance.problem import Problem
from matsim_core.relevance.ranking import Scores
from matsim_core.relevance.search import Search

ENDING = ".matsim-search"
_FORMAT = Format("MatSim search", 1)


@dataclass(frozen=True)
class SavedSearch:
    title: str
    credit: str  # of a published or simulated example
    simulated: bool
    problem: Problem
    plan: Plan
    scores: Scores | None = None

    def __post_init__(self) -> None:
        problem, scores = self.problem, self.scores
        rows = {len(part) for part in (problem.X, problem.y, problem.names, problem.groups)}
        sound = len(rows) == 1 and np.isfinite(np.c_[problem.X, problem.y]).all()
        sound &= len(problem.given) == len(problem.descriptor_of)
        if scores:
            masks, length = scores.masks, len(scores.values)
            sound &= scores.count == problem.count and np.isfinite(scores.scored).all()
            if masks is None:
                sound &= length == 2**problem.count
            else:
                sound &= masks.dtype == "<u4" and masks.shape == (length, -(-problem.count // 32))
        if not sound:
            raise ValueError("the parts of a saved search do not fit together")

    @property
    def search(self) -> Search | None:
        return Search(self.problem, self.plan, self.scores) if self.scores else None


def write_search(file: IO[bytes], saved: SavedSearch) -> None:
    _FORMAT.write(file, {"search": saved})


def read_search(file: IO[bytes], name: str, *, limited: bool = True) -> SavedSearch:
    with _FORMAT.damage_named(name):
        parts = _FORMAT.read(file, name, MAX_UNPACKED_MB if limited else None)
        saved: SavedSearch = parts["search"].read(SavedSearch)
    return saved
