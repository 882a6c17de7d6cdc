"""Reading and writing files, with the limits and the care that a user's files need."""

import csv
import hashlib
import io
import os
import re
from collections.abc import Iterable
from pathlib import Path

from gelog.errors import GelogError, suggestion

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries configs/, kb/ and datasets/ inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "examples" if (_PACKAGE / "examples").is_dir() else _PACKAGE.parent
MAX_FILE_BYTES = 16 << 30
# Text that a spreadsheet would run as a formula. After a sign, only a number is safe: so this is
# a stray character, a second sign outside an exponent, or a misplaced point or exponent.
FORMULA = (
    r"^([=@\t\r]|[+-](.*[^0-9.eE+-]|(.*[^eE])?[+-]|.*[.eE].*\.|\.?[eE]|.*[eE].*[eE]|.*[eE][+-]?$))"
)
_FORMULA = re.compile(FORMULA, re.S)


def existing(path: Path, limit: int = MAX_FILE_BYTES) -> Path:
    if path.is_dir():
        raise GelogError(f"{path}: this is a folder. Name a file.")
    if not path.is_file():
        beside = [p.name for p in path.parent.iterdir()] if path.parent.is_dir() else []
        hint = suggestion(path.name, beside) if not path.exists() else ""
        raise GelogError(f"{path}: there is no such file.{hint or ' Check the path.'}")
    if path.stat().st_size > limit:
        raise GelogError(f"{path}: over the limit of {limit >> 20:,} MB for this kind of file.")
    return path


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    try:
        return existing(path, limit).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise GelogError(f"{path}:{line}: this is not UTF-8 text. Save it as UTF-8.") from None


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.draft")


def write_atomically(path: Path, content: str | bytes) -> None:
    """Readers see the old content or the new, whenever the writer dies.

    Before it replaces a file it waits for the disk, so that a power cut cannot lose both.
    """
    draft = draft_of(path)
    with draft.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        if path.exists():
            file.flush()
            os.fsync(file.fileno())
    draft.replace(path)


def csv_text(rows: Iterable[Iterable[object]], raw: bool = False) -> str:
    """CSV in which no cell is a formula: those that would be get a leading apostrophe, unless `raw`."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [
            "'" + cell if type(cell) is str and not raw and _FORMULA.match(cell) else cell
            for cell in row
        ]
        for row in rows
    )
    return text.getvalue()


def read_csv(path: Path) -> list[dict[str, str]]:
    """The rows of a CSV file that gelog wrote."""
    csv.field_size_limit(1 << 30)
    return list(csv.DictReader(io.StringIO(read_text(path))))
