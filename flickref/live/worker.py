"""A board's own process. It runs the pipeline over one source, and reports through a pipe."""

import gc
import math
import os
import queue
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Lock, Thread

from calibration.fit import BoardNotFound
from flickref.libraries import reuse_memory
from flickref.live.messages import Ended, Failed, Handled, Preview, Report, Seen, ShotClip, WorkerConfig
from flickref.live.pictures import Jpegs, RecentFrames, jpeg
from referee.observed import Gap, Shot
from referee.refusal import Refusal
from vision.frame import Frame
from vision.pipeline import observe
from vision.sources.live import LiveSource, open_live
from vision.status import Activity, Status

PREVIEW_EVERY_S = 0.1
HEALTH_EVERY_S = 0.5
HANDLED_EVERY_S = 0.09  # a message for each frame would cost as much as watching an idle board
WATCHED_S = 3.0  # previews stop this long after the last viewer asked for one
# A closed decoder and a finished match are few objects that hold many frames, in cycles that Python is slow to free.
COLLECT_EVERY_S = 300.0
STUCK_S = 60.0  # on one frame; finding the board on a busy old laptop takes a tenth of this


def work(address: str, start_t: float, pipe: Connection) -> None:
    reuse_memory()
    Worker(pipe).run(address, start_t)


class Worker:
    def __init__(self, pipe: Connection) -> None:
        self._pipe, self._sending = pipe, Lock()
        self._configs: queue.SimpleQueue[WorkerConfig] = queue.SimpleQueue()
        self._recent, self._jpegs = RecentFrames(), Jpegs()
        self._watched_until_s = 0.0
        self._busy_since_s = math.inf
        self._collected_t = 0.0
        self._over = False

    def run(self, address: str, start_t: float) -> None:
        Thread(target=self._listen, daemon=True).start()
        try:
            with open_live(address, start_t) as source, ThreadPoolExecutor(1) as self._encoder:
                Thread(target=self._report, args=(source,), daemon=True).start()
                while not self._over:
                    self._observe(source, self._configs.get())
                if source.latest:
                    self._send(Preview(jpeg(source.latest)))
            self._send(Ended())
        except Refusal as refusal:
            self._send(Failed(str(refusal)))
        except Exception as fault:
            if os.environ.get("FLICKREF_DEBUG"):
                raise
            self._send(Failed(f"The camera's reader has a fault ({fault!r}). It is starting again."))

    def _observe(self, source: LiveSource, config: WorkerConfig) -> None:
        self._recent.in_shot = False
        with suppress(BoardNotFound):  # the dashboard has been saying so all along
            for item in observe(self._frames(source), config.game, config.earlier, config.fit):
                self._send(Seen(config.number, item))
                if isinstance(item, Status):
                    self._recent.in_shot = item.activity is Activity.SHOT
                elif isinstance(item, Shot):
                    self._encoder.submit(self._send_clip, item.t, self._recent.of(item))

    def _frames(self, source: LiveSource) -> Iterator[Frame | Gap]:
        """The source's frames, until it ends or a new config comes."""
        handled_t = told_t = -math.inf
        for item in source:
            if isinstance(item, Gap):
                yield item
                continue
            if not self._configs.empty():
                return
            self._recent.add(item)
            if item.t > self._collected_t + COLLECT_EVERY_S and not self._recent.in_shot:
                self._collected_t = item.t
                gc.collect()
            self._busy_since_s = time.monotonic()
            yield item
            self._busy_since_s, handled_t = math.inf, item.t
            if handled_t >= told_t + HANDLED_EVERY_S:
                self._send(Handled(told_t := handled_t))
        if handled_t > told_t:
            self._send(Handled(handled_t))
        self._over = True

    def _send_clip(self, shot_t: float, frames: list[Frame]) -> None:
        self._send(ShotClip(shot_t, [(frame.t, self._jpegs.for_replay(frame)) for frame in frames]))

    def _report(self, source: LiveSource) -> None:
        """Send the source's health and the previews. Falling silent is how a stuck worker gets itself restarted."""
        health_due_s = 0.0
        while not source.stuck and (now_s := time.monotonic()) < self._busy_since_s + STUCK_S:
            if now_s >= health_due_s:
                health_due_s = now_s + HEALTH_EVERY_S
                self._send(source.health)
            frame = source.latest if now_s < self._watched_until_s else None
            if frame and (preview := self._jpegs.preview(frame, source.moved_t)):
                self._send(Preview(preview))
            time.sleep(PREVIEW_EVERY_S)

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                if isinstance(order := self._pipe.recv(), WorkerConfig):
                    self._configs.put(order)
                else:
                    self._watched_until_s = time.monotonic() + WATCHED_S
        os._exit(0)  # the main process has gone, and no other way out interrupts a camera's read

    def _send(self, report: Report) -> None:
        with self._sending, suppress(OSError):
            self._pipe.send(report)
