"""The CSV files of a run that only grow."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from gelog.errors import GelogError
from gelog.files import csv_text
from gelog.runs.folder import CHECKPOINT


class Logs:
    """Appends rows in batches, and knows each file's size, so that a checkpoint can hold it.

    `sizes` are the last checkpoint's. What came after it is cut off, as it will be done again.
    """

    def __init__(
        self, folder: Path, headers: Mapping[str, list[str]], sizes: Mapping[str, int]
    ) -> None:
        self._folder, self.sizes = folder, dict(sizes)
        self._pending: dict[str, list[str]] = {}
        for path in folder.glob("*.csv"):
            size = sizes.get(path.name, 0)
            if path.stat().st_size < size:
                raise GelogError(
                    f"{path} has lost rows. Delete {CHECKPOINT} to resume from the start."
                )
            if path.name in sizes or path.name in headers:
                os.truncate(path, size)
        for name, header in headers.items():
            self.append(name, [] if name in sizes else [header])

    def append(self, name: str, rows: Iterable[Iterable[object]]) -> None:
        self._pending.setdefault(name, []).append(csv_text(rows))

    def flush(self) -> None:
        for name, texts in self._pending.items():
            with (self._folder / name).open("ab") as file:
                file.write("".join(texts).encode())
                self.sizes[name] = file.tell()
        self._pending.clear()
