"""Element-resolved magnetization amplitudes, from a table of sites and their moments."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from matsim_core.alloys.amounts import element_of
from matsim_core.alloys.products import MAGNETIC
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.tables.frame import read_values
from matsim_core.tables.layout import Cells

# Each column that is needed, and how its header may begin.
COLUMNS = {
    "Compound": r"compound|name|formula|alloy|sample",
    "Site": r"site|wyckoff",
    "Element": r"element|atom|species",
    "Occupancy": r"occ|concentration|c$",
    "Moment (μB)": r"(magnetic |local |spin )?moment|μ|µ|mu\b",
    "Lattice constant (Å)": r"lattice|a\b",
}
TEMPLATE = pd.DataFrame(columns=[*COLUMNS, "Tc (K)"])
_SITES_IN_A_CELL = 4


@dataclass(frozen=True)
class SiteTable:
    """One row for each element on each site. `compound` numbers the compounds from 0."""

    names: tuple[str, ...]
    compound: np.ndarray
    element: tuple[str, ...]
    occupancy: np.ndarray
    moment: np.ndarray
    lattice: np.ndarray  # for each compound
    properties: pd.DataFrame  # for each compound

    def _by_element(self, values: np.ndarray) -> pd.DataFrame:
        sums = pd.Series(values).groupby([self.compound, np.array(self.element)]).sum()
        return sums.unstack(fill_value=0.0)

    @property
    def fractions(self) -> pd.DataFrame:
        amounts = self._by_element(self.occupancy)
        return amounts.div(amounts.sum(axis=1), axis=0)

    def amplitudes(self, threshold: float = 0.0) -> pd.DataFrame:
        """M_Z = Σ c|μ| / (a³/4) in μB/Å³, for Z in Ti…Ni. Moments under `threshold` count as 0."""
        size = np.abs(self.moment)
        sums = self._by_element(self.occupancy * size * (size >= threshold)).filter(items=MAGNETIC)
        if sums.empty:
            raise MatsimError("No site holds an element from Ti to Ni, so there is no amplitude.")
        return sums.div(self.lattice**3 / 4, axis=0).add_prefix("M_")


def read_sites(cells: Cells) -> SiteTable:
    """A compound's name, lattice constant and properties may stand on its first row only."""
    values = read_values(cells)
    frame, found = values.frame, []
    for title, pattern in COLUMNS.items():
        name = next((n for n in frame if n not in found and re.match(pattern, n, re.I)), None)
        if name is None:
            raise MatsimError(
                f"{quoted(cells.name)} has no column {quoted(title)}. Use the template."
            )
        found.append(name)
    names, sites, elements = (cells.text[name] for name in found[:3])
    names = names.mask(names == "").ffill()
    occupancy, moment, lattice = (pd.to_numeric(frame[name], errors="coerce") for name in found[3:])
    symbols = elements.map(lambda text: element_of(text) or "")

    def refuse(rows: pd.Series, cause: str) -> None:
        for row in np.flatnonzero(rows)[:1]:
            raise MatsimError(f"Row {cells.source_rows[row]} of {quoted(cells.name)}: {cause}")

    refuse(names.isna(), "the compound has no name. Give it one.")
    refuse(symbols == "", "the element is unknown. Give its symbol.")
    refuse(~occupancy.between(1e-12, 1), "the occupancy must be above 0, and at most 1.")
    refuse(moment.isna() & symbols.isin(MAGNETIC), "the moment is missing. Write 0 if it has none.")
    sites = sites.mask(sites == "").ffill().fillna("")
    full = occupancy.groupby([names, sites]).transform("sum")
    refuse(full > 1.02, "its site is more than full. Give each site, and each entry, its own name.")
    count = sites.groupby(names).transform("nunique")
    refuse(count > _SITES_IN_A_CELL, "the compound has over 4 sites. List the primitive cell only.")
    numbers = frame.drop(columns=found).select_dtypes("number")
    for name, column in pd.concat([lattice, numbers], axis=1).items():
        several = column.groupby(names).transform("nunique") > 1
        refuse(several, f"the compound has several values of {quoted(name)}. Keep one.")
    lattice = lattice.groupby(names).transform("first")
    refuse(~lattice.between(2, 20), "the lattice constant is missing, or not in Å. Mend it.")
    compound, distinct = pd.factorize(names)
    return SiteTable(
        tuple(distinct),
        compound,
        tuple(symbols),
        occupancy.to_numpy(),
        moment.fillna(0).to_numpy(),
        lattice.groupby(compound).first().to_numpy(),
        numbers.groupby(compound).first().dropna(axis=1, how="all"),
    )
