"""Steps that double their input, as squaring a number or repeating a string does.

Such a call is one inference, so no limit ends a search that takes the step again and again.
"""

from collections.abc import Sequence

from gelog.prolog.session import Answers, Trouble

LONG_TERM = 10_000  # characters
GROWTH = 1.5


def without_swollen(answers: Answers, inputs: Sequence[Sequence[str]], outputs: int) -> Answers:
    """A call that makes a long term far longer is in doubt, for the plain prover to decide.

    `inputs` has a column for each bound argument. A list may grow, since that takes inferences.
    """
    values: list[str] = []
    counts, first = [], 0
    for count, *given in zip(answers.counts, *inputs):
        own = answers.values[first : first + max(count, 0) * outputs]
        first += len(own)
        before = max(map(len, given), default=0)
        after = max((len(each) for each in own if not each.startswith("[")), default=0)
        if before > LONG_TERM and after > GROWTH * before:
            counts.append(int(Trouble.SWOLLEN))
        else:
            counts.append(count)
            values += own
    return Answers(values, counts, answers.error)
