"""Background jobs: long work that shows partial results and outlives a rerun or a page switch.

A page keeps each kind of work in a named slot. Visitors who ask for the same key share one
job.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import streamlit as st

from matsim_core.common.archive import Part
from matsim_core.common.errors import MatsimError
from matsim_core.common.steps import Steps
from matsim_core.common.words import duration
from matsim_core.project.file import PROJECT
from matsim_core.ui import selection, settings
from matsim_core.ui.runner import Job, lock, running, session_id

Value = TypeVar("Value")
_POLL_SECONDS = 0.25


@dataclass(eq=False)
class _Slot:
    scope: str
    session: str = field(default_factory=session_id)
    job: Job | None = None
    stopped: str | None = None  # the key that the user stopped
    value: Any = None
    seen: tuple[int, bool] = (0, False)
    kind: Any = None

    def hold(self, job: Job | None) -> None:
        with lock:
            if self.job:
                self.job.holders.discard(self)
            self.job = job
            if job:
                job.holders.add(self)

    def news(self) -> tuple[int, bool]:
        return (id(self.job.value) + self.job.abandoned, self.job.done) if self.job else self.seen


@dataclass(frozen=True)
class Status(Generic[Value]):
    value: Value | None  # the newest result in the scope, which may be partial or of an older key
    final: bool  # it is the finished result of this key
    stopped: bool
    error: str | None


def _slots() -> dict[str, _Slot]:
    slots: dict[str, _Slot] = st.session_state.setdefault("jobs", {})
    return slots


def run(
    name: str,
    key: str,
    work: Callable[[Value | None], Steps[Value]],
    *,
    scope: str,
    finish_first: bool = False,
    keep: bool = True,
    kind: Any = None,
) -> Status[Value]:
    """Ask for the result that `key` names. It is computed once the page has been drawn.

    Until it arrives, the slot's last result in the same `scope` stands in, and `work` gets that
    to start from. A new key stops the old job, or waits for it if `finish_first`: work that
    cannot stop midway would otherwise pile up behind a moving slider. The result is cached
    if `keep`, and saved with the project if its `kind`, a type, is given.
    """
    slot = _slots().get(name)
    if slot is None or slot.scope != scope:
        if slot:
            slot.hold(None)
        slot = _slots()[name] = _Slot(scope)
    slot.value = slot.value if slot.job is None or slot.job.value is None else slot.job.value
    slot.kind = kind
    _subjects()[name] = selection.kind()
    if slot.job and slot.job.abandoned:
        slot.hold(None)
    waiting = finish_first and slot.job is not None and not slot.job.done
    if slot.stopped != key and not waiting and (slot.job is None or slot.job.key != key):
        earlier = slot.value
        new = Job(key, lambda: work(earlier), keep, _restored(name, key, kind))
        with lock:
            slot.stopped = None
            slot.hold(new if new.done else running.setdefault(new.realm + key, new))
    job, slot.seen = slot.job, slot.news()
    if job and job.value is not None:
        slot.value = job.value
    finished = job is not None and job.key == key and slot.seen[1]
    error = job.error if job and finished else None
    return Status(slot.value, finished and not error, slot.stopped == key, error)


def _results() -> dict[str, Any]:
    """Each slot's last finished key and result, or the unread `Part` of them from a file."""
    results: dict[str, Any] = st.session_state.setdefault("results", {})
    return results


def results() -> dict[str, object]:
    known = _results()
    for name, slot in _slots().items():
        if slot.kind and (job := slot.job) and job.done and not job.error:
            old = known.get(name)
            if old is None or job.key != (old.record if isinstance(old, Part) else old)[0]:
                known[name] = job.key, job.value
    return dict(known)


def restore(parts: dict[str, Part]) -> None:
    _results().update(parts)


def _restored(name: str, key: str, kind: Any) -> Any:
    part = _results().get(name)
    try:
        with PROJECT.damage_named(name):
            fits = isinstance(part, Part) and part.record[0] == key
            return part.read(tuple[str, kind])[1] if part and fits else None
    except MatsimError:  # the input and the seeds are there, so it can be computed again
        del _results()[name]
        return None


def last(name: str, *, scope: str) -> Status[Any]:
    """The slot's last result, while the input for the next one is still on its way."""
    slot = _slots().get(name)
    return Status(slot.value if slot and slot.scope == scope else None, False, False, None)


def once(compute: Callable[[], Value]) -> Callable[[Value | None], Steps[Value]]:
    """Work of a single step."""

    def work(_: Value | None) -> Steps[Value]:
        yield 1.0, compute()

    return work


def stop(name: str) -> None:
    slot = _slots()[name]
    if slot.job and not slot.job.done:
        slot.stopped = slot.job.key
        slot.hold(None)


def resume(name: str) -> None:
    _slots()[name].stopped = None


def forget(name: str) -> None:
    _results().pop(name, None)
    if slot := _slots().pop(name, None):
        slot.hold(None)


def _subjects() -> dict[str, str]:
    """The kind of data that each slot's work was last about. It is saved with the results."""
    subjects: dict[str, str] = settings.remembered("job subjects", {}, linked=False)
    return subjects


def forget_about(kind: str) -> None:
    for name, subject in _subjects().items():
        if subject == kind:
            forget(name)


def forget_all() -> None:
    for name in list(_slots()):
        forget(name)


def progress(name: str, label: str) -> None:
    """A live bar with the time left."""

    @st.fragment(run_every=2 * _POLL_SECONDS)
    def bar() -> None:
        job = slot.job if (slot := _slots().get(name)) else None
        if job:
            left = job.seconds_left
            time_left = "" if left is None else f" · about {duration(left)} left"
            st.progress(min(job.share, 1.0), label + time_left)

    bar()


def redraw_soon() -> None:
    """From a fragment: redraw the whole page, unless the fragment runs again first."""
    due = time.monotonic() + 1.5 * _POLL_SECONDS

    @st.fragment(run_every=2 * _POLL_SECONDS)
    def timer() -> None:
        if time.monotonic() > due:
            st.rerun()

    timer()


def begin_page() -> None:
    """Jobs that this page does not ask about go on, but do not redraw it."""
    for slot in _slots().values():
        slot.seen = (0, True)


def watched() -> list[_Slot]:
    return [slot for slot in _slots().values() if slot.job and not slot.seen[1]]


def follow() -> None:
    """Start what the page asked for, and redraw the page whenever a job has news."""
    for slot in watched():
        assert slot.job
        slot.job.start()

    @st.fragment(run_every=_POLL_SECONDS)
    def poll() -> None:
        if any(slot.news() != slot.seen for slot in watched()):
            st.rerun()

    if watched():
        poll()
