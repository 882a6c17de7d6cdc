"""Changes to the command's own process, so that a test need not be quicker than the run.

Only `tests.studies.command` imports this, in the process that it starts.
"""

import time
from pathlib import Path


def eager(hold_past=float("inf")):
    """A checkpoint after every generation, each announced by touching a file `saving`.

    Once statistics.csv is past a size, the run waits there until a file `go` appears.
    """
    from gelog.runs import records

    save = records.Records.save

    def wait_and_save(self, checkpoint):
        Path("saving").touch()
        log = self.folder.path / "statistics.csv"
        while log.exists() and log.stat().st_size > hold_past and not Path("go").exists():
            time.sleep(0.01)
        save(self, checkpoint)

    records.CHECKPOINT_SECONDS, records.Records.save = 0, wait_and_save


def stalled_at(file):
    """In place of writing one of its files, the run touches a file `stalled`, and waits for good."""
    from gelog.runs.folder import Folder

    write = Folder.write

    def stall_or_write(self, name, content):
        if name == file:
            Path("stalled").touch()
            time.sleep(1000)
        write(self, name, content)

    Folder.write = stall_or_write


def timed_from_stall():
    """The clock stands until a file `stalled` appears, however long it takes to get there."""
    from gelog.clock import Clock

    running, began = Clock.elapsed, []

    def elapsed(self):
        if not began and Path("stalled").exists():
            began.append(running(self))
        return running(self) - began[0] if began else 0.0

    Clock.elapsed = elapsed


def grace(seconds):
    from gelog import clock

    clock.GRACE_SECONDS = seconds


def endless_after(runs):
    """Only the first few of a study's missing runs ever end."""
    from gelog.config import override
    from gelog.experiments.study import study

    missing = study._missing

    def stretched(*args):
        jobs, endless = missing(*args), {"evolution.generations": 10**8}
        return jobs[:runs] + [
            j._replace(settings=override(j.settings, endless)) for j in jobs[runs:]
        ]

    study._missing = stretched


def endless_connection():
    from gelog.parallel import cluster

    cluster.CONNECT_SECONDS = 1000
