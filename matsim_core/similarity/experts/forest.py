"""Extra trees as plain arrays, which can be saved without pickle and predict one row at once."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from matsim_core.common.folds import grouped_folds
from matsim_core.common.threads import ordered_map

_FOLDS, _TREES_PER_FOLD = 10, 12
_FEATURE_SHARE = 0.35
_LEAF = -1


@dataclass(frozen=True)
class Forest:
    roots: np.ndarray
    nodes: np.ndarray  # node × (left, right, column); a leaf has no left
    numbers: np.ndarray  # a node's threshold, or a leaf's value

    def predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The trees' mean and variance."""
        values = _walk(self.roots, self.nodes, self.numbers, np.ascontiguousarray(X, np.float32))
        return values.mean(axis=0), values.var(axis=0)


@njit(nogil=True, cache=True, boundscheck=True)
def _walk(roots: np.ndarray, nodes: np.ndarray, numbers: np.ndarray, X: np.ndarray) -> np.ndarray:
    values = np.empty((len(roots), len(X)))
    for tree, root in enumerate(roots):
        for row in range(len(X)):
            node = root
            while nodes[node, 0] != _LEAF:
                node = nodes[node, int(X[row, nodes[node, 2]] > numbers[node])]
            values[tree, row] = numbers[node]
    return values


def grow_forest(
    X: np.ndarray, y: np.ndarray, groups: np.ndarray, own: np.ndarray, seed: int
) -> tuple[Forest, np.ndarray, np.ndarray]:
    """A forest on the rows `own`, and each row's mean and variance from trees without its group."""
    from sklearn.ensemble import ExtraTreesRegressor

    folds = grouped_folds(groups, _FOLDS, seed)
    mean, variance = np.empty(len(y)), np.empty(len(y))

    def grow(fold: int) -> list:
        rows, out = own[folds[own] != fold], folds == fold
        trees = ExtraTreesRegressor(
            _TREES_PER_FOLD, max_features=_FEATURE_SHARE, random_state=seed * _FOLDS + fold
        ).fit(*((X[rows], y[rows]) if len(rows) else (X[:1], [0.0])))
        grown = [tree.tree_ for tree in trees]
        mean[out], variance[out] = _as_arrays(grown).predict(X[out])
        return grown

    forest = _as_arrays([tree for grown in ordered_map(grow, range(_FOLDS)) for tree in grown])
    return forest, mean, variance


def _as_arrays(trees: list) -> Forest:
    roots = np.cumsum([0, *(tree.node_count for tree in trees)])[:-1]
    nodes, numbers = [], []
    for root, tree in zip(roots, trees, strict=True):
        leaf = tree.children_left == _LEAF
        forks = np.c_[tree.children_left + root, tree.children_right + root, tree.feature]
        nodes.append(np.where(leaf[:, None], _LEAF, forks))
        numbers.append(np.where(leaf, tree.value[:, 0, 0], tree.threshold))
    return Forest(roots.astype(np.int32), np.vstack(nodes).astype(np.int32), np.hstack(numbers))
