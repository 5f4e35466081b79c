"""Leaf order and lines of a dendrogram."""

import numpy as np


def arrange_tree(joins: np.ndarray, key: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Order the leaves of a SciPy linkage, with the higher mean `key` first at each fork.

    Such an order hardly changes when the tree changes a little. Also returns each join as
    (left place, left height, right place, right height, height), with leaves at 0, 1, 2…
    """
    leaves = len(joins) + 1
    size = np.r_[np.ones(leaves), joins[:, 3]]
    height = np.r_[np.zeros(leaves), joins[:, 2]]
    total = np.r_[key, np.zeros(len(joins))]
    children = joins[:, :2].astype(int)
    for node, pair in enumerate(children, start=leaves):
        total[node] = total[pair].sum()
        pair[:] = pair[np.argsort(-total[pair] / size[pair], kind="stable")]
    place = np.zeros(len(size))  # from the root down: where each subtree starts
    for node in range(len(size) - 1, leaves - 1, -1):
        left, right = children[node - leaves]
        place[left], place[right] = place[node], place[node] + size[left]
    for node, pair in enumerate(children, start=leaves):  # from the leaves up: its middle
        place[node] = place[pair].mean()
    left, right = children.T
    lines = np.c_[place[left], height[left], place[right], height[right], height[leaves:]]
    return np.argsort(place[:leaves]), lines
