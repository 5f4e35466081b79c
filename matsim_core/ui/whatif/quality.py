"""How good the predictions are on this table, beside plain models (Fig. 6 of Ha et al.)."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from matsim_core.common.records import digest
from matsim_core.common.steps import Steps
from matsim_core.common.words import number, percent, quantity
from matsim_core.figures.samples import sample_figure
from matsim_core.tables.frame import side_by_side
from matsim_core.ui import jobs, selection, workspace
from matsim_core.ui.loading import awaited
from matsim_core.ui.text import finding
from matsim_core.ui.whatif.stages import Fitted
from matsim_core.ui.widgets import chart
from matsim_core.whatif.validation import MIXTURE, Trial, cross_validation, element_hold_out


def view(fitted: Fitted) -> None:
    training, form = fitted.model.predictor.training, fitted.form
    element = None
    if training.describer.elements:
        element = st.selectbox(
            "Hold out",
            training.describer.elements,
            None,
            lambda element: f"Every alloy with {element}",
            placeholder="A fifth of the compositions at a time",
            help="Holding out an element shows how far to trust a prediction for a new one.",
            width=340,
            **workspace.control("held out"),
        )
    if element:
        _trial(fitted, element, lambda: element_hold_out(training, element, form))
    else:
        _trial(fitted, None, lambda: cross_validation(training, form))


def _trial(fitted: Fitted, element: str | None, steps: Callable[[], Steps[Trial]]) -> None:
    key = digest("trial, each range on its own scale", fitted.key, element)
    status = jobs.run("trial", key, lambda _: steps(), scope=key, kind=Trial)
    if (
        trial := awaited("trial", status, "Fitting everything again without the held-out rows")
    ) is None:
        return
    dataset = workspace.active().dataset
    errors = {name: parity.mae for name, parity in trial.parities.items()}
    best, mixture = min(errors, key=errors.__getitem__), trial.parities[MIXTURE]
    text = f"For alloys with {element}, never seen," if element else "For new compositions,"
    known = fitted.model.predictor.training.alloys
    several = known.fractions.size and known.count_compositions() > 4
    text = text if element or several else "For new rows,"
    text += f" the mixture's mean error is {quantity(mixture.mae, dataset.unit)}"
    text += ", the lowest of the three." if best == MIXTURE else f"; {best.lower()} did better."
    text += f" Its 90% intervals held {percent(trial.covered)} of the values."
    if not mixture.r2 > 0.2:
        text += " A single number predicts little here: go by the interval and the outcomes."
    finding(text.replace("gaussian", "Gaussian"))
    names = fitted.model.names.iloc[mixture.rows].rename("Name")
    observed = pd.Series(mixture.observed, names.index, name=f"Observed {dataset.label}")
    values = [mixture.observed, *(parity.predicted for parity in trial.parities.values())]
    low, high = min(map(min, values)), max(map(max, values))
    ends = [low - 0.04 * (high - low), high + 0.04 * (high - low)]
    for column, (name, parity) in zip(st.columns(3), trial.parities.items(), strict=True):
        predicted = pd.Series(parity.predicted, names.index, name=f"Predicted {dataset.label}")
        selected = selection.flags(names.index.to_numpy())
        figure = sample_figure(
            observed, predicted, names, selected=selected, parity=True, height=360
        )
        with column:
            st.markdown(f"**{name}**")
            chart(
                figure.update_xaxes(range=ends).update_yaxes(range=ends),
                f"parity-{name.lower().replace(' ', '-')}",
                f"{name}: MAE {quantity(parity.mae, dataset.unit)}, R² {number(parity.r2)}.",
                side_by_side(names, observed, predicted).copy,
            )
