"""A bias from Aleph's declarations, which gelog's own kb files use too."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from gelog.errors import GelogError, suggestion
from gelog.logic.modes import ALL_ANSWERS, ANY_TYPE, CONSTANT, INPUT, Mode, parse_mode
from gelog.logic.programs import Predicate
from gelog.logic.terms import Compound, Term, as_compound, show
from gelog.prolog.reading import Declaration
from gelog.task.aggregates import declares_aggregate, read_aggregate
from gelog.task.heads import flattened, merged
from gelog.task.restrictions import most_new_variables, most_uses
from gelog.task.task import Bias

MODES = ("modeh", "modeb", "mode")
SETTERS = ("set", "aleph_set")
OBEYED = (*MODES, *SETTERS, "noset", "determination", "read_all", "constraint")
LIMITS = {
    "clauselength": "max_body",
    "i": "max_depth",
    "noise": "max_negatives",
    "minpos": "min_positives",
    "minacc": "min_accuracy",
}
OF_EACH_CLAUSE = ("noise", "minpos", "minacc")  # a recursive clause covers nothing by itself
RESTRICTIONS = {"language": most_uses, "newvars": most_new_variables}
FILE_SETTINGS = ("train_pos", "train_neg", "test_pos", "test_neg")
REFUSED = {
    "abducible": "abducible/1 asks for abduction",
    "lazy_evaluate": "lazy_evaluate/1 computes constants from all examples at once",
    "model": "model/1 asks for a model tree",
}
NEGATION = Predicate("not", 1)


def read_declarations(
    declarations: Sequence[Declaration], targets: set[Predicate], defined: Collection[str] = ()
) -> Bias:
    """`mode/2` gives a head only to `targets`, which have examples. The kb's hooks are `defined`."""
    refuse_unsupported(declarations)
    bias, settings = Bias(), settings_in(declarations)
    called = _read_modes(bias, _named(declarations, MODES), targets)
    determinations = list(map(_determination, _named(declarations, ["determination"])))
    if not bias.heads and not bias.body:
        called = _stand_in_for_modes(bias, determinations, targets)
    if bias.heads:
        _apply_determinations(bias, determinations, called)
    unused = [f"set({name})" for name, each in settings.items() if not _apply(bias, name, each)]
    unused += _apply_hooks(bias, settings, defined)
    if determinations and not bias.heads:
        unused.append("determination/2")
    recursive = any(
        m.predicate == h.predicate for h in bias.heads for m in bias.body_of(h.predicate)
    )
    if recursive and (stated := [name for name in OF_EACH_CLAUSE if name in settings]):
        unused.append(f"set({' or '.join(stated)}) for a recursive program")
    bias.constrained |= bool(_named(declarations, ["constraint"]))
    bias.note_unused([*unused, *(described(d) for d in declarations if not is_obeyed(d))])
    return bias


def add_body_modes(bias: Bias, declarations: Iterable[Declaration]) -> None:
    """Add `modeb` lines from outside the bias. No determination bars them, and `any` is no type."""
    for declaration in _without_aggregates(bias, declarations):
        mode = _mode(declaration)[1]
        types = tuple(ANY_TYPE if kind == "any" else kind for kind in mode.types)
        bias.add([Mode(mode.predicate, mode.marks, types, mode.recall, mode.negated)])
        bias.places.setdefault(mode.predicate, declaration.place)


def settings_in(declarations: Iterable[Declaration]) -> dict[str, Declaration]:
    """The last `set/2` of each setting, unless `noset/1` has undone it."""
    settings = {}
    for declaration in _named(declarations, (*SETTERS, "noset")):
        name = show(declaration.term.args[0])
        settings[name] = declaration
        if declaration.term.name == "noset":
            del settings[name]
    return settings


def is_obeyed(declaration: Declaration) -> bool:
    """Whether it is one of Aleph's that gelog reads, with the arguments that Aleph's has."""
    name, arity = declaration.term.name, len(declaration.term.args)
    arities = {"noset": [1], "read_all": [1, 2, 3], "constraint": [0]}.get(name, [2])
    return name in OBEYED and arity in arities


def described(declaration: Declaration) -> str:
    term = declaration.term
    hint = "" if term.name in OBEYED else suggestion(term.name, OBEYED, closeness=0.75)
    place = f"{declaration.file.name}:{declaration.line}"
    return f"{term.name}/{len(term.args)} ({place}{'.' + hint if hint else ''})"


def refuse_unsupported(declarations: Iterable[Declaration]) -> None:
    for declaration in declarations:
        if declaration.term.name in REFUSED:
            raise _refusal(declaration, REFUSED[declaration.term.name])


def _refusal(declaration: Declaration, reason: str) -> GelogError:
    return GelogError(
        f"{declaration.place}: {reason}, which gelog does not do. Remove it to learn rules."
    )


def _named(declarations: Iterable[Declaration], names: Collection[str]) -> list[Declaration]:
    return [each for each in declarations if each.term.name in names and is_obeyed(each)]


def _without_aggregates(bias: Bias, declarations: Iterable[Declaration]) -> list[Declaration]:
    """The other modes. The aggregates go to the bias, and need no determination."""
    others = []
    for declaration in declarations:
        if declares_aggregate(declaration):
            bias.aggregates.append(read_aggregate(declaration))
        else:
            others.append(declaration)
    return others


def _mode(declaration: Declaration) -> tuple[Compound, Mode]:
    (recall, term), place = declaration.term.args, declaration.place
    if not (recall == "*" or (isinstance(recall, str) and recall.isdecimal() and int(recall))):
        raise GelogError(f"{place}: a recall is * or a whole number above 0, not {show(recall)}.")
    if isinstance(term, int) or not _is_name(as_compound(term).name):
        raise GelogError(f"{place}: {show(term)} is not a mode. Write one like p(+type, -type).")
    goal = as_compound(term)
    mode = parse_mode(goal, ALL_ANSWERS if recall == "*" else int(recall))
    if goal.args and not mode.marks:
        raise GelogError(f"{place}: mark each argument of {show(goal)} with +, - or #.")
    return goal, mode


def _is_name(text: str) -> bool:
    return not (text[0].isdigit() or text[0] == '"' or text in ("[]", "'[|]'", "','", ";", ":-"))


def _read_modes(
    bias: Bias, declarations: list[Declaration], targets: set[Predicate]
) -> dict[Mode, Predicate]:
    """Returns, for each body mode, the predicate by which a determination names it."""
    heads: dict[Predicate, list[Mode]] = {}
    unpacking: dict[Predicate, list[Mode]] = {}
    called = {}
    for declaration in _without_aggregates(bias, declarations):
        kind, (goal, mode) = declaration.term.name, _mode(declaration)
        predicate = Predicate(goal.name, len(goal.args))
        if kind == "modeh" or predicate in targets:
            mode, parts = flattened(goal, mode.recall)
            if kind != "modeb":
                heads.setdefault(predicate, []).append(mode)
                unpacking.setdefault(predicate, []).extend(parts)
        if kind != "modeh":
            called[mode] = NEGATION if mode.negated else predicate
        bias.places.setdefault(mode.predicate, declaration.place)
    bias.add(called)
    joined = list(map(merged, heads.values()))
    bias.heads = [head for head, _ in joined]
    for head, equalities in joined:
        bias.imply(head.predicate, unpacking[head.predicate] + equalities)
    return called


def _determination(declaration: Declaration) -> tuple[Predicate, Predicate]:
    sides = []
    for side in map(as_compound, declaration.term.args):
        if (side.name, len(side.args)) != ("/", 2) or not re.fullmatch(
            r"\d\d?", show(side.args[1])
        ):
            raise GelogError(
                f"{declaration.place}: a determination names two predicates with their arities. "
                "Write one like determination(target/2, parent/2)."
            )
        name, arity = map(show, side.args)
        sides.append(NEGATION if name == "\\+" else Predicate(name, int(arity)))
    return sides[0], sides[1]


def _stand_in_for_modes(
    bias: Bias, determinations: list[tuple[Predicate, Predicate]], targets: set[Predicate]
) -> dict[Mode, Predicate]:
    """With no modes at all, any argument may be any variable, as in an untyped Popper bias."""

    def untyped(predicate: Predicate) -> Mode:
        return Mode(predicate, INPUT * predicate.arity, (ANY_TYPE,) * predicate.arity)

    pairs = [(target, called) for target, called in determinations if target in targets]
    bias.heads = list(dict.fromkeys(untyped(target) for target, _ in pairs))
    bias.add(untyped(called) for _, called in pairs)
    bias.undirected = {called for _, called in pairs} - targets
    bias.free_facts = True
    return {mode: mode.predicate for mode in bias.body}


def _apply_determinations(
    bias: Bias, determinations: list[tuple[Predicate, Predicate]], called: dict[Mode, Predicate]
) -> None:
    """A target that has determinations may use only the modes that they name."""
    heads = [head.predicate for head in bias.heads]
    for head in heads:
        if named := {body for target, body in determinations if target == head}:
            barred = (mode for mode, predicate in called.items() if predicate not in named)
            bias.barred.setdefault(head, set()).update(barred)
    for side, known, kind in ((0, set(heads), "head"), (1, set(called.values()), "body")):
        for name in dict.fromkeys(
            str(pair[side]) for pair in determinations if pair[side] not in known
        ):
            hint = suggestion(name, sorted(map(str, known)))
            bias.notes.append(f"A determination names {name}, which has no {kind} mode.{hint}")


def _apply(bias: Bias, name: str, declaration: Declaration) -> bool:
    """Obey a setting. False if it means nothing here."""
    value = declaration.term.args[1]
    if (name, value) in (("tree_type", "regression"), ("tree_type", "model"), ("evalfn", "mse")):
        raise _refusal(declaration, f"set({name}, {value}) asks for a regression or model tree")
    if name not in (*LIMITS, *RESTRICTIONS, "dependent"):
        return name in FILE_SETTINGS
    if show(value) in ("inf", "1.0Inf"):
        return True
    number = _number(name, value, declaration.place)
    if name == "dependent":  # a classification tree's class is a constant of the head
        bias.heads = [_with_constant(head, int(number) - 1) for head in bias.heads]
    elif name in RESTRICTIONS:
        implied = {mode.predicate for mode in bias.implied}
        bias.restrictions.append(RESTRICTIONS[name](int(number), implied))
    else:
        change: dict[str, Any] = {LIMITS[name]: number - 1 if name == "clauselength" else number}
        bias.limits = replace(bias.limits, **change)
    return True


def _number(name: str, value: Term, place: str) -> float:
    try:
        number = float(show(value))
    except ValueError:
        number = -1
    if not 0 <= number < 1e9 or (name != "minacc" and number != int(number)):
        kind = "a number" if name == "minacc" else "a whole number"
        raise GelogError(f"{place}: {name} takes {kind} of 0 or more, not {show(value)}.")
    return number if name == "minacc" else int(number)


def _with_constant(head: Mode, position: int) -> Mode:
    marks = (CONSTANT if index == position else mark for index, mark in enumerate(head.marks))
    return Mode(head.predicate, "".join(marks), head.types, head.recall)


def _apply_hooks(
    bias: Bias, settings: dict[str, Declaration], defined: Collection[str]
) -> list[str]:
    """Obey or refuse the predicates that Aleph would call, and return those that are unused."""
    hooks = set(defined) - {str(mode.predicate) for mode in bias.body}
    if "cost/3" in hooks and "evalfn" in settings:
        raise _refusal(settings["evalfn"], "cost/3 replaces the measure of a clause")
    bias.constrained = "prune/1" in hooks
    if "refine/2" not in hooks or "refine" not in settings:
        return []
    if not bias.body:
        raise _refusal(settings["refine"], "refine/2 stands in for modes")
    return ["refine/2"]
