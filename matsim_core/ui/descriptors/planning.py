"""Choosing a longer search than the one that the page starts by itself."""

from io import BytesIO

import streamlit as st

from matsim_core.common.errors import MatsimError
from matsim_core.common.limits import MAX_EXHAUSTIVE_DESCRIPTORS, MAX_SEARCH_ROWS
from matsim_core.common.records import from_record, to_record
from matsim_core.common.words import duration
from matsim_core.relevance.plan import SAMPLE_SIZES, USUAL_EXHAUSTIVE, Plan, guided_for
from matsim_core.relevance.saved import ENDING, SavedSearch, write_search
from matsim_core.relevance.scoring import Grid
from matsim_core.relevance.summary import plan_text
from matsim_core.ui import jobs, settings
from matsim_core.ui.descriptors.source import Source, result_uploader
from matsim_core.ui.text import errors_shown, literal
from matsim_core.ui.widgets import kept

LONG = "long subset search"
_GAMMAS = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
_RIDGES = (1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0)
_EVERY = "Every subset"
# In seconds of one core.
_EFFORTS = {"Guided, short": 60, "Guided, long": 600, "Guided, very long": 6_000}


def started(source: Source) -> Plan | None:
    """A link leaves it out: a click on one should start no long work."""
    record = settings.remembered(f"plan {source.key}", None, linked=False)
    return from_record(Plan, record, {}) if record else None


def _start(source: Source, plan: Plan | None) -> None:
    settings.remember(f"plan {source.key}", to_record(plan)[0], linked=False)
    st.session_state["search options"] = False
    jobs.forget(LONG)


def search_options(source: Source) -> None:
    options = st.popover("Search", key="search options", on_change="rerun")
    if options.open:
        with options, st.container(width=520):
            if source.finished is None:
                with errors_shown():
                    _offer(source, _choose_plan(source))
            result_uploader()


def _choose_plan(source: Source) -> Plan:
    problem, key = source.problem, source.key
    rows = len(problem.y)
    methods = [_EVERY] * (problem.count <= MAX_EXHAUSTIVE_DESCRIPTORS)
    methods += [*_EFFORTS] * (problem.count > 10)
    sizes = [rows] * (rows <= MAX_SEARCH_ROWS) + [n for n in SAMPLE_SIZES[::-1] if n < rows]
    left, right = st.columns(2)
    method = left.selectbox(
        "Subsets",
        methods,
        int(USUAL_EXHAUSTIVE < problem.count <= MAX_EXHAUSTIVE_DESCRIPTORS),
        **kept(f"method {key}"),
    )
    size = right.selectbox(
        "Rows",
        sizes,
        format_func=lambda n: f"All {n:,}" if n == rows else f"A random {n:,}",
        help="Twice the rows take eight times as long.",
        **kept(f"rows {key}"),
    )
    gammas = left.multiselect(
        "Kernel widths, γ",
        _GAMMAS,
        Grid().gammas,
        "{:g}".format,
        help="A larger γ allows a more wiggly fit. Each subset gets its best γ and λ.",
        wrap=True,
        **kept("gammas"),
    )
    ridges = right.multiselect(
        "Ridges, λ",
        _RIDGES,
        Grid().ridges,
        "{:g}".format,
        help="A larger λ suits noisier data.",
        wrap=True,
        **kept("ridges"),
    )
    if not (gammas and ridges):
        raise MatsimError("Pick at least one γ and one λ.")
    every = Plan(None, None if size == rows else size, Grid.of(sorted(gammas), sorted(ridges)))
    possible = problem.count <= USUAL_EXHAUSTIVE
    if method == _EVERY or (possible and every.cost(problem) <= _EFFORTS[method]):
        return every
    return guided_for(every, problem, _EFFORTS[method])


def _offer(source: Source, plan: Plan) -> None:
    def file() -> BytesIO:
        origin, content = source.origin, BytesIO()
        saved = SavedSearch(source.title, origin.text, origin.simulated, source.problem, plan)
        write_search(content, saved)
        return content

    here = plan.budget is not None or source.problem.count <= USUAL_EXHAUSTIVE
    time = duration(plan.seconds(source.problem))
    st.markdown(f"**About {time}** for {literal(plan_text(source.problem, plan))}.")
    with st.container(horizontal=True):
        st.button(
            "Start",
            type="primary",
            on_click=_start,
            args=(source, plan),
            disabled=not here,
            help=None if here else "So many scores need a terminal. Save the search for one.",
        )
        st.download_button(
            "Save it for a terminal",
            file,
            f"descriptors{ENDING}",
            on_click="ignore",
            help=f"Then run `matsim search descriptors{ENDING}`, on any machine or cluster.",
        )
        if started(source):
            st.button(
                "Back to the quick search", type="tertiary", on_click=_start, args=(source, None)
            )
