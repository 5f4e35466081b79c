"""What a scan's axis is: its names in files, the weighing of them, and its conversion."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from matsim_core.common.errors import quoted
from matsim_core.common.words import span
from matsim_core.tables.reading import Question
from matsim_core.xrd.pattern_reading import (
    ANGLES,
    AXES,
    LENGTH_UNITS,
    PatternReading,
    axis_title,
    unit_symbol,
    units_of,
)

# Besides AXES: no axis of a powder pattern; one of several; and words that fit any, such as "x".
OTHER, UNSURE, ANY = "other", "unsure", "any"
# The weights of clues. A column's own header says most.
COLUMN, STATEMENT, ENDING, HINT = 3, 2, 1, 0


def _word(pattern: str) -> str:
    return rf"(?<![a-z])(?:{pattern})(?![a-z])"


def _letter(pattern: str) -> str:
    """Q235, D-12 and 28 d are samples, and d'onde is a word."""
    return _word(rf"(?<!\d)(?<!\d )(?:{pattern})(?![-_ ]?\d(?!/)|['’]\w)")


# A longer name stands before the names that it contains.
_NAMES = (
    (UNSURE, r"omega[\W_]*2[\W_]*th"),
    ("1/d2", r"(?:d\*|1 ?/ ?d)\W*2"),
    ("1/d", r"d\*|" + _word(r"1 ?/ ?d|2 ?sin\W*theta\W*lambda")),
    (OTHER, _word(r"(?:log\w*|ln|arcsinh|sqrt)[\W1]*q|q(?:\^|\*\*)2|q[xy]")),
    ("2theta", r"^\W*(?:g\W)?2\W*(?:g\W)?q\b"),  # θ is q in the Symbol font, and \g(q) in Origin
    ("q", _letter("q(?:z|r|xy|mag|val(?:ues?)?)?")),
    ("q", _word("scattering.?vector|momentum.?transfer|wave.?vector")),
    ("sin(theta)/lambda", r"sin\W*th\w*\W*l"),
    ("2theta", r"(?:2|two|dos|zwei)[\W_]*(?:th|teta|[tq]\b)|tth|theta[a-z]?\W+theta|gonio|coupled"),
    ("d", _letter("d") + "|" + _word("d?.?spacings?|dsp|dvalue")),
    (
        OTHER,
        _word(
            "omega|phi|chi|khi|psi|azimuth(?:al)?|tilt|rocking|r|radius|radial|distance|z|mm|px|"
            "pixels?|channels?|tof|time|energy|k?ev|wave.?numbers?|raman|cm|temp(?:erature)?|field|"
            "incidence|potential|voltage|strain|frequency"
        )
        + r"|[(\[](?:[uμ]?m|[mμu]?s|min|h|k|°c|oe|t|m?v|ma|[km]?hz|%|ml|[kmg]?pa|arcsec)[)\]]",
    ),
    (UNSURE, _word(r"theta|th|1 ?/ ?a|nm|å") + r"|[(\[/]a\W?-[12]|" + _letter("^s")),
    (ANY, _word("angles?|pos(?:ition)?|x|deg(?:rees?)?|rad(?:ians?)?") + "|°"),
)
_UNITS = re.compile(
    rf"(?P<rad>{_word('rad(?:ians?)?')})|(?P<nm>{_word('nm')}|nanomet)"
    r"|(?P<Å>å|angs|(?<![a-z])(?:aa?|ang)(?![a-z.]| ?u\b))"
)
# What else may stand in a line that names an axis. "Omega phase" is a title.
_FILLERS = re.compile(
    r"i|y|e|int\w*|counts?|cps|obs|sig\w*|err\w*|esd|a|u|aa|arb|units?|in|of|vs|versus|and|inverse|"
    r"reciprocal|nanomet\w+|angs\w*|ang|space|spacing|values?|scan|curve|axis|scattering|vector|"
    r"diffraction|momentum|transfer|two|sin|lambda|us|ms|μs|microseconds?|flight|detector|drive"
)
_SETTING = re.compile(
    r"(?im)(?:^[\W_]*|\"\s+)(?:((?:meas_)?(?:scan|drive)[ _]?axis(?:_x)?)|scan[ _]?type|"
    r"scanning ?mode|x[-_ ]?(?:axis|label|units?|type)|columns?(?: ?1)?)"
    r"(?:[ \t\"]*[:=,;\t]| +\")[ \t\"']*([^\"\n]+)"
)
_MENTION = re.compile(
    r"(?i)rocking.?curve|(?:omega|ω|phi|φ).scan|\bq.space|"
    r"\bq[ _(\[/]+(?:in )?(?:1/)?(?:nm|å|a\^)\S*"
)
_STRONG_LINES = 1.2, 4.5  # Å; every powder pattern reaches into these spacings


@dataclass(frozen=True)
class Clue:
    weight: int
    words: str
    axis: str
    unit: str | None = None


def _spelled(words: str) -> str:
    text = words.lower().strip(" \t\r#'!;%\"")
    for letter, name in zip("θϑωφχψλ", "theta theta omega phi chi psi lambda".split(), strict=True):
        text = text.replace(letter, name)
    return text


@lru_cache(maxsize=1024)
def clue_in(words: str, weight: int = COLUMN) -> Clue | None:
    """What a header says of the axis, if anything."""
    text = _spelled(words)
    axis = next((axis for axis, name in _NAMES if re.search(name, text)), None)
    if axis is None:
        return None
    unit = _UNITS.search(text)
    return Clue(weight, words.strip(" \t\r#'!;%\",/"), axis, unit.lastgroup if unit else None)


def label_clues(lines: list[str]) -> list[Clue]:
    """From lines that only name an axis, as the second of a .chi file does."""
    return [clue for line in lines if (clue := _label(line))]


def setting_clues(header: str) -> list[Clue]:
    """From settings such as `Scan axis: Omega`, and from words that put 2θ in doubt."""
    clues = [Clue(HINT, words, UNSURE) for words in _MENTION.findall(header)[:1]]
    for is_drive, words in _SETTING.findall(header):
        clue = _label(words, lone_letter=True)
        if is_drive and re.search(r"[^\W\d]", words):
            clue = clue_in(words, STATEMENT)
            # θ alone is a rocking curve, and X moves the sample.
            if clue is None or clue.axis == OTHER or _spelled(clue.words) in ("theta", "x"):
                clue = Clue(COLUMN, words.strip(" \t\r,;/"), OTHER)
        clues += [clue] if clue else []
    return clues


def _label(line: str, lone_letter: bool = False) -> Clue | None:
    text = _spelled(line)
    if len(text) > 80 or re.search(r"[\d=:]", re.sub(r"2[\W_]*th|[-*^][12]|1 ?/", "", text)):
        return None
    words = re.findall(r"[^\W\d_]+", text)
    if not all(_FILLERS.fullmatch(word) or clue_in(word) for word in words):
        return None
    clue = clue_in(line, STATEMENT)
    if clue and len(text) == 1 and clue.axis != ANY and not lone_letter:  # or a sample's name
        return Clue(STATEMENT, clue.words, UNSURE) if clue.axis in AXES else None
    return clue


def weigh_axis(
    clues: tuple[Clue, ...], x: np.ndarray, reading: PatternReading
) -> tuple[str, str, Question | None]:
    """The likeliest axis and its unit, and a question if another reading remains."""
    axis, question = (reading.axis, None) if reading.axis else _axis(clues, x)
    if reading.unit and reading.unit not in units_of(axis):
        return axis, units_of(axis)[0], _which_axis(f"The unit {reading.unit} does not suit 2θ.")
    fitting = [clue for clue in clues if clue.axis in (axis, ANY, UNSURE)]
    stated = [clue.unit for clue in sorted(fitting, key=lambda clue: -clue.weight)]
    unit = reading.unit or next((unit for unit in stated if unit in units_of(axis)), None)
    if unit or axis in ANGLES:
        return axis, unit or "deg", question
    likely = [unit for unit in LENGTH_UNITS if _reaches_strong_lines(spacings(x, axis, unit))]
    if len(likely) != 1 and question is None:
        symbols = {unit_symbol(axis, unit): {"axis": axis, "unit": unit} for unit in LENGTH_UNITS}
        text = f"{AXES[axis]} runs over {_range(x)}, with no unit. Is it in {' or '.join(symbols)}?"
        question = Question(text, symbols, "Pass unit='Å' or unit='nm'.")
    return axis, (likely or LENGTH_UNITS)[0], question


def _axis(clues: tuple[Clue, ...], x: np.ndarray) -> tuple[str, Question | None]:
    telling = [clue for clue in clues if clue.axis != ANY]
    if not telling:
        return "2theta", _doubt_about_angles(x)
    most = max(clue.weight for clue in telling)
    best = {clue.axis: clue for clue in telling if clue.weight == most}
    if len(best) > 1:
        best.pop(UNSURE, None)
    first, *others = best.values()
    if others:
        text = f"It calls its axis both {quoted(first.words)} and {quoted(others[0].words)}."
        return "2theta", _which_axis(text)
    if first.axis == OTHER:
        text = f"Its axis is {quoted(first.words)}, so it is not a 2θ scan. Export 2θ, q or d."
        answers = {"It is 2θ after all": {"axis": "2theta"}}
        return "2theta", Question(text, answers, "If it is 2θ after all, pass axis='2theta'.")
    if first.axis == UNSURE:
        text = f"It says {quoted(first.words)}, and its axis runs over {_range(x)}."
        if re.search("theta|" + _word("th"), _spelled(first.words)):
            answers = {"2θ": {"axis": "2theta"}, "θ, half of 2θ": {"axis": "theta"}}
            remedy = "Pass axis='2theta' or axis='theta'."
            return "2theta", Question(f"{text} Is that 2θ or θ?", answers, remedy)
        return "2theta", _which_axis(text)
    return first.axis, None


def _doubt_about_angles(x: np.ndarray) -> Question | None:
    """An axis without a name is 2θ, unless its values say otherwise."""
    if len(x) < 10:
        return None
    if x[0] in (0, 1) and (np.diff(x) == 1).all():
        return _which_axis("Its axis has no name, and only counts the points.")
    # A scan in even steps of 2θ has even steps of 1/d, nearly, and very uneven ones of d.
    if 0 < x.min() < 0.7 * x.max() < 100:
        steps, inverse = np.diff(x[:: len(x) // 8]), np.diff(1 / x[:: len(x) // 8])
        if np.ptp(inverse) < 0.7 * abs(inverse.mean()) and np.ptp(steps) > abs(steps.mean()):
            return _which_axis(f"Its axis has no name, and its steps over {_range(x)} suit d.")
    return None


def _which_axis(text: str) -> Question:
    options = [("2theta", "deg"), ("q", "Å"), ("q", "nm"), ("d", "Å"), ("1/d", "nm")]
    answers = {axis_title(axis, unit): {"axis": axis, "unit": unit} for axis, unit in options}
    remedy = f"Pass axis= ({', '.join(map(repr, AXES))}) and unit=."
    return Question(f"{text} What is the axis?", answers, remedy)


def _range(x: np.ndarray) -> str:
    return span(x.min(), x.max(), None) if len(x) else "nothing"


def _reaches_strong_lines(d: np.ndarray) -> bool:
    return bool((d < _STRONG_LINES[1]).any() and (d > _STRONG_LINES[0]).any())


def degrees(x: np.ndarray, axis: str, unit: str) -> np.ndarray:
    """2θ, from an angle."""
    angles = np.degrees(x) if unit == "rad" else x
    return 2 * angles if axis == "theta" else angles


def spacings(x: np.ndarray, axis: str, unit: str) -> np.ndarray:
    """d in Å, from an axis that is no angle."""
    x = np.where(x > 1e-9, x, np.nan)
    inverse = {"d": 1 / x, "q": x / (2 * np.pi), "1/d": x, "1/d2": np.sqrt(x)}.get(axis, 2 * x)
    return (10 if unit == "nm" else 1) / inverse
