"""Python files that register a user's operators and adaptation methods.

Only `--plugin` loads one. A run records which it had, and that record is compared, never loaded.
"""

import runpy
import shlex
import traceback
from collections.abc import Mapping
from pathlib import Path

from gelog.adaptation.registry import METHODS
from gelog.errors import GelogError
from gelog.files import digest, existing
from gelog.operators.registry import OPERATORS

LOADED: dict[str, str] = {}  # each file's hash, by its absolute path


def load_plugin(path: Path) -> None:
    """It is no module that a worker could import, so its functions travel to workers as code."""
    import cloudpickle

    file, before = str(existing(path).absolute()), _registered()
    if file in LOADED:
        return
    try:
        runpy.run_path(file, run_name="gelog_plugin")
    except (Exception, SystemExit) as error:
        raise GelogError(_fault(path, file, error)) from None
    after = _registered()
    for kind, name in (key for key, each in before.items() if after[key] is not each):
        raise GelogError(f"{path}: there is an {kind} called {name} already. Rename yours.")
    new = [each for key, each in after.items() if key not in before]
    if not new:
        raise GelogError(
            f"{path} registers nothing. Mark its functions with gelog.register_operator or "
            "gelog.register_adaptation."
        )
    try:
        cloudpickle.dumps(new)
    except Exception as error:
        raise GelogError(
            f"{path}: its functions use something that cannot be sent to a worker ({error}). "
            "Move that into a module that the plugin imports."
        ) from None
    LOADED[file] = digest(path)


def require_plugins(needed: Mapping[str, str], run: Path) -> None:
    """A plugin may have moved since the run began, but not changed."""
    for file, expected in needed.items():
        if expected not in LOADED.values():
            remedy = "Undo the change to it" if file in LOADED else f"Add {plugin_flag(file)}"
            raise GelogError(f"{run} needs the plugin {file}, as it was when it began. {remedy}.")


def plugin_flag(file: str) -> str:
    return f"--plugin {shlex.quote(file)}"


def _registered() -> dict[tuple[str, str], object]:
    return {
        **{("operator", name): each for name, each in OPERATORS.items()},
        **{("adaptation method", name): each for name, each in METHODS.items()},
    }


def _fault(path: Path, file: str, error: BaseException) -> str:
    lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == file]
    cause = str(error)
    if isinstance(error, SyntaxError) and error.filename == file:
        lines, cause = [error.lineno], error.msg
    place = f"{path}:{lines[-1]}" if lines and lines[-1] else path
    return f"{place}: the plugin did not load. {type(error).__name__}: {cause}"
