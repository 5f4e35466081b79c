"""Damaged and random input gives a result or a MatsimError. MATSIM_FUZZ=50 runs 50 times more."""

import faulthandler
import io
import os
import random
import re
import sys
import zipfile

import numpy as np
import pytest

from matsim_core import MatsimError, parse_formula
from matsim_core.alloys.moments import read_sites
from matsim_core.alloys.table import interpret
from matsim_core.tables.layout import read_cells
from matsim_core.xrd.reading import read_files
from matsim_core.xrd.samples import join_sample_file
from matsim_core.xrd.structure import read_cif, reflections
from tests.test_tables import ODS, VARIANTS, workbook
from tests.test_xrd_reading import ONE, TWO

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

EFFORT = int(os.environ.get("MATSIM_FUZZ", "1"))
PIECES = [
    *"\n\r\t ,;|\"'#.-+()[]{}%/$_*?=019eE²₂٣−μθ\0\ufeff",
    *"Fe Co bal. wt% at.% nan inf 1e308 1e999 1e-320 -1 0.0 1,234 1.234 n/a Total K °C q d".split(),
    *["\n\n", "9" * 30, "9" * 400, "element1", "amount1", "2theta", "loop_", "Wavelength: 1.5"],
]
FORMULAS = [
    "(Sm0.8Zr0.2)(Fe0.75Co0.25)11.5Ti0.5",
    "Ti-6 wt% Al-4 wt% V",
    "α-Fe$_{2}$O₃ (bcc)",
    "La2/3Ca1/3MnO3·5H2O",
    "[(Fe50Co50)80B20]96Nb4 at.%",
]
TABLES = [
    *VARIANTS.values(),
    "Fe (wt.%),Co,Ni,y\nbal.,25,1,9\n50,50,,8\n20,70,10,7\n",
    "Fe,Co,V,Tc\n75,25,0,900\n50,45,5,950\n20,70,10,800\n",
    "element1,amount1,element2,amount2,Tc\nFe,3,Co,1,900\nFe,1,Ni,1,950\n",
]
BOOK = workbook("A2:A3", a=[["Alloy", "y"], ["FeCo", 1.5], [None, 2], ["FeNi", 3]], b=[["x"]])
PATTERNS = [*ONE.values(), *(text for text, _ in TWO.values())]
SAMPLES = "File,x,T (K),Phase\nb.xy,0.25,300,cubic\na.xy,0.5,77,\nc.xy,1,4.2,mixed\n"
SITES = (
    "Compound,Site,Element,Occupancy,Moment,Lattice constant,Tc (K)\n"
    "X,A,Co,1,1.0,5.6,900\n,B,Mn,0.5,-3,,\n,B,Si,0.5,,,\nY,A,Fe,1,2.2,5.7,1000\n"
)
CIF = (
    "data_a\n_cell_length_a 2.9\n_cell_length_b 2.9\n_cell_length_c 2.9\n_cell_angle_alpha 90\n"
    "_cell_angle_beta 90\n_cell_angle_gamma 90\n_symmetry_space_group_name_H-M 'P m -3 m'\n"
    "loop_\n_atom_site_label\n_atom_site_fract_x\n_atom_site_fract_y\n_atom_site_fract_z\n"
    "_atom_site_occupancy\nFe1 0 0 0 1\nAl1 0.5 0.5 0.5 1\n"
)


def encoded(text):
    return text.encode() if isinstance(text, str) else text


def packed(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def mutated(content, rng):
    if content.startswith(b"PK") and rng.random() < 0.6:  # else checksums stop nearly all of it
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        name = rng.choice([name for name in parts if not re.search("docProps|theme", name)])
        return packed(parts | {name: mutated(parts[name], rng)})
    for _ in range(rng.randint(1, 4)):
        piece = rng.choice(PIECES).encode()
        start = rng.randint(0, len(content))
        end = start + rng.choice([0, 1, 1, 3, 20])
        words = list(re.finditer(rb"[\w.]+", content))
        kind = rng.randrange(12)
        if kind < 5 and words:
            word = rng.choice(words)
            start, end = word.span()
            if kind == 0:
                content, piece, end = content.replace(word[0], piece[:30]), b"", start
        elif kind < 10:
            piece = [b"", rng.randbytes(1), content[start:end] * 3, piece, piece * 40][kind % 5]
        elif kind == 10:
            piece, end = b"", len(content)
        content = content[:start] + piece + content[end:]
    return content


def formula(content):
    amounts = parse_formula(content.decode(errors="replace"))
    assert amounts and all(0 < n < np.inf for n in amounts.values())


def table(content):
    read = interpret(read_cells(content, "t.csv"))
    assert len(read.frame) == len(read.fractions) == len(read.names) > 0
    assert all(read.notes)
    assert not read.has_composition or np.allclose(read.fractions.dropna().sum(axis=1), 1)


def patterns(content, name="p.txt"):
    batch = read_files([(name, content)])
    assert all(np.isfinite([p.two_theta, p.intensity]).all() for p in batch.patterns)
    if not batch.patterns:
        raise MatsimError(batch.failures)


def archive(content):
    patterns(content, "p.zip")


def cif(content):
    structure = read_cif(content, "s.cif")
    assert structure.amounts() and structure.free_constants
    assert np.isfinite(reflections(structure, 1.54, 60).intensity).all()


def samples(content):
    assert list(join_sample_file(["a", "b", "c"], content, "s.csv")[0].index) == ["a", "b", "c"]


def sites(content):
    assert np.isfinite(read_sites(read_cells(content, "s.csv")).amplitudes()).all(axis=None)


READERS = {
    "formulas": (formula, FORMULAS, 4000),
    "tables": (table, TABLES, 150),
    "workbooks": (table, [BOOK, ODS], 200),
    "patterns": (patterns, PATTERNS, 1500),
    "zips": (archive, [packed({"a.xy": ONE["plain"], "é/b.csv": ONE["commas"]})], 500),
    "CIFs": (cif, [CIF], 1500),
    "sample tables": (samples, [SAMPLES], 100),
    "site tables": (sites, [SITES], 100),
}


@pytest.fixture
def watchdog():
    """Ends the run with a traceback if a reader hangs, even in compiled code."""
    faulthandler.dump_traceback_later(120 * EFFORT, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.mark.parametrize("name", READERS)
def test_only_refusals_come_out(name, watchdog):
    reader, valid, count = READERS[name]
    faults, accepted = {}, 0
    for seed in range(count * EFFORT):
        rng = random.Random(seed)
        if seed % 5:
            content = mutated(encoded(rng.choice(valid)), rng)
        else:
            content = "".join(rng.choices(PIECES, k=rng.randint(0, 40))).encode()
        try:
            reader(content)
            accepted += 1
        except MatsimError:
            pass
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in a Rust library is no Exception
            faults.setdefault(repr(error)[:60], f"seed {seed}: {error!r:.150} {content[:200]!r}")
    assert not faults, "\n".join(faults.values())
    assert accepted > count * EFFORT / 100, "the mutations never get past the first check"
