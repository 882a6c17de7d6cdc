"""Whether a program that fits is made of rules, or has patches that few examples need."""

from msgspec.structs import replace

from gelog.fitness.problem import Problem
from gelog.logic.helpers import definitions_from, is_plain, mode_of, renamed
from gelog.logic.programs import Predicate, Program

SUPPORT = 2  # examples that need a clause, for each of its literals; a patch has fewer


def has_patch(program: Program, problem: Problem) -> bool:
    """Only a clause that has an alternative can be one. With recursion, only the target's are tried."""
    helpers = [] if program.has_recursion else list(filter(is_plain, program.helpers))
    names = {each: Predicate(each.name, each.arity) for each in helpers}
    modes = {names[each]: replace(mode_of(each), predicate=names[each]) for each in helpers}
    own = {problem.language.target, *helpers}
    clauses = [renamed(each, names) for each in program.all_clauses if each.head.predicate in own]
    heads = [each.head.predicate for each in clauses]
    for index, clause in enumerate(clauses):
        if heads.count(clause.head.predicate) > 1:
            others = clauses[:index] + clauses[index + 1 :]
            without = definitions_from(others, problem.language.target, modes, stratified=False)
            errors = problem.counts(problem.engine.coverage(without)).errors
            if errors < SUPPORT * (1 + len(clause.body)):
                return True
    return False
