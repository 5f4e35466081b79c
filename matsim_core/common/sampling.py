"""Fewer rows, for a picture or for a fit that would take too long."""

import numpy as np


def evenly_spread(count: int, most: int) -> np.ndarray:
    """At most this many of the places 0…count − 1, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def fixed_sample(count: int, most: int) -> np.ndarray:
    """At most this many of the places 0…count − 1, in a random order that is always the same."""
    return np.random.default_rng(0).permutation(count)[:most]
