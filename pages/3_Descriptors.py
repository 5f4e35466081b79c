"""Descriptors page: which descriptors matter, and which can stand in for which."""

import streamlit as st

from matsim_core.relevance.subgroups import subgroup_relevance
from matsim_core.ui import recording
from matsim_core.ui.descriptors import affordable, planning, stages, tree, views
from matsim_core.ui.descriptors.source import choose_source
from matsim_core.ui.frame import link
from matsim_core.ui.loading import show_failure
from matsim_core.ui.page import page
from matsim_core.ui.text import errors_shown
from matsim_core.ui.widgets import lazy_tabs

with page("Descriptors"), errors_shown():
    st.title("Which descriptors matter?", anchor=False)
    notices = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        source = choose_source(notices)
        planning.search_options(source)
        link("Data", "Change the table or target")
    with st.container():
        show_failure()
        shown = stages.search(source)
    if shown:
        stages.offer_best(source, shown)
        summary = st.container(gap="xxsmall")
        left, right = st.columns([3, 2], gap="large")
        with left:
            nodes, cut, linkage, node_key = tree.choose_tree(source)
            nested = stages.nested(shown)
            further = stages.refined("tree", shown, tree.new_questions(source, nodes, node_key))
            relevances = subgroup_relevance(nodes, further.search.stored)
            with summary:
                tree.findings(further, nested, relevances)
            tree.tree_view(further, relevances, cut, node_key)
        recording.account(source.account(shown.search, cut, linkage))
        with right:
            tree.node_view(further, nested, relevances, node_key)
            tree.hand_over(source, shown)
        tabs = {
            "I can't measure this one": lambda: affordable.view(further, nested, source.key),
            "Best of each size": lambda: views.by_size(further, nested, source.key),
            "Top models": lambda: views.top_models(further),
            "Correlations": lambda: views.correlation(source.problem, nodes),
            "Any subset, and rows to recheck": lambda: views.any_subset(
                further, nested, source.key
            ),
        }
        lazy_tabs(tabs, "descriptor view")
