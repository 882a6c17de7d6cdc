"""A small task, and ways to watch a study's processes."""

import csv
import subprocess
import sys
import time

import psutil
import pytest

from tests.conftest import GELOG, ROOT

KB = """
    :- ensure_loaded('parts/arithmetic').
    modeh(1, good(+int)).
    modeb(1, multiple(+int, #divisor)).
    modeb(1, small(+int)).
    """
ARITHMETIC = """
    multiple(N, D) :- member(D, [2, 3, 5, 7]), N mod D =:= 0.
    small(N) :- N < 40.
    """
STUDY = """
    task: {{kb: task/kb.pl, examples: task/examples.pl, holdout: 0.3}}
    settings:
      evolution: {{mu: 6, lambda: 8, generations: {generations}, operators: [blind]}}
      stop.early: false
      evaluation.timeout: 300
    grid:
      adaptation.method: [none, success]
    seeds: {seeds}
    """


def write_task(write):
    """The positives are the multiples of 6, and the small multiples of 5."""
    write("task/kb.pl", KB)
    write("task/parts/arithmetic.pl", ARITHMETIC)
    labels = {n: "pos" if n % 6 == 0 or (n % 5 == 0 and n < 40) else "neg" for n in range(1, 121)}
    write("task/examples.pl", "".join(f"{label}(good({n})).\n" for n, label in labels.items()))


def write_study(write, seeds=3, generations=4):
    write_task(write)
    return write("study.yaml", STUDY.format(seeds=seeds, generations=generations))


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def results(folder):
    """All that must not depend on where the runs were made."""
    runs = [row | {"seconds": None} for row in rows(folder / "runs.csv")]
    plots = {path.name: path.read_bytes() for path in (folder / "plots").iterdir()}
    return runs, (folder / "table.csv").read_text(), (folder / "table.md").read_text(), plots


def command(rig):
    """gelog, after a call to one of tests/rigs.py if one is given."""
    code = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from tests import rigs; rigs.{rig}"
    return [sys.executable, "-c", f"{code}; import gelog.__main__"] if rig else [GELOG]


@pytest.fixture(name="start")
def starting(tmp_path):
    """start(*words) sets the command going in the test's folder. It ends with the test at the latest."""
    children = []

    def start(*words, rig=""):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        words = [*command(rig), *map(str, words)]
        children.append(
            subprocess.Popen(words, cwd=tmp_path, text=True, start_new_session=True, **pipes)
        )
        return children[-1]

    yield start
    for child in children:
        child.kill()
        child.wait()


def finished(folder):
    path = folder / "finished.jsonl"
    return path.read_bytes().count(b"\n") if path.exists() else 0


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def running(processes):
    def alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(alive, processes))


def listening(processes):
    sockets = []
    for process in processes:
        try:
            sockets += process.net_connections()
        except psutil.Error:  # pyswip runs swipl for a moment as it starts
            assert not running([process])
    return [each for each in sockets if each.status == psutil.CONN_LISTEN]


def only_line(child):
    errors = child.communicate(timeout=60)[1]
    assert child.returncode and errors.count("\n") == 1, errors
    return errors
