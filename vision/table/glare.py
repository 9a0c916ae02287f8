"""Finds where a lamp or a window is mirrored in the board so brightly that it washes out what lies there."""

from dataclasses import dataclass
from math import hypot, inf

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from calibration.fit import Fit
from calibration.straighten import Straightener
from referee.model.board import CarromBoard, Point
from referee.model.observed import Calibrated
from vision.detection.doubts import where
from vision.detection.unseen import would_count
from vision.frame import Frame

CELL_MM = 8.0
LOOK_EVERY_S = 1.5
DISC_CELLS = 5  # a circle this wide fits into no disc
LEAST_RISE = 30.0  # grey levels over the usual surface: a board that is white all over has no glare
BURNT_OUT = 240  # the grey level that glare reaches somewhere; a sheen that stays under it hides nothing
WASHED_OUT = 0.7  # of the way from the usual surface to pure white: the part that is ringed
FRINGE, LEAST_FRINGE_MM = 0.3, 7.0  # glare fades to this share over at least this distance; paint and paper end sharply


@dataclass(frozen=True)
class Spot:
    """A circle on the board."""

    at_mm: Point
    radius_mm: float

    def holds(self, at_mm: Point, margin_mm: float = 0.0) -> bool:
        return hypot(at_mm[0] - self.at_mm[0], at_mm[1] - self.at_mm[1]) < self.radius_mm + margin_mm


class GlareFinder:
    def __init__(self, fit: Fit) -> None:
        self.fit, self._grid = fit, Straightener(fit.camera, fit.board.edge_mm, CELL_MM)
        self._in_play = would_count(fit.board, self._grid.grid_mm) & self._grid.in_picture

    def find(self, frame: Frame) -> tuple[Spot, ...]:
        """The largest first. Glare adds white, so it shows best in each cell's weakest colour."""
        if not self._in_play.any():
            return ()
        white = frame.straightened(self._grid).min(axis=-1)
        usual = float(np.median(white[self._in_play]))
        white = _without_discs(np.where(self._in_play, white, np.uint8(usual)))
        rise = 255 - usual
        if rise < LEAST_RISE:
            return ()
        core = white > usual + WASHED_OUT * rise
        _, patches = cv2.connectedComponents((white > usual + FRINGE * rise).view(np.uint8))
        burnt = [patches == number for number in np.unique(patches[white >= BURNT_OUT])]
        spots = [self._spot(patch, core & patch) for patch in burnt]
        return tuple(sorted(filter(None, spots), key=lambda spot: -spot.radius_mm))

    def _spot(self, patch: Array, core: Array) -> Spot | None:
        patch_mm, core_mm = (CELL_MM * np.sqrt(each.sum() / np.pi) for each in (patch, core))
        if core_mm < DISC_CELLS * CELL_MM / 2 or patch_mm - core_mm < LEAST_FRINGE_MM:
            return None
        (x, y), radius_mm = cv2.minEnclosingCircle(self._grid.grid_mm[core].astype(np.float32))
        return Spot((round(x), round(y)), round(radius_mm + CELL_MM))


class GlareWatch:
    """Looks for glare now and then. A sleeve may pass for it once, so a change must show twice running."""

    def __init__(self) -> None:
        self.fit: Fit | None = None
        self.spots: tuple[Spot, ...] = ()
        self._finder: GlareFinder | None = None
        self._looked_t, self._differed = -inf, False

    def aim(self, calibrated: Calibrated) -> None:
        self.fit, self._finder = Fit(calibrated.board, Camera.from_numbers(calibrated.camera)), None

    def has_changed(self, frame: Frame) -> bool:
        """Whether `spots` has changed with this frame."""
        if not self.fit or frame.size_px != self.fit.camera.size_px or frame.t < self._looked_t + LOOK_EVERY_S:
            return False
        self._finder, self._looked_t = self._finder or GlareFinder(self.fit), frame.t
        spots = self._finder.find(frame)
        differs = bool(spots) != bool(self.spots) or any(not self.spots[0].holds(each.at_mm) for each in spots[:1])
        changed = differs and self._differed
        self.spots, self._differed = spots if changed else self.spots, differs and not changed
        return changed


def glare_advice(fit: Fit, spots: tuple[Spot, ...]) -> str:
    board, largest = fit.board, spots[0]
    holes_mm = board.pockets_mm if isinstance(board, CarromBoard) else ((0.0, 0.0),)
    if any(spot.holds(at_mm) for spot in spots for at_mm in holes_mm):
        covered = "a pocket" if isinstance(board, CarromBoard) else "the hole"
    else:
        covered = f"the board {where(fit, largest.at_mm)}"
    return f"Glare covers {covered}: move the lamp or the camera."


def _without_discs(levels: Array) -> Array:
    """Whatever is no wider than a disc, dark or light, takes the level of what is round it."""
    unprinted = cv2.morphologyEx(levels, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    circle = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (DISC_CELLS, DISC_CELLS))
    return cv2.morphologyEx(cv2.medianBlur(unprinted, DISC_CELLS), cv2.MORPH_OPEN, circle)
