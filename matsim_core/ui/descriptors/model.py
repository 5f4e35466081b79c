"""One model: its parity plot, with the nested score beside the optimistic one."""

import math

import pandas as pd
import streamlit as st

from matsim_core.common.folds import Parity
from matsim_core.common.records import digest
from matsim_core.common.words import counted, quantity
from matsim_core.figures.samples import sample_figure
from matsim_core.project.report import Block
from matsim_core.relevance.problem import Problem
from matsim_core.relevance.ranking import Question
from matsim_core.relevance.scoring import Grid, subset_cost
from matsim_core.relevance.summary import r2_text
from matsim_core.relevance.validation import Nested, checked_rows, fit_subset
from matsim_core.tables.frame import side_by_side
from matsim_core.tables.units import header_unit
from matsim_core.ui import recording, selection
from matsim_core.ui.descriptors.stages import Shown
from matsim_core.ui.loading import soon
from matsim_core.ui.text import literal
from matsim_core.ui.widgets import chart, placeholder

_HEIGHT = 340


def left_out(name: str, shown: Shown, mask: int) -> tuple[Problem, Grid, Parity] | None:
    problem, grid = checked_rows(shown.search), shown.search.plan.grid

    def compute() -> tuple[Problem, Grid, Parity]:
        model = fit_subset(problem, mask, grid)
        return problem, model.setting, model.left_out()

    key = digest("left out", shown.key, mask)
    return soon(
        f"model {name}",
        key,
        compute,
        subset_cost(len(problem.y), grid),
        tuple[Problem, Grid, Parity],
    )


def model_view(name: str, shown: Shown, nested: Nested | None, choice: Question | int) -> None:
    """`choice` is a question for the search to answer, or a subset that the user picked."""
    search = shown.search
    if isinstance(choice, Question):
        if (answer := search.stored.answer(choice)) is None:
            st.info("No model is left." if search.exhaustive else "The search tried no such model.")
            return
        mask = answer.mask
    else:
        mask = choice
    names = literal("; ".join(search.problem.named(mask)))
    show = st.markdown if len(names) < 300 else st.caption
    show(f"**{counted(mask.bit_count(), 'descriptor')}:** {names}")
    found = left_out(name, shown, mask) if shown.final else None
    if found is None:
        placeholder("Its parity plot follows.", _HEIGHT + 110)
        return
    problem, setting, parity = found
    optimistic, honest = st.columns(2)
    optimistic.metric(
        "Leave-one-out R²",
        r2_text(parity.r2),
        help="Optimistic: the subset and the kernel setting were chosen for this very score.",
    )
    r2 = nested_r2(name, shown, nested, choice)
    honest.metric(
        "Nested R²",
        score := "…" if r2 is None else "none" if math.isnan(r2) else r2_text(r2),
        help="Quote this one. The choice of subset and setting is made again without each fold of "
        "rows, and then tested on it."
        if isinstance(choice, Question)
        else "The kernel setting is chosen without each fold of rows, and then tested on it. If "
        "you picked the subset for its score, this is still optimistic.",
    )
    text = f"Model with {'; '.join(problem.named(mask))}: leave-one-out R² {r2_text(parity.r2)}"
    recording.add(f"model {name}", Block(f"{text}, which is optimistic; nested R² {score}."))
    observed = problem.y.rename(f"Observed {problem.y.name}")
    predicted = pd.Series(parity.predicted, observed.index, name=f"Predicted {problem.y.name}")
    sentence = "Each point is predicted without its own row; the mean error is "
    sentence += quantity(parity.mae, header_unit(str(problem.y.name)))
    sentence += f" (γ = {setting.gammas[0]:g}, λ = {setting.ridges[0]:g})."
    if len(observed) > len(search.samples.place):
        sentence += (
            f" These scores are from {counted(len(observed), 'row')}, more than the search's."
        )
    selected = selection.flags(observed.index.to_numpy())
    chart(
        sample_figure(
            observed, predicted, problem.names, selected=selected, parity=True, height=_HEIGHT
        ),
        f"parity-{name}",
        sentence,
        lambda: side_by_side(problem.names.rename("Name"), observed, predicted),
    )


def nested_r2(
    name: str, shown: Shown, nested: Nested | None, choice: Question | int
) -> float | None:
    """None until it is known, and NaN if some fold has no such model."""

    def compute() -> float:
        assert nested
        parity = nested.parity(choice)
        return parity.r2 if parity else math.nan

    if nested is None:
        return None
    first = nested.searches[0]
    cost = len(nested.searches) * subset_cost(len(first.problem.y), first.plan.grid)
    cost += isinstance(choice, Question) and not first.exhaustive
    return soon(f"nested {name}", digest("nested R²", shown.key, choice), compute, cost, float)
