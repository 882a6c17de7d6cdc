"""Turns written rules into gelog's clauses, whose literals are flat, and keeps their meaning.

A structured argument becomes a variable and an `=`. A disjunction, an if-then-else or a negated
conjunction becomes a helper. Any other nested goal becomes the template of a predicate.
"""

import itertools
from collections.abc import Collection, Iterator, Sequence

from gelog.errors import GelogError
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, parse_mode
from gelog.logic.programs import Argument, Clause, Literal, Predicate
from gelog.logic.terms import INFIX, Compound, Term, as_compound, atom, chain, unquote
from gelog.model.theory import WrittenRule, goals_of, predicate_of, subterms, variables_in
from gelog.prolog.goals import calls_its_arguments, template
from gelog.prolog.session import Prolog

CUT = Predicate("!", 0)
NEGATIONS = (Predicate("\\+", 1), Predicate("not", 1))
OR, IF, ONCE, FORALL = (
    Predicate(*each) for each in ((";", 2), ("->", 2), ("once", 1), ("forall", 2))
)


class Flattener:
    """`clauses` has the result, each with its place."""

    def __init__(
        self,
        prolog: Prolog,
        language: Language,
        rules: Sequence[WrittenRule],
        negate_by_cut: Collection[Predicate] = (),
    ) -> None:
        """`negate_by_cut` are predicates that depend on their own negation, which no literal may."""
        self.prolog, self.language, self.negate_by_cut = prolog, language, negate_by_cut
        self.own = {language.target, *(rule.predicate for rule in rules)}
        self.clauses: list[tuple[Clause, str]] = []
        self._waiting = list(rules)
        self._fresh: Iterator[int] = itertools.count()
        for rule in self._waiting:  # which grows, by the helpers that are made
            self._fresh = itertools.count(
                max(variables_in([rule.head, *rule.goals]), default=0) + 1
            )
            self.clauses.append((self._clause(rule).renumbered(), rule.place))

    def _clause(self, rule: WrittenRule) -> Clause:
        body: list[Literal] = []
        marks = self.language.head.marks if rule.predicate == self.language.target else ""
        args = [
            self._argument(arg, body, constant=marks[place : place + 1] in ("", CONSTANT))
            for place, arg in enumerate(rule.head.args)
        ]
        for goal in rule.goals:
            body += self._literals(goal, rule)
        return Clause(Literal(rule.predicate, tuple(args)), tuple(body))

    def _argument(self, term: Term, before: list[Literal], constant: bool = True) -> Argument:
        """A variable or a constant for the term. An `=` that it needs goes into `before`."""
        if isinstance(term, int):
            return term
        if constant and not variables_in([term]):
            return self.prolog.canonical(term)
        variable = next(self._fresh)
        before.append(self._background(Compound("=", (variable, term))))
        return variable

    def _literals(self, term: Term, rule: WrittenRule) -> list[Literal]:
        if isinstance(term, int):
            raise GelogError(
                f"{rule.place}: a variable stands for a goal here. Write the goal out."
            )
        goal, predicate = as_compound(term), predicate_of(term)
        if predicate in self.own:
            before: list[Literal] = []
            args = tuple(self._argument(arg, before) for arg in goal.args)
            return [*before, Literal(predicate, args)]
        if predicate in NEGATIONS:
            return self._negated(goal, rule)
        if predicate == FORALL:
            condition, action = goal.args
            failure = Compound("','", (condition, Compound("\\+", (action,))))
            return self._negated(goal, rule, failure)
        if predicate == ONCE:
            return [self._helper("first", goal, rule, [(*goals_of(goal.args[0]), "!")])]
        if predicate in (OR, IF):
            return [self._helper("case", goal, rule, list(_branches(goal, rule.place)))]
        self._refuse_inner_calls(goal, rule.place)
        return [self._background(goal)]

    def _negated(
        self, goal: Compound, rule: WrittenRule, inner: Term | None = None
    ) -> list[Literal]:
        goals = goals_of(goal.args[0] if inner is None else inner)
        if any(predicate_of(each) in self.negate_by_cut for each in subterms(goals)):
            return [self._helper("unless", goal, rule, [(*goals, "!", "fail"), ()])]
        simple = len(goals) == 1 and predicate_of(goals[0]) not in (*NEGATIONS, FORALL, CUT)
        literals = self._literals(goals[0], rule) if simple else []
        call = literals[0] if len(literals) == 1 else self._helper("exception", goal, rule, [goals])
        return [Literal(call.predicate, call.args, negated=True)]

    def _helper(
        self, word: str, goal: Compound, rule: WrittenRule, bodies: list[tuple[Term, ...]]
    ) -> Literal:
        """A call of a new helper, with the variables that the goal shares with the rest of its rule."""
        inside, everywhere = variables_in([goal]), variables_in([rule.head, *rule.goals])
        shared = tuple(v for v in dict.fromkeys(inside) if everywhere.count(v) > inside.count(v))
        stem, taken = f"{unquote(rule.head.name)}_{word}", {each.name for each in self.own}
        names = (atom(f"{stem}_{number}" if number > 1 else stem) for number in itertools.count(1))
        head = Compound(next(name for name in names if name not in taken), shared)
        self.own.add(predicate_of(head))
        self._waiting += [WrittenRule(head, body, rule.place) for body in bodies]
        return Literal(predicate_of(head), shared)

    def _refuse_inner_calls(self, goal: Compound, place: str) -> None:
        """A helper is known by the hash of its definition, so no template can name it."""
        own = {each.name for each in self.own}
        named = [t for t in subterms(goal.args) if as_compound(t).name in own]
        if named and calls_its_arguments(self.prolog, predicate_of(goal)):
            raise GelogError(
                f"{place}: {predicate_of(goal)} calls {as_compound(named[0]).name}, which this "
                "theory defines, and gelog cannot take such a call apart. Move that definition "
                "to the kb, or write the loop as a recursion."
            )

    def _background(self, goal: Compound) -> Literal:
        """A call of the kb or of a built-in, as a declared mode has it if there is one."""
        leaves = tuple(each for each in subterms(goal.args) if not isinstance(each, Compound))
        if goal.args and (declared := parse_mode(_marked(goal)).predicate) in self.language.modes:
            return Literal(declared, leaves)
        flat = all(isinstance(arg, int) or not variables_in([arg]) for arg in goal.args)
        arithmetic = goal.name in INFIX - {"="} and any(isinstance(a, Compound) for a in goal.args)
        if flat and not arithmetic:
            args = (
                arg if isinstance(arg, int) else self.prolog.canonical(arg) for arg in goal.args
            )
            return Literal(predicate_of(goal), tuple(args))
        variables = tuple(variables_in([goal]))
        return Literal(Predicate(goal.name, len(variables), template(self.prolog, goal)), variables)


def _marked(term: Term) -> Term:
    """The term as a mode, with an input for each variable and constant."""
    if isinstance(term, Compound):
        return Compound(term.name, tuple(map(_marked, term.args)))
    return Compound("+", ("any",))


def _branches(goal: Compound, place: str) -> Iterator[tuple[Term, ...]]:
    """The bodies of a helper that does what a disjunction or an if-then-else does."""
    for branch in chain(goal, ";"):
        if "!" in subterms([branch]) or as_compound(branch).name == "*->":
            raise GelogError(
                f"{place}: gelog cannot take apart a disjunction that holds ! or *->. "
                "Write its branches as clauses."
            )
        if predicate_of(branch) == IF:
            condition, action = as_compound(branch).args
            yield (*goals_of(condition), "!", *goals_of(action))
        else:
            yield goals_of(branch)
