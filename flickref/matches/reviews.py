"""Reviews of recordings that are opened or uploaded on the dashboard. Each is in the store until it is done."""

import json
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from calibration.camera import Camera
from calibration.fit import Fit
from calibration.manual import fit_from_handles, handles_px
from flickref.exports.clips import Progress, frame_at, recording_of, whole_span_s
from flickref.exports.match_json import Json, calibration_at
from flickref.jpegs import jpeg
from flickref.matches.editing import open_to_change, setup_of
from flickref.matches.receipts import Receipt, once
from flickref.review.jobs import Job, Jobs, failure_of
from flickref.review.recording import RecordingLog, ReviewRequest, read_recording, recordings_in, store_matches
from flickref.review.slow_motion import check_slowness
from flickref.review.uploads import Uploads
from flickref.store import Store, StoreError
from flickref.store.codec import structure, unstructure
from flickref.store.rule_sets import game_asked_for
from referee.corrections import cuts
from referee.model.board import Game, Point
from referee.model.log import Setup
from referee.model.observed import Observation, Slowness
from referee.model.refusal import Refusal
from vision.sources.chapters import grouped, order_of
from vision.sources.recording import Recording


@dataclass(frozen=True)
class _Marked:
    """Where a person put the handles, on the frame at `t`."""

    t: float
    game: Game
    points_px: tuple[Point, Point, Point, Point]


@dataclass(frozen=True)
class _Queued:
    """A review as it is stored."""

    videos: tuple[Path, ...]
    setup: Setup
    from_s: float = 0.0
    to_s: float | None = None
    marked: _Marked | None = None
    replaces: str | None = None  # the match whose log the result replaces
    slow_motion: float | None = None  # how many times slower than the play a person says that it runs


class ReviewService:
    def __init__(self, store: Store, jobs: Jobs) -> None:
        self._store, self._jobs = store, jobs
        self._uploads = Uploads(store)
        self.begin_upload, self.add_slice = self._uploads.begin, self._uploads.add
        self.abandon_upload = self._uploads.abandon

    def resume(self) -> None:
        """Carry on with the reviews of an earlier run, and clear away the uploads that it left."""
        self._start_queued()
        with suppress(StoreError):
            self._uploads.discard_abandoned(wanted=self._queued_videos())

    def open(
        self, key: str, path: str, setup: Setup, from_s: float = 0.0, to_s: float | None = None, join: bool = False
    ) -> Receipt:
        """With `join`, all the files of a folder are one recording."""
        recordings = recordings_in([typed_path(path)], join)
        return self._add(key, [_Queued(videos, setup, from_s, to_s) for videos in recordings])

    def finish_upload(
        self,
        key: str,
        upload: str,
        name: str,
        setup: Setup,
        from_s: float = 0.0,
        to_s: float | None = None,
        modified_s: float | None = None,
        hold: bool = False,
        held: Sequence[str] = (),
        join: bool = False,
    ) -> Receipt:
        """Of several files, all but the last are put on `hold` and the last names them, so that chapters are joined."""
        if known := self._store.answer(key):
            return Receipt(*known)
        video = self._uploads.finish(upload, name, modified_s)
        if hold:
            return Receipt(None, "The file has arrived.")
        files = [*map(self._uploads.finished, held), video]
        recordings = [tuple(sorted(files, key=order_of))] if join else grouped(files)
        return self._add(key, [_Queued(videos, setup, from_s, to_s) for videos in recordings])

    def reviews(self) -> list[Json]:
        return [job.view() for job in self._jobs.of(_review)]

    def job(self, job_id: str) -> Json:
        return self._jobs.find(job_id).view()

    def drop_job(self, job_id: str) -> None:
        """Cancel a job, or dismiss one that has ended. An upload that came to nothing goes with it."""
        with self._store.together():
            dropped = self._queue().get(job_id)
            self._store.database.write("DELETE FROM reviews WHERE id = ?", job_id)
        self._jobs.drop(job_id)
        wanted = {video.resolve() for video in self._queued_videos()}
        for video in dropped.videos if dropped else ():
            if video.resolve() not in wanted:
                self._uploads.discard(video)

    def still(self, subject: str, t: float | None) -> Json:
        """A frame on which to mark the board. A `subject` is a match's id, or a review's."""
        queued = self._subject(subject)
        recording = Recording(queued.videos)
        duration_s = recording.duration_s
        end_s = min(filter(None, (queued.to_s, duration_s)), default=queued.from_s)
        frame = frame_at(recording, (queued.from_s + end_s) / 2 if t is None else t)
        calibrated = calibration_at(self._store.load(queued.replaces).log, frame.t) if queued.replaces else None
        fit = calibrated and Fit(calibrated.board, Camera.from_numbers(calibrated.camera))
        return {
            "t": frame.t,
            "duration_s": duration_s,
            "href": f"data:image/jpeg;base64,{b64encode(jpeg(frame)).decode()}",
            "size_px": frame.size_px,
            "game": fit.board.game if fit else queued.setup.rules and queued.setup.rules.game,
            "handles_px": fit and handles_px(fit).tolist(),
        }

    def calibrate(self, key: str, subject: str, t: float, game: Game, points_px: list[Point]) -> Json:
        """Review again with a person's marks, and give the job."""
        marked = structure({"t": t, "game": game.value, "points_px": [*map(list, points_px)]}, _Marked, "The marking")

        def write() -> str:
            queued = replace(self._subject(subject), marked=marked)
            self._store.database.write("DELETE FROM reviews WHERE id = ?", subject)
            return self._enqueue(queued)

        job_id = self._store.once(key, write)
        self._jobs.drop(subject)
        self._start_queued()
        return self.job(job_id)

    def set_speed(self, key: str, match_id: str, slow_motion: float) -> Receipt:
        """Review a match's recording again, as one that runs `slow_motion` times slower than the play."""
        check_slowness(slow_motion)
        return self._add(key, [replace(self._subject(match_id), slow_motion=slow_motion)])

    def _add(self, key: str, reviews: list[_Queued]) -> Receipt:
        def write() -> Receipt:
            for queued in reviews:
                game_asked_for(None, queued.setup)
                self._enqueue(replace(queued, from_s=max(0.0, queued.from_s)))
            return Receipt(None, "The review has begun.")

        receipt = once(self._store, key, write)
        self._start_queued()
        return receipt

    def _enqueue(self, queued: _Queued) -> str:
        """The same review is queued once."""
        text = json.dumps(unstructure(queued))
        structure(json.loads(text), _Queued, "The review")
        if known := self._store.database.value("SELECT id FROM reviews WHERE request = ? AND failure IS NULL", text):
            return known
        self._store.database.write("INSERT INTO reviews VALUES (?, ?, NULL)", review_id := f"r{uuid4().hex}", text)
        return review_id

    def _queue(self) -> dict[str, _Queued]:
        rows = self._store.database.rows("SELECT id, request FROM reviews ORDER BY rowid")
        return {id_: structure(json.loads(text), _Queued, "A queued review") for id_, text in rows}

    def _queued_videos(self) -> list[Path]:
        return [video for queued in self._queue().values() for video in queued.videos]

    def _start_queued(self) -> None:
        with self._store.database.lock:
            failures = dict(self._store.database.rows("SELECT id, failure FROM reviews WHERE failure NOT NULL"))
            for review_id, queued in self._queue().items():
                job = Job(queued.videos[0].name, _review, (self._store.folder, review_id, queued), review_id)
                if review_id in failures:
                    job.state, job.result = json.loads(failures[review_id])
                self._jobs.add(job)

    def _subject(self, subject: str) -> _Queued:
        if subject.isdecimal():
            stored = open_to_change(self._store, subject)
            asked = next((each.times for each in stored.log if isinstance(each, Slowness) and each.by_person), None)
            videos, setup = recording_of(stored), setup_of(stored)
            return _Queued(videos, setup, *whole_span_s(stored), _marks_of(self._store, stored.id), stored.id, asked)
        if queued := self._queue().get(subject):
            return queued
        raise Refusal("That review has ended or been cancelled. Start it again.")


def typed_path(text: str) -> Path:
    """A path as it is pasted: Windows copies one with quotes round it."""
    text = text.strip().strip("\"'")
    with suppress(OSError, RuntimeError, ValueError):  # too long a name, the home of nobody, or a null character
        if text and (path := Path(text).expanduser().absolute()).exists():
            return path
    raise Refusal("There is no such file or folder on the laptop. Give its whole path.")


def _review(folder: Path, review_id: str, queued: _Queued, progress: Progress) -> Json:
    """Runs in a process of its own. The matches are stored in the transaction that takes the review off the queue."""
    with Store(folder) as store:
        try:
            request = replace(_request(queued), tables=store.tables.memories())
            seen = read_recording(request, progress)
        except Exception as fault:
            store.database.write(
                "UPDATE reviews SET failure = ? WHERE id = ?", json.dumps(failure_of(fault)), review_id
            )
            raise
        with store.database.writing() as connection:
            if not connection.execute("DELETE FROM reviews WHERE id = ?", (review_id,)).rowcount:
                raise Refusal("This review was cancelled, or another flickref has finished it.")
            for video in queued.videos:
                store.files.forget(video)
            if queued.replaces:
                marked_anew = queued.marked != _marks_of(store, queued.replaces)
                what = "marking the board by hand" if marked_anew else "setting the speed of the recording"
                _replace_play(store, queued.replaces, seen, what)
            match_ids = [queued.replaces] if queued.replaces else store_matches(store, request, seen).match_ids
            for match_id in match_ids:
                store.keep_hand_marks(match_id, unstructure(queued.marked))
            return {"match_ids": match_ids, "advice": seen.advice}


def _marks_of(store: Store, match_id: str) -> _Marked | None:
    marks = store.hand_marks(match_id)
    return None if marks is None else structure(marks, _Marked, "The marking")


def _request(queued: _Queued) -> ReviewRequest:
    first, *more = queued.videos
    request = ReviewRequest(
        first, queued.setup, None, queued.from_s, queued.to_s, more_videos=tuple(more), slow_motion=queued.slow_motion
    )
    if not (marked := queued.marked):
        return request
    fit = fit_from_handles(frame_at(Recording(queued.videos), marked.t).colour(), marked.game, marked.points_px)
    rules = queued.setup.rules
    setup = queued.setup if rules and rules.game is marked.game else replace(queued.setup, rules=None)
    return replace(request, game=marked.game, setup=setup, fit=fit)


def _replace_play(store: Store, match_id: str, seen: RecordingLog, what: str) -> None:
    """`what` names the change for Undo."""
    observations = [entry for entry in seen.log if isinstance(entry, Observation)]
    with store.edits.recording(what):
        store.replace_log(match_id, cuts.carry_over(open_to_change(store, match_id).log, observations))
