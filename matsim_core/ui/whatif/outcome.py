"""The alloy and its prediction. A control here reruns only this part, and fits nothing."""

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.alloys.rows import Alloys
from matsim_core.common.forecast import Forecast
from matsim_core.common.records import digest
from matsim_core.common.words import listed, percent
from matsim_core.figures.forecast import known_map, outcome_bins, outcome_figure, with_places
from matsim_core.project.report import Block
from matsim_core.tables.frame import side_by_side
from matsim_core.ui import jobs, recording, selection
from matsim_core.ui.text import literal
from matsim_core.ui.whatif.alloy import choose_alloy
from matsim_core.ui.widgets import chart, rounded, row_table
from matsim_core.whatif.rivals import Rival
from matsim_core.whatif.summary import (
    Model,
    competitors,
    mechanism_name,
    mechanism_text,
    nearest_table,
    prediction_text,
    rival_text,
    value_text,
)

_ALLOY, _DRAWN_FOR = "what-if alloy", "what-if page drawn for"


def alloy_and_outcome(model: Model, rivals: list[Rival]) -> Alloys:
    st.session_state[_DRAWN_FOR] = None
    _live(model, rivals)
    alloy: Alloys = st.session_state[_ALLOY]
    st.session_state[_DRAWN_FOR] = digest(alloy, selection.ids())
    return alloy


@st.fragment
def _live(model: Model, rivals: list[Rival]) -> None:
    controls, results = st.columns([1, 2], gap="large")
    with controls:
        st.session_state[_ALLOY] = alloy = choose_alloy(model.predictor.training)
    with results:
        forecast = model.predictor.predict(alloy)
        _numbers(model, forecast)
        recording.add("prediction", Block(prediction_text(model, alloy, forecast)))
        with st.container():
            if reasons := model.predictor.coverage.reasons(alloy):
                text = "**Outside the data: take care.** " + literal(" ".join(reasons))
                recording.add("outside", Block(f"It lies outside the data. {' '.join(reasons)}"))
                st.warning(text, icon=":material/explore_off:")
            others = _second_opinions(model, rivals, alloy, forecast)
        _distribution(model, forecast, others)
    _neighbours(model, alloy, forecast)
    if st.session_state[_DRAWN_FOR] not in (None, digest(alloy, selection.ids())):
        jobs.redraw_soon()  # the sweeps below follow once the control rests


def _numbers(model: Model, forecast: Forecast) -> None:
    target, rivals = model.target, competitors(forecast)
    with st.container(horizontal=True, gap="large"):
        if len(rivals) == 1:
            st.metric(
                literal(f"Predicted {target.name}"),
                literal(value_text(target, forecast)),
                width="content",
            )
        for expert in rivals * (len(rivals) > 1):
            name, chance = mechanism_name(model.predictor, expert), forecast.weights[0, expert]
            st.metric(
                literal(f"{target.name} if {name} ({percent(chance)})"),
                literal(value_text(target, forecast.only(expert))),
                width="content",
            )
        st.metric(
            "90% interval",
            literal(target.range_text(*forecast.interval())),
            help="Intervals like this held 9 in 10 known values, each predicted without its own "
            "composition.",
            width="content",
        )


def _second_opinions(
    model: Model, rivals: list[Rival], alloy: Alloys, forecast: Forecast
) -> dict[str, float]:
    values = {}
    for rival in rivals:
        if lacking := rival.lacking(alloy):
            st.caption(
                literal(f"{rival.name} cannot predict here: it needs {listed(lacking[:4])}.")
            )
        else:
            values[rival.name] = float(rival.predict(alloy, forecast.floor)[0])
    if values:
        st.markdown(literal(text := rival_text(values, forecast, model.target)))
        recording.add("rivals", Block(text))
    return values


def _distribution(model: Model, forecast: Forecast, others: dict[str, float]) -> None:
    def numbers() -> pd.DataFrame:
        middles, chances = outcome_bins(model, forecast)
        names = [f"Probability, {mechanism_name(model.predictor, k)}" for k in range(len(chances))]
        values = pd.Series(model.target.shown(middles), name=model.target.label)
        return side_by_side(values, pd.DataFrame(chances.T, columns=names))

    sentence = mechanism_text(model.predictor, forecast, model.target)
    chart(outcome_figure(model, forecast, others), "outcome", sentence, numbers, on_select=None)


def _neighbours(model: Model, alloy: Alloys, forecast: Forecast) -> None:
    left, right = st.columns([2, 3], gap="large")
    with right:
        st.markdown("**Nearest known**")
        row_table(rounded(nearest_table(model, alloy, 7)), "nearest")
    if (alloy_map := model.predictor.map) is None:
        left.caption("There is no map, since eRSM needs more rows to tell mechanisms apart.")
        return
    places, selected = model.predictor.places(alloy), selection.flags(model.names.index.to_numpy())

    def numbers() -> pd.DataFrame:
        own = competitors(forecast)
        table = pd.DataFrame(
            np.vstack([places[own], alloy_map.points]), columns=["t-SNE 1", "t-SNE 2"]
        )
        return table.assign(Name=["This one"] * len(own) + list(model.names))

    with left:
        figure = with_places(known_map(model), model, forecast, places, selected)
        chart(
            figure,
            "place",
            "The star marks its nearest known row in each likely mechanism.",
            numbers,
        )
