"""A search's findings, in sentences and tables."""

import numpy as np
import pandas as pd

from matsim_core.common.folds import Parity
from matsim_core.common.words import counted, listed, shortened
from matsim_core.relevance.plan import Plan
from matsim_core.relevance.problem import CONSTANT, Problem
from matsim_core.relevance.ranking import Scored
from matsim_core.relevance.search import Search
from matsim_core.relevance.subgroups import Relevance, ranked_groups

# Differences in R²: under the first is luck, and above the second is a real loss.
SAME_SCORE, _NEAR = 0.005, 0.05
_POOR, _LUCK = 0.2, 0.1


def r2_text(score: float) -> str:
    return f"{round(score, 3) + 0:.3f}".replace("-", "−") if score > -10 else "below −10"


def subset_text(problem: Problem, mask: int, most: int = 4) -> str:
    return listed(shortened(problem.named(mask), most))


def plan_text(problem: Problem, plan: Plan) -> str:
    rows = len(problem.y)
    sampled = f"a random {plan.rows:,} of " if plan.rows and plan.rows < rows else ""
    subsets = f"all {counted(plan.subsets(problem), 'subset')} of"
    return (
        f"{'a guided search among' if plan.budget else subsets} "
        f"{counted(problem.count, 'descriptor')}, on {sampled}{counted(rows, 'row')}, at "
        f"{counted(plan.grid.size, 'kernel setting')}"
    )


def search_text(search: Search) -> str:
    problem = search.problem
    text = f"From {plan_text(problem, search.plan)}."
    if not search.exhaustive:
        text += (
            f" It scored {len(search.stored.values):,} subsets, so each best R² is a lower bound."
        )
    if len(np.unique(problem.groups)) < len(problem.y):
        text += " Rows of one composition are left out together."
    if any(len(problem.columns_of(own)) > 1 for own in range(problem.count)):
        text += " Descriptors joined by ≡ are perfectly correlated, and count once."
    if constant := problem.columns_of(CONSTANT):
        text += f" Constant, and so not used: {listed(shortened(constant, 6))}."
    return text


def headline(search: Search, relevances: list[Relevance]) -> str:
    best, needed = search.best, ranked_groups(relevances)[0]
    rows = len(search.samples.place)
    text = f"On a sample of {rows:,} rows, the" if rows < len(search.problem.y) else "The"
    text += f" best leave-one-out R² is {r2_text(best.score)}, with "
    text += f"{subset_text(search.problem, best.mask)}. "
    if best.score < _POOR:
        return text + "These descriptors predict little, so don't read much into their ranking."
    if needed.strong is None:
        return text + "All descriptors are in one group." * (search.problem.count > 1)
    if best.score - needed.strong.score < SAME_SCORE:
        return text + "No one group is needed: others can stand in for each."
    names = subset_text(search.problem, needed.node.mask)
    group = f"the group of {names}" if needed.node.children else names
    return text + f"Most needed is {group}: without it, the best is {r2_text(needed.strong.score)}."


def nested_text(best: float, nested: float) -> str:
    text = (
        f"Quote the nested R², {r2_text(nested)}: it is from rows that took no part in the choice."
    )
    return text + " Much of the best score is luck." * (best - nested > _LUCK)


def node_text(search: Search, own: Relevance) -> str:
    best, node = search.best.score, own.node
    names, it = subset_text(search.problem, node.mask), "them" if node.children else "it"
    found = "the best" if search.exhaustive else "the best found"
    if own.strong is None:
        return "This is every descriptor: without them, no model is left."
    loss = best - own.strong.score
    verdict = (
        f"others can stand in for {it}"
        if loss < SAME_SCORE
        else f"others nearly make up for {it}"
        if loss < _NEAR
        else f"no others make up for {it}"
    )
    text = f"Without {names}, {found} R² is {r2_text(own.strong.score)}, against "
    text += f"{r2_text(best)}: {verdict}."
    if own.weak is None:
        return text
    score, gap = r2_text(own.weak.score), best - own.weak.score
    if node.group == node.mask:
        gain = ", so nothing is gained" if own.weak.score <= own.strong.score else ""
        return f"{text} With {'some of them' if node.children else 'it'}, it is {score}{gain}."
    can = "can" if gap < SAME_SCORE else "can nearly" if gap < _NEAR else "cannot"
    return (
        f"{text} With {it} and nothing else from the group, it is {score}: "
        f"{'they' if node.children else 'it'} {can} stand in for the whole group."
    )


def model_table(problem: Problem, models: list[Scored]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Size": [model.mask.bit_count() for model in models],
            "Leave-one-out R²": [model.score for model in models],
            "Descriptors": ["; ".join(problem.named(model.mask, None)) for model in models],
        }
    )


def relevance_table(search: Search, relevances: list[Relevance]) -> pd.DataFrame:
    def named(mask: int) -> str:
        return "; ".join(search.problem.named(mask, None))

    bound = "" if search.exhaustive else ", lower bound"
    columns: dict[str, list] = {
        "Descriptors": [named(own.node.mask) for own in relevances],
        "Distance 1 − |r|": [own.node.distance for own in relevances],
        "Is a group": [own.node.is_group for own in relevances],
    }
    for kind in ("strong", "weak"):
        models = [getattr(own, kind) for own in relevances]
        columns[f"{kind.capitalize()} relevance (R²{bound})"] = [m and m.score for m in models]
        columns[f"Model of {kind} relevance"] = [m and named(m.mask) for m in models]
    return pd.DataFrame(columns)


def residual_table(problem: Problem, parity: Parity) -> pd.DataFrame:
    """Indexed by row id, the largest miss first."""
    miss = parity.observed - parity.predicted
    table = pd.DataFrame(
        {
            "Name": problem.names,
            f"Observed {problem.y.name}": parity.observed,
            "Predicted": parity.predicted,
            "Miss": miss,
            "Miss / median": np.abs(miss) / max(np.median(np.abs(miss)), 1e-300),
        }
    )
    return table.iloc[np.argsort(-np.abs(miss), kind="stable")]
