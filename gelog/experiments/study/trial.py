"""One run of a study. It needs no folder, and hands back a few figures and curves."""

import math
import time
from statistics import fmean

from msgspec import Struct

from gelog.clock import Stopped
from gelog.errors import GelogError
from gelog.evolution.population import Generation, Individual, State
from gelog.experiments.study.measures import FIGURES
from gelog.experiments.validation import Split
from gelog.fitness.problem import Problem
from gelog.learning.checkpoint import Checkpoint
from gelog.learning.fit import Fit
from gelog.model.scores import NO_ANSWER, Scores
from gelog.session import Session
from gelog.settings import Settings

CURVE_POINTS = 100


class Curves(Struct, frozen=True):
    """Each list has a value for each of `generations`, which are thinned in a long run."""

    generations: list[int]
    best: list[float]
    mean: list[float]
    probabilities: dict[str, list[float]]


class Trial(Struct, frozen=True):
    """The result of one seed, on one task or one of its folds, in one cell of a study's grid."""

    task: int
    cell: int
    seed: int
    stop_reason: str
    measures: dict[str, float]
    program: str
    curves: Curves
    seconds: float
    fold: str = ""


class _Point(Struct, frozen=True, gc=False):
    best: float
    mean: float
    best_error: float
    mean_error: float
    probabilities: dict[str, float]


class _Observer:
    """A recorder that keeps, for each generation, the island with the fittest program."""

    def __init__(self) -> None:
        self.points: dict[int, _Point] = {}
        self.fitness = 0.0
        self.last_gain = 0  # the generation in which the best program was born

    def record(
        self, generation: Generation, number: int, island: int, problem: Problem, name: str
    ) -> None:
        population = generation.population
        if generation.best.number >= generation.evaluations - len(generation.children):
            self.last_gain = number
        if number not in self.points or population[0].fitness > self.points[number].best:
            self.points[number] = _Point(
                population[0].fitness,
                fmean([each.fitness for each in population]),
                _error(population[0]),
                fmean(map(_error, population)),
                {each.operator: each.probability for each in generation.operators},
            )

    def due(self) -> bool:
        return False

    def save(self, checkpoint: Checkpoint) -> None:
        """Called at the end of each search."""
        states = [State.decoded(each) for each in checkpoint.islands]
        self.fitness = max(state.best.fitness for state in states if state.best)

    def errors(self) -> dict[str, float]:
        """Table 1's four errors: the lowest and the mean, over the generations."""
        series = {
            "individual": [point.best_error for point in self.points.values()],
            "generation": [point.mean_error for point in self.points.values()],
        }
        return {
            f"{over}_error_{of}": reduce(values)
            for over, reduce in (("best", min), ("mean", fmean))
            for of, values in series.items()
            if values
        }

    def curves(self) -> Curves:
        numbers = sorted(self.points)
        numbers = sorted({*numbers[:: len(numbers) // CURVE_POINTS + 1], *numbers[-1:]})
        points = [self.points[number] for number in numbers]
        names = dict.fromkeys(name for point in points for name in point.probabilities)
        return Curves(
            numbers,
            [round(point.best, 3) for point in points],
            [round(point.mean, 3) for point in points],
            {name: [round(p.probabilities.get(name, 0), 3) for p in points] for name in names},
        )


def run_trial(
    session: Session,
    settings: Settings,
    task: int,
    cell: int,
    label: str,
    split: Split | None = None,
) -> Trial:
    began, observer = time.monotonic(), _Observer()
    try:
        fit = Fit(
            session, settings, split.task(session.task, settings) if split else None, observer
        )
        fit.learn()
        summary = fit.summary()
        if session.prolog.process.clock.interrupted:  # half a run is no result
            raise Stopped("interrupted")
        if not summary.confirmed or (summary.test is None and any(fit.task.test.values())):
            raise Stopped("time_limit", fit.learning.stuck)
    except GelogError as error:
        place = f"{label}, seed {settings.seed}" + (f", fold {split.name}" if split else "")
        raise GelogError(f"{error} (In the run of {place}.)") from None
    model = fit.learning.model
    # runs.csv has the program on one line, where a comment would swallow all that follows it.
    lines = [line for line in model.text().splitlines() if not line.startswith("%")]
    counted = ("clauses", "literals", "conditions", "generations", "evaluations", "work")
    measures = {
        **_rates("test", summary.test),
        **_rates("train", summary.train),
        **({} if model.is_amount else observer.errors()),
        **{name: getattr(summary, name) for name in counted},
        "fitness": observer.fitness,
        "work_to_best": summary.work_to_best,
        "generations_to_best": observer.last_gain,
    }
    return Trial(
        task,
        cell,
        settings.seed,
        summary.stop_reason,
        {name: round(value, 9) for name, value in measures.items()},
        "\n".join(lines).strip(),
        observer.curves(),
        round(time.monotonic() - began, 3),
        split.name if split else "",
    )


def _error(individual: Individual) -> float:
    return 1 - Scores.of(individual.counts).balanced_accuracy


def _rates(part: str, scores: Scores | None) -> dict[str, float]:
    if scores is None:
        return {}
    rates = {name: getattr(scores, name) for name in FIGURES}
    if not scores.is_amount:
        rates |= {
            "accuracy": scores.accuracy,
            "error": 1 - scores.accuracy,
            "balanced_error": 1 - scores.balanced_accuracy,
        }
        if len(set(scores.classes or ()) - {NO_ANSWER}) <= 2:
            rates |= {"completeness": scores.completeness, "consistency": scores.consistency}
    known = {name: rate for name, rate in rates.items() if rate is not None}
    return {f"{part}_{name}": rate for name, rate in known.items() if not math.isnan(rate)}
