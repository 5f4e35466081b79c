"""The preparation's controls, and the before and after view."""

import re

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.records import digest
from matsim_core.common.words import counted, listed, number, shortened, span
from matsim_core.figures.patterns import before_after_figure
from matsim_core.project.pattern_accounts import preparation_account
from matsim_core.ui import recording
from matsim_core.ui.cache import cached
from matsim_core.ui.widgets import chart
from matsim_core.ui.xrd.controls import choose_pattern
from matsim_core.ui.xrd.library import control, preset
from matsim_core.ui.xrd.short_scans import comparable
from matsim_core.ui.xrd.stages import InUse
from matsim_core.xrd.alignment import Series
from matsim_core.xrd.doublet import NO_TWIN
from matsim_core.xrd.preparation import Preparation, strippable

_NORMALISATIONS = {"maximum": "Highest peak", "area": "Area", "none": "None"}


def preparation() -> Preparation:
    """As the controls were last set. They are drawn only on their own tab."""
    low, high = preset("from"), preset("to")
    return Preparation(
        crop=(-180.0 if low is None else low, 180.0 if high is None else high),
        excluded=_ranges(preset("excluded", "")),
        background=preset("background", False),
        strip_alpha2=preset("alpha2", False),
        smoothing=preset("smoothing", 0.0),
        square_root=preset("root", False),
        normalisation=preset("normalisation", "maximum"),
    )


def _ranges(text: str) -> tuple[tuple[float, float], ...]:
    ranges = []
    for part in filter(None, map(str.strip, re.split(r";|,\s", text))):
        found = re.fullmatch(r"(\d+\.?\d*)\s*(?:-|–|to)\s*(\d+\.?\d*)\s*°?", part.replace(",", "."))
        if not found or float(found[1]) >= float(found[2]):
            raise MatsimError(
                f"Under Prepare, {quoted(part)} is not a range. Write it like 28.2-28.7."
            )
        ranges.append((float(found[1]), float(found[2])))
    return tuple(ranges)


def view(data: InUse) -> None:
    data = comparable(data)
    raw = data.aligned()
    controls, picture = st.columns([1, 3], gap="medium")
    with controls:
        for side, word, end in zip(
            st.columns(2), ("from", "to"), raw.two_theta[[0, -1]], strict=True
        ):
            side.number_input(
                f"Crop {word} (°)",
                value=None,
                format="%g",
                placeholder=f"{end:.4g}",
                **control(word),
            )
        st.text_input(
            "Exclude (°)",
            placeholder="28.2-28.7; 47-48",
            help="Ranges to bridge with a straight line, such as a substrate's peaks.",
            **control("excluded"),
        )
        st.toggle("Subtract the background", preset("background", False), **control("background"))
        st.toggle(
            "Strip Kα2",
            help="For an X-ray tube without a Kα1 monochromator. Patterns that have no Kα2, such "
            "as simulated ones, stay as they are.",
            **control("alpha2"),
        )
        st.select_slider(
            "Smoothing (°)", [0.0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5], **control("smoothing")
        )
        st.toggle("Square-root scale", help="Gives weak peaks more say.", **control("root"))
        st.selectbox(
            "Normalise to",
            list(_NORMALISATIONS),
            0,
            _NORMALISATIONS.__getitem__,
            **control("normalisation"),
        )
    prepared, _ = data.prepared(preparation())
    recording.account(data.account + preparation_account(preparation()))
    with picture:
        row = choose_pattern("Pattern", "shown", data)
        x = prepared.two_theta
        sentence = (
            f"{counted(len(prepared.names), 'pattern')} are compared over "
            f"{span(x[0], x[-1], '°')}, "
            f"in steps of {number(prepared.step)}°. {_remarks(raw, data.key)}"
            "Composition and Lattice use the patterns as read."
        )
        chart(
            before_after_figure(raw, prepared, row),
            "preparation",
            sentence,
            lambda: pattern_numbers(x, prepared.intensities, list(prepared.names)),
            on_select=None,
        )


def _remarks(raw: Series, key: str) -> str:
    text = ""
    if raw.gaps:
        gaps = listed(shortened([span(low, high, "°") for low, high in raw.gaps], 4))
        text += f"Not every scan covers {gaps}, so all are bridged there. "
    if preparation().strip_alpha2:
        ratios = cached(digest("strippable", key), lambda: strippable(raw))
        if single := ratios.count(NO_TWIN):
            text += f"Not stripped, for having no Kα2: {counted(single, 'pattern')}. "
        changed = zip(raw.names, raw.twins, ratios, strict=True)
        if names := [quoted(name) for name, tube, shown in changed if tube != shown]:
            text += f"Despite the tube, the lines of {listed(shortened(names, 3))} are single. "
    return text


def pattern_numbers(x: np.ndarray, rows: np.ndarray, names: list[str]) -> pd.DataFrame:
    return pd.DataFrame(np.c_[x, rows.T], columns=["2θ (°)", *names])
