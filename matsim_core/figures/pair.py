"""The evidence on one pair."""

import plotly.graph_objects as go

from matsim_core.figures.style import ACCENT, CONTRAST, GREY, new_figure
from matsim_core.similarity.summary import PairEvidence


def pair_figure(evidence: PairEvidence) -> go.Figure:
    figure = new_figure(150, "Combined mass", barmode="stack", dragmode=False)
    figure.update_layout(xaxis_range=[0, 1], yaxis_visible=False, legend_traceorder="normal")
    for name, mass, fill in (
        ("Similar", evidence.similar, ACCENT),
        ("Unknown", max(1 - evidence.similar - evidence.dissimilar, 0), GREY),
        ("Dissimilar", evidence.dissimilar, CONTRAST),
    ):
        bar = {"orientation": "h", "marker_color": fill, "hoverinfo": "name"}
        figure.add_bar(x=[mass], y=[0], name=f"{name} {mass:.2f}", **bar)
    return figure
