"""How a file is read: what the user says, what detection fills in, and what is left to ask."""

import codecs
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from matsim_core.common.errors import MatsimError

ALIGNED, SPACES = "aligned", " "
# In order of preference: the earlier ones are less likely to stand inside a cell.
SEPARATORS = {
    "\t": "Tab",
    ";": "Semicolon",
    "|": "Bar",
    ",": "Comma",
    ALIGNED: "Two or more spaces",
    SPACES: "Space",
}


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What tables and patterns share. A field that is None is detected."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        check_choice("separator", self.separator, *SEPARATORS)
        check_choice("decimal", self.decimal, ".", ",")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except (LookupError, TypeError):
            raise MatsimError(
                f"encoding is {self.encoding!r}. Use a name such as 'utf-8', 'cp1251' or 'cp949'."
            ) from None

    @property
    def stated(self) -> dict[str, Any]:
        """The fields that are not left to detection."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if value is not None}


def check_choice(name: str, value: object, *allowed: object) -> None:
    if value is not None and not any(isinstance(value, type(a)) and value == a for a in allowed):
        raise MatsimError(f"{name} is {value!r}. Use one of {', '.join(map(repr, allowed))}.")


@dataclass(frozen=True)
class Question:
    """Two or more readings remain, and they give different numbers."""

    text: str
    answers: dict[str, dict[str, Any]] = field(default_factory=dict)  # label: the fields it sets
    remedy: str = ""  # names the argument that answers it in Python
    # Who cannot go on without an answer. The others read on as `assumed` says.
    stops: Literal["all", "page", "nobody"] = "all"
    assumed: str = ""

    @property
    def note(self) -> str:
        return " ".join(filter(None, [self.text, self.assumed, self.remedy]))


class UnansweredError(MatsimError):
    """The file cannot be used until the question is answered."""

    def __init__(self, question: Question, name: str) -> None:
        super().__init__(f"{name}: {question.note}")
        self.question = question
