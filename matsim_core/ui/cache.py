"""One cache for pages and background jobs, bounded in memory.

Streamlit's own hashes only a sample of a large array, and would return stale results. Here the
key is a digest of the whole input, so visitors share a result only if their input is equal.

Results that come from a file cannot be checked, so a session that opens one moves into a realm of
the cache that only readers of that same file share.
"""

from collections import OrderedDict
from collections.abc import Callable
from contextvars import ContextVar
from threading import Lock
from typing import Any, TypeVar
from uuid import uuid4
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.runtime import exists
from streamlit.runtime.scriptrunner import get_script_run_ctx

Value = TypeVar("Value")
MAX_BYTES = 2**30

_lock = Lock()
_entries: OrderedDict[str, tuple[Any, int]] = OrderedDict()
_computing: WeakValueDictionary[str, Any] = WeakValueDictionary()
_job_realm: ContextVar[str | None] = ContextVar("realm", default=None)


def enter_realm(name: str) -> None:
    if get_script_run_ctx(suppress_warning=True):
        st.session_state["realm"] = name
    else:
        _job_realm.set(name)


def realm() -> str:
    """Outside any session or job, such as in a deferred download, one that nothing shares."""
    if get_script_run_ctx(suppress_warning=True):
        return str(st.session_state.get("realm", ""))
    own = _job_realm.get()
    return uuid4().hex if own is None and exists() else own or ""


def recall(key: str) -> Any:
    """The stored value, or None."""
    key = realm() + key
    with _lock:
        if key not in _entries:
            return None
        _entries.move_to_end(key)
        return _entries[key][0]


def store(key: str, value: object) -> None:
    key, size = realm() + key, _size(value)
    with _lock:
        _entries[key] = value, size
        while len(_entries) > 1 and sum(size for _, size in _entries.values()) > MAX_BYTES:
            _entries.popitem(last=False)


def cached(key: str, compute: Callable[[], Value]) -> Value:
    """Compute once, also when several visitors ask at the same moment."""
    own = realm() + key
    with _lock:
        turn = _computing.setdefault(own, Lock())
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
