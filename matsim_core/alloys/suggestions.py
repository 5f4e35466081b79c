"""The target and the descriptors that a table's roles suggest."""

from matsim_core.alloys.table import Table
from matsim_core.tables.headers import UNKNOWN_PROPERTY, is_unnamed, named_role, property_rank

# A descriptor with more gaps than this would cost too many rows.
_LEAST_FILLED = 0.8


def numeric_columns(table: Table) -> list[str]:
    """Those that are numeric, not empty, and not part of the composition."""
    numbers = table.other_columns.select_dtypes("number")
    return [name for name in numbers if numbers[name].count()]


def possible_targets(table: Table) -> list[str]:
    """An index or a reference number is none."""
    return [name for name in numeric_columns(table) if table.role(name) != "label"]


def suggest_conditions(table: Table) -> list[str]:
    """Columns that are named like settings of the experiment, or that the user says are."""
    return [
        name
        for name in table.other_columns
        if table.role(name) == "condition" and (table.said.column(name).role or named_role(name))
    ]


def suggest_target(table: Table) -> str | None:
    """A well-filled, well-known property; failing that, the last column of plain numbers."""
    names, conditions = possible_targets(table), suggest_conditions(table)

    def rank(name: str) -> tuple[bool, bool, bool, int, bool, float, int]:
        column = table.frame[name]
        unlikely = name in conditions or table.role(name) == "ignored"
        filled = round(column.count() / len(column), 1)
        constant, known = column.min() == column.max(), property_rank(name)
        return (
            constant,
            unlikely,
            filled < 0.1,
            known,
            is_unnamed(name),
            -filled,
            -names.index(name),
        )

    return min(names, key=rank, default=None)


def suggest_descriptors(table: Table, target: str) -> list[str]:
    """For a table's own columns as descriptors: its numbers, but for labels and results."""

    def describes(name: str) -> bool:
        if table.role(name) != "property" or table.said.column(name).role:
            return table.role(name) == "condition"
        return property_rank(name) in (0, UNKNOWN_PROPERTY)

    least = _LEAST_FILLED * table.frame[target].count()
    return [
        name
        for name in numeric_columns(table)
        if name != target and describes(name) and table.frame[name].count() > least
    ]
