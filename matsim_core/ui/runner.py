"""Running a job. It stops when nothing holds it any more, or all who hold it have left.

Jobs take turns, step by step, on a few threads of low priority. So none can starve the others or
the pages.
"""

import logging
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from contextvars import copy_context
from threading import RLock, Thread, get_native_id
from typing import Any
from weakref import WeakSet, WeakValueDictionary

from streamlit.runtime import exists, get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx

from matsim_core.common.errors import MatsimError
from matsim_core.common.steps import Steps
from matsim_core.common.threads import WORKERS
from matsim_core.ui import cache

# A visitor's connection may drop for a moment.
_ABSENT_SECONDS = 10.0
# Well behind the pages, but not starved by other programs on the machine.
_NICENESS = 8


def _yield_to_pages() -> None:
    if sys.platform == "linux":  # elsewhere this would slow the whole process down
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, get_native_id(), _NICENESS)


_turns = ThreadPoolExecutor(WORKERS + 1, "matsim-step", _yield_to_pages)


def session_id() -> str:
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else ""


def is_present(session: str | None) -> bool:
    """Whether a session's browser is connected."""
    return session is not None and (not exists() or bool(get_instance().is_active_session(session)))


class Job:
    def __init__(self, key: str, work: Callable[[], Steps[Any]], keep: bool, value: Any) -> None:
        self.key, self.realm, self._work, self._keep = key, cache.realm(), work, keep
        self.holders: WeakSet[Any] = WeakSet()  # each has a `session`
        self.value = cache.recall(key) if value is None else value
        self.done = self._started = self.value is not None
        self.abandoned = False
        self.error: str | None = None
        self.share = 0.0
        self.seconds_left: float | None = None

    def start(self) -> None:
        with lock:
            started, self._started = self._started, True
        if not started:
            Thread(target=self._run, name="matsim-job", daemon=True).start()

    def _run(self) -> None:
        cache.enter_realm(self.realm)
        try:
            with closing(self._work()) as steps:
                first: tuple[float, float] | None = None
                wanted = time.monotonic()
                while step := _turns.submit(copy_context().run, lambda: next(steps, None)).result():
                    share, value = step
                    self.share, self.value = share, self.value if value is None else value
                    now = time.monotonic()
                    first = first or (now, share)
                    if share > first[1] + 0.02:
                        self.seconds_left = (now - first[0]) / (share - first[1]) * (1 - share)
                    with lock:
                        if any(is_present(slot.session) for slot in self.holders):
                            wanted = now
                        if share < 1 and (not self.holders or now > wanted + _ABSENT_SECONDS):
                            self.abandoned = True
                            del running[self.realm + self.key]
                            return
            if self._keep:
                cache.store(self.key, self.value)
        except MatsimError as error:
            self.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A background job failed")
            self.error = "The calculation failed. Try other settings; the terminal has the details."
        self.done = True


lock = RLock()
running: WeakValueDictionary[str, Job] = WeakValueDictionary()
