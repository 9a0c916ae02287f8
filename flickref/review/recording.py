"""Referees a recording as fast as it can be read, and stores its matches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from calibration.fit import Fit
from flickref.exports import report
from flickref.review.clips import Progress, boundary_s, with_progress
from flickref.rule_sets import game_asked_for
from flickref.store import Store
from flickref.store.stored import Span
from referee.board import Game
from referee.cuts import split
from referee.log import Entry, Setup
from referee.observed import Gap, Observation
from referee.refusal import Refusal
from referee.replay import replay
from vision.frame import Frame
from vision.pipeline import observe
from vision.sources.recording import Recording
from vision.status import Activity, Status

VIDEO_ENDINGS = ".mp4 .m4v .mov .mkv .webm .avi .mts .m2ts .ts .mpg .mpeg .wmv .flv .ogv .3gp"


@dataclass(frozen=True)
class ReviewRequest:
    """What is None is read from the play."""

    video: Path
    setup: Setup
    game: Game | None = None
    from_s: float = 0.0
    to_s: float | None = None
    fit: Fit | None = None  # a person's calibration


@dataclass(frozen=True)
class Reviewed:
    match_ids: tuple[str, ...]
    advice: tuple[str, ...]  # on the view, for the next recording


def review(store: Store, request: ReviewRequest, progress: Progress = lambda _: None) -> Reviewed:
    """Stores every match of the recording, or none if it raises."""
    game = game_asked_for(request.game, request.setup)
    if request.video.is_dir():
        raise Refusal(f"The folder {request.video} holds no video. Name a recording, or the folder that holds it.")
    log: list[Entry]
    if report.is_report(request.video):
        earlier, frames = report.read_report(request.video)
        log, video = [*earlier, *([] if request.setup == Setup() else [request.setup])], None
    else:
        frames = with_progress(Recording(request.video, request.from_s, request.to_s), progress)
        log, video = [request.setup], request.video.absolute()
    advice: tuple[str, ...] = ()
    last_t = request.from_s

    def timed() -> Iterator[Frame | Gap]:
        nonlocal last_t
        for frame in frames:
            last_t = frame.t
            yield frame

    for seen in observe(timed(), game, [entry for entry in log if isinstance(entry, Observation)], request.fit):
        if not isinstance(seen, Status):
            log.append(seen)
        elif seen.activity is Activity.READY:
            advice = seen.advice

    parts = list(_each_match(log, (request.from_s, last_t)))
    name, recorded = request.video.name, datetime.fromtimestamp(request.video.stat().st_mtime).astimezone()
    with store.together():
        return Reviewed(tuple(store.create(part, name, video, recorded, span_s=span) for part, span in parts), advice)


def recordings_in(path: Path) -> list[Path]:
    """A folder's videos in order of name, or else the path itself."""
    if not path.is_dir():
        return [path]
    videos = [file for file in path.iterdir() if file.suffix.lower() in VIDEO_ENDINGS.split()]
    return sorted(file for file in videos if not file.name.startswith(".")) or [path]  # macOS leaves "._" twins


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
