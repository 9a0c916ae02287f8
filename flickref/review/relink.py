"""Finds a match's recording again after it has moved, and makes sure that it is the right one."""

from collections.abc import Iterator
from contextlib import suppress
from math import dist
from pathlib import Path

import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from flickref.exports.clips import frame_at
from flickref.review.recording import recordings_in
from flickref.store import StoredMatch
from referee.model.match import JudgedShot
from referee.model.observed import Calibrated
from referee.model.refusal import Refusal
from vision.frame import Frame
from vision.sources.chapters import fingerprint
from vision.sources.recording import Recording

SHOTS_TRIED = 5
BEFORE_S, AFTER_S = 0.2, 0.1  # from the flick and from the rest, to the two pictures that are compared
MOVED_MM = 30.0
CHANGED_LEVELS = 12  # in some colour, where a disc has come or gone
SHAPE_SLACK = 0.02  # a smaller copy's sides are rounded


def files_for(stored: StoredMatch, path: Path) -> tuple[Path, ...]:
    """The match's files, given the first of them or their folder. A converted copy will do, but not a trimmed one."""
    folder = path if path.is_dir() else path.parent
    as_named = tuple(folder / video.name for video in stored.videos)
    candidates = recordings_in([path])
    if as_named and all(video.is_file() for video in as_named):
        candidates = [as_named, *candidates] if path.is_dir() or path in as_named else candidates
    if not path.is_dir():
        Recording(path)  # refuses what is no video, and says why
    for videos in candidates:
        with suppress(OSError):
            if fingerprint(videos) == stored.fingerprint:
                return videos
    if path.is_dir() and candidates[0] != as_named:
        raise Refusal("That folder doesn't hold this match's recording. If it was converted, name the file itself.")
    if fault := _misfit(stored, Recording(candidates[0])):
        raise Refusal(
            f"{candidates[0][0].name} is not this match's recording: {fault}. Choose the one that was reviewed."
        )
    return candidates[0]


def _misfit(stored: StoredMatch, recording: Recording) -> str | None:
    shots = [shot for shot in stored.result.shots if shot.observed and shot.calibration is not None]
    if shots and recording.length_s() < shots[-1].t:
        return "it ends before the last shot"
    changed: list[bool] = []
    for shot in shots[:: max(1, len(shots) // SHOTS_TRIED)]:
        calibrated = stored.log[shot.calibration or 0]
        assert isinstance(calibrated, Calibrated)
        camera = Camera.from_numbers(calibrated.camera)
        across, down = np.divide(recording.size_px, camera.size_px)
        if abs(across / down - 1) > SHAPE_SLACK:
            return "its picture has another shape"
        with suppress(Refusal):  # it ends as the discs stop
            before, after = (frame_at(recording, t) for t in (shot.t - BEFORE_S, shot.rest_t + AFTER_S))
            for at_px in _changed_places_px(shot, calibrated, camera):
                apart = np.abs(_colour_at(after, at_px * across) - _colour_at(before, at_px * across))
                changed.append(apart.max() > CHANGED_LEVELS)
    return "the discs don't move in it as they did in the match" if changed and np.mean(changed) < 0.5 else None


def _changed_places_px(shot: JudgedShot, calibrated: Calibrated, camera: Camera) -> Iterator[Array]:
    """Where a disc lay before the shot and none after it, or the other way round."""
    assert shot.observed
    before, after = shot.observed.before, shot.observed.after
    for discs, others in ((before, after), (after, (*before, shot.observed.disc))):
        for disc in discs:
            if all(dist(disc.at_mm, other.at_mm) > MOVED_MM for other in others):
                yield camera.to_px(disc.at_mm, calibrated.board.disc_height_mm)


def _colour_at(frame: Frame, at_px: Array) -> Array:
    left, top = (np.clip(at_px - 2, 0, np.subtract(frame.size_px, 4)) // 2 * 2).astype(int).tolist()
    return frame.colour((left, top, left + 4, top + 4)).mean(axis=(0, 1))
