"""HDE as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from itertools import islice
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from matsim_core.alloys.model_input import check_seed, group_labels, numeric_frame, numeric_input
from matsim_core.alloys.products import Name
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.threads import single_threaded_blas
from matsim_core.hde.search import Plan, grow
from matsim_core.hde.validation import cross_validate

_MOST_GENERATIONS = 200


class HDERegressor(RegressorMixin, BaseEstimator):
    """A readable equation, grown one term at a time.

    Parameters
    ----------
    generations : The number of terms, or "auto" to let 4-fold cross-validation choose.
    refit : After each generation, fit all coefficients and exponents together, with shrinkage.
    banned : Descriptors not to use.
    forced : The descriptor of some generations, such as `{1: "Fe"}`.
    random_state : Seed of the folds.

    Attributes
    ----------
    steps_ : Each term's `descriptor`, `alpha`, `zeta`, `beta` and training `r2`. There are fewer
        than `generations` if no descriptor adds anything.
    equation_ : The steps with the offset and the slope; see `matsim_core.hde.export`.
    validation_ : The cross-validation, if `generations` is "auto"; else None.
    """

    def __init__(
        self,
        generations: int | str = "auto",
        refit: bool = False,
        banned: Sequence[Name] = (),
        forced: Mapping[int, Name] | None = None,
        random_state: int = 0,
    ) -> None:
        self.generations = generations
        self.refit = refit
        self.banned = banned
        self.forced = forced
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Each column of X is a descriptor. Equal rows, or else `groups`, share a fold."""
        check_seed(self.random_state)
        frame, target = numeric_input(X, y)
        plan = Plan(bool(self.refit), tuple(self.banned), tuple((self.forced or {}).items()))
        count, self.validation_ = self.generations, None
        if count != "auto" and not (
            isinstance(count, Integral) and 1 <= int(count) <= _MOST_GENERATIONS
        ):
            raise MatsimError(f"generations is {count!r}. Use 'auto', or 1 to {_MOST_GENERATIONS}.")
        with single_threaded_blas():
            path = grow(frame.to_numpy(), target, list(frame), plan)
            found = [next(path)]  # its refusals come before the long work
            if count == "auto":
                if groups is None:
                    groups = pd.util.hash_pandas_object(frame, index=False)
                labels = group_labels(groups, len(target), sort=True)
                self.validation_ = cross_validate(frame, target, labels, plan, self.random_state)
                count = self.validation_.best
            found += islice(path, int(count) - 1)
        self.equation_ = found[-1].equation
        self.steps_ = list(self.equation_.steps)
        self.n_features_in_, self._columns = frame.shape[1], list(frame)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A DataFrame needs only the columns that the equation uses, in any order."""
        check_is_fitted(self, "equation_")
        used = self.equation_.descriptors
        if not isinstance(X, pd.DataFrame) or all(isinstance(name, int) for name in self._columns):
            X = pd.DataFrame(X)
            if X.shape[1] != self.n_features_in_:
                raise MatsimError(
                    f"X has {X.shape[1]} columns. Give the {self.n_features_in_} that were fitted."
                )
            X = X.set_axis(self._columns, axis=1)
        for name in set(used) - set(X):
            raise MatsimError(f"X has no column {quoted(name)}, which the equation needs. Add it.")
        return self.equation_.predict(numeric_frame(X[used]))
