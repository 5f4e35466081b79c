"""The page's models: the mixture of experts, fitted in the background, and the other pages'."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from matsim_core.alloys.rows import Alloys
from matsim_core.common.records import digest
from matsim_core.common.steps import Steps
from matsim_core.project.account import Account
from matsim_core.project.alloy_accounts import prediction_account
from matsim_core.similarity.experts.features import Training
from matsim_core.similarity.experts.predictor import Form, fit_steps
from matsim_core.ui import jobs, workspace
from matsim_core.ui.loading import awaited
from matsim_core.ui.text import literal
from matsim_core.ui.widgets import kept
from matsim_core.whatif.rivals import Rival
from matsim_core.whatif.summary import Model, Target

_FORMS: dict[Form, str] = {
    "learned": "MatSim's mixture of experts",
    "paper": "The paper's mixture of experts",
}


@dataclass(frozen=True)
class Measurement:
    alloy: Alloys
    y: float  # as modelled


@dataclass(frozen=True)
class Fitted:
    model: Model
    form: Form
    key: str


Measured = dict[str, tuple[Measurement, ...]]
Offers = dict[str, tuple[str, Rival]]  # by name, each with its target's key


def _measured_key(current: workspace.Draft) -> str:
    """Measurements last while the table, the target and the columns that describe a row do."""
    dataset = current.dataset
    columns = dataset.conditions, dataset.volume, dataset.descriptor_set == "own"
    return digest(current.token, dataset.label, columns)


def measurements(current: workspace.Draft) -> tuple[Measurement, ...]:
    measured: Measured = st.session_state.get("measured", {})
    return measured.get(_measured_key(current), ())


def set_aside(current: workspace.Draft) -> dict[str, tuple[Measurement, ...]]:
    """Those added under another table, target or choice of conditions."""
    measured: Measured = st.session_state.get("measured", {})
    return {key: own for key, own in measured.items() if key != _measured_key(current)}


def set_measurements(added: tuple[Measurement, ...]) -> None:
    measured = st.session_state.get("measured", {}) | {_measured_key(workspace.active()): added}
    st.session_state["measured"] = {key: own for key, own in measured.items() if own}


def choose_form() -> Form:
    form: Any = st.selectbox(
        "Mixture of experts",
        _FORMS,
        format_func=_FORMS.__getitem__,
        label_visibility="collapsed",
        **kept("expert form"),
    )
    return form


def fitted(slot: str, current: workspace.Draft, form: Form, *, mapped: bool) -> Fitted | None:
    """After a new measurement, the last model stands in until the next is ready."""
    dataset, added = current.dataset, measurements(current)
    scope = digest("experts", current.key, form, mapped)
    key = digest(scope, added)

    def work(_: Fitted | None) -> Steps[Fitted]:
        training, names = Training.of(dataset), pd.Series(dataset.names, dataset.ids)
        for number, own in enumerate(added, start=1):
            training = training.plus(own.alloy, own.y)
            names.loc[-number] = f"{own.alloy.formulas[0] or number} (added)"
        for share, predictor in fit_steps(training, form, mapped=mapped):
            if predictor is None:
                yield share, None
            else:
                yield share, Fitted(Model(predictor, Target.of(dataset), names), form, key)

    status = jobs.run(slot, key, work, scope=scope, kind=Fitted)
    found = awaited(slot, status, literal(f"Finding mechanisms, and learning {dataset.label}"))
    if found and not status.final:
        jobs.progress(slot, "Learning from your measurements. Until then, the last model predicts")
    return found


def rivals() -> list[Rival]:
    """The equation and the best subset that the user last saw for this target."""
    offers: Offers = st.session_state.get("models", {})
    target = workspace.active().target_key
    return [rival for _, (key, rival) in sorted(offers.items(), reverse=True) if key == target]


def account(fitted: Fitted, alloy: Alloys) -> Account:
    current = workspace.active()
    added = [(own.alloy, own.y) for own in measurements(current)]
    return current.account + prediction_account(fitted.form, added, alloy)
