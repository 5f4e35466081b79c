"""Adding a measured result to what the model learns from."""

import pandas as pd
import streamlit as st

from matsim_core.alloys.rows import Alloys
from matsim_core.tables.frame import side_by_side
from matsim_core.ui import workspace
from matsim_core.ui.whatif.stages import Fitted, Measurement, measurements
from matsim_core.ui.widgets import csv_button, literal, show_error

_VALUE = "measured value"


def view(fitted: Fitted, alloy: Alloys) -> None:
    target, added = fitted.model.target, measurements(workspace.active())

    def add() -> None:
        value = st.session_state[_VALUE]
        if value is None or (target.logarithm and value <= 0):
            st.session_state["measured fault"] = "Give a number" + " above 0" * target.logarithm
        else:
            added.append(Measurement(st.session_state["what-if alloy"], target.modelled(value)))

    conditions = [f"{name} = {value}" for name, value in alloy.conditions.iloc[0].items()]
    described = ", ".join(filter(None, [*alloy.formulas, *conditions]))
    st.markdown(f"For what is set above: **{literal(described)}**")
    with (
        st.form("measured form", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        label = literal(f"Measured {target.label}")
        st.number_input(label, -1e100, 1e100, None, format="%g", key=_VALUE, width=260)
        st.form_submit_button("Add it", type="primary", on_click=add)
    if fault := st.session_state.pop("measured fault", None):
        show_error(f"{fault}.")
    if not added:
        st.caption("The model is fitted again with it, and all predictions on this page follow.")
        return
    alloys = Alloys.join([own.alloy for own in added])
    values = pd.Series([target.shown(own.y).item() for own in added], name=target.label)
    formulas = [pd.Series(alloys.formulas, name="Formula")] * bool(alloys.fractions.size)
    table = side_by_side(*formulas, alloys.conditions, values)
    st.dataframe(table, hide_index=True, width="content")
    with st.container(horizontal=True):
        csv_button("Your measurements", "measurements", lambda: table)
        st.button(
            "Remove the last one",
            on_click=added.__delitem__,
            args=(slice(-1, None),),
            type="tertiary",
        )
    if (fitted.model.predictor.expert_of[fitted.model.names.index < 0] < 0).any():
        st.info("A value that fits no mechanism changes the prediction for its own alloy only.")
    st.caption("Only this page uses them. For the others, add them to your table.")
