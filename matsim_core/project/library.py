"""Patterns as a project holds them, with their sample table and their structures."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from matsim_core.common.errors import MatsimError
from matsim_core.common.records import digest
from matsim_core.examples.origin import Origin
from matsim_core.examples.patterns import PATTERN_EXAMPLES, PatternExample
from matsim_core.tables.layout import unique_name
from matsim_core.xrd.pattern import Pattern, natural_key
from matsim_core.xrd.reading import check_set_size
from matsim_core.xrd.structure import Structure

USE, WAVELENGTH = "Use", "Wavelength (Å)"


@dataclass(frozen=True)
class Library:
    patterns: tuple[Pattern, ...] = ()
    # By pattern name, in the same order; a pattern's id is its position.
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    key: str = ""  # of the patterns
    token: str = ""  # lasts while files are added, and so do the page's controls
    structures: tuple[Structure, ...] = ()
    example_key: str | None = None
    origin: Origin = Origin()  # noqa: RUF009  (frozen)
    altered: bool = True  # it is not just an example

    @property
    def example(self) -> PatternExample | None:
        return PATTERN_EXAMPLES.get(self.example_key or "")

    @property
    def title(self) -> str:
        return self.example.title if self.example else "Your patterns"

    def plus(self, patterns: Sequence[Pattern], columns: pd.DataFrame | None = None) -> "Library":
        """`columns` has a row for each new pattern."""
        everything = list(self.patterns)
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
        rows = pd.DataFrame(known, [pattern.name for pattern in everything[len(self.patterns) :]])
        if rows["Temperature (K)"].isna().all():
            del rows["Temperature (K)"]
        if columns is not None:
            rows = rows.join(columns.set_axis(rows.index))
        everything.sort(key=lambda pattern: natural_key(pattern.name))
        samples = pd.concat([self.samples, rows]) if self.patterns else rows
        samples = samples.loc[[pattern.name for pattern in everything]]
        key = digest(everything)
        return replace(self, patterns=tuple(everything), samples=samples, key=key, altered=True)

    def in_use(self, wavelength: float | None = None) -> tuple[list[Pattern], pd.DataFrame]:
        """The ticked patterns and their samples, by id. `wavelength` is for those without."""
        samples = self.samples.reset_index(drop=True)
        samples = samples[samples[USE].astype(bool)]
        if samples.empty:
            raise MatsimError("No pattern is in use. Tick some under Samples.")
        if (samples[WAVELENGTH] <= 0).any():
            raise MatsimError(
                "A wavelength under Samples is not above 0. Mend it, or empty the cell."
            )
        patterns = [
            replace(self.patterns[i], wavelength=wavelength if np.isnan(own) else own)
            for i, own in samples[WAVELENGTH].items()
        ]
        return patterns, samples.drop(columns=[USE, WAVELENGTH])


def example_library(key: str) -> Library:
    example = PATTERN_EXAMPLES[key]
    empty = Library(structures=example.structures, example_key=key, origin=example.origin)
    return replace(empty.plus(*example.load()), altered=False)
