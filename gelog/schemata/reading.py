"""Schemata as users write them: Prolog clauses, with `=` for any one predicate or argument."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gelog.errors import GelogError, suggestion
from gelog.logic.modes import call_text
from gelog.logic.printing import letter
from gelog.logic.programs import Argument, Clause, Literal, Predicate, Program
from gelog.logic.terms import CONS, Compound, Term, as_compound, atom, chain
from gelog.logic.trees import literal_nodes, tree_of
from gelog.prolog.session import Prolog
from gelog.schemata.schemata import ANY, Schema
from gelog.task.task import Bias

LETTERS = [letter(variable) for variable in range(260)]
MAX_CHARACTERS = 10_000
_ANY_NAME = "'$any'"
_EQUALS_SIGN = "'$equals'"  # stands in for the constant, which is written in quotes
# Quoted text, which stays as it is; `=` as a predicate's name; and a clause's full stop.
_TOKEN = re.compile(
    r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(?<![\w)\]=\\<>:@])(?P<any>=(?=\())|(?P<stop>\.(?:\s+|$))"""
)


class Named(NamedTuple):
    """A schema that the user asked to follow, with the text that they wrote."""

    text: str
    schema: Schema
    target: Predicate | None  # None if the head is `=` too


class Reader:
    """A variable is a label: `A` is the first, as in a run's generations/ files."""

    def __init__(self, prolog: Prolog, bias: Bias, head_names: Sequence[str] = ()) -> None:
        self.prolog = prolog
        self.targets = [mode.predicate for mode in bias.heads]
        self.predicates = list(dict.fromkeys(mode.predicate for mode in bias.body))
        self.variables = {name: variable for variable, name in enumerate(LETTERS)}
        for variable, name in enumerate(head_names):
            if re.fullmatch("[A-Z][A-Za-z0-9_]*", name):
                self.variables.setdefault(name, variable)

    def read(self, text: str) -> Named:
        text = text.strip()
        try:
            program = Program(tuple(map(self._clause, self._terms(text))))
            heads = {each.head.predicate for each in program.clauses}
            targets = {each for each in heads if each.name != _ANY_NAME}
            if len(targets) > 1 or len({each.arity for each in heads}) > 1:
                raise GelogError("its clauses have different heads. Use one target.")
        except GelogError as error:
            raise GelogError(f"schemata.follow: in `{text:.200}`, {error}") from None
        tree = tree_of(program)
        free = {nodes[0] for nodes in literal_nodes(tree.shape)}
        defining = tuple(
            (node, label)
            for node, label in enumerate(tree.labels)
            if node not in free
            and label not in (None, _ANY_NAME)
            and not (isinstance(label, Literal) and label.predicate.name == _ANY_NAME)
        )
        return Named(text, Schema(tree.shape, defining), next(iter(targets), None))

    def _terms(self, text: str) -> list[Term]:
        def rewrite(token: re.Match[str]) -> str:
            if token["stop"]:
                return " ), ( " if token.end() < len(text) else ""
            if token[0] == atom(ANY) and not text.startswith("(", token.end()):
                return _EQUALS_SIGN
            return _ANY_NAME if token["any"] else token[0]

        if len(text) > MAX_CHARACTERS:
            raise GelogError(f"there are over {MAX_CHARACTERS:,} characters. Shorten it.")
        # Prolog numbers variables as it meets them, so it meets all the labels first.
        wrapped = f"schema(labels({','.join(self.variables)}), ( {_TOKEN.sub(rewrite, text)}\n))"
        try:
            return list(as_compound(self.prolog.parse(wrapped)).args[1:])
        except GelogError:
            example = call_text(self.targets[0], [ANY] * self.targets[0].arity)
            raise GelogError(
                "the syntax is not Prolog's. Write clauses with = for any one predicate or "
                f"argument, in quotes, such as '{example} :- =(A, =).'."
            ) from None

    def _clause(self, term: Term) -> Clause:
        rule = as_compound(term)
        head, *body = rule.args if (rule.name, len(rule.args)) == (":-", 2) else (term,)
        first = self._literal(head, self.targets, "a target")
        if first.negated or len(first.args) not in [each.arity for each in self.targets]:
            raise GelogError(f"the head is no target. Use {' or '.join(map(str, self.targets))}.")
        goals = [goal for each in body for goal in chain(each, "','") if goal != "true"]
        return Clause(
            first, tuple(self._literal(g, self.predicates, "in a body mode") for g in goals)
        )

    def _literal(self, term: Term, known: list[Predicate], role: str) -> Literal:
        if isinstance(term, int):
            raise GelogError("a variable stands for a literal. Write =(=, =) for one of arity 2.")
        goal = as_compound(_ANY_NAME if term == ANY else term)
        if goal.name in ("\\+", "not") and len(goal.args) == 1:
            inner = self._literal(goal.args[0], known, role)
            if inner.predicate.name == _ANY_NAME:
                raise GelogError("= is negated, but negation is part of a label. Drop the \\+.")
            return Literal(inner.predicate, inner.args, not inner.negated)
        plain = Predicate(goal.name, len(goal.args))
        if goal.name == _ANY_NAME or plain in known:
            return Literal(plain, tuple(map(self._argument, goal.args)))
        for each in known:
            if each.template and each.name == goal.name:
                pattern = self.prolog.parse(call_text(each, LETTERS[: each.arity]))
                if (args := _places(pattern, goal)) is not None:
                    return Literal(each, tuple(map(self._argument, args)))
        hint = suggestion(str(plain), map(str, known)) or " Check the modes."
        raise GelogError(f"{plain} is not {role}.{hint}")

    def _argument(self, term: Term) -> Argument:
        if not isinstance(term, int):
            return _ANY_NAME if term == ANY else _constant(term)
        if term >= len(self.variables):
            raise GelogError(
                "a variable is no label. Use A, B, C and so on, a name from task.variables, "
                "or = for any argument."
            )
        return list(self.variables.values())[term]


def _places(pattern: Term, term: Term) -> list[Term] | None:
    """What the term has where the pattern has variables, if they are alike elsewhere."""
    if isinstance(pattern, int):
        return [term]
    one, other = as_compound(pattern), as_compound(term)
    if (one.name, len(one.args)) != (other.name, len(other.args)):
        return None
    parts = list(map(_places, one.args, other.args))
    return None if None in parts else [each for part in parts for each in part or ()]


def _constant(term: Term) -> str:
    """As write_canonical/1 writes it."""
    if isinstance(term, int):
        raise GelogError("a variable is inside an argument. An argument is one node.")
    if not isinstance(term, Compound):
        return ANY if term == _EQUALS_SIGN else term
    if term.name != CONS:
        return f"{term.name}({','.join(map(_constant, term.args))})"
    *items, tail = map(_constant, chain(term, CONS))
    return f"[{','.join(items)}{'' if tail == '[]' else '|' + tail}]"
