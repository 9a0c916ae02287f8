"""What the pages need of a match that the referee's own result doesn't hold."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from calibration.camera import Camera
from flickref.exports.clips import frame_at, has_video, whole_span_s
from flickref.jpegs import jpeg
from flickref.store import Store, StoredMatch
from flickref.store.codec import decode_correction
from flickref.store.summaries import MatchFilter
from referee.analysis.practice import Practice, practice
from referee.model.match import JudgedShot
from referee.model.observed import Calibrated
from referee.model.refusal import Refusal
from vision.sources.recording import Recording

Json = dict[str, Any]

MESH_CELLS = 16  # interpolating between 50 mm steps is within a pixel, even in a low view
MESH_REACH = 1.2  # times the surface's edge, so that it takes in the ditch or the frame
AT_REST_S = 0.2  # after a shot's discs have stopped: its blur has gone, and no hand has reached them yet
LEAST_TRIES = 10  # for a practice's rate to stand as a best


@dataclass(frozen=True)
class PersonalBests:
    streak: int
    rate: float | None
    fewest_strokes: int | None


class MatchViews:
    span_s = staticmethod(whole_span_s)
    correction = staticmethod(decode_correction)

    def __init__(self, store: Store) -> None:
        self._store = store
        self._practices: dict[tuple[str, int], Practice | None] = {}  # by match and number of shots, to spare replays

    def mesh(self, stored: StoredMatch, shot: JudgedShot | None = None) -> Json | None:
        """At a shot, or now."""
        entry_id = (shot or stored.result).calibration
        entry = None if entry_id is None else stored.log[entry_id]
        return mesh_of(entry) if isinstance(entry, Calibrated) else None

    def video(self, stored: StoredMatch) -> str | None:
        """Whether its recording is "here" or has "moved". A live match has none."""
        return None if stored.video is None else "here" if has_video(stored) else "moved"

    def has_picture(self, stored: StoredMatch, shot: JudgedShot) -> bool:
        return shot.observed is not None and (has_video(stored) or bool(self._store.replays.frames(stored.id, shot.t)))

    def picture(self, stored: StoredMatch, shot: JudgedShot, at_rest: bool) -> bytes:
        """A JPEG of a shot as it is played, or of the board that it left: from the recording, or the kept replay."""
        if has_video(stored):
            return jpeg(frame_at(Recording(stored.videos), shot.rest_t + AT_REST_S if at_rest else shot.t))
        if frames := self._store.replays.frames(stored.id, shot.t):
            return frames[-1][1] if at_rest else min(frames, key=lambda frame: abs(frame[0] - shot.t))[1]
        raise Refusal("No picture of that shot was kept.")

    def personal_bests(self, stored: StoredMatch) -> PersonalBests | None:
        """From the same player's other practices, without their drills."""
        match = stored.result
        if not match.named:
            return None
        others = []
        for other in self._store.summaries.matches(MatchFilter(match.game, player=match.seats[0].name, practice=True)):
            if other.id != stored.id and other.shots:
                if (other.id, other.shots) not in self._practices:
                    played = self._store.load(other.id).result
                    self._practices[other.id, other.shots] = None if played.drill else practice(played)
                if figures := self._practices[other.id, other.shots]:
                    others.append(figures)
        if not others:
            return None
        return PersonalBests(
            max(each.best_streak for each in others),
            max((each.rate or 0 for each in others if each.tries >= LEAST_TRIES), default=None),
            min((each.fewest_strokes for each in others if each.fewest_strokes), default=None),
        )


@lru_cache(maxsize=32)
def mesh_of(calibrated: Calibrated) -> Json:
    """Where a grid over the board falls in the picture, so that a page needs no camera model to draw on it."""
    camera, board = Camera.from_numbers(calibrated.camera), calibrated.board
    reach_mm = MESH_REACH * board.edge_mm
    steps_mm = np.linspace(-reach_mm, reach_mm, MESH_CELLS + 1)
    grid_mm = np.dstack(np.meshgrid(steps_mm, steps_mm))
    return {
        "size_px": camera.size_px,
        "reach_mm": reach_mm,
        "surface_px": camera.to_px(grid_mm).round(2).tolist(),
        "top_px": camera.to_px(grid_mm, board.disc_height_mm).round(2).tolist(),
    }
