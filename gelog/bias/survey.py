"""Tries each declared mode on a sample, to turn a bias into the language that can be searched."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from gelog.bias.sorts import sorted_modes
from gelog.coverage.arrays import Ids, spread
from gelog.coverage.oracle import COMPARISONS, Oracle, Runaway, Solutions
from gelog.coverage.symbols import MISSING
from gelog.errors import GelogError, suggestion
from gelog.finding import Finding as Finding
from gelog.finding import Kind
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode, compatible
from gelog.logic.programs import Predicate
from gelog.logic.terms import Constant
from gelog.task.examples import Examples
from gelog.task.task import Bias

SAMPLE = 128
COLUMNS_PER_TYPE = 6
ASSIGNMENTS = 6
MAX_CONSTANTS = 256
FEW_ANSWERS = 32


class Probe(NamedTuple):
    """One mode's calls on the sample."""

    rows: Ids  # the example behind each call
    args: list[Ids | None]
    found: Solutions

    @property
    def troubled(self) -> bool:
        return self.found.doubt is not None and bool(self.found.doubt.all())


class Survey:
    """Follows the modes outward from the examples, with a few columns of values for each type."""

    def __init__(self, oracle: Oracle, bias: Bias, head: Mode, examples: Examples) -> None:
        self.oracle, self.bias, self.head, self.examples = oracle, bias, head, examples
        self.findings: list[Finding] = []
        sample = examples[examples.sample(SAMPLE, 0)]
        self.rows = len(sample)
        self.columns = [
            (kind, oracle.symbols.intern(column.tolist()))
            for kind, mark, column in zip(head.types, head.marks, sample.args.T)
            if mark != CONSTANT
        ]
        self.constants = {head: _head_constants(head, examples)}
        self.comparisons: dict[Mode, str] = {}
        self.branching = 1.0
        self.closed: set[Mode] = set()
        self.standalone: set[Predicate] = set()
        self.usable: dict[Mode, list[Mode]] = {}

    def language(self) -> Language:
        declared = self.bias.body_of(self.head.predicate)
        waiting = [m for m in declared if m.predicate != self.head.predicate and self._defined(m)]
        while done := [mode for mode in waiting if self._try(mode)]:
            waiting = [mode for mode in waiting if mode not in done]
        for mode in waiting:
            lacking = [mode.types[i] for i in mode.positions(INPUT) if not self._of(mode.types[i])]
            known = {kind for kind, _ in self.columns}
            hint = suggestion(lacking[0], known) if lacking else ""
            cause = f"nothing produces its input type {lacking[0]}" if lacking else "has no inputs"
            self._note(mode, Kind.NEVER_USED, f"is never used: {cause}.{hint}")
        body = [
            each
            for mode in declared
            for each in (
                [mode] if mode.predicate == self.head.predicate else self.usable.get(mode, [])
            )
        ]
        facts = {m.predicate for m in self.usable if self.oracle.kind(m.predicate) == "facts"}
        prolog, limit = self.oracle.prolog, self.oracle.limit
        typed = sorted_modes(self.oracle, [self.head, *body], self.examples)
        return Language(
            typed[self.head],
            tuple(dict.fromkeys(map(typed.__getitem__, body))),
            self.bias.limits,
            {typed.get(mode, mode): each for mode, each in self.constants.items()},
            self.comparisons,
            frozenset(self.closed),
            frozenset(facts),
            frozenset(self.standalone),
            self.branching,
            (lambda clause: prolog.vetoes(clause, limit)) if self.bias.constrained else None,
        )

    def values(self, kind: str) -> list[Constant]:
        """The values of a type that the sample has met, in order of appearance."""
        texts = (text for column in self._of(kind) for text in self.oracle.symbols.show(column))
        return [text for text in dict.fromkeys(texts) if text]

    def _of(self, kind: str) -> list[Ids]:
        return [column for own, column in self.columns if compatible(own, kind)]

    def _note(
        self, mode: Mode, kind: Kind, text: str, serious: bool = True, fatal: bool = False
    ) -> None:
        place = self.bias.places.get(mode.predicate)
        finding = Finding(
            f"{place + ': ' if place else ''}{mode.predicate} {text}",
            serious,
            fatal,
            kind,
            mode.predicate,
        )
        self.findings += [finding] * (finding not in self.findings)

    def _defined(self, mode: Mode) -> bool:
        definition = self.oracle.prolog.definition(mode.predicate)
        if definition.kind != "undefined" and not definition.missing:
            return True
        name = definition.missing[0] if definition.missing else str(mode.predicate)
        hint = suggestion(name, set(self.oracle.prolog.user_predicates()) - {str(mode.predicate)})
        text = f"calls {name}, which is not defined" if definition.missing else "is not defined"
        if self.bias.lenient:
            self._note(
                mode,
                Kind.UNDEFINED,
                f"{text}{'' if definition.missing else ', so it is left out'}.{hint}",
            )
            return bool(definition.missing)
        self._note(
            mode,
            Kind.UNDEFINED,
            f"{text}.{hint or ' Define it in the kb, or remove the mode.'}",
            fatal=True,
        )
        return False

    def _try(self, declared: Mode) -> bool:
        """Settle how a mode can be used. False if its inputs have no values yet."""
        kind, clauses, _ = self.oracle.prolog.definition(declared.predicate)
        needs_input = INPUT in declared.marks and declared.predicate not in self.bias.undirected
        if kind == "facts" and clauses <= (1 if needs_input else FEW_ANSWERS):
            self.standalone.add(declared.predicate)
        if kind == "facts" and self.bias.free_facts:
            variants = [replace(declared, marks=OUTPUT * len(declared.marks))]
        elif declared.predicate in self.bias.undirected:
            every = itertools.product(INPUT + OUTPUT, repeat=min(len(declared.marks), 4))
            ways = ["".join(marks).ljust(len(declared.marks), INPUT) for marks in every]
            variants = [
                replace(declared, marks=m) for m in sorted(ways, key=lambda m: m.count(INPUT))
            ]
        else:
            variants = [declared]
        if not all(self._of(declared.types[i]) for i in variants[-1].positions(INPUT)):
            return False
        if kind == "facts" and INPUT not in variants[0].marks and declared.marks:
            known = any(self._of(each) for each in declared.types)
            if not known and declared.predicate not in self.standalone:
                return False
        usable = self.usable[declared] = []
        answered = False
        for mode in variants:
            inputs = set(mode.positions(INPUT))
            if not any(set(other.positions(INPUT)) < inputs for other in usable):
                outcome = self._examine(mode, kind)
                # Without directions, a way of calling that only fails says little.
                if outcome or (outcome is not None and mode is variants[-1]):
                    usable.append(mode)
                answered |= bool(outcome)
        self.oracle.declare(usable)
        if usable and (len(variants) > 1 or declared in self.closed):
            self.oracle.errors.pop(
                declared.predicate, None
            )  # from ways of calling that are not used
        if not usable:
            trouble = self.oracle.errors.get(declared.predicate, "has no constants to use")
            self._note(declared, Kind.LEFT_OUT, f"is left out: it {trouble}.")
        elif not answered:
            empty = kind == "facts" and not clauses
            where = "it has no clauses" if empty else "it failed on every call from a sample"
            self._note(declared, Kind.ALWAYS_FAILS, f"always fails: {where}.", serious=empty)
        return True

    def _examine(self, mode: Mode, kind: str) -> bool | None:
        """Whether the mode had answers on the sample, or None if it cannot be used."""
        try:
            if self._is_comparison(mode):
                return True
            probe = self._probe(mode)
            if CONSTANT in mode.marks and kind != "facts" and not probe.found.counts.any():
                return self._try_known_constants(mode, probe)
        except Runaway:
            return None
        if probe.troubled:
            return None
        if kind == "impure":
            self._check_repeatable(mode, probe)
        if INPUT not in mode.marks and kind != "facts":
            if probe.found.counts.max(initial=0) > FEW_ANSWERS * 8:
                return None
            self.standalone.add(mode.predicate)
        self._collect(mode, probe)
        facts = self.oracle.facts(mode.predicate)
        if CONSTANT in mode.marks and not self.constants[mode] and facts is not None:
            rows = facts[:MAX_CONSTANTS, mode.positions(CONSTANT)]
            counts = Counter(tuple(self.oracle.symbols.show(row)) for row in rows)
            self.constants[mode] = [each for each, count in counts.items() if count > 1]
        sparse = kind == "facts" and self.oracle.prolog.definition(mode.predicate).clauses > 0
        return bool(probe.found.counts.any()) or sparse

    def _assignments(self, mode: Mode) -> Iterator[dict[int, Ids]]:
        inputs = mode.positions(INPUT)
        if not inputs and self.oracle.kind(mode.predicate) == "facts":
            inputs = tuple(i for i in mode.positions(OUTPUT) if self._of(mode.types[i]))[:1]
        choices = itertools.product(*(self._of(mode.types[i]) for i in inputs))
        ranked = sorted(itertools.islice(choices, 64), key=lambda c: -len(set(map(id, c))))
        return (dict(zip(inputs, choice)) for choice in ranked[:ASSIGNMENTS])

    def _probe(self, mode: Mode) -> Probe:
        assignments = list(self._assignments(mode))
        stacked = {i: np.concatenate([each[i] for each in assignments]) for i in assignments[0]}
        rows = np.tile(np.arange(self.rows), len(assignments))
        valid = np.all([rows >= 0, *(column != MISSING for column in stacked.values())], axis=0)
        args = [stacked[i][valid] if i in stacked else None for i in range(len(mode.marks))]
        return Probe(rows[valid], args, self.oracle.call(mode.predicate, args, int(valid.sum())))

    def _collect(self, mode: Mode, probe: Probe) -> None:
        """Keep the constants that recur, and a column of values for each output."""
        counts, starts, values, _ = probe.found
        free = [i for i, arg in enumerate(probe.args) if arg is None]
        if CONSTANT in mode.marks:
            calls, answers = spread(starts, np.minimum(counts, min(mode.recall, MAX_CONSTANTS)))
            show = self.oracle.symbols.show
            texts = zip(*(show(values[answers, free.index(i)]) for i in mode.positions(CONSTANT)))
            seen = Counter(
                each for each, _ in dict.fromkeys(zip(texts, probe.rows[calls].tolist()))
            )
            self.constants[mode] = [each for each, n in seen.most_common(MAX_CONSTANTS) if n > 1]
        calls = np.flatnonzero(counts)[::-1]
        given = [kind for kind, arg in zip(mode.types, probe.args) if arg is not None]
        if len(calls) and any(compatible(a, b) for a in given for b in self.head.types):
            self.branching = max(self.branching, float(counts[calls].mean()))
        picked = starts[calls] + probe.rows[calls] % counts[calls]
        for position, index in enumerate(free):
            kind = mode.types[index]
            room = sum(own == kind for own, _ in self.columns) < COLUMNS_PER_TYPE
            if mode.marks[index] == OUTPUT and not mode.negated and room:
                column = np.full(self.rows, MISSING)
                column[probe.rows[calls]] = values[picked, position]
                if len(calls) or not self._of(kind):
                    self.columns.append((kind, column))

    def _is_comparison(self, mode: Mode) -> bool:
        """Whether the mode acts as a threshold does, whatever its predicate is called."""
        if sorted(mode.marks) != sorted(INPUT + CONSTANT) or mode.negated:
            return False
        place, symbols = mode.marks.index(INPUT), self.oracle.symbols
        texts = self.values(mode.types[place])
        numbers = symbols.numbers(symbols.intern(texts)).tolist()
        ordered = sorted((n, text) for n, text in zip(numbers, texts) if not math.isnan(n))
        picks = symbols.intern([text for _, text in ordered[:: len(ordered) // 5 + 1]])
        if mode.predicate.name in COMPARISONS and place == 0:
            self.comparisons[mode] = mode.predicate.name
        elif len(picks) > 1 and self.oracle.kind(mode.predicate) != "facts":
            value, threshold = np.repeat(picks, len(picks)), np.tile(picks, len(picks))
            args = [value, threshold][:: 1 - 2 * place]
            holds = self.oracle.call(mode.predicate, args, len(value)).counts > 0
            for name, compare in COMPARISONS.items():
                if (compare(symbols.numbers(value), symbols.numbers(threshold)) == holds).all():
                    self.comparisons[mode] = name
        if mode in self.comparisons:
            self.constants[mode] = [(text,) for _, text in ordered]
        return mode in self.comparisons

    def _try_known_constants(self, mode: Mode, probe: Probe) -> bool | None:
        """A predicate that needs its constants bound gets them from the values of their types."""
        fallback = [text for i in mode.positions(INPUT) for text in self.values(mode.types[i])]
        places = mode.positions(CONSTANT)
        pools = [(self.values(mode.types[i]) or fallback)[:FEW_ANSWERS] for i in places]
        useful, rows = [], len(probe.rows)
        for constants in itertools.islice(itertools.product(*pools), MAX_CONSTANTS):
            given = {
                i: self.oracle.symbols.constant(text, rows) for i, text in zip(places, constants)
            }
            args = [given.get(i, arg) for i, arg in enumerate(probe.args)]
            if np.count_nonzero(self.oracle.call(mode.predicate, args, rows).counts) > 1:
                useful.append(constants)
        self.constants[mode] = useful
        if useful:
            self.closed.add(mode)
        return True if useful else None if probe.troubled else False

    def _check_repeatable(self, mode: Mode, probe: Probe) -> None:
        bound = [i for i, arg in enumerate(probe.args) if arg is not None]
        keys = [arg[:FEW_ANSWERS] for arg in probe.args if arg is not None]
        rows = min(len(probe.rows), FEW_ANSWERS) if keys else 1
        first, second = (self.oracle.ask(mode.predicate, bound, keys, rows) for _ in range(2))
        then = probe.found.counts[:rows].tolist()
        changed = any(0 <= now != before for now, before in zip(first.counts, then))
        certain = probe.found.doubt is None or not probe.found.doubt.any()
        if (first != second and -2 not in first.counts) or (changed and certain):
            raise unrepeatable(str(mode.predicate))


def unrepeatable(names: str) -> GelogError:
    return GelogError(
        f"{names} gives different answers to the same call, so no score would hold. "
        "Compute its answers once, and put them in the kb as facts."
    )


def _head_constants(head: Mode, examples: Examples) -> list[tuple[Constant, ...]]:
    """The head's constants among the positives, commonest first. No example is a rule."""
    places = head.positions(CONSTANT)
    if not places:
        return [()]
    rows = examples.args[examples.labels == 1][:, places].tolist()
    return [each for each, _ in Counter(map(tuple, rows)).most_common()] * (
        len(places) < len(head.marks)
    )
