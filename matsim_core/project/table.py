"""A table as a project holds it: its file, and the user's choices about it."""

from dataclasses import dataclass, field, replace
from typing import Any

from matsim_core.alloys.dataset import Recipe
from matsim_core.alloys.moments import SiteTable
from matsim_core.common.records import digest
from matsim_core.examples.catalogue import EXAMPLES, Example
from matsim_core.examples.origin import Origin
from matsim_core.tables.layout import Cells
from matsim_core.tables.reading import TableReading

Edit = tuple[int, str, str]  # a row's number in the file, a column's name, and the new text
Options = dict[str, Any]  # of `read_table`


@dataclass(frozen=True)
class TableState:
    title: str
    content: bytes
    content_key: str
    token: int  # changes with each table that is loaded; it resets the page's controls
    example_key: str | None = None
    reading: Options = field(default_factory=dict)
    edits: tuple[Edit, ...] = ()
    recipe: Recipe = field(default_factory=Recipe)
    altered: bool = False  # pasted or edited, so that no file holds these cells
    source: Origin = Origin()  # noqa: RUF009  (frozen; of rows made from patterns)
    # A migrated table's first `fingerprint`, and the key and options that its results know it by.
    known_as: tuple[str, str, Options] | None = None

    @property
    def example(self) -> Example | None:
        return EXAMPLES.get(self.example_key or "")

    @property
    def origin(self) -> Origin:
        if self.example is None:
            return self.source
        own = self.example.origin
        return Origin(own.text + " Cells were edited." * self.altered, own.simulated)

    @property
    def said(self) -> TableReading:
        return TableReading(**self.reading)

    @property
    def fingerprint(self) -> str:
        return digest(self.content_key, self.edits, self.reading)

    @property
    def identity(self) -> tuple[str, Options]:
        """All that the table as read depends on, for the keys of what follows from it."""
        if self.known_as and self.known_as[0] == self.fingerprint:
            return self.known_as[1:]
        return digest(
            self.content_key, self.edits
        ) if self.edits else self.content_key, self.reading

    def edited(self, cells: Cells) -> Cells:
        """An edit whose row or column is not read at present waits until it is."""
        if not self.edits:
            return cells
        text = cells.text.set_axis(cells.source_rows)
        for row, column, cell in self.edits:
            if row in text.index and column in text:
                text.loc[row, column] = cell
        return replace(cells, text=text.reset_index(drop=True))


@dataclass(frozen=True)
class Sites:
    """A table of sites and moments."""

    title: str
    table: SiteTable
    key: str
    origin: Origin
