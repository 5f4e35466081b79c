"""Running a search, and its result."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, Literal

import numpy as np

from matsim_core.common.errors import MatsimError
from matsim_core.common.steps import Steps, finish
from matsim_core.common.threads import ordered_map
from matsim_core.relevance.batches import Map, Scorer
from matsim_core.relevance.checkpoint import Batches, checkpoint_file
from matsim_core.relevance.guided import GuidedSearch
from matsim_core.relevance.masks import mask_of, members, pack
from matsim_core.relevance.plan import USUAL_EXHAUSTIVE, Plan, usual_budget, within
from matsim_core.relevance.problem import CONSTANT, Problem, make_problem
from matsim_core.relevance.ranking import Question, Scored, Scores
from matsim_core.relevance.scoring import GAMMAS, RIDGES, Grid, Samples
from matsim_core.relevance.subgroups import Node, descriptor_tree

Method = Literal["auto", "exhaustive", "guided"]
_PARTIAL_SECONDS = 1.5
# In seconds of one core: the most that a guided search takes without being asked to.
_USUAL_COST = 600.0


@dataclass(frozen=True)
class Search:
    problem: Problem  # with all rows, also if the plan takes a sample
    plan: Plan
    stored: Scores

    @property
    def exhaustive(self) -> bool:
        """If not, each best score is a lower bound."""
        return self.stored.exhaustive

    @property
    def best(self) -> Scored:
        best = self.stored.answer(Question())
        assert best
        return best

    @cached_property
    def samples(self) -> Samples:
        return Samples.of(self.problem.sample(self.plan.rows))

    @cached_property
    def scores(self) -> "np.ndarray | _OnDemand":
        """`scores[mask]`, where bit k is column k as given, and `scores[0]` is NaN.

        Perfectly correlated columns count once in a subset, and constant ones not at all.
        """
        descriptor_of, values = self.problem.descriptor_of, self.stored.values
        if self.exhaustive and len(descriptor_of) == self.problem.count:
            return values
        if not self.exhaustive or len(descriptor_of) > USUAL_EXHAUSTIVE:
            return _OnDemand(self)
        masks = np.zeros(1, np.uint32)
        for descriptor in descriptor_of:
            masks = np.r_[masks, masks | (0 if descriptor == CONSTANT else 1 << descriptor)]
        scores = values[masks]
        scores[1:][masks[1:] == 0] = self.score(0)
        return scores

    def score(self, mask: int) -> float:
        """Of any subset of the distinct descriptors, also one that the search did not try."""
        if self.exhaustive and mask:
            return float(self.stored.values[mask])
        return float(self.samples.score(pack([mask], self.problem.count), self.plan.grid)[0][0])

    def refined(self, questions: Sequence[Question], budget: int) -> "Search":
        """A guided search, taken further for these questions."""
        if self.exhaustive:
            return self
        search = GuidedSearch(Scorer(self.samples), self.plan.grid, self.stored)
        for _ in search.run([questions], budget):
            pass
        return Search(self.problem, self.plan, search.scores)


@dataclass(frozen=True)
class _OnDemand:
    """Stands for an array that would be too long."""

    search: Search

    def __getitem__(self, mask: int) -> float:
        descriptor_of, mask = self.search.problem.descriptor_of, int(mask)
        if not 0 <= mask < 2 ** len(descriptor_of):
            raise IndexError(f"mask {mask} names no subset of {len(descriptor_of)} columns")
        chosen = {descriptor_of[column] for column in members(mask)} - {CONSTANT}
        return self.search.score(mask_of(chosen)) if mask else np.nan


def tree_questions(tree: list[Node]) -> list[list[Question]]:
    """What a guided search works on, in tiers: the best subset, the groups, and all else."""
    sizes = [Question(size=size) for size in range(2, min(len(tree) // 2, 8) + 1)]
    return [
        [Question()],
        [node.strong for node in tree if node.is_group],
        sizes + [question for node in tree for question in (node.strong, node.weak)],
    ]


def search_steps(
    problem: Problem, plan: Plan, mapper: Map = ordered_map, checkpoint: Batches | None = None
) -> Steps[Search]:
    """Yields the share that is done, and now and then a result. The last one is final."""
    plan.check(problem)
    scorer = Scorer(Samples.of(problem.sample(plan.rows)), mapper, checkpoint)
    if plan.budget is None:
        values = np.full(2**problem.count, np.nan)
        for share in scorer.every_subset(values, plan.grid):
            yield share, None
        yield 1.0, Search(problem, plan, Scores(problem.count, values))
        return
    guided, shown = GuidedSearch(scorer, plan.grid), time.monotonic() - _PARTIAL_SECONDS / 2
    for share in guided.run(tree_questions(descriptor_tree(problem)), plan.budget):
        due = time.monotonic() > shown + _PARTIAL_SECONDS
        shown = time.monotonic() if due else shown
        yield share, Search(problem, plan, guided.scores) if due else None
    yield 1.0, Search(problem, plan, guided.scores)


def run_search(
    problem: Problem,
    plan: Plan,
    *,
    checkpoint: str | PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: Any = None,
) -> Search:
    """`progress` is called with the share that is done. The rest is as in `search_subsets`."""
    with ExitStack() as stack:
        mapper: Map = ordered_map
        if scheduler:
            from matsim_core.relevance.distributed import cluster_map

            mapper = stack.enter_context(cluster_map(scheduler))
        batches = stack.enter_context(checkpoint_file(checkpoint)) if checkpoint else None
        return finish(search_steps(problem, plan, mapper, batches), progress)


def choose_plan(
    problem: Problem, method: Method, budget: int | None, rows: int | None, grid: Grid
) -> Plan:
    if method not in ("auto", "exhaustive", "guided"):
        raise MatsimError(f"method is {method!r}. Use 'auto', 'exhaustive' or 'guided'.")
    if method == "exhaustive" or budget is not None:
        return Plan(None if method == "exhaustive" else budget, rows, grid)
    if method == "auto" and problem.count <= USUAL_EXHAUSTIVE:
        return Plan(None, rows, grid)
    return within(Plan(usual_budget(problem), rows, grid), problem, _USUAL_COST)


def search_subsets(
    X: Any,
    y: Any,
    gammas: Any = GAMMAS,
    ridges: Any = RIDGES,
    groups: Any = None,
    *,
    method: Method = "auto",
    budget: int | None = None,
    rows: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    scheduler: str | None = None,
) -> Search:
    """Score subsets of the columns of X by leave-one-out R² of kernel ridge regression.

    Parameters
    ----------
    gammas, ridges : A subset's score is its best over these. The kernel is
        exp(−γ‖Δx‖² / subset size), on columns that are standardised once.
    groups : A label for each row. Rows with one label are left out together.
    method : "exhaustive", "guided", or "auto": exhaustive up to 25 distinct descriptors.
    budget : The work of a guided search, in subsets.
    rows : Search on a random sample of this many rows.
    checkpoint : A file for finished work. The same call then resumes where it stopped.
    scheduler : The address of a Dask scheduler, whose workers do the work.
    """
    problem = make_problem(X, y, groups)
    plan = choose_plan(problem, method, budget, rows, Grid.of(gammas, ridges))
    return run_search(problem, plan, checkpoint=checkpoint, scheduler=scheduler)
