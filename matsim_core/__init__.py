"""MatSim's public names. They load on first use, and none needs Streamlit."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matsim_core.alloys.formula import parse_formula
    from matsim_core.alloys.table import read_table
    from matsim_core.common.errors import MatsimError
    from matsim_core.similarity.ersm import ERSM

__version__ = "0.1.0"
__all__ = ["ERSM", "MatsimError", "parse_formula", "read_table"]

_MODULES = {
    "ERSM": "similarity.ersm",
    "MatsimError": "common.errors",
    "parse_formula": "alloys.formula",
    "read_table": "alloys.table",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
