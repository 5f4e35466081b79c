import gc
import time
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from matsim_core import MatsimError
from matsim_core.ui import cache, jobs, runner


@pytest.fixture
def visit(monkeypatch):
    """Switches between visitors, each a dict of slots."""

    def switch(slots):
        monkeypatch.setattr(jobs, "_slots", lambda: slots)
        return slots

    switch({})
    return switch


class Endless:
    """Work that counts up until it is told to finish, or is stopped."""

    def __init__(self):
        self.key, self.starts, self.finish, self.ended = uuid4().hex, 0, Event(), Event()

    def __call__(self, earlier):
        self.starts += 1
        try:
            while not self.finish.wait(0.002):
                yield 0.5, "partial"
            yield 1.0, "final"
        finally:
            self.ended.set()

    def ask(self, **options):
        status = jobs.run("slot", self.key, self, scope="table", **options)
        for slot in jobs.watched():
            slot.job.start()
        return status


def until(condition):
    for _ in range(2000):
        if condition():
            return True
        time.sleep(0.005)
    return False


def test_partial_results_come_first_and_the_final_one_is_cached(visit):
    work = Endless()
    assert until(lambda: work.ask().value == "partial") and not work.ask().final
    work.finish.set()
    assert until(lambda: work.ask().final)
    visit({})
    assert (work.ask().value, work.starts) == ("final", 1)


def test_a_new_key_stops_the_old_job_unless_it_must_finish_first(visit):
    old, new, newest = Endless(), Endless(), Endless()
    assert until(lambda: old.ask().value)
    assert new.ask().value == "partial" and old.ended.wait(10)
    newest.ask(finish_first=True)
    assert newest.starts == 0
    new.finish.set()
    newest.finish.set()
    assert until(lambda: newest.ask(finish_first=True).final)


def test_stop_keeps_the_partial_result_and_resume_goes_on(visit):
    work = Endless()
    assert until(lambda: work.ask().value)
    jobs.stop("slot")
    assert work.ended.wait(10)
    assert (work.ask().stopped, work.ask().value, work.starts) == (True, "partial", 1)
    jobs.resume("slot")
    work.finish.set()
    assert until(lambda: work.ask().final)


def test_visitors_share_a_job_and_it_stops_when_the_last_has_left(visit):
    work, first = Endless(), visit({})
    assert until(lambda: work.ask().value)
    second = visit({})
    assert (work.ask().value, work.starts) == ("partial", 1)
    first.clear()
    gc.collect()
    assert not work.ended.wait(0.05)
    second.clear()
    assert work.ended.wait(10)


@pytest.mark.parametrize(
    ("error", "shown"), [(MatsimError("Add rows."), "Add rows."), (KeyError("secret"), "failed")]
)
def test_errors_become_messages(visit, error, shown):
    def fail():
        raise error

    key = uuid4().hex
    jobs.run("slot", key, jobs.once(fail), scope="table")
    jobs.watched()[0].job.start()
    assert until(lambda: shown in (jobs.run("slot", key, fail, scope="table").error or ""))


def test_the_cache_computes_once_and_drops_the_least_recent(monkeypatch):
    calls, key = [], uuid4().hex

    def compute():
        calls.append(time.sleep(0.05))
        return np.zeros(1000)

    list(ThreadPoolExecutor(4).map(lambda _: cache.cached(key, compute), range(4)))
    assert len(calls) == 1
    monkeypatch.setattr(cache, "MAX_BYTES", 20_000)
    cache.store("second", np.zeros(1000))
    cache.recall(key)
    cache.store("third", np.zeros(1000))
    assert cache.recall("second") is None and cache.recall(key) is not None


def test_work_stops_when_its_visitor_has_left_and_starts_again_on_return(visit, monkeypatch):
    work = Endless()
    assert until(lambda: work.ask().value)
    with monkeypatch.context() as away:
        away.setattr(runner, "is_present", lambda _: False)
        away.setattr(runner, "_ABSENT_SECONDS", 0.01)
        assert work.ended.wait(10)
    work.finish.set()
    assert until(lambda: work.ask().final) and work.starts == 2


def test_long_jobs_take_turns_with_a_short_one(visit):
    endless = [(visit({}), work := Endless(), work.ask()) for _ in range(3 * runner.WORKERS + 3)]
    visit({})
    (short := Endless()).finish.set()
    assert until(lambda: short.ask().final)
    for _, work, _ in endless:
        work.finish.set()


def test_memory_that_results_share_counts_once(monkeypatch):
    monkeypatch.setattr(cache, "_entries", OrderedDict())
    monkeypatch.setattr(cache, "MAX_BYTES", 300_000)
    frame = pd.DataFrame({"text": ["twelve chars"] * 5_000, "y": np.ones(5_000)})
    for k in range(5):
        cache.store(f"view {k}", frame.iloc[k:])
    assert cache.recall("view 0") is not None
    cache.store("another", np.zeros(30_000))
    assert cache.recall("view 4") is None
