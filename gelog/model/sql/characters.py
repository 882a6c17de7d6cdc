"""What DuckDB knows of Unicode, as classes of characters for databases that know less.

A class is the inside of `[...]`, in a form that both GLOB and regular expressions read.
"""

import functools
import itertools
import unicodedata
from collections.abc import Iterable

from gelog.task.tables import cells
from gelog.task.tables.database import Database

# What DuckDB's trim() removes.
SPACES = (32, 0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000)
_LAST_CASED = 0x1FFFF
# All marks and all characters with a decomposition, but for Korean syllables, are in these.
_COMPOSING = (range(0xC0, 0x3400), range(0xA000, 0xAC00), range(0xF900, 0x1F000))
_COMPATIBILITY_IDEOGRAPHS = range(0x2F800, 0x2FA20)
_KOREAN_VOWELS_AND_FINALS = range(0x1161, 0x11C3)


def as_class(codes: Iterable[int]) -> str:
    """For characters that have no meaning of their own in a class, as `]`, `^` and `-` have."""
    ranges = []
    for _, pairs in itertools.groupby(enumerate(sorted(codes)), lambda pair: pair[1] - pair[0]):
        run = [code for _, code in pairs]
        ranges.append(chr(run[0]) if len(run) == 1 else f"{chr(run[0])}-{chr(run[-1])}")
    return "".join(ranges)


@functools.cache
def capitals() -> dict[str, str]:
    """Each capital letter beyond ASCII, with its lower case."""
    codes = _codes_where("lower(c) <> c", 128, _LAST_CASED, "lower(c)")
    return {chr(code): small for code, small in codes}


@functools.cache
def word_characters() -> str:
    return as_class(code for code, _ in _codes_where(f"{cells.words('c')} <> ' '", 1, 0x10FFFF))


@functools.cache
def uncomposed() -> list[str]:
    """GLOB patterns, of which any text that is not in NFC fits one. Little other text does."""
    replaced = {*_COMPATIBILITY_IDEOGRAPHS, *_KOREAN_VOWELS_AND_FINALS}
    marks, firsts, seconds = set[int](), set[int](), set[int]()
    for code in itertools.chain(*_COMPOSING):
        if unicodedata.combining(chr(code)):
            marks.add(code)
        parts = unicodedata.decomposition(chr(code))
        if not parts or parts.startswith("<"):
            continue
        if unicodedata.is_normalized("NFC", chr(code)):
            first, second = (int(part, 16) for part in parts.split())
            firsts |= {first, code}
            seconds.add(second)
        else:
            replaced.add(code)
    sequences = [[replaced], [firsts, seconds], [marks, marks]]
    return [f"*{''.join(f'[{as_class(codes)}]' for codes in each)}*" for each in sequences]


def _codes_where(test: str, first: int, last: int, value: str = "c") -> list[tuple[int, str]]:
    codes = f"FROM range({first}, 55296) UNION ALL FROM range(57344, {last + 1})"  # no surrogates
    each = f"SELECT code, chr(code::INTEGER) AS c FROM ({codes}) AS codes(code)"
    with Database() as database:
        return database.rows(f"SELECT code, {value} FROM ({each}) WHERE {test}")
