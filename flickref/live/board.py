"""One live board, as the main process knows it: it hears the worker, keeps the recorder and answers the pages."""

import logging
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import RLock
from zlib import crc32

import cv2

from calibration.camera import Camera
from calibration.fit import Fit
from calibration.manual import fit_from_handles, handles_px
from flickref.club.match_links import CameraSeating
from flickref.exports.match_json import Json, match_json
from flickref.live.messages import (
    Ended,
    Failed,
    Glare,
    Handled,
    Order,
    Preview,
    Report,
    Seen,
    ShotClip,
    Surveyed,
    Watched,
    WorkerConfig,
)
from flickref.live.recorder import MatchRecorder, last_of
from flickref.live.supervisor import WorkerSupervisor
from flickref.live.table import LiveTable
from flickref.matches.editing import amend
from flickref.matches.receipts import Receipt, board_id, once
from flickref.store import StoredMatch, StoreError
from flickref.store.summaries import DEMO
from referee.model.board import Game, Point
from referee.model.log import Pause
from referee.model.observed import Calibrated, Gap, Observation, Palette, Shot
from referee.model.refusal import Refusal
from vision.sources.address import Kind, kind_of, shown
from vision.sources.health import LEAST_RATE, Health
from vision.sources.photo import decode_photo
from vision.status import Activity, Status

TELL_WATCHED_S = 1.0
LEAST_STEP_S = 0.001

_log = logging.getLogger(__name__)


class LiveBoard:
    def __init__(self, number: int, address: str, recorder: MatchRecorder) -> None:
        self.number, self.address, self.recorder = number, address, recorder
        self.is_file = kind_of(address) is Kind.FILE
        self.camera = Path(address).name if self.is_file else shown(address)
        self.played_s = time.monotonic()  # when a shot was last seen
        self._lock = RLock()
        self._seating = CameraSeating(recorder.store, number)
        self.table = LiveTable(recorder.store, recorder.name)
        self._t = self.recorder.stored.result.t
        self._missed: Gap | None = None
        self._unsaved: deque[Observation] = deque()
        self._store_trouble: str | None = None
        self._status, self._health, self._ended = Status(Activity.SEARCHING), Health(), False
        self._preview: tuple[str, bytes] | None = None
        self._told_watched_s = 0.0
        self._config_number = 0
        self._usable_config = 0  # a shot that was seen under an earlier one belongs to no match that is open
        self._seen_with: dict[type, Observation] = {}  # the worker's latest fit and colours
        self._hand_fit: Fit | None = None  # the last that a person marked
        self._hand_fit_due = False  # the worker has yet to take it up
        self._supervisor = WorkerSupervisor(address, self)
        self._supervisor.start()

    def close(self) -> None:
        self._supervisor.close()

    def send(self, order: Order) -> None:
        self._supervisor.send(order)

    @property
    def stored(self) -> StoredMatch:
        return self.recorder.stored

    @property
    def t(self) -> float:
        """The match's time, in seconds, of the latest frame that was handled."""
        return self._t

    @property
    def size_px(self) -> tuple[int, int] | None:
        return self._health.size_px

    @property
    def rate(self) -> float | None:
        return self._health.rate

    # From the worker.

    def begin(self) -> float:
        """Configures a worker that is starting, and gives the match's time for its first frame."""
        with self._lock:
            start_t = self._t and max(self._t + LEAST_STEP_S, 0 if self.is_file else self.recorder.clock_t)
            match = self.recorder.stored.result
            if self._t and match.rounds and not match.finished and not self.is_file:
                self._missed = Gap(self._t, start_t, "flickref was not watching.")
            self._told_watched_s, self.table.glare = 0.0, Glare()
            self._configure_worker()
            return start_t

    def hear(self, report: Report) -> None:
        match report:
            case Handled(t):
                self._t = t
                if missed := self._missed:
                    self._missed = None
                    self._record(missed)
            case Seen():
                self._see(report)
            case Surveyed(config):
                with self._lock:
                    if config == self._config_number:
                        self.table.take(report)
                        self._record()
            case Glare():
                self.table.glare = report
            case Health():  # twice a second, which is also when a failed write is tried again
                self._health = report
                self._record()
            case Preview(jpeg):
                self._preview = str(crc32(jpeg)), jpeg
            case ShotClip(shot_t, frames):
                if (check := self.table.check) and check.take_replay(shot_t, frames):
                    return
                with suppress(StoreError):  # no score depends on a replay
                    self.recorder.store.replays.keep(self.recorder.match_id, shot_t, frames)
            case Failed(trouble):
                _log.warning("Board %d's worker stopped: %s", self.number, trouble)
                self._health = Health(trouble, size_px=self._health.size_px)
            case Ended():
                with self._lock, suppress(StoreError):
                    self._ended, self.table.check = True, None
                    self.recorder.forget()

    def _see(self, seen: Seen) -> None:
        with self._lock:
            if seen.config != self._config_number:
                if isinstance(seen.item, Shot) and seen.config >= self._usable_config:
                    self._record_late(seen.item)
                return
            if isinstance(seen.item, Status):
                self._status = seen.item
                return
            if isinstance(seen.item, Shot):
                self.played_s = time.monotonic()
            if self.table.keeps(seen.item):
                self._record()
                return
            if isinstance(seen.item, Calibrated | Palette):
                self._seen_with[type(seen.item)] = seen.item
                self._hand_fit_due = self._hand_fit_due and not isinstance(seen.item, Calibrated)
            self._record(seen.item)

    def _record_late(self, shot: Shot) -> None:
        """Keep a shot that was in flight while the set-up changed. The worker then starts again, knowing of it."""
        try:
            with self.recorder.turning():
                self.recorder.record_late(shot, tuple(self._seen_with.values()))
                self.recorder.advance()
        except StoreError:
            self._unsaved.append(shot)
        self._configure_worker(self._hand_fit)

    def _record(self, *seen: Observation) -> None:
        """Stores observations in order. Those that a full disk refuses wait here, unshown, for the next call."""
        with self._lock:
            self._unsaved.extend(seen)
            try:
                while self._unsaved:
                    self.recorder.record(self._unsaved[0])
                    self._unsaved.popleft()
                self.recorder.advance()
                if self.recorder.name != DEMO:
                    self._seating.update(self.recorder)
                    self.table.update(self.stored, self.rate)
                self._store_trouble = None
            except StoreError as error:
                if not self._store_trouble:
                    _log.error("Board %d can't store what it sees: %s", self.number, error)
                self._store_trouble = str(error)
            if self.recorder.stale or self.table.stale:
                self._configure_worker()

    def _configure_worker(self, fit: Fit | None = None) -> None:
        """Have the worker start observing afresh: with a person's new fit, or else from what the recorder holds."""
        fit = fit or (self._hand_fit if self._hand_fit_due else None)
        earlier = (*self.recorder.earlier, *self._unsaved)
        last = last_of(Calibrated, earlier)
        if fit and last and last.board.game is not fit.board.game:
            earlier, self._usable_config = (), self._config_number + 1
        # A board that had to be fitted by hand may fail the check of a remembered fit, so it is kept until it moves.
        if not fit and self._hand_fit and last and last.camera == self._hand_fit.camera.numbers():
            fit = self._hand_fit
        self._seen_with |= {type(entry): entry for entry in earlier if isinstance(entry, Calibrated | Palette)}
        self._config_number, self._hand_fit, self.recorder.stale = self._config_number + 1, fit, False
        config = WorkerConfig(self._config_number, fit.board.game if fit else self.recorder.game, earlier, fit)
        if self.recorder.name != DEMO:
            config = self.table.configured(config, self.stored)
        if self.table.is_checking:
            self._usable_config = self._config_number + 1
        self._supervisor.send(config)

    # From the pages.

    def summary(self) -> Json:
        """The board's state for `/api/boards`: everything but the match itself."""
        trouble = self._store_trouble or (None if self._ended else self._health.trouble)
        return {
            "board": self.number,
            "camera": self.camera,
            "activity": "ended" if self._ended else "lost" if self._health.trouble else self._status.activity,
            "trouble": trouble,
            "advice": [*self.table.advice, *self._health.advice, *self._status.advice],
            "match": self.recorder.match_id,
        }

    def version(self) -> str:
        """A mark that changes whenever the board's page does, its clock apart."""
        stored = self.stored
        facts = self.summary(), stored.revision, len(stored.log), stored.result.sides, self._health.size_px
        return str(crc32(repr((facts, self.table.facts())).encode()))

    def hindrance(self) -> str:
        """A sentence on glare or too few pictures, either of which spoils calls; or ""."""
        if self.rate and self.rate < LEAST_RATE and not self.is_file:
            return self.table.glare.advice or "The camera gives too few pictures a second."
        return self.table.glare.advice

    def match_json(self) -> Json:
        stored = self.recorder.stored
        return {**match_json(stored), "t": round(max(self._t, stored.result.t), 3)}

    def picture(self) -> tuple[str, bytes] | None:
        """The latest preview, as (a mark that changes with it, JPEG). Previews are made only while this is called."""
        if time.monotonic() > self._told_watched_s + TELL_WATCHED_S:
            self._told_watched_s = time.monotonic()
            self._supervisor.send(Watched())
        return self._preview

    def handles(self) -> Json:
        with self._lock:
            calibrated = last_of(Calibrated, self.recorder.earlier)
        fit = calibrated and Fit(calibrated.board, Camera.from_numbers(calibrated.camera))
        points = handles_px(fit) if fit and fit.camera.size_px == self._health.size_px else None
        return {
            "size_px": self._health.size_px,
            "game": calibrated.board.game if calibrated else self.recorder.game,
            "handles_px": None if points is None else [[float(x), float(y)] for x, y in points],
        }

    def fit_by_hand(self, game: Game, points_px: Sequence[Point]) -> None:
        if self._ended or not (self._preview and self._health.size_px):
            raise Refusal("No picture is coming from this camera, so the board can't be fitted.")
        if self.table.is_checking:
            raise Refusal("This table is being checked. Stop the check, and then mark the board.")
        if self.recorder.game not in (None, game):
            raise Refusal(f"This is a match of {self.recorder.game}, so the board can't be marked as {game}.")
        fit = fit_from_handles(cv2.resize(decode_photo(self._preview[1]), self._health.size_px), game, points_px)
        with self._lock:
            self._hand_fit_due = True
            self._configure_worker(fit)

    def require_board_in_view(self) -> Fit:
        calibrated = last_of(Calibrated, self.recorder.earlier)
        is_still = self.summary()["activity"] in (Activity.READY, Activity.BLOCKED)
        if not (calibrated and is_still) or self.recorder.name == DEMO:
            raise Refusal("A table can be checked only while a camera sees its board, and nothing on it is moving.")
        return Fit(calibrated.board, Camera.from_numbers(calibrated.camera))

    def check_table(self) -> None:
        with self._lock:
            self.table.begin(self.require_board_in_view())
            self._record()

    def go_on_checking(self, verb: str, step: str) -> None:
        with self._lock:
            self.table.go_on(verb, step)
            self._record()

    def forget_table(self, table_id: int) -> None:
        with self._lock:
            self.table.forgotten(table_id)
            self._record()

    def pause(self, key: str, paused: bool) -> Receipt:
        def write() -> Receipt:
            amend(self.recorder.store, match_id := self.recorder.match_id, Pause(self._t, paused))
            return Receipt(None, "Paused." if paused else "Play goes on.", match_id)

        return once(self.recorder.store, key, write)

    def new_match(self, key: str, same_players: bool) -> Receipt:
        """Turns the board to a new match. A recording that has ended is played again."""

        def write() -> Receipt:
            left = self.stored
            if self._ended:
                self.recorder.start_over()
                return Receipt(None, "The recording plays again.", self.recorder.match_id)
            played = left.result.rounds or left.result.finished
            if not played and (same_players or not any(seat.name for seat in left.result.seats)):
                self.recorder.stale = True
                return Receipt(None, "A new match has begun.", left.id)
            self.recorder.new_match(same_players)
            return Receipt(board_id(self.number, left.id), "A new match has begun.", self.recorder.match_id)

        with self._lock, self.recorder.turning():
            before = self.recorder.match_id
            receipt = once(self.recorder.store, key, write)
            if self._ended and self.recorder.match_id != before:
                self._t, self._status, self._ended = 0.0, Status(Activity.SEARCHING), False
                self._supervisor = WorkerSupervisor(self.address, self)
                self._supervisor.start()
            elif self.recorder.stale:
                self._configure_worker()
        return receipt

    def resume(self, key: str, match_id: str) -> Receipt:
        """Go on with a match that was left."""

        def write() -> Receipt:
            left = self.stored
            if left.id == match_id:
                return Receipt(None, f"Match {match_id} is on the board.", match_id)
            self.recorder.resume(match_id, self._t)
            kept = f" The shots played meanwhile stay in match {left.id}." if left.result.shots else ""
            return Receipt(board_id(self.number, left.id), f"Match {match_id} is back on the board.{kept}", match_id)

        with self._lock, self.recorder.turning():
            receipt = once(self.recorder.store, key, write)
            self._usable_config = self._config_number + 1
            behind = self.stored.result.t > self._t + LEAST_STEP_S
            if self.recorder.stale:
                self._configure_worker()
        if behind or self._ended:  # the frames' clock has to be set again
            self._supervisor.close()
            self._t, self._ended = max(self._t, self.stored.result.t), False
            self._supervisor = WorkerSupervisor(self.address, self)
            self._supervisor.start()
        return receipt
