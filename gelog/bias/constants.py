"""The constants that a mode's `#` arguments may take. None that names just one example is kept."""

import itertools
import math
from collections import Counter
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from gelog.bias.sample import Probe, Sample
from gelog.coverage.arrays import spread
from gelog.coverage.oracle import COMPARISONS, Oracle, Runaway
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode
from gelog.logic.terms import Constant
from gelog.task.examples import Examples

# Chosen by hand to bound the survey's cost, and not tuned.
MAX_CONSTANTS = 256
VALUES_TRIED = 32  # in each argument of a predicate that cannot be asked for its constants
THRESHOLDS_TRIED = 5  # to tell whether a predicate compares
Choices: TypeAlias = list[tuple[Constant, ...]]


def of_head(head: Mode, examples: Examples) -> Choices:
    """Those of the positives, commonest first."""
    places = head.positions(CONSTANT)
    if not places:
        return [()]
    if len(places) == len(head.marks):  # each clause would be an example
        return []
    rows = examples.args[examples.labels == 1][:, places].tolist()
    return [each for each, _ in Counter(map(tuple, rows)).most_common()]


def recurring(oracle: Oracle, mode: Mode, probe: Probe) -> Choices:
    """Those that the probe's answers have for several examples, or else that several facts have."""
    counts, starts, values, _ = probe.found
    free = [i for i, arg in enumerate(probe.args) if arg is None]
    places, show = mode.positions(CONSTANT), oracle.symbols.show
    calls, answers = spread(starts, np.minimum(counts, min(mode.recall, MAX_CONSTANTS)))
    texts = zip(*(show(values[answers, free.index(i)]) for i in places))
    seen = Counter(each for each, _ in dict.fromkeys(zip(texts, probe.rows[calls].tolist())))
    found = [each for each, count in seen.most_common(MAX_CONSTANTS) if count > 1]
    facts = oracle.facts(mode.predicate)
    if found or facts is None:
        return found
    seen = Counter(tuple(show(row)) for row in facts[:MAX_CONSTANTS, places])
    return [each for each, count in seen.items() if count > 1]


def by_trial(sample: Sample, mode: Mode, probe: Probe) -> Choices:
    """For a predicate that needs its constants bound: the values of their types that work.

    Those that it gives when its outputs are known come first.
    """
    oracle, places, rows = sample.oracle, mode.positions(CONSTANT), len(probe.rows)
    fallback = [text for i in mode.positions(INPUT) for text in sample.values(mode.types[i])]
    pools = [(sample.values(mode.types[i]) or fallback)[:VALUES_TRIED] for i in places]
    options = itertools.chain(_solved_for(sample, mode), itertools.product(*pools))
    useful = []
    for constants in dict.fromkeys(itertools.islice(options, MAX_CONSTANTS)):
        given = {i: oracle.symbols.constant(text, rows) for i, text in zip(places, constants)}
        args = [given.get(i, arg) for i, arg in enumerate(probe.args)]
        if np.count_nonzero(oracle.call(mode.predicate, args, rows).counts) > 1:
            useful.append(constants)
    return useful


def _solved_for(sample: Sample, mode: Mode) -> Choices:
    """The 37 of times(2, C, 74), as MagicPopper finds it: by a call with the examples' own outputs."""
    backward = replace(mode, marks=mode.marks.replace(OUTPUT, INPUT))
    if backward == mode or sample.lacking(backward):
        return []
    errors = dict(sample.oracle.errors)
    try:
        return recurring(sample.oracle, backward, sample.probe(backward))[:VALUES_TRIED]
    except Runaway:
        return []
    finally:
        sample.oracle.errors = errors  # no rule need make these calls


def as_threshold(sample: Sample, mode: Mode) -> tuple[str, Choices] | None:
    """If the mode acts as a comparison does, whatever it is called: which one, and the numbers."""
    if sorted(mode.marks) != sorted(INPUT + CONSTANT) or mode.negated:
        return None
    oracle, symbols, place = sample.oracle, sample.oracle.symbols, mode.marks.index(INPUT)
    texts = sample.values(mode.types[place])
    numbers = symbols.numbers(symbols.intern(texts)).tolist()
    ordered = [text for _, text in sorted(p for p in zip(numbers, texts) if not math.isnan(p[0]))]
    thresholds: Choices = [(text,) for text in ordered]
    if mode.predicate.name in COMPARISONS and place == 0:
        return mode.predicate.name, thresholds
    picks = symbols.intern(ordered[:: len(ordered) // THRESHOLDS_TRIED + 1])
    if len(picks) < 2 or oracle.kind(mode.predicate) == "facts":
        return None
    value, threshold = np.repeat(picks, len(picks)), np.tile(picks, len(picks))
    args = [value, threshold] if place == 0 else [threshold, value]
    holds = oracle.call(mode.predicate, args, len(value)).counts > 0
    for name, compare in COMPARISONS.items():
        if (compare(symbols.numbers(value), symbols.numbers(threshold)) == holds).all():
            return name, thresholds
    return None
