"""What calamine does not tell about a sheet: its percent formats, its hidden rows and its size.

calamine allocates the whole rectangle around a sheet's cells, so one stray value in a far corner
would take all memory. The size is therefore checked here first.
"""

import html
import io
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath

from matsim_core.common.limits import MAX_COLUMNS
from matsim_core.tables.files import OLE, check_shape, unzip

_PERCENT_FORMATS = {"9", "10"}  # Excel's own 0% and 0.00%
_PARTS = r"^xl/(workbook|_rels/workbook|styles|worksheets/[^/]*)\.xml(\.rels)?$|^content\.xml$"
# Cells without a value, such as formatted ones, don't count.
_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')
# Programs that write formulas often don't calculate them. A text result may well be empty.
_UNCALCULATED = re.compile(
    rb'c r="([A-Z]{1,3})(\d{1,7})"(?![^<>]* t="str")[^<>]*>'
    rb"<f[^<>]*>[^<>]*</f>(?:<v ?/>|<v></v>)?</c>"
)


@dataclass(frozen=True)
class Formats:
    """Rows and columns count from 0."""

    percent: dict[int, list[int]] = field(default_factory=dict)  # row: columns
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    uncalculated: dict[int, list[int]] = field(default_factory=dict)  # formulas without a value


def sheet_formats(content: bytes, name: str) -> dict[str, Formats]:
    if content.startswith(OLE):
        return _from_xls(content)
    parts = dict(unzip(content, name, _PARTS))
    if "content.xml" in parts:
        return _from_open_document(parts["content.xml"], name)
    return _from_xlsx(parts, name)


def _is_percent(code: str) -> bool:
    """A % in quotation marks or after a backslash is only printed, and multiplies nothing."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]', "", code)


def _attributes(tag: bytes) -> dict[str, str]:
    pairs = re.findall(r'(?<![\w-])([\w-]+)="([^"]*)"', tag.decode(errors="replace"))
    return {key: html.unescape(value) for key, value in pairs}


def _tags(xml: bytes, name: bytes) -> list[dict[str, str]]:
    tag = rb'<(?:\w+:)?%b((?:\s[^<>"]*+(?:"[^"<]*+"[^<>"]*+)*+)?)/?>' % name
    return [_attributes(found) for found in re.findall(tag, xml)]


@cache
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**k for k, letter in enumerate(letters[::-1])) - 1


def _from_xlsx(parts: dict[str, bytes], name: str) -> dict[str, Formats]:
    styles = parts.get("xl/styles.xml", b"")
    codes = {tag.get("numFmtId"): tag.get("formatCode", "") for tag in _tags(styles, b"numFmt")}
    percent = (_PERCENT_FORMATS - set(codes)) | {k for k in codes if _is_percent(codes[k])}
    cell_styles = _tags(styles.partition(b"cellXfs")[2].partition(b"cellXfs")[0], b"xf")
    wanted = [b"%d" % k for k, tag in enumerate(cell_styles) if tag.get("numFmtId") in percent]
    in_percent = re.compile(rb'c r="([A-Z]{1,3})(\d{1,7})"[^<>]*? s="(?:%b)"' % b"|".join(wanted))
    by_file = {}
    for path, sheet in parts.items():
        if not path.startswith("xl/worksheets/"):
            continue
        rows, letters = 0, set()
        for cell in _CELL.finditer(sheet):
            rows = max(rows, int(cell[2]))
            letters.add(cell[1])
        check_shape(rows - 1, max(map(_column, letters), default=0) + 1, name)
        formats = by_file[PurePosixPath(path).name] = Formats()
        for cell in in_percent.finditer(sheet) if wanted else ():
            formats.percent.setdefault(int(cell[2]) - 1, []).append(_column(cell[1]))
        hidden = re.findall(rb'row r="(\d{1,7})"[^<>]*? hidden="(?:1|true)"', sheet)
        formats.hidden_rows.extend(int(row) - 1 for row in hidden)
        for tag in _tags(sheet.partition(b"sheetData")[0], b"col"):
            ends = [int(end) for end in (tag.get("min", ""), tag.get("max", "")) if end.isdecimal()]
            if tag.get("hidden") in ("1", "true") and len(ends) == 2:
                formats.hidden_columns.extend(range(ends[0] - 1, min(ends[1], MAX_COLUMNS)))
        for cell in _UNCALCULATED.finditer(sheet) if b"<f" in sheet else ():
            formats.uncalculated.setdefault(int(cell[2]) - 1, []).append(_column(cell[1]))
    links = _tags(parts.get("xl/_rels/workbook.xml.rels", b""), b"Relationship")
    files = {tag.get("Id"): PurePosixPath(tag.get("Target", "")).name for tag in links}
    return {
        tag.get("name", ""): by_file.get(files.get(tag.get("id"), ""), Formats())
        for tag in _tags(parts.get("xl/workbook.xml", b""), b"sheet")
    }


def _from_open_document(sheets: bytes, name: str) -> dict[str, Formats]:
    """Here a cell has no address: empty rows and cells before it are given as repeats."""
    found, formats = {}, Formats()
    top = rows = columns = widest = 0
    hidden = False
    for tag in re.finditer(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*)", sheets):
        repeats = re.search(rb'-repeated="(\d{1,18})', tag[2])
        count = int(repeats[1]) if repeats else 1
        if tag[1] == b"-row":
            top, rows, columns = rows, rows + count, 0
            hidden = bool(re.search(rb'visibility="(?:collapse|filter)"', tag[2]))
        elif tag[1] == b"-cell":
            columns += count
            if b"value" not in tag[2]:
                continue
            widest = max(widest, columns)
            check_shape(rows - 1, widest, name)
            if hidden:
                formats.hidden_rows.extend(range(top, rows))
                hidden = False
            for row in range(top, rows) if b'value-type="percentage"' in tag[2] else ():
                formats.percent.setdefault(row, []).extend(range(columns - count, columns))
        else:
            formats = found[_attributes(tag[2]).get("name", "")] = Formats()
            rows = widest = 0
    return found


def _from_xls(content: bytes) -> dict[str, Formats]:
    import xlrd

    found = {}
    # xlrd raises errors of many kinds for a damaged file. calamine then names the damage.
    with suppress(Exception):
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
        codes = {key: entry.format_str or "" for key, entry in book.format_map.items()}
        percent = [_is_percent(codes.get(style.format_key, "")) for style in book.xf_list]
        for sheet in book.sheets():
            hidden = sorted(row for row, about in sheet.rowinfo_map.items() if about.hidden)
            formats = found[sheet.name] = Formats(hidden_rows=hidden)
            for row in range(sheet.nrows if any(percent) else 0):
                if cells := [k for k, cell in enumerate(sheet.row(row)) if percent[cell.xf_index]]:
                    formats.percent[row] = cells
    return found
