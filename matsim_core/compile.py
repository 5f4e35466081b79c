"""Compiling the numba kernels ahead of need. numba keeps them on disk for later starts."""

import numpy as np

from matsim_core.hde.search import Plan, grow
from matsim_core.relevance.search import search_subsets
from matsim_core.similarity.evidence import Rule, combine_evidence
from matsim_core.similarity.experts.forest import grow_forest
from matsim_core.similarity.sources import SourceFitter
from matsim_core.xrd.dtw import dtw_distances, dtw_path


def compile_kernels() -> None:
    """Tiny inputs run each of them. numba compiles one at a time, so the slowest is last."""
    x = np.arange(8.0)
    fitter = SourceFitter(x[:, None], np.sin(x), n_components=1)
    combine_evidence(fitter.fit_draw(0.5, np.random.default_rng(0)), Rule())
    grow_forest(x[:, None], x, np.arange(8), np.arange(8), 0)
    next(grow(x[:, None], np.sin(x), [0], Plan()))
    dtw_distances([x, x], 1)  # equal rows run it in both precisions
    dtw_path(x, x, 1)
    search_subsets(x[:, None], np.sin(x))


if __name__ == "__main__":
    compile_kernels()
