"""Simulation, lattice constants and the composition calibration."""

import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.xrd_cases import CRYSTALS, lab_pattern, left_out_error, pymatgen_gap, spoiled
from matsim_core import CompositionCalibration, MatsimError
from matsim_core.common.records import from_record, to_record
from matsim_core.examples.patterns import PATTERN_EXAMPLES, SYNCHROTRON, one_twelve
from matsim_core.xrd.calibration import Calibration, pattern_peaks
from matsim_core.xrd.lattice import fit_lattice
from matsim_core.xrd.simulation import simulate, substitution_series
from matsim_core.xrd.structure import read_cif, reflections

CIF = """data_made_up
_cell_length_a {}
_cell_length_b {}
_cell_length_c {}
_cell_angle_alpha {}
_cell_angle_beta {}
_cell_angle_gamma {}
_symmetry_space_group_name_H-M '{}'
loop_
_atom_site_label
_atom_site_type_symbol
_atom_site_fract_x
_atom_site_fract_y
_atom_site_fract_z
_atom_site_occupancy
"""


def cif_text(structure):
    atoms = (
        f"{s.element}{i} {s.element} {' '.join(map(str, s.position))} 1\n"
        for i, s in enumerate(structure.sites)
    )
    return CIF.format(*structure.cell, structure.space_group) + "".join(atoms)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", CRYSTALS)
def test_lines_agree_with_pymatgen(name, tmp_path):
    (tmp_path / "s.cif").write_text(cif_text(CRYSTALS[name]))
    assert pymatgen_gap(tmp_path / "s.cif") < 2.5


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_real_cifs_agree_with_pymatgen(data):
    gaps = [pymatgen_gap(path) for path in (data / "xrd/cif").glob("*.cif")]
    assert len(gaps) == 7 and max(gaps) < 2


def test_the_one_twelve_model():
    alloy = one_twelve(0, 1)
    assert alloy.amounts() == {"Sm": 2, "Zr": 0, "Fe": 22, "Ti": 2}
    pattern = simulate(alloy, SYNCHROTRON)
    assert pattern.two_theta[pattern.intensity.argmax()] == pytest.approx(13.385, abs=0.006)
    assert "simulated" in pattern.name


def test_a_series_follows_vegards_law_and_thermal_motion_weakens_high_angles():
    ends = np.array([[3.0, 5.0], [3.2, 5.1]])
    middle = substitution_series(CRYSTALS["hexagonal"], 0, "Mg", np.array([0, 0.1, 0.4]), ends)[1]
    assert middle.cell == pytest.approx((3.05, 3.05, 5.025, 90, 90, 120))
    assert middle.amounts() == {"Zn": 1.8, "Mg": 0.2, "O": 2}
    warm = replace(middle, sites=tuple(replace(site, u_iso=0.02) for site in middle.sites))
    still, moving = (
        reflections(warm, 1.54, 90, thermal).intensity[-1] for thermal in (False, True)
    )
    assert moving < 0.7 * still


@pytest.mark.parametrize(
    "text",
    [
        "not a CIF",
        "data_x\n_cell_length_a 3\n",
        CIF.format(3, 3, 3, 90, 90, 90, "P 1") + "Q1 Qq 0 0 0 1\n",
    ],
)
def test_a_bad_cif_is_named(text):
    with pytest.raises(MatsimError, match=r"bad\.cif"):
        read_cif(text.encode(), "bad.cif")


def cubic(group, atoms):
    return CIF.format(6, 6, 6, 90, 90, 90, group) + atoms


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (cubic("F d -3 m", "Si Si 0 0 0 1"), "two origins"),
        (CIF.format(4, 5, 6, 90, 90, 100, "P 21/m") + "Bi Bi .1 .2 .25 1", "symmetry of P 1 21/m"),
        (cubic("P 1", "Cu Cu 1 2 3 1").replace("fract", "Cartn"), "fractional"),
        (cubic("P 1", "Cu Cu 0 0 0 0"), "no unit cell with atoms"),
        (cubic("P 1", "Cu Cu 0 0 0 -1"), "unclear"),
        (cubic("?", "Cu Cu 0 0 0 1\nloop_ _symmetry_equiv_pos_as_xyz x,y,z -x,-y"), "not a valid"),
        (cubic("P 1", "Es Es 0 0 0 1"), "Es has no"),
    ],
)
def test_what_gemmi_would_misread_is_refused(text, cause):
    with pytest.raises(MatsimError, match=cause):
        reflections(read_cif(text.encode(), "s.cif"), 1.54, 60)


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        (cubic("F d -3 m :1", "Si Si 0 0 0 1"), {"Si": 8}),
        (cubic("F d -3 m :2", "Si Si .125 .125 .125 1"), {"Si": 8}),
        (cubic("P 1", "A Fe3+ 0 0 0 ?\nB OH .5 0 0 1\nC Wat 0 .5 0 1"), {"Fe": 1, "O": 2}),
        (cubic("P 1", "_atom_site_calc_flag\nA Cu 0 0 0 1 d\nB H -1 -1 -1 1 dum"), {"Cu": 1}),
        (CIF.format(3, 3, 5, 90, 90, 120, "P 63/m m c") + "Mg Mg .33 .67 .25 1", {"Mg": 2}),
    ],
)
def test_the_atoms_in_the_cell(text, amounts):
    assert read_cif(text.encode(), "s.cif").amounts() == amounts


def test_a_split_site_keeps_all_its_atoms():
    half = "Cu Cu 0 0 0 1\nO1 O .52 .5 .5 .5\n"
    split = read_cif(cubic("P -1", half).encode(), "s.cif")
    listed = read_cif(cubic("P 1", half + "O2 O .48 .5 .5 .5").encode(), "s.cif", keep_p1=True)
    assert split.amounts() == {"Cu": 1, "O": 1}
    one, other = (np.sort(reflections(own, 1.54, 40).intensity) for own in (split, listed))
    assert one == pytest.approx(other)


def test_anisotropic_displacements_given_as_b():
    names = " ".join(f"_atom_site_aniso_{name}" for name in ("label", "B_11", "B_22", "B_33"))
    text = cubic("P 1", f"Cu Cu 0 0 0 1\nloop_ {names} Cu 0.5(1) 1 1.5")
    assert read_cif(text.encode(), "s.cif").sites[0].u_iso == pytest.approx(1 / (8 * np.pi**2))


@pytest.mark.parametrize("doublet", [False, True])
@pytest.mark.parametrize("name", CRYSTALS)
def test_lattice_constants_and_zero_shift_are_recovered(name, doublet):
    rng, start = np.random.default_rng(len(name) + doublet), CRYSTALS[name]
    true = start.with_constants(
        start.constants * rng.uniform(0.99, 1.01, len(start.constants)) * 1.02
    )
    found = fit_lattice(lab_pattern(true, rng, 0.12, doublet), start)
    assert found.structure.constants == pytest.approx(true.constants, rel=2e-4)
    assert found.zero == pytest.approx(0.12, abs=0.01) and found.explained > 0.95


def test_the_wrong_structure_fits_poorly():
    pattern = lab_pattern(CRYSTALS["hexagonal"], np.random.default_rng(0))
    assert fit_lattice(pattern, CRYSTALS["cubic"]).explained < 0.7
    with pytest.raises(MatsimError, match="no wavelength"):
        fit_lattice(replace(pattern, wavelength=None), CRYSTALS["hexagonal"])


def solid_solution(growth, shares, seed=0):
    rng, start = np.random.default_rng(seed), CRYSTALS["tetragonal"]
    cells = (start.with_constants(start.constants * (1 + x * np.array(growth))) for x in shares)
    return [
        replace(lab_pattern(cell, rng, rng.uniform(-0.1, 0.1), True, 4), wavelength=None)
        for cell in cells
    ]


@pytest.mark.parametrize("growth", [(0.02, 0.02), (-0.03, -0.01), (0.01, -0.008), (0.003, 0.003)])
def test_composition_through_impurities_texture_and_zero_shifts(growth):
    shares = np.array([0, 0.25, 0.5, 0.75, 1, 0.35, 0.9])
    patterns = list(spoiled(solid_solution(growth, shares), seed=1))
    model = CompositionCalibration().fit(patterns[:5], 40 * shares[:5])
    values, errors = model.predict(patterns[5:], return_std=True)
    assert values == pytest.approx(40 * shares[5:], abs=1.2)
    assert (np.abs(values - 40 * shares[5:]) < 4 * errors).all() and errors.max() < 2


def test_two_standards_another_phase_and_a_round_trip():
    patterns = solid_solution((0.02, 0.02), [0, 1, 0.3])
    model = CompositionCalibration().fit(patterns[:2], [0, 1])
    assert model.predict(patterns[2:]) == pytest.approx([0.3], abs=0.02)
    record, arrays = to_record(model.calibration_)
    restored = from_record(Calibration, json.loads(json.dumps(record)), arrays)
    assert restored.estimate(pattern_peaks(patterns[2], None))[0] == model.predict(patterns[2:])[0]
    with pytest.raises(MatsimError, match="“MgO” does not show"):
        model.predict([lab_pattern(CRYSTALS["cubic"], np.random.default_rng(0))])
    with pytest.raises(MatsimError, match="two different"):
        CompositionCalibration().fit(patterns, [1, 1, 1])


def test_shuffled_compositions_cannot_be_predicted():
    shares = np.linspace(0, 1, 8)
    patterns, shuffled = solid_solution((0.02, 0.02), shares), shares[[3, 7, 0, 5, 2, 6, 1, 4]]
    try:
        assert left_out_error(patterns, shuffled) > 0.25
    except MatsimError as refusal:
        assert "No line moves steadily" in str(refusal)


def test_the_perovskite_series(data):
    patterns, samples = PATTERN_EXAMPLES["perovskites"].load()
    x = samples.iloc[:, 0].to_numpy()
    assert sorted(x) == pytest.approx(np.arange(1, 11) / 10)
    assert left_out_error(patterns, x) <= 0.02
    assert max(left_out_error(spoiled(patterns, seed), x) for seed in range(3)) <= 0.04
