"""Runs one job in a process of its own, where it can't delay a call, and where a hang or a crash can be ended."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TypeVar

from referee.refusal import Refusal

# Forking a process that has threads can deadlock, and macOS's cameras refuse it.
SPAWN = multiprocessing.get_context("spawn")
NICENESS = 5  # the live boards come first

T = TypeVar("T")


def apart(job: Callable[[], T], most_s: float, failure: str) -> T:
    """`job` must be picklable. Its refusal is raised here; `failure` is the refusal if it gives no answer."""
    ours, theirs = SPAWN.Pipe(duplex=False)
    process = SPAWN.Process(target=_answer, args=(theirs, job), daemon=True)
    with ours:
        with theirs:
            process.start()
        try:
            answer: T | Refusal = ours.recv() if ours.poll(most_s) else Refusal(failure)
        except (EOFError, OSError):
            answer = Refusal(failure)
        finally:
            process.kill()
            process.join()
            process.close()
    if isinstance(answer, Refusal):
        raise answer
    return answer


def _answer(pipe: Connection, job: Callable[[], object]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    try:
        pipe.send(job())
    except Refusal as refusal:
        pipe.send(Refusal(str(refusal)))
