"""Fits the outline of a disc, top face and side wall together, to the edges in a picture.

Seen from the lens, a disc covers a convex patch of the surface. How far that patch reaches in any direction is linear
in the disc's place, radius and height, so each round of the fit is a small least-squares problem.
"""

from collections.abc import Sequence
from typing import Protocol

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from vision.detection.circle import unit_circle
from vision.detection.found import Candidate
from vision.detection.inputs import DARK, USUAL_RADIUS_MM


class Sampler(Protocol):
    def __call__(self, points_mm: Array, height_mm: Array | float = 0.0) -> Array:
        """The picture's colours at points on or over the surface, in any shape."""


RAYS = 40
ACROSS = np.linspace(-1, 1, 25)  # where each ray is sampled, as shares of its reach either side of the outline
ROUNDING_MM = 1.5  # of a usual rim
ROUNDS = 4
FIRST_WINDOW = 2.0  # how far from the guess an edge is believed, in its errors; this narrows with each round
MID_GREY_GAIN = 80.0  # makes a step in cube roots about a step in grey levels, at mid grey
LEAST_SLOPE = 5.0  # grey levels a pixel; an edge this faint counts half
RADIUS_ERROR_MM, HEIGHT_ERROR_MM = 0.3, 1.2  # of a usual candidate's
UNUSUAL_ERROR = 0.12  # the radius's further error, for each millimetre that it is from the usual
INDEPENDENT_RAYS = 13  # neighbouring rays meet the same shadow or blur, so they count as fewer
LEAST_ERROR_MM = 0.15

_NORMALS = unit_circle(RAYS)


def shapes_of(candidates: Sequence[Candidate]) -> Array:
    """Rows of (x, y, radius, height)."""
    return np.array([(*each.at_mm, each.radius_mm, each.height_mm) for each in candidates])


def fit_outlines(sample: Sampler, camera: Camera, guesses: Array, errors_mm: Array) -> tuple[Array, Array]:
    """Improve rows of (x, y, radius, height), whose places are good to `errors_mm`. Gives the rows and new errors."""
    lean = camera.lean(guesses[:, :2])
    along = lean @ _NORMALS.T
    outline, design = _outline(camera, guesses, lean, along)
    pixel_mm = _pixel_mm(camera, guesses[:, :2])
    unusual_mm = UNUSUAL_ERROR * np.abs(guesses[:, 2] - USUAL_RADIUS_MM)
    unsure_mm = (errors_mm + unusual_mm)[:, None]
    reach_mm = np.maximum(3 * pixel_mm, 2.5 + 2 * unsure_mm)
    offsets_mm = reach_mm[..., None] * ACROSS
    step_mm = offsets_mm[..., 1] - offsets_mm[..., 0]
    colours = sample(outline[:, :, None] + offsets_mm[..., None] * _NORMALS[:, None])
    slopes = _slopes(colours) * (np.maximum(pixel_mm, 1) / step_mm)[..., None]
    edges_mm, strengths = _peaks(slopes, offsets_mm, step_mm)

    spreads = np.column_stack(
        [errors_mm, errors_mm, RADIUS_ERROR_MM + unusual_mm, np.full(len(guesses), HEIGHT_ERROR_MM)]
    )
    prior = np.eye(4) / spreads[:, None] ** 2
    # On the side that faces the lens the outline is the foot of the wall, which its shadow and its rounding blur.
    noise_mm = 0.4 + 0.3 * pixel_mm + 0.45 * np.sqrt(np.maximum(-along, 0))
    change = np.zeros_like(guesses)
    for done in range(ROUNDS):
        expected_mm = (design @ change[..., None])[..., 0]
        window_mm = noise_mm + unsure_mm * FIRST_WINDOW / (1 + done)
        appeal = strengths**2 * np.exp(-0.5 * ((edges_mm - expected_mm[..., None]) / window_mm[..., None]) ** 2)
        best = appeal.argmax(axis=-1)[..., None]
        found_mm, strength = (np.take_along_axis(of, best, -1)[..., 0] for of in (edges_mm, strengths))
        trust = strength / (strength + LEAST_SLOPE) / (1 + ((found_mm - expected_mm) / window_mm) ** 2) ** 2
        weighted = design.transpose(0, 2, 1) * (trust / noise_mm**2 * INDEPENDENT_RAYS / RAYS)[:, None]
        covariance = np.linalg.inv(weighted @ design + prior)
        change = (covariance @ weighted @ found_mm[..., None])[..., 0]
    worst_variance = np.linalg.eigvalsh(covariance[:, :2, :2])[:, 1]
    return guesses + change, np.sqrt(worst_variance + LEAST_ERROR_MM**2)


def _outline(camera: Camera, discs: Array, lean: Array, along: Array) -> tuple[Array, Array]:
    """The outline's point for each normal, and how far it moves outward with x, y, radius and height."""
    radius, height = discs[:, 2:3], discs[:, 3:]
    far = along > 0  # there the top rim makes the outline
    rim_height = np.where(far, height - ROUNDING_MM, ROUNDING_MM)
    nearer = 1 / (1 - rim_height / camera.position_mm[2])  # what is raised looks larger
    bulge = (_NORMALS + along[..., None] * lean[:, None]) / np.sqrt(1 + along**2)[..., None]
    from_foot = (
        (radius - ROUNDING_MM)[..., None] * _NORMALS + ROUNDING_MM * bulge + rim_height[..., None] * lean[:, None]
    )
    normals = np.broadcast_to(_NORMALS, from_foot.shape)
    design = np.dstack([normals, np.ones_like(along), along * far])
    return discs[:, None, :2] + from_foot * nearer[..., None], design


def _pixel_mm(camera: Camera, at_mm: Array) -> Array:
    """How far the outline moves along each normal for one pixel's move in the picture."""
    here = camera.to_px(at_mm)[:, None]
    spans = camera.to_mm(here + np.eye(2)) - at_mm[:, None]
    return np.linalg.norm(spans @ _NORMALS.T, axis=1)


def _slopes(colours: Array) -> Array:
    """How fast the colour changes from one sample to the next. Brightness counts most, as cameras blur the hue."""
    colours = np.cbrt(colours + DARK) * MID_GREY_GAIN  # a dark disc against its shadow outweighs the shadow's own edge
    rays = cv2.cvtColor(colours.reshape(-1, len(ACROSS), 3), cv2.COLOR_BGR2YCrCb)
    change = cv2.sepFilter2D(rays, -1, np.array([-1, -2, 0, 2, 1]) / 8, np.ones(1), borderType=cv2.BORDER_REPLICATE)
    return np.sqrt(cv2.transform(change * change, np.ones((1, 3)))).reshape(colours.shape[:-1])


def _peaks(slopes: Array, offsets_mm: Array, step_mm: Array) -> tuple[Array, Array]:
    """Where each sample's peak lies, between samples, and its slope; no slope where a sample is no peak."""
    before, here, after = slopes[..., :-2], slopes[..., 1:-1], slopes[..., 2:]
    shift = np.clip(0.5 * (after - before) / np.maximum(2 * here - before - after, 1e-6), -0.5, 0.5)
    return offsets_mm[..., 1:-1] + shift * step_mm[..., None], here * ((here >= before) & (here > after))
