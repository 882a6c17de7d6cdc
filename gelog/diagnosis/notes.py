"""The notes that end a run: what was amiss, and why it fell short."""

from collections.abc import Iterator

from gelog.clock import Stopped
from gelog.diagnosis.causes import causes, limit_may_bind, poor
from gelog.diagnosis.findings import kb_errors
from gelog.diagnosis.functions import function_notes, text_notes
from gelog.diagnosis.trials import Trials
from gelog.learning.chance import LEAST_BITS, evidence
from gelog.learning.learning import Learning
from gelog.learning.stages import without_negatives
from gelog.learning.summary import Summary, contradicts_the_verdict

MAX_NAMED = 5  # classes


def closing_notes(summary: Summary, learning: Learning) -> list[str]:
    fits = summary.generalises and summary.train and summary.train.accuracy == 1
    findings = learning.findings + kb_errors(learning.session, learning.findings)
    notes = [each.text for each in findings if each.serious or not fits]
    if presumed := summary.presumed:
        notes.append(
            f"With no negatives given, the search presumed {presumed.negatives:,}: random atoms that "
            f"are not among the positives. The program covers {presumed.covered:,} of them. Some "
            "may be true, so that is no error rate."
        )
    notes += function_notes(learning)
    notes += _never_answered(summary, learning)
    notes += _unfinished(summary, learning)
    if learning.task.pairs:
        notes += text_notes(summary, learning.task.pairs)
    elif summary.stop_reason != "interrupted":
        notes += _shortfall(summary, learning)
    return notes


def _never_answered(summary: Summary, learning: Learning) -> Iterator[str]:
    """Weighted rules may rank a rare class well, and yet never make it the likeliest."""
    table = summary.train.classes if summary.train else None
    if not (table and learning.progress.link and summary.generalises):
        return
    answers = {answer for row in table.values() for answer, count in row.items() if count}
    never = [name for name, row in table.items() if any(row.values()) and name not in answers]
    if never:
        yield (
            f"The model answers {' or '.join(never[:MAX_NAMED])} for no training row, as another "
            "class is always likelier. Rank the rows with `gelog predict --probabilities`, or "
            f"say what missing it costs, as in --set 'model.error_costs={{{never[0]}: 10}}'."
        )


def _unfinished(summary: Summary, learning: Learning) -> Iterator[str]:
    if learning.stuck:
        yield f"SWI-Prolog was stopped while {learning.stuck}."
    if not summary.confirmed:
        yield "There was no time to prove the program again, so any training scores are the search's own."
    if summary.test is None and any(map(len, learning.task.test.values())):
        yield "There was no time to score the held-out examples. `gelog score` does that."


def _shortfall(summary: Summary, learning: Learning) -> list[str]:
    """The causes that trials establish. Failing those, the verdict, and that the cause is unknown."""
    found, unexplained = list[str](), ""
    try:
        for trials, thorough in _trials(summary, learning):
            cut_short = (
                summary.stop_reason in ("work", "time_limit") or learning.settings.stop.patience < 1
            )
            own = [each.text for each in causes(trials, thorough, cut_short)]
            found += own
            if thorough and not own and not learning.task.tables:
                unexplained = unexplained or _unknown(trials, summary, learning)
    except Stopped:
        unexplained = "There was no time to look for the cause."
    if found:
        return found
    text = f"{_verdict(summary, learning)} {unexplained}".strip()
    return [text] if text else []


def _trials(summary: Summary, learning: Learning) -> Iterator[tuple[Trials, bool]]:
    """For each stage that errs, and whether so badly that every cause is worth a trial."""
    learned = learning.progress.learned
    if not summary.confirmed or summary.stop_reason == "generations" or learning.progress.link:
        return
    for index, (language, window) in learning.searched.items():
        stage = learned[index]
        thorough = not stage.generalises or poor(stage.counts)
        cheap = limit_may_bind(language) or (thorough and not learning.task.tables)
        if stage.counts.errors and cheap and learning.session.prolog.process.alive:
            earlier = [each.rules for each in learned[:index]]
            setting = learning.session, learning.settings, learning.task.bias, language
            yield Trials(*setting, window, stage.rules.program, earlier), thorough


def _unknown(trials: Trials, summary: Summary, learning: Learning) -> str:
    """With the counts of the table of scores, if that is about this program alone."""
    counts, sampled = trials.current.counts, trials.sampled
    if summary.train and len(learning.stages) == 1:
        counts, sampled = summary.train.counts, ""
        if guessed := summary.presumed:
            counts = counts._replace(tn=guessed.negatives - guessed.covered, fp=guessed.covered)
    fault = f"misses {counts.fn:,} of {counts.tp + counts.fn:,} positives"
    if counts.consistency < counts.completeness:
        presumed = "presumed " if trials.examples.positives == len(trials.examples) else ""
        fault = f"covers {counts.fp:,} of {counts.tn + counts.fp:,} {presumed}negatives"
    return (
        f"The program for {trials.language.target} {fault}{sampled}, and the cause is unknown: "
        "short trials with a wider bias did not find a much better one."
    )


def _verdict(summary: Summary, learning: Learning) -> str:
    if summary.generalises:
        return ""
    trusted = any(each.generalises for each in learning.progress.learned)
    if trusted and summary.clauses and contradicts_the_verdict(summary):
        if not (summary.test and summary.test.auc is not None and summary.test.auc <= 0.5):
            return "The program is wrong on most examples, so it is not taken to generalise."
        return "The rules do not generalise: they rank the held-out examples no better than chance."
    if trusted:
        return (
            "The labels are not random: the search met a rule that tells them apart better than "
            "chance. But none gains enough to pay for its size. Lower fitness.size to see such rules."
        )
    if summary.test and evidence(summary.test.counts) > LEAST_BITS:
        return "The training examples alone could not rule out luck, but the held-out ones do."
    if summary.clauses == 1 and summary.train and summary.train.accuracy == 1:
        return (
            "The rule fits every example, but they are too few to rule out luck. Test it on more."
        )
    if without_negatives(learning.task):  # positives alone are no labels that could be random
        exact = summary.train and summary.train.accuracy == 1
        return (
            "The examples are too few to show that the program holds beyond them." if exact else ""
        )
    if summary.clauses:
        return (
            "Nothing generalises, as far as these examples show: a search among programs of this "
            "size could fit as many random labels as well."
        )
    return (
        "Nothing generalises, as far as this search shows: no rule that it met tells the labels "
        "apart better than the best rule for random labels would."
    )
