"""Which page a file belongs on."""

from contextlib import suppress
from pathlib import PurePath

from matsim_core.alloys.moments import read_sites
from matsim_core.alloys.table import examine
from matsim_core.common.errors import MatsimError
from matsim_core.project.file import ENDING as PROJECT
from matsim_core.relevance.saved import ENDING as SEARCH
from matsim_core.tables.files import WORKBOOK_ENDINGS
from matsim_core.tables.layout import read_cells
from matsim_core.tables.reading import TableReading
from matsim_core.xrd.axes import OTHER
from matsim_core.xrd.pattern_file import PatternFile, read_pattern_file

_TABLES = (".csv", ".tsv", ".txt", *WORKBOOK_ENDINGS)
# A short table with a rising first column would also pass for a pattern.
_LEAST_POINTS = 200


def page_for(name: str, content: bytes) -> str:
    ending = PurePath(name).suffix.lower()
    if ending not in _TABLES:
        return {PROJECT: "Project", SEARCH: "Descriptors"}.get(ending, "XRD")
    try:
        cells = read_cells(content, name)
        if any("moment" in str(header).lower() for header in cells.text):
            with suppress(MatsimError):
                read_sites(cells)
                return "Equations"
        if examine(cells, TableReading()).has_composition:
            return "Data"
    except MatsimError:
        pass  # the page that gets it will ask, or name the cause
    return "XRD" if _is_pattern(read_pattern_file(name, content)) else "Data"


def _is_pattern(file: PatternFile) -> bool:
    """One that names its axis is, even if it has a question. One that doesn't holds no text."""
    if not file.scans or len(file.scans[0].x) < _LEAST_POINTS:
        return False
    if any(clue.axis != OTHER for clue in file.scans[0].clues):
        return bool(file.patterns or file.question)
    return bool(file.patterns) and "text" not in file.left_out.values()
