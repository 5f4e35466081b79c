"""Reading simulated tables, beside pandas, which only splits them: python -m benchmarks.reading"""

import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from matsim_core import read_table
from matsim_core.examples.simulated import magnets

METALS = "Fe Co Ni Cr Mn Cu Al Ti V Mo Nb Zr Hf Ta W Si Zn Sn Pd Pt".split()


def formulas(rows):
    return magnets(rows, seed=31)[0]


def elements(rows):
    """Twenty elements and twenty other numbers."""
    rng = np.random.default_rng(31)
    percent = rng.multinomial(1000, rng.dirichlet(np.ones(20), rows)) / 10
    frame = pd.DataFrame(percent, columns=[f"{metal} (at.%)" for metal in METALS])
    return frame.assign(**{f"Signal {k}": rng.integers(0, 999, rows) for k in range(20)})


# The table, the file's ending, and how it is written.
CASES = {
    "100 formulas": (formulas, 100, "csv", {}),
    "50,000 formulas": (formulas, 50_000, "csv", {}),
    "100 × 40": (elements, 100, "csv", {}),
    "25,000 × 40, decimal commas": (elements, 25_000, "csv", {"sep": ";", "decimal": ","}),
    "5,000 × 40, workbook": (elements, 5_000, "xlsx", {}),
    "499,000 × 40, near the limit of 20 million cells": (elements, 499_000, "csv", {}),
}


def write(name, folder):
    make, rows, ending, options = CASES[name]
    path, frame = Path(folder) / f"simulated.{ending}", make(rows)
    (frame.to_csv if ending == "csv" else frame.to_excel)(path, index=False, **options)
    formulas(5).to_csv(Path(folder) / "first.csv", index=False)
    return path


def measure(name, path, peer):
    options = CASES[name][3]

    def with_pandas(path):
        if path.suffix == ".xlsx":
            return pd.read_excel(path, engine="calamine")
        return pd.read_csv(path, **options)

    read, times = with_pandas if peer else read_table, []
    read(path.with_name("first.csv"))  # imports
    while sum(times) < 2 and len(times) < 9:
        start = time.perf_counter()
        read(path)
        times.append(time.perf_counter() - start)
    return np.median(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name in CASES:
            with tempfile.TemporaryDirectory() as folder:
                path = pool.apply(write, (name, folder))
                ours, peer = (pool.apply(measure, (name, path, peer)) for peer in (False, True))
            print(
                f"{name}: {ours[0]:.3f} s and {ours[1]:.2f} GB; "
                f"{ours[0] / peer[0]:.1f}× and {ours[1] / peer[1]:.1f}× of pandas",
                flush=True,
            )
