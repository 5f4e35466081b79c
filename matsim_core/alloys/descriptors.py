"""Descriptors: from atomic fractions (one column per element), and from the user's columns."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from matsim_core.alloys.elements import (
    PROPERTIES,
    RARE_EARTHS,
    TRANSITION_METALS,
    element_table,
    hund_4f,
)
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_CATEGORIES

DescriptorSet = Literal["compositional", "fractions", "binary", "own"]


@dataclass(frozen=True)
class Descriptors:
    """Numbers that describe each row. Columns of one block share a kernel length."""

    frame: pd.DataFrame
    blocks: tuple[int, ...]

    @property
    def matrix(self) -> np.ndarray:
        return self.frame.to_numpy(float)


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
    elif kind == "binary":
        parts += [column.to_frame() for _, column in binary_descriptors(fractions, volume).items()]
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
    values = categories(column)
    if values.nunique() > min(MAX_CATEGORIES, max(len(values) / 2, 2)):
        raise MatsimError(
            f"Column {quoted(column.name)} holds {values.nunique():,} different texts, such as "
            f"{quoted(values.iloc[0])}: too many for a category. Leave it out, or make it numeric."
        )
    return pd.get_dummies(values, prefix=str(column.name), prefix_sep=": ")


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


def is_rare_earth_binary(fractions: pd.DataFrame) -> pd.Series:
    """Which rows hold one rare earth, one transition metal and nothing else."""
    present = fractions > 0
    return (
        (present.sum(axis=1) == 2)
        & (present.filter(items=RARE_EARTHS).sum(axis=1) == 1)
        & (present.filter(items=TRANSITION_METALS).sum(axis=1) == 1)
    )


def binary_descriptors(fractions: pd.DataFrame, volume: pd.Series | None = None) -> pd.DataFrame:
    """The eRSM paper's seven descriptors for rare-earth (R) transition-metal (T) binaries.

    C_T and C_R are number densities if `volume` gives Å³ per atom, else atomic fractions.
    """
    if not is_rare_earth_binary(fractions).all():
        raise MatsimError(
            "These seven descriptors need one rare earth and one transition metal in each "
            "alloy. Leave the other rows out, or use the compositional descriptors."
        )
    rare_earths = fractions.filter(items=RARE_EARTHS)
    metals = fractions.filter(items=TRANSITION_METALS)
    rare_earth = element_table().loc[rare_earths.idxmax(axis=1)]
    metal = element_table().loc[metals.idxmax(axis=1)]
    terms = [hund_4f(symbol) for symbol in rare_earth.index]
    unit, divisor = ("atomic fraction", 1.0) if volume is None else ("atoms/Å³", volume)
    return pd.DataFrame(
        {
            "Z_T": metal["atomic number"].to_numpy(),
            "Z_R": rare_earth["atomic number"].to_numpy(),
            "J_4f(1 − g_J)": [total * (1 - lande) for _, _, total, lande in terms],
            "covalent radius of T (pm)": metal["covalent radius (pm)"].to_numpy(),
            "ionization energy of T (eV)": metal["first ionization energy (eV)"].to_numpy(),
            f"C_T ({unit})": metals.sum(axis=1) / divisor,
            f"C_R ({unit})": rare_earths.sum(axis=1) / divisor,
        },
        index=fractions.index,
    )
