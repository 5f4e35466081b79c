"""What is searched: the Data page's table, the example, or a result from the terminal."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import streamlit as st

from matsim_core.alloys.binaries import is_rare_earth_binary
from matsim_core.alloys.dataset import Recipe
from matsim_core.alloys.suggestions import suggest_descriptors, suggest_target
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.records import digest
from matsim_core.common.words import counted
from matsim_core.examples.catalogue import DEFAULT_EXAMPLE, EXAMPLES
from matsim_core.examples.origin import Origin
from matsim_core.project.account import Account
from matsim_core.project.alloy_accounts import search_account
from matsim_core.relevance.problem import Problem, table_problem
from matsim_core.relevance.saved import ENDING, SavedSearch, read_search
from matsim_core.relevance.search import Search
from matsim_core.ui import handover, selection, settings, workspace
from matsim_core.ui.cache import cached
from matsim_core.ui.data.choices import SETS
from matsim_core.ui.loading import attempt
from matsim_core.ui.server import OPENED
from matsim_core.ui.sidebar import data_in_use, table_in_use
from matsim_core.ui.widgets import kept

_TABLE, _EXAMPLE, _RESULT = "The Data page's table", "Simulated binaries", "The opened result"
Opened = tuple[str, SavedSearch]  # with its key


@dataclass(frozen=True)
class Source:
    title: str
    origin: Origin
    problem: Problem
    key: str
    draft: workspace.Draft | None = None
    finished: Search | None = None

    def account(self, search: Search, cut: float, linkage: str) -> Account:
        own = search_account(search, cut, linkage, opened=self.draft is None)
        return self.draft.account + own if self.draft else own


def choose_source(notices: Any) -> Source:
    current, opened = workspace.active(), _opened()
    # The opening table hides two mechanisms, which no subset of descriptors explains.
    untouched = current.example is EXAMPLES[DEFAULT_EXAMPLE]
    kinds = [_TABLE, _EXAMPLE, *[_RESULT] * (opened is not None)]
    fresh = opened and settings.remembered("search opened on", None, linked=False) == current.token
    kind = st.selectbox(
        "Data",
        kinds,
        2 if fresh else int(untouched and not handover.has_rows()),
        width=210,
        **kept(f"searched {current.token} {opened and opened.key} {handover.has_rows()}"),
    )
    if opened and kind == _RESULT:
        selection.use("searched rows")
        y = opened.problem.y
        size = f"{counted(len(y), 'row')} · {y.name}"
        data_in_use("Opened result", opened.title, size, opened.origin, y.index.to_numpy())
        return opened
    if kind == _EXAMPLE:
        selection.use("binaries")
        current = workspace.example_draft("simulated-binaries")
    else:
        with notices:
            current = handover.with_rows(current)
    recipes = _recipes(current)
    if len(recipes) > 1:
        name = st.selectbox("Descriptors", recipes, width=290, **kept(f"sets {current.key}"))
        current = replace(current, recipe=recipes[name])
    table_in_use(current)
    key = digest("subset problem", current.key)
    problem = cached(key, lambda: table_problem(current.dataset))
    return Source(current.title, current.origin, problem, key, current)


def _recipes(current: workspace.Draft) -> dict[str, Recipe]:
    recipe, dataset, table = current.recipe, current.dataset, current.table
    recipes = {"As on the Data page": recipe}
    if dataset.has_composition:
        others: list[Any] = ["fractions", "compositional"]
        others += ["binary-all"] * bool(is_rare_earth_binary(dataset.fractions).all())
        for kind in (kind for kind in others if kind != dataset.descriptor_set):
            recipes[SETS[kind].capitalize()] = replace(recipe, descriptor_set=kind)
        own = suggest_descriptors(table, recipe.target or str(suggest_target(table)))
        if len(own) > 1 and dataset.descriptor_set != "own":
            recipes[f"The table's own {len(own)} columns"] = replace(
                recipe, descriptor_set="own", columns=tuple(own), volume=None
            )
    return recipes


def open_result(file: IO[bytes], name: str, *, limited: bool) -> None:
    saved = read_search(file, name, limited=limited)
    if saved.search is None:
        raise MatsimError(f"{quoted(name)} has no scores yet. Run matsim search on it first.")
    key = digest("opened", saved)
    st.session_state["opened search"] = cached(key, lambda: (key, saved))
    settings.remember("search opened on", workspace.active().token, linked=False)


def _opened() -> Source | None:
    def open_named() -> None:
        with path.open("rb") as file:
            open_result(file, path.name, limited=False)

    path = Path(os.environ.get(OPENED, ""))
    if path.suffix.lower() == ENDING and not st.session_state.get("named search read"):
        st.session_state["named search read"] = True
        attempt(open_named)
    if "opened search" not in st.session_state:
        return None
    key, saved = st.session_state["opened search"]
    return Source(
        saved.title,
        Origin(saved.credit, saved.simulated),
        saved.problem,
        key,
        finished=saved.search,
    )


def _uploaded() -> None:
    if file := st.session_state["search file"]:
        attempt(lambda: open_result(file, file.name, limited=True))


def result_uploader() -> None:
    st.file_uploader("Open a result of `matsim search`", key="search file", on_change=_uploaded)
