"""The patterns' compositions as rows of the alloy table."""

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.tables.frame import side_by_side
from matsim_core.ui import workspace
from matsim_core.ui.frame import PAGES
from matsim_core.ui.text import errors_shown, literal
from matsim_core.ui.xrd import library
from matsim_core.ui.xrd.stages import InUse
from matsim_core.xrd.formulas import formulas_along


def _end(x: pd.Series, standard: float, like: str) -> tuple[float, str]:
    """A formula, and the value of x that it stands for: a standard's, or a pure end member's."""
    keep = f"{x.name} {standard}"
    with st.container(horizontal=True, wrap=False):
        at = st.number_input(
            literal(f"At {x.name} ="),
            value=float(standard),
            format="%g",
            **library.control(f"end {keep}"),
        )
        return at, st.text_input(
            "the formula is", placeholder=like, **library.control(f"formula {keep}")
        )


def offer_rows(data: InUse, x: pd.Series, estimates: np.ndarray) -> None:
    """`x` is NaN for the unknowns, whose `estimates` are given."""
    with st.expander("Make rows of the alloy table from them"), errors_shown():
        left, right = st.columns(2, gap="medium")
        with left:
            low = _end(x, x.min(), "SmFe11Ti")
        with right:
            high = _end(x, x.max(), "Sm0.5Zr0.5Fe11Ti")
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
        st.caption(
            "The other pages and the report start afresh. Data has a way back to your table."
        )
        if replacing or joining:
            workspace.load_rows(rows, library.current().origin, joining=joining)
            st.switch_page(PAGES["Data"][0])
