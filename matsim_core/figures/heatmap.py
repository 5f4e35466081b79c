"""The matrix of masses, with its dendrogram and a strip of group colours."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from matsim_core.alloys.dataset import Dataset
from matsim_core.common.digits import spread_digits
from matsim_core.common.words import quantity
from matsim_core.figures.raster import MAX_CELLS, matrix_image
from matsim_core.figures.style import GREY, HIGHLIGHT, colour, new_figure, plain, set_margins
from matsim_core.similarity.groups import Grouping, label_name
from matsim_core.similarity.ordering import Ordering, Window
from matsim_core.similarity.summary import noun

# A heatmap reports no clicks, so a grid of invisible points lies on top of it.
_MAX_HOVER_POINTS = 36
_MAX_NAMES = 30
_TREE_JOINS = 80


def mass_heatmap(
    dataset: Dataset,
    grouping: Grouping,
    ordering: Ordering,
    window: Window,
    values: np.ndarray,
    *,
    mass: str,
    selected: np.ndarray,
    dragmode: str = "pan",
    pickable: bool = True,
) -> go.Figure:
    """`values` holds one mass between the window's shown rows and columns.

    Both axes count places in `ordering.order`. If not `pickable`, it draws much faster.
    """
    down, across = window.shown()
    axis = {"showgrid": False, "zeroline": False, "fixedrange": dragmode == "pan"}
    hidden = {"visible": False, "fixedrange": True}
    title = f"{noun(dataset).capitalize()}s, ordered by group"
    figure = new_figure(
        470,
        dragmode=dragmode,
        xaxis=axis | _ticks(dataset, ordering, window.columns, title),
        yaxis=axis | _ticks(dataset, ordering, window.rows[::-1], "") | {"domain": [0, 0.85]},
        yaxis2=hidden | {"domain": [0.853, 0.878], "range": [0, 1]},
        yaxis3=hidden | {"domain": [0.881, 1], "range": [0, 1.03]},
        coloraxis={
            "colorscale": "Viridis",
            "cmin": 0,
            "cmax": 1,
            "colorbar": {"title": {"text": mass, "side": "right"}, "thickness": 12}
            | {"len": 0.85, "x": 1, "y": 0, "yanchor": "bottom", "ypad": 0},
        },
    )
    if min(values.shape) > _MAX_NAMES:
        figure.layout.margin = set_margins(left=42, right=72)
    if max(values.shape) > MAX_CELLS:
        (top, bottom), (left, right) = window.rows, window.columns
        figure.add_layout_image(
            matrix_image(values, (left - 0.5, right - 0.5), (top - 0.5, bottom - 0.5))
        )
    else:
        cells = {"x": across, "y": down, "z": values.astype(np.float32)}
        figure.add_heatmap(**cells, coloraxis="coloraxis", hoverinfo="skip")
    figure.add_traces(
        [
            _hover_grid(
                dataset, ordering, window, values, mass, _MAX_HOVER_POINTS if pickable else 1
            ),
            _tree(ordering, window),
            *_group_strip(grouping, ordering),
            *_selection(np.flatnonzero(selected[ordering.order])),
        ]
    )
    return figure


def _ticks(
    dataset: Dataset, ordering: Ordering, ends: tuple[int, int], title: str
) -> dict[str, Any]:
    axis: dict[str, Any] = {"range": [end - 0.5 for end in ends], "automargin": True}
    places = np.arange(*sorted(ends))
    if len(places) > _MAX_NAMES:
        return axis | {"title": {"text": title}}
    names = [plain(dataset.names[row][:24]) for row in ordering.order[places]]
    return axis | {"tickvals": places, "ticktext": names, "tickfont": {"size": 10}}


def _hover_grid(
    dataset: Dataset, ordering: Ordering, window: Window, values: np.ndarray, mass: str, count: int
) -> go.Scatter:
    """Each point names the pair right under it; `customdata` holds the two ids."""
    down, across = window.shown()
    i, j = (
        np.unique(((np.arange(count) + 0.5) * side / count).astype(int)) for side in values.shape
    )
    first, second = ordering.order[down[i]], ordering.order[across[j]]
    digits = spread_digits(dataset.y, least=3)
    name = {
        row: plain(f"{dataset.names[row]} ({quantity(dataset.y[row], dataset.unit, digits)})")
        for row in (*first, *second)
    }
    return go.Scatter(
        x=np.tile(across[j], len(i)),
        y=np.repeat(down[i], len(j)),
        mode="markers",
        marker={"color": values[np.ix_(i, j)].ravel().astype(np.float32), "opacity": 0}
        | {"coloraxis": "coloraxis", "size": 14},
        selected={"marker": {"opacity": 0}},
        unselected={"marker": {"opacity": 0}},
        text=np.array([f"{name[a]}<br>{name[b]}" for a in first for b in second]),
        customdata=[
            (a, b) for a in dataset.ids[first].tolist() for b in dataset.ids[second].tolist()
        ],
        hovertemplate=f"%{{text}}<br><b>{mass}: %{{marker.color:.2f}}</b><extra></extra>",
        showlegend=False,
    )


def _tree(ordering: Ordering, window: Window) -> go.Scatter:
    """The highest joins in view. A branch whose own joins are left out runs down to the strip."""
    left, left_height, right, right_height, height = ordering.joins.T
    start, stop = window.columns
    in_view = np.flatnonzero(
        ((left >= start) & (left < stop)) | ((right >= start) & (right < stop))
    )
    drawn = in_view[np.argsort(-height[in_view])[:_TREE_JOINS]]
    lowest, gap = height[drawn].min(initial=np.inf), np.full(len(height), np.nan)
    feet = [np.where(foot < lowest, 0, foot) for foot in (left_height, right_height)]
    # On a square-root scale the small branches show beside the large ones.
    y = np.sqrt(np.c_[feet[0], height, height, feet[1], gap] / height[drawn].max(initial=1e-9))
    return go.Scatter(
        x=np.c_[left, left, right, right, gap][drawn].ravel(),
        y=y[drawn].ravel(),
        yaxis="y3",
        mode="lines",
        line={"color": GREY, "width": 1},
        hoverinfo="skip",
        showlegend=False,
    )


def _group_strip(grouping: Grouping, ordering: Ordering) -> list[go.Scatter]:
    strips = []
    for label in grouping.categories:
        places = np.flatnonzero(grouping.labels[ordering.order] == label)
        start, stop = places[0] - 0.5, places[-1] + 0.5
        box = {"x": [start, stop, stop, start], "y": [0, 0, 1, 1], "yaxis": "y2", "mode": "none"}
        fill = {"fill": "toself", "fillcolor": colour(label), "hoverinfo": "name"}
        strips.append(go.Scatter(**box, **fill, name=label_name(label)))
    return strips


def _selection(places: np.ndarray) -> list[go.Scatter]:
    quiet = {"mode": "markers", "hoverinfo": "skip", "showlegend": False}
    tick = {"symbol": "line-ns-open", "size": 12, "color": HIGHLIGHT}
    traces = [go.Scatter(x=places, y=0 * places + 0.08, yaxis="y3", marker=tick, **quiet)]
    if len(places) == 2:
        ring = {"symbol": "square-open", "size": 13, "color": HIGHLIGHT, "line": {"width": 2}}
        traces.append(go.Scatter(x=places, y=places[::-1], marker=ring, **quiet))
    return traces
