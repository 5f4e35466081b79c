"""Descriptors with their pairwise products, as in the HDE study of Heusler compounds."""

from collections.abc import Iterable, Sequence
from itertools import product

import pandas as pd

# The elements with an open 3d shell.
MAGNETIC = ("Ti", "V", "Cr", "Mn", "Fe", "Co", "Ni")
Name = str | int  # of a descriptor: its column's, or its position in an array
# The descriptors that are products, and what each is a product of.
Factors = dict[Name, tuple[Name, ...]]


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
    return with_products(as_inputs(fractions), list(as_inputs(fractions[leading])))


def as_inputs(fractions: pd.DataFrame) -> pd.DataFrame:
    """Under the names that they have in an equation: d_Fe, d_Co…"""
    return fractions.add_prefix("d_")


def factors_of(name: Name, factors: Factors | None) -> list[Name]:
    """A descriptor that is no product is its own only factor."""
    return list((factors or {}).get(name, (name,)))


def multiplied(
    inputs: pd.DataFrame, names: Iterable[Name], factors: Factors | None
) -> pd.DataFrame:
    """These descriptors, from the values of their factors. NaN where a factor is."""
    return pd.DataFrame(
        {name: inputs[factors_of(name, factors)].prod(axis=1, skipna=False) for name in names}
    )
