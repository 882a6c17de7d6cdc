"""Flat facts that stay as text, with an index of their arguments' hashes.

The index only has to find all facts that could match a call. Prolog then reads and matches them, so
two values that share a hash cost a little time and change no answer.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from gelog.logic.programs import Predicate
from gelog.prolog.flat import COMMENT, INTEGER, NAME

Rows: TypeAlias = NDArray[np.intp]
Hashes: TypeAlias = NDArray[np.uint32]
_Number = TypeVar("_Number", np.intp, np.uint32)

BLOCK_BYTES = 1 << 20
OTHER_BYTES = 1 << 20  # of a file, besides its runs of flat facts
_FLOAT = rb"-?[0-9]{1,99}\.[0-9]{1,99}(?:e[+-]?[0-9]{1,2})?"
_QUOTED = rb"'[ !\"#$&*+\-./0-9:-\[\]-~]*+'"  # with no escape, bracket, comma or percent sign
_VALUE = rb"(?:%b|%b|%b|%b)" % (NAME, _FLOAT, INTEGER, _QUOTED)
_FACT = rb"(?!mode[hb]\()%b\(%b(?:, *+%b)*+\)\." % (NAME, _VALUE, _VALUE)
_FIRST_FACT = re.compile(rb"^%b[ \t\r\n]" % _FACT, re.MULTILINE)
_FACTS = re.compile(rb"(?:%b[ \t\r\n]|[ \t\r\n]|%b\r?\n)*+" % (_FACT, COMMENT))
_VALUES = re.compile(rb"(?:%b,)*+" % _VALUE)
_SEPARATORS = bytes.maketrans(b"()", b",,")
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)


class _Part(NamedTuple):
    """Facts of one predicate: the text of their arguments, each ending in a comma, and its hashes."""

    text: NDArray[np.uint8]
    lengths: NDArray[np.uint32]
    hashes: Hashes


class Shelf:
    """One predicate's facts, in the order of the files."""

    def __init__(self, parts: Sequence[_Part]) -> None:
        self._text, lengths, self.hashes = map(np.concatenate, zip(*parts))
        self._bounds = np.concatenate([[0], lengths.cumsum(dtype=np.intp)])
        self._indexes: dict[int, tuple[Hashes, Hashes]] = {}

    def __len__(self) -> int:
        return len(self.hashes)

    def matching(self, given: dict[int, Hashes]) -> Rows:
        """The facts that have one of the given values, which are distinct, at each position."""
        ranges = {position: self._ranges(position, values) for position, values in given.items()}
        fewest = min(ranges, key=lambda position: int(ranges[position][1].sum()))
        rows = np.sort(self._indexes[fewest][1][_members(*ranges[fewest])]).astype(np.intp)
        for position in given.keys() - {fewest}:
            rows = rows[np.isin(self.hashes[rows, position], given[position])]
        return rows

    def arguments(self, rows: Rows) -> str:
        """Those of all the rows, as a Prolog list."""
        starts = self._bounds[rows]
        text = self._text[_members(starts, self._bounds[rows + 1] - starts)]
        return f"[{text[:-1].tobytes().decode()}]"

    def _ranges(self, position: int, values: Hashes) -> tuple[Rows, Rows]:
        if position not in self._indexes:
            packed = self.hashes[:, position].astype(np.uint64) << 32
            packed |= np.arange(len(self), dtype=np.uint64)
            packed.sort()
            self._indexes[position] = (packed >> 32).astype(np.uint32), packed.astype(np.uint32)
        ordered = self._indexes[position][0]
        starts = ordered.searchsorted(values)
        return starts, ordered.searchsorted(values, "right") - starts


def runs_of_facts(text: bytes, check: Callable[[], None]) -> list[tuple[int, int]] | None:
    """The start and end of each stretch of flat facts and comments. None if much else is there.

    The text ends in a new line. `check` is called now and then, and may raise to end the work.
    """
    runs, end, others = [], 0, 0
    while first := _FIRST_FACT.search(text, end, end + 2 * OTHER_BYTES):
        if (others := others + first.start() - end) > OTHER_BYTES:
            return None
        for start, stop in _blocks(text, first.start(), len(text)):
            check()
            facts = _FACTS.match(text, start, stop)
            if (end := facts.end() if facts else start) < stop:
                break
        runs.append((first.start(), end))
    return runs if others + len(text) - end <= OTHER_BYTES else None


def shelves_of(
    runs: Sequence[tuple[bytes, int, int]], check: Callable[[], None]
) -> dict[Predicate, Shelf]:
    """The facts of each text, from a start to an end."""
    blocks = [(text, *block) for text, start, end in runs for block in _blocks(text, start, end)]
    parts: defaultdict[Predicate, list[_Part]] = defaultdict(list)
    for text, start, end in blocks:
        check()
        for predicate, part in _parts(re.sub(COMMENT, b"", text[start:end])):
            parts[predicate].append(part)
    return {predicate: Shelf(parts.pop(predicate)) for predicate in list(parts)}


def hashes_of(values: str) -> Hashes | None:
    """Of values that are joined by commas. None if one is not of a kind that shelves hold."""
    text = f"{values},".encode(errors="replace")
    return _short(_word_hashes(_normalised(text))[0]) if _VALUES.fullmatch(text) else None


def distinct(numbers: NDArray[_Number]) -> NDArray[_Number]:
    """In order. This is several times as fast as `np.unique`."""
    ordered = np.sort(numbers)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def _blocks(text: bytes, start: int, stop: int) -> Iterator[tuple[int, int]]:
    while start < stop:
        end = text.find(b"\n", start + BLOCK_BYTES, stop) + 1 or stop
        yield start, end
        start = end


def _parts(block: bytes) -> Iterator[tuple[Predicate, _Part]]:
    codes = np.frombuffer(block, np.uint8)
    opens, closes = np.flatnonzero(codes == ord("(")), np.flatnonzero(codes == ord(")"))
    if not len(opens):
        return
    normal = _normalised(b"." + block)  # so that every name follows a full stop
    words, ends = _word_hashes(normal)
    names = np.flatnonzero(np.frombuffer(normal, np.uint8)[ends] == ord("("))
    arities = np.diff(names, append=len(words)) - 1
    kinds = words[names] + arities.astype(np.uint64)
    order = np.argsort(kinds, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1)
    separated = np.frombuffer(block.translate(_SEPARATORS), np.uint8)
    for facts in groups:
        first = facts[0]
        name = block[closes[first - 1] + 2 if first else 0 : opens[first]].strip().decode()
        lengths = closes[facts] - opens[facts]
        text = separated[_members(opens[facts] + 1, lengths)]
        hashes = _short(words[names[facts, None] + 1 + np.arange(arities[first])])
        yield Predicate(name, int(arities[first])), _Part(text, lengths.astype(np.uint32), hashes)


def _normalised(text: bytes) -> bytes:
    """With one spelling for each value: `'a'` is `a`, and `1.50` and `1.5` are both `0`."""
    text = text.translate(None, b"' \t\r\n")
    codes = np.frombuffer(text, np.uint8)
    if ((codes[1:] == ord(".")) & (codes[:-1] != ord(")"))).any():
        return re.sub(_FLOAT, b"0", text)
    return text


def _word_hashes(text: bytes) -> tuple[NDArray[np.uint64], Rows]:
    """The hash and the end of each word before a comma or a bracket, read eight bytes at a time."""
    codes = np.frombuffer(text.translate(_SEPARATORS) + bytes(8), np.uint8)
    eights = np.ndarray(len(text), "<u8", codes, strides=1)
    ends = np.flatnonzero(codes == ord(","))
    starts = np.concatenate([[0], ends[:-1] + 1])
    hashes = np.zeros(len(ends), np.uint64)
    going: Rows | slice = slice(None)
    for done in itertools.count(0, 8):
        places = starts[going] + done
        if not len(places):
            break
        mixed = (hashes[going] ^ eights[places] & _MASKS[(ends[going] - places).clip(0, 8)]) * _ODD
        hashes[going] = (mixed ^ mixed >> 32) * _ODD
        going = np.flatnonzero(ends - starts > done + 8)
    return hashes, ends


def _short(hashes: NDArray[np.uint64]) -> Hashes:
    return (hashes >> 32).astype(np.uint32)


def _members(starts: Rows, counts: Rows) -> Rows:
    """All the numbers of ranges that are given by start and length."""
    members: Rows = np.repeat(starts + counts - counts.cumsum(), counts) + np.arange(counts.sum())
    return members
