"""Small recursive functions, enumerated without a goal, for answers that do not reveal them.

That the sum of a list is even tells too little of the sum to derive its examples.
"""

from collections.abc import Generator
from random import Random

import numpy as np

from gelog.guidance.values.deriving import Answers
from gelog.guidance.values.edits import Edits
from gelog.guidance.values.expressions import Function, Written
from gelog.guidance.values.guessing import guesses
from gelog.guidance.values.pool import FIRST_WORK
from gelog.guidance.values.running import Row
from gelog.guidance.values.sites import Effort, Site
from gelog.guidance.values.workspace import Workspace

ROWS = 8


def small_recursions(
    space: Workspace, breadth: float, random: Random
) -> Generator[None, None, list[Function]]:
    """The cheapest that differ from each other, and from what needs no recursion."""
    found: list[Function] = []
    walked = [*space.target.input_kinds, *(each.kind for each in space.inverses.parts)]
    made = [each.kind for each in space.vocabulary.constants if not isinstance(each, Written)]
    for given in filter(space.inverses.descends, dict.fromkeys(walked)):
        for kind in dict.fromkeys(made) if space.inverses.samples.get(given) else ():
            found += yield from _recursions(space, Function((given,), kind), breadth, random)
    return sorted(found, key=lambda each: space.price((each,)))[: int(8 * breadth)]


def _recursions(
    space: Workspace, function: Function, breadth: float, random: Random
) -> Generator[None, None, list[Function]]:
    samples = space.inverses.samples
    inputs = space.calls.intern(samples[function.input_kinds[0]])
    inputs = inputs[np.argsort(space.calls.sizes(inputs), kind="stable")]
    inputs = inputs[:: -len(inputs) // ROWS][::-1]
    # The wanted answers are made up. They only serve as guesses for the recursive calls.
    answers = random.choices(space.calls.intern(samples[function.kind]).tolist(), k=len(inputs))
    rows = [Row(0, (each,), answer) for each, answer in zip(inputs.tolist(), answers)]
    effort, everywhere = Effort(FIRST_WORK / 6, breadth**0.5), np.ones(len(rows), bool)
    site = Site(Answers(space, (function,), [], {}), rows, everywhere, effort, random)
    yield from site.grow_with_recursion()
    drafts = sorted(guesses(Edits(site, everywhere)), key=space.price)
    yield
    values = space.runner.answers_of_each(drafts, 0, site.columns)
    distinct: dict[bytes, Function] = {}
    for (found,), vector, entry in zip(drafts, values, site.bank.find(function.kind, values)):
        if entry is None and vector.all() and len(set(vector.tolist())) > 2:
            distinct.setdefault(vector.tobytes(), found)
    return list(distinct.values())
