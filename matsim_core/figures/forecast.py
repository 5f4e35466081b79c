"""One alloy's forecast: what it may give, and where it lies among the known ones."""

import numpy as np
import plotly.graph_objects as go

from matsim_core.common.digits import spread_digits
from matsim_core.common.forecast import Forecast
from matsim_core.common.words import number
from matsim_core.figures.scatter import empty_map
from matsim_core.figures.style import (
    ACCENT,
    GREY,
    HIGHLIGHT,
    MAX_VECTOR_POINTS,
    colour,
    group_marker,
    new_figure,
    plain,
    points,
    rings,
    translucent,
)
from matsim_core.whatif.summary import Model, Target, competitors, mechanism_name

_BINS = 160


def expert_colour(model: Model, expert: int) -> str:
    mechanisms = model.predictor.mechanisms
    return colour(mechanisms[expert]) if len(mechanisms) > 1 else ACCENT


def target_axis(target: Target, prefix: str = "") -> dict:
    title = {"text": plain(prefix + target.label)}
    logarithmic = {"type": "log", "dtick": "D2"} if target.logarithm else {}
    return {"title": title, "zeroline": False, "automargin": True} | logarithmic


def known_hover(model: Model, rows: np.ndarray) -> list[str]:
    names, y = model.names.to_numpy(), model.target.shown(model.predictor.training.y)
    unit, digits = plain(model.target.unit or ""), spread_digits(y)
    return [f"<b>{plain(names[row])}</b><br>{number(y[row], digits)} {unit}" for row in rows]


def outcome_bins(model: Model, forecast: Forecast) -> tuple[np.ndarray, np.ndarray]:
    """The middles of equal bins over the known range, and each expert's probability in them."""
    y, (low, high) = model.predictor.training.y, forecast.interval()
    first, last = min(y.min(), low[0]), max(y.max(), high[0])
    margin = 0.06 * (last - first)
    edges = np.linspace(max(first - margin, forecast.floor), last + margin, _BINS + 1)
    experts = range(forecast.weights.shape[1])
    below = np.array([forecast.only(k).below(edges) * forecast.weights[0, k] for k in experts])
    # What would fall under the floor lies on it. That is an outcome only if a known row has it.
    below[:, 0] *= edges[0] > forecast.floor or y.min() > forecast.floor
    return (edges[1:] + edges[:-1]) / 2, np.diff(below)


def outcome_figure(model: Model, forecast: Forecast, others: dict[str, float]) -> go.Figure:
    """Each curve's height is its mechanism's probability, so that a narrow one hides no other."""
    target, (middles, chances) = model.target, outcome_bins(model, forecast)
    figure = new_figure(
        210,
        xaxis=target_axis(target) | {"fixedrange": True},
        yaxis={"visible": False, "range": [-0.16, 1.08], "fixedrange": True},
        dragmode=False,
    )
    x = target.shown(middles)
    for expert, (own, weight) in enumerate(zip(chances, forecast.weights[0], strict=True)):
        fill = expert_colour(model, expert)
        figure.add_scatter(
            x=x,
            y=own / max(own.max(), 1e-300) * weight / forecast.weights.max(),
            fill="tozeroy",
            fillcolor=translucent(fill, 0.3),
            line={"color": fill, "width": 1.5},
            hoverinfo="skip",
            name=f"{mechanism_name(model.predictor, expert)}: {weight:.0%}",
            showlegend=len(chances) > 1,
        )
    low, high = forecast.interval()
    figure.add_scatter(
        x=target.shown(np.r_[low, forecast.value, high]),
        y=[-0.08] * 3,
        mode="lines+markers",
        line={"color": GREY, "width": 3},
        marker={
            "size": [0, 11 * (len(competitors(forecast)) == 1), 0],
            "color": HIGHLIGHT,
            "opacity": 1,
            "line": {"width": 0},
        },
        name="90% interval",
        hoverinfo="x",
    )
    for (name, value), symbol in zip(others.items(), ("x", "diamond"), strict=False):
        if middles[0] - np.ptp(middles) < value < middles[-1] + np.ptp(middles):
            marker = {"symbol": symbol, "size": 10, "color": GREY}
            at = target.shown(np.array([value]))
            figure.add_scatter(
                x=at, y=[0.08], mode="markers", marker=marker, name=name, hoverinfo="x"
            )
    return figure


def known_map(model: Model) -> go.Figure:
    predictor = model.predictor
    assert predictor.map
    figure, (x, y) = empty_map(330, predictor.map.regions), predictor.map.points.T
    figure.data[0].showlegend = False
    for expert in np.unique(predictor.expert_of):
        rows = np.flatnonzero(predictor.expert_of == expert)
        marker = group_marker(predictor.mechanisms[expert]) if expert >= 0 else {"color": GREY}
        if len(predictor.experts) == 1:
            marker = {"color": ACCENT}
        figure.add_trace(
            points(
                x[rows],
                y[rows],
                model.names.index.to_numpy()[rows],
                known_hover(model, rows),
                marker | {"size": 5, "opacity": 0.55},
                many=len(x) > MAX_VECTOR_POINTS,
                name=mechanism_name(predictor, expert) if len(predictor.experts) > 1 else "Known",
            )
        )
    return figure


def with_places(
    figure: go.Figure, model: Model, forecast: Forecast, places: np.ndarray, selected: np.ndarray
) -> go.Figure:
    """A star for each mechanism that the alloy may follow."""
    assert model.predictor.map
    x, y = places[competitors(forecast)].T
    star = {
        "symbol": "star",
        "size": 20,
        "color": HIGHLIGHT,
        "line": {"color": "white", "width": 1},
    }
    figure.add_trace(rings(*model.predictor.map.points[selected].T))
    return figure.add_scatter(
        x=x, y=y, mode="markers", marker=star, name="This one", hoverinfo="name"
    )
