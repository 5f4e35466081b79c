"""What a user has said about a table, in words."""

from typing import Any

from matsim_core.common.errors import quoted
from matsim_core.common.words import listed, shortened
from matsim_core.tables.reading import SEPARATORS, Column, TableReading

ROLES = {
    "amount": "Amount of an element",
    "formula": "Formula",
    "element": "Name of an element",
    "label": "Label",
    "condition": "Condition",
    "property": "Property",
    "ignored": "Ignored",
}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "mac_roman": "Old Mac",
}
DECIMALS = {".": "Point", ",": "Comma"}


def statements(said: TableReading) -> list[tuple[str, dict[str, Any]]]:
    """Each statement, and the options that take it back."""
    found = [
        (_field(name, value), {name: None})
        for name, value in said.stated.items()
        if name != "columns"
    ]
    columns: list[tuple[str, dict[str, Any]]] = [
        (f"{quoted(name, 30)}: {column_text(column)}", {"columns": {name: None}})
        for name, column in (said.columns or {}).items()
    ]
    return found + columns


def _field(name: str, value: Any) -> str:
    items = listed(shortened([str(item) for item in value], 5)) if isinstance(value, tuple) else ""
    rows = f"{'rows' if ' and ' in items else 'row'} {items}"
    match name:
        case "separator" | "decimal":
            marks = SEPARATORS if name == "separator" else DECIMALS
            return f"{name} {marks[value].lower()}"
        case "transposed":
            return f"each sample is a {'column' if value else 'row'}"
        case "header":
            return f"header in {rows}" if value else "no header"
        case "keep" | "skip":
            return f"{name} {rows}"
        case "composition":
            return f"composition in {items}" if value else "no composition"
        case "basis":
            return f"amounts in {value}.%"
        case "balance":
            return f"{value} is the balance" if value else "amounts are ratios"
        case "brackets":
            return "brackets are shares" if value == "share" else "brackets multiply"
        case "zeros":
            return f"{items} means none"
    return f"{name} {value}"


def column_text(column: Column) -> str:
    parts = [
        f"amount of {column.element}"
        if column.element
        else column.role and ROLES[column.role].lower(),
        column.type,
        "no unit" if column.unit == "" else column.unit,
        column.basis and f"by {'weight' if column.basis == 'wt' else 'atoms'}",
        {True: "thousands are grouped", False: "no thousands marks", None: None}[column.thousands],
        column.extremes and f"{column.extremes} extreme values",
    ]
    return ", ".join(filter(None, parts))
