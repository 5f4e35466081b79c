"""Figures of many subsets' scores."""

import numpy as np
import plotly.graph_objects as go

from matsim_core.figures.style import ACCENT, CONTRAST, new_figure, plain, rings, tick_names
from matsim_core.relevance.masks import flags, pack
from matsim_core.relevance.problem import Problem
from matsim_core.relevance.ranking import Scored
from matsim_core.relevance.search import Search
from matsim_core.relevance.summary import r2_text, subset_text

_MOST_INDICATED = 30


def score_label(search: Search) -> str:
    return "Leave-one-out R²" + ("" if search.exhaustive else " (lower bound)")


def _hover(problem: Problem, models: list[Scored]) -> list[str]:
    return [
        f"<b>R² {r2_text(model.score)}</b><br>{plain(subset_text(problem, model.mask, 6))}"
        for model in models
    ]


def trade_off_figure(
    search: Search, models: list[Scored], x: list[float], name: str, chosen: Scored | None
) -> go.Figure:
    """The best score against size or cost. `customdata` is each model's size."""
    figure = new_figure(400, name, score_label(search), dragmode=False)
    y = np.array([model.score for model in models])
    figure.add_scatter(
        x=x,
        y=y,
        mode="lines+markers",
        line={"color": ACCENT},
        marker={"size": 9},
        unselected={"marker": {"opacity": 1}},
        customdata=[model.mask.bit_count() for model in models],
        hovertext=_hover(search.problem, models),
        hoverinfo="text",
        showlegend=False,
    )
    if all(float(value).is_integer() for value in x) and max(x) <= 12:
        figure.update_xaxes(dtick=1)
    own = np.array([model == chosen for model in models])
    return figure.add_trace(
        rings(np.array(x)[own], y[own], showlegend=False).update(marker_size=17)
    )


def density_figure(search: Search) -> go.Figure:
    counts, edges = search.stored.density
    figure = new_figure(400, "Leave-one-out R²", "Subsets", dragmode="zoom", bargap=0)
    return figure.add_bar(
        x=(edges[1:] + edges[:-1]) / 2,
        y=counts,
        marker_color=ACCENT,
        hovertemplate="%{y:,} near %{x:.3f}<extra></extra>",
    )


def indicator_figure(problem: Problem, models: list[Scored]) -> go.Figure:
    """Which descriptors the top models hold, the most often used first."""
    used = flags(pack((model.mask for model in models), problem.count), problem.count)
    order = np.argsort(-used.sum(axis=0), kind="stable")[:_MOST_INDICATED]
    height = max(400, 18 * len(order) + 220)
    figure = new_figure(height, "Rank of the model", dragmode=False, showlegend=False)
    ranks, labels = np.arange(1, len(models) + 1), problem.labels
    figure.add_heatmap(
        x=ranks,
        z=used[:, order].T.astype(np.uint8),
        zmin=0,
        zmax=1,
        colorscale=[[0, "rgba(138,143,152,0.15)"], [1, ACCENT]],
        showscale=False,
        xgap=1,
        ygap=2,
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=ranks,
        y=[model.score for model in models],
        yaxis="y2",
        mode="lines+markers",
        marker={"size": 4, "color": CONTRAST},
        hovertext=_hover(problem, models),
        hoverinfo="text",
    )
    split = 1 - 110 / height
    names = tick_names([labels[descriptor] for descriptor in order], 34)
    return figure.update_layout(
        xaxis={"range": [0.5, len(models) + 0.5]},
        yaxis=names | {"autorange": "reversed", "domain": [0, split - 0.02]},
        yaxis2={"domain": [split, 1], "title": {"text": "R²", "standoff": 18}, "nticks": 4},
    )
