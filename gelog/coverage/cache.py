"""One memory budget for all that can be computed again."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Any

ENTRY_BYTES = 600  # a key and its bookkeeping


class Cache:
    """Evicts what was used least recently. Losing an entry costs time, never a result."""

    def __init__(self, megabytes: float) -> None:
        self.budget = megabytes * 1e6
        self.used = 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()

    def get(self, key: Hashable) -> Any:
        entry = self._entries.get(key)
        if entry is None:
            return None
        self._entries.move_to_end(key)
        return entry[0]

    def put(self, key: Hashable, value: object, nbytes: int) -> None:
        self.used += nbytes + ENTRY_BYTES - self._entries.pop(key, (None, 0))[1]
        self._entries[key] = value, nbytes + ENTRY_BYTES
        while self.used > self.budget:
            self.used -= self._entries.popitem(last=False)[1][1]
