"""The paper's run, whole process, beside plain swipl proving that run's 4,600 programs."""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks.timing import GELOG, succeeded
from gelog.config import load_settings
from gelog.logic.printing import clause_text
from gelog.prolog.process import Process
from gelog.runs.run import Options, start
from gelog.session import Session
from gelog.task.sources import configured

ROOT = Path(__file__).parent.parent
CONFIG = ROOT / "configs/krk-paper.yaml"
PROVER = """
:- dynamic forbidden/3.
main :- forall(program(Clauses), prove(Clauses)).
prove(Clauses) :-
    retractall(forbidden(_, _, _)),
    maplist(assertz, Clauses),
    aggregate_all(count, (example(K, R, B), once(forbidden(K, R, B))), _).
"""


def prover_text(scratch, seed):
    """Every program that the run evaluates, and its training examples."""
    settings, programs = load_settings(CONFIG, {"seed": seed}), []

    def collect(_number, _name, generation, _presumed):
        programs.extend(child.program for child in generation.children)

    start(settings, scratch / "observed", "", Options(Process(), watcher=collect))
    with Session(settings) as session:
        (examples,) = configured(session.task, settings).train.values()
    lines = [f"example({','.join(row)})." for row in examples.args]
    for program in programs:
        lines.append(f"program([{', '.join(f'({clause_text(c)})' for c in program.clauses)}]).")
    return ":- style_check(-singleton).\n" + PROVER + "\n".join(lines) + "\n", len(programs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_args().seed
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        text, count = prover_text(scratch, seed)
        (scratch / "prove.pl").write_text(text)
        run = [GELOG, "run", CONFIG, "--seed", seed, "--quiet", "--out"]
        ours = statistics.median(
            succeeded([*run, scratch / str(n)], one_core=True).seconds for n in range(5)
        )
        plain = [
            "swipl",
            "-q",
            "-g",
            "main",
            "-t",
            "halt",
            ROOT / "kb/krk.pl",
            scratch / "prove.pl",
        ]
        theirs = succeeded(plain, one_core=True).seconds
    print(
        f"gelog {ours:.2f} s; swipl on {count:,} programs {theirs:.1f} s; ratio {theirs / ours:.0f}"
    )


if __name__ == "__main__":
    main()
