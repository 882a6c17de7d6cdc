"""Patterns for flat facts, the part of Prolog's syntax that is simple enough to scan in Python.

They match too little and never too much: a file that they do not match is read by Prolog.
"""

import re

NAME = rb"[a-z][A-Za-z0-9_]*+"
INTEGER = rb"-?[1-9][0-9]*+|0"
COMMENT = rb"%[\t -~]*+"
_BARE = rb"(?:%b|%b)" % (NAME, INTEGER)  # Prolog writes these just as they are read
_GOAL = rb"%b\(%b(?:, ?+%b)*+\)" % (NAME, _BARE, _BARE)
_DIRECTIVE = rb":- ?(?:discontiguous|dynamic) (?:pos/1, ?neg/1|pos/1|neg/1)\."
_LINES = rb"(?:(?:%b)?+ *+(?:%b)?+\r?\n)*+"  # each with a term, a comment, both or neither
_TABS = bytes.maketrans(b"(,.", b"\t\t\t")


def flat_examples(text: bytes, default: str) -> str | None:
    """The lines of `Reader.read_examples`, if the text has just flat examples, one on a line."""
    heading = re.match(_LINES % (_DIRECTIVE, COMMENT), text)
    text = text[heading.end() if heading else 0 :] + b"\n"
    if default == "none":
        label, example = "", rb"(?:pos|neg)\(%b\)\." % _GOAL
    else:
        label, example = f"{default}\t", rb"(?!pos\(|neg\()%b\." % _GOAL
    if not re.fullmatch(_LINES % (example, COMMENT), text):
        return None
    lines = re.sub(COMMENT, b"", text).translate(_TABS, b") \r").decode().split("\n")
    found = f"\n{label}".join(filter(None, lines))
    return f"{label}{found}\n" if found else ""
