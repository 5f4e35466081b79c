"""How to search, and how long that takes."""

from dataclasses import dataclass, field, replace

from matsim_core.common.errors import MatsimError
from matsim_core.common.limits import MAX_EXHAUSTIVE_DESCRIPTORS, MAX_SEARCH_ROWS
from matsim_core.common.threads import WORKERS
from matsim_core.relevance.problem import Problem
from matsim_core.relevance.scoring import Grid, pace, subset_cost

# The paper's size. Up to here, a search scores every subset unless told otherwise.
USUAL_EXHAUSTIVE = 25
SAMPLE_SIZES = (100, 200, 300, 500, 1_000, 2_000, 4_000)
# In seconds of `subset_cost`: what a page starts without asking.
_QUICK = 20.0
_CHOOSING = 8e-4
# Subsets for each descriptor, in a guided search.
_LEAST_BUDGET, _AMPLE_BUDGET = 40, 500


@dataclass(frozen=True)
class Plan:
    budget: int | None = None  # of a guided search, in subsets; None scores every subset
    rows: int | None = None  # the size of a sample; None takes all
    grid: Grid = field(default_factory=Grid)

    def subsets(self, problem: Problem) -> int:
        return self.budget or 2**problem.count - 1

    def cost(self, problem: Problem) -> float:
        rows = min(self.rows or len(problem.y), len(problem.y))
        each = subset_cost(rows, self.grid)
        # Screening builds a kernel for every fit, and choosing what to screen takes time too.
        return self.subsets(problem) * (1.4 * each + _CHOOSING if self.budget else each)

    def seconds(self, problem: Problem) -> float:
        """An estimate for this machine."""
        return self.cost(problem) * pace() / WORKERS

    def check(self, problem: Problem) -> None:
        if self.budget is None and problem.count > MAX_EXHAUSTIVE_DESCRIPTORS:
            raise MatsimError(
                f"Every subset of {problem.count} descriptors is out of reach; the limit is "
                f"{MAX_EXHAUSTIVE_DESCRIPTORS}. Use a guided search, or fewer descriptors."
            )
        if self.budget is not None and self.budget < 1:
            raise MatsimError(f"budget is {self.budget}. Give a number of subsets above 0.")
        if self.rows is not None and self.rows < 5:
            raise MatsimError(f"rows is {self.rows}. Give a sample of 5 rows or more.")


def usual_budget(problem: Problem) -> int:
    """A fiftieth of all subsets, within bounds that grow only with the number of descriptors."""
    count = problem.count
    return max(min(2**count // 50, _AMPLE_BUDGET * count), _LEAST_BUDGET * count)


def quick_plan(problem: Problem) -> Plan:
    """What takes some seconds: every subset if possible, and on as many rows as possible."""
    rows = len(problem.y)
    sizes = [size for size in SAMPLE_SIZES if size < rows] + [None] * (rows <= MAX_SEARCH_ROWS)
    for size in reversed(sizes):
        if problem.count <= USUAL_EXHAUSTIVE and (plan := Plan(None, size)).cost(problem) <= _QUICK:
            return plan
        plan = within(Plan(_AMPLE_BUDGET * problem.count, size), problem, _QUICK)
        # A better choice among descriptors is worth less than the rows that it would cost.
        if (size or rows) <= 200 or plan.subsets(problem) >= _LEAST_BUDGET * problem.count:
            break
    return plan


def guided_for(plan: Plan, problem: Problem, cost: float) -> Plan:
    """A guided search of this cost. Less than a few subsets for each descriptor finds nothing."""
    affordable = int(cost / replace(plan, budget=1).cost(problem))
    return replace(plan, budget=max(affordable, 3 * problem.count))


def within(plan: Plan, problem: Problem, cost: float) -> Plan:
    """The plan itself, or a guided search that costs about `cost` at most."""
    if plan.cost(problem) <= cost:
        return plan
    budget = guided_for(plan, problem, cost).subsets(problem)
    return replace(plan, budget=min(budget, plan.subsets(problem), _AMPLE_BUDGET * problem.count))
