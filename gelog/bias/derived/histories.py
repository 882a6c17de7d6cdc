"""The windows, recencies and gaps of dated rows that are worth searching."""

import functools
import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from gelog.bias.derived import aggregates
from gelog.bias.derived.past import Past, own_gaps, round_between
from gelog.bias.derived.screen import Screen, best_cut, chance, highest
from gelog.coverage.arrays import Floats
from gelog.logic.histories import History, Quantity, Test
from gelog.task.tables.histories.measuring import Measurer
from gelog.task.tables.histories.names import is_numbered
from gelog.task.tables.histories.paths import paths, rows_of

# These are judgements, and were not tuned.
APART = 4  # a second window is at least so many times longer or shorter than the best
MAX_TESTS = 3  # of a row
EXTENDED = 3  # the best counts, each of which is tried with one more test
STRONGEST, JOINT = 3, 12  # numbers that are chosen for what they say alone, and together
DRIFTS = 0.5  # the correlation with the cutoff above which a number mostly grows with time


class Offer(NamedTuple):
    """A history, with its value for each example and what that says about the target."""

    history: History
    values: Floats
    gain: float
    telling: bool = False  # if not, others say all that it does to a weighted model


class HistoryProposer:
    """Chooses each number's window from the data. It looks only at the `columns` that rules may use."""

    def __init__(self, measurer: Measurer, screen: Screen, columns: Collection[str]) -> None:
        self._measurer, self._screen, self._columns = measurer, screen, columns
        self._schema = measurer.arrays.schema
        self._tries = 0
        self._every_span: list[Offer] = []  # of the usual numbers
        self.left_out = aggregates.LeftOut()

    def offers(self) -> list[Offer]:
        usual = [self._offer(each) for each in own_gaps(self._measurer, self._columns)]
        filtered: list[Offer] = []
        followed = [
            path
            for path in paths(self._schema)
            if all(link in self._columns for link in (*path.outward, *path.inward))
        ]
        for path in (each for each in followed if len(self._measurer.timeline(each).rows)):
            past = Past(self._measurer, path, self._columns)
            self.left_out.unsummed += past.unsummed
            plain = list(self._usual(past))
            usual += plain
            filtered += self._within_budget(past, plain, aggregates.MAX_CELLS / len(followed))
        usual = aggregates.varied(self._lasting(usual, usual))
        filtered = _best(self._lasting(filtered, usual), aggregates.MAX_FILTERED)
        self.left_out.weaker = max(len(usual) - aggregates.MAX_USUAL, 0)
        telling = self._telling(usual, filtered)
        offers = aggregates.varied([*_best(usual, aggregates.MAX_USUAL), *filtered, *telling])
        needed = {aggregates.fingerprint(each.values) for each in telling}
        return [o._replace(telling=aggregates.fingerprint(o.values) in needed) for o in offers]

    def _telling(self, usual: list[Offer], filtered: list[Offer]) -> list[Offer]:
        """The few that say most alone, and those that add to each other by a slope or by a step.

        What tells on one side tells on the other too, as with a home team and an away team.
        """
        offered, screen = [*usual, *filtered], self._screen
        options = [*offered, *self._every_span]
        chosen = [options[n] for n in screen.jointly_best([each.values for each in options], JOINT)]
        left = screen.apart_from([each.values for each in chosen])
        steps = [each._replace(gain=left.best_threshold(each.values)) for each in offered]
        steps = [each for each in steps if each.gain > chance(len(steps) * screen.size)]
        sides = {_on_any_side(each.history) for each in (*chosen, *_best(steps, JOINT))}
        alike = (each for each in options if _on_any_side(each.history) in sides)
        return [*_best(offered, STRONGEST), *alike]

    def _usual(self, past: Past) -> Iterator[Offer]:
        for reducer in ("since_last", "since_first", "between_last"):
            yield self._offer(replace(past.count, reducer=reducer))
        yield from self._best_spans(past, past.count, two_windows=True)
        for number in past.numbers:
            for history in past.reductions(number):
                yield from self._best_spans(past, history, two_windows=True)
        for test in past.categories:
            counts = self._best_spans(past, replace(past.count, where=(test,)))
            yield from counts
            share = replace(past.count, reducer="share", share=test)
            yield self._offer(replace(share, last=1))
            best = _highest(self._best_spans(past, share))
            # Where both split the examples alike, the count says it more plainly.
            if best.gain != _highest(counts).gain:
                yield best

    def _within_budget(self, past: Past, plain: list[Offer], cells: float) -> list[Offer]:
        """Those of some of the rows, where they say more than simpler ones of the same cells do."""
        tried, before = [], self._tries
        spent = self._measurer.work
        for offer in self._filtered(past, plain):
            tried.append(offer)
            if self._measurer.work - spent > cells:
                self.left_out.unfinished.append(rows_of(self._schema, past.path).name)
                break
        luck, known = chance(self._tries - before), [*plain, *tried]
        return [each for each in tried if each.gain > _to_beat(each.history, known) + luck]

    def _filtered(self, past: Past, plain: list[Offer]) -> Iterator[Offer]:
        """Counts of rows that pass more and more tests, and the other numbers by each category."""
        counts = [each for each in plain if each.history.reducer == "count"]
        for offer in self._by_thresholds(past, past.few_spans(past.count), plain):
            counts.append(offer)
            yield offer
        by_test = {o.history.where: o for o in sorted(counts, key=_gain) if o.history.where}
        for where in by_test:
            yield self._offer(replace(past.count, reducer="since_last", where=where))
        beam = list(by_test.values())
        for _ in range(MAX_TESTS - 1):
            best, beam = _best(beam, EXTENDED), []
            for parent in best:
                for offer in self._with_another_test(past, parent.history, [*plain, parent]):
                    beam += [offer] if offer.gain > parent.gain + chance(len(by_test)) else []
                    yield offer
        for test, number in itertools.product(past.categories, past.numbers):
            for history in past.reductions(number):
                yield self._tuned(past, replace(history, where=(test,)), plain)

    def _with_another_test(self, past: Past, count: History, known: list[Offer]) -> Iterator[Offer]:
        tested = {test.quantity for test in count.where}
        for test in (each for each in past.categories if each.quantity not in tested):
            yield self._tuned(past, replace(count, where=(*count.where, test)), known)
        yield from self._by_thresholds(past, [count], known)

    def _by_thresholds(
        self, past: Past, counts: list[History], known: list[Offer]
    ) -> Iterator[Offer]:
        """A count, over one of some spans, of just the rows beyond each number's best threshold."""
        for number, operator in itertools.product(past.numbers, (">", "=<")):
            if not np.ptp(past.sorted_values(number)):
                continue
            found = _highest(self._cut(past, each, number, operator, known) for each in counts)
            tuned = _highest(self._best_spans(past, found.history))
            if tuned.gain > found.gain:  # the threshold is tuned again for the better span
                untested = replace(tuned.history, where=tuned.history.where[:-1])
                found = _highest([tuned, self._cut(past, untested, number, operator, known)])
            yield found

    def _cut(
        self, past: Past, count: History, number: Quantity, operator: str, known: list[Offer]
    ) -> Offer:
        values = past.sorted_values(number)

        def tested(cut: int) -> History:
            test = Test(number, operator, round_between(values[cut - 1], values[cut]))
            return replace(count, where=(*count.where, test))

        cuts = np.flatnonzero(np.diff(values)) + 1
        cut, _ = best_cut(
            cuts,
            functools.cache(lambda cut: self._offer(tested(cut)).gain),
            _to_beat(tested(cuts[0]), known),
            self._screen.size / 2,
        )
        return self._offer(tested(cut))

    def _tuned(self, past: Past, history: History, plain: list[Offer]) -> Offer:
        """Every span is tried only if one of a few looks promising."""
        found = _highest(map(self._offer, past.few_spans(history)))
        if found.gain <= _to_beat(history, plain):
            return found
        return _highest(self._best_spans(past, history))

    def _best_spans(self, past: Past, history: History, two_windows: bool = False) -> list[Offer]:
        """Over all time, and the best of each other kind: a window, the last few, those in force."""
        found = [self._offer(past.whole(history))]
        for options in past.spans(history):
            offers = list(map(self._offer, options))
            self._every_span += offers if two_windows else []
            found.append(best := _highest(offers))
            if length := best.history.within:
                # A window that takes in the day at its far end is one day longer than a round one.
                longer = self._offer(replace(best.history, within=length + past.resolution))
                if past.resolution == past.count.unit and longer.gain > best.gain + chance(
                    len(offers)
                ):
                    found[-1] = longer
                others = [o for o in offers if not 1 / APART < o.history.within / length < APART]
                found += _best(others, 1) if two_windows else []
        return found

    def _offer(self, history: History) -> Offer:
        self._tries += 1
        values = self._measurer.values(history)
        return Offer(history, values, self._screen.best_threshold(values))

    def _lasting(self, offers: Sequence[Offer], rivals: Sequence[Offer]) -> list[Offer]:
        """A number that grows with the calendar, as a lifetime's sum does, misleads in the next year.

        It is kept only if it says more than chance, any window of the same rows, and the date itself.
        Numbered time may be an age, such as an engine's cycles, which a rule may well test.
        """
        cutoffs = self._measurer.cutoffs.astype(float)
        date = 0 if is_numbered(self._schema) else self._screen.best_threshold(cutoffs)

        def lasts(offer: Offer) -> bool:
            history = offer.history
            if history.within or history.last:
                return True
            if self._measurer.correlation_with_cutoff(offer.values) <= DRIFTS:
                return True
            alike = (o for o in rivals if replace(o.history, within=0) == history)
            windows = [each.gain for each in alike if each.history.within]
            return offer.gain > max([date + chance(len(offers)), *windows])

        return list(filter(lasts, offers))


def _to_beat(history: History, others: Iterable[Offer]) -> float:
    """The best gain of those with fewer tests, or a count with the same, that look at no other cell."""
    tests = set(history.where)
    cells = {None, history.value, *(test.quantity for test in tests)}

    def simpler(other: History) -> bool:
        counts_them = other.reducer == "count" != history.reducer and set(other.where) == tests
        return (
            other.value in cells and not other.share and (set(other.where) < tests or counts_them)
        )

    return max((each.gain for each in others if simpler(each.history)), default=0)


def _on_any_side(history: History) -> History:
    return replace(history, path=replace(history.path, outward=())) if history.path else history


def _gain(offer: Offer) -> float:
    return offer.gain


def _highest(offers: Iterable[Offer]) -> Offer:
    return max(offers, key=_gain)


def _best(offers: Sequence[Offer], count: int) -> list[Offer]:
    return highest(offers, list(map(_gain, offers)), count)
