"""The controls that overrule how a file is read."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import streamlit as st

from matsim_core.common.errors import quoted
from matsim_core.common.records import digest
from matsim_core.common.words import listed
from matsim_core.project.loaded_file import LoadedFile
from matsim_core.tables.reading import SEPARATORS
from matsim_core.tables.reading_words import DECIMALS, ENCODINGS
from matsim_core.ui.loading import attempt
from matsim_core.ui.xrd import rereading
from matsim_core.xrd.pattern_file import TEXT, WORKBOOK, PatternFile
from matsim_core.xrd.pattern_reading import (
    AXES,
    LAYOUTS,
    MAX_WAVELENGTH,
    MIN_WAVELENGTH,
    PatternReading,
    axis_title,
    units_of,
)

_AXES = {(axis, unit): axis_title(axis, unit) for axis in AXES for unit in units_of(axis)}
_LINES = {True: "Kα1 and Kα2", False: "One line"}
_RANGES = {True: "One pattern", False: "A pattern each"}
# After a change of these, the columns are others.
_SPLITTING = {"separator", "layout", "sheet"}
_MOST_TAGS, _WIDTH = 12, 160


def column_title(read: PatternFile, column: int | str) -> str:
    if isinstance(column, str):
        return f"Column {quoted(column, 30)}"
    name = read.columns.get(column)
    title = f"{'Row' if read.reading.layout == 'rows' else 'Column'} {column + 1}"
    return f"{title} {quoted(name, 30)}" if name else title


def in_words(stated: Mapping[str, Any]) -> str:
    def numbers(columns: Any) -> str:
        return listed([str(k + 1) if isinstance(k, int) else k for k in columns[:_MOST_TAGS]])

    wording: dict[str, Any] = {
        "axis": lambda axis: _AXES.get((axis, stated.get("unit", "")), AXES[axis]),
        "axis_column": lambda columns: f"the axis in column {numbers(columns)}",
        "intensity_columns": lambda columns: f"intensities in column {numbers(columns)}",
        "wavelength": lambda wavelength: f"{wavelength:.7g} Å",
        "doublet": lambda doublet: "Kα1 and Kα2" if doublet else "one line",
        "separator": lambda mark: f"the separator {quoted(SEPARATORS[mark])}",
        "decimal": lambda mark: f"a decimal {DECIMALS[mark].lower()}",
        "layout": lambda layout: quoted(LAYOUTS[layout]),
        "join_ranges": lambda joined: "joined ranges" if joined else "separate ranges",
        "sheet": lambda sheet: f"the sheet {quoted(sheet)}",
        "encoding": lambda encoding: f"the encoding {encoding}",
    }
    return listed([words(stated[name]) for name, words in wording.items() if name in stated])


class _Controls:
    """Each starts on the file's reading, so that what the user changed can be told."""

    def __init__(self, file: LoadedFile, reading: PatternReading) -> None:
        self.prefix = f"reading {file.number} {digest(file.name, file.said)[:12]}"
        self.reading = reading
        self.starts: dict[str, Any] = {}

    def key(self, name: str, start: Any) -> str:
        self.starts[name] = start
        return f"{self.prefix} {name}"

    def choice(self, label: str, name: str, options: Mapping[Any, str], **style: Any) -> None:
        start = getattr(self.reading, name)
        start = (start, self.reading.unit) if name == "axis" else start
        start = start if start in options else None
        index = None if start is None else list(options).index(start)
        style.setdefault("width", _WIDTH)
        style.setdefault("placeholder", "As detected")
        st.selectbox(label, options, index, options.__getitem__, self.key(name, start), **style)

    def several(self, label: str, name: str, options: Mapping[int, str], width: int) -> None:
        chosen = [k for k in getattr(self.reading, name) or () if k in options]
        start = chosen if len(chosen) <= _MOST_TAGS else []
        st.multiselect(
            label,
            options,
            start,
            options.__getitem__,
            self.key(name, start),
            placeholder=f"{len(chosen):,} in use" if chosen != start else "As detected",
            width=width,
        )

    def changes(self) -> dict[str, Any]:
        values = {name: st.session_state[f"{self.prefix} {name}"] for name in self.starts}
        changes = {
            name: None if value == [] else value
            for name, value in values.items()
            if value != self.starts[name]
        }
        if "axis" in changes:
            changes["axis"], changes["unit"] = changes["axis"] or (None, None)
        if _SPLITTING & changes.keys():
            changes |= {"axis_column": None, "intensity_columns": None, "scans": None}
        return changes


def view(file: LoadedFile, read: PatternFile, alike: list[LoadedFile]) -> None:
    controls = _Controls(file, read.reading)

    def apply(files: list[LoadedFile]) -> None:
        stated = file.said.stated | controls.changes()
        attempt(lambda: rereading.overrule(files, stated))

    with st.form(controls.prefix, border=False, enter_to_submit=False):
        with st.container(horizontal=True):
            _meaning(controls, read)
        if read.format in (TEXT, WORKBOOK) or read.parts > 1:
            with st.container(horizontal=True):
                _structure(controls, read)
        with st.container(horizontal=True):
            st.form_submit_button(
                "Apply to this file", type="primary", on_click=apply, args=([file],)
            )
            if len(alike) > 1:
                st.form_submit_button(
                    f"Apply to all {len(alike):,} like it",
                    help="All files with the same ending and the same headers",
                    on_click=apply,
                    args=(alike,),
                )
            if file.said.stated:
                _undo("Undo my changes", [file])
                if len(same := [other for other in alike if other.said == file.said]) > 1:
                    _undo(f"Undo them for all {len(same):,}", same)


def _undo(label: str, files: list[LoadedFile]) -> None:
    nothing = dict.fromkeys(each.name for each in fields(PatternReading))
    st.form_submit_button(
        label, type="tertiary", on_click=rereading.overrule, args=(files, nothing)
    )


def _meaning(controls: _Controls, read: PatternFile) -> None:
    controls.choice("Axis", "axis", _AXES, placeholder="Choose", width=140)
    if read.columns:
        columns = {k: column_title(read, k) for k in read.columns}
        controls.several("The axis is in", "axis_column", columns, 205)
        controls.several("Intensities are in", "intensity_columns", columns, 220)
    st.number_input(
        "Wavelength (Å)",
        MIN_WAVELENGTH,
        MAX_WAVELENGTH,
        read.reading.wavelength,
        format="%.6f",
        placeholder="Not in the file",
        help="1.5418 or 1.54 stands for the Cu doublet, unless you choose one line.",
        width=_WIDTH,
        key=controls.key("wavelength", read.reading.wavelength),
    )
    controls.choice(
        "Radiation",
        "doublet",
        _LINES,
        help="A crystal monochromator or a synchrotron gives one line.",
    )


def _structure(controls: _Controls, read: PatternFile) -> None:
    if read.format in (TEXT, WORKBOOK):
        controls.choice("Layout", "layout", LAYOUTS, width=300)
        controls.choice("Decimal mark", "decimal", DECIMALS, width=140)
    if read.format == TEXT:
        controls.choice("Separator", "separator", SEPARATORS)
        encoding = read.reading.encoding or "utf-8"
        controls.choice("Encoding", "encoding", {encoding: encoding.upper()} | ENCODINGS)
    if len(read.sheets) > 1:
        controls.choice("Sheet", "sheet", {name: name for name in read.sheets}, placeholder="All")
    if read.parts > 1:
        controls.several("Scans", "scans", {k: f"Scan {k + 1}" for k in range(read.parts)}, 300)
    if read.reading.join_ranges is not None:
        controls.choice("Ranges that follow on", "join_ranges", _RANGES)
