"""Whether two ways to read a table's composition agree, and in which basis."""

from dataclasses import replace

import numpy as np
import pandas as pd

from matsim_core.alloys.amounts import stated_bases
from matsim_core.alloys.candidates import Source
from matsim_core.alloys.composition import Layout, read_composition
from matsim_core.alloys.totals import sample_of
from matsim_core.tables.reading import Basis

COMPARED_ROWS = 200
# A formula agrees with a row's amounts if no atomic fraction differs by more than this.
_SAME_FRACTION = 0.005


def sampled(source: Source, layout: Layout) -> pd.DataFrame:
    """The atomic fractions of some rows."""
    rows = slice(None, None, 1 + len(source.frame) // COMPARED_ROWS)
    text = None if source.text is None else source.text.iloc[rows]
    some = replace(source, frame=source.frame.iloc[rows], text=text)
    if not set(layout.columns) <= set(some.candidates) and layout.kind == "elements":
        return read_composition(source, layout).fractions.iloc[rows]
    return read_composition(some, layout).fractions


def agreement(source: Source, one: Layout, other: Layout) -> tuple[Basis, float]:
    """The basis in which `other` agrees best with `one`, and the share of rows that then do."""

    def bases(layout: Layout) -> list[Basis]:
        stated = column_basis(source, layout)
        return [stated] if stated else ["at", "wt"]

    first = sampled(source, replace(one, basis=column_basis(source, one)))
    shares = {}
    for basis in bases(other):
        second = sampled(source, replace(other, basis=basis))
        both = first.notna().all(axis=1) & second.notna().all(axis=1)
        apart = first[both].sub(second[both], fill_value=0).abs().max(axis=1)
        shares[basis] = float((apart <= _SAME_FRACTION).mean()) if both.any() else 0.0
    # Atoms and weights of neighbouring elements differ too little to tell.
    best = max(shares, key=shares.__getitem__)
    return best, shares[best]


def column_basis(source: Source, layout: Layout) -> Basis | None:
    """What the user or the headers say. Of several, that of the largest amounts."""
    if layout.kind != "elements":
        said = (source.reading.column(name).basis for name in layout.columns)
        stated = stated_bases(" ".join(layout.columns))
        return next(
            filter(None, [*said, source.reading.basis, *(stated if len(stated) == 1 else ())]), None
        )
    columns = [source.candidates[name] for name in layout.columns if name in source.candidates]
    sizes = np.nansum(np.nan_to_num(sample_of(columns), posinf=0), axis=0) if columns else []
    ranked = [column for _, column in sorted(zip(sizes, columns, strict=True), key=lambda p: -p[0])]
    return next((column.basis for column in ranked if column.basis), source.reading.basis)
