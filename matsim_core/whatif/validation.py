"""How good the predictor is beside plain models. Everything is fitted again without each fold."""

from dataclasses import dataclass

import numpy as np

from matsim_core.common import yardsticks
from matsim_core.common.errors import MatsimError
from matsim_core.common.folds import Parity, grouped_folds
from matsim_core.common.gaussian_process import fit_and_predict
from matsim_core.common.steps import Steps, part
from matsim_core.common.threads import single_threaded_blas
from matsim_core.similarity.checks import MIN_COMPOSITIONS, rows_to_hold_out
from matsim_core.similarity.experts.features import Training
from matsim_core.similarity.experts.predictor import Form, fit_steps

ONE_GP, MIXTURE, TREES = "One Gaussian process", "Mixture of experts", "Extra trees"


@dataclass(frozen=True)
class Trial:
    parities: dict[str, Parity]
    low: np.ndarray  # of the mixture's 90% intervals
    high: np.ndarray

    @property
    def covered(self) -> float:
        y = self.parities[MIXTURE].observed
        return float(((self.low <= y) & (y <= self.high)).mean())


def cross_validation(
    training: Training, form: Form = "learned", folds: int = 5, shuffle: int = 0
) -> Steps[Trial]:
    groups = training.groups
    if groups.max() + 1 < MIN_COMPOSITIONS:
        raise MatsimError(f"Cross-validation needs {MIN_COMPOSITIONS} different rows. Add some.")
    fold_of = grouped_folds(groups, folds, shuffle)
    return _trial(training, form, [fold_of == fold for fold in np.unique(fold_of)])


def element_hold_out(training: Training, element: str, form: Form = "learned") -> Steps[Trial]:
    """Every alloy with this element, predicted by models that never saw it."""
    holds = rows_to_hold_out(training.alloys.fractions, training.groups, element)
    return _trial(training, form, [holds])


def _trial(training: Training, form: Form, tests: list[np.ndarray]) -> Steps[Trial]:
    found = np.full((5, len(training.y)), np.nan)
    for number, test in enumerate(tests):
        known, new = (
            training.rows(np.flatnonzero(~test)),
            training.alloys.rows(np.flatnonzero(test)),
        )
        predictor = yield from part(fit_steps(known, form), number, len(tests))
        forecast = predictor.predict(new)
        described = known.describer.describe(known.alloys)
        X = np.nan_to_num(described.matrix)
        X_new = np.nan_to_num(known.describer.describe(new).matrix)
        with single_threaded_blas():
            process = fit_and_predict(X, known.y, X_new, described.blocks)
        features = predictor.features
        trees = yardsticks.extra_trees(features(known.alloys), known.y, features(new))
        process = np.maximum(process, predictor.floor)
        found[:, test] = process, forecast.value, trees, *forecast.interval()
    rows = np.flatnonzero(np.any(tests, axis=0))
    parities = {
        name: Parity(rows, training.y[rows], predicted[rows])
        for name, predicted in zip((ONE_GP, MIXTURE, TREES), found, strict=False)
    }
    yield 1.0, Trial(parities, found[3, rows], found[4, rows])
