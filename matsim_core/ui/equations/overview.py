"""The equation of one generation: typeset, scored, and beside its rivals."""

import pandas as pd
import streamlit as st

from matsim_core.common.words import counted, listed, number, quantity
from matsim_core.figures.equations import descriptor_bars, generation_figure
from matsim_core.figures.samples import sample_figure
from matsim_core.hde.export import to_html, to_latex, to_python
from matsim_core.hde.summary import symbols_text, thin_terms_text
from matsim_core.project.report import Block
from matsim_core.tables.frame import side_by_side
from matsim_core.tables.units import header_unit
from matsim_core.ui import recording, selection
from matsim_core.ui.equations.stages import Run
from matsim_core.ui.equations.steering import steer
from matsim_core.ui.text import finding, literal
from matsim_core.ui.widgets import chart, kept

_CLOSE = 0.99
_RIVALS = 10


def choose_generation(run: Run, key: str) -> int:
    count = len(run.generations)
    chosen = st.select_slider(
        "Generation: the number of terms",
        range(count + 1),
        format_func=lambda g: str(g or "Best"),
        help="Best is the shortest equation that cross-validation finds as good as any.",
        **kept(f"generation {key}"),
    )
    return int(chosen) or run.default


def equation(run: Run, generation: int, others: pd.DataFrame | None) -> None:
    problem, text = run.problem, f"Generation {generation}: "
    if run.validation is None:
        text += f"training R² {number(run.training(generation).r2)}. Cross-validation follows."
    else:
        r2 = run.validation.parity(generation).r2
        text += f"cross-validated R² {number(r2)}"
        if others is not None:
            text += ", beside " + listed(
                [f"{name} {number(v)}" for name, v in others["R²"].items()]
            )
        text += ". It predicts little: don't read much into its terms." if r2 < 0.2 else "."
    finding(text)
    found, target = run.equation(generation), str(problem.y.name)
    printed = run.printed(generation)
    st.latex(to_latex(printed, target, problem.factors))
    remarks = f"{symbols_text(problem, found)} {thin_terms_text(problem, found)}".strip()
    st.caption(literal(remarks), text_alignment="center")
    typeset, code = to_html(printed, target, problem.factors), to_python(found, problem.factors)
    recording.add("equation", Block(remarks, html=typeset, code=code))


def against_observed(run: Run, generation: int, residuals: bool) -> None:
    problem = run.problem
    kind = "cross-validated" if run.validation else "training"
    parity = run.validation.parity(generation) if run.validation else run.training(generation)
    observed = problem.y.rename(f"Observed {problem.y.name}")
    predicted = pd.Series(parity.predicted, observed.index, name=f"Predicted {problem.y.name}")
    unit = header_unit(str(problem.y.name))
    if residuals:
        x, y = predicted, (observed - predicted).rename(f"Observed − predicted {problem.y.name}")
        worst = y.abs().idxmax()
        sentence = (
            f"The largest {kind} miss is {problem.names[worst]}, by {quantity(y[worst], unit)}. "
        )
        sentence += "Check a lone miss in the table; a curve or a fan means that the form is wrong."
    else:
        x, y = observed, predicted
        sentence = f"The {kind} mean error is {quantity(parity.mae, unit)}."
        if run.validation:
            sentence += " Each point comes from an equation that was grown without it."
    selected = selection.flags(observed.index.to_numpy())
    figure = sample_figure(x, y, problem.names, selected=selected, parity=not residuals)
    name = "residuals" if residuals else "equation-parity"
    chart(figure, name, sentence, lambda: side_by_side(problem.names, observed, predicted))


def learning_curves(run: Run, generation: int, others: pd.DataFrame | None) -> None:
    curves, sentence = run.scores, "Training scores only, so far."
    if run.validation:
        start = run.validation.overfits_from
        sentence = f"Cross-validation picks generation {run.default}. "
        sentence += f"Overfitting starts at {start}." if start else "No overfitting shows."
    chart(
        generation_figure(curves, generation, others),
        "generations",
        sentence,
        lambda: pd.concat(curves, names=["Score", "Generation"]).reset_index(),
        on_select=None,
    )


def rivals(run: Run, key: str, generation: int) -> None:
    found = run.generations[generation - 1]
    scores = pd.Series(found.scores, run.problem.X.columns, name="Score: |ρ| over the best |ρ|")
    others = scores.drop(found.descriptor).nlargest(_RIVALS - 1)
    top = pd.concat([scores[[found.descriptor]], others]).sort_values(
        ascending=False, kind="stable"
    )
    sentence = f"Generation {generation} took {found.descriptor}."
    if len(others):
        verdict = "a close choice" if others.iloc[0] > _CLOSE else "a clear choice"
        sentence += f" The runner-up, {others.index[0]}, scores {others.iloc[0]:.3f}: {verdict}."
    _bars("rivals", sentence, scores, top, [found.descriptor])
    steer(run, key, generation)


def across_folds(run: Run, generation: int) -> None:
    if run.validation is None:
        st.info("Cross-validation is still running.")
        return
    own = list(dict.fromkeys(step.descriptor for step in run.equation(generation).steps))
    chosen = [name for fold in run.validation.chosen for name in dict.fromkeys(fold[:generation])]
    counts = pd.Series(chosen).value_counts()
    counts = counts.reindex(list(dict.fromkeys([*own, *counts.index])), fill_value=0)
    folds = len(run.validation.chosen)
    counts.name = f"Folds, of {folds}, that chose it by generation {generation}"
    sentence = f"Of the equation's {counted(len(own), 'descriptor')}, every fold also chose "
    sentence += f"{(counts[own] == folds).sum()}. Those that few folds chose may be luck."
    _bars("folds", sentence, counts, counts.head(20), own)


def _bars(name: str, sentence: str, values: pd.Series, shown: pd.Series, chosen: list) -> None:
    """Some descriptors' values as bars; the download holds them all."""
    figure = descriptor_bars(shown, shown.index.isin(chosen))
    numbers = values.rename_axis("Descriptor").reset_index
    chart(figure, name, sentence, numbers, on_select=None)
