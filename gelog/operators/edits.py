"""Mutations that edit their parent at one site. They differ only in how they open that site."""

import functools
from collections.abc import Callable

import numpy as np

from gelog.coverage.bindings import TooLarge
from gelog.coverage.oracle import Runaway
from gelog.fitness import costs
from gelog.guidance.bodies import roots
from gelog.guidance.edits.formulas import (
    Address,
    Choice,
    Conjunction,
    Goal,
    all_conjunctions,
    at,
    edited,
)
from gelog.guidance.edits.frames import is_step
from gelog.guidance.edits.move import Move
from gelog.guidance.edits.rewriting import is_fixed, merged
from gelog.logic.helpers import is_logical
from gelog.logic.language import Language
from gelog.logic.programs import Clause, Literal, Program
from gelog.operators.registry import Context, operator

Edit = Callable[[Move, Choice], Choice | None]
AGAIN = 0.33  # the chance of each random step before growth, and of each further clause of a helper
NEW_CLAUSE = 0.2  # the share of exceptions that begin a clause
DEEP = 0.5  # the share of edits of a recursive program that leave its steps as they are
RECURSIVE_ARITY = 2  # of a helper; each further argument multiplies the subgoals of one proof


def editing(edit: Edit) -> Callable[[Context, Program], Program]:
    """A mutation that reads its parent as a tree, and writes the edited tree out."""

    @functools.wraps(edit)
    def apply(context: Context, parent: Program) -> Program:
        program, random = _editable(context, parent), context.random
        steps = []
        if program.recursive and not context.language.extends_facts and random.random() < DEEP:
            steps = list(filter(is_step, program.clauses))
        if len(steps) > 1 and random.random() < 0.5:
            steps.remove(random.choice(steps))
        return _child(context, edit, program, tuple(steps)) or parent

    return apply


def _editable(context: Context, parent: Program) -> Program:
    usable = context.language.allows_program(parent) and is_logical(parent.clauses)
    return parent if usable else Program()


def _child(
    context: Context, edit: Edit, parent: Program, steps: tuple[Clause, ...]
) -> Program | None:
    """The recursive `steps` stay as they are, and the edit is tried on every call that they make."""
    guide = context.guide
    guide.problem.charge(costs.MOVE)
    library = guide.library(context.random)
    whole = library.speller.tree(parent)
    rest = (own for own, clause in zip(whole.alternatives, parent.clauses) if clause not in steps)
    tree = Choice(tuple(rest), False, whole.itself)
    try:
        move = Move(guide.problem, library, context.random, steps)
        move.borrow_from(whole)
        child = edit(move, tree)
        program = None if child is None or child == tree else move.program(child)
        if child is None or program is None or _never_ends(program, context.language):
            return None
        for clause in (each for each in program.clauses if each not in parent.clauses):
            guide.remember(clause)
        if move.cost(child) < move.cost(tree):
            library.keep(list(move.new_parts(tree, child)))
    except (TooLarge, Runaway):  # a chain can hand a sound predicate absurd inputs
        return None
    return program


def _never_ends(program: Program, language: Language) -> bool:
    """Whether it lacks a base case. Prolog may take long to find that it proves nothing."""
    return (
        program.recursive
        and not language.extends_facts
        and all(
            any(each.predicate == language.target and not each.negated for each in clause.body)
            for clause in program.clauses
        )
    )


def _relational(language: Language) -> bool:
    """What must be a function is left to the edits of values."""
    return not language.function_expected


def _inventing(language: Language) -> bool:
    return _relational(language) and language.limits.invention


def _negating(language: Language) -> bool:
    return _inventing(language) and (language.limits.negation or language.limits.negated_invention)


def _recursing(language: Language) -> bool:
    return _relational(language) and language.may_loop


def _descending(language: Language) -> bool:
    return _relational(language) and language.recursive and not language.extends_facts


@operator("mutation", "guided", _relational)
@editing
def grow(move: Move, tree: Choice) -> Choice | None:
    """Grows clauses for the positives that are missed, for as long as they pay."""
    return _with_clauses(move, tree)


@operator("mutation", "guided", _relational)
@editing
def regrow(move: Move, tree: Choice) -> Choice | None:
    """Drops some clauses, and grows others for as long as they pay."""
    count = min(len(tree.alternatives), 1 + int(move.random.expovariate(1)))
    dropped = move.random.sample(tree.alternatives, count)
    child = Choice(tuple(c for c in tree.alternatives if c not in dropped), False, tree.itself)
    for _ in range(count + 1 + move.thorough):
        longer = _with_clause(move, child)
        if longer is None or longer == child:
            break
        child = longer
    return child


@operator("mutation", "guided", _relational)
@editing
def refill(move: Move, tree: Choice) -> Choice | None:
    """Drops up to two conjuncts of a clause, at any depth, and grows the clause again."""
    if not tree.alternatives:
        return _with_clause(move, tree)
    address, conjunction = _any_place(move, tree)
    kept, _ = _split(move, conjunction, move.random.choice([0, 1, 1, 1, 2]))
    clause = address
    while len(clause) > 1 and isinstance(at(tree, clause[:-2])[clause[-2]], Goal):
        clause = clause[:-2]
    opened = edited(
        _helper_calling_itself(move, _calling_itself(move, tree), clause), address, kept
    )
    return move.completed(opened, clause, tree.alternatives)


@operator("mutation", "guided", _inventing)
@editing
def widen(move: Move, tree: Choice) -> Choice | None:
    """Grows alternatives to some conjuncts, which become a helper if they are none."""
    if not tree.alternatives:
        return _with_clause(move, tree)
    address, rest, old = _any_helper(move, tree)
    wider = Choice((*old.alternatives, ()), old.negated, old.itself)
    opened = edited(tree, address, (*rest, wider))
    return _with_alternatives(move, tree, opened, (*address, len(rest), len(old.alternatives)))


@operator("mutation", "guided", _negating)
@editing
def exclude(move: Move, tree: Choice) -> Choice | None:
    """Grows an exception, as a negated helper: in a clause, or near the start of a new one."""
    if tree.alternatives and move.random.random() >= NEW_CLAUSE:
        address, conjunction = _any_place(move, tree)
        opened = edited(tree, address, _split(move, conjunction, move.random.randint(0, 1))[0])
    else:
        kept = Choice(_some_of(move, tree.alternatives), False, tree.itself)
        opened = edited(kept, address := (len(kept.alternatives),), _head(move, kept))
        opened, address = _wandered(move, opened, address)
    before = at(opened, address)
    opened = edited(opened, address, (*before, Choice(((),), True)))
    return _with_alternatives(move, tree, opened, (*address, len(before), 0))


@operator("mutation", "guided", _recursing)
@editing
def recur(move: Move, tree: Choice) -> Choice | None:
    """Grows a clause from a step and a recursive call, for the target or for a helper.

    The parent answers that call. Other parts may do some of the same job, so some are dropped.
    """
    if not tree.alternatives:
        return _with_clause(move, tree)
    language, speller = move.language, move.library.speller
    address: Address
    in_helper = language.limits.invention and language.limits.recursive_invention
    if language.recursive and not (in_helper and move.random.random() < 0.5):
        opened = Choice(_some_of(move, tree.alternatives), False, tree.itself)
        itself = _calling_itself(move, opened if opened.alternatives else tree).itself
        opened, address = Choice(opened.alternatives, False, itself), (len(opened.alternatives),)
    else:
        place, rest, old = _any_helper(move, tree)
        kept = _some_of(move, old.alternatives) or old.alternatives
        itself = old.itself or speller.call_of(Choice(kept), move.frame_at(tree, place).types)
        rest, _ = _split(move, rest, move.random.randint(0, len(rest)))
        opened = edited(tree, place, (*rest, Choice(kept, old.negated, itself)))
        address = (*place, len(rest), len(kept))
    opened = edited(opened, address, ())
    types = move.frame_at(opened, address).types
    start = itself and move.library.recursive_call(itself, types, move.random)
    if not (itself and start) or len(itself.args) > max(move.arity, RECURSIVE_ARITY):
        return None
    return move.completed(edited(opened, address, (start,)), address, tree.alternatives)


@operator("mutation", "guided", _descending)
def descend(context: Context, parent: Program) -> Program:
    """Adds a step and a recursive call at random, and grows the clauses at which it may end."""
    language, random = context.language, context.random
    library = context.guide.library(random)
    head = Literal(language.target, tuple(range(language.target.arity)))
    call = library.recursive_call(head, library.root.types, random)
    step = library.speller.clause((call,), None) if call else None
    if step is None or not is_step(step):
        return parent
    share = random.random()
    kept = [each for each in _editable(context, parent).clauses if random.random() < share]
    program = Program(tuple(dict.fromkeys([*kept, step])))
    return (
        _child(context, _with_clauses, program, tuple(filter(is_step, program.clauses))) or parent
    )


@operator("mutation", "guided", _inventing)
@editing
def merge(move: Move, tree: Choice) -> Choice | None:
    """Makes two clauses one, with a helper for that in which they differ."""
    own = list(dict.fromkeys(tree.alternatives))
    if len(own) < 2:
        return None
    one, trees = own.pop(move.random.randrange(len(own))), []
    for other in move.random.sample(own, min(len(own), 8)):
        rest = (each for each in own if each != other)
        trees.append(move.library.tidied(Choice((*rest, merged(one, other)), False, tree.itself)))
    return move.pruned(min(trees, key=move.cost), tree.alternatives)


def _with_clauses(move: Move, tree: Choice) -> Choice | None:
    child = _with_clause(move, tree)
    while child and move.cost(child) < move.cost(tree):
        tree, child = child, _with_clause(move, child) or child
    return child


def _with_clause(move: Move, tree: Choice) -> Choice | None:
    address = (len(tree.alternatives),)
    opened = edited(_calling_itself(move, tree), address, _head(move, tree))
    return _grown(move, tree, opened, address)


def _with_alternatives(move: Move, parent: Choice, tree: Choice, address: Address) -> Choice | None:
    """Grow a helper's last clause, and at times more, since one alone may not pay for the helper."""
    while move.random.random() < AGAIN and (grown := move.grown(tree, address)):
        wider = edited(grown[0], address, at(grown[0], address), ())
        following = (*address[:-1], address[-1] + 1)
        if not len(move.mendable(wider, following)):
            break
        tree, address = wider, following
    return _grown(move, parent, tree, address)


def _calling_itself(move: Move, tree: Choice) -> Choice:
    """Ready for recursive calls, if the target may make them. Its known facts answer by themselves."""
    language, speller = move.language, move.library.speller
    if tree.itself or language.extends_facts or not (language.recursive and tree.alternatives):
        return tree
    program = move.program(tree)
    return Choice(tree.alternatives, False, speller.copy_of(program)) if program else tree


def _helper_calling_itself(move: Move, tree: Choice, clause: Address) -> Choice:
    """At times, ready for the helper of this clause to call itself, if it is a helper's."""
    limits = move.language.limits
    if len(clause) == 1 or not limits.recursive_invention or move.random.random() < 0.5:
        return tree
    place, index = clause[:-2], clause[-2]
    own = list(at(tree, place))
    old = own[index]
    assert isinstance(old, Choice)
    types = move.frame_at(tree, place).types
    itself = old.itself or move.library.speller.call_of(Choice(old.alternatives), types)
    if len(itself.args) > RECURSIVE_ARITY:
        return tree
    own[index] = Choice(old.alternatives, old.negated, itself)
    return edited(tree, place, tuple(own))


def _head(move: Move, tree: Choice) -> Conjunction:
    """What the head's constants demand, for a positive that the tree misses."""
    problem = move.problem
    missed = np.flatnonzero(~move.proved(tree)[: problem.positives])
    args = problem.examples.args[move.random.choice(missed) if len(missed) else 0]
    fitting = (r for r in roots(move.language) if all(args[e.args[0]] == e.args[1] for e in r))
    return tuple(map(Goal, next(fitting, ())))


def _grown(move: Move, parent: Choice, tree: Choice, address: Address) -> Choice | None:
    return move.completed(_wandered(move, tree, address)[0], address, parent.alternatives)


def _wandered(move: Move, tree: Choice, address: Address) -> tuple[Choice, Address]:
    """With any number of random steps at the address, and the place below the last.

    A step that only brings variables gains nothing, so growth would see no reason to take it.
    """
    while move.random.random() < AGAIN:
        types = move.frame_at(tree, address).types
        steps = [each for each in move.library.steps.on(types, 0) if each.new]
        if not steps:
            break
        (step,) = move.random.choices(steps, [each.odds / each.answers for each in steps])
        before = at(tree, address)
        tree = edited(tree, address, (*before, step.goal()))
        address += (len(before), 0) + (0, 0) * (len(step.literals) - 1)
    return tree, address


def _any_place(move: Move, tree: Choice) -> tuple[Address, Conjunction]:
    address, conjunction, _ = move.random.choice(all_conjunctions(tree, move.arity))
    return address, conjunction


def _any_helper(move: Move, tree: Choice) -> tuple[Address, Conjunction, Choice]:
    """A place, some of its conjuncts as one helper, and the others."""
    places = all_conjunctions(tree, move.arity)
    calls = [(a, own, each) for a, own, _ in places for each in own if isinstance(each, Choice)]
    if calls and move.random.random() < 0.5:
        address, conjunction, helper = move.random.choice(calls)
        return address, tuple(each for each in conjunction if each != helper), helper
    address, conjunction, _ = move.random.choice([each for each in places if each[1]] or places)
    count = move.random.choice([1, move.random.randint(1, len(conjunction) or 1)])
    rest, drawn = _split(move, conjunction, count)
    only = drawn[0] if len(drawn) == 1 else None
    return address, rest, only if isinstance(only, Choice) else Choice((drawn,))


def _some_of(move: Move, alternatives: tuple[Conjunction, ...]) -> tuple[Conjunction, ...]:
    share = move.random.random()
    return tuple(each for each in alternatives if move.random.random() > share**2)


def _split(move: Move, conjunction: Conjunction, count: int) -> tuple[Conjunction, Conjunction]:
    """What is left, and so many conjuncts drawn at random. The head's constants are never drawn."""
    loose = [each for each in conjunction if not is_fixed(each)]
    drawn = tuple(move.random.sample(loose, min(len(loose), count)))
    return tuple(each for each in conjunction if each not in drawn), drawn
