"""Where a table keeps its composition: in formulas, or in columns of amounts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from matsim_core.alloys.agreement import COMPARED_ROWS, agreement, sampled
from matsim_core.alloys.candidates import Source
from matsim_core.alloys.composition import Layout, is_slot
from matsim_core.alloys.element_sets import Found, find_elements, with_total
from matsim_core.alloys.elements import symbols
from matsim_core.alloys.formula_columns import STATES_FORMULAS, formula_score
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.words import listed, shortened
from matsim_core.tables.reading import Question

Choice = str | Sequence[str] | Literal[False] | None

_SLOT_AMOUNT = re.compile(r"(?:amount|fraction|frac|ratio|conc|comp|x|c)[ _-]?(\d+)(\W.*)?", re.I)


def find_layout(source: Source) -> Found:
    """What the user says comes first, then what headers state, then what names look like."""
    reading = source.reading
    if reading.balance not in (None, False, *symbols()):
        raise MatsimError(f"balance is {reading.balance!r}. Use an element's symbol, such as 'Fe'.")
    if reading.composition is False:
        return Found()
    if reading.composition is not None:
        return _named(source, reading.composition)
    roles = {name: source.role(name) for name in source.frame}
    if said := [name for name, role in roles.items() if role == "formula"]:
        if said[1:]:
            raise MatsimError(
                f"Both {quoted(said[0])} and {quoted(said[1])} are formulas. Keep one."
            )
        return _named(source, (said[0],))
    slots = _slot_columns(source)
    amounts = Found(Layout("slots", slots)) if slots else find_elements(source)
    chosen = reading.balance is not None or {"amount", "element"} & set(roles.values())
    if chosen and (amounts.layout.kind != "none" or amounts.questions):
        return amounts
    texts = [n for n, role in roles.items() if not role and n not in source.candidates]
    scores = {name: formula_score(source.frame[name], reading.basis) for name in texts}
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or not scores[best]:
        return amounts
    formula = Found(Layout("formula", (best,)))
    return formula if amounts.layout.kind == "none" else _either(source, formula, amounts)


def _named(source: Source, columns: tuple[str, ...]) -> Found:
    for name in columns:
        if name not in source.frame:
            raise MatsimError(f"There is no column {quoted(name)}. Check the composition's name.")
    if not columns:
        raise MatsimError("composition names no column. Give some, or False.")
    if columns == (slots := _slot_columns(source))[: len(columns)]:
        return Found(Layout("slots", slots))
    is_amount = columns[0] in source.candidates and source.reading.balance is not None
    if len(columns) == 1 and not is_amount:
        return Found(Layout("formula", columns))
    if not set(columns) <= set(source.candidates):
        return Found(Layout("elements", columns))  # reading it names the column at fault
    return with_total(source, list(columns), named=True)


def _slot_columns(source: Source) -> tuple[str, ...]:
    """`element1…elementN`, followed by their amounts if each has one."""
    names = [name for name in source.frame if isinstance(name, str)]
    slots = [name for name in names if is_slot(source, name)]
    if len(slots) < 2 or source.frame[slots[:2]].select_dtypes("number").shape[1]:
        return ()
    amounts = [
        name
        for name in names
        if name not in source.candidates
        and (source.role(name) == "amount" if source.role(name) else _SLOT_AMOUNT.fullmatch(name))
    ]
    amounts.sort(key=lambda name: int((re.findall(r"\d{1,3}", name) or [0])[0]))
    slots.sort(key=lambda name: int((re.findall(r"\d{1,3}", name) or [0])[0]))
    return (*slots, *(amounts[: len(slots)] if len(amounts) >= len(slots) else ()))


def _either(source: Source, formula: Found, amounts: Found) -> Found:
    """The table has both names that read as formulas, and columns of amounts."""
    (name,) = formula.layout.columns
    stated = STATES_FORMULAS.search(name) is not None
    cells = source.frame[name].dropna().astype(str).iloc[:COMPARED_ROWS].drop_duplicates()
    # "Fe-Co" beside the amounts themselves only names the system.
    gives_amounts = cells.str.contains(r"[A-Za-z)][\d.]|-\d").mean() > 0.2
    by_formula = {f"The formulas in {quoted(name)}": {"composition": [name]}}
    if amounts.lacks_balance and source.text is None:
        return formula
    if amounts.lacks_balance:
        held = sampled(source, formula.layout)
        elements = [source.candidates[column].element for column in amounts.layout.columns]
        are_impurities = not held.filter(elements).any(axis=None)
        is_analysis = amounts.questions[0].stops == "all"
        if stated or are_impurities or not is_analysis or cells.str.contains(r"-\d").mean() > 0.5:
            return formula
        asked, *others = amounts.questions
        remedy = f"{asked.remedy} For the formulas, pass composition={name!r}."
        asked = replace(asked, answers=asked.answers | by_formula, remedy=remedy)
        return replace(amounts, questions=(asked, *others))
    # A program that passes formulas means them.
    if amounts.layout.kind == "slots" or source.text is None:
        return formula if gives_amounts else amounts
    basis, agreeing = agreement(source, formula.layout, amounts.layout)
    if agreeing > 0.9:
        # A formula is rounded and may lack traces, but one that is called so is the author's word.
        held = [(sampled(source, found.layout) > 0).sum(axis=None) for found in (formula, amounts)]
        is_whole = stated and held[0] >= held[1]
        return (
            formula if is_whole else replace(amounts, layout=replace(amounts.layout, basis=basis))
        )
    says_basis = any(source.candidates[column].basis for column in amounts.layout.columns)
    if not (stated and gives_amounts):
        return amounts
    columns = amounts.layout.columns
    question = Question(
        f"{quoted(name)} and the columns {listed(shortened(columns, 4))} give different "
        "compositions. Which are the alloys'?",
        by_formula | {"The columns of amounts": {"composition": list(columns)}},
        f"Pass composition={name!r}, or a list of the columns.",
        "page",
        f"The {'columns' if says_basis else 'formulas'} are used.",
    )
    taken = amounts if says_basis else formula
    return replace(taken, questions=(question, *taken.questions))
