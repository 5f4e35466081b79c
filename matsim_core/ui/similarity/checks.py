"""The paper's checks on the groups, one to a tab. Only the open tab computes."""

from collections.abc import Callable
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.alloys.dataset import Dataset
from matsim_core.alloys.roles import is_label
from matsim_core.common.folds import Parity
from matsim_core.common.records import digest
from matsim_core.common.words import listed, number, percent, quantity
from matsim_core.figures.elements import element_share_figure, pair_pie_figure
from matsim_core.figures.parity import hold_out_figure, parity_grid_figure
from matsim_core.figures.scatter import group_scatter
from matsim_core.similarity import summary
from matsim_core.similarity.checks import (
    FOLDS,
    ElementHoldOut,
    ParityGrid,
    hold_out_element,
    parity_grid,
)
from matsim_core.similarity.groups import Grouping, label_name
from matsim_core.tables.frame import side_by_side
from matsim_core.ui import selection
from matsim_core.ui.loading import in_background
from matsim_core.ui.similarity import groups
from matsim_core.ui.similarity.controls import choose_shade
from matsim_core.ui.widgets import chart, kept, lazy_tabs

_MAX_PIE_ELEMENTS = 20


def tabs(dataset: Dataset, data_key: str, grouping: Grouping) -> None:
    views: dict[str, Callable[[], None]] = {
        "Table": lambda: groups.table(dataset, grouping),
        "Do the groups differ?": lambda: _parity_grid(dataset, data_key, grouping),
        "Trends": lambda: _trends(dataset, data_key, grouping),
        "Two properties": lambda: _two_properties(dataset, data_key, grouping),
    }
    if dataset.has_composition:
        views["Elements"] = lambda: _element_shares(dataset, grouping)
        views["Element pairs"] = lambda: _element_pairs(dataset, grouping)
        views["Hold out an element"] = lambda: _hold_out(dataset, data_key)
    lazy_tabs(views, "check")


def _parity_rows(dataset: Dataset, parities: dict[str, Parity]) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame(
            {
                "Panel": panel,
                "Name": np.array(dataset.names)[parity.rows],
                f"Observed {dataset.label}": parity.observed,
                f"Predicted {dataset.label}": parity.predicted,
            }
        )
        for panel, parity in parities.items()
    )


def _parity_grid(dataset: Dataset, data_key: str, grouping: Grouping) -> None:
    key = digest("parity grid", data_key, grouping.labels)
    grid = in_background(
        "parity grid", key, lambda: parity_grid(dataset, grouping), scope=data_key, kind=ParityGrid
    )
    if grid is None:
        return
    real = [i for i, label in enumerate(grid.labels) if label >= 0]
    own = [grid.cells[i][i].mae for i in real]
    foreign = [grid.cells[i][j].mae for i in real for j in real if i != j]
    sentence = ""
    if own:
        sentence = (
            f"A group's own model misses it by {quantity(fmean(own), dataset.unit)} on average"
        )
        sentence += (
            f", another's by {quantity(fmean(foreign), dataset.unit)}. " if foreign else ". "
        )
    sentence += (
        f"All predictions are {FOLDS}-fold cross-validated, but the groups were chosen by looking "
        "at the target: a new sample's error would be larger."
    )
    panels = {
        f"{label_name(tested)} by the model of {label_name(trained)}": cell
        for trained, row in zip(grid.labels, grid.cells, strict=True)
        for tested, cell in zip(grid.labels, row, strict=True)
    }
    figure = parity_grid_figure(dataset, grid, selected=selection.flags(dataset.ids))
    chart(figure, "parity-grid", sentence, lambda: _parity_rows(dataset, panels))


def _scatter(
    dataset: Dataset, grouping: Grouping, x: pd.Series, y: pd.Series, name: str, **look: Any
) -> None:
    if not (x.notna() & y.notna()).any():
        st.info("No row has both values. Choose other columns.")
        return
    by_group = summary.group_correlations(x, y, grouping)
    parts = [f"{number(r, 2)} in {label_name(label)}" for label, r in by_group.items()]
    sentence = f"Pearson's r is {listed(parts)}." if parts else "No group varies in both."
    figure = group_scatter(dataset, grouping, x, y, selected=selection.flags(dataset.ids), **look)
    names = summary.group_table(dataset, grouping)[["Name", "Group"]]
    chart(figure, name, sentence, lambda: pd.concat([names, x, y], axis=1))


def _target(dataset: Dataset) -> pd.Series:
    return pd.Series(dataset.y, dataset.ids, name=dataset.label)


def _trends(dataset: Dataset, data_key: str, grouping: Grouping) -> None:
    variables = summary.plot_variables(dataset)
    index = list(variables).index(summary.telling_variable(dataset, grouping))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Target against", list(variables), index, width=420, **kept(f"trend {data_key}")
        )
        shade = choose_shade(dataset, "trend")
    _scatter(dataset, grouping, variables[name], _target(dataset), "trend", shade=shade)


def _two_properties(dataset: Dataset, data_key: str, grouping: Grouping) -> None:
    measured = dataset.others.select_dtypes("number").dropna(axis=1, how="all")
    measured = measured[[name for name in measured if not is_label(measured[name])]]
    columns = side_by_side(_target(dataset), measured, summary.plot_variables(dataset))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        across = st.selectbox("Across", list(columns), 1, width=250, **kept(f"across {data_key}"))
        up = st.selectbox("Up", list(columns), 0, width=250, **kept(f"up {data_key}"))
        shade = choose_shade(dataset, "two properties")
        hide_zeros = st.toggle(
            "Hide zeros", help="Leaves out rows where either value is 0.", **kept("hide zeros")
        )
    x, y = (columns[name].mask(hide_zeros & (columns[name] == 0)) for name in (across, up))
    _scatter(dataset, grouping, x, y, "two-properties", shade=shade, marginals=True)


def _element_shares(dataset: Dataset, grouping: Grouping) -> None:
    shares = summary.element_shares(dataset, grouping)
    parts = [
        f"{shares[label].idxmax()} in {label_name(label)} ({percent(shares[label].max())})"
        for label in shares
    ]
    chart(
        element_share_figure(shares),
        "element-shares",
        f"The most common element is {listed(parts)}.",
        lambda: shares.rename(columns=label_name).rename_axis("Element").reset_index(),
        on_select=None,
    )


def _element_pairs(dataset: Dataset, grouping: Grouping) -> None:
    elements = summary.common_elements(dataset, _MAX_PIE_ELEMENTS)
    counts, labels = summary.pair_counts(dataset, grouping, elements), grouping.categories
    down, across = np.nonzero(np.tril(counts.sum(axis=0)))
    pairs = {"Element": np.array(elements)[across], "With": np.array(elements)[down]}
    numbers = pd.DataFrame(
        pairs | dict(zip(map(label_name, labels), counts[:, down, across], strict=True))
    )
    sizes = counts[:, down, across].sum(axis=0)
    decisive = (counts[:, down, across].max(axis=0) >= 0.9 * sizes).mean()
    sentence = (
        f"Each pie splits the alloys that hold both elements by group; in {percent(decisive)} of "
        f"them, one group has nine in ten. "
        f"A pie stands for {sizes.min():,} to {sizes.max():,} alloys."
    )
    if len(elements) < dataset.fractions.shape[1]:
        sentence += f" These are the {len(elements)} most common elements."
    figure = pair_pie_figure(counts, labels, elements)
    chart(figure, "element-pairs", sentence, lambda: numbers, on_select=None)


def _hold_out(dataset: Dataset, data_key: str) -> None:
    share = (dataset.fractions > 0).mean().sort_index()
    elements = list(share.index[share < 1])
    if not elements:
        st.info("Every alloy holds the same elements, so none can be held out.")
        return
    index = int((share[elements] - 0.3).abs().argmin())
    element = st.selectbox("Element", elements, index, width=200, **kept(f"hold out {data_key}"))
    key = digest("hold out", data_key, element)
    result = in_background(
        "hold out", key, lambda: hold_out_element(dataset, element), kind=ElementHoldOut
    )
    if result is None:
        return
    unseen, seen = (quantity(parity.mae, dataset.unit) for parity in (result.unseen, result.seen))
    sentence = (
        f"A Gaussian process that has never seen {element} misses its alloys by {unseen} on "
        f"average; with other {element} alloys to learn from, by {seen}. A large gap means that "
        f"{element} brings behaviour of its own. Both are {FOLDS}-fold cross-validated."
    )
    panels = {
        f"Without {element}": result.others,
        f"With {element}, never seen": result.unseen,
        f"With {element}, others seen": result.seen,
    }
    figure = hold_out_figure(dataset, result, selected=selection.flags(dataset.ids))
    chart(figure, "hold-out", sentence, lambda: _parity_rows(dataset, panels))
