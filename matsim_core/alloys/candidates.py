"""The columns that are named after an element, and how much speaks for each being its amount."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

import numpy as np
import pandas as pd

from matsim_core.alloys.amounts import (
    UNITS,
    Amounts,
    read_amounts,
    read_header,
    stated_bases,
    stated_unit,
)
from matsim_core.alloys.elements import symbols
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.tables.reading import Basis, TableReading

# Radioactive or inert, so hardly ever in an alloy. Many also name a property or a label.
EXOTIC = frozenset(
    "Tc Pm Po At Rn Fr Ra Ac Pa Np Am Cm Bk Cf Es Fm Md No Lr He Ne Ar Kr Xe".split()
)
_SELDOM = frozenset("H K I U F Br".split())
_ALSO_PROPERTIES = frozenset("V B Y S P N W C O Pr Re Ho".split())

# Evidence adds up to a belief. Beside "bal." any amounts add up, so there the belief decides.
LIKELY, UNLIKELY, CERTAIN = 1.5, -1.0, 100.0
_BY_NAME = ((EXOTIC, -3.0), (_SELDOM, -1.5), (_ALSO_PROPERTIES, 1.5))
_ORDINARY = 3.5
_STATES_BASIS, _LACKS_BASIS, _ODD_CASE, _TRACES, _ONLY_TARGET = 5.0, -2.0, -3.0, 3.0, -1.5
_NEGLIGIBLE = 0.01  # in percent; so little is not worth a question
_BY_NEIGHBOURS = (-2.0, 0.5, 1.5)  # for none, one or two among the other element columns


@dataclass(frozen=True)
class Candidate:
    name: str
    element: str
    word: str
    basis: Basis | None
    unit: str | None  # a key of UNITS
    is_plain: bool
    is_marked: bool  # the file gives it a unit that only amounts have
    amounts: Amounts

    @property
    def has_balance(self) -> bool:
        return bool(np.isinf(self.amounts.values).any())

    @property
    def is_ordinary(self) -> bool:
        """Its name means little else."""
        return len(self.word) > 2 or not any(self.element in kind for kind, _ in _BY_NAME)


@dataclass(frozen=True)
class Source:
    """A table's columns, and all that is known about them."""

    frame: pd.DataFrame
    reading: TableReading = field(default_factory=TableReading)
    text: pd.DataFrame | None = None  # the cells, if it comes from a file
    units: dict[str, str] = field(default_factory=dict)
    context: str = ""  # its title and footnotes

    def role(self, name: str) -> str | None:
        return self.reading.column(name).role

    def amounts(self, name: str, unit: str | None = None) -> Amounts | None:
        text = None if self.text is None else self.text[name]
        unit, zeros = self.units.get(name, unit), self.reading.zeros or ()
        return read_amounts(
            self.frame[name], text, unit=unit, zeros=zeros, decimal=self.reading.decimal
        )

    @cached_property
    def candidates(self) -> dict[str, Candidate]:
        names = (n for n in self.frame if isinstance(n, str) and self.role(n) in (None, "amount"))
        found = {name: candidate for name in names if (candidate := self._candidate(name))}
        # Small letters are variables, unless a name like "fe" shows that symbols are typed so.
        if not any(c.is_ordinary and c.word.islower() for c in found.values()):
            variables = [n for n in found if len(n) == 1 and n.islower() and not self.role(n)]
            found = {name: found[name] for name in found if name not in variables}
        return found

    def _candidate(self, name: str) -> Candidate | None:
        said, header = self.reading.column(name), read_header(name)
        element = said.element or (header and header.element)
        if said.element and said.element not in symbols():
            raise MatsimError(
                f"{quoted(said.element)} is not an element. Use a symbol, such as Fe."
            )
        if not element:
            return None
        if said.unit and said.role == "amount" and not stated_unit(said.unit):
            raise MatsimError(f"The unit of {quoted(name)} must be one of {', '.join(UNITS)}.")
        written = said.unit or self.units.get(name, "")
        unit = stated_unit(written) or (header.unit if header else None)
        amounts = self.amounts(name, unit)
        if amounts is None or (written and not stated_unit(written) and not said.role):
            return None
        in_cells = "wt" if unit == "g" else next(iter(stated_bases(written)), None)
        basis = said.basis or self.reading.basis or in_cells or (header.basis if header else None)
        word, is_plain = (header.word, header.is_plain) if header else (element, True)
        is_marked = bool(stated_bases(f"{name} {written}")) or unit in ("ppm", "fraction")
        return Candidate(name, element, word, basis, unit, is_plain, is_marked, amounts)

    @cached_property
    def beliefs(self) -> dict[str, float]:
        return {name: self._belief(candidate) for name, candidate in self.candidates.items()}

    def _belief(self, candidate: Candidate) -> float:
        said, values = self.reading.column(candidate.name), candidate.amounts.values
        if said.role or said.element or candidate.has_balance:
            return CERTAIN
        most = 1e6 if candidate.unit in ("ppm", "g") else 100
        if ((values < 0) | (values > most)).mean() > 0.3:
            return -CERTAIN
        by_name = (weight for kind, weight in _BY_NAME if candidate.element in kind)
        neighbours = self._neighbours(candidate.name)
        belief = _ORDINARY if candidate.is_ordinary else next(by_name)
        belief += _BY_NEIGHBOURS[neighbours] + self._by_style(candidate)
        # A property is seldom a trace in every row, or 0 in nearly all.
        is_trace = candidate.element in _SELDOM and not (values > 0.1).any()
        if neighbours and (is_trace or (values == 0).mean() > 0.8):
            belief += _TRACES
        if self.text is not None and candidate.name == self._only_target:
            belief += _ONLY_TARGET
        if not candidate.is_plain:
            return min(belief, 0.0 if neighbours and (values > _NEGLIGIBLE).any() else UNLIKELY)
        # RE stands for the rare earths more often than for rhenium.
        return min(belief, 0.0) if candidate.word == "RE" and self._in_proper_case else belief

    def _by_style(self, candidate: Candidate) -> float:
        """Whether its header is written like those of the columns that surely are elements."""
        weight, anchors = 0.0, self._anchors
        if candidate.is_marked:
            weight += _STATES_BASIS
        elif sum(c.is_marked or c.unit != candidate.unit for c in anchors) > len(anchors) / 2:
            weight += _LACKS_BASIS
        if self._in_proper_case and len(candidate.word) < 3 and candidate.word != candidate.element:
            weight += _ODD_CASE
        return weight

    @cached_property
    def _anchors(self) -> list[Candidate]:
        return [c for c in self.candidates.values() if c.is_ordinary and c.is_plain]

    @cached_property
    def _in_proper_case(self) -> bool:
        return sum(c.word == c.element for c in self._anchors) > len(self._anchors) / 2

    @cached_property
    def _only_target(self) -> str | None:
        """The last column, if no other could be a result."""
        has_other = any(name not in self.candidates for name in self.frame.select_dtypes("number"))
        return None if has_other else self.frame.columns[-1]

    def _neighbours(self, name: str) -> int:
        """How many likely element columns touch it. A run without an anchor proves nothing."""
        if self.reading.balance and not self._anchors:
            return 1  # the balance that the user names is then the only anchor
        order, candidates = list(self.frame), self.candidates
        k = order.index(name)
        sides = [
            list(takewhile(candidates.__contains__, side))
            for side in (order[k + 1 :], order[:k][::-1])
        ]
        if not {anchor.name for anchor in self._anchors} & {name, *sides[0], *sides[1]}:
            return 0
        touching = (candidates[side[0]] for side in sides if side)
        return sum(c.element not in EXOTIC | _SELDOM or c.is_marked for c in touching)


def element_columns(frame: pd.DataFrame) -> list[str]:
    """The columns that are named after an element and hold amounts."""
    source = Source(frame)
    candidates = source.candidates.values()
    # Beside a column "Fe", the column "TC" is not technetium.
    proper = any(c.is_ordinary and c.word == c.element for c in candidates)
    return [
        c.name
        for c in candidates
        if c.is_plain
        and not (proper and c.name.lower() == c.element.lower() and c.name != c.element)
    ]
