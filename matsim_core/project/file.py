"""The project file. docs/projects.md describes its parts."""

import warnings
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matsim_core.common.archive import Format, Part
from matsim_core.common.errors import MatsimError, quoted

if TYPE_CHECKING:
    from matsim_core.alloys.dataset import Dataset
    from matsim_core.alloys.moments import SiteTable
    from matsim_core.alloys.table import Table
    from matsim_core.project.library import Library
    from matsim_core.relevance.search import Search

# A change to a saved dataclass, a control's key or a result's key needs a new version, and a
# migration from the old ones. tests/projects/ holds a file of each.
PROJECT = Format("MatSim project", 2)
ENDING = ".matsim"
NOTICES = "notices"  # the part that holds what a migration has to tell the user


@dataclass(frozen=True)
class Project:
    """Its imports wait, since the home page needs this module and none of them."""

    name: str
    parts: dict[str, Part]

    @property
    def table(self) -> "Table":
        from matsim_core.alloys.table import interpret
        from matsim_core.tables.layout import read_cells

        state = self._table_state()
        cells = state.edited(read_cells(state.content, state.title, state.said))
        return interpret(cells, state.said)

    @property
    def dataset(self) -> "Dataset":
        """With the Data page's choices."""
        from matsim_core.alloys.dataset import prepare

        return prepare(self.table, self._table_state().recipe)

    @property
    def library(self) -> "Library":
        """The XRD page's `patterns`, `samples` and `structures`."""
        from matsim_core.project.library import Library

        library: Library = self._read("library", Library, "patterns")
        return library

    @property
    def sites(self) -> "SiteTable":
        """The Equations page's table of sites and moments."""
        from matsim_core.project.table import Sites

        sites: Sites = self._read("sites", Sites, "site table")
        return sites.table

    @property
    def opened_search(self) -> "Search | None":
        """The result of `matsim search` that the Descriptors page had open."""
        from matsim_core.relevance.saved import SavedSearch

        saved: SavedSearch = self._read("opened search", tuple[str, SavedSearch], "search")[1]
        return saved.search

    def _table_state(self) -> Any:
        from matsim_core.project.table import TableState

        return self._read("active", TableState, "table")

    def _read(self, part: str, kind: Any, noun: str) -> Any:
        if part not in self.parts:
            raise MatsimError(f"{quoted(self.name)} holds no {noun}. Save the project again.")
        with PROJECT.damage_named(self.name):
            return self.parts[part].read(kind)


def up_to_date(parts: dict[str, Part], name: str) -> dict[str, Part]:
    if all(part.version in (None, PROJECT.version) for part in parts.values()):
        return parts
    from matsim_core.project.migration import migrated

    with PROJECT.damage_named(name):
        return migrated(parts)


def open_project(path: str | PathLike[str]) -> Project:
    """Warns if an earlier release had misread its table."""
    name = Path(path).name
    try:
        with open(path, "rb") as file:
            project = Project(name, up_to_date(PROJECT.read(file, name, None), name))
    except OSError as error:
        raise MatsimError(f"{quoted(path, 200)} cannot be opened: {error.strerror}.") from None
    for notice in project.parts[NOTICES].record if NOTICES in project.parts else ():
        warnings.warn(notice, stacklevel=2)
    return project
