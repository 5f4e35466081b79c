"""The four lessons. Each fits one screen of a projector."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from matsim_core.common.records import digest
from matsim_core.common.words import counted
from matsim_core.examples import lessons
from matsim_core.figures.equations import generation_figure
from matsim_core.figures.lessons import draw_figure, for_a_lecture
from matsim_core.figures.patterns import warping_figure
from matsim_core.figures.relevance import relevance_figure
from matsim_core.hde.export import to_latex
from matsim_core.relevance.ranking import Question
from matsim_core.relevance.subgroups import DEFAULT_CUT, descriptor_tree, subgroup_relevance
from matsim_core.relevance.summary import r2_text, relevance_table
from matsim_core.ui.cache import cached
from matsim_core.ui.frame import link
from matsim_core.ui.widgets import chart, kept
from matsim_core.xrd.distances import DTW, pattern_distances
from matsim_core.xrd.matching import warping

_BAND = 0.5


def _lay_out(idea: str, question: str, answer: str, page: str) -> tuple[Any, Any]:
    """Places for the controls and for the picture."""
    st.markdown(idea)
    left, picture = st.columns([2, 5], gap="medium")
    with left:
        controls = st.container(gap="xsmall")
        st.markdown(f"**Try it:** {question}")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.popover("Answer").markdown(answer, width=420)
            link(page, f"Go to **{page}**")
    return controls, picture


def _show(picture: Any, figure: go.Figure, name: str, sentence: str, numbers: pd.DataFrame) -> None:
    with picture:
        chart(for_a_lecture(figure), name, sentence, numbers.copy, on_select=None)


def _numbers(controls: Any, values: dict[str, str]) -> None:
    row = controls.container(horizontal=True)
    for label, value in values.items():
        row.metric(label, value, width="content")


def similarity() -> None:
    controls, picture = _lay_out(
        "The points come from two hidden curves. Each **draw** fits some of them, and judges the "
        "others: two in one band are similar; one in and one out, dissimilar.",
        "raise the sampling ratio to 0.9. Why does belief grow more slowly?",
        "A draw may not judge a point that it was fitted to. At 0.9, only one draw in a hundred "
        "leaves both points of a pair out.",
        "Similarity",
    )
    draw = controls.slider("Draw", 1, lessons.DRAWS, 12, **kept("lesson draw"))
    alpha = controls.slider("Tolerance α", 0.5, 30.0, 2.0, 0.5, **kept("lesson alpha"))
    ratio = controls.slider("Sampling ratio", 0.2, 0.9, 0.4, 0.1, **kept("lesson ratio"))
    sources = cached(digest("lesson draws", ratio), lambda: lessons.lesson_draws(ratio))
    key = digest("lesson evidence", ratio, alpha)
    evidence = cached(key, lambda: lessons.evidence_so_far(sources, alpha, lessons.DRAWS))[
        : draw + 1
    ]
    judged = sources.held_out[:draw, list(lessons.MARKED.values())]
    sentence = f"Of {counted(draw, 'draw')}, {(judged[:, 0] & judged[:, 1]).sum()} judged both A "
    sentence += f"and B, and {(judged[:, 0] & judged[:, 2]).sum()} both A and C. Only those count."
    figure = draw_figure(lessons.two_curves()[0], sources.draws(draw - 1, draw), evidence)
    _show(picture, figure, "lesson-ersm", sentence, evidence.rename_axis("Draws").reset_index())


def relevance() -> None:
    controls, picture = _lay_out(
        "The target follows an atom's size, and a little its charge. Radius and volume both "
        "measure that size, so **each hides the other's worth**.",
        "judging each descriptor alone, which would you call the most needed?",
        "With small errors: charge, since nothing stands in for it. Yet size explains far more. "
        "Only the node that joins radius and volume shows that.",
        "Descriptors",
    )
    error = controls.slider(
        "Error in radius and in volume", 0.05, 1.5, 0.1, 0.05, **kept("lesson error")
    )
    search = cached(digest("lesson search", error), lambda: lessons.two_witnesses(error))
    relevances = subgroup_relevance(descriptor_tree(search.problem), search.stored)
    radius, volume, both = (search.stored.top(1, Question(mask))[0].score for mask in (1, 2, 3))
    _numbers(controls, {"R² without radius": r2_text(radius), "Without both": r2_text(both)})
    sentence = f"The best R² is {r2_text(search.best.score)}. Without radius it is "
    sentence += (
        f"{r2_text(radius)}, without volume {r2_text(volume)}, without both {r2_text(both)}."
    )
    figure = relevance_figure(search, relevances, DEFAULT_CUT, scale=1.4)
    _show(picture, figure, "lesson-relevance", sentence, relevance_table(search, relevances))


def equations() -> None:
    controls, picture = _lay_out(
        "The hidden law is 3 √a + 0.7 b², with noise; c to h mean nothing. Each **generation** "
        "adds the term that fits best. It always finds one.",
        "add terms until the fit is nearly perfect. Is that equation better?",
        "No: the later terms describe the noise of these rows, and new rows get worse. More rows "
        "make that milder. Cross-validation finds the turning point without new rows.",
        "Equations",
    )
    terms = controls.slider("Generation", 1, lessons.TERMS, 2, **kept("lesson terms"))
    rows = controls.select_slider("Rows to fit", [15, 25, 50, 100, 400], 25, **kept("lesson rows"))
    growth = cached(digest("lesson growth", rows), lambda: lessons.growing_equation(rows))
    terms = min(terms, len(growth.equations))
    fitted, new = (own["R²"] for own in growth.scores.values())
    _numbers(controls, {"R², fitted rows": r2_text(fitted[terms]), "New rows": r2_text(new[terms])})
    figure = generation_figure(growth.scores, terms).update_layout(height=340)
    if new.min() < 0:
        figure.update_yaxes(range=[max(new.min(), -3) - 0.1, 1.1])
    sentence = f"On 500 new rows, generation {new.idxmax()} predicts best."
    numbers = pd.concat(growth.scores, names=["Rows", "Generation"]).reset_index()
    _show(picture, figure, "lesson-hde", sentence, numbers)
    picture.latex(to_latex(growth.equations[terms - 1], "y", {}, terms_in_a_line=4))


def warping_lesson() -> None:
    controls, picture = _lay_out(
        "Euclidean distance compares two patterns angle by angle. **Dynamic time warping** (DTW) "
        f"first lets each point find its partner within ±{_BAND}°.",
        "which changes does each distance ignore?",
        f"DTW ignores a shift or a stretch until a peak moves by more than {_BAND}°, but sees "
        "heights. Euclidean distance sees both, and once the peaks have parted it cannot tell how "
        "far. If the shift is what carries the composition, DTW throws that away.",
        "XRD",
    )
    shift = controls.slider("Shift (°)", -1.0, 1.0, 0.3, 0.02, **kept("lesson shift"))
    stretch = controls.slider("Stretch (%)", -20, 20, 0, **kept("lesson stretch"))
    height = controls.slider(
        "Middle peak's height (×)", 0.0, 2.0, 1.0, 0.1, **kept("lesson height")
    )
    series = lessons.changed_peaks(shift, stretch, height)
    distances = {own: pattern_distances(series, own, _BAND)[0, 1] for own in (DTW, "Euclidean")}
    _numbers(
        controls,
        {"DTW distance": f"{distances[DTW]:.2f}", "Euclidean": f"{distances['Euclidean']:.2f}"},
    )
    figure = warping_figure(warping(series, (0, 1), _BAND, 30, 40), series.names, None)
    figure.update_traces(line_width=3, selector=lambda trace: trace.name in series.names)
    numbers = pd.DataFrame(series.intensities.T, series.two_theta, list(series.names))
    sentence = "Thin lines tie the points that DTW has matched."
    _show(picture, figure, "lesson-dtw", sentence, numbers.reset_index(names="2θ (°)"))
