"""Text files as particular programs write them. All patterns here are simulated."""

import numpy as np
import pytest

from matsim_core import MatsimError
from matsim_core.figures.patterns import angle_title
from matsim_core.xrd.alignment import align
from tests.test_pattern_text import CU, CURVE, ERRORS, D, X, Y, Z, csv, peak_spacing, read
from tests.test_xrd_reading import lines

__all__ = ["read"]
Q = 2 * np.pi / D
PEAKS = np.array([28.44, 47.3, 56.12, 69.13, 76.37, 88.03, 94.95, 106.7, 114.1, 127.5, 136.9])


def prf(reflections):
    header = "Si\n 2Theta\tYobs\tYcal\tYobs-Ycal\tBackg\tPosr\t(hkl)\tK\n"
    points = lines(X, Y, CURVE, Y - CURVE - 900, 200 + 0 * X, separator="\t")
    places = np.linspace(21, 49, reflections)
    return header + points + "".join(f"{x:.3f}\t\t\t\t\t-200\t(  1  1  1)\t 0  1\n" for x in places)


def with_plot_notes():
    rows = lines(1 + 0 * X, X, Y, CURVE, separator=",").splitlines()
    notes = [",28.45,Si", ",47.3,-100", *[",,"] * (len(X) - 2)]
    header = '"used","x, 2theta (deg)","obs","calc","Si","tick-pos"'
    return "\n".join([header, *(row + note for row, note in zip(rows, notes, strict=True))])


ONE = {
    "FullProf, few reflections": prf(3),
    "FullProf, many reflections": prf(30),
    "GSAS-II's plot": with_plot_notes(),
    "Origin's theta": csv("\\g(2q),Intensity", X, Y),
    "the Symbol font's theta": csv("2q (deg),Intensity", X, Y),
    "an age in days": csv("28 d,Intensity", X, Y),
    "a letter after a number": "Si 640d NIST\n" + lines(X, Y, ERRORS, separator="\t"),
    "an unknown name with a bracket": csv("Winkel (Grad),Si (111)", X, Y),
    "the upper range first": f"# 1\n{lines(X[150:], Y[150:])}# 2\n{lines(X[:150], Y[:150])}",
    "a sample's name over the angles": csv("S1 (RT),", X, Y),
    "French": "# Longueur d'onde : 1,5406\n" + lines(X, Y),
    "normalised": csv("2theta,Intensity,Normalized intensity", X, Y, 100 * Y / Y.max()),
    "a normalised sample": csv("2theta,A,A norm", X, Y, 100 * Y / Y.max()),
    "a sigma that is an error": csv("2theta,A,sigma", X, Y, ERRORS),
    "spec's clock": csv("Two Theta,H,Epoch,Monitor,Detector", X, 0 * X, 3 * X, Z, Y),
    "SmartLab": '*MEAS_SCAN_AXIS_X "Theta/2-Theta"\n' + lines(X, Y),
}


@pytest.mark.parametrize("name", ONE)
def test_every_point_of_one_pattern_and_no_question(read, name):
    [pattern] = read(ONE[name])
    assert pattern.two_theta == pytest.approx(X)
    assert pattern.intensity == pytest.approx(Y)


@pytest.mark.parametrize(
    ("header", "q"), [("Qmag,I", Q), ("qxy (A-1),I", Q), ("q,I\nnm\\+(-1),a.u.", 10 * Q)]
)
def test_other_spellings_of_q(read, header, q):
    assert peak_spacing(read(csv(header, q, Y))[0]) == pytest.approx(D[Y.argmax()], rel=1e-4)


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ('*MEAS_SCAN_AXIS_X "Omega"', "Omega"),
        ("ScanningMode\tTheta", "Theta"),
        ("ScanType=Z-Drive", "Z-Drive"),
        ("Scan axis,X", "X"),
        ("drive axis = Theta", "Theta"),
        ("arcsinh(q.nm),I", "arcsinh"),
        ("log(1+q.nm),I", "log"),
        ("Q² (A-2),I", "Q2"),
        ("Strain (%),Intensity", "Strain"),
        ("Potential/V,Intensity", "Potential"),
        ("Incidence angle,Intensity", "Incidence"),
    ],
)
def test_another_quantity_is_not_taken_for_2theta(read, header, words):
    with pytest.raises(MatsimError, match=f"“{words}.*axis="):
        read(csv(header, X, Y))


@pytest.mark.parametrize("header", ["alpha,sigma", "WT,mutant", "raw,cal", "delta,BG"])
def test_a_sample_named_like_a_role_is_not_dropped_without_a_question(read, header):
    with pytest.raises(MatsimError, match="intensity_columns="):
        read(csv(f"2theta,{header}", X, Y, Z))


def test_a_figure_states_a_wavelength_only_if_a_file_or_the_user_did(read):
    [pattern] = read(csv("q,I", Q, Y))
    assert angle_title(align([pattern])).startswith("Equivalent 2θ")
    assert angle_title(align([pattern.with_wavelength(None)])).startswith("Equivalent 2θ")
    assert angle_title(align([pattern, pattern.with_wavelength(0.7)])) == "2θ (°) at λ = 0.7 Å"


@pytest.mark.parametrize("filler", [0, -9999])
def test_an_aborted_scan_ends_where_its_padding_starts(read, filler):
    whole, aborted = read(csv("2theta,A,B", X, Y, np.where(X < 26, Z, filler)))
    assert whole.two_theta == pytest.approx(X)
    assert aborted.two_theta == pytest.approx(X[X < 26])


@pytest.mark.parametrize("y", [CURVE - 200, 1000 * np.exp(-(((X - 25) / 5) ** 2)), Y // 220])
def test_zeros_that_were_calculated_or_counted_stay(read, y):
    assert len(read(lines(X, y.round()))[0].two_theta) == len(X)


def test_a_temperature_in_brackets_names_a_sample(read):
    patterns = read(csv("2theta,Temp (300 C),Temp (400 C)", X, Y, Z))
    assert [pattern.name for pattern in patterns] == ["Temp (300 C)", "Temp (400 C)"]


def test_a_list_of_peaks_is_no_scan_unless_the_user_says_so(read):
    content = lines(PEAKS, 1e4 / PEAKS)
    with pytest.raises(MatsimError, match=r"list of peaks.*uneven_steps=True"):
        read(content)
    assert read(content, uneven_steps=True)[0].two_theta == pytest.approx(PEAKS)


@pytest.mark.parametrize("step", [0.013, 0.026, 0.033, 0.066])
def test_rounded_angles_are_no_list_of_peaks(read, step):
    assert len(read(lines((20 + step * np.arange(len(Y))).round(2), Y))) == 1


@pytest.mark.parametrize(
    ("header", "wavelength"),
    [
        ('"Instparm: Lam1",1.5405\n"Instparm: Lam2",1.5443', 1.5405),
        ("# Wavelength: 7e-11 m", 0.7),
        ("# Wavelength [m]: 1.0e-10", 1.0),
        ("# Wavelength: 1 A", 1.0),
        ("# E = 15 keV", 0.826561),
        ("# Cu Ka, energy 8.04 keV", CU),
    ],
)
def test_more_ways_to_state_a_wavelength(read, header, wavelength):
    assert read(f"{header}\n{lines(X, Y)}")[0].wavelength == pytest.approx(wavelength, rel=1e-6)


def test_the_electrons_energy_does_not_replace_the_tubes_line(read):
    with pytest.raises(MatsimError, match=r"1\.5406 Å or 0\.30996 Å"):
        read(f"# Generator energy 40 keV, Cu Ka\n{lines(X, Y)}")
