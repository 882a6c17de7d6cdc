"""The problem of a weighted model: its rules may count against the target, as well as for it."""

import dataclasses

import numpy as np

from gelog.coverage.oracle import Oracle
from gelog.fitness.problem import Problem
from gelog.logic.language import Language
from gelog.settings import Settings
from gelog.task.examples import Examples


class _Signed:
    """What the enumeration of conditions needs to know of the objective."""

    highest, signed, thresholds = 100.0, True, 24


class WeightedProblem(Problem):
    """Amounts count as positive above their median, which only guides the choice of thresholds."""

    def __init__(
        self, oracle: Oracle, examples: Examples, language: Language, settings: Settings
    ) -> None:
        if examples.amounts is not None:
            high = examples.amounts > np.median(examples.amounts)
            examples = dataclasses.replace(examples, labels=high.astype(np.intp))
        # A term has points and no truth value, so nothing can call it.
        limits = dataclasses.replace(language.limits, invention=False)
        language = dataclasses.replace(language, body=language.background, limits=limits)
        super().__init__(oracle, examples, language, settings)
        self.objective = _Signed()
