"""When a search is over. Only counted work decides, so a seed reproduces the moment."""

import math

from gelog.evolution.population import Individual, State
from gelog.fitness.problem import Problem
from gelog.fitness.support import may_be_patchwork, supported_clauses
from gelog.settings import Settings

PATIENCE = 700e3
PATIENCE_WHEN_EXACT = 15e3  # for each literal: a larger program is likelier to have a rival
PATIENCE_WHEN_SUPPORTED = 5e3
MAX_WORK = 24_000_000
PROGRESS = 0.03  # the share of the way to the highest fitness that counts as progress
PROGRESS_ERRORS = 20  # and so do this many errors fewer
FEW_ERRORS = 80
SMALL_PROGRAM = 20  # literals; a longer one has more places to improve
# Literals, and work. These were chosen on held-out parts of ten noisy tasks' training examples.
GROWN_PROGRAM, MOST_AGAIN = 30, 1.5e6
NEARLY_EXACT = 0.02, 0.1  # shares of the examples; fewer errors may well be stray labels
SMALL_TASK = 4000  # examples; more of them make each step dearer, and the patience longer
SHORT_PROGRAM = 24  # literals; helpers may well shorten a longer one
CONVINCING = 0.77  # of the highest fitness: a description of under 0.3 of the empty program's
OVERWHELMING = 0.95  # and of about a twentieth, at which its length no longer matters
# Where an exact program is likely. These are judgements, tried on the tasks of benchmarks/exact.py.
PERSISTENCE = 6e6  # further work without progress
AFTER_PERSISTING = 2e6  # once it has paid off: a long search also meets rules that fit by chance
CLEAN_SHARE = 0.75  # of the examples; each wrong label falls outside them one time in four
# For a weighted model. These are judgements: its first child does nearly all that can be done.
WEIGHTED_PATIENCE = 50e3  # once no related rows are left to look at
WEIGHTED_PROGRESS = 0.5  # in fitness


def note_progress(state: State, problem: Problem) -> None:
    """Call this on a new best. Small gains are kept, but only their sum renews the patience."""
    assert state.best
    fitness, errors = state.best.fitness, state.best.counts.errors
    earlier_fitness, earlier_errors = state.progress
    if problem.objective.signed:  # a weighted model's errors say little of its probabilities
        summarised = any(mode.predicate.aggregate for mode in problem.language.body)
        state.patience = WEIGHTED_PATIENCE if summarised else PATIENCE
        if fitness - earlier_fitness >= WEIGHTED_PROGRESS:
            state.progress, state.work_at_progress = (fitness, errors), problem.work
        return
    enough = max(PROGRESS * (problem.objective.highest - earlier_fitness), 1)
    if (
        fitness - earlier_fitness >= enough
        or earlier_errors - errors >= PROGRESS_ERRORS
        or not errors
    ):
        state.progress, state.work_at_progress = (fitness, errors), problem.work
    program, state.ordered = state.best.program, problem.length.ordered
    state.supported = not errors and supported_clauses(program, problem) == list(program.clauses)
    if problem.length.ordered or state.best.is_function:
        state.unfinished = (
            False  # a table seldom has an exact theory; a function has its own search
        )
    elif errors:
        state.unfinished = _looks_clean(state, state.best)
    else:
        state.unfinished = not state.supported and may_be_patchwork(program)


def _looks_clean(state: State, best: Individual) -> bool:
    """Whether one rule settles most of the examples with no exception. Noise spares no such part."""
    counts = best.counts
    positives, negatives = counts.tp + counts.fn, counts.tn + counts.fp
    rules = [(each.positives, each.negatives) for each in state.archive.entries.values()]
    rules.append((counts.tp, counts.fp))
    rejected = [negatives - n for p, n in rules if p == positives]
    accepted = [p for p, n in rules if not n]
    return max([0, *rejected, *accepted]) >= CLEAN_SHARE * (positives + negatives)


def stop_reason(state: State, settings: Settings) -> str | None:
    generations, stop = settings.evolution.generations, settings.stop
    if state.best is None:
        return None
    if generations is not None and state.generation >= generations:
        return "generations"
    unlimited = generations is not None or (stop.seconds and not stop.early)
    if state.work >= (stop.work or (math.inf if unlimited else MAX_WORK * stop.patience)):
        return "work"
    reason = _patience(state, state.best)[0]
    if state.archive.keeps_turn:
        return reason if state.archive.settled and stop.early else None
    allowed = 0.0
    if _worth_persisting(state):
        allowed = PERSISTENCE * stop.patience if _has_persisted(state) else math.inf
    elif _has_persisted(state):
        allowed = AFTER_PERSISTING * stop.patience
    over = _overtime(state, state.best, settings) > allowed
    return reason if stop.early and not state.untried and over else None


def persisting(state: State, settings: Settings) -> bool:
    """Whether the usual patience is used up, though an exact and convincing program is likely."""
    return _worth_persisting(state) and out_of_patience(state, settings)


def out_of_patience(state: State, settings: Settings) -> bool:
    return state.best is not None and _overtime(state, state.best, settings) > 0


def _has_persisted(state: State) -> bool:
    return any(name in state.standings["mutation"].values for name in state.last_resorts)


def _worth_persisting(state: State) -> bool:
    """The labels call for a better program, and the language is too rich to have been searched."""
    archive = state.archive
    return state.unfinished and archive.crowded and bool(archive.frontier and state.last_resorts)


def _overtime(state: State, best: Individual, settings: Settings) -> float:
    """The work without progress, less the usual patience."""
    patience = _patience(state, best)[1] * settings.stop.patience
    invented = best.program == state.archive.invented and not best.counts.errors
    if state.archive.skeletons_left and not invented:
        patience *= 10  # there are likely places that have not been searched at all
    return state.work - state.work_at_progress - patience


def helpers_needless(state: State, problem: Problem) -> bool:
    best = state.best
    if best and state.ordered and best.counts.errors > FEW_ERRORS:
        # A class that many rules explain in part needs more rules, and folding them is very dear.
        return best.program.literals > GROWN_PROGRAM
    return _settled(state, problem)


def _settled(state: State, problem: Problem) -> bool:
    """Whether the best program is exact, and too good to be a patchwork."""
    best = state.best
    if best is None or best.counts.errors:
        return False
    if best.program.literals > SHORT_PROGRAM:
        return overwhelming(state, problem)
    return state.supported or best.fitness >= CONVINCING * problem.objective.highest


def overwhelming(state: State, problem: Problem) -> bool:
    """Whether the best program explains nearly all, exact or not."""
    return state.best is not None and state.best.fitness >= OVERWHELMING * problem.objective.highest


def _patience(state: State, best: Individual) -> tuple[str, float]:
    """Why the search would stop, and after how much work without progress."""
    if state.patience is not None:
        return "no_progress", state.patience if state.archive.frontier else WEIGHTED_PATIENCE
    if best.counts.errors and state.ordered:
        # What one class's rules miss is lost to all the later ones, so many errors earn a long wait.
        longer = max(
            min(best.counts.errors / FEW_ERRORS, 8), min(best.program.literals / SMALL_PROGRAM, 4)
        )
        return "no_progress", PATIENCE * _promise(best, longer) + state.work_at_progress / 3
    if best.counts.errors:
        # A long program has grown by small gains, and those come further and further apart.
        spent = state.work_at_progress
        again = min(min(best.program.literals / GROWN_PROGRAM, 1) * spent, MOST_AGAIN)
        return "no_progress", PATIENCE * _promise(best) + max(again, spent / 3)
    each = PATIENCE_WHEN_SUPPORTED if state.supported else PATIENCE_WHEN_EXACT
    return "exact", each * min(best.program.literals, 30) + state.work_at_progress / 5


def _promise(best: Individual, least: float = 1.0) -> float:
    """How much longer to wait than on a small task with a little noise."""
    counts, examples, longer = best.counts, sum(best.counts), max(least, 1.0)
    if best.program.literals < GROWN_PROGRAM / 2:  # a whole rule may be missing
        longer = max(longer, min(counts.errors / FEW_ERRORS, 4))
    # Noise errs both ways. Errors on one side alone point to a rule that is too wide, or absent.
    too_wide = counts.errors >= 10 and not counts.fn
    nearly = NEARLY_EXACT[0] <= counts.errors / examples <= NEARLY_EXACT[1]
    one_sided = too_wide or (nearly and not (counts.fn and counts.fp))
    if one_sided and counts.tp and counts.tn:
        longer = max(longer, 3)
    return longer * math.sqrt(max(examples / SMALL_TASK, 1))
