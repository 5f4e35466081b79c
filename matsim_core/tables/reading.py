"""How a file is read: what the user says, what detection fills in, and what is left to ask."""

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from typing import Any, Literal, get_args

from matsim_core.common.errors import MatsimError, quoted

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

Basis = Literal["at", "wt"]
# An "element" column names one element in each row, as `element1` does.
Role = Literal["amount", "formula", "element", "label", "condition", "property", "ignored"]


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


@dataclass(frozen=True)
class Column:
    """How one column of a table is read. A field that is None is detected."""

    role: Role | None = None
    element: str | None = None  # of an amount
    type: Literal["number", "category"] | None = None
    unit: str | None = None  # of numbers that have none of their own
    basis: Basis | None = None
    thousands: bool | None = None  # whether the mark in 1.234 or 1,234 groups thousands
    extremes: Literal["keep", "drop"] | None = None  # values a thousand times their neighbours

    def __post_init__(self) -> None:
        check_choice("role", self.role, *get_args(Role))
        check_choice("type", self.type, "number", "category")
        check_choice("basis", self.basis, *get_args(Basis))
        check_choice("thousands", self.thousands, True, False)
        check_choice("extremes", self.extremes, "keep", "drop")
        if not all(isinstance(text, str | None) for text in (self.element, self.unit)):
            raise MatsimError("A column's element and unit are text, such as 'Fe' and 'ppm'.")


@dataclass(frozen=True, kw_only=True)
class TableReading(Reading):
    """How a table is read. Rows are numbered from 1, as in a spreadsheet."""

    transposed: bool | None = None  # each sample is a column
    header: tuple[int, ...] | None = None  # () for a table without one
    keep: tuple[int, ...] | None = None  # rows of data, whatever they look like
    skip: tuple[int, ...] | None = None
    columns: Mapping[str, Column] | None = None
    composition: tuple[str, ...] | Literal[False] | None = None  # its columns, and no others
    basis: Basis | None = None
    balance: str | Literal[False] | None = None  # False: the amounts are ratios
    brackets: Literal["share", "multiply"] | None = None  # in formulas that can mean either
    zeros: tuple[str, ...] | None = None  # words, such as "n.d.", that mean none of an element

    def __post_init__(self) -> None:
        """Short forms work too: one name or row for several, and a role or dict for a Column."""
        super().__post_init__()
        check_choice("transposed", self.transposed, True, False)
        check_choice("basis", self.basis, *get_args(Basis))
        check_choice("brackets", self.brackets, "share", "multiply")
        kinds = dict.fromkeys(["header", "keep", "skip"], Integral)
        for name, kind in (kinds | dict.fromkeys(["composition", "zeros"], str)).items():
            value = getattr(self, name)
            if value is not None and (name, value is False) != ("composition", True):
                object.__setattr__(self, name, _several(name, value, kind))
        if self.columns is not None:
            object.__setattr__(self, "columns", _columns(self.columns))

    @property
    def options(self) -> dict[str, Any]:
        """What is stated, as keywords of `read_table` that hold only plain values."""
        options = self.stated
        if columns := options.pop("columns", None):
            options["columns"] = {
                name: {key: value for key, value in vars(column).items() if value is not None}
                for name, column in columns.items()
            }
        return options

    @property
    def layout_options(self) -> dict[str, Any]:
        """Those that decide which cells make up the table."""
        names = ("encoding", "separator", "sheet", "transposed", "header", "keep", "skip")
        return {name: value for name, value in self.stated.items() if name in names}

    def with_answer(self, answer: Mapping[str, Any]) -> "TableReading":
        """These fields replace the old ones, also within a column. None takes one back."""
        columns = dict(self.columns or {})
        changes = dict(answer)
        for name, changed in (changes.pop("columns", None) or {}).items():
            columns[name] = replace(self.column(name), **changed) if changed else _UNSTATED
            # A list of the composition's columns would overrule the roles.
            role = (changed or {}).get("role")
            if role == "formula":  # a table has one
                rivals = [n for n in columns if n != name and columns[n].role == "formula"]
                columns |= dict.fromkeys(rivals, _UNSTATED)
            if role in ("amount", "formula", "element") or (
                role and name in (self.composition or ())
            ):
                changes.setdefault("composition", None)
        if "balance" in changes and self.composition is False:
            changes.setdefault("composition", None)
        stated = {name: column for name, column in columns.items() if column != _UNSTATED}
        return replace(self, **changes, columns=stated or None)

    def renamed(self, names: Mapping[str, str]) -> "TableReading":
        """What was said of a column that `names` lacks is dropped."""
        columns = {
            names[name]: said for name, said in (self.columns or {}).items() if name in names
        }
        composition = self.composition
        if composition:
            is_whole = all(name in names for name in composition)
            composition = tuple(names[name] for name in composition) if is_whole else None
        return replace(self, columns=columns or None, composition=composition)

    def column(self, name: str) -> Column:
        return (self.columns or {}).get(name, _UNSTATED)


def _several(name: str, value: Any, kind: type) -> tuple[Any, ...]:
    values = (
        tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
    )
    if not all(isinstance(item, kind) and not isinstance(item, bool) for item in values):
        wanted = "names" if kind is str else "row numbers, counted from 1"
        raise MatsimError(f"{name} is {quoted(value)}. Give {wanted}.")
    return values


def _columns(given: Any) -> dict[str, Column]:
    def column(value: Any) -> Column:
        if isinstance(value, Column):
            return value
        return Column(**({"role": value} if isinstance(value, str) else dict(value)))

    try:
        return {name: column(value) for name, value in dict(given).items()}
    except MatsimError:
        raise
    except (TypeError, ValueError):
        raise MatsimError(
            f"columns is {quoted(given)}. Write it like "
            "{'RA': 'property', 'B': {'unit': 'ppm'}}, "
            f"with the fields {', '.join(entry.name for entry in fields(Column))}."
        ) from None


def check_choice(name: str, value: object, *allowed: object) -> None:
    if value is not None and not any(isinstance(value, type(a)) and value == a for a in allowed):
        raise MatsimError(f"{name} is {value!r}. Use one of {', '.join(map(repr, allowed))}.")


_UNSTATED = Column()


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
