"""Stray answers: outputs that a program gives for a positive's inputs, besides the right one.

Negative examples seldom rule out all of them. Where the positives are a function, a recursive
program with stray answers therefore pays as if it were a few literals longer.
"""

from typing import TypeAlias

from gelog.coverage.fast import FastEvaluator
from gelog.coverage.plain import define
from gelog.logic.modes import INPUT, OUTPUT
from gelog.logic.programs import Clause, Program

SURCHARGE = 4
EXAMPLES = 6
Goal: TypeAlias = dict[int, int]  # an interned term for each argument


class Strays:
    """Asks a recursive program for all its outputs on a few positives, to find wrong ones."""

    def __init__(self, evaluator: FastEvaluator) -> None:
        self.evaluator, self.language = evaluator, evaluator.prover.language
        head, examples = self.language.head, evaluator.prover.examples
        calls = self.language.modes.get(head.predicate, [])
        head = next((mode for mode in (head, *calls) if OUTPUT in mode.marks), head)
        self.inputs, self.outputs = head.positions(INPUT), head.positions(OUTPUT)
        self.known = examples.args[: examples.positives if self.language.recursive else 0]
        functional = len({*map(tuple, self.known[:, self.inputs])}) == len(
            {*map(tuple, self.known)}
        )
        by_length = sorted(range(len(self.known)), key=lambda e: sum(map(len, self.known[e])))
        shorter = by_length[: max(len(by_length) * 2 // 3, EXAMPLES)]
        self.examples = shorter[:: len(shorter) // EXAMPLES or 1][-EXAMPLES:]
        if not (functional and self.outputs):
            self.examples = []

    def of(self, program: Program) -> list[Goal] | None:
        """Some stray answers; None if asking for the outputs raises or does not end."""
        oracle, target = self.evaluator.oracle, self.language.target
        if not self.examples or self.language.tabled(program):  # a graph is seldom a function
            return []
        if OUTPUT not in self.language.head.marks and not any(map(self._returns, program.clauses)):
            return []
        module = define(oracle.prolog, target, program, tabled=False)
        keys = [",".join(self.known[example, self.inputs]) for example in self.examples]
        texts, counts, _ = oracle.prolog.answers(
            target, self.inputs, keys, oracle.limit // 10, 1, module
        )
        if min(counts) < 0:
            return None
        answers, strays = oracle.symbols.intern(texts).reshape(-1, len(self.outputs)).tolist(), []
        for example, count in zip(self.examples, counts):
            goal = {i: int(column[example]) for i, column in enumerate(self.evaluator.args)}
            own, answers = (
                [goal | dict(zip(self.outputs, a)) for a in answers[:count]],
                answers[count:],
            )
            wrong = [each for each in own if each != goal]
            strays += wrong[:: len(wrong) // 4 + 1]
        return strays

    def _returns(self, clause: Clause) -> bool:
        """Whether a recursive call is made with an output unbound."""
        return any(
            literal.args[output] not in Clause(clause.head, clause.body[:index]).variables
            for index, literal in enumerate(clause.body)
            if literal.predicate == self.language.target
            for output in self.outputs
        )
