"""The operators by name, and what they are given to work with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from gelog.errors import PLUGIN_HINT, GelogError, suggestion
from gelog.guidance.guide import Guide
from gelog.logic.language import Language
from gelog.logic.programs import Program
from gelog.settings import Settings


@dataclass(frozen=True)
class Context:
    """What an operator may use. Its randomness must come from `random`, so that a seed repeats a run."""

    random: Random
    language: Language
    guide: Guide
    settings: Settings


Group: TypeAlias = Literal["recombination", "mutation"]
# A mutation gets one parent, and a recombination gets ρ.
Function: TypeAlias = Callable[..., Program]
_F = TypeVar("_F", bound=Function)


class Operator(NamedTuple):
    """A registered mutation or recombination."""

    name: str
    group: Group
    family: str  # a name for several operators at once
    apply: Function
    applies: Callable[[Language], bool]
    prior: float  # its shares of the work before any credit


OPERATORS: dict[str, Operator] = {}


def operator(
    group: Group,
    family: str = "",
    applies: Callable[[Language], bool] = lambda _: True,
    prior: float = 1.0,
) -> Callable[[_F], _F]:
    """Register `function(context, *parents) -> Program` under its own name."""
    if group not in ("recombination", "mutation"):
        raise GelogError(f"an operator is a mutation or a recombination, not {group!r}.")

    def register(function: _F) -> _F:
        name = function.__name__
        OPERATORS[name] = Operator(name, group, family, function, applies, prior)
        return function

    return register


def check_operators(names: Sequence[str]) -> None:
    known = {*OPERATORS, *(each.family for each in OPERATORS.values())} - {""}
    for name in names:
        if name not in known:
            hint = suggestion(name, known) or f" Choose from {', '.join(sorted(known))}."
            raise GelogError(
                f"evolution.operators: there is no operator {name}.{hint}{PLUGIN_HINT}"
            )


def operators_named(names: Sequence[str], language: Language) -> list[Operator]:
    """The named operators and families, without those that have nothing to do in the language."""
    check_operators(names)
    named = [each for each in OPERATORS.values() if each.name in names or each.family in names]
    return [each for each in named if each.applies(language)]
