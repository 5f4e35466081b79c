"""What all figures share: colours, safe text, and points that know their row."""

import html
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from matsim_core.alloys.dataset import Dataset
from matsim_core.common.digits import spread_digits
from matsim_core.common.words import quantity
from matsim_core.similarity.groups import OUTLIER, UNASSIGNED

# Okabe and Ito's colours for colour-blind readers. Shapes repeat the distinction.
_GROUP_COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#8C6D31", "#7F3C8D")
_GROUP_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "star", "cross")
# For what is not a group.
ACCENT, CONTRAST = "#2A9DB5", "#9467BD"
# Mid-tones, which show on a light and on a dark page.
GREY, HIGHLIGHT = "#8A8F98", "#E91E8C"
# More points than this are drawn by WebGL, since a browser takes 0.3 ms for each vector point.
MAX_VECTOR_POINTS = 1_000


def colour(label: int) -> str:
    special = {OUTLIER: "#C9B400", UNASSIGNED: GREY}
    return special.get(label, _GROUP_COLOURS[label % len(_GROUP_COLOURS)])


def translucent(fill: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(fill[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def group_marker(label: int) -> dict[str, Any]:
    special = {OUTLIER: "x", UNASSIGNED: "circle-open"}
    # The colours repeat after seven groups, and then meet other shapes.
    symbol = special.get(label, _GROUP_SYMBOLS[sum(divmod(label, 7)) % 7])
    return {"color": colour(label), "symbol": symbol}


def plain(text: object) -> str:
    """Text that plotly shows as it is, not as tags, LaTeX or a template."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def _fitted(name: str, width: int) -> str:
    """Units go first, then the ends of long words. The covariances' names differ anywhere."""
    for pattern, rest in (
        (r" \([^()]*\)", ""),
        (r"([a-z]{7})[a-z]{3,}", r"\1."),
        (r"([a-z]{4})[a-z]{2,}\.?", r"\1."),
    ):
        name = name if len(name) <= width else re.sub(pattern, rest, name)
    half = width // 2
    return name if len(name) <= width else f"{name[:half]}…{name[1 - half :]}"


def tick_names(names: Sequence[object], width: int = 45) -> dict[str, Any]:
    """Axis options that name the places 0, 1, 2…, since two cut names may be equal."""
    cut = [plain(_fitted(str(name), width)) for name in names]
    return {"tickvals": list(range(len(cut))), "ticktext": cut, "showgrid": False}


def new_figure(height: int, x: str = "", y: str = "", **layout: Any) -> go.Figure:
    # By default, plotly writes 0.0004 as 400µ, which reads like a unit beside "(Å)".
    axis = {"zeroline": False, "automargin": True, "exponentformat": "power", "minexponent": 4}
    return go.Figure(
        layout={
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "title": {"text": ""}},
            "xaxis": {"title": {"text": plain(x)}, **axis},
            "yaxis": {"title": {"text": plain(y)}, **axis},
            "hovermode": "closest",
            "dragmode": "lasso",
        }
        | layout
    )


def set_margins(left: int = 68, right: int = 10, top: int = 30) -> dict[str, Any]:
    """For axes of numbers. With set margins, plotly lays a figure out once, not three times."""
    return {"l": left, "r": right, "t": top, "b": 50, "autoexpand": False}


def with_origin(figure: go.Figure, origin: str) -> go.Figure:
    """Write a credit, or that the data is simulated, into the figure: it is saved with it."""
    if origin:
        place = {"x": 0, "xref": "container", "y": 1, "yref": "container", "yanchor": "top"}
        font = {"size": 10, "color": GREY}
        figure.layout.title = {"text": plain(origin), "font": font, "pad": {"t": 3}, **place}
        figure.layout.margin.t += 14
    return figure


def as_vectors(figure: go.Figure) -> go.Figure:
    """A copy without WebGL, which an SVG holds only as an image, and a page only a few times."""
    content = figure.to_dict()
    for trace in content["data"]:
        trace["type"] = trace["type"].replace("scattergl", "scatter")
    return go.Figure(content)


def with_marks_on_top(figure: go.Figure) -> go.Figure:
    """WebGL covers all vectors, so the rings and stars that follow its points must join it."""
    kinds = [trace.type for trace in figure.data]
    if "scattergl" in kinds:
        later = figure.data[kinds.index("scattergl") :]
        marks = [own for own in later if own.type == "scatter" and own.mode == "markers"]
        figure.data = [own for own in figure.data if not any(own is mark for mark in marks)]
        figure.add_traces([go.Scattergl(own.to_plotly_json(), skip_invalid=True) for own in marks])
    return figure


def points(
    x: np.ndarray,
    y: np.ndarray,
    ids: np.ndarray,
    hover: list[str],
    marker: dict[str, Any],
    *,
    many: bool = False,
    **trace: Any,
) -> go.Scatter | go.Scattergl:
    """Points that can be selected: `customdata` is each one's id."""
    return (go.Scattergl if many else go.Scatter)(
        x=np.asarray(x, float),
        y=np.asarray(y, float),
        mode="markers",
        marker={"size": 4 if many else 7, "opacity": 0.8} | marker,
        customdata=ids.tolist(),
        hovertext=hover,
        hoverinfo="text",
        **trace,
    )


def row_points(
    dataset: Dataset,
    rows: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    marker: dict[str, Any],
    **trace: Any,
) -> go.Scatter | go.Scattergl:
    """One point for each of `rows`. Hover names the alloy and gives its target."""
    digits = spread_digits(dataset.y)
    hover = [
        f"<b>{plain(dataset.names[row])}</b><br>"
        + plain(f"{dataset.target}: {quantity(dataset.y[row], dataset.unit, digits)}")
        for row in rows
    ]
    many = len(dataset.y) > MAX_VECTOR_POINTS
    return points(x, y, dataset.ids[rows], hover, marker, many=many, **trace)


def diagonal(values: np.ndarray) -> go.Scatter:
    ends, line = [values.min(), values.max()], {"color": GREY, "width": 1, "dash": "dash"}
    return go.Scatter(x=ends, y=ends, mode="lines", line=line, hoverinfo="skip", showlegend=False)


def rings(x: np.ndarray, y: np.ndarray, **trace: Any) -> go.Scatter:
    """Rings around the selected points."""
    marker = {"symbol": "circle-open", "size": 12, "color": HIGHLIGHT, "line": {"width": 1.6}}
    shown = {"name": "Selected", "showlegend": len(x) > 0} | trace
    return go.Scatter(x=x, y=y, mode="markers", marker=marker, hoverinfo="skip", **shown)
