"""One Gaussian process for a whole table: the yardstick, and the model behind the checks."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from matsim_core.common.kernel import LEVEL_VARIANCE, Kernel, fit_kernel, squared_distances
from matsim_core.common.sampling import fixed_sample
from matsim_core.common.scaling import scaling

_KERNEL_ROWS = 300
# An exact GP costs rows³; past this it trains on a random sample.
MAX_TRAINING_ROWS = 2_500


def choose_kernel(X: np.ndarray, y: np.ndarray, blocks: tuple[int, ...]) -> Kernel:
    """The likeliest kernel for standardised data, from a fixed sample of its rows."""
    rows = fixed_sample(len(y), _KERNEL_ROWS)
    length = 0.5 if X.shape[1] <= 2 else 1.5
    return fit_kernel(X[rows], y[rows], Kernel(blocks, (length,), 1.0, 0.1), steps=30)


def fit_and_predict(
    X: np.ndarray, y: np.ndarray, new: np.ndarray, blocks: tuple[int, ...]
) -> np.ndarray:
    """Predict the rows `new`. Scaling and kernel come from the training rows alone."""
    rows = fixed_sample(len(y), MAX_TRAINING_ROWS)
    (x_mean, x_scale), (y_mean, y_scale) = scaling(X), scaling(y)
    if np.isinf(y_scale):
        return np.full(len(new), y_mean)
    X, y = (X[rows] - x_mean) / x_scale, (y[rows] - y_mean) / y_scale
    kernel = choose_kernel(X, y, blocks)

    def covariance(points: np.ndarray) -> np.ndarray:
        distances = squared_distances(kernel.scaled(points), kernel.scaled(X))
        return LEVEL_VARIANCE + kernel.amplitude * np.exp(-0.5 * distances)

    weights = cho_solve(cho_factor(covariance(X) + kernel.noise * np.eye(len(y))), y)
    return covariance((new - x_mean) / x_scale) @ weights * y_scale + y_mean
