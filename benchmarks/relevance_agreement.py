"""The paper's result, and the guided search against every subset.

python -m benchmarks.relevance_agreement
"""

import time

import numpy as np

from matsim_core.examples.catalogue import load_example
from matsim_core.relevance.plan import Plan, usual_budget
from matsim_core.relevance.problem import make_problem, table_problem
from matsim_core.relevance.ranking import Question
from matsim_core.relevance.search import run_search
from matsim_core.relevance.subgroups import descriptor_tree, ranked_groups, subgroup_relevance
from matsim_core.relevance.summary import headline
from matsim_core.relevance.validation import nested_search


def planted(count, rows, seed):
    """Five families of correlated columns. Two of them matter only together."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(rows, 5))
    X = hidden[:, np.arange(count) % 5] + rng.uniform(0.1, 0.7, count) * rng.normal(
        size=(rows, count)
    )
    y = 1.5 * np.sin(X[:, 0]) + X[:, 1] * X[:, 7] + 0.4 * X[:, 8] + 0.1 * rng.normal(size=rows)
    return make_problem(X, y)


def columns(example, count, rows, seed, **choices):
    """A random choice of an example's descriptors and rows."""
    problem = table_problem(load_example(example, **choices)).sample(rows)
    chosen = np.random.default_rng(seed).permutation(problem.count)[:count]
    return make_problem(problem.X.iloc[:, chosen], problem.y, problem.groups)


def timed(problem, plan):
    start = time.perf_counter()
    search = run_search(problem, plan)
    seconds = time.perf_counter() - start
    return search, seconds, subgroup_relevance(descriptor_tree(problem), search.stored)


def compare(name, problem):
    full, full_seconds, truth = timed(problem, Plan())
    guided, seconds, found = timed(problem, Plan(usual_budget(problem)))
    groups = [[own.node.mask for own in ranked_groups(side)] for side in (truth, found)]
    gaps = [
        getattr(true, kind).score - getattr(own, kind).score
        for true, own in zip(truth, found, strict=True)
        for kind in ("strong", "weak")
        if true.strong
    ]
    print(
        f"{name}, {problem.count} × {len(problem.y)}: best {full.best.score:.4f}, short by "
        f"{full.best.score - guided.best.score:.4f}; same ranking of {len(groups[0])} groups: "
        f"{groups[0] == groups[1]}; nodes short by {np.mean(gaps):.4f}, at most {max(gaps):.4f}; "
        f"{seconds / full_seconds:.1%} of {full_seconds:.0f} s",
        flush=True,
    )


if __name__ == "__main__":
    cobalt, _, relevances = timed(table_problem(load_example("rare-earth-cobalt")), Plan())
    print(
        headline(cobalt, relevances), f"Nested: {nested_search(cobalt).parity(Question()).r2:.3f}"
    )
    for seed, count in enumerate((16, 18, 20)):
        compare("Planted", planted(count, 60, seed))
    compare("Binaries", columns("binaries", 16, 100, 0, descriptor_set="binary-all"))
    compare("Binaries", columns("binaries", 18, 60, 1, descriptor_set="binary-all"))
    compare("Quaternaries", columns("quaternaries", 16, 100, 2))
    compare("Heuslers", columns("heuslers", 17, 80, 3))
    compare("Multi-principal", columns("multi-principal", 18, 70, 4))
