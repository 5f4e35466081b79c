"""The visitor's patterns, their sample table and their structures."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

from matsim_core.common.errors import MatsimError
from matsim_core.common.records import digest
from matsim_core.examples.patterns import DEFAULT_PATTERNS
from matsim_core.project.library import USE, Library, example_library
from matsim_core.tables.header_rows import unique_name
from matsim_core.ui import jobs, selection
from matsim_core.ui.cache import cached
from matsim_core.ui.widgets import kept
from matsim_core.xrd.pattern import Pattern
from matsim_core.xrd.pattern_file import PatternFile
from matsim_core.xrd.reading import Batch
from matsim_core.xrd.structure import read_cif


def current() -> Library:
    if "library" not in st.session_state:
        load_example(DEFAULT_PATTERNS)
    library: Library = st.session_state["library"]
    return library


def change(**changes: Any) -> None:
    st.session_state["library"] = replace(current(), **changes, altered=True)


def control(name: str) -> dict[str, Any]:
    return kept(f"xrd {name} {current().token}")


def preset(name: str, usual: Any = None) -> Any:
    """A control's value as last set, also while its tab is closed; else where it starts."""
    example = current().example
    start = example.settings.get(name, usual) if example else usual
    return st.session_state.get(control(name)["key"], start)


def clear() -> None:
    """Start an empty set. The visitor's own structures stay."""
    old = st.session_state.get("library")
    theirs = old.example.structures if old and old.example else ()
    own = tuple(s for s in old.structures if s not in theirs) if old else ()
    if old:
        jobs.forget_about("patterns")
    st.session_state["library"] = Library(token=uuid4().hex, structures=own)


def load_example(name: str, token: str | None = None) -> None:
    example = cached(digest("patterns", name), lambda: example_library(name))
    clear()
    own = current().structures
    structures, token = (*own, *example.structures), token or current().token
    st.session_state["library"] = replace(
        example, token=token, structures=structures, altered=bool(own)
    )
    selection.select()


def add(patterns: Sequence[Pattern], columns: pd.DataFrame | None = None) -> None:
    """`columns` has a row for each new pattern."""
    st.session_state["library"] = current().plus(patterns, columns)
    selection.select()


def add_batch(batch: Batch) -> list[str]:
    """Add the files, in place of an example, and return why a zip or a CIF could not be read."""
    failures, structures = list(batch.unopened), []
    for name, content in batch.cifs:
        try:
            structures.append(read_cif(content, name))
        except MatsimError as error:
            failures.append(str(error))
    _hold(_for_patterns(batch.files).plus_files(batch.files))
    change(structures=(*structures, *(s for s in current().structures if s not in structures)))
    return failures


def read_again(read: Mapping[int, PatternFile]) -> None:
    _hold(_for_patterns(read.values()).read_again(read))


def remove_files(numbers: Collection[int]) -> None:
    _hold(current().without_files(numbers))


def change_files(numbers: Collection[int], **changes: Any) -> None:
    files = current().files
    change(files=tuple(replace(f, **changes) if f.number in numbers else f for f in files))


def _for_patterns(read: Iterable[PatternFile]) -> Library:
    """An example stays until one of the user's files gives a pattern."""
    if current().example and any(file.patterns for file in read):
        files = current().files
        clear()
        change(files=files)
    return current()


def _hold(library: Library) -> None:
    if library.key != current().key:  # ids are positions
        selection.select()
    st.session_state["library"] = library


def set_columns(columns: pd.DataFrame) -> None:
    """New columns are added. In one that exists, the values given replace the old."""
    samples = current().samples.copy()
    for name, column in columns.drop(columns=USE, errors="ignore").items():
        numeric = pd.api.types.is_numeric_dtype
        if name in samples and numeric(samples[name]) == numeric(column):
            samples[name] = column.combine_first(samples[name])
        else:
            samples[unique_name(str(name), samples)] = column
    change(samples=samples)
