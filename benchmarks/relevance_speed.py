"""The subset search beside LAPACK and scikit-learn: python -m benchmarks.relevance_speed

With --paper, it also scores all subsets of 25 descriptors, which takes about ten minutes.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy.linalg import lapack
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from threadpoolctl import threadpool_limits

from matsim_core import search_subsets
from matsim_core.common.threads import WORKERS
from matsim_core.relevance.subgroups import descriptor_tree, subgroup_relevance

GAMMA, RIDGE = 0.3, 1e-3


def table(rows, count):
    rng = np.random.default_rng(rows)
    X = rng.normal(size=(rows, count))
    y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] + 0.1 * rng.normal(size=rows)
    return (X - X.mean(axis=0)) / X.std(axis=0), y - y.mean()


def lapack_residuals(Z, y):
    squares = (Z * Z).sum(axis=1)
    kernel = np.exp(-GAMMA / Z.shape[1] * (squares[:, None] + squares - 2 * Z @ Z.T))
    kernel.flat[:: len(y) + 1] += RIDGE
    factor = lapack.dpotrf(kernel.T, lower=True, overwrite_a=True)[0]
    whitener = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
    return whitener.T @ (whitener @ y) / np.einsum("ij,ij->j", whitener, whitener)


def sklearn_residuals(Z, y):
    model = KernelRidge(alpha=RIDGE, kernel="rbf", gamma=GAMMA / Z.shape[1])
    return y - cross_val_predict(model, Z, y, cv=LeaveOneOut())


def peer_loop(residuals, X, y, masks):
    subsets = (masks[:, None] >> np.arange(X.shape[1]) & 1).astype(bool)
    with threadpool_limits(1):
        start = time.perf_counter()
        scores = [1 - (residuals(X[:, subset], y) ** 2).mean() / y.var() for subset in subsets]
    return time.perf_counter() - start, scores


def peer_seconds(residuals, X, y, models, expected):
    """For each model, with a process on each core. Their start is not counted."""
    masks = np.random.default_rng(0).integers(1, 2 ** X.shape[1], (WORKERS, models))
    with ProcessPoolExecutor(WORKERS) as pool:
        runs = [pool.submit(peer_loop, residuals, X, y, own) for own in masks]
        seconds, scores = zip(*(run.result() for run in runs), strict=True)
    np.testing.assert_allclose(scores, expected[masks], atol=1e-6)
    return np.mean(seconds) / masks.size


def compare(rows, count, lapack_models, sklearn_models):
    X, y = table(rows, count)
    start = time.perf_counter()
    scores = search_subsets(X, y, [GAMMA], [RIDGE]).scores
    own = (time.perf_counter() - start) / (2**count - 1)
    loop = peer_seconds(lapack_residuals, X, y, lapack_models, scores)
    refits = peer_seconds(sklearn_residuals, X, y, sklearn_models, scores)
    print(
        f"{rows} rows × {count}: {own * 1e6:.1f} µs a model; LAPACK {loop * 1e6:.1f} µs, "
        f"{loop / own:.1f}×; scikit-learn {refits * 1e3:.0f} ms, {refits / own:,.0f}×",
        flush=True,
    )


def paper_size():
    start = time.perf_counter()
    search = search_subsets(*table(100, 25), [GAMMA], [RIDGE])
    searched = time.perf_counter()
    subgroup_relevance(descriptor_tree(search.problem), search.stored)
    print(
        f"{len(search.scores) - 1:,} subsets in {searched - start:.0f} s, relevance in "
        f"{time.perf_counter() - searched:.1f} s, within "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB"
    )


if __name__ == "__main__":
    search_subsets(*table(10, 3))  # compile
    compare(30, 20, 40_000, 20)
    compare(100, 18, 10_000, 8)
    compare(500, 11, 300, 1)
    if "--paper" in sys.argv:
        paper_size()
