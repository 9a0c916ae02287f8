"""Referees a recording as fast as it can be read, and stores its matches."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from calibration.fit import Fit
from flickref import report
from flickref.clips import Progress, with_progress
from flickref.store import Store
from referee.board import Game
from referee.checks import check
from referee.cuts import split
from referee.log import Entry, Setup
from referee.match import Match
from referee.observed import Observation
from referee.refusal import Refusal
from referee.replay import replay
from vision.pipeline import observe
from vision.sources.recording import Recording
from vision.status import Activity, Status

VIDEO_ENDINGS = ".mp4 .m4v .mov .mkv .webm .avi .mts .m2ts .ts .mpg .mpeg .wmv .flv .ogv .3gp"


@dataclass(frozen=True)
class Request:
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


def review(store: Store, request: Request, progress: Progress = lambda _: None) -> Reviewed:
    """Stores every match of the recording, or none if it raises."""
    setup = request.setup
    game = request.game or (setup.rules.game if setup.rules else None)
    if setup.rules and setup.rules.game is not game:
        raise Refusal(f"The {setup.rules.name} rules are not for {game}. `flickref rules` lists each game's.")
    check(setup, Match())
    log: list[Entry]
    if report.is_report(request.video):
        earlier, frames = report.read_report(request.video)
        log, video = [*earlier, *([] if setup == Setup() else [setup])], None
    else:
        frames = with_progress(Recording(request.video, request.from_s, request.to_s), progress)
        log, video = [setup], request.video.absolute()

    advice: tuple[str, ...] = ()
    for seen in observe(frames, game, [entry for entry in log if isinstance(entry, Observation)], request.fit):
        if not isinstance(seen, Status):
            log.append(seen)
        elif seen.activity is Activity.READY:
            advice = seen.advice

    logs = list(_each_match(log))
    recorded = datetime.fromtimestamp(request.video.stat().st_mtime).astimezone()
    with store.together():
        return Reviewed(tuple(store.create(each, request.video.name, video, recorded) for each in logs), advice)


def recordings_in(path: Path) -> list[Path]:
    """A folder's videos in order of name, or else the path itself."""
    if not path.is_dir():
        return [path]
    videos = [file for file in path.iterdir() if file.suffix.lower() in VIDEO_ENDINGS.split()]
    if videos := sorted(file for file in videos if not file.name.startswith(".")):  # macOS leaves "._" twins on cards
        return videos
    raise Refusal(f"The folder {path} holds no video. Name a recording, or the folder that holds it.")


def _each_match(log: list[Entry]) -> Iterator[tuple[Entry, ...]]:
    match = replay(log)
    # The settings are kept in full, so that a later release's defaults don't change a stored match.
    rest = tuple(replace(e, rules=e.rules or match.rules) if isinstance(e, Setup) else e for e in log)
    while match.next_match_at is not None:
        first, second = split(rest, match.next_match_at)
        yield tuple(first)
        rest, match = tuple(second), replay(second)
    yield rest
