"""Patterns in text files and workbooks: two columns, or many patterns by row or by column."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MIN_POINTS
from matsim_core.tables.blocks import Block, numeric_blocks
from matsim_core.xrd.pattern import ANODES, Pattern, bragg_angle

# Whole headers, less any unit, of columns that go with a pattern without being one.
_NOT_A_PATTERN = re.compile(
    r"(?i)\W*(?:(?:[yi]|int\w*|counts?)[_ ]?)?(?:err(?:or)?s?|sig(?:ma)?|esds?|σ|std(?:[_. ]?dev)?"
    r"|uncertainty|weights?|calc(?:ulated)?|bkg|backg(?:round)?|diff(?:erence)?|resid(?:ual)?"
    r"|time(?:perstep)?|atten\w*|temp(?:erature)?|d[-_ ]?(?:spacing|value)|d|q|e|s|w|dy|di)"
    r"(?:[_ ][yi])?\s*(?:[(\[/].*)?"
)
_ANGLE = r"(?i)theta|θ|2th|tth|angle"
# A lone letter names the axis only at the start of a header, or before a unit.
_Q = r"(?im)^\W*q(?:[ \t,;_]|$)|(?<![a-z])q\s*[(\[/_]\s*(?:1\s*/\s*)?(?:å|a|nm)"
_D = r"(?im)d[-_ ]?(?:spacing|value)|(?<![a-z/])d\s*[(\[/_]\s*(?:å|a|nm)|^\W*d(?:[ \t,;]|$)"
_WAVELENGTH = re.compile(
    r"(?:wave[ _]?length|lambda|λ|(?:k[-_ ]?)?(?:alpha|α)[ _]?1|_wl1)[^\d\n]{0,30}?"
    r"(?:1(?![.,]\d{2})[^\d\n]{1,20}?)?(\d+[.,]\d+(?:e[-+]?\d+)?) *(nm)?",
    re.I,
)
_OTHER_LINE = re.compile(r"(?i)ratio|(?:alpha|α|ka|length|wl|lambda)[ _]?[23](?![.,]\d{2})|beta|β")
_DECLARED = re.compile(r"(?i)(?:no\.? of|number of) (?:data )?points\W+(\d+)")


def read_text_patterns(content: bytes, name: str) -> list[Pattern]:
    blocks = numeric_blocks(content, name)
    scans = [block for block in blocks if block.values.size >= 2 * MIN_POINTS] or blocks[-1:]
    patterns, wavelength = [], None
    for block in blocks:
        wavelength = stated_wavelength(block.above) or wavelength
        if any(block is scan for scan in scans):
            for label, axis, x, y in _series(block, name):
                if (declared := _DECLARED.search(block.above)) and int(declared[1]) > len(x):
                    _check_count(int(declared[1]), len(x), name)
                angles, own = _angles(x, "q" if name.lower().endswith(".qye") else axis, wavelength)
                patterns.append(Pattern(label, angles, y, own, stated_temperature(block.above)))
    if not patterns:
        raise MatsimError(
            f"{quoted(name)} is not a pattern, or has only one point. A pattern has a column of "
            "angles and then one of intensities, or comes in an instrument's own format."
        )
    return patterns


def stated_wavelength(text: str) -> float | None:
    """The first wavelength that a header gives, in Å; not that of Kα2 or Kβ, nor their ratio."""
    for found in _WAVELENGTH.finditer(text):
        key = re.split(r"\n|\d[.,]\d+", text[max(found.start() - 30, 0) : found.start(1)])[-1]
        value = float(found[1].replace(",", "."))
        value *= 1e10 if value < 1e-8 else 10 if found[2] else 1
        if not _OTHER_LINE.search(key) and 0.05 < value < 15:
            return value
    return None


def stated_temperature(text: str) -> float | None:
    found = re.search(r"(?i)\btemp\w*\.? *[(\[]K[)\]] *[=:] *(\d+\.?\d*)", text)
    return float(found[1]) if found else None


def _monotonic(values: np.ndarray) -> bool:
    steps = np.diff(values[np.isfinite(values)])
    return len(steps) >= MIN_POINTS - 1 and max((steps > 0).mean(), (steps < 0).mean()) > 0.95


def _direction(x: np.ndarray) -> float:
    steps = np.diff(x[np.isfinite(x)])
    return float(np.sign(np.median(steps))) if len(steps) else 0.0


def _series(block: Block, name: str) -> Iterator[tuple[str, str, np.ndarray, np.ndarray]]:
    """Each pattern's label, the words that describe its axis, its axis and its intensities."""
    values, header = block.values, block.header
    if not header and not block.labels and np.isnan(values[0, 0]) and _monotonic(values[:, 0]):
        header, values = ["", *(f"{number:g}" for number in values[0, 1:])], values[1:]
    nearby = "\n".join(block.above.splitlines()[-2:])
    if (
        not (block.counts or header[:1] == [""])
        and values.shape[1] > 3
        and (by_row := _by_row(block))
    ):
        labels, x, rows = by_row
        axis = block.labels[0] if block.labels else nearby
        return iter([(label, axis, x, row) for label, row in zip(labels, rows, strict=True)])
    if block.counts and len(block.counts[-1]) >= 3:  # start, step and end; then intensities only
        start, step, end = block.counts[-1][:3]
        y = values[np.isfinite(values)]
        steps = (end - start) / step if step else 0
        _check_count(round(steps) + 1 if np.isfinite(steps) else 0, len(y), name)
        return iter([("", "", start + step * np.arange(len(y)), y)])
    if block.counts and len(block.counts[-1]) == 1 and block.counts[-1][0] > len(values):
        _check_count(int(block.counts[-1][0]), len(values), name)
    if values.shape[1] < 2:
        raise MatsimError(f"{quoted(name)} has one column. A pattern needs angles and intensities.")
    if block.cut_short and values.shape[1] <= 3:
        raise MatsimError(f"{quoted(name)} ends in the middle of a line. Copy the file again.")
    if not header and (values.shape[1] == 3 or PurePosixPath(name).suffix.lower() == ".xye"):
        values = values[:, :2]  # by convention the third column is the error
    return _by_column(values, header or [""] * values.shape[1], nearby)


def _check_count(declared: int, found: int, name: str) -> None:
    if declared != found:
        raise MatsimError(
            f"{quoted(name)} announces {declared:,} points but holds {found:,}, so it is cut short "
            "or damaged. Copy the file again."
        )


def _by_row(block: Block) -> tuple[list[str], np.ndarray, np.ndarray] | None:
    values, labels = block.values, block.labels
    # Under an empty corner, the first column holds the samples' numbers.
    if np.isnan(values[0, 0]) and not labels:
        labels, values = [f"{number:g}" for number in values[:, 0]], values[:, 1:]
    steps = np.abs(np.diff(values[0]))
    if not _monotonic(values[0]) or (_monotonic(values[:, 0]) and steps.max() > 2 * steps.min()):
        return None
    return labels[1:] or [""] * (len(values) - 1), values[0], values[1:]


def _by_column(
    values: np.ndarray, header: list[str], nearby: str
) -> Iterator[tuple[str, str, np.ndarray, np.ndarray]]:
    named = [k for k, name in enumerate(header) if re.search(_ANGLE, name)]
    counts_points = (np.diff(values[:, 0]) == 1).all() and values.shape[1] > 2
    # A column that only counts the points is no axis, nor a pattern.
    first = int(counts_points and _monotonic(values[:, 1]))
    if len(named) == 1 and named[0] > first:  # the angles go before the intensities
        order = [*named, *(k for k in range(first, len(header)) if k not in named)]
        values, header, first = values[:, order], [header[k] for k in order], 0
    lettered = sum(len(name) == 1 for name in header) > 3  # samples A, B, C, D, E
    x, axis = values[:, first], header[first] or nearby
    for column, label in zip(values.T[first + 1 :], header[first + 1 :], strict=True):
        steps = np.diff(column[np.isfinite(column)])
        extra = _NOT_A_PATTERN.fullmatch(label) and 2 < values.shape[1] <= 8 and not lettered
        if extra and label != header[first]:
            continue
        if _monotonic(column) and np.ptp(steps) < 0.5 * abs(steps.mean()):
            x, axis = column, label or nearby  # pairs of columns, each with its own angles
        else:
            # Scans written one after the other start again at a lower angle.
            back = np.diff(x) * _direction(x) < 0
            cuts = np.flatnonzero(back & (back.sum() * 2 * MIN_POINTS < len(x))) + 1
            for part in zip(np.split(x, cuts), np.split(column, cuts), strict=True):
                yield label if values.shape[1] > 2 else "", axis, *part


def _angles(x: np.ndarray, axis: str, wavelength: float | None) -> tuple[np.ndarray, float | None]:
    """2θ and its wavelength. q and d fix the spacings, so any wavelength can stand for them."""
    if re.search(r"(?i)(?:theta|θ|th)\W*_?rad", axis):
        return np.degrees(x), wavelength
    if re.match(r"\W*1 ?/ ?d\b", axis):
        x, axis = 2 * np.pi * x, "q " + axis
    is_q, is_d = re.search(_Q, axis), re.search(_D, axis)
    if re.search(_ANGLE, axis) or not (is_q or is_d):
        return x, wavelength
    unit = 10 if "nm" in axis else 1
    positive = np.where(x > 0, x, np.nan)
    d = unit * (2 * np.pi / positive if is_q else positive)
    shortest = float(np.nanmin(d, initial=np.inf))
    usable = (w for w in (wavelength, ANODES["Cu"][0], ANODES["Mo"][0]) if w and w < 1.9 * shortest)
    wavelength = next(usable, shortest)
    return bragg_angle(d, wavelength), wavelength
