"""Workers that crash or hang are started again, and take no other board with them."""

import multiprocessing
import os
import signal
import threading
import time
from functools import partial

import pytest

from flickref.live import supervisor
from flickref.live.messages import Ended, Failed, Handled
from flickref.live.supervisor import WorkerSupervisor
from flickref.subprocesses import SPAWN, call_in_subprocess, running
from referee.model.refusal import Refusal
from tests.flickref.live import faulty


class WorkerListener:
    def __init__(self):
        self.t, self.heard, self.ended = 0, [], threading.Event()

    def begin(self):
        return self.t

    def hear(self, report):
        self.heard.append(report)
        self.t = getattr(report, "t", self.t)
        if isinstance(report, Ended):
            self.ended.set()


def test_each_faulty_worker_is_restarted_from_where_it_got_to_while_a_sound_one_runs_on(monkeypatch):
    monkeypatch.setattr(supervisor, "work", faulty.work)
    monkeypatch.setattr(supervisor, "SILENT_S", 5.0)
    monkeypatch.setattr(supervisor, "STOPPING_S", 0.1)
    monkeypatch.setattr(supervisor, "RETRY_S", (0.01,))
    listeners = {address: WorkerListener() for address in ("sound", "crashes", "hangs", "freezes in mid-message")}
    supervisors = [WorkerSupervisor(address, listener) for address, listener in listeners.items()]
    for each in supervisors:
        each.start()
    sound, *broken = listeners.values()
    ended = [listener.ended.wait(180) for listener in broken]
    for each in supervisors:
        each.close()

    assert all(ended)
    for listener in broken:
        assert listener.heard == [Handled(1), Failed(supervisor.STOPPED), Handled(2), Ended()]
    assert set(sound.heard) == {Handled(1)}
    assert not multiprocessing.active_children()


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_is_left_to_the_main_process_even_while_a_worker_is_starting():
    ours, theirs = SPAWN.Pipe()
    with ours, running(partial(faulty.work, "sound", 0), theirs):
        (worker,) = multiprocessing.active_children()
        while not ours.poll(0.02):
            os.kill(worker.pid, signal.SIGINT)
        assert ours.recv() == Handled(1)


def test_a_job_that_hangs_is_ended_and_refused():
    with pytest.raises(Refusal, match="No answer"):
        call_in_subprocess(partial(time.sleep, 60), 0.2, "No answer.")
    assert not multiprocessing.active_children()
