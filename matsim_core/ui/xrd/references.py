"""Which patterns an unknown is compared with."""

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.ui import settings
from matsim_core.ui.xrd import library
from matsim_core.ui.xrd.stages import InUse
from matsim_core.xrd.samples import likely_references

_PICKED = "picked references"


def choose_references(data: InUse, composition: pd.DataFrame) -> np.ndarray:
    """A flag for each pattern. Only the user's changes are kept, so new patterns get a default."""
    key = f"xrd references {library.current().token}"
    marks: dict[str, bool] = settings.remembered(key, {})
    names = list(data.names)
    usual = likely_references(data.names, composition)
    flags = {name: marks.get(name, bool(flag)) for name, flag in zip(names, usual, strict=True)}

    def picked() -> None:
        chosen = set(st.session_state[_PICKED])
        marks.update({name: name in chosen for name in names if (name in chosen) != flags[name]})

    st.session_state[_PICKED] = [name for name in names if flags[name]]
    st.multiselect(
        "Compare with",
        names,
        key=_PICKED,
        on_change=picked,
        placeholder="Pick the references",
        help="At first: the simulated patterns, and those with a composition. If there are none, "
        "all that are not named as unknowns.",
        width=380,
    )
    return np.array(list(flags.values()))
