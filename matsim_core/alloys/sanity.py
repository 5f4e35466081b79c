"""Checks on what was read: a result that is hard to believe calls for a question."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from matsim_core.alloys.amounts import element_of
from matsim_core.alloys.candidates import EXOTIC, Source
from matsim_core.alloys.composition import Composition
from matsim_core.alloys.formula import TWO_READINGS
from matsim_core.common.errors import quoted
from matsim_core.common.words import counted
from matsim_core.tables.layout import Cells
from matsim_core.tables.numbers import is_missing
from matsim_core.tables.reading import Question, TableReading

# More of these, in wt.%, is more likely in ppm or no amount at all.
IMPURITIES = {"H": 0.5, "N": 2, "O": 2, "S": 2, "C": 7, "B": 8, "P": 8}
_NOT_DETECTED = re.compile(r"(?i)n[./]?[ad]\.?|nan|null")


def about_composition(source: Source, composition: Composition) -> Iterator[Question]:
    layout = composition.layout
    if layout.kind == "formula":
        yield from _about_brackets(source, composition)
    if layout.kind != "elements":
        return
    columns = [source.candidates[name] for name in layout.columns]
    words = Counter(cell for c in columns for cell in c.amounts.unknown.values())
    recurring = [w for w in words if words[w] > 1 and w[0].isalpha() and not is_missing(w)]
    for word in [*filter(_NOT_DETECTED.fullmatch, words), *recurring[:3]]:
        if any(f"{quoted(word)} is not an amount" in why for why in composition.problems.values()):
            yield Question(
                f"Does {quoted(word)} mean that there is none of the element?",
                {"Yes, none": {"zeros": [*(source.reading.zeros or ()), word]}},
                f"If so, pass zeros=[{word!r}].",
                "nobody",
                "It is taken as unknown, and those rows are left out.",
            )
    # Amounts that add up to their total vouch for each other. Beside a balance, nothing does.
    if not (layout.balance or any(column.has_balance for column in columns)):
        return
    in_ppm = re.search(r"(?i)ppm|10\^?[-−⁻]", source.context) is not None
    largest = 0.0
    for column in columns:
        said, values = source.reading.column(column.name), column.amounts.values
        held = values[np.isfinite(values) & (values > 0)]
        largest = max(largest, held.max(initial=0)) if column.unit is None else np.inf
        if not len(held) or column.unit in ("ppm", "fraction") or said.unit:
            continue
        usual = float(np.median(held))
        much = IMPURITIES.get(column.element, np.inf)
        by_weight = (column.basis or layout.basis) == "wt"
        is_too_much = usual >= min(much, 1) if in_ppm else by_weight and usual >= much
        if (column.element in EXOTIC and not said.role) or (is_too_much and much < np.inf):
            yield _unbelievable(column.name, column.element, usual)
    in_doubt = layout.total == 100 and 0 < largest < 1 and "%" not in source.context
    if in_doubt and not any(column.element in IMPURITIES for column in columns):
        yield Question(
            "Every amount is below 1. Are they percentages, or fractions of 1?",
            {
                label: {"columns": {name: {"unit": unit} for name in layout.columns}}
                for label, unit in (("Percentages", "%"), ("Fractions", "fraction"))
            },
            "For fractions, give each column's unit, as in "
            f"columns={{{layout.columns[-1]!r}: {{'unit': 'fraction'}}}}.",
            "page" if source.reading.basis else "all",
            "They are read as percentages." if source.reading.basis else "",
        )


def _unbelievable(name: str, element: str, usual: float) -> Question:
    answers: dict[str, dict[str, Any]] = {
        f"Yes, {usual:.3g}%": {"role": "amount", "unit": "%"},
        f"No, {usual:.3g} ppm": {"role": "amount", "unit": "ppm"},
        "No, it is a measured property": {"role": "property"},
    }
    return Question(
        f"Read as an amount, {quoted(name)} gives these alloys about {usual:.3g}% {element}, "
        "which is hard to believe. Is it right?",
        {label: {"columns": {name: column}} for label, column in answers.items()},
        f"Pass columns={{{name!r}: 'property'}}, or columns={{{name!r}: {{'role': 'amount', "
        "'unit': '%'}} with '%' or 'ppm'.",
    )


def _about_brackets(source: Source, composition: Composition) -> Iterator[Question]:
    rows = [row for row, why in composition.problems.items() if TWO_READINGS in why]
    if rows:
        yield Question(
            f"Formulas like {quoted(source.frame[composition.layout.columns[0]].iloc[rows[0]])} "
            "have two readings. Is a bracket a share of all atoms, so that Cu0.1(FeCoNi) has 10 "
            "at.% Cu? Or does each of its elements count in full, which gives 3.2 at.%?",
            {"A share": {"brackets": "share"}, "Each counts in full": {"brackets": "multiply"}},
            "Pass brackets='share' or brackets='multiply'.",
            "nobody",
            f"Until then, {counted(len(rows), 'row')} cannot be used.",
        )


def about_orientation(cells: Cells, reading: TableReading) -> Iterator[Question]:
    """A first column that lists elements once each, above numbers, heads a table on its side."""
    if reading.transposed is not None or reading.composition is not None or len(cells.text) > 120:
        return
    first = cells.text.iloc[:, 0].map(element_of)
    amounts = cells.text.iloc[:, 1:][first.notna()].map(lambda cell: cell.lower().replace(",", "."))
    if len(amounts) < 2 or first.dropna().duplicated().any() or amounts.shape[1] < 2:
        return
    numbers = amounts.map(lambda cell: float(cell) if re.fullmatch(r"\d+\.?\d*", cell) else 0.0)
    adds_up = ((numbers.sum() - 100).abs() < 2) | amounts.map(
        lambda cell: cell.startswith("bal")
    ).any()
    if adds_up.mean() > 0.6:
        yield Question(
            "The elements stand one below the other. Is each sample a column?",
            {"Yes, a column": {"transposed": True}, "No, a row": {"transposed": False}},
            "Pass transposed=True or transposed=False.",
        )
