"""What an equation is fitted to: a target and one of the paper's descriptor sets."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from matsim_core.alloys.dataset import Dataset
from matsim_core.alloys.moments import SiteTable
from matsim_core.alloys.products import Factors, fraction_products, with_products
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.tables.frame import side_by_side


@dataclass(frozen=True)
class Problem:
    """The frames are indexed by row id."""

    X: pd.DataFrame
    y: pd.Series  # named, with its unit
    names: pd.Series
    groups: np.ndarray  # equal for rows that must share a fold
    factors: Factors
    other_targets: pd.DataFrame
    total_amplitude: pd.Series | None = None  # M = Σ M_Z, for the power law

    @property
    def inputs(self) -> pd.DataFrame:
        """The descriptors that are not products of others."""
        return self.X.drop(columns=list(self.factors))

    def with_target(self, y: pd.Series) -> "Problem":
        """For the rows that have a value of it."""
        known = y.notna().to_numpy()
        if not known.any():
            raise MatsimError(f"{quoted(y.name)} has no values. Choose another target.")
        total = self.total_amplitude
        return replace(
            self,
            X=self.X[known],
            y=y[known],
            names=self.names[known],
            groups=self.groups[known],
            other_targets=self.other_targets[known].drop(columns=y.name, errors="ignore"),
            total_amplitude=None if total is None else total[known],
        )


def table_problem(dataset: Dataset, products: bool) -> Problem:
    """The Data page's descriptors; or fractions, their `products` and the conditions."""
    X, factors = dataset.descriptors.frame, Factors()
    if products:
        X, factors = fraction_products(dataset.fractions)
        X = side_by_side(X, dataset.condition_descriptors)
    others = dataset.others.drop(columns=list(dataset.conditions)).select_dtypes("number")
    return Problem(
        X,
        pd.Series(dataset.y, dataset.ids, name=dataset.label),
        pd.Series(dataset.names, dataset.ids, name="Name"),
        dataset.composition_id,
        factors,
        others.dropna(axis=1, how="all"),
    )


def site_targets(sites: SiteTable, threshold: float) -> pd.DataFrame:
    return side_by_side(sites.properties, sites.amplitudes(threshold).add_suffix(" (μB/Å³)"))


def site_problem(sites: SiteTable, target: str, threshold: float, amplitudes: bool) -> Problem:
    """Amplitudes and their products, or fractions and theirs. An amplitude needs the latter."""
    fractions, total, others = sites.fractions, None, site_targets(sites, threshold)
    y = others[target]
    if amplitudes and target in sites.properties:
        moments = sites.amplitudes(threshold)
        (X, factors), total, others = (
            with_products(moments, list(moments)),
            moments.sum(axis=1),
            sites.properties,
        )
    else:
        X, factors = fraction_products(fractions)
    groups = pd.util.hash_pandas_object(fractions.round(6), index=False).to_numpy()
    names = pd.Series(sites.names, name="Name")
    return Problem(X, y, names, groups, factors, others, total).with_target(y)
