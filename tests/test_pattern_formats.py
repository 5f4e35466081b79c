"""Instruments' formats, written here from their descriptions. The patterns are simulated."""

import struct

import numpy as np
import pytest

from matsim_core import MatsimError, read_patterns, read_structures
from matsim_core.xrd.lattice import fit_lattice
from matsim_core.xrd.pattern import ANODES
from matsim_core.xrd.reading import read_files
from tests.test_pattern_text import CURVE, X, Y
from tests.test_xrd_reading import ASC, lines, read

COUNTS = Y.astype(int)
FLOATS = Y.astype("<f4").tobytes()


def packed(size, *fields):
    """Zeros, with values at some offsets."""
    content = bytearray(size)
    for offset, layout, *values in fields:
        struct.pack_into("<" + layout, content, offset, *values)
    return bytes(content)


def raw1():
    return (
        b"RAW " + packed(152, (0, "Iff", 300, 1, 0.1), (20, "f", 20.05), (68, "f", 1.789)) + FLOATS
    )


def raw2(ratio=0.5):
    header = packed(256, (0, "4sH", b"RAW2", 1), (190, "3f", 1.789, 1.7929, ratio))
    return header + packed(52, (0, "HH", 52, 300), (8, "3f", 1, 0.1, 20.05)) + FLOATS


def raw3(used=1.789, ranges=((0, 300, 1),)):
    tube = (616, "5d", 1.7903, 1.789, 1.7929, 1.6208, 0.5)
    content = packed(712, (0, "7s", b"RAW1.01"), (12, "I", len(ranges)), tube)
    for first, points, seconds in ranges:
        scan = (0, "II", 304, points), (16, "d", X[first]), (176, "d", 0.1), (192, "f", seconds)
        content += packed(304, *scan, (240, "d", used), (252, "I", 4))
        content += (seconds * Y[first : first + points]).astype("<f4").tobytes()
    return content


def udf():
    header = "SampleIdent,Si,/\nLabdaAlpha1, 1.789,/\nLabdaAlpha2, 1.7929,/\nRatioAlpha21, 0.5,/\n"
    header += "DataAngleRange, 20.05, 49.95,/\nScanStepSize, 0.1,/\nRawScan\n"
    return header + lines(*COUNTS.reshape(-1, 10).T, separator=",").rstrip() + ",/\n"


def rd(start, end, version=b"V3RD", size=250):
    header = packed(
        size, (0, "4s", version), (94, "3d", 1.789, 1.7929, 0.5), (214, "3d", 0.1, start, end)
    )
    return header + np.round(10 * np.sqrt(Y)).astype("<u2").tobytes()


def gsas():
    fields = np.array([f"{1 + k % 12:2d}{y:6d}" for k, y in enumerate(COUNTS)]).reshape(-1, 10)
    header = "Si, wavelength 1.789\nBANK 1 300 30 CONST 2005.0 10.0 0 0 STD\n"
    return header + lines(*fields.T, separator="")


def xrdml(times=None, ratio=0.5, optics=""):
    counts = COUNTS if times is None else COUNTS * times
    listed = "" if times is None else f"<countingTimes>{' '.join(map(str, times))}</countingTimes>"
    return (
        '<xrdMeasurements><xrdMeasurement><usedWavelength><kAlpha1 unit="Angstrom">1.789</kAlpha1>'
        f"<ratioKAlpha2KAlpha1>{ratio}</ratioKAlpha2KAlpha1></usedWavelength>"
        f'<incidentBeamPath>{optics}</incidentBeamPath><scan scanAxis="Gonio"><dataPoints>'
        '<positions axis="2Theta" unit="deg"><startPosition>20.05</startPosition>'
        f"<endPosition>49.95</endPosition></positions>{listed}"
        f'<intensities unit="counts">{" ".join(map(str, counts))}</intensities>'
        "</dataPoints></scan></xrdMeasurement></xrdMeasurements>"
    )


def uxd(*used):
    ranges = (f"_DRIVE='COUPLED'\n_RANGE_WL={line}\n_2THETACOUNTS\n{lines(X, Y)}" for line in used)
    return "_FILEVERSION=2\n_WL1=1.540600\n_WL2=1.544390\n" + "".join(ranges)


def cif_block(name, y):
    return f"data_{name}\nloop_\n_pd_proc_2theta_corrected\n_pd_proc_intensity_total\n{lines(X, y)}"


LOOP = "data_tube\nloop_\n_diffrn_radiation_wavelength_id\n_diffrn_radiation_wavelength\n"
FORMATS = {
    "version1.raw": raw1(),
    "version2.raw": raw2(),
    "version3.raw": raw3(),
    "s.udf": udf(),
    "stepped.rd": rd(20.05, 49.95),
    "continuous.rd": rd(20, 50),
    "s.sd": rd(20.05, 49.95, b"V5RD", 810),
    "counters.gsa": gsas(),
    "times.xrdml": xrdml(1 + np.arange(300) // 100),
    "s.uxd": uxd(1.789),
    "s.cif": LOOP + "1 1.789\n2 1.7929\n" + cif_block("a_meas", Y) + cif_block("a_calc", CURVE),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_scan_and_its_wavelength(name):
    [pattern] = read(FORMATS[name], name)
    np.testing.assert_allclose(pattern.two_theta, X)
    # Philips stores roots, to a tenth.
    np.testing.assert_allclose(pattern.intensity, Y, rtol=0.013 if name[-1] == "d" else 1e-9)
    assert (pattern.wavelength, pattern.doublet) == (1.789, None)


@pytest.mark.parametrize("name", [name for name in FORMATS if name[-3:] not in ("uxd", "cif")])
def test_a_file_that_is_cut_short_is_refused(name):
    with pytest.raises(MatsimError, match="cut short"):
        read(FORMATS[name][:-200], name)


@pytest.mark.parametrize("name", FORMATS)
def test_damage_anywhere_gives_patterns_or_a_reason(name):
    whole, rng = FORMATS[name], np.random.default_rng(0)
    for _ in range(150):
        content = bytearray(whole.encode() if isinstance(whole, str) else whole)
        for place in rng.integers(0, min(len(content), rng.choice([260, 1100])), 6):
            content[place] = rng.choice([0, 45, 57, 127, 255])
        batch = read_files([(name, bytes(content))])
        assert batch.patterns or batch.failures or batch.cifs


def test_the_line_that_a_range_used_counts():
    assert read(raw3(used=1.6208), "s.raw")[0].wavelength == 1.6208
    assert read(raw3(used=1.7903), "s.raw")[0].wavelength == 1.789
    assert [p.wavelength for p in read(uxd(1.39222, 1.54184), "s.uxd")] == [1.39222, 1.5406]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.raw", raw2(ratio=0)),
        ("s.xrdml", xrdml(ratio=0)),
        ("s.xrdml", xrdml(optics='<monochromator name="Inc. Beam 4xGe220"/>')),
        ("s.udf", udf().replace("21, 0.5", "21, 0.0")),
    ],
    ids=range(4),
)
def test_a_single_line_is_marked(name, content):
    assert read(content, name)[0].doublet is False


def test_ranges_join_on_one_counting_time_and_repeats_do_not():
    [pattern] = read(raw3(ranges=[(0, 100, 1), (95, 55, 4), (200, 100, 2)]), "s.raw")
    assert pattern.intensity.tolist() == [*Y[:150], *Y[200:]]
    assert len(read(raw3(ranges=[(0, 100, 1), (200, 100, 1)] * 2), "s.raw")) == 2


def test_a_cifs_unnamed_fit_is_asked_about_and_its_radiation_may_be_a_name():
    with pytest.raises(MatsimError, match=r"smooth curve.*scans="):
        read(cif_block("a", Y) + cif_block("b", CURVE), "s.cif")
    named = "data_tube\n_diffrn_radiation_type 'Mo K\\a'\n" + cif_block("a", Y)
    assert read(named, "s.cif")[0].wavelength == ANODES["Mo"][0]


@pytest.mark.parametrize("axis", ["Z", "omega", "theta", "Phi"])
def test_a_rigaku_scan_of_another_drive_is_refused_by_name(axis):
    scan = ASC.format(", ".join(map(str, Y[:24])))
    with pytest.raises(MatsimError, match=f"“{axis}”, so it is not a 2θ scan"):
        read(f"*SCAN_AXIS\t=  {axis}\n{scan}", "s.asc")
    assert read(f"*SCAN_AXIS\t=  2theta/{axis}\n{scan}", "s.asc")


@pytest.mark.parametrize(
    ("start", "kind"),
    [(b"RAW_1.06Powdat", "STOE"), (b"II*\0", "image"), (b"\x89HDF", "HDF5"), (b"XY\1", "binary")],
)
def test_an_unsupported_format_is_called_that(start, kind):
    with pytest.raises(MatsimError, match=rf"{kind}.*does not support.*xport.*\.xy"):
        read(start + bytes(500), "s.raw")


def test_published_files_of_the_added_formats(data):
    folder = data / "xrd/formats"
    [xml], [text], [binary] = (read_patterns(folder / f"La2O3.{e}") for e in ("xrdml", "udf", "rd"))
    for other in (text, binary):
        np.testing.assert_allclose(other.two_theta, xml.two_theta, atol=1e-4)
        np.testing.assert_allclose(other.intensity, xml.intensity, rtol=0.01)
        assert other.wavelength == xml.wavelength
    [neutrons] = read_patterns(folder / "D1A5.dat")
    assert (len(neutrons.two_theta), neutrons.intensity[-1]) == (1680, 155.1)
    [ranges] = read_patterns(folder / "format1.raw")
    assert (len(ranges.two_theta), *ranges.two_theta[[0, -1]]) == (178, 10, 45)
    [lab6] = read_patterns(data / "xrd/srm660c.cif")
    [structure] = read_structures(data / "xrd/srm660c.cif")
    assert fit_lattice(lab6, structure).structure.cell[0] == pytest.approx(4.1568, abs=3e-4)


def test_text_of_another_program_is_called_unsupported():
    with pytest.raises(MatsimError, match=r"\(\.cpi\) that MatSim does not support"):
        read("SCAN\n20.05\n49.95\nCu\nSCANDATA\n" + lines(Y), "s.cpi")
    assert read(lines(X, Y), "s.cpi")
