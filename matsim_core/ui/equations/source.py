"""What the equation is fitted to: the Data page's table, or a table of sites and moments."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from matsim_core.alloys.moments import TEMPLATE, read_sites
from matsim_core.alloys.rows import Describer
from matsim_core.common.records import digest
from matsim_core.common.words import counted
from matsim_core.examples.catalogue import DEFAULT_EXAMPLE, EXAMPLES, example_sites
from matsim_core.examples.origin import SIMULATED, Origin
from matsim_core.examples.simulated import heusler_sites
from matsim_core.hde.equation import Equation
from matsim_core.hde.problem import Problem, site_problem, site_targets, table_problem
from matsim_core.project.account import Account
from matsim_core.project.alloy_accounts import site_problem_account, table_problem_account
from matsim_core.project.table import Sites
from matsim_core.tables.layout import read_cells
from matsim_core.ui import handover, selection, settings, workspace
from matsim_core.ui.cache import cached
from matsim_core.ui.frame import link
from matsim_core.ui.loading import attempt, show_failure
from matsim_core.ui.sidebar import data_in_use, table_in_use
from matsim_core.ui.widgets import csv_button, kept
from matsim_core.whatif.rivals import Rival

_TABLE, _SITES = "The Data page's table", "Sites and moments"


@dataclass(frozen=True)
class Source:
    problem: Problem
    key: str
    account: Account
    draft: workspace.Draft | None = None


def choose_problem(notices: Any) -> Source:
    current = workspace.active()
    # The opening table hides two mechanisms, which no one equation fits.
    narrowed = handover.has_rows()
    start = _SITES if current.example is EXAMPLES[DEFAULT_EXAMPLE] and not narrowed else _TABLE
    kind = st.selectbox(
        "Data", [_TABLE, _SITES], int(start == _SITES), width=210, **kept(_kind_key())
    )
    if kind == _SITES:
        return _from_sites()
    with notices:
        current = handover.with_rows(current)
    table_in_use(current)
    dataset = current.dataset
    products = dataset.has_composition and st.selectbox(
        "Descriptors",
        [True, False],
        int(dataset.descriptor_set != "compositional"),
        lambda own: "Fractions and their products" if own else "As on the Data page",
        help="d_Fe is the atomic fraction of Fe. The Data page's conditions are used with both.",
        width=250,
        **kept(f"products {current.token} {dataset.descriptor_set}"),
    )
    link("Data", "Change the target")
    key = digest("problem", current.key, products)
    problem = cached(key, lambda: table_problem(dataset, products))
    return Source(problem, key, current.account + table_problem_account(products), current)


def _read(content: bytes, name: str) -> Sites:
    table = read_sites(read_cells(content, name))
    table.amplitudes()  # a table without any is refused now, while the old one is still there
    return Sites(name, table, digest(table), Origin())


def _example() -> Sites:
    return Sites("Simulated Heuslers", table := example_sites(), digest(table), SIMULATED)


def _kind_key() -> str:
    return f"fit {workspace.active().token} {handover.has_rows()}"


def load_sites(file: Any) -> None:
    st.session_state["sites"] = _read(file.getvalue(), file.name)
    settings.restore({_kind_key(): _SITES})
    selection.select()


def _uploaded() -> None:
    if file := st.session_state["site file"]:
        attempt(lambda: load_sites(file))


def _from_sites() -> Source:
    selection.use("compounds")
    sites: Sites = st.session_state.get("sites") or cached("example sites", _example)
    targets = cached(digest("targets", sites.key), lambda: list(site_targets(sites.table, 0)))
    target = st.selectbox("Target", targets, width=210, **kept(f"target {sites.key}"))
    possible = target in sites.table.properties
    amplitudes = st.selectbox(
        "Descriptors",
        [True, False] if possible else [False],
        format_func=lambda own: f"{'Amplitudes' if own else 'Fractions'} and their products",
        help="M_Fe is the size of the Fe moments per volume, in μB/Å³. d_Fe is a fraction.",
        width=250,
        **kept(f"amplitudes {possible}"),
    )
    with st.popover("Site table"):
        st.file_uploader(
            "Your own: one row for each element on each site", key="site file", on_change=_uploaded
        )
        threshold = st.slider(
            "Ignore moments under (μB)",
            0.0,
            1.5,
            0.0,
            0.05,
            help="Small moments may be induced by neighbours. The paper uses 0 and 0.5.",
            **kept("threshold"),
        )
        key = digest("problem", sites.key, target, threshold, amplitudes)
        problem = cached(key, lambda: site_problem(sites.table, target, threshold, amplitudes))
        size = f"{counted(len(problem.y), 'compound')} of {len(sites.table.names):,} have {target}"
        data_in_use("Site table", sites.title, size, sites.origin, problem.y.index.to_numpy())
        csv_button("The empty template", "site-template", lambda: TEMPLATE)
        csv_button("The simulated example", "simulated-sites", heusler_sites)
    show_failure()
    account = site_problem_account(not sites.origin.simulated, target, threshold, amplitudes)
    return Source(problem, key, account)


def offer_equation(source: Source, equation: Equation) -> None:
    if source.draft and not source.draft.recipe.rows:
        describer = Describer.for_dataset(source.draft.dataset)
        rival = Rival("The equation", describer, equation, source.problem.factors)
        workspace.offer(source.draft, cached(digest("rival", source.key, equation), lambda: rival))
