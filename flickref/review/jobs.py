"""Long work in processes of low priority, so that it never delays a live board and can be cancelled at any moment."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.connection import Connection
from threading import Lock, Thread
from typing import Any
from uuid import uuid4

from calibration.fit import BoardNotFound
from flickref.subprocesses import SPAWN, Priority, running
from referee.model.refusal import Refusal

Work = Callable[..., dict[str, Any]]  # its last argument takes the share done
Outcome = tuple[str, Any]  # a job's last state, and its result

REPORT_EVERY_S = 0.25
POLL_S = 0.1
KEPT_JOBS = 50  # ended ones, for the pages to show
CANCELLED: Outcome = "cancelled", None
CRASHED: Outcome = "failed", "The work stopped unexpectedly. Try again."

_log = logging.getLogger(__name__)


@dataclass
class Job:
    label: str
    work: Work
    arguments: tuple[Any, ...]
    id: str = field(default_factory=lambda: uuid4().hex)
    state: str = "waiting"  # then "running", and then "done", "failed", "no-board" or "cancelled"
    share: float | None = None
    result: Any = None  # what the work returned, or why it failed
    thread: Thread | None = None

    @property
    def ended(self) -> bool:
        return self.state not in ("waiting", "running")

    def view(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("id", "label", "state", "ended", "share", "result")}


class Jobs:
    """The jobs that are waiting, running or lately ended. Those of the same work run one at a time, in order."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._last_in_line: dict[Work, Thread] = {}
        self._lock = Lock()

    def start(self, label: str, work: Work, *arguments: object) -> Job:
        """Queues `work(*arguments, progress)`. If the same job is under way already, that one is given."""
        with self._lock:
            for job in self._jobs.values():
                if (job.work, job.arguments) == (work, arguments) and not job.ended:
                    return job
            return self._add(Job(label, work, arguments))

    def add(self, job: Job) -> Job:
        """List a job, and run it unless it has ended. If one has its id already, that one stays."""
        with self._lock:
            return self._jobs.get(job.id) or self._add(job)

    def of(self, work: Work) -> list[Job]:
        with self._lock:
            return [job for job in self._jobs.values() if job.work is work]

    def find(self, job_id: str) -> Job:
        if job := self._jobs.get(job_id):
            return job
        raise Refusal("That work was cancelled, or flickref has been restarted. Start it again.")

    def drop(self, job_id: str) -> None:
        """Cancel a job, or forget one that has ended. Its process is gone when this returns."""
        with self._lock:
            job = self._jobs.pop(job_id, None)
            was_running = job is not None and job.state == "running"
            if job and not job.ended:
                job.state, job.result = CANCELLED
        if job and job.thread and was_running:
            job.thread.join()

    def close(self) -> None:
        for job_id in reversed(list(self._jobs)):
            self.drop(job_id)

    def _add(self, job: Job) -> Job:
        for old in [each for each in self._jobs.values() if each.ended][:-KEPT_JOBS]:
            del self._jobs[old.id]
        self._jobs[job.id] = job
        if not job.ended:
            job.thread = Thread(target=self._run, args=(job, self._last_in_line.get(job.work)), name="job", daemon=True)
            self._last_in_line[job.work] = job.thread
            job.thread.start()
        return job

    def _run(self, job: Job, before: Thread | None) -> None:
        if before:
            before.join()
        with self._lock:
            if job.ended:
                return
            job.state = "running"
        ours, theirs = SPAWN.Pipe(duplex=False)
        with ours, running(partial(_work, job.work, job.arguments), theirs, Priority.BACKGROUND):
            state, result = _follow(job, ours)
        with self._lock:
            if not job.ended:
                job.result, job.state = result, state


def failure_of(fault: Exception) -> Outcome:
    if isinstance(fault, Refusal | OSError):
        return "no-board" if isinstance(fault, BoardNotFound) else "failed", str(fault)
    return "failed", f"flickref has a fault ({fault!r}). Please report it."


def _follow(job: Job, pipe: Connection) -> Outcome:
    try:
        while not job.ended:
            if pipe.poll(POLL_S):
                if isinstance(message := pipe.recv(), tuple):
                    return message
                job.share = message
    except (EOFError, OSError):
        _log.error("A job's process ended without a result")
        return CRASHED
    return CANCELLED


def _work(work: Work, arguments: tuple[Any, ...], parent: Connection) -> None:
    """Does the work, in the job's process. It ends at its next report if the dashboard has gone."""
    reported = 0.0

    def progress(share: float | None) -> None:
        nonlocal reported
        if time.monotonic() > reported + REPORT_EVERY_S:
            reported = time.monotonic()
            try:
                parent.send(share)
            except OSError:
                raise SystemExit from None  # which is no failure of the work

    outcome: Outcome
    try:
        outcome = "done", work(*arguments, progress)
    except Exception as fault:
        _log.warning("A job failed", exc_info=True)
        outcome = failure_of(fault)
    with suppress(OSError):
        parent.send(outcome)
