"""Scores a program in plain swipl."""

import json
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import succeeded


class Score(NamedTuple):
    tp: int
    fn: int
    tn: int
    fp: int
    literals: int

    @property
    def error(self):
        """One minus balanced accuracy."""
        sides = [(self.fn, self.tp + self.fn), (self.fp, self.tn + self.fp)]
        rates = [wrong / total for wrong, total in sides if total]
        return sum(rates) / len(rates)


def judge(bk, program, examples):
    script = Path(__file__).with_suffix(".pl")
    done = succeeded(
        ["swipl", "-q", "-f", "none", "--on-error=print", script, "--", bk, program, examples]
    )
    return Score(*json.loads(done.output.splitlines()[-1]))
