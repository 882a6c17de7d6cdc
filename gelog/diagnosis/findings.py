"""What may be wrong with a task. `check` reports all of it, and `run` what matters."""

from collections.abc import Sequence

import numpy as np

from gelog.coverage.arrays import flags_at
from gelog.coverage.oracle import Oracle
from gelog.errors import suggestion
from gelog.finding import Finding, Kind
from gelog.logic.modes import Mode
from gelog.session import Session
from gelog.task.examples import Examples
from gelog.task.task import Task


def task_findings(session: Session, task: Task) -> list[Finding]:
    """Those that need no search."""
    bias = task.bias
    found = list(bias.notes)
    for target, examples in task.train.items() if not task.classes else ():
        called = any(mode.predicate == target for mode in bias.body_of(target))
        if called and session.prolog.has_facts(target):
            found.append(
                f"The background knowledge has facts of the target {target}. Rules may call them, "
                "and each example is judged without its own fact."
            )
        elif str(target) in session.prolog.user_predicates():
            found.append(
                f"The target {target} is already defined in the background knowledge. The learned "
                "program replaces that definition: remove it, or rename the target."
            )
        if both := _contradictions(examples):
            found.append(
                f"{both[0]} is both positive and negative ({len(both):,} in all). Remove one label."
            )
        if not task.tables:
            found += _strangers(session.oracle, bias.body_of(target), examples)
    return [Finding(text) for text in found]


def kb_errors(session: Session, known: list[Finding]) -> list[Finding]:
    """The predicates that have raised or been cut short so far, and are still in use.

    A built-in with no mode comes from a starting theory. The search may hand it any type.
    """
    left_out = {each.predicate for each in known if each.kind is Kind.LEFT_OUT}
    with_modes = {mode.predicate for mode in session.task.bias.body}
    return [
        Finding(f"{predicate} sometimes {error}. Such calls prove nothing, negated or not.")
        for predicate, error in session.oracle.errors.items()
        if predicate not in left_out
        and (predicate in with_modes or str(predicate) in session.prolog.user_predicates())
    ]


def _strangers(oracle: Oracle, body: Sequence[Mode], examples: Examples) -> list[str]:
    """If all knowledge is facts, it says nothing of examples whose values are written another way."""
    defined = [mode.predicate for mode in body if oracle.kind(mode.predicate) != "undefined"]
    tables = [oracle.facts(predicate) for predicate in defined]
    facts = [rows.ravel() for rows in tables if rows is not None]
    values = examples.args[:: len(examples) // 1000 + 1].ravel().tolist()
    if not values or not any(map(len, facts)) or len(facts) < len(tables):
        return []
    own = oracle.symbols.intern(values)
    known = flags_at(np.concatenate(facts), len(oracle.symbols.texts))
    if known[own].any():
        return []
    hint = suggestion(values[0], oracle.symbols.show(np.flatnonzero(known)[:5000]))
    return [
        f"No fact has the examples' values, such as {values[0]}. Write them as the kb does.{hint}"
    ]


def _contradictions(examples: Examples) -> list[str]:
    """Only examples that share their first argument with one of the other label are spelled out."""
    positive = np.equal(examples.labels, 1)
    if examples.predicate.arity:
        firsts = examples.args[:, 0]
        shared = set(firsts[positive].tolist()).intersection(firsts[~positive].tolist())
        suspects = np.fromiter(map(shared.__contains__, firsts.tolist()), bool, len(firsts))
        examples, positive = examples[suspects], positive[suspects]
    negatives = set(examples[~positive].goals())
    return [goal for goal in dict.fromkeys(examples[positive].goals()) if goal in negatives]
