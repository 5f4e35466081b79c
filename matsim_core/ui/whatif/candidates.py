"""Which alloys to screen: generated within limits, or uploaded."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from matsim_core.alloys.elements import element_table
from matsim_core.alloys.rows import Alloys
from matsim_core.alloys.table import examine
from matsim_core.common.limits import MAX_CANDIDATES
from matsim_core.common.records import digest
from matsim_core.common.words import counted, listed, number
from matsim_core.similarity.experts.features import Training
from matsim_core.tables.layout import Cells, read_cells
from matsim_core.tables.reading import TableReading
from matsim_core.tables.reading_words import statements
from matsim_core.ui import settings, workspace
from matsim_core.ui.cache import cached
from matsim_core.ui.loading import attempt, show_failure
from matsim_core.ui.questions import ask
from matsim_core.ui.text import literal
from matsim_core.ui.widgets import csv_button, kept
from matsim_core.ui.workspace import control
from matsim_core.whatif.candidates import (
    USUAL_CANDIDATES,
    Limit,
    Space,
    from_table,
    generate,
    random_conditions,
    under,
    under_any,
)

_USUAL_ELEMENTS = 16
_TRACE = 0.5  # at.%: less than the finest step
_STEPS = {
    "Equal parts": None,
    "10 at.%": 10.0,
    "5 at.%": 5.0,
    "2 at.%": 2.0,
    "1 at.%": 1.0,
    "0.5 at.%": 0.5,
}
Upload = tuple[str, Cells, str]  # the file's name, its cells and their key


@dataclass(frozen=True)
class Candidates:
    key: str
    make: Callable[[], tuple[Alloys, str]]  # the alloys, and a sentence on them; it may be slow
    names: tuple[str, ...] = ()


def choose_candidates(known: Training, alloy: Alloys) -> Candidates | None:
    source = st.segmented_control(
        "Candidates",
        ["Generate", "Upload"],
        default="Generate",
        required=True,
        **kept("candidates"),
    )
    if source == "Upload":
        return _uploaded(alloy)
    if not known.describer.elements:
        text = "They are random rows within the known ranges."
        return Candidates(
            "random", lambda: (random_conditions(known.alloys, USUAL_CANDIDATES), text)
        )
    space, most = _space(known)
    varied = bool(alloy.conditions.size) and st.toggle(
        "Vary the conditions too",
        known.alloys.count_compositions() == 1,
        help="At random within their known ranges. Otherwise they are those set above.",
        **control("vary conditions"),
    )

    def make() -> tuple[Alloys, str]:
        fractions, total = generate(space, most)
        size = f"{total:,.0f}" if total < 1e12 else number(total)
        text = f"They are a random sample of the {size} within the limits."
        text = text if total > len(fractions) else "They are all that the limits allow."
        if varied:
            alloys = under_any(fractions, known.alloys, most)
            return alloys, "Their conditions are random within the known ranges."
        return under(fractions, alloy), text + " The conditions are those set above." * bool(
            alloy.conditions.size
        )

    return Candidates(digest(space, most, varied or alloy.conditions), make)


def _space(known: Training) -> tuple[Space, int]:
    """It starts as what the data covers."""
    percent = 100 * known.describer.fractions(known.alloys)
    alloying = percent >= _TRACE
    sizes, counts = alloying.sum(axis=1), alloying.sum()
    common = counts[counts > 0].nlargest(_USUAL_ELEMENTS).index
    options = dict.fromkeys([*percent, *element_table().index])
    elements = st.multiselect(
        "From the elements",
        options,
        [e for e in percent if e in common],
        wrap=True,
        **control("pool"),
    )
    typical = np.quantile(sizes, [0.1, 0.9]).round().astype(int).tolist()
    fewest, most = st.slider(
        "Elements in an alloy", 1, max(10, *typical), typical, **control("sizes")
    )
    equal = np.allclose(percent.max(axis=1), 100 / sizes)
    left, right = st.columns(2)
    traces = percent[alloying].median().min() < 3
    usual_step = list(_STEPS.values()).index(None if equal else 1.0 if traces else 5.0)
    step = left.selectbox("In steps of", _STEPS, usual_step, **control("step"))
    number_screened = right.selectbox(
        "Screen at most",
        [USUAL_CANDIDATES, 100_000, MAX_CANDIDATES],
        format_func="{:,}".format,
        **kept("most candidates"),
    )
    limits = []
    with st.expander("Limits of each element (at.%)"):
        for element in elements:
            seen = percent.get(element, np.array([0, 100]))
            usual = int(seen.min() + 1e-9), min(int(np.ceil(seen.max() - 1e-9)), 100)
            limits.append(
                Limit(element, *st.slider(element, 0, 100, usual, **control(f"limit {element}")))
            )
    return Space(tuple(limits), fewest, most, _STEPS[step]), number_screened


def _uploaded(alloy: Alloys) -> Candidates | None:
    def load() -> None:
        if file := st.session_state["candidate file"]:
            cells = read_cells(file.getvalue(), file.name)
            examine(
                cells, TableReading()
            )  # what cannot be read is refused while the old list is still there
            st.session_state["candidate table"] = file.name, cells, digest(cells)

    st.file_uploader(
        "A table with a composition in each row, and any conditions",
        key="candidate file",
        on_change=lambda: attempt(load),
    )
    show_failure()
    if "candidate table" not in st.session_state:
        return None
    name, cells, key = st.session_state["candidate table"]
    basis = settings.remembered(f"basis {key}", None)
    said = TableReading(**{"basis": basis} | settings.remembered(f"candidate reading {key}", {}))
    table = cached(digest("candidates", key, said.options), lambda: examine(cells, said))

    def answer(fields: dict[str, Any]) -> None:
        options = said.with_answer(fields).options
        settings.remember(f"basis {key}", options.pop("basis", None))
        settings.remember(f"candidate reading {key}", options)

    def take_back() -> None:
        settings.remember(f"basis {key}", None)
        settings.remember(f"candidate reading {key}", {})

    if said.options:
        words = listed([sentence for sentence, _ in statements(said)])
        st.button(literal(f"You said: {words}. Change that"), on_click=take_back, type="tertiary")
    usual = workspace.active().table.said.options
    usual = {name: usual[name] for name in ("balance", "basis") if name in usual}
    if usual and not said.options and any(q.stops != "nobody" for q in table.questions):
        words = listed([sentence for sentence, _ in statements(TableReading(**usual))])
        st.button(literal(f"As in your table: {words}"), on_click=answer, args=(usual,))
    # Candidates have no results yet, so no column's role is in doubt.
    if not ask(
        [q for q in table.questions if table.has_composition or q.stops != "nobody"], key, answer
    ):
        return None
    units = workspace.active().table.values.units
    key = digest(
        "uploaded", key, said.options, alloy.conditions, alloy.fractions.shape[1] > 0, units
    )
    found = cached(key, lambda: from_table(table, alloy, units))
    if len(found.left_out):
        row, _, reason = found.left_out.iloc[0]
        st.warning(literal(f"{counted(len(found.left_out), 'row')} left out. Row {row}: {reason}"))
        csv_button("The rows left out", "candidates-left-out", lambda: found.left_out)
    text = f"They are from {name}."
    if found.assumed:
        st.warning(
            literal(f"It has no column {listed(found.assumed, 'or')}. The setting above is used.")
        )
    return Candidates(key, lambda: (found.alloys, text), found.names)
