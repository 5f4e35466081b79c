"""One cache for pages and background jobs, bounded in memory.

Streamlit's own hashes only a sample of a large array, and would return stale results. Here the
key is a digest of the whole input, so visitors share a result only if their input is equal.

Results that come from a file cannot be checked, so a session that opens one moves into a realm of
the cache that only readers of that same file share.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from itertools import count
from threading import Lock
from typing import Any, TypeVar
from uuid import uuid4
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
import streamlit as st
from streamlit.runtime import exists
from streamlit.runtime.scriptrunner import get_script_run_ctx

Value = TypeVar("Value")
MAX_BYTES = 2**30

_lock = Lock()
_entries: OrderedDict[str, tuple[Any, dict[int, int]]] = OrderedDict()
_computing: WeakValueDictionary[str, Any] = WeakValueDictionary()
_unshared = count(-1, -1)  # identities that no address has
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
    key, blocks = realm() + key, dict(_blocks(value))
    with _lock:
        _entries[key] = value, blocks
        while len(_entries) > 1 and _total() > MAX_BYTES:
            _entries.popitem(last=False)


def _total() -> int:
    """A file's grid, its cells and its table share their text, which counts once."""
    return sum({k: size for _, blocks in _entries.values() for k, size in blocks.items()}.values())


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


def _blocks(value: object) -> Iterator[tuple[int, int]]:
    """The identity and the size of each block of memory that the value keeps in use."""
    if isinstance(value, np.ndarray):
        whole = value.base if isinstance(value.base, np.ndarray) else value
        yield id(whole), whole.nbytes
    elif isinstance(value, pd.Series) and value.dtype == "str":
        chunks = pa.chunked_array(value).chunks
        yield from ((b.address, b.size) for chunk in chunks for b in chunk.buffers() if b)
    elif isinstance(value, pd.Series) and value.dtype in (float, int, bool):
        yield from _blocks(value.to_numpy())
    elif isinstance(value, pd.Series):
        yield next(_unshared), value.memory_usage(deep=True)
    elif isinstance(value, pd.DataFrame):
        yield from (block for _, column in value.items() for block in _blocks(column))
    elif isinstance(value, str | bytes):
        yield id(value), 50 + len(value)
    elif isinstance(value, dict | tuple | list) or hasattr(value, "__dict__"):
        items = value if isinstance(value, dict | tuple | list) else vars(value)
        small = 100
        for item in items.values() if isinstance(items, dict) else items:
            if isinstance(item, int | float) or (isinstance(item, str) and len(item) < 1_000):
                small += 50 + len(item) if isinstance(item, str) else 30
            else:
                yield from _blocks(item)
        yield id(value), small
