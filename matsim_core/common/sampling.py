"""Fewer rows, for a picture."""

import numpy as np


def evenly_spread(count: int, most: int) -> np.ndarray:
    """At most this many of the places 0…count − 1, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
