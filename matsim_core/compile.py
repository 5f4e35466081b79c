"""Compiling the numba kernels ahead of need. numba keeps them on disk for later starts."""

import subprocess
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import numpy as np

from matsim_core.hde.search import Plan, grow
from matsim_core.relevance.kernel_ridge import fill_errors
from matsim_core.relevance.search import search_subsets
from matsim_core.similarity.evidence import Rule, combine_evidence
from matsim_core.similarity.experts.forest import grow_forest
from matsim_core.similarity.sources import SourceFitter
from matsim_core.xrd.dtw import dtw_distances, dtw_path


def compile_kernels() -> None:
    """Tiny inputs run each of them."""
    x = np.arange(8.0)
    fitter = SourceFitter(x[:, None], np.sin(x), n_components=1)
    combine_evidence(fitter.fit_draw(0.5, np.random.default_rng(0)), Rule())
    grow_forest(x[:, None], x, np.arange(8), np.arange(8), 0)
    next(grow(x[:, None], np.sin(x), [0], Plan()))
    dtw_distances([x, x], 1)  # equal rows run it in both precisions
    dtw_path(x, x, 1)
    search_subsets(x[:, None], np.sin(x))


def compile_aside() -> AbstractContextManager[object]:
    """In a process of its own, unless the last kernel is on disk. Leaving the block waits for it.

    numba holds the GIL while it compiles, and would slow every page down.
    """
    if any(Path(str(fill_errors.stats.cache_path)).glob("*.fill_errors-*.nbi")):
        return nullcontext()
    return subprocess.Popen(
        [sys.executable, "-m", "matsim_core.compile"], cwd=Path(__file__).parents[1]
    )


if __name__ == "__main__":
    compile_kernels()
