"""What a site can be filled with: the catalogues' formulas, and parts of other programs."""

import bisect
import functools
import gc
import itertools
import math
from random import Random

import numpy as np

from gelog.coverage.arrays import Ids, Words
from gelog.fitness.problem import Problem
from gelog.guidance.edits.catalogues import CELLS, Catalogues, scopes
from gelog.guidance.edits.formulas import Conjunction, Formula, Goal, Holdings, Part, Path, moved
from gelog.guidance.edits.frames import Frame, Frames, Placings
from gelog.guidance.edits.rewriting import shortenings
from gelog.guidance.edits.spelling import Speller
from gelog.guidance.edits.steps import Step, Steps, Types
from gelog.guidance.edits.tidying import Tidier
from gelog.guidance.refinements import max_rows
from gelog.logic.helpers import mode_of
from gelog.logic.modes import CONSTANT, INPUT, compatible
from gelog.logic.programs import Literal

# Budgets are in bits. These were chosen on planted tasks; see docs/benchmarks.md.
FIRST_BUDGET, STRIDE, MAX_BUDGET = 8, 2, 40
USUAL_CELLS = 600_000  # formulas times examples, in a pass that costs little more than its overhead
SHARE, ADVANCE = 0.4, 100_000  # the catalogues may grow while they take this share of the work
WIDE = 2  # bits less for each further variable, since there are many more pairs than variables
FURTHER = 0.4  # the chance of each further step before a recursive call
PARTS = 128
MAX_BYTES = 120_000_000  # of all frames, and again of all catalogues
UNFIT = 10_000  # the extent of the bits that pad a catalogue to whole words
NO_TYPE = "$constant"  # of a head's argument that each clause gives as a constant


class Menu:
    """The catalogues for the variables that a frame has brought, alone or with earlier ones."""

    def __init__(self, catalogues: Catalogues, types: Types, first_new: int, budget: int) -> None:
        self._catalogues, self._width, self._budget = catalogues, len(types), budget
        own = [v for v, kind in enumerate(types) if kind != NO_TYPE]
        new, old = [v for v in own if v >= first_new], [v for v in own if v < first_new]
        self._listed = []
        for scope in scopes(types, new, old, [], catalogues.steps.arity):
            left = max(budget - WIDE * (len(scope) - 1), 0)
            catalogue = catalogues.of(tuple([types[v] for v in scope]), left)
            if catalogue.count:
                self._listed.append((scope, catalogue))
        widths = [64 * each.matrix.shape[1] for _, each in self._listed]
        self._starts = [0, *itertools.accumulate(widths)]
        self.count = self._starts[-1]
        self.extents = np.full((4, self.count), UNFIT, np.int16)
        for first, (_, each) in zip(self._starts, self._listed):
            self.extents[:, first : first + each.count] = each.extents

    def entry(self, index: int) -> Conjunction:
        place = bisect.bisect_right(self._starts, index) - 1
        scope, catalogue = self._listed[place]
        own = catalogue.entry(index - self._starts[place])
        return tuple([moved(each, scope, self._width) for each in own])

    def look_up(self, frame: Frame) -> list[Ids]:
        """For each catalogue, its row for each of the frame's."""
        found, step = [], CELLS // max(self.count, 64) + 1
        for done in range(0, max(frame.rows, 1), step):
            own = [column[done : done + step] for column in frame.columns]
            found.append([each.rows_of([own[v] for v in scope]) for scope, each in self._listed])
            self._catalogues.extend()
        return [np.concatenate(each) for each in zip(*found)]

    def truth(self, frame: Frame, rows: Ids) -> list[Words]:
        """For these rows of a frame that has been looked up, a bit for each formula."""
        found = zip(self._listed, frame.library_rows[self._budget])
        return [each.matrix.take(own.take(rows), axis=0) for (_, each), own in found]


class Library:
    """One search's catalogues and parts, and the frames on which they are tried.

    A catalogue is charged for what it really computes, which depends on what it knew. So `holdings`
    records each visit, and a library that is built anew from that record charges the same.
    """

    def __init__(self, problem: Problem, holdings: Holdings) -> None:
        self._problem, self.holdings, language = problem, holdings, problem.language
        self.steps = Steps(problem.oracle, language)
        self.speller, self.tidied = Speller(language, self.steps), Tidier(language)
        self.shortenings = functools.lru_cache(1 << 12)(functools.partial(shortenings, language))
        self.placings = functools.lru_cache(1 << 14)(self._placings)
        self._start()

    @classmethod
    def of(cls, problem: Problem, holdings: Holdings, random: Random) -> "Library":
        """The one that an island left here after its last epoch, if it may serve; or a new one."""
        holdings.name = holdings.name or random.getrandbits(63)
        cache = problem.oracle.cache
        owner, libraries = cache.get("libraries") or (None, dict[int, Library]())
        if owner is not problem.fast:  # an earlier problem's are of no more use
            large = any(each._catalogues.nbytes > MAX_BYTES / 10 for each in libraries.values())
            libraries.clear()
            if large:
                gc.collect()  # they are few objects with large arrays, so it would wait long
            cache.put("libraries", (problem.fast, libraries), 2 * MAX_BYTES)
        library: Library | None = libraries.get(holdings.name)
        if library is None or library._visits != holdings.visits[: len(library._visits)]:
            library = libraries[holdings.name] = cls(problem, holdings)
        library.holdings = holdings
        for path, budget in holdings.visits[len(library._visits) :]:
            root = library.root.subgoals(path.steps)
            library._visit(functools.reduce(Frame.below, path.goals, root), budget)
        return library

    def begin_move(self, random: Random) -> int:
        """Its strides past the usual budget. Each bit doubles the cost, so is drawn half as often."""
        if self._catalogues.nbytes > MAX_BYTES:
            self.holdings.visits = []
            self._start()
        elif self._frames.nbytes > MAX_BYTES:
            self._start_frames()
        return int(random.expovariate(STRIDE * math.log(2)))

    def menu(self, frame: Frame, strides: int) -> Menu:
        """The usual one is the first that has `USUAL_CELLS`. A frame earns each by being visited."""
        menu, rows = self._menu(frame, FIRST_BUDGET), min(self._problem.size + 300, 1000)
        for budget in range(FIRST_BUDGET + STRIDE, MAX_BUDGET, STRIDE):
            strides -= menu.count * rows >= USUAL_CELLS
            spent = self.holdings.work > SHARE * (self._problem.work + ADVANCE)
            if strides < 0 or (spent and (frame.path, budget) not in self._visited):
                break
            menu = self._menu(frame, budget)
        return menu

    def recursive_calls(self, itself: Literal, types: Types) -> list[Part]:
        """A step from one of the call's arguments, and then the call with that argument replaced."""
        own = tuple(types[variable] for variable in itself.variables)
        return [
            Part(step.goal((Goal(call),)), own)
            for start in self._signed(itself)
            for step, call in self._onward(start, own)
        ]

    def recursive_call(self, itself: Literal, types: Types, random: Random) -> Formula | None:
        """One such call at random. At times further arguments take a step too."""
        own = tuple(types[variable] for variable in itself.variables)
        call, steps = random.choice(self._signed(itself)), list[Step]()
        while (not steps or random.random() < FURTHER) and (ways := self._onward(call, own)):
            ((step, call),) = random.choices(ways, [each.odds for each, _ in ways])
            steps, own = [step, *steps], step.types
        formula = Goal(call)
        for step in steps:
            formula = step.goal((formula,))
        return moved(formula, tuple(itself.variables), len(types)) if steps else None

    def _signed(self, itself: Literal) -> list[Literal]:
        """The call on variables from 0, and its negation if the bias allows that."""
        args = tuple(range(len(itself.variables)))
        signs = [False, True] if self._problem.language.may_negate(itself.predicate) else [False]
        return [Literal(itself.predicate, args, each) for each in signs]

    def _onward(self, call: Literal, types: Types) -> list[tuple[Step, Literal]]:
        """Each step from an input that is not yet replaced, with the call on where it leads."""
        language = self._problem.language
        mode = mode_of(call.predicate) if call.predicate.definition else language.head
        inputs = [place for place in mode.positions(INPUT) if call.args[place] == place]
        return [
            (step, call.substitute({old: new}))
            for step in self.steps.on(types, 0)
            for old in sorted(step.used.intersection(inputs))
            for new in step.new
            if compatible(types[old], step.types[new])
        ]

    def keep(self, parts: list[Part]) -> None:
        """They become the newest, and the oldest leave."""
        older = [each for each in self.holdings.parts if each not in set(parts)]
        self.holdings.parts = [*older, *dict.fromkeys(parts)][-PARTS:]

    def _menu(self, frame: Frame, budget: int) -> Menu:
        if (frame.path, budget) not in self._visited:
            self._charging = True
            self._visit(frame, budget)
            self._charging = False
            self.holdings.visits.append((frame.path, budget))
        menu = self._menus(frame.types, frame.first_new, budget)
        if budget not in frame.library_rows:  # the frames have been dropped since
            frame.library_rows[budget] = menu.look_up(frame)
        return menu

    def _spend(self, work: float) -> None:
        """Nothing is charged for what was paid for before, and has only to be computed again."""
        paid = int(work) if self._charging else 0
        self.holdings.work += paid
        self._problem.charge(paid)

    def _visit(self, frame: Frame, budget: int) -> None:
        self._visits.append((frame.path, budget))
        self._visited.add((frame.path, budget))
        frame.library_rows[budget] = self._menus(frame.types, frame.first_new, budget).look_up(
            frame
        )

    def _placings(self, part: Part, types: Types, first_new: int) -> Placings:
        """The ways to give a part variables of its types, of which one is new."""
        fitting = ([v for v, own in enumerate(types) if compatible(own, k)] for k in part.types)
        distinct = (each for each in itertools.product(*fitting) if len(set(each)) == len(each))
        return tuple([each for each in distinct if max(each, default=-1) >= first_new])

    def _start(self) -> None:
        problem = self._problem
        self._catalogues = Catalogues(problem.oracle, problem.language, self.steps, self._spend)
        self.negated_helpers = self._catalogues.negated_helpers
        self._charging = False
        self._menus = functools.cache(functools.partial(Menu, self._catalogues))
        self._visits: list[tuple[Path, int]] = []
        self._visited: set[tuple[Path, int]] = set()
        self._start_frames()

    def _start_frames(self) -> None:
        problem, head = self._problem, self._problem.language.head
        rows = max_rows(problem) + int(problem.size * problem.language.branching**2)
        self._frames = Frames(problem.oracle, self.steps, rows)
        types = [NO_TYPE if m == CONSTANT else kind for m, kind in zip(head.marks, head.types)]
        self.root = Frame(self._frames, tuple(types), problem.fast.args, np.arange(problem.size))
