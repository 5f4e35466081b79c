"""Work on all cores, with the same result whatever their number."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

WORKERS = min(os.cpu_count() or 1, 8)


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on threads. It runs only a little ahead, so dropping it stops the work."""
    with single_threaded_blas(), ThreadPoolExecutor(WORKERS) as pool:
        yield from map_ahead(pool, function, items, lambda: 2 * WORKERS)


def map_ahead(
    pool: Executor,
    function: Callable[[Item], Result],
    items: Iterable[Item],
    ahead: Callable[[], int],
) -> Iterator[Result]:
    """Results in order, with at most `ahead()` items handed to the pool at a time."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) >= ahead():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


_lock = Lock()
_users = 0
_restore: Callable[[], None]


@cache
def _controller() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy has a BLAS of its own, seen only once loaded)

    return ThreadpoolController()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS on one thread: its own threads fight with ours, and change the rounding.

    The setting is process-wide, so only the last of several users restores it.
    """
    global _users, _restore
    with _lock:
        if not _users:
            _restore = _controller().limit(limits=1, user_api="blas").restore_original_limits
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _restore()
