"""How many trials find the top 1%: python -m benchmarks.next_alloy [TABLE…]

Each method starts from the same 30 random alloys outside the top 1%, and makes one at a time.
"""

import sys

import numpy as np

from matsim_core.common import yardsticks
from matsim_core.common.steps import finish
from matsim_core.common.threads import single_threaded_blas
from matsim_core.examples.catalogue import load_example
from matsim_core.similarity.experts.features import Features, Training
from matsim_core.similarity.experts.predictor import fit_predictor
from matsim_core.whatif.screening import Goal, screen, suggest

TABLES = {
    "tc": ("quaternaries", {}),
    "hardness": ("multi-principal", {"columns": ()}),
    "magnetization": ("quaternaries", {"target": "Magnetization (T)"}),
    "heuslers": ("heuslers", {"merge_repeats": True}),
}
STARTS, KNOWN, MOST_TRIALS = 20, 30, 60


def suggested(known, alloys):
    predictor = fit_predictor(known)
    return suggest(predictor, finish(screen(predictor, alloys)), Goal("high"), 1)[0].row


def greedy(model):
    def pick(known, alloys):
        features = Features.of(known)
        with single_threaded_blas():
            return model(features(known.alloys), known.y, features(alloys)).argmax()

    return pick


def trials(pick, table, seed):
    top = table.y >= np.quantile(table.y, 0.99)
    made = list(np.random.default_rng(seed).permutation(np.flatnonzero(~top))[:KNOWN])
    while not top[made[-1]] and len(made) < KNOWN + MOST_TRIALS:
        rest = np.setdiff1d(np.arange(len(top)), made)
        made.append(rest[pick(table.rows(np.array(made)), table.alloys.rows(rest))])
    return len(made) - KNOWN


if __name__ == "__main__":
    methods = {
        "MatSim": suggested,
        "linear": greedy(yardsticks.linear),
        "extra trees": greedy(yardsticks.extra_trees),
    }
    for name in sys.argv[1:] or ["tc", "hardness"]:
        example, choices = TABLES[name]
        table = Training.of(load_example(example, **choices))
        for method, pick in methods.items():
            counts = [trials(pick, table, seed) for seed in range(STARTS)]
            print(
                f"{name}, {method}: median {np.median(counts)}, mean {np.mean(counts)}", flush=True
            )
