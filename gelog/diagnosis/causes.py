"""Why a program falls short. Each suspect is removed in turn, and named only if that helps."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from msgspec.structs import replace as replace_fields

from gelog.diagnosis.endless import endless_proof
from gelog.diagnosis.trials import Found, Trials
from gelog.diagnosis.widening import constant_heads, constant_modes, undeclared_modes
from gelog.errors import GelogError
from gelog.finding import Finding, Kind
from gelog.fitness.confusion import Confusion
from gelog.logic.language import Language, Limits
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode
from gelog.logic.printing import program_text
from gelog.logic.programs import Program, background_of

POOR = 0.75  # a lower completeness or consistency is seldom noise alone; a judgement
MAX_SHOWN = 300  # characters of a program
ATOM = re.compile(r"'.*'|[a-z]\w*")
SIZES = {
    "max_body": "language.max_body",
    "max_vars": "language.max_vars",
    "max_clauses": "language.max_clauses",
    "max_recursive_clauses": "language.max_clauses",
    "max_depth": "Aleph's setting i",
}
DEMANDS = {"min_positives": "minpos", "max_negatives": "noise", "min_accuracy": "minacc"}


def poor(counts: Confusion) -> bool:
    return min(counts.completeness, counts.consistency) < POOR


def limit_may_bind(language: Language) -> bool:
    return _widened(language.limits) != language.limits


def causes(trials: Trials, thorough: bool, cut_short: bool = False) -> Iterator[Finding]:
    """The established causes. Unless it is `thorough`, only the limits are suspected.

    `cut_short` says that the search had less work than it takes by default.
    """
    suspects: list[Callable[[Trials], str | None]] = [_too_little_search] if cut_short else []
    suspects.append(_limits)
    if thorough and not trials.session.task.tables:
        if not trials.language.background:
            yield Finding(_empty_bias(trials), kind=Kind.CAUSE)
        suspects += [
            _atoms_for_strings,
            endless_proof,
            _constants,
            _undeclared,
            _no_recursion,
            _no_negation,
        ]
    for suspect in suspects:
        try:
            text = suspect(trials)
        except GelogError:  # the kb fails on calls that the task itself never makes
            continue
        if text:
            yield Finding(text, kind=Kind.CAUSE)
            return


def _empty_bias(trials: Trials) -> str:
    target = trials.language.target
    if any(mode.predicate != target for mode in trials.bias.body_of(target)):
        return f"None of the body predicates of {target} can be used, so a rule can test nothing."
    return (
        f"The bias has no body predicates for {target}, so a rule can test nothing. "
        "Declare some, with body_pred or modeb."
    )


def _atoms_for_strings(trials: Trials) -> str | None:
    """A vocabulary that makes strings can never give an output that is written as an atom."""
    language = trials.language
    constants = {each for rows in language.constants.values() for row in rows for each in row}
    outputs = trials.examples.args[:, list(language.outputs)].ravel().tolist()
    atoms = outputs and all(ATOM.fullmatch(each) for each in outputs)
    if trials.current.counts.tp or not atoms or not any(each[0] == '"' for each in constants):
        return None
    return (
        f"The outputs of the examples, such as {outputs[0][:60]}, are atoms, but the kb works with "
        "strings. Prolog tells the two apart, so write the examples' text in double quotes."
    )


def _shown(trials: Trials, found: Found, cause: str) -> str:
    """A cause, with the program that shows it. One that the bias allowed shows another."""
    if trials.language.allows_program(found.program) and not _unmet(trials, found.program):
        cause = (
            "The search gave up too soon. Allow it more work (stop.work, stop.patience), "
            "or try another seed"
        )
    text = program_text(found.program)
    if len(text) > MAX_SHOWN:
        text = f"{text[:MAX_SHOWN]}..."
    return (
        f"{cause}: a short trial then cut the errors from {trials.current.counts.errors:,} to "
        f"{found.counts.errors:,}{trials.sampled}, with {text}"
    )


def _too_little_search(trials: Trials) -> str | None:
    found = trials.better(trials.language)
    return _shown(trials, found, "") if found else None


def _widened(limits: Limits) -> Limits:
    sizes = {name: max(getattr(limits, name), getattr(Limits, name)) for name in SIZES}
    return replace(limits, **sizes, **{name: getattr(Limits, name) for name in DEMANDS})


def _limits(trials: Trials) -> str | None:
    language = trials.language
    widest = _widened(language.limits)
    found = limit_may_bind(language) and trials.better(replace(language, limits=widest))
    if not found:
        return None

    def least(name: str) -> int:
        for value in range(getattr(language.limits, name), getattr(widest, name)):
            changes: dict[str, Any] = {name: value}
            if replace(language, limits=replace(widest, **changes)).allows_program(found.program):
                return value
        return int(getattr(widest, name))

    raised = {SIZES[k]: value for k in SIZES if (value := least(k)) > getattr(language.limits, k)}
    remedies = [f"{name} to {value}" for name, value in raised.items()]
    steps = [f"raise {' and '.join(remedies)}"] if remedies else []
    steps += [f"relax Aleph's setting {name}" for name in _unmet(trials, found.program)]
    return _shown(trials, found, f"A limit is in the way. {_sentence(', and '.join(steps))}")


def _unmet(trials: Trials, program: Program) -> list[str]:
    """The bias's demands on each clause that the program does not meet."""
    problem, limits, unmet = trials.problem, trials.language.limits, set()
    for clause in program.clauses if problem.clause_limits and not program.recursive else ():
        tp, _, _, fp = problem.counts(problem.engine.coverage(Program((clause,))))
        if tp < limits.min_positives:
            unmet.add("min_positives")
        if limits.max_negatives is not None and fp > limits.max_negatives:
            unmet.add("max_negatives")
        if tp < limits.min_accuracy * (tp + fp):
            unmet.add("min_accuracy")
    return [word for name, word in DEMANDS.items() if name in unmet]


def _with_modes(trials: Trials, modes: list[Mode], head: Mode | None = None) -> Found | None:
    """A trial with more body modes, which no determination keeps out."""
    known = {mode.predicate for mode in [trials.head, *trials.bias.body]}
    wider = replace(
        trials.bias,
        body=[*trials.usable_modes(), *modes],
        barred={},
        free_facts=False,
        undirected={mode.predicate for mode in modes if INPUT in mode.marks} - known,
    )
    return trials.better(trials.language_of(wider, head))


def _constants(trials: Trials) -> str | None:
    modes = constant_modes(trials)
    for head in [*constant_heads(trials), *([trials.head] if modes else [])]:
        if found := _with_modes(trials, modes, head):
            named = {
                (each.predicate, tuple(isinstance(arg, str) for arg in each.args))
                for clause in found.program.all_clauses
                for each in clause.body
            }
            used = [
                m for m in modes if (m.predicate, tuple(k == CONSTANT for k in m.marks)) in named
            ]
            needed = " and ".join(map(str, used if head == trials.head else [head, *used]))
            cause = (
                "The bias gives no way to name a constant. Give each constant a predicate of its "
                f"own, or mark its place in a mode, as in {needed}"
            )
            return _shown(trials, found, cause)
    return None


def _undeclared(trials: Trials) -> str | None:
    modes = undeclared_modes(trials)
    if not (found := modes and _with_modes(trials, modes)):
        return None
    used = background_of(found.program.clauses) & {mode.predicate for mode in modes}
    names = " and ".join(sorted(map(str, used)))
    cause = f"The bias does not let rules call {names}, which the kb defines. Declare it"
    return _shown(trials, found, cause)


def _no_recursion(trials: Trials) -> str | None:
    head = trials.head
    if trials.language.recursive or not trials.language.background or CONSTANT in head.marks:
        return None
    calls = [head]
    if OUTPUT not in head.marks and len(head.marks) > 1:  # it may be a function
        calls.append(replace_fields(head, marks=head.marks[:-1] + OUTPUT))
    found = _with_modes(trials, calls)
    if not found or not (found.program.recursive or trials.language.allows_program(found.program)):
        return None
    cause = f"The bias forbids recursion. Add enable_recursion, or a modeb for {head.predicate}"
    return _shown(trials, found, cause)


def _no_negation(trials: Trials) -> str | None:
    language = trials.language
    if language.limits.negation or not language.background:
        return None
    found = trials.better(replace(language, limits=replace(language.limits, negation=True)))
    cause = "The bias forbids negation. Set language.negation to true"
    return _shown(trials, found, cause) if found else None


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
