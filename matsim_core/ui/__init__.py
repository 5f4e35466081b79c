"""The only subpackage that imports Streamlit."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the pages inside the package; in a clone they lie beside it.
ROOT = _PACKAGE / "dashboard" if (_PACKAGE / "dashboard").is_dir() else _PACKAGE.parent
