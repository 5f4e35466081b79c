"""The names of a block's columns, from the lines above it."""

import re

from matsim_core.tables.blocks import COMMENT_MARKS, split
from matsim_core.tables.reading import ALIGNED, SPACES
from matsim_core.xrd.axes import OTHER, UNSURE, clue_in
from matsim_core.xrd.columns import is_intensity

_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|deg\w*\.?|°|rad|counts|cps|a\.? ?u\.?|arb.*|-|"
    r"(?:1/)?(?:nm|å)(?:\W*-1\W?)?|"
)
_SPACED_NAME = re.compile(
    r"(?i)(?:(?:2|two) (?=th|θ))?(?:\"[^\"]*\"|\S+)(?: +[(\[][^)\]]*[)\]]| / \S+)?"
)


_PROSE = re.compile(r"[:=](?: |$)| (?:of|on|the|at|in|and|for|with|by|from|vs\.?|versus) ")


def column_names(above: list[str], separator: str, width: int) -> tuple[list[str], list[str]]:
    """Each column's name and its unit, empty where it has none."""
    lines = [line for line in above if line.strip(' \t,;|"#-=_*')][-3:]
    rows: list[list[str]] = []
    for line in reversed(lines):
        if cells := _cells(line, separator, width):
            rows.insert(0, cells)
        elif rows or not _UNIT.fullmatch(line.split()[-1]):
            break
    is_units = [all(map(_UNIT.fullmatch, row)) for row in rows]
    worded = [k for k, units in enumerate(is_units) if not units]
    if not worded:
        return [""] * width, rows[-1] if rows else [""] * width
    # Settings above a header have its width too, so the nearest line that names an axis counts.
    top = max((k for k in worded if _names_columns(rows[k])), default=worded[-1])
    names = rows[top]
    units = next((rows[k] for k in range(top, len(rows)) if is_units[k]), [""] * width)
    # Where all are called "Intensity", the line below or above names the samples.
    if sum(map(is_intensity, names)) > 1 and (others := [k for k in worded if k != top]):
        samples = rows[min(others, key=lambda k: abs(k - top))]
        names = [
            (samples[k] or samples[k - 1] or name) if is_intensity(name) else name
            for k, name in enumerate(names)
        ]
    return names, units


def _names_columns(cells: list[str]) -> bool:
    return any(map(clue_in, cells[:4])) or any(map(is_intensity, cells[1:5]))


def _cells(line: str, separator: str, width: int) -> list[str] | None:
    """The line's cells, if it has one for each column, and is no setting or remark."""
    text = line.lstrip(COMMENT_MARKS.replace(separator, "") + " ")
    for mark in dict.fromkeys([separator, "\t", ALIGNED, ",", ";", SPACES]):
        cells = split(text, mark) if mark != SPACES else _SPACED_NAME.findall(text)
        cells = [cell.strip(' "') for cell in cells]
        while len(cells) > width and not cells[-1]:
            cells.pop()
        if mark == separator != SPACES and _names_columns(cells) and any(map(is_intensity, cells)):
            del cells[width:]  # columns that stay empty, as those of a refinement's reflections
        if len(cells) != width or (_PROSE.search(text) and mark == SPACES):
            continue
        # Any remark of three words fits three columns.
        has_value = re.search(r"\s[\d.]+(?:\s|$)", text) is not None  # as in "Temperature 300 K"
        is_remark = mark == SPACES and (text != line.lstrip() or has_value)
        if mark == separator and not is_remark:
            return cells
        clue = clue_in(cells[0])
        if _names_columns(cells) and not (has_value and (not clue or clue.axis in (OTHER, UNSURE))):
            return cells
    return None
