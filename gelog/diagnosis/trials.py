"""Short searches, which show whether some change to a task would let a better program be found."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from gelog.coverage.oracle import Runaway
from gelog.evolution.loop import Evolution
from gelog.evolution.population import State
from gelog.evolution.stopping import LONGER
from gelog.fitness.confusion import Confusion
from gelog.fitness.problem import Problem
from gelog.learning.chance import Chance
from gelog.logic.language import Language
from gelog.logic.modes import Mode
from gelog.logic.programs import Program
from gelog.model.model import RuleSet
from gelog.session import Session
from gelog.settings import Settings, StopSettings
from gelog.task.examples import Examples
from gelog.task.task import Bias

# Both keep a trial to about a tenth of the shortest search that ends without an exact program.
SAMPLE = 2000
WORK = 120_000
ERRORS_LEFT = 0.5  # the most that a program may keep of the errors, to count as clearly better


class Found(NamedTuple):
    """A program, and how it does on the examples of the trials."""

    program: Program
    counts: Confusion


class Trials:
    """Sets what short searches find against one `program`, on a sample of one target's examples.

    `earlier` has the rules of other targets, which this one may call.
    """

    def __init__(
        self,
        session: Session,
        settings: Settings,
        bias: Bias,
        language: Language,
        examples: Examples,
        program: Program,
        earlier: Sequence[RuleSet] = (),
    ) -> None:
        self.session, self.bias, self.language, self._earlier = session, bias, language, earlier
        self.head = next(head for head in bias.heads if head.predicate == language.target)
        self.examples = examples[examples.sample(SAMPLE, settings.seed)]
        # The words that go with its counts, so that they are not taken for those of all examples.
        self.sampled = f" in a sample of {len(self.examples):,}" if len(examples) > SAMPLE else ""
        self._settings = Settings(seed=settings.seed, evaluation=settings.evaluation)
        self.problem = self._problem(language)
        self.current = Found(program, self.problem.counts(self.problem.engine.coverage(program)))
        if self.problem.function and language.allows_program(program):  # first answers count
            self.current = Found(program, self.problem.judge(program).counts)

    def usable_modes(self) -> list[Mode]:
        """The ways of calling that the language has settled on, with the types that were declared."""
        types = {mode.predicate: mode.types for mode in self.bias.body}
        untyped = not any(kind for own in types.values() for kind in own)
        return [
            replace(mode, types=types.get(mode.predicate, mode.types)) if untyped else mode
            for mode in self.language.body
        ]

    def language_of(self, bias: Bias, head: Mode | None = None) -> Language:
        return self.session.language(bias, head or self.head, self.examples, self._earlier)[0]

    def search(self, language: Language, work: int = WORK) -> Found:
        """The best program of a short search, which goes on from the current one if it may."""
        problem, program = self._problem(language), self.current.program
        start = [program] if program.clauses and language.allows_program(program) else []
        settings = replace(self._settings, stop=StopSettings(work=work))
        state = State.seeded(f"{self._settings.seed} trial")
        # The run is not to fail for calls that it never made, nor to wait long for a step's end.
        with contextlib.suppress(Runaway), problem.at_most(1.5 * work):
            for _ in Evolution(problem, settings, state, start).generations():
                pass
        problem.prover.release()
        return Found(state.best.program, state.best.counts) if state.best else self.current

    def better(self, language: Language) -> Found | None:
        """What a short search finds, if it errs far less, and that is unlikely to be luck."""
        work = WORK * (LONGER if language.recursive and not self.language.recursive else 1)
        found, current = self.search(language, work), self.current
        if found.counts.errors > current.counts.errors * ERRORS_LEFT:
            return None
        before = Chance(self.language).surplus(*current)
        return found if Chance(language).surplus(*found) > max(before, 0) else None

    def _problem(self, language: Language) -> Problem:
        return self.session.problem(language, self.examples, (1.0, 1.0), self._settings)
