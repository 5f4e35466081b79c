"""Sweeps around the alloy in question."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.alloys.elements import element_table
from matsim_core.alloys.rows import Alloys
from matsim_core.common.digits import error_digits
from matsim_core.common.records import digest
from matsim_core.common.steps import finish
from matsim_core.common.words import counted, number, percent
from matsim_core.figures.whatif import sweep_figure, ternary_figure
from matsim_core.ui import selection
from matsim_core.ui.cache import cached
from matsim_core.ui.whatif.stages import Fitted
from matsim_core.ui.widgets import chart, kept
from matsim_core.whatif import sweeps
from matsim_core.whatif.screening import Screen, screen
from matsim_core.whatif.summary import COMPETING, mechanism_name, screen_table


def _held(alloy: Alloys) -> list[str]:
    fractions = alloy.fractions.iloc[0]
    return list(fractions[fractions > 0].sort_values(ascending=False, kind="stable").index)


def _elements(fitted: Fitted, alloy: Alloys) -> list[str]:
    known = fitted.model.predictor.training.describer.elements
    return list(dict.fromkeys([*_held(alloy), *known, *element_table().index]))


def _screen(fitted: Fitted, alloys: Alloys) -> tuple[Screen, Callable[[], pd.DataFrame]]:
    model = fitted.model
    found = cached(
        digest("sweep", fitted.key, alloys), lambda: finish(screen(model.predictor, alloys))
    )
    return found, lambda: screen_table(model.predictor, found, model.target, np.arange(len(alloys)))


def _sentence(fitted: Fitted, found: Screen, places: list[str], known: int) -> str:
    target, forecast = fitted.model.target, found.forecast
    curves = {"The prediction runs": forecast}
    if (forecast.weights.max(axis=1) < 1 - COMPETING).mean() > 0.5:
        likely = np.flatnonzero(forecast.weights.mean(axis=0) >= COMPETING).tolist()
        predictor = fitted.model.predictor
        curves = {f"If {mechanism_name(predictor, k)}:": forecast.only(k) for k in likely}
    text = ""
    for lead, curve in curves.items():
        value, margin = curve.value, curve.margin
        low, high = value.argmin(), value.argmax()
        text += f"{lead} from {target.text(value[low], margin[low])} at {places[low]} to "
        text += f"{target.text(value[high], margin[high])} at {places[high]}. "
    text += f"It passes {counted(known, 'known row') if known else 'no known row'}."
    if found.outside.any():
        text += f" Of the points, {percent(found.outside.mean())} lie outside the data."
    return text


def _line(
    fitted: Fitted,
    alloys: Alloys,
    x: np.ndarray,
    name: str,
    now: float,
    known: tuple[np.ndarray, np.ndarray],
    suffix: str = "",
) -> None:
    found, numbers = _screen(fitted, alloys)
    selected = selection.flags(fitted.model.names.index.to_numpy())
    figure = sweep_figure(fitted.model, found, x, name, now=now, known=known, selected=selected)
    digits = max(error_digits(np.abs(x).max(), np.ptp(x)), 3)
    chart(
        figure,
        "sweep",
        _sentence(fitted, found, [number(at, digits) + suffix for at in x], len(known[0])),
        numbers,
    )


def substitution(fitted: Fitted, alloy: Alloys) -> None:
    held, fractions = _held(alloy), alloy.fractions.iloc[0]
    with st.container(horizontal=True):
        old = st.selectbox("Replace", held, width=130, **kept(f"replace {sorted(held)}"))
        others = [element for element in _elements(fitted, alloy) if element != old]
        new = st.selectbox("by", others, width=130, **kept(f"replace by {sorted(held)}"))
    rows, shares = sweeps.known_in_mix(fitted.model.predictor.coverage, alloy, [old, new])
    total = fractions.filter([old, new]).sum()
    _line(
        fitted,
        sweeps.substitution(alloy, old, new),
        100 * sweeps.SWEEP,
        f"{new}'s share (%) of {old} + {new}, which are {number(100 * total)} at.% of the alloy",
        100 * fractions.get(new, 0) / total,
        (rows, 100 * shares[:, 1]),
        f"% {new}",
    )


def condition(fitted: Fitted, alloy: Alloys) -> None:
    coverage = fitted.model.predictor.coverage
    name = st.selectbox(
        "Vary", alloy.conditions.select_dtypes("number").columns, width=320, **kept("vary")
    )
    known, now = coverage.known.conditions[name].to_numpy(float), alloy.conditions[name].iloc[0]
    x = np.linspace(min(known.min(), now), max(known.max(), now), len(sweeps.SWEEP))
    rows = sweeps.known_in_condition_sweep(coverage, alloy, name)
    _line(fitted, sweeps.condition_sweep(alloy, name, x), x, name, now, (rows, known[rows]))


def ternary(fitted: Fitted, alloy: Alloys) -> None:
    options = _elements(fitted, alloy)
    elements = st.multiselect(
        "Three elements, which share their total while the others stay",
        options,
        options[:3],
        max_selections=3,
        width=460,
        **kept(f"corners {sorted(_held(alloy))}"),
    )
    if len(elements) < 3:
        st.info("Pick three elements.")
        return
    shares = sweeps.triangle()
    found, numbers = _screen(fitted, sweeps.mix(alloy, elements, shares))
    known = sweeps.known_in_mix(fitted.model.predictor.coverage, alloy, elements)
    now = alloy.fractions.reindex(columns=elements, fill_value=0.0).to_numpy()[0]
    figure = ternary_figure(fitted.model, found, shares, elements, now=now / now.sum(), known=known)
    sentence = _sentence(fitted, found, found.alloys.formulas, len(known[0]))
    chart(figure, "ternary", sentence, numbers, on_select=None)
