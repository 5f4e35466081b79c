"""One file to its patterns, with the description of how it was read."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import PurePosixPath

import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MIN_POINTS
from matsim_core.common.records import digest
from matsim_core.common.words import counted, listed, shortened, span
from matsim_core.tables.files import check_file_size, is_workbook
from matsim_core.tables.reading import Question
from matsim_core.xrd import axes
from matsim_core.xrd.instrument_files import instrument_format, instrument_scans, unknown_format
from matsim_core.xrd.lookalikes import derived_one
from matsim_core.xrd.pattern import ANODES, Pattern, alpha2_of, bragg_angle, checked
from matsim_core.xrd.pattern_reading import ANGLES, PatternReading
from matsim_core.xrd.radiation import weigh_radiation
from matsim_core.xrd.scans import Findings, Scan, as_one, joined_ranges, without_padding
from matsim_core.xrd.text_files import text_scans

TEXT, WORKBOOK = "Text", "Workbook"


@dataclass(frozen=True)
class PatternFile:
    name: str
    content: bytes = field(repr=False)
    folder: str  # stands before the names of its patterns
    said: PatternReading  # by the user
    reading: PatternReading  # the same, filled in by detection
    format: str
    patterns: tuple[Pattern, ...] = field(repr=False)  # none while there is a question
    question: Question | None
    failures: tuple[str, ...]  # why the file, or a scan in it, was refused
    left_out: dict[str, str]  # lines, columns and scans, each with its reason
    notes: tuple[str, ...]
    # For showing it: its scans on its own axis, its first lines, and what there is to choose from.
    scans: tuple[Scan, ...] = field(repr=False)
    lines: tuple[str, ...] = field(repr=False)
    columns: dict[int, str] = field(repr=False)
    sheets: tuple[str, ...] = field(repr=False)
    parts: int = field(repr=False)

    @property
    def headers(self) -> str:
        """The same for files that are laid out alike."""
        axis_names = sorted({clue.words for scan in self.scans[:1] for clue in scan.clues})
        ending = PurePosixPath(self.name).suffix.lower()
        ending = "" if ending[1:].isdigit() else ending
        return digest(ending, self.format, list(self.columns.values()), axis_names)[:16]

    @property
    def problems(self) -> tuple[str, ...]:
        """For Python's users: the question too, with the argument that answers it."""
        asked = [f"{quoted(self.name)}: {self.question.note}"] if self.question else []
        return *asked, *self.failures


@np.errstate(all="ignore")  # a damaged file holds any number
def read_pattern_file(
    name: str, content: bytes, said: PatternReading | None = None, folder: str = ""
) -> PatternFile:
    """Whatever is wrong with the file is in the result, and nothing is raised."""
    said, found = said or PatternReading(), Findings(name)
    kind, scans, patterns = WORKBOOK if is_workbook(content) else TEXT, [], []
    try:
        check_file_size(len(content), name)
        if known := instrument_format(content, name):
            kind = known.name
            scans = instrument_scans(known, content, found)
        else:
            scans = text_scans(content, said, found)
        scans = _joined(_chosen(scans, said, found), said, found)
        patterns = _patterns(scans, folder, said, found)
    except MatsimError as error:
        found.failures.append(str(error))
    if (
        kind == TEXT
        and found.lines
        and not patterns
        and not said.stated
        and (reason := unknown_format(name))
    ):
        found.failures = [reason]
    question = next(iter(found.questions), None)
    asked = {
        name for each in found.questions for fields in each.answers.values() for name in fields
    }
    settled = {name: value for name, value in found.detected.items() if name not in asked}
    return PatternFile(
        name,
        content,
        folder,
        said,
        PatternReading(**settled | said.stated),
        kind,
        () if question else tuple(patterns),
        question,
        () if question else tuple(found.failures),
        found.left_out,
        tuple(found.notes),
        tuple(scans),
        tuple(found.lines),
        found.columns,
        found.sheets,
        found.parts,
    )


def _chosen(scans: list[Scan], said: PatternReading, found: Findings) -> list[Scan]:
    parts = sorted({scan.part for scan in scans})
    if said.scans is not None:
        if not set(said.scans) <= set(parts):
            raise MatsimError(
                f"{quoted(found.name)} has {counted(len(parts), 'scan')}. In scans, give positions "
                f"among {listed(shortened(list(map(str, parts)), 8))}."
            )
        found.left_out |= {f"Scan {k + 1}": "not chosen" for k in parts if k not in said.scans}
        return [scan for scan in scans if scan.part in said.scans]
    derived = {}
    for pair in pairwise(scans):
        comparable = pair[0].part != pair[1].part and np.array_equal(pair[0].x, pair[1].x)
        if comparable and (one := derived_one(pair[0].y, pair[1].y)):
            derived[pair[one[0]].part] = f"{one[1]} of scan {pair[1 - one[0]].part + 1}"
    if derived and (kept := tuple(k for k in parts if k not in derived)):
        part, reason = next(iter(derived.items()))
        answers = {"No, leave it out": {"scans": kept}, "Yes, keep all": {"scans": tuple(parts)}}
        text = f"Scan {part + 1} is {reason}. Is it a pattern of its own?"
        remedy = f"Pass scans=, counted from 0, such as {list(kept[:8])}."
        found.questions.append(Question(text, answers, remedy))
    found.detect(scans=tuple(parts) if len(parts) > 1 else None)
    return scans


def _joined(scans: list[Scan], said: PatternReading, found: Findings) -> list[Scan]:
    patterns = joined_ranges(scans)
    if len(patterns) == len(scans) or said.join_ranges is False:
        return scans
    found.detect(join_ranges=True)
    ranges = max(patterns, key=len)
    spans = shortened([span(scan.x.min(), scan.x.max(), None, 4) for scan in ranges], 5)
    found.note(f"The ranges {listed(spans)} are one pattern.")
    if len(times := {scan.seconds or 0 for scan in ranges}) > 1 and min(times) > 0:
        found.note(f"Their counting times differ. All counts are scaled to {min(times):.3g} s.")
    return [as_one(ranges) for ranges in patterns]


def _patterns(
    scans: list[Scan], folder: str, said: PatternReading, found: Findings
) -> list[Pattern]:
    path = PurePosixPath(found.name)
    # In "x0.25" the last digits are no file ending.
    stem = path.name if path.suffix[1:].isdigit() else path.stem
    labels = Counter(scan.label for scan in scans)
    patterns = []
    on_axis: dict[int, Pattern] = {}  # the columns of a table share one, which is weighed once
    for number, scan in enumerate(scans, start=1):
        name = stem
        if len(scans) > 1:
            name = scan.label if scan.label and labels[scan.label] == 1 else f"{stem} {number}"
        if id(scan.x) not in on_axis:
            on_axis[id(scan.x)] = _pattern(scan, said, found)
        title = found.name if len(scans) == 1 else name
        y = without_padding(scan.y)
        if padding := np.count_nonzero(np.isnan(y) != np.isnan(scan.y)):
            found.left_out[f"The last {padding:,} points of {quoted(name)}"] = "not measured"
        pattern = replace(on_axis[id(scan.x)], name=title, intensity=y)
        try:
            patterns.append(replace(checked(pattern), name=folder + name))
        except MatsimError as error:
            where = f"In {quoted(found.name)}, " if len(scans) > 1 else ""
            found.failures.append(f"{where}{error}")
    return patterns


def _pattern(scan: Scan, said: PatternReading, found: Findings) -> Pattern:
    axis, unit, about_axis = axes.weigh_axis(scan.clues, scan.x, said)
    angles = axes.degrees(scan.x, axis, unit) if axis in ANGLES else np.empty(0)
    wavelength, doublet, about_line = weigh_radiation(scan.radiation, angles.max(initial=0), said)
    found.questions += filter(None, [about_axis, about_line if axis in ANGLES else None])
    pattern = Pattern(scan.label, angles, scan.y, wavelength, scan.temperature, doublet)
    if axis not in ANGLES:
        pattern = _from_spacings(pattern, axes.spacings(scan.x, axis, unit), bool(said.doublet))
    if not said.uneven_steps and _is_peak_list(pattern.two_theta):
        text = (
            f"Its {len(scan.x):,} points lie in uneven steps, like a list of peaks and not a scan."
        )
        answers = {"It is a scan after all": {"uneven_steps": True}}
        remedy = "If it is a scan after all, pass uneven_steps=True."
        found.questions.insert(0, Question(f"{text} Export the whole profile.", answers, remedy))
    doublet = True if pattern.doublet is None and alpha2_of(wavelength) else pattern.doublet
    found.detect(axis=axis, unit=unit, wavelength=wavelength, doublet=doublet)
    return pattern


def _is_peak_list(two_theta: np.ndarray) -> bool:
    """On any axis, a scan's step is like the one before it, unless it is fine and was rounded."""
    steps = np.diff(two_theta)
    one_way = (steps >= 0).all() or (steps <= 0).all()
    steps = np.abs(steps[steps != 0])
    if not one_way or len(steps) < MIN_POINTS - 1 or steps.mean() < 0.05:
        return False
    return bool(np.median(np.abs(np.diff(np.log(steps)))) > np.log(1.3))


def _from_spacings(pattern: Pattern, d: np.ndarray, doublet: bool) -> Pattern:
    """Any wavelength that reaches the spacings can express them as angles."""
    shortest = float(np.nanmin(d, initial=np.inf))
    wavelength = pattern.wavelength
    if wavelength is None or wavelength >= 2 * shortest:
        usual = (ANODES[anode][0] for anode in ("Cu", "Mo"))
        wavelength = next((line for line in usual if line < 1.9 * shortest), shortest)
    return replace(
        pattern,
        two_theta=bragg_angle(d, wavelength),
        wavelength=wavelength,
        doublet=doublet,
        from_spacings=True,
        nominal_wavelength=wavelength != pattern.wavelength,
    )
