"""Reads slow motion at the speed of play. The pipeline's thresholds are in real seconds; the log keeps the file's."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from math import dist
from statistics import median, median_low

import cv2

from calibration.fit import BoardNotFound, Fit
from flickref.exports.clips import pictures_of
from referee.log.splicing import retimed
from referee.model.board import Game
from referee.model.log import Entry
from referee.model.observed import Gap, Observation, Settled, Shot
from vision.frame import Frame
from vision.pipeline import observe
from vision.shots.segmenter import Explain
from vision.sources.frames import PlanarFrame
from vision.sources.recording import Recording
from vision.sources.stills import CHANGED_SAMPLES, changed_between
from vision.status import Status

USUAL_SLOWNESS = (4, 8)  # phones film 120 or 240 frames a second, and play 30
MOST_SLOWNESS = 32
SHORTEST_STEP_S = 0.9 / 60  # of play, between the frames that are read: more add nothing
FLICK_MM_S = 500.0, 5000.0  # the first barely reaches the middle of the board, and no finger manages the second
LAUNCH_MM = 80.0  # of a path, over which the flick's speed is measured
TRIAL_BEFORE_S, TRIAL_AFTER_S = 5.0, 15.0  # of play, round the first sign of it


def observe_slowed(
    slowness: int,
    frames: Iterable[Frame | Gap],
    game: Game | None,
    earlier: Sequence[Observation],
    fit: Fit | None,
    explain: Explain | None = None,
) -> Iterator[Observation | Status]:
    """As `observe`, of a recording's frames that are played `slowness` times too slowly."""
    for seen in observe(_at_speed(frames, slowness), game, earlier, fit, explain):
        yield seen if isinstance(seen, Status) else retimed(seen, lambda t: round(t * slowness, 3))


def stated_slowness(recording: Recording) -> int:
    """Android notes the rate at which it filmed."""
    with suppress(KeyError, ValueError, OverflowError):
        slowness = round(float(recording.files[0].tags["com.android.capture.fps"]) / recording.rate)
        return slowness if 1 < slowness <= MOST_SLOWNESS else 1
    return 1


def found_slowness(recording: Recording, log: Sequence[Entry], game: Game | None, fit: Fit | None) -> int:
    """Given what was seen at the file's own speed: the slowness at which a stretch of it looks most like play.

    Repeated frames alone prove nothing, since a webcam in poor light repeats them too.
    """
    shots = [entry for entry in log if isinstance(entry, Shot)]
    if shots and median(map(_flick_mm_s, shots)) > FLICK_MM_S[0]:
        return 1
    signs_t = [entry.t for entry in log if isinstance(entry, Settled)][1:]
    signs_t += [entry.t for entry in log if isinstance(entry, Shot | Gap)]
    first_t = shots[0].t if shots else min(signs_t, default=recording.from_s)

    def stretch(slowness: int) -> Recording:
        from_s, to_s = first_t - TRIAL_BEFORE_S * slowness, first_t + TRIAL_AFTER_S * slowness
        return recording.part(max(recording.from_s, from_s), min(recording.to_s, to_s))

    repeats = _repeats_in(stretch(1))
    tried = (repeats,) if repeats > 2 else USUAL_SLOWNESS
    likeness = {}
    for slowness in tried:
        with suppress(BoardNotFound):
            trial = list(observe_slowed(slowness, part := stretch(slowness), game, (), fit))
            as_filmed = [shot for shot in shots if part.from_s <= shot.t <= part.to_s]
            if (score := _likeness(trial, slowness)) > max(0, _likeness(as_filmed, 1)):
                likeness[slowness] = score
    return max(likeness, key=lambda slowness: (likeness[slowness], slowness), default=1)


def _at_speed(frames: Iterable[Frame | Gap], slowness: int) -> Iterator[Frame | Gap]:
    last = None
    for frame in frames:
        if isinstance(frame, Gap):
            yield retimed(frame, lambda t: t / slowness)
            continue
        assert isinstance(frame, PlanarFrame)
        if last is None or _is_due(last, frame, (frame.t - last.t) / slowness):
            last = frame
            yield replace(frame, t=frame.t / slowness)


def _is_due(last: Frame, frame: Frame, step_s: float) -> bool:
    """A repeated frame is passed over, unless the board is still."""
    return step_s > 2 * SHORTEST_STEP_S or (step_s > SHORTEST_STEP_S and _differ(last, frame))


def _differ(first: Frame, second: Frame) -> bool:
    return first.size_px != second.size_px or cv2.countNonZero(changed_between(first, second)) >= CHANGED_SAMPLES


def _repeats_in(recording: Recording) -> int:
    """How many times each picture is shown while things move."""
    changes = [n for n, pair in enumerate(pairwise(pictures_of(recording))) if _differ(*pair)]
    waits = [later - earlier for earlier, later in pairwise(changes) if later - earlier <= MOST_SLOWNESS]
    return median_low(waits) if waits else 1


def _likeness(log: Iterable[object], slowness: int) -> int:
    """The shots that were flicked at a human speed, less the others."""
    slowest, fastest = FLICK_MM_S
    shots = (entry for entry in log if isinstance(entry, Shot))
    return sum(1 if slowest < slowness * _flick_mm_s(shot) < fastest else -1 for shot in shots)


def _flick_mm_s(shot: Shot) -> float:
    """The shot disc's speed over the fastest short stretch of its path."""
    points = next((path.points for path in shot.paths if path.disc == shot.disc.id), ())
    speeds = [0.0]
    for number, (t, *from_mm) in enumerate(points):
        later = points[number + 1 :]
        if end := next((point for point in later if dist(point[1:], from_mm) > LAUNCH_MM), None):
            speeds.append(dist(end[1:], from_mm) / max(end[0] - t, 1e-3))
    return max(speeds)
