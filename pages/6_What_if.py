"""What-if page: a prediction for any alloy, and the next ones to make."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from matsim_core.ui import recording, workspace
from matsim_core.ui.data.source import example_picker
from matsim_core.ui.loading import show_failure
from matsim_core.ui.page import page
from matsim_core.ui.sidebar import table_in_use
from matsim_core.ui.text import errors_shown
from matsim_core.ui.whatif import measuring, outcome, quality, screening, stages, sweeps
from matsim_core.ui.widgets import lazy_tabs

with page("What-if"), errors_shown():
    current = workspace.active()
    table_in_use()
    title, picker, forms = st.columns([4, 3, 3], vertical_alignment="center")
    title.title("What if?", anchor=False)
    with picker:
        if current.example:  # with a table of the user's own, one slip would replace it
            example_picker()
    with forms:
        form = stages.choose_form()
    with st.container():
        show_failure()
        fitted = stages.fitted("experts", current, form, mapped=True)
    if fitted:
        alloy = outcome.alloy_and_outcome(fitted.model, stages.rivals())
        recording.account(stages.account(fitted, alloy))
        views: dict[str, Callable[..., None]] = {}
        if alloy.fractions.size:
            views |= {"Substitute": sweeps.substitution, "Three elements": sweeps.ternary}
        if alloy.conditions.select_dtypes("number").size:
            views["Vary a condition"] = sweeps.condition
        views |= {"Screen and suggest": screening.view, "Add a measurement": measuring.view}
        tabs = {name: partial(view, fitted, alloy) for name, view in views.items()}
        lazy_tabs(tabs | {"How good is it?": partial(quality.view, fitted)}, "what-if view")
