"""Text to rows of cells, and which character separates them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.tables.reading import ALIGNED, SEPARATORS, SPACES

_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 100_000, 200
_NUMBER = re.compile(r"\s*[-+−]?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?\s*")
_SPACING = {ALIGNED: r"\s{2,}|\t", SPACES: r"\s+"}
# Spaces stand inside cells too, so they need more evidence than a mark does.
_AGAINST_SPACES = 0.3


def find_separator(text: str) -> str:
    """The one that gives regular rows, a header as wide as they are, and whole numbers.

    Split at its decimal comma, `Fe9Ni;1029,8` is regular too, but leaves only the 8 as a number.
    """
    sample = text[:_SAMPLE_CHARACTERS]
    present = [mark for mark in SEPARATORS if re.search(_SPACING.get(mark, f"[{mark}]"), sample)]
    evidence = {mark: _evidence(sample, mark) for mark in present}
    # Between tabs or semicolons, spaces are part of the cells.
    if any(regular > 0.5 and fits for m, (regular, fits, _) in evidence.items() if m in "\t;|"):
        evidence = {mark: found for mark, found in evidence.items() if mark not in _SPACING}
    most_digits = max([1, *(digits for _, _, digits in evidence.values())])

    def weight(mark: str) -> float:
        regular, has_header, digits = evidence[mark]
        against = _AGAINST_SPACES if mark in _SPACING else 0
        return round(regular + has_header + digits / most_digits - against, 2) if regular else 0

    best = max(evidence, key=weight, default="\t")
    # Words with spaces between them, and no numbers, are more likely one column.
    return (
        "\t"
        if best in _SPACING and not evidence[best][2] and " " not in sample.split("\n")[0]
        else best
    )


def _evidence(sample: str, separator: str) -> tuple[float, bool, int]:
    """The share of rows of the usual width, whether a header fits them, and the digits found."""
    rows = []
    with suppress(csv.Error):  # the sample may end inside a quoted cell
        for row in islice(filter(any, _split(sample, separator)), _SAMPLE_ROWS):
            rows.append(row)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0, False, 0
    usual, count = widths.most_common(1)[0]
    digits = [
        sum(len(cell.strip()) for cell in row[:50] if _NUMBER.fullmatch(cell)) for row in rows
    ]
    # Writers leave out empty cells at the end of a row, which spaces cannot do.
    headers = [len(row) for row, found in zip(rows, digits, strict=True) if not found]
    fits = [w for w in headers if w == usual or (w > usual and separator not in _SPACING)]
    regular = sum(widths[width] for width in {usual, *fits[:1]}) if fits else count
    return regular / len(rows), bool(fits), sum(digits)


def text_rows(text: str, separator: str, name: str) -> Iterator[list[str]]:
    count = 0
    try:
        for row in _split(text, separator):
            count += 1
            yield row
    except csv.Error:
        raise MatsimError(
            f"Row {count + 1} of {quoted(name)} has a quotation mark that is not closed, "
            "or a very long cell. Mend that cell."
        ) from None


def _split(text: str, separator: str) -> Iterator[list[str]]:
    if separator == ALIGNED:
        spacing = re.compile(_SPACING[ALIGNED])
        return ([cell.strip('"') for cell in spacing.split(line.strip())] for line in _lines(text))
    if separator == SPACES:
        word = re.compile(r'"[^"]*"(?!\S)|\S+')
        return ([cell.strip('"') for cell in word.findall(line)] for line in _lines(text))
    # An unclosed quotation mark would swallow the rest of the file; strict mode says so, but
    # it also refuses spaces after a closing mark.
    text = re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', text)
    return csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)


def _lines(text: str) -> Iterator[str]:
    # StringIO would hold four bytes for each character.
    return io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline=None)
