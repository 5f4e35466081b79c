"""The Clusters tab: the tree beside the patterns."""

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.records import digest
from matsim_core.common.sampling import evenly_spread
from matsim_core.common.words import counted, listed, number, percent
from matsim_core.figures import clusters as figures
from matsim_core.project.pattern_accounts import cluster_account, preparation_account
from matsim_core.ui import recording
from matsim_core.ui.cache import cached
from matsim_core.ui.loading import awaited
from matsim_core.ui.text import finding
from matsim_core.ui.widgets import chart
from matsim_core.ui.xrd import controls, stages
from matsim_core.ui.xrd.cluster_views import STABLE, Clusters, more_views, stacked
from matsim_core.ui.xrd.library import control
from matsim_core.ui.xrd.prepare import preparation
from matsim_core.ui.xrd.short_scans import comparable
from matsim_core.ui.xrd.stages import InUse
from matsim_core.xrd import clustering
from matsim_core.xrd.distances import property_distances, weighted
from matsim_core.xrd.samples import label_codes

_MAX_STACKED = 45


def view(data: InUse) -> None:
    data = comparable(data)
    series, series_key = data.prepared(preparation())
    if len(series.names) < 2:
        raise MatsimError(
            f"{quoted(series.names[0])} is the only pattern. Add more to cluster them."
        )
    with st.container(horizontal=True, gap="medium", vertical_alignment="top"):
        measure, band = controls.choose_measure(series, series_key)
        wanted = st.select_slider(
            "Cut into clusters",
            [0, *range(2, min(len(series.names), clustering.MAX_CLUSTERS) + 1)],
            format_func=lambda count: str(count or "Suggested"),
            help="Moves the dashed line. Suggested is the number of labels, or else the cut that "
            "separates the clusters best (silhouette).",
            **control("count"),
        )
        with st.popover("More"):
            method = st.selectbox(
                "Linkage", clustering.LINKAGES, 0, str.capitalize, **control("linkage")
            )
            label = controls.choose_column(
                "Known labels",
                "label",
                list(data.samples),
                "The clusters are scored against these.",
            )
            by = controls.choose_column(
                "Weight by a property",
                "weight",
                list(data.numbers),
                "Eq. 1 of the paper: multiplies each distance by the difference in, say, "
                "magnetization. It separates samples whose patterns are alike.",
            )
    plain = awaited("distances", stages.distances(series, series_key, measure, band), "Comparing")
    if plain is None:
        return
    weight = data.numbers[by].to_numpy() if by else None
    distances = plain if weight is None else weighted(plain, weight)
    key = digest(stages.distance_key(series, series_key, measure, band), weight)
    tree = cached(digest("tree", key, method), lambda: clustering.build_tree(distances, method))
    truth = label_codes(data.samples[label]) if label else None
    truth = truth if truth is not None and truth.max() > 0 else None
    count = wanted or (
        min(int(truth.max()) + 1, clustering.MAX_CLUSTERS)
        if truth is not None
        else cached(digest("count", key, method), lambda: clustering.suggest_count(distances, tree))
    )
    cut = tree.cut(count)
    stable = cached(
        digest("stable", key, method, count), lambda: clustering.stability(distances, cut, method)
    )
    members = figures.Members(data.ids, series.names, cut, data.selected)
    name = f"{measure} distance" + " × property weight" * (weight is not None)
    found = Clusters(
        data, series, series_key, band, name, distances, key, tree, members, stable, truth, weight
    )
    steps = preparation_account(preparation())
    recording.account(data.account + steps + cluster_account(measure, band, by, method, count))
    finding(_headline(found, method))
    _tree_and_patterns(found)
    more_views(found)


def _headline(found: Clusters, method: str) -> str:
    cut, weak = found.members.clusters, np.flatnonzero(found.stability < STABLE) + 1
    text = f"{counted(len(cut), 'pattern')} in {found.count} clusters"
    text += f"; unstable: {listed([str(k) for k in weak])}." if len(weak) else ", all stable."
    if found.truth is None:
        return text
    known = found.truth >= 0
    truth = found.truth[known]
    text += (
        f" {percent(clustering.success_rate(truth, cut[known]))} carry their cluster's main label"
    )
    text += f" (ARI {number(clustering.rand_index(truth, cut[known]), 2)})."
    if found.weight is not None:
        alone = clustering.build_tree(property_distances(found.weight), method).cut(found.count)
        text += (
            " The property alone gives ARI "
            f"{number(clustering.rand_index(truth, alone[known]), 2)}."
        )
    return text


def _tree_and_patterns(found: Clusters) -> None:
    order, selected = found.tree.order, found.members.selected
    height = int(np.clip(17 * len(order) + 80, 420, 620))
    left, right = st.columns([2, 3], gap="medium")
    with left:
        sizes = np.bincount(found.members.clusters)
        chart(
            figures.dendrogram_figure(found.tree, found.members, found.distance, height),
            "dendrogram",
            f"The cut leaves clusters of {listed([str(size) for size in sizes])}. "
            "Drag over leaves to see their patterns.",
            lambda: pd.DataFrame(
                found.tree.merges, columns=["First", "Second", "Distance", "Size"]
            ),
        )
    chosen = order[selected[order]] if selected.any() else order
    rows = chosen[evenly_spread(len(chosen), _MAX_STACKED)]
    sentence = f"{len(rows)} of {len(chosen):,} {'selected ' * bool(selected.any())}patterns, "
    with right:
        stacked(
            found,
            rows,
            "stacked",
            sentence + "in the tree's order and colours. Drag to zoom.",
            height,
        )
