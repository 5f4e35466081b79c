"""Similarity page: which alloys share a mechanism (eRSM)."""

import streamlit as st

from matsim_core.ui import handover, recording, workspace
from matsim_core.ui.data.source import example_picker
from matsim_core.ui.loading import show_failure
from matsim_core.ui.page import page
from matsim_core.ui.sidebar import table_in_use
from matsim_core.ui.similarity import checks, controls, groups, pictures, stages, status
from matsim_core.ui.text import errors_shown
from matsim_core.ui.widgets import placeholder

with page("Similarity"), errors_shown():
    title, picker = st.columns([3, 2], vertical_alignment="center")
    title.title("Which alloys share a mechanism?", anchor=False)
    with st.container():
        current = handover.with_subset(workspace.active())
    dataset, key = current.dataset, current.key
    table_in_use(current)
    with picker:
        if current.example:  # with a table of the user's own, one slip would replace it
            example_picker()
    with st.container():
        show_failure()
        settings = controls.choose_settings(dataset.has_composition)

    draws = stages.draw(dataset, key, settings)
    grouped = stages.analyse(draws.value, key, settings.rule)
    status.status_line(dataset, settings, draws, grouped)
    if (analysis := grouped.value) is None:
        if not (draws.error or draws.stopped or grouped.error):
            placeholder("The heatmap appears after the first draws, and then sharpens.", 550)
    else:
        left, right = st.columns(2, gap="medium")
        with left:
            pictures.heatmap(dataset, key, analysis, settings.rule)
        with right:
            pictures.alloy_map(dataset, analysis, stages.lay_out(dataset, key, analysis, settings))
        with st.container():
            groups.pair(dataset, analysis, settings.rule)
            groups.cards(dataset, analysis.grouping)
        draws_done = analysis.drawn.sources.n_draws
        recording.account(current.account + settings.account(analysis.rule, draws_done))
        checks.tabs(dataset, key, analysis.grouping)
