"""Columns, axes and wavelengths in text files. All patterns here are simulated."""

import numpy as np
import pytest

from benchmarks.xrd_cases import lab_pattern
from matsim_core import MatsimError, PatternReading, read_pattern_files, read_patterns
from matsim_core.project.library import WAVELENGTH, Library
from matsim_core.project.routing import page_for
from matsim_core.xrd.alignment import align
from matsim_core.xrd.lattice import fit_lattice
from matsim_core.xrd.pattern import ANODES, Pattern
from matsim_core.xrd.pattern_file import read_pattern_file
from matsim_core.xrd.structure import Site, Structure
from tests.test_tables import workbook
from tests.test_xrd_reading import lines

CU = ANODES["Cu"][0]
X = np.round(20.05 + 0.1 * np.arange(300), 2)
D = CU / (2 * np.sin(np.radians(X / 2)))
CURVE = 200 + 5000 * np.exp(-(((X - 28.45) / 0.2) ** 2)) + 2000 * np.exp(-(((X - 47.3) / 0.2) ** 2))
Y, Z = np.random.default_rng(0).poisson([CURVE, CURVE[::-1]]).astype(float)
ERRORS = np.sqrt(Y).round(2)


@pytest.fixture
def read(tmp_path):
    def read_text(content, name="s.txt", *reading, **fields):
        (path := tmp_path / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return read_patterns(path, *reading, **fields)

    return read_text


def csv(header, *columns):
    return f"{header}\n{lines(*columns, separator=',')}"


def peak_spacing(pattern):
    angle = pattern.two_theta[pattern.intensity.argmax()]
    return pattern.wavelength / (2 * np.sin(np.radians(angle / 2)))


def interrupted(remark, at=150):
    return lines(X[:at], Y[:at]) + remark + "\n" + lines(X[at:], Y[at:])


ONE = {
    "a setting of three words": "# Wavelength = 1.5406\n" + lines(X, Y, ERRORS),
    "a remark of three words": "# measured on Monday\n" + lines(X, Y, ERRORS),
    "a title of three words": "Silicon powder standard\n" + lines(X, Y, ERRORS),
    "errors of a fixed share": lines(X, Y, 0.05 * Y),
    "weights": lines(X, Y, 1 / Y),
    "ycal": csv("angle,yobs,ycal", X, Y, CURVE),
    "the fit first": csv("2Theta,Icalc,Iobs,Iobs-Icalc,Bkg", X, CURVE, Y, Y - CURVE, 200 + 0 * X),
    "roles in words": csv("2theta,Measured intensity,Calculated intensity", X, Y, CURVE / 2),
    "q in the last column": csv("x,y_obs,weight,y_calc,Q", X, Y, 1 / Y, CURVE, 2 * np.pi / D),
    "a temperature of three words": "# Temperature 300 K\n" + lines(X, Y, ERRORS),
    "a suffix": csv("2theta,A,A_err", X, Y, ERRORS),
    "counts and cps": csv("2theta,counts,cps", X, Y, Y / 4),
    "units after spaces": "# 2 theta (deg)  Intensity (a.u.)  sigma\n" + lines(X, Y, ERRORS),
    "a TOPAS comment": interrupted("' remark"),
    "a comment with a setting": interrupted("# shutter: closed"),
    "a comment after one point": interrupted("! x", 1),
    "a comment before the last": interrupted("// x", 299),
    "a repeated header": "2theta counts\n" + interrupted("2theta counts"),
    "dates": "angle counts day\n" + lines(X, Y, ["01/02/2020"] * 300),
    "dates with points": "x;y;Datum\n" + lines(X, Y, ["01.02.2020"] * 300, separator=";"),
    "a time stamp first": csv("when,angle,counts", ["2020-02-01 12:30:01"] * 300, X, Y),
    "a name in each row": lines(["Si"] * 300, X, Y),
    "d before the angle": lines(D.round(4), X, Y),
    "omega beside 2θ": csv("Omega,2Theta,Intensity", X / 2, X, Y),
    "a clock beside 2θ": csv("Time (s),Angle,Intensity", 3 * np.arange(300), X, Y),
    "a list of peaks below": lines(X, Y) + "Peaks\n" + lines(X[np.arange(12) ** 2], Y[:12]),
    "a title like an axis": "Omega phase of Ti\n" + lines(X, Y),
    "a steel like an axis": "Q235 steel\n" + lines(X, Y),
    "a coupled scan": "Scan axis,Gonio\n" + csv("Angle,Intensity", X, Y),
    "thousands marks": lines(X, [f"{y:,.0f}" for y in Y], separator="\t"),
    "German thousands": lines(
        [f"{x}".replace(".", ",") for x in X], [f"{y:,.0f}".replace(",", ".") for y in Y]
    ),
    "radians": "# 2th_rad I\n" + lines(np.radians(X), Y),
    "intensities, then errors": "title\n20.05 0.1 49.95\n"
    + lines(*np.r_[Y, ERRORS].reshape(-1, 10).T),
    "one intensity a line": "20.05 0.1 49.95 Si\n" + lines(Y),
}


@pytest.mark.parametrize("name", ONE)
def test_one_pattern_and_no_question(read, name):
    [pattern] = read(ONE[name])
    assert pattern.name == "s"
    np.testing.assert_allclose([pattern.two_theta, pattern.intensity], [X, Y])


SEVERAL = {
    "a long table": csv("sample,2theta,I", ["A"] * 300 + ["B"] * 300, np.r_[X, X], np.r_[Y, Z]),
    "names above": "\tA\t\tB\n2θ\tI\t2θ\tI\n" + lines(X, Y, X, Z, separator="\t"),
    "names below": "2θ,Intensity,Intensity\ndeg,cps,cps\n" + csv(",A,B", X, Y, Z),
    "each with errors": csv("x,A,esd,x,B,esd", X, Y, ERRORS, X, Z, np.sqrt(Z)),
}


@pytest.mark.parametrize("name", SEVERAL)
def test_samples_keep_their_names(read, name):
    first, second = read(SEVERAL[name])
    assert (first.name, second.name) == ("A", "B")
    np.testing.assert_allclose([first.intensity, second.intensity, second.two_theta], [Y, Z, X])


@pytest.mark.parametrize(
    ("content", "argument", "answer"),
    [
        (csv("2theta,A,B", X, Y, ERRORS), "intensity_columns", "A"),
        (csv("2theta,A,B", X, Y, CURVE), "intensity_columns", 1),
        (csv("2theta,A,B", X, CURVE, Y), "intensity_columns", [2]),
        (lines(X, Y, Z), "intensity_columns", 1),
        (lines(X, Y) + "next\n" + lines(X, CURVE), "scans", [0]),
        (lines(X / 2, X, Y), "axis_column", 1),
        (csv("Theta,I", X / 2, Y), "axis", "theta"),
        ("Scan axis,Omega-2Theta\n" + csv("Angle,Intensity", X / 2, Y), "axis", "theta"),
        ("Wavelength 1.5406\nlambda = 1.789\n" + lines(X, Y), "wavelength", 1.789),
        ("Rocking curve of Si 004\n" + csv("Angle,I", X, Y), "axis", "2theta"),
        ("400\n" + lines(X, Y), "skip_damage", True),
        (lines(X, Y) + "50.05 ovf\n", "skip_damage", True),
    ],
    ids=lambda value: str(value)[:18],
)
def test_a_doubt_names_the_argument_that_settles_it(read, content, argument, answer):
    with pytest.raises(MatsimError, match=f"“s.txt”.*{argument}="):
        read(content)
    [pattern] = read(content, **{argument: answer})
    np.testing.assert_allclose([pattern.two_theta, pattern.intensity], [X, Y])


def test_a_fit_in_a_file_of_its_own_gives_a_warning(tmp_path):
    for name, y in {"a.xy": Y, "a_fit.xy": CURVE, "b.xy": Z}.items():
        (tmp_path / name).write_text(lines(X, y))
    with pytest.warns(UserWarning, match="“a_fit” looks like a smooth curve") as warned:
        assert len(read_patterns(tmp_path)) == 3
    assert len(warned) == 1


@pytest.mark.parametrize(
    ("header", "axis"),
    [
        ("scan.tif: Q-Space Scan\nQ (Inverse Nanometres)\nIntensity\n  300", 20 * np.pi / D),
        ("t\nQ (Inverse Angstroms)\n\n300", 2 * np.pi / D),
        ("# q_A^-1 I", 2 * np.pi / D),
        ("q I", 2 * np.pi / D),
        ("q I", 20 * np.pi / D),
        ("# x-axis: q (1/nm)\nx y", 20 * np.pi / D),
        ("# d*2_nm^-2 I", 100 / D**2),
        ("1/d (Å⁻¹)\tI", 1 / D),
        ("sin(theta)/lambda I", 0.5 / D),
        ("D-spacing (Nanometers)", D / 10),
        ("# Wavelength = 0.4 Å\n# d_A I", D),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_spacings_stay_whatever_wavelength_is_typed(read, header, axis):
    content = f"{header}\n{lines(axis, Y)}"
    [pattern], [typed] = read(content), read(content, wavelength=0.7)
    library = Library().plus([pattern])
    assert library.samples[WAVELENGTH].isna().all() == ("Wavelength" not in header)
    assert not library.lacks_wavelength.any() and pattern.doublet is False
    [answered], _ = library.in_use(1.789)
    library.samples[WAVELENGTH] = 2.29
    [in_table], _ = library.in_use()
    spacings = [peak_spacing(each) for each in (pattern, typed, answered, in_table)]
    assert spacings == pytest.approx([D[Y.argmax()]] * 4) and round(spacings[0], 2) == 3.13


def test_a_measured_wavelength_goes_before_a_nominal_one(read):
    [spacings] = read(csv("d (Å),I", D, Y))
    assert (
        align([spacings, spacings, Pattern("Co", X, Y, 1.789)], keep_short=True).wavelength == 1.789
    )


def test_q_that_suits_both_units_is_asked_for(read):
    with pytest.raises(MatsimError, match="unit='nm'"):
        read(csv("q,I", np.linspace(1, 25, 300), Y))
    with pytest.raises(MatsimError, match=r"suit d.*axis="):
        read(lines(D, Y))


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("# r_mm I", "r_mm"),
        ("Omega Intensity", "Omega"),
        ("Scan axis,Omega\nAngle Intensity", "Omega"),
        ("Scan axis: Rx", "Rx"),
        ("t\nRadial distance (mm)\nIntensity\n300", "Radial distance"),
        ("Energy (keV)\tcounts", "Energy"),
        ("Depth (µm)\tI", "Depth"),
        ("χ (°)\tI", "χ"),
    ],
)
def test_another_axis_is_refused_by_its_name(read, header, name):
    with pytest.raises(MatsimError, match=f"“{name}.*not a 2θ scan"):
        read(f"{header}\n{lines(X, Y)}")
    assert read(f"{header}\n{lines(X, Y)}", axis="2theta")[0].two_theta.tolist() == X.tolist()


@pytest.mark.parametrize(
    ("header", "wavelength", "single"),
    [
        ("# Wavelength (nm): 0.15406", 1.5406, False),
        ("wavelength_nm=0.070932", 0.70932, False),
        ("lambda/pm 154.06", 1.5406, False),
        ("Wavelength 0.15406", 1.5406, False),
        ("Wavelength = 1.5418", CU, False),
        ("Cu Kα (1.54 Å)", CU, False),
        ("Radiation: CoKa", ANODES["Co"][0], False),
        ("λ = 1.7902 Å", ANODES["Co"][0], False),
        ("λ = 0.71073 Å", ANODES["Mo"][0], False),
        ("λ = 2.291 Å", ANODES["Cr"][0], False),
        ("Wavelength 1.5418\nAlpha1 1.54056", 1.54056, False),
        ("Wavelength 1.5406\nRatio K-Alpha2/K-Alpha1,0.000", 1.5406, True),
        ("Wavelength 1.5406\nMonochromator: Ge(111)", 1.5406, True),
        ("Wavelength 1.5406\nMonochromator: graphite\nSample: Ge(111)", 1.5406, False),
        ("Neutron wavelength 1.54", 1.54, True),
        ("Beam energy: 15.0 keV", 0.8265613, False),
        ("Cu Kalpha, step 0.10", CU, False),
        ("Ni filter, wavelength 1.5406", 1.5406, False),
        ("Wavelength 1.5501", 1.5501, False),
        ("Anode: Cu\nFilter: Cu K-beta", None, False),
    ],
)
def test_the_radiation_in_a_header(read, header, wavelength, single):
    [pattern] = read(f"{header}\n{lines(X, Y)}")
    assert (pattern.wavelength or 0) == pytest.approx(wavelength or 0, rel=1e-7)
    assert (pattern.doublet is False) == single


@pytest.mark.parametrize("mean", [1.5418, 1.54])
def test_a_mean_wavelength_gives_the_true_lattice_constant(read, mean):
    sites = Site("La", (0, 0, 0)), Site("B", (0.198, 0.5, 0.5))
    lab6 = Structure("LaB6", (4.1568,) * 3 + (90,) * 3, "P m -3 m", sites)
    simulated = lab_pattern(lab6, np.random.default_rng(1), doublet=True)
    content = lines(simulated.two_theta.round(2), simulated.intensity)
    in_header, as_argument = read(f"# lambda {mean}\n{content}"), read(content, wavelength=mean)
    typed, _ = Library().plus(read(content)).in_use(mean)
    assert in_header[0].wavelength == as_argument[0].wavelength == typed[0].wavelength
    assert fit_lattice(typed[0], lab6).structure.cell[0] == pytest.approx(4.1568, abs=1e-4)
    assert read(content, wavelength=mean, doublet=False)[0].wavelength == mean


def test_ranges_are_one_pattern_unless_the_user_parts_them(read):
    content = lines(X[:100], Y[:100]) + "Range 2\n" + lines(X[200:], Y[200:])
    assert read(content)[0].intensity.tolist() == [*Y[:100], *Y[200:]]
    assert len(read(content, join_ranges=False)) == 2


def test_the_filled_reading_and_the_reasons_come_back(tmp_path):
    rows = lines(range(1, 301), X, Y, ERRORS, ["ok"] * 300, separator=";").replace(".", ",")
    content = f"λ = 1,789 Å\nNr;2θ;I;σ;Note\n{rows}End\n"
    (path := tmp_path / "s.csv").write_text(content, "utf-16")
    [file] = read_pattern_files(path)
    assert file.reading == PatternReading(
        encoding=file.reading.encoding,
        separator=";",
        decimal=",",
        layout="columns",
        axis_column=1,
        intensity_columns=2,
        axis="2theta",
        unit="deg",
        wavelength=1.789,
        doublet=True,
    )
    assert file.reading.encoding.startswith("utf-16")
    columns = ["Column 1 “Nr”", "Column 4 “σ”", "Column 5 “Note”"]
    assert list(file.left_out) == ["Lines 1–2", "Line 303", *columns]
    [errors] = read_patterns(path, file.reading, intensity_columns="σ")
    assert errors.intensity.tolist() == ERRORS.tolist()


def test_a_sheet_and_an_encoding_can_be_chosen(read):
    book = workbook(about=[["text"]], a=np.c_[X, Y].tolist(), b=np.c_[X, Z].tolist())
    assert read(book, "s.xlsx", sheet="b")[0].intensity.tolist() == Z.tolist()
    korean = csv("2theta,시료,기준", X, Y, Z).encode("cp949")
    assert [pattern.name for pattern in read(korean, encoding="cp949")] == ["시료", "기준"]


@pytest.mark.parametrize(
    "fields",
    [
        {"axis": "omega"},
        {"axis": "q", "unit": "deg"},
        {"unit": "nm"},
        {"wavelength": 154},
        {"wavelength": "Cu"},
        {"doublet": "yes"},
        {"intensity_columns": 7},
        {"intensity_columns": "absent"},
        {"axis_column": -1},
        {"scans": [3]},
    ],
    ids=str,
)
def test_a_wrong_argument_is_named(read, fields):
    with pytest.raises(MatsimError, match=list(fields)[-1]):
        read(lines(X, Y), **fields)


def test_a_pattern_that_asks_still_goes_to_its_page():
    assert page_for("s.csv", csv("2theta,A,B", X, Y, ERRORS).encode()) == "XRD"
    assert page_for("s.csv", csv("Batch,Load,Hardness", ["cast"] * 300, X, Y).encode()) == "Data"


def test_files_with_the_same_headers_are_alike():
    def headers(name, content):
        return read_pattern_file(name, content.encode()).headers

    first = headers("a.txt", "Monday\n" + csv("x,I", X, Y))
    assert first == headers("b.txt", "Tuesday\n" + csv("x,I", X[9:], Z[9:]))
    assert first != headers("c.txt", csv("q,I", X, Y))
