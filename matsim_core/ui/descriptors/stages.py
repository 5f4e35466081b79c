"""The page's background work: the search, its repeats in folds, and single models."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass

import streamlit as st

from matsim_core.alloys.rows import Describer
from matsim_core.common.records import digest
from matsim_core.common.steps import Steps
from matsim_core.common.threads import WORKERS
from matsim_core.common.words import duration
from matsim_core.relevance.checkpoint import Batches, checkpoint_file
from matsim_core.relevance.plan import Plan, quick_plan
from matsim_core.relevance.ranking import Question
from matsim_core.relevance.scoring import subset_cost
from matsim_core.relevance.search import Search, search_steps
from matsim_core.relevance.summary import plan_text
from matsim_core.relevance.validation import Nested, checked_rows, fit_subset, nested_steps, refine
from matsim_core.ui import jobs, storage, workspace
from matsim_core.ui.descriptors import planning
from matsim_core.ui.descriptors.source import Source
from matsim_core.ui.loading import awaited, soon, stop_or_continue
from matsim_core.ui.text import literal, show_error
from matsim_core.whatif.rivals import Rival

_KEPT_CHECKPOINTS = 8


@dataclass(frozen=True)
class Shown:
    search: Search
    key: str
    final: bool


def search(source: Source) -> Shown | None:
    """The quick search, until a longer one that the user started has finished."""
    if source.finished:
        return Shown(source.finished, source.key, True)
    if plan := planning.started(source):
        key = digest("subsets", source.key, plan)
        work = _work(source, plan, _checkpoint(key))
        status = jobs.run(planning.LONG, key, work, scope=key, kind=Search)
        if status.value and status.final:
            return Shown(status.value, key, True)
        if status.error:
            show_error(status.error)
        else:
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                stop_or_continue(planning.LONG, status, _label(source, plan))
    plan = quick_plan(source.problem)
    key = digest("subsets", source.key, plan)
    status = jobs.run("subsets", key, _work(source, plan, nullcontext), scope=key, kind=Search)
    label = f"{_label(source, plan)}: some {duration(plan.cost(source.problem) / WORKERS)}"
    if (found := awaited("subsets", status, label)) is None:
        return None
    if not status.final:
        with st.container(horizontal=True, vertical_alignment="center"):
            stop_or_continue("subsets", status, _label(source, plan))
        key = digest(key, len(found.stored.values))
    return Shown(found, key, status.final)


def _label(source: Source, plan: Plan) -> str:
    return literal(f"Working on {plan_text(source.problem, plan)}")


def _checkpoint(key: str) -> Callable[[], AbstractContextManager[Batches | None]]:
    if folder := storage.folder("checkpoints"):
        for old in storage.newest_first(list(folder.glob("[0-9a-f]" * 64)))[_KEPT_CHECKPOINTS:]:
            old.unlink(missing_ok=True)
        return lambda: checkpoint_file(folder / key)
    if st.session_state.get("checkpoint", [None])[0] != key:
        st.session_state["checkpoint"] = key, {}
    batches = st.session_state["checkpoint"][1]
    return lambda: nullcontext(batches)


def _work(
    source: Source, plan: Plan, checkpoint: Callable[[], AbstractContextManager[Batches | None]]
) -> Callable[[Search | None], Steps[Search]]:
    def work(_: Search | None) -> Steps[Search]:
        with (
            checkpoint() as batches,
            closing(search_steps(source.problem, plan, checkpoint=batches)) as steps,
        ):
            for share, found in steps:
                if found:
                    found.best  # noqa: B018  (sorting millions of scores must not hold up the page)
                yield share, found

    return work


def nested(shown: Shown) -> Nested | None:
    if not shown.final:
        return None
    key = digest("nested", shown.key)

    def work(_: Nested | None) -> Steps[Nested]:
        return nested_steps(checked_rows(shown.search), shown.search.plan)

    return jobs.run("nested", key, work, scope=key, kind=Nested).value


def refined(name: str, shown: Shown, questions: list[Question]) -> Shown:
    """A guided search has not looked where new questions point. Meanwhile, its scores answer."""
    if shown.search.exhaustive or not shown.final or not questions:
        return shown
    key = digest("refined", shown.key, questions)
    found = soon(name, key, lambda: refine(shown.search, questions), 1.0, Search)
    if found is None:
        st.caption("Searching further for this choice; the scores may still rise.")
    return Shown(found, key, True) if found else shown


def offer_best(source: Source, shown: Shown) -> None:
    problem, grid = checked_rows(shown.search), shown.search.plan.grid

    def fit() -> Rival:
        assert source.draft
        model = fit_subset(problem, shown.search.best.mask, grid)
        return Rival("The best subset", Describer.for_dataset(source.draft.dataset), subset=model)

    if shown.final and source.draft and not source.draft.recipe.rows:
        cost = subset_cost(len(problem.y), grid)
        if rival := soon("best subset", digest("rival", shown.key), fit, cost, Rival):
            workspace.offer(source.draft, rival)
