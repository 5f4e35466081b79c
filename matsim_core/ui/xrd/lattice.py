"""The Lattice tab: each pattern's lattice constants, given a structure."""

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.common.errors import MatsimError
from matsim_core.common.records import digest
from matsim_core.common.steps import Steps
from matsim_core.common.threads import ordered_map
from matsim_core.common.words import counted, percent
from matsim_core.figures.patterns import overlay_figure
from matsim_core.figures.samples import sample_figure
from matsim_core.project.pattern_accounts import lattice_account
from matsim_core.tables.frame import side_by_side
from matsim_core.ui import jobs, recording
from matsim_core.ui.loading import awaited
from matsim_core.ui.text import literal
from matsim_core.ui.widgets import chart, csv_button, number_formats, row_table
from matsim_core.ui.xrd import controls, library
from matsim_core.ui.xrd.prepare import pattern_numbers
from matsim_core.ui.xrd.stages import InUse
from matsim_core.xrd.lattice import LatticeFit, fit_lattice
from matsim_core.xrd.pattern import Pattern
from matsim_core.xrd.structure import Structure

_GOOD_FIT = 0.7
_VOLUME = "Fitted volume (Å³)"
Fits = tuple[LatticeFit | str, ...]  # a fit, or why there is none


def view(data: InUse) -> None:
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        structure = controls.choose_structure()
        if structure is None:
            return
        numbers = list(data.numbers)
        hint = next(iter(library.preset("composition", [])), "temp").lower()
        against = controls.choose_column(
            "Plot against", "against", numbers, "Else the patterns' order.", hint
        )
        fit_zero = st.toggle("Fit a zero shift", True, **library.control("zero"))

    def fit(pattern: Pattern) -> LatticeFit | str:
        try:
            return fit_lattice(pattern, structure, fit_zero=fit_zero)
        except MatsimError as error:
            return str(error)

    def work(_: Fits | None) -> Steps[Fits]:
        fits = []
        for found in ordered_map(fit, data.patterns):
            fits.append(found)
            yield (
                len(fits) / len(data.patterns),
                tuple(fits) if len(fits) == len(data.patterns) else None,
            )

    key = digest("lattice, without gaps", data.key, structure, fit_zero)
    fits = awaited(
        "lattice", jobs.run("lattice", key, work, scope=key, kind=Fits), "Fitting each pattern"
    )
    if fits is None:
        return
    good = {i: f for i, f in zip(data.ids, fits, strict=True) if isinstance(f, LatticeFit)}
    if not good:
        raise MatsimError(str(fits[0]))
    place = library.current().structures.index(structure)
    recording.account(data.account + lattice_account(library.current(), place, fit_zero))
    table = _table(data, structure, fits)
    _plots(data, table, good, against)
    formats = dict.fromkeys(table.columns[1:-1], st.column_config.NumberColumn(format="%.4f"))
    constants = table.iloc[:, 1 : 1 + 2 * len(structure.constants)]
    row_table(table, "lattice", column_config=formats | number_formats(constants))
    with st.container(horizontal=True):
        csv_button("Download the constants", "lattice", lambda: table)
        volumes = table[[_VOLUME]].where(table["Note"] == "").set_axis(list(data.names))
        st.button(
            "Add the volumes to the sample table", on_click=library.set_columns, args=(volumes,)
        )


def _table(data: InUse, structure: Structure, fits: Fits) -> pd.DataFrame:
    titles = [f"{name} ({'Å' if name in 'abc' else '°'})" for name in structure.free_constants]
    rows = []
    for found in fits:
        row: dict[str, object] = {}
        if isinstance(found, LatticeFit):
            for title, value, error in zip(
                titles, found.structure.constants, found.errors, strict=True
            ):
                row |= {title: value, f"± {title}": error}
            row |= {
                _VOLUME: found.structure.volume,
                "Zero shift (°)": found.zero,
                "Explained": found.explained,
            }
        poor = (
            "Poor fit: another phase?"
            if isinstance(found, str) or found.explained < _GOOD_FIT
            else ""
        )
        rows.append(row | {"Note": found if isinstance(found, str) else poor})
    table = pd.DataFrame(rows, data.ids)
    return side_by_side(data.names, table.drop(columns="Note"), table["Note"])


def _plots(
    data: InUse, table: pd.DataFrame, fits: dict[int, LatticeFit], against: str | None
) -> None:
    left, right = st.columns(2, gap="medium")
    poor = (table["Note"] != "").to_numpy()
    with left:
        quantities = [name for name in table.columns[1:-2] if not name.startswith("±")]
        name = st.selectbox("Show", quantities, width=240, **library.control("constant"))
        x = (
            data.numbers[against]
            if against
            else pd.Series(data.ids + 1, data.ids, name="Pattern number")
        )
        errors = table[f"± {name}"].to_numpy() if f"± {name}" in table else None
        marked = {"Good fit": ~poor, "Poor fit": poor}
        sentence = (
            f"{counted(int((~poor).sum()), 'pattern')} fit well. The error bars are statistical "
        )
        sentence += "only: a wrong wavelength or sample height adds to them."
        figure = sample_figure(
            x, table[name], data.names, selected=data.selected, marked=marked, errors=errors
        )
        chart(figure, "lattice-plot", sentence, lambda: side_by_side(table, x))
    with right:
        shown = next((i for i in data.ids[data.selected] if i in fits), next(iter(fits)))
        found = fits[shown]
        st.markdown(f"**{literal(data.names[shown])}**")
        pair, names = np.array([found.observed, found.fitted]), ["Observed", "Fitted"]
        pattern = data.patterns[list(data.ids).index(shown)]
        chart(
            overlay_figure(found.two_theta, pair, names, pattern),
            "lattice-fit",
            f"The structure explains {percent(max(found.explained, 0))} of this pattern. "
            "Select another to see it.",
            lambda: pattern_numbers(found.two_theta, pair, names),
            on_select=None,
        )
