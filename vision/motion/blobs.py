"""Judges each blob with a tiny net: is it a disc, and is it free of any hand?

Shadows, reflections, fingers, powder and print that has just been uncovered all make blobs. The net sees what lies
round each one, ray by ray, beside what the empty board has there. It was trained on simulated play.
"""

from collections.abc import Mapping
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from calibration.arrays import Array
from calibration.nets import scores_of
from vision.detection.circle import unit_circle
from vision.motion.top_view import Rectifier

WEIGHTS = Path(__file__).with_name("blobs.npz")
RAYS = 12
REACHES = np.array([0.25, 0.6, 0.9, 1.2, 1.55, 2.0, 2.6])  # along each ray, in a disc's radii

_WAYS = unit_circle(RAYS)
_LEFT, _RIGHT, _OPPOSITE = (np.roll(np.arange(RAYS), steps) for steps in (1, -1, RAYS // 2))
_SPOKES = _WAYS[:, None] * REACHES[:, None]


class Layer(IntEnum):
    """CHANGE and EMPTY each take three: brightness and two hues."""

    CHANGE = 0  # from the empty board
    EMPTY = 3  # against its usual colour
    LEARNED = 6  # whether the empty board has been seen there, and not only guessed
    SURFACE = 7
    WALL = 8  # how far along the ray a disc's top seems to lean
    SET_CONTRAST = 9  # of the fainter set, or 0 until that is known
    NOISE = 10


LAYERS = Layer.NOISE + 1


def unrolled(rectifier: Rectifier, change: Array, empty: Array, blobs_mm: Array, levels: tuple[float, float]) -> Array:
    """(blobs, rays, reaches, layers). `empty` has the layers from EMPTY to SURFACE, and `levels` are the last two."""
    fit, seen = rectifier.fit, np.empty((len(blobs_mm), RAYS, len(REACHES), LAYERS), np.float32)
    cells = rectifier.cells(blobs_mm[:, None, None] + fit.board.disc_radius_mm * _SPOKES)
    seen[..., : Layer.EMPTY] = change.reshape(-1, 3).take(cells, axis=0)
    seen[..., Layer.EMPTY : Layer.WALL] = empty.reshape(-1, empty.shape[-1]).take(cells, axis=0)
    seen[..., Layer.WALL] = (fit.camera.lean(blobs_mm) @ _WAYS.T)[..., None]
    seen[..., Layer.SET_CONTRAST :] = levels
    return seen


def judged(seen: Array) -> tuple[Array, Array]:
    """For each unrolled blob, the chance that it is a disc, and that it is a disc that no hand touches."""
    is_disc, is_free = scores_of(logits(_weights(), seen)).T
    return is_disc, is_free


def logits(weights: Mapping[str, Any], seen: Any) -> Any:  # noqa: ANN401
    """The net, in operations that NumPy and PyTorch share. It reads each ray, then each beside the others, then all.

    OpenCV would take longer to lay a net out for each new number of blobs than this takes to run.
    """
    seen, biases = seen.reshape(len(seen), RAYS, len(REACHES) * LAYERS), weights["biases"]
    rays = ((seen / (abs(seen) + 0.1)) @ weights["faint"] + seen @ weights["plain"] + biases[0]).clip(0)
    others = (rays[:, _LEFT] + rays[:, _RIGHT]) @ weights["beside"] + rays[:, _OPPOSITE] @ weights["opposite"]
    rays = (rays @ weights["own"] + others + (rays.mean(1) @ weights["all"] + biases[1])[:, None]).clip(0)
    whole = (rays.mean(1) @ weights["mean"] + (rays * rays).mean(1) @ weights["square"] + biases[2]).clip(0)
    return whole @ weights["out"] + weights["out_bias"]


@cache
def _weights() -> dict[str, Array]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)
