"""Results as one file: a zip of JSON and NumPy arrays. Opening one runs none of its content."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_UNPACKED_MB
from matsim_core.common.records import Arrays, from_record, to_record

# Damaged, locked by a password, or packed by a method that Python lacks.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError)
_DAMAGE = (*ZIP_ERRORS, ValueError, TypeError, LookupError, AttributeError, MemoryError, OSError)
_INDEX = "matsim.json"


def check_unpacked_size(archive: zipfile.ZipFile, name: str, most: int | None = None) -> None:
    most = most or MAX_UNPACKED_MB
    if sum(part.file_size for part in archive.filelist) > most * 2**20:
        raise MatsimError(
            f"{quoted(name)} unpacks to more than the limit of {most:,} MB. "
            "Make a smaller file that holds only what you need."
        )


@dataclass(frozen=True)
class Part:
    """One value, as `common.records` writes it."""

    record: Any
    arrays: Arrays
    version: int | None = None  # of the file that it was read from

    @classmethod
    def of(cls, value: object) -> "Part":
        return value if isinstance(value, Part) else cls(*to_record(value))

    def read(self, kind: Any) -> Any:
        return from_record(kind, self.record, self.arrays)


@dataclass(frozen=True)
class Format:
    label: str
    version: int

    def write(self, file: IO[bytes], values: Mapping[str, object], *, packed: bool = False) -> None:
        parts = {name: Part.of(value) for name, value in values.items()}
        records = {name: part.record for name, part in parts.items()}
        method = zipfile.ZIP_DEFLATED if packed else zipfile.ZIP_STORED
        with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
            index = {"format": self.label, "version": self.version, "parts": records}
            archive.writestr(_INDEX, json.dumps(index))
            for name, part in parts.items():
                for label, array in part.arrays.items():
                    with archive.open(f"{name}/{label}.npy", "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)

    def read(self, file: IO[bytes], name: str, most_mb: int | None) -> dict[str, Part]:
        """An upload has a limit. A file that users name on their own machine needs none."""
        with self.damage_named(name), zipfile.ZipFile(file) as archive:
            if most_mb:
                check_unpacked_size(archive, name, most_mb)
            index = json.loads(archive.read(_INDEX))
            if index["format"] != self.label:
                raise ValueError
            if index["version"] > self.version:
                raise MatsimError(f"{quoted(name)} is from a newer MatSim. Update, and try again.")
            parts = {
                key: Part(record, {}, index["version"]) for key, record in index["parts"].items()
            }
            for member in archive.namelist():
                if member.endswith(".npy"):
                    own, _, label = member.removesuffix(".npy").rpartition("/")
                    with archive.open(member) as content:
                        parts[own].arrays[label] = np.lib.format.read_array(content)
                        content.read()  # the checksum is tested at the end
            return parts

    @contextmanager
    def damage_named(self, name: str) -> Iterator[None]:
        try:
            yield
        except MatsimError:
            raise
        except _DAMAGE:
            raise MatsimError(
                f"{quoted(name)} is damaged, or is not a {self.label}. Get a new copy of it."
            ) from None
