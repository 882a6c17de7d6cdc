"""Workers leave nothing behind, and their pace changes no result."""

import os
import threading
import time
from collections import deque
from random import Random

import pytest

import gelog
from gelog.config import load_settings
from gelog.learning import islands
from gelog.parallel.sharing import shared
from gelog.parallel.workers import Job, Workers
from tests.studies import write_task


def nap(session, settings, load):
    time.sleep(60)


@pytest.mark.parametrize("load", [b"", bytes(1 << 20)], ids=["small", "more than a pipe holds"])
def test_no_thread_outlives_the_workers(write, load):
    write_task(write)
    config = write("c.yaml", "task: {kb: task/kb.pl, examples: task/examples.pl}")
    settings = load_settings(config, {})
    before = set(threading.enumerate())
    with Workers(2) as workers:
        workers.map(nap, [Job(settings, (load,))] * 4)
        time.sleep(0.05)  # for the orders to set out
        assert set(threading.enumerate()) > before
    assert set(threading.enumerate()) <= before


def where(session, settings, number, folder):
    """The first job waits until another process has done one."""
    (folder / str(os.getpid())).touch()
    while number == 0 and len(list(folder.iterdir())) < 2:
        time.sleep(0.01)
    return number, os.getpid()


@pytest.mark.slow
def test_shared_jobs_run_here_and_in_workers_that_leave_no_thread(write, tmp_path):
    write_task(write)
    settings = load_settings(
        write("c.yaml", "task: {kb: task/kb.pl, examples: task/examples.pl}"), {}
    )
    (folder := tmp_path / "marks").mkdir()
    before = set(threading.enumerate())
    with Workers(2) as workers:
        done = dict(shared(workers, where, [Job(settings, (n, folder)) for n in range(4)]))
    assert [done[n][0] for n in range(4)] == [0, 1, 2, 3]
    assert done[0][1] == os.getpid() != done[1][1]
    assert set(threading.enumerate()) <= before


@pytest.mark.slow
def test_islands_end_alike_in_whatever_order_their_epochs_finish(write, monkeypatch):
    write_task(write)
    config = write("c.yaml", "task: {kb: task/kb.pl, examples: task/examples.pl}")
    monkeypatch.setattr(islands, "EPOCH_GENERATIONS", 2)

    def run(draw):
        class Shuffled(deque):
            def popleft(self):
                self.rotate(draw(len(self)))
                return super().popleft()

        monkeypatch.setattr("gelog.parallel.workers.deque", Shuffled)
        summary = gelog.learn(config, islands=3, workers=1, operators=["blind"]).summary
        return summary.work, summary.evaluations, summary.tradeoffs

    in_turn = run(lambda count: 0)
    assert run(lambda count: 1) == in_turn  # the newest job first: one island is always ahead
    assert run(Random(1).randrange) == in_turn
