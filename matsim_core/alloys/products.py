"""Descriptors with their pairwise products, as in the HDE study of Heusler compounds."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

# The elements with an open 3d shell.
MAGNETIC = ("Ti", "V", "Cr", "Mn", "Fe", "Co", "Ni")
Factors = dict[str | int, tuple[str | int, ...]]


def with_products(frame: pd.DataFrame, leading: Sequence[str]) -> tuple[pd.DataFrame, Factors]:
    """The columns, and each one's product with each `leading` one, where that is not all zero.

    Squares are left out: with a free exponent, they would only repeat their column.
    """
    columns, factors = dict(frame.items()), Factors()
    for first, second in product(leading, frame):
        values = frame[first] * frame[second]
        if first != second and values.any() and (second, first) not in factors.values():
            columns[name := f"{first} × {second}"], factors[name] = values, (first, second)
    return pd.DataFrame(columns), factors


def fraction_products(fractions: pd.DataFrame) -> tuple[pd.DataFrame, Factors]:
    """Atomic fractions d_Y, and products d_Z d_Y with Z in Ti…Ni; without those, with any Z."""
    leading = [element for element in MAGNETIC if element in fractions] or list(fractions)
    return with_products(fractions.add_prefix("d_"), [f"d_{element}" for element in leading])
