"""Expressions that give the wanted answers on many rows: from the bank, or around its entries."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Floats, Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness import function_costs as costs
from gelog.guidance.values.expressions import TRUTH, Call, Expression, Primitive
from gelog.guidance.values.inverses import RESULT, Inverse
from gelog.guidance.values.sites import Site

MAYBE = 1 / 32  # the credit for a row on which a recursive call might make the value right
LIKELY = 0.5  # and for one on which there is some sign of it
MENDED = 0.15  # the weight of a row that is right already
PRICE_WEIGHT = 0.1  # low, since a case that is right on a few small rows may be on all


class Match(NamedTuple):
    expression: Expression | None  # None is `true`
    price: float
    credit: Floats  # for each row: 1 if the value is right, 0 if it is not, and between if unsure
    defined: Flags
    invokes: bool = False
    demand: bytes = b""  # an unsure recursive call in it, and what that must return


class Matcher:
    """Looks answers up in the bank, after undoing the last calls that could have made them."""

    def __init__(self, site: Site) -> None:
        self.site, self.bank, self.calls = site, site.bank, site.calls
        self.inverses, self.of_kind = site.space.inverses, functools.cache(site.bank.of_kind)
        self.count = site.effort.count(4)
        # Where there are pieces, their path finds the deeper terms.
        self._joins = site.pieces is not None and not site.recursive_calls
        self.depth = 1 if self._joins else 2 + int(site.effort.breadth**0.5)
        self._found: dict[tuple[str, bytes, int, bool], list[Match]] = {}
        self.worth = site.weights * site.positive * np.where(site.open, 1, MENDED)

    def matches(self) -> list[Match]:
        site, bank = self.site, self.bank
        if site.function.kind == TRUTH:  # its tests are all guards, but for one recursive call
            everywhere = np.ones(bank.rows, bool)
            entries = self.of_kind(TRUTH)
            found = self._entries(entries[bank.invokes[entries]], site.wanted)
            return [Match(None, 0.0, everywhere * 1.0, everywhere), *self.best(found, 2)]
        found = self._matches(site.function.kind, site.wanted, self.depth, beside=True)
        return self.best([*found, *(self._joined() if self._joins else ())], 3)

    def best(self, matches: list[Match], times: int = 1) -> list[Match]:
        """Of those with recursion and of the others, so that neither crowds the other out."""
        self.calls.work += costs.handling(len(matches) // 2)
        # Of those that are right on the same rows, and leave the same to a recursive call, the
        # cheapest is enough.
        distinct: dict[Expression | bytes | None, Match] = {}
        for each in sorted((e for e in matches if e.credit @ self.worth > 0), key=self._loss):
            alike = each.demand + each.credit.tobytes() + each.defined.tobytes()
            distinct.setdefault(
                each.expression if each.invokes and not each.demand else alike, each
            )
        ranked = list(distinct.values())
        plain, recursive = ([e for e in ranked if e.invokes == own] for own in (False, True))
        return sorted(plain[: self.count] + recursive[: times * self.count], key=self._loss)

    def remainders(self, inverse: Inverse, wanted: Ids) -> list[tuple[Ids, list[int]]]:
        """What one argument of a last call must be, each with entries for its other arguments."""
        maker = inverse.primitive
        if self.inverses.constructs(maker):
            goals = self._taken_apart(maker, wanted)
            others = [self.bank.find(k, goal[None])[0] for k, goal in zip(maker.input_kinds, goals)]
            entries = [e for n, e in enumerate(others) if n != inverse.place and e is not None]
            return [(goals[inverse.place], entries)] if len(entries) == len(goals) - 1 else []
        if len(maker.inputs) != 2 or not len(sides := self._sides(inverse)):
            return []
        return list(zip(self._undone(inverse, wanted, sides), sides[:, None].tolist()))

    def _sides(self, inverse: Inverse) -> Ids:
        """The entries to try as the other argument of a call that is undone."""
        entries = self.of_kind(inverse.primitive.input_kinds[1 - inverse.place])
        if inverse.by is None and (pieces := self.site.pieces) and self.site.recursive_calls:
            last = len(self.site.rows) - 1
            entries = entries[
                pieces.occurs(last, self.bank.values[entries, last]) | self.bank.invokes[entries]
            ]
            return entries[: 15 * self.count]
        return entries[np.argsort(self.bank.levels[entries], kind="stable")[: 5 * self.count]]

    def _undone(self, inverse: Inverse, wanted: Ids, sides: Ids) -> Ids:
        """What the argument must be, for each of the sides."""
        others = self.bank.values[sides]
        wanted = np.broadcast_to(wanted, others.shape)
        goals = inverse.undo(self.calls, wanted, [others, others])
        args = [others, goals] if inverse.place else [goals, others]
        return np.where(self.calls.apply(inverse.primitive, args) == wanted, goals, MISSING)

    def _taken_apart(self, constructor: Primitive, wanted: Ids) -> list[Ids]:
        """What each argument must be."""
        inverses = self.inverses.of[constructor].values()
        goals = [each.undo(self.calls, wanted, []) for each in inverses]
        made = self.calls.apply(constructor, goals) == wanted
        return [each * made for each in goals]

    def _loss(self, match: Match) -> float:
        return PRICE_WEIGHT * match.price - float(match.credit @ self.worth)

    def _matches(self, kind: str, wanted: Ids, depth: int, beside: bool) -> list[Match]:
        """It undoes constructors to a `depth`, and calls with another argument if `beside`."""
        key = kind, wanted.tobytes(), depth, beside
        if key not in self._found:
            found = self._entries(self.of_kind(kind), wanted)
            calls = [each for each in found if each.demand]  # for a constructor around them
            for primitive in self.inverses.making(kind):
                if self.inverses.constructs(primitive):
                    found += self._constructed(primitive, wanted, depth) if depth else []
                elif beside:
                    own = self.inverses.of[primitive].values()
                    found += [
                        m for e in own if e.sources != (RESULT,) for m in self._beside(e, wanted)
                    ]
            self._found[key] = self.best(found, 3) + calls[:2]
        return self._found[key]

    def _credit(self, entries: Ids, wanted: Ids) -> Floats:
        """A recursive call may give anything where it is unsure, but a call on its answer may not."""
        values, unsure = self.bank.values[entries], self.bank.unsure[entries]
        self.calls.work += costs.comparing(values.size * (wanted.size // wanted.shape[-1]))
        hit = (values == wanted) * np.where(unsure, np.float32(LIKELY), np.float32(1))
        nearest = self.bank.is_leaf(entries) & (
            self.bank.levels[entries] < self.site.effort.breadth
        )
        open_ended = unsure & (values != MISSING) & nearest[:, None]
        credit: Floats = np.maximum(hit, open_ended * np.float32(MAYBE))
        credit *= wanted != MISSING
        return credit

    def _entries(self, entries: Ids, wanted: Ids) -> list[Match]:
        bank, credit = self.bank, self._credit(entries, wanted)
        gains = credit @ self.worth
        order = np.argsort(PRICE_WEIGHT * bank.prices[entries] - gains, kind="stable")
        order = order[gains[order] > 0]
        invokes = bank.invokes[entries[order]]
        chosen = [*order[~invokes][: self.count], *order[invokes][: 2 * self.count]]
        return [self._match(entries[n], credit[n], wanted) for n in chosen]

    def _match(self, entry: int, credit: Floats, wanted: Ids) -> Match:
        bank, invokes = self.bank, bool(self.bank.invokes[entry])
        self.calls.work += costs.handling(1)
        is_unsure_call = (
            bank.is_leaf(np.array(entry)) and bank.unsure[entry, wanted != MISSING].any()
        )
        demand = np.append(wanted, entry).tobytes() if is_unsure_call else b""
        price, defined = float(bank.prices[entry]), bank.values[entry] != MISSING
        return Match(bank.expression(entry), price, credit.astype(float), defined, invokes, demand)

    def _constructed(self, constructor: Primitive, wanted: Ids, depth: int) -> list[Match]:
        """Matches each argument by itself."""
        goals, everywhere = self._taken_apart(constructor, wanted), np.ones(len(wanted), bool)
        if not (goals[0] != MISSING) @ self.worth:
            return []
        price = self.bank.vocabulary.priors.call_price(constructor.mode.predicate)
        made = [Match(Call(constructor), price, everywhere * 1.0, everywhere)]
        for place, (kind, goal) in enumerate(zip(constructor.input_kinds, goals)):
            # What a recursive step adds to the answer may be computed, and the rest is a term.
            is_item = depth == self.depth and kind != constructor.kind and not self._joins
            args = self._matches(kind, goal, depth - 1, is_item)
            if self.inverses.of[constructor][place].by == constructor:  # twice, it does nothing
                args = [e for e in args if getattr(e.expression, "primitive", None) != constructor]
            made = [_extended(call, arg, place) for call in made for arg in args]
            # A recursive call has little credit until a later argument bears it out.
            waiting = [each for each in made if each.demand and place + 1 < len(goals)]
            made = self.best(made, 2) + sorted(waiting, key=lambda each: each.price)[:2]
            self.calls.work += costs.handling(len(made) * len(args))
        return made

    def _beside(self, inverse: Inverse, wanted: Ids) -> Iterator[Match]:
        """Calls with an entry as one argument, and a match of what is left as the other."""
        bank, primitive = self.bank, inverse.primitive
        sides, kind = self._sides(inverse), primitive.input_kinds[inverse.place]
        if not len(sides):
            return
        goals = self._undone(inverse, wanted, sides)
        usable = (goals != MISSING) @ self.worth > 0
        sides, goals = sides[usable], goals[usable]
        exact = [each for each in bank.find(kind, goals) if each is not None]
        entries = np.concatenate([self.of_kind(kind)[: 40 * self.count], exact]).astype(np.intp)
        if not len(sides) or not len(entries):
            return
        credit = self._credit(entries, goals[:, None]) * ~bank.unsure[sides, None]
        if inverse.by is None:  # a piece of the answer that is in its place is evidence too
            credit = np.maximum(credit, LIKELY * (credit > 0) * (goals != wanted)[:, None])
        prices = bank.prices[sides, None] + bank.prices[entries]
        losses = (PRICE_WEIGHT * prices - credit @ self.worth).ravel()
        price = bank.vocabulary.priors.call_price(primitive.mode.predicate)
        for number in np.argsort(losses, kind="stable")[: self.count].tolist():
            side, entry = divmod(number, len(entries))
            own = credit[side, entry].astype(float)
            args = [
                self._match(entries[entry], own, goals[side]),
                self._match(sides[side], own, 0 * wanted),
            ]
            call = Match(Call(primitive), price, own, args[0].defined)
            for place, arg in enumerate(args[::-1] if inverse.place else args):
                call = _extended(call, arg, place)
            yield call._replace(credit=own)

    def _joined(self) -> Iterator[Match]:
        """Pieces that make all the rows, or else the open ones, all but one, or those of one look."""
        site, pieces = self.site, self.site.pieces
        rows = site.positive.nonzero()[0].tolist()
        spared = site.random.choice(rows) if len(rows) > 3 else None
        mending = [n for n in rows if site.open[n]]
        alike = pieces.most_alike(mending) if pieces else []
        choices = rows, mending, [n for n in rows if n != spared], alike
        for own in dict.fromkeys(map(tuple, choices)):
            if pieces and len(own) > 1 and (found := pieces.best(list(own))):
                values = site.value(found[0])
                yield Match(*found, (values == site.wanted) * 1.0, values != MISSING)
                return


def _extended(call: Match, arg: Match, place: int) -> Match:
    """An argument that is right makes it likely that an unsure one is too."""
    assert isinstance(call.expression, Call) and arg.expression
    credit = np.minimum(call.credit, arg.credit)
    if place:
        likely = (credit > 0) & (np.maximum(call.credit, arg.credit) >= LIKELY)
        credit = np.maximum(credit, LIKELY * likely)
    return Match(
        Call(call.expression.primitive, (*call.expression.args, arg.expression)),
        call.price + arg.price,
        credit,
        call.defined & arg.defined,
        call.invokes or arg.invokes,
        call.demand + arg.demand,
    )
