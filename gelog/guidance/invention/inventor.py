"""What the operators that invent helpers share: samples, wider problems, and making a child."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.fitness import costs
from gelog.fitness.measures import unused_arguments
from gelog.fitness.problem import Problem
from gelog.guidance.bodies import Body, roots
from gelog.guidance.guide import Guide
from gelog.guidance.invention.defining import clause_room
from gelog.guidance.invention.folding import Folder, size_of_program
from gelog.guidance.invention.formulas import Formula
from gelog.guidance.invention.groups import may_fit, spellings
from gelog.guidance.invention.options import Options, Room
from gelog.logic.helpers import mode_of, unaliased
from gelog.logic.language import Limits
from gelog.logic.programs import Predicate, Program

# Chosen on the tasks of benchmarks/invention.py and benchmarks/nopi.py.
SLACK = 2  # the least literals and variables past the bias's limits, which folding may win back
WRITING_WORK, FIRST_WRITING_WORK = 150_000, 600_000  # for formulas; the latter while none fits
KEPT = 10  # formulas that are written out, with different coverage
MAX_SIZE = 24  # of one formula
SHARED_SIZE = 4  # what a formula may yet lose, once its helpers are merged and shared


class Inventor:
    """Works for one application of an operator."""

    def __init__(self, guide: Guide, random: Random) -> None:
        self.guide, self.random = guide, random
        self.problem, self.language = guide.problem, guide.language
        self.folder = Folder(self.problem)

    def sample(self, count: int, kept: Program = Program()) -> tuple[Body, Ids]:  # noqa: B008
        """A root, and about so many of its examples: negatives, and positives that `kept` leaves."""
        problem = self.problem
        wanted = self.guide.uncovered(kept)
        if not wanted.any():
            return (), np.empty(0, np.intp)
        args = problem.examples.args
        own = args[self.random.choice(np.flatnonzero(wanted).tolist())]
        matching = (r for r in roots(self.language) if all(own[e.args[0]] == e.args[1] for e in r))
        root = next(matching, ())
        matches = np.ones(problem.size, bool)
        for equality in root:
            matches &= args[:, int(equality.args[0])] == equality.args[1]
        negative = np.arange(problem.size) >= problem.positives
        sides = [np.flatnonzero(matches & side).tolist() for side in (wanted, negative)]
        most = max(count // 2, count - min(map(len, sides)))
        chosen = [self.random.sample(side, min(len(side), most)) for side in sides]
        return root, np.array(sorted(chosen[0] + chosen[1]), np.intp)

    @contextlib.contextmanager
    def widened(self, helpers: Sequence[Predicate], *, loose: bool) -> Iterator[Problem]:
        """The problem with more predicates, and perhaps looser limits. Its work counts as this one's."""
        language, limits = self.language, self.language.limits
        limits = replace(limits, max_clauses=clause_room(language))
        if loose:
            longer = max(limits.max_body + SLACK, min(2 * limits.max_body, Limits.max_body))
            limits = replace(limits, max_body=longer, max_vars=limits.max_vars + SLACK)
        body = (*language.body, *map(mode_of, helpers))
        wide = self.problem.with_language(replace(language, body=body, limits=limits, veto=None))
        yield wide
        self.problem.work = wide.work

    def room(self, rival: Program, effort: int) -> Room:
        """For a formula that the bias could hold, and that could beat the rival."""
        clauses = clause_room(self.language)
        held = clauses * (self.language.limits.max_body + 1) - 1
        price = self.problem.length.literal_bits
        affordable = self.problem.bits(rival) / price if price else MAX_SIZE
        size = min(held + SHARED_SIZE, affordable + SHARED_SIZE, MAX_SIZE)
        if effort > 1:  # two of its helpers may turn out to be one
            clauses += 1

        def fits(parts: tuple[Formula, ...]) -> bool:
            if clauses > MAX_SIZE:
                return True
            self.problem.charge(costs.FITTING)
            return may_fit(parts, self.language, clauses)

        return Room(int(size), clauses - 1, fits)

    def written(self, formulas: Options, root: Body, room: Room, effort: int) -> list[Program]:
        """The best programs of one clause that the bias allows, each with its own coverage."""
        best: dict[bytes, Program] = {}
        start = self.problem.work
        for parts, rows, size in zip(formulas.parts, formulas.rows, formulas.sizes.tolist()):
            rival = best.get(key := rows.tobytes())
            if size > size_of_program(rival) if rival else len(best) >= KEPT:
                continue
            if not room.fits(parts):
                continue
            clauses = list(spellings(parts, root, self.folder.unlimited))
            self.problem.charge(costs.spelling(size, len(clauses)))
            fitted = [self.folder.shortest(Program((clause,))) for clause in clauses]
            if programs := [each for each in (rival, *fitted) if each]:
                best[key] = min(programs, key=_complexity)
            if self.problem.work - start > effort * (WRITING_WORK if best else FIRST_WRITING_WORK):
                break
        return list(best.values())

    def child(self, parent: Program, programs: Iterable[Program]) -> Program:
        """The fittest of the parent, the programs, and the covers that their clauses lead to."""
        guide, problem = self.guide, self.problem
        programs = list(dict.fromkeys(programs))
        if not programs:
            return parent
        for clause in dict.fromkeys(clause for program in programs for clause in program.clauses):
            problem.charge(costs.proving_helpers(Program((clause,)).literals, problem.size))
            guide.remember(clause)
        leader = self.fittest(programs)
        covers = [guide.cover(parent.clauses, afresh=True), guide.cover(leader.clauses)]
        folded = filter(None, map(self.folder.shortest, covers))
        best = self.fittest([parent, leader, *covers, *folded])
        return self.fittest([best, unaliased(best)])

    def fittest(self, programs: Iterable[Program]) -> Program:
        return max(dict.fromkeys(programs), key=lambda each: self.problem.score(each).fitness)


def _complexity(program: Program) -> tuple[int, int, int]:
    """Of equally short programs, the one that uses more of its arguments, then fewer variables."""
    unused = sum(map(unused_arguments, program.clauses))
    return size_of_program(program), unused, sum(len(c.variables) for c in program.learned_clauses)
