"""The question for the wavelength that files do not give."""

import streamlit as st

from matsim_core.common.words import counted
from matsim_core.project.library import WAVELENGTH
from matsim_core.ui.xrd.library import control, current, preset
from matsim_core.xrd.pattern import ANODES, alpha1_of
from matsim_core.xrd.radiation import radiation_name

_TUBES = {f"{anode} Kα ({first:.4f} Å)": first for anode, (first, _) in ANODES.items()}
_OTHER, _UNKNOWN = "Another wavelength", "Unknown, but one for all"


def ask_wavelength() -> tuple[bool, float | None]:
    """Whether the page can go on, and the wavelength of the patterns whose files give none."""
    missing = current().lacks_wavelength
    _explain_wavelengths()
    if not missing.any():
        return True, None
    options = [*_TUBES, _OTHER, *([_UNKNOWN] if missing.all() else [])]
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
            typed = st.number_input(
                "Wavelength (Å)",
                0.05,
                15.0,
                None,
                format="%.6f",
                width=180,
                **control("own wavelength"),
            )
            if typed and (words := _doublet_note(typed)):
                st.caption(words)
            return typed is not None, typed
    return answer is not None, _TUBES.get(str(answer))


def _doublet_note(typed: float) -> str:
    alpha1 = alpha1_of(typed)
    if alpha1 in (None, typed):
        return ""
    return f"{typed:g} Å stands for {radiation_name(alpha1, True)}."


def _explain_wavelengths() -> None:
    """Where the wavelength in use is not the one in the sample table."""
    patterns, typed = current().patterns, current().samples[WAVELENGTH]
    tubes = typed[[pattern.doublet is not False for pattern in patterns]].dropna().unique()
    notes = list(filter(None, map(_doublet_note, tubes[:20])))
    if count := int(typed[[pattern.nominal_wavelength for pattern in patterns]].isna().sum()):
        notes.append(
            f"No wavelength is needed for {counted(count, 'pattern')} with d or q as the axis. "
            "Figures show those spacings as an equivalent 2θ."
        )
    if notes:
        st.caption(" ".join(notes))
