"""Instruments' own formats: geddes reads the scans, and the wavelength is looked up here."""

import re
import struct
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_PATTERNS
from matsim_core.tables.grid import unzip
from matsim_core.xrd.pattern import Pattern
from matsim_core.xrd.text_files import stated_temperature, stated_wavelength

_ENDINGS = {".xrdml", ".brml", ".rasx", ".ras", ".uxd"}
_SIGNATURE = re.compile(
    rb"\ARAW[ 124]|<xrdMeasurements|\*RAS_DATA_START|^BANK +\d|^_FILEVERSION", re.M
)
_POWDER_CIF = re.compile(
    rb"(?im)^[ \t]*(?:loop_ +)?_pd_(?:meas|proc)_(?:counts|intensity)_(?:total|net)"
)
_RAS_POINT = re.compile(rb"(?m)^( *-?[\d.]+) +(-?\d+\.?\d*(?:[eE][-+]?\d+)?) +(\d+\.?\d*)(?=\s)")
_PAST_THE_END = re.compile("out of range|index must be 0")
Scan = tuple[np.ndarray, np.ndarray] | str  # angles and intensities, or why it is unreadable
_WAVELENGTH = re.compile(
    r'<kAlpha1[^>]*>([^<]+)|<WavelengthKalpha1>([^<]+)|<WaveLengthAlpha1[^>]*Value="([^"]+)'
)


def is_instrument_file(content: bytes, name: str) -> bool:
    ending = PurePosixPath(name).suffix.lower()
    return ending in _ENDINGS or bool(_SIGNATURE.search(content[:20_000])) or _is_asc(content)


def is_powder_cif(content: bytes) -> bool:
    """Whether it holds intensities. A refined structure's CIF may only describe the measurement."""
    return bool(_POWDER_CIF.search(content))


def _is_asc(content: bytes) -> bool:
    return b"*BEGIN" in content[:20_000] and b"*STEP" in content[:20_000]


def read_instrument_patterns(content: bytes, name: str, failures: list[str]) -> list[Pattern]:
    # geddes reads only the first pattern of a CIF.
    blocks = re.split(rb"(?im)^(?=data_)", content) if name.lower().endswith(".cif") else []
    if len(powders := list(filter(is_powder_cif, blocks))) > 1:
        shared = _wavelength(_header(b"".join(b for b in blocks if not is_powder_cif(b)), name))
        return [
            replace(pattern, wavelength=pattern.wavelength or shared)
            for block in powders
            for pattern in read_instrument_patterns(block, name, failures)
        ]
    header = _header(content, name)
    scans = _asc_scans(header, name) if _is_asc(content) else _geddes_scans(content, name)
    wavelength = _raw_wavelength(content) if content.startswith(b"RAW") else _wavelength(header)
    # In these text formats, a later scan may bring its own wavelength.
    stated = re.findall(r"(?:_WL1|WAVE_LENGTH_ALPHA1)[ =\"]+(\d+\.\d+)", header)
    each = list(map(float, stated)) if len(stated) == len(scans) > 1 else [wavelength] * len(scans)
    patterns, unread = [], dict[str, list[int]]()
    for number, scan in enumerate(scans, start=1):
        if isinstance(scan, str):
            unread.setdefault(scan, []).append(number)
        else:
            patterns.append(
                Pattern("", *scan, each[number - 1], stated_temperature(header[:20_000]))
            )
    for cause, (first, *others) in unread.items():
        which = f"Scan {first} of " * (len(scans) > 1)
        alike = f", and so {'are' if others[1:] else 'is'} {len(others):,} more" * bool(others)
        failures.append(
            f"{which}{quoted(name)} is damaged, cut short or not a 2θ scan ({cause}){alike}. "
            "Copy it again, or export it as .xy."
        )
    return patterns


def _header(content: bytes, name: str) -> str:
    """The text that holds the settings. They are ASCII, whatever the comments' encoding."""
    if not content.startswith(b"PK"):
        return content.decode("latin-1")
    parts = unzip(content, name, r"(RawData|MesurementConditions)\d+\.xml")
    return next((part.decode("latin-1") for _, part in parts), "")


def _wavelength(header: str) -> float | None:
    if found := _WAVELENGTH.search(header):
        return stated_wavelength("wavelength " + "".join(filter(None, found.groups())))
    return stated_wavelength(header[:100_000])


def _raw_wavelength(content: bytes) -> float | None:
    """Bruker's binary formats."""
    offset = {b"RAW1": 624}.get(content[:4])
    position = 61
    while content.startswith(b"RAW4") and offset is None and position + 8 <= len(content):
        kind, length = struct.unpack_from("<II", content, position)
        offset = position + 80 if kind == 30 else None
        position += max(length, 8)
    if offset is None or offset + 8 > len(content):
        return None
    (value,) = struct.unpack_from("<d", content, offset)
    return float(value) if 0.05 < value < 15 else None


def _geddes_scans(content: bytes, name: str) -> list[Scan]:
    try:
        import geddes
    except ImportError:
        raise MatsimError(
            f"{quoted(name)} needs the library geddes, which has no build for this computer. "
            "Export the pattern as .xy or .csv."
        ) from None
    # geddes wants a whole number here, and some Rigaku software writes 1401.0000000000.
    content = re.sub(rb'(\*MEAS_DATA_COUNT +"\d+)\.0*"', rb'\1"', content)
    if b"*RAS_INT_START" in content:  # geddes ignores the third column, the attenuator's factor
        content = _RAS_POINT.sub(lambda p: b"%b %r" % (p[1], float(p[2]) * float(p[3])), content)

    def read(index: int) -> Scan:
        try:
            scan = geddes.read_bytes(content, name.lower(), index=index)
        except (ValueError, OSError) as error:
            return str(error).removeprefix("Parse error: ")
        return np.array(scan.x), np.array(scan.y)

    # Rocking curves may lie among good scans. Only damage also fails far beyond the last scan.
    damage = str(read(2**31))
    scans: list[Scan] = []
    for scan in map(read, range(MAX_PATTERNS + 1)):
        if scans and isinstance(scan, str) and _PAST_THE_END.search(scan):
            break
        scans.append(scan)
        if isinstance(scan, str) and scan == damage:
            break
    return scans


def _asc_scans(text: str, name: str) -> list[Scan]:
    """Rigaku's .asc: between *BEGIN and *END, a start, a step, a count and the intensities."""
    if re.search(r"(?im)^\*SCAN_AXIS\s*=\s*(omega|theta|phi|chi)\s*$", text):
        raise MatsimError(f"{quoted(name)} is a rocking or tilt scan. Load a 2θ scan.")
    scans: list[Scan] = []
    for part in text.split("*BEGIN")[1:]:
        settings = dict(re.findall(r"\*(\w+)\s*=\s*(\S+)", part))
        try:
            start, step, points = (float(settings[key]) for key in ("START", "STEP", "COUNT"))
            y = np.array(re.sub(r"\*.*", "", part).replace(",", " ").split(), dtype=float)
        except (KeyError, ValueError):
            points, y = 1, np.empty(0)
        if len(y) != points:
            raise MatsimError(f"{quoted(name)} is damaged or cut short. Copy it again.")
        scans.append((start + step * np.arange(len(y)), y))
    return scans
