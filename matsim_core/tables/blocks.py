"""Blocks of numbers among lines of text, such as a measurement under a long header."""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest

import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_PATTERN_CELLS, MAX_POINTS, MIN_POINTS
from matsim_core.tables.reading import ALIGNED, SPACES

COMMENT_MARKS = "#'!;%/*"
_NUMBER = re.compile(
    r"[-+]?(?:\d+(?:[.,]\d+|\.)?|[.,]\d+|\d{1,3}(?:[ '’,.]\d{3})+(?:[.,]\d+)?)(?:[eEdD][-+]?\d+)?°?"
)
_GAP = re.compile(r"(?i)[-+]?(?:nan|inf(?:inity)?)|#?n/?a|null|none|#[a-z/0]+[!?]|-{0,3}|[–—]")
_PLAIN_LINE = re.compile(r'[-+" \t]*+\d[-+\d.,;|"eE \t]*+')
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:[.,]\d{3})+(?:[.,]\d+)?")
_SAMPLED_LINES, _SAMPLED_CHARACTERS = 12, 400
_PREAMBLE = 4  # lines of other numbers above the rows, such as their count
_LARGEST = 1e100  # nothing measured is larger, and sums of squares would overflow


@dataclass(frozen=True)
class Block:
    above: list[str]  # the text since the last block
    lines: np.ndarray  # each row's position among the lines
    values: np.ndarray  # NaN where a cell is empty or holds text
    texts: dict[int, list[str]] = field(default_factory=dict)  # the columns that hold text
    corner: str = ""  # a word that stands before a first row of numbers
    damaged: tuple[int, ...] = ()  # lines that have text or the wrong number of cells
    cut_short: bool = False  # the last line has fewer cells than the others


def split(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        return line.replace('"', " ").split()
    if separator == ALIGNED:
        return re.split(r"\s{2,}|\t", line.replace('"', "").strip())
    cells = line.split(separator)
    if '"' in line:
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip(' \t"') for cell in cells]


def numbers_in(line: str, separator: str) -> list[float]:
    """The numbers that a line starts with."""
    numbers = []
    for cell in split(line[:_SAMPLED_CHARACTERS], separator):
        if not _NUMBER.fullmatch(cell):
            break
        numbers.append(_float(cell))
    return numbers


def detect_separator(lines: list[str]) -> str:
    """The one that leaves the most digits in cells that are numbers."""
    sample = _sample(lines)

    def digits(separator: str) -> float:
        total = 0
        for line in sample:
            cells = [cell for cell in split(line, separator) if _NUMBER.fullmatch(cell)]
            if separator == ",":  # in "10,5 120" the space is no thousands mark
                cells = [cell for cell in cells if " " not in cell]
            if len(cells) > 1:
                total += len(re.sub(r"\D", "", "".join(cells)))
        return total

    present = [mark for mark in "\t;|," if any(mark in line for line in sample)]
    if not present:
        return SPACES
    scores = {mark: digits(mark) for mark in [*present, SPACES]}
    scores[SPACES] *= 0.8  # spaces split a header's words too, and cannot show an empty cell
    return max(scores, key=lambda mark: scores[mark]) if any(scores.values()) else SPACES


def detect_decimal(lines: list[str], separator: str) -> str:
    """A mark that cannot group thousands proves it. Else it is the mark of the angles."""
    sample, proven, leading = _sample(lines), Counter[str](), Counter[str]()
    if not any("," in line for line in sample):
        return "."
    rows = [list(filter(_NUMBER.fullmatch, split(line, separator))) for line in sample]
    usual = Counter(filter(None, map(len, rows))).most_common(1)
    for row in (row for row in rows if usual and len(row) >= usual[0][0]):  # not the header
        cells = [cell for cell in row if re.search("[.,]", cell)]
        marks = [re.findall("[.,]", cell) for cell in cells]
        leading.update(found[-1] for found in marks[:1])
        for cell, found in zip(cells, marks, strict=True):
            if len(set(found)) > 1 or not _GROUPED.fullmatch(cell):
                proven[found[-1]] += 1
    votes = proven if len(proven) == 1 else leading
    return "," if votes[","] > votes["."] else "."


def _sample(lines: list[str]) -> list[str]:
    """From all over the file, and from its end, since a header may be longer than the data."""
    last = lines[-3 * _SAMPLED_LINES :][::3]
    spread = lines[:: 1 + len(lines) // _SAMPLED_LINES]
    return [line[:_SAMPLED_CHARACTERS] for line in [*spread, *last]]


def numeric_blocks(lines: list[str], separator: str, decimal: str, name: str) -> list[Block]:
    """Each run of rows. Text between two rows doesn't end a run if the first column carries on."""
    rows = _row_positions(lines, separator)
    if not len(rows):
        return []

    def first_number(position: int) -> float:
        cells = split(lines[position][:_SAMPLED_CHARACTERS], separator)
        return next((_float(cell) for cell in cells if _NUMBER.fullmatch(cell)), np.nan)

    def carries_on(end: int) -> bool:
        """Whether row `end` and the next belong together, whatever stands between them."""
        between = [line.strip(' \t,;|"') for line in lines[rows[end] + 1 : rows[end + 1]]]
        if not any(between):
            return True
        widths = {_width(split(lines[position], separator)) for position in rows[end : end + 2]}
        if min(widths) >= MIN_POINTS and all(line[:1] in COMMENT_MARKS for line in between):
            return True
        across = first_number(rows[end + 1]) - first_number(rows[end])
        near = [k for k in (end - 1, end + 1) if 0 <= k < len(rows) - 1]
        steps = [first_number(rows[k + 1]) - first_number(rows[k]) for k in near]
        return len(widths) == 1 and any(step and 0.3 < across / step < 3.5 for step in steps)

    ends = [end + 1 for end in np.flatnonzero(np.diff(rows) > 1) if not carries_on(int(end))]
    runs = np.split(rows, ends)
    # A few numbers within a header are part of it.
    sizes = [len(run) * _width(split(lines[run[-1]], separator)) for run in runs]
    large = [run for run, size in zip(runs, sizes, strict=True) if size >= 2 * MIN_POINTS]
    blocks, start = [], 0
    for run in large or [runs[int(np.argmax(sizes))]]:
        blocks.append(_block(lines, start, run, separator, decimal, name))
        start = run[-1] + 1
    return blocks


def _row_positions(lines: list[str], separator: str) -> np.ndarray:
    is_row = np.fromiter(map(bool, map(_PLAIN_LINE.fullmatch, lines)), bool, len(lines))
    shapes = {k: _shape(lines[k], separator) for k in np.flatnonzero(~is_row) if lines[k]}
    # Rows may hold a date or a name. Then most lines have it in the same place.
    alike = Counter(shape.replace("-", "n") for shape in shapes.values() if shape.count("n") > 1)
    usual, count = (alike.most_common(1) or [("", 0)])[0]
    if count < max(MIN_POINTS, is_row.sum()):
        usual = "none"
    for position, shape in shapes.items():
        wide = shape.count("n") >= max(MIN_POINTS, 4 * shape.count("t"))
        numbers_first = re.match("n[n-]|n$|-+n", shape) is not None
        is_row[position] = wide or numbers_first or shape.replace("-", "n") == usual
    return np.flatnonzero(is_row)


def _shape(line: str, separator: str) -> str:
    """A letter for each cell: n for a number, - for a gap and t for text."""
    cells = split(line[:_SAMPLED_CHARACTERS], separator)
    if cells and cells[0] in ("#", "!", "'"):  # rows that are commented out
        return "t"
    return "".join(
        "n" if _NUMBER.fullmatch(cell) else "-" if _GAP.fullmatch(cell) else "t"
        for cell in cells[: _width(cells)]
    )


def _width(cells: list[str]) -> int:
    width = len(cells)
    while width and not cells[width - 1]:
        width -= 1
    return width


def _block(
    lines: list[str], start: int, run: np.ndarray, separator: str, decimal: str, name: str
) -> Block:
    run = run[_preamble([split(lines[k], separator) for k in run[: _PREAMBLE + 4]]) :]
    rows = lines[run[0] : run[-1] + 1]
    if len(rows) > len(run):
        rows = [lines[position] for position in run]
    _check_size(rows, separator, decimal, name)
    values = _plain_values(rows, separator, decimal)
    if values is not None:
        block = Block(lines[start : run[0]], run, values)
    else:
        block = _mixed_block(lines[start : run[0]], run, rows, separator, decimal)
    block.values[np.abs(block.values) > _LARGEST] = np.nan
    spoilt = _spoilt_lines(lines, block, separator)
    return replace(block, damaged=tuple(sorted([*block.damaged, *spoilt])))


def _preamble(rows: list[list[str]]) -> int:
    """How many leading lines are other numbers: a count, or a start, a step and an end."""
    firsts = [_float(row[0]) if row and _NUMBER.fullmatch(row[0]) else np.nan for row in rows]
    steps = [after - before for before, after in pairwise(firsts)]
    widths = [_width(row) for row in rows]
    usual = Counter(widths[::-1]).most_common(1)[0][0]
    count = 0
    for k in range(min(_PREAMBLE, len(rows) - 1)):
        later = steps[k + 1 : k + 4] or [np.nan]
        # A first column may also be a flag that stays the same.
        in_step = 0 < steps[k] / later[0] <= 5 if later[0] else not any([steps[k], *later])
        even = len(later) == 3 and max(later) - min(later) < 0.2 * abs(later[0])
        stray = widths[k] != usual or (even and k == count and np.isfinite(firsts[k]))
        if stray and not in_step and min(widths[k], usual) < MIN_POINTS:
            count = k + 1
    return count


def _check_size(rows: list[str], separator: str, decimal: str, name: str) -> None:
    """Before the cells fill the memory. One row and one column may be angles."""
    if (len(rows) - 1) * (len(split(rows[-1], separator)) - 1) > MAX_PATTERN_CELLS:
        raise MatsimError(
            f"{quoted(name)} has more than the limit of {MAX_PATTERN_CELLS:,} points in all. "
            "Load fewer patterns at a time."
        )
    if len(rows) >= 2 * MAX_POINTS:  # appended scans start again, and one endless scan doesn't
        start = _plain_values(rows[: 2 * MAX_POINTS], separator, decimal)
        if start is not None and len(set(np.sign(np.diff(start[:, 0])))) == 1:
            raise MatsimError(
                f"{quoted(name)} has a scan of too many points, and a pattern needs {MIN_POINTS} "
                f"to {MAX_POINTS:,}. Export it at a larger step."
            )


def _plain_values(rows: list[str], separator: str, decimal: str) -> np.ndarray | None:
    """The quick way, for rows that are all alike and hold nothing but numbers."""
    if decimal == ",":
        text = "\n".join(rows)
        if "." in text or separator == ",":
            return None
        rows = text.replace(",", ".").split("\n")
    delimiter = None if separator in (SPACES, ALIGNED) else separator
    try:
        return np.loadtxt(rows, delimiter=delimiter, comments=None, ndmin=2)
    except ValueError:
        return None


def _mixed_block(
    above: list[str], run: np.ndarray, lines: list[str], separator: str, decimal: str
) -> Block:
    """Rows with empty cells, text, remarks or thousands marks."""
    spaced = separator in (SPACES, ALIGNED)
    quick = not spaced and not any('"' in line for line in lines)
    rows = [line.split(separator) if quick else split(line, separator) for line in lines]
    if spaced and len(rows) > 1 and MIN_POINTS <= len(rows[0]) == len(rows[1]) - 1:
        rows[0].insert(0, "")  # spaces cannot show an empty corner
    widths = Counter(map(len if spaced else _width, rows))
    width = widths.most_common(1)[0][0]
    if not spaced:  # columns may differ in length
        width = max(width, _width(rows[0]), *(w for w in widths if widths[w] >= MIN_POINTS))
    columns = list(zip_longest(*(row[:width] for row in rows), fillvalue=""))
    values, is_text = np.empty((len(rows), width)), np.zeros((len(rows), width), bool)
    texts = {}
    for k, cells in enumerate(columns):
        values[:, k], is_text[:, k] = _column(cells, decimal)
        numbers = np.isfinite(values[:, k]).sum()
        is_aside = numbers < MIN_POINTS < len(rows) / 10  # a few notes beside a long scan
        if is_text[:, k].sum() > (0 if is_aside else numbers):
            texts[k], values[:, k], is_text[:, k] = [c.strip() for c in cells], np.nan, False
    corner = ""
    if is_text[:1, :1].any() and width > MIN_POINTS:
        if is_text[0, 1:].any():  # a header of numbers and words
            return _mixed_block([*above, lines[0]], run[1:], lines[1:], separator, decimal)
        corner, is_text[0, 0] = rows[0][0].strip(), False
    needed = max((k + 1 for k in range(width) if k not in texts), default=0)
    uneven = [
        k
        for k, row in enumerate(rows)
        if (len(row) > width and any(row[1:width]) and _NUMBER.fullmatch(row[width].strip()))
        or (spaced and len(row) < needed and k < len(rows) - 1)
    ]
    values[uneven] = np.nan
    damaged = run[sorted({*uneven, *np.flatnonzero(is_text.any(axis=1))})]
    return Block(above, run, values, texts, corner, tuple(damaged), len(rows[-1]) < needed)


def _column(cells: tuple[str, ...], decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """The values, and which cells hold text."""
    text, is_text = "\n".join(cells), np.zeros(len(cells), bool)
    try:
        values = np.array([c or "nan" for c in text.replace(",", ".").split("\n")], float)
    except ValueError:
        values = np.full(len(cells), np.nan)
        for k, cell in enumerate(map(str.strip, cells)):
            if _NUMBER.fullmatch(cell):
                values[k] = _float(cell)
            else:
                is_text[k] = not _GAP.fullmatch(cell)
    other = "." if decimal == "," else ","
    if other in text:
        marked = np.array([other in cell and decimal not in cell for cell in cells])
        marked &= np.isfinite(values)
        doubtful = [cells[k].strip() for k in np.flatnonzero(marked)]
        if doubtful and all(map(_GROUPED.fullmatch, doubtful)):
            grouped = np.array([_float(cell.replace(other, "")) for cell in doubtful])
            if _suits_better(grouped, values, marked):
                values[marked] = grouped
    return values, is_text


def _suits_better(grouped: np.ndarray, values: np.ndarray, marked: np.ndarray) -> bool:
    """1.234 is a thousand among 987 and 995, and not among 1,25 and 1,22."""
    others = np.flatnonzero(np.isfinite(values) & ~marked)
    if not len(others):
        return True
    near = np.interp(np.flatnonzero(marked), others, np.abs(values[others]))
    return bool(np.median(near / np.abs(grouped)) > 1000**-0.5)


def _float(number: str) -> float:
    """The last mark is the decimal one, unless it is repeated."""
    digits = re.sub("[ '’°]", "", number).lower().replace("d", "e")
    marks = re.findall("[.,]", digits)
    if len(marks) > 1:
        digits = re.sub("[.,]", "", digits, count=len(marks) - (marks[-1] != marks[-2]))
    return float(digits.replace(",", "."))


def _spoilt_lines(lines: list[str], block: Block, separator: str) -> list[int]:
    """Lines of text, in or beside a block, that start with the angle that is missing there."""
    run, angles = block.lines, block.values[:, 0].tolist() if block.values.size else []
    if len(angles) < 3:
        return []
    first, last = angles[0] - angles[1], angles[-1] - angles[-2]
    places = [
        (run[0] - 1, angles[0] + first, first),
        (run[-1] + 1, angles[-1] + last, last),
        *(
            (position, (angles[k] + angles[k + 1]) / 2, 2 * (angles[k + 1] - angles[k]))
            for k in np.flatnonzero(np.diff(run) > 1)
            for position in range(run[k] + 1, run[k + 1])
        ),
    ]
    spoilt = []
    for position, expected, step in places:
        cells = split(lines[position], separator) if 0 <= position < len(lines) else []
        # A whole number within a word, as in "2theta", is no angle.
        angle = len(cells) > 1 and re.search(r"\d+[.,]\d+|^\d+$", cells[0])
        if (
            not angle
            or cells[0][0] in COMMENT_MARKS
            or _shape(lines[position], separator)[:2] == "nn"
        ):
            continue
        if abs(_float(angle[0]) - expected) < abs(step) / 4:
            spoilt.append(position)
    return spoilt
