"""The question for the wavelength that files do not give."""

import streamlit as st

from matsim_core.common.words import counted
from matsim_core.project.library import USE, WAVELENGTH
from matsim_core.ui.xrd.library import control, current, preset
from matsim_core.xrd.pattern import ANODES

_TUBES = {f"{anode} Kα ({first:.4f} Å)": first for anode, (first, _) in ANODES.items()}
_OTHER, _UNKNOWN = "Another wavelength", "Unknown, but one for all"


def ask_wavelength() -> tuple[bool, float | None]:
    """Whether the page can go on, and the wavelength of the patterns whose files give none."""
    samples = current().samples
    missing = samples.loc[samples[USE].astype(bool), WAVELENGTH].isna()
    if not missing.any():
        return True, None
    options = [*_TUBES, _OTHER, *[_UNKNOWN] * bool(missing.all())]
    start = preset("wavelength")
    with st.container(horizontal=True, vertical_alignment="bottom", border=start not in options):
        answer = st.selectbox(
            f"The files of {counted(int(missing.sum()), 'pattern')} give no wavelength. "
            "Which was used?",
            options,
            options.index(start) if start in options else None,
            width=460,
            **control("wavelength"),
        )
        if answer == _OTHER:
            own = st.number_input(
                "Wavelength (Å)",
                0.05,
                15.0,
                None,
                format="%.6f",
                width=180,
                **control("own wavelength"),
            )
            return own is not None, own
    return answer is not None, _TUBES.get(str(answer))
