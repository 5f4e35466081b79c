"""Which columns of a block are axes, which are patterns, and why the others are neither."""

import re
from bisect import bisect
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MIN_POINTS
from matsim_core.common.words import listed, shortened
from matsim_core.tables.reading import Question
from matsim_core.xrd import lookalikes
from matsim_core.xrd.axes import ANY, OTHER, UNSURE, clue_in
from matsim_core.xrd.pattern_reading import PatternReading
from matsim_core.xrd.scans import Findings

_INTENSITY = r"[yi]|int(?:ens\w*)?|counts?|cps|cts|signal|[yi]?_?(?:obs|meas|exp)\w*|[yi]o"
_ROLES = {
    "errors": r"err(?:or)?s?|sig(?:ma)?|esds?|σ|sd|su|std(?:[_. ]?dev)?|uncertaint\w+|d[yi]",
    "weights": r"weights?|wt",
    "a difference": r"diff(?:erence)?|delta|resid(?:uals?)?|[yi]?_?o\w* ?- ?[yi]?_?c\w*",
    "a calculated curve": r"cal(?:c|culated)?|fit(?:ted)?|model|smooth(?:ed)?|(?<=[yi])c",
    "a background": r"bc?kg\w*|bg|backg\w*|baseline",
    "a setting": r"time\w*|atten\w*|temp(?:erature)?|monitor|hkl|index|date|epoch",
}
# Phases, wild types and the like have these names too, so their values must bear the role out.
_ALSO_A_SAMPLE = re.compile(r"(?i)sigma|σ|delta|wt|sd|su|std|bg|cal|[iy]c|model")
_RESCALED = re.compile(r"(?i)(?<![a-z])(?:norm|rel\b|relative|scaled)")
_UNNAMED = 2  # the score of a column that runs like an axis, and has no telling name
_UNIT = r"\s*(?:[(\[/].*)?"
_INTENSITY_NAME = re.compile(rf"(?i)\W*(?:{_INTENSITY}){_UNIT}")
_ROLE_NAME = re.compile(
    r"(?i)\W*(?:(?:[yi]|int(?:ensity)?|counts?)[_ .]?)?"
    rf"(?:({')|('.join(_ROLES.values())}))(?:[_ ]?(?:[yi]|int\w*|counts|curve|profile))?\.?{_UNIT}"
)


@dataclass(frozen=True)
class Columns:
    values: np.ndarray
    names: list[str]  # empty where a column has none
    texts: dict[int, list[str]]
    noun: str = "Column"  # or "Row", in a table that was turned

    def title(self, k: int) -> str:
        return f"{self.noun} {k + 1}" + (f" {quoted(self.names[k], 30)}" if self.names[k] else "")

    def mention(self, k: int) -> str:
        """The title, within a sentence."""
        return self.title(k).replace(self.noun, self.noun.lower(), 1)


def running(values: np.ndarray) -> np.ndarray:
    """Which columns run one way, as an axis does. They may jump back for another scan."""
    steps = np.diff(values, axis=0)
    steps *= np.where((steps > 0).sum(axis=0) < (steps < 0).sum(axis=0), -1, 1)
    onward, back = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
    usual = np.sum(steps, axis=0, where=steps > 0) / np.maximum(onward, 1)
    least_back = -np.max(steps, axis=0, where=steps < 0, initial=-np.inf)
    moving = (onward > 2) & (onward >= (steps == 0).sum(axis=0))
    return moving & (onward >= (MIN_POINTS - 1) * back) & (least_back > 3 * usual)


def is_intensity(name: str) -> bool:
    return bool(_INTENSITY_NAME.fullmatch(name))


def role_named(name: str) -> str | None:
    """The role that a whole header states, such as `Ycalc` or `sigma (counts)`."""
    if re.search(r"[(\[] ?\d+\.?\d* ?[^\d/^]*[)\]]", name):  # "Temp (400 °C)" is a sample
        return None
    found = _ROLE_NAME.fullmatch(name)
    return list(_ROLES)[found.lastindex - 1] if found and found.lastindex else None


def _hints_at_role(name: str) -> bool:
    """`A_err` and `e` may be errors, but `Si std` and `E` may be samples."""
    words = re.split(r"[\W_]+", name.lower())
    return name.lower() in ("e", "s", "w") or any(map(role_named, words))


def choose_columns(
    columns: Columns, reading: PatternReading, found: Findings
) -> list[tuple[int, int]]:
    """The axis column and the intensity column of each pattern."""
    filled = np.isfinite(columns.values).sum(axis=0)
    numeric = np.flatnonzero(filled).tolist()
    if len(numeric) < 2:
        raise MatsimError(
            f"{quoted(found.name)} has one column of numbers. A pattern needs angles and "
            "intensities."
        )
    runs = running(columns.values)
    axes = _positions("axis_column", columns, reading, found) or _axes(
        columns, numeric, runs, found
    )
    axis_of = {k: axes[max(bisect(axes, k) - 1, 0)] for k in numeric if k not in axes}
    if stated := _positions("intensity_columns", columns, reading, found):
        reasons = dict.fromkeys(axis_of.keys() - stated, "not chosen")
    else:
        reasons = {
            k: reason
            for k, axis in axis_of.items()
            if (reason := _other_role(columns, k, axis, runs[k], filled[k] / filled[axis]))
        }
        if len(reasons) == len(axis_of):  # then the first is all that there is
            reasons.pop(next(iter(reasons), 0), None)
        candidates = {k: axis for k, axis in axis_of.items() if k not in reasons}
        reasons |= _derived(columns, candidates, len(numeric), found)
    pairs = [(axis, k) for k, axis in axis_of.items() if k not in reasons]
    if not pairs:
        raise MatsimError(
            f"In {quoted(found.name)}, no column is left for the intensities. Choose columns of "
            "numbers, and others for the axis than for the intensities."
        )
    reasons |= dict.fromkeys(set(axes) - {axis for axis, _ in pairs}, "an axis without intensities")
    reasons |= {k: "empty" for k, name in enumerate(columns.names) if name and not filled[k]}
    reasons |= dict.fromkeys(columns.texts, "text")
    found.left_out |= {columns.title(k): reasons[k] for k in sorted(reasons)}
    found.detect(axis_column=tuple(axes), intensity_columns=tuple(k for _, k in pairs))
    return pairs


def _positions(field: str, columns: Columns, reading: PatternReading, found: Findings) -> list[int]:
    """The columns that the user named."""
    positions = []
    for column in getattr(reading, field) or ():
        k = columns.names.index(column) if column and column in columns.names else column
        if k not in range(len(columns.names)) or np.isnan(columns.values[:, k]).all():
            names = shortened([quoted(name) for name in columns.names if name], 6)
            raise MatsimError(
                f"{quoted(found.name)} has no column of numbers {quoted(column)}. In {field}, give "
                f"{listed([*names, f'a position from 0 to {len(columns.names) - 1}'], 'or')}."
            )
        positions.append(k)
    return sorted(set(positions))


def _axes(columns: Columns, numeric: list[int], runs: np.ndarray, found: Findings) -> list[int]:
    """Of neighbours that all run, such as a counter, 2θ and d, the likeliest is the axis."""
    groups = [list(group) for run, group in groupby(numeric, lambda k: runs[k]) if run]
    if not groups:
        return numeric[:1]
    scores = {k: _axis_score(columns.names[k], columns.values[:, k]) for g in groups for k in g}
    # In pairs of columns, each pattern has an axis before it. A last column has no pattern.
    chosen = [g for g in groups if numeric[-1] not in g and max(scores[k] for k in g) >= _UNNAMED]
    axes = []
    for group in chosen or [max(groups, key=lambda group: max(scores[k] for k in group))]:
        axes.append(best := max(group, key=lambda k: scores[k]))
        rivals = [k for k in group if scores[k] == scores[best] and k != numeric[-1]]
        if len(rivals) > 1:
            answers = {columns.title(k): {"axis_column": k} for k in rivals[:4]}
            text = f"{listed([columns.mention(k) for k in rivals[:4]])} could each be the axis."
            text = f"Its {text} Which is it?"
            found.questions.append(Question(text, answers, "Pass axis_column=, counted from 0."))
    return axes


def _axis_score(name: str, values: np.ndarray) -> float:
    steps = np.diff(values[np.isfinite(values)])
    if (clue := clue_in(name)) and clue.axis != OTHER:
        return {"2theta": 5, ANY: 3, UNSURE: 3}.get(clue.axis, 4)
    if is_intensity(name) or role_named(name) or (np.abs(steps) == 1).all():
        return 0
    if clue:
        return 1
    # Instruments step evenly in the angle, and d is worked out from it.
    low, high = np.sort(np.abs(steps))[[len(steps) // 10, -1 - len(steps) // 10]]
    return _UNNAMED + (0.5 if high < 1.3 * low else 0)


def _other_role(columns: Columns, k: int, axis: int, runs: bool, share: float) -> str | None:
    name = columns.names[k]
    in_doubt = _ALSO_A_SAMPLE.fullmatch(name) and not any(map(is_intensity, columns.names))
    if (role := role_named(name)) and not in_doubt:
        return f"its header says that it holds {role}"
    if runs:
        return "it runs one way, like another axis"
    if share < 0.2:
        return "it is mostly empty"
    changes = np.abs(np.diff(columns.values[:, k])) > 0
    if changes.sum() * MIN_POINTS < len(changes):
        steps = np.diff(columns.values[:, axis])
        restarts = np.sign(steps) == -np.sign(steps[:3].sum())
        if not (changes & ~restarts).any():
            return "it is constant within a scan"
    return None


def _derived(
    columns: Columns, axis_of: dict[int, int], width: int, found: Findings
) -> dict[int, str]:
    """Columns made from a neighbour. Where only their values say so, the user is asked."""
    names, values = columns.names, columns.values
    ending = found.name.lower()[-4:] in (".xye", ".qye")
    unnamed = not any(is_intensity(name) or clue_in(name) for name in names[:3])
    errors_by_custom = columns.noun == "Column" and (ending or (width == 3 and unnamed))
    sure, doubtful = dict[int, str](), dict[int, str]()
    neighbours = [*pairwise(axis_of), *pairwise(reversed(axis_of))]
    related = dict(zip(neighbours, lookalikes.relations(values, neighbours), strict=True))
    pattern = next(iter(axis_of), 0)
    for k in list(axis_of)[1:]:
        if axis_of[k] != axis_of[pattern]:
            pattern = k
            continue
        pair, of = (values[:, k], values[:, pattern]), f"of {columns.mention(pattern)}"
        if (k, pattern) not in related:
            both = [(k, pattern), (pattern, k)]
            related.update(
                zip(both, lookalikes.relations(values[:, both[0]], [(0, 1), (1, 0)]), strict=True)
            )
        kind = related[k, pattern]
        expected = _hints_at_role(names[k]) or (errors_by_custom and (ending or not names[k]))
        measured = is_intensity(names[pattern])
        if kind and (expected or (errors_by_custom and kind != lookalikes.FIT)):
            sure[k] = f"{kind} {of}"
        elif expected and (ending or measured or lookalikes.may_be_errors(*pair)):
            sure[k] = f"taken for the errors {of}, or the like"
        elif (
            (measured or _RESCALED.search(names[k]))
            and names[k] != names[pattern]
            and lookalikes.is_multiple(*pair)
        ):
            sure[k] = f"a multiple {of}"
        elif kind:
            doubtful[k] = f"{kind} {of}"
        elif kind := related[pattern, k]:
            doubtful[pattern], pattern = f"{kind} of {columns.mention(k)}", k
        elif errors_by_custom and not names[k]:
            doubtful[k] = f"neither named nor like the errors {of}"
        elif measured and names[k] and not re.search(rf"(?i)\b(?:{_INTENSITY})(?![a-z])", names[k]):
            doubtful[k] = "not named as an intensity"
        else:
            pattern = k
    left = [k for k in axis_of if k not in sure]
    for k in left if len(left) > 1 else ():
        if role := role_named(names[k]):
            doubtful.setdefault(k, f"named as if it held {role}")
    if doubtful:
        found.questions.append(_patterns_or_not(columns, left, doubtful))
    return sure


def _patterns_or_not(columns: Columns, candidates: list[int], doubtful: dict[int, str]) -> Question:
    kept = [k for k in candidates if k not in doubtful] or candidates[:1]
    (first, reason), *others = [item for item in doubtful.items() if item[0] not in kept]
    text = f"{columns.title(first)} is {reason}"
    if others:
        text += f", and there is doubt about {len(others):,} more. Are they patterns?"
    else:
        text += ". Is it a pattern of its own?"
    answers = {
        "No, leave " + ("them" if others else "it") + " out": {"intensity_columns": tuple(kept)},
        "Yes, keep all": {"intensity_columns": tuple(candidates)},
    }
    # Differences and backgrounds follow a fit, and tell nothing by their values.
    if len(kept) > 1:
        answers[f"Keep only {columns.mention(kept[0])}"] = {"intensity_columns": (kept[0],)}
    remedy = f"Pass intensity_columns=, counted from 0, such as {kept[:8]}."
    return Question(text, answers, remedy)
