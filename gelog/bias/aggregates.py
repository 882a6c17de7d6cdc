"""Modes for the aggregates that a bias declares, and on request for those that its facts suggest."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from msgspec import structs

from gelog.bias import constants
from gelog.bias.sample import Sample
from gelog.coverage.arrays import Ids
from gelog.coverage.oracle import Oracle, Runaway
from gelog.errors import GelogError, suggestion
from gelog.logic.aggregates import REDUCERS, aggregate_mode, aggregate_name
from gelog.logic.helpers import helper
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, Mode
from gelog.logic.programs import Argument, Clause, Literal, Predicate
from gelog.task.aggregates import DeclaredAggregate
from gelog.task.task import Bias

# Chosen by hand to bound the calls to Prolog, and not tuned.
MAX_CHOICES = 16  # of one declaration's constants, commonest first
MAX_SUGGESTED = 120
MAX_CATEGORIES = 64  # an argument of facts with more values names individuals, or is a measure
THRESHOLDS = Predicate("=<", 2), Predicate(">", 2)


def with_aggregates(bias: Bias, language: Language, sample: Sample, suggest: bool) -> Bias:
    """The bias with their modes. The language and the sample are those of its other modes."""
    modes: list[Mode] = []
    for declared in bias.aggregates:
        _check_calls(sample.oracle, declared, bias)
        modes += _expanded(declared, sample, bias)
    if suggest:
        suggested = (
            m for each in _suggested(language, sample) for m in _expanded(each, sample, bias)
        )
        modes += [mode for mode, _ in zip(suggested, range(MAX_SUGGESTED))]
    own_types = [mode.types[-1] for mode in modes if not _is_consumed(mode.types[-1], bias)]
    modes += [
        Mode(test, INPUT + CONSTANT, (kind, kind)) for kind in own_types for test in THRESHOLDS
    ]
    return replace(bias, body=[*bias.body, *modes], optional=bias.optional | set(modes))


def _is_consumed(kind: str, bias: Bias) -> bool:
    """Whether the bias has its own modes for such values, or a head that needs one."""
    inputs = (mode.types[place] for mode in bias.body for place in mode.positions(INPUT))
    return bool(kind) and (kind in inputs or any(kind in head.types for head in bias.heads))


def _check_calls(oracle: Oracle, declared: DeclaredAggregate, bias: Bias) -> None:
    for call in declared.body:
        if any(call.predicate == head.predicate for head in bias.heads):
            raise GelogError(
                f"{declared.place}: this aggregate calls the target {call.predicate}, whose rules "
                "are not known yet. Aggregate over predicates of the kb."
            )
        kind, _, missing = oracle.prolog.definition(call.predicate)
        if kind == "undefined" or (missing and not bias.lenient):
            name = missing[0] if missing else str(call.predicate)
            hint = suggestion(name, set(oracle.prolog.user_predicates())) or " Define it in the kb."
            raise GelogError(
                f"{declared.place}: this aggregate calls {name}, which is not defined.{hint}"
            )


def _expanded(declared: DeclaredAggregate, sample: Sample, bias: Bias) -> Iterator[Mode]:
    """A mode for each choice of constants that several examples have."""
    kinds = [declared.types[each] for each in declared.inputs]
    if lacking := [kind for kind in kinds if not sample.of(kind)]:
        known = {kind for mode in (*bias.heads, *bias.body) for kind in mode.types}
        if lacking[0] in known:  # it serves another target
            return
        raise GelogError(
            f"{declared.place}: no other mode has this aggregate's input type {lacking[0]}."
            + (suggestion(lacking[0], known) or " Use a type of the head, or of an output.")
        )
    result = declared.result if _is_consumed(declared.result, bias) else ""
    measure = "" if declared.value is None else declared.types.get(declared.value, "")
    for choice in _choices(declared, sample):
        changes: dict[Argument, Argument] = dict(zip(declared.constants, choice))
        body = [each.substitute(changes) for each in declared.body]
        mode = aggregate_mode(
            aggregate_name(declared.reducer, body, measure),
            declared.reducer,
            declared.inputs,
            body,
            declared.value,
            declared.types,
            result_type=result,
        )
        if _works(mode, declared, sample):
            yield mode


def _choices(declared: DeclaredAggregate, sample: Sample) -> constants.Choices:
    if not declared.constants:
        return [()]
    args = (*declared.inputs, *declared.constants)
    marks = INPUT * len(declared.inputs) + CONSTANT * len(declared.constants)
    mode = Mode(Predicate("choice", len(args)), marks, tuple(declared.types[each] for each in args))
    clause = Clause(Literal(mode.predicate, args), declared.body)
    mode = structs.replace(mode, predicate=helper(mode, [clause]))
    if not _works(mode, declared, sample):
        return []
    return constants.recurring(sample.oracle, mode, sample.probe(mode))[:MAX_CHOICES]


def _works(mode: Mode, declared: DeclaredAggregate, sample: Sample) -> bool:
    """Whether it can be called. One that the user declared must."""
    oracle = sample.oracle
    try:
        probe = sample.probe(mode)
    except Runaway:
        trouble = f"does not finish within {oracle.limit:,} inferences"
    else:
        if not probe.troubled or not len(probe.rows):
            return True
        key = ",".join(oracle.symbols.texts[arg[0]] for arg in probe.args if arg is not None)
        asked = oracle.prolog.answers(mode.predicate, mode.positions(INPUT), [key], oracle.limit, 1)
        trouble = f"raises an error for {key}: {asked.error}"
    if declared.place:
        raise GelogError(
            f"{declared.place}: this aggregate {trouble}. Mend it, or remove the mode."
        )
    return False


def _suggested(language: Language, sample: Sample) -> Iterator[DeclaredAggregate]:
    """Over the facts of which an example may have several: first the plain ones, then by category."""
    oracle, head, filtered = sample.oracle, language.head, []
    wanted = {head.types[place] for place in head.positions(INPUT)}
    for predicate, (mode, *_) in language.modes.items():
        facts = oracle.facts(predicate) if predicate in language.facts else None
        owner = next((i for i, kind in enumerate(mode.types) if kind in wanted), None)
        if facts is None or owner is None or _distinct(facts[:, owner]) == len(facts):
            continue
        places = tuple(range(predicate.arity))
        body, types = (Literal(predicate, places),), dict(enumerate(mode.types))
        count = DeclaredAggregate("count", body, None, (owner,), (), types)
        yield count
        for place in (each for each in places if each != owner):
            values = _distinct(facts[:, place])
            numeric = not np.isnan(oracle.symbols.numbers(facts[:, place])).any()
            if numeric and values > 1 and mode.marks[place] != CONSTANT:
                yield from (count._replace(reducer=each, value=place) for each in REDUCERS[1:])
            if 1 < values <= MAX_CATEGORIES:
                filtered.append(count._replace(constants=(place,)))
    yield from filtered


def _distinct(values: Ids) -> int:
    return len(np.unique(values))
