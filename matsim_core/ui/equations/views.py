"""The tabs under the equation: surfaces, a second target, the offset and the exports."""

import pandas as pd
import streamlit as st

from matsim_core.alloys.roles import is_label
from matsim_core.common.digits import spread_digits
from matsim_core.common.records import digest
from matsim_core.common.words import listed, number, precise
from matsim_core.figures.equations import generation_figure, surface_figure
from matsim_core.hde import export
from matsim_core.hde.search import Plan
from matsim_core.hde.surface import surface
from matsim_core.tables.frame import side_by_side
from matsim_core.ui import selection
from matsim_core.ui.equations import stages
from matsim_core.ui.equations.stages import Run
from matsim_core.ui.loading import awaited
from matsim_core.ui.text import literal
from matsim_core.ui.widgets import chart, csv_button, kept


def surfaces(run: Run, key: str, generation: int) -> None:
    problem, equation = run.problem, run.equation(generation)
    varied = list(problem.inputs.loc[:, problem.inputs.nunique() > 1])
    used = [name for name in export.inputs(equation, problem.factors) if name in varied]
    options = list(dict.fromkeys([*used, *varied]))
    axes = st.multiselect(
        "Two descriptors give a contour, three give isosurfaces",
        options,
        options[:2],
        max_selections=3,
        **kept(f"axes {key} {options[:2]}"),
    )
    if len(axes) < 2:
        st.info("Pick two or three descriptors.")
        return
    found = surface(problem, equation, [str(name) for name in axes])
    sentence = (
        "Colour is the equation; the points carry their observed values. Outside the outline "
        "it extrapolates."
    )
    if found.held:
        held = [
            f"{name} = {number(value, spread_digits(problem.inputs[name], least=3))}"
            for name, value in list(found.held.items())[:5]
        ]
        sentence += (
            f" Its other inputs are held at their medians, such as {listed(held)}, but the "
            "points' are not."
        )
    figure = surface_figure(problem, found, selection.flags(problem.y.index.to_numpy()))
    chart(figure, "surface", sentence, lambda: found.grid.assign(Equation=found.values))


def _offsets(runs: list[Run], generation: int) -> None:
    curves = {
        str(run.problem.y.name): pd.DataFrame(
            {
                "Offset a, in the target's unit": [
                    found.equation.offset for found in run.generations
                ]
            },
            range(1, len(run.generations) + 1),
        )
        for run in runs
    }
    offset = precise(runs[0].equation(generation).offset, runs[0].training(generation).mae)
    sentence = f"The offset is {offset} here. It is the "
    sentence += "prediction where every term is zero; if that should vanish, so should the offset."
    chart(
        generation_figure(curves, generation),
        "offset",
        sentence,
        lambda: pd.concat(curves, names=["Target", "Generation"]).reset_index(),
        on_select=None,
    )


def second_target(run: Run, key: str, plan: Plan, generation: int) -> None:
    problem, runs = run.problem, [run]
    options = [name for name, column in problem.other_targets.items() if not is_label(column)]
    if options:
        name = st.selectbox("Compare with", options, width=330, **kept(f"second {key}"))
        other = problem.with_target(problem.other_targets[name])
        status = stages.search(
            "second target", other, digest(key, name), Plan(plan.refit, plan.banned)
        )
        if (second := awaited("second target", status)) is None:
            return
        runs.append(second)
        for side, own in zip(st.columns(2, border=True), runs, strict=True):
            g = min(generation, len(own.generations))
            score = (
                f", cross-validated R² {number(own.validation.parity(g).r2)}"
                if own.validation
                else ""
            )
            side.caption(literal(f"{len(own.problem.y):,} rows, generation {g}{score}"))
            side.latex(
                export.to_latex(
                    own.printed(g), str(own.problem.y.name), problem.factors, terms_in_a_line=1
                )
            )
    else:
        st.caption("The table has no second numeric column to compare with.")
    _offsets(runs, generation)


def exports(run: Run, generation: int) -> None:
    problem, equation = run.problem, run.equation(generation)
    columns = export.inputs(equation, problem.factors)
    st.caption("All three are at full precision. Point at a box to copy it.")
    st.markdown("**LaTeX**, with the package amsmath")
    st.code(
        export.to_latex(equation, str(problem.y.name), problem.factors), "latex", wrap_lines=True
    )
    st.markdown("**Python**")
    st.code(export.to_python(equation, problem.factors), "python")
    letters = [f"{name} in {export.column_letter(k)}" for k, name in enumerate(columns)]
    st.markdown(f"**Spreadsheet**, for row 2, with {literal(listed(letters))}")
    formula = export.to_spreadsheet(equation, problem.factors)
    comma = st.toggle("My spreadsheet writes decimal commas", **kept("decimal commas"))
    st.code(formula.replace(".", ",") if comma else formula, None, wrap_lines=True)
    values = pd.Series(equation.values(problem.X), problem.X.index, name="Equation")
    table = side_by_side(problem.X[columns], problem.names, problem.y, values)
    csv_button("Download a sheet with these columns", "equation", lambda: table)
