"""The controls that make a recipe: target, descriptors, filters and repeats."""

from typing import Any

import pandas as pd
import streamlit as st

from matsim_core.alloys.binaries import is_rare_earth_binary
from matsim_core.alloys.dataset import CONVERSIONS, ColumnFilter, Recipe
from matsim_core.alloys.descriptors import BINARY_SETS, categories
from matsim_core.alloys.suggestions import (
    numeric_columns,
    possible_targets,
    suggest_conditions,
    suggest_descriptors,
    suggest_target,
)
from matsim_core.alloys.table import Table
from matsim_core.common.limits import MAX_CATEGORIES, MAX_SIMILARITY_ROWS
from matsim_core.common.words import listed
from matsim_core.tables.headers import may_be_temperature
from matsim_core.ui import workspace
from matsim_core.ui.text import literal
from matsim_core.ui.workspace import control

SETS = {
    "compositional": "135 compositional descriptors",
    "fractions": "element fractions",
    "binary": "7 descriptors for rare-earth binaries",
    "binary-all": "21 descriptors for rare-earth binaries",
    "own": "only my own columns",
}


def choose_recipe(table: Table) -> Recipe:
    example = workspace.draft().example
    preset = example.recipe if example else Recipe()
    # The target in use stays, unless the user has called it a label.
    possible, last = possible_targets(table), workspace.draft().recipe.target
    saved = [last] if last and not table.said.column(last).role else []
    numeric = [name for name in numeric_columns(table) if name in (*possible, *saved)]
    if not numeric:
        return Recipe()
    suggested = preset.target if preset.target in numeric else suggest_target(table)
    target = st.selectbox(
        "Target",
        numeric,
        numeric.index(suggested) if suggested else 0,
        help="The property to explain.",
        **control("target"),
    )
    return Recipe(
        target=target,
        **_scale(table, target, preset),
        **_descriptors(table, target, preset),
        **_rows(table, preset),
    )


def _scale(table: Table, target: str, preset: Recipe) -> dict[str, Any]:
    unit = table.values.units.get(target)
    unit = unit or (None if may_be_temperature(target) else "")
    conversions = [name for name, (given, _, _) in CONVERSIONS.items() if unit in (None, given)]
    with st.container(horizontal=True, vertical_alignment="center"):
        logarithm = st.toggle(
            "Logarithm",
            preset.logarithm and target == preset.target,
            help="For a target that spans orders of magnitude, such as coercivity.",
            **control(f"logarithm {target}"),
        )
        conversion = None
        if conversions:
            conversion = st.pills(
                "Convert", conversions, label_visibility="collapsed", **control(f"unit {target}")
            )
    return {"logarithm": logarithm, "conversion": conversion}


def _descriptors(table: Table, target: str, preset: Recipe) -> dict[str, Any]:
    others = [name for name in table.other_columns if name != target]
    kind: Any = "own"
    if table.has_composition:
        binaries = bool(is_rare_earth_binary(table.fractions).any())
        sets = [name for name in SETS if name not in BINARY_SETS or binaries]
        kind = st.selectbox(
            "Descriptors",
            sets,
            sets.index(preset.descriptor_set) if preset.descriptor_set in sets else None,
            format_func=lambda name: SETS[name].capitalize(),
            placeholder="Automatic",
            help="Automatic takes the seven if every alloy is a rare-earth binary, else the 135: "
            "means, spreads and covariances of 15 element properties.",
            **control("set"),
        )
    said = [name for name in others if table.said.column(name).role == "condition"]
    usual = preset.columns or (suggest_descriptors(table, target) if kind == "own" else ())
    columns = st.multiselect(
        "Descriptor columns" if kind == "own" else "Conditions",
        others,
        [name for name in dict.fromkeys([*usual, *said]) if name in others],
        placeholder="None",
        help="Numbers or categories that are known before the target is measured, such as an "
        "annealing temperature or a processing route. Only the columns picked here are used.",
        **control(f"columns {kind == 'own'}"),
    )
    if unused := [
        name for name in suggest_conditions(table) if name in others and name not in columns
    ]:
        st.caption(literal(f"Not used, but perhaps worth adding: {listed(unused[:4])}."))
    volume = None
    if kind in BINARY_SETS and (numbers := [n for n in numeric_columns(table) if n != target]):
        volume = st.selectbox(
            "Volume per atom (Å³)",
            [None, *numbers],
            numbers.index(preset.volume) + 1 if preset.volume in numbers else 0,
            placeholder="None: use atomic fractions",
            help="With a volume, C_T and C_R are number densities, as in the paper.",
            **control("volume"),
        )
    return {"descriptor_set": kind, "columns": tuple(columns), "volume": volume}


def _rows(table: Table, preset: Recipe) -> dict[str, Any]:
    choices: dict[str, Any] = {}
    choices["merge_repeats"] = st.toggle(
        "Merge repeats",
        preset.merge_repeats,
        help="Rows with the same composition and conditions become one, with their median target.",
        **control("merge"),
    )
    large = len(table.frame) > MAX_SIMILARITY_ROWS
    with st.expander("Filter rows", expanded=large):
        if table.has_composition:
            for name, label in (
                ("only_elements", "Made only of"),
                ("with_elements", "With at least one of"),
                ("without_elements", "Without"),
            ):
                elements = sorted(table.fractions)
                choices[name] = tuple(st.multiselect(label, elements, **control(name)))
        others = table.other_columns
        usable = [name for name, column in others.items() if _can_filter(column)]
        chosen = st.multiselect("By the values in", usable, **control("filters"))
        choices["filters"] = tuple(_column_filter(others[name]) for name in chosen)
        choices["sample"] = st.number_input(
            "Random sample of",
            min_value=5,
            value=None,
            step=500,
            placeholder="All rows",
            **control("sample"),
        )
    return choices


def _can_filter(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) or column.nunique() <= 10 * MAX_CATEGORIES


def _column_filter(column: pd.Series) -> ColumnFilter:
    name = str(column.name)
    if not pd.api.types.is_numeric_dtype(column):
        values = sorted(categories(column).unique())
        chosen = st.multiselect(literal(name), values, placeholder="Any", **control(f"is {name}"))
        return ColumnFilter(name, values=tuple(chosen))
    low, high = (
        side.number_input(
            literal(f"{name} {word}"),
            value=None,
            format="%g",
            placeholder=f"{end:g}",
            **control(f"{word} {name}"),
        )
        for side, word, end in zip(
            st.columns(2), ("from", "to"), (column.min(), column.max()), strict=True
        )
    )
    return ColumnFilter(name, low, high)
