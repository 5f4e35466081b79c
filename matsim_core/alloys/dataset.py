"""From a table to what a method needs: the chosen rows, their descriptors and their target."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from matsim_core.alloys.binaries import is_rare_earth_binary
from matsim_core.alloys.descriptors import (
    BINARY_SETS,
    Descriptors,
    DescriptorSet,
    categories,
    default_set,
    describe_rows,
)
from matsim_core.alloys.suggestions import numeric_columns, suggest_descriptors, suggest_target
from matsim_core.alloys.table import Table
from matsim_core.common.errors import MatsimError, constant_target, quoted
from matsim_core.common.limits import MAX_SIMILARITY_ROWS
from matsim_core.tables.units import ZERO_CELSIUS, header_unit, without_unit

CONVERSIONS = {"K to °C": ("K", "°C", -ZERO_CELSIUS), "°C to K": ("°C", "K", ZERO_CELSIUS)}


@dataclass(frozen=True)
class ColumnFilter:
    """Keep rows whose number lies from `low` to `high`, or whose text is among `values`."""

    column: str
    low: float | None = None
    high: float | None = None
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Recipe:
    """The user's choices. What is left as None is suggested from the table."""

    target: str | None = None
    conversion: str | None = None  # a key of CONVERSIONS
    logarithm: bool = False
    descriptor_set: DescriptorSet | None = None
    columns: tuple[str, ...] | None = None  # conditions, or the user's own descriptors
    volume: str | None = None  # Å³ per atom, for the binaries' number densities
    only_elements: tuple[str, ...] = ()
    with_elements: tuple[str, ...] = ()  # at least one of them
    without_elements: tuple[str, ...] = ()
    filters: tuple[ColumnFilter, ...] = ()
    merge_repeats: bool = False
    sample: int | None = None
    rows: tuple[int, ...] = ()  # keep only these ids, such as a group's
    subset: tuple[str, ...] = ()  # keep only these descriptors


@dataclass(frozen=True)
class Dataset:
    """The rows in use. `ids` are their labels in the table, and index each frame here."""

    ids: np.ndarray
    names: tuple[str, ...]
    source_rows: np.ndarray  # in the file
    conditions: tuple[str, ...]  # the columns of `others` that are descriptors
    volume: str | None  # the one that gives the binaries' number densities
    y: np.ndarray
    target: str  # without its unit
    unit: str | None
    logarithm_of: tuple[str, ...] | None  # if y is a logarithm: the name and any unit before it
    descriptor_set: DescriptorSet
    subset: tuple[str, ...]  # if any, the only descriptors in use
    fractions: pd.DataFrame
    others: pd.DataFrame  # the table's other columns, for plots
    composition_id: np.ndarray  # equal for rows that must stay in one fold
    repeats: int  # rows that repeat an earlier one's composition and conditions
    left_out: pd.DataFrame  # Row, Name and Reason

    @cached_property
    def descriptors(self) -> Descriptors:
        volume = self.others[self.volume] if self.volume else None
        columns = self.others[list(self.conditions)]
        return describe_rows(self.descriptor_set, self.fractions, columns, volume).only(self.subset)

    @property
    def label(self) -> str:
        return f"{self.target} ({self.unit})" if self.unit else self.target

    @property
    def has_composition(self) -> bool:
        return self.fractions.shape[1] > 0

    @property
    def condition_descriptors(self) -> pd.DataFrame:
        """The descriptors that come from `conditions`, not from the composition."""
        return self.descriptors.of_columns(self.conditions)


def prepare(table: Table, recipe: Recipe | None = None) -> Dataset:
    """Apply a recipe. Each row that it drops is listed in `left_out`, with the reason."""
    recipe = recipe or Recipe()
    others = table.other_columns
    target = recipe.target or suggest_target(table)
    if target is None:
        raise MatsimError(
            "No column holds numbers, other than labels. Add one with the property to explain."
        )
    if target not in numeric_columns(table):
        raise MatsimError(f"{quoted(target)} is not a column of numbers. Choose another target.")
    columns = recipe.columns
    if columns is None:
        derived = table.has_composition and recipe.descriptor_set != "own"
        columns = () if derived else tuple(suggest_descriptors(table, target))
    for name in (*columns, *(f.column for f in recipe.filters), recipe.volume or target):
        if name not in others:
            raise MatsimError(f"There is no column {quoted(name)}. Check its name.")
    if target in (*columns, recipe.volume):
        raise MatsimError(f"{quoted(target)} cannot describe itself. Take it off the descriptors.")
    if recipe.descriptor_set not in (None, "own") and not table.has_composition:
        raise MatsimError("These descriptors need a composition. Use the table's own columns.")

    y, name, unit = _target(table, target, recipe)
    reasons = _reasons(table, recipe, target, y, columns)
    if (reasons != "").all():
        reason, count = next(iter(reasons.value_counts().items()))
        raise MatsimError(
            f"No row is usable. The most common reason, in {count:,} of {len(reasons):,} rows: "
            f"{reason} Choose another target or composition, or loosen the filters."
        )
    usable = reasons.index[reasons == ""]
    own = others.loc[usable, list(columns)]
    fractions = table.fractions.loc[usable]
    identity = fractions.round(6) if table.has_composition else own
    composition_id = _same(identity)
    conditions = [_same(own), _same(table.composition.phases[usable].to_frame())]
    repeat_id = _same(pd.concat([composition_id, *conditions], axis=1, ignore_index=True))
    is_repeat = repeat_id.duplicated()
    y = y[usable]
    if recipe.merge_repeats:
        y = y.groupby(repeat_id).transform("median")
        first = pd.Series(table.cells.source_rows[usable], usable).groupby(repeat_id)
        reasons.update(first.transform("first")[is_repeat].map("Merged into row {}.".format))
    logarithm_of = (name, *filter(None, [unit])) if recipe.logarithm else None
    if recipe.logarithm:
        y, name, unit = y.map(np.log10), f"log10({name}{f' / {unit}' if unit else ''})", None
    ids = reasons.index[reasons == ""]
    if recipe.sample and recipe.sample < len(ids):
        reasons[np.random.default_rng(0).permutation(ids)[recipe.sample :]] = "Not in the sample."
        ids = reasons.index[reasons == ""]
    if recipe.rows:
        reasons[ids.difference(list(recipe.rows))] = "Not among the chosen rows."
        if not len(ids := reasons.index[reasons == ""]):
            raise MatsimError("None of the chosen rows is usable. Use all rows.")

    if len(ids) == 1 < len(reasons):
        reason = reasons[reasons != ""].mode()[0]
        raise MatsimError(f"Only one row is usable. Most often the reason is: {reason}")
    if y[ids].nunique() == 1:
        raise constant_target(y[ids[0]])
    fractions = fractions.loc[ids, (fractions.loc[ids] > 0).any()]
    kind = recipe.descriptor_set or default_set(fractions)
    if composition_id[ids].nunique() == 1:  # a series of treatments of one alloy
        composition_id = repeat_id
    names = table.names
    left_out = pd.DataFrame({"Row": table.cells.source_rows, "Name": names, "Reason": reasons})
    dataset = Dataset(
        ids=ids.to_numpy(),
        names=tuple(names[ids]),
        source_rows=table.cells.source_rows[ids],
        conditions=tuple(columns),
        volume=recipe.volume if kind in BINARY_SETS else None,
        y=y[ids].to_numpy(float),
        target=name,
        unit=unit,
        logarithm_of=logarithm_of,
        descriptor_set=kind,
        subset=recipe.subset,
        fractions=fractions,
        others=others.loc[ids].drop(columns=target),
        composition_id=composition_id[ids].to_numpy(),
        repeats=int((is_repeat if recipe.merge_repeats else repeat_id[ids].duplicated()).sum()),
        left_out=left_out[reasons != ""],
    )
    # Choices that give no descriptors are refused now. Those of a very long table would take
    # gigabytes, and wait for a method that needs them.
    if len(ids) <= MAX_SIMILARITY_ROWS:
        dataset.descriptors  # noqa: B018
    elif columns or kind == "own":
        describe_rows("own", fractions, own.loc[ids])
    return dataset


def _same(frame: pd.DataFrame) -> pd.Series:
    """A number for each row, equal for equal rows."""
    numeric = pd.api.types.is_numeric_dtype
    columns = [c if numeric(c) else categories(c) for _, c in frame.items()]
    if not columns:
        return pd.Series(0, frame.index)
    return pd.util.hash_pandas_object(pd.concat(columns, axis=1), index=False)


def _target(table: Table, column: str, recipe: Recipe) -> tuple[pd.Series, str, str | None]:
    """The target in its chosen unit, its name without the unit, and the unit."""
    y, unit = table.frame[column], table.values.units.get(column)
    name = without_unit(column, stated) if (stated := header_unit(column)) else column
    if recipe.conversion is None:
        return y, name, unit
    if recipe.conversion not in CONVERSIONS:
        raise MatsimError(f"conversion is {recipe.conversion!r}. Use one of {list(CONVERSIONS)}.")
    given, wanted, shift = CONVERSIONS[recipe.conversion]
    if unit not in (None, given):
        raise MatsimError(f"{quoted(column)} is in {unit}, not in {given}. Don't convert it.")
    return y + shift, name, wanted


def _reasons(
    table: Table, recipe: Recipe, target: str, y: pd.Series, columns: tuple[str, ...]
) -> pd.Series:
    """Why each row is left out: the first reason that applies, or "" for a usable row."""
    others, present = table.other_columns, table.fractions > 0
    reasons = np.full(len(others), "", object)

    def leave_out(rows: pd.Series | np.ndarray, reason: str) -> None:
        reasons[np.asarray(rows, bool) & (reasons == "")] = reason

    for row, problem in table.composition.problems.items():
        reasons[row] = problem
    if recipe.only_elements:
        foreign = present.drop(columns=list(recipe.only_elements), errors="ignore").any(axis=1)
        leave_out(foreign, "Filter: it holds an element that is not allowed.")
    if wanted := recipe.with_elements:
        leave_out(~present.filter(wanted).any(axis=1), f"Filter: it has no {' or '.join(wanted)}.")
    for element in recipe.without_elements:
        leave_out(present.filter([element]).any(axis=1), f"Filter: it holds {element}.")
    for rule in recipe.filters:
        leave_out(~_passes(others[rule.column], rule), f"Filter on {quoted(rule.column)}.")
    if recipe.descriptor_set in BINARY_SETS:
        binary = is_rare_earth_binary(table.fractions)
        leave_out(~binary, "It is not a binary of a rare earth and a transition metal.")
    for name in (target, *columns, recipe.volume or target):
        for row, problem in table.values.problems.get(name, {}).items():
            reasons[row] = reasons[row] or f"In {quoted(name)}, {problem}."
        if pd.api.types.is_numeric_dtype(others[name]):
            leave_out(others[name].isna(), f"{quoted(name)} is empty.")
    if recipe.volume:
        leave_out(others[recipe.volume] <= 0, "Its volume is not above 0.")
    if recipe.logarithm:
        leave_out(y <= 0, "Its target is not above 0, so it has no logarithm.")
    return pd.Series(reasons, others.index, dtype="str")


def _passes(column: pd.Series, rule: ColumnFilter) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(column):
        return categories(column).isin(rule.values) | (not rule.values)
    if rule.low is None and rule.high is None:
        return pd.Series(True, column.index)
    return column.between(
        -np.inf if rule.low is None else rule.low, np.inf if rule.high is None else rule.high
    )
