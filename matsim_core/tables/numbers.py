"""One cell as people write it: decimal commas, units, ranges and approximate values."""

import math
import re
from dataclasses import dataclass

from matsim_core.tables.spelling import SPELLINGS
from matsim_core.tables.units import UNIT

BLANKS = frozenset("- -- --- – — . none".split()) | {""}
_MISSING = BLANKS | frozenset(
    "? ?? ??? na n/a n.a. n.a nan null nd n.d. n.d n/d n.m. n.m n/m missing unknown tbd tba \\n "
    "#n/a #div/0! #value! #ref! #num! #name? #null! #spill! #calc! #nv #wert! #bezug!".split()
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_NUMBER = r"[+-]?(?:\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*\.?|[.,]\d+)(?:[eE][+-]?\d+)?"
_QUANTITY = re.compile(
    rf"""'?(?P<about>(?:[~∼≈]|ca\.|approx\.?|about|around)\s*)?
    (?P<low>{_NUMBER})
    (?:\s*(?P<first_unit>{UNIT})?\s*(?:-|to|~|…)\s*(?P<high>{_NUMBER})
      |(?P<error>\(\d+\)|\s*(?:±|\+/?-)\s*{_NUMBER}))?
    (?:\s*[×x*·]\s*10(?:\^\{{?|(?=[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]))(?P<power>[-+⁻⁺]?[\d⁰¹²³⁴⁵⁶⁷⁸⁹]{{1,2}})\}}?)?
    (?:\s*(?P<unit>{UNIT})|\s+(?P<word>[^\W\d][^\s,;()]{{0,11}}))?
    (?P<footnote>\s*[*†‡]{{1,2}})?""",
    re.VERBOSE,
)
_BOUND = re.compile(r"[<>≤≥≪≫]|(below|above|over|under|up to)\b|(max|min)\.? ?(?=\d)", re.I)
_BALANCE = re.compile(
    r"(?i)(bal|baln|balance|rest[eo]?|rem|remainder|remaining|base|basis|matrix|r"
    r"|余量?|残部?|ост\w*|осн\w*)\.?( ?\(.*\))?"
)
_DATE = re.compile(r"\d{1,4}\.\d\d?\.\d{1,4}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")
_UNIT_WORDS = {"C": "°C", "degC": "°C", "hr": "h", "hours": "h", "hour": "h", "um": "μm"}
_MAX_LENGTH = 80


@dataclass(frozen=True, slots=True)
class Quantity:
    value: float  # NaN if the cell holds no one number, as in 1,2,3
    unit: str = ""
    is_code: bool = False  # its unit is an unknown word, as in "1050 WQ"
    is_range: bool = False
    is_approximate: bool = False
    mark: str = ""  # the decimal mark that it proves or, if `grouped` is a number, may have
    grouped: float = math.nan  # its value if that mark groups thousands instead, as in 1,234


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_balance(cell: str) -> bool:
    return bool(_BALANCE.fullmatch(cell))


def is_limit(cell: str) -> bool:
    return bool(_BOUND.match(cell) and re.search(r"\d", cell))


def looks_numeric(cell: str) -> bool:
    match = _match(cell)
    return match is not None and not match["word"]


def _match(cell: str) -> re.Match[str] | None:
    if len(cell) >= _MAX_LENGTH or _DATE.fullmatch(cell):
        return None
    return _QUANTITY.fullmatch(cell.translate(SPELLINGS))


def read_quantity(cell: str) -> Quantity | None:
    """None for text. A range gives its midpoint."""
    if (match := _match(cell)) is None:
        return None
    ends = [_number(text) for text in (match["low"], match["high"]) if text]
    unit = (match["unit"] or match["word"] or match["first_unit"] or "").replace(" ", "")
    unit = _UNIT_WORDS.get(unit, unit)
    power = int(match["power"].translate(_SUPERSCRIPTS)) if match["power"] else 0
    one_unit = (match["first_unit"] or unit).replace(" ", "") == unit

    def midpoint(values: list[float]) -> float:
        # "1040-50" shortens its second end: only a rising pair is a range.
        if not one_unit or 0 < values[0] > values[-1]:
            return math.nan
        return sum(values) / len(values) * 10.0**power

    value = midpoint([end.value for end in ends])
    grouped, mark = math.nan, next((end.mark for end in ends if end.mark), "")
    if not all(math.isnan(end.grouped) for end in ends):
        grouped = midpoint([end.value if math.isnan(end.grouped) else end.grouped for end in ends])
        if math.isnan(value):  # 900-1,100
            value, grouped, mark = grouped, math.nan, ""
    approximate = bool(match["about"] or match["error"] or match["footnote"])
    is_code = unit == match["word"]
    return Quantity(value, unit, is_code, len(ends) > 1, approximate, mark, grouped)


def _number(text: str) -> Quantity:
    digits = re.sub("[ ']", "", text)
    marks = re.findall("[.,]", digits)
    if digits == text and _GROUPED.fullmatch(digits):
        grouped = float(digits.replace(marks[0], ""))
        if len(marks) > 1:
            return Quantity(grouped, mark="." if marks[0] == "," else ",")
        return Quantity(float(digits.replace(",", ".")), mark=marks[0], grouped=grouped)
    if len(set(marks)) == 2:
        digits = digits.replace(marks[0], "")
    try:
        return Quantity(float(digits.replace(",", ".")), mark=marks[-1] if marks else "")
    except ValueError:  # such as 1,2,3
        return Quantity(math.nan)
