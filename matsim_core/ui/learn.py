"""The four lessons."""

import pandas as pd
import streamlit as st

from matsim_core.common.records import digest
from matsim_core.common.words import number
from matsim_core.examples import lessons
from matsim_core.figures.equations import generation_figure
from matsim_core.figures.lessons import draw_figure
from matsim_core.figures.patterns import warping_figure
from matsim_core.figures.relevance import relevance_figure
from matsim_core.hde.export import to_latex
from matsim_core.relevance.ranking import Question
from matsim_core.relevance.subgroups import DEFAULT_CUT, descriptor_tree, subgroup_relevance
from matsim_core.relevance.summary import r2_text, relevance_table
from matsim_core.ui.cache import cached
from matsim_core.ui.loading import in_background
from matsim_core.ui.page import link
from matsim_core.ui.widgets import chart, kept
from matsim_core.xrd.distances import DTW, pattern_distances
from matsim_core.xrd.matching import Warping, warping

_BAND = 0.5


def _try(question: str, answer: str, page: str) -> None:
    with st.expander(f"**Try it:** {question}"):
        st.markdown(answer)
    link(page, f"Go on to **{page}**")


def similarity() -> None:
    st.markdown(
        "These points come from two hidden curves. Each **draw** fits curves to some points, and "
        "judges the others. Two points in one band count as similar; one in and one out, as "
        "dissimilar."
    )
    first, second, third = st.columns(3, gap="large")
    draw = first.slider("Draw", 1, lessons.DRAWS, 12, **kept("lesson draw"))
    alpha = second.slider("Tolerance α", 0.5, 30.0, 2.0, 0.5, **kept("lesson alpha"))
    ratio = third.slider("Sampling ratio", 0.2, 0.9, 0.4, 0.1, **kept("lesson ratio"))
    sources = cached(digest("lesson draws", ratio), lambda: lessons.lesson_draws(ratio))
    evidence = lessons.evidence_so_far(sources, alpha, draw)
    judged = sources.held_out[:draw, list(lessons.MARKED.values())]
    sentence = f"Of {draw} draws, {(judged[:, 0] & judged[:, 1]).sum()} judged both A and B, and "
    sentence += f"{(judged[:, 0] & judged[:, 2]).sum()} both A and C. Only those add evidence."
    figure = draw_figure(lessons.two_curves()[0], sources.draws(draw - 1, draw), evidence)
    chart(
        figure, "lesson-ersm", sentence, evidence.rename_axis("Draws").reset_index, on_select=None
    )
    _try(
        "raise the sampling ratio to 0.9. Why does belief grow more slowly?",
        "A draw may not judge a point that it was fitted to. At 0.9, only one draw in a hundred "
        "leaves both points of a pair out.",
        "Similarity",
    )


def relevance() -> None:
    st.markdown(
        "The target follows an atom's size, and a little its charge. Radius and volume both "
        "measure that size. Leave one out and the other steps in, so **each hides the other's "
        "worth**."
    )
    difference = st.slider(
        "Error in radius and in volume", 0.05, 1.5, 0.1, 0.05, width=420, **kept("lesson error")
    )
    search = cached(digest("lesson search", difference), lambda: lessons.two_witnesses(difference))
    relevances = subgroup_relevance(descriptor_tree(search.problem), search.stored)
    radius, volume, both = (search.stored.top(1, Question(mask))[0].score for mask in (1, 2, 3))
    sentence = (
        f"The best R² is {r2_text(search.best.score)}. Without radius it is {r2_text(radius)}, "
    )
    sentence += f"without volume {r2_text(volume)}, and without both {r2_text(both)}."
    figure = relevance_figure(search, relevances, DEFAULT_CUT)
    chart(
        figure,
        "lesson-relevance",
        sentence,
        lambda: relevance_table(search, relevances),
        on_select=None,
    )
    _try(
        "judging each descriptor alone, which would you call the most needed?",
        "With small errors: charge, since nothing stands in for it. Yet size explains far more. "
        "Only the node that joins radius and volume shows that.",
        "Descriptors",
    )


def equations() -> None:
    st.markdown(
        "The hidden law is 3 √a + 0.7 b², with noise; c to h mean nothing. Each **generation** "
        "adds the term that fits best. It always finds one."
    )
    first, second = st.columns(2, gap="large")
    terms = first.slider("Generation", 1, lessons.TERMS, 2, **kept("lesson terms"))
    rows = second.select_slider("Rows to fit", [15, 25, 50, 100, 400], 25, **kept("lesson rows"))
    growth = cached(digest("lesson growth", rows), lambda: lessons.growing_equation(rows))
    terms = min(terms, len(growth.equations))
    st.latex(to_latex(growth.equations[terms - 1], "y", {}, digits=2))
    fitted, new = (own["R²"] for own in growth.scores.values())
    sentence = f"R² is {number(fitted[terms])} on the fitted rows, and {number(new[terms])} on 500 "
    sentence += f"new ones. Generation {new.idxmax()} predicts best."
    numbers = pd.concat(growth.scores, names=["Rows", "Generation"]).reset_index
    chart(generation_figure(growth.scores, terms), "lesson-hde", sentence, numbers, on_select=None)
    _try(
        "add terms until the fit is nearly perfect. Is that equation better?",
        "No: the later terms describe the noise of these rows, and new rows get worse. More rows "
        "make that milder. Cross-validation finds the turning point without new rows.",
        "Equations",
    )


def warping_lesson() -> None:
    st.markdown(
        "Euclidean distance compares two patterns angle by angle. **Dynamic time warping** (DTW) "
        f"first lets each point find its partner within ±{_BAND}°."
    )
    first, second, third = st.columns(3, gap="large")
    shift = first.slider("Shift (°)", -1.0, 1.0, 0.3, 0.02, **kept("lesson shift"))
    stretch = second.slider("Stretch (%)", -20, 20, 0, **kept("lesson stretch"))
    height = third.slider(
        "Height of the middle peak (×)", 0.0, 2.0, 1.0, 0.1, **kept("lesson height")
    )
    series = lessons.changed_peaks(shift, stretch, height)
    dtw, euclidean = (pattern_distances(series, own, _BAND)[0, 1] for own in (DTW, "Euclidean"))
    left, right, _ = st.columns(3, gap="large")
    left.metric("DTW distance", f"{dtw:.2f}")
    right.metric("Euclidean distance", f"{euclidean:.2f}")
    key = digest("lesson warping", series)
    path = in_background(
        "lesson warping",
        key,
        lambda: warping(series, (0, 1), _BAND, 30, 40),
        kind=Warping,
        scope="lesson",
    )
    if path:
        numbers = pd.DataFrame(series.intensities.T, series.two_theta, list(series.names))
        sentence = "Thin lines tie the points that DTW has matched."
        figure = warping_figure(path, series.names, None)
        chart(
            figure, "lesson-dtw", sentence, numbers.reset_index(names="2θ (°)").copy, on_select=None
        )
    _try(
        "which changes does each distance ignore?",
        f"DTW ignores a shift or a stretch until a peak moves by more than {_BAND}°, but sees "
        "heights. Euclidean distance sees both, and once the peaks have parted it cannot tell how "
        "far. If the shift is what carries the composition, DTW throws that away.",
        "XRD",
    )
