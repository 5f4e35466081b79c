"""The example tables. Each goes through the same reader as an upload."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from matsim_core.alloys.dataset import Dataset, Recipe, prepare
from matsim_core.alloys.elements import LANTHANIDES
from matsim_core.alloys.moments import SiteTable, read_sites
from matsim_core.alloys.table import interpret
from matsim_core.common.errors import MatsimError
from matsim_core.examples import published, simulated
from matsim_core.examples.origin import SIMULATED, Origin, credit
from matsim_core.tables.layout import Cells, read_cells

_PAPER_ELEMENTS = "Ag Cd Co Cr Cu Fe Mn Mo Ni Pd Rh Ru Tc Zn".split()


@dataclass(frozen=True)
class Example:
    title: str
    about: str
    load: Callable[[], Cells]
    recipe: Recipe
    origin: Origin = SIMULATED


def _cells(content: bytes, name: str) -> Cells:
    """Without their places in the file, of which an example keeps only a part."""
    return replace(read_cells(content, name), encoding=None, header=(), places=())


def _simulated(frame: pd.DataFrame) -> Cells:
    return _cells(frame.to_csv(index=False).encode(), "simulated.csv")


def _published(file: published.PublishedFile, columns: dict[str, str]) -> Cells:
    """The file's useful columns, under names that say what they are and give their units."""
    cells = _cells(published.fetch(file), file.name)
    return replace(cells, text=cells.text[list(columns)].rename(columns=columns))


def _only(cells: Cells, keep: pd.Series) -> Cells:
    rows = np.flatnonzero(keep)
    text = cells.text.iloc[rows].reset_index(drop=True)
    return replace(cells, text=text, source_rows=cells.source_rows[rows])


def _quaternaries() -> Cells:
    slots = {f"element{k}": f"element{k}" for k in range(1, 5)}
    cells = _published(published.QUATERNARIES, slots | {"TC": "Tc (K)", "M": "Magnetization (T)"})
    return _only(cells, cells.text[list(slots)].isin(_PAPER_ELEMENTS).all(axis=1))


def _binaries() -> Cells:
    cells = _published(published.CURIE_TEMPERATURES, {"Name": "Formula", "Tc": "Tc (K)"})
    present = interpret(cells).fractions > 0
    lanthanide = present.filter(LANTHANIDES).any(axis=1)
    metal = present[["Mn", "Fe", "Co", "Ni"]].any(axis=1)
    return _only(cells, (present.sum(axis=1) == 2) & lanthanide & metal)


_COBALT_DESCRIPTORS = {
    "C_R": "C_R (atoms/Å³)",
    "C_T": "C_T (atoms/Å³)",
    "vol_per_atom": "volume per atom (Å³)",
    "Z": "Z_R",
    "f4": "4f electrons",
    "d5": "5d electrons",
    "L4f": "L_4f",
    "S4f": "S_4f",
    "J4f": "J_4f",
    "(g-1)J4f": "(g_J − 1) J_4f",
    "(2-g)J4f": "(2 − g_J) J_4f",
}


def _rare_earth_cobalt() -> Cells:
    columns = {"name": "Formula", "polytyp2": "Structure type", "Tc": "Tc (K)"}
    return _published(published.RARE_EARTH_COBALT, columns | _COBALT_DESCRIPTORS)


def _heuslers() -> Cells:
    columns = {
        "composition": "Formula",
        "Tc (K)(KKR-FULL)": "Tc (K)",
        "formation energy (eV/atom)": "Formation energy (eV/atom)",
    }
    return _published(published.HEUSLERS, columns)


def _multi_principal() -> Cells:
    columns = {
        "FORMULA": "Formula",
        "PROPERTY: HV": "Hardness (HV)",
        "PROPERTY: YS (MPa)": "Yield strength (MPa)",
        "PROPERTY: UTS (MPa)": "Tensile strength (MPa)",
        "PROPERTY: Elongation (%)": "Elongation (%)",
        "PROPERTY: Processing method": "Processing method",
        r"PROPERTY: Test temperature ($^\circ$C)": "Test temperature (°C)",
        "PROPERTY: Type of test": "Type of test",
        "PROPERTY: BCC/FCC/other": "Structure",
        "REFERENCE: doi": "DOI",
    }
    return _published(published.MULTI_PRINCIPAL, columns)


def _soft_magnets() -> Cells:
    elements = "Fe Si C Al B P Ga Ge Cu Ag Au Zn Ti V Cr Mn Zr Nb Mo Hf Ta W Ce Pr Nd Gd U".split()
    same = ["Annealing temperature (K)", "Annealing time (s)", "Coercivity (A/m)"]
    columns = {element: f"{element} (at.%)" for element in elements} | {n: n for n in same}
    columns |= {"magnetic saturation(T)": "Saturation (T)", "reference doi": "DOI"}
    return _published(published.SOFT_MAGNETS, columns)


DEFAULT_EXAMPLE = "simulated-magnets"
EXAMPLES = {
    DEFAULT_EXAMPLE: Example(
        "Simulated magnets",
        "300 invented alloys whose Curie temperature follows one of two rules, with 5% outliers.",
        lambda: _simulated(simulated.magnets()[0]),
        Recipe("Simulated Tc (K)"),
    ),
    "simulated-three": Example(
        "Simulated: three mechanisms",
        "Three crossing surfaces over two plain descriptors, with no composition.",
        lambda: _simulated(simulated.mechanisms(3)[0]),
        Recipe("Simulated response", columns=("x1", "x2")),
    ),
    "simulated-one": Example(
        "Simulated: one mechanism",
        "One surface with outliers, to show what it looks like when there are no groups to find.",
        lambda: _simulated(simulated.mechanisms(1)[0]),
        Recipe("Simulated response", columns=("x1", "x2")),
    ),
    "simulated-binaries": Example(
        "Simulated binaries",
        "90 invented rare-earth binaries, whose Curie temperature follows three quantities.",
        lambda: _simulated(simulated.binaries()),
        Recipe(
            "Simulated Tc (K)",
            descriptor_set="binary",
            columns=("volume per atom (Å³)", "T–T distance (Å)", "c/a", "grain size (μm)"),
            volume="volume per atom (Å³)",
        ),
    ),
    "quaternaries": Example(
        "The eRSM paper's 990 alloys",
        "Calculated Curie temperature and magnetization of equiatomic bcc quaternaries.",
        _quaternaries,
        Recipe("Tc (K)"),
        credit("Fukushima et al. 2022, via H. Kino (MIT licence)"),
    ),
    "binaries": Example(
        "Rare-earth binaries",
        "Measured Curie temperatures of a lanthanide with Mn, Fe, Co or Ni.",
        _binaries,
        Recipe("Tc (K)", merge_repeats=True),
        credit("Nelson and Sanvito, via msg-byu (MIT licence)"),
    ),
    "rare-earth-cobalt": Example(
        "Rare-earth cobalt alloys",
        "Measured Curie temperatures of 60 alloys, with 11 of the relevance paper's descriptors.",
        _rare_earth_cobalt,
        Recipe("Tc (K)", descriptor_set="own", columns=tuple(_COBALT_DESCRIPTORS.values())),
        credit("Dam et al. 2018, via H. Kino (MIT licence)"),
    ),
    "heuslers": Example(
        "Heusler compounds",
        "Calculated Curie or Néel temperatures of 1,000 Heusler compounds.",
        _heuslers,
        Recipe("Tc (K)"),
        credit("NIMS DXMag HeuslerDB (MIT licence)"),
    ),
    "multi-principal": Example(
        "Multi-principal-element alloys",
        "Measured hardness and strength, with processing route and test temperature.",
        _multi_principal,
        Recipe("Hardness (HV)", columns=("Processing method",), merge_repeats=True),
        credit("Borg et al. 2020 (Apache-2.0 licence)"),
    ),
    "soft-magnets": Example(
        "Soft magnets",
        "Measured coercivity and saturation of nanocrystalline iron alloys, with their annealing.",
        _soft_magnets,
        Recipe(
            "Coercivity (A/m)",
            logarithm=True,
            columns=("Annealing temperature (K)", "Annealing time (s)"),
        ),
        credit("Wang et al. 2020 (MIT licence)"),
    ),
}


def example_sites() -> SiteTable:
    """Simulated Heusler compounds, with their sites and moments."""
    return read_sites(_simulated(simulated.heusler_sites()))


def load_example(key: str = DEFAULT_EXAMPLE, **choices: Any) -> Dataset:
    """An example, ready for a method. `choices` change its `Recipe`."""
    if key not in EXAMPLES:
        raise MatsimError(f"There is no example {key!r}. Choose one of {', '.join(EXAMPLES)}.")
    example = EXAMPLES[key]
    return prepare(interpret(example.load()), replace(example.recipe, **choices))
