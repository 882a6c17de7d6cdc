"""Finds a recursive program that would fit, were it not that some of its proofs never end.

The trial searches a finite world: no predicate gives a value beyond those of the examples, and
recursion is tabled. What it finds is then proved in the real one.
"""

from dataclasses import replace

import numpy as np
from msgspec.structs import replace as replace_fields

from gelog.diagnosis.trials import Trials
from gelog.logic.helpers import renamed
from gelog.logic.modes import call_text
from gelog.logic.printing import program_text
from gelog.logic.programs import Predicate, Program
from gelog.prolog.session import CUT_SHORT


def endless_proof(trials: Trials) -> str | None:
    language, problem = trials.language, trials.problem
    computed = [m.predicate for m in language.background if not language.of_facts(m.predicate)]
    if not language.recursive or not computed:
        return None
    bounded = {each: _bounded(each, trials) for each in computed if not each.definition}
    modes = {
        m: replace_fields(m, predicate=bounded.get(m.predicate, m.predicate)) for m in language.body
    }
    trials.session.oracle.declare(list(modes.values()))
    finite = replace(
        language,
        body=tuple(modes.values()),
        constants={modes.get(mode, mode): each for mode, each in language.constants.items()},
        comparisons={modes.get(mode, mode): each for mode, each in language.comparisons.items()},
        closed=frozenset(modes.get(mode, mode) for mode in language.closed),
        facts=language.facts | set(bounded.values()),
        standalone=frozenset(bounded.get(each, each) for each in language.standalone),
    )
    found = trials.better(finite)
    if not found or not found.program.recursive:
        return None
    real = {new: old for old, new in bounded.items()}
    program = Program(tuple(renamed(clause, real) for clause in found.program.clauses))
    endless = np.flatnonzero(problem.prover.outcomes(program, max_cut=1) == CUT_SHORT)
    if not len(endless):
        return None
    return (
        f"A proof that never ends is in the way. This program would cut the errors from "
        f"{trials.current.counts.errors:,} to {found.counts.errors:,}{trials.sampled}, but its "
        f"proof of {problem.examples[endless[:1]].goals()[0]} does not end within "
        f"{problem.oracle.limit:,} inferences: {program_text(program)} Make the predicates that "
        "lead to the recursive call fail at some bound, or give a predicate that tests for it."
    )


def _bounded(predicate: Predicate, trials: Trials) -> Predicate:
    """The predicate, failing where an argument is a number outside the examples' range."""
    symbols = trials.session.oracle.symbols
    numbers = symbols.numbers(symbols.intern(trials.examples.args.ravel().tolist()))
    numbers = numbers[np.isfinite(numbers)]
    low, high = int(np.floor(numbers.min(initial=0))), int(np.ceil(numbers.max(initial=0)))
    slots = [f"{{{place}}}" for place in range(predicate.arity)]
    guards = [f"\\+ (number({x}), ({x} < {low} ; {x} > {high}))" for x in slots]
    goal = predicate.template or call_text(predicate, slots)
    return Predicate(predicate.name, predicate.arity, f"({', '.join([goal, *guards])})")
