"""Long work in processes of low priority, so that it never delays a live board and can be cancelled at any moment."""

import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from threading import Lock, Thread
from typing import Any
from uuid import uuid4

from calibration.fit import BoardNotFound
from referee.refusal import Refusal

Work = Callable[..., dict[str, Any]]  # its last argument takes the share done

REPORT_EVERY_S = 0.25
LOWEST_NICENESS = 19
IDLE_PRIORITY_CLASS = 0x40  # Windows' equivalent
KEPT_JOBS = 50  # ended ones, for the pages to show


@dataclass
class Job:
    label: str
    work: Work
    arguments: tuple[Any, ...]
    id: str = field(default_factory=lambda: uuid4().hex)
    state: str = "waiting"  # then "running", and then "done", "failed", "no-board" or "cancelled"
    share: float | None = None
    result: Any = None  # what the work returned, or why it failed
    process: BaseProcess | None = None

    @property
    def ended(self) -> bool:
        return self.state not in ("waiting", "running")

    def view(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("id", "label", "state", "ended", "share", "result")}


class Jobs:
    """Jobs of the same work take turns, in the order in which they came."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._last_in_line: dict[Work, Thread] = {}
        self._turn = Lock()

    def start(self, label: str, work: Work, *arguments: object) -> Job:
        """Asking again for a job that is under way gives that job."""
        with self._turn:
            for job in self._jobs.values():
                if (job.work, job.arguments) == (work, arguments) and not job.ended:
                    return job
            for old in [job for job in self._jobs.values() if job.ended][:-KEPT_JOBS]:
                del self._jobs[old.id]
            job = Job(label, work, arguments)
            self._jobs[job.id] = job
            thread = Thread(target=self._run, args=(job, self._last_in_line.get(work)), name="job", daemon=True)
            self._last_in_line[work] = thread
            thread.start()
            return job

    def of(self, work: Work) -> list[Job]:
        with self._turn:
            return [job for job in self._jobs.values() if job.work is work]

    def find(self, job_id: str) -> Job:
        if job := self._jobs.get(job_id):
            return job
        raise Refusal("That work was cancelled, or flickref has been restarted. Start it again.")

    def drop(self, job_id: str) -> Job:
        """Cancel a job, or forget one that has ended."""
        with self._turn:
            job = self.find(job_id)
            del self._jobs[job_id]
            if not job.ended:
                job.state = "cancelled"
                if job.process:
                    job.process.kill()
            return job

    def _run(self, job: Job, before: Thread | None) -> None:
        if before:
            before.join()
        context = multiprocessing.get_context("spawn")
        news, sender = context.Pipe(duplex=False)
        with news:
            with self._turn, sender:
                if job.ended:
                    return
                job.process = process = context.Process(
                    target=_work, args=(job.work, job.arguments, sender), daemon=True
                )
                process.start()
                _give_way(process)
                job.state = "running"
            ending = "failed", "The work stopped unexpectedly. Try again."
            with suppress(EOFError, OSError):
                while not isinstance(message := news.recv(), tuple):
                    job.share = message
                ending = message
        process.join()
        with self._turn:
            job.process = None
            if not job.ended:
                job.result, job.state = ending[1], ending[0]


def _work(work: Work, arguments: tuple[Any, ...], parent: Connection) -> None:
    """Runs in the job's process, which ends at its next report if the dashboard has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the dashboard ends its jobs
    reported = 0.0

    def progress(share: float | None) -> None:
        nonlocal reported
        if time.monotonic() > reported + REPORT_EVERY_S:
            reported = time.monotonic()
            parent.send(share)

    ending: tuple[str, object]
    try:
        ending = "done", work(*arguments, progress)
    except (Refusal, OSError) as refusal:
        ending = "no-board" if isinstance(refusal, BoardNotFound) else "failed", str(refusal)
    except Exception as fault:
        ending = "failed", f"flickref has a fault ({fault!r}). Please report it."
    with suppress(OSError):
        parent.send(ending)


def _give_way(process: BaseProcess) -> None:
    """Done from outside, so that it covers the loading of the libraries too."""
    if sys.platform == "win32":
        from ctypes import c_void_p, windll

        windll.kernel32.SetPriorityClass(c_void_p(process.sentinel), IDLE_PRIORITY_CLASS)
    elif process.pid:
        with suppress(ProcessLookupError):
            os.setpriority(os.PRIO_PROCESS, process.pid, LOWEST_NICENESS)
