"""Published data, which is not part of the project. These tests need MATSIM_DATA."""

import csv
import hashlib
import re
from dataclasses import dataclass
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import numpy as np
import openpyxl
import pandas as pd
import pooch
import pytest

from matsim_core import ERSM, MatsimError, read_table
from matsim_core.alloys.dataset import prepare
from matsim_core.alloys.table import examine
from matsim_core.examples import published
from matsim_core.examples.catalogue import load_example
from matsim_core.tables.layout import read_cells
from matsim_core.tables.reading import TableReading
from tests.lab_tables import WEIGHTS


@pytest.mark.parametrize(
    ("name", "rows", "target", "readable"),
    [
        ("hea4_physprop.csv", 73_155, "TC", 1),
        ("TC_ReCo_detail_descriptor.csv", 60, "Tc", 1),
        ("DS1-RAW.csv", 5_092, "Tc", 1),
        ("database_example_trainTL.csv", 1_000, "Tc (K)(KKR-FULL)", 1),
        ("MagneticMaterials_All.csv", 33_657, "Curie", 0.94),
        ("m-tcsum_nur_new.csv", 81, "T_C_exp_[K]", 1),
        ("MPEA_dataset.csv", 1_545, "PROPERTY: HV", 1),
        ("database_total.xlsx", 1_440, "Coercivity (A/m)", 0.999),
    ],
)
def test_real_tables_read_unedited(data, name, rows, target, readable):
    path = data / "alloys" / name
    table = read_table(path)
    assert len(table.frame) == rows
    assert table.fractions.notna().all(axis=1).mean() >= readable
    raw = pd.read_excel(path, engine="openpyxl") if name.endswith("xlsx") else pd.read_csv(path)
    expected = pd.to_numeric(raw[target], errors="coerce").dropna()
    np.testing.assert_allclose(table.frame[target][expected.index], expected, rtol=1e-12)
    assert len(prepare(table).y) > 50


@pytest.mark.parametrize("name", ["NIMS-Fatigue.csv", "low_alloy_steels.csv"])
def test_steels_without_iron_take_two_answers(data, name):
    path, said, answers = data / "alloys" / name, TableReading(), ["Fe", "Weight (wt.%)"]
    cells = read_cells(path.read_bytes(), name)
    for label in answers:
        said = said.with_answer(examine(cells, said).questions[0].answers[label])
    table = examine(cells, said)
    percent = pd.read_csv(path).rename(columns=str.strip).filter([*WEIGHTS, "P", "S"])
    percent["Fe"] = 100 - percent.sum(axis=1)
    moles = percent / [(WEIGHTS | {"P": 30.974, "S": 32.06})[element] for element in percent]
    expected = moles.div(moles.sum(axis=1), axis=0)
    assert table.questions == ()
    pd.testing.assert_frame_equal(table.fractions, expected, check_like=True, rtol=1e-3, atol=0)


@pytest.mark.parametrize("name", ["Formed_Phases.csv", "GFA.csv", "EM.csv"])
def test_tables_of_formulas_take_no_answer(data, name):
    table = read_table(data / "alloys" / name)
    assert all(question.stops == "nobody" for question in table.questions)
    assert table.fractions.notna().all(axis=1).mean() > 0.995


def plain_rows(path):
    if path.suffix == ".xlsx":
        rows = openpyxl.load_workbook(path, data_only=True).worksheets[0].values
        return [["" if cell is None else str(cell) for cell in row] for row in rows if any(row)]
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(filter(any, csv.reader(file)))


def test_every_cell_of_the_real_tables_matches_a_plain_reader(data):
    paths = sorted((data / "alloys").iterdir())
    assert len(paths) >= 8
    for path in paths:
        header, *rows = plain_rows(path)
        table = read_table(path, composition=False)
        assert table.cells.source_rows.tolist() == list(range(2, len(rows) + 2)), path.name
        for k, (name, *cells) in enumerate(zip(header, *rows, strict=True)):
            if not name and not any(cells):
                continue
            column = table.frame[" ".join(name.split()) or f"Column {k + 1}"]
            numeric = pd.api.types.is_numeric_dtype(column)
            for cell, value in zip(cells, column.tolist(), strict=True):
                place = (path.name, name, cell, value)
                if not cell.strip():
                    assert pd.isna(value), place
                elif numeric and re.fullmatch(r"-?\d+\.?\d*([eE][-+]?\d+)?", cell):
                    assert value == float(cell), place
                elif not numeric and cell.isascii():
                    assert value.split() == cell.split(), place


@pytest.mark.parametrize(
    ("key", "rows"),
    [("quaternaries", 990), ("binaries", 207), ("heuslers", 1000), ("multi-principal", 418)],
)
def test_examples(data, key, rows):
    assert len(load_example(key).y) == rows


def test_the_download_addresses_match_the_manifest(data):
    with open(data / "manifest.tsv") as file:
        manifest = {tuple(row) for row in csv.reader(file, delimiter="\t")}
    files = [f for f in vars(published).values() if isinstance(f, published.PublishedFile)]
    files += published.PEROVSKITES
    assert files and {tuple(vars(file).values()) for file in files} <= manifest


def test_the_papers_two_groups(data):
    dataset = load_example("quaternaries")
    first, second = (ERSM(random_state=seed).fit(dataset.fractions, dataset.y) for seed in (0, 1))
    magnetic, near_zero = first.groups_
    assert (dataset.fractions.iloc[magnetic][["Fe", "Co"]].sum(axis=1) > 0).mean() > 0.9
    assert min(len(magnetic), len(near_zero)) > 400
    assert np.quantile(dataset.y[near_zero], 0.95) < 30 < np.quantile(dataset.y[magnetic], 0.05)
    pairs = np.triu_indices(990, 1)
    similar = first.similarity_[pairs]
    assert np.corrcoef(similar, second.similarity_[pairs])[0, 1] >= 0.95
    assert ((similar > 0.99) | (similar < 0.01)).mean() < 0.2


def test_magnetization_splits_too(data):
    dataset = load_example("quaternaries", target="Magnetization (T)")
    magnetic, near_zero = ERSM().fit(dataset.descriptors, dataset.y).groups_
    assert np.median(dataset.y[magnetic]) > 0.5 and dataset.y[near_zero].max() < 0.1


def test_download_from_a_server_of_our_own(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_bytes(content := b"x,y\n1,2\n")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    Thread(target=server.serve_forever, daemon=True).start()

    @dataclass(frozen=True)
    class LocalFile(published.PublishedFile):
        @property
        def url(self):
            return f"http://127.0.0.1:{server.server_port}/{self.path}"

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("MATSIM_DATA", raising=False)
    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
    good = LocalFile("good.csv", "", "", "t.csv", hashlib.sha256(content).hexdigest())
    assert published.fetch(good) == content
    with pytest.raises(MatsimError, match="could not be downloaded"):
        published.fetch(LocalFile("altered.csv", "", "", "t.csv", "0" * 64))
    server.shutdown()
    server.server_close()
    assert published.fetch(good) == content  # now from the disk
    monkeypatch.setenv("MATSIM_DATA", str(tmp_path))
    with pytest.raises(MatsimError, match="not the published file"):
        published.fetch(LocalFile("t.csv", "", "", "t.csv", "0" * 64))
