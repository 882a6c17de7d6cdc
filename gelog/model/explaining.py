"""Why a model gives its answer for one example: the proof, or where each rule fails."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gelog.errors import GelogError
from gelog.logic.modes import call_text
from gelog.logic.printing import letter
from gelog.logic.programs import Predicate
from gelog.logic.sequences import STRING
from gelog.logic.terms import WHOLE_NUMBER, as_compound, atom, show, string, unquote
from gelog.model.applying import Applied, applied
from gelog.model.cell_text import name_text, value_text
from gelog.model.computing import function_of, is_ground, outputs_for
from gelog.model.condition_text import aggregate_name
from gelog.model.explaining_sums import sum_lines
from gelog.model.filling import fillings, inputs_of_row, question
from gelog.model.judging import IN_DOUBT
from gelog.model.model import Model, Rule, RuleSet
from gelog.model.proofs import Attempt, Goal, Prover
from gelog.model.wording import answer_text, worded
from gelog.prolog.process import Process
from gelog.prolog.session import CUT_SHORT, FAILED, PROVED, RAISED
from gelog.task.examples import Examples
from gelog.task.tables.database import Database
from gelog.task.tables.locating import listed
from gelog.task.tables.schema import Column

OUTCOMES = {FAILED: "fails", CUT_SHORT: "does not finish", RAISED: "raises an error"}


def explain(
    model: Model,
    example: str,
    data: Any = None,
    kb: Sequence[Path] = (),
    process: Process | None = None,
) -> str:
    """`example` is a fact or, for tables, the key of a row in `data`.

    Arguments of the fact may be variables: the first answer is explained, and the others listed.
    `data` is what `predict` takes, or the facts.pl of a run.
    """
    with applied(model, kb, process) as rules:
        if model.pairs:
            return "\n".join(_text_lines(rules, example, data))
        if model.schema is None:
            goal = _fact(rules, example)
            function = function_of(model, goal.predicate)
            unknown = {place for place, arg in enumerate(goal.args) if arg.startswith("_")}
            if function and unknown <= set(function.outputs):
                return "\n".join(_function_lines(rules, function, goal))
            first, *others = _instances(rules, goal) or [goal]
            lines = _lines(rules, first)
            if others:
                texts = [call_text(each.predicate, list(each.args)) for each in others]
                lines += ["", f"Other answers: {listed(texts)}"]
            return "\n".join(lines)
        key = _admit_row(rules, example.strip(), data)
        verdict, *reasons = _lines(rules, Goal(rules.targets[0], (key,)))
        return "\n".join([verdict, *_cells(rules, key), *reasons])


def names_row(model: Model, example: str) -> bool:
    """Whether the example is to be looked up in a table."""
    return bool(model.schema or (model.pairs and example.strip().isdecimal()))


def _text_lines(rules: Applied, example: str, data: Any) -> list[str]:
    """The steps by which a row's text is computed, and what the program's rivals make of it."""
    (function,) = rules.model.rule_sets
    if names_row(rules.model, example):
        example = question(function, inputs_of_row(rules, int(example), data))
    elif not example.lstrip().startswith(f"{function.target.name}("):
        asked = question(function, ["..."] * (function.target.arity - 1))
        raise GelogError(f"name a row by its number, from 1, or ask as in '{asked}'.")
    goal = _fact(rules, example)
    if not all(arg.startswith(STRING) for arg in goal.args[:-1]):
        raise GelogError(f"{example}: write each input as a string, between double quotes.")
    lines = _function_lines(rules, function, goal)
    (answer,) = fillings(rules, [list(map(unquote, goal.args[:-1]))])
    if answer.alternatives:
        others = " or ".join(map(string, answer.alternatives))
        lines += ["", f"About as likely programs fit the same pairs, and give {others}."]
    return lines


def _fact(rules: Applied, example: str) -> Goal:
    term = rules.prolog.parse(example.strip().removesuffix("."))
    fact = as_compound(term)
    if fact.name in ("pos", "neg") and Predicate(fact.name, len(fact.args)) not in rules.targets:
        fact = as_compound(fact.args[0]) if fact.args else fact
    target = Predicate(fact.name, len(fact.args))
    rules.check_target(target, example)
    given = [arg for arg in fact.args if not isinstance(arg, int)]
    if not all(map(is_ground, given)) or (fact.args and not given):
        raise GelogError(
            f"{example} has a variable where a value is needed. Quote names that start with a "
            "capital. Only some whole arguments may be variables."
        )
    # In Prolog's own spelling, by which a proof knows a goal that it has met.
    texts = [f"({show(arg)})" for arg in given]
    values = rules.prolog.answers(Predicate("=", 2), [0], texts, 1000, 1).values if texts else []
    args = (f"_{letter(arg)}" if isinstance(arg, int) else values.pop(0) for arg in fact.args)
    return Goal(target, tuple(args))


def _instances(rules: Applied, goal: Goal) -> list[Goal]:
    if not any(arg.startswith("_") for arg in goal.args):
        return []
    if rules.model.link:
        raise GelogError("weighted rules judge whole facts. Give a value for every argument.")
    owners = [each for each in rules.model.rule_sets if each.target == goal.predicate]
    provers = (_prover(rules, owner) for owner in owners)
    return list(dict.fromkeys(each for prover in provers for each in prover.instances(goal)))


def _function_lines(rules: Applied, function: RuleSet, goal: Goal) -> list[str]:
    """The proof of the first answer for the goal's inputs, or where each rule fails."""
    fact = call_text(goal.predicate, list(goal.args))
    (found,) = outputs_for(rules.prolog, function, [fact], rules.model.inferences)
    outputs = found.values or [f"_{letter(place)}" for place in function.outputs]
    given = dict(enumerate(goal.args)) | dict(zip(function.outputs, outputs))
    answer = Goal(goal.predicate, tuple(given.values()))
    verdict, *reasons = _lines(rules, answer)
    if found.agrees:
        return [verdict, *reasons]
    if found.clause == IN_DOUBT:
        return [f"{fact} has no answer: the call raises an error or does not finish.", *reasons]
    if not found.values:
        return [f"{fact} has no answer: every rule fails.", *reasons]
    asked = all(goal.args[place].startswith("_") for place in function.outputs)
    start = f"{fact} gives" if asked else f"{fact} is false: the function gives"
    return [f"{start} {', '.join(outputs)}.", *reasons]


def _admit_row(rules: Applied, example: str, data: Any) -> str:
    """Give Prolog the facts about a row, and return its key."""
    schema, prolog = rules.model.schema, rules.prolog
    assert schema
    if data is None:
        raise GelogError("give the table that holds the row, with --data.")
    key = show(prolog.parse(example if WHOLE_NUMBER.fullmatch(example) else atom(example)))
    if re.fullmatch(rf"{re.escape(schema.predicate)}\(.+\)\.?", example):  # with a class or not
        row = as_compound(prolog.parse(example.removesuffix("."))).args[0]
        if not is_ground(row):
            raise GelogError(f"{example} has a variable for the row. Give the row's key alone.")
        key = show(row)
    if isinstance(data, Path) and data.suffix == ".pl":
        prolog.load([data])
        lack = ", or nothing is known of it"
        own = [Predicate(column.predicate, 2) for column in schema.main.spoken]
        linking = [p for p, (_, c) in schema.predicates().items() if c.link == schema.main.name]
        calls = [*((p, [0]) for p in own), *((p, [1]) for p in linking)]
        if any(prolog.answers(p, given, [key], 1 << 60, 1).counts[0] > 0 for p, given in calls):
            return key
    else:
        lack = ""
        with Database(prolog.process.clock) as database:
            rows = rules.rows(data, database)
            if key in rows.terms:
                args = np.array([[key]], object)
                rows.load(prolog, Examples(rules.targets[0], args, np.zeros(1, np.intp)))
                for helper in rules.model.helper_names():  # histories need the tables to be open
                    prolog.definition(helper)
                return key
    by = f"its {schema.main.key}" if schema.main.key else "its number, from 1"
    raise GelogError(
        f"{schema.main.name} has no row {example}{lack}. Name a row by {by}, and give new rows "
        "with --data."
    )


def _cells(rules: Applied, key: str) -> Iterator[str]:
    """The row's own cells and aggregates that any rule looks at."""
    schema, called = rules.model.schema, rules.model.called()
    assert schema
    shown: dict[Predicate, tuple[str, Column | None]] = {
        predicate: (name_text(column.name), column)
        for column in schema.main.spoken
        if (predicate := Predicate(column.predicate, 2)) in called
    }
    for rule in rules.model.rules():
        for call in rule.clause.body:
            if call.predicate.aggregate and call.args[:-1] == rule.clause.head.args:
                shown[call.predicate] = aggregate_name(call, rule, schema)
    if shown:
        yield from ["", "The row has"]
    for predicate, (name, column) in shown.items():
        values = rules.prolog.answers(predicate, [0], [key], 1 << 60, 1).values
        yield f"  {name}: {', '.join(value_text(each, column) for each in values) or 'unknown'}"


def _prover(rules: Applied, owner: RuleSet) -> Prover:
    return Prover(rules.prolog, owner, rules.model.inferences, rules.model.helper_names())


def _lines(rules: Applied, goal: Goal) -> list[str]:
    """The verdict, and then each rule up to the one that holds."""
    if rules.model.link:
        return sum_lines(rules, goal)
    model, fact = rules.model, call_text(goal.predicate, list(goal.args))
    reasons, first, numbered = [], 1, model.rules()
    for owner in model.rule_sets:
        if owner.target != goal.predicate:
            first += len(owner.program.clauses)
            continue
        prover = _prover(rules, owner)
        for index in range(len(owner.program.clauses)):
            attempt, number = prover.attempt(goal, index), first + index
            if attempt.outcome != PROVED:
                title = (
                    f"Rule {number}" if owner.label is None else f"Rule {number} ({owner.label})"
                )
                reasons += ["", *_failure(prover, title, attempt, first)]
                continue
            proof = prover.proof(goal, index)
            steps = [f"  {text}" for text in attempt.held]
            if goal in proof:
                number, steps = first + proof[goal].number, list(prover.lines(proof, goal, first))
            answer = "true" if owner.label is None else owner.label
            rule = _rule_text(model, numbered[number - 1])
            proved = ["", f"Rule {number} holds:", *steps, "", f"Rule {number} is", rule]
            earlier = [] if owner.label is None else reasons  # only ordered rules stand in the way
            chance = _chance(model, number, answer)
            return [f"{fact} is {answer}, by rule {number}.", *earlier, *proved, *chance]
        first += len(owner.program.clauses)
    if model.default is None:
        return [f"{fact} is false: no rule proves it.", *reasons]
    chance = _chance(model, 0, model.default)
    return [f"{fact} is {model.default}, the default: no rule holds.", *reasons, *chance]


def _rule_text(model: Model, rule: Rule) -> str:
    if model.schema is None:
        return rule.text()
    answer = answer_text(model.schema, str(rule.owner.label))
    return f"IF {worded(rule, model.schema).text} THEN {answer}"


def _chance(model: Model, number: int, answer: str) -> list[str]:
    """For a row, the probability of a plain rule's answer."""
    if not (model.schema and model.probabilities):
        return []
    probability = model.probabilities[number][model.classes.index(answer)]
    return ["", f"The probability of {answer} is {probability:.3f}."]


def _failure(
    prover: Prover, title: str, attempt: Attempt, first: int, within: tuple[Predicate, ...] = ()
) -> list[str]:
    """Where a clause fails and, if that is at a helper, why. It lies `within` some helpers."""
    if attempt.stuck == "head":
        return [f"{title} fails: its head does not match."]
    outcome = OUTCOMES[attempt.outcome]
    lines = [f"{title} {outcome} at literal {len(attempt.held) + 1}:"]
    lines += [f"  {text}" for text in attempt.held]
    lines.append(f"  {attempt.stuck}  <- {outcome}")
    helper = attempt.helper
    if helper is None or attempt.outcome != FAILED or helper.predicate in within:
        return lines
    reasons = []
    if witnesses := prover.instances(helper):  # so it was negated
        if witnesses[0] in (proof := prover.proof(witnesses[0])):
            reasons = [
                f"{prover.text(witnesses[0])} holds:",
                *prover.lines(proof, witnesses[0], first),
            ]
    else:
        for index in range(len(prover.clauses(helper))):
            title = f"Clause {index + 1} of {prover.names[helper.predicate]}"
            inner = prover.attempt(helper, index)
            if inner.outcome != PROVED:
                reasons += _failure(prover, title, inner, first, (*within, helper.predicate))
    return lines + [f"    {line}" for line in reasons]
