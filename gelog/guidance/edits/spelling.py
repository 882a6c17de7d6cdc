"""From a program's clauses to a tree of formulas, and back."""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence

from gelog.guidance.bodies import body_of, clause_of
from gelog.guidance.edits.formulas import (
    Choice,
    Conjunction,
    Formula,
    Goal,
    Helper,
    extent,
    free_variables,
    helper_of,
    moved,
    redirected,
)
from gelog.guidance.edits.steps import Steps, Types
from gelog.logic.canonical import components
from gelog.logic.helpers import (
    helper,
    is_logical,
    mode_of,
    mutual_helpers,
    own_clauses,
    renamed,
    signature_of,
    unaliased,
)
from gelog.logic.language import Language, without_equalities
from gelog.logic.modes import INPUT, Mode
from gelog.logic.programs import Argument, Clause, Literal, Predicate, Program, negates_itself
from gelog.logic.terms import Variable

_cached = functools.lru_cache(1 << 14)


def placeholder(arity: int) -> Predicate:
    """Stands for a helper until its definition, and so its name, is known."""
    return Predicate("'$helper'", arity)


class Speller:
    """Reads and writes the programs of one language."""

    def __init__(self, language: Language, steps: Steps) -> None:
        self._language, self._steps = language, steps
        self._head = tuple(range(language.target.arity))
        self.conjunction = _cached(self._read)
        self.clause = _cached(self._write)
        self.predicate = _cached(self._define)

    def tree(self, program: Program) -> Choice:
        """Its recursive calls go to a copy of it, and so are answered by the program as it is."""
        own, target = tuple(map(self.conjunction, program.clauses)), self._language.target
        if not program.recursive or self._language.extends_facts:
            return Choice(own)
        itself = self.copy_of(program)
        return Choice(tuple(redirected(e, target, itself.predicate) for e in own), False, itself)

    def copy_of(self, program: Program) -> Literal:
        """A call, on the head's arguments, of a helper that has the program's clauses."""
        language = self._language
        modes = [language.head, *map(mode_of, filter(language.calls_target, program.helpers))]
        names = {m.predicate: Predicate(f"'$copy{n}'", len(m.marks)) for n, m in enumerate(modes)}
        copies = mutual_helpers(
            [Mode(names[each.predicate], each.marks, each.types) for each in modes],
            [renamed(each, names) for each in program.all_clauses if each.head.predicate in names],
            tabled=language.tabled(program),
        )
        return Literal(copies[0], self._head)

    def program(self, tree: Choice, steps: tuple[Clause, ...] = ()) -> Program | None:
        """None if the language has no place for it."""
        clauses = [self.clause(each, tree.itself) for each in dict.fromkeys(tree.alternatives)]
        if not all(clauses):
            return None
        own = dict.fromkeys(filter(None, [*clauses, *steps]))
        program = Program(tuple(sorted(own, key=lambda each: each.recursive)))
        return next(filter(self._language.allows_program, [unaliased(program), program]), None)

    def _read(self, clause: Clause, itself: Predicate | None = None) -> Conjunction:
        width = len(clause.head.args)
        return self._nested(body_of(clause), {v: v for v in range(width)}, itself)

    def _nested(
        self, body: Sequence[Literal], levels: Mapping[Argument, Argument], itself: Predicate | None
    ) -> Conjunction:
        """Literals that share an unbound variable go below the first of them."""
        formulas: list[Formula] = []
        for positions in components(body, levels):
            first, *rest = (body[position] for position in positions)
            inner = dict(levels)
            for variable in first.variables:
                inner.setdefault(variable, len(inner))
            literal = first.substitute(inner)
            if len(inner) == len(levels) and first.predicate != itself and self._opens(literal):
                formulas.append(self._opened(literal, len(levels)))
            else:
                formulas.append(Goal(literal, self._nested(rest, inner, itself)))
        return tuple(formulas)

    def _opens(self, call: Literal) -> bool:
        """Whether it calls a helper that may be edited. The bias's and the user's stay as they are."""
        predicate, definition = call.predicate, call.predicate.definition
        if not definition or definition.aggregate or len(definition.signatures) > 1:
            return False
        if predicate in self._language.modes or signature_of(predicate).label:
            return False
        return len(set(call.variables)) == len(call.args) and is_logical(definition.clauses)

    def _opened(self, call: Literal, width: int) -> Formula:
        predicate = call.predicate
        assert predicate.definition
        alternatives = tuple(self.conjunction(each, predicate) for each in own_clauses(predicate))
        itself = Literal(predicate, tuple(range(predicate.arity)))
        choice = Choice(
            alternatives, call.negated, itself if predicate.definition.recursive else None
        )
        return moved(choice, tuple(call.variables), width)

    def _write(self, conjunction: Conjunction, itself: Literal | None) -> Clause | None:
        target, fresh = self._language.target, itertools.count(len(self._head))
        if itself:
            conjunction = redirected(conjunction, itself.predicate, target)
        body = self._literals(conjunction, self._language.head.types, self._head, fresh)
        return clause_of(tuple(body), self._language)

    def _literals(
        self,
        conjunction: Conjunction,
        types: Types,
        labels: tuple[Variable, ...],
        fresh: Iterator[Variable],
    ) -> Iterator[Literal]:
        """Tests come first, in an order that does not depend on the order in which they came."""
        width = len(types)
        for formula in sorted(conjunction, key=lambda each: _rank(each, width)):
            if isinstance(formula, Goal):
                after = self._steps.types_after(types, formula.literal)
                inner = (*labels, *itertools.islice(fresh, len(after) - width))
                yield formula.literal.substitute(dict(enumerate(inner)))
                yield from self._literals(formula.body, after, inner, fresh)
            else:
                call = self.call_of(formula, types)
                yield call.substitute(dict(enumerate(labels)))

    def call_of(self, choice: Choice, types: Types) -> Literal:
        free, own = free_variables(choice, len(types)), helper_of(choice, len(types))
        predicate = self.predicate(own, tuple(types[v] for v in free))
        return Literal(predicate, tuple(free[v] for v in own.args), choice.negated)

    def _define(self, own: Helper, types: Types) -> Predicate:
        labels, itself = tuple(range(own.arity)), own.choice.itself
        head, clauses = Literal(placeholder(own.arity), own.args), []
        mode = Mode(head.predicate, INPUT * own.arity, tuple(types[v] for v in own.args))
        for conjunction in own.choice.alternatives:
            body = self._literals(conjunction, types, labels, itertools.count(own.arity))
            clause = without_equalities(Clause(head, tuple(body)))
            clauses.append(
                renamed(clause, {itself.predicate: head.predicate}) if itself else clause
            )
        clauses.sort(key=lambda each: (each.recursive, len(each.body), repr(each.renumbered())))
        steps = [each.predicate for clause in clauses if clause.recursive for each in clause.body]
        tabled = any(each in self._language.facts and each.arity > 1 for each in steps)
        return helper(mode, clauses, tabled=tabled and not negates_itself(clauses))


@_cached
def _rank(formula: Formula, width: int) -> tuple[int, bool, str]:
    own = extent((formula,), width)
    return own.variables, bool(own.helpers), repr(formula)
