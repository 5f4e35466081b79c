"""Waiting for things: loading data without losing any, and results from the background."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import streamlit as st

from matsim_core.common.errors import MatsimError
from matsim_core.common.threads import single_threaded_blas
from matsim_core.ui import jobs
from matsim_core.ui.cache import cached
from matsim_core.ui.text import show_error
from matsim_core.ui.widgets import placeholder

Result = TypeVar("Result")
# Work of less than this, in seconds of one core, is done while the page is drawn.
_AT_ONCE = 0.15


def attempt(load: Callable[[], None]) -> None:
    """Load in a widget's callback. A failure waits for `show_failure`."""
    st.session_state.pop("load failure", None)
    try:
        load()
    except MatsimError as error:
        failure = f"{error} The data in use has not changed."
        st.session_state["load failure"] = st.session_state["section"].title, failure


def show_failure() -> None:
    """It stays until the next attempt or page: a job's redraw must not wipe it away."""
    page, failure = st.session_state.get("load failure", (None, None))
    if page == st.session_state["section"].title:
        show_error(failure)
    else:
        st.session_state.pop("load failure", None)


def pick_example(examples: Mapping[str, Any], current: object, load: Callable[[str], None]) -> None:
    keys = list(examples)
    index = next((i for i, name in enumerate(keys) if examples[name] is current), None)
    # A new key after each attempt, so that the box never names an example that failed to load.
    tries = st.session_state.get("example tries", 0)
    key = f"example {keys[0]} {index} {tries}"

    def picked() -> None:
        st.session_state["example tries"] = tries + 1
        attempt(lambda: load(st.session_state[key]))

    st.selectbox(
        "Example",
        keys,
        index,
        lambda name: examples[name].title + " (published)" * (not examples[name].origin.simulated),
        key=key,
        on_change=picked,
        required=True,
        placeholder="Or pick an example",
        label_visibility="collapsed",
    )


def stop_or_continue(name: str, status: jobs.Status[Any], label: str) -> None:
    if status.stopped:
        st.caption(f"Stopped. {label}")
        st.button("Continue", on_click=jobs.resume, args=(name,), key=f"continue {name}")
    else:
        jobs.progress(name, label)
        st.button("Stop", on_click=jobs.stop, args=(name,), key=f"stop {name}")


def awaited(name: str, status: jobs.Status[Result], label: str = "Working…") -> Result | None:
    """A job's result, or None while something else is shown in its place."""
    if status.error:
        show_error(status.error)
        return None
    if status.value is None:
        with st.container():
            stop_or_continue(name, status, label)
            placeholder("", 320)
    return status.value


def in_background(
    name: str, key: str, compute: Callable[[], Result], *, kind: Any, scope: str | None = None
) -> Result | None:
    """Work of one step. An older result stands in for it only within one `scope`."""
    status = jobs.run(
        name, key, jobs.once(compute), scope=scope or key, finish_first=True, kind=kind
    )
    return awaited(name, status)


def soon(
    name: str, key: str, compute: Callable[[], Result], cost: float, kind: Any
) -> Result | None:
    """At once if it is cheap, else from the background."""

    def repeatable() -> Result:
        with single_threaded_blas():
            return compute()

    if cost < _AT_ONCE:
        return cached(key, repeatable)
    status = jobs.run(name, key, jobs.once(repeatable), scope="", finish_first=True, kind=kind)
    if status.error:
        show_error(status.error)
    return status.value if status.final else None
