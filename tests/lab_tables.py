"""Simulated tables whose right reading is known, written in random mixes of lab habits."""

import csv
import io
import random
from dataclasses import dataclass

import numpy as np
import openpyxl
import pandas as pd

# Written out here, so that the conversion has an oracle apart from MatSim's element data.
WEIGHTS = {
    "Fe": 55.845, "Cr": 51.996, "Ni": 58.693, "Mo": 95.95, "Mn": 54.938, "Si": 28.085, "C": 12.011,
    "V": 50.942, "Al": 26.982, "Mg": 24.305, "Cu": 63.546, "Zn": 65.38, "Ti": 47.867, "Co": 58.933,
    "W": 183.84, "B": 10.81, "N": 14.007, "Nb": 92.906,
}  # fmt: skip
# Each family's base, and the most of each addition, in percent.
FAMILIES = [
    ("Fe", {"C": 0.6, "Si": 1, "Mn": 2, "Cr": 18, "Ni": 10, "Mo": 3, "V": 1, "N": 0.2}),
    ("Al", {"Mg": 5, "Si": 8, "Cu": 4, "Zn": 6, "Mn": 1.5}),
    ("Ni", {"Cr": 20, "Co": 15, "Al": 6, "Ti": 4, "W": 8, "B": 0.3, "Nb": 5}),
    ("Ti", {"Al": 7, "V": 6, "Mo": 8, "Nb": 12}),
]
TARGETS = {
    "Hardness (HV)": (100, 700),
    "Tc (K)": (600, 1400),
    "UTS (MPa)": (400, 1900),
    "Elongation (%)": (3, 45),
    "Ms (T)": (1.1, 2.4),
}
# Properties whose names spell elements.
DECOYS = {"RA (%)": (20, 70), "Ra": (0.2, 3), "Tc": (300, 900), "H (kOe)": (1, 9), "Br (T)": (1, 2)}
TITLES = [["Alloys, second series, 2024"], ["Test results", "Lab book 7"], ["Operator:", "lab 3"]]


@dataclass
class LabTable:
    name: str
    content: bytes
    fractions: pd.DataFrame  # NaN in rows that must be left out
    target: str
    y: np.ndarray
    truth: dict  # the right answers, as options of read_table
    habits: set


def lab_table(seed):
    rng, habits = random.Random(seed), set()

    def habit(name, chance):
        if rng.random() < chance:
            habits.add(name)
        return name in habits

    count = rng.randint(8, 30)
    base, most = rng.choice(FAMILIES)
    additions = rng.sample(list(most), rng.randint(2, 4))
    percent = pd.DataFrame(
        {e: [round(rng.uniform(0.1, 1) * most[e], 2) for _ in range(count)] for e in additions}
    )
    basis = rng.choice(["at", "wt"])
    mark = rng.choice({"at": ["at.%", "at%"], "wt": ["wt.%", "wt%", "mass %"]}[basis])
    is_workbook = habit("workbook", 0.2)
    separator = rng.choice(",;\t")
    comma = not is_workbook and habit("decimal commas", 0.6 if separator != "," else 0.1)
    as_formulas = habit("formulas", 0.35)
    traces = not as_formulas and habit("traces", 0.15)
    if traces:
        percent.iloc[2:, -1] = 0
    percent.insert(0, base, (100 - percent.sum(axis=1)).round(2))

    columns, above, below = [], [], []  # a column: its group, its name and its cells
    if habit("label", 0.6):
        name, form = rng.choice([("Sample", "S{}"), ("No", "{}"), ("", "{}"), ("ID", "# {}")])
        columns.append(("", name, [form.format(k + 1) for k in range(count)]))
    stated = rng.choice(["title", "header", "header", "footnote"] + ["group"] * (not as_formulas))
    if habit("no basis", 0.015) and not as_formulas:
        stated = None
    suffix = f" ({mark})" if stated == "header" else ""
    atoms = percent / [WEIGHTS[e] if basis == "wt" else 1 for e in percent]
    fractions = atoms.div(atoms.sum(axis=1), axis=0)
    truth = {"basis": basis}
    if as_formulas:
        rows = percent.to_dict("records")
        if habit("dashes", 0.4):
            cells = [base + "".join(f"-{row[e]:g}{e}" for e in additions) for row in rows]
        else:
            cells = ["".join(f"{e}{n:g}" for e, n in row.items()) for row in rows]
        columns.append(("", rng.choice(["Alloy", "Composition"]) + suffix, cells))
    else:
        if habit("names", 0.25):
            names = [f"{base}{additions[0]}{n:.0f}" for n in percent[additions[0]] + 1]
            columns.append(("", "Alloy", names))
        cells = {element: list(percent[element]) for element in percent}
        if habit("balance", 0.6):
            cells[base] = [rng.choice(["bal.", "Bal", "Rest", "balance"])] * count
        if habit("no base column", 0.03):
            del cells[base]
            truth["balance"] = base
        if traces:
            word = rng.choice(["tr.", "-", "<0.01", ""])
            cells[additions[-1]] = [n or word for n in cells[additions[-1]]]
        if habit("unknown amount", 0.2):
            cells[additions[0]][row := rng.randrange(count)] = rng.choice(["?", "#REF!", "tbd"])
            fractions.iloc[row] = np.nan
        capitals = habit("capitals", 0.08)
        for k, (element, column) in enumerate(cells.items()):
            name = element.upper() if capitals else element
            if habit(f"qualifier {k}", 0.08):
                name += rng.choice([" total", " sol.", "*", " (min.)"])
            group = f"Composition ({mark})" if stated == "group" and not k else ""
            columns.append((group if stated != "group" or not k else None, name + suffix, column))
    if habit("treatment", 0.5):
        kinds = rng.choice([["1050 WQ", "1050 AC", "900 FC"], ["as-cast", "500 °C", "700 °C"]])
        columns.append(("", "Heat treatment", [kinds[k % 3] for k in range(count)]))
    target = rng.choice(list(TARGETS))
    y = np.array(
        [round(rng.uniform(*TARGETS[target]), rng.choice([1, 2, 3])) for _ in range(count)]
    )
    results = [("", target, list(y))]
    if habit("decoy", 0.4):
        name = rng.choice(list(DECOYS))
        results.append(("", name, [round(rng.uniform(*DECOYS[name]), 1) for _ in range(count)]))
        rng.shuffle(results)
    columns += results
    if habit("sparse notes", 0.3):
        columns.append(
            ("", "Note", [rng.choice([""] * 6 + ["cracked, redo"]) for _ in range(count)])
        )

    if stated == "group":
        header = [
            [group or ("" if group is None else name) for group, name, _ in columns],
            ["" if group == "" else name for group, name, _ in columns],
        ]
    else:
        header = [[name for _, name, _ in columns]]
    place = [name for _, name, _ in columns].index(target)
    body = [list(row) for row in zip(*(cells for _, _, cells in columns), strict=True)]
    if not is_workbook:
        slip = rng.randrange(count) if comma and habit("one decimal point", 0.15) else None
        for k, row in enumerate(body):
            for j, cell in enumerate(row):
                if isinstance(cell, float):
                    keep_point = not comma or (k, j) == (slip, place)
                    row[j] = f"{cell:.10g}" if keep_point else f"{cell:.10g}".replace(".", ",")
        if habit("ragged", 0.3):
            body = [row[:-1] if row[-1] == "" else row for row in body]
        if "sparse notes" not in habits and habit("long row", 0.15):
            body[rng.randrange(count)].append("remeasure")
    if habit("empty rows", 0.2):
        body.insert(rng.randrange(1, count), [])
    if len(header) == 1 and habit("repeated header", 0.08):
        body.insert(rng.randrange(3, count), header[0])
    if habit("average", 0.1):
        below.append(["Average", *[""] * (place - 1), f"{y.mean():.0f}"])
    if habit("title", 0.4):
        above += rng.sample(TITLES, rng.randint(1, 2))
    if stated == "title":
        above.append([f"Simulated alloys, compositions in {mark}"])
    elif stated == "footnote":
        below += [[], [f"All amounts are in {mark}"]]
    if above and habit("gap under the title", 0.5):
        above.append([])
    rows = above + header + body + below
    if is_workbook:
        content = _workbook(rows, habit("hidden sheet", 0.3), habit("percent format", 0.3), place)
    else:
        if habit("padded", 0.3):
            rows = [row + [""] * (len(columns) - len(row)) for row in rows]
        csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
        content = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"]))
    name = f"simulated {seed}.{'xlsx' if is_workbook else 'csv'}"
    return LabTable(name, content, fractions, target, y, truth, habits)


def _workbook(rows, hidden_sheet, percent_format, target_place):
    book = openpyxl.Workbook()
    sheet = book.active
    if hidden_sheet:
        for row in [["Formula", "y"], ["FeCo", 1], ["FeNi", 2], ["FeAl", 3]]:
            sheet.append(row)
        sheet.sheet_state, sheet = "hidden", book.create_sheet("current")
        book.active = 1
    for row in rows:
        sheet.append([cell if cell != "" else None for cell in row])
    for cell in (cell for row in sheet.iter_rows(max_col=target_place) for cell in row):
        if percent_format and isinstance(cell.value, float) and target_place and cell.column > 1:
            in_header = (sheet.cell(k, cell.column).value for k in range(1, cell.row))
            if not any(text in DECOYS for text in in_header):
                cell.value, cell.number_format = cell.value / 100, "0.00%"
    book.save(file := io.BytesIO())
    return file.getvalue()
