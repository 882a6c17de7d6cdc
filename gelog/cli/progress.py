"""Progress on standard error: one live line on a terminal, and plain lines otherwise."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from gelog.evolution.population import Generation
from gelog.runs.records import Watcher


@contextmanager
def watching(quiet: bool) -> Iterator[Watcher | None]:
    if quiet:
        yield None
    elif sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("Loading") as status:
            yield lambda *news: status.update(Text(_line(*news)))
    else:
        shown: dict[str, float] = {}

        def on_record(number: int, name: str, generation: Generation, presumed: bool) -> None:
            if generation.best.fitness != shown.get(name) or number % 100 == 0:
                shown[name] = generation.best.fitness
                print(_line(number, name, generation, presumed), file=sys.stderr, flush=True)

        yield on_record


def _line(number: int, name: str, generation: Generation, presumed: bool) -> str:
    best = generation.best
    if generation.weighted:
        rules = f"weighted rules {len(best.program.clauses)}"
        return f"{name}  generation {number}  fitness {best.fitness:.2f}  {rules}"
    if best.is_function and presumed:
        figures = f"accuracy {best.counts.completeness:.1%}  literals {best.program.literals}"
        return f"{name}  generation {number}  fitness {best.fitness:.2f}  {figures}"
    negatives = "presumed negatives rejected" if presumed else "consistency"
    return (
        f"{name}  generation {number}  fitness {best.fitness:.2f}  "
        f"completeness {best.counts.completeness:.1%}  {negatives} {best.counts.consistency:.1%}  "
        f"literals {best.program.literals}"
    )
