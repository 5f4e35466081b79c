"""MatSim's public names. They load on first use, and none needs Streamlit."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matsim_core.alloys.formula import parse_formula
    from matsim_core.alloys.table import read_table
    from matsim_core.common.errors import MatsimError
    from matsim_core.hde.regressor import HDERegressor
    from matsim_core.project.file import open_project
    from matsim_core.relevance.search import search_subsets
    from matsim_core.similarity.ersm import ERSM
    from matsim_core.similarity.experts.regressor import MixtureOfExperts
    from matsim_core.tables.reading import Column, TableReading
    from matsim_core.xrd.calibration import CompositionCalibration
    from matsim_core.xrd.dtw import dtw_distances
    from matsim_core.xrd.pattern import Pattern
    from matsim_core.xrd.pattern_reading import PatternReading
    from matsim_core.xrd.reading import read_pattern_files, read_patterns
    from matsim_core.xrd.structure_files import read_structures

__version__ = "0.3.0"
__all__ = [
    "ERSM",
    "Column",
    "CompositionCalibration",
    "HDERegressor",
    "MatsimError",
    "MixtureOfExperts",
    "Pattern",
    "PatternReading",
    "TableReading",
    "dtw_distances",
    "open_project",
    "parse_formula",
    "read_pattern_files",
    "read_patterns",
    "read_structures",
    "read_table",
    "search_subsets",
]

_MODULES = {
    "ERSM": "similarity.ersm",
    "HDERegressor": "hde.regressor",
    "MatsimError": "common.errors",
    "MixtureOfExperts": "similarity.experts.regressor",
    "open_project": "project.file",
    "parse_formula": "alloys.formula",
    "read_table": "alloys.table",
    "Column": "tables.reading",
    "TableReading": "tables.reading",
    "CompositionCalibration": "xrd.calibration",
    "search_subsets": "relevance.search",
    "Pattern": "xrd.pattern",
    "dtw_distances": "xrd.dtw",
    "PatternReading": "xrd.pattern_reading",
    "read_pattern_files": "xrd.reading",
    "read_patterns": "xrd.reading",
    "read_structures": "xrd.structure_files",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
