"""The fast evaluator: a program is the OR of its clauses, and a clause the AND of its components."""

import functools

import numpy as np

from gelog.coverage.arrays import flags_at, to_bits, to_flags
from gelog.coverage.bindings import match_head, solve
from gelog.coverage.engine import Coverage
from gelog.coverage.oracle import Oracle, Runaway
from gelog.coverage.plain import PlainProver
from gelog.logic.canonical import components
from gelog.logic.programs import Clause, Program, definitions_in


class FastEvaluator:
    """Finds coverage by joining cached answers in NumPy, and leaves the rest to the plain prover."""

    def __init__(self, oracle: Oracle, prover: PlainProver) -> None:
        self.oracle = oracle
        self.prover = prover
        self.size = len(prover.examples)
        self.args = [oracle.symbols.intern(column.tolist()) for column in prover.examples.args.T]
        self._cache = oracle.cache
        self._own = object()  # keeps these examples' entries apart in the shared cache
        self._bytes = self.size // 3 + 200

    def coverage(self, program: Program) -> Coverage:
        if self.prover.language.recursive and program.recursive:
            return self._recursive(program)
        parts = list(map(self.clause, program.clauses))
        if any(part.doubtful for part in parts) and program.has_recursion:
            return self._recursive(program)  # an earlier clause may keep a helper from running away
        return functools.reduce(Coverage.then, parts, Coverage(0))

    def clause(self, clause: Clause) -> Coverage:
        known: Coverage | None = self._cache.get((self._own, clause))
        if known is None:
            proved, doubtful = -1, 0
            head, body = clause.head, clause.body
            for positions in components(body, head.args) or [[]]:
                part = self._component(Clause(head, tuple([body[p] for p in positions])))
                proved &= part.proved
                doubtful |= part.doubtful
            known = Coverage(proved)
            if doubtful:
                which = np.flatnonzero(to_flags(doubtful, self.size))
                decided = self.prover.coverage(Program((clause,)), which)
                known = Coverage(proved & ~doubtful | decided.proved, decided.doubtful)
            self._cache.put((self._own, clause), known, self._bytes + 200 * len(body))
        return known

    def _component(self, clause: Clause) -> Coverage:
        labelled = clause.renumbered() if len(clause.body) > 1 else clause
        key = self._own, labelled.head, labelled.body
        known: Coverage | None = self._cache.get(key)
        if known is None:
            origins, columns = match_head(self.oracle, clause.head, self.args, self.size)
            try:
                found = solve(self.oracle, clause.body, columns, len(origins))
            except Runaway:
                if not definitions_in([clause]):
                    raise
                found = np.zeros(len(origins), bool), np.ones(len(origins), bool)
            known = Coverage(*(to_bits(flags_at(origins[each], self.size)) for each in found))
            self._cache.put(key, known, self._bytes + 200 * len(clause.body))
        return known

    def _recursive(self, program: Program) -> Coverage:
        known: Coverage | None = self._cache.get((self._own, program))
        if known is None:
            known = self.prover.coverage(program)
            self._cache.put((self._own, program), known, self._bytes + 200 * program.literals)
        return known
