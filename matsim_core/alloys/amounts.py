"""Columns that may hold one element's amounts: what their headers state, and their cells."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from matsim_core.alloys.elements import element_table, symbols
from matsim_core.tables.column import Written
from matsim_core.tables.numbers import BLANKS, is_balance, read_quantity
from matsim_core.tables.reading import Basis
from matsim_core.tables.units import header_unit

# In percent. Grams are on no such scale: they only stand in a ratio.
UNITS = {"%": 1.0, "fraction": 100.0, "ppm": 1e-4, "g": 1.0}
_WEIGHT = r"wt|weight|mass|gew|ma|peso|poids|масс?|вес|[质質重]量(?:分数)?"
_ATOMIC = r"at|atomic|atom|mol|mole|molar|ат|原子(?:分数)?"
_SHARE = r"\.?[ _/-]*(?:%|pct|percent|frac|ppm)"
_BASES: dict[Basis, re.Pattern[str]] = {
    "wt": re.compile(
        rf"(?<![a-z])(?:wt(?![a-z])|(?:{_WEIGHT}|w){_SHARE}|ppmw|w/w|w/o\b"
        r"|by (?:weight|mass)|% ?(?:en )?(?:mass|weight|peso|poids)"
        r"|w[_(](?=[a-z]{1,2}\b))|[(\[]g[)\]]"
    ),
    "at": re.compile(
        rf"(?<![a-z])(?:(?:{_ATOMIC}){_SHARE}|appm|ppma|a/o\b|% ?(?:{_ATOMIC})\b)"
        r"|_at\b|\(at\.?\)|\bx[_(]"
    ),
}
_UNIT_WORDS = re.compile(
    rf"(?<![a-z])(?:{_WEIGHT}|{_ATOMIC}|x|pct|percent|frac|fraction|[wa]?ppm[wa]?"
    r"|in(?= [aw]t| ppm| %)|[wa]/[wo]|w(?= ?%|[_(](?!wt|at)[a-z]{1,2}\b))(?![a-z])|[(\[]g[)\]]"
)
# They say which analysis of an element a column holds.
_QUALIFIERS = frozenset(
    "content contents conc concentration amount total tot sol soluble insol acid min max minimum "
    "maximum nominal nom target aim measured meas actual analysed analyzed exp eds edx wds icp xrf "
    "oes epma avg average mean composition chemical of by element free bulk ladle dissolved added "
    "addition en".split()
)
# With these a column is about an element, but is not its amount.
_NO_AMOUNT = re.compile(
    r"\b(eq\w*|err\w*|sd|std\w*|dev\w*|sigma|loss|recovery|yield|ratio|capacity"
    r"|uptake|pickup|gain|release)\b|[±σ]"
)
_NONE = BLANKS | frozenset("nil tr tr. trace traces spuren sp. следы bdl <dl <lod <loq /".split())
# Cyrillic letters that look like those of the symbols.
_LATIN = str.maketrans("АВСЕНКМОРТаеорс", "ABCEHKMOPTaeopc")
# Below a limit this low, in percent, an amount counts as none.
_DETECTION_LIMIT = 0.1


@dataclass(frozen=True)
class Header:
    """What a header like `C total (wt.%)` states."""

    element: str
    word: str  # the element as it is written
    basis: Basis | None
    unit: str | None  # a key of UNITS
    is_plain: bool = True  # every other word in it is known


@cache
def _by_lower_case() -> dict[str, str]:
    names = {name.lower(): str(symbol) for symbol, name in element_table()["name"].items()}
    others = {"aluminium": "Al", "sulphur": "S", "caesium": "Cs", "columbium": "Nb", "cb": "Nb"}
    others |= {"als": "Al", "alt": "Al"}  # soluble and total
    return names | others | {symbol.lower(): symbol for symbol in symbols()}


def stated_bases(text: str) -> set[Basis]:
    return {basis for basis, pattern in _BASES.items() if pattern.search(text.lower())}


def stated_unit(text: str) -> str | None:
    patterns = {"ppm": "ppm", "%": "%|pct|percent", "fraction": "frac", "g": r"^g$|[(\[]g[)\]]"}
    return next((u for u, pattern in patterns.items() if re.search(pattern, text.lower())), None)


@lru_cache(4096)
def read_header(header: str) -> Header | None:
    """For `Fe`, `FE`, `Iron`, `Fe (at.%)`, `wt% Fe`, `x_Fe` or `Al sol.`; none for `Tc (K)`."""
    # <b> is no boron, and (2) numbers a second column of one name.
    text = re.sub(r"</?[a-z]+\s*/?>|\(\d+\)$|(?<=\D)\.\d$|(?<=\D)[¹²³†‡]", " ", header)
    text = re.sub(r"^\w\w?\b", lambda symbol: symbol[0].translate(_LATIN), text)
    if len(text.lower()) != len(text) or _NO_AMOUNT.search(text.lower().replace("_", " ")):
        return None
    bare = _UNIT_WORDS.sub(lambda found: " " * len(found[0]), text.lower())
    words = [text[slice(*found.span())] for found in re.finditer(r"[^\W_]+", bare)]
    # "W (%)" is tungsten, where "Cr w%" states a basis.
    words = [word for word in words if word.lower() not in _QUALIFIERS]
    is_tungsten = not words and re.match(r"W\b", text)
    words, bases = (["W"], stated_bases(text[1:])) if is_tungsten else (words, stated_bases(text))
    element = _by_lower_case().get(words[0].lower()) if words else None
    if element is None or len(bases) > 1:
        return None
    is_named = words[0] == element or len(words[0]) > 2
    if words[1:] and not (is_named and len(words) <= 3 and (bases or not _has_other_unit(text))):
        return None
    # "Si (LECO) (wt.%)" is an amount, where "Si in oxide (wt.%)" and "Nb+Ta" may not be.
    is_plain = not words[1:] or bool(bases and re.match(rf"\W*{words[0]}\s*[(\[][^+]*$", text))
    return Header(element, words[0], next(iter(bases), None), stated_unit(text), is_plain)


def _has_other_unit(header: str) -> bool:
    return header_unit(header) not in (None, "%") or bool(
        re.search(r"[/°^]|[(\[][A-Z]\w?[)\]]", header)
    )


def element_of(text: str) -> str | None:
    header = read_header(text)
    return header.element if header and header.is_plain else None


@dataclass(frozen=True)
class Amounts:
    values: np.ndarray  # 0 for none, ∞ for the balance, NaN where unknown
    unknown: dict[int, str]  # row position: its cell
    traces: tuple[str, ...] = ()  # words and limits that were read as none


def read_amounts(
    column: pd.Series,
    text: pd.Series | None = None,
    *,
    unit: str | None = None,
    zeros: tuple[str, ...] = (),
    decimal: str | None = None,
) -> Amounts | None:
    """None if the column is mostly other text. `text` has the cells that gave these numbers."""
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(float, copy=True, na_value=np.nan)
    else:
        text = column.fillna("").astype("str")
        written = Written(text)
        mark = decimal or ("," if written.proven_marks()[","] else ".")
        values = written.numbers(mark, unit, thousands=False).values
    gaps = np.flatnonzero(np.isnan(values))
    if text is None or not len(gaps):
        values[gaps] = 0
        return Amounts(values, {})
    codes, cells = pd.factorize(text.iloc[gaps])
    limit = _DETECTION_LIMIT / UNITS[stated_unit(unit or "") or "%"]
    none = _NONE | {word.lower() for word in zeros}
    read = np.array([_word_value(cell.lower(), none, limit) for cell in cells])
    values[gaps] = read[codes]
    if np.isnan(values).all():
        return None
    unknown = {int(row): cells[k] for row, k in zip(gaps, codes, strict=True) if np.isnan(read[k])}
    traces = tuple(cell for cell in cells[read == 0] if cell.lower() not in BLANKS)
    return Amounts(values, unknown, traces)


def _word_value(cell: str, none: frozenset[str], limit: float) -> float:
    if is_balance(cell):
        return np.inf
    if bound := re.fullmatch(r"(?:[<≤]=?|max\.?)\s*(.+)|(.+?)\s*max\.?", cell):
        below = read_quantity(bound[1] or bound[2])
        return 0.0 if (below and below.value <= limit) or cell in none else np.nan
    return 0.0 if cell in none else np.nan
