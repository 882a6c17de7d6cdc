"""Array types, and a few operations on ragged rows."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ids: TypeAlias = NDArray[np.intp]  # interned terms, row numbers or counts
Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Words: TypeAlias = NDArray[Any]  # bits, packed into unsigned integers


def keep_freed_memory() -> None:
    """Have glibc reuse the memory of large arrays, where it would fetch new pages for each.

    Freeing one large block raises its thresholds for that: see M_MMAP_THRESHOLD in mallopt(3).
    """
    np.empty(30 << 20, np.uint8)


def spread(starts: Ids, counts: Ids) -> tuple[Ids, Ids]:
    """For ranges given by start and length: each member's range, and the members."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts + counts - counts.cumsum())[owners]


def flags_at(positions: Ids, size: int) -> Flags:
    flags = np.zeros(size, bool)
    flags[positions] = True
    return flags


def union(sets: list[Ids]) -> Ids:
    """Of small numbers, ascending. Unlike `np.unique`, it does not load masked arrays."""
    return np.flatnonzero(np.bincount(np.concatenate(sets)))


def to_bits(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def to_flags(bits: int, size: int) -> Flags:
    packed = np.frombuffer(bits.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(bool)
