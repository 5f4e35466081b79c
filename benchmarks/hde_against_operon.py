"""HDE beside Operon and the yardsticks: python -m benchmarks.hde_against_operon [speed|accuracy]"""

import sys
import time

import numpy as np
from pyoperon.sklearn import SymbolicRegressor

from matsim_core import HDERegressor
from matsim_core.common import yardsticks
from matsim_core.common.folds import grouped_folds
from matsim_core.common.threads import WORKERS
from matsim_core.examples.catalogue import load_example
from matsim_core.hde.problem import table_problem


def operon(X, y, new):
    model = SymbolicRegressor(max_length=40, n_threads=WORKERS, random_state=0)
    return model.fit(np.array(X, order="F"), np.array(y)).predict(np.array(new, order="F"))


def hde(**settings):
    return lambda X, y, new: HDERegressor(**settings).fit(X, y).predict(new)


def table(key):
    dataset = load_example(key)
    problem = table_problem(dataset, products=dataset.descriptor_set == "compositional")
    return problem.X.to_numpy(), dataset.y, problem.groups


def dense(rows):
    rng = np.random.default_rng(0)
    X = rng.uniform(0.5, 2, (rows, 53))
    return X, (X[:, 0] ** 1.5 + 1 / X[:, 1]) * X[:, 2] + rng.normal(0, 0.1, rows)


def speed():
    hde(generations=1)(*dense(20), dense(20)[0])  # compiles
    cases = {"Heuslers": table("heuslers")[:2], "Dense": dense(1_000), "Dense, long": dense(10_000)}
    for name, (X, y) in cases.items():
        seconds = []
        for model in (hde(generations=10), hde(generations=10, refit=True), operon):
            start = time.perf_counter()
            model(X, y, X)
            seconds.append(time.perf_counter() - start)
        plain, refit, theirs = seconds
        print(f"{name} {X.shape}: {plain:.3f} s, refit {refit:.3f} s, Operon {theirs:.1f} s")


def accuracy():
    models = {
        "plain": hde(),
        "refit": hde(refit=True),
        "Operon": operon,
        "ridge": yardsticks.linear,
        "extra trees": yardsticks.extra_trees,
    }
    for key in ("heuslers", "binaries", "multi-principal"):
        X, y, groups = table(key)
        for name, model in models.items():
            shuffles = (grouped_folds(groups, 4, seed) for seed in range(3))
            scores = [yardsticks.cross_predict(model, X, y, folds).r2 for folds in shuffles]
            print(f"{key}, {name}: {np.mean(scores):.3f}", np.round(scores, 3), flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "accuracy"]:
        {"speed": speed, "accuracy": accuracy}[part]()
