"""The groups in words, their table, and the evidence on one pair."""

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.alloys.dataset import Dataset
from matsim_core.common.digits import spread_digits
from matsim_core.common.words import counted, quantity
from matsim_core.figures.pair import pair_figure
from matsim_core.figures.style import colour
from matsim_core.project.report import Block
from matsim_core.similarity.evidence import Rule
from matsim_core.similarity.groups import Grouping, label_name
from matsim_core.similarity.summary import describe_group, group_table, members, noun, pair_evidence
from matsim_core.ui import handover, recording, selection
from matsim_core.ui.similarity.stages import Analysis
from matsim_core.ui.text import literal
from matsim_core.ui.widgets import chart, csv_button, row_table

_CARDS_IN_A_ROW = 4


def cards(dataset: Dataset, grouping: Grouping) -> None:
    labels = grouping.categories
    for start in range(0, len(labels), _CARDS_IN_A_ROW):
        columns = st.columns(min(len(labels), _CARDS_IN_A_ROW), border=True)
        for label, column in zip(labels[start:], columns, strict=False):
            inside = members(grouping, label)
            size = counted(int(inside.sum()), noun(dataset))
            if shared := int((grouping.member[inside].sum(axis=1) > 1).sum()):
                size += f", {shared:,} shared"
            with column.container(gap="xxsmall"):
                with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                    dot = f':color[●]{{foreground="{colour(label)}"}}'
                    st.markdown(f"{dot} **{label_name(label)}** · {size}", width="stretch")
                    st.button(
                        "Select",
                        key=f"select {label}",
                        on_click=selection.select,
                        args=(dataset.ids[inside],),
                        type="tertiary",
                    )
                text = describe_group(dataset, inside)
                if label >= 0:
                    width = quantity(grouping.width[label], dataset.unit, 2)
                    text += f"; fitted to ±{width} on its own rows"
                st.markdown(literal(text))
                recording.add(f"card {label}", Block(f"{label_name(label)}, {size}: {text}."))
                if label >= 0 and not inside.all():
                    _send_buttons(label_name(label), dataset.ids[inside])


def _send_buttons(name: str, ids: np.ndarray) -> None:
    with st.container(horizontal=True, gap="medium"):
        for page, label in (("Descriptors", "Its descriptors →"), ("Equations", "Its equation →")):
            if st.button(label, f"send {name} {page}", type="tertiary"):
                handover.send_rows(name, ids, page)


def table(dataset: Dataset, grouping: Grouping) -> None:
    frame, selected = group_table(dataset, grouping), selection.flags(dataset.ids)
    with st.container(horizontal=True, vertical_alignment="center"):
        csv_button("Download the groups", "groups", lambda: frame)
        only = selected.any() and st.toggle("Only the selected rows", key="only selected")
    bar = st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.2f")
    bars = dict.fromkeys(frame.filter(regex="^Similarity to Group"), bar)
    row_table(frame[selected] if only else frame, "groups", column_config=bars)
    st.caption(
        "In the groups' descriptions, a range holds the middle 90% of the values, and ± is the "
        "standard error of the fitted functions on their own rows."
    )


def pair(dataset: Dataset, analysis: Analysis, rule: Rule) -> None:
    """Shown when exactly two rows are selected, by a click in the heatmap or in any other way."""
    rows = np.flatnonzero(selection.flags(dataset.ids))
    if len(rows) != 2:
        return
    evidence = pair_evidence(analysis.drawn.sources, rule, *rows)
    both, one, neither = evidence.votes
    sentence = (
        f"{counted(evidence.draws, 'draw')} held both out. Of their functions, {both:,} explain "
        f"both (evidence for), {one:,} only one (evidence against) and {neither:,} neither."
        if evidence.draws
        else "No draw has held both out, so nothing is known yet. Add draws."
    )
    names, digits = [dataset.names[row] for row in rows], spread_digits(dataset.y)
    with st.container(border=True):
        *sides, verdict = st.columns([1, 1, 3], vertical_alignment="center")
        for side, row, name in zip(sides, rows, names, strict=True):
            value = f"{dataset.target}: {quantity(dataset.y[row], dataset.unit, digits)}"
            group = label_name(analysis.grouping.labels[row])
            conditions = [f"{c}: {dataset.others[c].iloc[row]}" for c in dataset.conditions[:4]]
            lines = [value, *conditions, f"{group}; row {dataset.source_rows[row]}"]
            side.markdown("  \n".join([f"**{literal(name)}**", *map(literal, lines)]))
        with verdict:
            chart(
                pair_figure(evidence),
                "pair",
                sentence,
                lambda: pd.DataFrame(evidence.likelihoods, columns=[f"p of {n}" for n in names]),
                on_select=None,
            )
