"""Whether a table's composition counts atoms or weights."""

from dataclasses import replace

import numpy as np

from matsim_core.alloys.amounts import stated_bases
from matsim_core.alloys.candidates import Source
from matsim_core.alloys.columns import Found, column_basis
from matsim_core.alloys.composition import Layout, is_slot
from matsim_core.alloys.formula import DESIGNATION, Formula
from matsim_core.alloys.formula_columns import STATES_FORMULAS, read_formulas
from matsim_core.common.errors import quoted
from matsim_core.tables.reading import Basis, Question

_ANSWERS = {"Atoms (at.%)": {"basis": "at"}, "Weight (wt.%)": {"basis": "wt"}}
_REMEDY = "Pass basis='at' or basis='wt'."
_ASKED = "are the elements' amounts by atoms or by weight?"
# Names that start so are alloys in wt.% far more often than they are compounds.
_STANDARD_NAMES = r"Al ?(Mg|Si|Cu|Zn|Mn)\d|Cu ?(Zn|Sn|Ni|Al|Be)\d|Mg ?Al\d"
# A steel holds up to this much carbon, in wt.%.
_STEEL_CARBON = 2.1


def with_basis(source: Source, found: Found) -> Found:
    """Headers speak first, then a title, then what the numbers are like."""
    layout = found.layout
    if layout.kind == "none":
        return found
    basis, question = column_basis(source, layout), None
    if basis is None:
        settle = _of_formulas if layout.kind == "formula" else _of_amounts
        basis, question = settle(source, layout, stated_bases(source.context))
    questions = (*found.questions, *filter(None, [question]))
    return replace(found, layout=replace(layout, basis=basis), questions=questions)


def _of_amounts(
    source: Source, layout: Layout, stated: set[Basis]
) -> tuple[Basis | None, Question | None]:
    if len(stated) > 1:
        return None, Question(f"The title names both at.% and wt.%: {_ASKED}", _ANSWERS, _REMEDY)
    if stated or layout.basis:
        return (*stated, layout.basis)[0], None
    # Amounts per formula unit, and lists of elements, can only count atoms.
    if layout.total not in (1, 100, None) or all(is_slot(source, n) for n in layout.columns):
        return "at", None
    question = Question(f"The table doesn't say at.% or wt.%: {_ASKED}", _ANSWERS, _REMEDY, "page")
    if source.text is not None and _is_steel(source, layout):
        return "wt", replace(question, assumed="They look like steels, so it is read as wt.%.")
    return None, replace(question, assumed="It is read as at.%.")


def _is_steel(source: Source, layout: Layout) -> bool:
    if layout.kind != "elements" or layout.total != 100:
        return False
    columns = (source.candidates[name] for name in layout.columns if name in source.candidates)
    usual = {c.element: np.median(np.nan_to_num(c.amounts.values, posinf=100)) for c in columns}
    has_iron = layout.balance == "Fe" or usual.get("Fe", 0) > 50
    return bool(has_iron and 0 < usual.get("C", 0) <= _STEEL_CARBON and usual.get("B", 0) < 1)


def _of_formulas(
    source: Source, layout: Layout, stated: set[Basis]
) -> tuple[Basis | None, Question | None]:
    (name,) = layout.columns
    cells = source.frame[name].dropna().astype(str).drop_duplicates().iloc[:200]
    if source.text is None or cells.empty or stated == {"at"}:
        return next(iter(stated), None), None
    standard = cells[cells.str.fullmatch(DESIGNATION.pattern) & cells.str.match(_STANDARD_NAMES)]
    example = quoted((standard if len(standard) else cells).iloc[0])
    asked = f"do names like {example} count atoms, or give percentages by weight?"
    if not stated:
        if len(standard) > len(cells) / 2 and not STATES_FORMULAS.search(name):
            return None, Question(f"Standards name alloys in wt.%: {asked}", _ANSWERS, _REMEDY)
        return None, None
    read = read_formulas(cells.tolist(), "at", "multiply")
    totals = [sum(f.amounts.values()) for f in read.values() if isinstance(f, Formula)]
    in_percent = sum(abs(total - 100) < 2 or abs(total - 1) < 0.01 for total in totals)
    if len(stated) == 1 and in_percent + len(standard) > len(cells) / 2:
        return "wt", None
    title = "both at.% and wt.%" if len(stated) > 1 else "wt.%"
    question = Question(f"The title names {title}: {asked}", _ANSWERS, _REMEDY)
    if in_percent or len(standard):
        return None, question
    return None, replace(question, stops="nobody", assumed="They are read as formulas, in atoms.")
