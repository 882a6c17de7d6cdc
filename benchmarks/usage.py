"""Memory and CPU time of all the processes that this one starts, and that they start."""

import contextlib
import threading
import time

import psutil

SAMPLE_SECONDS = 0.05


class Usage:
    """Samples while it is entered. Memory is the sum of the resident sets at one moment."""

    def __init__(self):
        self.samples = []  # seconds from the start, and megabytes
        self._cpu = {}
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()

    @property
    def peak_megabytes(self):
        return max((megabytes for _, megabytes in self.samples), default=0)

    @property
    def cpu_seconds(self):
        return sum(self._cpu.values())

    def _watch(self):
        start = time.perf_counter()
        while not self._done.wait(SAMPLE_SECONDS):
            resident = 0
            for process in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    resident += process.memory_info().rss
                    self._cpu[process.pid] = sum(process.cpu_times()[:2])
            self.samples.append((time.perf_counter() - start, resident / 1e6))
