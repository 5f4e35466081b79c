"""The page's background work: the generations, their cross-validation, and the yardsticks."""

import time
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import pandas as pd

from matsim_core.common import yardsticks
from matsim_core.common.folds import Parity
from matsim_core.common.records import digest
from matsim_core.common.steps import Steps
from matsim_core.common.threads import single_threaded_blas
from matsim_core.hde.equation import Equation
from matsim_core.hde.problem import Problem
from matsim_core.hde.rounding import for_print
from matsim_core.hde.search import Generation, Plan, grow
from matsim_core.hde.validation import Validation, cross_validate, generation_limit
from matsim_core.ui import jobs


@dataclass(frozen=True)
class Run:
    problem: Problem
    generations: tuple[Generation, ...]
    validation: Validation | None = None  # it comes after the last generation

    @property
    def default(self) -> int:
        return (
            min(self.validation.best, len(self.generations))
            if self.validation
            else len(self.generations)
        )

    def equation(self, generation: int) -> Equation:
        return self.generations[generation - 1].equation

    def printed(self, generation: int) -> Equation:
        if generation not in self._printed:
            equation = self.equation(generation)
            self._printed[generation] = for_print(equation, self.problem.X, self.problem.y)
        return self._printed[generation]

    @cached_property
    def _printed(self) -> dict[int, Equation]:
        return {}

    def training(self, generation: int) -> Parity:
        y = self.problem.y.to_numpy()
        return Parity.of_all_rows(y, self.equation(generation).values(self.problem.X))

    @cached_property
    def scores(self) -> dict[str, pd.DataFrame]:
        numbers = range(1, len(self.generations) + 1)
        curves = {"Training": score_table({g: self.training(g) for g in numbers}, self.problem)}
        if self.validation:
            curves["Cross-validated"] = score_table(
                {g: self.validation.parity(g) for g in numbers}, self.problem
            )
        return curves


def score_table(parities: dict, problem: Problem) -> pd.DataFrame:
    rows = [(parity.r2, parity.mae) for parity in parities.values()]
    return pd.DataFrame(rows, list(parities), ["R²", f"MAE of {problem.y.name}"])


def search(slot: str, problem: Problem, key: str, plan: Plan) -> jobs.Status[Run]:
    def work(_: Run | None) -> Steps[Run]:
        y, limit, found = problem.y.to_numpy(), generation_limit(len(problem.y)), []
        shown = time.monotonic()
        with single_threaded_blas():
            for generation in islice(
                grow(problem.X.to_numpy(float), y, list(problem.X), plan), limit
            ):
                found.append(generation)
                # A fast search is over before the page could show its steps.
                due = time.monotonic() > shown + 0.3
                shown = time.monotonic() if due else shown
                yield 0.3 * len(found) / limit, Run(problem, tuple(found)) if due else None
        yield 1.0, Run(problem, tuple(found), cross_validate(problem.X, y, problem.groups, plan))

    return jobs.run(slot, digest("equations", key, plan), work, scope=key, kind=Run)


def others(run: Run, key: str) -> pd.DataFrame | None:
    """The yardsticks' scores on the equation's folds, once they are known."""
    if (validation := run.validation) is None:
        return None
    problem = run.problem

    def compute() -> pd.DataFrame:
        X = problem.X.to_numpy(float)
        models = {
            "Linear (ridge)": (yardsticks.linear, X),
            "Extra trees": (yardsticks.extra_trees, X),
        }
        if problem.total_amplitude is not None:
            models["Power law b·M^α"] = (
                yardsticks.power_law,
                problem.total_amplitude.to_numpy()[:, None],
            )
        parities = {
            name: yardsticks.cross_predict(model, columns, validation.y, validation.folds)
            for name, (model, columns) in models.items()
        }
        return score_table(parities, problem)

    own = digest("yardsticks", key)
    return jobs.run("yardsticks", own, jobs.once(compute), scope=own, kind=pd.DataFrame).value
