"""The Similarity page's settings."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from matsim_core.alloys.dataset import Dataset
from matsim_core.project.account import Account
from matsim_core.project.alloy_accounts import similarity_account
from matsim_core.similarity.evidence import DEFAULT_ALPHA, DEFAULT_WEIGHT, Rule
from matsim_core.similarity.hyperparameters import MAX_COMPONENTS
from matsim_core.similarity.mapping import DEFAULT_BLEND
from matsim_core.similarity.sources import DEFAULT_DRAWS, DEFAULT_RATIO, SourceKind
from matsim_core.ui.widgets import kept

HEATMAP = "heatmap fragment"


@dataclass(frozen=True)
class Settings:
    source: SourceKind
    ratio: float
    n_draws: int
    n_components: int | None
    seed: int
    rule: Rule
    blend: float
    regions: int | None

    def account(self, rule: Rule, draws: int) -> Account:
        """With the rule and the draws of the result in view, which may lag behind the controls."""
        return similarity_account(
            rule, self.source, self.ratio, draws, self.n_components, self.seed, self.blend
        )


def _alpha_moved() -> None:
    if st.session_state[HEATMAP]:
        st.rerun(HEATMAP)


def choose_settings(has_composition: bool) -> Settings:
    st.session_state[HEATMAP] = False  # until it has been drawn
    first, second, third, fourth, more = st.columns([5, 4, 4, 4.4, 2.2], vertical_alignment="top")
    alpha = first.slider(
        "Tolerance α",
        0.25,
        6.0,
        DEFAULT_ALPHA,
        0.25,
        help="How far outside a fitted function's band an alloy may lie and still count as "
        "explained by it. Lower is stricter. The paper uses 2.",
        on_change=_alpha_moved,
        **kept("alpha"),
    )
    source: Any = fourth.segmented_control(
        "Source kind",
        list(DEFAULT_RATIO),
        default="mixture",
        required=True,
        format_func={"mixture": "Mixture", "gp": "One GP"}.__getitem__,
        help="What each draw fits. A mixture of Gaussian processes (GPs) finds groups; "
        "one GP finds only outliers.",
        **kept("source"),
    )
    ratio = second.slider(
        "Sampling ratio",
        0.1,
        0.9,
        DEFAULT_RATIO[source],
        0.05,
        help="The share of the rows that each draw fits. It then judges only the other rows.",
        **kept(f"ratio {source}"),
    )
    n_draws = third.select_slider(
        "Draws",
        [5, 10, 25, 50, 100, 200, 400, 800, 1600],
        DEFAULT_DRAWS,
        help="How many random subsets are fitted. More draws give a less noisy picture.",
        **kept("draws"),
    )
    more.space(12)
    with more.popover("More", width="stretch"):
        combine: Any = st.radio(
            "Combine evidence",
            ["averaged", "plain"],
            format_func={"averaged": "Averaged", "plain": "Plain, as in the paper"}.__getitem__,
            horizontal=True,
            help="Draws share data, so Dempster's plain rule counts it again and again, and ends "
            "at 0 or 1. Averaging prevents that.",
            **kept("combine"),
        )
        weight = st.slider(
            "Evidence weight",
            1,
            50,
            int(DEFAULT_WEIGHT),
            disabled=combine == "plain",
            help="How many independent draws the averaged evidence counts as.",
            **kept("weight"),
        )
        components = _count(
            "Functions in a mixture",
            MAX_COMPONENTS,
            "Automatic takes as many as improve the prediction of held-out rows.",
            disabled=source == "gp",
        )
        blend = st.slider(
            "Shared elements in the map (Jaccard weight)",
            0.0,
            1.0,
            DEFAULT_BLEND,
            0.05,
            disabled=not has_composition,
            help="0 places alloys by mechanism alone, 1 by their elements alone.",
            **kept("blend"),
        )
        regions = _count(
            "Gaussian regions in the map", 8, "Automatic: one for each group, or one more."
        )
        seed = st.number_input("Seed", 0, 2**31, 0, help="Picks the draws.", **kept("seed"))
    components = None if source == "gp" else components
    rule = Rule(alpha, combine, float(weight))
    return Settings(source, round(ratio, 2), n_draws, components, seed, rule, blend, regions)


def choose_shade(dataset: Dataset, figure: str) -> pd.Series | None:
    """What colours a figure's points: the target, an element's share, or None for the groups."""
    shades = {dataset.label: dataset.y}
    shades |= {
        f"{name} (at.%)": 100 * dataset.fractions[name] for name in sorted(dataset.fractions)
    }
    name = st.selectbox(
        "Colour",
        ["", *shades],
        format_func=lambda name: f"Colour by {name or 'group'}",
        label_visibility="collapsed",
        width=240,
        **kept(f"shade {figure}"),
    )
    return pd.Series(shades[name], name=name) if name else None


def _count(label: str, most: int, help: str, disabled: bool = False) -> int | None:
    count = st.select_slider(
        label,
        range(most + 1),
        format_func=lambda n: str(n or "Automatic"),
        help=help,
        disabled=disabled,
        **kept(label),
    )
    return int(count) or None
