"""A repeated step between the head's arguments, and the programs that spell it."""

import math
from typing import NamedTuple

from gelog.guidance.bodies import Body, plain_head
from gelog.guidance.invention.defining import placeholder
from gelog.guidance.invention.steps import Step, path
from gelog.logic.helpers import helper, unaliased
from gelog.logic.language import Language
from gelog.logic.modes import INPUT, OUTPUT, Mode
from gelog.logic.programs import Argument, Clause, Literal, Program
from gelog.logic.terms import Variable


class Pattern(NamedTuple):
    """From one of the head's arguments, `offset` moves and any multiple of `period` more."""

    step: Step
    start: Variable
    goal: Variable | Literal  # an argument to arrive at, or a test to pass
    offset: int
    period: int  # 0 if it is a plain power
    cyclic: bool

    @property
    def size(self) -> float:
        """About that of its program. Helpers spell a power in a logarithm of its length."""
        moves = self.offset + self.period
        choices = sum(2 * len(choice) for choice in self.step if len(choice) > 1)
        repeats = min(moves, len(self.step) + 3 * math.log2(moves / len(self.step) + 1))
        test = 1 if isinstance(self.goal, Literal) else 0
        return 1 + repeats + choices + test + (2 if self.period else 0)


def programs_of(pattern: Pattern, language: Language) -> list[Program]:
    """Ways to write the pattern, with no regard for the limits on size."""
    head = plain_head(language)
    if not pattern.period:
        return [Program((Clause(head, _arrival(pattern, pattern.start, pattern.goal, head)),))]
    step, start, goal = pattern.step, pattern.start, pattern.goal
    # The helper takes its arguments in the order of the head, so that it can become the target.
    args: tuple[Variable, ...] = (start,) if isinstance(goal, Literal) else (start, goal)
    source = 1 if args[-1] < start else 0
    own = Literal(placeholder(len(args)), tuple(range(len(args))))
    base = Clause(own, _arrival(pattern, source, goal if len(args) == 1 else 1 - source, own))
    if not pattern.offset and len(args) == 2:
        base = Clause(Literal(own.predicate, (0, 0)))
    ahead = [source, *range(len(args), len(args) + pattern.period)]
    again = own.substitute({source: ahead[-1]})
    recursive = Clause(own, (*path(step, pattern.period, ahead), again))
    marks = "".join(INPUT if place == source else OUTPUT for place in range(len(args)))
    mode = Mode(own.predicate, marks, (language.head.types[start],) * len(args))
    facts = all(move.predicate in language.facts for choice in step for move in choice)
    closure = helper(mode, [base, recursive], tabled=facts or pattern.cyclic)
    program = Program((Clause(head, (Literal(closure, tuple(sorted(args))),)),))
    return list(dict.fromkeys([unaliased(program), program]))


def _arrival(pattern: Pattern, start: Variable, goal: Variable | Literal, head: Literal) -> Body:
    """The body that makes the pattern's first moves, and is then at its goal."""
    first = len(head.args)
    variables = [start, *range(first, first + pattern.offset)]
    if isinstance(goal, Literal):
        last: dict[Argument, Argument] = {0: variables[-1]}
        return (*path(pattern.step, pattern.offset, variables), goal.substitute(last))
    return path(pattern.step, pattern.offset, [*variables[:-1], goal])
