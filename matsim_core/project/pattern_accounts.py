"""The accounts of the XRD page's views."""

from matsim_core.common.words import counted, listed
from matsim_core.project.account import PROJECT_FILE, Account, changed_fields
from matsim_core.project.library import Library
from matsim_core.xrd.distances import DTW
from matsim_core.xrd.preparation import Preparation

XRD_PAPER = (
    "K. Utimula et al., “Machine learning clustering technique applied to powder X-ray diffraction "
    "patterns to distinguish alloy substitutions”, arXiv:1810.03972 (2018)."
)


def library_account(library: Library, wavelength: float | None, count: int) -> Account:
    methods = f"The analysis used {counted(count, 'pattern')}."
    methods += (
        f" Where a file gave no wavelength, {wavelength:g} Å was taken." if wavelength else ""
    )
    if any(pattern.from_spacings for pattern in library.patterns):
        methods += " Axes of d or q were converted to an equivalent 2θ, which keeps the spacings."
    source, made = ": open_project", f"open_project({PROJECT_FILE!r}).library"
    if not library.altered:
        source, made = (
            "project.library: example_library",
            f"example_library({library.example_key!r})",
        )
    lines = f"library = {made}", f"patterns, samples = library.in_use({wavelength!r})"
    return Account(methods, (source,), lines)


def set_aside_account(names: list[str]) -> Account:
    methods = f"Set aside for covering under half of the others' range: {listed(names)}."
    lines = (
        f"samples = samples[[pattern.name not in {names!r} for pattern in patterns]]",
        f"patterns = [pattern for pattern in patterns if pattern.name not in {names!r}]",
    )
    return Account(methods, (), lines)


def preparation_account(steps: Preparation) -> Account:
    done = ["interpolated onto one grid"]
    if steps.crop and steps.crop != (-180, 180):
        done.append(f"cropped to {max(steps.crop[0], 0):g}–{steps.crop[1]:g}°")
    done += [f"bridged over {low:g}–{high:g}°" for low, high in steps.excluded]
    done += ["freed of their background"] * steps.background
    done += ["stripped of Kα2 where they had it"] * steps.strip_alpha2
    done += [f"smoothed over {steps.smoothing:g}°"] * bool(steps.smoothing)
    done += ["put on a square-root scale"] * steps.square_root
    done += [f"normalised to unit {steps.normalisation}"] * (steps.normalisation != "none")
    imports = "xrd.alignment: align", "xrd.preparation: Preparation, prepare_patterns"
    lines = (
        "aligned = align(patterns, keep_short=True)",
        f"series = prepare_patterns(aligned, Preparation({changed_fields(steps)}))",
        "print(len(series.names), 'patterns of', len(series.two_theta), 'points')",
    )
    return Account(f"They were {listed(done)}.", imports, lines)


def _measure(measure: str, band: float) -> str:
    return f"{measure} distance" + f" in a band of ±{band:g}°" * (measure == DTW)


def cluster_account(
    measure: str, band: float, weight: str | None, linkage: str, count: int
) -> Account:
    methods = f"The {_measure(measure, band)}" + f", weighted by {weight}," * bool(weight)
    methods += f" was clustered by {linkage} linkage, and cut into {count} clusters."
    lines = (
        f"distances = pattern_distances(series, {measure!r}, {band!r})",
        *[f"distances = weighted(distances, samples[{weight!r}].to_numpy())"] * bool(weight),
        f"clusters = build_tree(distances, {linkage!r}).cut({int(count)})",
        "for name, cluster in zip(series.names, clusters):",
        "    print(name, cluster + 1)",
    )
    distances = "xrd.distances: pattern_distances" + ", weighted" * bool(weight)
    imports = "xrd.clustering: build_tree", distances
    return Account(methods, imports, lines, (XRD_PAPER,))


def match_account(
    unknown: int, references: list[int], measure: str, band: float, expansion: bool
) -> Account:
    methods = f"References were ranked by {_measure(measure, band)}"
    methods += ", each after stretching the unknown by up to 0.5%." if expansion else "."
    methods += (
        " They were compared with Kα2 as the unknown has it, and those within 10% of the least "
        "distance were ordered by their unwarped distance without backgrounds."
    )
    lines = (
        f"references = samples.reset_index().index[{references!r}].to_numpy()",
        f"match = identify(series, {unknown}, references, {measure!r}, {band!r}, "
        f"expansion={expansion!r})",
        "for row, distance in zip(match.references, match.distances):",
        "    print(series.names[row], distance)",
    )
    return Account(methods, ("xrd.matching: identify",), lines, (XRD_PAPER,))


def calibration_account(column: str) -> Account:
    methods = (
        f"Lines were followed through the standards, the patterns with a value of {column}, and "
        "each unknown's value was read from its lines' positions. The patterns were used as read."
    )
    lines = (
        f"x = samples[{column!r}]",
        "standards = [own for own, given in zip(patterns, x.notna()) if given]",
        "unknowns = [own for own, given in zip(patterns, x.notna()) if not given]",
        "model = CompositionCalibration().fit(standards, x.dropna())",
        "for pattern, value, error in zip(unknowns, *model.estimate(unknowns)):",
        "    print(pattern.name, value, '±', error)",
        "print('Leave-one-out mean error:', model.leave_one_out().mae)",
    )
    return Account(methods, (": CompositionCalibration",), lines)


def lattice_account(library: Library, number: int, fit_zero: bool) -> Account:
    structure = library.structures[number]
    methods = (
        f"The cell of {structure.name} ({structure.space_group}) was fitted to each pattern as "
    )
    methods += f"read, {'with' if fit_zero else 'without'} a zero shift."
    lines = (
        "for pattern in patterns:",
        "    try:",
        f"        fit = fit_lattice(pattern, library.structures[{number}], fit_zero={fit_zero!r})",
        "        print(pattern.name, fit.structure.constants, '±', fit.errors)",
        "    except MatsimError as error:",
        "        print(pattern.name, error)",
    )
    return Account(methods, (": MatsimError", "xrd.lattice: fit_lattice"), lines)
