"""The views under the tree, one to a tab."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.common.embedding import tsne
from matsim_core.common.errors import MatsimError
from matsim_core.common.records import digest
from matsim_core.common.steps import Steps
from matsim_core.common.words import counted, listed, number
from matsim_core.figures import clusters as figures
from matsim_core.figures.patterns import angle_title, stacked_figure, warping_figure
from matsim_core.figures.style import colour
from matsim_core.tables.frame import side_by_side
from matsim_core.ui import jobs, selection
from matsim_core.ui.loading import awaited, in_background
from matsim_core.ui.widgets import chart, csv_button, kept, lazy_tabs, row_table
from matsim_core.ui.xrd import controls
from matsim_core.ui.xrd.prepare import pattern_numbers
from matsim_core.ui.xrd.stages import InUse
from matsim_core.xrd import clustering
from matsim_core.xrd.alignment import Series
from matsim_core.xrd.distances import MEASURES, distance_steps, property_distances, weighted
from matsim_core.xrd.matching import warping

STABLE = 0.75


@dataclass(frozen=True)
class Clusters:
    data: InUse
    series: Series
    series_key: str
    band: float
    distance: str  # its name
    distances: np.ndarray
    key: str  # of the distances
    tree: clustering.Tree
    members: figures.Members
    stability: np.ndarray
    truth: np.ndarray | None  # label codes
    weight: np.ndarray | None

    @property
    def table(self) -> pd.DataFrame:
        numbers = pd.Series(self.members.clusters + 1, self.data.ids, name="Cluster")
        return side_by_side(self.data.names, numbers, self.data.samples)

    @property
    def count(self) -> int:
        return len(self.stability)


def more_views(found: Clusters) -> None:
    views = {
        "Table": lambda: _table(found),
        "Typical patterns": lambda: _typical(found),
        "Waterfall": lambda: _waterfall(found),
        "Distances": lambda: _heatmap(found),
        "Map": lambda: _map(found),
        "Ternary": lambda: _ternary(found),
        "Compare measures": lambda: _scores(found),
        "DTW alignment": lambda: _alignment(found),
    }
    lazy_tabs(views, "cluster view")


def stacked(found: Clusters, rows: np.ndarray, name: str, sentence: str, height: int) -> None:
    series, colours = found.series, [colour(k) for k in found.members.clusters[rows]]
    chart(
        stacked_figure(series, rows, colours, height),
        name,
        sentence,
        lambda: pattern_numbers(
            series.two_theta, series.intensities[rows], [series.names[i] for i in rows]
        ),
        on_select=None,
    )


def _table(found: Clusters) -> None:
    table = found.table
    csv_button("Download the clusters", "clusters", lambda: table)
    row_table(table, "clusters")


def _typical(found: Clusters) -> None:
    cut = found.members.clusters
    typical = clustering.typical_patterns(found.distances, cut)
    left, right = st.columns([2, 3], gap="medium")
    summary = {
        "Cluster": np.arange(found.count) + 1,
        "Patterns": np.bincount(cut),
        "Stability": found.stability.round(2),
        "Typical pattern": [found.series.names[row] for row in typical],
    }
    left.dataframe(pd.DataFrame(summary), hide_index=True)
    left.caption(
        "Stability says how well a cluster comes back when a fifth of the patterns is left out: "
        f"1 is always, and under {STABLE} counts as unstable."
    )
    with right:
        sentence = "Each cluster's typical pattern is the member that is closest to the others."
        stacked(found, typical, "typical", sentence, 420)


def _waterfall(found: Clusters) -> None:
    series, order = found.series, found.tree.order
    x = pd.Series(series.two_theta, name=angle_title(series))
    chart(
        figures.ordered_matrix_figure(
            series.intensities, found.members, order, "Intensity (prepared)", x
        ),
        "waterfall",
        f"All {len(order):,} patterns from above, in the tree's order. A bent line is a "
        "moving peak.",
        lambda: pattern_numbers(
            series.two_theta, series.intensities[order], [series.names[i] for i in order]
        ),
    )


def _heatmap(found: Clusters) -> None:
    order, cut, distances = found.tree.order, found.members.clusters, found.distances
    inside = (cut[:, None] == cut) & ~np.eye(len(cut), dtype=bool)
    sentence = (
        f"The distance averages {number(distances[cut[:, None] != cut].mean())} between clusters"
    )
    sentence += f" and {number(distances[inside].mean())} inside them." if inside.any() else "."
    names = [found.series.names[i] for i in order]
    chart(
        figures.ordered_matrix_figure(distances, found.members, order, found.distance),
        "distances",
        sentence,
        lambda: pd.DataFrame(distances[np.ix_(order, order)], names, names).reset_index(
            names="Pattern", allow_duplicates=True
        ),
    )


def _map(found: Clusters) -> None:
    if len(found.distances) < 5:
        raise MatsimError("A map needs at least five patterns. Add more.")
    scaled = found.distances / max(found.distances.max(), 1e-300)
    layout = in_background(
        "pattern map", digest("pattern map", found.key), lambda: tsne(scaled), kind=np.ndarray
    )
    if layout is not None:
        chart(
            figures.cluster_map_figure(layout, found.members),
            "pattern-map",
            f"Patterns at a small {found.distance} lie close. Sizes of islands and gaps "
            "mean nothing.",
            lambda: found.table.assign(**{"t-SNE 1": layout[:, 0], "t-SNE 2": layout[:, 1]}),
        )


def _ternary(found: Clusters) -> None:
    shares = found.data.numbers[controls.choose_composition(found.data)]
    if shares.shape[1] != 3:
        st.info(
            "A ternary map needs three composition columns. Add them under Samples, and "
            "pick them here."
        )
        return
    sentence = (
        f"{counted(len(shares.dropna()), 'pattern')} by composition (%), coloured by cluster."
    )
    chart(figures.ternary_figure(shares, found.members), "ternary", sentence, lambda: found.table)


def _scores(found: Clusters) -> None:
    if (truth := found.truth) is None:
        st.info("This needs known labels. Add a column under Samples, and pick it under More.")
        return

    def work(_: pd.DataFrame | None) -> Steps[pd.DataFrame]:
        matrices = {}
        for done, measure in enumerate(MEASURES):
            for share, matrix in distance_steps(found.series, measure, found.band):
                matrices[measure] = matrix
                yield 0.95 * (done + share) / len(MEASURES), None
        if found.weight is not None:
            matrices = {
                f"{name} × weight": weighted(m, found.weight) for name, m in matrices.items()
            }
            matrices["The property alone"] = property_distances(found.weight)
        rows = [
            clustering.rand_by_linkage(matrix, truth, found.count) for matrix in matrices.values()
        ]
        yield 1.0, pd.DataFrame(rows, list(matrices), clustering.LINKAGES)

    key = digest("scores", found.series_key, found.band, truth, found.weight, found.count)
    if (
        scores := awaited("scores", jobs.run("scores", key, work, scope=key, kind=pd.DataFrame))
    ) is None:
        return
    best = scores.max(axis=1).round(2)
    leaders = list(best.index[best == best.max()])
    sentence = (
        f"Adjusted Rand index (ARI) of {found.count} clusters: 1 matches the labels, 0 is chance. "
        f"The best, {best.max():.2f}, is reached by {listed(leaders)}. Picking a measure by its "
        "score flatters it."
    )
    numbers = scores.reset_index(names="Measure")
    chart(figures.score_table_figure(scores), "scores", sentence, lambda: numbers, on_select=None)


def _alignment(found: Clusters) -> None:
    series, x = found.series, found.series.two_theta
    chosen = np.flatnonzero(found.members.selected).tolist()
    start = chosen if len(chosen) == 2 else found.tree.order[[0, -1]].tolist()
    peak, ends = x[series.intensities[start[0]].argmax()], (float(x[0]), float(x[-1]))
    near = (max(peak - 150 * series.step, ends[0]), min(peak + 150 * series.step, ends[1]))
    with st.container(horizontal=True, gap="medium"):
        first, second = (
            controls.choose_pattern(word, f"{word} {selection.ids()[:3]}", found.data, row)
            for word, row in zip(("Upper", "Lower"), start, strict=True)
        )
        low, high = st.slider(
            "Range (°)",
            *ends,
            (float(near[0]), float(near[1])),
            **kept(f"range {found.series_key}"),
        )
    result = warping(series, (first, second), found.band, low, high)
    i, j = result.path.T
    height = result.intensities[0, i] - result.intensities[0].min() + 1e-12
    shift = np.average(result.two_theta[j] - result.two_theta[i], weights=height)
    names = [series.names[first], series.names[second]]
    chart(
        warping_figure(result, names, series),
        "alignment",
        f"In a band of ±{found.band:g}°, DTW moves the mean peak by {number(shift, 2)}°.",
        lambda: pd.DataFrame(
            {"Upper 2θ (°)": result.two_theta[i], "Lower 2θ (°)": result.two_theta[j]}
        ),
        on_select=None,
    )
