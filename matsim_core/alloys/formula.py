"""Chemical formulas and alloy names, as people write them. What is unclear is refused."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import NoReturn

import numpy as np
import pandas as pd

from matsim_core.alloys.brackets import Amounts, Item, add, summed
from matsim_core.alloys.elements import element_table, symbols
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_FORMULA_LENGTH, MAX_FORMULA_NESTING

_AMOUNT = r"(?:\d+(?:\.\d+)?|\.\d+)(?:/[1-9]\d*)?"
TWO_READINGS = "its brackets may be shares of the atoms, or multiply what they hold"
_TOKEN = re.compile(rf"\s*(?:([A-Z][a-z]?|□)|([(\[{{])|([)\]}}]))\s*({_AMOUNT})?")
_BASIS = r"(?i:(wt|weight|mass|at|atomic|mol)\.?\s*-?%)"
_PART = re.compile(rf"({_AMOUNT})?\s*(?:{_BASIS}|%)?\s*([A-Z][a-z]?)")
_GREEK = r"[α-ω]['′″]*\d?|(?i:alpha|beta|gamma|delta|epsilon|sigma|tau)['′″]*"
# Structure names. Several of them also spell elements: B2 is not boron, nor FCC a fluoride.
_STRUCTURE = (
    r"(?i:bcc|fcc|d?hcp|bct|fct|amorphous)|A1[235]?|A[23]|B[123]|B20|B81|C1[45b]|C36"
    r"|D[0O](?:3|19|22)|L1[012]|L21|\d[HRT]|[HL]T"
)
_GREEK_LETTERS = {"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "tau": "τ"}
# Well-known alloys whose short names are valid formulas with quite another meaning.
_TRADE_NAMES = {
    "Ti6Al4V": "Ti-6Al-4V",
    "TiAl6V4": "Ti-6Al-4V",
    "Ti6Al7Nb": "Ti-6Al-7Nb",
    "AlSi10Mg": "Al-10Si-0.4Mg, with your own Mg content",
}
# SS304, IN718, Al6061, Ti64 and CuZn37; but C60 and Fe100 are what they seem.
_GRADE = (
    r"[A-Z]{2,} ?[1-9]\d{2,3}[A-Z]?|(?!C[67]0$)[A-Z][a-z]? ?(?!100$)[1-9]\d+"
    r"|(?:Cu|Al|Ni|Mg)(?:Zn|Sn|Ni|Si|Cr|Cu|Al)[2-4]\d"
)
# Fe18Cr8Ni and Co28Cr6Mo, whose numbers stand before their elements. These metals dissolve in
# one another, so none of their compounds is written with so many atoms and a bare last element.
_UNDASHED = re.compile(
    r"(?:Fe|Co|Ni)(?:9|[1-4]\d)(?:\.\d+)?(?:Cr|Mn|Co|Ni)"
    r"(?:\d+(?:\.\d+)?(?:Cr|Mn|Fe|Co|Ni|Cu|Mo|W|V|Nb|Ti|Al|Si|C|N))+"
)
# AlSi7Mg0.3 and CuZn37, as European standards name alloys: the base, then each addition's wt.%.
DESIGNATION = re.compile(r"([A-Z][a-z]?) ?((?:[A-Z][a-z]?\d+(?:\.\d+)?)+)")
# Ti6Al4V and Sn3Ag0.5Cu, which have lost their dashes.
NUMBERS_FIRST = re.compile(r"(?:Fe|Co|Ni|Cu|Zn|Al|Mg|Ti|Zr|Sn|Pb)(?:\d+(?:\.\d+)?[A-Z][a-z]?)+")
# Formamidinium and methylammonium, in halide perovskites.
_ORGANIC_CATIONS = {"FA": "(CH5N2)", "MA": "(CH6N)"}


@dataclass(frozen=True)
class Formula:
    amounts: Amounts
    phase: str = ""
    by_weight: bool = False


def parse_formula(text: str) -> Amounts:
    """Amounts of atoms, such as `{"Nd": 2.0, "Fe": 14.0, "B": 1.0}`.

    Weight notation (`Ti-6Al-4V`) gives atomic fractions. Raises `MatsimError` if the text
    does not fix one composition.
    """
    return read_formula(text).amounts


def read_formula(
    text: str, *, basis: str | None = None, brackets: str | None = None, restore_case: bool = False
) -> Formula:
    """A formula with its phase note.

    `basis` ("at" or "wt") holds unless the text states its own. `brackets` ("share" or "multiply")
    settles those that have two readings. `restore_case` is for text whose capitals were lost.
    """
    if not isinstance(text, str) or text.strip() in ("", "NaN"):
        raise MatsimError("The formula is missing. Write one, such as Nd2Fe14B.")
    if len(text) > MAX_FORMULA_LENGTH:
        raise MatsimError(
            f"{quoted(text)} is longer than a formula may be ({MAX_FORMULA_LENGTH} characters). "
            "Keep only the formula in this cell."
        )
    try:
        body, phase, stated = _without_notes(_plain(text))
        if restore_case:
            body = re.sub(r"[A-Za-z]+(?![A-Za-z]|\.?\s*%)", lambda m: _restore_case(m[0]), body)
        amounts, by_weight = _read(body, stated or basis, brackets)
        amounts = {symbol: n for symbol, n in amounts.items() if n > 0 and symbol != "□"}
        if not amounts:
            _refuse("it holds no element. Write a formula, such as Nd2Fe14B")
    except _UnreadableError as fault:
        raise MatsimError(f"{quoted(text)} cannot be read: {fault}.") from None
    if by_weight:
        amounts = _normalised({s: n / _atomic_weights()[s] for s, n in amounts.items()})
    return Formula(amounts, phase, by_weight)


def format_formula(amounts: Amounts) -> str:
    """To four digits, in a form that reads back."""
    return _unmistakable("".join(_term(symbol, n) for symbol, n in amounts.items()))


def _term(symbol: str, amount: float) -> str:
    number = _without_exponent(f"{amount:.4g}")
    return symbol if number == "1" else symbol + number


def _unmistakable(formula: str) -> str:
    """With each 1 written out, if it would otherwise pass for the name of a grade."""
    if _UNDASHED.fullmatch(formula) or formula in _TRADE_NAMES or re.fullmatch(_GRADE, formula):
        return re.sub(r"([A-Z][a-z]?)(?![a-z\d])", r"\g<1>1", formula)
    return formula


def _without_exponent(number: str) -> str:
    return np.format_float_positional(float(number), trim="-") if "e" in number else number


def format_rows(amounts: pd.DataFrame) -> list[str]:
    """A formula for each row of a frame that has one column per element."""
    formulas = np.full(len(amounts), "", object)
    for symbol, column in amounts.items():
        codes, values = pd.factorize(column.to_numpy(), use_na_sentinel=False)
        formulas += np.array([_term(symbol, n) if n > 0 else "" for n in values], object)[codes]
    return list(map(_unmistakable, formulas))


class _UnreadableError(Exception):
    pass


def _refuse(cause: str) -> NoReturn:
    raise _UnreadableError(cause)


@cache
def _atomic_weights() -> Amounts:
    return dict(element_table()["atomic weight"])


def _normalised(amounts: Amounts) -> Amounts:
    total = sum(amounts.values())
    return {symbol: amount / total for symbol, amount in amounts.items()}


def _plain(text: str) -> str:
    """Without LaTeX, HTML, subscript digits and typographic dashes."""
    if re.fullmatch(r"[A-Za-z0-9.]+", text):  # as most are
        return text
    if re.search(r"[⁰¹²³⁴-⁹⁺⁻^]|<sup>", text):
        _refuse("it has a superscript. Remove charges and isotope numbers")
    text = unicodedata.normalize("NFKC", text).replace("⁄", "/")
    text = re.sub(r"\\([a-z]+)", lambda m: _GREEK_LETTERS.get(m[1], m[0]), text)
    text = re.sub(r"(?:_|\\(?:mathrm|text|textsubscript|ce|rm))\s*\{([^{}]*)\}", r"\1", text)
    text = re.sub(r"</?sub>|[$\u200b\ufeff]|_(?=[\d.a-z])", "", text)
    text = re.sub(
        r"(?<![\d.])\d(?:\.\d+)?e-\d\d?(?![\d.])", lambda m: _without_exponent(m[0]), text
    )
    return re.sub(r"(?<=\d),(?=\d)", ".", re.sub("[‐‑‒–—−]", "-", text)).strip()


def _without_notes(text: str) -> tuple[str, str, str | None]:
    """The formula proper, its phase note, and a stated basis such as "wt"."""
    notes, basis = [], None
    if found := re.search(rf"\s*[(\[]?(?:in )?{_BASIS}[)\]]?$", text):
        text, basis = text[: found.start()], found[1]
        if re.search(r"[A-Za-z)]\d.* [\d.]+$", text):
            _refuse("it adds a percentage to a formula. Give the overall composition")
    found = re.match(rf"({_GREEK})\s*-?\s*(?=[A-Z(])|({_STRUCTURE}|[a-z])[- ](?=[A-Z(])", text)
    # In "B2 Fe14 Nd2" and "C15 Fe85", B and C are elements after all.
    if found and not re.fullmatch(r"[BC]\d+ ", found[0]):
        notes.append(found[1] or found[2])
        text = text[found.end() :]
    if found := re.search(r"(?<=\S)(\s*)[(\[]([^()\[\]]+)[)\]]$", text):
        note = found[2].strip()
        named = note in symbols() or re.fullmatch(
            rf"{_GREEK}|{_STRUCTURE}|[a-z][a-z -]{{2,}}", note
        )
        if named or (found[1] and not re.fullmatch(r"(\s*[A-Z][a-z]?\d*\.\d+)+", note)):
            if re.search(r"[%=≤<:]|dop", note) or note in symbols():
                _refuse(f"the note {quoted(note)} may change the composition. Write it all out")
            if text[: found.start()].isupper() and re.search(r"[A-Z][a-z][\d.]*[A-Z]", note):
                _refuse("it is an abbreviation with its formula. Keep only the formula")
            notes.append(note)
            text = text[: found.start()]
    if found := re.search(rf"\s({_GREEK}|(?i:bcc|fcc|d?hcp|bct|fct|amorphous)|L1[012]|L21)$", text):
        notes.append(found[1])
        text = text[: found.start()]
    return text.strip(), ", ".join(notes), basis


def _restore_case(letters: str) -> str:
    """The one way to spell these letters in element symbols."""
    readings: list[list[str]] = [[""]]
    for end in range(1, len(letters) + 1):
        readings.append(
            [
                start + letters[end - size : end].capitalize()
                for size in (2, 1)
                if size <= end and letters[end - size : end].capitalize() in symbols()
                for start in readings[end - size]
            ][:2]
        )
    if len(readings[-1]) > 1:
        _refuse(f"it may mean {' or '.join(readings[-1])}. Write it with its capitals")
    return readings[-1][0] if readings[-1] else letters


def _read(body: str, basis: str | None, brackets: str | None = None) -> tuple[Amounts, bool]:
    """Amounts, and whether they are weights."""
    if variable := re.search(r"(?:[\d)+-]|[A-Z][a-z]|[A-CE-WYZ])([xyz])(?![a-z])|(δ)", body):
        _refuse(f"it holds the variable {variable[1] or variable[2]}. Put in its value")
    if re.search("(Pb|Sn).*(Cl|Br|I)", body):
        body = re.sub("FA|MA", lambda found: _ORGANIC_CATIONS[found[0]], body)
    by_weight = _is_weight(basis or "at")
    if by_weight and (named := DESIGNATION.fullmatch(body)):
        additions = _bracketed(named[2], brackets)
        if (rest := 100 - sum(additions.values())) > 1 and named[1] not in additions:
            return {_element(named[1]): rest} | additions, True
    if (
        by_weight
        and NUMBERS_FIRST.fullmatch(body)
        and sum(map(float, re.findall(r"[\d.]+", body))) < 80
    ):
        return _dashed(re.split(r"(?<=[A-Za-z])(?=\d)", body), basis)
    if body in _TRADE_NAMES:
        _refuse(f"this name usually gives wt.%, not atoms. Write {_TRADE_NAMES[body]}")
    # Near 100, the numbers are atomic percentages, as in Fe40Mn40Co10Cr9C.
    if _UNDASHED.fullmatch(body) and sum(map(float, re.findall(r"[\d.]+", body))) < 80:
        dashed = re.sub(r"(?<=[A-Za-z])(?=\d)", "-", body)
        _refuse(f"it may give wt.% or atoms. Write {dashed} for wt.%, or {body}1 for atoms")
    if re.fullmatch(_GRADE, body):
        _refuse("it looks like the name of a grade. Write its composition, such as Cu-37Zn")
    if re.fullmatch(rf"\S*[A-Z]\S*[A-Z]\S* (?:{_STRUCTURE})", body):
        _refuse("its end may name a structure. Put that in brackets, or remove the space")
    if re.fullmatch(r"(?i:bcc|fcc|hcp)", body):
        _refuse("it names a structure, not a composition")
    if "-" in body:
        return _dashed([part.strip() for part in re.split(r"(?<!wt\.)(?<!at\.)-", body)], basis)
    total: Amounts = {}
    # Water of crystallisation: CuSO4·5H2O.
    for position, piece in enumerate(re.split(r"[·•∙⋅]", body)):
        count = re.match(rf"\s*({_AMOUNT})", piece) if position else None
        if position and not re.match(r"\s*[A-Z(]", piece[count.end() if count else 0 :]):
            _refuse("a raised dot must lead to a formula, as in CuSO4·5H2O")
        amounts = _bracketed(piece[count.end() :] if count else piece, brackets)
        add(total, amounts, _amount(count[1] if count else None))
    whole = sum(total.values())
    if by_weight and len(total) > 1 and min(abs(whole - 1), abs(whole / 100 - 1)) > 0.05:
        _refuse(
            f"its wt.% add up to {whole:g}. Write it like Fe-3Al, or add “(at.%)” if it "
            "counts atoms"
        )
    return total, by_weight


def _is_weight(basis: str) -> bool:
    return basis.lower() in ("wt", "weight", "mass")


def _dashed(parts: list[str], basis: str | None) -> tuple[Amounts, bool]:
    """`Co-Cr-Fe-Ni` is equiatomic; `Ti-6Al-4V` is in wt.%, and its bare element is the balance."""
    if all(re.fullmatch(rf"[A-Z][a-z]?{_AMOUNT}", part) for part in parts):
        return _read("".join(parts), basis)
    matches = [match for part in parts if (match := _PART.fullmatch(part))]
    if len(matches) < len(parts):
        _refuse("with dashes, write it like Co-Cr-Fe-Ni or Ti-6Al-4V; else give one formula")
    names = [_element(match[3]) for match in matches]
    if len(set(names)) < len(names):
        _refuse("it names an element twice")
    given = {match[3]: _amount(match[1]) for match in matches if match[1]}
    if not given:
        return dict.fromkeys(names, 1.0), False
    by_weight = {_is_weight(m[2]) for m in matches if m[2]} or {_is_weight(basis or "wt")}
    if len(by_weight) > 1:
        _refuse("it mixes wt.% and at.%. Use one of them")
    rest, bare = 100 - sum(given.values()), len(names) - len(given)
    if bare > 1:
        _refuse("more than one element has no amount. Give each but the base its percentage")
    if rest <= 0 if bare else abs(rest) > 1:
        _refuse(f"its percentages add up to {100 - rest:g}. Check them")
    amounts = {name: given.get(name, rest) for name in names}
    return (amounts, True) if by_weight.pop() else (_normalised(amounts), False)


def _bracketed(body: str, brackets: str | None) -> Amounts:
    stack: list[tuple[str, list[Item]]] = [("", [])]  # each open bracket, and its items
    position, body = 0, body.strip()
    while position < len(body):
        token = _TOKEN.match(body, position)
        if token is None or (token[2] and token[4]):
            _unexpected(body, position if token is None else token.start(4))
        symbol, opening, closing, amount = token.groups()
        number = None if amount is None else _amount(amount)
        if opening:
            stack.append((opening, []))
            if len(stack) > MAX_FORMULA_NESTING + 1:
                _refuse(f"it has brackets more than {MAX_FORMULA_NESTING} deep. Multiply them out")
        elif closing:
            opened, items = stack.pop()
            if opened + closing not in ("()", "[]", "{}") or not items:
                _refuse("its brackets don't match, or are empty")
            stack[-1][1].append(Item(_total(items, brackets, bare=number is None), number))
        else:
            stack[-1][1].append(Item({_element(symbol): 1.0}, number))
        position = token.end()
    if len(stack) > 1:
        _refuse("a bracket is not closed")
    return _total(stack[0][1], brackets, bare=False)


def _total(items: list[Item], brackets: str | None, *, bare: bool) -> Amounts:
    if (total := summed(items, brackets, bare=bare)) is None:
        _refuse(f"{TWO_READINGS}. Multiply them out")
    return total


def _amount(text: str | None) -> float:
    top, _, bottom = (text or "1").partition("/")
    if len(top) > 24:
        _refuse("an amount has too many digits")
    return float(top) / float(bottom or 1)


def _element(symbol: str) -> str:
    if symbol not in symbols() and symbol != "□":
        _refuse(f"{quoted(symbol)} is not an element. Check its spelling and capitals")
    return symbol


def _unexpected(body: str, position: int) -> NoReturn:
    rest = body[position:].strip()
    if rest[0] in "/+@:&":
        _refuse(f"{quoted(rest[0])} joins several materials. Give the overall composition")
    if rest[0] == ",":
        _refuse("it does not say how much of each element there is. Give each its amount")
    _refuse(f"{quoted(rest, 20)} is not part of a formula. Check its spelling and capitals")
