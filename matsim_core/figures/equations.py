"""Figures of an HDE equation: its scores, its rivals and its surfaces."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from matsim_core.common.digits import spread_digits
from matsim_core.common.words import number
from matsim_core.figures.style import (
    ACCENT,
    CONTRAST,
    GREY,
    HIGHLIGHT,
    MAX_VECTOR_POINTS,
    new_figure,
    plain,
    points,
    rings,
    tick_names,
)
from matsim_core.hde.problem import Problem
from matsim_core.hde.surface import Surface

_DASHES = ("dash", "dot", "dashdot")


def generation_figure(
    curves: Mapping[str, pd.DataFrame], generation: int, levels: pd.DataFrame | None = None
) -> go.Figure:
    """A panel for each column, against the generation. `levels` holds other models' scores."""
    quantities = list(next(iter(curves.values())))
    figure = new_figure(400, "Generation", dragmode=False, hovermode="x")
    if levels is not None:
        figure.layout.margin.t = 50  # the legend may take two lines
    for panel, name in enumerate(quantities):
        axis, share = "y" + "2" * panel, 1 / len(quantities)
        domain = [1 - (panel + 1) * share + 0.03 * (panel == 0), 1 - panel * share - 0.03 * panel]
        figure.layout["yaxis" + "2" * panel] = {
            "domain": domain,
            "title": plain(name),
            "automargin": True,
        }
        look = {"yaxis": axis, "showlegend": not panel}
        for (title, curve), fill in zip(curves.items(), (CONTRAST, ACCENT), strict=False):
            style = {"mode": "lines+markers", "line": {"color": fill}, "marker": {"size": 5}}
            figure.add_scatter(x=curve.index, y=curve[name], name=plain(title), **style, **look)
        last = max(len(curve) for curve in curves.values())
        for (title, row), dash in zip(
            [] if levels is None else levels.iterrows(), _DASHES, strict=False
        ):
            style = {"mode": "lines", "line": {"color": GREY, "dash": dash, "width": 1.5}}
            figure.add_scatter(x=[1, last], y=[row[name]] * 2, name=title, **style, **look)
        # One wild extrapolation must not flatten the rest.
        values = pd.concat([curve[name] for curve in curves.values()])
        if name == "R²" and values.min() < -0.2:
            figure.layout.yaxis.range = [-0.2, 1.02]
        elif name.startswith("MAE") and values.max() > 3 * values.median():
            figure.layout.yaxis2.range = [0, max(3 * values.median(), 1.1 * values.iloc[0])]
    figure.update_xaxes(anchor="y" + "2" * (len(quantities) - 1))
    line = {"color": GREY, "width": 1}
    return figure.add_shape(
        type="line", x0=generation, x1=generation, y0=0, y1=1, yref="paper", line=line
    )


def descriptor_bars(values: pd.Series, chosen: np.ndarray) -> go.Figure:
    figure = new_figure(400, str(values.name), dragmode=False)
    places = np.arange(len(values))
    figure.add_bar(
        x=values,
        y=places,
        orientation="h",
        marker_color=np.where(chosen, ACCENT, GREY),
        texttemplate="%{x:.3~g}",
        hoverinfo="skip",
    )
    return figure.update_yaxes(autorange="reversed", **tick_names(list(values.index)))


def surface_figure(problem: Problem, surface: Surface, selected: np.ndarray) -> go.Figure:
    """A contour over two inputs, or isosurfaces over three (Fig. 3)."""
    axes = list(surface.grid)
    data, y = problem.inputs[axes].to_numpy(), problem.y.to_numpy()
    bar = {"title": {"text": plain(problem.y.name), "side": "right"}, "thickness": 12}
    scale = {"colorscale": "Viridis", "cmin": y.min(), "cmax": y.max(), "colorbar": bar}
    digits = spread_digits(y)
    hover = [
        f"<b>{plain(name)}</b><br>{number(value, digits)}"
        for name, value in zip(problem.names, y, strict=True)
    ]
    marker = {
        "color": y,
        "coloraxis": "coloraxis",
        "line": {"color": "white", "width": 0.6},
        "opacity": 1,
    }
    if len(axes) == 2:
        figure = new_figure(520, *axes, coloraxis=scale)
        across, up = (surface.grid[name].unique() for name in axes)
        z = np.clip(
            surface.values.reshape(len(across), len(up)).T, y.min() - np.ptp(y), y.max() + np.ptp(y)
        )
        levels = {"start": y.min(), "end": y.max(), "size": np.ptp(y) / 12}
        colours = {"colorscale": "Viridis", "zmin": y.min(), "zmax": y.max(), "showscale": False}
        figure.add_contour(
            x=across, y=up, z=z, contours=levels, **colours, line_width=0.3, hoverinfo="skip"
        )
        edges = np.concatenate(
            [data[surface.hull], np.full((len(surface.hull), 1, 2), np.nan)], axis=1
        )
        outline = {
            "mode": "lines",
            "line": {"color": "#BBBBBB", "dash": "dash"},
            "hoverinfo": "skip",
        }
        figure.add_scatter(
            x=edges[..., 0].ravel(), y=edges[..., 1].ravel(), name="Covered by data", **outline
        )
        dots = points(
            data[:, 0],
            data[:, 1],
            problem.y.index.to_numpy(),
            hover,
            marker,
            many=len(y) > MAX_VECTOR_POINTS,
            showlegend=False,
        )
        return figure.add_traces([dots, rings(*data[selected].T)])

    def xyz(rows: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip("xyz", rows.T, strict=True))

    scene = {
        f"{k}axis": {"title": {"text": plain(name)}} for k, name in zip("xyz", axes, strict=True)
    }
    figure = new_figure(
        600, coloraxis=scale, scene=scene | {"aspectmode": "cube"}, dragmode="turntable"
    )
    low, high = np.quantile(y, [0.2, 0.9])
    figure.add_isosurface(
        **xyz(surface.grid.to_numpy()),
        value=np.nan_to_num(surface.values, nan=y.min()),
        isomin=low,
        isomax=high,
        surface_count=3,
        caps={k: {"show": False} for k in "xyz"},
        coloraxis="coloraxis",
        opacity=0.45,
        hoverinfo="skip",
    )
    faces = dict(zip("ijk", surface.hull.T, strict=True))
    hull = {"color": GREY, "opacity": 0.12, "hoverinfo": "skip", "showlegend": True}
    figure.add_mesh3d(**xyz(data), **faces, **hull, name="Covered by data")
    dots3 = {"mode": "markers", "showlegend": False}
    figure.add_scatter3d(
        **xyz(data), marker=marker | {"size": 3}, hovertext=hover, hoverinfo="text", **dots3
    )
    ring = {"symbol": "circle-open", "size": 7, "color": HIGHLIGHT}
    return figure.add_scatter3d(**xyz(data[selected]), marker=ring, hoverinfo="skip", **dots3)
