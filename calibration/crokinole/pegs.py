"""Finds the pegs. From low down they show far better than the lines do, and they hold the middle of the fit."""

from dataclasses import replace

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from calibration.locate import Alignment, Landmarks
from calibration.picture import Picture
from calibration.plane import across, directions, px_per_mm
from referee.model.board import CrokinoleBoard

ANGLES = 360
HEIGHTS_MM = (0, 4, 8, 12)
REACH_MM = 22  # of the patch round each foot, as it would be on a wall that faced the camera
STICK_MM = (5, 9)  # the width and height of a part that any peg has
SLIP_MM = (6.0, 3.0)  # how far a foot may be from where it is expected: sideways and upwards
FOOT_ERROR_MM = 0.8


def peg_tally(picture: Picture, camera: Camera, radius_mm: float) -> Array:
    """For each angle of an eighth of a turn: how unlike itself the 15 line is there, and at its seven fellows."""
    feet_mm = (radius_mm + np.arange(-4, 5, 2))[:, None, None] * directions(np.arange(ANGLES) * 2 * np.pi / ANGLES)
    grid_px = np.concatenate([camera.to_px(feet_mm, height_mm) for height_mm in HEIGHTS_MM])
    colours = picture.sample(grid_px, picture.shrink_for(1.5 * px_per_mm(camera)[0]))
    around = np.sort([np.roll(colours, shift, axis=1) for shift in (-12, -7, 0, 7, 12)], axis=0)[2]
    odd = np.sqrt(np.linalg.norm(colours - around, axis=-1).mean(axis=0)).reshape(8, -1)
    # Quadrant lines that run to the hole cross this one too, and so do numbers, but only at every other place.
    tally = np.minimum(np.median(odd[::2], axis=0), np.median(odd[1::2], axis=0))
    return np.mean([np.roll(tally, shift) for shift in range(-2, 3)], axis=0)


def with_pegs(picture: Picture, camera: Camera, found: Alignment) -> Alignment:
    """The alignment, with the pegs' feet among its landmarks. The camera must see the pegs from the side."""
    first = peg_tally(picture, camera, found.sizes_mm[0]).argmax() * 2 * np.pi / ANGLES
    ways = directions(first + np.arange(8) * np.pi / 4)
    feet_mm = found.sizes_mm[0] * ways
    feet_px = camera.to_px(feet_mm)
    ups_px = camera.to_px(feet_mm, 1) - feet_px
    strength, slips_mm = map(
        np.array, zip(*(_foot(picture, *each) for each in zip(feet_px, ups_px, strict=True)), strict=True)
    )
    feet_px += slips_mm[:, :1] * across(ups_px) - slips_mm[:, 1:] * ups_px
    lean = camera.lean(feet_mm)
    slant = np.linalg.norm(lean, axis=1, keepdims=True)
    trust = np.minimum(strength / (np.median(strength) + 5), 1)[:, None, None] ** 2 / FOOT_ERROR_MM
    rulers = trust * np.stack([across(lean) / slant, lean / slant**2], axis=1)
    # What ends the stick in the picture is the near side of its foot.
    pegs = Landmarks(found.game, feet_px, CrokinoleBoard.rings_mm[0] * ways - lean / slant * STICK_MM[0] / 2, rulers)
    return replace(found, landmarks=found.landmarks.joined(pegs))


def _foot(picture: Picture, foot_px: Array, up_px: Array) -> tuple[float, Array]:
    """How plainly an upright stick ends near this point, and how far to the right and below."""
    steps_mm = np.arange(-REACH_MM, REACH_MM + 1)
    right, down = np.meshgrid(steps_mm, steps_mm)
    grid_px = foot_px + right[..., None] * across(up_px) - down[..., None] * up_px
    colours = picture.sample(grid_px, picture.shrink_for(float(np.hypot(*up_px))))
    unlike = np.linalg.norm(colours - np.median(colours[::3, ::3], axis=(0, 1)), axis=-1)
    width, height = STICK_MM
    above = cv2.blur(unlike, (width, height), anchor=(width // 2, height - 1))
    below = cv2.blur(unlike, (width, height // 2), anchor=(width // 2, 0))
    beside = np.minimum(*(np.roll(above, side * 2 * width, axis=1) for side in (-1, 1)))
    just_above = cv2.blur(unlike, (width, height // 2), anchor=(width // 2, height // 2 - 1))
    score = np.minimum(above - beside, just_above - below).clip(0) + (just_above - below).clip(0) * (above > 2 * beside)
    score *= np.exp(-((right / SLIP_MM[0]) ** 2 + (down / SLIP_MM[1]) ** 2) / 8)
    mass = np.maximum(score - 0.8 * score.max(), 0) + 1e-9
    return float(score.max()), np.array([np.average(right, weights=mass), np.average(down, weights=mass)])
