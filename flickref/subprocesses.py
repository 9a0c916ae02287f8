"""Runs work in a process of its own, where it can't delay a call, and where a hang or a crash can be ended."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import TypeVar

from flickref import log_file
from referee.model.refusal import Refusal

# Forking a process that has threads can deadlock, and macOS's cameras refuse it.
SPAWN = multiprocessing.get_context("spawn")

T = TypeVar("T")


class Priority(IntEnum):
    """How readily a process gives way to others. The values are POSIX's niceness."""

    LIVE = 0
    AWAITED = 5  # a person is waiting, but the live boards come first
    BACKGROUND = 19


WINDOWS_PRIORITY_CLASSES = {Priority.AWAITED: 0x4000, Priority.BACKGROUND: 0x40}  # below normal, and idle


@contextmanager
def running(
    target: Callable[[Connection], None], pipe: Connection, priority: Priority = Priority.LIVE
) -> Iterator[None]:
    """Hand one end of a pipe to `target` in a new process, and kill that on leaving."""
    process = SPAWN.Process(target=_undisturbed, args=(target, pipe, log_file.folder()), daemon=True)
    with pipe, _ctrl_c_blocked():
        process.start()
    try:
        _set_priority(process, priority)
        yield
    finally:
        process.kill()
        process.join()
        process.close()


def call_in_subprocess(job: Callable[[], T], most_s: float, failure: str) -> T:
    """The result of `job`, which must be picklable, from a process of its own.

    A `Refusal` of the job's is raised here. If it crashes or takes over `most_s` seconds, one is raised that says
    `failure`.
    """
    ours, theirs = SPAWN.Pipe(duplex=False)
    with ours, running(partial(_answer, job), theirs, Priority.AWAITED):
        try:
            answer: T | Refusal = ours.recv() if ours.poll(most_s) else Refusal(failure)
        except (EOFError, OSError):
            answer = Refusal(failure)
    if isinstance(answer, Refusal):
        raise answer
    return answer


def _answer(job: Callable[[], object], pipe: Connection) -> None:
    try:
        pipe.send(job())
    except Refusal as refusal:
        pipe.send(Refusal(str(refusal)))


def _undisturbed(target: Callable[[Connection], None], pipe: Connection, log_folder: Path | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the main one ends the others
    if log_folder:
        log_file.start(log_folder, rotate=False)
    target(pipe)


def _set_priority(process: BaseProcess, priority: Priority) -> None:
    """Lowers a child's priority from the parent, so that it holds while the child loads its libraries too."""
    if priority is Priority.LIVE:
        return
    if sys.platform == "win32":
        from ctypes import c_void_p, windll

        windll.kernel32.SetPriorityClass(c_void_p(process.sentinel), WINDOWS_PRIORITY_CLASSES[priority])
    elif process.pid:
        with suppress(OSError):  # it has ended already, or its priority is lower still
            os.setpriority(os.PRIO_PROCESS, process.pid, priority)


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """Blocks Ctrl-C, on POSIX. A child inherits the block, and so prints no traceback if stopped while it loads."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # starting this helper lifts the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
