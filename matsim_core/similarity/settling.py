"""Whether more draws would still change the matrix."""

from dataclasses import dataclass, replace

import numpy as np

from matsim_core.common.sampling import fixed_sample
from matsim_core.similarity.evidence import Rule, combine_evidence
from matsim_core.similarity.sources import Sources

SETTLED = 0.03
_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Settling:
    error: float  # standard error of an entry: how much it depends on the luck of the draws
    unseen: float  # share of the pairs that no draw has judged

    @property
    def settled(self) -> bool:
        return self.error <= SETTLED and self.unseen < 0.001


def settling(sources: Sources, rule: Rule) -> Settling:
    """Compare the two halves of the draws. Their difference is twice the error of the whole."""
    rows = fixed_sample(len(sources.y), _SAMPLE_ROWS)
    pairs = np.triu_indices(len(rows), k=1)
    held_out = sources.held_out[:, rows].astype(float)
    unseen = float(((held_out.T @ held_out)[pairs] == 0).mean())
    half = sources.n_draws // 2
    if not half:
        return Settling(1.0, unseen)
    # The plain rule has no limit to settle on, so the averaged evidence stands in for it.
    first, second = (
        combine_evidence(sources.draws(*part), replace(rule, combine="averaged"), rows).similar
        for part in ((0, half), (half, sources.n_draws))
    )
    return Settling(float(np.sqrt(((first - second)[pairs] ** 2).mean()) / 2), unseen)
