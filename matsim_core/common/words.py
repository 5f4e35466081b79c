"""Numbers and lists, for sentences."""

from collections.abc import Sequence


def number(value: float, digits: int = 3) -> str:
    """Rounded to significant digits, with no exponent at everyday sizes: 1,150 or 0.0162."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    text = (
        f"{rounded:,.0f}" if 10 ** (digits - 1) <= abs(rounded) < 1e7 else f"{rounded:.{digits}g}"
    )
    return text.replace("-", "−", 1) if rounded < 0 else text


def quantity(value: float, unit: str | None, digits: int = 3) -> str:
    return number(value, digits) + (unit if unit == "°" else f" {unit}" if unit else "")


def span(low: float, high: float, unit: str | None, digits: int = 3) -> str:
    start, end = number(low, digits), quantity(high, unit, digits)
    return end if start == number(high, digits) else f"{start}{' to ' if low < 0 else '–'}{end}"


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
