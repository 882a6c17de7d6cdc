"""gelog learns readable Prolog programs from examples by evolving them.

Importing it starts nothing and loads little: each name below is imported on first use.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gelog.adaptation.registry import adaptation as register_adaptation
    from gelog.classifier import GelogClassifier
    from gelog.errors import GelogError
    from gelog.learner import Result, learn, load
    from gelog.operators.registry import operator as register_operator
    from gelog.regressor import GelogRegressor

__version__ = "0.3.0"
__all__ = [
    "GelogClassifier",
    "GelogError",
    "GelogRegressor",
    "Result",
    "learn",
    "load",
    "register_adaptation",
    "register_operator",
]
_HOMES = {
    "GelogClassifier": "classifier:GelogClassifier",
    "GelogError": "errors:GelogError",
    "GelogRegressor": "regressor:GelogRegressor",
    "Result": "learner:Result",
    "learn": "learner:learn",
    "load": "learner:load",
    "register_adaptation": "adaptation.registry:adaptation",
    "register_operator": "operators.registry:operator",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gelog' has no attribute {name!r}")
    module, _, attribute = _HOMES[name].partition(":")
    return getattr(importlib.import_module(f"gelog.{module}"), attribute)
