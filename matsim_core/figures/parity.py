"""Predicted against observed values."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from matsim_core.alloys.dataset import Dataset
from matsim_core.common.folds import Parity
from matsim_core.common.words import number, quantity
from matsim_core.figures.style import (
    ACCENT,
    CONTRAST,
    GREY,
    diagonal,
    group_marker,
    new_figure,
    plain,
    rings,
    row_points,
)
from matsim_core.similarity.checks import ElementHoldOut, ParityGrid
from matsim_core.similarity.groups import label_name


def _scores(parity: Parity, unit: str | None) -> str:
    r2 = (
        ""
        if np.isnan(parity.r2)
        else f", R² {number(parity.r2)}"
        if parity.r2 > -1
        else ", R² < −1"
    )
    return plain(f"MAE {quantity(parity.mae, unit)}{r2}")


def _selected(parity: Parity, selected: np.ndarray) -> go.Scatter:
    own = selected[parity.rows]
    return rings(parity.observed[own], parity.predicted[own], showlegend=False)


def parity_grid_figure(dataset: Dataset, grid: ParityGrid, *, selected: np.ndarray) -> go.Figure:
    """Each row is one group's model, and each column the group that it predicts."""
    size = len(grid.labels)
    height = max(420, 230 * size)
    figure = make_subplots(
        size,
        size,
        figure=new_figure(height, showlegend=False),
        shared_xaxes="all",
        shared_yaxes="rows",
        subplot_titles=[_scores(cell, dataset.unit) for row in grid.cells for cell in row],
        horizontal_spacing=0.03,
        vertical_spacing=40 / height,
    )
    figure.update_annotations(font_size=12)
    for i, row in enumerate(grid.cells, start=1):
        for j, (label, cell) in enumerate(zip(grid.labels, row, strict=True), start=1):
            marker = group_marker(label) | {"size": 5}
            points = row_points(dataset, cell.rows, cell.observed, cell.predicted, marker)
            figure.add_traces([diagonal(dataset.y), points, _selected(cell, selected)], i, j)
        name, label_text = label_name(grid.labels[i - 1]), plain(dataset.label)
        figure.update_yaxes(title=f"<b>Model of {name}</b><br>predicted {label_text}", row=i, col=1)
        figure.update_xaxes(title=f"<b>{name}</b>: observed {label_text}", row=size, col=i)
    return figure.update_xaxes(zeroline=False).update_yaxes(zeroline=False)


def hold_out_figure(dataset: Dataset, result: ElementHoldOut, *, selected: np.ndarray) -> go.Figure:
    """Parity without the element, and its alloys' errors with and without it in training."""
    element, label = result.element, plain(dataset.label)
    figure = make_subplots(1, 2, figure=new_figure(440, barmode="overlay"), horizontal_spacing=0.1)
    figure.add_trace(diagonal(dataset.y), 1, 1)
    unseen, seen = f"With {element}, never seen", f"With {element}, other {element} alloys seen"
    for parity, name, fill in (
        (result.others, f"Without {element}", GREY),
        (result.unseen, unseen, CONTRAST),
    ):
        points = row_points(
            dataset, parity.rows, parity.observed, parity.predicted, {"color": fill}, name=name
        )
        figure.add_traces([points, _selected(parity, selected)], 1, 1)
    errors = [parity.predicted - parity.observed for parity in (result.unseen, result.seen)]
    edges = np.histogram_bin_edges(np.concatenate(errors), 30)
    for error, name, fill in zip(errors, (unseen, seen), (CONTRAST, ACCENT), strict=True):
        bars = {"x": (edges[1:] + edges[:-1]) / 2, "y": np.histogram(error, edges)[0]}
        style = {"marker_color": fill, "opacity": 0.65, "showlegend": name == seen}
        figure.add_trace(go.Bar(**bars, **style, name=name), 1, 2)
    return figure.update_layout(
        xaxis_title=f"Observed {label}",
        yaxis_title=f"Predicted {label}",
        xaxis2_title=f"Predicted − observed {label}",
        yaxis2_title="Alloys",
    )
