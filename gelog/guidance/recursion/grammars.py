"""Grammars for words: automata give mutual recursion, and nested rules calls that feed each other."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.guidance.bodies import Body, plain_head, relabelled
from gelog.guidance.recursion.words import Words, readings
from gelog.logic.helpers import definitions_from
from gelog.logic.language import Language
from gelog.logic.modes import INPUT, OUTPUT, Mode
from gelog.logic.programs import Clause, Literal, Predicate, Program

# These bound the work. They are above what the tasks that were tried need.
MAX_STATES = 4
AUTOMATA = 600  # kept after each word
MAX_RULE_LENGTH = 4
MAX_RULES = 5
GRAMMARS = 2  # kept after each rule
MAX_PARSED_LENGTH = 14
ERROR_SIZE = 3  # a wrong word counts as this many symbols
UNSET = -1
START = -1  # a symbol below 0 is the nonterminal -1 - n, and any other is a letter

Symbols = tuple[int, ...]


class Production(NamedTuple):
    """A rule of a grammar, which becomes one clause."""

    nonterminal: int
    symbols: Symbols


def grammar_programs(problem: Problem) -> Iterator[Program]:
    """For each alphabet, its best automaton and then, unless that is exact, its best nested rules."""
    for words in readings(problem):
        productions, errors = automaton(problem, words)
        yield _program(problem.language, words, productions)
        if errors:
            yield _program(problem.language, words, nested_rules(problem, words))


def automaton(problem: Problem, words: Words) -> tuple[list[Production], int]:
    """A small deterministic automaton and its errors, by a beam over transitions as they are met."""
    dead = MAX_STATES
    tables = np.full((1, dead + 1, len(words.letters)), UNSET, np.int8)
    tables[:, dead] = dead
    tallies = np.zeros((1, dead + 1, 2), np.intp)  # the words of each label that end in each state

    def errors() -> np.ndarray:
        wrong: np.ndarray = tallies[:, :dead].min(axis=2).sum(axis=1) + tallies[:, dead, 1]
        return wrong

    def best(count: int) -> np.ndarray:
        transitions = ((tables > UNSET) & (tables < dead)).sum(axis=(1, 2))
        return np.argsort(ERROR_SIZE * errors() + 2 * transitions, kind="stable")[:count]

    for word, label in zip(words.words, words.labels):
        states = np.zeros(len(tables), np.int8)
        for letter in word:
            targets = tables[np.arange(len(tables)), states, letter]
            if (targets == UNSET).any():
                # A new transition leads to a state in use, to the next unused one, or nowhere.
                used = np.where(tables < dead, tables, 0).max(axis=(1, 2), initial=0)
                options = np.arange(dead + 1)
                new = (options <= used[:, None] + 1) | (options == dead)
                known = options == targets[:, None]
                rows, choices = np.where(targets[:, None] == UNSET, new, known).nonzero()
                tables, tallies = tables[rows], tallies[rows]
                tables[np.arange(len(rows)), states[rows], letter] = choices
                kept = best(4 * AUTOMATA)
                tables, tallies, targets = (
                    tables[kept],
                    tallies[kept],
                    choices[kept].astype(np.int8),
                )
            states = targets
        tallies[np.arange(len(tables)), states, int(label)] += 1
        kept = best(AUTOMATA)
        tables, tallies = tables[kept], tallies[kept]
        problem.charge(costs.automata_on_word(len(tables), len(word)))
    accepting = (tallies[0, :dead, 1] > tallies[0, :dead, 0]).tolist()
    return _productions(tables[0, :dead].tolist(), accepting), int(errors()[0])


def _productions(table: list[list[int]], accepting: list[bool]) -> list[Production]:
    """Those of the states from which a word can still be accepted."""
    live = {state for state, accepts in enumerate(accepting) if accepts}
    for _ in table:
        live |= {state for state, targets in enumerate(table) if live.intersection(targets)}
    found = []
    for state in sorted(live):
        if accepting[state]:
            found.append(Production(START - state, ()))
        for letter, target in enumerate(table[state]):
            if target in live:
                found.append(Production(START - state, (letter, START - target)))
    return found


def nested_rules(problem: Problem, words: Words) -> list[Production]:
    """Rules for one nonterminal, added by a beam. Each begins with a letter, so parsing ends."""
    letters = range(len(words.letters))
    chart = _Chart(words)
    rules: list[Symbols] = [()]
    for length in range(MAX_RULE_LENGTH):
        for first, rest in itertools.product(
            letters, itertools.product([*letters, START], repeat=length)
        ):
            if length < 2 or 0 < rest.count(START) <= 2:
                rules.append((first, *rest))
    scores: dict[frozenset[Symbols], int] = {}
    beam = [frozenset([each]) for each in rules if len(each) < 2]
    for _ in range(MAX_RULES - 1):
        before = min(scores.values(), default=None)
        for grammar in (old | {rule} for old in beam for rule in rules):
            if grammar not in scores:
                problem.charge(costs.parsing(sum(map(len, grammar)), chart.longest))
                size = sum(len(rule) + 1 for rule in grammar)
                scores[grammar] = ERROR_SIZE * chart.errors(sorted(grammar)) + size
        beam = sorted(scores, key=scores.__getitem__)[:GRAMMARS]
        if scores[beam[0]] == before or not chart.errors(sorted(beam[0])):
            break
    return [Production(START, rule) for rule in sorted(beam[0], key=lambda r: (START in r, r))]


class _Chart:
    """Parses all the short words at once. They lie end to end, and a set of places is one integer."""

    def __init__(self, words: Words) -> None:
        lengths = [len(word) for word in words.words]
        self.longest = min(max(MAX_PARSED_LENGTH, lengths[len(lengths) // 3]), lengths[-1])
        self.letters = [0] * len(words.letters)  # where each stands
        self.starts = [[0, 0] for _ in range(self.longest + 1)]  # by length, and by label
        place = 0
        for word, label in zip(words.words, words.labels):
            if len(word) <= self.longest:
                self.starts[len(word)][label] |= 1 << place
                for offset, letter in enumerate(word):
                    self.letters[letter] |= 1 << (place + offset)
                place += len(word) + 1

    def errors(self, rules: Sequence[Symbols]) -> int:
        # spans[symbols][n] has the places where those symbols spell the next n letters.
        endings = sorted({rule[n:] for rule in rules for n in range(1, len(rule))}, key=len)
        spans: dict[Symbols, list[int]] = {each: [] for each in endings}
        spans[()] = [-1] + [0] * self.longest
        derived: list[int] = []

        def places(symbols: Symbols, length: int) -> int:
            if not symbols:
                return spans[()][length]
            rest, found = spans[symbols[1:]], 0
            if symbols[0] != START:
                return self.letters[symbols[0]] & rest[length - 1] >> 1 if length else 0
            for taken, own in enumerate(derived):
                if own:
                    found |= own & rest[length - taken] >> taken
            return found

        wrong = 0
        for length, (negatives, positives) in enumerate(self.starts):
            found = 0
            for rule in rules:
                found |= places(rule, length)
            derived.append(found)
            for ending in endings:
                spans[ending].append(places(ending, length))
            wrong += (positives & ~found).bit_count() + (negatives & found).bit_count()
        return wrong


def _program(language: Language, words: Words, productions: list[Production]) -> Program:
    """Each nonterminal is a helper. It returns the rest of its input, if anything may follow it."""
    nested = any(symbol < 0 for each in productions for symbol in each.symbols[:-1])
    marks = INPUT + OUTPUT if nested else language.head.marks
    helpers = {
        each.nonterminal: Predicate(f"rule{each.nonterminal}", len(marks)) for each in productions
    }
    if START not in helpers:
        return Program()
    clauses = [_clause(words, each, helpers) for each in productions]
    head = plain_head(language)
    body: Body = (Literal(helpers[START], tuple(range(len(marks)))),)
    if len(marks) > len(head.args):
        body += tuple(each.substitute({0: 1}) for each in words.end)
    types = (language.head.types[0],) * len(marks)
    modes = {each: Mode(each, marks, types) for each in helpers.values()}
    return definitions_from([Clause(head, body), *clauses], language.target, modes)


def _clause(words: Words, production: Production, helpers: dict[int, Predicate]) -> Clause:
    """Variable n is what is left of the input after n symbols."""
    own, last = helpers[production.nonterminal], len(production.symbols)
    body: list[Literal] = []

    def add(part: Body, place: int) -> None:
        unused = max([last + 1, *(v for each in body for v in each.variables)]) + 1
        body.extend(
            each.substitute({0: place, 1: place + 1})
            for each in relabelled(part, 2, itertools.count(unused))
        )

    for place, symbol in enumerate(production.symbols):
        if symbol < 0:
            body.append(Literal(helpers[symbol], (place, place + 1)[: own.arity]))
        else:
            add(words.letters[symbol], place)
    if own.arity == 1 and not (production.symbols and production.symbols[-1] < 0):
        add(words.end, last)
    return Clause(Literal(own, (0, last)[: own.arity]), tuple(body))
