"""The real commands, with real workers, on the bundled sample."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from flickref.live.manager import SAMPLES
from flickref.store import Store
from referee.model.observed import Calibrated

SAMPLE = SAMPLES / "rendered-crokinole.mp4"
CALLED_S = 3  # of the clip, from a flick to its call
PATIENCE_S = 90  # only a failing test waits this long
posix = pytest.mark.skipif(os.name != "posix", reason="signals to a process group")


def eventually(find):
    deadline_s = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline_s:
        with suppress(OSError):
            if found := find():
                return found
        time.sleep(0.1)
    raise TimeoutError


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Command:
    def __init__(self, folder, *arguments, port=None):
        port = port or free_port()
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self.process = subprocess.Popen(
            [sys.executable, "-m", "flickref", *map(str, arguments), "--port", str(port), "--no-browser"],
            env=os.environ | {"FLICKREF_DATA": str(folder), "WAKEPY_FAKE_SUCCESS": "1"},
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
        )

    def get(self, path):
        with build_opener(ProxyHandler({})).open(self.url + path, timeout=PATIENCE_S) as reply:
            return json.load(reply)

    def ending(self):
        """The exit status and standard error. The pipe stays open until every worker has ended too."""
        said = self.process.communicate(timeout=PATIENCE_S)[1]
        return self.process.returncode, said


@pytest.fixture
def flickref(tmp_path):
    commands = []

    def start(*arguments, **options):
        commands.append(Command(tmp_path, *arguments, **options))
        return commands[-1]

    yield start
    for command in commands:
        command.process.kill()
        command.process.wait()


def test_a_match_is_seen_refitted_killed_and_resumed_with_its_corrections(flickref, page, tmp_path):
    first = flickref("watch", SAMPLE)
    match = eventually(lambda: (match := first.get("/api/boards/1"))["rounds"] and match)
    page.goto(first.url)
    page.get_by_role("button", name="Pause").click()  # so that the score stands still while the clip plays on
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    paused_t = first.get("/api/boards/1")["t"]  # a shot that was under way by then still counts, once it is called
    eventually(lambda: first.get("/api/boards/1")["t"] > paused_t + CALLED_S)
    twenties = page.locator(".side .stepper b").last
    by_play = sum(shot["twenties"][-1] for shot in first.get("/api/boards/1")["rounds"][0]["shots"])
    page.get_by_role("button", name="Add a 20").last.click()
    expect(twenties).to_have_text(str(by_play + 1))

    with Store(tmp_path) as store:

        def fits():
            return sum(isinstance(entry, Calibrated) for entry in store.load(match["id"]).log)

        page.wait_for_event("response", lambda reply: "/picture" in reply.url and reply.status == 200)
        page.get_by_role("button", name="More").click()
        page.get_by_role("link", name="Mark the board by hand").click()
        expect(page.locator(".grip")).to_have_count(4)  # the form is empty until their script has loaded
        before = fits()
        page.get_by_role("button", name="Use these marks").click()
        eventually(lambda: fits() > before)
        page.wait_for_url("**/boards/1")
        page.wait_for_load_state()
        page.wait_for_event("response", lambda reply: "/picture" in reply.url and reply.status == 200)

    shown = first.get("/api/boards/1")
    first.process.kill()
    first.ending()
    expect(page.locator("#offline")).to_be_visible()

    second = flickref("watch", SAMPLE, port=first.port)
    expect(page.locator("#offline")).to_be_hidden()
    expect(twenties).to_have_text(str(by_play + 1))
    resumed = eventually(lambda: (now := second.get("/api/boards/1"))["t"] > shown["t"] and now)
    assert (resumed["id"], len(resumed["rounds"][0]["shots"])) == (shown["id"], len(shown["rounds"][0]["shots"]))


@posix
def test_the_demo_finds_its_board_stores_nothing_and_ends_cleanly_on_ctrl_c(flickref, tmp_path):
    demo = flickref("demo", "--game", "carrom")
    assert eventually(lambda: demo.get("/api/boards/1")["game"]) == "carrom"
    os.killpg(demo.process.pid, signal.SIGINT)
    status, said = demo.ending()
    assert (status, said.splitlines()) == (0, [f"The dashboard is at {demo.url}/  (Ctrl-C stops it)"])
    assert not list(tmp_path.iterdir())


def test_a_dead_stream_is_reported_without_its_password_and_the_other_board_plays_on(flickref):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        watch = flickref("watch", f"http://club:s3cret@127.0.0.1:{refusing.getsockname()[1]}/video", SAMPLE)
        boards = eventually(lambda: (now := watch.get("/api/boards"))[0]["activity"] == "lost" and now)
        eventually(lambda: watch.get("/api/boards/2")["game"])
        status, said = flickref("watch", SAMPLE).ending()
        watch.process.terminate()
        assert "s3cret" not in json.dumps(boards) + watch.ending()[1]
    assert (status, "another flickref" in said.lower()) == (2, True)


def test_a_port_in_use_is_named(flickref):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert flickref("watch", SAMPLE, port=port).ending() == (
            2,
            f"Port {port} is in use. Choose another with --port.\n",
        )


def test_a_source_that_can_never_work_is_refused_at_once(flickref, tmp_path):
    status, said = flickref("watch", tmp_path / "absent.mp4").ending()
    assert (status, "absent.mp4" in said, "Traceback" in said) == (2, True, False)
