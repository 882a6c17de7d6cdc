"""A task, explained without learning."""

import textwrap
from typing import NamedTuple

import numpy as np

from gelog.adaptation.registry import method_named
from gelog.diagnosis.causes import causes, poor
from gelog.diagnosis.findings import kb_errors, task_findings
from gelog.diagnosis.trials import SAMPLE, WORK, Trials
from gelog.finding import Finding
from gelog.logic.language import Language
from gelog.logic.programs import Program
from gelog.operators.registry import check_operators
from gelog.schemata.observers import observers_for
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.examples import Examples
from gelog.task.sources import configured
from gelog.task.task import Task

CHECK_WORK = (
    4 * WORK
)  # so that no change to the task is credited with what a little more would find


class Checked(NamedTuple):
    """How gelog reads a task, and the faults that it finds."""

    lines: list[str]
    findings: list[Finding]


def check(session: Session, settings: Settings) -> Checked:
    task = configured(session.task, settings)
    method_named(settings.adaptation.method)
    check_operators(settings.evolution.operators)
    observers_for(settings, task, session.prolog.process.clock)
    lines, findings = task.schema_text().splitlines(), task_findings(session, task)
    bias = task.bias
    for head in bias.heads:
        examples = task.train[head.predicate]
        sample = examples[examples.sample(SAMPLE, settings.seed)]
        lines += [f"Target {head}", f"  {_counts(task, examples)} to learn from"]
        if len(held := task.test.get(head.predicate, examples[:0])):
            lines.append(f"  {_counts(task, held)} held out")
        if task.classes:
            sample = sample.against_rest(int(sample.labels[0]))
        language, own = session.language(bias, head, sample)
        lines += _language_lines(session, language, task)
        findings += own
        findings += kb_errors(session, findings)
        searched = not (task.tables or task.pairs or any(each.fatal for each in own))
        if searched and sample.positives:
            trials = Trials(session, settings, bias, language, sample, Program())
            trials.current = trials.search(language, CHECK_WORK)
            lines.append(_search_line(trials))
            findings += kb_errors(session, findings)
            errors = dict(session.oracle.errors)
            if poor(trials.current.counts):
                findings += causes(trials, thorough=True)
            session.oracle.errors = errors  # those of calls that only a trial makes are no faults
    return Checked(lines, list(dict.fromkeys(findings)))


def _search_line(trials: Trials) -> str:
    tp, fn, tn, fp = trials.current.counts
    kind = (
        "presumed negatives" if trials.examples.positives == len(trials.examples) else "negatives"
    )
    against = f", and {fp:,} of {tn + fp:,} {kind}" if tn + fp else ""
    return f"  a short search covers {tp:,} of {tp + fn:,} positives{against}{trials.sampled}"


def _counts(task: Task, examples: Examples) -> str:
    if task.pairs:
        return f"{len(examples):,} rows"
    if (amounts := examples.amounts) is not None:
        return f"{len(amounts):,} amounts between {amounts.min():,.10g} and {amounts.max():,.10g}"
    names = task.classes or ("negative", "positive")
    counts = np.bincount(examples.labels, minlength=len(names)).tolist()
    return ", ".join(f"{count:,} {name}" for name, count in reversed([*zip(names, counts)]))


def _language_lines(session: Session, language: Language, task: Task) -> list[str]:
    limits = language.limits
    if task.pairs:
        names = dict.fromkeys(mode.predicate.name for mode in language.background)
        text = f"the vocabulary: {', '.join(names)}"
        return textwrap.wrap(text, 100, initial_indent="  ", subsequent_indent="    ")
    lines = [
        f"  at most {limits.max_clauses} clauses, with {limits.max_body} body literals and "
        f"{limits.max_vars} variables each",
        f"  recursion: {'yes' if language.recursive else 'no'}; "
        f"negation: {'yes' if limits.negation else 'only as declared'}",
    ]
    for mode in () if task.tables else language.background:
        kind, clauses, _ = session.prolog.definition(mode.predicate)
        made = f"{clauses:,} facts" if kind == "facts" else "computed"
        constants = (
            f", {len(language.constants[mode])} constants seen"
            if mode in language.constants
            else ""
        )
        lines.append(
            f"  {mode}: {'a threshold' if mode in language.comparisons else made + constants}"
        )
    return lines
