"""One cache for pages and background jobs, bounded in memory.

Streamlit's own hashes only a sample of a large array, and would return stale results. Here the
key is a digest of the whole input, so visitors share a result only if their input is equal.
"""

from collections import OrderedDict
from collections.abc import Callable
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

Value = TypeVar("Value")
MAX_BYTES = 2**30

_lock = Lock()
_entries: OrderedDict[str, tuple[Any, int]] = OrderedDict()
_computing: WeakValueDictionary[str, Any] = WeakValueDictionary()


def recall(key: str) -> Any:
    """The stored value, or None."""
    with _lock:
        if key not in _entries:
            return None
        _entries.move_to_end(key)
        return _entries[key][0]


def store(key: str, value: object) -> None:
    size = _size(value)
    with _lock:
        _entries[key] = value, size
        while len(_entries) > 1 and sum(size for _, size in _entries.values()) > MAX_BYTES:
            _entries.popitem(last=False)


def cached(key: str, compute: Callable[[], Value]) -> Value:
    """Compute once, also when several visitors ask at the same moment."""
    with _lock:
        turn = _computing.setdefault(key, Lock())
    with turn:
        value: Value | None = recall(key)
        if value is None:
            store(key, value := compute())
        return value


def _size(value: object) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, pd.DataFrame | pd.Series):
        return int(np.sum(value.memory_usage(deep=True)))
    if isinstance(value, str | bytes):
        return 50 + len(value)
    if isinstance(value, dict):
        return _size(list(value.values()))
    if isinstance(value, tuple | list):
        return 100 + sum(map(_size, value))
    return 1_000 + _size(vars(value)) if hasattr(value, "__dict__") else 30
