"""The predictor against one GP and extra trees: python -m benchmarks.experts_agreement [TABLE…]

Ten folds with repeats grouped, and everything fitted again in each. --paper takes the paper's
form, and --shuffles N the mean of N shuffles.
"""

import argparse

import numpy as np

from matsim_core.common.steps import finish
from matsim_core.examples.catalogue import load_example
from matsim_core.similarity.experts.features import Training
from matsim_core.whatif.validation import MIXTURE, ONE_GP, TREES, cross_validation

STRENGTH = {"target": "Yield strength (MPa)", "columns": ("Test temperature (°C)",)}
TABLES = {
    "tc": ("quaternaries", {}),
    "magnetization": ("quaternaries", {"target": "Magnetization (T)"}),
    "binaries": ("binaries", {"merge_repeats": False}),
    "heuslers": ("heuslers", {}),
    "hardness": ("multi-principal", {"merge_repeats": False}),
    "strength": ("multi-principal", {"merge_repeats": False, **STRENGTH}),
    "coercivity": ("soft-magnets", {}),
}


def known(name):
    example, choices = TABLES[name]
    return Training.of(load_example(example, **choices))


def interval_score(y, low, high):
    """Gneiting and Raftery's, for 90%: the width, and 20 times each miss."""
    return np.mean(high - low + 20 * (np.maximum(low - y, 0) + np.maximum(y - high, 0)))


def figures(trial):
    mixture = trial.parities[MIXTURE]
    y, centre = mixture.observed, mixture.predicted
    # The best constant width, chosen with the answers in view.
    half = np.quantile(np.abs(y - centre), 0.9)
    floor = 0 if y.min() >= 0 else -np.inf
    constant = interval_score(y, np.maximum(centre - half, floor), centre + half)
    errors = [trial.parities[name].mae for name in (MIXTURE, ONE_GP, TREES)]
    score = interval_score(y, trial.low, trial.high) / constant
    return *errors, errors[0] / min(errors[1:]), mixture.r2, trial.covered, score


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    parser.add_argument("--paper", action="store_true")
    parser.add_argument("--shuffles", type=int, default=1)
    options = parser.parse_args()
    form = "paper" if options.paper else "learned"
    print("MAE of the mixture, one GP and extra trees; ratio to the better; R²; coverage; score")
    for name in options.tables:
        trials = (cross_validation(known(name), form, 10, k) for k in range(options.shuffles))
        means = np.mean([figures(finish(trial)) for trial in trials], axis=0)
        print(f"{name:14}", *(f"{value:8.4g}" for value in means), flush=True)
