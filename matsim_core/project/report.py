"""The report: one HTML file that needs no network."""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any

from matsim_core import __version__

_MOST_ROWS, _MOST_COLUMNS = 30, 12
# That of an A4 or Letter page's text, in pixels.
_WIDTH = 680


@dataclass(frozen=True)
class Block:
    """A finding, with perhaps a plotly figure, a DataFrame or an equation."""

    text: str
    figure: Any = None
    table: Any = None
    code: str = ""
    html: str = ""  # shown as it is, so its maker must have escaped all users' text


@dataclass
class View:
    """A page's top, or one of its tabs."""

    blocks: dict[str, Block] = field(default_factory=dict)
    methods: str = ""
    citations: tuple[str, ...] = ()
    unfinished: bool = False


@dataclass
class Section:
    title: str
    data: str = ""
    credit: str = ""
    stamp: object = None  # of the data, to tell when the section is out of date
    views: dict[str, View] = field(default_factory=dict)


def report_html(sections: Sequence[Section]) -> str:
    from jinja2 import Environment, FileSystemLoader
    from plotly.offline import get_plotlyjs

    views = [view for section in sections for view in section.views.values()]
    numbers = {"figure": count(1), "table": count(1)}
    environment = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    return environment.get_template("report.html").render(
        sections=sections,
        citations=list(dict.fromkeys(own for view in views for own in view.citations)),
        credits=list(dict.fromkeys(filter(None, (section.credit for section in sections)))),
        without_instructions=_without_instructions,
        figure_json=_figure_json,
        table_cells=_table_cells,
        table_link=_table_link,
        number=lambda kind: next(numbers[kind]),
        first_showings=_first_showings,
        plotly=get_plotlyjs(),
        version=__version__,
        today=date.today().isoformat(),
        width=_WIDTH,
    )


def _first_showings(section: Section) -> dict[str, View]:
    """A tab may repeat the page's top, such as its best model."""
    seen: set[object] = set()
    views = {}
    for name, view in section.views.items():
        marks = {
            key: (block.text, block.html, block.figure and block.figure.to_json(), id(block.table))
            for key, block in view.blocks.items()
        }
        blocks = {key: view.blocks[key] for key, mark in marks.items() if mark not in seen}
        seen.update(marks.values())
        if blocks or view.methods:
            views[name] = replace(view, blocks=blocks)
    return views


def _table_link(table: Any) -> str:
    from matsim_core.tables.export import to_csv

    return f"data:text/csv;base64,{b64encode(to_csv(table)).decode()}"


def _without_instructions(caption: str) -> str:
    """On paper, nothing can be clicked."""
    return re.sub(r"(?:^|(?<=\. ))(?:Click|Drag|Tick|The CSV) [^.]*\.", "", caption)


def _figure_json(figure: Any) -> str:
    from matsim_core.figures.style import as_vectors

    # Streamlit's own template holds stand-ins for colours, which only its page fills in.
    own = as_vectors(figure).update_layout(template="plotly_white", width=_WIDTH, dragmode="zoom")
    return str(own.to_json())


def _table_cells(table: Any) -> tuple[list[str], list[list[str]], str]:
    from matsim_core.common.digits import column_digits

    shown = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    needed = column_digits(table.iloc[:, : _MOST_COLUMNS + 1], least=5)[:_MOST_COLUMNS]
    shown = shown.map(lambda cell: ("no", "yes")[cell] if isinstance(cell, bool) else cell)
    cells = [
        [
            "" if gap else f"{cell:.{digits}g}" if isinstance(cell, float) else str(cell)
            for cell, gap, digits in zip(*row, needed, strict=True)
        ]
        for row in zip(shown.to_numpy(object), shown.isna().to_numpy(), strict=True)
    ]
    cut = f"The first {len(shown):,} of {len(table):,} rows. " * (len(table) > len(shown))
    cut += f"The first {_MOST_COLUMNS} of {table.shape[1]} columns." * (
        table.shape[1] > _MOST_COLUMNS
    )
    return [str(name) for name in shown.columns], cells, cut
