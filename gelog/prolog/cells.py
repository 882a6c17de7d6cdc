"""A copy of the cells that Prolog was given, which spares asking for them again."""

import re
from collections import defaultdict

from gelog.prolog.flat import INTEGER, NAME

UNKNOWN = "_"  # the value of an empty cell
_DECIMAL = rb"-?(?!0\.0000)(?:0|[1-9][0-9]{0,7})\.[0-9]{0,5}[1-9]"
# Prolog writes these just as they are read.
_AS_WRITTEN = re.compile(f"(?:(?:{b'|'.join([NAME, _DECIMAL, INTEGER]).decode()}|{UNKNOWN}),)*+")


class Cells:
    """For each column, its blocks of keys and of values, each joined by commas."""

    def __init__(self) -> None:
        self.blocks: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)

    def facts(self, name: str) -> list[str] | None:
        """Each fact's key and value. None if it is no column, or Prolog may spell a cell otherwise."""
        found: list[str] = []
        for keys, values in self.blocks.get(name, ()):
            if not (_AS_WRITTEN.fullmatch(f"{values},") and _AS_WRITTEN.fullmatch(f"{keys},")):
                return None
            pairs = zip(keys.split(","), values.split(","))
            found += [each for pair in pairs if pair[1] != UNKNOWN for each in pair]
        return found or None
