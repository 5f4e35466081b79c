"""Controls that several of the XRD page's tabs share."""

import streamlit as st

from matsim_core.alloys.candidates import element_columns
from matsim_core.common.records import digest
from matsim_core.ui.cache import cached
from matsim_core.ui.text import literal
from matsim_core.ui.xrd.library import control, current, preset
from matsim_core.ui.xrd.stages import InUse
from matsim_core.xrd.alignment import Series
from matsim_core.xrd.clustering import recommend_measure
from matsim_core.xrd.distances import DTW, MEASURES
from matsim_core.xrd.structure import Structure

_BANDS = [0, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0, 2.0]
_BAND = 0.2


def choose_measure(series: Series, key: str) -> tuple[str, float]:
    """The measure, and the band in degrees."""
    advice = cached(digest("advice", key), lambda: recommend_measure(series, _BAND))
    measure = st.selectbox(
        "Distance",
        MEASURES,
        MEASURES.index(preset("measure", advice)),
        lambda name: name + " (recommended)" * (name == advice),
        help="NC-DTW forgives small shifts of the peaks, such as thermal expansion. "
        "The recommended measure is the one whose distances a tree keeps best; no label enters.",
        width=250,
        **control("measure"),
    )
    band = st.select_slider(
        "Band (° of 2θ)",
        _BANDS,
        preset("band", _BAND),
        disabled=measure != DTW,
        help="How far NC-DTW may shift a peak. A shift smaller than this no longer tells samples "
        "apart, so keep it under the shift that the composition causes.",
        **control("band"),
    )
    return measure, float(band)


def choose_column(
    label: str, name: str, options: list[str], help: str, hint: str = ""
) -> str | None:
    """One column of the sample table, or none. It starts on the first whose name holds `hint`."""
    start = preset(
        name, next((option for option in options if hint and hint in option.lower()), None)
    )
    # Streamlit can clear only a list that starts empty, so "None" is an option like the others.
    choices = [None, *options]
    index = choices.index(start) if start in choices else 0
    return st.selectbox(
        label, choices, index, placeholder="None", help=help, width=270, **control(name)
    )


def choose_composition(data: InUse) -> list[str]:
    options = list(data.numbers)
    return st.multiselect(
        "Composition columns",
        options,
        [name for name in preset("composition", element_columns(data.numbers)) if name in options],
        placeholder="None",
        help="Columns of the sample table. An empty cell marks an unknown.",
        width=380,
        **control("composition"),
    )


def choose_pattern(label: str, name: str, data: InUse, start: int = 0) -> int:
    """A position among the patterns in use."""
    names = list(data.names)
    return names.index(st.selectbox(label, names, start, width=330, **control(name)))


def choose_structure() -> Structure | None:
    structures = current().structures
    if not structures:
        st.info("This needs a crystal structure. Drop a CIF file in at the top of the page.")
        return None
    structure = structures[
        st.selectbox(
            "Structure",
            range(len(structures)),
            format_func=lambda i: f"{structures[i].name} ({structures[i].space_group})",
            width=330,
            **control(f"structure {len(structures)}"),
        )
    ]
    if structure.note:
        st.caption(literal(structure.note), width=330)
    return structure
