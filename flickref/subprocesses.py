"""Runs work in a process of its own, where it can't delay a call, and where a hang or a crash can be ended."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import TypeVar

from referee.refusal import Refusal

# Forking a process that has threads can deadlock, and macOS's cameras refuse it.
SPAWN = multiprocessing.get_context("spawn")
NICENESS = 5  # the live boards come first

T = TypeVar("T")


@contextmanager
def running(target: Callable[[Connection], None], pipe: Connection) -> Iterator[None]:
    """Hand one end of a pipe to `target` in a new process, and kill that on leaving."""
    process = SPAWN.Process(target=_undisturbed, args=(target, pipe), daemon=True)
    with pipe, _ctrl_c_blocked():
        process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()
        process.close()


def call_in_subprocess(job: Callable[[], T], most_s: float, failure: str) -> T:
    """`job` must be picklable. Its refusal is raised here; `failure` is the refusal if it gives no answer."""
    ours, theirs = SPAWN.Pipe(duplex=False)
    with ours, running(partial(_answer, job), theirs):
        try:
            answer: T | Refusal = ours.recv() if ours.poll(most_s) else Refusal(failure)
        except (EOFError, OSError):
            answer = Refusal(failure)
    if isinstance(answer, Refusal):
        raise answer
    return answer


def _answer(job: Callable[[], object], pipe: Connection) -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    try:
        pipe.send(job())
    except Refusal as refusal:
        pipe.send(Refusal(str(refusal)))


def _undisturbed(target: Callable[[Connection], None], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the main one ends the others
    target(pipe)


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """A new process inherits the block, so that Ctrl-C during its imports prints no traceback. Windows has none."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # starting this helper lifts the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
