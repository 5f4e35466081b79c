"""The Composition tab: a calibration on the standards, and the unknowns' compositions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.common.folds import Parity
from matsim_core.common.records import digest
from matsim_core.common.steps import Steps
from matsim_core.common.words import counted, listed, number, plus_minus, shortened
from matsim_core.figures.samples import sample_figure
from matsim_core.project.pattern_accounts import calibration_account
from matsim_core.tables.frame import side_by_side
from matsim_core.ui import jobs, recording
from matsim_core.ui.loading import awaited
from matsim_core.ui.text import finding
from matsim_core.ui.widgets import chart, csv_button, number_formats, row_table
from matsim_core.ui.xrd.library import control, preset
from matsim_core.ui.xrd.stages import InUse
from matsim_core.ui.xrd.to_table import offer_rows
from matsim_core.xrd.calibration import CompositionCalibration
from matsim_core.xrd.ranges import gaps
from matsim_core.xrd.samples import likely_composition


@dataclass(frozen=True)
class _Result:
    values: np.ndarray
    errors: np.ndarray
    lines: int
    left_out: Parity | None = None


def view(data: InUse) -> None:
    options = list(data.numbers)
    if not options:
        st.info(
            "Under Samples, add a column with the composition of each standard, and leave it "
            "empty for the unknowns."
        )
        return
    start = next(
        (name for name in preset("composition", []) if name in options),
        likely_composition(data.numbers),
    )
    name = st.selectbox(
        "Composition",
        options,
        options.index(start),
        help="Patterns with a value are the standards; those without are the unknowns.",
        width=330,
        **control("calibrated"),
    )
    x = data.numbers[name]
    known = x.notna().to_numpy()

    def work(_: _Result | None) -> Steps[_Result]:
        standards = [p for p, given in zip(data.patterns, known, strict=True) if given]
        unknowns = [p for p, given in zip(data.patterns, known, strict=True) if not given]
        model = CompositionCalibration().fit(standards, x[known])
        found = (*model.estimate(unknowns), len(model.calibration_.tracks.slope))
        yield 0.2, _Result(*found)
        yield 1.0, _Result(*found, model.leave_one_out())

    key = digest("calibration", data.key, x, *(gap for p in data.patterns for gap in gaps(p)))
    result = awaited(
        "calibration",
        jobs.run("calibration", key, work, scope=key, kind=_Result),
        "Following the lines",
    )
    if result is None:
        return
    finding(_headline(data.names[~known], x, result))
    recording.account(data.account + calibration_account(name))
    left, right = st.columns(2, gap="medium")
    with left:
        _unknowns(data.names[~known], x, result)
    with right:
        if result.left_out is None:
            st.caption("Leaving each standard out in turn…")
        else:
            _left_out(data, x[known], result.left_out)
    offer_rows(data, x, result.values)


def _headline(names: pd.Series, x: pd.Series, result: _Result) -> str:
    found = [
        f"{plus_minus(value, error)} for {name}"
        for name, value, error in zip(names, result.values, result.errors, strict=True)
        if np.isfinite(value)
    ]
    basis = f"{counted(result.lines, 'line')} followed through {counted(x.count(), 'standard')}"
    if not found:
        return f"The calibration has {basis}."
    return f"{x.name} is {listed(shortened(found, 4))}, from {basis}."


def _unknowns(names: pd.Series, x: pd.Series, result: _Result) -> None:
    if names.empty:
        st.info("Every pattern is a standard. Add an unknown, or empty a cell under Samples.")
        return
    outside = (result.values < x.min()) | (result.values > x.max())
    notes = np.select(
        [np.isnan(result.values), outside], ["Another phase?", "Outside the standards"], ""
    )
    found = pd.DataFrame({x.name: result.values, "±": result.errors, "Note": notes}, names.index)
    table = side_by_side(names, found)
    row_table(table, "unknowns", column_config=number_formats(table, least=3))
    two = x.count() < 3
    st.caption(
        "An error bar needs a third standard."
        if two
        else "± is one standard error, from the standards' scatter and the pattern's own lines."
    )
    csv_button("Download the compositions", "compositions", lambda: table)


def _left_out(data: InUse, x: pd.Series, parity: Parity) -> None:
    if not len(parity.rows):
        st.info("Checking the calibration needs standards of three or more compositions.")
        return
    given = x.iloc[parity.rows].rename(f"Given {x.name}")
    found = pd.Series(parity.predicted, given.index, name=f"Predicted {x.name}")
    sentence = (
        "Each standard, predicted without its composition's patterns: mean error "
        f"{number(parity.mae, 2)}."
    )
    if failed := len(x) - len(given):
        sentence += f" {failed} could not be predicted."
    names, selected = data.names[given.index], np.isin(given.index, data.ids[data.selected])
    figure = sample_figure(given, found, names, selected=selected, parity=True)
    chart(figure, "calibration", sentence, lambda: side_by_side(names, given, found))
