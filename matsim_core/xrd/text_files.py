"""Scans in text files and workbooks: in columns, in rows, or after a start, a step and an end."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MIN_POINTS
from matsim_core.common.words import listed, shortened
from matsim_core.tables import blocks
from matsim_core.tables.blocks import Block
from matsim_core.tables.files import decode, is_workbook
from matsim_core.tables.workbook import read_sheet
from matsim_core.xrd.axes import ENDING, OTHER, Clue, clue_in, label_clues, setting_clues
from matsim_core.xrd.columns import Columns, choose_columns, running
from matsim_core.xrd.headers import column_names
from matsim_core.xrd.pattern_reading import PatternReading
from matsim_core.xrd.radiation import Radiation, stated_radiation, stated_temperature
from matsim_core.xrd.scans import Findings, Scan

SHOWN_LINES = 60
_SMOOTH = 2
_DECLARED = re.compile(r"(?i)(?:no\.? of|number of) (?:data )?points\W+(\d{1,9})")
_AXIS_BY_ENDING = {"qye": "q", "iq": "q", "sq": "q", "fq": "q", "gr": OTHER}


def text_scans(content: bytes, reading: PatternReading, found: Findings) -> list[Scan]:
    scans: list[Scan] = []
    for sheet, lines in _sheets(content, reading, found):
        found.lines = found.lines or [line[:200] for line in lines[:SHOWN_LINES]]
        separator = "\t" if sheet else reading.separator or blocks.detect_separator(lines)
        decimal = reading.decimal or blocks.detect_decimal(lines, separator)
        found.detect(separator=None if sheet else separator, decimal=decimal)
        numeric = blocks.numeric_blocks(lines, separator, decimal, found.name)
        place = f" of the sheet {quoted(sheet)}" if sheet else ""
        numeric = _without_lists(numeric, place, found)
        _list_lines(lines, numeric, place, reading, found)
        # Settings hold until a later block states its own.
        radiation, clues = Radiation(), list[Clue]()
        for block in numeric:
            header = "\n".join(block.above)
            stated = stated_radiation(header)
            radiation = stated if stated.wavelengths or not radiation.wavelengths else radiation
            clues = setting_clues(header) or clues
            shared = Scan(np.empty(0), np.empty(0), radiation, (*clues, *_ending_clues(found.name)))
            shared = replace(
                shared, temperature=stated_temperature(header), part=found.parts, sheet=sheet
            )
            try:
                scans += _block_scans(block, shared, separator, reading, found)
                found.parts += 1
            except MatsimError as error:
                if len(numeric) == 1 and len(found.sheets) < 2:
                    raise
                found.left_out[_lines(block.lines, place)] = str(error)
    if not any(len(scan.x) > 1 for scan in scans):
        raise MatsimError(
            f"{quoted(found.name)} is not a pattern, or has only one point. A pattern has a column "
            "of angles and one of intensities, or comes in an instrument's own format."
        )
    return scans


def _sheets(
    content: bytes, reading: PatternReading, found: Findings
) -> Iterator[tuple[str | None, list[str]]]:
    """The lines of each sheet, with tabs between its cells. Text is one sheet without a name."""
    if not is_workbook(content):
        text, encoding = decode(content, reading.encoding)
        found.detect(encoding=encoding)
        if text is None:
            raise MatsimError(
                f"{quoted(found.name)} is in a binary format that MatSim does not support. Export "
                "the pattern from the instrument's software as .xy or .csv."
            )
        yield None, _plain(text).splitlines()
        return
    first = read_sheet(content, found.name, reading.sheet)
    found.sheets = first.titles
    for title in first.titles:
        if title != first.title and (reading.sheet is not None or title not in first.visible):
            reason = "hidden, or a chart" if reading.sheet is None else "not chosen"
            found.left_out[f"Sheet {quoted(title)}"] = reason
            continue
        found.detect(sheet=title)
        sheet = first if title == first.title else read_sheet(content, found.name, title)
        yield title, [_plain("\t".join(row)).replace("\n", " ") for row in sheet.rows]


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")


def _ending_clues(name: str) -> list[Clue]:
    ending = name.lower().rpartition(".")[2]
    axis = _AXIS_BY_ENDING.get(ending)
    return [Clue(ENDING, "r" if axis == OTHER else f".{ending}", axis)] if axis else []


def _without_lists(numeric: list[Block], place: str, found: Findings) -> list[Block]:
    """A short block in uneven steps beside a scan is a list, such as one of peaks."""
    longest = max((block.values.size for block in numeric), default=0)
    kept = []
    for block in numeric:
        first = block.values[:, np.isfinite(block.values).any(axis=0)][:, :1]
        steps = np.diff(first[np.isfinite(first)])
        even = len(steps) > 0 and steps.all() and np.ptp(steps) < 0.5 * abs(steps.mean())
        is_counter = even and steps[0] == 1 and len(block.lines) < 0.1 * longest
        if block.values.size < 0.5 * longest and (is_counter or not even):
            found.left_out[_lines(block.lines, place)] = "a list of numbers, not a scan"
        else:
            kept.append(block)
    return kept


def _list_lines(
    lines: list[str], numeric: list[Block], place: str, reading: PatternReading, found: Findings
) -> None:
    """Every line that holds no point gets its reason."""
    is_text = np.ones(len(lines), bool)
    for block in numeric:
        is_text[block.lines] = False
    damaged = [k for block in numeric for k in block.damaged]
    is_text[damaged] = False
    text = np.array([k for k in np.flatnonzero(is_text) if lines[k].strip(' \t,;|"')], int)
    header = text < (numeric[0].lines[0] if numeric else 0)
    for part, reason in ((text[header], "the header"), (text[~header], "no points of a scan")):
        if len(part):
            found.left_out.setdefault(_lines(part, place), reason)
    if damaged:
        found.left_out[_lines(np.array(damaged), place)] = "text or a wrong number of cells"
        fault = f"The line {quoted(lines[damaged[0]])} has text or a wrong number of cells"
        more = f", and {len(damaged) - 1:,} more" if damaged[1:] else ""
        found.damage(f"{fault} (line {damaged[0] + 1}{place}{more}).", reading.skip_damage)


def _lines(positions: np.ndarray, place: str) -> str:
    runs = np.split(positions + 1, np.flatnonzero(np.diff(positions) > 1) + 1)
    spans = [f"{run[0]}–{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs]
    return f"Line{'s' if len(positions) > 1 else ''} {listed(shortened(spans, 12))}{place}"


def _block_scans(
    block: Block, shared: Scan, separator: str, reading: PatternReading, found: Findings
) -> list[Scan]:
    steps = _start_step_end(block, separator)
    layout = reading.layout or _layout(block, steps is not None)
    found.detect(layout=layout)
    if layout == "steps":
        if steps is None:
            raise MatsimError(f"{quoted(found.name)} has no line with a start, a step and an end.")
        return [_stepped_scan(block, shared, *steps, reading, found)]
    columns, units = _columns(block, separator, layout)
    if layout == "rows":
        found.left_out |= {f"Column {k + 1}": "text" for k in block.texts if k}
    found.columns = found.columns or dict(enumerate(columns.names))
    pairs = choose_columns(columns, reading, found)
    if layout == "columns":
        _check_complete(block, separator, reading, found)
    scans = []
    for axis, group in groupby(pairs, key=lambda pair: pair[0]):
        clues = (*_axis_clues(columns.names[axis], units[axis], block.above), *shared.clues)
        x = columns.values[:, axis]
        chosen = [k for _, k in group]
        # An angle without any intensity, such as a reflection's place, starts no scan.
        measured = np.isfinite(columns.values[:, chosen]).any(axis=1)
        parts = _appended(np.flatnonzero(np.isfinite(x) & measured), x)
        labels = _scan_labels(columns, parts, found) if len(pairs) == 1 else None
        on_axis = [replace(shared, x=x[rows], clues=clues) for rows in parts]
        for k in chosen:
            y = columns.values[:, k]
            if empty := np.count_nonzero(np.isnan(x) != np.isnan(y)):
                cells = f"{empty:,} of the cells in {columns.mention(k)}"
                found.left_out[cells] = "no value, or no angle"
            for number, (scan, rows) in enumerate(zip(on_axis, parts, strict=True)):
                label = labels[number] if labels else columns.names[k] if len(pairs) > 1 else ""
                scan = replace(scan, y=y[rows], label=label)
                scans.append(scan.without_empty_points() if empty else scan)
    return scans


def _axis_clues(name: str, unit: str, above: list[str]) -> list[Clue]:
    """The column's header, and the lines just above it."""
    clue = clue_in(f"{name} {unit}".strip())
    labels = label_clues([line for line in above[-3:] if not (name and name in line)])
    return [clue, *labels] if clue else labels


def _layout(block: Block, has_steps: bool) -> str:
    """Whichever of the first row and the first columns is more like an axis."""
    if block.values.shape[1] < MIN_POINTS and not has_steps:  # a row is too short for an axis
        return "columns"
    down = max(map(_likeness, block.values.T[:3]), default=0)
    if has_steps and down < _SMOOTH:
        return "steps"
    return "rows" if _likeness(block.values[0]) > down else "columns"


def _likeness(values: np.ndarray) -> float:
    """0 unless the values run one way. Smooth angles, then decimals, then length count for more."""
    values = values[np.isfinite(values)][1:]  # the first may be a corner
    if len(values) < MIN_POINTS - 1 or not running(values[:, None])[0]:
        return 0
    steps = np.abs(np.diff(values))
    smooth = np.median(np.abs(np.diff(steps))) < 0.2 * np.median(steps)
    angles = _SMOOTH if smooth and values.max() <= 180 else 0
    return angles + (1 if (values % 1).any() else 0) + 1 - 1 / len(values)


def _columns(block: Block, separator: str, layout: str) -> tuple[Columns, list[str]]:
    """The block with a pattern in each column, and the columns' units."""
    values, texts = block.values, block.texts
    if layout == "rows":
        labels = texts.get(0, [""] * len(values))
        values = values[:, [k for k in range(values.shape[1]) if k not in texts]].T
        texts, names, units = {}, labels, [""] * len(labels)
    else:
        names, units = column_names(block.above, separator, values.shape[1])
    if 0 not in texts and (block.corner or not any(names)) and _starts_with_names(values):
        names = [block.corner, *(f"{number:g}" for number in values[0, 1:])]
        values, texts = values[1:], {k: cells[1:] for k, cells in texts.items()}
    return Columns(
        np.asfortranarray(values), names, texts, "Row" if layout == "rows" else "Column"
    ), units


def _starts_with_names(values: np.ndarray) -> bool:
    """Beside a corner that is empty or out of step, numbers such as temperatures are names."""
    if len(values) < 4 or not values.size or not np.isfinite(values[0, 1:]).all():
        return False
    first, second, third = values[:3, 0].tolist()
    in_step = third != second and 0 <= (second - first) / (third - second) < 5
    return not in_step and (np.isnan(first) or values.shape[1] > 2) and running(values[1:, :1])[0]


def _appended(rows: np.ndarray, x: np.ndarray) -> list[np.ndarray]:
    """Scans that are written one after the other start again at a lower angle."""
    steps = np.diff(x[rows])
    back = steps < 0 if (steps > 0).sum() > (steps < 0).sum() else steps > 0
    parts = np.split(rows, np.flatnonzero(back) + 1) if back.any() else [rows]
    return parts if min(map(len, parts)) >= MIN_POINTS else [rows]


def _scan_labels(columns: Columns, scans: list[np.ndarray], found: Findings) -> list[str] | None:
    """From a column that changes only from one appended scan to the next."""
    for k in range(len(columns.names) if len(scans) > 1 else 0):
        cells = np.array(columns.texts[k]) if k in columns.texts else columns.values[:, k]
        labels = [cells[rows[0]] for rows in scans]
        constant = all((cells[rows] == cells[rows[0]]).all() for rows in scans)
        if constant and len(set(labels)) == len(scans):
            found.left_out[columns.title(k)] = "it names the patterns"
            return [str(label) if k in columns.texts else f"{label:g}" for label in labels]
    return None


def _check_complete(block: Block, separator: str, reading: PatternReading, found: Findings) -> None:
    counts = [float(count) for count in _DECLARED.findall("\n".join(block.above))[-1:]]
    if block.above and not re.search(r"[^\d\s,;|]", block.above[-1]):
        last = blocks.numbers_in(block.above[-1], separator)
        counts += last if len(last) == 1 else []
    if counts and counts[-1] > len(block.lines) + len(block.damaged):
        found.damage(_fewer(counts[-1], len(block.lines)), reading.skip_damage)
    elif block.cut_short and block.values.shape[1] <= 3:
        found.damage("It ends in the middle of a line.", reading.skip_damage)


def _fewer(declared: float, held: int) -> str:
    return f"It announces {declared:,.0f} points but holds {held:,}, so it is cut short or damaged."


def _start_step_end(block: Block, separator: str) -> tuple[float, float, int] | None:
    """The start, the step and the number of points, from one of the last lines above."""
    for line in reversed(block.above[-3:]):
        numbers = blocks.numbers_in(line, separator)
        if len(numbers) < 3:
            numbers = blocks.numbers_in(line, " ")
        if len(numbers) >= 3 and max(map(abs, numbers[:3])) <= 180:
            start, (step, end) = numbers[0], sorted(numbers[1:3])
            if step > 1e-6 and (end - start) / step >= MIN_POINTS - 1:
                return start, step, round((end - start) / step) + 1
    return None


def _stepped_scan(
    block: Block,
    shared: Scan,
    start: float,
    step: float,
    points: int,
    reading: PatternReading,
    found: Findings,
) -> Scan:
    cells = np.delete(block.values, list(block.texts), axis=1)
    y = cells.ravel()[: np.flatnonzero(np.isfinite(cells)).max(initial=-1) + 1]
    line = -(-points // max(cells.shape[1], 1)) * cells.shape[1]  # with the last line filled up
    if len(y) in (2 * points, line + points):
        found.left_out[f"The last {points:,} numbers"] = "the errors of the intensities"
    elif len(y) < points:
        found.damage(_fewer(points, len(y)), reading.skip_damage)
    elif len(y) > line or np.nansum(y[points:]):
        text = f"It announces {points:,} points but holds {len(y):,} numbers."
        found.damage(text, reading.skip_damage)
    x, y = start + step * np.arange(min(points, len(y))), y[:points]
    return replace(shared, x=x, y=y).without_empty_points()
