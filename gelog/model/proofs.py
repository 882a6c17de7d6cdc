"""The proof of a goal by one program, through its recursive calls and its helpers."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gelog.coverage.plain import define, proof_limit
from gelog.logic.helpers import own_clauses
from gelog.logic.modes import call_text
from gelog.logic.printing import literal_text
from gelog.logic.programs import Clause, Literal, Predicate
from gelog.logic.terms import Constant, Variable
from gelog.model.model import RuleSet
from gelog.prolog.session import CUT_SHORT, FAILED, PROVED, RAISED, Prolog, Trouble

MAX_GOALS = 5000
MAX_INDENT = 40  # levels
_UNBOUND = "gelog_left_unbound"  # marks a variable that a proof leaves in a value
_OUTCOMES = {
    0: FAILED,
    Trouble.CUT_SHORT: CUT_SHORT,
    Trouble.RAISED: RAISED,
    Trouble.UNBOUND: RAISED,
}


class Goal(NamedTuple):
    """A call of the target or of a helper. An argument that is asked for is a variable such as _A."""

    predicate: Predicate
    args: tuple[Constant, ...]


class Step(NamedTuple):
    """One clause with its variables bound."""

    number: int  # of the clause among its predicate's, from 0
    literals: list[tuple[str, Goal | None]]  # with the goals that the program itself must prove

    @property
    def calls(self) -> list[Goal]:
        return [goal for _, goal in self.literals if goal is not None]


class Attempt(NamedTuple):
    """How far a clause gets: the literals that hold together, and the next with its outcome."""

    held: list[str]
    stuck: str = ""  # `head` if the head does not match
    outcome: int = PROVED
    helper: Goal | None = None  # if the literal that is stuck calls one, negated or not


class Prover:
    """Asks Prolog for the pieces of a proof. `names` are those under which helpers are shown."""

    def __init__(
        self, prolog: Prolog, rules: RuleSet, inferences: int, names: Mapping[Predicate, str]
    ) -> None:
        self.prolog, self.rules, self.names = prolog, rules, names
        self.module = define(prolog, rules.target, rules.program, rules.tabled)
        self.limit = proof_limit(rules.program, inferences)

    def clauses(self, goal: Goal) -> Sequence[Clause]:
        if goal.predicate.definition:
            return own_clauses(goal.predicate)
        return self.rules.program.clauses

    def text(self, goal: Goal) -> str:
        return call_text(self._shown_predicate(goal.predicate), list(goal.args))

    def instances(self, goal: Goal) -> list[Goal]:
        """The answers to a goal with variables, clause by clause."""
        return [
            _goal(clause.head, values)
            for clause in self.clauses(goal)
            for values in self._solutions(goal, clause, once=False)
            if all(variable in values for variable in clause.head.variables)
        ]

    def attempt(self, goal: Goal, number: int) -> Attempt:
        clause = self.clauses(goal)[number]
        outcome, found = self._solve(goal, Clause(clause.head), once=True)
        if outcome != PROVED:
            return Attempt([], "head", outcome)
        for index, literal in enumerate(clause.body):
            values = found[0]
            outcome, found = self._solve(goal, Clause(clause.head, clause.body[: index + 1]), True)
            if outcome != PROVED:
                held = [self._shown(each, values) for each in clause.body[:index]]
                helper = _goal(literal, values) if _is_helper(literal) else None
                return Attempt(held, self._shown(literal, values), outcome, helper)
        return Attempt([self._shown(each, found[0]) for each in clause.body])

    def proof(self, goal: Goal, number: int = 0) -> dict[Goal, Step]:
        """A step for each goal of a proof that starts with this clause or a later, if there is one.

        The search is by breadth, since following the first answers may go round a cycle.
        """
        proved: dict[Goal, Step] = {}
        waiting: defaultdict[Goal, list[tuple[Goal, Step]]] = defaultdict(list)
        queue, seen = deque([goal]), {goal}
        while queue and goal not in proved and len(seen) < MAX_GOALS:
            own = queue.popleft()
            numbers = range(number if own == goal else 0, len(self.clauses(own)))
            for step in (step for each in numbers for step in self._steps(own, each, goal)):
                ready = [(own, step)]
                for call in step.calls:
                    waiting[call].append((own, step))
                    if call not in seen:
                        seen.add(call)
                        queue.append(call)
                for parent, way in ready:
                    if parent not in proved and all(call in proved for call in way.calls):
                        proved[parent] = way
                        ready += waiting[parent]
                if own in proved:
                    break
        return proved

    def lines(self, proof: Mapping[Goal, Step], goal: Goal, first: int) -> Iterator[str]:
        """The literals of a proof, each call followed by its own. `first` numbers the first clause."""
        stack, shown = [(1, each) for each in reversed(proof[goal].literals)], {goal}
        while stack:
            depth, (text, call) = stack.pop()
            if call in shown:
                text += ", as above"
            elif call is not None:
                shown.add(call)
                stack += [(depth + 1, each) for each in reversed(proof[call].literals)]
                if call.predicate == self.rules.target:
                    text += f", by rule {first + proof[call].number}:"
                elif proof[call].literals:
                    text += ", since:"
            yield "  " * min(depth, MAX_INDENT) + text

    def _steps(self, goal: Goal, number: int, root: Goal) -> Iterator[Step]:
        clause = self.clauses(goal)[number]
        own = [
            not each.negated and (each.predicate == self.rules.target or _is_helper(each))
            for each in clause.body
        ]
        for values in self._solutions(goal, clause, once=not clause.recursive):
            literals = [
                (self._shown(each, values), _goal(each, values) if proved_here else None)
                for each, proved_here in zip(clause.body, own)
            ]
            for index, (text, call) in enumerate(literals):
                if call and call != root and self._is_known(call):
                    literals[index] = f"{text}, a known fact", None
            yield Step(number, literals)

    def _is_known(self, goal: Goal) -> bool:
        if not self.rules.extends_facts or goal.predicate != self.rules.target:
            return False
        every, key = range(len(goal.args)), ",".join(goal.args)
        return self.prolog.answers(goal.predicate, every, [key], self.limit, 1).counts[0] > 0

    def _solutions(self, goal: Goal, clause: Clause, once: bool) -> list[dict[Variable, Constant]]:
        """Only the first, if they cannot all be had."""
        outcome, found = self._solve(goal, clause, once)
        return self._solve(goal, clause, once=True)[1] if outcome in (CUT_SHORT, RAISED) else found

    def _solve(
        self, goal: Goal, clause: Clause, once: bool
    ) -> tuple[int, list[dict[Variable, Constant]]]:
        """The outcome of the clause on the goal, and the values of its variables in each answer."""
        given = [arg for arg, text in zip(clause.head.args, goal.args) if not text.startswith("_")]
        head_part = Literal(clause.head.predicate, tuple(given))
        free = Clause(head_part, tuple(each for each in clause.body if not each.negated)).variables
        # `answers` calls a predicate's arguments V0, V1 and so on; the other variables are local.
        names = {v: f"V{free.index(v)}" if v in free else f"_{v}" for v in clause.variables}
        head = ",".join(names[arg] if isinstance(arg, int) else arg for arg in clause.head.args)
        parts = [
            f"[{head}] = [{','.join(goal.args)}]",
            *(literal_text(each, names) for each in clause.body),
        ]
        values = ",".join(names[variable] for variable in free)
        parts.append(f"numbervars([{values}], 0, _, [functor_name({_UNBOUND})])")
        body = f"{self.module}:({', '.join(parts)})".replace("{", "{{").replace("}", "}}")
        query = Predicate(str(self.rules.target), len(free), f"once({body})" if once else body)
        marked, (count,), _ = self.prolog.answers(query, (), [""], self.limit, 1)
        texts = [re.sub(rf"{_UNBOUND}\(\d+\)", "_", text) for text in marked]
        rows = [texts[n * len(free) : (n + 1) * len(free)] for n in range(count)]
        outcome = _OUTCOMES.get(count, PROVED)
        return outcome, [dict(zip(free, row)) for row in rows]

    def _shown(self, literal: Literal, values: Mapping[Variable, Constant]) -> str:
        named = Literal(self._shown_predicate(literal.predicate), literal.args, literal.negated)
        return literal_text(named, {v: values.get(v, "_") for v in literal.variables} or None)

    def _shown_predicate(self, predicate: Predicate) -> Predicate:
        if predicate in self.names:
            return Predicate(self.names[predicate], predicate.arity)
        return predicate


def _is_helper(literal: Literal) -> bool:
    """Whether a proof goes on into the literal's own clauses. An aggregate's tell nothing."""
    return literal.predicate.definition is not None and literal.predicate.aggregate is None


def _goal(literal: Literal, values: Mapping[Variable, Constant]) -> Goal:
    args = (values.get(arg, f"_G{arg}") if isinstance(arg, int) else arg for arg in literal.args)
    return Goal(literal.predicate, tuple(args))
