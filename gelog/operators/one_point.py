"""Poli and Langdon's operators: one-point crossover and point mutation. Neither repairs a child."""

from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT
from gelog.logic.programs import Argument, Clause, Literal, Program
from gelog.logic.trees import common_region, program_of, tree_of
from gelog.operators.registry import Context, operator


@operator("recombination")
def one_point_crossover(context: Context, first: Program, *others: Program) -> Program:
    """Takes from a mate what lies below one link of their common region.

    Parents are drawn independently, so this is as good as keeping one of two children at random.
    """
    own, mate = tree_of(first), tree_of(context.random.choice(others or (first,)))
    links = common_region(own.shape, mate.shape)[1:]
    if not links:
        return first
    node, donated = context.random.choice(links)
    return program_of(own.grafted(node, mate, donated))


@operator("mutation")
def point_mutation(context: Context, parent: Program) -> Program:
    """Gives each body predicate and each argument another label, with probability `mutation.rate`."""
    return Program(tuple([_mutated(context, clause) for clause in parent.clauses]))


def _mutated(context: Context, clause: Clause) -> Clause:
    language, random, rate = context.language, context.random, context.settings.mutation.rate

    def relabel(index: int, options: list[Literal]) -> Clause:
        """One of the options in a literal's place; one that keeps the modes, if any does."""
        old = clause.head, *clause.body
        others = [(*old[:index], new, *old[index + 1 :]) for new in options if new != old[index]]
        clauses = [Clause(each[0], each[1:]) for each in others]
        return random.choice([*filter(language.allows, clauses)] or clauses or [clause])

    for index in range(1 + len(clause.body)):
        if index and random.random() < rate:
            clause = relabel(index, _other_predicates(language, clause.body[index - 1]))
        for place in range(len((clause.head, *clause.body)[index].args)):
            if random.random() < rate:
                clause = relabel(index, _other_arguments(language, clause, index, place))
    return clause


def _other_predicates(language: Language, old: Literal) -> list[Literal]:
    labels = {
        (mode.predicate, negated): None
        for mode in language.body
        for negated in (mode.negated, mode.negated or language.limits.negation)
        if mode.predicate.arity == len(old.args)
    }
    return [Literal(predicate, old.args, negated) for predicate, negated in labels]


def _other_arguments(language: Language, clause: Clause, index: int, place: int) -> list[Literal]:
    """The constants that a mode has for the place, or else the clause's variables and a new one."""
    old, labels = (clause.head, *clause.body)[index], list[Argument]()
    for mode in language.modes.get(old.predicate, ()) if index else [language.head]:
        if mode.marks[place] == CONSTANT:
            column = mode.positions(CONSTANT).index(place)
            labels += [row[column] for row in language.constants.get(mode, ())]
        else:
            used = clause.variables
            labels += [*used, min(set(range(len(used) + 1)).difference(used))]
    return [
        Literal(old.predicate, (*old.args[:place], new, *old.args[place + 1 :]), old.negated)
        for new in dict.fromkeys(labels)
    ]
