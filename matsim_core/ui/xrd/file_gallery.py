"""Each file as it was read: a page of small pictures, or one file with its lines and controls."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from matsim_core.common.records import digest
from matsim_core.common.words import counted, listed, shortened
from matsim_core.figures.patterns import file_figure
from matsim_core.project.library import WAVELENGTH
from matsim_core.project.loaded_file import LoadedFile
from matsim_core.ui.cache import cached
from matsim_core.ui.text import literal
from matsim_core.ui.xrd import file_form, library
from matsim_core.xrd.pattern_file import PatternFile
from matsim_core.xrd.pattern_reading import ANGLES, axis_title
from matsim_core.xrd.radiation import radiation_name

_OPEN, _SHOWN = "files open", "file shown"
_ACROSS, _PER_PAGE, _DRAWN = 3, 6, 3


def show(file: LoadedFile | None) -> None:
    """One file, or with None all of them."""
    st.session_state[_OPEN], st.session_state[_SHOWN] = True, file.number if file else None


def view() -> None:
    files = library.current().files
    if not files:
        return
    section = st.expander("See or change how each file was read", key=_OPEN, on_change="rerun")
    if section.open:
        with section:
            shown = [file for file in files if file.number == st.session_state.get(_SHOWN)]
            if shown or len(files) == 1:
                _one((shown or files)[0], files)
            else:
                _page(files)


def _as_read(file: LoadedFile) -> PatternFile:
    """With only as much as is drawn."""

    def read() -> PatternFile:
        whole = file.read(file.said)
        return replace(whole, content=b"", patterns=(), scans=whole.scans[:_DRAWN])

    return cached(digest("file as read", file.name, file.content, file.said), read)


def _page(files: tuple[LoadedFile, ...]) -> None:
    shown = list(files)
    if len(files) > _PER_PAGE:
        with st.container(horizontal=True, vertical_alignment="center"):
            word = st.text_input(
                "Find a file",
                placeholder=f"Find among {counted(len(files), 'file')}",
                label_visibility="collapsed",
                width=280,
                key="file search",
                persist_state="session",
            )
            shown = [file for file in files if word.strip().casefold() in file.name.casefold()]
            pages = max(-(-len(shown) // _PER_PAGE), 1)
            page = st.pagination(
                pages, width="stretch", key=f"file page {pages}", persist_state="session"
            )
        shown = shown[(page - 1) * _PER_PAGE : page * _PER_PAGE]
    if not shown:
        st.caption("No file has that in its name.")
    for start in range(0, len(shown), _ACROSS):
        for column, file in zip(st.columns(_ACROSS), shown[start : start + _ACROSS], strict=False):
            with column.container(border=True, height="stretch", gap="xsmall"):
                with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                    st.markdown(f"**{literal(file.name)}**", width="stretch")
                    key = f"change file {file.number}"
                    st.button("Change", key, type="tertiary", on_click=show, args=(file,))
                _picture(file, _as_read(file), 150)


def _picture(file: LoadedFile, read: PatternFile, height: int) -> None:
    sentence = _summary(file, read)
    if curves := [(scan.x, scan.y) for scan in read.scans if len(scan.x) > 1]:
        axis, unit = read.reading.axis, read.reading.unit
        written = next((clue.words for clue in read.scans[0].clues), "Axis")
        title = axis_title(axis, unit) if axis and unit else f"{written}, as in the file"
        figure, key = file_figure(curves, title, height), f"file picture {file.number}"
        st.plotly_chart(figure, key=key, alt=sentence, config={"displayModeBar": False})
    st.caption(literal(sentence))


def _summary(file: LoadedFile, read: PatternFile) -> str:
    if not file.patterns:
        return "Not in use. " + (
            read.question.text if read.question else " ".join(read.failures[:1])
        )
    reading, source = read.reading, read.format
    if isinstance(reading.intensity_columns, tuple):
        titles = [file_form.column_title(read, k) for k in reading.intensity_columns]
        source = listed(shortened([title[0].lower() + title[1:] for title in titles], 3))
    drawn = f", of which the first {_DRAWN} are drawn" if len(file.patterns) > _DRAWN else ""
    sentence = f"{counted(len(file.patterns), 'pattern')} from {source}{drawn}."
    wavelengths = library.current().samples.loc[list(file.patterns), WAVELENGTH].unique()
    if reading.axis and reading.axis not in ANGLES:
        return f"{sentence} Its spacings need no wavelength."
    if len(wavelengths) > 1:
        return f"{sentence} Their wavelengths are under Samples."
    if pd.isna(wavelengths[0]):
        return f"{sentence} It gives no wavelength."
    return f"{sentence} Measured with {radiation_name(wavelengths[0], reading.doublet)}."


def _one(file: LoadedFile, files: tuple[LoadedFile, ...]) -> None:
    read = _as_read(file)
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(files) > 1:
            st.button("All files", icon=":material/arrow_back:", on_click=show, args=(None,))
        st.markdown(f"**{literal(file.name)}**", width="stretch")
        with st.popover("Remove", type="tertiary"):
            label = "Remove this file, its patterns and their rows under Samples"
            st.button(label, on_click=library.remove_files, args=({file.number},))
    left, right = st.columns(2)
    with left:
        _picture(file, read, 240)
        for note in [*read.notes, *(read.failures[:5] if file.patterns else ())]:
            st.caption(literal(note))
    with right:
        if read.lines:
            numbered = (f"{number:>3}  {line}" for number, line in enumerate(read.lines, start=1))
            st.code("\n".join(numbered), language=None, height=240)
        reasons = [f"{what}: {why.rstrip('.')}." for what, why in read.left_out.items()]
        if reasons:
            st.caption("Not read as points. " + literal(" ".join(shortened(reasons, 30))))
    file_form.view(file, read, [other for other in files if other.headers == file.headers])
