"""What one frame shows that the empty board doesn't: blobs of a disc's size, and hands."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from vision.detection.circle import unit_circle
from vision.detection.colours import to_lab
from vision.geometry import as_points, lengths
from vision.motion.hands import HandMap
from vision.motion.top_view import CELL_MM, Rectifier, to_bgr

FAINTEST = 0.045  # below the contrast of an ivory coin on pale ply
LEAST_CHANCE = 0.15  # of being a disc, for a blob to be kept
CHANGED_SHARE = 0.2  # of a blob's contrast
AROUND = 1.9  # radii from a blob, where its surroundings are sampled
SHADOW = (0.33, 0.075, 0.075)  # changes of brightness and hues beyond which something is no soft shadow
UNTOUCHED_MM = 30.0  # how clear of hands a free disc counts as, even in their shadow

RING = unit_circle(12)
_SURFACE = np.concatenate([0.45 * RING, 0.8 * RING])  # in shares of the way to the edge
_CROSS = np.vstack([(0, 0), 0.8 * RING[::3], 1.3 * AROUND * RING])
_PATCH = np.concatenate([0.45 * RING[::2], 0.85 * RING, 1.1 * RING[::2], AROUND * RING])


@dataclass(frozen=True)
class Foreground:
    t: float
    rectifier: Rectifier
    look: Array
    empty: Array  # the background that it was compared with
    exposure: Array  # how much brighter and how differently tinted than that the surface is
    levels: tuple[float, float]  # the fainter set's contrast, and the noise
    smooth: Array  # `raw`, blurred
    hand_mask: Array  # arms, hands, their shadows and what they touch
    blobs_mm: Array  # spots of about a disc's size
    blob_contrasts: Array
    blob_chances: Array  # of each being a disc
    free_chances: Array  # and of its being one that no hand touches
    may_move: Array  # whether each is worth following from frame to frame

    @cached_property
    def evened(self) -> Array:
        """The look, at the background's exposure."""
        return cv2.subtract(self.look, self.exposure)

    @cached_property
    def raw(self) -> Array:
        """That, less the background."""
        return self.evened - self.empty

    @cached_property
    def hands(self) -> HandMap:
        return HandMap.of(self.hand_mask, CELL_MM)

    @cached_property
    def blobs_clear_mm(self) -> Array:
        """How far each blob is from a hand. The hands' mask has their shadows too, and may lack pale fingers."""
        clear_mm = self.hands.clear_mm(self.blobs_mm)
        free = self.free_chances / np.maximum(self.blob_chances, LEAST_CHANCE)
        return np.where(free > 0.5, np.maximum(clear_mm, UNTOUCHED_MM * free), clear_mm)

    @cached_property
    def solid_hands(self) -> Array:
        """The part of `hand_mask` that is too dark or too coloured to be a shadow."""
        return self.hand_mask & beyond(self.smooth * self.smooth, SHADOW)

    def contrast(self, points_mm: ArrayLike) -> Array:
        """How a disc-sized spot at each point stands out from its surroundings, in brightness and two hues."""
        return spots(self.rectifier, self.smooth, as_points(points_mm))

    def changed_since(self, other: "Foreground", points_mm: Array) -> Array:
        """Whether what lies at each point has come or gone. A faint mark can be a blob in only one frame."""
        now, then = (self.rectifier.sample(each.smooth, points_mm) for each in (self, other))
        return lengths(now - then) > CHANGED_SHARE * lengths(now)

    def stirred_since(self, other: "Foreground", points_mm: Array) -> Array:
        """The same, for anywhere on a disc at each point: one that creeps changes only at its rim."""
        places_mm = points_mm[:, None] + self.rectifier.fit.board.disc_radius_mm * _CROSS
        now, then = (self.rectifier.sample(each.smooth, places_mm) for each in (self, other))
        change = now - then
        change[..., 0] -= np.sort(change[:, -len(RING) :, 0], axis=1)[:, len(RING) // 2, None]  # the light round it
        return lengths(change[:, : -len(RING)]).max(axis=1) > CHANGED_SHARE * lengths(now[:, 0])

    def patches(self, points_mm: Array) -> Array:
        """How the face and rim of a disc at each point differ from the empty board, in the light round it: (n, 72).

        A coin of the board's own colour still has a rim and a shadow.
        """
        places_mm = points_mm[:, None] + self.rectifier.fit.board.disc_radius_mm * _PATCH
        change = self.rectifier.sample(self.look, places_mm) - self.rectifier.sample(self.empty, places_mm)
        change -= self.exposure[:3]
        light = np.sort(change[:, -len(RING) :, 0], axis=1)[:, len(RING) // 2].clip(-SHADOW[0], SHADOW[0])
        change[..., 0] -= light[:, None]
        return change[:, : -len(RING)].reshape(len(points_mm), 3 * (len(_PATCH) - len(RING)))

    def face_contrast(self, points_mm: Array) -> Array:
        """How a disc at each point would stand out from the usual surface, whatever print it now lies on."""
        surface = np.median(self.rectifier.sample(self.empty, self.rectifier.fit.board.edge_mm * _SURFACE), axis=0)
        under = self.rectifier.sample(
            self.empty, points_mm[:, None] + self.rectifier.fit.board.disc_radius_mm * RING / 2
        )
        return self.contrast(points_mm) + under.mean(axis=1) - surface

    def lab(self, at_mm: ArrayLike) -> Array:
        """The colour of a disc's top face."""
        fit = self.rectifier.fit
        top_mm = np.asarray(at_mm) + fit.camera.lean(at_mm) * fit.board.disc_height_mm / 2
        looks = self.rectifier.sample(self.look, top_mm + 0.4 * fit.board.disc_radius_mm * RING)
        return to_lab(to_bgr(np.median(looks, axis=0) - self.exposure[:3]))


def patch_strength(patches: Array) -> Array:
    """The usual difference over each patch, to compare with `FAINTEST`."""
    return lengths(patches) / np.sqrt(patches.shape[-1] / 3)


def beyond(squares: Array, limits: tuple[float, float, float]) -> Array:
    """Where a squared difference lies outside an ellipsoid."""
    return cv2.transform(squares, np.array([limits], np.float32) ** -2) > 1


def spots(rectifier: Rectifier, smooth: Array, points_mm: Array) -> Array:
    """The contrast of a disc-sized spot at each point."""
    ring_mm = points_mm[:, None] + AROUND * rectifier.fit.board.disc_radius_mm * RING
    ring, here = rectifier.sample(smooth, ring_mm), rectifier.sample(smooth, points_mm)
    ranked = np.sort(ring, axis=1)
    around = (ranked[:, len(RING) // 2 - 1] + ranked[:, len(RING) // 2]) / 2
    against_around = here - around
    # A bare spot among discs stands out from them too, but not from the background.
    bare = lengths(here) < lengths(against_around)
    return np.where(bare[:, None], here, against_around)
