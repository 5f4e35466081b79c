"""An account of how a view was computed: in words for a report, and as a script."""

from dataclasses import dataclass, fields
from typing import Any

from matsim_core import __version__
from matsim_core.alloys.dataset import ColumnFilter, Dataset, Recipe
from matsim_core.common.words import counted, listed, shortened
from matsim_core.project.file import ENDING
from matsim_core.project.table import TableState

PROJECT_FILE = f"project{ENDING}"
_SETS = {
    "compositional": "135 means, standard deviations and covariances of element properties",
    "fractions": "the atomic fractions",
    "binary": "7 descriptors for rare-earth binaries",
    "binary-all": "21 descriptors for rare-earth binaries",
}


@dataclass(frozen=True)
class Account:
    """Users' text enters `lines` only through `repr`, so it cannot become code."""

    methods: str
    imports: tuple[str, ...]  # each like "alloys.dataset: Recipe, prepare"
    lines: tuple[str, ...]
    citations: tuple[str, ...] = ()

    def __add__(self, other: "Account") -> "Account":
        return Account(
            f"{self.methods} {other.methods}".strip(),
            self.imports + other.imports,
            (*self.lines, "", *other.lines),
            self.citations + other.citations,
        )

    @property
    def needs_project(self) -> bool:
        return ": open_project" in self.imports

    @property
    def script(self) -> str:
        names: dict[str, set[str]] = {}
        for module, _, own in (line.partition(": ") for line in self.imports):
            names.setdefault(f"matsim_core.{module}".rstrip("."), set()).update(own.split(", "))
        imports = [
            f"from {module} import {', '.join(sorted(names[module]))}" for module in sorted(names)
        ]
        head = f'"""A view of MatSim {__version__}. Keep the files that it names beside it."""'
        return "\n".join([head, "", *imports, "", *self.lines, ""])


def keywords(**values: Any) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


def changed_fields(settings: Any) -> str:
    """A dataclass's arguments, without those at their default."""
    values = ((own.name, getattr(settings, own.name), own.default) for own in fields(settings))
    return keywords(**{name: value for name, value, default in values if value != default})


def table_account(state: TableState, dataset: Dataset) -> Account:
    imports = ["alloys.dataset: Recipe, prepare" + ", ColumnFilter" * bool(state.recipe.filters)]
    if state.altered:
        imports.append(": open_project")
        table = f"open_project({PROJECT_FILE!r}).table"
    elif state.example_key:
        imports += ["alloys.table: interpret", "examples.catalogue: EXAMPLES"]
        table = (
            f"interpret(EXAMPLES[{state.example_key!r}].load(), {keywords(**state.said.options)})"
        )
    else:
        imports.append(": read_table")
        table = f"read_table({state.title!r}, {keywords(**state.said.options)})"
    lines = (
        f"table = {table.removesuffix(', )') + ')' if table.endswith(', )') else table}",
        f"dataset = prepare(table, Recipe({changed_fields(state.recipe)}))",
        "print(len(dataset.y), 'rows of', dataset.label)",
    )
    return Account(_table_methods(state.recipe, dataset), tuple(imports), lines)


def _table_methods(recipe: Recipe, dataset: Dataset) -> str:
    rows = len(dataset.y)
    text = f"Of {counted(rows + len(dataset.left_out), 'row')}, {rows:,} were used, with the "
    text += f"target {dataset.label}."
    kept = [
        f"{words} {listed(elements, last)}"
        for words, elements, last in (
            ("made only of", recipe.only_elements, "and"),
            ("with", recipe.with_elements, "or"),
            ("without", recipe.without_elements, "or"),
        )
        if elements
    ]
    if kept := kept + list(filter(None, map(_filter_text, recipe.filters))):
        text += f" Only rows {'; '.join(kept)} were kept."
    text += " Repeats were merged into their median." * recipe.merge_repeats
    text += f" A random sample of at most {recipe.sample:,} was taken." if recipe.sample else ""
    text += " They were one eRSM group, chosen by looking at the target." * bool(recipe.rows)
    if recipe.subset:
        return f"{text} The descriptors, chosen by their score, were {listed(recipe.subset)}."
    described = [_SETS[dataset.descriptor_set]] if dataset.descriptor_set in _SETS else []
    return f"{text} The descriptors were {listed(described + shortened(dataset.conditions, 30))}."


def _filter_text(rule: ColumnFilter) -> str:
    ends = [
        f"{word} {end:g}"
        for word, end in (("from", rule.low), ("up to", rule.high))
        if end is not None
    ]
    values = listed(rule.values, "or") or " ".join(ends)
    return values and f"with {rule.column} {values}"
