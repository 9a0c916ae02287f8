"""Reads slow motion at the speed of play. The pipeline works in real seconds; the log keeps the file's.

The speed is never guessed: a slick board looks like a slowed film, and broadcasts repeat frames at ordinary speed.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import cv2

from calibration.fit import Fit
from referee.log.splicing import retimed
from referee.model.board import Game
from referee.model.observed import Gap, Observation, Slowness
from referee.model.refusal import Refusal
from vision.frame import Frame
from vision.logbook import Explain
from vision.pipeline import observe
from vision.sources.frames import PictureFrame, PlanarFrame
from vision.sources.recording import Recording
from vision.sources.stills import CHANGED_SAMPLES, changed_between
from vision.state.reader import Memory
from vision.status import Status

CAPTURE_RATE_TAG = "com.android.capture.fps"
LEAST_CAPTURE_RATE = 100.0  # frames a second. Android tags ordinary video too, whose file may hold fewer frames
LEAST_SLOWNESS, MOST_SLOWNESS = 1.5, 40.0  # under the first, the file only lost some frames; phones reach 960 in 24
SHORTEST_STEP_S = 0.9 / 60  # of play, between the frames that are read: more add nothing


def check_slowness(times: float | None) -> None:
    """Refuse a person's figure that no camera could have filmed. None means that they gave none."""
    if times is not None and not 1 <= times <= MOST_SLOWNESS:
        raise Refusal(f"Give slow motion as how many times slower than the play it is, from 1 to {MOST_SLOWNESS:g}.")


def slowness_of(recording: Recording, asked: float | None) -> Slowness | None:
    """What a person asked for, or else what a high-speed camera noted in the file. None for an ordinary recording."""
    if asked is not None:
        return Slowness(recording.from_s, asked, by_person=True)
    try:
        capture_rate = float(recording.files[0].tags.get(CAPTURE_RATE_TAG, 0))
    except ValueError:
        return None
    times = round(capture_rate / recording.rate, 1)
    is_slowed = capture_rate >= LEAST_CAPTURE_RATE and LEAST_SLOWNESS <= times <= MOST_SLOWNESS
    return Slowness(recording.from_s, times) if is_slowed else None


def observe_slowed(
    slowness: float,
    frames: Iterable[Frame | Gap],
    game: Game | None,
    earlier: Sequence[Observation],
    fit: Fit | None,
    explain: Explain | None = None,
    memory: Memory | None = None,
) -> Iterator[Observation | Status]:
    """As `observe`, of a recording's frames that are played `slowness` times too slowly."""
    earlier = [retimed(entry, lambda t: t / slowness) for entry in earlier]
    for seen in observe(_at_speed(frames, slowness), game, earlier, fit, explain, memory):
        yield seen if isinstance(seen, Status) else retimed(seen, lambda t: round(t * slowness, 3))


def _at_speed(frames: Iterable[Frame | Gap], slowness: float) -> Iterator[Frame | Gap]:
    last = None
    for frame in frames:
        if isinstance(frame, Gap):
            yield retimed(frame, lambda t: t / slowness)
            continue
        assert isinstance(frame, PlanarFrame | PictureFrame)
        if last is None or _is_due(last, frame, (frame.t - last.t) / slowness):
            last = frame
            yield replace(frame, t=frame.t / slowness)


def _is_due(last: Frame, frame: Frame, step_s: float) -> bool:
    """A repeated frame is passed over, unless the board is still."""
    return step_s > 2 * SHORTEST_STEP_S or (step_s > SHORTEST_STEP_S and _differ(last, frame))


def _differ(first: Frame, second: Frame) -> bool:
    return first.size_px != second.size_px or cv2.countNonZero(changed_between(first, second)) >= CHANGED_SAMPLES
