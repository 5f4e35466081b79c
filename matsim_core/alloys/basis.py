"""Whether a table's composition counts atoms or weights."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from matsim_core.alloys.agreement import column_basis
from matsim_core.alloys.amounts import stated_bases
from matsim_core.alloys.candidates import Source
from matsim_core.alloys.composition import Layout, is_slot
from matsim_core.alloys.element_sets import Found
from matsim_core.alloys.formula import DESIGNATION, NUMBERS_FIRST, Formula
from matsim_core.alloys.formula_columns import STATES_FORMULAS, read_formulas
from matsim_core.common.errors import quoted
from matsim_core.tables.reading import Basis, Question

_ANSWERS = {"Atoms (at.%)": {"basis": "at"}, "Weight (wt.%)": {"basis": "wt"}}
_REMEDY = "Pass basis='at' or basis='wt'."
_ASKED = "are the elements' amounts by atoms or by weight?"
# Names that start so are alloys in wt.% far more often than they are compounds.
_STANDARD_NAMES = r"Al ?(Mg|Si|Cu|Zn|Mn)\d|Cu ?(Zn|Sn|Ni|Al|Be)\d|Mg ?Al\d"
# What a title that names a basis may be speaking of.
_COMPOSITION = r"composi|analys|amounts|zusammensetz|состав|成分|組成|\ball\b|values"
_ALLOYS = r"alloy|steel|element|legierung|st[aä]hl|сплав|合金"
_OTHER_THINGS = (
    r"capacit|uptake|pickup|loss|gain|pur(e|ity)|below|less than|phase|absor|binder|oxygen"
)
_SHORT_TITLE = 3  # words, as in "given in wt.%"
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
        basis, question = settle(source, layout, *_in_title(source.context))
    questions = (*found.questions, *filter(None, [question]))
    return replace(found, layout=replace(layout, basis=basis), questions=questions)


def rows_by_weight(source: Source) -> np.ndarray | None:
    """Where a column says wt.% or at.% for each row, and the user has not said which."""
    for _, column in source.frame.select_dtypes(exclude="number").items():
        if source.reading.basis or source.role(str(column.name)) == "ignored":
            continue
        if column.notna().all() and len(column.iloc[0]) < 12 and stated_bases(column.iloc[0]):
            bases = {cell: stated_bases(cell) for cell in column.unique()[:10]}
            if all(len(found) == 1 and not re.search(r"\d", cell) for cell, found in bases.items()):
                return column.isin([c for c in bases if bases[c] == {"wt"}]).to_numpy()
    return None


def _in_title(context: str) -> tuple[set[Basis], bool]:
    """The bases that may be the composition's, and whether the text says that one is."""
    stated, is_firm = set[Basis](), False
    for line in context.lower().splitlines():
        if not (bases := stated_bases(line)):
            continue
        # "99.9 wt.% pure" gives one amount, and says nothing of the others.
        is_general = not re.search(r"\d\s*(wt|at|mass|weight|mol)\b\W{0,3}%", line)
        is_other = re.search(_OTHER_THINGS, line)
        if is_other and not re.search(
            f"{_COMPOSITION}|{_ALLOYS}" if is_general else "composi", line
        ):
            continue
        names_it = re.search(_COMPOSITION if is_other else f"{_COMPOSITION}|{_ALLOYS}", line)
        stated |= bases
        is_firm |= is_general and bool(names_it or len(line.split()) <= _SHORT_TITLE)
    return stated, is_firm


def _of_amounts(
    source: Source, layout: Layout, stated: set[Basis], is_firm: bool
) -> tuple[Basis | None, Question | None]:
    if len(stated) > 1:
        return None, Question(f"The title names both at.% and wt.%: {_ASKED}", _ANSWERS, _REMEDY)
    for basis in stated:
        text, assumed = f"The title mentions {basis}.%: {_ASKED}", f"It is read as {basis}.%."
        return basis, None if is_firm else Question(text, _ANSWERS, _REMEDY, "page", assumed)
    if layout.basis:
        return layout.basis, None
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
    source: Source, layout: Layout, stated: set[Basis], is_firm: bool
) -> tuple[Basis | None, Question | None]:
    (name,) = layout.columns
    cells = source.frame[name].dropna().astype(str).drop_duplicates().iloc[:200]
    if source.text is None or cells.empty:
        return None, None
    if stated == {"at"} and (is_firm or not cells.str.contains(r"-\s*\d").any()):
        return "at", None
    standard = _named_by_weight(cells)
    example = quoted((standard if len(standard) else cells).iloc[0])
    asked = f"do names like {example} count atoms, or give percentages by weight?"
    if not stated:
        if len(standard) > len(cells) / 2 and not STATES_FORMULAS.search(name):
            return None, Question(f"Alloys are often named in wt.%: {asked}", _ANSWERS, _REMEDY)
        return None, None
    read = read_formulas(cells.tolist(), "at", "multiply")
    totals = [sum(f.amounts.values()) for f in read.values() if isinstance(f, Formula)]
    in_percent = sum(abs(total - 100) < 2 or abs(total - 1) < 0.01 for total in totals)
    if len(stated) == 1 and is_firm and in_percent + len(standard) > len(cells) / 2:
        return "wt", None
    title = "both at.% and wt.%" if len(stated) > 1 else f"{min(stated)}.%"
    question = Question(f"The title names {title}: {asked}", _ANSWERS, _REMEDY)
    if in_percent + len(standard) > (0 if is_firm else len(cells) / 2):
        return None, question
    return None, replace(question, stops="nobody", assumed="They are read as formulas, in atoms.")


def _named_by_weight(cells: pd.Series) -> pd.Series:
    """Those like AlMg3, or like Ti13Nb13Zr and Sn3Ag0.5Cu."""
    standard = cells.str.fullmatch(DESIGNATION.pattern) & cells.str.match(_STANDARD_NAMES)
    undashed = cells[cells.str.fullmatch(NUMBERS_FIRST.pattern)]
    totals = undashed.str.findall(r"[\d.]+").map(lambda numbers: sum(map(float, numbers)))
    # Ni2.1Mn0.9Ga and its series keep one formula unit, and Fe3Al and Co5Sm have few atoms.
    are_alloys = len(totals) and totals.max() > 1.2 * totals.min() and 5 < totals.mean() < 60
    return cells[standard | cells.isin(undashed if are_alloys else [])]
