"""Numbers and lists, for sentences."""

import math
from collections.abc import Sequence

from matsim_core.common.digits import error_digits


def number(value: float, digits: int = 3) -> str:
    """Rounded to significant digits, with no exponent at everyday sizes: 1,150 or 0.0162."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    text = (
        f"{rounded:,.0f}" if 10 ** (digits - 1) <= abs(rounded) < 1e7 else f"{rounded:,.{digits}g}"
    )
    return text.replace("-", "−", 1) if rounded < 0 else text


def precise(value: float, error: float) -> str:
    """To the second digit of its error, as in 2.8700 for ±0.0012, and to three digits at least."""
    digits = error_digits(value, error)
    if digits < 3 or not 1e-4 <= abs(value) < 10 ** (digits - 1):
        return number(value, max(digits, 3))
    decimals = digits - 1 - math.floor(math.log10(abs(value)))
    return f"{value:,.{decimals}f}".replace("-", "−")


def plus_minus(value: float, error: float) -> str:
    """The value alone if the error is NaN."""
    text = precise(value, error)
    return f"{text} ± {number(error, 2)}" if math.isfinite(error) else text


def with_unit(text: str, unit: str | None) -> str:
    return text + (unit if unit == "°" else f" {unit}" if unit else "")


def quantity(value: float, unit: str | None, digits: int = 3) -> str:
    return with_unit(number(value, digits), unit)


def span(low: float, high: float, unit: str | None, digits: int = 3) -> str:
    """With more than `digits` if the ends are close."""
    if high - low > 1e-9 * abs(high):
        digits = max(digits, error_digits(max(-low, high), (high - low) / 2))
    return between(number(low, digits), number(high, digits), unit)


def between(start: str, end: str, unit: str | None) -> str:
    dash = " to " if start.startswith("−") else "–"
    return with_unit(end if start == end else f"{start}{dash}{end}", unit)


def percent(share: float) -> str:
    """Never 100% unless it is all, nor 0% unless it is none."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def duration(seconds: float) -> str:
    for unit, length, limit in (("s", 1, 100), ("min", 60, 100), ("h", 3_600, 48)):
        if seconds < length * limit:
            return f"{max(seconds / length, 1):.0f} {unit}"
    return f"{seconds / 86_400:,.0f} days"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(words: Sequence[str], most: int | None) -> list[str]:
    """At most this many items, the last of which may count the rest."""
    if most is None or len(words) <= most:
        return list(words)
    return [*words[: most - 1], f"{len(words) - most + 1:,} more"]


def listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
