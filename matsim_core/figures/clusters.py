"""Clusters of patterns: the tree, matrices in its order, and maps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from matsim_core.common.sampling import evenly_spread
from matsim_core.figures.raster import MAX_CELLS, matrix_image
from matsim_core.figures.style import (
    GREY,
    HIGHLIGHT,
    colour,
    group_marker,
    new_figure,
    plain,
    points,
    rings,
)
from matsim_core.xrd.clustering import Tree

_MAX_NAMES = 45
_MAX_SIDE = 1_000


@dataclass(frozen=True)
class Members:
    """Who the points are."""

    ids: np.ndarray
    names: Sequence[str]
    clusters: np.ndarray
    selected: np.ndarray

    def each_cluster(self) -> Iterator[tuple[np.ndarray, list[str], dict[str, Any], str]]:
        for k in range(self.clusters.max() + 1):
            rows, name = np.flatnonzero(self.clusters == k), f"Cluster {k + 1}"
            yield (
                rows,
                [f"<b>{plain(self.names[i])}</b><br>{name}" for i in rows.tolist()],
                group_marker(k),
                name,
            )

    def draw(self, figure: go.Figure, x: np.ndarray, y: np.ndarray) -> go.Figure:
        for rows, hover, marker, name in self.each_cluster():
            figure.add_trace(
                points(x[rows], y[rows], self.ids[rows], hover, marker | {"size": 9}, name=name)
            )
        return figure.add_trace(rings(x[self.selected], y[self.selected]))


def _named_axis(members: Members, order: np.ndarray) -> dict[str, Any]:
    axis = {
        "range": [len(order) - 0.5, -0.5],
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
    }
    if len(order) > _MAX_NAMES:
        return axis | {"title": {"text": "Patterns, in the tree's order"}}
    names = [plain(members.names[row][:32]) for row in order]
    return axis | {"tickvals": np.arange(len(order)), "ticktext": names, "tickfont": {"size": 11}}


def dendrogram_figure(tree: Tree, members: Members, distance: str, height: int) -> go.Figure:
    count = int(members.clusters.max()) + 1
    figure = new_figure(height, distance, yaxis=_named_axis(members, tree.order), dragmode="select")
    left, left_height, right, right_height, top = tree.joins.T
    gap = np.full(len(top), np.nan)
    x, y = np.c_[left_height, top, top, right_height, gap], np.c_[left, left, right, right, gap]
    own = members.clusters[tree.order[left.round().astype(int)]]
    own[len(top) - count + 1 :] = -1
    for k in range(-1, count):
        line = {"color": colour(k) if k >= 0 else GREY, "width": 1.5}
        quiet = {"mode": "lines", "hoverinfo": "skip", "showlegend": False}
        figure.add_scatter(x=x[own == k].ravel(), y=y[own == k].ravel(), line=line, **quiet)
    figure.add_vline(tree.height(count), line={"color": GREY, "dash": "dash", "width": 1.5})
    members.draw(figure, np.zeros(len(tree.order)), np.argsort(tree.order))
    return figure.update_layout(showlegend=False)


def ordered_matrix_figure(
    values: np.ndarray, members: Members, order: np.ndarray, title: str, x: pd.Series | None = None
) -> go.Figure:
    """Rows in the tree's order: intensities along the angles `x`, or else distances."""
    rows = order[evenly_spread(len(order), _MAX_SIDE)]
    if x is None:
        values, axis, ends = (
            values[np.ix_(rows, rows)],
            "Patterns, in the same order",
            (-0.5, len(order) - 0.5),
        )
    else:  # the highest of each stretch, so that no peak is lost
        starts = np.arange(0, len(x), 1 + len(x) // (2 * _MAX_SIDE))
        values, axis = np.maximum.reduceat(values[rows], starts, axis=1), str(x.name)
        ends = (float(x.iloc[0]), float(x.iloc[-1]))
    low, high = float(values.min()), float(values.max())
    bar = {"title": {"text": plain(title), "side": "right"}, "thickness": 12}
    figure = new_figure(
        520,
        axis,
        yaxis=_named_axis(members, order),
        coloraxis={"colorscale": "Viridis", "cmin": low, "cmax": high, "colorbar": bar},
        dragmode="zoom",
    )
    edge = ends[0] - 0.02 * (ends[1] - ends[0])
    figure.update_xaxes(range=[2 * edge - ends[0], ends[1]], showgrid=False)
    if values.size > MAX_CELLS**2:
        scaled = (values - low) / max(high - low, 1e-300)
        figure.add_layout_image(matrix_image(scaled, ends, (-0.5, len(order) - 0.5)))
        hidden = {"color": [low], "coloraxis": "coloraxis", "opacity": 0}
        figure.add_scatter(x=[edge], y=[0], marker=hidden, hoverinfo="skip", showlegend=False)
    else:
        width = (ends[1] - ends[0]) / values.shape[1]
        names = np.array([plain(members.names[row]) for row in rows], object)
        pairs = {"text": names[:, None] + "<br>" + names} if x is None and len(rows) <= 100 else {}
        figure.add_heatmap(
            z=values.astype(np.float32),
            x0=ends[0] + width / 2,
            dx=width,
            coloraxis="coloraxis",
            hovertemplate="%{text}<br>" * bool(pairs) + "%{z:.3g}<extra></extra>",
            **pairs,
        )
    return members.draw(figure, np.full(len(order), edge), np.argsort(order))


def cluster_map_figure(layout: np.ndarray, members: Members) -> go.Figure:
    figure = new_figure(480, "t-SNE 1 (no unit)", "t-SNE 2 (no unit)")
    figure.update_xaxes(showticklabels=False, showgrid=False)
    figure.update_yaxes(showticklabels=False, showgrid=False, scaleanchor="x")
    return members.draw(figure, *layout.T)


def ternary_figure(shares: pd.DataFrame, members: Members) -> go.Figure:
    axes = {
        f"{k}axis": {"title": {"text": plain(name)}} for k, name in zip("abc", shares, strict=True)
    }
    figure = new_figure(
        540, ternary={"sum": 100, **axes}, margin={"l": 40, "r": 40, "t": 70, "b": 40}
    )
    figure.update_layout(legend_y=1.08)
    values = shares.to_numpy(float)

    def add(rows: np.ndarray, **trace: Any) -> None:
        figure.add_scatterternary(
            **dict(zip("abc", values[rows].T, strict=True)), mode="markers", **trace
        )

    for rows, hover, marker, name in members.each_cluster():
        add(rows, marker=marker, name=name, hovertext=hover, customdata=members.ids[rows].tolist())
    ring = {"symbol": "circle-open", "size": 12, "color": HIGHLIGHT}
    add(members.selected, marker=ring, hoverinfo="skip", showlegend=False)
    return figure


def score_table_figure(scores: pd.DataFrame) -> go.Figure:
    figure = new_figure(60 + 46 * len(scores), "Linkage", dragmode=False)
    figure.add_heatmap(
        z=scores.to_numpy(),
        x=[name.capitalize() for name in scores],
        y=[plain(name) for name in scores.index],
        zmin=0,
        zmax=1,
        colorscale="Viridis",
        texttemplate="%{z:.2f}",
        colorbar={"title": {"text": "ARI", "side": "right"}, "thickness": 12},
        hoverinfo="skip",
        xgap=2,
        ygap=2,
    )
    return figure.update_yaxes(autorange="reversed")
