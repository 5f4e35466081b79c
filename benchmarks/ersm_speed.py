"""Time and memory of `ERSM.fit` beside the dense version: python -m benchmarks.ersm_speed

The peer gets the same reference subsets and is handed the fitted kernels; MatSim's time also
holds the choice of kernels and the groups. The peer runs a few draws, and is scaled to all.
"""

import json
import resource
import subprocess
import sys
import time

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import dense_ersm
from matsim_core import ERSM
from matsim_core.alloys.model_input import model_input
from matsim_core.compile import compile_kernels
from matsim_core.examples import simulated
from matsim_core.examples.catalogue import load_example
from matsim_core.similarity.sources import DEFAULT_DRAWS, DEFAULT_RATIO, SourceFitter

CASES = ["100", "1000", "quaternaries", "10000"]


def table(case):
    if not case.isdigit():
        dataset = load_example(case)
        return dataset.descriptors, dataset.y
    frame, _ = simulated.magnets(int(case), seed=11)
    return model_input(frame[["Formula"]], frame["Simulated Tc (K)"])


def matsim(descriptors, y, source):
    compile_kernels()
    start = time.perf_counter()
    ERSM(source=source).fit(descriptors, y)
    return time.perf_counter() - start


def peer(descriptors, y, source):
    fitter = SourceFitter(descriptors.matrix, y, source, blocks=descriptors.blocks)
    fit = dense_ersm.gp_sources if source == "gp" else dense_ersm.mixture_sources
    large = len(y) > 2000
    count = 1 if large else 5
    if large and source == "mixture":
        return None  # one draw would take a quarter of an hour
    per_draw = 0.0

    def draws():
        nonlocal per_draw
        start = time.perf_counter()
        for number in range(count):
            rng = np.random.default_rng([0, number])
            reference = fitter.reference_rows(DEFAULT_RATIO[source], rng)
            held_out = ~np.isin(np.arange(len(y)), reference)
            yield held_out, fit(fitter.X, fitter.standard_y, reference, fitter.kernels, rng)
        per_draw = (time.perf_counter() - start) / count

    # BLAS threads slow small factorisations down, so the peer gets its better setting.
    times = []
    for threads in [None] if large else [None, 1]:
        with threadpool_limits(threads):
            dense_ersm.averaged_masses(fitter.standard_y, draws())
        times.append(per_draw * DEFAULT_DRAWS)
    return min(times)


def measure(who, case, source):
    """In a process of its own, so that the peak memory is this run's."""
    command = [sys.executable, "-m", "benchmarks.ersm_speed", who, case, source]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main():
    print("| Table | Source | MatSim | Dense | Ratio | MatSim's peak | Dense peak |")
    print("|---|---|---|---|---|---|---|")
    for case in CASES:
        for source in ("mixture", "gp"):
            (ours, memory), (theirs, dense) = (measure(w, case, source) for w in ("matsim", "peer"))
            against = f"{theirs:,.1f} s | {theirs / ours:.1f}×" if theirs else "not run | "
            peaks = f"{memory:.2f} GB | " + (f"{dense:.2f} GB" if theirs else "")
            print(f"| {case} | {source} | {ours:.2f} s | {against} | {peaks} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    else:
        who, case, source = sys.argv[1:]
        seconds = {"matsim": matsim, "peer": peer}[who](*table(case), source)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(json.dumps([seconds, peak / (1e9 if sys.platform == "darwin" else 1e6)]))
