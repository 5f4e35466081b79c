"""The XRD methods on published and simulated data: python -m benchmarks.xrd_agreement

It needs MATSIM_DATA, with the folder `xrd` that the tests use.
"""

import os
import warnings
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from benchmarks.xrd_cases import CRYSTALS, lab_pattern, left_out_error, pymatgen_gap, spoiled
from matsim_core import read_patterns
from matsim_core.examples.patterns import PATTERN_EXAMPLES, SYNCHROTRON, one_twelve
from matsim_core.xrd import clustering
from matsim_core.xrd.alignment import align
from matsim_core.xrd.distances import DTW, MEASURES, pattern_distances
from matsim_core.xrd.lattice import fit_lattice
from matsim_core.xrd.matching import identify
from matsim_core.xrd.preparation import Preparation, prepare_patterns
from matsim_core.xrd.simulation import simulate


def composition():
    patterns, samples = PATTERN_EXAMPLES["perovskites"].load()
    x = samples.iloc[:, 0].to_numpy()
    errors = [left_out_error(spoiled(patterns, seed), x) for seed in range(100, 110)]
    print(
        f"Perovskites: {left_out_error(patterns, x):.3f}; spoiled mean "
        f"{np.mean(errors):.3f}, worst {max(errors):.3f}"
    )


def clusters(folder):
    aligned = align(PATTERN_EXAMPLES["fe-ga-pd"].load()[0])
    truth = loadmat(folder / "fegapd/FeGaPd_full_data_200817a.mat")["labels_col"][0][1].ravel()
    for background in (False, True):
        series = prepare_patterns(aligned, Preparation(background=background))
        cuts = {
            m: clustering.build_tree(pattern_distances(series, m, 0.2)).cut(5) for m in MEASURES
        }
        scores = {m: round(clustering.rand_index(truth, cut), 3) for m, cut in cuts.items()}
        print(
            f"Fe-Ga-Pd, {background=}: recommends {clustering.recommend_measure(series, 0.2)}",
            scores,
        )


def heating(folder):
    patterns = read_patterns(folder / "SeqTut.zip")
    series = prepare_patterns(align(patterns), Preparation())
    warped, plain = (pattern_distances(series, m, 0.1)[0] for m in (DTW, "Euclidean"))
    for pattern, one, other in zip(patterns, warped, plain, strict=True):
        print(f"  {pattern.temperature:.0f} K: DTW {one:.2f}, Euclidean {other:.2f}")
    for levels in ([(k / 8, 1) for k in range(5)], [(0, k / 2) for k in range(5)]):
        cold = [one_twelve(*level) for level in levels]
        warm = [alloy.with_constants(1.002 * alloy.constants) for alloy in cold]
        series = prepare_patterns(
            align([simulate(s, SYNCHROTRON) for s in cold + warm]), Preparation()
        )
        for measure, band, stretch in (
            ("Euclidean", 0, False),
            (DTW, 0.1, False),
            (DTW, 0.01, True),
        ):
            found = (
                identify(series, 5 + i, np.arange(5), measure, band, expansion=stretch)
                for i in range(5)
            )
            right = sum(match.references[0] == i for i, match in enumerate(found))
            print(f"Expanded 0.2%, {measure}, {stretch=}: {right} of 5")


def lattices():
    rng = np.random.default_rng(100)
    for name, start in CRYSTALS.items():
        errors = []
        for trial in range(10):
            true = start.constants * rng.uniform(0.99, 1.01, len(start.constants))
            pattern = lab_pattern(
                start.with_constants(true), rng, rng.uniform(-0.15, 0.15), trial % 2
            )
            errors.append(np.abs(fit_lattice(pattern, start).structure.constants / true - 1).max())
        print(f"{name}: worst {max(errors):.4%}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    data = Path(os.environ["MATSIM_DATA"], "xrd")
    composition()
    clusters(data)
    heating(data)
    lattices()
    print(f"pymatgen: worst {max(map(pymatgen_gap, (data / 'cif').glob('*.cif'))):.1f} of 100")
