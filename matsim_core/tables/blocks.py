"""Blocks of numbers in a text file, such as a measurement under a long header."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_PATTERN_CELLS, MAX_POINTS, MIN_POINTS
from matsim_core.tables.grid import decode, is_workbook, read_grid

_NO_VALUE = r"(?i:nan|#?n/a|inf(?:inity)?|#(?:div/0|value|ref|num|null)!|#name\?)"
_NUMERIC_LINE = re.compile(rf"(?:[-+\d.,;|\t \"]|(?<=[\d.])[eE]|{_NO_VALUE})*+")
_PLAIN_LINE = re.compile(r"[-+ \t]*+\d[-+\d.,;eE \t]*+")
# A comment that sets something heads a new scan; any other is only a remark.
_COMMENT = re.compile(r"#[^=:]*")
_REMARK = re.compile(r"((?:[-+\d.eE ]++[,;\t]){2,}+)[^\d\s,;](?:(?!,[-\d.eE]++(?:,|$))[^\t;])*+")
_LABEL = re.compile(r'\s*("[^"]*"|[^\t;,]*[\t;,]|\S+\s)')
_MIN_LINES, _MIN_WIDE = 2, 20
_LARGEST = 1e100  # nothing measured is larger, and sums of squares would overflow
_GAP = re.compile(rf"{_NO_VALUE}|-|")


@dataclass(frozen=True)
class Block:
    above: str  # all text since the last block
    header: list[str]  # the columns' names, if the line above gives them
    labels: list[str]  # the rows' names, in a wide table that has them
    values: np.ndarray  # NaN in empty cells
    counts: list[list[float]]  # short lines of numbers just above, such as the number of points
    cut_short: bool  # the last line has fewer cells than the others


def numeric_blocks(content: bytes, name: str) -> list[Block]:
    """Each run of lines that hold only numbers. Empty lines and comments don't end a run."""
    if is_workbook(content):
        # Each sheet's name ends the block before it.
        sheets = (read_grid(content, name, sheet) for sheet in read_grid(content, name).sheets)
        lines = ["\t".join(row) for grid in sheets for row in [[f"sheet {grid.sheet}"], *grid.rows]]
    else:
        text = decode(content)[0] or ""
        lines = unicodedata.normalize("NFKC", text).replace("−", "-").splitlines()
    blocks, above, labels, run = [], list[str](), list[str](), list[str]()
    for line in [*lines, "end"]:
        if _PLAIN_LINE.fullmatch(line):  # nearly every line, so it goes first
            labels.append("")
            run.append(line)
            if len(run) == 2 * MAX_POINTS:
                _check_length(_block([], labels, run, "", name), name)
            continue
        if not line.strip(' \t,;|"') or (len(run) >= _MIN_LINES and _COMMENT.fullmatch(line)):
            continue
        label, numbers = _split_label(line)
        if numbers is not None:
            labels.append(label)
            run.append(numbers)
            continue
        if len(run) >= _MIN_LINES:
            blocks.append(_block(above, labels, run, line, name))
            above = []
        else:
            above += run
        above.append(line)
        labels, run = [], []
    return blocks


def _check_length(start: Block, name: str) -> None:
    """Refuse one endless scan before it fills the memory. Appended scans start again."""
    steps = np.diff(start.values[:, :1], axis=0)
    if (steps > 0).all() or (steps < 0).all():
        raise MatsimError(
            f"{quoted(name)} has a scan of too many points, and a pattern needs {MIN_POINTS} to "
            f"{MAX_POINTS:,}. Export it at a larger step."
        )


def _split_label(line: str) -> tuple[str, str | None]:
    if _NUMERIC_LINE.fullmatch(line):
        return "", line if re.search(r"\d", line) else None
    if remarked := _REMARK.fullmatch(line):
        return "", remarked[1]
    label = _LABEL.match(line)
    rest = line[label.end() :] if label else ""
    wide = len(rest) > 2 * _MIN_WIDE and _NUMERIC_LINE.fullmatch(rest)
    if label and wide and len(re.findall(r"[\d.]+", rest)) >= _MIN_WIDE:
        return label[0].strip(' \t,;"'), rest.lstrip(",;\t")
    return "", None


def _separator(lines: list[str]) -> str | None:
    """None stands for spaces. In `10,5 120` the comma is decimal; in `10.5, 120` it separates."""
    sample = "\n".join(lines[len(lines) // 2 :][:20])
    if re.search(r'", ?["\d]|\d, ?"', sample):
        return ","
    sample = sample.replace('"', " ")
    if found := re.search(r"[;|]|\t(?!.*\d +[-\d])", sample):
        return found[0]
    return None if re.search(r"\d[ \t]+[-+\d]|\d , \d+,", sample) or "," not in sample else ","


def _block(above: list[str], labels: list[str], lines: list[str], below: str, name: str) -> Block:
    separator = _separator(lines)
    # Splitting this many cells would take gigabytes. One row and one column may be angles.
    if (len(lines) - 1) * (len(lines[-1].split(separator)) - 1) > MAX_PATTERN_CELLS:
        raise MatsimError(
            f"{quoted(name)} has more than the limit of {MAX_PATTERN_CELLS:,} points in all. "
            "Load fewer patterns at a time."
        )
    if any(labels):  # the corner above the labels may be empty
        lines = [line.removeprefix(separator or " ") for line in lines]
    text = "\n".join(lines)
    if separator == "," and '"' in text:
        text = re.sub(r'"([^"\n]*)"', lambda cell: cell[1].replace(",", "\0"), text)
    comma = "\0" if separator == "," else ","
    # Angles always have decimals, so a comma is the decimal mark unless points are.
    proven = re.search(rf"{comma}(?<=\d{comma})(\d\d?|\d{{4,}})\b", text)
    if proven:
        text = re.sub(r"\.(?=\d{3}\b)", "", text)
    decimal = "." if proven or "." not in text else ""
    text = text.replace(comma, decimal).replace('"', "")
    trailing = " " + (separator or "")
    rows = [line.rstrip(trailing).split(separator) for line in text.split("\n")]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    width = max(width, len(rows[0])) if separator else width
    first = next(i for i, row in enumerate(rows) if len(row) == width)
    counts, rows = [_numbers([row], name)[0].tolist() for row in rows[:first]], rows[first:]
    if any(len(row) > width or (not separator and len(row) < width) for row in rows[:-1]):
        uneven = next(row for row in rows if len(row) != width)
        raise MatsimError(
            f"In {quoted(name)}, the line {quoted(' '.join(uneven))} has {len(uneven)} numbers "
            f"where the others have {width}. Mend that line."
        )
    values = _numbers([r if len(r) == width else (r + [""] * width)[:width] for r in rows], name)
    for line, ends in ((above[-1] if above else "", values[:2, 0]), (below, values[:-3:-1, 0])):
        cells = line.split(separator)
        # Above a wide table, a line of numbers with a few words is its header.
        words = sum(not _NUMERIC_LINE.fullmatch(cell) for cell in cells[1:]) if line is below else 0
        spoilt_pattern = _MIN_WIDE <= width <= len(cells) and 0 < words < width / 10
        if spoilt_pattern or _is_spoilt_row(cells, ends, width):
            raise MatsimError(
                f"In {quoted(name)}, the line {quoted(line)} has text among its numbers. "
                "Mend or delete that line."
            )
    used = ~np.isnan(values).all(axis=0)
    header = next(filter(None, (_header(line, separator, width) for line in above[:-3:-1])), [])
    return Block(
        "\n".join(above),
        [cell for cell, keep in zip(header, used, strict=False) if keep],
        labels[first:] if any(labels) else [],
        values[:, used],
        counts,
        len(rows[-1]) < width,
    )


def _is_spoilt_row(cells: list[str], ends: np.ndarray, width: int) -> bool:
    """Whether a line of text beside a block belongs to it, and would silently cut it in two.

    `ends` are the block's two nearest angles, the nearest first.
    """
    angle = re.search(r"\d+(?:[.,]\d+)?", cells[0]) if len(cells) >= width > 1 else None
    if angle is None or len(ends) < 2:
        return False
    nearest, second = map(float, ends)
    step, own = nearest - second, angle[0].replace(",", ".")
    # A whole number within a word, as in "2theta", is no angle.
    stands_alone = "." in own or own == cells[0].strip(' "')
    return stands_alone and abs(float(own) - nearest - step) < abs(step) / 4


def _numbers(rows: list[list[str]], name: str) -> np.ndarray:
    values = _floats(rows, name)
    values[np.abs(values) > _LARGEST] = np.nan
    return values


def _floats(rows: list[list[str]], name: str) -> np.ndarray:
    try:
        return np.array(rows, dtype=float)
    except ValueError:
        cells = [
            ["nan" if _GAP.fullmatch(c.strip()) else c.replace(" ", "") for c in r] for r in rows
        ]
    try:
        return np.array(cells, dtype=float)
    except ValueError as error:
        cell = str(error).rpartition(": ")[2].strip("'")
        raise MatsimError(f"In {quoted(name)}, {quoted(cell)} is not a number. Mend it.") from None


def _header(line: str, separator: str | None, width: int) -> list[str]:
    """The line's cells, if it names each column. A line of units doesn't."""
    cells = line.lstrip("#; ").rstrip(" " + (separator or "")).split(separator)
    names = [cell.strip(' "') for cell in cells]
    units = all(re.fullmatch(r"(?i)[(\[]?(deg\w*|°|counts|cps|a\.u\.|-|)[)\]]?", n) for n in names)
    return names if len(names) in (width, width + bool(separator)) and not units else []
