"""Forecasts for many alloys: sweeps, ternary maps, rankings and trade-offs."""

import numpy as np
import plotly.graph_objects as go

from matsim_core.figures.forecast import expert_colour, known_hover, target_axis
from matsim_core.figures.style import (
    ACCENT,
    CONTRAST,
    GREY,
    HIGHLIGHT,
    new_figure,
    plain,
    points,
    rings,
    tick_names,
    translucent,
)
from matsim_core.whatif.screening import Screen
from matsim_core.whatif.summary import COMPETING, Model, Target, mechanism_name

_MAX_CANDIDATES = 2_000


def sweep_figure(
    model: Model,
    screened: Screen,
    x: np.ndarray,
    name: str,
    *,
    now: float,
    known: tuple[np.ndarray, np.ndarray],
    selected: np.ndarray,
) -> go.Figure:
    """`known` holds the rows of known alloys on the sweep, and their x."""
    target, forecast = model.target, screened.forecast
    figure = new_figure(430, name, yaxis=target_axis(target))
    band = target.shown(np.r_[screened.low, screened.high[::-1]])
    look = {"fill": "toself", "fillcolor": translucent(ACCENT, 0.18), "mode": "none"}
    figure.add_scatter(x=np.r_[x, x[::-1]], y=band, name="90% interval", hoverinfo="skip", **look)
    split = (forecast.weights >= COMPETING).sum(axis=1) > 1
    for expert in np.flatnonzero((forecast.weights[split] >= COMPETING).any(axis=0)).tolist():
        own = np.where(
            forecast.weights[:, expert] >= COMPETING, forecast.only(expert).value, np.nan
        )
        figure.add_scatter(
            x=x,
            y=target.shown(own),
            line={"color": expert_colour(model, expert), "width": 2},
            mode="lines",
            name=f"If {mechanism_name(model.predictor, expert)}",
        )
    # Where mechanisms compete, their own curves say more than the median's jumps between them.
    value = target.shown(np.where(split, np.nan, forecast.value))
    if (~split).any():
        line = {"color": ACCENT, "width": 3}
        figure.add_scatter(x=x, y=value, mode="lines", line=line, name="Predicted")
    edges = np.flatnonzero(np.diff(np.r_[0, screened.outside, 0])).reshape(-1, 2)
    for number, (first, end) in enumerate(edges):
        legend = {"name": "Outside the data", "showlegend": number == 0}
        shade = {"fillcolor": translucent(GREY, 0.14), "line_width": 0, "layer": "below"}
        figure.add_vrect(x[first], x[end - 1], **shade, **legend)
    rows, at = known
    y = target.shown(model.predictor.training.y[rows])
    ids, marker = model.names.index.to_numpy()[rows], {"color": CONTRAST, "size": 9}
    figure.add_trace(points(at, y, ids, known_hover(model, rows), marker, name="Known"))
    figure.add_trace(rings(at[selected[rows]], y[selected[rows]]))
    return figure.add_vline(now, line={"color": HIGHLIGHT, "width": 1, "dash": "dot"})


def ternary_figure(
    model: Model,
    screened: Screen,
    shares: np.ndarray,
    elements: list[str],
    *,
    now: np.ndarray,
    known: tuple[np.ndarray, np.ndarray],
) -> go.Figure:
    """The first element is at the top, the second on the left."""
    target, value = model.target, screened.forecast.value
    rows, known_shares = known
    y = model.predictor.training.y[rows]
    title = plain(f"log10 of {target.label}" if target.logarithm else target.label)
    bar = {"title": {"text": title, "side": "right"}, "thickness": 12}
    scale = {"colorscale": "Viridis", "colorbar": bar}
    corners = {
        f"{corner}axis": {"title": {"text": element}, "showgrid": False, "ticksuffix": "%"}
        | {"layer": "below traces"}
        for corner, element in zip("abc", elements, strict=True)
    }
    figure = new_figure(520, ternary={"sum": 100} | corners, coloraxis=scale, dragmode=False)
    figure.layout.margin = {"l": 50, "r": 10, "t": 70, "b": 50}
    figure.layout.legend = {"orientation": "v", "x": 0, "y": 1, "yanchor": "top"}

    def add(at: np.ndarray, name: str, hover: list[str], marker: dict) -> None:
        abc = dict(zip("abc", 100 * at.T, strict=True))
        shown = {"hovertext": hover, "hoverinfo": "text", "cliponaxis": False}
        figure.add_scatterternary(**abc, mode="markers", marker=marker, showlegend=False, **shown)
        # A marker with a colour scale would be black in the legend.
        key = marker | {"color": GREY, "coloraxis": None} if "coloraxis" in marker else marker
        figure.add_scatterternary(a=[None], b=[None], mode="markers", marker=key, name=name)

    formulas = screened.alloys.formulas
    hover = [
        plain(f"{formula}: {target.text(middle, (high - low) / 2)} ")
        + plain(f"(90%: {target.range_text(low, high)})")
        for formula, middle, low, high in zip(
            formulas, value, screened.low, screened.high, strict=True
        )
    ]
    for inside, name, size in ((True, "Predicted", 15), (False, "Outside the data", 9)):
        own = np.flatnonzero(screened.outside != inside)
        cell = {"symbol": "hexagon", "size": size, "color": value[own], "coloraxis": "coloraxis"}
        add(shares[own], name, [hover[row] for row in own], cell)
    edge = {"color": "white", "width": 1.5}
    dot = {"size": 11, "symbol": "diamond", "color": y, "coloraxis": "coloraxis", "line": edge}
    add(known_shares, "Known", known_hover(model, rows), dot)
    add(
        now[None],
        "This one",
        [""],
        {"symbol": "star", "size": 18, "color": HIGHLIGHT, "line": edge},
    )
    return figure


def ranking_figure(
    target: Target, screened: Screen, rows: np.ndarray, names: list[str], best_known: float
) -> go.Figure:
    figure = new_figure(
        26 * len(rows) + 130, xaxis=target_axis(target, "Predicted "), dragmode=False
    )
    value, low, high = (
        target.shown(own[rows]) for own in (screened.forecast.value, screened.low, screened.high)
    )
    for outside, name, symbol in ((False, "Within", "circle"), (True, "Outside", "circle-open")):
        own = np.flatnonzero(screened.outside[rows] == outside)
        figure.add_scatter(
            x=value[own],
            y=own,
            error_x={"array": (high - value)[own], "arrayminus": (value - low)[own], "width": 0},
            mode="markers",
            marker={"color": ACCENT, "size": 10, "symbol": symbol},
            name=f"{name} the data",
            hoverinfo="x",
        )
    best, line = [target.shown(best_known).item()] * 2, {"color": GREY, "dash": "dash", "width": 1}
    figure.add_scatter(
        x=best, y=[-0.5, len(rows) - 0.5], mode="lines", line=line, name="Best known"
    )
    names = [
        name + " (known)" * screened.known[row].item()
        for name, row in zip(names, rows, strict=True)
    ]
    return figure.update_yaxes(autorange="reversed", **tick_names(names))


def pareto_figure(
    targets: tuple[Target, Target],
    values: tuple[np.ndarray, np.ndarray],
    front: np.ndarray,
    names: list[str],
) -> go.Figure:
    """`names` are those of the front. Of many other candidates, an even sample is drawn."""
    x, y = (target.shown(own) for target, own in zip(targets, values, strict=True))
    figure = new_figure(
        460,
        xaxis=target_axis(targets[0], "Predicted "),
        yaxis=target_axis(targets[1], "Predicted "),
        dragmode="zoom",
    )
    every = slice(None, None, -(-len(x) // _MAX_CANDIDATES))
    dots = {"color": GREY, "size": 4, "opacity": 0.4}
    figure.add_scatter(
        x=x[every], y=y[every], mode="markers", marker=dots, name="Candidates", hoverinfo="skip"
    )
    return figure.add_scatter(
        x=x[front],
        y=y[front],
        mode="lines+markers",
        marker={"color": ACCENT, "size": 9},
        line={"width": 1},
        name="Pareto front",
        hovertext=[plain(name) for name in names],
        hoverinfo="text+x+y",
    )
