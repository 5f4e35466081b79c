"""Numbers as people write them: decimal commas, units, ranges and approximate values."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.words import counted

ZERO_CELSIUS = 273.15
_PREFIXES = {"G": 1e9, "M": 1e6, "k": 1e3, "": 1.0, "m": 1e-3, "μ": 1e-6, "n": 1e-9}
_SI = {"Oe": ("A/m", 1000 / (4 * math.pi)), "G": ("T", 1e-4)}
_PREFIXED = "T|Oe|G|A/m|Pa|eV|m|s|Hz|J/m3"
UNIT = (
    rf"K|°\s?[CF]|(?:[GMkmμn]?(?:{_PREFIXED}))|(?:at|wt|mol)\.?\s?%|%|Å|HV|h|min|μB"
    r"|emu/g|g/cm3|g/cm³"
)
_MISSING = frozenset(
    "- -- --- – — . ? na n/a n.a. nan null none nd n.d. missing unknown tbd \\n "
    "#n/a #div/0! #value! #ref! #num! #name? #null!".split()
) | {""}
# No-break spaces, and the full-width forms of East Asian keyboards.
LOOK_ALIKES = dict.fromkeys("\u00a0\u2009\u202f\u3000", " ") | {
    chr(0xFF01 + i): chr(0x21 + i) for i in range(94)
}
_SPELLINGS = str.maketrans(
    {"−": "-", "–": "-", "—": "-", "µ": "μ", "º": "°", "℃": "°C", "\u212a": "K", "\u212b": "Å"}
    | {"’": "'"}
    | LOOK_ALIKES
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = r"[+-]?(?:\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*\.?|[.,]\d+)(?:[eE][+-]?\d+)?"
_QUANTITY = re.compile(
    rf"""'?(?P<about>(?:[~∼≈]|ca\.|approx\.?|about|around)\s*)?
    (?P<low>{_NUMBER})
    (?:\s*(?P<first_unit>{UNIT})?\s*(?:-|to|~|…)\s*(?P<high>{_NUMBER})
      |(?P<error>\(\d+\)|\s*(?:±|\+/?-)\s*{_NUMBER}))?
    (?:\s*[×x*·]\s*10(?:\^\{{?|(?=[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]))(?P<power>[-+⁻⁺]?[\d⁰¹²³⁴⁵⁶⁷⁸⁹]{{1,2}})\}}?)?
    (?:\s*(?P<unit>{UNIT})|\s+(?P<other_unit>[^\W\d][^\s,;()]{{0,11}}))?""",
    re.VERBOSE,
)
_BOUND = re.compile(r"[<>≤≥≪≫]|(below|above|over|under|up to)\b", re.I)
_DATE = re.compile(r"\d{1,4}\.\d\d?\.\d{1,4}")
_MAX_LENGTH = 80
_BRACKETS = re.compile(r"[(\[]([^()\[\]]+)[)\]]")
# After a plain space, only a unit with a slash of its own is clearly one: `Hc A/m`.
_TAIL = re.compile(r"(?:/|, |_(?=[K℃]|..)| in | (?=\S+/))(.+)$")
# `Cooling rate K/s` is no time in seconds.
_RATE = re.compile(r"[ _](?:K|°C|℃|[mμµn]?m)/(?:s|min|h)$")
_DEGREES = r"\$\^\{?\\circ\}?\$|deg(?:rees?)?\.?[ _]?(?=[CF]\b)"
# For headers typed all in capitals. MT and KG are left out: each could be two units.
_BY_CAPITALS = {
    unit.upper(): unit
    for unit in "A/m kA/m Oe kOe MPa GPa eV emu/g g/cm3 J/m3 kJ/m3 Hz kHz".split()
}
_GROUPED = r"[+-]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+"


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def _match(cell: str) -> re.Match[str] | None:
    if len(cell) >= _MAX_LENGTH or _DATE.fullmatch(cell):
        return None
    return _QUANTITY.fullmatch(cell.translate(_SPELLINGS))


def looks_numeric(cell: str) -> bool:
    match = _match(cell)
    return match is not None and not match["other_unit"]


def header_unit(header: str) -> str | None:
    """The unit that a header states, as in `Tc (K)`, `T_C_exp_[K]` or `Hc / kOe`."""
    stated = [text for _, text in _unit_places(header)]
    if unit := next((text for text in stated if re.fullmatch(UNIT, text)), None):
        return unit.replace(" ", "")
    return "°C" if re.search(r"[(\[]C[)\]]", header) else None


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
    tails = (_TAIL.match(header, start) for start in range(len(header))[-_MAX_LENGTH:])
    for place in chain(_BRACKETS.finditer(header), () if _RATE.search(header) else tails):
        if place:
            text = re.sub(_DEGREES, "°", place[1]).translate(_SPELLINGS).strip()
            yield place, _BY_CAPITALS.get(text, text)


def convert(value: float, unit: str, to: str) -> float | None:
    """The value in another unit, or None if the two are not of one kind."""
    kelvin = {"K": (1.0, 0.0), "°C": (1.0, ZERO_CELSIUS), "°F": (5 / 9, ZERO_CELSIUS - 160 / 9)}
    if unit == to or (unit.endswith("%") and "%" in (unit, to) and to.endswith("%")):
        return value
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


def decimal_marks(cells: pd.Series) -> Counter[str]:
    """How many cells prove each mark to be decimal. `1,234` proves nothing; `1,23` does."""
    cells = cells[cells.str.match(r"['~≈+−-]?\s?[\d.,]")]
    plain = cells.str.fullmatch(_PLAIN)
    dotted = cells[plain & cells.str.contains(".", regex=False)]
    marks = Counter({".": int((~dotted.str.fullmatch(_GROUPED.format(mark="."))).sum())})
    for match in filter(None, map(_match, cells[~plain].iloc[:2000])):
        for number in filter(None, (match["low"], match["high"])):
            used = re.findall("[.,]", number)
            if used and not re.fullmatch(_GROUPED.format(mark=used[-1]), number):
                marks[used[-1]] += used.count(used[-1]) == 1
            elif len(used) > 1:
                marks["," if used[0] == "." else "."] += 1
    return +marks


@dataclass(frozen=True)
class Column:
    """A column read as numbers."""

    values: np.ndarray
    unit: str | None
    problems: dict[int, str]  # row position: why its cell gave no number
    notes: tuple[str, ...]


def read_numbers(
    cells: pd.Series, decimal: str | None, *, point_may_group: bool = False
) -> Column | None:
    """The column as numbers, or None if it is mostly text.

    `decimal` settles `1,234` and `1.234`. Without it the first is refused, and so is the
    second if `point_may_group`.
    """
    header = str(cells.name)
    plain = cells.str.fullmatch(_PLAIN).to_numpy(bool)
    if decimal == "," or (decimal is None and point_may_group):
        plain = plain & ~cells.str.fullmatch(_GROUPED.format(mark=".")).to_numpy(bool)
    others = {cell: n for cell, n in cells[~plain].value_counts().items() if not is_missing(cell)}
    matches = {cell: match for cell in others if (match := _match(cell))}
    units: Counter[str] = Counter()
    for cell, match in matches.items():
        units[_unit(match)] += others[cell]
    del units[""]
    unit = header_unit(header) or (units.most_common(1)[0][0] if units else None)

    # "2-17" is a structure type, not a range, unless numbers or units stand around it.
    convincing = int(plain.sum()) + sum(
        others[cell] for cell, match in matches.items() if unit or not match["high"]
    )
    bounds = sum(count for cell, count in others.items() if _BOUND.match(cell))
    if convincing < (plain.sum() + sum(others.values()) - bounds) / 2 or (
        bounds and not convincing
    ):
        return None

    # Where thousands are written without commas, a rare "486,498" is a list.
    commas = sum(others[cell] for cell in matches if "," in cell)
    ungrouped = int(cells.str.match(r"\d{4}").sum())
    read: dict[str, float] = {}
    faults: dict[str, str] = {}
    kinds: defaultdict[str, list[str]] = defaultdict(list)
    for cell in others:
        if cell not in matches:
            faults[cell] = "is a limit, not a value" if _BOUND.match(cell) else "is not one number"
            continue
        match = matches[cell]
        if decimal == "." and "," in cell and commas * 10 < ungrouped:
            faults[cell] = "may be two values"
            continue
        value = _value(match, decimal, header)
        own_unit = _unit(match)
        converted = convert(value, own_unit, unit) if own_unit and unit else value
        if converted is None or not math.isfinite(converted):
            faults[cell] = f"is not in {unit}" if converted is None else "is not one number"
            continue
        read[cell] = converted
        if match["high"]:
            kinds["a range was read as its midpoint"].append(cell)
        if match["about"] or match["error"]:
            kinds["an approximate value was read as the number given"].append(cell)
        if own_unit not in ("", unit):
            kinds[f"the value was converted to {unit}"].append(cell)

    values = cells.map(read).to_numpy(float, copy=True) if read else np.full(len(cells), np.nan)
    values[plain] = cells[plain].astype(float)
    faults |= dict.fromkeys(cells[np.isinf(values)], "is too large")
    values[np.isinf(values)] = np.nan
    bad = np.flatnonzero(cells.isin(faults))
    problems = {
        int(i): f"{quoted(c)} {faults[c]}" for i, c in zip(bad, cells.iloc[bad], strict=True)
    }
    kinds["no single number in the column's unit was found"] = list(faults)
    notes = [
        f"{kind} in {counted(int(cells.isin(own).sum()), 'cell')}, such as {quoted(own[0])}"
        for kind, own in kinds.items()
        if own
    ]
    if units and plain.any() and not header_unit(header):
        notes.append(f"numbers without a unit are taken to be in {unit}")
    return Column(values, unit, problems, tuple(notes))


def _unit(match: re.Match[str]) -> str:
    return (match["unit"] or match["other_unit"] or match["first_unit"] or "").replace(" ", "")


def _value(match: re.Match[str], decimal: str | None, header: str) -> float:
    ends = [_number(text, decimal, header) for text in (match["low"], match["high"]) if text]
    # "1040-50" shortens its second end, and "2-17" may be a name: only a rising pair is a range.
    if len(ends) == 2 and ends[1] < ends[0] and ends[0] > 0:
        return math.nan
    if match["first_unit"] and match["first_unit"].replace(" ", "") != _unit(match):
        return math.nan
    power = int(match["power"].translate(_SUPERSCRIPTS)) if match["power"] else 0
    return sum(ends) / len(ends) * 10.0**power


def _number(text: str, decimal: str | None, header: str) -> float:
    digits = re.sub("[ ']", "", text)
    marks = re.findall("[.,]", digits)
    if marks and digits == text and re.fullmatch(_GROUPED.format(mark=marks[-1]), digits):
        if len(marks) == 1 and decimal is None:
            raise AmbiguousNumberError(header, text)
        if len(marks) > 1 or decimal != marks[0]:
            digits = digits.replace(marks[0], "")
    elif len(set(marks)) == 2:
        digits = digits.replace(marks[0], "")
    try:
        return float(digits.replace(",", "."))
    except ValueError:  # such as 1,2,3
        return math.nan


class AmbiguousNumberError(MatsimError):
    """Nothing in the table says whether a mark is decimal or groups thousands."""

    def __init__(self, header: str, text: str) -> None:
        self.doubt = (
            f"{quoted(text)} in column {quoted(header)} may mean {re.sub('[.,]', '', text)} or "
            f"{float(text.replace(',', '.')):g}."
        )
        super().__init__(f"{self.doubt} Give the decimal mark: decimal='.' or decimal=','.")
