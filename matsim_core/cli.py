"""The `matsim` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import Any

from matsim_core import __version__
from matsim_core.common.errors import MatsimError
from matsim_core.ui.server import KEEP, OPENED, serve

_TABLE_OPTIONS: dict[str, dict[str, Any]] = {
    "target": {"help": "the column to explain. Default: a well-known property"},
    "descriptors": {
        "choices": ["compositional", "fractions", "binary", "binary-all", "own"],
        "help": "the set to derive from the composition, or own columns only",
    },
    "columns": {"nargs": "+", "metavar": "NAME", "help": "columns to use as descriptors"},
    "volume": {"help": "a column of Å³ per atom, for the binaries' number densities"},
    "sheet": {"help": "of a workbook"},
    "basis": {"choices": ["at", "wt"], "help": "what percentages of elements mean"},
    "balance": {"help": "an element that has no column and makes up the rest to 100%%"},
    "method": {
        "choices": ["auto", "exhaustive", "guided"],
        "help": "default: exhaustive up to 25 descriptors",
    },
    "budget": {"type": int, "help": "the work of a guided search, in subsets"},
    "rows": {"type": int, "help": "search on a random sample of this many rows"},
    "gammas": {"type": float, "nargs": "+", "help": "default: 0.03 0.1 0.3 1 3"},
    "ridges": {"type": float, "nargs": "+", "help": "default: 1e-4 1e-3 1e-2 0.1"},
}


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    if options.command is None:
        if options.open:
            os.environ[OPENED] = options.open
        if options.keep_work is not None:
            os.environ[KEEP] = "yes" if options.keep_work else "no"
        return serve(options.address, options.port, browser=not options.no_browser)
    from matsim_core.search_command import search_in_terminal

    try:
        return search_in_terminal(options)
    except (MatsimError, OSError) as error:
        sys.exit(f"matsim: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command goes on from here.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="matsim", description="Start the MatSim dashboard.")
    parser.add_argument("--port", type=_port, help="default: 8501, or the next free port")
    parser.add_argument(
        "--address",
        default="127.0.0.1",
        help="default: 127.0.0.1, which only this computer can reach. With another address, "
        "anyone who can reach it can use the dashboard",
    )
    parser.add_argument("--no-browser", action="store_true", help="don't open a browser")
    parser.add_argument(
        "--open", type=_file, metavar="FILE", help="a project, or a search's result"
    )
    parser.add_argument(
        "--keep-work",
        action=argparse.BooleanOptionalAction,
        help="keep a copy of each browser's work on the disk. Default: only if no other computer "
        "can reach the dashboard",
    )
    parser.add_argument("--version", action="version", version=f"MatSim {__version__}")

    about = "Score subsets of descriptors. After a stop or a crash, the same command resumes."
    search = parser.add_subparsers(dest="command").add_parser(
        "search", help="score subsets of descriptors in the terminal", description=about
    )
    search.add_argument("file", help="a table, or a search saved on the Descriptors page")
    search.add_argument("--output", metavar="FILE", help="default: NAME-result.matsim-search")
    search.add_argument("--overwrite", action="store_true", help="replace an earlier result")
    search.add_argument("--estimate", action="store_true", help="only say how long it will take")
    search.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run it on")
    table = search.add_argument_group("for a table")
    for name, option in _TABLE_OPTIONS.items():
        table.add_argument(f"--{name}", **option)
    search.set_defaults(table_options=list(_TABLE_OPTIONS))
    return parser


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise argparse.ArgumentTypeError("give a whole number from 1 to 65535")
    return int(text)


def _file(path: str) -> str:
    if not os.path.isfile(path):
        raise argparse.ArgumentTypeError(f"there is no file {path}")
    return os.path.abspath(path)
