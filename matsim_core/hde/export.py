"""One equation in four notations. Each is the same walk over its terms."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from matsim_core.alloys.products import Factors, Name, factors_of
from matsim_core.hde.equation import Equation, Step

_SUBSCRIPTED = re.compile(r"([A-Za-z])_([A-Za-z0-9]+)")


@dataclass(frozen=True)
class _Notation:
    number: Callable[[float], str]
    power: Callable[[list[Name], Step], str]
    times: str = "*"
    brackets: tuple[str, str] = ("(", ")")
    line_break: str = ""
    terms_in_a_line: int = 1


def inputs(equation: Equation, factors: Factors | None = None) -> list[Name]:
    """The columns that the equation needs, in the order of their first use."""
    products = (factors_of(name, factors) for name in equation.descriptors)
    return list(dict.fromkeys(name for names in products for name in names))


def _write(equation: Equation, notation: _Notation, factors: Factors | None) -> str:
    opening, closing = notation.brackets
    text, is_sum = "", False
    for g, (step, weight) in enumerate(zip(equation.steps, equation.weights, strict=True)):
        power = notation.power(factors_of(step.descriptor, factors), step)
        term = (
            f"{' - ' if weight < 0 else ' + '}{notation.number(abs(weight))}{notation.times}{power}"
        )
        gap = notation.line_break * (g > 0 and g % notation.terms_in_a_line == 0)
        if step.beta == 0:
            text = f" + {opening}{text.removeprefix(' + ').lstrip()}{closing}" if is_sum else text
            text += f"{gap}{notation.times}{opening}1{term}{closing}"
        else:
            text += gap + term
        is_sum = g > 0 and step.beta == 1
    return notation.number(equation.offset) + text


def _in_full(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def latex_text(text: object) -> str:
    """Any text, shown as it is in LaTeX and KaTeX."""
    named = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    escaped = re.sub(
        r"[\\^~{}$&#%_]", lambda m: named.get(m[0], "\\" + m[0]), " ".join(str(text).split())
    )
    return rf"\text{{{escaped}}}"


def _latex_symbol(name: Name) -> str:
    if isinstance(name, int):
        return f"x_{{{name}}}"
    simple = _SUBSCRIPTED.fullmatch(name)
    return rf"{simple[1]}_\mathrm{{{simple[2]}}}" if simple else latex_text(name)


def to_latex(
    equation: Equation,
    target: str = "y",
    factors: Factors | None = None,
    digits: int = 17,
    terms_in_a_line: int = 3,
) -> str:
    def number(value: float) -> str:
        text = _in_full(value) if digits >= 17 else f"{value:.{digits}g}"
        text = f"{float(text):g}" if digits < 6 else text  # 2820, not 2.82e+03
        mantissa, _, exponent = text.partition("e")
        return mantissa + (rf" \times 10^{{{int(exponent)}}}" if exponent else "")

    def power(names: list[Name], step: Step) -> str:
        parts = [_latex_symbol(name) for name in names]
        base, exponent = r" \cdot ".join(parts), number(step.alpha)
        if step.signed:
            return rf"\operatorname{{sgn}}({base})\,|{base}|^{{{exponent}}}"
        base = base if len(names) == 1 and re.fullmatch(r"\w+", str(names[0])) else f"({base})"
        return base if exponent == "1" else f"{{{base}}}^{{{exponent}}}"

    notation = _Notation(
        number, power, r"\,", (r"\bigl(", r"\bigr)"), r" \\ &\quad ", terms_in_a_line
    )
    body = _write(equation, notation, factors)
    return rf"\begin{{aligned}} {latex_text(target)} &= {body} \end{{aligned}}"


def to_html(equation: Equation, target: str, factors: Factors | None = None) -> str:
    """For a page that has no LaTeX. All names are escaped."""

    def number(value: float) -> str:
        return _in_full(value).replace("-", "−")

    def symbol(name: Name) -> str:
        simple = _SUBSCRIPTED.fullmatch(str(name))
        return f"<i>{simple[1]}</i><sub>{simple[2]}</sub>" if simple else f"[{escape(str(name))}]"

    def power(names: list[Name], step: Step) -> str:
        base, exponent = " ".join(map(symbol, names)), f"<sup>{number(step.alpha)}</sup>"
        if step.signed:
            return f"sgn({base}) |{base}|{exponent}"
        return (base if len(names) == 1 else f"({base})") + exponent

    body = _write(equation, _Notation(number, power, "&thinsp;"), factors)
    return f"{escape(target)} = {body.replace(' - ', ' − ')}"


def to_python(equation: Equation, factors: Factors | None = None) -> str:
    def power(names: list[Name], step: Step) -> str:
        base = " * ".join(f"row[{name!r}]" for name in names)
        signed = f"np.sign({base}) * np.power(np.abs({base}), {step.alpha!r})"
        return signed if step.signed else f"np.power({base}, {step.alpha!r})"

    body = _write(
        equation, _Notation(lambda x: repr(float(x)), power, " * ", line_break="\n       "), factors
    )
    return (
        "import numpy as np\n\n\ndef predict(row):\n"
        '    """`row` is a dict or a DataFrame that holds the descriptors."""\n'
        f"    return (\n        {body}\n    )\n"
    )


def column_letter(position: int) -> str:
    return (column_letter(position // 26 - 1) if position >= 26 else "") + chr(65 + position % 26)


def to_spreadsheet(equation: Equation, factors: Factors | None = None) -> str:
    """A formula for row 2 of a sheet that has `inputs` in its columns A, B, C…"""
    columns = inputs(equation, factors)

    def number(value: float) -> str:
        return repr(float(value)).upper()

    def power(names: list[Name], step: Step) -> str:
        base = "*".join(f"{column_letter(columns.index(name))}2" for name in names)
        # With ^ there is no argument separator, which differs between languages.
        return (f"SIGN({base})*ABS" if step.signed else "") + f"({base})^({number(step.alpha)})"

    return "=" + _write(equation, _Notation(number, power), factors).replace(" ", "")
