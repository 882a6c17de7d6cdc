"""The literals that the modes allow on variables of some types."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from gelog.coverage.index import Index
from gelog.coverage.oracle import Oracle
from gelog.guidance.edits.formulas import Conjunction, Goal
from gelog.logic.language import Language, Scope
from gelog.logic.modes import ANY_TYPE, CONSTANT, INPUT, OUTPUT, Mode, compatible
from gelog.logic.programs import ORDERINGS, Argument, Literal, Predicate
from gelog.logic.terms import Constant, Variable

Types: TypeAlias = tuple[str, ...]  # of the variables from 0 on
# The odds of a step that repeats a variable, and of one that calls facts against their directions.
REPEATING, REVERSED = 1 / 4, 1 / 32


class Step(NamedTuple):
    """One call. If an input comes from a predicate such as `three(X)`, that literal is first."""

    literals: tuple[Literal, ...]
    used: frozenset[Variable]  # of those that were bound before
    new: tuple[Variable, ...]  # its outputs
    types: Types  # of all variables after it
    answers: float  # about so many for a call that has any
    odds: float  # against 1 for a usual step

    def goal(self, body: Conjunction = ()) -> Goal:
        for literal in reversed(self.literals):
            body = (goal := Goal(literal, body),)
        return goal


class Steps:
    """Lists the steps of a language. The lists depend on nothing but the language and the kb."""

    def __init__(self, oracle: Oracle, language: Language) -> None:
        self._oracle, self._language = oracle, language
        modes = language.body if language.extends_facts else language.background
        self._modes = [mode for mode in modes if set(mode.marks) - {CONSTANT}]
        self.sources = [
            mode
            for mode in self._modes
            if mode.marks == OUTPUT and mode.predicate in language.standalone and not mode.negated
        ]
        # The most variables that one literal can tie together.
        self.arity = max([2, *(len(m.marks) - m.marks.count(CONSTANT) for m in self._modes)])
        self.on = functools.cache(self._on)
        self.types_after = functools.lru_cache(1 << 14)(self._types_after)
        self._answers = functools.cache(self._count_answers)

    def _on(self, types: Types, thresholds: int) -> list[Step]:
        """Those that use any of the variables. A comparison gets at most so many thresholds."""
        steps = (
            step
            for mode in self._modes
            for constants in self._constants(mode, thresholds)
            for step in self._fillings(mode, constants, types)
        )
        return list(dict.fromkeys(steps))

    def _constants(self, mode: Mode, thresholds: int) -> list[tuple[Constant, ...]]:
        if CONSTANT not in mode.marks:
            return [()]
        constants = self._language.constants.get(mode, [])
        if mode in self._language.comparisons and len(constants) > thresholds:
            places = range(1, thresholds + 1)
            return [constants[len(constants) * place // (thresholds + 1)] for place in places]
        return constants

    def asks_prolog(self, step: Step) -> bool:
        """Whether its answers have to be computed, and cannot just be looked up."""
        predicate = step.literals[-1].predicate
        return predicate not in self._language.facts and predicate.name not in ORDERINGS

    def _fillings(
        self, mode: Mode, constants: tuple[Constant, ...], types: Types
    ) -> Iterator[Step]:
        """An argument is a constant, a bound variable, a source's value, or None for a new one."""
        language, given = self._language, iter(constants)
        options: list[list[Argument | Mode | None]] = []
        for mark, kind in zip(mode.marks, mode.types):
            if mark == CONSTANT:
                options.append([next(given)])
                continue
            options.append([v for v, own in enumerate(types) if compatible(own, kind)])
            if kind not in language.limits.unique_types:
                sources = [each for each in self.sources if compatible(each.types[0], kind)]
                options[-1] += sources if mark == INPUT else [None]
        for filling in itertools.product(*options):
            used = frozenset(each for each in filling if isinstance(each, int))
            if used:
                yield from self._signed(mode, filling, used, types)

    def _signed(
        self,
        mode: Mode,
        filling: tuple[Argument | Mode | None, ...],
        used: frozenset[Variable],
        types: Types,
    ) -> Iterator[Step]:
        """The step, and its negation if the bias allows that."""
        args, before, new = list(filling), [], []
        for wanted in (Mode, type(None)):  # sources come first, so they get the lower numbers
            for place, each in enumerate(filling):
                if isinstance(each, wanted):
                    args[place] = variable = len(types)
                    types += (mode.types[place],)
                    if isinstance(each, Mode):
                        before.append(Literal(each.predicate, (variable,)))
                    else:
                        new.append(variable)
        call = tuple(each for each in args if isinstance(each, int | str))
        odds = 1.0 if len(set(call)) == len(call) else REPEATING
        declared = self._language.directions.get(mode.predicate, mode.marks)
        if any(mark == INPUT and each is None for mark, each in zip(declared, filling)):
            odds *= REVERSED
        if not mode.negated:
            bound = tuple(place for place, each in enumerate(filling) if each is not None)
            answers = self._answers(mode.predicate, bound) if new else 1.0
            literals = (*before, Literal(mode.predicate, call))
            yield Step(literals, used, tuple(new), types, answers, odds)
        language = self._language
        negatable = language.may_negate(mode.predicate) and mode not in language.comparisons
        if mode.negated or (negatable and mode.predicate != language.target):
            yield Step((*before, Literal(mode.predicate, call, True)), used, (), types, 1.0, odds)

    def _count_answers(self, predicate: Predicate, bound: tuple[int, ...]) -> float:
        facts = self._oracle.facts(predicate)
        if facts is None or not len(facts):
            return self._language.branching
        return len(facts) / Index([facts[:, place] for place in bound], len(facts)).size

    def _types_after(self, types: Types, literal: Literal) -> Types:
        scope = Scope(dict(enumerate(types)), dict.fromkeys(range(len(types)), 0))
        self._language.enter(scope, literal)
        new = range(len(types), max(literal.variables, default=-1) + 1)
        return (*types, *(scope.types.get(variable, ANY_TYPE) for variable in new))
