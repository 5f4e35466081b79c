"""A table as a project holds it: its text, and the user's choices about it."""

from dataclasses import dataclass, field
from typing import Any

from matsim_core.alloys.dataset import Recipe
from matsim_core.alloys.moments import SiteTable
from matsim_core.examples.catalogue import EXAMPLES, Example
from matsim_core.examples.origin import Origin
from matsim_core.tables.layout import Cells


@dataclass(frozen=True)
class TableState:
    title: str
    cells: Cells
    cells_key: str  # changes with each edit
    token: int  # changes with each table that is loaded; it resets the page's controls
    content: bytes | None = None  # a workbook, kept for its other sheets
    example_key: str | None = None
    reading: dict[str, Any] = field(default_factory=dict)  # the options of `interpret`
    recipe: Recipe = field(default_factory=Recipe)
    altered: bool = False  # pasted or edited, so that no file holds these cells
    source: Origin = Origin()  # noqa: RUF009  (frozen; of rows made from patterns)

    @property
    def example(self) -> Example | None:
        return EXAMPLES.get(self.example_key or "")

    @property
    def origin(self) -> Origin:
        if self.example is None:
            return self.source
        own = self.example.origin
        return Origin(own.text + " Cells were edited." * self.altered, own.simulated)


@dataclass(frozen=True)
class Sites:
    """A table of sites and moments."""

    title: str
    table: SiteTable
    key: str
    origin: Origin
