"""The notes that end a run: what was amiss, and why it fell short."""

import contextlib

from gelog.clock import Stopped
from gelog.diagnosis.findings import troubles
from gelog.diagnosis.reach import unreachable
from gelog.learning.learning import Learning
from gelog.learning.summary import Summary

INCOMPLETE = 0.75  # below this, the run looks for positives that the bias cannot reach


def closing_notes(summary: Summary, learning: Learning) -> list[str]:
    fits = summary.generalises and summary.train and summary.train.accuracy == 1
    session, task, findings = learning.session, learning.task, list(learning.findings)
    findings += troubles(session, findings)
    unhurried = summary.confirmed and summary.stop_reason in ("no_progress", "work")
    incomplete = summary.train and summary.train.completeness < INCOMPLETE
    if unhurried and not task.classes and (incomplete or not summary.generalises):
        with contextlib.suppress(Stopped):
            for language, examples in learning.languages:
                findings += unreachable(session, language, examples, learning.settings)
    notes = [each.text for each in findings if each.serious or not fits]
    if learning.stuck:
        notes.append(f"SWI-Prolog was stopped while {learning.stuck}.")
    if not summary.confirmed:
        notes.append(
            "There was no time to prove the program again, so any scores are the search's own."
        )
    elif summary.test is None and any(map(len, task.test.values())):
        notes.append("There was no time to score the held-out examples. `gelog score` does that.")
    if not summary.generalises and summary.stop_reason not in ("interrupted", "time_limit"):
        found = "No rule explains enough of the labels to pay for its size"
        if summary.clauses:
            found = "These rules fit no better than the best rules for random labels would"
        notes.append(
            f"Nothing generalises. {found}: the examples are too few or too noisy, or the "
            "predicates do not tell them apart. `gelog check` looks for the cause."
        )
    return notes
