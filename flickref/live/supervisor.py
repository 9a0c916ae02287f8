"""Keeps one board's worker running, and carries messages to and from it."""

import math
import queue
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from threading import Event, Thread
from typing import Protocol

from flickref.live.messages import Ended, Failed, Order, Report, Stop
from flickref.live.worker import work
from flickref.subprocesses import SPAWN, running

# A worker reports twice a second, and says so itself if it is stuck. But a busy laptop can hold it up for long, and to
# restart it then would throw its backlog away. Only time in which this process runs is counted.
SILENT_S = 60.0
STARTING_S = 120.0  # an old laptop's first imports are slow, and macOS may be asking about the camera
STOPPING_S = 1.5
RETRY_S = (1.0, 2.0, 5.0, 10.0)  # so that a worker that always fails doesn't take a core from the other boards
STEADY_S = 60.0
POLL_S = 0.2
STOPPED = "The camera's reader stopped. It is starting again."


class WorkerListener(Protocol):
    def begin(self) -> float:
        """A worker is starting. Send it a config, and give the time of its first frame."""

    def hear(self, report: Report) -> None: ...


class WorkerSupervisor:
    def __init__(self, address: str, listener: WorkerListener) -> None:
        self._address, self._listener = address, listener
        self._orders: queue.SimpleQueue[Order | None] = queue.SimpleQueue()
        self._closed = Event()
        self._heard, self._patience_s = 0, math.inf
        self._thread = Thread(target=self._keep_running, name="board", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def send(self, order: Order) -> None:
        """Queues an order for the worker. It never waits, even for one that has stopped reading."""
        if self._thread.is_alive():
            self._orders.put(order)

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _keep_running(self) -> None:
        failures = 0
        while not self._closed.is_set():
            began_s = time.monotonic()
            try:
                last = self._run_once()
            except Exception as fault:  # one board's fault must not end its night, nor another's
                last = Failed(f"This board has a fault ({fault}). It is starting again.")
            if last:
                self._listener.hear(last)
            if not isinstance(last, Failed):
                return
            if time.monotonic() > began_s + STEADY_S:
                failures = 0
            self._closed.wait(RETRY_S[min(failures, len(RETRY_S) - 1)])
            failures += 1

    def _run_once(self) -> Ended | Failed | None:
        self._orders = queue.SimpleQueue()  # those for the last worker are out of date
        start_t = self._listener.begin()
        self._patience_s = STARTING_S
        ours, theirs = SPAWN.Pipe()
        # A frozen worker can block both ends of the pipe in mid-message, so this thread only watches the clock.
        with ours, ThreadPoolExecutor(2, "pipe") as threads, running(partial(work, self._address, start_t), theirs):
            threads.submit(_forward, self._orders, ours)
            listening = threads.submit(self._listen, ours)
            waited_s, heard = 0.0, self._heard
            while not (listening.done() or waited_s > self._patience_s or self._closed.wait(POLL_S)):
                waited_s, heard = waited_s + POLL_S if heard == self._heard else 0.0, self._heard
            self._orders.put(Stop())
            self._orders.put(None)
            wait([listening], STOPPING_S)
        return None if self._closed.is_set() else listening.result()

    def _listen(self, pipe: Connection) -> Ended | Failed:
        """Passes the worker's reports to the listener until it has gone, and gives its last word."""
        last: Ended | Failed | None = None
        while True:
            try:
                report = pipe.recv()
            except (EOFError, OSError):
                return last or Failed(STOPPED)
            if isinstance(report, Ended | Failed):
                last = last or report
                self._patience_s = 0
            elif not last:
                self._patience_s = math.inf  # a slow disk here is not the worker's fault
                self._listener.hear(report)
                self._heard, self._patience_s = self._heard + 1, SILENT_S


def _forward(orders: queue.SimpleQueue[Order | None], pipe: Connection) -> None:
    with suppress(OSError):
        for order in iter(orders.get, None):
            pipe.send(order)
