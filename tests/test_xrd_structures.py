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
