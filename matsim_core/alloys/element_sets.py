"""Which of the columns that are named after elements make up the composition."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from matsim_core.alloys.agreement import agreement
from matsim_core.alloys.amounts import stated_bases
from matsim_core.alloys.candidates import CERTAIN, LIKELY, UNLIKELY, Source
from matsim_core.alloys.composition import Layout
from matsim_core.alloys.elements import element_table
from matsim_core.alloys.totals import adding_up, fit_total, sample_of
from matsim_core.common.errors import quoted
from matsim_core.common.words import listed, shortened
from matsim_core.tables.reading import Question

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


@dataclass(frozen=True)
class Found:
    layout: Layout = Layout()  # noqa: RUF009  (frozen)
    questions: tuple[Question, ...] = ()
    lacks_balance: bool = False


def find_elements(source: Source) -> Found:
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
    if len(options) < 2 or agreement(source, *(found.layout for found in options[:2]))[1] > 0.9:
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
    found = with_total(source, kept, named=any(map(source.role, kept)))
    doubts = [_amount_or_property(source, name) for name in kept if beliefs[name] < LIKELY]
    return replace(found, questions=(*found.questions, *doubts))


def with_total(source: Source, names: list[str], *, named: bool) -> Found:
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
    element = element_table().at[source.candidates[name].element, "name"].lower()
    return Question(
        f"Is {quoted(name)} the alloy's content of {element}?",
        {
            f"Yes, it is {element}": {"columns": {name: {"role": "amount"}}},
            "No, a measured property": {"columns": {name: {"role": "property"}}},
            "No, a condition": {"columns": {name: {"role": "condition"}}},
        },
        f"Pass columns={{{name!r}: 'amount'}}, or 'property' or 'condition'.",
    )
