"""Reviews the recordings that are opened or uploaded on the dashboard."""

from dataclasses import dataclass, replace
from pathlib import Path

from calibration.camera import Camera
from calibration.fit import Fit
from calibration.manual import fit_from_handles, handles_px
from flickref.exports.match_json import Json, calibration_at
from flickref.live.pictures import jpeg
from flickref.review.clips import Progress, frame_at, recording_of, whole_span_s
from flickref.review.jobs import Job, Jobs
from flickref.review.recording import ReviewRequest, recordings_in, review
from flickref.review.uploads import Uploads
from flickref.rule_sets import rules_called
from flickref.store import Store
from flickref.store.codec import structure
from referee.board import Game, Point
from referee.log import Names, Setup
from referee.refusal import Refusal
from vision.sources.recording import Recording
from webui.matches import inline


@dataclass(frozen=True)
class _Options:
    rules: str | None = None
    players: int | None = None
    discs: int | None = None
    from_s: float = 0.0
    to_s: float | None = None

    def request(self, store: Store, video: Path) -> ReviewRequest:
        setup = Setup(rules_called(store, self.rules) if self.rules else None, self.players, self.discs)
        return ReviewRequest(video, setup, None, max(0.0, self.from_s), self.to_s)


@dataclass(frozen=True)
class _Marked:
    """Where a person put the handles, on the frame at `t`."""

    t: float
    game: Game
    points_px: tuple[Point, Point, Point, Point]


class ReviewService:
    def __init__(self, store: Store, jobs: Jobs) -> None:
        self._store, self._jobs = store, jobs
        self._uploads = Uploads(store.uploads_folder)
        self.begin_upload, self.add_slice = self._uploads.begin, self._uploads.add
        self.abandon_upload = self._uploads.abandon

    def open(self, path: str, options: Json) -> None:
        chosen = structure(options, _Options, "The options")
        for video in recordings_in(typed_path(path)):
            self._start(chosen.request(self._store, video))

    def finish_upload(self, upload: str, name: str, options: Json) -> None:
        request = structure(options, _Options, "The options").request(self._store, Path())
        self._start(replace(request, video=self._uploads.finish(upload, name)))

    def reviews(self) -> list[Json]:
        return [job.view() for job in self._jobs.of(_review)]

    def job(self, job_id: str) -> Json:
        return self._jobs.find(job_id).view()

    def drop_job(self, job_id: str) -> None:
        job = self._jobs.drop(job_id)
        if job.work is _review and not self._store.uses(video := job.arguments[1].video):
            self._uploads.discard(video)

    def still(self, subject: str, t: float | None) -> Json:
        request, match_id = self._subject(subject)
        duration_s = Recording(request.video).duration_s
        end_s = min(filter(None, (request.to_s, duration_s)), default=request.from_s)
        frame = frame_at(request.video, (request.from_s + end_s) / 2 if t is None else t)
        calibrated = calibration_at(self._store.load(match_id).log, frame.t) if match_id else None
        fit = calibrated and Fit(calibrated.board, Camera.from_numbers(calibrated.camera))
        return {
            "t": frame.t,
            "duration_s": duration_s,
            "href": inline(jpeg(frame)),
            "size_px": frame.size_px,
            "game": fit.board.game if fit else request.game,
            "handles_px": fit and handles_px(fit).tolist(),
        }

    def calibrate(self, subject: str, marked: Json) -> Json:
        request, match_id = self._subject(subject)
        job = self._start(request, structure(marked, _Marked, "The calibration"), match_id)
        if not subject.isdecimal():
            self._jobs.drop(subject)
        return job.view()

    def _start(self, request: ReviewRequest, marked: _Marked | None = None, replaces: str | None = None) -> Job:
        return self._jobs.start(request.video.name, _review, self._store.folder, request, marked, replaces)

    def _subject(self, subject: str) -> tuple[ReviewRequest, str | None]:
        """What to review again, and the match that the result replaces."""
        if not subject.isdecimal():
            job = self._jobs.find(subject)
            if job.work is not _review:
                raise Refusal("That work is not the review of a recording.")
            return job.arguments[1], job.arguments[3]
        stored = self._store.load(subject)
        setup = next((entry for entry in reversed(stored.log) if isinstance(entry, Setup)), Setup())
        return ReviewRequest(recording_of(stored), setup, None, *whole_span_s(stored)), stored.id


def typed_path(text: str) -> Path:
    """A path as it is pasted: Windows copies one with quotes round it."""
    text = text.strip().strip("\"'")
    try:
        if text and (path := Path(text).expanduser().absolute()).exists():
            return path
    except (OSError, RuntimeError):  # too long a name, or the home of nobody
        pass
    raise Refusal("There is no such file or folder on the laptop. Give its whole path.")


def _review(
    folder: Path, request: ReviewRequest, marked: _Marked | None, replaces: str | None, progress: Progress
) -> Json:
    if marked:
        fit = fit_from_handles(frame_at(request.video, marked.t).colour(), marked.game, marked.points_px)
        rules = request.setup.rules
        setup = request.setup if rules and rules.game == marked.game else replace(request.setup, rules=None)
        request = replace(request, game=marked.game, setup=setup, fit=fit)
    with Store(folder) as store:
        reviewed = review(store, request, progress)
        if replaces:
            names = tuple(seat.name for seat in store.load(replaces).result.seats)
            store.append(reviewed.match_ids[0], *([Names(names)] if any(names) else []))
            store.delete(replaces)
    return {"match_ids": reviewed.match_ids, "advice": reviewed.advice}
