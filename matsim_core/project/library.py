"""Patterns as a project holds them, with their sample table and their structures."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from matsim_core.common.errors import MatsimError
from matsim_core.common.records import added, digest
from matsim_core.examples.origin import Origin
from matsim_core.examples.patterns import PATTERN_EXAMPLES, PatternExample
from matsim_core.project.loaded_file import LoadedFile
from matsim_core.tables.header_rows import unique_name
from matsim_core.xrd.pattern import Pattern, natural_key
from matsim_core.xrd.pattern_file import PatternFile
from matsim_core.xrd.reading import check_set_size, with_unique_names
from matsim_core.xrd.structure import Structure

USE, WAVELENGTH, TEMPERATURE = "Use", "Wavelength (Å)", "Temperature (K)"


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
    files: tuple[LoadedFile, ...] = added(())  # those that the user dropped, to read them again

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
        new = everything[len(self.patterns) :]
        rows = _from_files(new)
        return self._with(new, rows if columns is None else rows.join(columns.set_axis(rows.index)))

    def _with(self, new: Sequence[Pattern], rows: pd.DataFrame) -> "Library":
        everything = sorted([*self.patterns, *new], key=lambda p: (natural_key(p.name), p.name))
        check_set_size(len(everything), sum(len(pattern.two_theta) for pattern in everything))
        samples = pd.concat([self.samples, rows]) if self.patterns else rows
        samples = samples.loc[[pattern.name for pattern in everything]]
        key = digest(everything)
        return replace(self, patterns=tuple(everything), samples=samples, key=key, altered=True)

    def _without(self, names: Collection[str]) -> "Library":
        patterns = tuple(pattern for pattern in self.patterns if pattern.name not in names)
        return replace(self, patterns=patterns, samples=self.samples.drop(index=list(names)))

    def plus_files(self, read: Sequence[PatternFile]) -> "Library":
        """A file that gave no pattern makes way for a new one of its name."""
        taken, names = {pattern.name for pattern in self.patterns}, {file.name for file in read}
        read = [with_unique_names(file, taken) for file in read]
        first = max((file.number for file in self.files), default=0) + 1
        files = (
            *(file for file in self.files if file.patterns or file.name not in names),
            *(LoadedFile.of(file, number) for number, file in enumerate(read, first)),
        )
        patterns = [pattern for file in read for pattern in file.patterns]
        return replace(self.plus(patterns) if patterns else self, files=files, altered=True)

    def without_files(self, numbers: Collection[int]) -> "Library":
        names = {name for file in self.files if file.number in numbers for name in file.patterns}
        rest = self._without(names)
        files = tuple(file for file in self.files if file.number not in numbers)
        return replace(rest, files=files, key=digest(rest.patterns) if names else self.key)

    def read_again(self, read: Mapping[int, PatternFile]) -> "Library":
        """With files, by number, as read in another way. What the user typed stays."""
        changed = [file for file in self.files if file.number in read]
        names = {name for file in changed for name in file.patterns}
        old = {pattern.name: pattern for pattern in self.patterns if pattern.name in names}
        spare = [file.spare_rows for file in changed if file.spare_rows is not None]
        typed = pd.concat([self._typed(list(old.values())), *spare])
        typed = typed[~typed.index.duplicated()]
        rest = self._without(names)
        taken = {pattern.name for pattern in rest.patterns}
        files, new, sources, restated = {}, list[Pattern](), list[str | None](), list[bool]()
        for file in changed:
            again = with_unique_names(read[file.number], taken)
            earlier = [*file.patterns, *(() if file.spare_rows is None else file.spare_rows.index)]
            found = _predecessors(again.patterns, earlier, old)
            unused = sorted(set(earlier) - set(found))
            files[file.number] = replace(
                LoadedFile.of(again, file.number),
                headers=file.headers,
                spare_rows=typed.loc[unused] if unused else None,
            )
            new += again.patterns
            sources += found
            restated += [again.said.wavelength != file.said.wavelength] * len(found)
        library = replace(rest, files=tuple(files.get(file.number, file) for file in self.files))
        if not new:
            return replace(library, key=digest(rest.patterns) if names else self.key)
        rows = _from_files(new)
        kept = typed.reindex(sources).set_axis(rows.index)
        for column in kept:
            if column == WAVELENGTH:
                rows[column] = kept[column].mask(restated).fillna(rows[column])
            elif column in rows and kept[column].dtype != "str":
                rows[column] = kept[column].fillna(rows[column]).astype(rows[column].dtype)
            else:
                rows[column] = kept[column]
        return library._with(new, rows)

    def _typed(self, patterns: Sequence[Pattern]) -> pd.DataFrame:
        """Their rows, without the values that their files gave."""
        stated = _from_files(patterns).drop(columns=USE)
        rows = self.samples.loc[stated.index].copy()
        for column in stated.columns.intersection(rows.columns):
            rows[column] = rows[column].mask(rows[column] == stated[column])
        return rows

    @property
    def lacks_wavelength(self) -> pd.Series:
        """For each ticked pattern. One whose file gave d or q needs none."""
        angles = [not pattern.from_spacings for pattern in self.patterns]
        return (self.samples[WAVELENGTH].isna() & np.array(angles))[self.samples[USE].astype(bool)]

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
        patterns = []
        for i, typed in samples[WAVELENGTH].items():
            usual = None if self.patterns[i].from_spacings else wavelength
            patterns.append(self.patterns[i].with_wavelength(usual if np.isnan(typed) else typed))
        return patterns, samples.drop(columns=[USE, WAVELENGTH])


def _from_files(patterns: Sequence[Pattern]) -> pd.DataFrame:
    """The rows that patterns start with."""
    wavelengths = [None if p.nominal_wavelength else p.wavelength for p in patterns]
    known = {USE: True, WAVELENGTH: pd.array(wavelengths, float)}
    if any(pattern.temperature is not None for pattern in patterns):
        known[TEMPERATURE] = pd.array([pattern.temperature for pattern in patterns], float)
    return pd.DataFrame(known, [pattern.name for pattern in patterns])


def _predecessors(
    new: Sequence[Pattern], earlier: list[str], old: Mapping[str, Pattern]
) -> list[str | None]:
    """Whose row each pattern gets: that of the same intensities, or else of the same name."""

    def counts(pattern: Pattern) -> bytes:
        return np.sort(pattern.intensity).tobytes()  # d runs against the angle

    if len(new) == len(earlier) == 1:
        return [*earlier]
    alike: dict[bytes, list[str | None]] = {}
    for name in filter(old.__contains__, earlier):
        alike.setdefault(counts(old[name]), []).append(name)
    found = [(alike.get(counts(pattern)) or [None]).pop(0) for pattern in new]
    free = set(earlier) - set(found)
    return [
        name or (p.name if p.name in free else None) for p, name in zip(new, found, strict=True)
    ]


def example_library(key: str) -> Library:
    example = PATTERN_EXAMPLES[key]
    empty = Library(structures=example.structures, example_key=key, origin=example.origin)
    return replace(empty.plus(*example.load()), altered=False)
