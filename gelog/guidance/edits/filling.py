"""One pass: every formula of the library is scored at one site, all at once."""

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Floats, Ids, Words
from gelog.coverage.bindings import TooLarge
from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.fitness.tally import summable
from gelog.guidance.edits.catalogues import CLAUSES, LITERALS, SIZE, VARIABLES, packed
from gelog.guidance.edits.formulas import (
    Address,
    Choice,
    Formula,
    Goal,
    Part,
    at,
    edited,
    extent,
    free_variables,
    helper_size,
    helpers_within,
    measure,
    moved,
    width_within,
)
from gelog.guidance.edits.frames import Frame
from gelog.guidance.edits.library import UNFIT, Library
from gelog.guidance.edits.sites import Site, column_sums
from gelog.guidance.thresholds import thresholds
from gelog.logic.modes import INPUT, Mode, compatible
from gelog.logic.programs import Clause, Definition, Literal
from gelog.logic.terms import Variable

# Chosen on planted tasks; see docs/benchmarks.md.
NOISE = 1.0  # in bits
STEP_PRICE = 0.8  # the share of a formula's price that counts against its gain
THOROUGH = 0.25  # the share of moves that seek a nearly pure conjunction, whether or not it pays
CAUTION = 16  # they give up so many examples to break one less
TIE = 0.05  # bits for a variable, so that of equal formulas the tighter wins
# These bound the time of a pass.
SAMPLE = 1000  # examples of each label
THRESHOLDS = 30
Totals = tuple[float, float]  # the positives and the negatives that a program proves


class Aim(NamedTuple):
    """What a growing conjunction is judged against: the program in which it never holds."""

    tp: float
    fp: float
    negative: bool  # where it holds, the program proves less
    seed: int | None  # an example that it must put right

    def effect(self, tp: Any, fp: Any) -> tuple[Any, Any]:
        """The examples that it puts right, and those that it breaks. It takes numbers or arrays."""
        return (self.fp - fp, self.tp - tp) if self.negative else (tp - self.tp, fp - self.fp)


class Filling(NamedTuple):
    """A tree with one more conjunct, and what that is worth."""

    worth: float
    tree: Choice


class Filler:
    """Makes the passes of one move, with the reach and the parts that the move has drawn."""

    def __init__(
        self, problem: Problem, library: Library, random: Random, steps: tuple[Clause, ...]
    ) -> None:
        self._problem, self._library, self._random = problem, library, random
        self._strides = library.begin_move(random)
        self.root = library.root.subgoals(steps)
        self.thorough = random.random() < THOROUGH
        self._last_noise = random.choice([NOISE, TIE / 8])
        self._arity = problem.language.target.arity
        self._weights = None
        if problem.weights is not None:
            self._weights = summable(problem.weights).astype(np.float32)
        self.parts: list[Part] = []
        # Those of them that are recursive calls, each with a test of its placing.
        self.calls: dict[Part, Callable[[Sequence[Variable]], bool]] = {}
        self.free: set[Definition] = set()  # those that answer the recursive calls among them
        self._offers: dict[tuple[Frame, int], tuple[list[Formula], Flags]] = {}

    def totals(self, covered: Flags) -> Totals:
        split = self._problem.positives
        if self._weights is None:
            return int(np.count_nonzero(covered[:split])), int(np.count_nonzero(covered[split:]))
        own = self._weights * covered
        return float(own[:split].sum()), float(own[split:].sum())

    def aim(self, site: Site, seed: int | None = None) -> Aim:
        never = site.sure.copy()
        never[site.examples] = site.negative
        return Aim(*self.totals(never), site.negative, seed)

    def fillings(
        self, tree: Choice, address: Address, aim: Aim, now: Totals, catalogues: bool = True
    ) -> tuple[Filling, Filling] | None:
        """The formula that gains most as a step, and the one that costs least as the last step."""
        problem = self._problem
        site = Site(self.root, tree, address, self._sample)
        if not len(site.examples) or aim.effect(*now)[0] <= 0:
            return None
        menu = self._library.menu(site.frame, self._strides)
        extras, extra_truth = self._extras(site)
        truth = np.concatenate([*menu.truth(site.frame, site.rows), extra_truth], axis=1)
        problem.charge(costs.site_pass(len(address), len(truth), len(site.sampled), truth.shape[1]))
        covered = ~site.switched(truth) if site.negative else site.switched(truth)
        tp, fp = self._totals_of(site, covered)

        own = self._extents(tree, extras, site.frame.width, 64 * extra_truth.shape[1])
        extents = np.concatenate([menu.extents, own], axis=1)
        (mended, broken), (mended_now, broken_now) = aim.effect(tp, fp), aim.effect(*now)
        useful, sizes = self._fitting(tree, address, extents)
        useful &= (mended > 0) & ((broken < broken_now) | (mended > mended_now))
        if aim.seed is not None and aim.seed in site.sampled:
            row = covered[site.sampled.searchsorted(aim.seed)].view(np.uint8)
            useful &= np.unpackbits(row, bitorder="little").view(bool) != aim.negative
        useful[: menu.count] &= catalogues
        live = useful.nonzero()[0]
        if not len(live):
            return None

        tp, fp, sizes, mended, broken = (a[live] for a in (tp, fp, sizes, mended, broken))
        precision = mended / (mended + np.maximum(broken, 0))
        gain = mended * np.log2(precision * np.float32(1 + broken_now / mended_now))  # FOIL's
        gain -= np.float32(STEP_PRICE * problem.length.literal_bits) * sizes
        gain[broken >= broken_now] = -np.inf
        if self.thorough:
            ending = mended - CAUTION * broken - sizes * np.float32(STEP_PRICE)
        else:
            kind, size = np.intp if self._weights is None else float, measure(tree, self._arity)[0]
            ending = -problem.measure.cost(tp.astype(kind), fp.astype(kind), size + sizes)
        ending = ending - TIE * extents[VARIABLES, live]

        def filling(worth: Floats, noise: float) -> Filling:
            index, noisy = self._drawn(worth, noise)
            entry = int(live[index])
            new = menu.entry(entry) if entry < menu.count else (extras[entry - menu.count],)
            return Filling(noisy, edited(tree, address, at(tree, address) + new))

        return filling(gain, NOISE), filling(ending, self._last_noise if catalogues else TIE / 8)

    def _sample(self, examples: Ids) -> Ids:
        if len(examples) <= SAMPLE:
            return examples
        sides = np.split(examples, [examples.searchsorted(self._problem.positives)])
        strides = [len(side) // SAMPLE + 1 for side in sides]
        return np.concatenate([s[self._random.randrange(n) :: n] for s, n in zip(sides, strides)])

    def _totals_of(self, site: Site, covered: Words) -> tuple[Floats, Floats]:
        """With each formula at the site. From a sample they are estimates."""
        first, whole = (
            int(e.searchsorted(self._problem.positives)) for e in (site.sampled, site.examples)
        )
        sides = (slice(first), site.examples[:whole]), (slice(first, None), site.examples[whole:])
        totals = []
        for sure, (side, examples) in zip(self.totals(site.sure), sides):
            weights = None if self._weights is None else self._weights[site.sampled[side]]
            sums = column_sums(covered[side], weights)
            if len(covered[side]) < len(examples):
                real = len(examples) if self._weights is None else self._weights[examples].sum()
                seen = len(covered[side]) if weights is None else weights.sum()
                sums = np.minimum(
                    np.rint(sums * np.float32(real / max(seen, 1e-9))), np.float32(real)
                )
            totals.append(sums + np.float32(sure))
        return totals[0], totals[1]

    def _drawn(self, worth: Floats, noise: float) -> tuple[int, float]:
        """The best after Gumbel noise, which is a draw by softmax; and its worth with such noise."""
        top = float(worth.max())
        if top == -np.inf:
            return 0, top
        near = (worth > top - 6 * noise).nonzero()[0]
        odds = np.exp((worth[near] - top) / noise).round(3).cumsum()
        index = int(near[odds[:-1].searchsorted(self._random.random() * odds[-1])])
        gumbel = -math.log(self._random.expovariate(1) + 1e-12)
        return index, round(float(worth[index]), 3) + noise * gumbel

    def _fitting(self, tree: Choice, address: Address, extents: Words) -> tuple[Flags, Words]:
        """The formulas for which the bias has room at this address, and the sizes that they add."""
        width = outer = head = self._arity
        clause = conjunction = tree.alternatives[address[0]]
        for index, place in zip(address[1::2], address[2::2]):
            formula = conjunction[index]
            if isinstance(formula, Goal):
                conjunction, width = formula.body, width_within(formula, width)
            else:
                clause = conjunction = formula.alternatives[place]
                outer, head = width, max(len(free_variables(formula, width)), 1)
        own, language = extent(clause, outer), self._problem.language
        over: Flags = extents[LITERALS] > language.limits.max_body - own.literals
        over |= extents[VARIABLES] > language.limits.max_vars - head - own.variables
        if not language.limits.invention:
            return ~over, extents[SIZE]
        # A clause that is too long has a part of it folded into one more helper.
        room = max(language.clause_room - measure(tree, self._arity)[1], 0)
        return extents[CLAUSES] + over <= room, extents[SIZE] + over * np.int16(2)

    def _extras(self, site: Site) -> tuple[list[Formula], Words]:
        """What no catalogue has: the parts, and the thresholds that best suit the site's rows."""
        formulas, truth = self._offered(site.frame)
        truths = [truth[:, site.rows]]
        for mode, variable in self._comparisons(site.frame):
            self._problem.charge(costs.thresholds(len(site.rows)))
            wanted = (site.frame.examples[site.rows] < self._problem.positives) != site.negative
            values = site.frame.columns[variable][site.rows]
            texts, holds = thresholds(self._problem, mode, values, wanted, THRESHOLDS)
            calls = ([variable if mark == INPUT else text for mark in mode.marks] for text in texts)
            formulas = formulas + [Goal(Literal(mode.predicate, tuple(each))) for each in calls]
            truths.append(holds)
        matrix = np.zeros((len(site.rows), -(-len(formulas) // 64) * 64), bool)
        matrix[:, : len(formulas)] = np.concatenate(truths).T
        return formulas, packed(matrix)

    def _comparisons(self, frame: Frame) -> list[tuple[Mode, int]]:
        return [
            (mode, variable)
            for mode in self._problem.language.comparisons
            for variable in range(frame.first_new, frame.width)
            if compatible(mode.types[mode.marks.index(INPUT)], frame.types[variable])
        ]

    def _offered(self, frame: Frame) -> tuple[list[Formula], Flags]:
        """The parts in each way in which they fit the frame's new variables, and their truth."""
        key = frame, len(self.parts)
        if key not in self._offers:
            formulas, truths = [], []
            for part in self.parts:
                placings = self._library.placings(part, frame.types, frame.first_new)
                if part in self.calls:
                    placings = tuple(each for each in placings if self.calls[part](each))
                    self._problem.charge(costs.recursive_calls(len(placings), frame.rows))
                if not placings:
                    continue
                self._problem.charge(costs.part(_size(part), len(placings), frame.rows))
                try:
                    truth = frame.placed(part, placings)
                except TooLarge:
                    continue
                own = [moved(part.formula, labels, frame.width) for labels in placings]
                formulas += own
                truths += list(truth)
                if self._library.negated_helpers:
                    formulas += map(_negation, own)
                    truths += list(~truth)
            self._offers[key] = formulas, np.array(truths, bool).reshape(len(formulas), frame.rows)
        return self._offers[key]

    def _extents(self, tree: Choice, extras: Sequence[Formula], width: int, count: int) -> Words:
        """A helper that the program already has is free."""
        extents = np.full((count, 4), UNFIT, np.int16)
        if extras:
            present, rows = helpers_within(tree, self._arity) | self.free, []
            for formula in extras:
                size, literals, variables, helpers = extent((formula,), width)
                clauses = 0
                for own_size, own_clauses in map(helper_size, helpers - present):
                    size, clauses = size + own_size, clauses + own_clauses
                rows.append((size, literals, variables, clauses))
            extents[: len(extras)] = rows
        return extents.T


def _size(part: Part) -> int:
    own = extent((part.formula,), len(part.types))
    return own.size + sum(helper_size(each)[0] for each in own.helpers)


def _negation(formula: Formula) -> Formula:
    if isinstance(formula, Goal):
        return Choice(((formula,),), True)
    return Choice(formula.alternatives, not formula.negated, formula.itself)
