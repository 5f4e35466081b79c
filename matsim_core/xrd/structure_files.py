"""CIF files, zip archives and folders to structures."""

import warnings
from os import PathLike
from pathlib import Path, PurePosixPath

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.tables.files import read_file, unzip
from matsim_core.xrd.pattern import natural_key
from matsim_core.xrd.structure import Structure, read_cif


def read_structures(path: str | PathLike[str]) -> list[Structure]:
    """The structure of a CIF, or of each CIF in a folder or a zip, named after its file.

    If some files are unreadable, each gives a warning.
    """
    root = Path(path)
    if root.is_dir():
        names = (file.relative_to(root).as_posix() for file in root.rglob("*") if file.is_file())
        files = [(name, read_file(root / name)) for name in names if _is_cif(name)]
    elif root.suffix.lower() == ".zip":
        files = [file for file in unzip(read_file(root), root.name) if _is_cif(file[0])]
    else:
        files = [(root.name, read_file(root))]
    structures, failures = [], []
    for name, content in sorted(files, key=lambda file: natural_key(file[0])):
        try:
            structures.append(read_cif(content, name))
        except MatsimError as error:
            failures.append(str(error))
    if not structures:
        raise MatsimError(" ".join(failures[:5]) or f"{quoted(root.name)} holds no CIF.")
    for failure in failures:
        warnings.warn(failure, stacklevel=2)
    return structures


def _is_cif(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix.lower() == ".cif" and not any(part.startswith(".") for part in path.parts)
