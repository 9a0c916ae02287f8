"""Runs the product as a user would, and reads what that costs."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

FLICKREF = (sys.executable, "-m", "flickref")
START_S = 60.0
MEMORY_EVERY_S = 0.05
# Between the live page's requests, as in net.js and picture.js: the picture is asked for less once it stops changing.
STATE_S, PICTURE_S, STILL_PICTURE_S, STILL_AFTER = 0.25, 0.09, 0.3, 1


class Row(NamedTuple):
    what: str
    figure: str
    target: str = ""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float
    output: bytes


def run(*command: str | Path) -> Cost:
    """Memory is sampled, since the peak that the system keeps for a child starts from its parent's size."""
    began_s, cpu_s, peak = time.perf_counter(), sum(os.times()[2:4]), 0
    child = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    while True:
        with suppress(subprocess.TimeoutExpired):
            output, messages = child.communicate(timeout=MEMORY_EVERY_S)
            break
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, child.memory_info().rss)
    if child.returncode:
        raise RuntimeError(f"{command} failed: {messages.decode()[-500:]}")
    return Cost(time.perf_counter() - began_s, sum(os.times()[2:4]) - cpu_s, peak / 2**20, output)


def decode(video: Path, *options: str) -> Cost:
    return run("ffmpeg", "-v", "error", *options, "-i", video, "-f", "null", "-")


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


class Dashboard:
    """A client of a server on loopback, which asks as the pages do."""

    def __init__(self, port: int) -> None:
        self.port = port
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=START_S)
        self._versions: dict[str, str] = {}
        self._state_due_s = self._picture_due_s = 0.0
        self._misses = 0

    def close(self) -> None:
        self._connection.close()

    def get(self, path: str, headers: dict[str, str] | None = None) -> tuple[http.client.HTTPResponse, bytes]:
        self._connection.request("GET", path, headers=headers or {})
        reply = self._connection.getresponse()
        content = reply.read()
        if reply.status >= http.HTTPStatus.BAD_REQUEST:
            raise RuntimeError(f"{path} answered {reply.status}: {content[:200]!r}")
        return reply, content

    def json(self, path: str) -> Any:  # noqa: ANN401
        return json.loads(self.get(path)[1])

    def look_at(self, board: int, seconds: float) -> None:
        """Poll as the live page does, for so long."""
        end_s = time.monotonic() + seconds
        while (now_s := time.monotonic()) < end_s:
            if now_s >= self._state_due_s:
                self._fetch_news(f"/boards/{board}")
                self._state_due_s = time.monotonic() + STATE_S
            if now_s >= self._picture_due_s:
                self._misses = 0 if self._fetch_news(f"/boards/{board}/picture") else self._misses + 1
                self._picture_due_s = time.monotonic() + (STILL_PICTURE_S if self._misses > STILL_AFTER else PICTURE_S)
            time.sleep(max(0, min(end_s, self._state_due_s, self._picture_due_s) - time.monotonic()))

    def _fetch_news(self, path: str) -> bool:
        known = self._versions.get(path, "")
        reply, content = self.get(f"{path}?version={known}", {"Known-Version": known})
        if content:
            shown = re.search(rb'data-version="(\w+)"', content)
            self._versions[path] = reply.getheader("Picture-Version") or (shown[1].decode() if shown else "")
        return bool(content)


@contextmanager
def watching(*sources: Path | str, command: Sequence[str] = FLICKREF) -> Iterator[tuple[Dashboard, psutil.Process]]:
    """`flickref watch`, which is killed at the end as if by a power cut."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = psutil.Popen([*command, "watch", *sources, "--port", str(port), "--no-browser"], stderr=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + START_S
        while not _listens(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("flickref watch did not start.")
            time.sleep(0.1)
        with closing(Dashboard(port)) as dashboard:
            yield dashboard, server
    finally:
        for process in family(server) if server.poll() is None else ():
            process.kill()
        server.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
