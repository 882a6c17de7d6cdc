"""Errors that are the user's to mend."""

import difflib
import importlib.util
import shlex
import sys
from collections.abc import Iterable

PLUGIN_HINT = " If it is your own, load its file with --plugin FILE."


class GelogError(Exception):
    """Bad input or a missing tool. The message gives the place, the cause and the remedy."""


def suggestion(word: str, choices: Iterable[str], closeness: float = 0.6) -> str:
    """A sentence that offers the nearest choice, or nothing."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=closeness)
    return f" Did you mean {by_folded[close[0]]}?" if close else ""


def require(extra: str, *modules: str) -> None:
    """Stop with the command that installs an extra, unless its modules are there."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            from importlib.metadata import requires

            own = [
                each.split(";")[0]
                for each in requires("gelog") or ()
                if each.endswith(f"'{extra}'")
            ]
            command = shlex.join([sys.executable, "-m", "pip", "install", *map(str.strip, own)])
            raise GelogError(
                f"this needs the extra `{extra}`. Add it with pip install '.[{extra}]' in gelog's "
                f"source folder, or from anywhere with: {command}"
            )
