"""The views under the tree. Each answers from the stored scores."""

from typing import Any

import pandas as pd
import streamlit as st

from matsim_core.common.words import counted, listed, number, percent
from matsim_core.figures.relevance import correlation_figure
from matsim_core.figures.subsets import density_figure, indicator_figure, trade_off_figure
from matsim_core.project.report import Block
from matsim_core.relevance.masks import mask_of, members
from matsim_core.relevance.problem import Problem, correlations
from matsim_core.relevance.ranking import Question
from matsim_core.relevance.subgroups import Node
from matsim_core.relevance.summary import SAME_SCORE, model_table, r2_text, residual_table
from matsim_core.relevance.validation import Nested
from matsim_core.ui import recording
from matsim_core.ui.descriptors.model import left_out, model_view
from matsim_core.ui.descriptors.stages import Shown
from matsim_core.ui.text import literal
from matsim_core.ui.widgets import chart, csv_button, kept, placeholder, rounded, row_table

_TOP = 50
_MOST_SIZES = 30
_RECHECK = 10
# For Gaussian errors, 5 medians are 3.4 standard deviations.
_SUSPECT = 5


def by_size(shown: Shown, nested: Nested | None, key: str) -> None:
    search = shown.search
    sizes = range(1, min(search.problem.count, _MOST_SIZES) + 1)
    models = [own for size in sizes if (own := search.stored.answer(Question(size=size)))]
    found = {model.mask.bit_count(): model for model in models}
    top = max(model.score for model in models)
    enough = next(size for size, model in found.items() if model.score > top - SAME_SCORE)
    control = f"size {key}"

    def clicked(event: Any) -> None:
        for point in event["points"]:
            st.session_state[control] = point.get("customdata")

    left, right = st.columns(2, gap="medium")
    with right:
        picked = st.selectbox(
            "Number of descriptors",
            found,
            None,
            placeholder=f"{enough}, which is enough",
            **kept(control),
        )
        size = picked or enough
        model_view("size", shown, nested, Question(size=size))
    table = model_table(search.problem, models)
    with left:
        chart(
            trade_off_figure(search, models, list(found), "Number of descriptors", found[size]),
            "best-by-size",
            f"With {counted(enough, 'descriptor')}, R² is within {SAME_SCORE} of the best.",
            lambda: table,
            on_select=clicked,
            lasso=False,
        )
    recording.add("sizes", Block("The best subset of each size.", table=table))
    scores = {"Leave-one-out R²": st.column_config.NumberColumn(format="%.4f")}
    st.dataframe(table, hide_index=True, column_config=scores)


def top_models(shown: Shown) -> None:
    search, problem = shown.search, shown.search.problem
    models = search.stored.top(_TOP)
    always = models[0].mask
    for model in models:
        always &= model.mask
    left, right = st.columns([3, 2], gap="medium")
    with left:
        sentence = f"The top {counted(len(models), 'model')} score {r2_text(models[-1].score)} to "
        sentence += f"{r2_text(models[0].score)}. "
        sentence += (
            f"All hold {listed(problem.named(always))}." if always else "No descriptor is in all."
        )
        figure = indicator_figure(problem, models)
        chart(figure, "top-models", sentence, lambda: model_table(problem, models), on_select=None)
    with right:
        scored, (counts, edges) = search.stored.scored, search.stored.density
        near = float((scored > models[0].score - 0.01).mean())
        tried = "subsets" if search.exhaustive else "subsets tried, which favour good ones,"
        sentence = f"Of the {len(scored):,} {tried} {percent(near)} are within 0.01 of the best."
        if hidden := len(scored) - counts.sum():
            sentence += f" {hidden:,} below {number(edges[0])} are not drawn."
        numbers = pd.DataFrame({"R² from": edges[:-1], "R² to": edges[1:], "Subsets": counts})
        chart(density_figure(search), "density", sentence, lambda: numbers, on_select=None)


def correlation(problem: Problem, tree: list[Node]) -> None:
    def numbers() -> pd.DataFrame:
        table = pd.DataFrame(correlations(problem.X.to_numpy(float)), columns=problem.labels)
        table.insert(0, "Descriptor", problem.labels, allow_duplicates=True)
        return table

    groups = counted(sum(node.is_group for node in tree), "group")
    sentence = f"Frames mark the {groups}. Deep red and deep blue both mean the same information."
    chart(correlation_figure(problem, tree), "correlations", sentence, numbers, on_select=None)
    for names in problem.named(2**problem.count - 1, None):
        if "≡" in names:
            st.caption(literal(f"Counted once: {names}"))


def any_subset(shown: Shown, nested: Nested | None, key: str) -> None:
    problem = shown.search.problem
    left, right = st.columns(2, gap="medium")
    with left:
        best = shown.search.best.mask
        picked = st.multiselect(
            "Descriptors of the model",
            range(problem.count),
            members(best),
            problem.labels.__getitem__,
            wrap=True,
            **kept(f"subset {key} {best}"),
        )
        if not picked:
            st.info("Pick at least one descriptor.")
            return
        _recheck(shown, mask_of(picked))
    with right:
        model_view(
            "picked", shown, nested, Question() if mask_of(picked) == best else mask_of(picked)
        )


def _recheck(shown: Shown, mask: int) -> None:
    if not shown.final or (found := left_out("picked", shown, mask)) is None:
        placeholder("The rows to recheck follow.", 380)
        return
    table = residual_table(found[0], found[2])
    suspects = int((table["Miss / median"] > _SUSPECT).sum())
    row_table(rounded(table.head(max(suspects, _RECHECK))), "recheck")
    sentence = f"Rows to recheck: {suspects:,} miss by more than {_SUSPECT} times the median miss. "
    sentence += "That can be a typing error, another phase, or physics that the descriptors lack."
    st.caption(literal(sentence))
    csv_button("All residuals", "residuals", lambda: table)
