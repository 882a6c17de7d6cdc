"""Puts examples to Prolog a chunk at a time, so that no request outgrows its stacks."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gelog.coverage.arrays import Ids
from gelog.logic.programs import Predicate
from gelog.prolog.session import Answers, Prolog
from gelog.task.examples import Examples

CHUNK = 20_000
NEVER = 1 << 60  # as the number of calls that may be cut short before Prolog gives up


def chunks(count: int) -> list[slice]:
    return [slice(start, min(start + CHUNK, count)) for start in range(0, count, CHUNK)]


def by_chunks(count: int, prove: Callable[[slice], Sequence[int] | Ids]) -> Ids:
    """A number for each of so many goals."""
    numbers = np.zeros(count, np.intp)
    for chunk in chunks(count):
        numbers[chunk] = prove(chunk)
    return numbers


def answers_for(
    prolog: Prolog, query: Predicate, examples: Examples, limit: int, module: str = "user"
) -> Iterator[tuple[slice, Answers]]:
    """Each chunk's answers to a query, whose first arguments are an example's."""
    inputs = range(examples.predicate.arity)
    for chunk in chunks(len(examples)):
        keys = list(map(",".join, examples.args[chunk].tolist()))
        yield chunk, prolog.answers(query, inputs, keys, limit, NEVER, module)


class StoredGoals:
    """Examples that Prolog keeps, to prove them with one program after another."""

    def __init__(self, prolog: Prolog, examples: Examples) -> None:
        self._prolog, self._examples = prolog, examples
        self._names: dict[int, str] = {}

    def outcomes(
        self, module: str, limit: int, doing: str, which: Ids | None = None, max_cut: int = NEVER
    ) -> NDArray[np.uint8]:
        """Each example's outcome, and 0 for those that were not asked."""
        outcomes = np.zeros(len(self._examples), np.uint8)
        for chunk in chunks(len(outcomes)):
            if which is None:
                asked, numbers = np.arange(chunk.start, chunk.stop), None
            else:
                asked = which[(which >= chunk.start) & (which < chunk.stop)]
                numbers = (asked - chunk.start + 1).tolist()
            if len(asked):
                found = self._prolog.prove(
                    module, self._name(chunk), numbers, limit, max_cut, doing
                )
                outcomes[asked[: len(found)]] = np.frombuffer(found, np.uint8)
                if len(found) < len(asked):
                    break
        return outcomes

    def release(self) -> None:
        while self._names and self._prolog.process.alive:
            self._prolog.forget(self._names.popitem()[1])

    def _name(self, chunk: slice) -> str:
        if chunk.start not in self._names:
            self._names[chunk.start] = self._prolog.keep(self._examples[chunk].goals())
        return self._names[chunk.start]
