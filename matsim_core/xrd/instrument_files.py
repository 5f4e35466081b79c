"""Instruments' own formats, each known by its signature or else by its ending."""

import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.xrd import bruker, geddes_files, stepped_files
from matsim_core.xrd.scans import Findings, Scan, damaged
from matsim_core.xrd.text_files import SHOWN_LINES

Reader = Callable[[bytes, Findings], list[Scan]]


@dataclass(frozen=True)
class Format:
    name: str
    signature: bytes
    ending: str
    read: Reader


def _numbered(read: Callable[[bytes], list[Scan]]) -> Reader:
    return lambda content, _: [replace(scan, part=k) for k, scan in enumerate(read(content))]


_FORMATS = (
    Format("Bruker RAW 1", rb"\ARAW [^\n]{0,3}\0", "", _numbered(bruker.version1_scans)),
    Format("Bruker RAW 2", rb"\ARAW2.\0", "", _numbered(bruker.version2_scans)),
    Format("Bruker RAW", rb"\ARAW(?:1\.01|4\.00)", "", geddes_files.raw_scans),
    Format("Bruker BRML", b"", ".brml", geddes_files.zipped_scans),
    Format("Bruker UXD", rb"\n_FILEVERSION", ".uxd", geddes_files.uxd_scans),
    Format("XRDML", rb"<xrdMeasurements", ".xrdml", geddes_files.xrdml_scans),
    Format("Philips UDF", rb"\nDataAngleRange,", "", _numbered(stepped_files.udf_scans)),
    Format("Philips RD", rb"\AV[35]RD", "", _numbered(stepped_files.rd_scans)),
    Format("Rigaku RAS", rb"\*RAS_DATA_START", ".ras", geddes_files.ras_scans),
    Format("Rigaku RASX", b"", ".rasx", geddes_files.zipped_scans),
    Format("Rigaku ASC", rb"(?s)\*BEGIN.{0,2000}\*STEP", "", _numbered(stepped_files.asc_scans)),
    Format("GSAS", rb"\nBANK +\d", "", geddes_files.gsas_scans),
    Format("Powder CIF", b"", ".cif", geddes_files.cif_scans),
)
_EXPORT = "Export the pattern from the instrument's software as .xy or .csv."
_PLAIN_ENDINGS = ".xy .xye .xys .qye .csv .tsv .txt .dat .chi .prn".split()
_INTEGRATE = "Integrate it to a pattern, and export that as .xy."
_UNSUPPORTED = (
    (rb"II\*\0|MM\0\*|###CBF|FORMAT :|\s?\{\s+(HeaderID|EDF_)", "a detector's image", _INTEGRATE),
    (rb"\x89PNG|\xff\xd8\xff|GIF8|%PDF", "not a pattern but a picture or a document", _EXPORT),
    (rb"\x89HDF", "an HDF5 or NeXus file", _EXPORT),
    (rb'\s*(\{\s*"|\[\s*[\[{])', "a JSON file", _EXPORT),
    (rb"MATLAB \d", "a MATLAB file", _EXPORT),
    (rb"RAW_1\.0", "a STOE .raw file", _EXPORT),
    (rb"FI\0\0", "a binary Rigaku .raw file", "Export it as .ras, .asc or .xy."),
    (rb"CPYU?A ", "an Origin project", "Export its sheet as .csv."),
    (rb"\x1f\x8b|7z\xbc\xaf|Rar!", "an archive other than a zip", "Unpack it first."),
    (rb"(\xef\xbb\xbf)?\s*<\?xml", "an XML file of an unknown kind", _EXPORT),
)


def instrument_format(content: bytes, name: str) -> Format | None:
    """None for plain text and workbooks. A format that is known but not read is refused."""
    start, ending = content[:20_000], PurePosixPath(name).suffix.lower()
    for known in _FORMATS:
        if known.signature and _holds(known.signature, start):
            return known
    if named := next((known for known in _FORMATS if ending and known.ending == ending), None):
        return named
    for signature, kind, remedy in _UNSUPPORTED:
        if re.match(signature, start):
            raise MatsimError(f"{quoted(name)} is {kind}, which MatSim does not support. {remedy}")
    return None


def unknown_format(name: str) -> str | None:
    """For text that gave no pattern, if its ending is that of some other program."""
    ending = PurePosixPath(name).suffix.lower()
    if not ending[1:].isalpha() or ending in _PLAIN_ENDINGS:
        return None
    return f"{quoted(name)} is in a format ({ending}) that MatSim does not support. {_EXPORT}"


def _holds(signature: bytes, start: bytes) -> bool:
    """A search that is tied to the start would still try every place."""
    find = re.match if signature.startswith(rb"\A") else re.search
    return bool(find(signature, b"\n" + start if signature.startswith(rb"\n") else start))


def instrument_scans(known: Format, content: bytes, found: Findings) -> list[Scan]:
    if b"\0" not in content[:2000]:
        lines = content[:20_000].decode("utf-8", "replace").splitlines()
        found.lines = [line[:200] for line in lines[:SHOWN_LINES]]
    try:
        scans = known.read(content, found)
    except MatsimError:
        raise
    except (ValueError, LookupError, ArithmeticError, struct.error):
        raise damaged(found.name) from None
    if not scans and not found.failures:
        raise damaged(found.name)
    found.parts = max((scan.part + 1 for scan in scans), default=0)
    found.left_out["The instrument's other settings"] = "not needed"
    return [scan.without_empty_points() for scan in scans]
