"""Cases as Prolog clauses, and clauses as cases."""

import functools
import itertools
from collections.abc import Sequence

from gelog.guidance.values.expressions import (
    TRUTH,
    Call,
    Case,
    Expression,
    Function,
    Input,
    Invoke,
    Primitive,
    Written,
    invocations,
    subexpressions,
)
from gelog.logic.language import Language
from gelog.logic.modes import INPUT
from gelog.logic.programs import Argument, Clause, Literal, Predicate, Program, background_of


@functools.lru_cache(1 << 8)
def placeholder(function: int, inputs: int, kind: str) -> Predicate:
    """The predicate of a draft's function: its inputs, then its output. It runs as it is written."""
    given = ",".join(f"{{{n}}}" for n in range(inputs))
    output = "true" if kind == TRUTH else f"{{{inputs}}}"
    template = f"gelog:invoke(Run,{function},[{given}],{output})"
    return Predicate(f"'$function {function}'", inputs + (kind != TRUTH), template)


@functools.lru_cache(1 << 14)
def clause_of(case: Case, function: int, inputs: int, kind: str) -> Clause:
    """Each value is computed once. What can fail without recursion is tried before it."""
    fresh, body = itertools.count(inputs), dict[Literal, None]()
    outputs: dict[tuple[Predicate, tuple[Argument | None, ...], bool], Literal] = {}

    @functools.cache
    def argument(expression: Expression) -> Argument:
        if isinstance(expression, Input):
            return expression.place
        if isinstance(expression, Written):
            return expression.text
        args, negated = list(map(argument, expression.args)), expression.negated
        if isinstance(expression, Invoke):
            predicate = placeholder(expression.function, len(args), expression.kind)
            given, output = dict(enumerate(args)), -1
        else:
            primitive = expression.primitive
            predicate, given = primitive.mode.predicate, dict(zip(primitive.inputs, args))
            output = primitive.output or 0
        pattern = tuple(map(given.get, range(predicate.arity)))
        if (key := (predicate, pattern, negated)) not in outputs:
            filled = tuple([next(fresh) if each is None else each for each in pattern])
            outputs[key] = Literal(predicate, filled, negated)
            body[outputs[key]] = None
        return outputs[key].args[output]

    for expression in case.expressions:
        for each in subexpressions(expression):
            if not invocations(each):
                argument(each)
        argument(expression)
    args: list[Argument] = list(range(inputs))
    if case.value and kind != TRUTH:
        args.append(argument(case.value))
    return Clause(Literal(placeholder(function, inputs, kind), tuple(args)), tuple(body))


def clauses_of(draft: Sequence[Function]) -> list[Clause]:
    return [
        clause_of(case, number, len(function.input_kinds), function.kind)
        for number, function in enumerate(draft)
        for case in function.cases
    ]


def cases_of(
    program: Program, language: Language, target: Function, output: int | None
) -> list[Case]:
    """The clauses that compute from left to right. Their helpers become primitives."""
    cases = (_case_of(each, language, target, output) for each in program.clauses)
    return [each for each in cases if each]


def _case_of(
    clause: Clause, language: Language, target: Function, output: int | None
) -> Case | None:
    head, outputs = clause.head.args, () if output is None else (output,)
    given = [arg for place, arg in enumerate(head) if place not in outputs]
    known: dict[Argument, Expression] = dict(zip(given, target.inputs))
    if len(known) < len(given):
        return None
    made: list[Expression] = []
    for literal in clause.body:
        known |= {arg: Written(arg) for arg in literal.args if isinstance(arg, str)}
        bound = tuple([n for n, arg in enumerate(literal.args) if arg in known])
        free = [n for n in range(len(literal.args)) if n not in bound]
        args = tuple([known[literal.args[n]] for n in bound])
        found: list[Expression]
        if literal.predicate == language.target:
            if free != list(outputs) or (literal.negated and outputs):
                return None
            found = [Invoke(0, target.kind, args, literal.negated)]
        else:
            modes = language.modes_of(literal.predicate)
            mode = next((m for m in modes if {*m.positions(INPUT)} <= {*bound}), None)
            if not mode or language.target in background_of([Clause(clause.head, (literal,))]):
                return None
            places: Sequence[int | None] = free or [None]
            found = [Call(Primitive(mode, bound, n), args, literal.negated) for n in places]
        known.update(zip([literal.args[n] for n in free], found))
        made += found
    value = known.get(head[outputs[0]]) if outputs else None
    used = {inner for each in made for inner in subexpressions(each) if inner != each}
    guards = tuple([each for each in made if each not in used and each != value])
    return Case(guards, value) if value or not outputs else None
