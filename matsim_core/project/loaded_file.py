"""A file of patterns as a project keeps it, so that it can be read again in another way."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from matsim_core.common.errors import quoted
from matsim_core.xrd.pattern_file import PatternFile, read_pattern_file
from matsim_core.xrd.pattern_reading import PatternReading


@dataclass(frozen=True)
class LoadedFile:
    number: int  # stays while other files come and go
    name: str
    content: bytes = field(repr=False)
    folder: str
    said: PatternReading
    headers: str  # as first read; the same for files that are laid out alike
    patterns: tuple[str, ...]  # their names in the library
    problem: str  # its question, or why it or a scan in it was refused
    answers: dict[str, dict[str, Any]]  # to that question
    offered: PatternReading | None = None  # what the user said of an earlier file like it
    # Rows of the sample table whose patterns an earlier reading gave. They come back with them.
    spare_rows: pd.DataFrame | None = None

    @classmethod
    def of(cls, file: PatternFile, number: int) -> "LoadedFile":
        problem, answers = " ".join(file.failures[:2]), {}
        if file.question:
            problem, answers = f"{quoted(file.name)}: {file.question.text}", file.question.answers
        names = tuple(pattern.name for pattern in file.patterns)
        kept = file.name, file.content, file.folder, file.said, file.headers
        return cls(number, *kept, names, problem, answers)

    def read(self, said: PatternReading) -> PatternFile:
        return read_pattern_file(self.name, self.content, said, self.folder)
