"""Formats whose points the library geddes reads. Their settings are looked up here."""

import re
import struct
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import gemmi
import numpy as np

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.limits import MAX_PATTERNS
from matsim_core.tables.files import unzip
from matsim_core.xrd import bruker
from matsim_core.xrd.radiation import (
    Radiation,
    is_single_line,
    radiation_of,
    stated_radiation,
    stated_temperature,
)
from matsim_core.xrd.scans import Findings, Scan

_POWDER_CIF = re.compile(
    rb"(?im)^[ \t]*(?:loop_ +)?_pd_(?:meas|proc)_(?:counts|intensity)_(?:total|net)"
)
_RAS_POINT = re.compile(rb"(?m)^( *-?[\d.]+) +(-?\d+\.?\d*(?:[eE][-+]?\d+)?) +(\d+\.?\d*)(?=\s)")
_PAST_THE_END = re.compile("out of range|index must be 0")
# What geddes's message means, and what to do.
_CAUSES = (
    ("(?i)axis|drive|scan type|2theta", "is not a 2θ scan", "Load a scan over 2θ."),
    ("(?i)unsupported", "is in a form that MatSim does not support", "Export it as .xy."),
    ("", "is damaged or cut short", "Copy it again, or export it as .xy."),
)


def is_powder_cif(content: bytes) -> bool:
    """Whether it holds intensities. A refined structure's CIF may only describe the measurement."""
    return bool(_POWDER_CIF.search(content))


def _points(content: bytes, ending: str, found: Findings) -> list[Scan]:
    """Each readable scan, with its place in the file as `part`."""
    try:
        import geddes
    except ImportError:
        raise MatsimError(
            f"{quoted(found.name)} needs the library geddes, which has no build for this computer. "
            "Export the pattern as .xy or .csv."
        ) from None

    def read(index: int) -> Scan | str:
        try:
            scan = geddes.read_bytes(content, f"scan.{ending}", index=index)
        except (ValueError, OSError) as error:
            return str(error).removeprefix("Parse error: ")
        return Scan(np.array(scan.x), np.array(scan.y), part=index)

    # Rocking curves may lie among good scans. Only damage also fails far beyond the last scan.
    damage = str(read(2**31))
    scans, unread = list[Scan](), dict[str, list[int]]()
    for index in range(MAX_PATTERNS + 1):
        scan = read(index)
        if isinstance(scan, Scan):
            scans.append(scan)
        elif index and _PAST_THE_END.search(scan):
            break
        else:
            unread.setdefault(scan, []).append(index + 1)
            if scan == damage:
                break
    for cause, (first, *others) in unread.items():
        fault, remedy = next(words for sign, *words in _CAUSES if re.search(sign, cause))
        which = f"Scan {first} of " if scans or others or len(unread) > 1 else ""
        alike = f" The same holds for {len(others):,} more." if others else ""
        found.failures.append(f"{which}{quoted(found.name)} {fault} ({cause}).{alike} {remedy}")
    return scans


def _number(pattern: str, text: str) -> float | None:
    """The last one, since a range's own setting follows the file's."""
    values = re.findall(pattern + r"[\s\"'=>]*([-+]?\d+\.?\d*(?:[eE][-+]?\d+)?)", text)
    return float(values[-1]) if values else None


def raw_scans(content: bytes, found: Findings) -> list[Scan]:
    scans = _points(content, "raw", found)
    read = bruker.version4_settings if content.startswith(b"RAW4") else bruker.version3_settings
    try:
        settings = read(content) if scans else []
        return [
            replace(s, radiation=settings[s.part][0], seconds=settings[s.part][1]) for s in scans
        ]
    except (struct.error, IndexError):
        return scans


def xrdml_scans(content: bytes, found: Findings) -> list[Scan]:
    header, *parts = re.split(r"<(?:\w+:)?scan[\s>]", content.decode("latin-1"))
    settings = []
    for part in parts:
        settings.append((_xrdml_radiation(header), part))
        header = part if "usedWavelength" in part else header  # another measurement follows
    scans = []
    for scan in _points(content, "xrdml", found):
        radiation, part = settings[scan.part] if scan.part < len(settings) else (Radiation(), "")
        y, seconds = scan.y, _number("commonCountingTime[^>]*", part)
        if re.search(r'<intensities[^>]*unit="cps"', part):
            seconds = None
        elif listed := re.search(r"countingTimes[^>]*>([^<]+)", part):
            times = np.array(listed[1].split(), float)
            if len(times) != len(y) or not (times > 0).any():
                raise ValueError("not a counting time for each point")
            seconds = float(times[times > 0].min())
            y = y * seconds / np.where(times > 0, times, np.nan)
            if np.ptp(times):
                found.note(f"The counting time varies. All counts are scaled to {seconds:g} s.")
        scans.append(replace(scan, y=y, radiation=radiation, seconds=seconds))
    return scans


def _xrdml_radiation(header: str) -> Radiation:
    incident = header.partition("<incidentBeamPath")[2].partition("</incidentBeamPath")[0]
    single = _number("ratioKAlpha2KAlpha1", header) == 0 or 'hybrid="true"' in incident
    alpha1 = _number("<kAlpha1[^>]*", header)
    beta = _number("<kBeta[^>]*", header) if 'intended="K-Beta"' in header else None
    scale = 10 if re.search('<kAlpha1[^>]*"nm"', header) else 1
    return radiation_of(
        alpha1 and alpha1 * scale,
        used=beta and beta * scale,
        single_line=single or is_single_line(incident),
    )


def ras_scans(content: bytes, found: Findings) -> list[Scan]:
    headers = re.findall(r"(?s)\*RAS_HEADER_START(.*?)\*RAS_INT_START", content.decode("latin-1"))
    # geddes wants a whole number here, and some Rigaku software writes 1401.0000000000.
    content = re.sub(rb'(\*MEAS_DATA_COUNT +"\d+)\.0*"', rb'\1"', content)
    # geddes ignores the third column, the attenuator's factor.
    content = _RAS_POINT.sub(lambda p: b"%b %r" % (p[1], float(p[2]) * float(p[3])), content)
    scans = []
    for scan in _points(content, "ras", found):
        header = "".join(headers[scan.part : scan.part + 1])
        beta = _number("WAVE_LENGTH_BETA", header) if 'WAVE_TYPE "Kb' in header else None
        alpha1 = _number("WAVE_LENGTH_ALPHA1", header)
        radiation = radiation_of(alpha1, used=beta, single_line=is_single_line(header))
        seconds, speed = None, _number("MEAS_SCAN_SPEED", header)
        if speed and 'UNIT_Y "counts"' in header:
            step = abs(scan.x[-1] - scan.x[0]) / max(len(scan.x) - 1, 1)
            seconds = 60 * step / speed if "deg/min" in header else speed
        scans.append(replace(scan, radiation=radiation, seconds=seconds))
    return scans


def uxd_scans(content: bytes, found: Findings) -> list[Scan]:
    text = re.sub(r"(?m)^[ \t]*[-\d].*\n?", "", content.decode("latin-1"))
    parts = re.split(r"(?m)^[ \t]*_(?:2THETA)?(COUNTS|CPS)\s*$", text)
    known: dict[str, str] = {}
    settings = []
    for part, unit in zip(parts[::2], parts[1::2], strict=False):
        known.pop("RANGE_WL", None)
        known |= re.findall(r"(?m)^[ \t]*_(\w+)[ \t]*=[ \t']*([^\s']+)", part)
        scale = 10 if known.get("WL_UNIT", "").lower() == "nm" else 1
        alpha1, used, ratio, seconds = (
            _number("", known.get(key, "")) for key in ("WL1", "RANGE_WL", "WLRATIO", "STEPTIME")
        )
        radiation = radiation_of(
            alpha1 and alpha1 * scale, used=used and used * scale, single_line=ratio == 0
        )
        settings.append((radiation, seconds if unit == "COUNTS" else None))
    return [
        replace(scan, radiation=settings[scan.part][0], seconds=settings[scan.part][1])
        for scan in _points(content, "uxd", found)
    ]


def zipped_scans(content: bytes, found: Findings) -> list[Scan]:
    """Bruker's .brml and Rigaku's .rasx. Their settings are ASCII, whatever the comments are."""
    parts = unzip(content, found.name, r"(RawData|MesurementConditions)\d+\.xml")
    header = next((part.decode("latin-1") for _, part in parts), "")
    alpha1 = _number("(?:<WavelengthKalpha1|<WaveLengthAlpha1[^>]*Value)", header)
    beta = _number("<WavelengthKbeta", header) if "<WaveType>Kb" in header else None
    crystal = re.search(r'PrimaryTrack/(?:Ge\d{3}|Johansson)|SelectedUnit="Ge\(\d{3}', header)
    single = bool(crystal) or _number("<WaveLengthRatio[^>]*Value", header) == 0
    radiation = radiation_of(alpha1, used=beta, single_line=single)
    ending = "rasx" if found.name.lower().endswith(".rasx") else "brml"
    return [replace(scan, radiation=radiation) for scan in _points(content, ending, found)]


def gsas_scans(content: bytes, found: Findings) -> list[Scan]:
    header, *banks = re.split(rb"(?m)^(?=BANK +\d)", content)
    text = header.decode("latin-1")
    radiation, temperature = stated_radiation(text), stated_temperature(text)
    scans = _points(b"".join([header, *map(_without_counters, banks)]), "gsas", found)
    return [replace(scan, radiation=radiation, temperature=temperature) for scan in scans]


def _without_counters(bank: bytes) -> bytes:
    """A field of type STD starts with the number of counters, which only sets the error."""
    first, _, data = bank.partition(b"\n")
    if re.search(rb"ESD|FXY|ALT", first) or not re.search(rb"(?m)^(?:.{8})*?[ \d]\d {1,5}\d", data):
        return bank
    lines = [line.rstrip() for line in data.splitlines()]
    if any(len(line) % 8 for line in lines[:-1] if not line.startswith(b"#")):
        return bank  # its numbers are not in fields
    plain = (re.sub(rb"[ \d]{2}(.{6})", rb"  \1", line) for line in lines if b"#" not in line)
    return b"\n".join([first, *plain, b""])


def cif_scans(content: bytes, found: Findings) -> list[Scan]:
    """geddes reads only the first pattern of a CIF, so it gets one block at a time."""
    blocks = re.split(rb"(?im)^(?=data_)", content)
    powders = [block for block in blocks if is_powder_cif(block)]
    shared = [_cif_radiation(block) for block in blocks if not is_powder_cif(block)]
    titles = [block.split(maxsplit=1)[0].decode("latin-1") for block in powders]
    calculated = [bool(re.search(r"(?i)[\W_](calc\w*|fit|sim)$", title)) for title in titles]
    scans, parts = [], count()
    for block, title, is_calculated in zip(powders, titles, calculated, strict=True):
        if is_calculated and not all(calculated):
            found.left_out[f"The block {quoted(title, 80)}"] = "its name says that it is calculated"
            continue
        stated = (each for each in [_cif_radiation(block), *shared] if each.wavelengths)
        radiation = next(stated, Radiation())
        for scan in _points(block, "cif", found):
            scans.append(replace(scan, radiation=radiation, part=next(parts)))
    return scans


def _cif_radiation(block: bytes) -> Radiation:
    if b"radiation" not in block and b"wavelength" not in block:
        return Radiation()
    text = block.decode("latin-1")
    try:
        items = gemmi.cif.read_string(text.encode("ascii", "replace").decode())[0]
    except (ValueError, RuntimeError, IndexError):
        return stated_radiation(text)

    def values(*tags: str) -> Iterator[str]:
        return (gemmi.cif.as_string(value) for tag in tags for value in items.find_values(tag))

    tags = "_diffrn_radiation_wavelength", "_diffrn_radiation_wavelength.wavelength"
    lines = [f"wavelength {value} Å" for value in values(*tags, "_pd_proc_wavelength")]
    weights = [gemmi.cif.as_number(value) for value in values("_diffrn_radiation_wavelength_wt")]
    words = values("_diffrn_radiation_type", "_diffrn_radiation_probe")
    radiation = stated_radiation("\n".join([*lines, *words]))
    return replace(radiation, doublet=False) if weights[1:] == [0] else radiation
