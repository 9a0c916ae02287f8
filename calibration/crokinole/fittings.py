"""What a crokinole board has besides its rings. These turn its axes, and tell it from a plate or a target."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.crokinole.pegs import peg_tally
from calibration.crokinole.rings import Rings
from calibration.picture import Picture
from calibration.plane import View, directions, plane_of
from calibration.trace import Curve, likeliest_step, ridges
from referee.model.board import CrokinoleBoard

LINE_ANGLES = 1440
PLAIN_LINES = 4.0  # times the usual level of their tally, for quadrant lines to be believed
PLAIN_PEGS = 1.15  # and for pegs, which the line itself blurs
ON_LINES_DOUBT = 0.93  # pegs on the quadrant lines are the rarer kind
PEG_SLACK = np.radians(6)  # shadows and leaning tops move a peg's look by less than this
HOLE_SPREAD_MM = 3.0  # how much real boards differ


@dataclass(frozen=True)
class Fittings:
    """Angles are on the camera's axes."""

    quadrant: float | None  # of one quadrant line, if they show
    peg: float  # of one peg
    pegs_seen: bool
    hole_mm: float  # its radius; NaN if it doesn't show

    @property
    def count(self) -> int:
        return int(self.quadrant is not None) + int(self.pegs_seen) + int(np.isfinite(self.hole_mm))

    @property
    def turn(self) -> float:
        """The angle of an axis, which lies midway between quadrant lines."""
        return (self.peg + np.pi / 8 if self.quadrant is None else self.quadrant) - np.pi / 4


def find_fittings(picture: Picture, camera: Camera, rings: Rings) -> Fittings:
    quadrant = _quadrant_angle(picture, camera, rings) if rings.seen[:3].any() else None  # they are in the same ink
    tally = peg_tally(picture, camera, rings.sizes_mm[0])
    angles = np.arange(len(tally)) * np.pi / 4 / len(tally)
    peg, plain = float(angles[tally.argmax()]), bool(tally.max() > PLAIN_PEGS * np.median(tally) + 0.25)
    if quadrant is not None:
        # Makers put the pegs midway between the quadrant lines or on them.
        off_line = np.abs((angles - quadrant + np.pi / 8) % (np.pi / 4) - np.pi / 8)
        between, on = (tally[np.abs(off_line - off) < PEG_SLACK].max() for off in (np.pi / 8, 0))
        if not plain or max(between, on) > 0.9 * tally.max():
            peg = quadrant + (0 if ON_LINES_DOUBT * on > between else np.pi / 8)
    hole_mm = step_radius(picture, camera, CrokinoleBoard.hole_radius_mm, HOLE_SPREAD_MM)
    return Fittings(quadrant, peg, plain, hole_mm)


def step_radius(picture: Picture, view: View, usual_mm: float, spread_mm: float, least_mm: float = 0) -> float:
    """The radius at which the colour changes most of the way round, or NaN."""
    return likeliest_step(picture, view, np.zeros(2), Curve.ring(1, 120).normals, usual_mm, spread_mm, least_mm)


def _quadrant_angle(picture: Picture, camera: Camera, rings: Rings) -> float | None:
    radii_mm = np.linspace(rings.sizes_mm[1] + 10, rings.sizes_mm[2] - 10, 24)
    rays = directions(np.arange(LINE_ANGLES) * 2 * np.pi / LINE_ANGLES)
    colours, in_view = picture.on_board(plane_of(camera), radii_mm[:, None, None] * rays, 1.2)
    bands = (colours @ rings.ink.astype(np.float32)).reshape(6, 4, -1).mean(axis=1)
    wrapped = cv2.GaussianBlur(np.tile(bands, 3), (5, 1), 1)
    lines = np.median(ridges(wrapped, 13), axis=0)[LINE_ANGLES : 2 * LINE_ANGLES]
    # Square roots favour four faint lines over one plain scratch.
    shown = (in_view.mean(axis=0) > 0.5).reshape(4, -1)
    tally = (
        (np.sqrt(cv2.blur(lines, (1, 3))).reshape(4, -1) * shown).sum(axis=0) / np.maximum(shown.sum(axis=0), 2)
    ) ** 2
    return tally.argmax() * 2 * np.pi / LINE_ANGLES if tally.max() > PLAIN_LINES * np.median(tally) + 0.5 else None
