"""The line that says what was found, how far the work is, and whether it has settled."""

import streamlit as st

from matsim_core.alloys.dataset import Dataset
from matsim_core.common.words import counted, percent
from matsim_core.project.report import Block
from matsim_core.similarity.summary import headline
from matsim_core.ui import jobs, recording
from matsim_core.ui.similarity.controls import Settings
from matsim_core.ui.similarity.stages import Analysis, Drawn
from matsim_core.ui.text import finding, show_error


def status_line(
    dataset: Dataset, settings: Settings, draws: jobs.Status[Drawn], groups: jobs.Status[Analysis]
) -> None:
    if error := draws.error or groups.error:
        show_error(error)
        return
    # A fixed height keeps the pictures still while the line changes.
    found, work = st.container(height=50, border=False).columns([3, 2], vertical_alignment="center")
    if analysis := groups.value:
        text = headline(dataset, analysis.grouping)
        if settings.source == "gp":
            text += " One GP cannot tell mechanisms apart."
        with found:
            finding(text)
    else:
        found.markdown("Fitting the first functions…")
    with work.container(horizontal=True, vertical_alignment="center", horizontal_alignment="right"):
        if draws.stopped:
            st.button("Continue", on_click=jobs.resume, args=("draws",))
        if not (draws.final or draws.stopped):
            with st.container():
                jobs.progress("draws", f"Fitting {settings.n_draws:,} draws")
            st.button("Stop", on_click=jobs.stop, args=("draws",))
        elif analysis and groups.final:
            _settling(analysis)
        elif draws.value:
            st.badge("Regrouping…", icon=":material/autorenew:", color="gray")


def _settling(analysis: Analysis) -> None:
    draws, state = counted(analysis.drawn.sources.n_draws, "draw"), analysis.settling
    if analysis.rule.combine == "plain":
        text = f"{draws}; the plain rule saturates"
        st.badge(text, icon=":material/warning:", color="orange", help="It never settles.")
    elif state.settled:
        st.badge(
            text := f"Settled after {draws}: ±{state.error:.2f}",
            icon=":material/check:",
            color="green",
            help="The typical error of a cell, from comparing the two halves of the draws.",
        )
    else:
        noise = (
            f"{percent(state.unseen)} of pairs unseen" if state.unseen else f"±{state.error:.3f}"
        )
        text = f"Not settled after {draws}: {noise}"
        st.badge(text, icon=":material/warning:", color="orange", help="Raise Draws, above.")
    recording.add("settling", Block(f"{text}."))
