"""Scatter plots of rows by group: the map, and one quantity against another."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from matsim_core.alloys.dataset import Dataset
from matsim_core.common.embedding import Regions
from matsim_core.figures.style import (
    GREY,
    colour,
    group_marker,
    new_figure,
    plain,
    rings,
    row_points,
)
from matsim_core.similarity.groups import Grouping, label_name


def _add_rows(
    figure: go.Figure,
    dataset: Dataset,
    grouping: Grouping,
    x: np.ndarray,
    y: np.ndarray,
    shade: pd.Series | None,
) -> None:
    """Points coloured by group, or by the named values in `shade`."""
    shown = np.isfinite(x) & np.isfinite(y)
    if shade is not None:
        rows = np.flatnonzero(shown)
        marker = {
            "color": shade.to_numpy()[rows],
            "colorscale": "Viridis",
            "colorbar": {"title": {"text": plain(shade.name), "side": "right"}, "thickness": 12},
            "line": {"color": GREY, "width": 0.5},
        }
        figure.add_trace(row_points(dataset, rows, x[rows], y[rows], marker, showlegend=False))
        return
    for label in grouping.categories:
        rows, name = np.flatnonzero(shown & (grouping.labels == label)), label_name(label)
        legend = {"name": name, "legendgroup": name}
        figure.add_trace(row_points(dataset, rows, x[rows], y[rows], group_marker(label), **legend))


def empty_map(height: int, regions: Regions) -> go.Figure:
    figure = new_figure(height, "t-SNE 1 (no unit)", "t-SNE 2 (no unit)", showlegend=True)
    figure.update_xaxes(showticklabels=False, showgrid=False)
    figure.update_yaxes(showticklabels=False, showgrid=False, scaleanchor="x")
    gap = np.full((1, 2), np.nan)
    x, y = np.vstack(
        [
            np.r_[regions.contour(k, width), gap]
            for k in range(len(regions.means))
            for width in (1, 2)
        ]
    ).T
    line = {"color": GREY, "width": 1, "dash": "dot"}
    return figure.add_scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", name="1σ, 2σ")


def map_figure(
    dataset: Dataset,
    grouping: Grouping,
    points: np.ndarray,
    regions: Regions,
    *,
    selected: np.ndarray,
    shade: pd.Series | None = None,
) -> go.Figure:
    """The t-SNE map, coloured by group, or by the named values in `shade`."""
    figure = empty_map(470, regions)
    x, y = points.T
    _add_rows(figure, dataset, grouping, x, y, shade)
    return figure.add_trace(rings(x[selected], y[selected]))


def group_scatter(
    dataset: Dataset,
    grouping: Grouping,
    x: pd.Series,
    y: pd.Series,
    *,
    selected: np.ndarray,
    shade: pd.Series | None = None,
    marginals: bool = False,
) -> go.Figure:
    """One named quantity against another (Fig. 4), perhaps with their histograms (Fig. 9)."""
    figure = new_figure(480, str(x.name), str(y.name), showlegend=True)
    across, up = x.to_numpy(float), y.to_numpy(float)
    _add_rows(figure, dataset, grouping, across, up, shade)
    figure.add_trace(rings(across[selected], up[selected]))
    if not marginals:
        return figure
    margin = {"domain": [0.83, 1], "title": {"text": "Count"}, "nticks": 3}
    figure.update_layout(
        xaxis_domain=[0, 0.81],
        yaxis_domain=[0, 0.81],
        xaxis2=margin,
        yaxis2=margin,
        barmode="stack",
    )
    both = np.isfinite(across) & np.isfinite(up)
    for values, along, count, side in ((across, "x", "y", "v"), (up, "y", "x", "h")):
        edges = np.histogram_bin_edges(values[both], 30)
        for label in grouping.categories:
            counts = np.histogram(values[both & (grouping.labels == label)], edges)[0]
            bars = {along: (edges[1:] + edges[:-1]) / 2, count: counts, f"{count}axis": f"{count}2"}
            group = {
                "legendgroup": label_name(label),
                "name": label_name(label),
                "showlegend": shade is not None and side == "v",
            }
            figure.add_bar(**bars, **group, orientation=side, marker_color=colour(label))
    return figure
