"""The sheets of a workbook, at a cost that follows the filled cells."""

import io
import itertools
import re
import string
import threading
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from datetime import date, datetime
from pathlib import Path
from typing import TypeVar

from gelog.clock import Clock
from gelog.errors import GelogError, require
from gelog.task.tables.database import POLL_SECONDS

# The reader holds every cell of the rectangle round a sheet's filled cells, at 32 bytes each.
SMALL_AREA = 1_000_000
MAX_AREA_PER_CELL = 100
_T = TypeVar("_T")
_FILLED = re.compile(rb'(<(?:\w+:)?c\s(?:[^>]*?\s)?r=")([A-Z]+)(\d+)(?="[^>/]*>)')
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_HEAD_BYTES = 4096


def sheets(path: Path, clock: Clock) -> dict[str, Iterator[tuple[int, Sequence[object]]]]:
    """The numbered rows of each sheet that has more than one."""
    require("tables", "python_calamine")
    import python_calamine

    def read() -> dict[str, python_calamine.CalamineSheet]:
        kind = python_calamine.CalamineWorkbook
        packed = _packed(path) if path.suffix.lower() in (".xlsx", ".xlsm") else None
        with kind.from_filelike(packed) if packed else kind.from_path(path) as book:
            return {n: book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names}

    try:
        found = _in_time(read, clock)
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise GelogError(f"{path}: this cannot be read ({error}). Save it again.") from None
    return {
        name: _trimmed(_with_midnights(sheet.iter_rows), sheet.start or (0, 0))
        for name, sheet in found.items()
        if sheet.height > 1
    }


def _with_midnights(rows: Callable[[], Iterator[Sequence[object]]]) -> Iterator[Sequence[object]]:
    """Calamine gives a time of 00:00 as a date. Among times, it is that moment and not a whole day."""
    timed = {place for row in rows() for place, cell in enumerate(row) if type(cell) is datetime}
    for row in map(list, rows()):
        for place in timed:
            if type(day := row[place]) is date:
                row[place] = datetime(day.year, day.month, day.day)
        yield row


def _trimmed(
    rows: Iterator[Sequence[object]], start: tuple[int, int]
) -> Iterator[tuple[int, Sequence[object]]]:
    return itertools.islice(enumerate(rows, 1), start[0], None)


def _in_time(work: Callable[[], _T], clock: Clock) -> _T:
    """The result of one long call, which is left to itself if the clock says stop."""
    future: Future[_T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while wait([future], POLL_SECONDS).not_done:
        clock.check()
    return future.result()


def _packed(path: Path) -> io.BytesIO | None:
    """A copy without the empty rows and columns, if some sheet is mostly those."""
    with zipfile.ZipFile(path) as book:
        parts = [each for each in book.infolist() if "worksheets/" in each.filename]
        sparse = {
            part.filename: packed
            for part in parts
            if not _declared_dense(book, part) and (packed := _pack(book.read(part), path))
        }
        if not sparse:
            return None
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as written:
            for name in book.namelist():
                written.writestr(name, sparse.get(name) or book.read(name))
    copy.seek(0)
    return copy


def _declared_dense(book: zipfile.ZipFile, part: zipfile.ZipInfo) -> bool:
    with book.open(part) as file:
        last = _LAST_CELL.search(file.read(_HEAD_BYTES))
    return bool(last and _number(last[1]) * int(last[2]) <= max(SMALL_AREA, part.file_size))


def _pack(sheet: bytes, path: Path) -> bytes | None:
    """A sheet's XML with its filled rows and columns renumbered, unless they lie close already."""
    places = [found.group(2, 3) for found in _FILLED.finditer(sheet)]
    columns = sorted({letters for letters, _ in places}, key=_number)
    rows = sorted({digits for _, digits in places}, key=int)
    if not places or _number(columns[-1]) * int(rows[-1]) <= max(SMALL_AREA, len(sheet)):
        return None
    if len(columns) * len(rows) > max(SMALL_AREA, MAX_AREA_PER_CELL * len(places)):
        raise GelogError(
            f"{path}: a sheet has {len(places):,} cells scattered over {len(rows):,} rows and "
            f"{len(columns):,} columns. Keep just the table, or save it as CSV."
        )
    new_column = dict(zip(columns, _column_letters()))
    new_row = {digits: b"%d" % number for number, digits in enumerate(rows, 1)}
    return _FILLED.sub(lambda found: found[1] + new_column[found[2]] + new_row[found[3]], sheet)


def _number(letters: bytes) -> int:
    """A is column 1, and AA column 27."""
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _column_letters() -> Iterator[bytes]:
    for length in itertools.count(1):
        yield from map(bytes, itertools.product(string.ascii_uppercase.encode(), repeat=length))
