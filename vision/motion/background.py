"""This board's own empty surface, learned from the play, and how a frame differs from it."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from referee.model.board import Game
from vision.detection.found import LIKELY
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import distances, lengths
from vision.motion.blobs import judged, unrolled
from vision.motion.foreground import FAINTEST, LEAST_CHANCE, Foreground, beyond, spots
from vision.motion.top_view import CELL_MM, Rectifier

SMOOTHING = 0.45  # of a disc's radius: evens out a disc's face, and still parts two that touch
CROWDED = 1.45  # radii
MIRRORED = 3.0  # radii from a disc, within which its reflection lies
OVER_NOISE = 7.0  # a blob stands this many times above the usual difference, which is what a grainy camera makes
BLURRED_SHARE = 0.22  # of its contrast, which even the fastest disc keeps
UNEVEN_LIGHT = (0.14, 0.05, 0.05)  # changes of brightness and hues beyond which something is there, if only a shadow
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

_OVER_A_DISC, _OVER_A_PEAK = np.ones((11, 11), np.uint8), np.ones((5, 5), np.uint8)
_SUM = np.ones((1, 3), np.float32)


class Background:
    def __init__(self, rectifier: Rectifier, look: Array) -> None:
        self.aim(rectifier)
        self._empty = look
        self._change, self._squares = np.empty((2, *look.shape), look.dtype)  # new ones each frame would miss the cache
        self._learned = np.zeros(look.shape[:2], bool)
        self._lay_out()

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
        change = np.subtract(look, self._empty, out=self._change)
        exposure = self._exposure(change)
        sigma = SMOOTHING * self._rectifier.fit.board.disc_radius_mm / CELL_MM
        smooth = cv2.GaussianBlur(cv2.subtract(change, exposure, change), (9, 9), sigma)
        squares = np.square(smooth, out=self._squares)
        energy = cv2.transform(squares, _SUM)
        noise = np.sort(energy.take(self._probes))[len(self._probes) // 4] ** 0.5
        faintest = max(FAINTEST, OVER_NOISE * noise, BLURRED_SHARE * disc_contrast)
        blobs_mm = self._peaks_mm(energy, faintest)
        contrasts = spots(self._rectifier, smooth, blobs_mm)
        # No two discs are so near. The fainter blob is a pale disc's shadow, or the tail of a streak.
        sizes = lengths(contrasts)
        crowded = distances(blobs_mm, blobs_mm) < CROWDED * self._rectifier.fit.board.disc_radius_mm
        clear = (sizes > faintest) & ~(crowded & (sizes > sizes[:, None])).any(axis=1)
        blobs_mm, contrasts = blobs_mm[clear], contrasts[clear]
        levels = disc_contrast, noise
        is_disc, is_free = judged(unrolled(self._rectifier, change, self._layers, blobs_mm, levels))
        # In one picture a fast pale disc is just like powder, so only time can tell. Beside a disc, it is a reflection.
        near_a_disc = (
            distances(blobs_mm, blobs_mm[is_disc > LIKELY]) < MIRRORED * self._rectifier.fit.board.disc_radius_mm
        )
        may_be_streak = (contrasts[:, 0] > 1.5 * faintest) & ~near_a_disc.any(axis=1)
        kept, may_move = (is_disc > LEAST_CHANCE) | may_be_streak, (is_disc > LIKELY) | may_be_streak
        unlike = beyond(squares, UNEVEN_LIGHT)
        hands = self._hands(unlike & ~resting)
        if hands.any():
            hands |= unlike & resting & cv2.dilate(hands.view(np.uint8), _OVER_A_DISC).view(bool)
        blobs = (each[kept] for each in (blobs_mm, contrasts, is_disc, is_free, may_move))
        return Foreground(t, self._rectifier, look, self._empty, exposure, levels, smooth, hands, *blobs)

    def disc_chances(self, seen: Foreground, points_mm: Array) -> Array:
        """The blob net's word on places that may have made no blob."""
        return judged(unrolled(self._rectifier, seen.raw, self._layers, points_mm, seen.levels))[0]

    def learn(self, seen: Foreground, discs_mm: ArrayLike, cover: Array) -> None:
        """Take in all that is bare in a frame at rest. `cover` is where the frame itself looks like a hand."""
        hidden = self._rectifier.footprints(discs_mm, SHADOW_MM) | grown(cover, SHADOW_MM)
        # An arm's shadow leaves with the arm, so near one only what is new to us is taken in.
        near_arm = cv2.distanceTransform((~cover).view(np.uint8), cv2.DIST_L2, 3) < ARM_SHADOW_MM / CELL_MM
        shaded = grown(near_arm & (np.abs(seen.smooth[..., 0]) > FAINTEST), CELL_MM)
        bare = ~(hidden | (shaded & self._learned))
        empty = cv2.add(self._empty, _spread(seen.raw, bare & self.surface, LIGHT_MM))
        self._learned |= bare
        if not self._learned.all():
            guessed = _spread(seen.evened, bare & self.surface, FILL_MM)
            cv2.copyTo(guessed, (~self._learned).view(np.uint8), empty)
        self._empty = cv2.copyTo(seen.evened, bare.view(np.uint8), empty)
        self._lay_out()

    def surroundings_changed(self, seen: Foreground) -> float:
        """The share of what lies round the board that no longer looks as it did."""
        around = self._outside & (self._learned & self._rectifier.grid.in_picture).ravel()
        return float(beyond(seen.smooth**2, UNEVEN_LIGHT).ravel()[around].sum() / max(around.sum(), 1))

    def _lay_out(self) -> None:
        """What the blob net is told of the empty board."""
        usual = np.median(self._empty.reshape(-1, 3)[self._probes], axis=0)
        self._layers = np.dstack([self._empty - usual, self._learned, self.surface])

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
