"""The controls that make the alloy in question: a formula, sliders and conditions."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.alloys.elements import element_table
from matsim_core.alloys.formula import format_formula, parse_formula
from matsim_core.alloys.rows import Alloys
from matsim_core.common.errors import MatsimError
from matsim_core.common.words import span
from matsim_core.similarity.experts.features import Training
from matsim_core.ui import settings, workspace
from matsim_core.ui.text import literal, show_error
from matsim_core.ui.workspace import control
from matsim_core.whatif.sweeps import with_share

_FORMULA, _ELEMENTS = "what-if formula", "what-if elements"
_MOST_IN_VIEW = 8
_BOX = 92  # pixels


def _start(known: Training) -> Alloys:
    """A known alloy with a fairly high value."""
    return known.alloys.rows(np.argsort(known.y, kind="stable")[[int(0.8 * len(known.y))]])


def _state(known: Training) -> dict[str, Any]:
    """`percent` is the last good composition, and `text` what the box shows."""
    state: dict[str, Any] = settings.remembered(f"what-if alloy {workspace.active().token}", {})
    if not state:
        fractions = _start(known).fractions.iloc[0]
        _set(state, fractions[fractions > 0].to_dict())
    return state


def _set(state: dict[str, Any], amounts: dict[str, float], text: str | None = None) -> None:
    total = sum(amounts.values())
    percent = {element: 100 * amount / total for element, amount in amounts.items()}
    shown = format_formula({element: x for element, x in percent.items() if x > 0})
    state.update(percent=percent, text=text or shown, fault=None)


def choose_alloy(known: Training) -> Alloys:
    describer = known.describer
    if describer.elements:
        _composition(known)
    many = known.alloys.conditions.shape[1] > _MOST_IN_VIEW
    with st.container(height=480 if many else "content", border=many, gap="xsmall"):
        start = _start(known).conditions.iloc[0]
        conditions = {
            str(name): _condition(own, start[name], describer.categories.get(str(name)))
            for name, own in known.alloys.conditions.items()
        }
    return Alloys.one(_state(known)["percent"] if describer.elements else {}, conditions)


def _composition(known: Training) -> None:
    state = _state(known)

    def typed() -> None:
        text = st.session_state[_FORMULA]
        try:
            _set(state, parse_formula(text), text)
        except MatsimError as error:
            state.update(text=text, fault=f"{error} The last good alloy stays.")

    def picked() -> None:
        amounts = {e: state["percent"].get(e, 0.0) for e in st.session_state[_ELEMENTS]}
        if amounts:
            _set(state, amounts if any(amounts.values()) else dict.fromkeys(amounts, 1.0))

    def changed(element: str, key: str) -> None:
        _set(state, with_share(state["percent"], element, st.session_state[key]))

    st.session_state[_FORMULA], st.session_state[_ELEMENTS] = state["text"], list(state["percent"])
    st.text_input(
        "Formula",
        key=_FORMULA,
        on_change=typed,
        help="Such as Fe65Co35, Sm(Fe0.8Co0.2)12, or Ti-6Al-4V by weight. Press Enter.",
    )
    with st.container():  # always there, so that the sliders below keep their place and focus
        if state["fault"]:
            show_error(state["fault"])
    elements = dict.fromkeys([*known.describer.elements, *element_table().index])
    st.multiselect("Elements, in at.%", elements, key=_ELEMENTS, on_change=picked, wrap=True)
    with st.container(gap="xxsmall"):
        for element, percent in state["percent"].items():
            slider, box = f"share {element}", f"typed share {element}"
            st.session_state[slider] = min(round(percent, 1), 100.0)
            st.session_state[box] = min(float(f"{percent:.6g}"), 100.0)
            row = _row()
            row.markdown(f"**{element}**", width=24)
            both: dict[str, Any] = {
                "on_change": changed,
                "disabled": len(state["percent"]) == 1,
                "label_visibility": "collapsed",
            }
            row.slider(element, 0.0, 100.0, step=0.5, key=slider, args=(element, slider), **both)
            row.number_input(
                f"{element} (at.%)",
                0.0,
                100.0,
                format="%g",
                width=_BOX,
                key=box,
                args=(element, box),
                **both,
            )


def _row() -> Any:
    return st.container(horizontal=True, wrap=False, vertical_alignment="center")


def _condition(known: pd.Series, start: Any, categories: tuple[str, ...] | None) -> Any:
    label, keep = literal(known.name), control(f"what-if {known.name}")
    if categories:
        index = categories.index(start) if start in categories else 0
        return st.selectbox(label, categories, index, **keep)
    low, high = float(known.min()), float(known.max())
    typical = float(known.median())
    known_range = f"The known rows have {span(low, high, None)}."
    # A slider is no use for one value, or for times from seconds to days.
    if low == high or high - low > 20 * (typical - low) > 0:
        return st.number_input(label, value=float(start), format="%g", help=known_range, **keep)
    step = 10 ** np.floor(np.log10((high - low) / 50))
    ends = np.array([low - (high - low) / 5, high + (high - low) / 5])
    first = step * np.floor(max(ends[0], 0 if low >= 0 else -np.inf) / step)
    last = step * np.ceil(ends[1] / step)
    # The box holds the value. The slider only sets it, since it has steps and ends.
    box, slider = keep["key"], f"slid {keep['key']}"

    def slid() -> None:
        st.session_state[box] = float(f"{st.session_state[slider]:.12g}")

    value = st.session_state.setdefault(box, float(start))
    st.session_state[slider] = float(np.clip(value, first, last))
    with st.container(gap=None):
        st.caption(label, help=known_range)
        row = _row()
        hidden: dict[str, Any] = {"label_visibility": "collapsed"}
        row.slider(label, first, last, None, step, "%.9g", slider, on_change=slid, **hidden)
        return row.number_input(label, step=float(step), format="%g", width=_BOX, **hidden, **keep)
