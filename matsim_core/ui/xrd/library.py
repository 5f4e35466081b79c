"""The visitor's patterns, their sample table and their structures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

from matsim_core.common.errors import MatsimError
from matsim_core.common.records import digest
from matsim_core.examples.origin import Origin
from matsim_core.examples.patterns import DEFAULT_PATTERNS, PATTERN_EXAMPLES, PatternExample
from matsim_core.tables.layout import unique_name
from matsim_core.ui import selection
from matsim_core.ui.cache import cached
from matsim_core.ui.widgets import kept
from matsim_core.xrd.pattern import Pattern, natural_key
from matsim_core.xrd.reading import Batch, check_set_size
from matsim_core.xrd.structure import Structure, read_cif

USE, WAVELENGTH = "Use", "Wavelength (Å)"


@dataclass(frozen=True)
class Library:
    patterns: tuple[Pattern, ...]
    samples: pd.DataFrame  # by pattern name, in the same order; a pattern's id is its position
    key: str  # of the patterns
    token: str  # lasts while files are added, and so do the page's controls
    structures: tuple[Structure, ...] = ()
    example: PatternExample | None = None
    origin: Origin = Origin()  # noqa: RUF009  (frozen)

    @property
    def title(self) -> str:
        return self.example.title if self.example else "Your patterns"


def current() -> Library:
    if "library" not in st.session_state:
        load_example(DEFAULT_PATTERNS)
    library: Library = st.session_state["library"]
    return library


def change(**changes: Any) -> None:
    st.session_state["library"] = replace(current(), **changes)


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
    st.session_state["library"] = Library((), pd.DataFrame(), "", uuid4().hex, own)


def load_example(name: str) -> None:
    example = PATTERN_EXAMPLES[name]
    patterns, samples = cached(digest("patterns", name), example.load)
    clear()
    add(patterns, samples)
    structures = (*current().structures, *example.structures)
    change(example=example, origin=example.origin, structures=structures)


def add(patterns: Sequence[Pattern], columns: pd.DataFrame | None = None) -> None:
    """`columns` has a row for each new pattern."""
    old = current()
    everything = list(old.patterns)
    taken = {pattern.name for pattern in everything}
    for pattern in patterns:
        taken.add(name := unique_name(pattern.name, taken))
        everything.append(replace(pattern, name=name))
    check_set_size(len(everything), sum(len(pattern.two_theta) for pattern in everything))
    known = {
        USE: True,
        WAVELENGTH: pd.array([p.wavelength for p in patterns], float),
        "Temperature (K)": pd.array([p.temperature for p in patterns], float),
    }
    rows = pd.DataFrame(known, [pattern.name for pattern in everything[len(old.patterns) :]])
    if rows["Temperature (K)"].isna().all():
        del rows["Temperature (K)"]
    if columns is not None:
        rows = rows.join(columns.set_axis(rows.index))
    everything.sort(key=lambda pattern: natural_key(pattern.name))
    samples = pd.concat([old.samples, rows]) if old.patterns else rows
    samples = samples.loc[[pattern.name for pattern in everything]]
    change(patterns=tuple(everything), samples=samples, key=digest(everything))
    selection.select()


def add_batch(batch: Batch) -> list[str]:
    """Add what could be read, in place of an example, and return why the rest could not."""
    failures, structures = list(batch.failures), []
    for name, content in batch.cifs:
        try:
            structures.append(read_cif(content, name))
        except MatsimError as error:
            failures.append(str(error))
    if batch.patterns:
        if current().example:
            clear()
        add(batch.patterns)
    change(structures=(*structures, *(s for s in current().structures if s not in structures)))
    return failures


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
