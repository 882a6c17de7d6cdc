"""What may be wrong with a task. `check` reports all of it, and `run` what matters."""

from collections import defaultdict

import numpy as np

from gelog.errors import suggestion
from gelog.guidance.survey import Finding
from gelog.runs.session import Session
from gelog.task.declarations import unknown_determinations
from gelog.task.examples import Examples
from gelog.task.task import Task


def task_findings(session: Session, task: Task) -> list[Finding]:
    """Those that need no search."""
    bias = task.bias
    found = list(bias.notes)
    if bias.ignored:
        found.append(
            f"Ignored, as they steer another tool's search: {', '.join(dict.fromkeys(bias.ignored))}."
        )
    declared = [mode.predicate.name for mode in bias.body]
    for name in unknown_determinations(bias):
        found.append(
            f"A determination names {name}, which has no body mode.{suggestion(name, declared)}"
        )
    for target, examples in task.train.items() if not task.classes else ():
        if str(target) in session.prolog.user_predicates():
            found.append(
                f"The target {target} is already defined in the background knowledge. The learned "
                "program replaces that definition: remove it, or rename the target."
            )
        if both := _contradictions(examples):
            found.append(
                f"{both[0]} is both positive and negative ({len(both):,} in all). Remove one label."
            )
        if examples.positives == len(examples) > 0:
            found.append(
                f"{target} has no negatives, so random atoms that are not positives stand in for them."
            )
    return [Finding(text) for text in found]


def _contradictions(examples: Examples) -> list[str]:
    goals: defaultdict[int, list[str]] = defaultdict(list)
    for label in (0, 1):
        goals[label] = examples[np.equal(examples.labels, label)].goals()
    negatives = set(goals[0])
    return [goal for goal in dict.fromkeys(goals[1]) if goal in negatives]
