"""Files, zip archives and folders to patterns."""

import warnings
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_PATTERN_CELLS, MAX_PATTERNS
from matsim_core.tables.files import check_file_size, read_file, unzip
from matsim_core.tables.header_rows import unique_name
from matsim_core.xrd.geddes_files import is_powder_cif
from matsim_core.xrd.lookalikes import derived_patterns
from matsim_core.xrd.pattern import Pattern, natural_key
from matsim_core.xrd.pattern_file import PatternFile, read_pattern_file
from matsim_core.xrd.pattern_reading import PatternReading

File = tuple[str, bytes]
# What travels with patterns without being one.
_COMPANIONS = {".prm", ".instprm", ".poni", ".md", ".ini", ".db"}


@dataclass(frozen=True)
class Batch:
    """What some files held. One bad file does not stop the others."""

    files: tuple[PatternFile, ...] = ()
    cifs: tuple[File, ...] = ()
    unopened: tuple[str, ...] = ()  # why a file was too large, or a zip unreadable

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        return tuple(pattern for file in self.files for pattern in file.patterns)

    @property
    def failures(self) -> tuple[str, ...]:
        """Each names its file."""
        return *self.unopened, *(problem for file in self.files for problem in file.problems)


def read_patterns(
    path: str | PathLike[str], reading: PatternReading | None = None, **fields: Any
) -> list[Pattern]:
    """Every scan in a file, a zip archive or a folder, in natural order of their files.

    `reading`, or its fields as keywords, overrules what is detected, in every file.
    If some files of an archive or folder are unreadable or need an answer, each gives a warning.
    """
    batch = _read_path(Path(path), reading, fields)
    patterns = list(batch.patterns)
    if not patterns:
        raise MatsimError(
            " ".join(batch.failures[:5]) or f"{quoted(Path(path).name)} holds no pattern."
        )
    doubts = derived_patterns([file.patterns[0] for file in batch.files if len(file.patterns) == 1])
    for message in [*batch.failures, *doubts.values()]:
        warnings.warn(message, stacklevel=2)
    return patterns


def read_pattern_files(
    path: str | PathLike[str], reading: PatternReading | None = None, **fields: Any
) -> list[PatternFile]:
    """As `read_patterns`, but each file with its filled `.reading`, also if it gave no pattern."""
    batch = _read_path(Path(path), reading, fields)
    if batch.unopened and not batch.files:
        raise MatsimError(" ".join(batch.unopened[:5]))
    return list(batch.files)


def _read_path(root: Path, reading: PatternReading | None, fields: dict[str, Any]) -> Batch:
    stated = replace(reading or PatternReading(), **fields)
    if not root.is_dir():
        return read_files([(root.name, read_file(root))], stated)
    inside = (file for file in root.rglob("*") if file.is_file())
    return read_files(((f.relative_to(root).as_posix(), read_file(f)) for f in inside), stated)


def read_files(files: Iterable[File], reading: PatternReading | None = None) -> Batch:
    """Patterns are named after their files."""
    return next(batch for _, batch in reading_steps(files, reading) if batch)


def reading_steps(
    files: Iterable[File], reading: PatternReading | None = None
) -> Generator[tuple[float, Batch | None], None, None]:
    """The share that has been read, and at last the batch."""
    read, cifs, unopened, names, points = [], [], list[str](), set[str](), 0
    unpacked = sorted(_unpacked(files, unopened), key=lambda file: natural_key(file[0]))
    folders = _folders([name for name, _ in unpacked])
    for done, (name, content) in enumerate(unpacked):
        yield done / len(unpacked), None
        if name.lower().endswith(".cif"):
            powder = is_powder_cif(content)
            if not powder or b"_atom_site_fract_x" in content:  # a refinement's CIF holds both
                cifs.append((name, content))
            if not powder:
                continue
        file = read_pattern_file(name, content, reading, folders[done])
        read.append(with_unique_names(file, names))
        points += sum(len(pattern.two_theta) for pattern in file.patterns)
        check_set_size(len(names), points)
    yield 1.0, Batch(tuple(read), tuple(cifs), tuple(unopened))


def _folders(names: Sequence[str]) -> list[str]:
    """Where each sample has a folder with a "scan.xy", the folder is its name."""
    paths = [PurePosixPath(name) for name in names]
    stems = Counter(path.stem for path in paths)
    return [f"{p.parent.name}/" if stems[p.stem] > 1 and p.parent.name else "" for p in paths]


def with_unique_names(file: PatternFile, taken: set[str]) -> PatternFile:
    """Its patterns' names are added to `taken`."""
    patterns = []
    for pattern in file.patterns:
        taken.add(name := unique_name(pattern.name, taken))
        patterns.append(pattern if name == pattern.name else replace(pattern, name=name))
    return replace(file, patterns=tuple(patterns))


def check_set_size(patterns: int, points: int) -> None:
    if patterns > MAX_PATTERNS or points > MAX_PATTERN_CELLS:
        raise MatsimError(
            f"The limit is {MAX_PATTERNS:,} patterns, with {MAX_PATTERN_CELLS:,} points in all. "
            "Load fewer at a time."
        )


def _unpacked(files: Iterable[File], unopened: list[str]) -> Iterator[File]:
    for name, content in files:
        inside = [(name, content)]
        try:
            check_file_size(len(content), name)
            if name.lower().endswith(".zip"):
                inside = list(unzip(content, name))
        except MatsimError as error:
            unopened.append(str(error))
            continue
        for file in inside:
            path = PurePosixPath(file[0])
            hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
            if not hidden and path.suffix.lower() not in _COMPANIONS:
                yield file
