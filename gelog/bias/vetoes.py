"""What a language demands of whole clauses, for the sake of the bias."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gelog.coverage.oracle import Oracle
from gelog.logic.language import Language, Limits
from gelog.logic.modes import INPUT, Mode
from gelog.logic.programs import Argument, Clause
from gelog.task.restrictions import Restriction
from gelog.task.task import Bias


def limits_and_veto(
    oracle: Oracle, bias: Bias, head: Mode, body: Sequence[Mode]
) -> tuple[Limits, Callable[[Clause], bool] | None]:
    """An implied `=` counts against no limit. So the limits leave room, which only it may take."""
    limits, restrictions = bias.limits, list(bias.restrictions)
    if any(mode in bias.implied for mode in body):
        restrictions.append(_within_declared_limits(bias, head, body))
        room = len(head.marks)
        limits = replace(
            limits,
            max_body=limits.max_body + room,
            max_vars=limits.max_vars + room,
            max_depth=limits.max_depth + 1,
        )
    if bias.constrained:
        restrictions.append(lambda clause: not oracle.prolog.vetoes(clause, oracle.limit))
    if not restrictions:
        return limits, None
    return limits, lambda clause: not all(allows(clause) for allows in restrictions)


def _within_declared_limits(bias: Bias, head: Mode, body: Sequence[Mode]) -> Restriction:
    declared = {mode.predicate for mode in body if mode not in bias.implied}
    implied = {mode.predicate for mode in body if mode in bias.implied}
    language = Language(
        head, tuple(body), replace(bias.limits, max_depth=bias.limits.max_depth + 1)
    )

    def allows(clause: Clause) -> bool:
        scope, length, depth = language.scope(clause.head), 0, 0
        unpacked: set[Argument] = set()
        for literal in clause.body:
            known = set(scope.depths)
            language.enter(scope, literal)
            new = [each for each in literal.variables if each in scope.depths and each not in known]
            on_head = literal.args and literal.args[0] in set(clause.head.variables) - unpacked
            if literal.predicate in implied and on_head and not literal.negated:
                scope.depths.update(dict.fromkeys(new, 0))
                unpacked.add(literal.args[0])
            elif literal.predicate in implied and literal.predicate not in declared:
                return False
            else:
                length += 1
                inputs = language.modes_of(literal.predicate)[0].positions(INPUT)
                given = [literal.args[i] for i in inputs]
                depth = max([depth, *(scope.depths[v] + 1 for v in known if v in given)])
        limits = bias.limits
        fits = length <= limits.max_body and depth <= limits.max_depth
        return fits and len(clause.variables) - len(unpacked) <= limits.max_vars

    return allows
