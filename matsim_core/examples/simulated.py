"""Simulated tables. Their values follow invented rules, and describe no real material."""

from itertools import product

import numpy as np
import pandas as pd

from matsim_core.alloys.elements import LANTHANIDES, hund_4f
from matsim_core.alloys.formula import format_formula, format_rows
from matsim_core.alloys.moments import COLUMNS

_OUTLIER_SHARE = 0.05


def _with_outliers(
    curves: np.ndarray, noise: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Give each row one curve's value, or a value far from all. Returns y and the curve, or -1."""
    count, rows = curves.shape
    truth: np.ndarray = rng.integers(count, size=(rows,))
    y = curves[truth, np.arange(rows)] + rng.normal(0, noise, rows)
    for row in rng.permutation(rows)[: round(_OUTLIER_SHARE * rows)]:
        options = rng.uniform(curves.min(), curves.max(), 50)
        clearance = np.abs(options[:, None] - curves[:, row]).min(axis=1)
        y[row], truth[row] = options[np.minimum(clearance, 12 * noise).argmax()], -1
    return y, truth


def magnets(rows: int = 300, seed: int = 0) -> tuple[pd.DataFrame, np.ndarray]:
    """Alloys whose Curie temperature follows one of two rules, and each row's rule."""
    rng = np.random.default_rng(seed)
    elements = np.array(["Fe", "Co", "Ni", "Mn", "Cr", "Cu"])
    shares = np.zeros((rows, len(elements)))
    for row in shares:
        others = 1 + rng.permutation(len(elements) - 1)[:3]
        row[[0, *others]] = 5 + rng.multinomial(80, rng.dirichlet([2.0, 1.5, 1.5, 1.5]))
    fe, co, ni, mn, cr, cu = shares.T / 100
    curves = np.array(
        [
            330 + 750 * fe + 800 * co + 200 * ni - 250 * cr - 150 * cu,
            520 - 480 * fe + 150 * co + 420 * ni - 380 * mn - 300 * cr,
        ]
    )
    tc, truth = _with_outliers(curves, 22.0, rng)
    polarisation = np.where(truth == 0, 1.0, 0.55) * (2.1 * fe + 1.8 * co + 0.6 * ni)
    frame = pd.DataFrame(
        {
            "Formula": format_rows(pd.DataFrame(shares, columns=elements)),
            "Simulated Tc (K)": tc.round(1),
            "Simulated magnetization (T)": (polarisation * rng.normal(1, 0.04, rows)).round(3),
        }
    )
    return frame, truth


def mechanisms(count: int = 3, rows: int = 300, seed: int = 0) -> tuple[pd.DataFrame, np.ndarray]:
    """Up to three crossing surfaces over two plain descriptors, and each row's surface."""
    rng = np.random.default_rng(seed)
    x1, x2 = rng.uniform(-1, 1, (2, rows))
    curves = np.array([np.sin(2 * x1) + 0.8 * x2, 0.5 - x1 - x2**2, 0.9 * x1 * x2 - x2 + 0.5])
    y, truth = _with_outliers(curves[:count], 0.02, rng)
    return pd.DataFrame({"x1": x1, "x2": x2, "Simulated response": y}).round(4), truth


def binaries() -> pd.DataFrame:
    """Tc follows the metal, the density of the rare earth, and its de Gennes factor."""
    rng, records = np.random.default_rng(0), []
    strengths = {"Mn": 450.0, "Fe": 700.0, "Co": 1150.0, "Ni": 350.0}
    ratios = ((1, 2), (1, 3), (2, 7), (6, 23), (1, 5), (2, 17))
    kinds = list(product("Pr Nd Sm Gd Tb Dy Ho Er Tm Lu".split(), strengths, ratios))
    for rare_earth, metal, (r, t) in (kinds[k] for k in rng.permutation(len(kinds))[:90]):
        share, (_, _, total, lande) = r / (r + t), hund_4f(rare_earth)
        volume = (10.8 + 19 * share - 0.08 * LANTHANIDES.index(rare_earth)) * rng.normal(1, 0.02)
        de_gennes = (lande - 1) ** 2 * total * (total + 1)
        tc = strengths[metal] * np.exp(-((share / volume / 0.017) ** 2)) + 14 * de_gennes + 60
        distance = 2.35 + 0.7 * share + rng.normal(0, 0.03)
        shape, grain = rng.uniform(0.8, 1.5), rng.uniform(5, 40)
        name = format_formula({rare_earth: r, metal: t})
        records.append((name, round(tc + rng.normal(0, 15)), volume, distance, shape, grain))
    own = ["volume per atom (Å³)", "T–T distance (Å)", "c/a", "grain size (μm)"]
    return pd.DataFrame(records, columns=["Formula", "Simulated Tc (K)", *own]).round(3)


def heusler_sites(compounds: int = 240) -> pd.DataFrame:
    """A table of sites and moments, with two Curie temperatures that follow the amplitudes."""
    rng, rows = np.random.default_rng(0), []
    moments = {"Ti": 0.1, "V": 0.5, "Cr": 1.5, "Mn": 3.2, "Fe": 2.2, "Co": 1.1, "Ni": 0.35, "Cu": 0}
    for number in range(compounds):
        metals = rng.choice(list(moments), 3, p=np.array([1, 1, 1, 4, 4, 4, 2, 1]) / 18).tolist()
        elements = [*metals, str(rng.choice(["Al", "Ga", "Si", "Ge", "Sn"]))]
        own = [round(moments.get(element, 0) * rng.uniform(0.6, 1.3), 2) for element in elements]
        a = round(rng.uniform(5.6, 6.2), 3)
        mn, fe, co = (
            sum(m for e, m in zip(elements, own, strict=True) if e == z) / (a**3 / 4)
            for z in ("Mn", "Fe", "Co")
        )
        tc = 60 + (3000 * fe**0.8 + 1100 * mn**0.6) * (1 + 16 * co)
        calculated, measured = tc + rng.normal(0, 25), 0.85 * tc + 50 + rng.normal(0, 45)
        name = f"{''.join(elements)} #{number + 1}"
        for site, element, moment in zip("ABCD", elements, own, strict=True):
            rows.append((name, site, element, 1, moment, a, round(calculated), round(measured)))
    return pd.DataFrame(rows, columns=[*COLUMNS, "Simulated Tc (K)", "Second simulated Tc (K)"])
