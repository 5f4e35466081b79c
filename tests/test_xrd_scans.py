"""Simulated scans that differ in their range or their Kα2, and which reference each one is."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.xrd_cases import CRYSTALS, lab_pattern
from matsim_core import MatsimError
from matsim_core.xrd.alignment import align
from matsim_core.xrd.calibration import pattern_peaks
from matsim_core.xrd.clustering import build_tree
from matsim_core.xrd.distances import DTW, MEASURES, pattern_distances
from matsim_core.xrd.lattice import fit_lattice
from matsim_core.xrd.matching import identify
from matsim_core.xrd.pattern import ANODES, Pattern
from matsim_core.xrd.preparation import Preparation, prepare_patterns
from matsim_core.xrd.ranges import gaps
from matsim_core.xrd.simulation import Instrument, simulate
from tests.pages import control, open_page, settle, text
from tests.test_projects import MENU, downloads, printed, saved  # noqa: F401  (a fixture)
from tests.test_xrd_page import drop, show
from tests.test_xrd_reading import lines
from tests.test_xrd_structures import cif_text

COPPER = ANODES["Cu"][0]
LAB = Instrument(COPPER, 15, 100, 0.14)
RUTILE = CRYSTALS["tetragonal"]


def part(pattern, *ranges, name="short"):
    x = pattern.two_theta
    kept = np.any([(x >= low) & (x <= high) for low, high in ranges], axis=0)
    return replace(pattern, name=name, two_theta=x[kept], intensity=pattern.intensity[kept])


def three_phases():
    rng, kinds = np.random.default_rng(0), ("cubic", "tetragonal", "hexagonal")
    return [
        replace(lab_pattern(CRYSTALS[kind], rng, texture=1.2), name=f"{kind}{k}")
        for kind in kinds
        for k in range(3)
    ]


def as_files(patterns):
    header = f"# Wavelength: {COPPER}\n"
    return {f"{p.name}_xy": header + lines(p.two_theta, p.intensity) for p in patterns}


@pytest.mark.parametrize("ranges", [[(15, 22)], [(15, 50)], [(80, 100)], [(15, 25), (90, 100)]])
def test_a_short_scan_is_named_and_set_aside(ranges):
    whole = three_phases()
    patterns = [part(whole[0], *ranges), *whole]
    with pytest.warns(UserWarning, match="Set aside: “short” covers only.*keep_short"):
        series = prepare_patterns(align(patterns), Preparation())
    assert series.names == tuple(pattern.name for pattern in whole)
    clusters = build_tree(pattern_distances(series, "Correlation")).cut(3).reshape(3, 3)
    assert len(set(clusters[:, 0])) == 3 and not np.ptp(clusters, axis=1).any()
    kept = align(patterns, keep_short=True)
    assert len(kept.names) == 10 and kept.measured.sum() < 0.5 * len(series.two_theta)


def test_cropping_that_sets_nothing_aside_is_said():
    whole = three_phases()
    for others, end in ((whole, 70), (whole[:1], 30), ([simulate(RUTILE, LAB)] * 3, 30)):
        with pytest.warns(UserWarning, match=f"compared only.*“short” covers only 15–{end}°"):
            assert len(align([part(whole[0], (15, end)), *others]).names) == len(others) + 1


def test_the_page_sets_an_aborted_scan_aside_unless_overruled(
    downloads,  # noqa: F811
    tmp_path,
    monkeypatch,
    capsys,
):
    whole = three_phases()
    app = drop(open_page("pages/5_XRD.py"), **as_files([part(whole[0], (15, 22)), *whole]))
    assert "“short” covers only 15–22°" in text(app) and "9 patterns in 3 clusters" in text(app)
    settle(app, **MENU)
    script = downloads["Download as Python"]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "project.matsim").write_bytes(saved(app, downloads))
    names = printed(script, capsys)[0]
    assert len(names["clusters"]) == len(names["samples"]) == 9
    control(show(app.switch_page("pages/5_XRD.py"), "Identify").selectbox, "Unknown").select(
        "short"
    )
    assert "Set aside" not in text(show(app, "Identify")) and "within 15–22°" in text(app)
    control(show(app, "Clusters").toggle, "Use it anyway").set_value(True)
    assert "10 patterns in" in text(show(app, "Clusters")) and "within 15–22°" in text(app)


def test_a_gap_holds_no_signal_and_costs_no_accuracy():
    true = RUTILE.with_constants(RUTILE.constants * [1.004, 0.997])
    whole = lab_pattern(true, np.random.default_rng(1), zero=0.05, doublet=True)
    top = whole.two_theta[whole.intensity.argmax()]
    gapped = part(whole, (15, top - 0.02), (50, 60), (75, 100))  # it ends on the strongest line
    series = align([gapped])
    assert len(series.gaps) == 2 and series.step == pytest.approx(0.02, rel=0.01)
    assert series.intensities[0, ~series.measured].max() < 0.1 * whole.intensity.max()
    lines_found, true_lines = (pattern_peaks(p, None).two_theta for p in (gapped, whole))
    assert len(lines_found) > 5
    assert np.abs(lines_found[:, None] - true_lines).min(axis=1).max() < 0.03
    found = fit_lattice(gapped, RUTILE)
    assert found.structure.constants == pytest.approx(true.constants, rel=2e-4)
    assert found.explained > 0.95 and np.isnan(found.fitted[~series.measured]).all()


def test_lines_that_one_scan_skipped_make_no_difference_to_another():
    whole = three_phases()[3]
    series = align([whole, part(whole, (15, 52), (58, 100))])
    assert series.intensities[0] == pytest.approx(series.intensities[1], rel=1e-6)
    with pytest.raises(MatsimError, match="share no range: “short” covers only 15–30° and 80–100°"):
        align([part(whole, (15, 30), (80, 100)), part(whole, (40, 60), name="b")], keep_short=True)


def test_a_changing_step_is_no_gap():
    for x in (np.r_[np.arange(10, 20, 0.005), np.arange(20, 60, 0.1)], np.geomspace(1, 120, 900)):
        assert gaps(Pattern("a", x, x)) == []


def one_line(wavelength, second=None):
    """Of d = 1.2 Å."""
    centres = 2 * np.degrees(np.arcsin(np.array([wavelength, second or wavelength]) / 2.4))
    x = centres[0] * np.linspace(0.95, 1.05, 2_000)
    y = np.exp(-(((x[:, None] / centres - 1) / 5e-4) ** 2)) @ [1, 0.5 if second else 0]
    return Pattern(f"at {wavelength}", x, y, wavelength)


def test_each_pattern_loses_the_alpha2_that_it_was_measured_with():
    patterns = [
        one_line(*ANODES["Cu"]),
        replace(one_line(COPPER), doublet=False),
        one_line(*ANODES["Mo"]),
        one_line(1.0),
    ]
    series = prepare_patterns(align(patterns), Preparation(strip_alpha2=True))
    away = np.abs(series.two_theta - 2 * np.degrees(np.arcsin(COPPER / 2.4))) > 0.12
    assert series.wavelength == COPPER and np.abs(series.intensities[:, away]).max() < 0.01


def test_a_simulated_pattern_has_no_alpha2_to_strip_or_to_fit():
    raw = align([simulate(RUTILE, LAB)])
    plain, stripped = (prepare_patterns(raw, Preparation(strip_alpha2=s)) for s in (False, True))
    assert np.array_equal(plain.intensities, stripped.intensities)
    twinned = lab_pattern(RUTILE, np.random.default_rng(0), doublet=True)
    fits = [fit_lattice(replace(twinned, doublet=flag), RUTILE) for flag in (None, False)]
    assert fits[0].explained > 0.99 > fits[1].explained


def test_only_lines_that_are_doubled_are_stripped():
    single, double = (
        replace(lab_pattern(RUTILE, np.random.default_rng(0), doublet=flag), doublet=None)
        for flag in (False, True)
    )
    spiked = double.intensity.copy()
    spiked[-200] = spiked.max()
    raw = align([single, double, replace(double, intensity=spiked)])
    plain, stripped = (prepare_patterns(raw, Preparation(strip_alpha2=s)) for s in (False, True))
    assert (plain.intensities != stripped.intensities).any(axis=1).tolist() == [False, True, True]


@pytest.mark.parametrize("fit_zero", [True, False])
def test_the_fit_converges_without_a_twin(fit_zero):
    true = RUTILE.with_constants(RUTILE.constants * [1.0011, 1.0022])
    found = fit_lattice(simulate(true, LAB), RUTILE, fit_zero=fit_zero)
    assert found.structure.constants == pytest.approx(true.constants, abs=1e-5)


def member(step):
    """A step changes the cell about as much as Kα2 seems to."""
    grown = RUTILE.with_constants(RUTILE.constants * (1 + step * np.array([6e-4, 9e-4])))
    return replace(grown, name=f"member {step}")


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("doublet", [True, False])
def test_the_right_member_of_a_fine_series_is_found_and_a_tie_is_said(measure, doublet):
    rng = np.random.default_rng(2)
    unknowns = [lab_pattern(member(step), rng, doublet=doublet, texture=1.3) for step in (3, 6.5)]
    references = [simulate(member(step), LAB) for step in range(11)]
    series = prepare_patterns(align(references + unknowns), Preparation())
    clear, between = (identify(series, row, np.arange(11), measure, 0.2) for row in (11, 12))
    assert (clear.references[0], clear.tied, clear.twins_matched) == (3, 1, doublet)
    assert sorted(between.references[: between.tied]) == [6, 7]


def test_the_page_compares_with_the_marked_references():
    rng = np.random.default_rng(3)
    measured = [
        replace(lab_pattern(member(step), rng, doublet=True, texture=1.3), name=name)
        for name, step in (("a", 4), ("b", 4), ("c", 5), ("standard", 20))
    ]
    app = drop(open_page("pages/5_XRD.py"), **as_files(measured), rutile_cif=cif_text(RUTILE))
    show(app, "Simulate")
    for name, value in zip("ac", member(8).constants, strict=True):
        control(app.number_input, f"{name} at the last").set_value(value)
    control(show(app, "Simulate").button, "Add them").click()
    library = show(app, "Simulate").session_state["library"]
    samples = library.samples.assign(x=np.where(library.samples.index == "standard", 1, np.nan))
    app.session_state["library"] = replace(library, samples=samples)
    control(show(app, "Identify").multiselect, "Composition").set_value(["x"])
    control(app.selectbox, "Distance").select(DTW)
    assert "is rutile Zr 0.25 (simulated)." in text(show(app, "Identify"))
    assert "near tie" not in text(app) and "6 of 8 other patterns" in text(app)
    control(app.selectbox, "Unknown").select("c")
    assert "It is a near tie: rutile Zr" in text(show(app, "Identify"))
    control(app.multiselect, "Compare with").set_value(["standard"])
    assert "is standard (x = 1)" in text(show(app, "Identify"))
    show(app, "Clusters")
    assert "1 of 8 other patterns" in text(show(app, "Identify"))
