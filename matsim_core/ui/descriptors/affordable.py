"""“I can't measure this one”: the best remaining model, or the cheapest good one."""

import pandas as pd
import streamlit as st

from matsim_core.common.words import number
from matsim_core.figures.subsets import trade_off_figure
from matsim_core.relevance.masks import mask_of, members
from matsim_core.relevance.ranking import Question
from matsim_core.relevance.summary import model_table, r2_text
from matsim_core.relevance.validation import Nested
from matsim_core.ui import settings
from matsim_core.ui.descriptors.model import model_view
from matsim_core.ui.descriptors.stages import Shown, refined
from matsim_core.ui.widgets import chart, kept

_BEST, _CHEAPEST = "Best remaining model", "Cheapest good model"


def view(shown: Shown, nested: Nested | None, key: str) -> None:
    labels = shown.search.problem.labels
    left, right = st.columns(2, gap="medium")
    with left:
        without = mask_of(
            st.multiselect(
                "I can't measure",
                range(len(labels)),
                format_func=labels.__getitem__,
                placeholder="Tick descriptors off",
                wrap=True,
                **kept(f"unmeasurable {key}"),
            )
        )
        wanted = st.segmented_control(
            "Show", [_BEST, _CHEAPEST], default=_BEST, required=True, **kept("afford")
        )
        question = Question(without)
        shown = refined("affordable", shown, [question] * bool(without))
        if remaining := shown.search.stored.answer(question):
            best = r2_text(shown.search.best.score)
            text = f"The best remaining R² is {r2_text(remaining.score)}, against {best} with all."
            st.markdown(text if without else f"With all descriptors, the best R² is {best}.")
        if remaining and wanted == _CHEAPEST:
            tolerance = st.select_slider(
                "Loss of R² that I accept",
                [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2],
                0.01,
                **kept("tolerance"),
            )
            question = Question(without, costs=_costs(labels, key), tolerance=tolerance)
            _trade_off(shown, question)
    with right:
        model_view("affordable", shown, nested, question)


def _costs(labels: list[str], key: str) -> tuple[float, ...]:
    """An editor forgets its changes when its tab closes, so they are kept beside it."""
    costs: list[float] = settings.remembered(f"costs {key}", [1.0] * len(labels))
    editor = f"cost editor {key}"
    if editor not in st.session_state:
        st.session_state[f"first costs {key}"] = list(costs)
    table = pd.DataFrame({"Descriptor": labels, "Cost": st.session_state[f"first costs {key}"]})
    cost = st.column_config.NumberColumn(
        min_value=0.0, max_value=1e12, required=True, help="In any unit, such as hours or euros."
    )
    edited = st.data_editor(
        table,
        key=editor,
        hide_index=True,
        disabled=["Descriptor"],
        column_config={"Cost": cost},
        height=min(35 * len(labels) + 38, 250),
    )
    costs[:] = edited["Cost"].fillna(1.0).tolist()
    return tuple(costs)


def _trade_off(shown: Shown, question: Question) -> None:
    search = shown.search
    front, chosen = search.stored.front(question), search.stored.answer(question)
    assert chosen
    costs = [sum(question.costs[own] for own in members(model.mask)) for model in front]
    sentence = f"The cheapest good model costs {number(costs[front.index(chosen)])} and scores "
    sentence += f"{r2_text(chosen.score)}. The best costs {number(costs[0])}."
    chart(
        trade_off_figure(search, front, costs, "Cost", chosen),
        "cost",
        sentence,
        lambda: model_table(search.problem, front).assign(Cost=costs),
        on_select=None,
    )
