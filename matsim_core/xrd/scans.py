"""Scans as a file holds them, and what its reader finds out on the way."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MIN_POINTS
from matsim_core.tables.reading import Question
from matsim_core.xrd.axes import Clue
from matsim_core.xrd.radiation import Radiation


@dataclass(frozen=True)
class Scan:
    x: np.ndarray  # on the file's own axis
    y: np.ndarray
    radiation: Radiation = field(default_factory=Radiation)
    clues: tuple[Clue, ...] = ()  # what the file says of its axis
    label: str = ""
    temperature: float | None = None  # K
    seconds: float | None = None  # counting time of a point, if y is in counts
    part: int = 0  # which block, range or sheet of the file
    sheet: str | None = None

    def without_empty_points(self) -> "Scan":
        filled = (np.abs(self.x) < 1e100) & (np.abs(self.y) < 1e100)  # nor NaN
        return replace(self, x=self.x[filled], y=self.y[filled])


@dataclass
class Findings:
    """A reader goes on with its best guess after a question, so that the page has a picture."""

    name: str
    detected: dict[str, Any] = field(default_factory=dict)  # fields of the PatternReading
    lines: list[str] = field(default_factory=list)  # the first ones, as written
    columns: dict[int, str] = field(default_factory=dict)  # headers, by position
    sheets: tuple[str, ...] = ()
    parts: int = 0
    left_out: dict[str, str] = field(default_factory=dict)  # what: why
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # each names the file
    questions: list[Question] = field(default_factory=list)

    def detect(self, **fields: Any) -> None:
        """Where the parts of a file differ, a field stays open."""
        for name, value in fields.items():
            self.detected[name] = value if self.detected.get(name, value) == value else None

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def damage(self, text: str, skip: bool | None) -> None:
        if skip:
            self.note(f"{text} The other points are used.")
            return
        answers = {"Use the points that can be read": {"skip_damage": True}}
        remedy = "To use the other points, pass skip_damage=True."
        self.questions.append(Question(f"{text} Mend it, or copy it again.", answers, remedy))


def damaged(name: str) -> MatsimError:
    return MatsimError(f"{quoted(name)} is damaged or cut short. Copy it again.")


def without_padding(y: np.ndarray) -> np.ndarray:
    """An aborted scan may be filled up with 0 or -9999. A line's tail reaches 0 gradually."""
    if not len(y) or not y[-1] <= 0:
        return y
    end = np.flatnonzero(y != y[-1]).max(initial=-1) + 1
    measured = y[:end]
    if end < MIN_POINTS or end > 0.9 * len(y) or not (measured > 0).all():
        return y
    abrupt = np.median(measured[-MIN_POINTS:]) > 0.1 * np.median(measured)
    return np.r_[measured, np.full(len(y) - end, np.nan)] if abrupt else y


def joined_ranges(scans: list[Scan]) -> list[list[Scan]]:
    """Scans of one sample that follow on in angle are ranges of one pattern."""
    patterns: list[list[Scan]] = []
    latest: dict[tuple[object, ...], list[Scan]] = {}
    for scan in scans:
        sample = scan.label, scan.sheet, scan.radiation, scan.temperature
        if sample in latest and _follows(latest[sample][-1], scan):
            latest[sample].append(scan)
        elif sample in latest and _follows(scan, latest[sample][0]):
            latest[sample].insert(0, scan)
        else:
            latest[sample] = [scan]
            patterns.append(latest[sample])
    return patterns


def _follows(before: Scan, after: Scan) -> bool:
    if before.part == after.part or min(len(before.x), len(after.x)) < 2:
        return False
    lengths = before.x[-1] - before.x[0], after.x[-1] - after.x[0]
    overlap = (before.x[-1] - after.x[0]) * np.sign(lengths[0])
    return bool(lengths[0] * lengths[1] > 0 and overlap < 0.2 * min(map(abs, lengths)))


def as_one(ranges: list[Scan]) -> Scan:
    """Counts go onto the shortest counting time. Where two ranges overlap, the first is used."""
    if len(ranges) == 1:
        return ranges[0]
    times = np.array([scan.seconds or np.nan for scan in ranges])
    scales = times.min() / times if (times > 0).all() else np.ones(len(ranges))
    x = np.concatenate([scan.x for scan in ranges])
    y = np.concatenate([scan.y * scale for scan, scale in zip(ranges, scales, strict=True)])
    onward = x * np.sign(x[-1] - x[0])
    new = np.r_[True, onward[1:] > np.maximum.accumulate(onward)[:-1]]
    return replace(ranges[0], x=x[new], y=y[new])
