"""Pieces that every page uses: safe text, charts and downloads."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from matsim_core.common.digits import column_digits
from matsim_core.examples.origin import Origin
from matsim_core.figures.style import as_vectors, with_marks_on_top, with_origin
from matsim_core.project.report import Block
from matsim_core.tables.export import to_csv
from matsim_core.ui import recording, selection, settings
from matsim_core.ui.text import errors_shown, literal

_USUAL_DECIMALS = 4


def kept(key: str) -> dict[str, Any]:
    """Options for a control whose value lasts through page switches, and is saved."""
    return {"key": settings.use(key), "persist_state": "session"}


def placeholder(text: str, height: int) -> None:
    """Keeps a picture's place, so that the page does not jump when it arrives."""
    centred: Any = {"horizontal_alignment": "center", "vertical_alignment": "center"}
    st.container(height=height, **centred).caption(text, width="content")


def label_figures(origin: Origin) -> None:
    """Say where this page's data is from. Its figures and downloads then carry that."""
    st.session_state["origin"] = origin


def _origin() -> Origin:
    origin: Origin = st.session_state["origin"]
    return origin


def _file_name(name: str) -> str:
    return f"matsim-{'simulated-' * _origin().simulated}{name}"


def csv_button(label: str, name: str, numbers: Callable[[], pd.DataFrame], **style: Any) -> None:
    """`numbers` runs on the click, outside the page, so it must not read session state."""
    st.download_button(
        label,
        lambda: to_csv(numbers()),
        file_name=f"{_file_name(name)}.csv",
        mime="text/csv",
        key=f"csv {name}",
        on_click="ignore",
        icon=":material/download:",
        **style,
    )


def chart(
    figure: go.Figure,
    name: str,
    sentence: str,
    numbers: Callable[[], pd.DataFrame],
    *,
    on_select: Callable[[Any], None] | None = selection.from_points,
    lasso: bool = True,
) -> None:
    """A figure, the sentence that says what it shows, and its numbers to download."""
    image = st.session_state.get("image_format", "PNG").lower()
    saving = {"format": image, "filename": _file_name(name), "scale": 3 if image == "png" else 1}
    selecting: dict[str, Any] = {}
    if on_select:
        selecting["on_select"] = lambda: on_select(st.session_state[name]["selection"])
        selecting["selection_mode"] = ["points", "box", *["lasso"] * lasso]
    figure = as_vectors(figure) if image == "svg" else with_marks_on_top(figure)
    st.plotly_chart(
        with_origin(figure, _origin().text),
        key=name,
        alt=sentence,
        config={"toImageButtonOptions": saving, "modeBarButtonsToRemove": ["zoomIn", "zoomOut"]},
        **selecting,
    )
    recording.add(name, Block(sentence, figure))
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.caption(literal(sentence), width="stretch")
        csv_button("CSV", name, numbers, type="tertiary", help="Download this figure's numbers")


def rounded(frame: pd.DataFrame) -> pd.DataFrame:
    """To the digits that tell a column's values apart, for reading. Downloads keep all."""
    frame = frame.copy()
    for place, digits in enumerate(column_digits(frame)):
        if pd.api.types.is_float_dtype(column := frame.iloc[:, place]):
            frame.isetitem(place, [float(f"{cell:.{digits}g}") for cell in column.astype(float)])
    return frame


def number_formats(frame: pd.DataFrame, least: int = 4, fewest_decimals: int = 0) -> dict[str, Any]:
    """A `column_config` with the decimals that each column needs, if they are at least so many."""
    formats = {}
    for (name, column), digits in zip(frame.items(), column_digits(frame, least), strict=True):
        if not pd.api.types.is_float_dtype(column) or not 0 < (size := column.abs().max()) < 1e7:
            continue
        size = column[column > 0].median() if str(name).startswith("±") else size
        decimals = max(digits - 1 - math.floor(math.log10(size)), 0)
        if decimals >= fewest_decimals:
            form = f"%.{decimals}f" if decimals < 10 else f"%.{digits - 1}e"
            formats[str(name)] = st.column_config.NumberColumn(format=form)
    return formats


def fine_formats(frame: pd.DataFrame) -> dict[str, Any]:
    """For the columns whose values differ beyond the decimals that Streamlit shows by itself."""
    finer = [
        name
        for name, column in frame.select_dtypes("float").items()
        if (column.round(_USUAL_DECIMALS) != column)[column.notna()].any()
    ]
    formats = number_formats(frame, fewest_decimals=_USUAL_DECIMALS + 1)
    return {name: form for name, form in formats.items() if name in finer}


def row_table(frame: pd.DataFrame, name: str, *, recorded: bool = True, **options: Any) -> None:
    """A table indexed by row id. Ticking rows selects them, and selected rows show as ticked."""
    if recorded:
        recording.add(f"table {name}", Block("", table=frame))
    chosen = selection.ids()
    # A table keeps its own ticks, so a selection made elsewhere needs a new table.
    version, shown = st.session_state.get(f"{name} state", (0, chosen))
    version += shown != chosen
    st.session_state[f"{name} state"] = version, chosen
    key = f"{name} {version} {hash(frame.index.to_numpy().tobytes())}"

    def ticked() -> None:
        selection.select(frame.index[st.session_state[key]["selection"]["rows"]])
        st.session_state[f"{name} state"] = version, selection.ids()

    options["column_config"] = fine_formats(frame) | options.get("column_config", {})
    ticks = [int(place) for place in frame.index.get_indexer(chosen) if place >= 0]
    st.dataframe(
        frame,
        key=key,
        hide_index=True,
        placeholder="",
        on_select=ticked,
        selection_default={"selection": {"rows": ticks}},
        **options,
    )


def lazy_tabs(views: Mapping[str, Callable[[], None]], key: str) -> None:
    """Tabs of which only the open one computes."""
    tabs = st.tabs(list(views), key=settings.use(key), on_change="rerun")
    for tab, (name, view) in zip(tabs, views.items(), strict=True):
        if tab.open:
            with tab, errors_shown(), recording.view(name):
                view()
