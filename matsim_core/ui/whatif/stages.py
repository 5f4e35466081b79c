"""The page's models: the mixture of experts, fitted in the background, and the other pages'."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from matsim_core.alloys.rows import Alloys, Describer
from matsim_core.common.records import digest
from matsim_core.common.steps import Steps
from matsim_core.relevance.scoring import subset_cost
from matsim_core.relevance.validation import checked_rows, fit_subset
from matsim_core.similarity.experts.features import Training
from matsim_core.similarity.experts.predictor import Form, fit_steps
from matsim_core.ui import jobs, workspace
from matsim_core.ui.loading import awaited, soon
from matsim_core.ui.widgets import kept, literal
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


def measurements(current: workspace.Draft) -> list[Measurement]:
    """They last while the table, the target and the columns that describe a row do."""
    dataset = current.dataset
    columns = dataset.conditions, dataset.volume, dataset.descriptor_set == "own"
    key = digest(current.token, dataset.label, columns)
    added: list[Measurement] = st.session_state.setdefault("measured", {}).setdefault(key, [])
    return added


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
    dataset, added = current.dataset, tuple(measurements(current))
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

    status = jobs.run(slot, key, work, scope=scope)
    found = awaited(slot, status, literal(f"Finding mechanisms, and learning {dataset.label}"))
    if found and not status.final:
        jobs.progress(slot, "Learning from your measurements. Until then, the last model predicts")
    return found


def rivals() -> list[Rival]:
    """The equation and the best subset that the user last saw for this target."""
    found = []
    if offered := workspace.offered("equation"):
        draft, (equation, factors) = offered
        found.append(Rival("The equation", Describer.for_dataset(draft.dataset), equation, factors))
    if offered := workspace.offered("subset"):
        draft, shown = offered
        problem, grid = checked_rows(shown.search), shown.search.plan.grid

        def fit() -> Rival:
            model = fit_subset(problem, shown.search.best.mask, grid)
            return Rival("The best subset", Describer.for_dataset(draft.dataset), subset=model)

        cost = subset_cost(len(problem.y), grid)
        found += filter(None, [soon("rival", digest("rival", shown.key), fit, cost)])
    return found
