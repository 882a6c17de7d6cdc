"""A bias from Aleph's declarations, which gelog's own kb files use too."""

import re
from dataclasses import replace
from typing import Any

from gelog.errors import GelogError
from gelog.logic.modes import (
    ALL_ANSWERS,
    ANY_TYPE,
    CONSTANT,
    INPUT,
    OUTPUT,
    Mode,
    is_place,
    parse_mode,
)
from gelog.logic.programs import Predicate
from gelog.logic.terms import Compound, Term, as_compound, show
from gelog.prolog.session import Declaration
from gelog.task.task import Bias, mode_name

LIMITS = {
    "clauselength": "max_body",
    "i": "max_depth",
    "clauses": "max_clauses",
    "noise": "max_negatives",
    "minpos": "min_positives",
    "minacc": "min_accuracy",
}
FILE_SETTINGS = ("train_pos", "train_neg", "test_pos", "test_neg")
REFUSED = {
    "abducible": "abducible/1 asks for abduction",
    "lazy_evaluate": "lazy_evaluate/1 computes constants from all examples at once",
    "model": "model/1 asks for a model tree",
}


def read_declarations(declarations: list[Declaration], targets: set[Predicate]) -> Bias:
    """`targets` are the predicates with examples: `mode/2` gives a head only to those."""
    refuse_unsupported(declarations)
    bias, determined, dependent = Bias(), [], 0
    for declaration in declarations:
        term, place = declaration
        if term.name in ("modeh", "modeb", "mode"):
            _add_mode(bias, declaration, targets)
        elif term.name == "determination":
            determined.append([as_compound(side).args or (side, "0") for side in term.args])
        elif term.name in ("set", "aleph_set") and term.args[0] == "dependent":
            dependent = int(show(term.args[1])) if show(term.args[1]).isdecimal() else 0
        elif term.name in ("set", "aleph_set"):
            _apply_setting(bias, show(term.args[0]), term.args[1], place)
        elif term.name == "constraint":
            bias.constrained = True
        elif term.name not in ("pos", "neg"):
            bias.ignored.append(f"{term.name}/{len(term.args)}")
    if not bias.heads and not bias.body:
        _from_determinations(bias, determined, targets)
    if dependent:  # a classification tree's class is a constant of the head
        bias.heads = [_with_constant(head, dependent - 1) for head in bias.heads]
    for head in bias.heads:
        names = {show(body[0]) for target, body in determined if target[0] == head.predicate.name}
        if names:
            bias.determinations[head.predicate] = {"not" if n == "\\+" else n for n in names}
    return bias


def refuse_unsupported(declarations: list[Declaration]) -> None:
    for term, place in declarations:
        if term.name in REFUSED:
            raise refusal(place, REFUSED[term.name])


def refusal(place: str, reason: str) -> GelogError:
    return GelogError(f"{place}: {reason}, which gelog does not do. Remove it to learn rules.")


def unknown_determinations(bias: Bias) -> list[str]:
    declared = {mode_name(mode) for mode in bias.body}
    return sorted({name for names in bias.determinations.values() for name in names} - declared)


def _add_mode(bias: Bias, declaration: Declaration, targets: set[Predicate]) -> None:
    (kind, (recall, term)), place = declaration
    if not (recall == "*" or (str(recall).isdigit() and isinstance(recall, str) and int(recall))):
        raise GelogError(f"{place}: a recall is * or a whole number above 0, not {show(recall)}.")
    if isinstance(term, int) or not _is_name(as_compound(term).name):
        raise GelogError(f"{place}: {show(term)} is not a mode. Write one like p(+type, -type).")
    goal = as_compound(term)
    mode = parse_mode(goal, ALL_ANSWERS if recall == "*" else int(recall))
    if goal.args and not mode.marks:
        raise GelogError(f"{place}: mark each argument of {show(goal)} with +, - or #.")
    is_target = Predicate(goal.name, len(goal.args)) in targets
    if kind == "modeh" or (kind == "mode" and is_target):
        mode, unpacking = _flatten(goal, mode)
        if all(head.predicate != mode.predicate for head in bias.heads):
            bias.heads.append(mode)
        bias.body += unpacking
    if kind != "modeh":
        mode = _flatten(goal, mode)[0] if is_target else mode
        bias.body += [mode] * (mode not in bias.body)
    bias.places.setdefault(mode.predicate, place)


def _from_determinations(bias: Bias, determined: list[list[Any]], targets: set[Predicate]) -> None:
    """With no modes at all, any argument may be any variable, as in an untyped Popper bias."""
    for pair in determined:
        if all(len(side) == 2 and re.fullmatch(r"\d\d?", str(side[1])) for side in pair):
            target, called = (Predicate(show(name), int(arity)) for name, arity in pair)
            for predicate, modes in ((target, bias.heads), (called, bias.body)):
                mode = Mode(predicate, INPUT * predicate.arity, (ANY_TYPE,) * predicate.arity)
                modes += [mode] * (target in targets and mode not in modes)
            bias.undirected |= {called} - targets
    bias.free_facts = True


def _with_constant(head: Mode, position: int) -> Mode:
    marks = (CONSTANT if index == position else mark for index, mark in enumerate(head.marks))
    return Mode(head.predicate, "".join(marks), head.types, head.recall)


def _is_name(text: str) -> bool:
    return not (text[0].isdigit() or text[0] == '"' or text in ("[]", "'[|]'", "','", ";", ":-"))


def _flatten(goal: Compound, mode: Mode) -> tuple[Mode, list[Mode]]:
    """A target's mode with plain arguments, and body modes that take the structured ones apart."""
    places, unpacking = [], []
    for number, arg in enumerate(goal.args):
        if is_place(arg):
            places.append(arg)
        elif isinstance(arg, Compound):
            types = parse_mode(Compound("=", (arg,))).types
            kind = types[-1] if arg.name == "'[|]'" and types else f"argument{number + 1}"
            places.append(Compound(INPUT, (kind,)))
            unpacking.append(parse_mode(Compound("=", (places[-1], _as_outputs(arg)))))
        else:
            places.append(Compound("#", (f"argument{number + 1}",)))
    return parse_mode(Compound(goal.name, tuple(places)), mode.recall), unpacking


def _as_outputs(term: Term) -> Term:
    if not isinstance(term, Compound):
        return term
    name = OUTPUT if is_place(term) and term.name == INPUT else term.name
    return Compound(name, tuple(map(_as_outputs, term.args)))


def _apply_setting(bias: Bias, name: str, value: Term, place: str) -> None:
    if (name, value) in (("tree_type", "regression"), ("tree_type", "model"), ("evalfn", "mse")):
        raise refusal(place, f"set({name}, {value}) asks for a regression or model tree")
    if name not in LIMITS:
        bias.ignored += [f"set({name})"] * (name not in FILE_SETTINGS)
    elif value != "inf":
        try:
            number = float(show(value)) if name == "minacc" else int(show(value))
        except ValueError:
            number = -1
        if not 0 <= number < 1e9:
            raise GelogError(f"{place}: {name} takes a number of 0 or more, not {show(value)}.")
        change: dict[str, Any] = {LIMITS[name]: number - (name == "clauselength")}
        bias.limits = replace(bias.limits, **change)
