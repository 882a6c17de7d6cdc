"""What a child remembers of how it came to be."""

from collections.abc import Sequence

from msgspec import Struct


class Step(Struct, frozen=True, array_like=True, gc=False):
    """The operators applied at one depth of a child's ancestry: Ω_op(d) of equation 7."""

    recombination: tuple[str, ...] = ()
    mutation: tuple[str, ...] = ()


class History(Struct, frozen=True, array_like=True, gc=False):
    """Where an individual came from, so that the operators that made it can be credited."""

    parents: tuple[int, ...] = ()  # their numbers
    parent_fitness: tuple[float, ...] = ()
    steps: tuple[Step, ...] = ()  # the step that made the child, then its parents', and so on
    finders: tuple[str, ...] = ()  # for each clause, the operator that first found it

    @property
    def operators(self) -> tuple[str, ...]:
        return self.steps[0].recombination + self.steps[0].mutation if self.steps else ()


class Birth(Struct, frozen=True, gc=False):
    """A child, as an adaptation method sees it. Each operator that took part gets all its credit."""

    fitness: float
    history: History
    work: int = 1
    record: float = 0.0  # the best fitness before it
    spent: dict[str, int] = {}  # each operator's part of the work
    # The part of the labels' bits that the best program saves, shared by its clauses' finders.
    credit: dict[str, float] = {}

    @property
    def parent_mean(self) -> float:
        return sum(self.history.parent_fitness) / len(self.history.parent_fitness)

    @property
    def change(self) -> int:
        """1 if it is fitter than the mean of its parents, −1 if it is less fit, and else 0."""
        difference = self.fitness - self.parent_mean
        return (difference > 1e-9) - (difference < -1e-9)


def inherit(step: Step, parents: Sequence[History], depth: int) -> tuple[Step, ...]:
    """A child's steps: its own, then its parents' merged depth by depth, cut at `depth`."""
    if len(parents) == 1:
        return (step, *parents[0].steps[: depth - 1])
    steps = [step]
    for level in range(min(depth - 1, max(len(parent.steps) for parent in parents))):
        recombination, mutation = set[str](), set[str]()
        for parent in parents:
            if level < len(parent.steps):
                recombination.update(parent.steps[level].recombination)
                mutation.update(parent.steps[level].mutation)
        steps.append(Step(tuple(sorted(recombination)), tuple(sorted(mutation))))
    return tuple(steps)
