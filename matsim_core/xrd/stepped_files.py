"""Formats of a start, a step and intensities, which geddes lacks: .udf, .rd and Rigaku's .asc."""

import re
import struct

import numpy as np

from matsim_core.xrd.axes import setting_clues
from matsim_core.xrd.radiation import radiation_of, stated_radiation
from matsim_core.xrd.scans import Scan


def _intensities(text: str, points: int) -> np.ndarray:
    y = np.array(text.replace(",", " ").split(), dtype=float)
    if len(y) != points:
        raise ValueError("not the announced number of points")
    return y


def udf_scans(content: bytes) -> list[Scan]:
    """Philips: lines of `Key,value,/`, then `RawScan` and the intensities up to a slash."""
    header, _, data = content.decode("latin-1").partition("RawScan")
    settings = {key: rest.split(",") for key, rest in re.findall(r"(?m)^(\w+),(.*)", header)}
    start, end = map(float, settings["DataAngleRange"][:2])
    points = round((end - start) / float(settings["ScanStepSize"][0])) + 1
    y = _intensities(data.partition("/")[0], points)
    return [Scan(np.linspace(start, end, points), y, stated_radiation(header))]


def rd_scans(content: bytes) -> list[Scan]:
    """Philips' binary .rd and .sd. A point is stored as ten times the root of its counts."""
    alpha1, _, ratio = struct.unpack_from("<3d", content, 94)
    step, start, end = struct.unpack_from("<3d", content, 214)
    roots = np.frombuffer(content, "<u2", offset=250 if content.startswith(b"V3") else 810)
    steps = round((end - start) / step)
    if (
        len(roots) == steps
    ):  # a continuous scan, from the edge of its first step to that of its last
        start += step / 2
    elif not 0 < steps < len(roots):
        raise ValueError("not the announced number of points")
    y = np.floor(roots[: steps + 1].astype(float) ** 2 / 100)
    return [Scan(start + step * np.arange(len(y)), y, radiation_of(alpha1, single_line=ratio == 0))]


def asc_scans(content: bytes) -> list[Scan]:
    """Rigaku: between *BEGIN and *END, a start, a step, a count and the intensities."""
    header, *parts = content.decode("latin-1").split("*BEGIN")
    radiation = stated_radiation(header)
    clues = tuple(setting_clues(header))
    in_counts = not re.search(r"(?i)\*YUNIT\s*=\s*cps", header)
    per_step = bool(re.search(r"(?i)\*SPEED_DIM\s*=\s*sec", header))
    scans = []
    for part in parts:
        settings = dict(re.findall(r"\*(\w+)\s*=\s*(\S+)", part))
        start, step, points = (float(settings[key]) for key in ("START", "STEP", "COUNT"))
        y = _intensities(re.sub(r"\*.*", "", part).rstrip("\x1a"), int(points))
        seconds = float(settings.get("SPEED", 0)) if in_counts and per_step else None
        scans.append(Scan(start + step * np.arange(len(y)), y, radiation, clues, seconds=seconds))
    return scans
