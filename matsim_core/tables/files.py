"""A file's bytes: its size, its text, and what a zip holds."""

import io
import lzma
import re
import zipfile
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from bs4 import UnicodeDammit

from matsim_core.common.archive import ZIP_ERRORS, check_unpacked_size
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_CELLS, MAX_COLUMNS, MAX_FILE_MB, MAX_ROWS

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, OLE))


def decode(content: bytes, encoding: str | None = None) -> tuple[str | None, str]:
    """The text, or None if the file is binary, and the encoding that gave it."""
    # charset-normalizer alone takes short UTF-8 tables with a ° or a ₂ for Chinese; through this
    # call it is asked only about files that are neither UTF-8, UTF-16 nor Windows-1252.
    read = UnicodeDammit(
        content, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"]
    )
    text, used = read.unicode_markup or "", read.original_encoding or "utf-8"
    return None if re.search(r"[\0-\x08]", text) else text.rstrip("\x1a"), used


def read_file(path: str | PathLike[str]) -> bytes:
    file = Path(path)
    try:
        check_file_size(file.stat().st_size, file.name)
        return file.read_bytes()
    except OSError as error:
        raise MatsimError(f"{quoted(file, 200)}: {error.strerror}. Check the path.") from None


def check_file_size(size: int, name: str) -> None:
    if size > MAX_FILE_MB * 2**20:
        raise MatsimError(
            f"{quoted(name)} is larger than the limit of {MAX_FILE_MB} MB. "
            "Remove the columns or rows that you don't need."
        )


def unzip(content: bytes, name: str, wanted: str = "") -> Iterator[tuple[str, bytes]]:
    """Each file of a zip archive whose path holds the pattern `wanted`."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_unpacked_size(archive, name)
            for part in archive.filelist:
                if re.search(wanted, part.filename) and not part.is_dir():
                    yield part.filename, archive.read(part)
    except MatsimError:
        raise
    except (*ZIP_ERRORS, ValueError, IndexError, OverflowError, OSError, lzma.LZMAError):
        raise MatsimError(
            f"{quoted(name)} is damaged, or locked by a password. Copy or save it again."
        ) from None


def check_shape(rows: int, columns: int, name: str) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise MatsimError(
                f"{quoted(name)} has more than the limit of {limit:,} {what}. "
                "Remove what you don't need, or split the table."
            )
