"""The tree of descriptors, and what its selected node means."""

from typing import Any

import streamlit as st

from matsim_core.figures.relevance import relevance_figure
from matsim_core.project.report import Block
from matsim_core.relevance.masks import members
from matsim_core.relevance.ranking import Question
from matsim_core.relevance.subgroups import (
    DEFAULT_CUT,
    LINKAGES,
    Node,
    Relevance,
    descriptor_tree,
)
from matsim_core.relevance.summary import (
    headline,
    nested_text,
    node_text,
    relevance_table,
    search_text,
    subset_text,
)
from matsim_core.relevance.validation import Nested
from matsim_core.ui import handover, recording, settings, workspace
from matsim_core.ui.descriptors.model import model_view, nested_r2
from matsim_core.ui.descriptors.source import Source
from matsim_core.ui.descriptors.stages import Shown
from matsim_core.ui.text import finding, literal
from matsim_core.ui.widgets import chart, kept

_MANY = 40
_MOST_PIXELS = 1_120
_SCROLLED_PIXELS = 640


def choose_tree(source: Source) -> tuple[list[Node], float, str, str]:
    """The tree, its cut, its linkage, and the key of the control that picks a node."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cut = st.slider(
            "Cut: descriptors closer than this form a group",
            0.0,
            1.0,
            DEFAULT_CUT,
            0.02,
            help="The distance d is 1 − |Pearson's r|. The paper cuts at 0.5.",
            **kept("descriptor cut"),
        )
        linkage = st.selectbox(
            "Linkage",
            LINKAGES,
            help="The distance of two branches: that of their average, farthest or closest pair.",
            width=130,
            **kept("descriptor linkage"),
        )
    return (
        descriptor_tree(source.problem, cut, linkage),
        cut,
        linkage,
        settings.use(f"node {source.key} {linkage}"),
    )


def new_questions(source: Source, tree: list[Node], key: str) -> list[Question]:
    """The selected node's, and those that the default tree of a guided search does not ask."""
    known = {q for node in descriptor_tree(source.problem) for q in (node.strong, node.weak)}
    if (row := st.session_state.get(key)) is not None:
        known -= {tree[row].strong, tree[row].weak}
    return [q for node in tree for q in (node.strong, node.weak) if q not in known]


def findings(shown: Shown, nested: Nested | None, relevances: list[Relevance]) -> None:
    search, r2 = shown.search, nested_r2("best", shown, nested, Question())
    verdict = nested_text(search.best.score, r2) if r2 is not None else "A nested R² follows."
    finding(f"{headline(search, relevances)} {verdict}")
    text = search_text(search)
    if search.problem.count > _MANY:
        text += " For a short list, see “Best of each size”."
    if any(label.startswith("cov ") for label in search.problem.labels):
        text += " Over an alloy's atoms, std is a standard deviation and cov a covariance."
    st.caption(literal(text))


def tree_view(shown: Shown, relevances: list[Relevance], cut: float, key: str) -> None:
    def clicked(event: Any) -> None:
        rows = [point["customdata"] for point in event["points"] if "customdata" in point]
        st.session_state[key] = rows[-1] if rows else None

    search = shown.search
    figure = relevance_figure(search, relevances, cut, st.session_state.get(key))
    sentence = "Click a node. A low first number means that it is needed; a high second one, that "
    sentence += "it can stand in for its group. Diamonds are the groups."
    if not search.exhaustive:
        sentence += " All are lower bounds."
    tall = figure.layout.height > _MOST_PIXELS
    if tall:
        st.caption(f"Scroll for all {search.problem.count} descriptors. {sentence}")
    with st.container(height=_SCROLLED_PIXELS if tall else "content", border=tall):
        chart(
            figure,
            "relevance",
            sentence,
            lambda: relevance_table(search, relevances),
            on_select=clicked,
            lasso=False,
        )


def node_view(shown: Shown, nested: Nested | None, relevances: list[Relevance], key: str) -> None:
    problem = shown.search.problem
    row = st.selectbox(
        "Node",
        sorted(range(len(relevances)), key=lambda row: relevances[row].node.mask.bit_count()),
        index=None,
        format_func=lambda row: subset_text(problem, relevances[row].node.mask),
        placeholder="None: the best model of all",
        **kept(key),
    )
    question = Question()
    if row is not None:
        own = relevances[row]
        st.info(literal(text := node_text(shown.search, own)))
        recording.add("node", Block(text))
        sides = {"Best with it": own.node.weak, "Best without it": own.node.strong}
        side = st.segmented_control(
            "Model",
            sides,
            default="Best with it",
            required=True,
            label_visibility="collapsed",
            **kept("node side"),
        )
        question = sides[side]
    model_view("node", shown, nested, question)


def hand_over(source: Source, shown: Shown) -> None:
    own = source.draft
    if shown.final and own and own.token == workspace.active().token and not own.recipe.rows:
        names = source.problem.X.columns[members(shown.search.best.mask)]
        if st.button("Use the best subset on Similarity", icon=":material/grain:"):
            handover.send_subset(own.recipe, list(names))
