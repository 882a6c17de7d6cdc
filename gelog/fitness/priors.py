"""How likely a function is to be meant, before any output has been compared: its price in bits."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gelog.coverage.oracle import Oracle
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, OUTPUT, Mode
from gelog.logic.programs import Literal, Predicate, Program
from gelog.logic.sequences import ATOM, LIST, STRING, atoms_in, is_number, items_of
from gelog.logic.terms import Constant

# All were set by hand on the first halves of the string and list suites.
CALL_BITS = 4.0
CHOICE_BITS = 8.0  # a test is easily found by chance among a few examples
FOLD_BITS = 6.0  # for the recursion over a list, in place of the literals that it takes
FOLD_LITERALS = 7
FOLD_SHARE = 0.6  # of the price of its recursive clauses, the most that this saves
NUMBER_BITS = 1.5  # for the smallest; each doubling of the rank adds one
# Where the examples hold no numbers, a number must be a count, and a large count is seldom meant.
COUNTING_SLOPE, SMALL_COUNTS = 1.7, 4
COUNTING_BITS = 4.0  # more for a call that counts the characters of a text, and not its parts
CHARACTER_BITS = 2.0  # low, since a stretch that all examples share is seldom chance
SMALL_NUMBERS = 12


class Prior(NamedTuple):
    """A constant: the fact of a predicate with one argument, or what may fill a mode's `#`."""

    mode: Mode
    place: int
    text: Constant
    price: float = 0.0
    level: int = 1  # a coarser price, which orders the enumeration


def kind_at(mode: Mode, place: int) -> str:
    """A `#` place has a type of its own, so that only the mode's constants fill it."""
    return f"{CONSTANT}{place}{mode}" if mode.marks[place] == CONSTANT else mode.types[place]


class Priors:
    """Small numbers are likelier than large ones, and what the examples hold than what they lack."""

    def __init__(
        self, oracle: Oracle, language: Language, examples: Sequence[Sequence[Constant]]
    ) -> None:
        self._atoms = [{each for text in row for each in atoms_in(text)} for row in examples]
        self._quoted = [
            "\n".join(each[1:-1] for each in atoms if each[0] in (STRING, ATOM))
            for atoms in self._atoms
        ]
        self.numeric = any(map(is_number, itertools.chain(*self._atoms)))
        by_kind: dict[str, list[Prior]] = {}
        for each in dict.fromkeys(_constants(oracle, language)):
            by_kind.setdefault(kind_at(each.mode, each.place), []).append(each)
        self.constants = [each for own in by_kind.values() for each in self._priced(own)]
        counts = {kind for kind, own in by_kind.items() if all(is_number(c.text) for c in own)}
        texts = set(language.head.types) - counts
        self.counting = {
            mode.predicate
            for mode in (() if self.numeric else language.background)
            if (given := {kind_at(mode, n) for n, mark in enumerate(mode.marks) if mark != OUTPUT})
            if given & counts and given & texts
        }
        self._facts: dict[Predicate, float] = {}
        self._written: dict[tuple[Predicate, Constant], float] = {}
        for mode, place, text, price, _ in self.constants:
            if mode.marks[place] == CONSTANT:
                self._written[mode.predicate, text] = price
            else:
                self._facts[mode.predicate] = price

    def price(self, program: Program) -> float:
        clauses = program.all_clauses
        price = sum(self._of(literal) for clause in clauses for literal in clause.body)
        recursive = {clause.head.predicate for clause in clauses if clause.recursive}
        defined = {clause.head.predicate for clause in clauses}
        price += CHOICE_BITS * (len(clauses) - len(defined) - len(recursive))
        # A recursive clause never pays for itself, or an idle one would make any program cheaper.
        steps = sum(
            self._of(each) for clause in clauses if clause.recursive for each in clause.body
        )
        saved = len(recursive) * (CALL_BITS * FOLD_LITERALS - FOLD_BITS)
        return price - min(saved, FOLD_SHARE * steps)

    def call_price(self, predicate: Predicate) -> float:
        return CALL_BITS + COUNTING_BITS if predicate in self.counting else CALL_BITS

    def _of(self, literal: Literal) -> float:
        predicate = literal.predicate
        written = [
            self._written.get((predicate, a), written_bits(a))
            for a in literal.args
            if isinstance(a, str)
        ]
        return self._facts.get(predicate, self.call_price(predicate)) + sum(written)

    def _priced(self, constants: list[Prior]) -> Iterator[Prior]:
        numbers = [each for each in constants if is_number(each.text)]
        numbers.sort(key=lambda each: (len(each.text), each.text))
        for rank, each in enumerate(numbers):
            price = NUMBER_BITS + math.log2(1 + rank)
            if not self.numeric:
                counting = NUMBER_BITS + COUNTING_SLOPE * math.log2(1 + rank)
                yield each._replace(price=counting, level=1 if rank < SMALL_COUNTS else 2)
            elif rank < SMALL_NUMBERS or self._share(each.text) == 1:
                yield each._replace(price=price)
            else:
                yield each._replace(price=price, level=2)
        others = [each for each in constants if not is_number(each.text)]
        shares = [self._share(each.text) for each in others]
        # Some types never stand in examples, as the names for classes of letters do not.
        of_data = any(shares) or all(len(_inside(each.text)) <= 1 for each in others)
        for each, share in zip(others, shares):
            if not of_data or not _inside(each.text):
                yield each._replace(price=1 + math.log2(len(others)))
            elif share == 1:
                yield each._replace(price=1 + math.log2(shares.count(1)) / 2)
            else:
                yield each._replace(price=4 + math.log2(len(others)), level=3 if share else 4)

    def _share(self, text: Constant) -> float:
        """Of the examples, those that hold the constant, if only as a part of a string."""
        inside = "".join(_inside(text)) if text[0] != LIST else ""
        holding = [
            text in atoms or (bool(inside) and inside in quoted)
            for atoms, quoted in zip(self._atoms, self._quoted)
        ]
        return sum(holding) / len(holding)


def written_bits(text: Constant) -> float:
    """The price of a constant that no mode lists."""
    return CHARACTER_BITS * max(len(_inside(text)), 1)


def output_bits(inputs: Sequence[str], outputs: Sequence[Constant]) -> float:
    """The bits that it takes, on average, to write an output down or to point at it in its input."""
    atoms = [set(atoms_in(each)) for each in inputs]
    if all(output in own for output, own in zip(outputs, atoms)):
        return 1 + sum(math.log2(len(own)) for own in atoms) / len(atoms)
    spelled = [
        atoms_in(text) if text[0] == LIST else _inside(text) or list(text) for text in outputs
    ]
    symbols = {each for own in spelled for each in own}
    return (1 + sum(map(len, spelled)) / len(spelled)) * math.log2(max(len(symbols), 10))


def _inside(text: Constant) -> tuple[str, ...]:
    sequence = items_of(text)
    return sequence.items if sequence else ()


def _constants(oracle: Oracle, language: Language) -> Iterator[Prior]:
    for mode in (each for each in language.background if not each.negated):
        if mode.marks == OUTPUT and mode.predicate in language.standalone:
            facts = oracle.facts(mode.predicate)
            if facts is not None and len(facts):
                yield Prior(mode, 0, oracle.symbols.show(facts[0])[0])
        for texts in language.constants.get(mode, ()):
            for place, text in zip(mode.positions(CONSTANT), texts):
                yield Prior(mode, place, text)
