"""The page's stages: aligned patterns, prepared patterns, distances. Each has its own key."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.common.records import digest
from matsim_core.common.steps import Steps
from matsim_core.project.account import Account
from matsim_core.project.library import Library
from matsim_core.project.pattern_accounts import library_account
from matsim_core.ui import jobs, selection
from matsim_core.ui.cache import cached
from matsim_core.xrd.alignment import Series, align
from matsim_core.xrd.distances import DTW, distance_steps
from matsim_core.xrd.pattern import Pattern
from matsim_core.xrd.preparation import Preparation, prepare_patterns


@dataclass(frozen=True)
class InUse:
    """The patterns that are ticked, each with its wavelength."""

    key: str
    patterns: list[Pattern]
    samples: pd.DataFrame  # by id
    names: pd.Series  # by id
    account: Account

    @property
    def ids(self) -> np.ndarray:
        return np.asarray(self.names.index)

    @property
    def selected(self) -> np.ndarray:
        return selection.flags(self.ids)

    @property
    def numbers(self) -> pd.DataFrame:
        return self.samples.select_dtypes("number").dropna(axis=1, how="all")

    def aligned(self) -> Series:
        return cached(digest("aligned", self.key), lambda: align(self.patterns, keep_short=True))

    def prepared(self, steps: Preparation) -> tuple[Series, str]:
        key = digest("prepared, with gaps and the Kα2 that each shows", self.key, steps)
        with st.spinner("Preparing the patterns…"):
            return cached(key, lambda: prepare_patterns(self.aligned(), steps)), key


def in_use(library: Library, wavelength: float | None) -> InUse:
    """`wavelength` is for the patterns that have none."""
    patterns, samples = library.in_use(wavelength)
    key = digest(library.key, samples.index, [pattern.wavelength for pattern in patterns])
    names = pd.Series([pattern.name for pattern in patterns], samples.index, name="Pattern")
    return InUse(key, patterns, samples, names, library_account(library, wavelength, len(patterns)))


def distance_key(series: Series, key: str, measure: str, band: float) -> str:
    return digest("distances", key, measure, series.points(band) if measure == DTW else 0)


def distances(series: Series, key: str, measure: str, band: float) -> jobs.Status[np.ndarray]:
    def work(_: np.ndarray | None) -> Steps[np.ndarray]:
        for share, matrix in distance_steps(series, measure, band):
            yield share, matrix if share == 1 else None

    own = distance_key(series, key, measure, band)
    # Small sets take no time, and waiting for a job would only make the page blink.
    if len(series.names) * series.intensities.size * (2 * series.points(band) + 20) < 2e9:
        return jobs.Status(cached(own, lambda: list(work(None))[-1][1]), True, False, None)
    return jobs.run("distances", own, work, scope=own, kind=np.ndarray)
