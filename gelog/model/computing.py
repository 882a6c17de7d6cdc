"""The outputs that a learned function gives for new inputs: `f([1,2,3], X)` yields X."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gelog.coverage.chunks import chunks
from gelog.coverage.plain import define, doing, proof_limit
from gelog.errors import GelogError
from gelog.files import csv_text
from gelog.logic.modes import call_text
from gelog.logic.programs import Predicate
from gelog.logic.sequences import ATOM, LIST, STRING, is_number, items_of
from gelog.logic.terms import WHOLE_NUMBER, Compound, Constant, Term, as_compound, show, unquote
from gelog.model.applying import Applied
from gelog.model.judging import IN_DOUBT, NO_RULE, first_rules
from gelog.model.model import Model, RuleSet
from gelog.prolog.functions import FirstOutput, first_outputs
from gelog.prolog.session import Prolog
from gelog.task.examples import Examples

NO_PROBABILITIES = "a computed output has no probability. Give whole facts, with no variables."


class Answer(NamedTuple):
    """The outputs for one question, or whether it holds if it left none open."""

    question: str
    rule: int  # from 1; NO_RULE, or IN_DOUBT
    outputs: list[Constant] | None

    @property
    def value(self) -> Any:
        """In Python's terms: None for no answer, and a tuple for several outputs."""
        if self.outputs is None:
            return self.rule > NO_RULE
        values = tuple(map(python_value, self.outputs))
        return values[0] if len(values) == 1 else values or None

    @property
    def text(self) -> str:
        if self.outputs is None:
            return str(self.value).lower()
        return self.value if isinstance(self.value, str) else ", ".join(self.outputs)


class Computed(NamedTuple):
    """A function's answers, in the order of the questions."""

    answers: list[Answer]

    @property
    def in_doubt(self) -> int:
        return sum(each.rule == IN_DOUBT for each in self.answers)

    def csv(self, probabilities: bool = False, raw: bool = False) -> str:
        if probabilities:
            raise GelogError(NO_PROBABILITIES)
        rows = ((each.question, each.text, max(each.rule, NO_RULE)) for each in self.answers)
        return csv_text(itertools.chain([("example", "prediction", "rule")], rows), raw)


def function_of(model: Model, target: Predicate) -> RuleSet | None:
    return next((each for each in model.rule_sets if each.target == target and each.outputs), None)


def outputs_for(
    prolog: Prolog, rules: RuleSet, goals: Sequence[str], inferences: int
) -> list[FirstOutput]:
    """The function's first answer for the inputs of each goal."""
    program = rules.program
    module = define(prolog, rules.target, program, rules.tabled)
    limit = proof_limit(program, inferences)
    return [
        found
        for chunk in chunks(len(goals))
        for found in first_outputs(
            prolog, module, goals[chunk], rules.outputs, limit, doing(program)
        )
    ]


def computed(rules: Applied, files: Sequence[Path]) -> Computed | None:
    """The answers to the files' facts, if any of them leaves a function's output open."""
    if not any(each.outputs for each in rules.model.rule_sets):
        return None
    facts = [
        (_unlabelled(as_compound(term), rules), place)
        for file in files
        for term, place in rules.prolog.read_terms(file)
    ]
    if not any(_is_question(fact, rules.model) for fact, _ in facts):
        return None
    facts = [(fact, place) for fact, place in facts if (fact.name, len(fact.args)) != (":-", 1)]
    for fact, place in facts:
        rules.check_target(_predicate(fact), place)
        if not (is_ground(fact) or _is_question(fact, rules.model)):
            raise GelogError(
                f"{place}: this has a variable where a value is needed. Only the outputs of a "
                "function may be left open, all at once. Quote names that start with a capital."
            )
    answers, before = dict[int, Answer](), 0
    for owner in rules.model.rule_sets:
        own = {n: fact for n, (fact, _) in enumerate(facts) if _predicate(fact) == owner.target}
        for n, answer in zip(own, _answers(rules, owner, list(own.values()))):
            answers[n] = answer._replace(rule=answer.rule + before) if answer.rule > 0 else answer
        before += len(owner.program.clauses)
    return Computed([answers[n] for n in range(len(facts))])


def python_value(text: Constant) -> Any:
    """A number, a list or a str. A compound term stays as its text."""
    if WHOLE_NUMBER.fullmatch(text):
        return int(text)
    if is_number(text):
        return float(text) if text[-1].isdigit() and "." in text else text
    sequence = items_of(text)
    if sequence and sequence.form == LIST:
        return list(map(python_value, sequence.items))
    if sequence and text[0] in (STRING, ATOM):
        return unquote(text)
    return text


def is_ground(term: Term) -> bool:
    parts = [term]
    for part in parts:
        parts += part.args if isinstance(part, Compound) else ()
    return not any(isinstance(part, int) for part in parts)


def _answers(rules: Applied, owner: RuleSet, facts: list[Compound]) -> list[Answer]:
    texts = [["_" if isinstance(arg, int) else show(arg) for arg in fact.args] for fact in facts]
    goals, limit = [call_text(owner.target, args) for args in texts], rules.model.inferences
    if not owner.outputs:
        args = np.array(texts, object).reshape(len(texts), owner.target.arity)
        examples = Examples(owner.target, args, np.zeros(len(texts), np.intp))
        numbers = first_rules(rules.prolog, owner, examples, limit)
        return [Answer(goal, number, None) for goal, number in zip(goals, numbers.tolist())]
    return [
        Answer(goal, found.proving, None)
        if is_ground(fact)
        else Answer(goal, found.clause, found.values)
        for fact, goal, found in zip(facts, goals, outputs_for(rules.prolog, owner, goals, limit))
    ]


def _predicate(fact: Compound) -> Predicate:
    return Predicate(fact.name, len(fact.args))


def _unlabelled(fact: Compound, rules: Applied) -> Compound:
    labelled = fact.name in ("pos", "neg") and len(fact.args) == 1
    return as_compound(fact.args[0]) if labelled and _predicate(fact) not in rules.targets else fact


def _is_question(fact: Compound, model: Model) -> bool:
    function = function_of(model, _predicate(fact))
    return function is not None and all(
        isinstance(arg, int) if place in function.outputs else is_ground(arg)
        for place, arg in enumerate(fact.args)
    )
