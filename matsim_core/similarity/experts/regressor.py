"""The mixture of experts as a scikit-learn estimator."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from matsim_core.alloys.columns import Choice
from matsim_core.alloys.descriptors import default_set
from matsim_core.alloys.model_input import Columns, alloy_input, group_labels, new_alloys
from matsim_core.alloys.rows import Describer
from matsim_core.common.errors import MatsimError
from matsim_core.common.forecast import LEVEL, Forecast
from matsim_core.common.records import Arrays, from_record, to_record
from matsim_core.similarity.experts.features import Training
from matsim_core.similarity.experts.predictor import Form, Predictor, fit_predictor


@dataclass(frozen=True)
class _Saved:
    parameters: dict[str, Any]
    predictor: Predictor
    columns: Columns


class MixtureOfExperts(RegressorMixin, BaseEstimator):
    """One model for each mechanism that eRSM finds, and a gate that picks among them.

    Parameters
    ----------
    random_state : Seed of the draws, the folds and the trees.
    form : "learned", or "paper" for a gate on the t-SNE map and one plain GP for each region.
    floor : The least possible target. None takes 0 if no known value is negative.
    composition : The composition's columns in X. None finds them; False uses X as it is.

    Attributes
    ----------
    predictor_ : The fitted model, as `matsim_core.whatif` takes it.
    """

    predictor_: Predictor
    _columns: Columns

    def __init__(
        self,
        random_state: int = 0,
        form: Form = "learned",
        floor: float | None = None,
        composition: Choice = None,
    ) -> None:
        self.random_state = random_state
        self.form = form
        self.floor = floor
        self.composition = composition

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """X is an array, a DataFrame or a list of formulas. `groups` marks repeats, where no
        composition does."""
        if not (isinstance(self.random_state, Integral) and 0 <= int(self.random_state) < 10**8):
            raise MatsimError(f"random_state is {self.random_state!r}. Use a whole number from 0.")
        alloys, target, self._columns = alloy_input(X, y, self.composition)
        describer = Describer.of(alloys, default_set(alloys.fractions), (*alloys.conditions,))
        labels = None if groups is None else group_labels(groups, len(target))
        training = Training(alloys, target, describer, self.floor, labels)
        self.predictor_ = fit_predictor(training, self.form, int(self.random_state))
        self.n_features_in_ = len(self._columns.names)
        return self

    def forecast(self, X: Any) -> Forecast:
        """Each mechanism's probability and outcome."""
        check_is_fitted(self, "predictor_")
        return self.predictor_.predict(new_alloys(X, self._columns))

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The median of the forecast, and perhaps its standard deviation."""
        forecast = self.forecast(X)
        return (forecast.value, forecast.std) if return_std else forecast.value

    def predict_interval(self, X: Any, level: float = LEVEL) -> tuple[np.ndarray, np.ndarray]:
        return self.forecast(X).interval(level)

    def to_record(self) -> tuple[Any, Arrays]:
        """The fitted model as JSON-ready data and plain arrays."""
        check_is_fitted(self, "predictor_")
        return to_record(_Saved(self.get_params(), self.predictor_, self._columns))

    @classmethod
    def from_record(cls, record: Any, arrays: Arrays) -> Self:
        saved = from_record(_Saved, record, arrays)
        model = cls(**saved.parameters)
        model.predictor_, model._columns = saved.predictor, saved.columns
        return model
