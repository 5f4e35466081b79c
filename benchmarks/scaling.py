"""Each method at its usual size and at ten times that: python -m benchmarks.scaling"""

import multiprocessing
import resource
import time

import numpy as np

import matsim_core as matsim
from matsim_core.alloys.table import interpret
from matsim_core.examples.simulated import magnets
from matsim_core.tables.layout import read_cells


def alloys(rows):
    frame = magnets(rows, seed=21)[0]
    return frame["Formula"], frame["Simulated Tc (K)"]


def numbers(rows, columns):
    X = np.random.default_rng(21).uniform(0.1, 1, (rows, columns))
    return X, X[:, 0] ** 2 + X[:, 1] * X[:, 2] + 0.05 * np.sin(99 * X.sum(axis=1))


def csv(rows):
    return (magnets(rows, seed=21)[0].to_csv(index=False).encode(),)


# The usual size, the growth that the method needs, its input and the call.
CASES = {
    "Reading a table, rows": (7_000, 10, csv, lambda text: interpret(read_cells(text, "t.csv"))),
    "eRSM, rows": (1_000, 100, alloys, lambda X, y: matsim.ERSM().fit(X, y)),
    "Every subset of 7, rows": (100, 1_000, lambda n: numbers(n, 7), matsim.search_subsets),
    "HDE on 50 columns, rows": (
        500,
        10,
        lambda n: numbers(n, 50),
        lambda X, y: matsim.HDERegressor(10).fit(X, y),
    ),
    "Mixture of experts, rows": (
        500,
        100,
        alloys,
        lambda X, y: matsim.MixtureOfExperts().fit(X, y),
    ),
    "DTW of 3,000 points, patterns": (
        60,
        100,
        lambda n: numbers(n, 3_000),
        lambda X, _: matsim.dtw_distances(X, 20),
    ),
}


def measure(name, times):
    usual, _, make, call = CASES[name]
    call(*make(50))  # imports and compilation
    arguments, start = make(usual * times), time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start, resource.getrusage(
        resource.RUSAGE_SELF
    ).ru_maxrss * 1024 / 1e9


if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name, (usual, needed, _, _) in CASES.items():
            (small, little), (large, much) = (
                pool.apply(measure, (name, times)) for times in (1, 10)
            )
            print(
                f"{name}: {usual:,} in {small:.2f} s, {little:.2f} GB; "
                f"{10 * usual:,} in {large:.1f} s, "
                f"{much:.2f} GB; {large / small:.0f}× (needed: up to {needed:,}×)",
                flush=True,
            )
