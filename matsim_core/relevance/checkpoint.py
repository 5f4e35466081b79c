"""Finished batches of a search, kept on disk so that it can resume after a stop or a crash."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from os import PathLike
from typing import Protocol

from matsim_core.common.errors import MatsimError, quoted

_SAVE_SECONDS = 2.0


class Batches(Protocol):
    """A dict serves too, and lasts as long as the process."""

    def get(self, key: str, /) -> bytes | None: ...
    def __setitem__(self, key: str, content: bytes, /) -> None: ...


class _File:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._saved = database, time.monotonic()
        self._new: dict[str, bytes] = {}
        database.execute("CREATE TABLE IF NOT EXISTS batches (key TEXT PRIMARY KEY, content BLOB)")

    def get(self, key: str) -> bytes | None:
        row = self._database.execute("SELECT content FROM batches WHERE key = ?", [key]).fetchone()
        return row[0] if row else None

    def __setitem__(self, key: str, content: bytes) -> None:
        self._new[key] = content
        if time.monotonic() > self._saved + _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        with self._database:  # all or nothing, whenever the process dies
            self._database.executemany("REPLACE INTO batches VALUES (?, ?)", self._new.items())
        self._new, self._saved = {}, time.monotonic()


@contextmanager
def checkpoint_file(path: str | PathLike[str]) -> Iterator[Batches]:
    """A batch's key is a digest of its whole input, so other data never gets its scores."""
    try:
        with closing(sqlite3.connect(path, timeout=30, check_same_thread=False)) as database:
            file = _File(database)
            try:
                yield file
            finally:
                file.save()
    except sqlite3.Error as error:
        raise MatsimError(
            f"The checkpoint {quoted(path, 200)} cannot be used: {error}. Check that its folder "
            "exists and has room, or delete the file to start afresh."
        ) from None
