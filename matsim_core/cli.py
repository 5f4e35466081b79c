"""The `matsim` command."""

import argparse
from collections.abc import Sequence

from matsim_core import __version__
from matsim_core.ui.server import serve


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="matsim", description="Start the MatSim dashboard.")
    parser.add_argument("--port", type=_port, help="default: 8501, or the next free port")
    parser.add_argument(
        "--address",
        default="127.0.0.1",
        help="default: 127.0.0.1, which only this computer can reach. With another address, "
        "anyone who can reach it can use the dashboard",
    )
    parser.add_argument("--no-browser", action="store_true", help="don't open a browser")
    parser.add_argument("--version", action="version", version=f"MatSim {__version__}")
    options = parser.parse_args(arguments)
    serve(options.address, options.port, browser=not options.no_browser)


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise argparse.ArgumentTypeError("give a whole number from 1 to 65535")
    return int(text)
