"""Steering the search: refit, ban, force, or take the runner-up."""

import numpy as np
import streamlit as st

from matsim_core.alloys.products import Name
from matsim_core.hde.problem import Problem
from matsim_core.hde.search import Plan
from matsim_core.ui import settings
from matsim_core.ui.equations.stages import Run
from matsim_core.ui.text import literal
from matsim_core.ui.widgets import kept


def _forced(key: str) -> dict[int, Name]:
    return dict(settings.remembered(f"forced {key}", []))


def choose_plan(problem: Problem, key: str) -> Plan:
    with st.popover("Search"):
        refit = st.toggle(
            "Refit all terms together",
            True,
            help="After each generation, all coefficients and exponents are fitted again, and "
            "shrunk on noisy data. Off is the paper's method.",
            **kept("refit"),
        )
        banned = st.multiselect(
            "Ban descriptors", list(problem.X), placeholder="None", **kept(f"banned {key}")
        )
    return Plan(refit, tuple(banned), tuple(sorted(_forced(key).items())))


def steer(run: Run, key: str, generation: int) -> None:
    """A choice here keeps the earlier generations, and searches the later ones again."""
    found, names, forced = run.generations[generation - 1], list(run.problem.X), _forced(key)
    rivals = [names[i] for i in np.argsort(-found.scores, kind="stable") if found.scores[i] > 0]
    rivals = [name for name in rivals if name != found.descriptor]

    def force(name: Name) -> None:
        earlier = {g: own for g, own in forced.items() if g < generation}
        settings.remember(f"forced {key}", [*earlier.items(), (generation, name)])

    with st.container(horizontal=True, vertical_alignment="center"):
        if rivals:
            st.button("Take the runner-up", on_click=force, args=(rivals[0],))
        box = f"force {key} {generation} {found.descriptor}"
        st.selectbox(
            "Force",
            rivals,
            index=None,
            placeholder=f"Or force a descriptor in generation {generation}",
            label_visibility="collapsed",
            key=box,
            on_change=lambda: force(st.session_state[box]),
        )
        if forced:
            st.button(
                "Undo my choices",
                on_click=settings.remember,
                args=(f"forced {key}", []),
                type="tertiary",
            )
    if forced:
        listing = "; ".join(f"generation {g}: {name}" for g, name in sorted(forced.items()))
        st.caption(
            literal(f"You chose {listing}. Choices made after seeing the scores flatter them.")
        )
