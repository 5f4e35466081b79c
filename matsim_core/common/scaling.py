"""Standardising columns."""

import numpy as np


def scaling(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean and standard deviation of each column. A constant column scales to zero."""
    mean, spread = values.mean(axis=0), values.std(axis=0)
    return mean, np.where(spread > 1e-12 * np.abs(mean), spread, np.inf)


def standardised(values: np.ndarray) -> np.ndarray:
    mean, scale = scaling(values)
    return np.asarray((values - mean) / scale)


def is_constant(values: np.ndarray) -> bool:
    """Whether no column varies by more than rounding."""
    return bool(np.isinf(scaling(values)[1]).all())
