"""The adaptation methods by name."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from msgspec import Struct

from gelog.adaptation.ancestry import Birth
from gelog.errors import PLUGIN_HINT, GelogError, suggestion
from gelog.settings import AdaptationSettings

INITIAL = 0.5


class Standing(Struct):
    """One group of operators, by name. A method sets their values, each from 0 to 1."""

    values: dict[str, float]
    memory: dict[str, float] = {}  # anything else that the method must carry along
    priors: dict[str, float] = {}  # each one's shares of the work before any credit; 1 is usual


Method: TypeAlias = Callable[[Standing, Sequence[Birth], AdaptationSettings], None]
METHODS: dict[str, Method] = {}


def adaptation(method: Method) -> Method:
    """Register `method(standing, children, settings)` under its own name."""
    METHODS[method.__name__] = method
    return method


@adaptation
def none(standing: Standing, children: Sequence[Birth], settings: AdaptationSettings) -> None:
    """Fixed, equal probabilities."""


def method_named(name: str) -> Method:
    if name not in METHODS:
        hint = suggestion(name, METHODS) + PLUGIN_HINT
        raise GelogError(
            f"adaptation.method cannot be {name}. It takes one of {', '.join(METHODS)}.{hint}"
        )
    return METHODS[name]


def made_by(operators: Sequence[str], children: Sequence[Birth]) -> dict[str, list[Birth]]:
    """P(ω,t): the children that each operator helped make. Unused operators are left out."""
    made: dict[str, list[Birth]] = {}
    for child in children:
        for name in child.history.operators:
            if name in operators:
                made.setdefault(name, []).append(child)
    return made
