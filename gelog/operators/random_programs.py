"""Random literals, clauses and programs that keep to the modes."""

from collections.abc import Callable, Sequence

from gelog.logic.modes import CONSTANT, INPUT, compatible
from gelog.logic.programs import Argument, Clause, Literal, Program
from gelog.operators.registry import Context

ATTEMPTS = 12
INITIAL_CLAUSES = 3
INITIAL_BODY = 3


def well_moded(context: Context, propose: Callable[[], Clause | None]) -> Clause | None:
    """The first of a few proposals that the language allows."""
    for _ in range(ATTEMPTS):
        clause = propose()
        if clause and context.language.allows(clause):
            return clause
    return None


def with_literal(context: Context, clause: Clause, position: int) -> Clause | None:
    """The clause with a random literal at the position, which may use the variables before it."""
    language, random = context.language, context.random
    if not language.body:
        return None
    types, bound = language.scope(clause.head, clause.body[:position])
    mode = random.choice(language.body)
    pool: Sequence[Sequence[str]] = (
        language.constants.get(mode, ()) if CONSTANT in mode.marks else [()]
    )
    if not pool:
        return None
    constants = iter(random.choice(pool))
    fresh = max(clause.variables, default=-1)
    args: list[Argument] = []
    for mark, kind in zip(mode.marks, mode.types):
        fitting = [v for v in (bound if mark == INPUT else types) if compatible(types[v], kind)]
        if mark == CONSTANT:
            args.append(next(constants))
        elif fitting and (mark == INPUT or random.random() < 0.6):
            args.append(random.choice([v for v in fitting if v not in args] or fitting))
        else:
            args.append(fresh := fresh + 1)
    literal = Literal(mode.predicate, tuple(args), mode.negated)
    if literal in clause.body:
        return None
    return Clause(clause.head, (*clause.body[:position], literal, *clause.body[position:]))


def random_clause(context: Context) -> Clause | None:
    language, random = context.language, context.random

    def propose() -> Clause | None:
        constants = iter(random.choice(language.constants[language.head]))
        marks = enumerate(language.head.marks)
        args = [next(constants) if mark == CONSTANT else index for index, mark in marks]
        clause = Clause(Literal(language.target, tuple(args)))
        length = random.randint(1, min(INITIAL_BODY, max(language.limits.max_body, 1)))
        for _ in range(length * 3):
            longer = with_literal(context, clause, len(clause.body))
            if longer and language.enter(language.scope(clause.head, clause.body), longer.body[-1]):
                clause = longer
            if len(clause.body) == length:
                break
        return None if clause.recursive else clause

    return well_moded(context, propose) if language.constants[language.head] else None


def random_program(context: Context) -> Program:
    count = context.random.randint(
        1, min(INITIAL_CLAUSES, max(context.language.limits.max_clauses, 1))
    )
    return Program(tuple(filter(None, (random_clause(context) for _ in range(count)))))
