"""The tree of descriptors, and each node's strong and weak relevance (Dam et al., Fig. 2)."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import linkage as join
from scipy.spatial.distance import squareform

from matsim_core.common.dendrogram import arrange_tree
from matsim_core.common.errors import MatsimError
from matsim_core.relevance.problem import Problem, correlations
from matsim_core.relevance.ranking import Question, Scored, Scores

LINKAGES = ("average", "complete", "single")
DEFAULT_CUT = 0.5


@dataclass(frozen=True)
class Node:
    """A subgroup of descriptors."""

    mask: int
    distance: float  # 1 − |r| at which it forms
    children: tuple[int, ...]  # their masks
    group: int  # the mask of its group; its own, if it lies above the cut
    is_group: bool

    @property
    def strong(self) -> Question:
        """The best without it. The lower that scores, the more the node is needed."""
        return Question(without=self.mask)

    @property
    def weak(self) -> Question:
        """The best with some of it, and nothing else from its group."""
        return Question(without=self.group & ~self.mask, any_of=self.mask)


def descriptor_tree(
    problem: Problem, cut: float = DEFAULT_CUT, linkage: str = "average"
) -> list[Node]:
    """Every node, each between its two branches. The target plays no part."""
    if linkage not in LINKAGES:
        raise MatsimError(f"linkage is {linkage!r}. Use one of {', '.join(LINKAGES)}.")
    count = problem.count
    distances = squareform(1 - np.abs(correlations(problem.X.to_numpy(float))), checks=False)
    joins = join(distances, linkage) if count > 1 else np.empty((0, 4))
    place = np.argsort(arrange_tree(joins, -np.arange(count))[0]).tolist()
    masks = [1 << leaf for leaf in range(count)]
    forks: dict[int, tuple[float, tuple[int, ...]]] = dict.fromkeys(masks, (0.0, ()))
    for left, right, distance, _ in joins:
        pair = sorted((int(left), int(right)), key=place.__getitem__)
        place.append(place[pair[0]])
        masks.append(masks[pair[0]] | masks[pair[1]])
        forks[masks[-1]] = float(distance), tuple(masks[child] for child in pair)

    def walk(mask: int, group: int) -> list[Node]:
        distance, children = forks[mask]
        group = group or mask * (distance <= cut)
        node = Node(mask, distance, children, group or mask, group == mask)
        return [*walk(children[0], group), node, *walk(children[1], group)] if children else [node]

    return walk(masks[-1], 0)


@dataclass(frozen=True)
class Relevance:
    node: Node
    strong: Scored | None  # None for the root: without it, nothing is left
    weak: Scored | None


def subgroup_relevance(tree: list[Node], scores: Scores) -> list[Relevance]:
    return [Relevance(n, scores.answer(n.strong), scores.answer(n.weak)) for n in tree]


def ranked_groups(relevances: list[Relevance]) -> list[Relevance]:
    """The groups, the most needed first."""
    groups = [own for own in relevances if own.node.is_group]
    return sorted(groups, key=lambda own: own.strong.score if own.strong else -np.inf)
