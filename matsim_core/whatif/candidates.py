"""Alloys to screen: generated within limits, or read from a table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from matsim_core.alloys.formula_columns import read_formulas
from matsim_core.alloys.rows import Alloys
from matsim_core.alloys.table import Table
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_CANDIDATES

USUAL_CANDIDATES = 20_000
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Limit:
    element: str
    low: float = 0.0  # at.%; above 0, each candidate holds the element
    high: float = 100.0


@dataclass(frozen=True)
class Space:
    limits: tuple[Limit, ...]
    fewest: int = 1  # elements in an alloy
    most: int = 5
    step: float | None = 5.0  # at.%; None takes equal parts


def generate(space: Space, most: int = USUAL_CANDIDATES) -> tuple[pd.DataFrame, float]:
    """The atomic fractions of every alloy in the space, or of a fair sample; and their number."""
    if not 0 < most <= MAX_CANDIDATES:
        raise MatsimError(f"Screen 1 to {MAX_CANDIDATES:,} candidates at a time.")
    if space.step is not None and not (0.1 <= space.step <= 100 and _divides(space.step)):
        raise MatsimError("The step must divide 100 at.%, and be at least 0.1.")
    sizes = range(max(space.fewest, 1), min(space.most, len(space.limits)) + 1)
    lattices = [_Lattice(space, size) for size in sizes]
    total = sum(lattice.count for lattice in lattices)
    if not total:
        raise MatsimError(
            "No alloy within these limits adds up to 100 at.%. Allow more elements, widen a "
            "limit or take a smaller step."
        )
    rng = np.random.default_rng(0)
    if total <= 4 * most:
        shares = np.vstack([own.alloys(np.arange(own.count)) for own in lattices])
    else:  # a few draws repeat, so take some more
        draws = rng.multinomial(int(1.2 * most) + 20, [own.count / total for own in lattices])
        shares = np.vstack([own.sample(n, rng) for own, n in zip(lattices, draws, strict=True)])
        shares = pd.DataFrame(shares).drop_duplicates().to_numpy()
    kept = np.sort(rng.permutation(len(shares))[:most])
    return pd.DataFrame(shares[kept], columns=[limit.element for limit in space.limits]), total


def _divides(step: float) -> bool:
    return abs(100 / step - round(100 / step)) < _ROUNDING


class _Lattice:
    """The alloys of exactly `size` elements. Once counted, they can be listed or drawn."""

    def __init__(self, space: Space, size: int) -> None:
        self._size, self._units = size, round(100 / space.step) if space.step else size
        percent = 100 * np.arange((self._units if space.step else 1) + 1) / self._units
        self._choices = [
            np.flatnonzero((percent >= own.low - _ROUNDING) & (percent <= own.high + _ROUNDING))
            for own in space.limits
        ]
        # ways[i, u, k]: for the elements from i on, to fill u units with k of them. The zeros
        # beyond the ends are what negative u and k reach.
        self._ways = np.zeros((len(space.limits) + 1, 2 * self._units + 1, size + 2))
        self._ways[-1, 0, 0] = 1
        u, k = np.ogrid[: self._units + 1, : size + 1]
        for i in reversed(range(len(space.limits))):
            for units in self._choices[i]:
                self._ways[i, u, k] += self._ways[i + 1, u - units, k - (units > 0)]
        self.count = float(self._ways[0, self._units, size])

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.alloys(np.zeros(count), rng)

    def alloys(self, ranks: np.ndarray, rng: np.random.Generator | None = None) -> np.ndarray:
        """Those with these places in the list of all, or random ones."""
        left, elements = np.full(len(ranks), self._units), np.full(len(ranks), self._size)
        found = np.zeros((len(ranks), len(self._choices)), int)
        for i, choices in enumerate(self._choices):
            if rng:  # drawn afresh, since a float cannot tell 10²⁰ places apart
                ranks = rng.random(len(ranks)) * self._ways[i, left, elements] * (1 - _ROUNDING)
            undecided = np.ones(len(ranks), bool)
            for units in choices:
                ways = self._ways[i + 1, left - units, elements - (units > 0)]
                found[undecided, i] = units
                undecided &= ranks >= ways
                ranks = ranks - ways * undecided
            left, elements = left - found[:, i], elements - (found[:, i] > 0)
        return found / self._units


def random_conditions(known: Alloys, count: int) -> Alloys:
    """For a table without a composition: rows within the known ranges and categories."""
    rng = np.random.default_rng(0)
    columns = {
        name: rng.uniform(own.min(), own.max(), count)
        if pd.api.types.is_numeric_dtype(own) and own.nunique() > 3
        else rng.choice(own.drop_duplicates().to_numpy(), count)
        for name, own in known.conditions.items()
    }
    conditions = pd.DataFrame(columns).drop_duplicates(ignore_index=True)
    return Alloys(pd.DataFrame(index=conditions.index), conditions)


def under(fractions: pd.DataFrame, base: Alloys) -> Alloys:
    """These compositions, under one alloy's conditions."""
    return Alloys(fractions, base.rows(np.zeros(len(fractions), int)).conditions)


def under_any(fractions: pd.DataFrame, known: Alloys, count: int) -> Alloys:
    """These compositions in turn, each time under other random conditions."""
    conditions = random_conditions(known, count).conditions
    rows = np.arange(min(count, len(fractions) * len(conditions)))
    # Shifted on each round, so that no pair comes twice.
    shifted = (rows // len(fractions) + rows % len(fractions)) % len(conditions)
    frames = fractions.iloc[rows % len(fractions)], conditions.iloc[shifted]
    return Alloys(*(frame.reset_index(drop=True) for frame in frames))


@dataclass(frozen=True)
class Uploaded:
    alloys: Alloys
    names: tuple[str, ...]
    left_out: pd.DataFrame  # Row, Name and Reason
    assumed: tuple[str, ...]  # the conditions that the table lacks


def from_table(table: Table, base: Alloys, units: dict[str, str] | None = None) -> Uploaded:
    """A condition that has no column is taken from `base`. `units` are the known table's."""
    needs_composition = base.fractions.shape[1] > 0
    if needs_composition and not table.has_composition:
        raise MatsimError("The candidates have no composition. Add a column of formulas.")
    layout = table.composition.layout
    if layout.kind == "formula" and _is_alloy(layout.columns[0]):
        raise MatsimError(
            f"The first row, {quoted(layout.columns[0])}, is an alloy. Put “Formula” above it."
        )
    if len(table.frame) > MAX_CANDIDATES:
        raise MatsimError(f"Screen up to {MAX_CANDIDATES:,} candidates at a time. Split the file.")
    alloys = under(table.fractions if needs_composition else table.fractions[[]], base)
    problems = dict(table.composition.problems) if needs_composition else {}
    headers = {_plain(name): name for name in table.other_columns}
    assumed = [name for name in base.conditions if _plain(name) not in headers]
    if not needs_composition and len(assumed) == base.conditions.shape[1]:
        raise MatsimError(f"The candidates need columns such as {quoted(assumed[0])}. Add them.")
    for name in (name for name in base.conditions if name not in assumed):
        header = headers[_plain(name)]
        alloys.conditions[name] = column = table.other_columns[header]
        if pd.api.types.is_numeric_dtype(base.conditions[name]):
            unit, wanted = table.values.units.get(header), (units or {}).get(name)
            if not pd.api.types.is_numeric_dtype(column) or (unit and unit != wanted):
                in_unit = f" in {wanted}" if wanted else " without a unit"
                raise MatsimError(f"{quoted(header)} must hold numbers{in_unit}. Convert them.")
            missing = np.flatnonzero(column.isna()).tolist()
            problems = dict.fromkeys(missing, f"{quoted(header)} has no number.") | problems
    bad = sorted(problems)
    rows = np.setdiff1d(np.arange(len(alloys)), bad)
    if not len(rows):
        raise MatsimError(f"No candidate is usable. The first: {problems[0]}")
    names = table.names
    left_out = pd.DataFrame(
        {
            "Row": table.cells.source_rows[bad],
            "Name": names[bad],
            "Reason": [problems[row] for row in bad],
        }
    )
    return Uploaded(alloys.rows(rows), tuple(names[rows]), left_out, tuple(assumed))


def _is_alloy(header: str) -> bool:
    formula = read_formulas([header])[header]
    return not isinstance(formula, str) and len(formula.amounts) > 1


def _plain(header: object) -> str:
    return "".join(str(header).casefold().split())
