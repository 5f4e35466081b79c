"""Simulated patterns, written in random mixes of the habits of real files."""

import os
import random
from collections import Counter

import numpy as np

from matsim_core import PatternReading
from matsim_core.xrd.pattern import ANODES
from matsim_core.xrd.pattern_file import read_pattern_file

FILES = 600 * int(os.environ.get("MATSIM_FUZZ", "1"))
TITLES = ["Si powder", "measured on Monday", "Omega phase of Ti", "Sample Q-12", "Run 3 of 12"]
TITLES += [
    "Date: 01/02/2020",
    "Range 20 80",
    "Voltage = 40 kV",
    "a = 5.431 A",
    "2024",
    "Zr, 5 h, 900",
]
ANGLES = ["2theta", "2θ (°)", "Angle", "2Theta (deg)", "Pos. [°2Th.]", "tth", "x", "2th_deg"]
INTENSITIES = ["I", "counts", "Intensity (a.u.)", "Yobs", "y", "Int"]
# Headers, and the values from d in Å.
SPACINGS = [
    (["q (1/Å)", "q_A^-1", "Q [Å⁻¹]", "q"], lambda d: 2 * np.pi / d),
    (["q (nm-1)", "q_nm^-1", "Q (Inverse Nanometres)", "q"], lambda d: 20 * np.pi / d),
    (["d (Å)", "d-spacing", "d/A"], lambda d: d),
    (["d (nm)"], lambda d: d / 10),
    (["d*2_nm^-2"], lambda d: 100 / d**2),
]


def simulated(rng, x):
    """Counts, and the curve that they scatter about."""
    curve = rng.uniform(20, 600) * (1 + rng.uniform(0, 2) * np.exp(-x / 20))
    width = rng.uniform(1.5, 6) * (x[1] - x[0])
    for centre in rng.uniform(x[0], x[-1], rng.integers(2, 7)):
        curve += rng.uniform(300, 9000) / (1 + ((x - centre) / width) ** 2) ** 2
    return rng.poisson(curve).astype(float), curve


def radiation_line(pick):
    """A header's line, and the wavelength that it means."""
    first, second = ANODES[anode := pick.choice(["Cu", "Cu", "Co", "Mo"])]
    return pick.choice(
        [
            (f"Wavelength = {first}", first),
            (f"Wavelength (nm): {first / 10:.7f}", first),
            (f"lambda = {(2 * first + second) / 3:.4f} A", first),
            (f"{anode} Kα, λ = {first:.2f} Å", first),
            (f"K-Alpha1 wavelength {first}\nK-Alpha2 wavelength {second}", first),
            (f"Radiation: {anode} Ka", first),
            ("Wavelength: 4.13263e-11", 0.413263),
        ]
    )


def written(seed):
    """A file's name and content; then its true 2θ or d, its intensities and its wavelength."""
    pick, rng = random.Random(seed), np.random.default_rng(seed)
    step, points = pick.choice([0.02, 0.05, 0.125, 0.2]), pick.randint(60, 300)
    x = np.round(pick.choice([20, 25.5, 31.013]) + step * np.arange(points), 3)
    samples = [simulated(rng, x) for _ in range(pick.choice([1, 1, 1, 1, 2, 4]))]
    line, wavelength = radiation_line(pick) if pick.random() < 0.5 else ("", None)
    separator = pick.choice([" ", "   ", "\t", ";", ",", ", "])
    comma = "," not in separator and pick.random() < 0.3
    mark = pick.choice(["", "# ", "' ", "! "])
    named = len(samples) > 1 or pick.random() < 0.7

    def cells(values, form):
        texts = (format(value, form) for value in values)
        return [t.translate({44: 46, 46: 44}) if comma else t for t in texts]

    truth, axis = x, (pick.choice(ANGLES), cells(x, pick.choice([".3f", ".4f", ".6e"])))
    if named and pick.random() < 0.25:
        headers, from_d = pick.choice(SPACINGS)
        truth = ANODES["Cu"][0] / (2 * np.sin(np.radians(x / 2)))
        axis = pick.choice(headers[: 2 if " " in separator else None]), cells(from_d(truth), ".7f")
    form = pick.choice([".0f", ".1f", ".5e", *([] if "," in separator else [",.0f", ",.1f"])])
    columns = [axis]
    for number, (y, curve) in enumerate(samples):
        if number and pick.random() < 0.3:
            columns.append(axis)
        name = f"S{number}" if len(samples) > 1 else pick.choice(INTENSITIES)
        columns.append((name, cells(y, form)))
        extras = [
            (["esd", "sigma", "e", "Error", f"{name}_err", "u(I)"], np.sqrt(y)),
            (["ycal", "Icalc", "fit", "calculated", "Rietveld"], curve),
            (["weight", "w"], 1000 / np.maximum(y, 1)),
            (["time", "t"], np.full(points, 2.5)),
        ]
        for headers, values in extras:
            if pick.random() < 0.15 / len(samples):
                columns.append((pick.choice(headers), cells(values, ".4f")))
    if pick.random() < 0.15:
        stamp = pick.choice(["01/02/2020", "2020-02-01", "01.02.2020", "12:30:05", "ok"])
        columns.insert(pick.choice([0, len(columns)]), ("day", [stamp] * points))
    if pick.random() < 0.1:
        columns.insert(0, ("No", [str(k + 1) for k in range(points)]))

    rows = [separator.join(row) for row in zip(*(column for _, column in columns), strict=True)]
    if pick.random() < 0.15:
        rows.reverse()
    if pick.random() < 0.2:
        remark = pick.choice(["# shutter", "' remark", "", "# T = 300", "! paused 5 min"])
        rows.insert(pick.randint(1, points - 1), remark)
    above = [*pick.sample(TITLES, pick.randint(0, 3)), *line.splitlines()]
    above = [(mark or "Title: " if text.isdigit() else mark) + text for text in above]
    if named:
        above.append(mark + separator.join(name for name, _ in columns))
    below = pick.choice([[], [], [""], ["END"]])
    text = pick.choice(["\n", "\r\n"]).join([*above, *rows, *below])
    content = text.encode(pick.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))
    name = "s." + pick.choice(["xy", "txt", "csv", "dat"])
    return name, content, truth, [y for y, _ in samples], wavelength


def is_right(file, truth, intensities, wavelength):
    if len(file.patterns) != len(intensities):
        return False
    for pattern, y in zip(file.patterns, intensities, strict=True):
        axis = pattern.two_theta
        if truth[0] > truth[-1]:
            axis = pattern.wavelength / (2 * np.sin(np.radians(axis / 2)))
        stated = None if pattern.nominal_wavelength else pattern.wavelength
        if not (
            len(axis) == len(truth)
            and np.allclose([axis, pattern.intensity], [truth, y], rtol=1e-5)
            and np.isclose(stated or 0, wavelength or 0, rtol=1e-6)
        ):
            return False
    return True


def outcome(seed):
    name, content, *truth = written(seed)
    file = read_pattern_file(name, content)
    if file.question is None:
        again = read_pattern_file(name, content, file.reading)
        return "right" if is_right(file, *truth) and is_right(again, *truth) else "wrong"
    # One of the offered answers must lead to the truth.
    for fields in file.question.answers.values():
        if is_right(read_pattern_file(name, content, PatternReading(**fields)), *truth):
            return "asked"
    return "asked in vain"


def test_each_file_reads_back_right_or_asks():
    outcomes = {seed: outcome(seed) for seed in range(FILES)}
    counts = Counter(outcomes.values())
    print(counts)
    assert not {seed: kind for seed, kind in outcomes.items() if kind not in ("right", "asked")}
    assert 0 < counts["asked"] < 0.1 * FILES
