"""The generation loop of the strategy (μ/ρ +, λ | Ω)^γ."""

from collections.abc import Iterator, Sequence
from random import Random

from gelog.adaptation import bounds
from gelog.adaptation.ancestry import Birth, History, Step, inherit
from gelog.adaptation.registry import INITIAL, Standing, made_by, method_named
from gelog.evolution.front import abridgements, offer
from gelog.evolution.population import Generation, Individual, OperatorRecord, State
from gelog.evolution.selection import cumulative_weights, ranked, survivors
from gelog.evolution.stopping import note_progress, persisting, settled, stalled, stop_reason
from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.guidance.guide import Guide
from gelog.logic.programs import Clause, Program
from gelog.operators.random_programs import random_program
from gelog.operators.registry import OPERATORS, Context, pool
from gelog.settings import Settings

GROUPS = ("recombination", "mutation")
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
        self.adapt = method_named(settings.adaptation.method)
        operators = pool(settings.evolution.operators, problem.language, problem.objective.signed)
        if settings.evolution.rho == 1:
            operators = [each for each in operators if each.group == "mutation"]
        last = [each for each in operators if each.last_resort]
        if any(each.group == "mutation" and each not in last for each in operators):
            operators = [each for each in operators if each not in last]
        first = [each for each in operators if not each.reserved]
        if not any(each.group == "mutation" for each in first):
            first = operators
        for group in GROUPS:
            names = [each.name for each in first if each.group == group]
            state.standings.setdefault(group, Standing(dict.fromkeys(names, INITIAL)))

        if not state.population:
            state.untried = [each.name for each in operators if each.systematic]
            state.reserve = [each.name for each in operators if each not in first]
            state.last_resorts = [each.name for each in last]

    def generations(self) -> Iterator[Generation]:
        while not self.stop_reason:
            yield self.step()

    @property
    def stop_reason(self) -> str | None:
        return stop_reason(self.state, self.settings)

    def step(self) -> Generation:
        state, evolution = self.state, self.settings.evolution
        self.problem.work = state.work
        if persisting(state, self.settings):
            self._persist()
        probabilities = {group: self._probabilities(group) for group in GROUPS}
        births: list[Birth] = []
        if state.population:
            weights = cumulative_weights(state.population, evolution)
            count = evolution.mu if evolution.strategy == "generational" else evolution.lambda_
            children = [self._breed(weights, probabilities, births) for _ in range(count)]
            for standing in state.standings.values():
                self.adapt(standing, births, self.settings.adaptation)
            state.population = survivors(state.population, children, evolution, self.random)
        else:
            children = self._founders()
            state.population = ranked(children)
        state.generation += 1
        state.work, state.random = self.problem.work, self.random.getstate()[1]
        assert state.best
        if state.reserve and stalled(state, self.problem, self.settings):
            self._call_up_reserve()
        records = _operator_records(probabilities, births)
        return Generation(
            state.generation,
            state.population,
            children,
            records,
            state.best,
            state.evaluations,
            state.work,
            self.problem.objective.signed,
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
        for clause in migrant.program.clauses:
            self.context.guide.remember(clause)
        state.population = ranked([*state.population[:-1], self._evaluate(migrant.program)])
        state.work = self.problem.work

    def _call_up_reserve(self) -> None:
        """Those operators join the pool, and the mutations among them make the next children."""
        state = self.state
        for name in state.reserve:
            state.standings[OPERATORS[name].group].values[name] = INITIAL
        state.untried += [name for name in state.reserve if OPERATORS[name].group == "mutation"]
        state.reserve = []

    def _persist(self) -> None:
        """The last resorts join the pool, and each makes a child of this generation."""
        state = self.state
        for name in state.last_resorts:
            state.standings["mutation"].values.setdefault(name, INITIAL)
        state.untried += [name for name in state.last_resorts if name not in state.untried]

    def _founders(self) -> list[Individual]:
        given = self.start[: self.settings.evolution.mu]
        founders = [self._evaluate(program) for program in given]
        while len(founders) < self.settings.evolution.mu:
            founders.append(self._evaluate(random_program(self.context)))
        return founders

    def _breed(
        self, weights: list[float], probabilities: dict[str, dict[str, float]], births: list[Birth]
    ) -> Individual:
        """At most one recombination, then one mutation or several."""
        state, settings, random = self.state, self.settings, self.random
        assert state.best
        work, record = self.problem.work, state.best.fitness
        recombine = (
            probabilities["recombination"]
            and not state.archive.keeps_turn
            and random.random() < settings.recombination.probability
        )
        step = Step(
            self._draw(probabilities["recombination"]) if recombine else (),
            self._mutations(probabilities["mutation"]),
        )
        count = settings.evolution.rho if recombine else 1
        parents = random.choices(state.population, cum_weights=weights, k=count)
        programs = [parent.program for parent in parents]
        for name in step.recombination + step.mutation:
            if OPERATORS[name].reserved and settled(state, self.problem):  # no longer needed
                programs = programs[:1]
            else:
                programs = [OPERATORS[name].apply(self.context, *programs)]
        history = History(
            tuple([parent.number for parent in parents]),
            tuple([parent.fitness for parent in parents]),
            inherit(
                step, [parent.history for parent in parents], settings.adaptation.history_depth
            ),
        )
        child = self._evaluate(programs[0], history, parents[0].program.clauses)
        births.append(Birth(child.fitness, history, self.problem.work - work, record))
        return child

    def _mutations(self, probabilities: dict[str, float]) -> tuple[str, ...]:
        if self.state.archive.keeps_turn:
            return (self.state.archive.keeps_turn,)
        if self.state.untried:
            return (self.state.untried.pop(0),)
        return self._draw(probabilities, independently=self.settings.mutation.multiple)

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

    def _probabilities(self, group: str) -> dict[str, float]:
        values = self.state.standings[group].values
        independent = group == "mutation" and self.settings.mutation.multiple
        bounded = bounds.independent if independent else bounds.exclusive
        return dict(zip(values, bounded(list(values.values()), self.settings.adaptation)))

    def _draw(
        self, probabilities: dict[str, float], independently: bool = False
    ) -> tuple[str, ...]:
        if independently or not probabilities:
            return tuple([name for name, p in probabilities.items() if self.random.random() < p])
        return tuple(self.random.choices(list(probabilities), list(probabilities.values())))


def _operator_records(
    probabilities: dict[str, dict[str, float]], births: list[Birth]
) -> list[OperatorRecord]:
    records = []
    for group, own in probabilities.items():
        made = made_by(list(own), births)
        for name, probability in own.items():
            children = made.get(name, [])
            successes = sum(child.change > 0 for child in children)
            records.append(OperatorRecord(name, group, probability, len(children), successes))
    return records
