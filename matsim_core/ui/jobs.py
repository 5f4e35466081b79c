"""Background jobs: long work that shows partial results and outlives a rerun or a page switch.

A page keeps each kind of work in a named slot. Visitors who ask for the same key share one
job, and a job stops when no slot holds it any more.
"""

import logging
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from threading import Lock, Thread
from typing import Any, Generic, TypeVar
from weakref import WeakSet, WeakValueDictionary

import streamlit as st

from matsim_core.common.errors import MatsimError
from matsim_core.common.steps import Steps
from matsim_core.common.words import duration
from matsim_core.ui import cache

Value = TypeVar("Value")
_POLL_SECONDS = 0.25


class Job:
    def __init__(self, key: str, work: Callable[[], Steps[Any]], keep: bool) -> None:
        self.key, self._work, self._keep = key, work, keep
        self.holders: WeakSet[_Slot] = WeakSet()
        self.value = cache.recall(key)
        self.done = self._started = self.value is not None
        self.error: str | None = None
        self.share = 0.0
        self.seconds_left: float | None = None

    def start(self) -> None:
        with _lock:
            started, self._started = self._started, True
        if not started:
            Thread(target=self._run, name="matsim-job", daemon=True).start()

    def _run(self) -> None:
        try:
            with closing(self._work()) as steps:
                first: tuple[float, float] | None = None
                for share, value in steps:
                    self.share, self.value = share, self.value if value is None else value
                    first = first or (time.monotonic(), share)
                    if share > first[1] + 0.02:
                        pace = (time.monotonic() - first[0]) / (share - first[1])
                        self.seconds_left = pace * (1 - share)
                    with _lock:
                        if share < 1 and not self.holders:
                            del _running[self.key]
                            return
            if self._keep:
                cache.store(self.key, self.value)
        except MatsimError as error:
            self.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A background job failed")
            self.error = "The calculation failed. Try other settings; the terminal has the details."
        self.done = True


_lock = Lock()
_running: WeakValueDictionary[str, Job] = WeakValueDictionary()


@dataclass(eq=False)
class _Slot:
    scope: str
    job: Job | None = None
    stopped: str | None = None  # the key that the user stopped
    value: Any = None
    seen: tuple[int, bool] = (0, False)

    def hold(self, job: Job | None) -> None:
        if self.job:
            self.job.holders.discard(self)
        self.job = job
        if job:
            job.holders.add(self)

    def news(self) -> tuple[int, bool]:
        return (id(self.job.value), self.job.done) if self.job else self.seen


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
) -> Status[Value]:
    """Ask for the result that `key` names. It is computed once the page has been drawn.

    Until it arrives, the slot's last result in the same `scope` stands in, and `work` gets that
    to start from. A new key stops the old job, or waits for it if `finish_first`: work that
    cannot stop midway would otherwise pile up behind a moving slider. The result is cached
    if `keep`.
    """
    slot = _slots().get(name)
    if slot is None or slot.scope != scope:
        if slot:
            slot.hold(None)
        slot = _slots()[name] = _Slot(scope)
    slot.value = slot.value if slot.job is None or slot.job.value is None else slot.job.value
    waiting = finish_first and slot.job is not None and not slot.job.done
    if slot.stopped != key and not waiting and (slot.job is None or slot.job.key != key):
        earlier = slot.value
        with _lock:
            slot.stopped = None
            slot.hold(_running.setdefault(key, Job(key, lambda: work(earlier), keep)))
    job, slot.seen = slot.job, slot.news()
    if job and job.value is not None:
        slot.value = job.value
    finished = job is not None and job.key == key and slot.seen[1]
    error = job.error if job and finished else None
    return Status(slot.value, finished and not error, slot.stopped == key, error)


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
    if slot := _slots().pop(name, None):
        slot.hold(None)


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
