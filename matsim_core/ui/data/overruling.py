"""Controls that show how the file and each column are read, and change it."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from matsim_core.alloys.amounts import UNITS
from matsim_core.alloys.elements import element_table
from matsim_core.alloys.table import Table
from matsim_core.common.records import digest
from matsim_core.tables.grid import Grid
from matsim_core.tables.layout import Cells
from matsim_core.tables.reading import SEPARATORS
from matsim_core.tables.reading_words import DECIMALS, ENCODINGS, ROLES
from matsim_core.ui import workspace
from matsim_core.ui.data.answers import say

_BASES = {"at": "Atoms (at.%)", "wt": "Weight (wt.%)"}
_OFFERED_ROWS = 100


def _control(
    draw: Callable[..., Any], label: str, changed: Callable[[Any], None], **options: Any
) -> None:
    """It shows what holds now, so each new reading gets a new control."""
    key = f"reading {label} {digest(workspace.draft().fingerprint, options.pop('of', ''))}"
    options.setdefault("width", 150)
    draw(label, key=key, on_change=lambda: changed(st.session_state[key]), **options)


def _choice(
    label: str, names: dict[Any, str], now: object, changed: Callable[[Any], None], **options: Any
) -> None:
    names = names if now is None or now in names else names | {now: str(now)}
    index = None if now is None else list(names).index(now)
    _control(
        st.selectbox,
        label,
        changed,
        options=list(names),
        index=index,
        format_func=lambda value: names.get(value, value),
        **options,
    )


def _setting(field: str) -> Callable[[Any], None]:
    return lambda value: say({field: value})


def _rows(label: str, field: str, offered: Sequence[int], now: Sequence[int], about: str) -> None:
    def changed(rows: list[Any]) -> None:
        numbers = [int(row) for row in rows if str(row).strip().isdecimal()]
        say({field: numbers if numbers or field == "header" else None})

    options = sorted({*map(int, offered), *now})
    _control(
        st.multiselect,
        label,
        changed,
        options=options,
        default=list(now),
        placeholder="None",
        help=about,
        accept_new_options=True,
        select_all=False,
    )


def file_controls(grid: Grid | None, cells: Cells | None, table: Table | None) -> None:
    """A later stage is None if the file cannot be read that far."""
    said = workspace.draft().said
    with st.container(horizontal=True):
        if grid is None or grid.separator:
            encoding = said.encoding or (grid and grid.encoding)
            _choice(
                "Encoding",
                ENCODINGS,
                encoding,
                _setting("encoding"),
                accept_new_options=True,
                help="Change it if letters or units come out garbled.",
            )
            separator = said.separator or (grid and grid.separator)
            _choice("Separator", SEPARATORS, separator, _setting("separator"))
        decimal = said.decimal or (table and table.values.decimal)
        _choice("Decimal mark", DECIMALS, decimal, _setting("decimal"), width=130)
        first = range(1, 1 + min(len(grid.cells), _OFFERED_ROWS)) if grid else ()
        header = cells.header if cells else said.header or ()
        _rows("Header rows", "header", first, header, "Two rows may hold names and units.")
        _rows("Skip rows", "skip", first, said.skip or (), "Pick or type a row's number.")
        if skipped := [*(said.keep or ()), *(row for row, _ in (cells.skipped if cells else ()))]:
            _rows("Use skipped rows", "keep", skipped[:1000], said.keep or (), "As rows of data.")
        sides = {False: "A row", True: "A column"}
        _choice("Each sample is", sides, bool(said.transposed), _setting("transposed"), width=130)


def column_controls(table: Table) -> None:
    with st.container(horizontal=True):
        name = st.selectbox(
            "Change the column", list(table.frame), width=240, **workspace.control("column")
        )
        column = table.reading.column(name)
        role = table.said.column(name).role or column.role

        def setting(field: str) -> Callable[[Any], None]:
            return lambda value: say({"columns": {name: {field: value}}})

        def set_role(new: str) -> None:
            # These fields belong to amounts and formulas, and go with the role.
            say({"columns": {name: {"role": new, "element": None, "basis": None}}})

        _choice(
            "Role",
            ROLES,
            role,
            set_role,
            of=name,
            width=200,
            help="A condition is known beforehand and can describe a row. A property is a result.",
        )
        if role == "amount" and table.composition.layout.kind != "slots":
            elements = {symbol: symbol for symbol in sorted(element_table().index)}
            _choice("Element", elements, column.element, setting("element"), of=name, width=110)
            units = {unit: unit for unit in UNITS}
            _choice(
                "Unit", units, column.unit, setting("unit"), of=name, width=130, placeholder="Ratio"
            )
        elif role not in ("formula", "element", "amount"):
            types = {"number": "Number", "category": "Category"}
            _choice("Type", types, column.type, setting("type"), of=name, width=130)
            if column.type == "number":
                _control(
                    st.text_input,
                    "Unit",
                    lambda unit: setting("unit")(unit.strip()),
                    of=name,
                    value=column.unit or "",
                    width=130,
                    help="Of the numbers as they are written.",
                )
        if role in ("amount", "formula"):
            _choice(
                "Basis", _BASES, column.basis, setting("basis"), of=name, placeholder="As written"
            )


def composition_controls(table: Table) -> None:
    layout = table.composition.layout
    if layout.kind == "none":
        return
    with st.container(horizontal=True):
        _choice(
            "All amounts are by", _BASES, layout.basis, _setting("basis"), placeholder="As written"
        )
        if layout.kind == "elements":
            elements: dict[Any, str] = {False: "None"} | {
                s: s for s in sorted(element_table().index)
            }
            _choice(
                "Balance element",
                elements,
                table.said.balance,
                _setting("balance"),
                placeholder="None",
                help="An element that makes up the rest to 100%, as Fe does in steel.",
            )
