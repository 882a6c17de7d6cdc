"""Which operators are in play, how they are drawn, and what adaptation is told of them."""

from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import TypeAlias

from gelog.adaptation import bounds
from gelog.adaptation.ancestry import Birth, Step
from gelog.adaptation.pursuit import pursuit
from gelog.adaptation.registry import INITIAL, Standing, made_by, method_named
from gelog.evolution.population import OperatorRecord, State
from gelog.fitness.problem import Problem
from gelog.operators.registry import OPERATORS, operators_named
from gelog.settings import Settings

GROUPS = ("recombination", "mutation")
Probabilities: TypeAlias = dict[str, dict[str, float]]  # by group and operator


class Pool:
    """Draws each child's operators. All that it must remember between generations is in `state`."""

    def __init__(self, problem: Problem, settings: Settings, state: State) -> None:
        self.problem, self.settings, self.state = problem, settings, state
        self._adapt = method_named(settings.adaptation.method)
        # The paper's methods wait for a whole generation, which may be much of a guided search.
        self._after_each_child = self._adapt is pursuit
        operators = operators_named(settings.evolution.operators, problem.language)
        if settings.evolution.rho == 1:
            operators = [each for each in operators if each.group == "mutation"]
        self._join([each.name for each in operators])
        self._probabilities: Probabilities = {}
        self._used: list[Probabilities] = []  # for each child of this generation
        self._births: list[Birth] = []

    def draw(self, random: Random) -> Step:
        """At most one recombination, then one mutation or several."""
        settings = self.settings
        if self._after_each_child or not self._used:
            self._refresh()
        self._used.append(self._probabilities)
        recombinations, mutations = (self._probabilities[group] for group in GROUPS)
        recombination: tuple[str, ...] = ()
        if recombinations and random.random() < settings.recombination_probability:
            recombination = _one_of(recombinations, random)
        if settings.mutation.multiple or not mutations:
            fired = [name for name, each in mutations.items() if random.random() < each]
            return Step(recombination, tuple(fired))
        return Step(recombination, _one_of(mutations, random))

    def note(self, birth: Birth) -> None:
        """A child has been made by the last draw, and scored."""
        self._births.append(birth)
        for name, work in birth.spent.items():
            self.state.spent[name] = self.state.spent.get(name, 0) + work
        if self._after_each_child:
            self._tell([birth])

    def end_generation(self) -> list[OperatorRecord]:
        """How each operator did. Its probability is the mean over the generation's children."""
        if not self._births:
            self._refresh()
        elif not self._after_each_child:
            self._tell(self._births)
        used = list({id(each): each for each in self._used}.values()) or [self._probabilities]
        records = []
        for group in GROUPS:
            names = list(self.state.standings[group].values)
            made = made_by(names, self._births)
            for name in names:
                children = made.get(name, [])
                probability = fmean([each[group].get(name, 0.0) for each in used])
                successes = sum(child.change > 0 for child in children)
                records.append(OperatorRecord(name, group, probability, len(children), successes))
        self._used, self._births = [], []
        return records

    def _join(self, names: Sequence[str]) -> None:
        """Operators start with values in proportion to their priors."""
        for group in GROUPS:
            standing = self.state.standings.setdefault(group, Standing({}))
            own = [name for name in names if OPERATORS[name].group == group]
            new = [name for name in own if name not in standing.values]
            # A stored run may have had operators that are gone.
            standing.values = {name: each for name, each in standing.values.items() if name in own}
            standing.priors = {name: OPERATORS[name].prior for name in own}
            highest = max(standing.priors.values(), default=1.0)
            standing.values |= {name: INITIAL * standing.priors[name] / highest for name in new}
            if new and self._after_each_child:
                self._adapt(standing, [], self.settings.adaptation)

    def _tell(self, births: Sequence[Birth]) -> None:
        for standing in self.state.standings.values():
            self._adapt(standing, births, self.settings.adaptation)

    def _refresh(self) -> None:
        state, settings = self.state, self.settings
        self._probabilities = {}
        for group in GROUPS:
            values = state.standings[group].values
            independent = group == "mutation" and settings.mutation.multiple
            bounded = bounds.independent if independent else bounds.exclusive
            shares = bounded(list(values.values()), settings.adaptation)
            self._probabilities[group] = dict(zip(values, shares))


def _one_of(probabilities: dict[str, float], random: Random) -> tuple[str, ...]:
    return tuple(random.choices(list(probabilities), list(probabilities.values())))
