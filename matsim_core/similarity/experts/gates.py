"""Which mechanism a new alloy follows. It has no target value, so its descriptors must tell."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from matsim_core.common.embedding import Regions, place
from matsim_core.common.kernel import squared_distances
from matsim_core.common.threads import ordered_map
from matsim_core.similarity.experts.process import Process, fit_matern, train
from matsim_core.similarity.mapping import DEFAULT_BLEND, jaccard


@dataclass(frozen=True)
class LearnedGate:
    """Smooth scores for all mechanisms but the first, turned into probabilities."""

    processes: tuple[Process, ...]
    slopes: np.ndarray  # (score, and 1) × mechanism

    def weights(self, X: np.ndarray) -> np.ndarray:
        return self.weigh([process.mean(X) for process in self.processes], len(X))

    def weigh(self, scores: list[np.ndarray], rows: int) -> np.ndarray:
        return np.asarray(softmax(np.column_stack([*scores, np.ones(rows)]) @ self.slopes, axis=1))


def fit_gate(
    X: np.ndarray, labels: np.ndarray, groups: np.ndarray, blocks: np.ndarray, seed: int
) -> tuple[LearnedGate, np.ndarray]:
    """A gate from the rows labelled 0, 1, 2…, and each row's weights without its group."""
    from sklearn.linear_model import LogisticRegression

    own, everything = np.flatnonzero(labels >= 0), np.arange(len(labels))
    if labels.max() == 0:
        return LearnedGate((), np.zeros((1, 1))), np.ones((len(labels), 1))

    def fit_score(label: int) -> tuple[Process, np.ndarray]:
        member = (labels == label).astype(float)
        member = (member - member[own].mean()) / member[own].std()
        # A rate for each column would fit the rows that break the rule.
        kernel = fit_matern(X[own], member[own], groups[own], blocks, False, seed)
        return train(kernel, X, member, groups, own, everything, seed)[:2]

    processes, scores = zip(*ordered_map(fit_score, range(1, labels.max() + 1)), strict=True)
    odds = LogisticRegression().fit(np.column_stack(scores)[own], labels[own])
    slopes = np.c_[odds.coef_, odds.intercept_].T
    slopes = np.c_[np.zeros(len(slopes)), slopes] if labels.max() == 1 else slopes
    gate = LearnedGate(processes, slopes)
    return gate, gate.weigh(list(scores), len(labels))


@dataclass(frozen=True)
class AlloyMap:
    """The known alloys' t-SNE map, and what places a new alloy on it."""

    points: np.ndarray
    regions: Regions
    X: np.ndarray
    present: np.ndarray  # row × element
    rates: np.ndarray  # how much each column of X counts

    def distances(self, X: np.ndarray, present: np.ndarray) -> np.ndarray:
        """The map's own blend, with descriptors in place of the eRSM similarity."""
        known = self.X * self.rates
        apart = np.sqrt(squared_distances(X * self.rates, known) / (2 * known.var(axis=0).sum()))
        if not self.present.any():
            return np.asarray(apart)
        return (1 - DEFAULT_BLEND) * apart + DEFAULT_BLEND * (1 - jaccard(present, self.present))

    def tuned(self, groups: np.ndarray, blocks: np.ndarray, seed: int) -> "AlloyMap":
        """With most weight on the columns that tell the regions apart."""
        inside = self.regions.probabilities(self.points).T[1:]
        targets = [(own - own.mean()) / own.std() for own in inside if own.std() > 0]
        kernels = [fit_matern(self.X, own, groups, blocks, True, seed) for own in targets]
        rates = np.linalg.norm([kernel.rates for kernel in kernels], axis=0)
        return replace(self, rates=rates) if kernels else self

    def weights(self, X: np.ndarray, present: np.ndarray) -> np.ndarray:
        """The paper's gate: the regions' probabilities at the alloy's place."""
        return self.regions.probabilities(place(self.distances(X, present), self.points))

    def left_out_weights(self, groups: np.ndarray) -> np.ndarray:
        places = []
        for rows in np.array_split(np.arange(len(groups)), -(-len(groups) // 1_000)):
            distances = self.distances(self.X[rows], self.present[rows])
            distances[groups[rows, None] == groups] = np.inf
            places.append(place(distances, self.points))
        return self.regions.probabilities(np.vstack(places))
