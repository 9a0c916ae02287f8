"""Workers that crash or hang are started again, and take no other board with them."""

import multiprocessing
import os
import signal
import threading
import time
from functools import partial

import pytest

from flickref.live import link
from flickref.live.apart import SPAWN, apart, running
from flickref.live.link import Link
from flickref.live.messages import Ended, Failed, Handled
from referee.refusal import Refusal
from tests.live import faulty


class Follower:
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
    monkeypatch.setattr(link, "work", faulty.work)
    monkeypatch.setattr(link, "SILENT_S", 2.0)
    monkeypatch.setattr(link, "RETRY_S", (0.01,))
    followers = {address: Follower() for address in ("sound", "crashes", "hangs", "freezes in mid-message")}
    links = [Link(address, follower) for address, follower in followers.items()]
    for each in links:
        each.start()
    sound, *broken = followers.values()
    ended = [follower.ended.wait(60) for follower in broken]
    for each in links:
        each.close()

    assert all(ended)
    for follower in broken:
        assert follower.heard == [Handled(1), Failed(link.STOPPED), Handled(2), Ended()]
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
        apart(partial(time.sleep, 60), 0.2, "No answer.")
    assert not multiprocessing.active_children()
