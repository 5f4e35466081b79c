"""The Simulate tab: reference patterns from CIF files, one by one or as a substitution series."""

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.alloys.elements import element_table
from matsim_core.common.records import digest
from matsim_core.common.words import counted
from matsim_core.examples.origin import Origin
from matsim_core.figures.patterns import stacked_figure
from matsim_core.figures.style import ACCENT
from matsim_core.ui import settings
from matsim_core.ui.loading import attempt, in_background
from matsim_core.ui.widgets import chart
from matsim_core.ui.xrd import controls, library
from matsim_core.ui.xrd.library import control
from matsim_core.ui.xrd.prepare import pattern_numbers
from matsim_core.xrd.alignment import align
from matsim_core.xrd.pattern import ANODES, Pattern
from matsim_core.xrd.peaks import typical_width
from matsim_core.xrd.ranges import covered
from matsim_core.xrd.simulation import Instrument, simulate, substitution_series
from matsim_core.xrd.structure import Structure

_ORIGIN = Origin("Patterns named (simulated) are calculated, not measured.")


def view(wavelength: float | None) -> None:
    """`wavelength` is the user's answer for patterns whose files give none."""
    choices, picture = st.columns([2, 3], gap="large")
    with choices:
        series = st.segmented_control(
            "References",
            [True, False],
            default=True,
            required=True,
            format_func=lambda one: "A substitution series" if one else "Each CIF as it is",
            **control("series"),
        )
        structure = (
            controls.choose_structure() if series or not library.current().structures else None
        )
        if not library.current().structures:
            return
        structures = _series(structure) if structure else list(library.current().structures)
        instrument = _instrument(wavelength)
    with picture:
        key = digest("simulated, without Kα2", structures, instrument)
        patterns = in_background(
            "simulated",
            key,
            lambda: [simulate(s, instrument) for s in structures],
            kind=list[Pattern],
        )
        if patterns is None:
            return
        shown = align(patterns[:45])
        figure = stacked_figure(
            shown, np.arange(len(shown.names)), [ACCENT] * len(shown.names), 460
        )
        chart(
            figure.update_yaxes(title_text="Simulated intensity (offset)"),
            "simulated-references",
            f"{counted(len(patterns), 'simulated pattern')}, without Kα2, texture or background.",
            lambda: pattern_numbers(shown.two_theta, shown.intensities, list(shown.names)),
            on_select=None,
        )
        with st.container(horizontal=True):
            st.button(
                "Add them to the patterns",
                type="primary",
                on_click=_add,
                args=(patterns, structures, False),
            )
            if library.current().example:
                st.button(
                    "Use them instead of the example",
                    on_click=_add,
                    args=(patterns, structures, True),
                )


def _add(patterns: list[Pattern], structures: list[Structure], alone: bool) -> None:
    if alone:
        kept = library.current().structures
        library.clear()
        library.change(structures=kept)
    amounts = pd.DataFrame([structure.amounts() for structure in structures]).fillna(0.0)
    columns = amounts.loc[:, amounts.nunique() > 1].add_suffix(" per cell")
    columns["Cell volume (Å³)"] = [structure.volume for structure in structures]
    attempt(lambda: library.add(patterns, columns))
    origin = library.current().origin
    if not origin.simulated and _ORIGIN.text not in origin.text:
        library.change(origin=Origin(f"{origin.text} {_ORIGIN.text}".strip()))
    st.toast(f"Added {counted(len(patterns), 'reference')}.")


def _series(structure: Structure) -> list[Structure]:
    own, sites = digest(structure), structure.sites
    first, second = st.columns(2)
    site = first.selectbox(
        "Site",
        range(len(sites)),
        format_func=lambda i: (
            f"{sites[i].element} at " + ", ".join(f"{x:.3g}" for x in sites[i].position)
        ),
        **control(f"site {own}"),
    )
    elements = list(element_table().index)
    element = second.selectbox("Substituent", elements, elements.index("Zr"), **control("element"))
    low, high = _shares()
    count = st.slider("Members", 2, 41, 5, **control("members"))
    ends = [
        [
            side.number_input(
                f"{name} at the {end} share ({'Å' if name in 'abc' else '°'})",
                0.5,
                179.0,
                float(value),
                0.01,
                format="%.4f",
                **control(f"{name} {end} {own}"),
            )
            for name, value in zip(structure.free_constants, structure.constants, strict=True)
        ]
        for side, end in zip(st.columns(2), ("first", "last"), strict=True)
    ]
    if ends[0] == ends[1]:
        st.caption("Type the end members' lattice constants, or the peaks will not move.")
    return substitution_series(
        structure, site, element, np.linspace(low, high, count), np.array(ends)
    )


def _shares() -> list[float]:
    """Of the first and the last member. They are saved as one setting."""
    key = control("shares")["key"]
    boxes = [f"{end} share" for end in ("First", "Last")]

    def typed() -> None:
        settings.remember(key, [st.session_state[box] for box in boxes])

    shares = [float(share) for share in settings.remembered(key, [0.0, 0.5])]
    for side, box, share in zip(st.columns(2), boxes, shares, strict=True):
        st.session_state[box] = share
        side.number_input(
            f"{box} of the site", 0.0, 1.0, step=0.025, format="%g", key=box, on_change=typed
        )
    return shares


def _instrument(wavelength: float | None) -> Instrument:
    """It starts like the first whole scan, so that the references can be compared with it."""
    start = Instrument(ANODES["Cu"][0], 10, 90, 0.1)
    if patterns := library.current().patterns:
        half = np.median([covered(pattern) for pattern in patterns]) / 2
        like = align([next(pattern for pattern in patterns if covered(pattern) >= half)])
        width = typical_width(like.intensities[0]) * like.step
        low, high = np.clip(like.two_theta[[0, -1]], 0.5, 170).tolist()
        start = Instrument(
            like.wavelength or wavelength or start.wavelength, low, high, max(width, 0.005)
        )
    fields = (
        ("Wavelength (Å)", 0.05, 15.0, start.wavelength),
        ("From 2θ (°)", 0.5, 170.0, start.low),
        ("To 2θ (°)", 0.5, 170.0, start.high),
        ("Peak width (°)", 0.005, 100.0, round(start.width, 3)),
    )
    sides = [*st.columns(2), *st.columns(2)]
    a, b, c, d = (
        side.number_input(
            label, least, most, float(value), format="%g", **control(f"{label} {value}")
        )
        for side, (label, least, most, value) in zip(
            [sides[0], *sides[2:], sides[1]], fields, strict=True
        )
    )
    return Instrument(
        a, b, c, d, st.toggle("Apply the CIF's thermal displacements", **control("thermal"))
    )
