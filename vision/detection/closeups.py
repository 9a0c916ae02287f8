"""What the checker is given: each candidate, unrolled round its fitted middle. Training and the product go by this."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from calibration.camera import Camera
from vision.detection.circle import unit_circle
from vision.detection.found import Candidate
from vision.detection.inputs import DARK, USUAL_RADIUS_MM
from vision.detection.outline import Sampler, shapes_of

RAYS = 32
REACHES = np.linspace(0.08, 2, 24)  # along each ray, in radii: as far as the wall and the shadow go
LAYERS = 5
SLIGHT = 1e-4

_WAYS = unit_circle(RAYS)


def unrolled(sample: Sampler, camera: Camera, candidates: Sequence[Candidate]) -> tuple[Array, Array]:
    """The colours of each candidate, by ray and reach, in which a disc's rim is straight; and two hints for each ray.

    The hints are how far a wall there shows, and the candidate's size.
    """
    shapes = shapes_of(candidates)
    places_mm, radii_mm, heights_mm = shapes[:, :2], shapes[:, 2:3], shapes[:, 3:]
    spokes = (_WAYS[:, None] * REACHES[:, None]).reshape(-1, 2)
    colours = sample(places_mm[:, None] + radii_mm[..., None] * spokes, heights_mm)
    walls = np.tanh(camera.lean(places_mm) @ _WAYS.T * heights_mm / radii_mm)
    sizes = np.broadcast_to(2 * np.log(radii_mm / USUAL_RADIUS_MM), walls.shape)
    return colours.reshape(-1, RAYS, len(REACHES), 3), np.stack([walls, sizes], axis=-1).astype(np.float32)


def contrasts(colours: Array) -> Array:
    """The log ratio of each colour to the grey level round its candidate, which the light hardly changes."""
    logs = np.log(colours.astype(np.float32) + DARK)
    return logs - logs[:, :, -len(REACHES) // 4 :].mean(axis=(1, 2, 3), keepdims=True)


def layers(contrasts: Array, hints: Array) -> Array:
    """Channels first."""
    along_rays = np.broadcast_to(hints[:, :, None], (*contrasts.shape[:3], hints.shape[-1]))
    return np.ascontiguousarray(np.concatenate([contrasts, along_rays], axis=-1).transpose(0, 3, 1, 2))


def logits(scores: ArrayLike) -> Array:
    """The proposer's scores, as a column."""
    scores = np.clip(scores, SLIGHT, 1 - SLIGHT)
    return np.log(scores / (1 - scores)).astype(np.float32)[:, None]
