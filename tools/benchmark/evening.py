"""Four hours of one live board, through the real worker, store and server, as fast as they will go."""

from collections.abc import Iterator
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from functools import partial
from math import inf
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median
from unittest.mock import patch

import psutil

from flickref.dashboard import ANY_PORT, build_app
from flickref.live import supervisor, worker
from flickref.live.manager import BoardManager
from flickref.live.recorder import MatchDefaults
from flickref.services import Services
from flickref.store import Store
from tools.benchmark.material import CROKINOLE
from tools.benchmark.running import Dashboard, Row, family
from vision.sources.frames import PlanarFrame
from vision.sources.health import Health
from vision.sources.recording import Recording
from webui.access import Access
from webui.server import Server

HOUR_S, HOURS = 3600, 4
LAPS = 8  # of the sample clip, spread over the evening; play without a break takes `BUSY_LAPS`
BUSY_LAPS = 108
IDLE_STEP_S = 0.9  # between the frames of a break: few, but not so few as to be a gap
POLL_S = 0.1


class EveningSource:
    """Stands in for a live source: the clip again and again, with breaks between, and never a wait."""

    stuck = False

    def __init__(self, path: str, laps: int) -> None:
        self.latest: PlanarFrame | None = None
        self.moved_t = inf
        self._recording = Recording(path)
        self.health = Health(size_px=self._recording.size_px)
        self._frames = self._evening(laps)

    def __iter__(self) -> "EveningSource":
        return self

    def __next__(self) -> PlanarFrame:
        self.latest = next(self._frames)
        return self.latest

    def _evening(self, laps: int) -> Iterator[PlanarFrame]:
        lap_s = HOURS * HOUR_S / laps
        for lap in range(laps):
            for frame in self._recording:
                assert isinstance(frame, PlanarFrame)
                yield (last := replace(frame, t=lap * lap_s + frame.t))
            while last.t + IDLE_STEP_S < (lap + 1) * lap_s:
                yield (last := replace(last, t=last.t + IDLE_STEP_S))


def _work(laps: int, address: str, start_t: float, pipe: Connection) -> None:
    with patch.object(worker, "open_live", lambda *_: nullcontext(EveningSource(address, laps))):
        worker.work(address, start_t, pipe)


def evening(scratch: Path, laps: int = LAPS) -> Iterator[Row]:
    hours: list[list[tuple[float, int, int]]] = [[] for _ in range(HOURS)]
    with (
        patch.object(supervisor, "work", partial(_work, laps)),
        Store(scratch) as store,
        closing(Server(ANY_PORT, Access())) as server,
        closing(BoardManager(store, MatchDefaults())) as manager,
    ):
        server.start(build_app(Services(store, manager), manager, server))
        manager.open([str(CROKINOLE)])
        with closing(Dashboard(int(server.url.rpartition(":")[2]))) as dashboard:
            while (board := manager.board(1).summary())["activity"] != "ended":
                if board["trouble"]:
                    raise RuntimeError(board["trouble"])
                with suppress(psutil.NoSuchProcess):  # the worker ends with the evening
                    hours[int(manager.board(1).match_json()["t"] // HOUR_S)].append(_held())
                dashboard.look_at(1, POLL_S)
        matches = store.summaries.matches()
    yield Row(f"A {HOURS}-hour evening", f"{sum(match.shots for match in matches)} shots, {len(matches)} matches")
    for what, *by_hour in zip(
        ("memory in MB", "threads", "open files"), *(zip(*h, strict=True) for h in hours), strict=True
    ):
        yield Row(f"  {what}, each hour's median", ", ".join(f"{median(hour):.0f}" for hour in by_hour), "no growth")


def busy_evening(scratch: Path) -> Iterator[Row]:
    return evening(scratch, BUSY_LAPS)


def _held() -> tuple[float, int, int]:
    processes = family(psutil.Process())
    memory_mb = sum(process.memory_info().rss for process in processes) / 2**20
    return memory_mb, sum(p.num_threads() for p in processes), sum(p.num_fds() for p in processes)
