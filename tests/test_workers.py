"""Local workers leave nothing behind that could still be at work while Python exits."""

import threading
import time

import pytest

from gelog.config import load_settings
from gelog.runs.workers import Job, Workers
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
