"""The pictures of a stored match: from its recording, or from the replays that were kept of live play."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import cv2

from calibration.camera import Camera
from flickref.exports.match_json import calibration_at
from flickref.store import Store, StoredMatch
from flickref.store.replays import Clip
from flickref.store.stored import NOT_FOUND, Span
from referee.model.match import JudgedShot, Match
from referee.model.observed import Calibrated, Gap
from referee.model.refusal import Refusal
from vision.frame import Frame
from vision.sources.frames import PictureFrame
from vision.sources.photo import decode_photo
from vision.sources.recording import Recording

MARGIN_S = 2.0  # shown before a flick and after the discs stop
NO_REPLAYS = "No pictures of that play are kept: the oldest replays make way for new ones."

Progress = Callable[[float | None], None]  # given the share done, or None where the length is unknown


def shot_of(stored: StoredMatch, shot_id: int) -> JudgedShot:
    for shot in stored.result.shots:
        if shot.id == shot_id:
            return shot
    raise Refusal(f"Match {stored.id} has no such shot. It may have been deleted.")


def has_video(stored: StoredMatch) -> bool:
    return bool(stored.videos) and all(video.is_file() for video in stored.videos)


def recording_of(stored: StoredMatch) -> tuple[Path, ...]:
    """The files of a match's recording, in order. Refuses if it has none, or one is missing."""
    if not stored.videos:
        raise Refusal(f"Match {stored.id} has no recording.")
    for video in stored.videos:
        if video.parent.name == NOT_FOUND.name:
            raise Refusal(f"Match {stored.id} was imported without {video.name}. Find it from the match's page.")
        if not video.is_file():
            raise Refusal(f"The recording is no longer at {video}. Put it back, or find it from the match's page.")
    return stored.videos


def whole_span_s(stored: StoredMatch) -> Span:
    """The stretch of its recording that a match takes, in seconds. For a live match, that of its shots."""
    shots = stored.result.shots
    return stored.span_s or (span_s(shots) if shots else (0.0, stored.result.t + MARGIN_S))


def span_s(shots: Sequence[JudgedShot]) -> Span:
    """The stretch of a recording that holds some shots."""
    return max(0.0, min(shot.t for shot in shots) - MARGIN_S), max(shot.rest_t for shot in shots) + MARGIN_S


def boundary_s(first: Match, second: Match) -> float:
    """Where one match's part of a recording ends and the next one's begins. The break goes with the first."""
    ended_t = first.shots[-1].rest_t if first.shots else 0.0
    return max(ended_t, second.shots[0].t - MARGIN_S) if second.shots else ended_t


def frames_of(store: Store, stored: StoredMatch, shots: Sequence[JudgedShot]) -> Iterator[Frame]:
    """The frames that show these shots, at the size that the match's calibration saw."""
    if stored.video:
        for frame in pictures_of(Recording(recording_of(stored), *span_s(shots))):
            yield as_calibrated(frame, calibration_at(stored.log, shots[0].t))
        return
    kept = False
    for each in shots:
        for frame in clip_frames(store.replays.frames(stored.id, each.t), calibration_at(stored.log, each.t)):
            kept = True
            yield frame
    if not kept:
        raise Refusal(NO_REPLAYS)


def frame_at(recording: Recording, t: float) -> Frame:
    for frame in pictures_of(recording.part(max(0.0, t), math.inf).read("SLICE")):
        return frame
    raise Refusal("The recording has no picture at that time. Choose an earlier one.")


def pictures_of(recording: Iterable[Frame | Gap]) -> Iterator[Frame]:
    return (frame for frame in recording if not isinstance(frame, Gap))


def with_progress(recording: Recording, progress: Progress) -> Iterable[Frame | Gap]:
    for frame in recording:
        progress(recording.share_done(frame.t))
        yield frame


def clip_frames(clip: Clip, calibrated: Calibrated | None) -> Iterator[PictureFrame]:
    for t, jpeg in clip:
        yield PictureFrame(t, as_calibrated(PictureFrame(t, decode_photo(jpeg)), calibrated).colour())


def as_calibrated(frame: Frame, calibrated: Calibrated | None) -> Frame:
    """The frame at the calibration's size. Replays are kept small, and a recording may be a smaller copy."""
    size_px = Camera.from_numbers(calibrated.camera).size_px if calibrated else frame.size_px
    if size_px == frame.size_px:
        return frame
    return PictureFrame(frame.t, cv2.resize(frame.colour(), size_px, interpolation=cv2.INTER_CUBIC))
