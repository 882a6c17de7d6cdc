"""Tries each declared mode on a sample, to turn a bias into the language that can be searched."""

import contextlib
import enum
import itertools

from msgspec.structs import replace

from gelog.bias import constants
from gelog.bias.repeatable import check_repeatable
from gelog.bias.sample import Probe, Sample
from gelog.bias.sorts import sorted_modes
from gelog.bias.vetoes import limits_and_veto
from gelog.coverage.oracle import Oracle, Runaway
from gelog.errors import suggestion
from gelog.finding import Finding, Kind
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode, compatible
from gelog.logic.programs import Predicate
from gelog.task.examples import Examples
from gelog.task.heads import EQUALS
from gelog.task.task import Bias

# Chosen by hand, and not tuned. A call with nothing bound multiplies a body's rows by its answers.
FEW_FACTS = 32
FEW_ANSWERS = 256
MAX_FREE_DIRECTIONS = 4  # arguments that are tried both ways, which gives 16 ways to call


class Trial(enum.Enum):
    """How one way of calling a predicate fared on the sample."""

    UNUSABLE = enum.auto()
    FAILED = enum.auto()
    ANSWERED = enum.auto()


class Survey:
    """Follows the modes outward from the examples, and finds which can be called, and with what."""

    def __init__(self, oracle: Oracle, bias: Bias, head: Mode, examples: Examples) -> None:
        self.oracle, self.bias, self.head, self.examples = oracle, bias, head, examples
        self.findings: list[Finding] = []
        self.sample = Sample(oracle, head, examples)
        self.usable: dict[Mode, list[Mode]] = {}  # the ways to call each declared mode
        self._answered: set[Predicate] = set()  # in some mode
        self._failed: list[Mode] = []
        # These become the fields of `Language` that have their names.
        self.constants = {head: constants.of_head(head, examples)}
        self.comparisons: dict[Mode, str] = {}
        self.branching = 1.0
        self.closed: set[Mode] = set()
        self.standalone: set[Predicate] = set()

    def language(self) -> Language:
        target = self.head.predicate
        declared = self.bias.body_of(target)
        waiting = [mode for mode in declared if mode.predicate != target and self._defined(mode)]
        while done := {mode for mode in waiting if self._settle(mode)}:
            waiting = [mode for mode in waiting if mode not in done]
        for mode in (each for each in self._failed if each.predicate not in self._answered):
            text = "may never hold: it failed on every call from a sample."
            self._note(mode, Kind.ALWAYS_FAILS, text, serious=False)
        # A predicate that needs its magic constant is not left out for failing without it.
        magic = {mode.predicate for mode in self.bias.optional if self.usable.get(mode)}
        self.findings = [
            each
            for each in self.findings
            if each.kind is not Kind.LEFT_OUT or each.predicate not in magic
        ]
        for mode in waiting:
            self._note_never_used(mode)
        facts = {m.predicate for m in self.usable if self.oracle.kind(m.predicate) == "facts"}
        body = []
        for mode in declared:
            body += [mode] if mode.predicate == target else self.usable.get(mode, [])
        if any(mode.predicate == target for mode in body) and self.oracle.prolog.has_facts(target):
            facts.add(target)
            body.append(replace(self.head, marks=self.head.marks.replace(INPUT, OUTPUT)))
        limits, veto = limits_and_veto(self.oracle, self.bias, self.head, body)
        typed = sorted_modes(self.oracle, [self.head, *body], self.examples)
        return Language(
            typed[self.head],
            tuple(dict.fromkeys(typed[mode] for mode in body)),
            limits,
            {typed.get(mode, mode): each for mode, each in self.constants.items()},
            self.comparisons,
            frozenset(self.closed),
            frozenset(facts),
            frozenset(self.standalone),
            self.branching,
            veto,
            directions={m.predicate: m.marks for m in declared if self._is_freed(m)},
        )

    def _note(
        self, mode: Mode, kind: Kind, text: str, *, serious: bool = True, fatal: bool = False
    ) -> None:
        place = self.bias.places.get(mode.predicate)
        text = f"{place}: {mode.predicate} {text}" if place else f"{mode.predicate} {text}"
        finding = Finding(text, serious, fatal, kind, mode.predicate)
        if finding not in self.findings and mode not in self.bias.optional:
            self.findings.append(finding)

    def _note_never_used(self, mode: Mode) -> None:
        if lacking := self.sample.lacking(mode):
            hint = suggestion(lacking[0], {kind for kind, _ in self.sample.columns})
            cause = f"nothing produces its input type {lacking[0]}.{hint}"
        else:
            cause = "nothing else has any of its types."
        self._note(mode, Kind.NEVER_USED, f"is never used: {cause}")

    def _defined(self, mode: Mode) -> bool:
        prolog = self.oracle.prolog
        kind, _, missing = prolog.definition(mode.predicate)
        if kind != "undefined" and not missing:
            return True
        name = missing[0] if missing else str(mode.predicate)
        hint = suggestion(name, set(prolog.user_predicates()) - {str(mode.predicate)})
        text = f"calls {name}, which is not defined" if missing else "is not defined"
        if not self.bias.lenient:
            hint = hint or " Define it in the kb, or remove the mode."
            self._note(mode, Kind.UNDEFINED, f"{text}.{hint}", fatal=True)
            return False
        if not missing:
            text += ", so it is left out"
        self._note(mode, Kind.UNDEFINED, f"{text}.{hint}")
        return bool(missing)

    def _settle(self, declared: Mode) -> bool:
        """Settle how a mode can be used. False if its inputs have no values yet."""
        predicate = declared.predicate
        kind, clauses, _ = self.oracle.prolog.definition(predicate)
        needs_input = INPUT in declared.marks and predicate not in self.bias.undirected
        if kind == "facts" and clauses <= (1 if needs_input else FEW_FACTS):
            self.standalone.add(predicate)
        ways = self._ways_to_call(declared, kind)
        if self.sample.lacking(ways[-1]):
            return False
        if kind == "facts" and INPUT not in ways[0].marks and declared.marks:
            linked = any(self.sample.of(each) for each in declared.types)
            if not linked and predicate not in self.standalone:
                return False
        trials = self._try_each(ways, kind)
        unbound = (predicate, declared.positions(INPUT)) in self.oracle.partly_bound
        no_input = INPUT not in declared.marks and OUTPUT in declared.marks and kind != "facts"
        if (unbound or no_input) and Trial.ANSWERED not in trials.values():
            # It may still work as a test: with an answer such as seat(3, _), or with too many.
            ways = _with_free_directions(declared, declared.positions(OUTPUT))
            if self.sample.lacking(ways[-1]):
                return False
            trials = self._try_each(ways, kind)
        usable = self.usable[declared] = list(trials)
        self.oracle.declare([self._as_called(mode) for mode in usable])
        trouble = self.oracle.errors.get(predicate)
        if (
            usable and (len(ways) > 1 or declared in self.closed)
        ) or declared in self.bias.optional:
            self.oracle.errors.pop(predicate, None)  # it came from ways that are not used
        if not usable:
            cause = "leaves an output unbound" if unbound else self._why_unusable(declared)
            self._note(declared, Kind.LEFT_OUT, f"is left out: it {trouble or cause}.")
        elif kind == "facts" and not clauses:
            self._note(declared, Kind.ALWAYS_FAILS, "always fails: it has no clauses.")
        elif Trial.ANSWERED in trials.values() or self._holds_elsewhere(usable[-1]):
            self._answered.add(predicate)
        else:
            self._failed.append(declared)
        return True

    def _why_unusable(self, mode: Mode) -> str:
        if INPUT not in mode.marks:
            return f"has no input, and over {FEW_ANSWERS} answers"
        return "gave no answer that could be used, on any call from a sample"

    def _as_called(self, mode: Mode) -> Mode:
        """A constant that cannot be asked for is an input."""
        if mode in self.closed or mode in self.comparisons:
            return replace(mode, marks=mode.marks.replace(CONSTANT, INPUT))
        return mode

    def _is_freed(self, declared: Mode) -> bool:
        """Whether it has directions, which do not bind since it is made of facts."""
        directed = declared.predicate not in self.bias.undirected
        return directed and declared in self.usable and declared not in self.usable[declared]

    def _ways_to_call(self, declared: Mode, kind: str) -> list[Mode]:
        """Those with the fewest inputs come first."""
        if kind == "facts" and self.bias.free_facts:
            return [replace(declared, marks=declared.marks.replace(INPUT, OUTPUT))]
        if declared.predicate in self.bias.undirected:
            return _with_free_directions(declared, declared.positions(INPUT))
        return [declared]

    def _try_each(self, ways: list[Mode], kind: str) -> dict[Mode, Trial]:
        """The ways that work, except those that only bind more than another one does."""
        trials: dict[Mode, Trial] = {}
        for mode in ways:
            inputs = set(mode.positions(INPUT))
            if not any(set(other.positions(INPUT)) < inputs for other in trials):
                trial = self._try(mode, kind)
                # Without directions, a way of calling that only fails says little.
                if trial is Trial.ANSWERED or (trial is Trial.FAILED and mode is ways[-1]):
                    trials[mode] = trial
        return trials

    def _try(self, mode: Mode, kind: str) -> Trial:
        try:
            if threshold := constants.as_threshold(self.sample, mode):
                self.comparisons[mode], self.constants[mode] = threshold
                return Trial.ANSWERED
            probe = self.sample.probe(mode)
            if CONSTANT in mode.marks and kind != "facts" and not probe.found.counts.any():
                return self._try_known_constants(mode, probe)
        except Runaway:
            return Trial.UNUSABLE
        if probe.troubled:
            return Trial.UNUSABLE
        if kind == "impure":
            check_repeatable(self.oracle, mode.predicate, probe)
        if INPUT not in mode.marks and kind != "facts":
            if probe.found.counts.max(initial=0) > FEW_ANSWERS:
                return Trial.UNUSABLE
            self.standalone.add(mode.predicate)
        self._learn_from(mode, probe)
        # Facts that the sample does not meet may still be about other examples.
        has_facts = kind == "facts" and self.oracle.prolog.definition(mode.predicate).clauses > 0
        return Trial.ANSWERED if probe.found.counts.any() or has_facts else Trial.FAILED

    def _try_known_constants(self, mode: Mode, probe: Probe) -> Trial:
        self.constants[mode] = constants.by_trial(self.sample, mode, probe)
        if self.constants[mode]:
            self.closed.add(mode)
            return Trial.ANSWERED
        return Trial.UNUSABLE if probe.troubled else Trial.FAILED

    def _learn_from(self, mode: Mode, probe: Probe) -> None:
        if CONSTANT in mode.marks:
            self.constants[mode] = constants.recurring(self.oracle, mode, probe)
        if self._is_base(mode):
            # Many examples may lead to a base case, although it is the value of only one.
            values = self.sample.values(mode.types[0])[: constants.MAX_CONSTANTS]
            self.constants[mode] = [(value,) for value in values]
            self.closed.add(mode)
        counts = probe.found.counts[probe.found.counts > 0]
        given = [kind for kind, arg in zip(mode.types, probe.args) if arg is not None]
        if len(counts) and any(compatible(a, b) for a in given for b in self.head.types):
            self.branching = max(self.branching, float(counts.mean()))
        self.sample.keep_outputs(mode, probe)

    def _is_base(self, mode: Mode) -> bool:
        """Whether the mode gives a constant to the head of a target that may be recursive."""
        target = self.head.predicate
        if mode.predicate != EQUALS or mode not in self.bias.implied:
            return False
        return any(each.predicate == target for each in self.bias.body_of(target))

    def _holds_elsewhere(self, mode: Mode) -> bool:
        errors = dict(self.oracle.errors)
        holds = False
        if len(mode.positions(INPUT)) > 1:
            with contextlib.suppress(Runaway):
                holds = self.sample.holds_across_examples(mode)
        self.oracle.errors = errors  # no rule need make these calls
        return holds


def _with_free_directions(mode: Mode, positions: tuple[int, ...]) -> list[Mode]:
    """The mode with an input or an output at each of the positions, fewest inputs first."""
    ways = []
    for chosen in itertools.product(
        INPUT + OUTPUT, repeat=min(len(positions), MAX_FREE_DIRECTIONS)
    ):
        changes = dict.fromkeys(positions, INPUT) | dict(zip(positions, chosen))
        marks = "".join(changes.get(i, mark) for i, mark in enumerate(mode.marks))
        ways.append(replace(mode, marks=marks))
    return sorted(ways, key=lambda way: way.marks.count(INPUT))
