"""Adding a measured result to what the model learns from."""

import pandas as pd
import streamlit as st

from matsim_core.alloys.rows import Alloys
from matsim_core.common.words import counted
from matsim_core.project.report import Block
from matsim_core.tables.frame import side_by_side
from matsim_core.ui import recording, workspace
from matsim_core.ui.text import literal, show_error
from matsim_core.ui.whatif.stages import (
    Fitted,
    Measurement,
    measurements,
    set_aside,
    set_measurements,
)
from matsim_core.ui.widgets import csv_button, fine_formats
from matsim_core.whatif.summary import alloy_text

_VALUE = "measured value"


def view(fitted: Fitted, alloy: Alloys) -> None:
    target, added = fitted.model.target, measurements(workspace.active())

    def add() -> None:
        value = st.session_state[_VALUE]
        if value is None or (target.logarithm and value <= 0):
            st.session_state["measured fault"] = "Give a number" + " above 0" * target.logarithm
        else:
            set_measurements(
                (*added, Measurement(st.session_state["what-if alloy"], target.modelled(value)))
            )

    st.markdown(f"For what is set above: **{literal(alloy_text(alloy))}**")
    with (
        st.form("measured form", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        label = literal(f"Your value of {target.label}")
        st.number_input(label, -1e100, 1e100, None, format="%g", key=_VALUE, width=260)
        st.form_submit_button("Add it", type="primary", on_click=add)
    if fault := st.session_state.pop("measured fault", None):
        show_error(f"{fault}.")
    if others := sum(map(len, set_aside(workspace.active()).values())):
        st.info(
            f"Not in use: {counted(others, 'measurement')} added under another table, target or "
            "choice of conditions. Go back to that choice to see them."
        )
    if not added:
        st.caption("The model is fitted again with it, and all predictions on this page follow.")
        return
    alloys = Alloys.join([own.alloy for own in added])
    values = pd.Series([target.shown(own.y).item() for own in added], name=target.label)
    formulas = [pd.Series(alloys.formulas, name="Formula")] * bool(alloys.fractions.size)
    table = side_by_side(*formulas, alloys.conditions, values)
    recording.add("measured", Block("Added measurements.", table=table))
    st.dataframe(table, hide_index=True, width="content", column_config=fine_formats(table))
    with st.container(horizontal=True):
        csv_button("Your measurements", "measurements", lambda: table)
        st.button(
            "Remove the last one",
            on_click=set_measurements,
            args=(added[:-1],),
            type="tertiary",
        )
    if (fitted.model.predictor.expert_of[fitted.model.names.index < 0] < 0).any():
        st.info("A value that fits no mechanism changes the prediction for its own alloy only.")
    st.caption("Only this page uses them. For the others, add them to your table.")
