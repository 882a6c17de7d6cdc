"""A theory of the user's as the program to begin from."""

from pathlib import Path

from gelog.errors import GelogError
from gelog.logic.language import Language
from gelog.logic.modes import parse_mode
from gelog.logic.printing import literal_text
from gelog.logic.programs import Argument, Clause, Literal, Predicate, Program
from gelog.logic.terms import Compound, Term, as_compound, chain, show, unquote
from gelog.prolog.session import Prolog


def read_start(prolog: Prolog, path: Path, language: Language, label: str | None) -> Program:
    """The file's clauses for the language's target, or for one class of it. Nothing is run."""
    clauses, named = [], False
    for term, place in prolog.read_terms(path):
        rule = as_compound(term)
        if rule.name == ":-" and len(rule.args) == 1:
            named = True
            continue
        head, body = rule.args if rule.name == ":-" else (rule, "true")
        goal, goals = as_compound(head), [each for each in chain(body, "','") if each != "true"]
        if (goal.name, len(goal.args)) != (
            language.target.name,
            language.target.arity + (label is not None),
        ):
            continue
        named = True
        if label is not None:
            answer = goal.args[-1]
            for each in map(as_compound, goals):
                if each.name == "=" and each.args[0] == goal.args[-1]:
                    answer = each.args[1]
                    goals = [other for other in goals if other not in (each, "!")]
            goal, goals = Compound(goal.name, goal.args[:-1]), [g for g in goals if g != "!"]
            if unquote(answer) != label or not goals:
                continue
        clause = Clause(_literal(goal, language), tuple(_literal(each, language) for each in goals))
        clauses.append(_allowed(clause, language, place))
    if not named:
        raise GelogError(f"{path}: there is no clause for {language.target.name} to start from.")
    program = Program(tuple(clauses))
    if not language.allows_program(program):
        raise GelogError(f"{path}: this has too many clauses. Raise language.max_clauses.")
    return program


def _literal(term: Term, language: Language) -> Literal:
    goal = as_compound(term)
    if goal.name in ("\\+", "not") and len(goal.args) == 1:
        inner = _literal(goal.args[0], language)
        return Literal(inner.predicate, inner.args, not inner.negated)
    leaves: list[Argument] = []

    def marked(part: Term) -> Term:
        if isinstance(part, Compound):
            return Compound(part.name, tuple(map(marked, part.args)))
        leaves.append(part)
        return Compound("+", ("any",))

    structured = parse_mode(marked(goal)).predicate if goal.args else None
    if structured and structured in language.modes:
        return Literal(structured, tuple(leaves))
    args = tuple(arg if isinstance(arg, int) else show(arg) for arg in goal.args)
    return Literal(Predicate(goal.name, len(args)), args)


def _allowed(clause: Clause, language: Language, place: str) -> Clause:
    allowed = clause if language.allows(clause) else language.finish(clause)
    if allowed:
        return allowed
    scope = language.scope(clause.head)
    stuck = next((each for each in clause.body if not language.enter(scope, each)), None)
    if stuck:
        raise GelogError(f"{place}: no mode allows {literal_text(stuck)} there. Declare one.")
    raise GelogError(
        f"{place}: this clause is outside the bias. Check its head against the head mode, "
        "and its size against language.max_body and language.max_vars."
    )
