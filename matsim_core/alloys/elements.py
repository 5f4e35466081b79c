"""Element data, from mendeleev's database."""

import re
import sqlite3
from contextlib import closing
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import pandas as pd

PROPERTIES = (
    "atomic number",
    "atomic weight",
    "period",
    "group",
    "Pettifor number",
    "covalent radius (pm)",
    "van der Waals radius (pm)",
    "electronegativity",
    "first ionization energy (eV)",
    "second ionization energy (eV)",
    "polarizability (bohr³)",
    "density (g/cm³)",
    "melting point (K)",
    "boiling point (K)",
    "unpaired electrons",
)

# Slater's, and for 12 neighbours. Not every element has them.
_RADII = ("atomic radius (pm)", "metallic radius (pm)")

LANTHANIDES = tuple("La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu".split())
RARE_EARTHS = ("Sc", "Y", *LANTHANIDES)
TRANSITION_METALS = tuple(
    "Ti V Cr Mn Fe Co Ni Cu Zn Zr Nb Mo Tc Ru Rh Pd Ag Cd Hf Ta W Re Os Ir Pt Au Hg".split()
)

# Elements past lawrencium make no alloys, and their symbols would only hide typing errors.
# Of several allotropes, the one that melts highest is the stable solid.
_QUERY = """
SELECT symbol, name, electronic_configuration,
    atomic_radius, metallic_radius_c12,
    atomic_number, atomic_weight, period, COALESCE(group_id, 3), pettifor_number,
    covalent_radius_pyykko, vdw_radius, en_pauling,
    (SELECT ionization_energy FROM ionizationenergies i
        WHERE i.atomic_number = e.atomic_number AND ion_charge = 0),
    (SELECT ionization_energy FROM ionizationenergies i
        WHERE i.atomic_number = e.atomic_number AND ion_charge = 1),
    dipole_polarizability, density,
    (SELECT MAX(COALESCE(melting_point, triple_point_temperature)) FROM phasetransitions p
        WHERE p.atomic_number = e.atomic_number),
    (SELECT MAX(boiling_point) FROM phasetransitions p WHERE p.atomic_number = e.atomic_number)
FROM elements e WHERE atomic_number <= 103 ORDER BY atomic_number
"""


@cache
def element_table() -> pd.DataFrame:
    """One row per element, by symbol: its `name`, `shells`, two radii and the 15 `PROPERTIES`.

    A missing value, such as the Pauling electronegativity of Pm, Eu, Tb and Yb, is
    interpolated between the neighbours in atomic number.
    """
    # Importing mendeleev takes over a second; its database opens in milliseconds.
    path = Path(str(distribution("mendeleev").locate_file("mendeleev/elements.db"))).resolve()
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        rows = database.execute(_QUERY).fetchall()
    table = pd.DataFrame(rows, columns=["symbol", "name", "shells", *_RADII, *PROPERTIES[:-1]])
    table["unpaired electrons"] = table["shells"].map(_unpaired_electrons)
    numbers = table[list(PROPERTIES)].astype(float).interpolate(limit_direction="both")
    return pd.concat([table[["symbol", "name", "shells", *_RADII]], numbers], axis=1).set_index(
        "symbol"
    )


@cache
def symbols() -> frozenset[str]:
    return frozenset(element_table().index)


def _unpaired_electrons(configuration: str) -> int:
    capacity = {"s": 2, "p": 6, "d": 10, "f": 14}
    shells = re.findall(r"\d([spdf])(\d*)", configuration)
    return sum(min(int(count or 1), capacity[shell] - int(count or 1)) for shell, count in shells)


def _hund(electrons: int, angular: int) -> tuple[float, float, float]:
    """S, L and J of a shell with this angular momentum, by Hund's rules."""
    orbitals = 2 * angular + 1
    unpaired = min(electrons, 2 * orbitals - electrons)
    spin, orbital = unpaired / 2, float(sum(range(angular, angular - unpaired, -1)))
    return spin, orbital, abs(orbital - spin) if electrons < orbitals else orbital + spin


def hund_d(symbol: str) -> tuple[float, float, float]:
    """S, L and J of the outer d shell of a transition metal's free atom."""
    electrons = re.findall(r"\dd(\d*)", str(element_table().at[symbol, "shells"]))[-1]
    return _hund(int(electrons or 1), 2)


def hund_4f(symbol: str) -> tuple[float, float, float, float]:
    """S, L, J and the Landé g_J of the R³⁺ ion's ground state, by Hund's rules."""
    spin, orbital, total = _hund(LANTHANIDES.index(symbol) if symbol in LANTHANIDES else 0, 3)
    if total == 0:
        return spin, orbital, 0.0, 0.0
    lande = 1.5 + (spin * (spin + 1) - orbital * (orbital + 1)) / (2 * total * (total + 1))
    return spin, orbital, total, lande
