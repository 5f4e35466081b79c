"""The report: one HTML file that needs no network."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from matsim_core import __version__

_MOST_ROWS, _MOST_COLUMNS = 30, 12
# That of an A4 or Letter page's text, in pixels.
_WIDTH = 680


@dataclass(frozen=True)
class Block:
    """A finding, with perhaps a plotly figure, a DataFrame or some code."""

    text: str
    figure: Any = None
    table: Any = None
    code: str = ""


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
    environment = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    return environment.get_template("report.html").render(
        sections=sections,
        citations=list(dict.fromkeys(own for view in views for own in view.citations)),
        credits=list(dict.fromkeys(filter(None, (section.credit for section in sections)))),
        without_instructions=_without_instructions,
        figure_json=_figure_json,
        table_cells=_table_cells,
        plotly=get_plotlyjs(),
        version=__version__,
        today=date.today().isoformat(),
        width=_WIDTH,
    )


def _without_instructions(caption: str) -> str:
    """On paper, nothing can be clicked."""
    return re.sub(r"(?:^|(?<=\. ))(?:Click|Drag|Tick|The CSV) [^.]*\.", "", caption)


def _figure_json(figure: Any) -> str:
    # Streamlit's own template holds stand-ins for colours, which only its page fills in.
    own = type(figure)(figure).update_layout(template="plotly_white", width=_WIDTH, dragmode="zoom")
    return str(own.to_json())


def _table_cells(table: Any) -> tuple[list[str], list[list[str]], str]:
    shown = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    cells = [
        [
            "" if gap else f"{cell:.5g}" if isinstance(cell, float) else str(cell)
            for cell, gap in zip(*row, strict=True)
        ]
        for row in zip(shown.to_numpy(object), shown.isna().to_numpy(), strict=True)
    ]
    cut = f"The first {len(shown):,} of {len(table):,} rows. " * (len(table) > len(shown))
    cut += f"The first {_MOST_COLUMNS} of {table.shape[1]} columns." * (
        table.shape[1] > _MOST_COLUMNS
    )
    return [str(name) for name in shown.columns], cells, cut
