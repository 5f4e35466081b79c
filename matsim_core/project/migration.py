"""Projects and automatic copies of format 1, brought up to date.

Format 1 held a table's cells, not its file, and its reader could misread them. So the file is
written again from the cells and read anew. If that gives the same table, all its results stay.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import gemmi
import numpy as np
import pandas as pd

from matsim_core.alloys.dataset import Recipe
from matsim_core.alloys.formula import TWO_READINGS
from matsim_core.alloys.table import Table, examine
from matsim_core.common.archive import Part
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.records import digest
from matsim_core.common.words import listed
from matsim_core.examples.origin import Origin
from matsim_core.project.file import NOTICES
from matsim_core.project.library import Library
from matsim_core.project.table import TableState
from matsim_core.tables.export import as_file, file_separator
from matsim_core.tables.headers import is_unnamed
from matsim_core.tables.layout import Cells, read_cells
from matsim_core.tables.numbers import is_missing
from matsim_core.tables.reading import TableReading
from matsim_core.xrd.pattern import alpha2_of
from matsim_core.xrd.simulation import SIMULATED
from matsim_core.xrd.sites import without_copies
from matsim_core.xrd.structure import Structure, with_true_symmetry


@dataclass(frozen=True)
class _TableOfFormat1:
    title: str
    cells: Cells
    cells_key: str
    token: int
    content: bytes | None  # a workbook of several sheets
    example_key: str | None
    reading: dict[str, Any]
    recipe: Recipe
    altered: bool
    source: Origin


def migrated(parts: dict[str, Part]) -> dict[str, Part]:
    parts, notices = dict(parts), list[str]()
    settings = dict(parts["settings"].record) if "settings" in parts else {}
    for name in ("active", "draft", "replaced tables"):
        if name not in parts or parts[name].version != 1:
            continue
        several = name == "replaced tables"
        saved = parts[name].read(tuple[_TableOfFormat1, ...] if several else _TableOfFormat1)
        states = [_table(old, settings, notices) for old in (saved if several else [saved])]
        parts[name] = Part.of(states if several else states[0])
    if "library" in parts and parts["library"].version == 1:
        parts["library"] = Part.of(_library(parts["library"].read(Library), notices))
    if notices:
        parts[NOTICES] = Part.of(list(dict.fromkeys(notices)))
    return parts


def _library(old: Library, notices: list[str]) -> Library:
    """Simulated patterns never held Kα2, and a structure may count its sites several times."""
    patterns = tuple(
        replace(pattern, doublet=False)
        if SIMULATED in pattern.name and alpha2_of(pattern.wavelength)
        else pattern
        for pattern in old.patterns
    )
    structures = tuple(map(_structure, old.structures))
    pairs = zip(old.structures, structures, strict=True)
    if mended := [quoted(after.name) for before, after in pairs if after != before]:
        notices.append(
            f"An earlier MatSim misread the sites or the symmetry of {listed(mended)}. That is "
            "mended now. Simulate any patterns from there again."
        )
    is_same = all(a is b for a, b in zip(old.patterns, patterns, strict=True))
    key = old.key if is_same else digest(patterns)
    return replace(old, patterns=patterns, structures=structures, key=key)


def _structure(old: Structure) -> Structure:
    sites = without_copies(old.cell, gemmi.SpaceGroup(old.space_group), list(old.sites))
    return with_true_symmetry(replace(old, sites=tuple(sites)))


def _table(old: _TableOfFormat1, settings: dict[str, Any], notices: list[str]) -> TableState:
    reading = {name: value for name, value in old.reading.items() if value is not None}
    if settings.get(f"doubt {old.token}") == "none":  # the user's answer: they are no amounts
        reading.setdefault("composition", False)
    content, edits = as_file(old.cells), list[tuple[int, str, str]]()
    if old.content:
        chosen = not any(note.startswith("Read the sheet") for note in old.cells.notes)
        sheet = {"sheet": old.cells.sheet} if chosen or old.altered else {}
        if (found := _edits(old, old.content, sheet)) is not None:
            content, edits, reading = old.content, found, reading | sheet
    state = TableState(
        old.title,
        content,
        digest(content),
        old.token,
        old.example_key,
        reading,
        tuple(edits),
        old.recipe,
        old.altered,
        old.source,
    )
    try:
        state, table = _read_again(old, state, notices)
    except MatsimError as error:
        notices.append(
            f"The table {quoted(old.title)} needs your attention on the Data page. {error}"
        )
        return state
    changes = [] if old.example_key and not old.altered else list(_changes(old, table, settings))
    if changes:
        notices.append(
            f"An earlier MatSim misread {quoted(old.title)}: {listed(changes)}. It has been read "
            "again, and its results are computed anew. Check it on the Data page."
        )
    if content is not old.content and (doubts := list(_beyond_repair(old.cells, table))):
        notices.append(
            f"The project holds only part of the file {quoted(old.title)}: {listed(doubts)}. "
            "Load the file again to be sure."
        )
    if changes:
        return replace(state, recipe=_fitting(old.recipe, table))
    return replace(state, known_as=(state.fingerprint, old.cells_key, old.reading))


def _read_again(
    old: _TableOfFormat1, state: TableState, notices: list[str]
) -> tuple[TableState, Table]:
    row = int(old.cells.source_rows[0]) - 1
    try:
        cells = read_cells(state.content, old.title, state.said)
        is_lost = state.content is not old.content and 0 < min(cells.header, default=0) < row
    except MatsimError:
        is_lost = True
    if is_lost:  # the title is the best header, but its cells were run together
        has_header = not all(map(is_unnamed, old.cells.text))
        rows = {"header": row} if has_header else {"header": (), "skip": row}
        said = state.said.with_answer(rows | {"separator": file_separator(old.cells)})
        state, cells = (
            replace(state, reading=said.options),
            read_cells(state.content, old.title, said),
        )
        notices.append(
            f"The header of {quoted(old.title)} seems to have been taken for a title, and the "
            "project no longer holds its cells. Load the file again."
        )
    cells, said = state.edited(cells), state.said.renamed({name: name for name in cells.text})
    # Extreme values were used before, and the user may have meant them.
    kept = (answer for q in examine(cells, said).questions for answer in q.answers.values())
    for answer in kept:
        if {"extremes": "keep"} in answer.get("columns", {}).values():
            said = said.with_answer(answer)
    return replace(state, reading=said.options), examine(cells, said)


def _edits(
    old: _TableOfFormat1, workbook: bytes, sheet: dict[str, Any]
) -> list[tuple[int, str, str]] | None:
    """How the saved cells differ from the workbook's; None if they cannot be matched."""
    if not old.altered:
        return []
    try:
        cells = read_cells(workbook, old.title, TableReading(**sheet))
    except MatsimError:
        return None
    if not _same_shape(old.cells, cells):
        return None
    # Percent formats and errors such as #REF! were not seen before.
    unseen = cells.text.map(lambda cell: cell.endswith("%") or cell.startswith("#"))
    changed = np.argwhere((old.cells.text != cells.text) & ~unseen)
    return [
        (int(cells.source_rows[i]), cells.text.columns[k], old.cells.text.iat[i, k])
        for i, k in changed
    ]


def _same_shape(old: Cells, new: Cells) -> bool:
    return list(old.text) == list(new.text) and np.array_equal(old.source_rows, new.source_rows)


def _changes(old: _TableOfFormat1, table: Table, settings: dict[str, Any]) -> Iterator[str]:
    """Each way in which format 1's reader gave other numbers than this table has."""
    cells, layout = table.cells, table.composition.layout
    if not _same_shape(old.cells, cells) or (old.content and not old.cells.text.equals(cells.text)):
        yield "its sheet, its header, its rows or its cells were taken wrongly"
        return
    before = _old_composition(old, settings)
    if any(question.stops == "all" for question in table.questions):
        yield "it has two readings, and you were not asked"
    elif before is not None and set(before) != set(layout.columns) and layout.kind != "slots":
        yield f"its composition was taken from {listed(before) or 'no column'}"
    elif (
        layout.kind == "formula"
        and layout.basis
        and not _basis_was_known(old, layout.columns[0], layout.basis)
    ):
        yield f"its formulas were not read in {layout.basis}.%, as the file says"
    elif any("each row's basis" in note for note in table.composition.notes):
        yield "its column of at.% and wt.% was passed over"
    problems = table.composition.problems.values()
    unknown = (re.match("“(.*)” is not an amount", why) for why in problems)
    if any(found and is_missing(found[1]) for found in unknown):
        yield "unknown amounts counted as 0"
    if layout.kind == "elements" and any("count as none" in n for n in table.composition.notes):
        yield "rows with traces were left out"
    if any(TWO_READINGS in why or "its wt.% add up" in why for why in problems):
        yield "some formulas have two readings"
    used = {old.recipe.target, old.recipe.volume, *(old.recipe.columns or ()), *layout.columns}
    used |= {rule.column for rule in old.recipe.filters}
    for name in (name for name in cells.text if name in used):
        if table.values.thousands.get(name) is False:
            yield f"some values of {quoted(name)} were 1,000 times off"
        elif (
            table.reading.column(name).type == "category"
            and name not in layout.columns
            and (cells.text[name].str.fullmatch(r"[\d.,]+( \S+)?").mean() >= 0.5)
        ):
            yield f"the categories of {quoted(name)} were taken as numbers"


def _old_composition(old: _TableOfFormat1, settings: dict[str, Any]) -> list[str] | None:
    """The columns that were used, as the Data page's controls remember them."""
    if "composition" in old.reading:
        return list(old.reading["composition"] or ())
    if f"kind elements {old.token}" in settings and settings.get(f"doubt {old.token}") != "none":
        return list(settings.get(f"elements {old.token}", ()))
    if f"kind formula {old.token}" in settings:
        return [settings.get(f"formula {old.token}", "")]
    return [] if f"kind none {old.token}" in settings else None


def _basis_was_known(old: _TableOfFormat1, column: str, basis: str) -> bool:
    """Only the column's own header counted. Formulas without dashes were read as atoms."""
    if re.search(r"(?i)wt|weight|mass|(at|mol)\w*\W*(%|pct|percent|frac)", column):
        return True
    return basis == "at" and not old.cells.text[column].str.contains(r"-\s*\d").any()


def _beyond_repair(old: Cells, table: Table) -> Iterator[str]:
    """What format 1 left out of the cells, and may have misjudged."""
    for note in old.notes:
        if found := re.fullmatch(r"Skipped .* \(totals, notes, repeated headers\): (.*)\.", note):
            yield f"the rows {found[1]} were skipped as totals or notes"
    if old.title and any(map(is_unnamed, old.text)):
        yield "some columns may have had their names in a second header row"
    in_percent = [n for n, column in table.reading.columns.items() if "%" in (column.unit or "")]  # type: ignore[union-attr]
    largest = table.frame[in_percent].select_dtypes("number").max()
    if old.sheet and len(largest) and (largest <= 1).all():
        yield "cells in a percent format may be 100 times too small"


def _fitting(recipe: Recipe, table: Table) -> Recipe:
    """Without the choices whose columns are gone."""
    others = table.other_columns
    numbers = [name for name in others if pd.api.types.is_numeric_dtype(others[name])]
    if recipe.target not in numbers:
        return Recipe()
    return replace(
        recipe,
        columns=recipe.columns and tuple(name for name in recipe.columns if name in others),
        descriptor_set=recipe.descriptor_set if table.has_composition else "own",
        volume=recipe.volume if recipe.volume in numbers else None,
        filters=tuple(rule for rule in recipe.filters if rule.column in others),
    )
