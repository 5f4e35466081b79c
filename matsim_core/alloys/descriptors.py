"""Descriptors: from atomic fractions (one column per element), and from the user's columns."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from matsim_core.alloys.binaries import (
    all_binary_descriptors,
    binary_descriptors,
    is_rare_earth_binary,
)
from matsim_core.alloys.elements import PROPERTIES, element_table
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_CATEGORIES

DescriptorSet = Literal["compositional", "fractions", "binary", "binary-all", "own"]
BINARY_SETS = {"binary": binary_descriptors, "binary-all": all_binary_descriptors}
_CATEGORY_MARK = ": "  # as in "Route: cast"


@dataclass(frozen=True)
class Descriptors:
    """Numbers that describe each row. Columns of one block share a kernel length."""

    frame: pd.DataFrame
    blocks: tuple[int, ...]

    @property
    def matrix(self) -> np.ndarray:
        return self.frame.to_numpy(float)

    def of_columns(self, columns: tuple[str, ...]) -> pd.DataFrame:
        """Those that stand for these columns of the table, or for one of their categories."""
        names, prefixes = self.frame.columns, tuple(name + _CATEGORY_MARK for name in columns)
        return self.frame.loc[:, names.isin(columns) | names.str.startswith(prefixes)]

    def only(self, names: tuple[str, ...]) -> "Descriptors":
        """Each in a block of its own. Without names, all stay as they are."""
        for name in set(names) - set(self.frame):
            raise MatsimError(f"There is no descriptor {quoted(name)}. Check its name.")
        return Descriptors(self.frame[list(names)], tuple(range(len(names)))) if names else self


def default_set(fractions: pd.DataFrame) -> DescriptorSet:
    if fractions.shape[1] == 0:
        return "own"
    binary = is_rare_earth_binary(fractions.dropna())
    return "binary" if binary.all() else "compositional"


def describe_rows(
    kind: DescriptorSet, fractions: pd.DataFrame, own: pd.DataFrame, volume: pd.Series | None = None
) -> Descriptors:
    """One set of descriptors, followed by the `own` columns. A category gets a column per value."""
    parts: list[pd.DataFrame] = []
    if kind == "compositional":
        parts.append(compositional_descriptors(fractions))
    elif kind == "fractions":
        parts.append(fraction_descriptors(fractions))
    elif kind in BINARY_SETS:
        parts += [column.to_frame() for _, column in BINARY_SETS[kind](fractions, volume).items()]
    parts += [_own_column(column) for _, column in own.items()]
    if not parts:
        raise MatsimError(
            "There are no descriptors. Pick at least one column that describes a row."
        )
    blocks = tuple(block for block, part in enumerate(parts) for _ in part)
    return Descriptors(pd.concat(parts, axis=1).astype(float), blocks)


def categories(column: pd.Series) -> pd.Series:
    """Each cell under the first spelling of its category: "Cast" and "CAST" are one."""
    text = column.astype(object).fillna("not given").astype("str")
    return text.groupby(
        text.str.normalize("NFKC").str.casefold().str.rstrip(".").to_numpy()
    ).transform("first")


def _own_column(column: pd.Series) -> pd.DataFrame:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_frame()
    if isinstance(column.dtype, pd.CategoricalDtype):  # its categories are already settled
        return pd.get_dummies(column, prefix=str(column.name), prefix_sep=_CATEGORY_MARK)
    values = categories(column)
    if values.nunique() > min(MAX_CATEGORIES, max(len(values) / 2, 2)):
        raise MatsimError(
            f"Column {quoted(column.name)} holds {values.nunique():,} different texts, such as "
            f"{quoted(values.iloc[0])}: too many for a category. Leave it out, or make it numeric."
        )
    return pd.get_dummies(values, prefix=str(column.name), prefix_sep=_CATEGORY_MARK)


def fraction_descriptors(fractions: pd.DataFrame) -> pd.DataFrame:
    """The atomic fractions, named so that none collides with a property such as Tc."""
    return fractions.add_suffix(" fraction")


def compositional_descriptors(fractions: pd.DataFrame) -> pd.DataFrame:
    """The 135 descriptors: 15 means, 15 standard deviations and 105 covariances.

    Each is taken over the elements of the alloy, weighted by atomic fraction.
    """
    weights = fractions.to_numpy(float)
    values = element_table().loc[fractions.columns, list(PROPERTIES)].to_numpy(float)
    first, second = np.triu_indices(len(PROPERTIES), k=1)
    mean = weights @ values

    def covariance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        product = weights @ (values[:, a] * values[:, b])
        difference = product - mean[:, a] * mean[:, b]
        # Rounding would turn a true zero into noise, which standardising then blows up.
        return np.where(np.abs(difference) < 1e-12 * np.abs(product), 0.0, difference)

    own = np.arange(len(PROPERTIES))
    names = [
        *(f"mean {name}" for name in PROPERTIES),
        *(f"std {name}" for name in PROPERTIES),
        *(f"cov {PROPERTIES[a]} × {PROPERTIES[b]}" for a, b in zip(first, second, strict=True)),
    ]
    numbers = np.hstack([mean, np.sqrt(covariance(own, own)), covariance(first, second)])
    return pd.DataFrame(numbers, index=fractions.index, columns=names)
