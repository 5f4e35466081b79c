"""Which elements, and which pairs of elements, go with which group."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from matsim_core.common.words import percent
from matsim_core.figures.style import colour, new_figure
from matsim_core.similarity.groups import label_name


def element_share_figure(shares: pd.DataFrame) -> go.Figure:
    """Fig. 7. `shares` has a row for each element and a column for each label."""
    figure = new_figure(
        380, "Element", "Alloys that contain it (%)", dragmode=False, showlegend=True
    )
    for label in shares:
        figure.add_bar(
            x=shares.index,
            y=100 * shares[label],
            name=label_name(label),
            marker_color=colour(label),
            hovertemplate="%{y:.0f}% contain %{x}",
        )
    return figure


def pair_pie_figure(counts: np.ndarray, labels: list[int], elements: list[str]) -> go.Figure:
    """Fig. 8. `counts` is label × element × element; a pie on the diagonal is for one element."""
    size = len(elements)
    axis = {"tickvals": list(range(size)), "ticktext": elements, "showgrid": False}
    axis |= {"zeroline": False, "constrain": "domain", "automargin": True}
    figure = new_figure(
        max(380, 42 * size + 80),
        xaxis=axis | {"range": [-0.6, size - 0.4], "title": {"text": "Element"}},
        yaxis=axis | {"range": [size - 0.4, -0.6], "scaleanchor": "x"},
        dragmode=False,
        showlegend=True,
    )
    totals = counts.sum(axis=0)
    down, across = np.nonzero(np.tril(totals))
    shares = counts[:, down, across] / totals[down, across]
    ends = 2 * np.pi * np.cumsum(shares, axis=0)
    # All of a group's wedges are one trace: a hundred pie traces would draw slowly.
    for label, share, end in zip(labels, shares, ends, strict=True):
        own = share > 0
        angle = np.linspace(end[own] - 2 * np.pi * share[own], end[own], 32, axis=1)
        x, y = (
            np.c_[centre[own], centre[own, None] + 0.44 * rim, np.full(own.sum(), np.nan)].ravel()
            for centre, rim in ((across, np.sin(angle)), (down, -np.cos(angle)))
        )
        fill = {"fill": "toself", "fillcolor": colour(label), "mode": "none", "hoverinfo": "skip"}
        figure.add_scatter(
            x=x.astype(np.float32), y=y.astype(np.float32), name=label_name(label), **fill
        )
    hover = [
        f"<b>{' and '.join(dict.fromkeys([elements[j], elements[i]]))}</b>: {totals[i, j]:,} alloys"
        + "".join(
            f"<br>{label_name(label)}: {percent(share)}"
            for label, share in zip(labels, pie, strict=True)
            if share
        )
        for i, j, pie in zip(down, across, shares.T, strict=True)
    ]
    marker = {"size": 24, "opacity": 0}
    return figure.add_scatter(
        x=across,
        y=down,
        mode="markers",
        marker=marker,
        text=hover,
        hoverinfo="text",
        showlegend=False,
    )
