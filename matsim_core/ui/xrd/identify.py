"""The Identify tab: which reference an unknown pattern is."""

import numpy as np
import pandas as pd
import streamlit as st

from matsim_core.common.records import digest
from matsim_core.common.words import counted, listed, number, percent, shortened
from matsim_core.figures.patterns import overlay_figure
from matsim_core.figures.samples import sample_figure
from matsim_core.project.pattern_accounts import match_account, preparation_account
from matsim_core.project.report import Block
from matsim_core.tables.frame import side_by_side
from matsim_core.ui import recording
from matsim_core.ui.cache import cached
from matsim_core.ui.text import finding, literal
from matsim_core.ui.widgets import chart, csv_button, row_table
from matsim_core.ui.xrd import controls
from matsim_core.ui.xrd.library import control
from matsim_core.ui.xrd.prepare import pattern_numbers, preparation
from matsim_core.ui.xrd.references import choose_references
from matsim_core.ui.xrd.short_scans import comparable
from matsim_core.ui.xrd.stages import InUse
from matsim_core.xrd.matching import (
    Match,
    composition_distances,
    degenerate_pairs,
    identify,
    outranked,
    rows_like,
)
from matsim_core.xrd.samples import likely_unknown


def view(data: InUse) -> None:
    notices = st.container()
    with st.container(horizontal=True, gap="medium"):
        start = likely_unknown(data.names, data.numbers)
        name = data.names.iloc[controls.choose_pattern("Unknown", "unknown", data, start)]
        with notices:
            data = comparable(data, needed=name)
            series, series_key = data.prepared(preparation())
        unknown, numbers = series.names.index(name), data.numbers
        measure, band = controls.choose_measure(series, series_key)
        with st.popover("References"):
            first = st.container()
            composition = numbers[controls.choose_composition(data)]
            with first:
                usable = choose_references(data, composition)
            volume = controls.choose_column(
                "Cell volume", "volume", list(numbers), "Finds degenerate references.", "volume"
            )
            tolerance = st.select_slider(
                "Degenerate within (% of volume)",
                [0.01, 0.02, 0.05, 0.1, 0.2, 0.5],
                0.05,
                **control("within"),
            )
            energy = controls.choose_column(
                "Prune by formation energy",
                "energy",
                list(numbers),
                "Of two degenerate references, the one of higher energy is dropped.",
            )
    expansion = st.toggle(
        "Allow for thermal expansion",
        help="Stretches the unknown by up to 0.5% to fit each reference, for samples measured at "
        "another temperature. Compositions that differ only in scale can then not be told apart.",
        **control("expansion"),
    )
    degenerate = pruned = np.zeros(len(usable), bool)
    if volume and composition.shape[1]:
        pairs = degenerate_pairs(
            numbers[volume].to_numpy(), composition.to_numpy(), tolerance / 100
        )
        pairs &= usable & usable[:, None]
        pairs[unknown] = pairs[:, unknown] = False
        degenerate = np.asarray(pairs.any(axis=1))
        pruned = outranked(pairs, numbers[energy].to_numpy()) if energy else pruned
    elif energy:
        st.info(
            "Pruning also needs the composition and the cell volume. Pick them under References."
        )
    references = np.flatnonzero(usable & ~pruned)
    key = digest("match", series_key, unknown, references, measure, band, expansion)
    match = cached(
        key, lambda: identify(series, unknown, references, measure, band, expansion=expansion)
    )
    _verdict(data, match, composition, degenerate, pruned)
    st.caption(literal(_basis(match, len(data.names) - 1, measure)))
    matched = match_account(unknown, references.tolist(), measure, band, expansion)
    recording.account(data.account + preparation_account(preparation()) + matched)

    ranking = side_by_side(data.names, data.samples).iloc[match.references]
    ranking.insert(1, f"{measure} distance", match.distances.round(9), allow_duplicates=True)
    if expansion:
        ranking.insert(2, "Expansion (%)", (100 * match.strains).round(3), allow_duplicates=True)
    picked = match.references[data.selected[match.references]]
    rows = [unknown, (picked if len(picked) else match.references)[0]]
    x, names = series.two_theta, [series.names[row] for row in rows]
    pair = np.r_[series.intensities[[unknown]], rows_like(series, unknown, np.array(rows[1:]))]
    left, right = st.columns([3, 2], gap="medium")
    with left:
        sentence = f"The two differ by up to {number(np.abs(pair[0] - pair[1]).max(), 2)}. "
        sentence += "Tick another reference to see that one."
        figure = overlay_figure(x, pair, names, series)
        chart(figure, "overlay", sentence, lambda: pattern_numbers(x, pair, names), on_select=None)
    with right:
        row_table(ranking, "ranking", height=420)
        csv_button("Download the ranking", "ranking", lambda: ranking)
    if composition.shape[1] and composition.iloc[match.references].notna().all(axis=1).any():
        left, right = st.columns(2, gap="medium")
        with left:
            _against_composition(data, match, composition, unknown, f"{measure} distance")
        if volume:
            with right:
                _volumes(data, composition.iloc[:, 0], numbers[volume], degenerate)


def _verdict(
    data: InUse, match: Match, composition: pd.DataFrame, degenerate: np.ndarray, pruned: np.ndarray
) -> None:
    best = match.references[0]
    text = f"The nearest reference is {_described(data, composition, best)}."
    if match.tied > 1:
        others = [_described(data, composition, row) for row in match.references[1 : match.tied]]
        verb = "fits" if len(others) == 1 else "fit"
        text += f" It is a near tie: {listed(shortened(others, 3))} {verb} almost as well."
    if pruned.any():
        text += f" Pruned: {counted(int(pruned.sum()), 'reference')}."
    elif degenerate[best]:
        text += " It is degenerate: another composition has its cell volume."
    if match.close:
        finding(text)
        return
    recording.add("finding", Block(f"No reference is close. {text}"))
    st.warning(
        f"**No reference is close.** {literal(text)} Even after warping, the two differ by "
        f"{percent(match.mismatch)} of their size: this may be another phase or wavelength."
    )


def _described(data: InUse, composition: pd.DataFrame, row: int) -> str:
    values = [f"{name} = {value:g}" for name, value in composition.iloc[row].dropna().items()]
    return f"{data.names.iloc[row]} ({', '.join(values)})" if values else str(data.names.iloc[row])


def _basis(match: Match, others: int, measure: str) -> str:
    text = f"Compared with {len(match.references):,} of {counted(others, 'other pattern')}; "
    text += "choose them under References."
    if match.twins_matched:
        text += " The references are shown and compared with Kα2 as the unknown has it."
    if match.contenders > 1:
        text += f" The {measure} distance hardly tells the first {match.contenders} apart, so "
        text += "they are in the order in which their lines fall on the unknown's."
    return text


def _against_composition(
    data: InUse, match: Match, composition: pd.DataFrame, unknown: int, distance: str
) -> None:
    """Fig. 7."""
    values = composition.to_numpy()
    given = np.isfinite(values[match.references]).all(axis=1)
    rows = match.references[given]
    known = np.isfinite(values[unknown]).all()
    origin = "the unknown" if known else "the nearest reference that has one"
    apart = composition_distances(values[rows], values[unknown if known else rows[0]])
    x = pd.Series(apart, data.ids[rows], name="Composition distance Σ(c − c′)²")
    y = pd.Series(match.distances[given], x.index, name=distance)
    sentence = f"Composition distances are from {origin}."
    if x.nunique() > 1 and y.nunique() > 1:
        sentence += f" The rank correlation is {number(x.corr(y, 'spearman'), 2)}; "
        sentence += "near 1, the pattern gives the composition away."
    figure = sample_figure(x, y, data.names.iloc[rows], selected=data.selected[rows])
    chart(
        figure, "composition-distance", sentence, lambda: side_by_side(data.names.iloc[rows], x, y)
    )


def _volumes(data: InUse, x: pd.Series, volume: pd.Series, degenerate: np.ndarray) -> None:
    """Fig. 4."""
    marked = {"Its own volume": ~degenerate, "Degenerate": degenerate}
    sentence = (
        f"{degenerate.sum()} of {(x.notna() & volume.notna()).sum()} references are degenerate: "
        "they share their volume with another composition, so peak positions cannot tell which."
    )
    figure = sample_figure(x, volume, data.names, selected=data.selected, marked=marked)
    chart(
        figure,
        "volumes",
        sentence,
        lambda: side_by_side(data.names, x, volume).assign(Degenerate=degenerate),
    )
