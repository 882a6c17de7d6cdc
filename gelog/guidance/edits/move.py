"""One edit of one parent: grow a conjunction at a site, and prune the result."""

import contextlib
import math
from collections.abc import Collection, Iterator
from operator import ne
from random import Random
from typing import TypeAlias

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.bindings import TooLarge
from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.guidance.bodies import helpers_of
from gelog.guidance.edits.filling import Filler, Filling, Totals
from gelog.guidance.edits.formulas import (
    Address,
    Choice,
    Conjunction,
    Goal,
    Helper,
    Part,
    all_conjunctions,
    at,
    branches,
    conjunctions,
    detached,
    edited,
    extent,
    free_variables,
    helpers_within,
    measure,
)
from gelog.guidance.edits.frames import Frame
from gelog.guidance.edits.library import Library
from gelog.guidance.edits.rewriting import distributed, everywhere, nested
from gelog.guidance.edits.sites import Site
from gelog.guidance.edits.tidying import has_base_case
from gelog.logic.helpers import mode_of
from gelog.logic.modes import INPUT, compatible
from gelog.logic.programs import SAME, Clause, Literal, Program

# Chosen on planted tasks; see docs/benchmarks.md.
OFFERED, BORROWED = 8, 6  # parts that one move sees, from the library and from its parent
SITES = 4  # that are tried for one step
SEEDED = 0.5  # the share of conjunctions that must put a drawn example right
Settled: TypeAlias = Collection[Conjunction]  # the parent's clauses, which stay whole or go


class Move:
    """The steps that every edit is made of. Trees are judged here by the problem's own measure.

    Given recursive `steps`, the tree is the rest of the program, and is tried on all their calls.
    """

    def __init__(
        self, problem: Problem, library: Library, random: Random, steps: tuple[Clause, ...] = ()
    ) -> None:
        self.problem, self.library, self.random = problem, library, random
        self.language, self.arity = problem.language, problem.language.target.arity
        self._filler = Filler(problem, library, random, steps)
        self.root, self.thorough = self._filler.root, self._filler.thorough
        problem.charge(costs.subgoals(len(steps), self.root.rows))
        parts = library.holdings.parts
        self._filler.parts = random.sample(parts, min(OFFERED, len(parts)))
        for kind in dict.fromkeys(self.root.types):  # a variable may occur twice in a head
            if sum(compatible(kind, other) for other in self.root.types) > 1:
                self._filler.parts.append(Part(Goal(Literal(SAME, (0, 1))), (kind, kind)))

    def borrow_from(self, tree: Choice) -> None:
        """Offer some of the parent's own parts too, since its clauses may have one in common."""
        own = list(dict.fromkeys(self.new_parts(Choice(()), tree)))
        self._filler.parts += self.random.sample(own, min(len(own), BORROWED))

    def proved(self, tree: Choice) -> Flags:
        return self.root.proved(self.root.any_of(tree.alternatives))

    def totals(self, tree: Choice) -> Totals:
        return self._filler.totals(self.proved(tree))

    def cost(self, tree: Choice) -> float:
        return self.problem.measure.exact_cost(*self.totals(tree), measure(tree, self.arity)[0])

    def program(self, tree: Choice) -> Program | None:
        """With the recursive steps. None if the language has no place for it."""
        return self.library.speller.program(tree, self.root.path.steps)

    def frame_at(self, tree: Choice, address: Address) -> Frame:
        frame, conjunction = self.root, tree.alternatives[address[0]]
        for index, place in zip(address[1::2], address[2::2]):
            formula = conjunction[index]
            if isinstance(formula, Goal):
                frame = frame.below(formula.literal)
            conjunction = branches(formula)[place]
        return frame

    def completed(self, tree: Choice, address: Address, settled: Settled) -> Choice | None:
        """The tree with the conjunction at the address grown, and then pruned."""
        for grown in filter(self._can_hold, self.grown(tree, address)[:SITES]):
            shared = everywhere(tree, grown, address, self.arity)
            best = self.library.tidied(min(grown, shared, key=self.cost))
            own = ((each,) if each in settled else distributed(each) for each in best.alternatives)
            flat = Choice(sum(own, ()), False, best.itself)
            ways = [each for each in dict.fromkeys([best, flat]) if self._can_write(each, settled)]
            if ways:
                best = min((self.pruned(each, settled) for each in ways), key=self.cost)
                return self._with_best_thresholds(best, settled)
        return None

    def mendable(self, tree: Choice, address: Address) -> Ids:
        """The examples that the conjunction at the address puts right by holding."""
        return self._mendable(Site(self.root, tree, address))

    def _mendable(self, site: Site) -> Ids:
        mends: Flags = (site.examples < self.problem.positives) != site.negative
        return site.examples[mends]

    def grown(self, tree: Choice, address: Address) -> list[Choice]:
        """Add conjuncts at and below the address, by FOIL's gain, until nothing is broken.

        Returns the ways in which it could have ended, the cheapest first.
        """
        site = Site(self.root, tree, address)
        mended = self._mendable(site)
        if not len(mended):
            return []
        seed = int(self.random.choice(mended)) if self.random.random() < SEEDED else None
        aim = self._filler.aim(site, seed)
        self._offer_recursion(tree, address)
        worth = -math.inf if self.thorough else -self.cost(tree)
        endings = [Filling(worth, tree)] if at(tree, address) else []
        while min(aim.effect(*(now := self.totals(tree)))) > 0:
            steps = []
            for own, place in self._sites(tree, address, site.frame.width):
                with contextlib.suppress(TooLarge):
                    if found := self._filler.fillings(own, place, aim, now):
                        steps.append(found[0])
                        endings.append(found[1])
            step = max(steps, key=lambda each: each.worth, default=None)
            if step is None or step.worth == -math.inf or not self._can_hold(step.tree):
                break
            if aim.effect(*self.totals(step.tree))[1] >= aim.effect(*now)[1]:
                break  # a sample, or a call in doubt, made it look better than it is
            tree = step.tree
        return [each.tree for each in sorted(endings, key=lambda each: -each.worth)]

    def _sites(self, tree: Choice, address: Address, width: int) -> list[tuple[Choice, Address]]:
        """A few of the places at and below the address. One may see two goals' variables at once."""
        places = list(conjunctions(at(tree, address), width, address))
        sites = [(tree, own) for own, _, _ in self.random.sample(places, min(len(places), SITES))]
        place, conjunction, width = self.random.choice([places[0], self.random.choice(places)])
        if joined := nested(conjunction, width, self.random):
            inner = len(branches(joined[-1])[0]) - 1
            sites.append((edited(tree, place, joined), (*place, len(joined) - 1, 0, inner, 0)))
        return sites

    def _can_hold(self, tree: Choice) -> bool:
        """Whether its frames are small enough."""
        try:
            self.root.any_of(tree.alternatives)
        except TooLarge:
            return False
        return True

    def _can_write(self, tree: Choice, settled: Settled) -> bool:
        new = [each for each in tree.alternatives if each not in settled]
        self.problem.charge(costs.writing(sum(map(self._size, new))))
        helpers = helpers_within(tree, self.arity)
        if helpers and measure(tree, self.arity)[1] > self.language.clause_room:
            return False
        if any(isinstance(each, Helper) and not each.fits_its_calls for each in helpers):
            return False
        return all(self.library.speller.clause(each, tree.itself) for each in new)

    def _offer_recursion(self, tree: Choice, address: Address) -> None:
        """A call of the helper that holds the address, or else of the target, is a part too."""
        itself, types = tree.itself, self.root.types
        for depth in range(1, len(address), 2):
            if isinstance(formula := at(tree, address[:depth])[address[depth]], Choice):
                itself = formula.itself or tree.itself
                types = self.frame_at(tree, address[:depth]).types
        # Prolog would prove each call from each subgoal of the steps, whose number is then squared.
        if itself and not self.root.path.steps:
            calls = self.library.recursive_calls(itself, types)
            calls = self.random.sample(calls, min(len(calls), OFFERED))
            call = Goal(Literal(itself.predicate, tuple(range(len(itself.args)))))
            alone = Part(call, tuple(types[v] for v in itself.variables))
            head, inputs = itself.args, mode_of(itself.predicate).positions(INPUT)
            # A call must have a new input. One after a step keeps all but one of the head's.
            self._filler.calls = {alone: lambda own: any(own[i] not in head for i in inputs)}
            for each in calls:
                self._filler.calls[each] = lambda own: sum(map(ne, own, head)) <= 1
            self._filler.parts += self._filler.calls
            self._filler.free.update(helpers_of((itself,)))
            self.problem.charge(costs.COPYING_PARENT)

    def pruned(self, tree: Choice, settled: Settled) -> Choice:
        """Drop whatever lowers the cost most, while anything does. If `thorough`, add no error."""
        while changes := self._droppings(tree, settled):
            self.problem.charge(costs.pruning(len(changes), self.root.rows))
            tp, fp, sizes = map(np.array, zip(*changes.values()))
            cost, now = self.problem.measure.cost(tp, fp, sizes).round(6), self.totals(tree)
            if self.thorough:
                cost[(tp < now[0]) | (fp > now[1])] = np.inf
            order = np.argsort(cost, kind="stable")[: np.count_nonzero(cost < self.cost(tree))]
            cheaper = (list(changes)[index] for index in order.tolist())
            trees = (self.library.tidied(edited(tree, (place,), *new)) for place, new in cheaper)
            best = next((each for each in trees if self._can_write(each, tree.alternatives)), tree)
            if self.cost(best) >= self.cost(tree):
                break
            tree = best
        return tree

    def _droppings(
        self, tree: Choice, settled: Settled
    ) -> dict[tuple[int, tuple[Conjunction, ...]], tuple[float, float, int]]:
        """For each clause's place and what might stand there instead: the totals and the size."""
        own, size = tree.alternatives, measure(tree, self.arity)[0]
        truths, shares = list(map(self.root.all_of, own)), helpers_within(tree, self.arity)
        proofs, changes = np.sum(truths, axis=0, dtype=np.int16), {}
        for place, conjunction in enumerate(own):
            others = proofs > truths[place]
            shorter = (
                () if conjunction in settled else self.library.shortenings(conjunction, self.arity)
            )
            ways: list[tuple[Conjunction, ...]] = [
                (e,) for e in shorter if self._can_hold(Choice((e,)))
            ]
            if not tree.itself or has_base_case(tree, own[:place] + own[place + 1 :]):
                ways.insert(0, ())
            for new in ways:
                after = size - self._size(conjunction) + sum(map(self._size, new))
                if shares:
                    after = measure(edited(tree, (place,), *new), self.arity)[0]
                covered = others | self.root.all_of(new[0]) if new else others
                changes[place, new] = *self._filler.totals(self.root.proved(covered)), after
        return changes

    def _size(self, conjunction: Conjunction) -> int:
        return 1 + extent(conjunction, self.arity).size

    def _with_best_thresholds(self, tree: Choice, settled: Settled) -> Choice:
        """Choose each new threshold again, now that the rest of its clause is known."""
        comparisons = {mode.predicate for mode in self.language.comparisons}
        places = all_conjunctions(tree, self.arity) if comparisons else []
        for address, own, _ in reversed(
            [p for p in places if tree.alternatives[p[0][0]] not in settled]
        ):
            for test in (
                f for f in own if isinstance(f, Goal) and f.literal.predicate in comparisons
            ):
                opened = edited(tree, address, tuple(f for f in at(tree, address) if f != test))
                aim, now = self._filler.aim(Site(self.root, opened, address)), self.totals(opened)
                found = self._filler.fillings(opened, address, aim, now, catalogues=False)
                if found and self._can_hold(other := found[1].tree):
                    better = self.cost(other) <= self.cost(tree) and self._can_write(other, settled)
                    tree = other if better else tree
        return tree

    def new_parts(self, parent: Choice, child: Choice) -> Iterator[Part]:
        """The formulas of the child's changed clauses, but for those that any catalogue has.

        One with a recursive call means nothing outside its predicate.
        """
        places = all_conjunctions(child, self.arity)
        choices = [
            child,
            *(each for _, own, _ in places for each in own if isinstance(each, Choice)),
        ]
        copies = set(helpers_of(tuple(each.itself for each in choices if each.itself)))
        for address, conjunction, width in places:
            if child.alternatives[address[0]] not in parent.alternatives:
                types = self.frame_at(child, address).types
                for formula in conjunction:
                    own = extent((formula,), width)
                    if (own.literals > 2 or own.helpers) and not own.helpers & copies:
                        free = free_variables(formula, width)
                        yield Part(detached(formula, width), tuple(types[v] for v in free))
