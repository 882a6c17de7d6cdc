"""Gives a model of a table's text the rivals by which `predict` marks the unsure rows."""

from msgspec.structs import replace

from gelog.clock import Stopped
from gelog.guidance.rivals import rivals_of
from gelog.learning.learning import Learning
from gelog.model.model import Model

UNMARKED = "so `predict` marks only the rows that get no answer."


def with_rivals(model: Model, learning: Learning) -> tuple[Model, list[str]]:
    """With a note if it could not look for them."""
    program = model.rule_sets[0].program
    if not (model.pairs and program.clauses):
        return model, []
    late = f"There was no time to look for other programs that fit, {UNMARKED}"
    if not (learning.searched and learning.session.prolog.process.alive):
        return model, [late]
    try:
        problem = learning.session.problem(*learning.searched[0], (1, 1), learning.settings)
        rivals = rivals_of(problem, program)
    except Stopped:
        return model, [late]
    if rivals is None:
        return model, [f"No other programs are sought beside a recursive one, {UNMARKED}"]
    return replace(model, rivals=rivals), []
