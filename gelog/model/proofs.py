"""The proof of a goal by one program, through its recursive calls."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gelog.coverage.plain import define, proof_limit
from gelog.logic.printing import literal_text
from gelog.logic.programs import Clause, Literal, Predicate
from gelog.logic.terms import Constant, Variable
from gelog.model.model import RuleSet
from gelog.prolog.session import CUT_SHORT, FAILED, PROVED, RAISED, Prolog

MAX_GOALS = 5000
MAX_INDENT = 40  # levels
Goal = tuple[Constant, ...]  # an argument that is asked for is a variable such as _A


class Step(NamedTuple):
    """One clause with its variables bound."""

    number: int  # of the clause, from 0
    literals: list[tuple[str, Goal | None]]  # with the arguments of those that are recursive calls

    @property
    def calls(self) -> list[Goal]:
        return [goal for _, goal in self.literals if goal is not None]


class Attempt(NamedTuple):
    """How far a clause gets: the literals that hold together, and the next with its outcome."""

    held: list[str]
    stuck: str = ""  # `head` if the head does not match
    outcome: int = PROVED


class Prover:
    def __init__(self, prolog: Prolog, rules: RuleSet, inferences: int) -> None:
        self.prolog, self.rules = prolog, rules
        self.module = define(prolog, rules.target, rules.program, rules.tabled)
        self.limit = proof_limit(rules.program, inferences)

    def instances(self, goal: Goal) -> list[Goal]:
        """The answers to a goal with variables, clause by clause."""
        return [
            tuple(values[arg] if isinstance(arg, int) else arg for arg in clause.head.args)
            for clause in self.rules.program.clauses
            for values in self._solutions(goal, clause, once=False)
            if all(variable in values for variable in clause.head.variables)
        ]

    def attempt(self, goal: Goal, number: int) -> Attempt:
        clause = self.rules.program.clauses[number]
        texts: list[str] = []
        for length in range(len(clause.body) + 1):
            outcome, found = self._solve(goal, Clause(clause.head, clause.body[:length]), once=True)
            if outcome != PROVED:
                return Attempt(
                    texts[: length - 1], texts[length - 1] if length else "head", outcome
                )
            texts = [_shown(each, found[0]) for each in clause.body]
        return Attempt(texts)

    def proof(self, goal: Goal, number: int) -> dict[Goal, Step]:
        """A step for each goal of a proof that starts with this clause, if there is one.

        The search is by breadth, since following the first answers may go round a cycle.
        """
        proved: dict[Goal, Step] = {}
        waiting: defaultdict[Goal, list[tuple[Goal, Step]]] = defaultdict(list)
        queue, seen = deque([goal]), {goal}
        while queue and goal not in proved and len(seen) < MAX_GOALS:
            own = queue.popleft()
            numbers = range(number if own == goal else 0, len(self.rules.program.clauses))
            for step in (step for each in numbers for step in self._steps(own, each)):
                ready = [(own, step)]
                for call in step.calls:
                    waiting[call].append((own, step))
                    queue += [call] * (call not in seen)
                    seen.add(call)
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
            if call is not None:
                text += (
                    ", as above" if call in shown else f", by rule {first + proof[call].number}:"
                )
                if call not in shown:
                    shown.add(call)
                    stack += [(depth + 1, each) for each in reversed(proof[call].literals)]
            yield "  " * min(depth, MAX_INDENT) + text

    def _steps(self, goal: Goal, number: int) -> Iterator[Step]:
        clause = self.rules.program.clauses[number]
        for values in self._solutions(goal, clause, once=not clause.recursive):
            yield Step(
                number, [(_shown(each, values), self._call(each, values)) for each in clause.body]
            )

    def _solutions(self, goal: Goal, clause: Clause, once: bool) -> list[dict[Variable, Constant]]:
        """Only the first, if they cannot all be had."""
        outcome, found = self._solve(goal, clause, once)
        return self._solve(goal, clause, once=True)[1] if outcome in (CUT_SHORT, RAISED) else found

    def _call(self, literal: Literal, values: Mapping[Variable, Constant]) -> Goal | None:
        if literal.predicate != self.rules.target:
            return None
        return tuple(values[arg] if isinstance(arg, int) else arg for arg in literal.args)

    def _solve(
        self, goal: Goal, clause: Clause, once: bool
    ) -> tuple[int, list[dict[Variable, Constant]]]:
        """The outcome of the clause on the goal, and the values of its variables in each answer."""
        given = [arg for arg, text in zip(clause.head.args, goal) if not text.startswith("_")]
        head_part = Literal(clause.head.predicate, tuple(given))
        free = Clause(head_part, tuple(each for each in clause.body if not each.negated)).variables
        # `answers` calls a predicate's arguments V0, V1 and so on; the other variables are local.
        names = {v: f"V{free.index(v)}" if v in free else f"_{v}" for v in clause.variables}
        head = ",".join(names[arg] if isinstance(arg, int) else arg for arg in clause.head.args)
        parts = [f"[{head}] = [{','.join(goal)}]", *(literal_text(e, names) for e in clause.body)]
        body = f"{self.module}:({', '.join(parts)})".replace("{", "{{").replace("}", "}}")
        query = Predicate(str(self.rules.target), len(free), f"once({body})" if once else body)
        values, (count,), _ = self.prolog.answers(query, (), [""], self.limit, 1)
        rows = [values[n * len(free) : (n + 1) * len(free)] for n in range(count)]
        outcome = {0: FAILED, -2: CUT_SHORT, -3: RAISED}.get(count, PROVED)
        return outcome, [dict(zip(free, row)) for row in rows]


def _shown(literal: Literal, values: Mapping[Variable, Constant]) -> str:
    return literal_text(literal, {v: values.get(v, "_") for v in literal.variables} or None)
