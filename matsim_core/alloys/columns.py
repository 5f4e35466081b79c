"""Which columns of a table are its composition. Where two readings remain, it asks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from matsim_core.alloys.amounts import stated_bases
from matsim_core.alloys.candidates import CERTAIN, LIKELY, UNLIKELY, Source
from matsim_core.alloys.composition import Layout, is_slot, read_composition
from matsim_core.alloys.elements import symbols
from matsim_core.alloys.formula_columns import STATES_FORMULAS, formula_score
from matsim_core.alloys.totals import adding_up, fit_total, sample_of
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.words import listed, shortened
from matsim_core.tables.reading import Basis, Question

Choice = str | Sequence[str] | Literal[False] | None

_SLOT_AMOUNT = re.compile(r"(?:amount|fraction|frac|ratio|conc|comp|x|c)[ _-]?(\d+)(\W.*)?", re.I)
# Each base metal's usual additions, to offer the likeliest balance first.
_ADDITIONS = {
    "Fe": "C Mn Si Cr Ni Mo P S N",
    "Al": "Mg Si Cu Zn Mn Fe",
    "Ni": "Cr Co Al Ti W Ta Mo Nb Re",
    "Ti": "Al V Mo Sn Zr Nb O",
    "Cu": "Zn Sn Pb Ni Be",
    "Mg": "Al Zn Y Gd Ca Zr",
    "Co": "Cr W Mo",
    "Zr": "Sn Nb",
}
_COMPARED_ROWS = 200
# A formula agrees with a row's amounts if no atomic fraction differs by more than this.
_SAME_FRACTION = 0.005


@dataclass(frozen=True)
class Found:
    layout: Layout = Layout()  # noqa: RUF009  (frozen)
    questions: tuple[Question, ...] = ()
    lacks_balance: bool = False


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
    amounts = Found(Layout("slots", slots)) if slots else _elements(source)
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
    return _with_total(source, list(columns), named=True)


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


def _elements(source: Source) -> Found:
    """A table may give its composition twice: in wt.% and at.%, or as aimed at and as analysed."""
    for name in source.frame:
        if source.role(name) == "amount" and name not in source.candidates:
            text = (
                f"{quoted(name)} is to be an amount. Say of which element, or give it another role."
            )
            remedy = f"It must hold numbers; pass columns={{{name!r}: {{'element': 'Cr'}}}}."
            return Found(questions=(Question(text, remedy=remedy),))
    options = [_one_set(source, names) for names in _sets(source)]
    if all(found.layout.kind == "none" for found in options):
        return options[0] if options else Found()
    options = [found for found in options if found.layout.kind != "none"]
    options.sort(key=lambda found: found.lacks_balance)
    if len(options) < 2 or _agreement(source, *(found.layout for found in options[:2]))[1] > 0.9:
        return options[0]
    first, second = (found.layout.columns for found in options[:2])
    labels = [
        listed(shortened([name for name in one if name not in other], 4))
        for one, other in ((first, second), (second, first))
    ]
    if not all(labels):
        return options[0]
    question = Question(
        "Some elements have two columns, and they differ. Which are the composition?",
        {
            label: {"columns": dict.fromkeys([n for n in other if n not in one], "ignored")}
            for label, one, other in zip(labels, (first, second), (second, first), strict=True)
        },
        f"Name its columns, as in composition={list(first)!r}.",
    )
    return replace(options[0], questions=(question, *options[0].questions))


def _sets(source: Source) -> list[list[str]]:
    """Each element's first column, and each element's last, of those that may be amounts."""
    by_element: dict[str, list[str]] = {}
    for name, candidate in source.candidates.items():
        by_element.setdefault(candidate.element, []).append(name)
    beliefs, order = source.beliefs, list(source.candidates)
    for element, names in by_element.items():
        said = [name for name in names if source.role(name)]
        likely = [name for name in names if beliefs[name] >= LIKELY]
        by_element[element] = said or likely or [max(names, key=beliefs.__getitem__)]
    sets = (sorted((names[k] for names in by_element.values()), key=order.index) for k in (0, -1))
    return [list(names) for names in dict.fromkeys(map(tuple, sets)) if names]


def _one_set(source: Source, names: list[str]) -> Found:
    beliefs, candidates = source.beliefs, source.candidates
    has_balance = source.reading.balance or any(candidates[name].has_balance for name in names)
    if not has_balance and (fitting := adding_up(source, names)):
        return Found(Layout("elements", tuple(fitting[0]), total=fitting[1]))
    kept = [name for name in names if beliefs[name] > UNLIKELY]
    likely = [candidates[name] for name in kept if beliefs[name] >= LIKELY]
    is_anchored = any(c.is_ordinary or c.unit or beliefs[c.name] == CERTAIN for c in likely)
    said = source.reading.balance is not None or any(map(source.role, kept))
    if not (kept and (has_balance or said or (is_anchored and len(kept) > 1))):
        return Found()
    if len(kept) == 1 and candidates[kept[0]].has_balance and not source.reading.balance:
        text = f"{quoted(kept[0])} is the balance, but no other column is named after an element."
        question = Question(
            f"{text} Give each other amount its role and element.",
            {"The table has no composition": {"composition": False}},
            "Pass columns={NAME: {'element': 'Cr'}} for each, or composition=False.",
        )
        return Found(questions=(question,))
    found = _with_total(source, kept, named=any(map(source.role, kept)))
    doubts = [_amount_or_property(source, name) for name in kept if beliefs[name] < LIKELY]
    return replace(found, questions=(*found.questions, *doubts))


def _with_total(source: Source, names: list[str], *, named: bool) -> Found:
    """These columns are amounts. They may add up, have a balance, be ratios, or lack a balance."""
    columns, balance = [source.candidates[name] for name in names], source.reading.balance
    amounts, units = sample_of(columns), {column.unit for column in columns}
    layout = Layout("elements", tuple(names))
    if balance or np.isinf(amounts).any():
        fit = fit_total(amounts, in_percent=True)
        as_fractions = units - {None} == {"fraction"} or (
            not balance and fit.total == 1 and fit.share > 0.5
        )
        return Found(replace(layout, total=1.0 if as_fractions else 100.0, balance=balance or None))
    fit = fit_total(amounts, in_percent="%" in units)
    if fit.share > 0.5:
        return Found(replace(layout, total=fit.total))
    if balance is False or "g" in units:
        return Found(layout)
    # Al0.5CoCrNi gives ratios, with many an exact 1. A steel's analysis has carbon, or units.
    held = amounts[amounts > 0]
    is_analysis = bool(
        units - {None} or source.reading.basis == "wt" or stated_bases(source.context)
    )
    is_analysis |= (held == 1).sum() < len(held) / 4 and (
        not named or any(c.element == "C" for c in columns)
    )
    is_analysis &= bool(np.median(np.nansum(amounts, axis=1)) < 100)
    if named and not is_analysis:
        return Found(layout)
    return Found(layout, (_which_balance(source, names, amounts, is_analysis),), lacks_balance=True)


def _which_balance(
    source: Source, names: list[str], amounts: np.ndarray, is_analysis: bool
) -> Question:
    columns = [source.candidates[name] for name in names]
    held = {c.element for c, values in zip(columns, amounts.T, strict=True) if values.any()}
    absent = [element for element in _ADDITIONS if element not in held]
    absent = sorted(absent, key=lambda base: -len(held & set(_ADDITIONS[base].split())))[:5]
    sums = np.nansum(amounts, axis=1)
    bases: dict[str, dict[str, Any]] = {element: {"balance": element} for element in absent}
    ratios: dict[str, dict[str, Any]] = {"Nothing: they are ratios": {"balance": False}}
    answers = bases | ratios if is_analysis else ratios | bases
    answers["They are no composition"] = {"composition": False}
    return Question(
        f"{listed(shortened(names, 8))} don't add up to 100%: their sum is about "
        f"{np.median(sums):.3g}. What makes up the rest?",
        answers,
        f"Pass balance={(absent or ['Fe'])[0]!r} or another element, balance=False if they are "
        "ratios, or composition=False.",
        "all" if is_analysis else "page",
        "" if is_analysis else "They are read as plain columns.",
    )


def _amount_or_property(source: Source, name: str) -> Question:
    element = source.candidates[name].element
    return Question(
        f"Is {quoted(name)} the alloy's content of {element}?",
        {
            f"Yes, it is {element}": {"columns": {name: {"role": "amount"}}},
            "No, a measured property": {"columns": {name: {"role": "property"}}},
            "No, a condition": {"columns": {name: {"role": "condition"}}},
        },
        f"Pass columns={{{name!r}: 'amount'}}, or 'property' or 'condition'.",
    )


def _either(source: Source, formula: Found, amounts: Found) -> Found:
    """The table has both names that read as formulas, and columns of amounts."""
    (name,) = formula.layout.columns
    stated = STATES_FORMULAS.search(name) is not None
    cells = source.frame[name].dropna().astype(str).iloc[:_COMPARED_ROWS].drop_duplicates()
    # "Fe-Co" beside the amounts themselves only names the system.
    gives_amounts = cells.str.contains(r"[A-Za-z)][\d.]|-\d").mean() > 0.2
    by_formula = {f"The formulas in {quoted(name)}": {"composition": [name]}}
    if amounts.lacks_balance and source.text is None:
        return formula
    if amounts.lacks_balance:
        held = _sampled(source, formula.layout)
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
    basis, agreeing = _agreement(source, formula.layout, amounts.layout)
    if agreeing > 0.9:
        # A formula is rounded and may lack traces, but one that is called so is the author's word.
        held = [(_sampled(source, found.layout) > 0).sum(axis=None) for found in (formula, amounts)]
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


def _sampled(source: Source, layout: Layout) -> Any:
    """The atomic fractions of some rows."""
    rows = slice(None, None, 1 + len(source.frame) // _COMPARED_ROWS)
    text = None if source.text is None else source.text.iloc[rows]
    some = replace(source, frame=source.frame.iloc[rows], text=text)
    if not set(layout.columns) <= set(some.candidates) and layout.kind == "elements":
        return read_composition(source, layout).fractions.iloc[rows]
    return read_composition(some, layout).fractions


def _agreement(source: Source, one: Layout, other: Layout) -> tuple[Basis, float]:
    """The basis in which `other` agrees best with `one`, and the share of rows that then do."""

    def bases(layout: Layout) -> list[Basis]:
        stated = column_basis(source, layout)
        return [stated] if stated else ["at", "wt"]

    first = _sampled(source, replace(one, basis=column_basis(source, one)))
    shares = {}
    for basis in bases(other):
        second = _sampled(source, replace(other, basis=basis))
        both = first.notna().all(axis=1) & second.notna().all(axis=1)
        apart = first[both].sub(second[both], fill_value=0).abs().max(axis=1)
        shares[basis] = float((apart <= _SAME_FRACTION).mean()) if both.any() else 0.0
    # Atoms and weights of neighbouring elements differ too little to tell.
    best = max(shares, key=shares.__getitem__)
    return best, shares[best]


def column_basis(source: Source, layout: Layout) -> Basis | None:
    """What the user or the headers say. Of several, that of the largest amounts."""
    if layout.kind != "elements":
        said = (source.reading.column(name).basis for name in layout.columns)
        stated = stated_bases(" ".join(layout.columns))
        return next(
            filter(None, [*said, source.reading.basis, *(stated if len(stated) == 1 else ())]), None
        )
    columns = [source.candidates[name] for name in layout.columns if name in source.candidates]
    sizes = np.nansum(np.nan_to_num(sample_of(columns), posinf=0), axis=0) if columns else []
    ranked = [column for _, column in sorted(zip(sizes, columns, strict=True), key=lambda p: -p[0])]
    return next((column.basis for column in ranked if column.basis), source.reading.basis)
