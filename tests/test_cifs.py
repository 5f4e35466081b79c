"""CIFs as databases, calculations and people write them. The structures here are made up."""

import gemmi
import numpy as np
import pytest

from benchmarks.xrd_cases import lab_pattern
from matsim_core import MatsimError, read_structures
from matsim_core.xrd.lattice import fit_lattice
from matsim_core.xrd.simulation import Instrument, simulate
from matsim_core.xrd.structure import Site, Structure, read_cif
from tests.test_xrd_structures import CIF, cubic

FCC = ["0 0 0", "0 .5 .5", ".5 0 .5", ".5 .5 0"]
LAB6 = Structure(
    "LaB6",
    (4.157, 4.157, 4.157, 90, 90, 90),
    "P m -3 m",
    (Site("La", (0, 0, 0)), Site("B", (0.2, 0.5, 0.5))),
)
BORON = [f"{x} .5 .5" for x in (0.2, 0.8)] + [f".5 {x} .5" for x in (0.2, 0.8)]
BORON += [f".5 .5 {x}" for x in (0.2, 0.8)]


def read(text, **options):
    return read_cif(text.encode(), "s.cif", **options)


def atoms(element, positions, occupancy=1):
    return "".join(f"{element}{k} {element} {at} {occupancy}\n" for k, at in enumerate(positions))


def with_line(text, line):
    return text.replace("_cell_length_a", f"{line}\n_cell_length_a", 1)


@pytest.mark.parametrize(
    ("listed", "amounts"),
    [
        (atoms("Cu", FCC), {"Cu": 4}),
        (atoms("Cu", ["0 0 0", "0 0 0", "1 1 1", "-.5 .5 0"]), {"Cu": 4}),
        (atoms("O", FCC[:1]) + atoms("K", [".25 .25 .25", ".75 .75 .75"]), {"O": 4, "K": 8}),
        (atoms("Fe", FCC, 0.5) + atoms("Ni", FCC, 0.5), {"Fe": 2, "Ni": 2}),
        ("A Fe2+ 0 0 0 .5\nB Fe3+ 0 0 0 .5", {"Fe": 4}),
    ],
)
def test_symmetry_copies_count_once_and_shared_sites_in_full(listed, amounts):
    assert read(cubic("F m -3 m", listed)).amounts() == amounts


def test_overlapping_places_hold_one_atom():
    found = read(cubic("P -1", "Cu Cu 0 0 0 1\nO O .52 .5 .5 1"))
    assert found.amounts() == {"Cu": 1, "O": 1} and "taken as 0.5" in found.note


def test_a_whole_cell_under_the_wrong_group_is_refused_and_the_remedy_works():
    text = CIF.format(3.9, 3.9, 4.2, 90, 90, 90, "I 4/m m m") + atoms("Pd", FCC)
    with pytest.raises(MatsimError, match="too close"):
        read(text)
    mended = read(text.replace("I 4/m m m", "P 1"))
    assert mended.constants == pytest.approx([3.9 / 2**0.5, 4.2])


def test_atoms_are_checked_against_the_stated_formula():
    text = cubic("F m -3 m", "Ca Ca 0 0 0 1\nF F .25 .25 .25 1")
    assert read(with_line(text, "_chemical_formula_sum 'Ca F2 H'")).note == ""
    assert "Ca4 F8" in read(with_line(text, "_chemical_formula_sum 'Ca.9 Y.1 F2.1'")).note
    with pytest.raises(MatsimError, match="give Ca4 F8 in the cell, but the formula is “Ca2 F”"):
        read(with_line(text, "_chemical_formula_sum 'Ca2 F'"))


def test_a_structure_in_p1_gets_its_symmetry_and_fits_as_cubic():
    text = CIF.format(4.1571, 4.1569, 4.157, 90, 90.001, 90, "P 1")
    text += atoms("La", FCC[:1]) + atoms("B", BORON)
    found = read(text)
    assert found.space_group == "P m -3 m" and found.amounts() == {"La": 1, "B": 6}
    assert "P 1" in found.note and read(text, keep_p1=True).space_group == "P 1"
    pattern = lab_pattern(LAB6.with_constants([4.17]), np.random.default_rng(0))
    assert fit_lattice(pattern, found).structure.constants == pytest.approx([4.17], abs=3e-4)


def test_a_primitive_cell_with_a_mixed_site_becomes_the_conventional_one():
    edge = 3.6 / 2**0.5
    text = CIF.format(edge, edge, edge, 60, 60, 60, "P 1") + "A Fe .1 .1 .1 .3\nB Ni .1 .1 .1 .7"
    found = read(text)
    assert found.space_group == "F m -3 m" and found.constants == pytest.approx([3.6])
    assert found.amounts() == {"Fe": 1.2, "Ni": 2.8}
    lab = Instrument(1.54, 30, 100, 0.2)
    as_given = simulate(read(text, keep_p1=True), lab).intensity
    assert simulate(found, lab).intensity == pytest.approx(as_given, abs=0.01)


def test_a_real_distortion_and_an_ordering_are_kept():
    pair = "A Fe 0 0 0 1\nB {} .5 .5 .5 1"
    stretched = read(CIF.format(2.86, 2.86, 2.9, 90, 90, 90, "P 1") + pair.format("Fe"))
    ordered = read(CIF.format(2.86, 2.86, 2.86, 90, 90, 90, "P 1") + pair.format("Co"))
    assert (stretched.space_group, ordered.space_group) == ("I 4/m m m", "P m -3 m")


@pytest.mark.parametrize(
    "line",
    [
        "_publ_section_title one\n_publ_section_title\n;\n_two or more words\n;",
        "_chemical_name_common α-Fe",
        "_chemical_name_common α iron, as cast # Müller's",
        "_publ_section_title",
        "_cell_length_b 6",
    ],
)
def test_broken_syntax_that_changes_no_number_is_read(line):
    plain = cubic("I m -3 m", "Fe Fe 0 0 0 1")
    assert read(with_line(plain, line).replace("made_up", "α-Fe")) == read(plain)


def test_two_different_cells_are_refused():
    with pytest.raises(MatsimError, match=r"_cell_length_b. twice"):
        read(with_line(cubic("I m -3 m", "Fe Fe 0 0 0 1"), "_cell_length_b 7"))


def test_a_folder_is_read_and_its_bad_files_are_named(tmp_path):
    (tmp_path / "copper.CIF").write_text(cubic("F m -3 m", "Cu Cu 0 0 0 1"))
    (tmp_path / "bad.cif").write_text("hello")
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.warns(UserWarning, match=r"bad\.cif") as warned:
        assert [found.name for found in read_structures(tmp_path)] == ["copper"]
    assert len(warned) == 1
    with pytest.raises(MatsimError, match=r"bad\.cif"):
        read_structures(tmp_path / "bad.cif")


def test_a_real_collection_has_its_stated_densities(data):
    with pytest.warns(UserWarning) as warned:
        found = {one.name: one for one in read_structures(data / "xrd/crystals")}
    assert (len(found), len(warned)) == (300, 7)
    assert found["CuSO4"].amounts() == {"Cu": 4, "S": 4, "O": 16}
    checked = 0
    for path in (data / "xrd/crystals").rglob("*.cif"):
        stated = gemmi.cif.read(str(path))[0].find_value("_exptl_crystal_density_diffrn")
        if stated and (one := found.get(path.stem)):
            mass = sum(gemmi.Element(element).weight * n for element, n in one.amounts().items())
            # Some files count hydrogen that they do not place.
            assert 1.66054 * mass / one.volume == pytest.approx(gemmi.cif.as_number(stated), 0.03)
            checked += 1
    assert checked > 200
