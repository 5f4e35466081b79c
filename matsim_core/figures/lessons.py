"""The lessons' figures."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from matsim_core.examples.lessons import DRAWS, MARKED
from matsim_core.figures.style import (
    ACCENT,
    CONTRAST,
    GREY,
    HIGHLIGHT,
    colour,
    new_figure,
    set_margins,
    translucent,
)
from matsim_core.similarity.sources import Sources


def for_a_lecture(figure: go.Figure) -> go.Figure:
    """With type that the back row can read."""
    font = {"size": 17}
    for name in [name for name in figure.layout if "axis" in name and name[0] in "xy"]:
        figure.layout[name].update(tickfont=font, title_font=font)
    figure.layout.legend.font = font
    return figure


def draw_figure(x: np.ndarray, draw: Sources, evidence: pd.DataFrame) -> go.Figure:
    """One draw of eRSM, beside the evidence so far (Fig. 1 of Ha et al.)."""
    figure = new_figure(
        440, "Descriptor", "Target", dragmode=False, margin=set_margins(top=52) | {"b": 60}
    )
    for number, row in enumerate(np.argsort(draw.prediction[:, 0])):
        curve, half, fill = draw.prediction[row], 3 * draw.mean_sigma[row], colour(number)
        band = {"x": np.r_[x, x[::-1]], "y": np.r_[curve - half, curve[::-1] + half]}
        quiet = {"showlegend": False, "hoverinfo": "skip"}
        figure.add_scatter(
            **band, fill="toself", fillcolor=translucent(fill, 0.2), mode="none", **quiet
        )
        figure.add_scatter(x=x, y=curve, mode="lines", line_color=fill, **quiet)
    judged = draw.held_out[0]
    for rows, name, symbol in ((~judged, "Fitted", "circle"), (judged, "Judged", "circle-open")):
        marker = {"symbol": symbol, "color": GREY, "size": 8}
        figure.add_scatter(x=x[rows], y=draw.y[rows], mode="markers", marker=marker, name=name)
    marked = list(MARKED.values())
    figure.add_scatter(
        x=x[marked],
        y=draw.y[marked],
        mode="markers+text",
        marker={"symbol": "circle-open", "size": 16, "color": HIGHLIGHT, "line_width": 2},
        text=list(MARKED),
        textposition="top center",
        textfont={"size": 20, "color": HIGHLIGHT},
        showlegend=False,
    )
    for (name, masses), fill in zip(evidence.items(), (ACCENT, CONTRAST), strict=True):
        line = {"color": fill, "shape": "hv", "width": 3}
        figure.add_scatter(y=masses, xaxis="x2", yaxis="y2", mode="lines", line=line, name=name)
    return figure.update_layout(
        xaxis_domain=[0, 0.57],
        yaxis_range=[draw.y.min() - 0.3, draw.y.max() + 0.3],
        xaxis2={"domain": [0.7, 1], "range": [0, DRAWS], "title": "Draws", "anchor": "y2"},
        yaxis2={"range": [0, 1.08], "title": "Belief", "anchor": "x2"},
    )
