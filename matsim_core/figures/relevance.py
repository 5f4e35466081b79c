"""The tree of descriptors with their relevance (Dam et al., Fig. 2), and their correlations."""

import numpy as np
import plotly.graph_objects as go

from matsim_core.figures.style import (
    ACCENT,
    CONTRAST,
    GREY,
    colour,
    new_figure,
    plain,
    rings,
    tick_names,
)
from matsim_core.relevance.problem import Problem, correlations
from matsim_core.relevance.ranking import Scored
from matsim_core.relevance.search import Search
from matsim_core.relevance.subgroups import Node, Relevance, ranked_groups
from matsim_core.relevance.summary import r2_text, subset_text

_ROW_PIXELS, _LABEL_PIXELS = 20, 100
_NAME_LENGTH = 40


def _score(model: Scored | None) -> str:
    return "–" if model is None else "< −1" if model.score < -1 else r2_text(model.score)


def relevance_figure(
    search: Search,
    relevances: list[Relevance],
    cut: float,
    chosen: int | None = None,
    *,
    scale: float = 1.0,
) -> go.Figure:
    """Each node has a row of its own, so no labels can overlap. `customdata` is that row.

    `scale` enlarges the labels and their room.
    """
    nodes, problem = [own.node for own in relevances], search.problem
    row_of = {node.mask: row for row, node in enumerate(nodes)}
    groups = {own.node.mask: colour(rank) for rank, own in enumerate(ranked_groups(relevances))}
    figure = new_figure(
        round(scale * (max(_ROW_PIXELS * len(nodes), 190) + 110)),
        "Distance, 1 − |r|",
        dragmode=False,
    )
    branches: dict[str, list[tuple[float, float]]] = {}
    for node in nodes:
        if node.children:
            (x0, y0), (x1, y1) = ((nodes[row_of[c]].distance, row_of[c]) for c in node.children)
            fork = [(x0, y0), (node.distance, y0), (node.distance, y1), (x1, y1), (np.nan, np.nan)]
            branches.setdefault(groups.get(node.group, GREY), []).extend(fork)
    for fill, path in branches.items():
        x, y = zip(*path, strict=True)
        line = {"color": fill, "width": 1.5}
        figure.add_scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", showlegend=False)

    bound = "" if search.exhaustive else "≥ "
    figure.add_scatter(
        x=[node.distance for node in nodes],
        y=list(range(len(nodes))),
        customdata=list(range(len(nodes))),
        mode="markers+text",
        marker={
            "color": [groups.get(node.group, GREY) for node in nodes],
            "symbol": ["diamond" if node.is_group else "circle" for node in nodes],
            "size": [13 if node.is_group else 9 for node in nodes],
            "opacity": 1,
        },
        text=[
            f'<b><span style="color:{CONTRAST}">{plain(_score(own.strong))}</span></b>  '
            f'<span style="color:{ACCENT}">{plain(_score(own.weak))}</span> '
            for own in relevances
        ],
        textposition="middle left",
        textfont={"size": round(13 * scale), "color": GREY},
        cliponaxis=False,
        hovertext=[
            f"<b>{plain(subset_text(problem, own.node.mask))}</b><br>"
            + plain(
                f"Without: {bound}{_score(own.strong)}. For its group: {bound}{_score(own.weak)}"
            )
            for own in relevances
        ],
        hoverinfo="text",
        unselected={"marker": {"opacity": 1}, "textfont": {"color": GREY}},
        showlegend=False,
    )
    for name, fill in (
        ("Strong: best R² without it", CONTRAST),
        (
            "Weak: best R² with it, but no other of its group"
            + ("" if search.exhaustive else " (both are lower bounds)"),
            ACCENT,
        ),
    ):
        key = {"color": fill, "symbol": "square", "size": 10}
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=key, name=name)
    if chosen is not None:
        ring = rings(np.array([nodes[chosen].distance]), np.array([chosen]), showlegend=False)
        figure.add_trace(ring.update(marker_size=19, cliponaxis=False))
    # Pale and underneath, since it runs through labels.
    line = {"color": GREY, "width": 5}
    ends = {"x0": cut, "x1": cut, "y0": 0, "y1": 1, "yref": "paper"}
    figure.add_shape(type="line", **ends, line=line, opacity=0.3, layer="below")
    leaves = [row for row, node in enumerate(nodes) if not node.children]
    labels = [problem.named(nodes[row].mask)[0] for row in leaves]
    names, longest = tick_names(labels, _NAME_LENGTH), min(max(map(len, labels)), _NAME_LENGTH)
    return figure.update_layout(
        xaxis={"range": [-0.015, 1.02], "fixedrange": True, "showgrid": False, "side": "top"},
        yaxis=names
        | {"tickvals": leaves, "range": [len(nodes) - 0.3, -0.7], "fixedrange": True}
        | {"ticklabelstandoff": round(_LABEL_PIXELS * scale)},
        legend={
            "x": 0,
            "xref": "container",
            "y": 1 - 16 / figure.layout.height,
            "yref": "container",
            "yanchor": "top",
        }
        | {"itemclick": False, "itemdoubleclick": False},
        margin={
            "t": 84 * scale,
            "b": 10,
            "l": scale * (_LABEL_PIXELS + 12 + 6.6 * longest),
            "autoexpand": False,
        },
    )


def leaf_order(tree: list[Node]) -> list[int]:
    return [node.mask.bit_length() - 1 for node in tree if not node.children]


def correlation_figure(problem: Problem, tree: list[Node]) -> go.Figure:
    """In the tree's order, with a frame around each group."""
    order, labels = leaf_order(tree), problem.labels
    names = [labels[descriptor] for descriptor in order]
    r = correlations(problem.X.to_numpy(float))[np.ix_(order, order)]
    figure = new_figure(int(np.clip(26 * len(order) + 220, 380, 900)), dragmode="zoom")
    # Names as coordinates show on hover, and thin out by themselves. Spaces keep equal ones apart.
    cut = tick_names(names, 40)["ticktext"]
    cut = [name + " " * cut[:place].count(name) for place, name in enumerate(cut)]
    figure.add_heatmap(
        x=cut,
        y=cut,
        z=r.astype(np.float32),
        zmin=-1,
        zmax=1,
        colorscale="RdBu_r",
        colorbar={"title": {"text": "Pearson's r", "side": "right"}, "thickness": 12},
        texttemplate="%{z:.2f}" if len(order) <= 16 else None,
        hovertemplate="%{y}<br>%{x}<br>r = %{z:.3f}<extra></extra>",
    )
    sizes = [node.mask.bit_count() for node in tree if node.is_group]
    frames = [
        {"type": "rect", "x0": end - size, "x1": end, "y0": end - size, "y1": end}
        | {"line": {"color": "black", "width": 2}}
        for size, end in zip(sizes, np.cumsum(sizes) - 0.5, strict=True)
    ]
    axis = {"type": "category", "showgrid": False, "constrain": "domain"}
    return figure.update_layout(shapes=frames, xaxis=axis, yaxis=axis | {"autorange": "reversed"})
