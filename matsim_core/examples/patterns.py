"""Example sets of powder patterns."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from matsim_core.examples import published
from matsim_core.examples.origin import SIMULATED, Origin, credit
from matsim_core.xrd.distances import DTW
from matsim_core.xrd.pattern import ANODES, Pattern
from matsim_core.xrd.reading import read_files
from matsim_core.xrd.samples import join_sample_file
from matsim_core.xrd.simulation import Instrument, simulate, substitute
from matsim_core.xrd.structure import Site, Structure

# The ThMn12 type (Florio et al. 1952), with the cell of SmFe11Ti.
SMFE12 = Structure(
    "SmFe12",
    (8.56, 8.56, 4.80, 90, 90, 90),
    "I 4/m m m",
    (
        Site("Sm", (0, 0, 0)),
        Site("Fe", (0.25, 0.25, 0.25)),
        Site("Fe", (0.361, 0, 0)),
        Site("Fe", (0.278, 0.5, 0)),
    ),
)
SYNCHROTRON = Instrument(wavelength=0.496, low=8, high=24, width=0.04)
VOLUME, ENERGY = "Cell volume (Å³)", "Simulated formation energy (eV)"
MAGNETIZATION = "Simulated magnetization (T)"

Loaded = tuple[tuple[Pattern, ...], pd.DataFrame]


def one_twelve(zr: float, ti: float, strain: tuple[float, float] = (0, 0)) -> Structure:
    """(Sm1−zr Zr_zr) Fe12−ti Ti_ti, with Ti on 8i. How the cell follows both is invented."""
    alloy = substitute(substitute(SMFE12, 0, "Zr", zr), 2, "Ti", ti / 4)
    growth = np.array([-0.012, -0.004]) * zr + np.array([0.0016, 0.0008]) * (ti - 1) + strain
    return alloy.with_constants(SMFE12.constants * (1 + growth))


def as_measured(pattern: Pattern, rng: np.random.Generator, name: str) -> Pattern:
    """With a background and counting noise."""
    counts = 200 * pattern.intensity + np.linspace(150, 80, len(pattern.intensity))
    return replace(pattern, name=name, intensity=rng.poisson(counts).astype(float))


def _series(element: str, levels: list[float], scatter: float, unknowns: list[float]) -> Loaded:
    """Five arrangements of the substituent at each level, whose cells differ by `scatter`."""
    rng, patterns, rows = np.random.default_rng(0), [], []

    def structure(level: float, strain: tuple[float, float]) -> Structure:
        return one_twelve(level, 1, strain) if element == "Zr" else one_twelve(0, level, strain)

    def magnetization(level: float) -> float:
        return 1.3 + 0.1 * level if element == "Zr" else 1.7 - 0.35 * level

    for level in levels:
        for letter in "abcde":
            offset = rng.normal(0, scatter)
            alloy = replace(
                structure(level, (offset, offset / 2)), name=f"{element} {level:g} {letter}"
            )
            patterns.append(simulate(alloy, SYNCHROTRON))
            energy = -0.05 * level + 0.02 * (offset / scatter) ** 2
            rows.append((level, alloy.volume, magnetization(level) + rng.normal(0, 0.008), energy))
    for letter, level in zip("AB", unknowns, strict=True):
        pattern = simulate(structure(level, (0, 0)), SYNCHROTRON)
        patterns.append(
            as_measured(pattern, rng, f"Unknown {letter} (simulated, {element} {level:g})")
        )
        rows.append((np.nan, np.nan, magnetization(level), np.nan))
    columns = [f"{element} per formula unit", VOLUME, MAGNETIZATION, ENERGY]
    return tuple(patterns), pd.DataFrame(rows, [p.name for p in patterns], columns).round(4)


def _perovskites() -> Loaded:
    files = [(file.name, published.fetch(file)) for file in published.PEROVSKITES]
    patterns = tuple(replace(p, wavelength=ANODES["Cu"][0]) for p in read_files(files).patterns)
    names = [pattern.name for pattern in patterns]
    tenths = [name.removeprefix("FAPbI3")[0] for name in names]
    x = [int(digit) / 10 if digit.isdigit() else 1.0 for digit in tenths]
    return patterns, pd.DataFrame({"FAPbI3 share x": x}, names)


def _fe_ga_pd() -> Loaded:
    patterns = read_files([("Spot.txt", published.fetch(published.FE_GA_PD_PATTERNS))]).patterns
    names = [pattern.name for pattern in patterns]
    shares, signal = (
        join_sample_file(names, published.fetch(file), file.name)[0]
        for file in (published.FE_GA_PD_COMPOSITIONS, published.FE_GA_PD_SIGNAL)
    )
    return patterns, shares.assign(**{"Magnetic signal": signal.iloc[:, 0]})


@dataclass(frozen=True)
class PatternExample:
    title: str
    load: Callable[[], Loaded]
    origin: Origin = SIMULATED
    settings: dict[str, object] = field(default_factory=dict)  # where the page's controls start
    structures: tuple[Structure, ...] = ()


def _paper_settings(element: str) -> dict[str, object]:
    column = f"{element} per formula unit"
    return {
        "measure": DTW,
        "label": column,
        "composition": [column],
        "band": 0.01,
        "background": True,
    }


DEFAULT_PATTERNS = "simulated-zr"
PATTERN_EXAMPLES = {
    DEFAULT_PATTERNS: PatternExample(
        "Simulated (Sm,Zr)Fe11Ti: the clean case",
        lambda: _series("Zr", [0, 0.125, 0.25, 0.375, 0.5], 1.5e-4, [0.1, 0.4]),
        settings=_paper_settings("Zr"),
        structures=(SMFE12,),
    ),
    "simulated-ti": PatternExample(
        "Simulated Sm(Fe,Ti)12: the degenerate case",
        lambda: _series("Ti", [0, 0.5, 1, 1.5, 2], 9e-4, [0.5, 1.5]),
        settings=_paper_settings("Ti"),
        structures=(SMFE12,),
    ),
    "perovskites": PatternExample(
        "Perovskite series",
        _perovskites,
        credit("Oviedo et al. 2019 (Apache-2.0 licence); Cu Kα is inferred"),
        {"composition": ["FAPbI3 share x"], "background": True},
    ),
    "fe-ga-pd": PatternExample(
        "Fe-Ga-Pd composition spread",
        _fe_ga_pd,
        credit("Long et al. 2007, Kusne et al. 2020 (NIST, public domain)"),
        {"composition": ["Fe", "Ga", "Pd"], "wavelength": "Unknown, but one for all"},
    ),
}
