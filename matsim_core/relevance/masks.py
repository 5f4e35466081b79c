"""A subset of descriptors is a mask: a whole number whose bit k stands for descriptor k."""

from collections.abc import Iterable

import numpy as np


def mask_of(descriptors: Iterable[int]) -> int:
    return sum(1 << descriptor for descriptor in set(map(int, descriptors)))


def members(mask: int) -> list[int]:
    return [bit for bit in range(mask.bit_length()) if mask >> bit & 1]


def pack(masks: Iterable[int], count: int) -> np.ndarray:
    """A row of 32-bit words for each mask over `count` descriptors."""
    words = -(-count // 32)
    content = b"".join(mask.to_bytes(4 * words, "little") for mask in masks)
    return np.frombuffer(content, "<u4").reshape(-1, words)


def unpack(words: np.ndarray) -> int:
    return int.from_bytes(words.tobytes(), "little")


def flags(packed: np.ndarray, count: int) -> np.ndarray:
    """Subset × descriptor, true for each member."""
    return np.unpackbits(packed.view(np.uint8), axis=1, count=count, bitorder="little").view(bool)
