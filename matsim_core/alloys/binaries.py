"""Descriptors of binaries of a rare earth (R) and a transition metal (T)."""

from functools import cache

import pandas as pd

from matsim_core.alloys.elements import (
    RARE_EARTHS,
    TRANSITION_METALS,
    element_table,
    hund_4f,
    hund_d,
)

_SEVEN = ("Z_T", "Z_R", "J_4f(1 − g_J)", "covalent radius of T (pm)", "ionization energy of T (eV)")


def is_rare_earth_binary(fractions: pd.DataFrame) -> pd.Series:
    """Which rows hold one rare earth, one transition metal and nothing else."""
    present = fractions > 0
    return (
        (present.sum(axis=1) == 2)
        & (present.filter(items=RARE_EARTHS).sum(axis=1) == 1)
        & (present.filter(items=TRANSITION_METALS).sum(axis=1) == 1)
    )


def binary_descriptors(fractions: pd.DataFrame, volume: pd.Series | None = None) -> pd.DataFrame:
    """The eRSM paper's seven."""
    every = all_binary_descriptors(fractions, volume)
    return every[[*_SEVEN, *every.columns[-2:]]]


def all_binary_descriptors(
    fractions: pd.DataFrame, volume: pd.Series | None = None
) -> pd.DataFrame:
    """Dam et al.'s 19 element descriptors, then C_T and C_R.

    These two are number densities if `volume` gives Å³ per atom, else atomic fractions.
    Several elements on one side, as in Sm(Fe,Co)5, are averaged; none gives NaN.
    """
    rare_earths = fractions.filter(items=RARE_EARTHS)
    metals = fractions.filter(items=TRANSITION_METALS)
    parts = [
        _average(table, own) for table, own in zip(_tables(), (metals, rare_earths), strict=True)
    ]
    unit, divisor = ("atomic fraction", 1.0) if volume is None else ("atoms/Å³", volume)
    for letter, own in (("T", metals), ("R", rare_earths)):
        parts.append((own.sum(axis=1) / divisor).to_frame(f"C_{letter} ({unit})"))
    return pd.concat(parts, axis=1)


def _average(table: pd.DataFrame, fractions: pd.DataFrame) -> pd.DataFrame:
    held = fractions.sum(axis=1)
    return (fractions.div(held, axis=0) @ table.loc[fractions.columns]).where(held > 0, axis=0)


@cache
def _tables() -> tuple[pd.DataFrame, pd.DataFrame]:
    metal = _element_columns(TRANSITION_METALS, "T", "metallic radius")
    metal[["S_d", "L_d", "J_d"]] = [hund_d(symbol) for symbol in TRANSITION_METALS]
    # mendeleev has no metallic radius for most lanthanides.
    rare_earth = _element_columns(RARE_EARTHS, "R", "atomic radius")
    rare_earth[["S_4f", "L_4f", "J_4f", "g_J"]] = [hund_4f(symbol) for symbol in RARE_EARTHS]
    rare_earth["J_4f g_J"] = rare_earth["J_4f"] * rare_earth["g_J"]
    rare_earth["J_4f(1 − g_J)"] = rare_earth["J_4f"] * (1 - rare_earth["g_J"])
    return metal, rare_earth


def _element_columns(symbols: tuple[str, ...], letter: str, radius: str) -> pd.DataFrame:
    names = {
        "atomic number": f"Z_{letter}",
        f"{radius} (pm)": f"{radius} of {letter} (pm)",
        "covalent radius (pm)": f"covalent radius of {letter} (pm)",
        "first ionization energy (eV)": f"ionization energy of {letter} (eV)",
        "electronegativity": f"electronegativity of {letter}",
    }
    return element_table().loc[list(symbols), list(names)].rename(columns=names)
