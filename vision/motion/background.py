"""This board's own empty surface, learned from the play, and how a frame differs from it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.camera import Array
from referee.board import Game
from vision.detection.circle import unit_circle
from vision.detection.colours import to_lab
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import lengths
from vision.motion.top_view import CELL_MM, Rectifier, to_bgr

SMOOTHING = 0.45  # of a disc's radius: evens out a disc's face, and still parts two that touch
FAINTEST = 0.045  # below the contrast of an ivory coin on pale ply
OVER_NOISE = 7.0  # a blob stands this many times above the usual difference, which is what a grainy camera makes
BLURRED_SHARE = 0.22  # of its contrast, which even the fastest disc keeps
CHANGED_SHARE = 0.2
KEPT_SHARE = 0.55  # of a texture, which noise and shade may change
AROUND = 1.9  # radii from a blob, where its surroundings are sampled
UNEVEN_LIGHT = (0.14, 0.05, 0.05)  # changes of brightness and hues beyond which something is there, if only a shadow
SHADOW = (0.33, 0.075, 0.075)  # and beyond which it is no soft shadow
EVEN_SHARE = 0.4  # of a blob's contrast: the most that its surroundings vary if nothing touches it
ALONE_MM = 30.0
FAR_CELLS = 20  # from a hand, beyond which the distance doesn't matter
HAND_AREA_MM2 = 4500.0  # of one that reaches in from outside
# Of one that seems to end at the edge, as over a ditch of its own colour. Coins gather at carrom's frame.
RIM_HAND_MM2 = {Game.CROKINOLE: 4500.0, Game.CARROM: 8000.0}
HEAP_AREA_MM2 = 22_000.0  # of anything else that is too large to be discs
OUTSIDE_MM = 30.0  # beyond the edge
OVERHANG_MM = 6.0  # how far beyond the edge a disc's middle may seem, and the disc still stand
SHADOW_MM = 10.0  # round a disc, kept out of the background
ARM_SHADOW_MM = 130.0
FILL_MM = 50.0  # what has never been seen is guessed from the surface this near
COARSE = 4  # cells to a side of the blocks in which these are worked out
LIGHT_MM = 120.0  # the light is taken to be even over this distance

RING = unit_circle(12)
_RINGS = np.concatenate([0.5 * RING, 0.9 * RING, 1.15 * RING])
_OVER_A_DISC, _OVER_A_PEAK = np.ones((11, 11), np.uint8), np.ones((5, 5), np.uint8)
_SUM = np.ones((1, 3), np.float32)


@dataclass(frozen=True)
class Foreground:
    """What one frame shows that the empty board doesn't."""

    t: float
    rectifier: Rectifier
    look: Array
    empty: Array  # the background that it was compared with
    exposure: Array  # how much brighter and how differently tinted than that the surface is
    smooth: Array  # `raw`, blurred
    hands: Array  # a mask of arms, hands, their shadows and what they touch
    blobs_mm: Array  # spots of about a disc's size
    blob_contrasts: Array
    blobs_alone: Array  # whether each is ringed by bare surface, lit or in shadow

    @cached_property
    def evened(self) -> Array:
        """The look, at the background's exposure."""
        return cv2.subtract(self.look, self.exposure)

    @cached_property
    def raw(self) -> Array:
        """That, less the background."""
        return self.evened - self.empty

    @cached_property
    def blobs_clear_mm(self) -> Array:
        """How far each blob is from a hand. One that is only in its shadow counts as just clear of it."""
        return np.maximum(self.from_hands_mm(self.blobs_mm), self.blobs_alone * ALONE_MM)

    @cached_property
    def solid_hands(self) -> Array:
        """The part of `hands` that is too dark or too coloured to be a shadow."""
        return self.hands & _beyond(self.smooth * self.smooth, SHADOW)

    def contrast(self, points_mm: ArrayLike) -> Array:
        """How a disc-sized spot at each point stands out from its surroundings, in brightness and two hues."""
        return _spots(self.rectifier, self.smooth, np.asarray(points_mm).reshape(-1, 2))[0]

    def changed_since(self, other: "Foreground", points_mm: Array) -> Array:
        """Whether what lies at each point has come or gone. A faint mark can be a blob in only one frame."""
        now, then = (self.rectifier.sample(each.smooth, points_mm) for each in (self, other))
        return lengths(now - then) > CHANGED_SHARE * lengths(now)

    def stir_since(self, other: "Foreground", points_mm: Array) -> Array:
        """The greatest change on the rim of a disc at each point."""
        rims_mm = points_mm[:, None] + self.rectifier.fit.board.disc_radius_mm * RING
        now, then = (self.rectifier.sample(each.smooth, rims_mm) for each in (self, other))
        return lengths(now - then).max(axis=1)

    def roughness(self, points_mm: Array) -> Array:
        """How unevenly each disc-sized spot differs. A coin of the board's own colour still has a rim and a shadow."""
        return self._rings(self.raw, points_mm).std(axis=1)

    def texture(self, points_mm: Array) -> Array:
        """The pattern of light and dark over a disc at each point, whatever the background may be."""
        rings = self._rings(self.look, points_mm)
        return rings - rings.mean(axis=1, keepdims=True)

    def keeps(self, textures: Array, points_mm: Array) -> Array:
        """Whether each point still has the texture that it had."""
        return lengths(self.texture(points_mm) - textures) < KEPT_SHARE * lengths(textures)

    def _rings(self, picture: Array, points_mm: Array) -> Array:
        return self.rectifier.sample(picture, points_mm[:, None] + self.rectifier.fit.board.disc_radius_mm * _RINGS)[
            ..., 0
        ]

    def lab(self, at_mm: ArrayLike) -> Array:
        """The colour of a disc's top face."""
        fit = self.rectifier.fit
        top_mm = np.asarray(at_mm) + fit.camera.lean(at_mm) * fit.board.disc_height_mm / 2
        looks = self.rectifier.sample(self.evened, top_mm + 0.4 * fit.board.disc_radius_mm * RING)
        return to_lab(to_bgr(np.median(looks, axis=0)))

    def from_hands_mm(self, points_mm: ArrayLike) -> Array:
        return self.rectifier.sample(self._clear_cells, np.reshape(points_mm, (-1, 2))) * CELL_MM

    @cached_property
    def _clear_cells(self) -> Array:
        """The distance from the hands, which is worked out only round them."""
        cells = np.full(self.hands.shape, FAR_CELLS, np.float32)
        left, top, width, height = cv2.boundingRect(self.hands.view(np.uint8))
        if width:
            near = np.s_[
                max(top - FAR_CELLS, 0) : top + height + FAR_CELLS, max(left - FAR_CELLS, 0) : left + width + FAR_CELLS
            ]
            cells[near] = np.minimum(
                cv2.distanceTransform((~self.hands[near]).view(np.uint8), cv2.DIST_L2, 3), FAR_CELLS
            )
        return cells


class Background:
    def __init__(self, rectifier: Rectifier, look: Array) -> None:
        self.aim(rectifier)
        self._empty, self._scratch = look, np.empty_like(look)  # a new array for each frame would miss the cache
        self._learned = np.zeros(look.shape[:2], bool)

    def aim(self, rectifier: Rectifier) -> None:
        """Carry on through a new calibration of the same board."""
        self._rectifier = rectifier
        beyond_mm, in_picture = beyond_edge_mm(rectifier.fit.board, rectifier.grid.grid_mm), rectifier.grid.in_picture
        self.surface = (beyond_mm < 0) & in_picture
        self._standing = (beyond_mm < OVERHANG_MM) & in_picture
        self._outside = ((beyond_mm > OUTSIDE_MM) | grown(~in_picture, CELL_MM)).ravel()
        self._rim = (beyond_mm > -OVERHANG_MM).ravel()
        self._probes = np.flatnonzero(self.surface)[::53]

    @property
    def blank(self) -> bool:
        return not self._learned.any()

    def learned(self, points_mm: ArrayLike) -> Array:
        """Whether the bare surface has been seen at each point, and not just guessed."""
        return self._rectifier.sample(self._learned, np.reshape(points_mm, (-1, 2)))

    def compare(self, t: float, look: Array, resting: Array, disc_contrast: float) -> Foreground:
        """`resting` masks the known discs, lest a cluster pass for a hand. `disc_contrast` is the fainter set's."""
        change = np.subtract(look, self._empty, out=self._scratch)
        exposure = self._exposure(change)
        sigma = SMOOTHING * self._rectifier.fit.board.disc_radius_mm / CELL_MM
        smooth = cv2.GaussianBlur(cv2.subtract(change, exposure, change), (9, 9), sigma)
        squares = np.square(smooth, out=self._scratch)
        energy = cv2.transform(squares, _SUM)
        noise = np.sort(energy.take(self._probes))[len(self._probes) // 4] ** 0.5
        faintest = max(FAINTEST, OVER_NOISE * noise, BLURRED_SHARE * disc_contrast)
        blobs_mm = self._peaks_mm(energy, faintest)
        contrasts, alone = _spots(self._rectifier, smooth, blobs_mm)
        clear = lengths(contrasts) > faintest
        unlike = _beyond(squares, UNEVEN_LIGHT)
        hands = self._hands(unlike & ~resting)
        if hands.any():
            hands |= unlike & resting & cv2.dilate(hands.view(np.uint8), _OVER_A_DISC).view(bool)
        blobs = blobs_mm[clear], contrasts[clear], alone[clear]
        return Foreground(t, self._rectifier, look, self._empty, exposure, smooth, hands, *blobs)

    def learn(self, difference: Foreground, discs_mm: ArrayLike, cover: Array) -> None:
        """Take in all that is bare in a frame at rest. `cover` is where the frame itself looks like a hand."""
        hidden = self._rectifier.footprints(discs_mm, SHADOW_MM) | grown(cover, SHADOW_MM)
        # An arm's shadow leaves with the arm, so near one only what is new to us is taken in.
        near_arm = cv2.distanceTransform((~cover).view(np.uint8), cv2.DIST_L2, 3) < ARM_SHADOW_MM / CELL_MM
        shaded = grown(near_arm & (np.abs(difference.smooth[..., 0]) > FAINTEST), CELL_MM)
        bare = ~(hidden | (shaded & self._learned))
        empty = cv2.add(self._empty, _spread(difference.raw, bare & self.surface, LIGHT_MM))
        self._learned |= bare
        if not self._learned.all():
            guessed = _spread(difference.evened, bare & self.surface, FILL_MM)
            cv2.copyTo(guessed, (~self._learned).view(np.uint8), empty)
        self._empty = cv2.copyTo(difference.evened, bare.view(np.uint8), empty)

    def surroundings_changed(self, seen: Foreground) -> float:
        """The share of what lies round the board that no longer looks as it did."""
        around = self._outside & (self._learned & self._rectifier.grid.in_picture).ravel()
        return float(_beyond(seen.smooth**2, UNEVEN_LIGHT).ravel()[around].sum() / max(around.sum(), 1))

    def _exposure(self, change: Array) -> Array:
        """The surface's median change, as a scalar that OpenCV subtracts quickly."""
        probes = change.reshape(-1, 3).take(self._probes, axis=0).T.copy()
        probes.sort()
        return np.array([*probes[:, len(self._probes) // 2].tolist(), 0.0])

    def _peaks_mm(self, energy: Array, faintest: float) -> Array:
        peaks = (energy >= cv2.dilate(energy, _OVER_A_PEAK)) & (energy > faintest**2) & self._standing
        cells, side = np.flatnonzero(peaks)[:, None], len(energy)
        shifts = _between(*(energy.take(cells + steps) for steps in ((-1, -side), 0, (1, side))))
        return self._rectifier.grid.to_mm(np.hstack(np.divmod(cells, side)[::-1]) + shifts)

    def _hands(self, unlike: Array) -> Array:
        cells, hands = np.flatnonzero(unlike), np.zeros(unlike.shape, bool)
        if len(cells) * CELL_MM**2 <= HAND_AREA_MM2:
            return hands
        count, labels = cv2.connectedComponents(unlike.view(np.uint8), ltype=cv2.CV_16U)
        parts = labels.ravel()[cells].astype(int)
        areas_mm2 = np.bincount(parts, minlength=count) * CELL_MM**2
        least_mm2 = np.full(count, HEAP_AREA_MM2)
        least_mm2[parts[self._rim[cells]]] = RIM_HAND_MM2[self._rectifier.fit.board.game]
        least_mm2[parts[self._outside[cells]]] = HAND_AREA_MM2
        hands.ravel()[cells] = (areas_mm2 > least_mm2)[parts]
        return hands


def grown(mask: Array, by_mm: float) -> Array:
    size = 2 * round(by_mm / CELL_MM) + 1
    return cv2.dilate(mask.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))).view(bool)


def _beyond(squares: Array, limits: tuple[float, float, float]) -> Array:
    return cv2.transform(squares, np.array([limits], np.float32) ** -2) > 1


def _spots(rectifier: Rectifier, smooth: Array, points_mm: Array) -> tuple[Array, Array]:
    """The contrast of a disc-sized spot at each point, and whether it is alone on the surface."""
    ring_mm = points_mm[:, None] + AROUND * rectifier.fit.board.disc_radius_mm * RING
    ring, here = rectifier.sample(smooth, ring_mm), rectifier.sample(smooth, points_mm)
    ranked = np.sort(ring, axis=1)
    around = (ranked[:, len(RING) // 2 - 1] + ranked[:, len(RING) // 2]) / 2
    against_around = here - around
    size = lengths(against_around)
    even = lengths(ring - around[:, None]).max(axis=1) < EVEN_SHARE * size
    # A bare spot among discs stands out from them too, but not from the background.
    bare = lengths(here) < size
    return np.where(bare[:, None], here, against_around), even & (lengths(around / SHADOW) < 1.5)


def _between(before: Array, here: Array, after: Array) -> Array:
    """Where a peak lies between its neighbouring cells."""
    return 0.5 * (after - before) / np.maximum(2 * here - before - after, 1e-9)


def _spread(picture: Array, known: Array, over_mm: float) -> Array:
    """The mean of the known cells near each cell; of all of them, where none is near."""
    size, mask = (round(over_mm / CELL_MM / COARSE) | 1,) * 2, known.view(np.uint8)
    sums, weights = (
        cv2.blur(cv2.resize(each, None, fx=1 / COARSE, fy=1 / COARSE, interpolation=cv2.INTER_AREA), size)
        for each in (cv2.copyTo(picture, mask, np.zeros_like(picture)), known.astype(np.float32))
    )
    overall = np.array(cv2.mean(picture, mask)[:3], np.float32)
    return cv2.resize((sums + 0.01 * overall) / (weights[..., None] + 0.01), known.shape[::-1])
