"""Screening: rank many candidates, trade two targets off, and suggest what to make next."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.alloys.rows import Alloys
from matsim_core.alloys.suggestions import numeric_columns
from matsim_core.common.digits import spread_digits
from matsim_core.common.errors import MatsimError
from matsim_core.common.records import digest
from matsim_core.common.steps import Steps
from matsim_core.common.words import counted, percent
from matsim_core.figures.whatif import pareto_figure, ranking_figure
from matsim_core.project.report import Block
from matsim_core.tables.frame import side_by_side
from matsim_core.ui import jobs, recording, workspace
from matsim_core.ui.cache import cached
from matsim_core.ui.loading import awaited
from matsim_core.ui.text import errors_shown, literal
from matsim_core.ui.whatif import stages
from matsim_core.ui.whatif.candidates import Candidates, choose_candidates
from matsim_core.ui.widgets import chart, csv_button, kept, rounded
from matsim_core.ui.workspace import control
from matsim_core.whatif.screening import Goal, Screen, pareto_front, screen, suggest
from matsim_core.whatif.summary import Model, readable, reason, screen_table

_KINDS: dict[Any, str] = {"high": "High", "low": "Low", "wanted": "A wanted value"}
_SHOWN = 12


@dataclass(frozen=True)
class _Ranked:
    model: Model
    screened: Screen
    goal: Goal
    names: tuple[str, ...]
    about: str
    key: str

    def table(self, rows: np.ndarray) -> pd.DataFrame:
        return screen_table(
            self.model.predictor, self.screened, self.model.target, rows, self.names
        )

    def labels(self, rows: np.ndarray) -> list[str]:
        named = self.names or self.screened.alloys.fractions.shape[1]
        return (
            list(self.table(rows).iloc[:, 0])
            if named
            else [f"No. {k + 1}" for k in range(len(rows))]
        )


def view(fitted: stages.Fitted, alloy: Alloys) -> None:
    controls, results = st.columns([1, 2], gap="large")
    with controls:
        goal = _goal(fitted.model, "first")
        second = _second_target()
        second_goal = st.container()
        candidates = choose_candidates(fitted.model.predictor.training, alloy)
    if candidates is None:
        return
    with results, errors_shown():
        if (first := _rank("screen", fitted, candidates, goal)) is None:
            return
        _suggestions(first)
        _ranking(first)
        other = second and stages.fitted("second experts", second, fitted.form, mapped=False)
        if other:
            with second_goal:
                goal = _goal(other.model, "second")
            same = replace(candidates, key=first.key, make=lambda: (first.screened.alloys, ""))
            if ranked := _rank("second screen", other, same, goal):
                _pareto(first, ranked)


def _goal(model: Model, which: str) -> Goal:
    target, keep = model.target, f"{which} {model.target.label}"
    kind: Any = st.segmented_control(
        literal(f"I want {target.name} to be"),
        _KINDS,
        default="high",
        format_func=_KINDS.__getitem__,
        required=True,
        **control(f"goal {keep}"),
    )
    if kind != "wanted":
        return Goal(kind)
    known = target.shown(model.predictor.training.y)
    typical = float(f"{np.median(known):.{spread_digits(known) - 2}g}")
    wanted = st.number_input(
        literal(target.label), value=typical, format="%g", **control(f"wanted {keep}")
    )
    if target.logarithm and wanted <= 0:
        raise MatsimError("This target is modelled by its logarithm. Give a value above 0.")
    return Goal(kind, target.modelled(wanted))


def _second_target() -> workspace.Draft | None:
    current = workspace.active()
    dataset = current.dataset
    used = (*dataset.conditions, dataset.volume)
    others = [name for name in numeric_columns(current.table) if name in dataset.others]
    if not (others := [name for name in others if name not in used]):
        return None
    name = st.selectbox(
        "A second target", others, None, placeholder="None", **control("second target")
    )
    choices: dict[str, Any] = {
        "logarithm": False,
        "conversion": None,
        "columns": dataset.conditions,
    }
    return (
        replace(current, recipe=replace(current.recipe, target=name, **choices)) if name else None
    )


def _rank(slot: str, fitted: stages.Fitted, candidates: Candidates, goal: Goal) -> _Ranked | None:
    def work(_: tuple[Screen, str] | None) -> Steps[tuple[Screen, str]]:
        alloys, about = candidates.make()
        for share, screened in screen(fitted.model.predictor, alloys):
            yield share, (screened, about) if screened else None

    key = digest("screen, each range on its own scale", fitted.key, candidates.key)
    found = awaited(
        slot, jobs.run(slot, key, work, scope=key, kind=tuple[Screen, str]), "Screening"
    )
    return found and _Ranked(fitted.model, found[0], goal, candidates.names, found[1], key)


def _suggestions(ranked: _Ranked) -> None:
    predictor, goal = ranked.model.predictor, ranked.goal
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**Make these next**, for {literal(ranked.model.target.name)}", width="stretch"
        )
        count = st.number_input(
            "Batch size", 1, 20, 5, width=130, label_visibility="collapsed", **kept("batch")
        )
    key = digest("batch", ranked.key, goal, count)
    batch = cached(key, lambda: suggest(predictor, ranked.screened, goal, count))
    if not batch:
        st.info("Every candidate is already known. Widen the limits, or take a smaller step.")
        return
    rows, target = np.array([own.row for own in batch]), ranked.model.target
    reasons = [reason(own, ranked.screened, goal) for own in batch]
    found = ranked.screened
    values, margins = found.forecast.value, (found.high - found.low) / 2
    st.markdown(
        "\n".join(
            f"1. **{literal(name)}: {literal(target.text(values[row], margins[row]))}** "
            + literal(f"(90%: {target.range_text(found.low[row], found.high[row])}). {why}")
            for name, row, why in zip(ranked.labels(rows), rows, reasons, strict=True)
        )
    )
    table = side_by_side(ranked.table(rows), pd.Series(reasons, name="Reason"))
    recording.add("batch", Block("Suggested next.", table=readable(table)))
    if (conditions := found.alloys.rows(rows).conditions).size and (
        found.alloys.conditions.nunique() > 1
    ).any():
        st.dataframe(rounded(conditions).set_axis(range(1, len(rows) + 1)), width="content")
    csv_button("This batch", "next-batch", lambda: table)


def _ranking(ranked: _Ranked) -> None:
    screened, y = ranked.screened, ranked.model.predictor.training.y
    order = cached(digest("order", ranked.key, ranked.goal), lambda: screened.ranking(ranked.goal))
    top, best = order[:_SHOWN], float(y[ranked.goal.merit(y).argmax()])
    sentence = (
        f"The best of {counted(len(order), 'candidate')}, with 90% intervals. {ranked.about} "
    )
    if screened.outside.any():
        sentence += f"Of them, {percent(screened.outside.mean())} lie outside the data. "
    figure = ranking_figure(ranked.model.target, screened, top, ranked.labels(top), best)
    chart(
        figure,
        "ranking",
        sentence + "The CSV has all.",
        lambda: ranked.table(order),
        on_select=None,
    )


def _pareto(first: _Ranked, second: _Ranked) -> None:
    values = first.screened.forecast.value, second.screened.forecast.value
    front = pareto_front(first.goal.merit(values[0]), second.goal.merit(values[1]))
    targets = first.model.target, second.model.target

    def numbers() -> pd.DataFrame:
        rows = np.r_[front, np.setdiff1d(np.arange(len(values[0])), front)]
        on_front = pd.Series(np.arange(len(rows)) < len(front), name="On the Pareto front")
        return side_by_side(first.table(rows), second.table(rows), on_front)

    sentence = f"The front holds {counted(len(front), 'candidate')} that no other is predicted to "
    sentence += "beat in both targets. The CSV has all, with their intervals."
    figure = pareto_figure(targets, values, front, first.labels(front))
    chart(figure, "pareto", sentence, numbers, on_select=None)
