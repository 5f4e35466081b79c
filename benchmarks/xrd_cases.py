"""Hard cases for the XRD methods, shared by the tests and the agreement benchmark."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import minimum_filter1d
from scipy.signal import find_peaks

from matsim_core import CompositionCalibration, Pattern
from matsim_core.xrd.structure import Site, Structure, read_cif, reflections

CRYSTALS = {
    "cubic": Structure(
        "MgO", (4.21,) * 3 + (90,) * 3, "F m -3 m", (Site("Mg", (0, 0, 0)), Site("O", (0.5,) * 3))
    ),
    "tetragonal": Structure(
        "TiO2",
        (4.59, 4.59, 2.96, 90, 90, 90),
        "P 42/m n m",
        (Site("Ti", (0, 0, 0)), Site("O", (0.305, 0.305, 0))),
    ),
    "hexagonal": Structure(
        "ZnO",
        (3.25, 3.25, 5.21, 90, 90, 120),
        "P 63 m c",
        (Site("Zn", (1 / 3, 2 / 3, 0)), Site("O", (1 / 3, 2 / 3, 0.382))),
    ),
}


def lab_pattern(structure, rng, zero=0.0, doublet=False, texture=2.0):
    """Noisy and textured, with a peak shape and widths that are not the fit's own."""
    x = np.arange(15, 100, 0.02)
    counts = 80 + 300 * np.exp(-x / 25)
    lines = reflections(structure, 1.540598, 100)
    heights = 60 * lines.intensity * texture ** rng.uniform(-1, 1, len(lines.intensity))
    for ratio, share in [(1, 1), (1.544426 / 1.540598, 0.5)][: 1 + doublet]:
        centres = 2 * np.degrees(np.arcsin(np.sin(np.radians(lines.two_theta / 2)) * ratio)) + zero
        widths = np.hypot(0.09, 0.12 * np.tan(np.radians(centres / 2)))
        counts += share * (1 + 1.66 * ((x[:, None] - centres) / widths) ** 2) ** -2 @ heights
    return Pattern(structure.name, x, rng.poisson(counts).astype(float), 1.540598)


def spoiled(patterns, seed, zero=0.0):
    """Each peak scaled by 0.2 to 5, and five strong lines at angles that all patterns share."""
    rng = np.random.default_rng(seed)
    low, high = patterns[0].two_theta[[0, -1]]
    angles = rng.uniform(low + 1, high - 1, 5)
    for pattern in patterns:
        x, y = pattern.two_theta, pattern.intensity
        floor = minimum_filter1d(y, len(y) // 40)
        tops = find_peaks(y, prominence=0.02 * np.ptp(y), distance=len(y) // 60)[0]
        factors = 5 ** rng.uniform(-1, 1, len(tops))
        y = floor + (y - floor) * factors[np.abs(x[:, None] - x[tops]).argmin(axis=1)]
        lines = np.exp(-0.5 * ((x[:, None] - angles) / 0.08) ** 2) @ rng.uniform(0.5, 2, 5)
        y = y + np.ptp(pattern.intensity) * (lines + rng.uniform(0, 0.3) * (high - x) / high)
        yield replace(pattern, two_theta=x + rng.uniform(-zero, zero), intensity=y)


def left_out_error(patterns, x):
    """Mean leave-one-out error; a refusal counts as the range."""
    parity = CompositionCalibration().fit(list(patterns), x).leave_one_out()
    failed = len(x) - len(parity.rows)
    return (np.abs(parity.predicted - parity.observed).sum() + failed * np.ptp(x)) / len(x)


def pymatgen_gap(path):
    """The largest difference in a line's intensity, of 100. Lines must agree within 0.005°."""
    from pymatgen.analysis.diffraction.xrd import XRDCalculator
    from pymatgen.core import Structure as Crystal

    ours = reflections(read_cif(path.read_bytes(), path.name), 1.5406, 90)
    theirs = XRDCalculator(1.5406).get_pattern(Crystal.from_file(path))
    same = np.abs(theirs.x[:, None] - ours.two_theta) < 0.005
    merged = same @ ours.intensity
    unmatched = ours.intensity[~same.any(axis=0)].max(initial=0)
    return max(np.abs(100 * merged / merged.max() - theirs.y).max(), unmatched)
