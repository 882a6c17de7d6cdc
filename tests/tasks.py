"""Small tasks that several test files use."""

from contextlib import contextmanager

from gelog.config import load_settings
from gelog.session import Session
from gelog.task.sources import configured
from tests.conftest import ROOT

FAMILY = ROOT / "configs" / "family.yaml"
KRK = ROOT / "configs" / "krk.yaml"
KRK_PAPER = ROOT / "configs" / "krk-paper.yaml"


@contextmanager
def problem_of(source, **changes):
    """The problem of a task's first target, and its settings."""
    settings = load_settings(source, changes)
    with Session(settings) as session:
        task = configured(session.task, settings)
        head = task.bias.heads[0]
        examples = task.train[head.predicate]
        language, _ = session.language(task.bias, head, examples)
        yield session.problem(language, examples, (1.0, 1.0), settings), settings


def labelled(goals):
    """An examples file from a mapping of goals to their labels."""
    return "".join(f"{'pos' if label else 'neg'}({goal}).\n" for goal, label in goals.items())


def own_task(write, kb, goals, more=""):
    """A config for a kb with its modes."""
    write("kb.pl", kb)
    write("exs.pl", labelled(goals))
    return write("task.yaml", f"task:\n  kb: kb.pl\n  examples: exs.pl\n{more}")
