"""The pictures of a stored match: from its recording, or from the replays that were kept of live play."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import cv2

from calibration.camera import Camera
from flickref.exports.match_json import calibration_at
from flickref.store import Store, StoredMatch
from flickref.store.replays import Clip
from flickref.store.stored import Span
from referee.match import JudgedShot, Match
from referee.observed import Calibrated, Gap
from referee.refusal import Refusal
from vision.frame import Frame
from vision.sources.frames import PictureFrame
from vision.sources.photo import decode_photo
from vision.sources.recording import Recording

MARGIN_S = 2.0  # shown before a flick and after the discs stop

Progress = Callable[[float | None], None]  # given the share done, or None where the length is unknown


def shot_of(stored: StoredMatch, shot_id: int) -> JudgedShot:
    for shot in stored.result.shots:
        if shot.id == shot_id:
            return shot
    raise Refusal(f"Match {stored.id} has no such shot. It may have been deleted.")


def has_video(stored: StoredMatch) -> bool:
    return stored.video is not None and stored.video.is_file()


def recording_of(stored: StoredMatch) -> Path:
    if stored.video is None:
        raise Refusal(f"Match {stored.id} has no recording.")
    if not has_video(stored):
        raise Refusal(f"The recording is no longer at {stored.video}. Put it back, or find it from the match's page.")
    return stored.video


def whole_span_s(stored: StoredMatch) -> Span:
    """A live match has none of its own, and takes that of its shots."""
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
    """At the size that the match's calibration saw."""
    if stored.video:
        yield from pictures_of(Recording(recording_of(stored), *span_s(shots)))
        return
    kept = False
    for each in shots:
        for frame in clip_frames(store.replays.frames(stored.id, each.t), calibration_at(stored.log, each.t)):
            kept = True
            yield frame
    if not kept:
        raise Refusal("No pictures of that play are kept: the oldest replays make way for new ones.")


def frame_at(video: Path, t: float) -> Frame:
    for frame in pictures_of(Recording(video, max(0.0, t))):
        return frame
    raise Refusal("The recording has no picture at that time. Choose an earlier one.")


def pictures_of(recording: Iterable[Frame | Gap]) -> Iterator[Frame]:
    return (frame for frame in recording if not isinstance(frame, Gap))


def with_progress(recording: Recording, progress: Progress) -> Iterable[Frame | Gap]:
    for frame in recording:
        progress(recording.share_done(frame.t))
        yield frame


def clip_frames(clip: Clip, calibrated: Calibrated | None) -> Iterator[PictureFrame]:
    size_px = calibrated and Camera.from_numbers(calibrated.camera).size_px
    for t, jpeg in clip:
        picture = decode_photo(jpeg)
        yield PictureFrame(t, cv2.resize(picture, size_px, interpolation=cv2.INTER_CUBIC) if size_px else picture)
