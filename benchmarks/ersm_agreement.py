"""eRSM on planted mechanisms and on the paper's alloys: python -m benchmarks.ersm_agreement"""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from matsim_core import ERSM
from matsim_core.examples.catalogue import load_example
from matsim_core.examples.simulated import mechanisms
from matsim_core.similarity.checks import parity_grid
from matsim_core.similarity.evidence import Rule
from matsim_core.similarity.groups import compare, find_groups
from matsim_core.similarity.summary import describe_group

SEEDS = range(100, 110)


def planted(count):
    rows = []
    for seed in SEEDS:
        frame, truth = mechanisms(count, seed=seed)
        X, y = frame.to_numpy()[:, :2], frame.to_numpy()[:, 2:]
        model = ERSM().fit(X, y)
        alone = (KMeans(count, random_state=0).fit_predict(part) for part in (X, y))
        rows.append(
            (
                len(model.groups_) == count,
                adjusted_rand_score(truth, model.labels_),
                np.isin(np.flatnonzero(truth < 0), model.outliers_).mean(),
                max(adjusted_rand_score(truth, labels) for labels in alone),
            )
        )
    right, ari, found, alone = np.array(rows).T
    print(
        f"{count} planted: right count in {right.sum():.0f} of {len(rows)}; ARI mean "
        f"{ari.mean():.2f}, least {ari.min():.2f}; outliers found mean {found.mean():.0%}, least "
        f"{found.min():.0%}; k-means on X or y alone at most {alone.max():.2f}"
    )


def paper(target):
    dataset = load_example("quaternaries", target=target)
    first, second = (ERSM(random_state=s).fit(dataset.descriptors, dataset.y) for s in (0, 1))
    pairs = np.triu_indices(len(dataset.y), 1)
    similar = first.similarity_[pairs]
    print(
        f"{target}: seeds correlate {np.corrcoef(similar, second.similarity_[pairs])[0, 1]:.4f}; "
        f"saturated {((similar > 0.99) | (similar < 0.01)).mean():.1%}; "
        f"{len(first.outliers_)} outliers"
    )
    grouping = find_groups(compare(first.sources_, Rule()))
    magnetic = dataset.fractions[["Fe", "Co"]].sum(axis=1).to_numpy() > 0
    for k, inside in enumerate(grouping.member.T):
        own = parity_grid(dataset, grouping).cells[k][k]
        print(
            f"  {inside.sum()} alloys, {magnetic[inside].mean():.0%} with Fe or Co; own model R² "
            f"{own.r2:.3f}, MAE {own.mae:.3g}; {describe_group(dataset, inside)}"
        )


if __name__ == "__main__":
    for count in (1, 2, 3):
        planted(count)
    for target in ("Tc (K)", "Magnetization (T)"):
        paper(target)
