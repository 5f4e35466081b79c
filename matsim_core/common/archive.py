"""A result as one file: a zip of JSON and NumPy arrays. Opening one runs none of its content."""

import json
import zipfile
import zlib
from typing import IO, TypeVar

import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_UNPACKED_MB
from matsim_core.common.records import from_record, to_record

Result = TypeVar("Result")
# Damaged, locked by a password, or packed by a method that Python lacks.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError)
_DAMAGE = (*ZIP_ERRORS, ValueError, TypeError, LookupError, AttributeError, MemoryError, OSError)
_INDEX = "matsim.json"


def check_unpacked_size(archive: zipfile.ZipFile, name: str) -> None:
    if sum(part.file_size for part in archive.filelist) > MAX_UNPACKED_MB * 2**20:
        raise MatsimError(
            f"{quoted(name)} unpacks to more than the limit of {MAX_UNPACKED_MB} MB. "
            "Make a smaller file that holds only what you need."
        )


def write_archive(file: IO[bytes], content: object, label: str, version: int) -> None:
    record, arrays = to_record(content)
    with zipfile.ZipFile(file, "w") as archive:
        index = json.dumps({"format": label, "version": version, "content": record})
        archive.writestr(_INDEX, index, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as part:
                np.save(part, array, allow_pickle=False)


def read_archive(
    file: IO[bytes], name: str, kind: type[Result], label: str, version: int, *, limited: bool
) -> Result:
    """An upload is `limited` in size. A file that the user names on their own machine is not."""
    try:
        with zipfile.ZipFile(file) as archive:
            if limited:
                check_unpacked_size(archive, name)
            index = json.loads(archive.read(_INDEX))
            if index["format"] != label:
                raise ValueError
            if index["version"] > version:
                raise MatsimError(
                    f"{quoted(name)} is from a newer MatSim. Update, and open it again."
                )
            arrays = {
                part.removesuffix(".npy"): np.lib.format.read_array(archive.open(part))
                for part in archive.namelist()
                if part.endswith(".npy")
            }
        return from_record(kind, index["content"], arrays)
    except MatsimError:
        raise
    except _DAMAGE:
        raise MatsimError(
            f"{quoted(name)} is damaged, or is not a {label}. Save it again."
        ) from None
