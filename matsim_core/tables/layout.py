"""Where the table is in a grid: its header, its rows, and what stands around them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat

import numpy as np
import pandas as pd

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.records import added
from matsim_core.common.words import counted, listed, shortened
from matsim_core.tables.files import check_shape
from matsim_core.tables.grid import Grid, read_grid
from matsim_core.tables.header_rows import Sample, column_names, unique_name
from matsim_core.tables.headers import sounds_like_a_header
from matsim_core.tables.numbers import is_missing, looks_numeric
from matsim_core.tables.reading import ALIGNED, SPACES, TableReading
from matsim_core.tables.units import header_unit

_SAMPLE_ROWS = 200
_SUMMARY = (
    r"(?i)(grand |sub)?(total|sum|mean|average|avg\.?|median|(std|standard)\.?( ?dev\w*\.?)?"
    r"|mittelwert|summe|moyenne|promedio|среднее|平均值?)s?:?"
)
_FOOTNOTE = re.compile(r"[#*†]|(source|note|exported|generated|end of)|.*%", re.I)
_ABOVE, _NOTE, _COMMENT = "above the table", "a note under the table", "a comment"


@dataclass(frozen=True)
class Cells:
    """A table as text, before any cell is read as a number."""

    name: str
    text: pd.DataFrame
    source_rows: np.ndarray  # each row's number in the file, from 1
    title: str = ""  # all that is written around the table
    separator: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    encoding: str | None = added(None)
    header: tuple[int, ...] = added(())
    places: tuple[int, ...] = added(())  # each column's position in the file, from 0
    skipped: tuple[tuple[int, str], ...] = added(())  # each other row that holds anything, and why


def read_cells(content: bytes, name: str, reading: TableReading | None = None) -> Cells:
    reading = reading or TableReading()
    return find_cells(oriented_grid(content, name, reading), reading)


def oriented_grid(content: bytes, name: str, reading: TableReading) -> Grid:
    """With one sample in each row."""
    grid = read_grid(
        content, name, reading.sheet, encoding=reading.encoding, separator=reading.separator
    )
    if not reading.transposed:
        return grid
    rows, columns = grid.cells.shape
    check_shape(columns - 1, rows, name)
    turned = pd.DataFrame(grid.cells.to_numpy(object).T, range(1, columns + 1), dtype="str")
    return replace(grid, cells=turned, widths=np.full(columns, rows))


def find_cells(grid: Grid, reading: TableReading) -> Cells:
    rows = _Rows(grid)
    place = quoted(grid.name)
    place = place if grid.sheet is None else f"Sheet {quoted(grid.sheet)} of {place}"
    skipped = rows.rules() | dict.fromkeys(reading.skip or (), "you chose to skip it")
    numbers = _without(rows.numbers, list(skipped))
    if len(numbers) < 2:
        raise MatsimError(
            f"{place} has no rows of data. It needs a header row, and one row for each sample."
        )
    sample = Sample(rows.at(numbers[:_SAMPLE_ROWS]))
    header = sample.header() if reading.header is None else tuple(sorted(set(reading.header)))
    if absent := {row for row in header if row not in numbers}:
        raise MatsimError(f"{place} has nothing in row {min(absent)}. Choose another header row.")
    start = max(header, default=0) + 1
    if reading.header is None and not header:
        start = sample.numbers[sample.is_data.argmax()]
    skipped |= dict.fromkeys(_without(numbers[numbers < start], header).tolist(), _ABOVE)
    heading = list(rows.at(header).values())
    if grid.separator == SPACES and heading and heading[0][0] == "#":
        heading[0] = [*heading[0][1:], ""]
    body = numbers[numbers >= start]
    names = column_names(heading, grid.cells.shape[1])
    if header and len(body) and rows.have_unnamed_numbers(body, grid.widths[header[0] - 1]):
        names = ["Row number", *names[:-1]]
    skipped |= rows.extras(body, heading)
    skipped |= rows.misfits(_without(body, list(skipped)), header, names, place)
    skipped = {k: why for k, why in skipped.items() if k not in (reading.keep or ())}
    body = _without(rows.numbers, [*skipped, *header])
    if not len(body):
        raise MatsimError(f"{place} has a header but no rows. Add one row for each sample.")
    places = [k for k, name in enumerate(names) if name or rows.held[body - 1, k].any()]
    # A slice shares the grid's memory.
    unbroken = body[-1] - body[0] + 1 == len(body)
    text = grid.cells.iloc[slice(body[0] - 1, body[-1]) if unbroken else body - 1, places]
    columns: dict[str, None] = {}
    for k in places:
        columns[unique_name(names[k] or f"Column {k + 1}", columns)] = None
    listing = sorted(
        (int(k), why)
        for k, why in skipped.items()
        if 0 < k <= len(rows.counts) and rows.counts[k - 1]
    )
    around = [k for k, why in listing if why in (_ABOVE, _NOTE, _COMMENT)][:_SAMPLE_ROWS]
    return Cells(
        grid.name,
        text.set_axis(list(columns), axis=1).reset_index(drop=True),
        body,
        "\n".join(" ".join(filter(None, row)) for row in rows.at(around).values()),
        grid.separator,
        grid.sheet,
        grid.sheets,
        (*grid.notes, *_notes(header, listing)),
        grid.encoding,
        tuple(map(int, header)),
        tuple(places),
        tuple(listing),
    )


def _without(numbers: np.ndarray, others: Sequence[int]) -> np.ndarray:
    return numbers[~np.isin(numbers, others)]


def _notes(header: tuple[int, ...], skipped: list[tuple[int, str]]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for number, why in skipped:
        by_reason.setdefault(why, []).append(str(number))
    notes = [] if header else ["No header row was found, so the columns are numbered."]
    return notes + [
        f"Skipped {'rows' if numbers[1:] else 'row'} {listed(shortened(numbers, 10))}: {why}."
        for why, numbers in by_reason.items()
    ]


class _Rows:
    """The grid's rows that hold anything. Only suspects are looked at one by one."""

    def __init__(self, grid: Grid) -> None:
        self.grid, cells = grid, grid.cells
        self.held = np.zeros(cells.shape, bool, order="F")
        for k, column in cells.items():
            self.held[:, k] = column.array != ""
        self.counts = self.held.sum(axis=1)
        self.numbers = np.flatnonzero(self.counts) + 1
        self.first = pd.Series("", cells.index, dtype="str")  # each row's first cell with text
        if len(self.numbers):
            leftmost = self.held.argmax(axis=1)
            for k in np.unique(leftmost):
                self.first = self.first.mask(leftmost == k, cells[k])

    def at(self, numbers: np.ndarray | Sequence[int]) -> dict[int, list[str]]:
        if not len(numbers):
            return {}
        cells = self.grid.cells.take(np.asarray(numbers) - 1).to_numpy(object).tolist()
        return dict(zip(map(int, numbers), cells, strict=True))

    def _starting(self, pattern: str, among: np.ndarray) -> dict[int, list[str]]:
        return self._where(self.first.str.fullmatch(pattern), among)

    def _where(self, flags: pd.Series, among: np.ndarray) -> dict[int, list[str]]:
        return self.at(among[flags.to_numpy(bool)[among - 1]])

    def rules(self) -> dict[int, str]:
        """Lines of dashes, and the fences of Markdown."""
        suspects = self._starting(r"[-–=:_ ]+|```.*", self.numbers)
        lines = {number: "".join(row) for number, row in suspects.items()}
        return {
            k: "a line" for k, text in lines.items() if text[0] == "`" or not text.strip("-–=:_ ")
        }

    def have_unnamed_numbers(self, body: np.ndarray, header_width: int) -> bool:
        """R numbers its rows, and leaves that column out of the header."""
        is_short = (self.grid.widths[body - 1] == header_width + 1).all()
        return bool(is_short) and self.first[body].tolist() == [
            str(k + 1) for k in range(len(body))
        ]

    def extras(self, body: np.ndarray, header: list[list[str]]) -> dict[int, str]:
        """Repeated headers, comments, totals and the notes under a table."""
        if not len(body):
            return {}
        found = dict.fromkeys(self._starting(_SUMMARY, body), "a total or an average")
        wide = np.median(self.counts[body - 1]) > 1
        marked = self._starting("#.*", body)
        for number, row in marked.items():
            # "# 5" numbers a sample, and "#N/A" is a gap. "# Fe9Ni,700" was put aside.
            first, *others = filter(None, row)
            put_aside = re.match(r"# (?!\w?\d)", first) and len(marked) < len(body) / 3
            if (wide and not others) or put_aside:
                found[number] = _COMMENT
        for line in header:
            suspects = self._where(self.first == next(filter(None, line), ""), body)
            found |= {k: "the header again" for k, row in suspects.items() if row == line}
        if header and (second := self._second_header(_without(body, list(found)), header[0])):
            found |= dict.fromkeys(body[body >= second].tolist(), "a table with another header")
        last = np.flatnonzero(self.counts[body - 1] > 1)[-1] if wide else len(body)
        # Lone cells at the end are notes from the first one that says so or follows a blank row.
        for k in range(last + 1, len(body)):
            if _FOOTNOTE.match(self.first[body[k]]) or body[k] > body[k - 1] + 1:
                return found | dict.fromkeys(body[k:].tolist(), _NOTE)
        return found

    def _second_header(self, body: np.ndarray, header: list[str]) -> int | None:
        """The rows under it may hold other quantities, or the same in other units."""
        starts_alike = (self.first == next(filter(None, header), "")).to_numpy(bool)[body - 1]
        follows_gap = self.counts[body - 2] == 0
        for number, row in self.at(body[starts_alike | follows_gap][:_SAMPLE_ROWS]).items():
            cells = [cell for cell in row if cell]
            names = [cell for cell in cells if sounds_like_a_header(cell) or cell in header]
            is_same = [cell.casefold() for cell in row] == [cell.casefold() for cell in header]
            is_header = len(names) > max(len(cells) / 2, 1) and not any(map(looks_numeric, cells))
            # Words such as "annealed" sound like a header too, but state no unit.
            states_more = row[0] == header[0] != "" or any(map(header_unit, cells))
            if is_header and states_more and not is_same and number > body[0]:
                return number
        return None

    def misfits(
        self, body: np.ndarray, header: tuple[int, ...], names: list[str], place: str
    ) -> dict[int, str]:
        """Rows whose cells cannot be matched to columns. Reading on would shift their values."""
        separator = self.grid.separator
        if separator is None or not len(body):
            return {}
        ends = self.held.shape[1] - self.held[body - 1, ::-1].argmax(axis=1)
        spaced, named = separator in (ALIGNED, SPACES), np.flatnonzero(np.array(names) != "")
        if not len(named):
            width = int(np.median(self.grid.widths[body - 1]))
        else:  # separators at the header's end stand for columns without a name
            width = max(named[-1] + 1, *(0 if spaced else self.grid.widths[k - 1] for k in header))
        odd = (ends > width) | (spaced & (ends > 1) & (ends < width))
        if odd.sum() >= len(body) / 2 and odd.any():
            remedy = (
                "With spaces between columns, no cell may be empty or hold a space; save it as CSV."
                if spaced
                else f"If a cell holds {separator!r}, put it in quotation marks; else give each "
                "column a name, or choose another separator or header."
            )
            k = odd.argmax()
            raise MatsimError(
                f"{place}: row {body[k]} has {ends[k]} cells, but the header has {width}. {remedy}"
            )
        if not odd.any():
            return {}
        usual = np.array(list(self.at(body[~odd][:_SAMPLE_ROWS]).values()), object)[:, :width]
        kinds = [{looks_numeric(cell) for cell in set(column) if cell} for column in usual.T]

        def only_adds_a_remark(row: list[str]) -> bool:
            expected = zip(row, chain(kinds, repeat(set())), strict=False)
            return all(
                is_missing(c) or looks_numeric(c) in (kind or {False}) for c, kind in expected
            )

        return {
            number: f"it has {counted(int(end), 'cell')}, but the header has {width}"
            for (number, row), end in zip(self.at(body[odd]).items(), ends[odd], strict=True)
            if spaced or not only_adds_a_remark(row)
        }
