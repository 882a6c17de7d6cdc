"""Tells files of tools that gelog does not read from Prolog with a slip in it."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from gelog.errors import GelogError

HEAD_BYTES = 1 << 20  # of a file, in which ILASP's declarations are looked for
REMEDY = "Write the task in Prolog, with modeh, modeb, pos and neg, or as Popper or Aleph would."
_ILASP = re.compile(rb"(?m)^[ \t]*#(mode(h|b|ha|c|o)|pos|neg|bias|constant|maxv)\(.*\)\.[ \t\r]*$")
_LINES = {
    "ProbLog": re.compile(rb"\s*([\d./]+|t\([^)]*\))\s*::"),
    "an answer-set program": re.compile(
        rb"\s*(#(show|const|include|minimi[sz]e|maximi[sz]e)\b|:~)|[^%'\"]*#(count|sum|min|max)\s*\{"
    ),
}


def refuse_ilasp(files: Sequence[Path]) -> None:
    """Some of its declarations are also Prolog, which would define `#` and give no error."""
    for path in filter(Path.is_file, files):
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        marks = {found[1] for found in _ILASP.finditer(head)} if b"#" in head else set()
        # In a Popper task, a line that begins with # is a comment.
        if path.suffix.lower() == ".las" or (marks - {b"pos", b"neg"} and path.name != "exs.pl"):
            raise GelogError(
                f"{path}: this is in the format of ILASP and FastLAS, which is not read. {REMEDY}"
            )


def refuse_other_language(files: Sequence[Path], error: str) -> None:
    """If the line that has a syntax error is good in another language, that is the cause."""
    for path in files:
        if found := re.search(rf"{re.escape(path.name)}:(\d+): Syntax error", error):
            with path.open("rb") as file:
                line = next(itertools.islice(file, int(found[1]) - 1, None), b"")
            for language, pattern in _LINES.items():
                if pattern.match(line):
                    raise GelogError(
                        f"{path}:{found[1]}: this line is of {language}, which is not read. {REMEDY}"
                    )
