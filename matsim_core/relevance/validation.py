"""One subset's model, and how much choosing it flattered its score."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import solve

from matsim_core.common.folds import Parity, grouped_folds
from matsim_core.common.kernel import squared_distances
from matsim_core.common.scaling import scaling
from matsim_core.common.steps import Steps, finish, part
from matsim_core.common.threads import ordered_map
from matsim_core.relevance.masks import members, pack
from matsim_core.relevance.plan import Plan, within
from matsim_core.relevance.problem import Problem
from matsim_core.relevance.ranking import Question
from matsim_core.relevance.scoring import Grid, Samples
from matsim_core.relevance.search import Search, search_steps

# A sampled search is checked on more rows than it saw, but each fit costs rows³.
_CHECKED_ROWS = 1_500
# In seconds of `subset_cost`: the searches of all folds, and their further work on a question.
_NESTED_COST, _REFINING_COST = 25.0, 3.0


@dataclass(frozen=True)
class SubsetModel:
    """Kernel ridge regression on one subset, at its best setting."""

    problem: Problem
    mask: int
    setting: Grid

    def left_out(self) -> Parity:
        """Each row, predicted without its group. Subset and setting have seen it."""
        y = self.problem.y.to_numpy()
        packed = pack([self.mask], self.problem.count)
        predicted = Samples.of(self.problem).left_out(packed, self.setting) * y.std() + y.mean()
        return Parity.of_all_rows(y, predicted)

    def predict(self, X: np.ndarray) -> np.ndarray:
        """`X` has the columns of the problem's."""
        return np.asarray(self._kernel(X) @ self._weights + self.problem.y.mean())

    def _kernel(self, X: np.ndarray) -> np.ndarray:
        columns = members(self.mask)
        known = self.problem.X.to_numpy(float)[:, columns]
        mean, scale = scaling(known)
        distances = squared_distances((X[:, columns] - mean) / scale, (known - mean) / scale)
        return np.asarray(np.exp(-self.setting.gammas[0] / len(columns) * distances))

    @cached_property
    def _weights(self) -> np.ndarray:
        y, kernel = self.problem.y.to_numpy(), self._kernel(self.problem.X.to_numpy(float))
        ridged = kernel + self.setting.ridges[0] * np.eye(len(y))
        return np.asarray(solve(ridged, y - y.mean(), assume_a="pos"))


def fit_subset(problem: Problem, mask: int, grid: Grid) -> SubsetModel:
    samples, packed = Samples.of(problem), pack([mask], problem.count)
    rows = [Grid((gamma,), grid.ridges) for gamma in grid.gammas]
    scores, settings = np.hstack(list(ordered_map(lambda row: samples.score(packed, row), rows)))
    best = int(scores.argmax())
    return SubsetModel(problem, mask, rows[best].only(int(settings[best])))


def checked_rows(search: Search) -> Problem:
    """The rows on which a search's models are checked: all, or a larger sample than its own."""
    rows = search.plan.rows
    return search.problem.sample(rows and max(rows, _CHECKED_ROWS))


@dataclass(frozen=True)
class Nested:
    """The search, repeated without each fold's rows."""

    problem: Problem
    folds: np.ndarray
    searches: tuple[Search, ...]

    def parity(self, choice: Question | int) -> Parity | None:
        """Each fold is predicted by its own answer to a question, or by one given subset.

        Scaling and setting come from the other folds too. None if a fold has no answer.
        """
        X, y = self.problem.X.to_numpy(float), self.problem.y.to_numpy()
        predicted = np.empty(len(y))
        for fold, search in enumerate(self.searches):
            mask = choice
            if isinstance(mask, Question):
                if mask != Question():
                    search = refine(search, [mask], _REFINING_COST / len(self.searches))
                if (answer := search.stored.answer(mask)) is None:
                    return None
                mask = answer.mask
            model = fit_subset(search.problem, mask, search.plan.grid)
            predicted[self.folds == fold] = model.predict(X[self.folds == fold])
        return Parity.of_all_rows(y, predicted)


def refine(search: Search, questions: list[Question], cost: float = _REFINING_COST) -> Search:
    """Take a guided search further for new questions, at a cost that a user can wait for."""
    wanted = Plan(200 * len(questions), search.plan.rows, search.plan.grid)
    return search.refined(questions, within(wanted, search.problem, cost).budget or 1)


def nested_steps(problem: Problem, plan: Plan) -> Steps[Nested]:
    """Where the plan is too long to repeat, each fold gets a shorter, guided search."""
    # With few rows, a fifth fewer to learn from would lower the score by itself.
    count = min(10 if len(problem.y) <= 200 else 5, len(np.unique(problem.groups)))
    folds, searches = grouped_folds(problem.groups, count), []
    for fold in range(count):
        training = problem.rows(np.flatnonzero(folds != fold))
        steps = search_steps(training, within(plan, training, _NESTED_COST / count))
        searches.append((yield from part(steps, fold, count)))
    yield 1.0, Nested(problem, folds, tuple(searches))


def nested_search(search: Search) -> Nested:
    return finish(nested_steps(checked_rows(search), search.plan))
