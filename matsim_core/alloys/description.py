"""Each column's role, type and unit, once the composition is found."""

from dataclasses import replace

import pandas as pd

from matsim_core.alloys.amounts import stated_bases
from matsim_core.alloys.candidates import LIKELY, UNLIKELY, Source
from matsim_core.alloys.composition import Layout, is_slot
from matsim_core.alloys.formula_columns import refused_formulas
from matsim_core.alloys.roles import guess_role
from matsim_core.common.errors import quoted
from matsim_core.common.words import listed, shortened
from matsim_core.tables.frame import Values
from matsim_core.tables.headers import may_be_descriptor
from matsim_core.tables.reading import Column, Question


def described(source: Source, values: Values, layout: Layout, name: str) -> Column:
    said, column = source.reading.column(name), values.frame[name]
    known = replace(
        said,
        type="number" if pd.api.types.is_numeric_dtype(column) else "category",
        unit=values.units.get(name, said.unit),
        thousands=values.thousands.get(name),
    )
    if name not in layout.columns:
        if said.role in ("label", "condition", "property", "ignored"):
            return known
        candidate = source.candidates.get(name)
        held = [
            source.candidates[other].element
            for other in layout.columns
            if other in source.candidates
        ]
        if said.role or (
            candidate and candidate.element in held and source.beliefs[name] >= LIKELY
        ):
            return replace(known, role="ignored")  # the composition, given a second time
        return replace(known, role=guess_role(column, values.frame, layout.kind != "none"))
    if layout.kind == "formula":
        return replace(known, role="formula", basis=layout.basis)
    if layout.kind == "slots":
        return replace(known, role="element" if is_slot(source, name) else "amount")
    candidate = source.candidates[name]
    unit = candidate.unit or {100.0: "%", 1.0: "fraction"}.get(layout.total or 0)
    basis = candidate.basis or layout.basis
    return replace(known, role="amount", element=candidate.element, unit=unit, basis=basis)


def about_roles(source: Source, columns: dict[str, Column]) -> list[Question]:
    """Without a composition the other columns describe the rows, so each one's role matters."""
    results = [
        n for n, column in columns.items() if (column.role, column.type) == ("property", "number")
    ]
    if len(results) < 2 or any(
        c.role in ("amount", "formula", "element") for c in columns.values()
    ):
        return []
    return [
        Question(
            f"Is {quoted(name)} known beforehand, to describe a row, or is it a result?",
            {
                "Known beforehand": {"columns": {name: {"role": "condition"}}},
                "A result": {"columns": {name: {"role": "property"}}},
            },
            f"To use it as a descriptor, pass columns={{{name!r}: 'condition'}}.",
            "nobody",
            "It is taken as a result.",
        )
        for name in results
        if may_be_descriptor(name) and not source.role(name)
    ]


def unused_amounts(source: Source, layout: Layout) -> list[str]:
    if layout.kind == "none":
        return refused_formulas(source.frame)

    def seems_an_amount(name: str) -> bool:
        if layout.kind != "elements":
            return source.beliefs.get(name, UNLIKELY) > UNLIKELY
        return name in source.candidates or bool(stated_bases(name))

    others = (name for name in source.frame if name not in layout.columns and not source.role(name))
    unused = [
        quoted(name) for name in others if seems_an_amount(name) and source.frame[name].count()
    ]
    return [f"Not part of the composition: {listed(shortened(unused, 12))}."] if unused else []
