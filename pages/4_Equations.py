"""Equations page: a readable formula, grown one generation at a time (HDE)."""

import streamlit as st

from matsim_core.project.alloy_accounts import equation_account
from matsim_core.ui import jobs, recording
from matsim_core.ui.equations import overview, source, stages, steering, views
from matsim_core.ui.loading import awaited
from matsim_core.ui.page import page
from matsim_core.ui.text import errors_shown
from matsim_core.ui.widgets import lazy_tabs

with page("Equations"), errors_shown():
    st.title("What equation fits?", anchor=False)
    notices = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = source.choose_problem(notices)
        problem, key = chosen.problem, chosen.key
        plan = steering.choose_plan(problem, key)
    status = stages.search("equations", problem, key, plan)
    if run := awaited("equations", status, "Searching"):
        slider, work = st.columns([3, 1], vertical_alignment="center")
        with slider:
            generation = overview.choose_generation(run, key)
        if not status.final:
            with work:
                jobs.progress("equations", "Searching")
        if status.final:
            source.offer_equation(chosen, run.equation(generation))
        recording.account(chosen.account + equation_account(plan, generation))
        others = stages.others(run, key)
        overview.equation(run, generation, others)
        left, right = st.columns(2, gap="medium")
        with left:
            overview.against_observed(run, generation, residuals=False)
        with right:
            overview.learning_curves(run, generation, others)
        left, right = st.columns(2, gap="medium")
        with left:
            overview.against_observed(run, generation, residuals=True)
        with right:
            overview.rivals(run, key, generation)
        tabs = {
            "Surface": lambda: views.surfaces(run, key, generation),
            "Choices across folds": lambda: overview.across_folds(run, generation),
            "Second target and offset": lambda: views.second_target(run, key, plan, generation),
            "Export": lambda: views.exports(run, generation),
        }
        lazy_tabs(tabs, "equation view")
