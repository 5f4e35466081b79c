"""Plain models to compare a method with, on the same folds."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar

from matsim_core.common.folds import Parity
from matsim_core.common.scaling import scaling
from matsim_core.common.threads import ordered_map

# Training rows, their targets and new rows to predictions.
Model = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def _standardised(X: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean, scale = scaling(X)
    return (X - mean) / scale, np.clip((new - mean) / scale, -1e6, 1e6)


def linear(X: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """With a ridge, since there may be more descriptors than rows."""
    from sklearn.linear_model import RidgeCV

    X, new = _standardised(X, new)
    return np.asarray(RidgeCV(np.logspace(-4, 4, 17)).fit(X, y).predict(new))


def extra_trees(X: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    from sklearn.ensemble import ExtraTreesRegressor

    X, new = _standardised(X, new)
    mean, scale = scaling(y)
    if np.isinf(scale):
        return np.full(len(new), mean)
    trees = ExtraTreesRegressor(100, max_features=0.5, random_state=0).fit(X, (y - mean) / scale)
    return np.asarray(trees.predict(new) * scale + mean)


def power_law(X: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """b·x^α of a single column that is not negative."""
    top = X.max() or 1.0

    def fit(alpha: float) -> tuple[float, float]:
        power = (X[:, 0] / top) ** alpha
        factor = power @ y / max(power @ power, 1e-300)
        return float(((y - factor * power) ** 2).sum()), float(factor)

    alpha = minimize_scalar(lambda alpha: fit(alpha)[0], bounds=(0.01, 10)).x
    return np.asarray(fit(alpha)[1] * (new[:, 0] / top) ** alpha)


def cross_predict(model: Model, X: np.ndarray, y: np.ndarray, folds: np.ndarray) -> Parity:
    predicted = np.empty(len(y))

    def predict_fold(fold: int) -> None:
        predicted[folds == fold] = model(X[folds != fold], y[folds != fold], X[folds == fold])

    list(ordered_map(predict_fold, np.unique(folds)))
    return Parity.of_all_rows(y, predicted)
