"""Pictures of a table as it was read."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from matsim_core.alloys.dataset import Dataset
from matsim_core.alloys.elements import element_table
from matsim_core.common.digits import spread_digits
from matsim_core.figures.style import ACCENT, GREY, HIGHLIGHT, new_figure


def target_histogram(dataset: Dataset, selected: np.ndarray) -> go.Figure:
    figure = new_figure(250, dataset.label, "Rows", barmode="overlay", bargap=0.05, dragmode=False)
    edges = np.histogram_bin_edges(dataset.y, int(np.clip(np.sqrt(len(dataset.y)) * 1.5, 5, 50)))
    form = f".{spread_digits(dataset.y)}~g"
    ends = f"%{{customdata[0]:{form}}} to %{{customdata[1]:{form}}}"
    for name, y, fill in (("All", dataset.y, ACCENT), ("Selected", dataset.y[selected], HIGHLIGHT)):
        figure.add_bar(
            x=(edges[:-1] + edges[1:]) / 2,
            y=np.histogram(y, edges)[0],
            name=name,
            marker_color=fill,
            customdata=np.c_[edges[:-1], edges[1:]],
            hovertemplate="%{y:,} rows from " + ends,
            showlegend=bool(selected.any()),
        )
    return figure


def periodic_table(counts: pd.Series) -> go.Figure:
    """`counts` holds the number of alloys with each element, by symbol."""
    table = element_table()
    number, period = table["atomic number"].to_numpy(), table["period"].to_numpy()
    # The f-block goes in two rows of its own, under the rest.
    offset = number - np.where(period == 6, 57, 89)
    f_block = (period >= 6) & (offset >= 0) & (offset < 15)
    column = np.where(f_block, offset + 3, table["group"]).astype(int) - 1
    row = np.where(f_block, period + 2, period).astype(int) - 1
    count = counts.reindex(table.index, fill_value=0).to_numpy()
    used = count > 0
    shade = np.full((9, 18), np.nan)
    shade[row, column] = np.where(used, 0.3 + 0.7 * np.sqrt(count / count.max()), 0)
    hover = np.full((9, 18), "", object)
    hover[row, column] = [f"{name}: in {n:,}" for name, n in zip(table["name"], count, strict=True)]

    hidden = {"visible": False, "fixedrange": True}
    figure = new_figure(260, xaxis=hidden, yaxis=hidden | {"autorange": "reversed"}, dragmode=False)
    figure.update_layout(margin={"t": 5, "b": 0, "l": 0, "r": 0}, showlegend=False)
    faint = "rgba(138,143,152,0.13)"
    figure.add_heatmap(
        z=shade,
        text=hover,
        hoverinfo="text",
        hoverongaps=False,
        colorscale=[(0, faint), (0.29, faint), (0.3, "#BFE0F5"), (1, "#3D9BD8")],
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    font = {"color": np.where(used, "#0B1F2E", GREY).tolist(), "size": 11}
    figure.add_scatter(
        x=column, y=row, text=table.index, mode="text", textfont=font, hoverinfo="skip"
    )
    return figure
