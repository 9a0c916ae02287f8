"""A board's own process. It runs the pipeline over one source, and reports through a pipe."""

import gc
import math
import os
import queue
import signal
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Lock, Thread

from calibration.fit import BoardNotFound
from flickref.jpegs import Jpegs, RecentFrames, jpeg
from flickref.libraries import reuse_memory
from flickref.live.messages import (
    Ended,
    Failed,
    Glare,
    Handled,
    Preview,
    Report,
    Seen,
    ShotClip,
    Stop,
    Surveyed,
    Watched,
    WorkerConfig,
)
from referee.model.observed import Calibrated, Gap, Shot
from referee.model.refusal import Refusal
from vision.frame import Frame
from vision.pipeline import observe
from vision.shots.analyse import Account
from vision.sources.live import LiveSource, open_live
from vision.sources.phone import Upload
from vision.status import Activity, Status
from vision.table.glare import GlareWatch, glare_advice
from vision.table.memory import readable
from vision.table.recall import Recall

PREVIEW_EVERY_S = 0.1
HEALTH_EVERY_S = 0.5
HANDLED_EVERY_S = 0.09  # a message for each frame would cost as much as watching an idle board
WATCHED_S = 3.0  # previews stop this long after the last viewer asked for one
BATCH_S = 0.19  # between shots, frames are taken together: waking for one costs more than analysing it
WATCHED_BATCH_S = 0.06
NO_PREVIEWS_BEHIND_S = 1.0  # what is shed first when the analysis falls behind
NO_REPLAYS_BEHIND_S = 3.0
# A closed decoder and a finished match are few objects that hold many frames, in cycles that Python is slow to free.
COLLECT_EVERY_S = 300.0
STUCK_CPU_S = 60.0  # on one frame. It is processor time, so that a busy laptop's worker is never taken for a dead one.
STUCK_CHECKS = 10  # in a row: just after the whole process was held up, a sound camera looks stuck too


def work(address: str, start_t: float, pipe: Connection) -> None:
    reuse_memory()
    if hasattr(signal, "SIGHUP"):  # closing the window ends the main process, and this one then lets its camera go
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    Worker(pipe).run(address, start_t)


class Worker:
    def __init__(self, pipe: Connection) -> None:
        self._pipe, self._sending = pipe, Lock()
        self._configs: queue.SimpleQueue[WorkerConfig] = queue.SimpleQueue()
        self._uploads: queue.SimpleQueue[Upload] = queue.SimpleQueue()
        self._source: LiveSource | None = None
        self._recent, self._jpegs = RecentFrames(), Jpegs()
        self._watched_until_s = 0.0
        self._handled_t = self._told_t = -math.inf
        self._analysing: Frame | None = None
        self._collected_t = 0.0
        self._glare = GlareWatch()
        self._slowings_mm_s2: tuple[float, ...] = ()
        self._surveyed_under = 0  # the number of a config
        self._over = False

    def run(self, address: str, start_t: float) -> None:
        Thread(target=self._listen, daemon=True).start()
        try:
            with open_live(address, start_t, self._uploads) as self._source, ThreadPoolExecutor(1) as self._encoder:
                source = self._source
                Thread(target=self._report, args=(source,), daemon=True).start()
                while not self._over:
                    self._observe(source, self._newest_config())
                if source.latest:
                    self._send(Preview(jpeg(source.latest)))
            self._send(Ended())
        except Refusal as refusal:
            self._send(Failed(str(refusal)))
        except Exception as fault:
            if os.environ.get("FLICKREF_DEBUG"):
                raise
            self._send(Failed(f"The camera's reader has a fault ({fault!r}). It is starting again."))

    def _newest_config(self) -> WorkerConfig:
        config = self._configs.get()
        while not self._configs.empty():
            config = self._configs.get()
        return config

    def _observe(self, source: LiveSource, config: WorkerConfig) -> None:
        self._recent.in_shot = False
        recall, self._slowings_mm_s2 = Recall(readable(config.tables)), ()
        frames = self._frames(source, config, recall)
        with suppress(BoardNotFound):  # the dashboard has been saying so all along
            for item in observe(frames, config.game, config.earlier, config.fit, self._note_slowings, recall):
                self._send(Seen(config.number, item))
                if isinstance(item, Calibrated):
                    self._glare.aim(item)
                elif isinstance(item, Status):
                    self._recent.in_shot = item.activity is Activity.SHOT
                    source.feed.board_found = item.activity is not Activity.SEARCHING
                elif isinstance(item, Shot):
                    replay = self._recent.of(item)
                    if source.backlog.span_s > NO_REPLAYS_BEHIND_S:
                        replay = [replay[0], replay[-1]]
                    self._encoder.submit(self._send_clip, item.t, replay)

    def _note_slowings(self, account: Account) -> None:
        self._slowings_mm_s2 = tuple(account.graph.slowings)

    def _tell_of_the_table(self, source: LiveSource, frame: Frame, config: WorkerConfig, recall: Recall) -> None:
        if survey := recall.survey:
            recall.survey = None
            still = self._jpegs.for_replay(frame) if config.from_now and self._surveyed_under != config.number else None
            self._surveyed_under = config.number
            self._send(Surveyed(config.number, survey, self._slowings_mm_s2, still))
        if source.feed.board_found and not self._recent.in_shot and self._glare.has_changed(frame):
            fit, spots = self._glare.fit, self._glare.spots
            self._send(Glare(spots, glare_advice(fit, spots) if fit and spots else ""))

    def _frames(self, source: LiveSource, config: WorkerConfig, recall: Recall) -> Iterator[Frame | Gap]:
        """The source's frames, until it ends, or a new config has come and no shot is under way."""
        from_t = source.latest.t if config.from_now and source.latest else -math.inf
        for item in source:
            if item.t < from_t:
                continue
            if isinstance(item, Gap):
                yield item
                continue
            self._recent.add(item)
            if item.t > self._collected_t + COLLECT_EVERY_S and not self._recent.in_shot:
                self._collected_t = item.t
                gc.collect()
            self._analysing = item
            yield item
            self._analysing, self._handled_t = None, item.t
            self._tell_of_the_table(source, item, config, recall)
            if item.t >= self._told_t + HANDLED_EVERY_S:
                self._tell_handled()
            if not (self._configs.empty() or self._recent.in_shot):
                return
            source.backlog.batch_s = 0 if self._recent.in_shot else WATCHED_BATCH_S if self._is_watched() else BATCH_S
        if self._handled_t > self._told_t:
            self._tell_handled()
        self._over = True

    def _tell_handled(self) -> None:
        self._told_t = self._handled_t
        self._send(Handled(self._handled_t))

    def _is_watched(self) -> bool:
        return time.monotonic() < self._watched_until_s

    def _send_clip(self, shot_t: float, frames: list[Frame]) -> None:
        self._send(ShotClip(shot_t, [(frame.t, self._jpegs.for_replay(frame)) for frame in frames]))

    def _report(self, source: LiveSource) -> None:
        """Send the source's health and the previews, and say if the camera or the analysis is stuck."""
        health_due_s, stuck_checks = 0.0, 0
        analysing, since_cpu_s = None, time.process_time()
        while not self._over:
            if time.monotonic() >= health_due_s:
                health_due_s = time.monotonic() + HEALTH_EVERY_S
                self._send(source.health)
                stuck_checks = stuck_checks + 1 if source.stuck else 0
            if analysing is None or analysing is not self._analysing:
                analysing, since_cpu_s = self._analysing, time.process_time()
            if stuck_checks >= STUCK_CHECKS or time.process_time() > since_cpu_s + STUCK_CPU_S:
                self._send(Failed("The camera's reader is stuck. It is starting again."))
                return
            behind = source.backlog.span_s > NO_PREVIEWS_BEHIND_S
            if self._is_watched() and source.latest and (preview := self._jpegs.preview(source.latest, behind)):
                self._send(Preview(preview))
            time.sleep(PREVIEW_EVERY_S)

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while not isinstance(order := self._pipe.recv(), Stop):
                match order:
                    case WorkerConfig():
                        self._configs.put(order)
                    case Upload():
                        self._uploads.put(order)
                    case Watched():
                        self._watched_until_s = time.monotonic() + WATCHED_S
        self._sending.acquire()  # the source's end is not the end of a recording, so nothing more is reported
        if self._source:
            self._source.close()  # which puts a webcam's settings back
        os._exit(0)  # no other way out interrupts a camera's read

    def _send(self, report: Report) -> None:
        with self._sending, suppress(OSError):
            self._pipe.send(report)
