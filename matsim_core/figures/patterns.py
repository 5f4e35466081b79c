"""Powder patterns as lines: stacked, overlaid and warped."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from matsim_core.figures.style import ACCENT, CONTRAST, GREY, new_figure, plain, set_margins
from matsim_core.xrd.alignment import Series
from matsim_core.xrd.matching import Warping
from matsim_core.xrd.pattern import Pattern
from matsim_core.xrd.ranges import gaps

_MAX_POINTS = 150_000
_MAX_TIES = 250


def angle_title(source: Series | Pattern | None) -> str:
    """A wavelength that no file states must not read as that of the measurement."""
    if source is None or not source.wavelength:
        return "2θ (°)"
    if source.nominal_wavelength:
        return f"Equivalent 2θ (°): d or q converted as if λ were {source.wavelength:.5g} Å"
    return f"2θ (°) at λ = {source.wavelength:.5g} Å"


def _line(
    x: np.ndarray, y: np.ndarray, name: str, fill: str, lines: int = 3, **trace: Any
) -> go.Scatter:
    """Long lines are thinned to each stretch's lowest and highest point, so no peak is lost."""
    size = 2 * len(x) * lines // _MAX_POINTS
    if size > 2:
        starts = np.arange(0, len(x) - size + 1, size)
        stretches = y[: len(starts) * size].reshape(-1, size)
        ends = np.sort([stretches.argmin(axis=1), stretches.argmax(axis=1)], axis=0)
        keep = (starts + ends).T.ravel()
        x, y = x[keep], y[keep]
    # The browser's time goes with the size of a figure's text, so an even grid is only named.
    even = np.allclose(x, np.linspace(x[0], x[-1], len(x)), rtol=0, atol=1e-6)
    angles = {"x0": x[0], "dx": np.ptp(x) / (len(x) - 1)} if even else {"x": x.astype(np.float32)}
    return go.Scatter(
        **angles,
        y=y.astype(np.float32) if y.dtype.kind == "f" else y,
        mode="lines",
        line={"color": fill, "width": 1.2},
        name=plain(name),
        hovertemplate=f"{plain(name)}<br>%{{x:.3f}}°<extra></extra>",
        **trace,
    )


def stacked_figure(
    series: Series, rows: np.ndarray, colours: Sequence[str], height: int
) -> go.Figure:
    """The first of `rows` is at the top."""
    figure = new_figure(
        height,
        angle_title(series),
        "Intensity (offset)",
        dragmode="zoom",
        showlegend=False,
        margin=set_margins(left=36),
    )
    heights = series.intensities[rows]
    gap = max(0.12, 2 / len(rows)) * 0.55 * np.ptp(heights, axis=1).max()
    heights = heights - gap * np.arange(len(rows))[:, None]
    # The axis has no scale, so 16 bits will do.
    levels = np.interp(heights, [heights.min(), heights.max()], [0, 2**16 - 1]).astype(np.uint16)
    figure.add_traces(
        [
            _line(series.two_theta, y, series.names[row], fill, len(rows))
            for row, y, fill in zip(rows, levels, colours, strict=True)
        ]
    )
    return figure.update_yaxes(showticklabels=False, showgrid=False)


def file_figure(
    curves: Sequence[tuple[np.ndarray, np.ndarray]], axis: str, height: int
) -> go.Figure:
    """A file's first scans, on its own axis."""
    figure = new_figure(height, axis, dragmode="zoom", showlegend=False)
    figure.update_layout(margin=set_margins(left=44, top=6) | {"b": 42})
    for (x, y), fill in zip(curves, (ACCENT, CONTRAST, GREY), strict=False):
        # The line breaks off where nothing was measured.
        starts = np.flatnonzero(np.isin(x, [start for start, _ in gaps(Pattern("", x, y))]))
        starts += 1 if x[0] < x[-1] else 0
        broken = np.insert(x, starts, x[starts - 1]), np.insert(y, starts, np.nan)
        figure.add_trace(_line(*broken, "", fill, lines=100))
    return figure.update_traces(hovertemplate="%{x:.5g}, %{y:.5g}<extra></extra>")


def before_after_figure(raw: Series, prepared: Series, row: int) -> go.Figure:
    figure = new_figure(460, angle_title(raw), "After", dragmode="zoom")
    figure.update_layout(yaxis_domain=[0, 0.47], yaxis2={"domain": [0.53, 1], "title": "Before"})
    before = _line(raw.two_theta, raw.intensities[row], "As read", GREY, yaxis="y2")
    return figure.add_traces(
        [before, _line(prepared.two_theta, prepared.intensities[row], "Prepared", ACCENT)]
    )


def overlay_figure(
    x: np.ndarray, pair: np.ndarray, names: Sequence[str], source: Series | Pattern
) -> go.Figure:
    """Two patterns over one another, and their difference under them."""
    figure = new_figure(420, angle_title(source), "Intensity (scaled)", dragmode="zoom")
    difference = pair[0] - pair[1]
    below = pair.min() - difference.max() - 0.05 * np.ptp(pair)
    return figure.add_traces(
        [
            _line(x, pair[0], names[0], ACCENT),
            _line(x, pair[1], names[1], CONTRAST),
            _line(x, difference + below, "Difference (offset)", GREY),
        ]
    )


def warping_figure(warping: Warping, names: Sequence[str], source: Series | None) -> go.Figure:
    """Thin lines tie the points that DTW has matched."""
    figure = new_figure(440, angle_title(source), "Intensity (offset)", dragmode="zoom")
    x, (upper, lower) = warping.two_theta, warping.intensities
    upper = upper + 1.1 * np.ptp(warping.intensities)
    i, j = warping.path[:: 1 + len(warping.path) // _MAX_TIES].T
    gap = np.full(len(i), np.nan)
    ties = {"x": np.c_[x[i], x[j], gap].ravel(), "y": np.c_[upper[i], lower[j], gap].ravel()}
    line = {"color": GREY, "width": 0.5}
    figure.add_scatter(**ties, mode="lines", line=line, hoverinfo="skip", name="Matched points")
    figure.add_traces([_line(x, upper, names[0], ACCENT), _line(x, lower, names[1], CONTRAST)])
    return figure.update_yaxes(showticklabels=False, showgrid=False)
