"""Input past each documented limit is refused, with a remedy, in bounded time and memory."""

import os
import re
import subprocess
import sys
import zipfile

import pytest

from matsim_core import read_patterns
from matsim_core.common import limits
from tests.conftest import ROOT
from tests.test_tables import CLEAN, EXPECTED, ods_row, open_document, workbook
from tests.test_xrd_reading import X, Y, lines, zipped

MEMORY = 3 * 2**30
CPU_SECONDS = 15
# One process imports MatSim, then reads each file in a fork that has its own caps.
CAPPED = f"""
import os, resource, sys
from pathlib import Path
from matsim_core import MatsimError, parse_formula, read_patterns, read_table

readers = dict(table=read_table, scan=read_patterns, formula=lambda p: parse_formula(p.read_text()))
for line in sys.stdin:
    path = Path(line.strip())
    if os.fork() == 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, ({MEMORY}, {MEMORY}))
        resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS}, {CPU_SECONDS}))
        try:
            readers[path.stem](path)
        except MatsimError as error:
            print(error, end="", flush=True)
        except BaseException as error:
            print(type(error), end="", flush=True)
        os._exit(0)
    print(" Status", os.wait()[1], flush=True)
"""


@pytest.fixture(scope="module")
def refusal():
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on memory")
    with subprocess.Popen(
        [sys.executable, "-c", CAPPED],
        cwd=ROOT,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:

        def read(path):
            print(path, file=process.stdin, flush=True)
            return process.stdout.readline()

        yield read


def text(make):
    return lambda path: path.write_text(make())


def too_large(path):
    with open(path, "wb") as file:
        file.truncate(limits.MAX_FILE_MB * 2**20 + 1)


def repeated(piece, count, files=1):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for number in range(files):
                with archive.open(f"{number}.xy", "w") as part:
                    for _ in range(count):
                        part.write(piece)

    return write


def stray_cell(row, column):
    rows = [["x", "y"], [1, 2], *[[]] * (row - 3), [*[None] * (column - 1), 3]]
    return lambda path: path.write_bytes(workbook(a=rows))


def stray_cell_in_ods(row, column):
    gap = f'<table:table-cell table:number-columns-repeated="{column - 1}"/>'
    rows = (
        ods_row(1)
        + f'<table:table-row table:number-rows-repeated="{row - 2}">{gap}</table:table-row>'
        + ods_row(1).replace(">", ">" + gap, 1)
    )
    return lambda path: path.write_bytes(open_document(rows))


def grid(rows, columns):
    return text(lambda: ("1," * (columns - 1) + "1\n") * (rows + 1))


def scan(points):
    return "".join(f"{10 + k / points:.7f} {k % 7}\n" for k in range(points))


def scans_in_rows(patterns, points):
    angles = ",".join(f"{10 + k / 100:.2f}" for k in range(points))
    return text(lambda: angles + "\n" + ("1,2," * (points // 2 - 1) + "1,2\n") * patterns)


MEGABYTE = b" " * 2**20
FILE = f"{limits.MAX_FILE_MB} MB. Remove"
UNPACKED = f"{limits.MAX_UNPACKED_MB} MB. Make a smaller"
ROWS = f"{limits.MAX_ROWS:,} rows. Remove"
COLUMNS = f"{limits.MAX_COLUMNS:,} columns. Remove"
CELLS = f"{limits.MAX_CELLS:,} cells. Remove"
PATTERNS = (
    f"{limits.MAX_PATTERNS:,} patterns, with {limits.MAX_PATTERN_CELLS:,} points in all. Load"
)
POINTS = f"{limits.MIN_POINTS} to {limits.MAX_POINTS:,}. Export"
DEPTH = limits.MAX_FORMULA_NESTING + 1
CASES = {
    "table size": ("table.csv", too_large, FILE),
    "pattern size": ("scan.xy", too_large, FILE),
    "size in a zip": ("scan.zip", repeated(MEGABYTE, limits.MAX_FILE_MB + 1), FILE),
    "unpacked workbook": ("table.xlsx", repeated(MEGABYTE, limits.MAX_UNPACKED_MB + 1), UNPACKED),
    "unpacked zip": (
        "scan.zip",
        repeated(MEGABYTE, limits.MAX_UNPACKED_MB // 10 + 1, 10),
        UNPACKED,
    ),
    "rows": ("table.csv", grid(limits.MAX_ROWS + 1, 2), ROWS),
    "far too many rows": ("table.csv", grid(20_000_000, 2), ROWS),
    "columns": ("table.csv", grid(2, limits.MAX_COLUMNS + 1), COLUMNS),
    "cells": ("table.csv", grid(limits.MAX_CELLS // 1000 + 1, 1000), CELLS),
    "workbook rows": ("table.xlsx", stray_cell(limits.MAX_ROWS + 2, 2), ROWS),
    "workbook columns": ("table.xlsx", stray_cell(3, limits.MAX_COLUMNS + 1), COLUMNS),
    "workbook cells": ("table.xlsx", stray_cell(100_000, limits.MAX_COLUMNS), CELLS),
    "OpenDocument cells": ("table.ods", stray_cell_in_ods(99_000, 1000), CELLS),
    "patterns in a table": ("scan.csv", scans_in_rows(limits.MAX_PATTERNS + 1, 20), PATTERNS),
    "patterns in a zip": (
        "scan.zip",
        repeated(scan(10).encode(), 1, limits.MAX_PATTERNS + 1),
        PATTERNS,
    ),
    "points in all": (
        "scan.csv",
        scans_in_rows(limits.MAX_PATTERN_CELLS // 10_000 + 1, 10_000),
        f"{limits.MAX_PATTERN_CELLS:,} points in all. Load",
    ),
    "few points": ("scan.xy", text(lambda: scan(limits.MIN_POINTS - 1)), POINTS),
    "points": ("scan.xy", text(lambda: scan(limits.MAX_POINTS + 1)), POINTS),
    "far too many points": ("scan.xy", text(lambda: scan(400_000) + "11 1\n" * 10**7), POINTS),
    "formula length": (
        "formula.txt",
        text(lambda: "B" * (limits.MAX_FORMULA_LENGTH + 1)),
        f"({limits.MAX_FORMULA_LENGTH} characters). Keep only",
    ),
    "formula nesting": (
        "formula.txt",
        text(lambda: "(" * DEPTH + "Fe" + ")" * DEPTH),
        f"{limits.MAX_FORMULA_NESTING} deep. Multiply",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_input_past_a_limit_is_refused(case, refusal, tmp_path):
    name, write, message = CASES[case]
    write(path := tmp_path / name)
    answer = refusal(path)
    path.unlink()
    assert message in answer


def test_appended_scans_may_be_longer_than_one_scan(tmp_path, monkeypatch):
    monkeypatch.setattr("matsim_core.tables.blocks.MAX_POINTS", len(X))
    (path := tmp_path / "s.xy").write_text(lines(X, Y) * 3)
    assert len(read_patterns(path)) == 3


def test_the_documented_limits_are_those_in_the_code():
    section = (ROOT / "docs/input.md").read_text(encoding="utf-8").split("## Limits")[1]
    documented = {
        what: [
            int(digits.replace(",", "")) * (10**6 if million else 1)
            for digits, million in re.findall(r"(\d[\d,]*)( million)?(?! on the page|\d)", cell)
        ]
        for what, cell in re.findall(r"(?m)^\| (.+) \| (.*\d.*) \|$", section)
    }
    assert documented == {
        "File": [limits.MAX_FILE_MB, limits.MAX_UNPACKED_MB],
        "Project": [limits.MAX_FILE_MB, limits.MAX_PROJECT_UNPACKED_MB],
        "Table": [limits.MAX_ROWS, limits.MAX_COLUMNS, limits.MAX_CELLS],
        "Formula": [limits.MAX_FORMULA_LENGTH, limits.MAX_FORMULA_NESTING],
        "Categories in a condition": [limits.MAX_CATEGORIES],
        "Rows in eRSM and What-if": [limits.MAX_SIMILARITY_ROWS],
        "Subset search": [
            limits.MAX_SEARCH_ROWS,
            limits.MAX_SEARCH_DESCRIPTORS,
            limits.MAX_EXHAUSTIVE_DESCRIPTORS,
        ],
        "Candidates to screen": [limits.MAX_CANDIDATES],
        "Draws": [limits.MAX_DRAWS],
        "Patterns": [
            limits.MAX_PATTERNS,
            limits.MIN_POINTS,
            limits.MAX_POINTS,
            limits.MAX_PATTERN_CELLS,
        ],
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [("T.CSV", CLEAN), ("T.XLSX", workbook(a=[list(EXPECTED), *EXPECTED.values.tolist()]))],
    ids=["CSV", "XLSX"],
)
def test_tables_with_endings_in_capitals(read, name, content):
    assert read(content, name).frame.equals(EXPECTED)


@pytest.mark.parametrize("ending", ["XY", "CSV", "XLSX", "ZIP"])
def test_patterns_with_endings_in_capitals(tmp_path, ending):
    content = {
        "XY": lines(X, Y).encode(),
        "CSV": lines(X, Y, separator=",").encode(),
        "XLSX": workbook(a=list(zip(X, Y, strict=True))),
        "ZIP": zipped(**{"S.XY": lines(X, Y), "README.MD": "text", "A.CIF": "data_a"}),
    }
    (path := tmp_path / f"S.{ending}").write_bytes(content[ending])
    [pattern] = read_patterns(path)
    assert (pattern.name, pattern.intensity.tolist()) == ("S", Y.tolist())
