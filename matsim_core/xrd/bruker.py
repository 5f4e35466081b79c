"""Siemens and Bruker .raw files: the scans of versions 1 and 2, and the settings of 3 and 4."""

import struct

import numpy as np

from matsim_core.xrd.radiation import Radiation, radiation_of
from matsim_core.xrd.scans import Scan

Settings = tuple[Radiation, float | None]  # of one range, with its counting time


def _evenly(
    content: bytes, offset: int, start: float, step: float, points: int
) -> list[np.ndarray]:
    y = np.frombuffer(content, "<f4", points, offset)
    return [_decimal(start) + _decimal(step) * np.arange(points), y.astype(float)]


def _decimal(value: float) -> float:
    """A step of 0.02 is stored in 32 bits, as 0.0199999996."""
    return float(f"{value:.7g}")


def version1_scans(content: bytes) -> list[Scan]:
    """Each range has a header of 152 bytes, which may follow the signature."""
    scans, position, more = [], 0, True
    while more:
        position += 4 if content.startswith(b"RAW ", position) else 0
        points, seconds, step, start = struct.unpack_from("<Iff8xf", content, position)
        (alpha1,) = struct.unpack_from("<f", content, position + 68)
        (more,) = struct.unpack_from("<I", content, position + 148)
        x, y = _evenly(content, position + 152, start, step, points)
        scans.append(Scan(x, y, radiation_of(_decimal(alpha1)), seconds=seconds))
        position += 152 + 4 * points
    return scans


def version2_scans(content: bytes) -> list[Scan]:
    (ranges,) = struct.unpack_from("<H", content, 4)
    alpha1, _, ratio = struct.unpack_from("<3f", content, 190)
    radiation = radiation_of(_decimal(alpha1), single_line=ratio == 0)
    scans, position = [], 256
    for _ in range(ranges):
        length, points, seconds, step, start = struct.unpack_from("<HH4x3f", content, position)
        x, y = _evenly(content, position + length, start, step, points)
        scans.append(Scan(x, y, radiation, seconds=seconds))
        position += length + 4 * points
    return scans


def version3_settings(content: bytes) -> list[Settings]:
    (ranges,) = struct.unpack_from("<I", content, 12)
    alpha1, _, _, ratio = struct.unpack_from("<4d", content, 624)
    settings, position = [], 712
    for _ in range(ranges):
        length, points = struct.unpack_from("<II", content, position)
        (seconds,) = struct.unpack_from("<f", content, position + 192)
        used, point_size, extra = struct.unpack_from("<d4xII", content, position + 240)
        settings.append((radiation_of(alpha1, used=used, single_line=ratio == 0), seconds))
        position += max(length, 260) + extra + points * point_size
    return settings


def version4_settings(content: bytes) -> list[Settings]:
    """Segments follow byte 61. Type 30 describes the tube, and 0 and 160 are ranges."""
    settings, position, alpha1, ratio = [], 61, None, 0.5
    while position + 8 <= len(content):
        kind, length = struct.unpack_from("<II", content, position)
        if kind == 30:
            alpha1, _, _, ratio = struct.unpack_from("<4d", content, position + 80)
        elif kind in (0, 160):
            points, seconds = struct.unpack_from("<If", content, position + 88)
            used, point_size, extra = struct.unpack_from("<d16xII", content, position + 112)
            settings.append((radiation_of(alpha1, used=used, single_line=ratio == 0), seconds))
            length = 160 + extra + points * point_size
        position += max(length, 8)
    return settings
