"""eRSM as a scikit-learn estimator."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from matsim_core.alloys.columns import Choice
from matsim_core.alloys.model_input import check_seed, model_input
from matsim_core.common.records import Arrays, from_record, to_record
from matsim_core.similarity.evidence import (
    DEFAULT_ALPHA,
    DEFAULT_WEIGHT,
    Combine,
    Rule,
    combine_evidence,
)
from matsim_core.similarity.groups import compare, find_groups
from matsim_core.similarity.sources import (
    DEFAULT_DRAWS,
    SourceFitter,
    SourceKind,
    Sources,
    check_settings,
)


@dataclass(frozen=True)
class _Saved:
    parameters: dict[str, Any]
    sources: Sources


class ERSM(BaseEstimator):
    """Evidential regression-based similarity (Ha et al., J. Appl. Phys. 133, 053904).

    Two rows are similar when one hidden mechanism explains both of their target values.

    Parameters
    ----------
    alpha : How far outside a source's band a row may lie and still count as explained.
    sampling_ratio : Share of the rows that each draw fits. None is 0.7 for mixtures, 0.3 for GPs.
    n_draws : Number of reference subsets.
    source : "mixture" of Gaussian processes, which finds groups, or one "gp", which finds outliers.
    combine : "averaged" over the draws that saw a pair, or the paper's "plain" Dempster's rule.
    random_state : Seed of the draws. None takes a new one each time.
    evidence_weight : How many independent draws the averaged evidence counts as.
    n_components : Functions in each mixture. None lets cross-validation choose.
    composition : The composition's columns in X. None finds them; False uses X as it is.

    Attributes
    ----------
    similarity_, dissimilarity_ : Masses of each pair of rows. The rest, up to 1, is unknown.
    groups_ : Row positions of each group. A row may be in several, or in none.
    outliers_ : Positions of the rows that are unlike all others.
    labels_ : Each row's closest group; -1 for an outlier, -2 for an unassigned row.
    sources_ : The fitted functions.
    """

    def __init__(
        self,
        alpha: float = DEFAULT_ALPHA,
        sampling_ratio: float | None = None,
        n_draws: int = DEFAULT_DRAWS,
        source: SourceKind = "mixture",
        combine: Combine = "averaged",
        random_state: int | None = 0,
        evidence_weight: float = DEFAULT_WEIGHT,
        n_components: int | None = None,
        composition: Choice = None,
    ) -> None:
        self.alpha = alpha
        self.sampling_ratio = sampling_ratio
        self.n_draws = n_draws
        self.source = source
        self.combine = combine
        self.random_state = random_state
        self.evidence_weight = evidence_weight
        self.n_components = n_components
        self.composition = composition

    def fit(self, X: Any, y: Any) -> Self:
        """X is an array, a DataFrame, a list of formulas or a dataset's `descriptors`."""
        self._rule()  # refuse a wrong α before the long work
        check_seed(seed := self.random_state)
        descriptors, target = model_input(X, y, self.composition)
        matrix = descriptors.matrix
        ratio = check_settings(matrix, target, self.source, self.sampling_ratio, self.n_draws)
        fitter = SourceFitter(
            matrix, target, self.source, blocks=descriptors.blocks, n_components=self.n_components
        )
        seed = int(np.random.default_rng().integers(2**32)) if seed is None else seed
        self.sources_ = Sources.join(list(fitter.fit_draws(ratio, seed, range(self.n_draws))))
        return self.recombine()

    def recombine(self) -> Self:
        """Apply a changed `alpha`, `combine` or `evidence_weight` without fitting again."""
        check_is_fitted(self, "sources_")
        comparison = compare(self.sources_, self._rule())
        grouping = find_groups(comparison)
        self.groups_, self.outliers_ = grouping.groups, grouping.outliers
        self.labels_ = grouping.labels
        masses = comparison.masses
        if len(comparison.landmarks) < len(self.labels_):
            masses = combine_evidence(self.sources_, self._rule())
        self.similarity_, self.dissimilarity_ = masses.similar, masses.dissimilar
        return self

    def to_record(self) -> tuple[Any, Arrays]:
        """The fitted model as JSON-ready data and plain arrays."""
        check_is_fitted(self, "sources_")
        return to_record(_Saved(self.get_params(), self.sources_))

    @classmethod
    def from_record(cls, record: Any, arrays: Arrays) -> Self:
        saved = from_record(_Saved, record, arrays)
        model = cls(**saved.parameters)
        model.sources_ = saved.sources
        return model.recombine()

    def _rule(self) -> Rule:
        return Rule(self.alpha, self.combine, self.evidence_weight)
