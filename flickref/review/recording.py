"""Referees a recording as fast as it can be read, and stores its matches."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from calibration.fit import BoardNotFound, Fit
from flickref.exports import report
from flickref.exports.clips import Progress, boundary_s, with_progress
from flickref.review.broadcast import without_replays
from flickref.review.frame_rates import with_odd_frame_rates
from flickref.review.repeats import RepeatCheck
from flickref.review.slow_motion import check_slowness, observe_slowed, slowness_of
from flickref.store import Store
from flickref.store.rule_sets import game_asked_for
from flickref.store.stored import Span
from referee.corrections.cuts import split
from referee.model.board import Game
from referee.model.log import Entry, Setup
from referee.model.observed import Calibrated, Gap, NoShotFound, Observation, Slowness
from referee.model.refusal import Refusal
from referee.replay import replay
from vision.frame import Frame
from vision.pipeline import observe
from vision.shots.explain import write_explanation
from vision.sources.chapters import fingerprint, grouped, order_of, with_later_chapters
from vision.sources.dates import recorded_at
from vision.sources.recording import Recording
from vision.sources.video_file import VideoFile
from vision.status import Activity, Status
from vision.table.memory import readable
from vision.table.recall import Recall

VIDEO_ENDINGS = ".mp4 .m4v .mov .mkv .webm .avi .mts .m2ts .ts .mpg .mpeg .wmv .flv .ogv .3gp .h264 .264 .hevc"
FOLDERS_DOWN = 3
FIRST_SKIP_S = 1.0
LONGEST_SKIP_S = 3600.0  # for a file that states no length
STEADY_S = 10.0
REMEMBERED = "This table is remembered, and what was learned of it was used. It can be forgotten under Cameras."
SKIPPED = "flickref had a fault, and skipped this stretch."

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReviewRequest:
    """A recording to review, and how. Any setting that is None is read from the play."""

    video: Path
    setup: Setup
    game: Game | None = None
    from_s: float = 0.0
    to_s: float | None = None
    fit: Fit | None = None  # a person's calibration
    more_videos: tuple[Path, ...] = ()  # the files in which the recording goes on
    explain_in: Path | None = None  # a folder for a picture and the accounts of each episode
    slow_motion: float | None = None  # how many times slower than the play a person says that it runs
    tables: dict[int, bytes] = field(default_factory=dict)  # the memory of each that the store has

    @property
    def videos(self) -> tuple[Path, ...]:
        return self.video, *self.more_videos


@dataclass(frozen=True)
class Reviewed:
    match_ids: tuple[str, ...]
    advice: tuple[str, ...]  # on the view, for the next recording, and on what was stored


@dataclass(frozen=True)
class RecordingLog:
    """All that was seen in a recording, before it is cut into matches."""

    log: tuple[Entry, ...]
    videos: tuple[Path, ...]  # none for a wrong-call report
    span_s: Span
    advice: tuple[str, ...]


def review(store: Store, request: ReviewRequest, progress: Progress = lambda _: None) -> Reviewed:
    """Referees a recording. Stores every match of it, or none if it raises."""
    seen = read_recording(replace(request, tables=store.tables.memories()), progress)
    return store_matches(store, request, seen)


def read_recording(request: ReviewRequest, progress: Progress) -> RecordingLog:
    game = game_asked_for(request.game, request.setup)
    check_slowness(request.slow_motion)
    if request.video.is_dir():
        raise Refusal(f"The folder {request.video} holds no video. Name a recording, or the folder that holds it.")
    if report.is_report(request.video):
        earlier, frames = report.read_report(request.video)
        reader = _LogWriter([*earlier, *([] if request.setup == Setup() else [request.setup])], request.from_s)
        reader.read(frames, game, request)
        return RecordingLog(_closed(reader.log, reader.last_t), (), (request.from_s, reader.last_t), reader.advice)
    recording = Recording(request.videos, request.from_s, request.to_s)
    recording.length_s()  # so that the progress is right even where the header is not
    slowness = slowness_of(recording, request.slow_motion)
    reader = _LogWriter([request.setup, slowness] if slowness else [request.setup], request.from_s)
    _read_past_faults(reader, recording, request, game, progress)
    videos = tuple(video.absolute() for video in request.videos)
    log = _closed(without_replays(reader.log), reader.last_t)
    if not (slowness and slowness.times > 1):
        log = tuple(with_odd_frame_rates(recording, log, reader.repeats.slow_stretches()))
    return RecordingLog(log, videos, (request.from_s, reader.last_t), reader.advice)


def _closed(log: Sequence[Entry], end_t: float) -> tuple[Entry, ...]:
    """A review's log. If it has no shot it says so, since an empty match would otherwise seem yet to begin."""
    return tuple(log) if replay(log).shots else (*log, NoShotFound(end_t))


def store_matches(store: Store, request: ReviewRequest, seen: RecordingLog) -> Reviewed:
    """Cuts a review's log into matches, and stores them. Play that was stored before counts once."""
    parts = list(_each_match(list(seen.log), seen.span_s))
    if seen.videos:
        recorded, print_ = recorded_at(VideoFile(request.video)), fingerprint(seen.videos)
    else:
        recorded, print_ = datetime.fromtimestamp(request.video.stat().st_mtime).astimezone(), None
    ids, notes = [], []
    for part, _ in parts:
        store.foresee((), *part)
    with store.together():
        earlier = [store.load(match_id) for match_id in store.with_fingerprint(print_)] if print_ else []
        for part, span in parts:
            same = next((match for match in earlier if _overlap(match.span_s, span)), None)
            match_id = store.create(
                part,
                request.video.name,
                seen.videos[0] if seen.videos else None,
                recorded,
                span_s=span,
                fingerprint=print_,
                more_videos=seen.videos[1:],
            )
            ids.append(match_id)
            if same:
                notes.append(
                    f"This was reviewed before, as match {same.id}. The standings count only the fuller of the two."
                )
    return Reviewed(tuple(ids), (*notes, *seen.advice))


def _overlap(first: Span | None, second: Span) -> bool:
    """Whether most of the shorter stretch lies in the other."""
    if first is None:
        return False
    shared_s = min(first[1], second[1]) - max(first[0], second[0])
    return shared_s > min(first[1] - first[0], second[1] - second[0]) / 2


@dataclass
class _LogWriter:
    """Runs the pipeline, and keeps what it has said so far even if it then fails."""

    log: list[Entry]
    last_t: float  # of the latest frame
    advice: tuple[str, ...] = ()
    still_t: float = 0.0  # when no shot was last in flight
    in_shot: bool = False
    repeats: RepeatCheck = field(default_factory=RepeatCheck)

    def read(self, frames: Iterable[Frame | Gap], game: Game | None, request: ReviewRequest) -> None:
        earlier = [entry for entry in self.log if isinstance(entry, Observation)]
        explain = partial(write_explanation, request.explain_in) if request.explain_in else None
        slowness = next((entry.times for entry in reversed(earlier) if isinstance(entry, Slowness)), 1)
        watch = observe if slowness == 1 else partial(observe_slowed, slowness)
        recall = Recall(readable(request.tables)) if request.tables else None
        for seen in watch(self._timed(frames), game, earlier, request.fit, explain, recall):
            if not isinstance(seen, Status):
                self.log.append(seen)
                continue
            self.in_shot = seen.activity is Activity.SHOT
            if seen.activity is Activity.READY:
                is_remembered = recall and recall.survey and recall.survey.recognised
                self.advice = (*seen.advice, REMEMBERED) if is_remembered else seen.advice

    def _timed(self, frames: Iterable[Frame | Gap]) -> Iterator[Frame | Gap]:
        for frame in frames:
            self.last_t = frame.t
            if not self.in_shot:
                self.still_t = frame.t
            if not isinstance(frame, Gap):
                self.repeats.see(frame, self.in_shot)
            yield frame


def _read_past_faults(
    reader: _LogWriter, recording: Recording, request: ReviewRequest, game: Game | None, progress: Progress
) -> None:
    """Reads the recording to its end. A fault of flickref's own costs a stretch of it, which is logged as a gap."""
    skip_s, first_fault = FIRST_SKIP_S, None
    while True:
        try:
            reader.read(with_progress(recording, progress), game, request)
            return
        except Exception as fault:
            if isinstance(fault, BoardNotFound) and first_fault:
                break
            if isinstance(fault, Refusal | OSError) or os.environ.get("FLICKREF_DEBUG"):
                raise
            _log.exception("The review skips a stretch from %.1f s", reader.last_t)
            if first_fault:  # one that comes straight back would otherwise be met at every frame
                skip_s = 2 * skip_s if reader.last_t < recording.from_s + STEADY_S else FIRST_SKIP_S
            first_fault = first_fault or fault
        resume_t = max(reader.last_t, recording.from_s) + skip_s
        reader.log.append(Gap(max(reader.still_t, recording.from_s), resume_t, SKIPPED))
        reader.in_shot = False
        try:
            recording = Recording(request.videos, resume_t, request.to_s)
        except Refusal:  # nothing is left
            break
        if recording.duration_s is None and skip_s > LONGEST_SKIP_S:
            break
    if not any(isinstance(entry, Calibrated) for entry in reader.log):
        raise first_fault


def recordings_in(paths: Sequence[Path], join: bool = False) -> list[tuple[Path, ...]]:
    """The recordings among some files and folders, each with its chapters. A folder's come in order of name.

    With `join`, they are all one recording, in the order given.
    """
    files = list(dict.fromkeys(file for path in paths for file in _videos_in(path)))
    if join:
        return [tuple(files)]
    places = {file: place for place, file in enumerate(files)}
    folders = dict.fromkeys(file.parent for file in files)
    recordings = [videos for folder in folders for videos in grouped(file for file in files if file.parent == folder)]
    return sorted(recordings, key=lambda videos: min(places[video] for video in videos))


def _videos_in(path: Path) -> Sequence[Path]:
    """A file with its later chapters, or a folder's videos. A folder with none stands for itself, to be refused."""
    return _videos_under(path, FOLDERS_DOWN) or [path] if path.is_dir() else with_later_chapters(path)


def _videos_under(folder: Path, depth: int) -> list[Path]:
    """If a folder has no videos of its own, those of its folders are taken: cameras file by day and by hour."""
    inside = sorted((each for each in folder.iterdir() if not each.name.startswith(".")), key=order_of)
    videos = [file for file in inside if file.suffix.lower() in VIDEO_ENDINGS.split() and not file.is_dir()]
    if videos or not depth:
        return videos
    readable = (each for each in inside if each.is_dir() and os.access(each, os.R_OK))
    return [video for each in readable for video in _videos_under(each, depth - 1)]


def _each_match(log: list[Entry], span_s: Span) -> Iterator[tuple[Sequence[Entry], Span]]:
    match, (from_s, to_s) = replay(log), span_s
    # The settings are kept in full, so that a later release's defaults don't change a stored match.
    rest = tuple(replace(e, rules=e.rules or match.rules) if isinstance(e, Setup) else e for e in log)
    while match.next_match_at is not None:
        first, rest = split(rest, match.next_match_at)
        following = replay(rest)
        between_s = boundary_s(match, following)
        yield first, (from_s, between_s)
        match, from_s = following, between_s
    yield rest, (from_s, to_s)
