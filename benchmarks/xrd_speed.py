"""DTW beside dtaidistance, and a large set of files: python -m benchmarks.xrd_speed"""

import io
import resource
import time
import timeit

import numpy as np
from dtaidistance import dtw

from matsim_core import dtw_distances
from matsim_core.xrd import clustering
from matsim_core.xrd.alignment import align
from matsim_core.xrd.distances import DTW, pattern_distances
from matsim_core.xrd.preparation import Preparation, prepare_patterns
from matsim_core.xrd.reading import read_files

SIZES = [(124, 11_900, 50), (10, 2_000, 50), (1_000, 1_000, 10), (40, 3_000, 600)]


def simulated(count, points):
    """Thirty peaks that move and change height from pattern to pattern, with noise."""
    rng, x = np.random.default_rng(0), np.linspace(0, 1, points)
    centres = rng.random(30)
    for _ in range(count):
        peaks = 1 / (1 + ((x[:, None] - centres * rng.uniform(0.995, 1.005)) / 0.001) ** 2)
        yield peaks @ rng.uniform(0.2, 1, 30) + rng.normal(0, 0.01, points)


def against_the_peer(count, points, band):
    rows = np.array(list(simulated(count, points)))
    repeats = 9 if count < 20 else 1
    ours, theirs = (
        min(timeit.repeat(call, number=1, repeat=repeats))
        for call in (
            lambda: dtw_distances(rows, band),
            lambda: dtw.distance_matrix_fast(rows, window=band + 1, parallel=True),
        )
    )
    print(
        f"| {count:,} × {points:,} | ±{band} | {ours:.3f} s | {theirs:.3f} s | "
        f"{theirs / ours:.0f}× |"
    )


def large_set(count=2_000, points=5_000):
    files = []
    for number, row in enumerate(simulated(count, points)):
        np.savetxt(text := io.BytesIO(), np.c_[np.linspace(10, 90, points), row], "%.4f")
        files.append((f"{number}.xy", text.getvalue()))
    times = [time.perf_counter()]
    series = prepare_patterns(align(read_files(files).patterns), Preparation(background=True))
    times.append(time.perf_counter())
    distances = pattern_distances(series, DTW, 0.2)
    times.append(time.perf_counter())
    tree = clustering.build_tree(distances)
    clustering.stability(distances, tree.cut(clustering.suggest_count(distances, tree)), "ward")
    read, warp, cluster = np.diff([*times, time.perf_counter()])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"Read {read:.0f} s, DTW {warp:.0f} s, clusters {cluster:.1f} s; {peak:.1f} GB")


if __name__ == "__main__":
    dtw_distances(np.eye(3), 1)
    print("| Patterns × points | Band | MatSim | dtaidistance | Ratio |\n|---|---|---|---|---|")
    for size in SIZES:
        against_the_peer(*size)
    large_set()
