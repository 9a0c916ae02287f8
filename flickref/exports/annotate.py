"""A shot or a match as a video, with the paths, the discs' values and the calls drawn on it."""

import textwrap
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from calibration.camera import Array, Camera
from flickref.exports.text import by_side, remark, shooter, verdict
from flickref.exports.video import write_video
from flickref.photo import letter
from flickref.review.clips import Progress, frames_of, shot_of, span_s
from flickref.store import Store, StoredMatch
from referee.board import Game, Point
from referee.match import JudgedShot, MarkKind, Match
from referee.observed import Calibrated
from referee.refusal import Refusal
from referee.wording import clock_time

WHITE, BLACK, RED, AMBER = (255, 255, 255), (0, 0, 0), (60, 60, 235), (92, 211, 255)  # BGR
LEAD_S = 0.5  # a call leaves the picture this long before the next flick
LONGEST_WAIT_S = 2.0  # between the kept replays of a live match
SUBPIXEL_BITS = 4
FONTS = ("DejaVuSans.ttf", "Arial.ttf", "LiberationSans-Regular.ttf")  # Pillow's own has no accents
_TURNS = np.linspace(0, 2 * np.pi, 32)
_RING = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])


def annotate(store: Store, match_id: str, shot_id: int | None, target: Path, progress: Progress) -> None:
    stored = store.load(match_id)
    shots = stored.result.shots if shot_id is None else (shot_of(stored, shot_id),)
    if not shots:
        raise Refusal(f"Match {match_id} has no shots to show.")
    from_t, to_t = span_s(shots)
    starts = [shot.t - LEAD_S for shot in shots]

    def pictures() -> Iterator[tuple[float, Array]]:
        skipped_s, last_t = 0.0, from_t
        for frame in frames_of(store, stored, shots):
            progress((frame.t - from_t) / (to_t - from_t))
            skipped_s += 0 if stored.video else max(0, frame.t - last_t - LONGEST_WAIT_S)
            last_t = frame.t
            shot = shots[max(0, bisect_right(starts, frame.t) - 1)]
            yield frame.t - skipped_s, _drawn(frame.colour().copy(), stored, shot, frame.t)

    write_video(target, pictures(), stored.video)


def _drawn(picture: Array, stored: StoredMatch, shot: JudgedShot, t: float) -> Array:
    match, at_rest = stored.result, t >= shot.rest_t
    calibrated = None if shot.calibration is None else stored.log[shot.calibration]
    if isinstance(calibrated, Calibrated):
        pen = _Pen(picture, calibrated)
        if shot.observed:
            for path in shot.observed.paths:
                pen.line([(x, y) for when, x, y in path.points if when <= t], AMBER)
        for disc in shot.discs if at_rest else ():
            value = f"{disc.points}{'?' * disc.close}" if match.game is Game.CROKINOLE else ""
            pen.ring(disc.at_mm, calibrated.board.disc_radius_mm, WHITE, value)
        for mark in shot.marks if at_rest else ():
            pen.ring(mark.at_mm, mark.radius_mm, RED, "X" if mark.kind is MarkKind.TAKE_OFF else "")
    heading = f"{clock_time(shot.t)}   {shooter(match, shot)}" + f": {verdict(shot)}" * at_rest
    colour = "#f3efe6" if shot.valid or not at_rest else "#ff8378"
    caption = _caption(picture.shape[1], heading, colour, _score_before(match, shot), remark(shot) * at_rest)
    return np.vstack([picture, caption])


def _score_before(match: Match, shot: JudgedShot) -> str:
    played = next(place for place, round_ in enumerate(match.rounds) if any(s is shot for s in round_.shots))
    return by_side(match, [sum(round_.awarded[side.id] for round_ in match.rounds[:played]) for side in match.sides])


@lru_cache(maxsize=2)
def _caption(width: int, heading: str, colour: str, score: str, reason: str) -> Array:
    """A strip under the picture, so that it hides none of the board."""
    unit = max(width // 60, 8)
    strip = Image.new("RGB", (width, 6 * unit), "#111614")
    draw, large, small = ImageDraw.Draw(strip), _font(1.4 * unit), _font(unit)
    draw.text((unit, 1.4 * unit), " ".join(heading.splitlines()), colour, large, "lm")
    draw.text((width - unit, 1.4 * unit), " ".join(score.splitlines()), "#f0c274", large, "rm")
    draw.text((unit, 2.8 * unit), textwrap.fill(reason, 105, max_lines=2), "#c9d1cb", small)
    return np.asarray(strip)[..., ::-1]


@lru_cache(maxsize=2)
def _font(size_px: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size_px)
    return ImageFont.load_default(size_px)


class _Pen:
    """Draws at the height of the discs' tops, with a dark edge that shows on any wood."""

    def __init__(self, picture: Array, calibrated: Calibrated) -> None:
        self._picture, self._height_mm = picture, calibrated.board.disc_height_mm
        self._camera = Camera.from_numbers(calibrated.camera)
        self._width_px = max(1, round(picture.shape[0] / 500))

    def line(self, points_mm: Array | list[Point], colour: tuple[int, int, int]) -> None:
        if len(points_mm) > 1:
            points = (self._camera.to_px(points_mm, self._height_mm) * 2**SUBPIXEL_BITS).astype(np.int32)
            for ink, extra_px in ((BLACK, 2), (colour, 1)):
                cv2.polylines(
                    self._picture, [points], False, ink, self._width_px + extra_px, cv2.LINE_AA, SUBPIXEL_BITS
                )

    def ring(self, at_mm: Point, radius_mm: float, colour: tuple[int, int, int], label: str) -> None:
        self.line(_RING * (radius_mm + 2) + at_mm, colour)
        height_px = 0.85 * radius_mm / self._camera.mm_per_px(at_mm)[0]
        letter(self._picture, label, self._camera.to_px(at_mm, self._height_mm), height_px, WHITE)
