"""Units: which one a header states, and converting between them."""

import math
import re
from collections.abc import Iterator
from itertools import chain

from matsim_core.tables.spelling import SPELLINGS

ZERO_CELSIUS = 273.15
_PREFIXES = {"G": 1e9, "M": 1e6, "k": 1e3, "": 1.0, "m": 1e-3, "μ": 1e-6, "n": 1e-9}
_SECONDS = {"s": 1, "min": 60, "h": 3600}
_SI = {"Oe": ("A/m", 1000 / (4 * math.pi)), "G": ("T", 1e-4)}
_PREFIXED = "T|Oe|G|A/m|Pa|eV|m|s|Hz|J/m3"
UNIT = (
    rf"K|°\s?[CF]|(?:[GMkmμn]?(?:{_PREFIXED}))|(?:at|wt|mol|mass)\.?\s?%|%|Å|HV|h|min|μB"
    r"|emu/g|g/cm3|g/cm³|[wa]?ppm"
)
_LONGEST_TAIL = 80
_BRACKETS = re.compile(r"[(\[]([^()\[\]]+)[)\]]")
# After a plain space, only a unit with a slash of its own is clearly one: `Hc A/m`.
_TAIL = re.compile(r"(?:/|, |_(?=[K℃]|..)| in | (?=\S+/))(.+)$")
# `Cooling rate K/s` is no time in seconds.
_RATE = re.compile(r"[ _](?:K|°C|℃|[mμµn]?m)/(?:s|min|h)$")
_DEGREES = r"\$\^\{?\\circ\}?\$|deg(?:rees?)?\.?[ _]?(?=[CF]\b)"
# For headers typed in the wrong case. MT and KG are left out: each could be two units.
_BY_CAPITALS = {
    unit.upper(): unit
    for unit in "A/m kA/m Oe kOe MPa GPa eV emu/g g/cm3 J/m3 kJ/m3 Hz kHz".split()
}


def header_unit(header: str) -> str | None:
    """The unit that a header states, as in `Tc (K)`, `T_C_exp_[K]` or `Hc / kOe`."""
    stated = [text for _, text in _unit_places(header)]
    if unit := next((text for text in stated if re.fullmatch(UNIT, text)), None):
        return unit.replace(" ", "")
    return "°C" if re.search(r"[(\[]C[)\]]", header) else None


def as_unit(text: str) -> str | None:
    """The unit, if the text is nothing but one."""
    spelled = _spelled(text)
    return spelled.replace(" ", "") if re.fullmatch(UNIT, spelled) else None


def _spelled(text: str) -> str:
    text = re.sub(_DEGREES, "°", text).translate(SPELLINGS).strip()
    if re.fullmatch(UNIT, text):
        return text
    return text.lower() if text.endswith("%") else _BY_CAPITALS.get(text.upper(), text)


def without_unit(header: str, unit: str) -> str:
    """The column's name alone: `Tc` for `Tc (K)`."""
    name = header
    for place, text in _unit_places(header):
        if text.replace(" ", "") == unit or (text, unit) == ("C", "°C"):
            name = f"{header[: place.start()].rstrip(' _')} {header[place.end() :]}"
            break
    return " ".join(name.split()) or header


def _unit_places(header: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each part of a header that may be a unit, and its text in the usual spelling."""
    tails = (_TAIL.match(header, start) for start in range(len(header))[-_LONGEST_TAIL:])
    for place in chain(_BRACKETS.finditer(header), () if _RATE.search(header) else tails):
        if place:
            yield place, _spelled(place[1])


def convert(value: float, unit: str, to: str) -> float | None:
    """The value in another unit, or None if the two are not of one kind."""
    kelvin = {"K": (1.0, 0.0), "°C": (1.0, ZERO_CELSIUS), "°F": (5 / 9, ZERO_CELSIUS - 160 / 9)}
    if unit == to or (unit.endswith("%") and "%" in (unit, to) and to.endswith("%")):
        return value
    if "ppm" in unit + to and "%" in unit + to:
        return value / 1e4 if "ppm" in unit else value * 1e4
    if unit in _SECONDS and to in _SECONDS:
        return value * _SECONDS[unit] / _SECONDS[to]
    if unit in kelvin and to in kelvin:
        return (value * kelvin[unit][0] + kelvin[unit][1] - kelvin[to][1]) / kelvin[to][0]
    given, wanted = (re.fullmatch(rf"([GMkmμn]?)({_PREFIXED})", name) for name in (unit, to))
    if not (given and wanted):
        return None
    (base, factor), (wanted_base, wanted_factor) = (
        _SI.get(m[2], (m[2], 1.0)) for m in (given, wanted)
    )
    if base != wanted_base:
        return None
    return value * _PREFIXES[given[1]] * factor / (_PREFIXES[wanted[1]] * wanted_factor)
