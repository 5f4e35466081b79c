"""The radiation and the temperature that a header states."""

import re
from dataclasses import dataclass

import numpy as np

from matsim_core.common.words import listed
from matsim_core.tables.reading import Question
from matsim_core.xrd.pattern import ANODES, alpha1_of, alpha2_of
from matsim_core.xrd.pattern_reading import PatternReading, is_wavelength

_KEV_ANGSTROM = 12.398420
_IN_ANGSTROM = {"nm": 10.0, "nanomet": 10.0, "pm": 0.01}
# A whole number needs an exponent or a unit, or it could be the 1 of Kα1.
_VALUE = (
    r"((?:\d+[.,]|\.)\d+(?:e[-+]?\d+)?|\d{3}(?= ?pm)|(?<=[:= ])\d(?:e-\d+|(?= ?(?:å|a\b|ang))))"
)
_WAVELENGTH = re.compile(
    r"(?:wave[ _-]?length|wellenlänge|波[長长]"
    r"|lam?bda|lam1?\b|λ|alpha[ _]?1|α[ _]?1|(?<![a-z])wl|k[-_ ]?(?:alpha|α|a(?![a-z])))"
    rf"[^\d\n]{{0,30}}?(?:1(?![.,]\d\d)[^\d\n]{{1,20}}?)?{_VALUE}[ \t,;\"]*[(\[]?([a-zå]*)"
)
_ANOTHER_QUANTITY = re.compile(
    r"ratio\b|ratio[^n]|spread|error|width|beta|β|/ ?(?:λ|lambda)|"
    r"(?:alpha|α|ka|length|wl|lam?bda)[ _]?[23]"
)
# Other words before the number make it something else, as in "Cu Kα, step 0.10".
_PART_OF_KEY = re.compile(
    r"aa?|å\w*|ang\w*|[np]?m|nanomet\w*|in|of|is|was|the|used|value|x|x?rays?|radiation|line|beam|"
    r"source|(?:wave)?length|lam?bda|λ|av\w*|mean|primary|neutrons?|(?:cu|co|mo|cr|fe|ag)?k?(?:a|α|alpha)?"
)
_USED = re.compile(r"used|range_wl|calibrated|refined")
_ENERGY = re.compile(r"(?:energy[^\d\n]{0,20}|\be ?= ?)(\d+(?:[.,]\d+)?) *(kev|ev)?")
_LINE_NAME = re.compile(
    rf"(?<![a-z])({'|'.join(ANODES).lower()})[-_ ]*k[-_ ~]*(?:alpha|α|\\?a\b|\\?a1)"
)
_RATIO = re.compile(r"ratio(?!n)(?:[^\d\n]|(?<=[aα])[12]+){0,30}?(?<![aα])(\d+[.,]\d+|0)(?![\d.])")
_NOT_A_TUBE = re.compile(r"neutron|synchrotron")
# Graphite passes both lines, so only these crystals count.
_ONE_LINE = re.compile(
    r"monochro[^<>\n]{0,60}(?:ge\W{0,2}\d{3}|johansson)|(?:ge\W{0,2}\d{3}|johansson)[^<>\n]{0,20}"
    r"monochro|(?:alpha|α|ka)[ _]?2 (?:stripped|removed)|(?:pure|monochromatic) \w* ?k-?\w*1\b"
)


@dataclass(frozen=True)
class Radiation:
    wavelengths: tuple[float, ...] = ()  # Å; several, if the header can be read in several ways
    doublet: bool | None = None


def radiation_of(
    alpha1: float | None, *, used: float | None = None, single_line: bool = False
) -> Radiation:
    """From an instrument's own fields: its tube's Kα1, and the line that a range used."""
    lines = [alpha1_of(line) or line for line in (used, alpha1) if line and is_wavelength(line)]
    if not lines:
        return Radiation()
    same_tube = abs(lines[0] - lines[-1]) < 3e-4
    return Radiation((lines[-1] if same_tube else lines[0],), False if single_line else None)


def stated_radiation(header: str) -> Radiation:
    """A number beats an energy or a line's name. An anode alone names no line."""
    text = header[:100_000].lower()
    named = [ANODES[anode.title()][0] for anode in _LINE_NAME.findall(text)]
    # Beside a tube's line, an energy may be that of its electrons.
    energies = _energies(text)
    agree = any(abs(line / other - 1) < 5e-3 for line in named for other in energies)
    values = _numbers(text) or (named if agree else [*named, *energies])
    if _NOT_A_TUBE.search(text):
        return Radiation(tuple(dict.fromkeys(values)), False if values else None)
    # A tube's own figure for Kα1 goes before the mean or a rounded one, and Kα2 is no rival.
    values.sort(key=lambda value: alpha2_of(value) is None)
    lines: list[float] = []
    for value in values:
        line = alpha1_of(value) or value
        known = [*lines, *filter(None, map(alpha2_of, lines))]
        if not any(abs(line / other - 1) < 1e-3 for other in known):
            lines.append(line)
    return Radiation(tuple(lines), False if is_single_line(text) else None)


def is_single_line(header: str) -> bool:
    text = header.lower()
    for found in _RATIO.finditer(text):
        key = text[max(found.start() - 20, 0) : found.end()].rpartition("\n")[2]
        if re.search("alpha|α|ka|wl|wave", key) and not float(found[1].replace(",", ".")):
            return True
    return bool(_ONE_LINE.search(text))


def _numbers(text: str) -> list[float]:
    stated, used = list[float](), list[float]()
    for found in _WAVELENGTH.finditer(text):
        before = text[max(found.start() - 30, 0) : found.start()]
        key = re.split(r"\n|\d[.,]\d+", before)[-1] + text[found.start() : found.start(1)]
        unit = re.search(r"(?<![a-z])(nm|nanomet|pm|å|angs|a\b)", f"{found[2]} {key}")
        value = float(found[1].replace(",", "."))
        between = re.findall(r"[^\W\d_]+", text[found.start() : found.start(1)])[1:]
        if _ANOTHER_QUANTITY.search(key) or not all(map(_PART_OF_KEY.fullmatch, between)):
            continue
        readings = [value * (1e10 if value < 1e-8 else _IN_ANGSTROM.get(unit[1], 1) if unit else 1)]
        if not unit and alpha1_of(10 * value):  # a tube's line in nm, or hard X-rays
            readings.append(10 * value)
        (used if _USED.search(key) else stated).extend(filter(is_wavelength, readings))
    return [round(value, 12) for value in used or stated]


def _energies(text: str) -> list[float]:
    values = []
    for found in _ENERGY.finditer(text):
        unit, energy = re.search("k?ev", found[0]), float(found[1].replace(",", "."))
        if unit and energy and not re.search("resol|thresh|window|width|step", found[0]):
            values.append(_KEV_ANGSTROM / energy * (1000 if unit[0] == "ev" else 1))
    return list(filter(is_wavelength, values))


def weigh_radiation(
    radiation: Radiation, highest_angle: float, reading: PatternReading
) -> tuple[float | None, bool | None, Question | None]:
    """The wavelength and `Pattern.doublet`, and a question if the header leaves a choice."""
    doublet = radiation.doublet if reading.doublet is None else reading.doublet
    if reading.wavelength is not None:
        alpha1 = None if reading.doublet is False else alpha1_of(reading.wavelength)
        return alpha1 or float(reading.wavelength), doublet, None
    # No powder is scanned down to spacings of 0.3 Å.
    reach = 2 * np.sin(np.radians(min(highest_angle, 180) / 2)) * 0.3
    lines = [line for line in radiation.wavelengths if line > reach] or radiation.wavelengths
    if len(lines) < 2:
        return (lines[0] if lines else None), doublet, None
    answers = {f"{line:.6g} Å": {"wavelength": line} for line in lines[:4]}
    text = f"Its header gives a wavelength of {listed(list(answers), 'or')}. Which was used?"
    return lines[0], doublet, Question(text, answers, "Pass wavelength=, in Å.")


def radiation_name(wavelength: float, doublet: bool | None) -> str:
    for anode, (first, _) in ANODES.items():
        if alpha2_of(wavelength) == alpha2_of(first):
            if doublet is False:
                return f"{anode} Kα1 alone, {wavelength:.7g} Å"
            return f"the {anode} Kα doublet, with Kα1 at {wavelength:.7g} Å"
    return f"{wavelength:.7g} Å"


def stated_temperature(header: str) -> float | None:
    found = re.search(r"(?i)\btemp\w*\.? *[(\[]K[)\]] *[=:] *(\d+\.?\d*)", header)
    return float(found[1]) if found else None
