"""Finds the discs that one calibrated camera sees."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.fit import Fit
from calibration.hidden import behind_pegs
from calibration.plane import directions
from calibration.straighten import Box, Straightener
from referee.model.board import Game
from vision.detection.checker import checked
from vision.detection.circle import unit_circle
from vision.detection.colours import to_lab
from vision.detection.found import LIKELY, Candidate, Place, Proposal, Sighting
from vision.detection.inputs import CELL_MM, REACH_MM
from vision.detection.outline import Sampler, fit_outlines, shapes_of
from vision.detection.proposer import Proposer
from vision.frame import Frame

FACE_RINGS = (0.2, 0.4, 0.55, 0.7)  # where a face's colour is sampled, in radii: clear of the rim
WALL_ANGLES = np.linspace(-0.8, 0.8, 9)  # and its wall's, round the side that faces the lens
WALL_SHARE = (1.7, 3), (0, 0.55)  # of the colour, by the tangent of the view's tilt
AROUND_RINGS = (1.6, 2.2, 2.8)  # and the surface round it
EVENING = 0.6  # how much of a patch's brightness is put down to the light; the rest may be veneer or glare
MOST_GAIN = 1.8
CLEAR, LEAST_BARE = 1.25, 0.2  # radii from a disc at which the surface is bare, and the share that must be
BARE_QUANTILE = 0.6  # of that surface's brightness: above the discs' shadows
WELL_EXPOSED = 185.0  # the brightest parts of a picture reach this
MOST_BRIGHTENING = 2.5

TURN = unit_circle(16)


class DiscFinder:
    """`find` and `find_closely` do everything. `view` and `refine` are steps of theirs, for callers that need one."""

    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self.straightener = Straightener(fit.camera, REACH_MM, CELL_MM, fit.board.disc_height_mm)
        self._proposer = Proposer(fit.board, self.straightener)
        self.surface_level = 0.0  # the usual grey level of the surface in the first view
        self.surface_lab = np.zeros(3)  # and its colour
        self._brightening = 1.0  # colours are compared as a well-exposed picture would show them

    def find(self, picture: Frame | Array) -> tuple[list[Sighting], Array]:
        """All that the small net takes for a disc, doubtful ones too and best first, and the cover."""
        box, part = self.straightener.box, self._part_of(picture)
        found, cover = self._find(picture, part, self._proposer.propose, views=1)
        return sorted(checked(self.sampler(part, box), self.fit, found), key=lambda each: -each.score), cover

    def find_closely(self, picture: Frame | Array, views: int) -> tuple[list[Sighting], Array]:
        """The same from the large net, which looks at so many mirror images."""
        return self._find(picture, self._part_of(picture), self._proposer.propose_closely, views)

    def _part_of(self, picture: Frame | Array) -> Array:
        """What lies in the straightener's box, at full size."""
        box = self.straightener.box
        return picture[box[1] : box[3], box[0] : box[2]] if isinstance(picture, np.ndarray) else picture.colour(box)

    def view(self, picture: Frame | Array) -> Array:
        """The board from straight above, at the height of the discs' top faces."""
        grid = self.straightener
        return grid.view(picture) if isinstance(picture, np.ndarray) else picture.straightened(grid)

    def surface_bgr(self, view: Array) -> Array:
        """The playing surface's usual colour in this view."""
        return self._proposer.surface_bgr(view)

    def refine(self, part: Array, box: Box, candidates: Sequence[Candidate]) -> list[Sighting]:
        """Fit each candidate to `part`, a picture (best at full size) of what lies in `box`, and take its colour."""
        if not candidates:
            return []
        sample = self.sampler(part, box)
        shapes = shapes_of(candidates)
        errors_mm = np.array([each.error_mm for each in candidates])
        standing = np.array([each.place is Place.SURFACE for each in candidates])
        if standing.any():
            fitted = fit_outlines(sample, self.fit.camera, shapes[standing], errors_mm[standing])
            shapes[standing], errors_mm[standing] = fitted
        rings_mm = _rings(shapes, FACE_RINGS)
        rings = sample(rings_mm, shapes[:, 3:])
        faces = _usual(rings, behind_pegs(self.fit.board, self.fit.camera, rings_mm, shapes[:, 3:]))
        if standing.any() and self.fit.board.game is Game.CROKINOLE:
            faces[standing] = self._with_walls(sample, shapes[standing], faces[standing])
        gains = self._evening(sample, shapes, shapes[[each.score > LIKELY for each in candidates]])
        gains[[each.place is Place.OUT for each in candidates]] = 1  # a ditch's paint says nothing of the light
        labs = to_lab(np.stack([faces, faces * self._brightening * gains[:, None]], axis=1)).tolist()
        return [
            Sighting(
                (x, y),
                radius,
                height,
                error,
                each.score,
                each.place,
                tuple(lab),
                tuple(even),
                in_hole=each.in_hole,
                out=each.out,
            )
            for each, (x, y, radius, height), error, (lab, even) in zip(
                candidates, shapes.tolist(), errors_mm.tolist(), labs, strict=True
            )
        ]

    def sampler(self, part: Array, box: Box) -> Sampler:
        scale = np.array(part.shape[1::-1]) / (box[2] - box[0], box[3] - box[1])

        def sample(points_mm: Array, height_mm: Array | float = 0.0) -> Array:
            places = ((self.fit.camera.to_px(points_mm, height_mm) + 0.5 - box[:2]) * scale - 0.5).astype(np.float32)
            rows = places.reshape(len(places), -1, 2)
            colours = cv2.remap(part, rows[..., 0], rows[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            return colours.reshape(*places.shape[:-1], 3).astype(np.float32)

        return sample

    def _find(
        self, picture: Frame | Array, part: Array, propose: Callable[[Array, int], Proposal], views: int
    ) -> tuple[list[Sighting], Array]:
        box = self.straightener.box
        view = self.straightener.view_of_part(part, box) if self.straightener.shrink == 1 else self.view(picture)
        if not self.surface_level:
            self._learn_exposure(view)
        proposal = propose(view, views)
        return self.refine(part, box, proposal.candidates), proposal.cover

    def _learn_exposure(self, view: Array) -> None:
        colour = self.surface_bgr(view)
        brightest = np.percentile(view[::4, ::4].max(axis=-1), 98)
        self._brightening = float(np.clip(WELL_EXPOSED / max(brightest, 1), 1, MOST_BRIGHTENING))
        self.surface_level, self.surface_lab = float(colour.mean()), to_lab(colour * self._brightening)

    def _with_walls(self, sample: Sampler, shapes: Array, faces: Array) -> Array:
        """From low down a face mirrors the room, and the wall shows more of a disc's own colour."""
        lean = self.fit.camera.lean(shapes[:, :2])
        angles = np.arctan2(-lean[:, 1:], -lean[:, :1]) + WALL_ANGLES
        walls_mm, heights_mm = shapes[:, None, :2] + shapes[:, None, 2:3] * directions(angles), 0.6 * shapes[:, 3:]
        walls = _usual(sample(walls_mm, heights_mm), behind_pegs(self.fit.board, self.fit.camera, walls_mm, heights_mm))
        return faces + (walls - faces) * np.interp(np.linalg.norm(lean, axis=1), *WALL_SHARE)[:, None]

    def _evening(self, sample: Sampler, shapes: Array, discs: Array) -> Array:
        """What evens out the light on each shape, going by the bare surface round it. In a cluster there is none."""
        around_mm = _rings(shapes, AROUND_RINGS)
        apart_mm = np.hypot(around_mm[..., :1] - discs[:, 0], around_mm[..., 1:] - discs[:, 1])
        bare = (apart_mm > CLEAR * discs[:, 2]).all(axis=-1)
        ranked = np.sort(np.where(bare, sample(around_mm).mean(axis=-1), np.inf), axis=1)
        levels = ranked[np.arange(len(ranked)), (BARE_QUANTILE * bare.sum(axis=1)).astype(int)]
        levels = np.where(bare.mean(axis=1) > LEAST_BARE, levels, self.surface_level)
        gains = (self.surface_level / np.maximum(levels, 1)) ** EVENING if self.surface_level else np.ones(len(shapes))
        return np.clip(gains, 1 / MOST_GAIN, MOST_GAIN)


def _usual(colours: Array, hidden: Array) -> Array:
    """The median of each row of colours, without those that are hidden, unless all are."""
    hidden = hidden & ~hidden.all(axis=1, keepdims=True)
    ranked = np.sort(np.where(hidden[..., None], np.inf, colours), axis=1)
    return ranked[np.arange(len(ranked)), (~hidden).sum(axis=1) // 2]


def _rings(shapes: Array, radii: tuple[float, ...]) -> Array:
    return shapes[:, None, :2] + shapes[:, None, 2:3] * np.concatenate([radius * TURN for radius in radii])
