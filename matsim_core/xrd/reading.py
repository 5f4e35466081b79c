"""Files, zip archives and folders to patterns."""

import warnings
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path, PurePosixPath

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_PATTERN_CELLS, MAX_PATTERNS
from matsim_core.tables.grid import WORKBOOK_ENDINGS, check_file_size, read_file, unzip
from matsim_core.tables.layout import unique_name
from matsim_core.xrd.instrument_files import (
    is_instrument_file,
    is_powder_cif,
    read_instrument_patterns,
)
from matsim_core.xrd.pattern import Pattern, checked, natural_key
from matsim_core.xrd.text_files import read_text_patterns

File = tuple[str, bytes]
# What travels with patterns without being one.
_COMPANIONS = {".prm", ".instprm", ".poni", ".md", ".ini", ".db"}


@dataclass(frozen=True)
class Batch:
    """What some files held. One bad file does not stop the others."""

    patterns: tuple[Pattern, ...] = ()
    cifs: tuple[File, ...] = ()
    failures: tuple[str, ...] = ()  # each names its file


def read_patterns(path: str | PathLike[str]) -> list[Pattern]:
    """Every scan in a file, a zip archive or a folder, in natural order of their files.

    If some files of an archive or folder are unreadable, each gives a warning.
    """
    root = Path(path)
    if root.is_dir():
        inside = (file for file in root.rglob("*") if file.is_file())
        batch = read_files((file.relative_to(root).as_posix(), read_file(file)) for file in inside)
    else:
        batch = read_files([(root.name, read_file(root))])
    if not batch.patterns:
        raise MatsimError(" ".join(batch.failures[:5]) or f"{quoted(root.name)} holds no pattern.")
    for failure in batch.failures:
        warnings.warn(failure, stacklevel=2)
    return list(batch.patterns)


def read_files(files: Iterable[File]) -> Batch:
    """Patterns are named after their files."""
    return next(batch for _, batch in reading_steps(files) if batch)


def reading_steps(files: Iterable[File]) -> Generator[tuple[float, Batch | None], None, None]:
    """The share that has been read, and at last the batch."""
    patterns: list[Pattern] = []
    cifs, failures, names, points = [], list[str](), set[str](), 0
    unpacked = sorted(_unpacked(files, failures), key=lambda file: natural_key(file[0]))
    stems = Counter(PurePosixPath(name).stem for name, _ in unpacked)
    for done, (name, content) in enumerate(unpacked):
        yield done / len(unpacked), None
        path = PurePosixPath(name)
        if path.suffix.lower() == ".cif":
            powder = is_powder_cif(content)
            if not powder or b"_atom_site_fract_x" in content:  # a refinement's CIF holds both
                cifs.append((name, content))
            if not powder:
                continue
        for pattern in _patterns(content, path, failures):
            # Where each sample has a folder with a "scan.xy", the folder is its name.
            folder = f"{path.parent.name}/" if stems[path.stem] > 1 and path.parent.name else ""
            names.add(unique := unique_name(folder + pattern.name, names))
            patterns.append(replace(pattern, name=unique))
            points += len(pattern.two_theta)
        check_set_size(len(names), points)
    yield 1.0, Batch(tuple(patterns), tuple(cifs), tuple(failures))


def check_set_size(patterns: int, points: int) -> None:
    if patterns > MAX_PATTERNS or points > MAX_PATTERN_CELLS:
        raise MatsimError(
            f"The limit is {MAX_PATTERNS:,} patterns, with {MAX_PATTERN_CELLS:,} points in all. "
            "Load fewer at a time."
        )


def _unpacked(files: Iterable[File], failures: list[str]) -> Iterator[File]:
    for name, content in files:
        inside = [(name, content)]
        try:
            check_file_size(len(content), name)
            if name.lower().endswith(".zip"):
                inside = list(unzip(content, name))
        except MatsimError as error:
            failures.append(str(error))
            continue
        for own_name, own_content in inside:
            path = PurePosixPath(own_name)
            hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
            if not hidden and path.suffix.lower() not in _COMPANIONS:
                yield own_name, own_content


def _patterns(content: bytes, path: PurePosixPath, failures: list[str]) -> Iterator[Pattern]:
    ending, file = path.suffix.lower(), str(path)
    own_format = ending not in WORKBOOK_ENDINGS and (
        ending == ".cif" or is_instrument_file(content, file)
    )
    try:
        check_file_size(len(content), file)  # it may have come out of a zip
        scans = (
            read_instrument_patterns(content, file, failures)
            if own_format
            else read_text_patterns(content, file)
        )
    except MatsimError as error:
        failures.append(str(error))
        return
    # In "x0.25" the last digits are no file ending.
    stem = path.name if ending[1:].isdigit() else path.stem
    labels = [scan.name for scan in scans]
    for number, scan in enumerate(scans, start=1):
        name = stem
        if len(scans) > 1:
            name = scan.name if scan.name and labels.count(scan.name) == 1 else f"{stem} {number}"
        try:
            yield replace(checked(replace(scan, name=file if len(scans) == 1 else name)), name=name)
        except MatsimError as error:
            failures.append(str(error) if len(scans) == 1 else f"In {quoted(file)}, {error}")
