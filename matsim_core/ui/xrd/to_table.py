"""The patterns' compositions as rows of the alloy table."""

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.tables.frame import side_by_side
from matsim_core.ui import workspace
from matsim_core.ui.page import PAGES
from matsim_core.ui.text import errors_shown, literal
from matsim_core.ui.xrd import library
from matsim_core.ui.xrd.stages import InUse
from matsim_core.xrd.formulas import formulas_along


def offer_rows(data: InUse, x: pd.Series, estimates: np.ndarray) -> None:
    """`x` is NaN for the unknowns, whose `estimates` are given."""
    with st.expander("Make rows of the alloy table from them"), errors_shown():
        low, high = (
            (
                end,
                side.text_input(
                    literal(f"Formula at {x.name} = {end:g}"),
                    placeholder=like,
                    **library.control(f"formula {x.name} {end}"),
                ),
            )
            for side, end, like in zip(
                st.columns(2), (x.min(), x.max()), ("SmFe11Ti", "Sm0.5Zr0.5Fe11Ti"), strict=True
            )
        )
        if not (low[1] and high[1]):
            return
        values = x.copy()
        values[x.isna()] = estimates
        formulas = pd.Series(
            formulas_along(values.to_numpy(), (low, high)), x.index, name="Formula"
        )
        rows = side_by_side(formulas, data.names, data.samples.drop(columns=x.name))[formulas != ""]
        st.dataframe(rows, hide_index=True, height=200)
        current = workspace.active()
        layout = current.table.composition.layout
        # These formulas count atoms, and so must the table's.
        joinable = not current.example and layout.kind == "formula" and layout.basis != "wt"
        with st.container(horizontal=True):
            replacing = st.button("Use them as the table")
            joining = joinable and st.button(literal(f"Add them to {current.title}"))
        if replacing or joining:
            workspace.load_rows(rows, library.current().origin, joining=joining)
            st.switch_page(PAGES["Data"][0])
