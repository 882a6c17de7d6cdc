"""The generation loop of the strategy (μ/ρ +, λ | Ω)^γ."""

from collections.abc import Iterator, Sequence
from random import Random

from gelog.adaptation.ancestry import Birth, History, inherit
from gelog.coverage.oracle import Runaway
from gelog.evolution.front import abridgements, offer
from gelog.evolution.pool import Pool
from gelog.evolution.population import Generation, Individual, State
from gelog.evolution.selection import Parents, parents_among, ranked, selection_of, survivors
from gelog.evolution.stopping import is_stuck, note_progress, stop_reason
from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.guidance.guide import Guide
from gelog.logic.programs import Clause, Program
from gelog.operators.random_programs import random_program
from gelog.operators.registry import OPERATORS, Context
from gelog.settings import Settings

FOUNDER = History()


class Evolution:
    """Advances a `State`. It may be stopped at any moment, and `state.best` still holds."""

    def __init__(
        self, problem: Problem, settings: Settings, state: State, start: Sequence[Program] = ()
    ) -> None:
        self.problem, self.settings, self.state, self.start = problem, settings, state, start
        self.random = Random()
        self.random.setstate((3, state.random, None))
        self.context = Context(
            self.random, problem.language, Guide(problem, state.archive), settings
        )
        self._pool = Pool(problem, settings, state)
        self._selection = selection_of(settings)

    def generations(self) -> Iterator[Generation]:
        while not self.stop_reason:
            yield self.step()

    @property
    def stop_reason(self) -> str | None:
        return stop_reason(self.state, self.settings)

    def step(self) -> Generation:
        state, evolution = self.state, self.settings.evolution
        self.problem.work = state.work
        if state.population:
            children = self._children()
            distinct = self._selection in ("tournament", "lexicase")
            state.population = survivors(
                state.population, children, evolution, self.random, distinct=distinct
            )
            if distinct and evolution.strategy == "plus" and is_stuck(state, self.problem):
                self._restart()
        else:
            children = self._founders()
            state.population = ranked(children)
        records = self._pool.end_generation()
        state.generation += 1
        state.work, state.random = self.problem.work, self.random.getstate()[1]
        assert state.best
        return Generation(
            state.generation,
            state.population,
            children,
            records,
            state.best,
            state.evaluations,
            state.work,
        )

    def admit(self, migrant: Individual) -> None:
        """Let it take the place of the least fit. A search that has stopped takes only a better one."""
        state = self.state
        assert state.best
        if migrant.fitness <= state.best.fitness and (
            self.stop_reason or any(each.program == migrant.program for each in state.population)
        ):
            return
        self.problem.work = state.work
        self.context.guide.finders.begin(migrant.found)
        for clause in migrant.program.clauses:
            self.context.guide.remember(clause)
        arrived = self._evaluate(migrant.program, History(finders=migrant.history.finders))
        state.population = ranked([*state.population[:-1], arrived])
        state.work = self.problem.work

    def _restart(self) -> None:
        """A population that has the best program begins anew. One that fell short of it gets it back.

        The archive would lead a new one straight to that program, so only the library stays.
        """
        state, best = self.state, self.state.best
        assert best
        if state.population[0].fitness < best.fitness:
            for clause in best.program.clauses:
                self.context.guide.remember(clause)
            state.population = [best, *state.population[:-1]]
        else:
            state.archive.entries.clear()
            state.population = [self._evaluate(Program())]
        state.peak, state.work_at_start = 0.0, self.problem.work

    def _founders(self) -> list[Individual]:
        given = self.start[: self.settings.evolution.mu]
        founders = [self._evaluate(program) for program in given]
        while len(founders) < self.settings.evolution.mu:
            try:
                founders.append(self._evaluate(random_program(self.context)))
            except Runaway:
                if "guided" not in self.settings.evolution.operators:
                    raise
                founders.append(
                    self._evaluate(Program())
                )  # it gave a sound predicate absurd inputs
        return founders

    def _children(self) -> list[Individual]:
        """Where the parents may survive, the last generation ends as soon as the search does."""
        state, evolution = self.state, self.settings.evolution
        parents = parents_among(state.population, self._selection, self.problem, self.random)
        count = evolution.mu if evolution.strategy == "generational" else evolution.lambda_
        children = []
        for _ in range(count):
            children.append(self._breed(parents))
            state.work = self.problem.work
            if evolution.strategy == "plus" and self.stop_reason:
                break
        return children

    def _breed(self, pick: Parents) -> Individual:
        settings, problem, leader = self.settings, self.problem, self.state.best
        assert leader
        step = self._pool.draw(self.random)
        parents = pick(settings.evolution.rho if step.recombination else 1)
        programs = [parent.program for parent in parents]
        finders = self.context.guide.finders
        finders.begin(pair for parent in parents for pair in parent.found)
        found_by, began, spent = parents[0].history.finders, problem.work, {}
        for name in step.recombination + step.mutation:
            finders.operator, before = name, problem.work
            programs = [OPERATORS[name].apply(self.context, *programs)]
            found_by = tuple(map(finders.of, programs[0].clauses))
            spent[name] = problem.work - before
        history = History(
            tuple([parent.number for parent in parents]),
            tuple([parent.fitness for parent in parents]),
            inherit(
                step, [parent.history for parent in parents], settings.adaptation.history_depth
            ),
            found_by,
        )
        child = self._evaluate(programs[0], history, parents[0].program.clauses)
        work = problem.work - began
        self._pool.note(Birth(child.fitness, history, work, leader.fitness, spent, self._credit()))
        return child

    def _credit(self) -> dict[str, float]:
        """For the best program's finders. Many clauses say more than one of who finds them."""
        best = self.state.best
        assert best
        finders = best.history.finders
        saved = max(2 - self.problem.objective.highest / max(best.fitness, 1), 0)
        fading = self.state.work_at_record / max(self.problem.work, 1)
        return {
            name: saved * fading * finders.count(name) / len(finders) ** 0.5 for name in finders
        }

    def _evaluate(
        self,
        program: Program,
        history: History = FOUNDER,
        inherited: Sequence[Clause] = (),
    ) -> Individual:
        state = self.state
        self.problem.charge(costs.BIRTH)
        fitness, counts, is_function = self.problem.judge(program, inherited)
        individual = Individual(state.evaluations, program, fitness, counts, history, is_function)
        state.evaluations += 1
        if state.best is None or fitness > state.best.fitness:
            state.best, state.work_at_record = individual, self.problem.work
            note_progress(state, self.problem)
            for part in abridgements(individual, self.problem):
                offer(state.front, part)
        offer(state.front, individual)
        return individual
