import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matsim_core import MatsimError, Pattern, read_patterns
from matsim_core.xrd.alignment import align
from matsim_core.xrd.reading import read_files
from matsim_core.xrd.samples import columns_from_names, join_sample_file
from tests.test_tables import workbook
from tests.test_xrd_structures import CIF

X = 20 + 0.125 * np.arange(24)
Y = np.round(1000 + 500 * np.sin(7 * X), 1)
Z = Y[::-1] + 7


def lines(*columns, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def read(text, name="s.xy"):
    batch = read_files([(name, text.encode() if isinstance(text, str) else text)])
    if batch.failures:
        raise MatsimError(batch.failures[0])
    return batch.patterns


def zipped(**files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return file.getvalue()


ASC = "*BEGIN\n*START = 20\n*STEP = 0.125\n*COUNT = 24\n{}\n*END\n"
ONE = {
    "plain": lines(X, Y),
    "commas": "2theta,counts\n" + lines(X, Y, separator=", "),
    "decimal commas, tabs": lines(X, Y, separator="\t").replace(".", ","),
    "decimal commas, spaces": lines(X, Y).replace(".", ","),
    "decimal commas, semicolons": "Angle;I\n" + lines(X, Y, separator=";").replace(".", ","),
    "quoted decimal commas": "".join(f'"{x}","{y}"\n' for x, y in zip(X, Y, strict=True)).replace(
        ".", ","
    ),
    "errors": lines(X, Y, np.sqrt(Y)),
    "named extras": "Angle, TimePerStep, Intensity, ESD\n"
    + lines(X, 0 * X + 1, Y, Y**0.5, separator=","),
    "row numbers": "n,2theta,I\n" + lines(range(24), X, Y, separator=","),
    "long header": "Field 1\nRate,5\n" * 200 + "\n" + lines(X, Y) + "end of data\n",
    "comment inside": lines(X[:12], Y[:12]) + "# shutter\n" + lines(X[12:], Y[12:]),
    "intensities first": lines(Y, X),
    "falling": lines(X[::-1], Y[::-1]),
    "count line": "title\n24\n" + lines(X, Y),
    "start, step, end": "20 0.125 22.875\n" + lines(*Y.reshape(4, 6).T),
    "a name with a Q": "Sample Q-12 quenched\n" + lines(X, Y),
    "d beside the angle": "2theta,d (Å),I\n" + lines(X, 90 / X, Y, separator=","),
    "UTF-16": lines(X, Y).replace("\n", "\r\n").encode("utf-16"),
    "asc": ASC.format(", ".join(map(str, Y))),
}


@pytest.mark.parametrize("name", ONE)
def test_one_pattern_however_it_is_written(name):
    [pattern] = read(ONE[name], "Sample 1.TXT")
    assert (pattern.name, pattern.wavelength) == ("Sample 1", None)
    np.testing.assert_allclose([pattern.two_theta, pattern.intensity], [X, Y])


RAS = (
    '*RAS_HEADER_START\n*MEAS_DATA_COUNT "24.0000"\n*RAS_HEADER_END\n'
    "*RAS_INT_START\n{}*RAS_INT_END\n"
)
TWO = {
    "columns": ("2θ,A,B\n" + lines(X, Y, Z, separator=","), "AB"),
    "names like extras": (
        "2θ,std1,calcined\n" + lines(X, Y, Z, separator=","),
        ["std1", "calcined"],
    ),
    "numbers as names": (",300,400\n" + lines(X, Y, Z, separator=","), ["300", "400"]),
    "two sheets": (workbook(a=np.c_[X, Y].tolist(), b=np.c_[X, Z].tolist()), None),
    "pairs of columns": ("x\tA\tx\tB\n" + lines(X, Y, X, Z, separator="\t"), "AB"),
    "rows": (lines(*np.c_[X, Y, Z], separator=","), None),
    "named rows": (lines(["2theta", "A", "B"], *np.c_[X, Y, Z], separator=";"), "AB"),
    "rows under an empty corner": (lines(["", "A", "B"], *np.c_[X, Y, Z], separator=","), "AB"),
    "blocks": (lines(X, Y) + "scan 2\n" + lines(X, Z), None),
    "appended": (lines(X, Y) + lines(X, Z), None),
    "asc": ("".join(ASC.format(",".join(map(str, y))) for y in (Y, Z)), None),
    "ras": (
        "*RAS_DATA_START\n"
        + "".join(RAS.format(lines(X, y, [1] * 24)) for y in (Y, Z))
        + "*RAS_DATA_END\n",
        None,
    ),
    "workbook": (workbook(s=[["2θ", "A", "B"], *np.c_[X, Y, Z].tolist()]), "AB"),
}


@pytest.mark.parametrize("name", TWO)
def test_every_scan_is_kept(name):
    content, names = TWO[name]
    first, second = read(
        content, {"workbook": "s.xlsx", "two sheets": "s.xlsx", "ras": "s.ras"}.get(name, "s.csv")
    )
    assert [first.name, second.name] == list(names or ["s 1", "s 2"])
    np.testing.assert_allclose([first.intensity, second.intensity, second.two_theta], [Y, Z, X])


@pytest.mark.parametrize(
    ("header", "wavelength"),
    [
        ("# Wavelength: 3.2e-11", 0.32),
        ("lambda = 0,154 nm", 1.540598),
        ("K-Alpha1 wavelength,1.789\nK-Alpha2 wavelength,1.793\nK-Beta wavelength,1.62", 1.789),
        ("wavelength 1 = 1.5406\nwavelength 2 = 1.5444", 1.5406),
        ("K-Alpha1 wavelength,1.5406\nRatio K-Alpha2/K-Alpha1,0.500", 1.5406),
        ("Wavelength (Kα1) 1.5406\nWavelength (Kα2) 1.5444\nWavelength (Kβ) 1.3922", 1.5406),
        ("Anode=Cu Alpha1=1.5406 Alpha2=1.5444", 1.5406),
        ("Wavelength Ka1 = 1.54056", 1.54056),
        ("no wavelength was recorded", None),
    ],
)
def test_wavelength_in_a_header(header, wavelength):
    assert read(f"{header}\n{lines(X, Y)}")[0].wavelength == pytest.approx(wavelength)


def test_q_d_and_other_wavelengths_meet_on_one_axis():
    def peak(d):
        return 1 + np.exp(-(((d - 2.1) / 0.01) ** 2))

    d, angles = np.linspace(1.5, 3, 3000), np.linspace(15, 24, 2000)
    molybdenum = Pattern("Mo", angles, peak(0.7093 / (2 * np.sin(np.radians(angles / 2)))), 0.7093)
    patterns = [
        *read("d (Å),I\n" + lines(d, peak(d), separator=",")),
        *read("# q_nm^-1 I\n" + lines(20 * np.pi / d, peak(d))),
        molybdenum,
    ]
    with pytest.warns(UserWarning, match="“Mo” covers only"):
        series = align(patterns)
    expected = 2 * np.degrees(np.arcsin(series.wavelength / 4.2))
    assert series.two_theta[series.intensities.argmax(axis=1)] == pytest.approx(
        [expected] * 3, abs=0.02
    )
    assert series.two_theta[[0, -1]] == pytest.approx(
        molybdenum.at_wavelength(series.wavelength).two_theta[[0, -1]]
    )


def test_patterns_that_cannot_be_aligned_are_named():
    with pytest.raises(MatsimError, match=r"“low” ends at 22\.9°.*“high” starts at 40°"):
        align([Pattern("low", X, Y), Pattern("high", X + 20, Y)])
    with pytest.raises(MatsimError, match="not “b”"):
        align([Pattern("a", X, Y, 1.54), Pattern("b", X, Y)])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a pattern"),
        ("20 5\n", "only one point"),
        (lines(X[:4], Y[:4]), "4 points"),
        (lines(X, 0 * Y), "flat"),
        (lines(Y, Z), "not a pattern"),
        (lines(Y), "one column"),
        ("Formula,Tc\n" + "FeCo,5\n" * 30, "not a pattern"),
        (b"\x89PNG\0\0", "not a pattern"),
        ("title\n100\n" + lines(X, Y), "cut short"),
        ("No. of points,90\n" + lines(X, Y), "cut short"),
        (lines(X, Y) + "23.0", "middle of a line"),
        (ASC.format("1, 2, 3"), "cut short"),
        (b"RAW1.01\0" + bytes(50), "damaged"),
    ],
)
def test_refusals_name_the_file(content, cause):
    with pytest.raises(MatsimError, match=f"“bad.dat”.*{cause}"):
        read(content, "bad.dat")


def test_a_zip_sorts_naturally_and_names_its_bad_file(tmp_path):
    good = lines(X, Y)
    files = {
        "s10.xy": good,
        "s2.xy": good,
        "b/s2.xy": good,
        "notes.txt": "hello",
        "__MACOSX/._s2.xy": "x",
    }
    (tmp_path / "all.ZIP").write_bytes(zipped(**files))
    with pytest.warns(UserWarning, match="notes.txt") as warnings:
        names = [pattern.name for pattern in read_patterns(tmp_path / "all.ZIP")]
    assert names == ["b/s2", "s2", "s10"] and len(warnings) == 1
    assert "damaged" in read_files([("a.zip", b"PK broken")]).failures[0]


PIECES = [
    lines(X, Y),
    "1",
    ",",
    ";",
    "\n",
    " ",
    "1e",
    "-",
    '"',
    "nan",
    "q",
    "3 0 2\n",
    "*BEGIN *STEP",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=10))
def test_any_text_gives_patterns_or_a_named_failure(pieces):
    batch = read_files([("f.txt", "".join(pieces).encode())])
    assert batch.patterns or batch.failures
    assert all(np.isfinite(pattern.intensity).all() for pattern in batch.patterns)


def test_sample_values_from_names_and_from_a_table():
    names = ["run_Zr0.25_300K", "run_Zr0p5_77K", "blank"]
    assert columns_from_names(names).iloc[:2].values.tolist() == [[0.25, 300], [0.5, 77]]
    assert columns_from_names(["10wt", "20wt"]).values.tolist() == [[10], [20]]
    assert columns_from_names(["x0_1 500degC", "x0_25 77k"]).iloc[0, 0] == 0.1
    with pytest.raises(MatsimError, match="column of file names"):
        join_sample_file(["s1", "s2"], b"id,x\nB,1\nA,2\n", "t.csv")
    joined, note = join_sample_file(
        names, b"x;File\n0,5;C:\\xrd\\RUN_Zr0p5_77K.raw\n1;blank\n", "t.csv"
    )
    assert joined["x"].tolist()[1:] == [0.5, 1] and "run_Zr0.25_300K" in note
    assert "in order" in join_sample_file(names, b"x,y\n1,2\n3,4\n5,6\n", "t.csv")[1]
    with pytest.raises(MatsimError, match="column of file names"):
        join_sample_file(names, b"x,y\n1,2\n", "t.csv")


def test_real_instrument_files(data):
    for row in pd.read_csv(data / "xrd/formats_expected.tsv", sep="\t").itertuples():
        [pattern] = read_patterns(data / "xrd/formats" / row.file)
        x, y = pattern.two_theta, pattern.intensity
        assert [len(x), x[0], x[-1], x[y.argmax()]] == pytest.approx(
            [*row[2:5], row.max_at], abs=1e-3
        ), row.file
        assert y.max() == pytest.approx(row.max_intensity, rel=1e-6), row.file
        assert (pattern.wavelength or np.nan) == pytest.approx(
            row.wavelength, abs=1e-6, nan_ok=True
        ), row.file
    with pytest.raises(MatsimError, match="cut short"):
        read_patterns(data / "xrd/formats/pattern_001.chi")
    series = read_patterns(data / "xrd/SeqTut.zip")
    assert (len(series), series[0].wavelength, series[0].temperature) == (17, 0.413263, 6.778)


def test_a_last_column_name_keeps_its_last_letters():
    patterns = read("angle magnetite iron\n" + lines(X, Y, Z))
    assert [pattern.name for pattern in patterns] == ["magnetite", "iron"]


@pytest.mark.parametrize("row", [0, 3, 12])
@pytest.mark.parametrize("cell", ["#DIV/0!", "#VALUE!", "inf"])
def test_a_spreadsheet_error_costs_one_point(cell, row):
    spoilt = [*Y[:row], cell, *Y[row + 1 :]]
    first, second = read("2theta,A,B\n" + lines(X, spoilt, Z, separator=","))
    assert (first.name, first.intensity.tolist()) == ("A", np.delete(Y, row).tolist())
    assert second.intensity.tolist() == Z.tolist()


@pytest.mark.parametrize("row", [0, 1, 12, 23])
@pytest.mark.parametrize("separator", ", ;")
def test_a_word_among_the_points_does_not_cut_the_pattern(separator, row):
    with pytest.raises(MatsimError, match=f"line “{X[row]}.ovf” has text"):
        read(lines(X, [*Y[:row], "ovf", *Y[row + 1 :]], separator=separator))


def test_a_word_in_a_row_of_intensities_is_named():
    with pytest.raises(MatsimError, match="has text"):
        read(lines(*zip(X, Y, [*Z[:15], "ovf", *Z[16:]], strict=True), separator=","))


def test_samples_match_accented_file_names_and_report_unread_cells():
    text = "File,x\nb.xy,<5\ntrempé.xy,2\nc.xy,3\n"
    joined, note = join_sample_file(["trempe\u0301", "b", "c"], text.encode(), "t.csv")
    np.testing.assert_array_equal(joined["x"], [2, np.nan, 3])
    assert "no single number" in note


def test_a_wide_header_may_mix_numbers_and_words():
    names = ["RT", *map(str, range(300, 330))]
    text = ",".join(["2theta", *names]) + "\n" + lines(X, *[Y] * len(names), separator=",")
    assert [pattern.name for pattern in read(text)] == names


def ras(*axes, factors=(1,) * 24):
    scans = (
        RAS.replace("*MEAS", f'*MEAS_SCAN_AXIS_X "{axis}"\n*MEAS').format(lines(X, Y, factors))
        for axis in axes
    )
    return f"*RAS_DATA_START\n{''.join(scans)}*RAS_DATA_END\n".encode()


def test_scans_after_several_rocking_curves_are_kept():
    batch = read_files([("s.ras", ras("Omega", "Omega", "TwoTheta", "Omega", "TwoTheta"))])
    [failure] = batch.failures
    assert len(batch.patterns) == 2 and "Scan 1 of" in failure and "2 more" in failure
    [failure] = read_files([("s.xrdml", b"<xrdMeasurements><scan>")]).failures
    assert failure.startswith("“s.xrdml” is damaged") and "more" not in failure


def test_rigakus_attenuator_is_undone():
    factors = np.where(Y > 1400, 12.5, 1)
    [pattern] = read(ras("TwoTheta", factors=factors), "s.ras")
    np.testing.assert_allclose(pattern.intensity, Y * factors)


def test_a_cif_gives_each_pattern_and_its_structure():
    structure = CIF.format(3, 3, 3, 90, 90, 90, "P 1") + "Cu Cu 0 0 0 1\n"
    structure += "_pd_meas_2theta_range_min 20\n_diffrn_radiation_wavelength 1.5406\n"
    measured = "data_a\nloop_\n_pd_meas_2theta_scan\n_pd_meas_counts_total\n" + lines(X, Y)
    processed = "data_b\n_diffrn_radiation_wavelength 0.7093\nloop_\n_pd_proc_2theta_corrected\n"
    processed += "_pd_proc_intensity_net\n" + lines(X, Z)
    for text, wavelengths, cifs in (
        (structure, [], 1),
        (processed, [0.7093], 0),
        (structure + measured + processed, [1.5406, 0.7093], 1),
    ):
        batch = read_files([("s.cif", text.encode())])
        assert [pattern.wavelength for pattern in batch.patterns] == wavelengths
        assert (len(batch.cifs), batch.failures) == (cifs, ())
