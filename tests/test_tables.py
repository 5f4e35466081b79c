import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matsim_core import MatsimError, read_table
from matsim_core.alloys.table import interpret
from matsim_core.common.limits import MAX_COLUMNS, MAX_ROWS
from matsim_core.tables import files
from matsim_core.tables.export import to_csv
from matsim_core.tables.layout import read_cells

# The values in these tables are made up.
CLEAN = "Formula,T (°C),Ms\nFe₂Ni,585.5,1.25\nCo3Pt,1193,0.6\nNiMn,-20,2.125\nFeAl,7,1\n"
EXPECTED = pd.DataFrame(
    {
        "Formula": ["Fe₂Ni", "Co3Pt", "NiMn", "FeAl"],
        "T (°C)": [585.5, 1193, -20, 7],
        "Ms": [1.25, 0.6, 2.125, 1],
    }
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)
VARIANTS = {
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", " | "),
    "aligned": CLEAN.replace(",", "    "),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1193", "1.193"),
    "thousands commas": CLEAN.replace("1193", '"1,193"'),
    "thousands spaces": EUROPEAN.replace("1193", "1\u202f193"),
    "sep line": "sep=;\n" + EUROPEAN,
    "title": "My alloys, 2021\nOperator:,lab 3\n\n" + CLEAN,
    "comments": "# made up\n" + CLEAN + "# end\n",
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "padding": CLEAN.replace(",", " , "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "CR": CLEAN.replace("\n", "\r"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "minus sign": CLEAN.replace("-", "−"),
    "exponent": CLEAN.replace("1193", "1.193E+03"),
    "units row": "Formula,T,Ms\n,°C,-\n" + BODY,
    "units in cells": CLEAN.replace("585.5", "585.5 °C").replace("1193", "1466.15 K"),
    "repeated header": CLEAN.replace("NiMn", HEADER + "\nNiMn"),
    "total": CLEAN + "Total,1765.5,4.975\n",
    "footnote": CLEAN + "\nAll values are invented\n",
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, name):
    pd.testing.assert_frame_equal(read(VARIANTS[name]).frame, EXPECTED)


def test_windows_text(read):
    table = read(CLEAN.replace("₂", "2").encode("cp1252"), "TABLE.CSV")
    assert table.values.units == {"T (°C)": "°C"}


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("57-65 K", 61),
        ("57 to 65", 61),
        ("-20 – -10", -15),
        ("~25 K", 25),
        ("25 ± 2", 25),
        ("16.82(7)", 16.82),
        ("1.5×10^3", 1500),
        ("1.5×10⁻²", 0.015),
        ("100 °C", 373.15),
        ("n/a", np.nan),
        ("<5 K", np.nan),
        ("19 K, 41 K", np.nan),
        ("3 T", np.nan),
        ("1040-50", np.nan),
        ("1e999", np.nan),
    ],
)
def test_written_values(read, cell, value):
    table = read(f'Formula,Tc (K)\nFe,1\nCo,2\nNi,"{cell}"\n')
    assert table.frame["Tc (K)"][2] == pytest.approx(value, nan_ok=True)
    assert bool(table.notes) == (cell not in ("n/a", "1.5×10^3", "1.5×10⁻²"))


def test_field_units_and_a_list_that_looks_like_thousands(read):
    assert read("x,Hc (Oe)\n1,5\n2,1 kA/m\n").frame["Hc (Oe)"][1] == pytest.approx(4 * np.pi)
    table = read("x,Tc\n" + "1,1043.5\n" * 12 + '2,"486,498"\n')
    assert "two values" in table.values.problems["Tc"][12]


def test_structure_names_are_not_ranges(read):
    assert read("Type,y\n2-17,1\n1-5,2\n1-12,3\n").frame["Type"].tolist() == ["2-17", "1-5", "1-12"]


@pytest.mark.parametrize(("text", "mark"), [("1,043", ","), ("1.043", ".")])
def test_an_ambiguous_number_is_asked_about(read, text, mark):
    content = f"Formula;Tc\nFe;{text}\nNi;627\n"
    with pytest.raises(MatsimError, match=r"1043 or 1\.043"):
        read(content)
    assert read(content, decimal=mark).frame["Tc"][0] == 1.043
    assert read(content, decimal=".,".replace(mark, "")).frame["Tc"][0] == 1043


def test_no_header_and_repeated_names(read):
    assert read("Fe,1\nCo,2\nNi,3\n").frame.shape == (3, 2)
    assert list(read("a,a,,b\n1,2,3,4\n5,6,7,8\n").frame) == ["a", "a (2)", "Column 3", "b"]


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_workbook_sheets(read):
    rows = [["Title"], [], list(EXPECTED), *EXPECTED.values.tolist()]
    content = workbook(cover=[["About"], ["text"]], data=rows, more=[["x", "y"], [1, 2]])
    table = read(content, "book.xlsx")
    pd.testing.assert_frame_equal(table.frame, EXPECTED)
    assert table.cells.source_rows.tolist() == [4, 5, 6, 7]
    assert read(content, "book.xlsx", sheet="more").frame.values.tolist() == [[1, 2]]
    with pytest.raises(MatsimError, match=r"no sheet.*cover"):
        read(content, "book.xlsx", sheet="absent")


def test_a_merged_cell_holds_for_each_of_its_rows(read):
    content = workbook("A2:A3", data=[["Alloy", "y"], ["FeCo", 1], [None, 2], ["FeNi", 3]])
    assert read(content, "book.xlsx").frame["Alloy"].tolist() == ["FeCo", "FeCo", "FeNi"]


def test_a_stray_cell_in_a_sheets_far_corner_is_refused(read):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    book.save(file := io.BytesIO())
    with pytest.raises(MatsimError, match="limit"):
        read(file.getvalue(), "book.xlsx")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no rows of data"),
        (b"Formula,Tc\n", "no rows of data"),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "not a table"),
        (b"%PDF-1.4\n1 0 obj\n", "not a table"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"Formula,Tc\nFe,1\nCo,2,5\nNi,3,5\n", "row 3 has 3 cells"),
        (b"x y z w\n1 2 3 4\n4 6\n7 8 9\n1 1 1 1\n", "row 3 has 2 cells"),
        (b'Formula,Tc\nFe,1\n"Co,2\nNi,3\n', "Row 3.*quotation mark"),
        pytest.param(b"x,y\n" + b"1,2\n" * (MAX_ROWS + 1), "500,000 rows", id="rows"),
        pytest.param((b"1," * MAX_COLUMNS + b"1\n") * 3, "2,000 columns", id="columns"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, content, cause):
    with pytest.raises(MatsimError, match=cause) as error:
        read(content)
    assert "table.csv" in str(error.value)


def test_size_limits(read, monkeypatch):
    monkeypatch.setattr("matsim_core.common.archive.MAX_UNPACKED_MB", 1)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", b" " * 2**21)
    with pytest.raises(MatsimError, match="unpacks to more"):
        read(file.getvalue())
    monkeypatch.setattr(files, "MAX_FILE_MB", 1)
    with pytest.raises(MatsimError, match="larger than"):
        read(b" " * 2**21)


def test_a_missing_file(tmp_path):
    with pytest.raises(MatsimError, match=r"absent\.csv"):
        read_table(tmp_path / "absent.csv")


CELLS = ["", "Fe", "Co", "Tc", "FeCo", "bal.", "1", "50", "1,5", "-", "1-2 K", '"', "#", "element1"]


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=6), st.sampled_from(",;\t "))
def test_any_text_gives_a_table_or_a_refusal(rows, separator):
    content = "\n".join(separator.join(row) for row in rows).encode()
    try:
        table = interpret(read_cells(content, "fuzz.csv"))
    except MatsimError:
        return
    assert len(table.frame) == len(table.fractions) == len(table.names) > 0
    assert not table.has_composition or np.allclose(table.fractions.dropna().sum(axis=1), 1)


@given(st.lists(st.floats(-1e12, 1e12), min_size=2, max_size=8))
@settings(max_examples=40)
def test_numbers_read_back_exactly(values):
    content = "name,y\n" + "".join(f"a,{value!r}\n" for value in values)
    assert interpret(read_cells(content.encode(), "t.csv")).frame["y"].tolist() == values


def test_exported_text_cannot_run_as_a_formula():
    frame = pd.DataFrame({"=a": ["=cmd()", "Fe"], "y": [-1.5, 2]})
    assert to_csv(frame).decode("utf-8-sig").split() == ["'=a,y", "'=cmd(),-1.5", "Fe,2.0"]


def test_labels_that_look_the_same_are_equal(read):
    labels = ["as trempé", "as\u00a0trempé", "as trempe\u0301", "\uff41\uff53 trempé"]
    rows = [["Route", "y"], *([label, 1] for label in labels)]
    for content in (workbook(a=rows), "".join(f"{a},{b}\n" for a, b in rows)):
        assert read(content).frame["Route"].tolist() == ["as trempé"] * 4


def test_dates_with_points_stay_text(read):
    table = read("Date;y\n14.03.2024;1,5\n2.4.24;2\n")
    assert table.frame.values.tolist() == [["14.03.2024", 1.5], ["2.4.24", 2]]


def open_document(rows):
    """An .ods file of these rows, given as XML."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        table = f'<table:table table:name="a">{rows}</table:table>'
        archive.writestr(
            "content.xml", f"<office:document-content>{table}</office:document-content>"
        )
    return file.getvalue()


def ods_row(*cells):
    kinds = ('"string" office:string-value', '"float" office:value')
    tags = (
        f'<table:table-cell office:value-type={kinds[not isinstance(cell, str)]}="{cell}"/>'
        for cell in cells
    )
    return f"<table:table-row>{''.join(tags)}</table:table-row>"


# LibreOffice fills a formatted sheet to its far corner with empty cells.
ODS = open_document(
    "".join(ods_row(*row) for row in [list(EXPECTED), *EXPECTED.values.tolist()])
    + '<table:table-row table:number-rows-repeated="1048571">'
    '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
)


@pytest.mark.parametrize("name", ["book.ods", "book.xls"])
def test_an_open_document_workbook(read, name):
    pd.testing.assert_frame_equal(read(ODS, name).frame, EXPECTED)
