"""Studies and islands on a real Dask scheduler and two workers, on the loopback interface."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from gelog.clock import Stopped
from gelog.config import load_settings
from gelog.errors import GelogError
from gelog.parallel import cluster as clusters
from gelog.parallel.remote import FilesWanted, Request, TaskFiles, release, work
from gelog.parallel.workers import Job, Workers
from tests.studies import (
    finished,
    listening,
    only_line,
    results,
    running,
    starting,  # noqa: F401
    wait_for,
    write_study,
    write_task,
)

DASK = str(Path(sys.executable).with_name("dask"))
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def settings(write):
    write_task(write)
    return load_settings(write("t.yaml", "task: {kb: task/kb.pl, examples: task/examples.pl}"), {})


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler. `add_worker()` gives it a worker, in a folder of its own."""
    home, processes = tmp_path_factory.mktemp("cluster"), []

    def launch(*words, **env):
        log = home / f"{len(processes)}.log"
        with log.open("w") as file:
            command = [DASK, *words, *LOOPBACK, "--scheduler-file", home / "scheduler.json"]
            processes.append(
                subprocess.Popen(command, cwd=home, stdout=file, stderr=file, env=os.environ | env)
            )
        return psutil.Process(processes[-1].pid), log

    def add_workers(count, **env):
        options = "--nthreads", "1", "--no-nanny", "--local-directory", home
        started = [launch("worker", *options, **env) for _ in range(count)]
        wait_for(lambda: all("Registered to" in log.read_text() for _, log in started))
        return [process for process, _ in started]

    try:
        scheduler, _ = launch("scheduler", "--port", "0")
        file = home / "scheduler.json"
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        yield SimpleNamespace(
            address=address, home=home, scheduler=scheduler, add_workers=add_workers
        )
    finally:
        for process in processes:
            process.kill()
            process.wait()


def files_of(session, settings):
    return [*session.task.kb_files, *session.task.data_files]


def test_a_worker_asks_once_for_the_files_and_needs_none_of_ours(settings, tmp_path):
    with Workers() as workers:
        task_files = TaskFiles.of(workers.inputs(settings))
    (tmp_path / "task").rename(tmp_path / "hidden")
    (scratch := tmp_path / "scratch").mkdir()
    request = Request(files_of, settings, (), "me", task_files._replace(contents=None))
    assert isinstance(work(request), FilesWanted)
    files = work(request._replace(task_files=task_files), str(scratch))
    assert len(files) == 3
    assert all(file.is_relative_to(scratch) for file in files)
    assert work(request) == files
    assert isinstance(work(request._replace(task_files=TaskFiles("edited", None))), FilesWanted)
    with pytest.raises(GelogError, match="Install the same"):
        work(request._replace(version="0"))
    release("me")
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("moment", ["before", "as it begins"])
def test_a_job_does_not_outlast_its_owner(settings, tmp_path, monkeypatch, moment):
    def worker():
        if moment == "as it begins":
            clusters._release(moment)
            time.sleep(0.1)  # for the release to find nothing
        return SimpleNamespace(local_directory=str(tmp_path))

    def endless(session, _):
        wait_for(session.prolog.process.clock.check, 20)

    monkeypatch.setattr("distributed.get_worker", worker)
    request = Request(endless, settings, (), moment)
    if moment == "before":
        clusters._release(moment)
        assert clusters._work(request) is None
    else:
        with pytest.raises(Stopped):
            clusters._work(request)


def test_an_interrupt_does_not_wait_for_a_scheduler_to_answer(start, write):
    write_study(write)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        address = f"127.0.0.1:{mute.getsockname()[1]}"
        child = start(
            "study", "study.yaml", "--scheduler", address, "--quiet", rig="endless_connection()"
        )
        mute.settimeout(60)
        with mute.accept()[0]:
            child.send_signal(signal.SIGINT)
            assert "interrupted" in only_line(child)


@pytest.mark.slow
def test_a_study_gives_the_local_result_though_a_worker_is_killed(
    cluster, start, gelog, write, tmp_path
):
    write_study(write, seeds=12, generations=60)
    part = tmp_path / "task/parts/arithmetic.pl"
    stall = ":- getenv('STALL', _) -> sleep(1000) ; true.\n"  # so the victim dies in a job
    part.write_text(stall + part.read_text())
    gelog("study", "study.yaml", "--out", "local")
    (victim,) = cluster.add_workers(1, STALL="yes")
    child = start("study", "study.yaml", "--out", "far", "--scheduler", cluster.address)
    wait_for(victim.children)
    (survivor,) = cluster.add_workers(1)
    wait_for(lambda: finished(tmp_path / "far") >= 3)
    assert not listening([psutil.Process(child.pid), *victim.children()])
    assert len(list(cluster.home.glob("**/parts/arithmetic.pl"))) == 2  # a copy each
    orphans = victim.children()
    assert finished(tmp_path / "far") < 24
    victim.kill()
    errors = child.communicate(timeout=200)[1]
    assert child.returncode == 0, errors
    assert results(tmp_path / "far") == results(tmp_path / "local")
    wait_for(lambda: not running(orphans + survivor.children()), 10)
    wait_for(lambda: len(list(cluster.home.glob("*/*/gelog-*"))) == 1, 10)  # the dead one's copy

    islands = "run", "task/kb.pl", "--set", "task.examples=task/examples.pl", "--islands", 2
    gelog(*islands, "--out", "here", "--workers", 1)
    gelog(*islands, "--out", "there", "--scheduler", cluster.address)
    for name in ("best.pl", "operators.csv"):
        assert (tmp_path / "here" / name).read_text() == (tmp_path / "there" / name).read_text()


@pytest.mark.slow
def test_an_interrupt_frees_the_cluster_and_a_lost_scheduler_is_an_error(cluster, start, write):
    write_study(write, generations=10**8)
    (worker,) = cluster.add_workers(1)
    words = "study", "study.yaml", "--scheduler", cluster.address, "--quiet"
    child = start(*words)
    wait_for(worker.children)
    child.send_signal(signal.SIGINT)
    line = only_line(child)
    assert "0 of 6 runs are kept" in line
    wait_for(lambda: not running(worker.children()), 10)

    child = start(*words)
    wait_for(worker.children)
    cluster.scheduler.kill()
    line = only_line(child)
    assert f"scheduler at {cluster.address} has gone" in line


@pytest.mark.slow
def test_an_interrupt_does_not_wait_for_a_frozen_scheduler(cluster, start, write):
    write_study(write, generations=10**8)
    (worker,) = cluster.add_workers(1)
    child = start("study", "study.yaml", "--scheduler", cluster.address, "--quiet")
    wait_for(worker.children)
    cluster.scheduler.suspend()
    child.send_signal(signal.SIGINT)
    assert "0 of 6 runs are kept" in only_line(child)


@pytest.mark.slow
def test_a_cluster_that_cannot_work_is_an_error(cluster, settings, write, monkeypatch):
    def fails(address, message):
        with pytest.raises(GelogError, match=message), Workers(scheduler=address) as workers:
            list(workers.map(len, [Job(settings)]))

    with monkeypatch.context() as patch, socket.socket() as deaf:
        patch.setattr(clusters, "CONNECT_SECONDS", 1)
        deaf.bind(("127.0.0.1", 0))
        fails(f"127.0.0.1:{deaf.getsockname()[1]}", "no Dask scheduler answers")
    with monkeypatch.context() as patch:
        patch.setattr(clusters, "EMPTY_SECONDS", 0.2)
        fails(cluster.address, "has had no workers")
    absent = write("absent/gelog/__init__.py", "raise ModuleNotFoundError('gelog')")
    cluster.add_workers(1, PYTHONPATH=str(absent.parent.parent))
    fails(cluster.address, "Install the same gelog")
