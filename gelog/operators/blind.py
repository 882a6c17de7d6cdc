"""The paper's operators, which never look at the examples. Their children keep to the modes."""

from collections.abc import Callable
from functools import partial

from gelog.logic.fresh import fresh_variables
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT
from gelog.logic.programs import Argument, Clause, Literal, Program
from gelog.operators.random_programs import random_clause, well_moded, with_literal
from gelog.operators.registry import Context, operator

# Beside operators that look at the examples, these seldom gain.
_blind = partial(operator, family="blind")


def _has_constants(language: Language) -> bool:
    return any(CONSTANT in mode.marks for mode in (language.head, *language.body))


@_blind("mutation")
def add_literal(context: Context, parent: Program) -> Program:
    return _edit(context, parent, lambda clause, _: with_literal(context, clause, len(clause.body)))


@_blind("mutation")
def drop_literal(context: Context, parent: Program) -> Program:
    """Drops a literal, and those that needed its outputs."""
    callable_part = context.language.callable_part
    return _edit(context, parent, lambda clause, index: callable_part(clause.without(index)))


@_blind("mutation")
def replace_literal(context: Context, parent: Program) -> Program:
    def replace(clause: Clause, index: int) -> Clause | None:
        changed = with_literal(context, clause.without(index), index)
        return changed and context.language.callable_part(changed)

    return _edit(context, parent, replace)


@_blind("mutation", applies=lambda language: language.limits.negation)
def negate_literal(context: Context, parent: Program) -> Program:
    def negate(old: Literal, _: Clause) -> Literal:
        return Literal(old.predicate, old.args, not old.negated)

    return _edit_literal(context, parent, negate)


@_blind("mutation")
def change_variable(context: Context, parent: Program) -> Program:
    """Replaces one occurrence of a variable by another variable, old or new."""

    def change(old: Literal, clause: Clause) -> Literal:
        places = [place for place, arg in enumerate(old.args) if isinstance(arg, int)]
        args, variables = list(old.args), clause.variables
        if places:
            new = context.random.choice([*variables, max(variables) + 1])
            args[context.random.choice(places)] = new
        return Literal(old.predicate, tuple(args), old.negated)

    return _edit_literal(context, parent, change)


@_blind("mutation", applies=_has_constants)
def change_constant(context: Context, parent: Program) -> Program:
    language = context.language

    def change(clause: Clause, _: int) -> Clause | None:
        literals = [clause.head, *clause.body]
        places = [
            n for n, literal in enumerate(literals) if len(literal.variables) < len(literal.args)
        ]
        if not places:
            return None
        old = literals[place := context.random.choice(places)]
        mode = (
            context.random.choice(language.modes.get(old.predicate, []) or [language.head])
            if place
            else language.head
        )
        if not language.constants.get(mode):
            return None
        new = dict(zip(mode.positions(CONSTANT), context.random.choice(language.constants[mode])))
        args = tuple(new.get(position, arg) for position, arg in enumerate(old.args))
        literals[place] = Literal(old.predicate, args, old.negated)
        return Clause(literals[0], tuple(literals[1:]))

    return _edit(context, parent, change)


@_blind("mutation")
def add_clause(context: Context, parent: Program) -> Program:
    clause = random_clause(context)
    return _fitted(context, [*parent.clauses, clause]) if clause else parent


@_blind("mutation")
def drop_clause(context: Context, parent: Program) -> Program:
    count = len(parent.clauses)
    return parent.splice(context.random.randrange(count)) if count > 1 else parent


@_blind("recombination")
def exchange_clauses(context: Context, *parents: Program) -> Program:
    """Takes each place's clause from a parent drawn for that place, if it has one there."""
    places = range(max(len(parent.clauses) for parent in parents))
    drawn = [context.random.choice(parents).clauses[place : place + 1] for place in places]
    return _fitted(context, [clause for own in drawn for clause in own] or [*parents[0].clauses])


@_blind("recombination")
def exchange_literals(context: Context, first: Program, *others: Program) -> Program:
    """One clause of the first parent gives up some literals, and takes some of each other's."""
    random = context.random

    def exchange(clause: Clause, _: int) -> Clause:
        body = [literal for literal in clause.body if random.random() < 0.7]
        for number, parent in enumerate(each for each in others if each.clauses):
            donor, fresh = random.choice(parent.clauses), fresh_variables(member=number)
            labels: dict[Argument, Argument] = dict(zip(donor.variables, fresh))
            labels |= {
                a: b for a, b in zip(donor.head.args, clause.head.args) if isinstance(a, int)
            }
            body += [literal.substitute(labels) for literal in donor.body if random.random() < 0.5]
        mixed = Clause(clause.head, tuple(dict.fromkeys(body)))
        return context.language.callable_part(mixed).renumbered()

    return _edit(context, first, exchange)


def _edit(
    context: Context, parent: Program, edit: Callable[[Clause, int], Clause | None]
) -> Program:
    """The parent with one clause edited at a random literal, or as it was if no edit is allowed."""
    random, chosen = context.random, 0

    def propose() -> Clause | None:
        nonlocal chosen
        clause = parent.clauses[chosen := random.randrange(len(parent.clauses))]
        edited = edit(clause, random.randrange(len(clause.body) or 1))
        return None if edited == clause else edited

    clause = well_moded(context, propose) if parent.clauses else None
    child = parent.splice(chosen, clause) if clause else parent
    return (
        child
        if not context.language.recursive or context.language.allows_program(child)
        else parent
    )


def _edit_literal(
    context: Context, parent: Program, edit: Callable[[Literal, Clause], Literal]
) -> Program:
    def edit_clause(clause: Clause, index: int) -> Clause:
        edited = [edit(old, clause) for old in clause.body[index : index + 1]]
        return Clause(clause.head, (*clause.body[:index], *edited, *clause.body[index + 1 :]))

    return _edit(context, parent, edit_clause)


def _fitted(context: Context, clauses: list[Clause]) -> Program:
    """A program of the distinct clauses, as many as the language allows."""
    program, limits = Program(tuple(dict.fromkeys(clauses))), context.language.limits
    recursive = context.language.recursive and program.recursive
    room = min(
        limits.max_clauses, limits.max_recursive_clauses if recursive else limits.max_clauses
    )
    return Program(program.clauses[:room])
