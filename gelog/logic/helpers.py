"""Makes helpers: predicates that a program defines for its own use.

A helper is named by the hash of its definition, which it carries. So two programs that found the
same helper share its cached answers, and a clause that moves to another program takes it along.
"""

import functools
import graphlib
import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence

import msgspec

from gelog.logic.modes import Mode
from gelog.logic.programs import (
    Aggregate,
    Clause,
    Definition,
    Literal,
    Predicate,
    Program,
    Signature,
    clauses_of,
)


class NotStratified(ValueError):
    """A predicate depends on its own negation, so the clauses have no single meaning.

    Without tabling that may be allowed: each of its proofs that ends is sound.
    """

    def __init__(self, predicate: Predicate) -> None:
        super().__init__(f"{predicate} depends on its own negation")
        self.predicate = predicate


def helper(
    mode: Mode, clauses: Iterable[Clause], *, tabled: bool = False, label: str = ""
) -> Predicate:
    """The helper that the clauses define. They are written for `mode.predicate`, a placeholder.

    `label` is the name to show. Without one, a name is made from what the clauses call.
    """
    return mutual_helpers([mode], clauses, tabled=tabled, labels=[label])[0]


def mutual_helpers(
    modes: Sequence[Mode],
    clauses: Iterable[Clause],
    *,
    tabled: bool = False,
    labels: Sequence[str] = (),
    aggregate: Aggregate | None = None,
) -> tuple[Predicate, ...]:
    """Helpers that may call each other: one for each mode's placeholder."""
    own = [mode.predicate for mode in modes]
    clauses = [clause.renumbered() for clause in clauses]
    for literal in (literal for clause in clauses for literal in clause.body):
        if literal.negated and literal.predicate in own and tabled:
            raise NotStratified(literal.predicate)

    def definition(stem: str) -> Definition:
        names = {old: Predicate(f"{stem}_{n}", old.arity) for n, old in enumerate(own)}
        signatures = tuple(
            Signature(names[mode.predicate].name, mode.marks, mode.types, label)
            for mode, label in zip(modes, labels or [""] * len(modes))
        )
        named = tuple(renamed(each, names) for each in clauses)
        return Definition(signatures, named, tabled, aggregate)

    content = msgspec.msgpack.encode(definition("helper"))
    return definition(f"helper_{hashlib.blake2b(content, digest_size=8).hexdigest()}").predicates


def mode_of(predicate: Predicate) -> Mode:
    """How a helper is called."""
    signature = signature_of(predicate)
    return Mode(predicate, signature.marks, signature.types)


def signature_of(predicate: Predicate) -> Signature:
    assert predicate.definition
    return next(each for each in predicate.definition.signatures if each.name == predicate.name)


def own_clauses(predicate: Predicate) -> list[Clause]:
    """The clauses whose head is this helper."""
    assert predicate.definition
    return [each for each in clauses_of(predicate.definition) if each.head.predicate == predicate]


def is_logical(clauses: Iterable[Clause]) -> bool:
    """Whether they have no cut, so that their order leaves their meaning alone."""
    return all(each.predicate.name != "!" for clause in clauses for each in clause.body)


@functools.lru_cache(1 << 12)
def is_plain(predicate: Predicate) -> bool:
    """Whether it is a helper that only names some conjunctions, with no recursion."""
    definition = predicate.definition
    if definition is None or definition.aggregate or definition.recursive:
        return False
    return is_logical(definition.clauses)


def renamed(clause: Clause, names: Mapping[Predicate, Predicate]) -> Clause:
    """The clause with some predicates replaced. The definitions of helpers stay as they are."""
    head, *body = (
        Literal(names.get(each.predicate, each.predicate), each.args, each.negated)
        for each in (clause.head, *clause.body)
    )
    return Clause(head, tuple(body))


def definitions_from(
    clauses: Sequence[Clause],
    target: Predicate,
    modes: Mapping[Predicate, Mode],
    tabled: Collection[Predicate] = (),
    *,
    keep_names: bool = False,
    stratified: bool = True,
) -> Program:
    """A program from plain clauses: each predicate that they define, but the target, is a helper.

    `modes` has a mode for each of those. With `keep_names`, they are shown under their own names.
    If they must be `stratified`, a predicate may negate itself only directly, and untabled.
    """
    callees = {each.head.predicate: set[Predicate]() for each in clauses}
    for clause in clauses:
        callees[clause.head.predicate].update(
            each.predicate for each in clause.body if each.predicate in callees
        )
    reach = _closure(callees)
    for clause in clauses if stratified else ():
        head = clause.head.predicate
        for literal in (each for each in clause.body if each.predicate != head or head in tabled):
            if literal.negated and head in reach.get(literal.predicate, ()):
                raise NotStratified(literal.predicate)
    # A helper calls the target by its plain name, so a cycle through the target joins no helpers.
    reach = _closure({p: own - {target} for p, own in callees.items() if p != target})
    groups = {p: tuple(q for q in reach if p in reach[q] and q in reach[p]) for p in reach}
    needs = {
        group: [groups[q] for q in reach if q in reach[group[0]] and q not in group]
        for group in groups.values()
    }
    made: dict[Predicate, Predicate] = {}
    for group in graphlib.TopologicalSorter(needs).static_order():
        helpers = mutual_helpers(
            [modes[each] for each in group],
            [renamed(each, made) for each in clauses if each.head.predicate in group],
            tabled=any(each in tabled for each in group),
            labels=[each.name for each in group] if keep_names else (),
        )
        made.update(zip(group, helpers))
    return Program(tuple(renamed(each, made) for each in clauses if each.head.predicate == target))


def unaliased(program: Program) -> Program:
    """If the program only passes its arguments on to a helper, that helper as the target."""
    if len(program.clauses) != 1 or len(program.clauses[0].body) != 1:
        return program
    head, (call,) = program.clauses[0].head, program.clauses[0].body
    definition = call.predicate.definition
    plain = len(set(head.variables)) == len(head.args) and head.args == call.args
    if definition is None or call.negated or not plain:
        return program
    others = [each for each in definition.predicates if each != call.predicate]
    return definitions_from(
        [renamed(each, {call.predicate: head.predicate}) for each in clauses_of(definition)],
        head.predicate,
        {each: mode_of(each) for each in others},
        others if definition.tabled else (),
    )


def _closure(callees: Mapping[Predicate, set[Predicate]]) -> dict[Predicate, set[Predicate]]:
    """For each predicate, itself and all that it leads to."""
    reach = {}
    for start in callees:
        found = [start]
        for predicate in found:
            found += callees[predicate].difference(found)
        reach[start] = set(found)
    return reach
