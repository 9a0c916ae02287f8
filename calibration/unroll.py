"""The board unrolled about its centre, so that its lines run straight down and can be tallied."""

from collections.abc import Iterator
from functools import reduce

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from calibration.camera import Array
from calibration.picture import Picture
from calibration.plane import Plane
from calibration.trace import ridges, unit

CELLS = 256  # along each ray
SPOKES = 4  # rays averaged into each sector
WIDEST_CELLS = 9  # of a line
NEAR_CELLS = 3
STEP_DOUBT = 0.25


class Unrolled:
    """How much each sector and distance looks like a line of one ink, from 0 to 1."""

    def __init__(self, colours: Array, in_view: Array, ink: Array) -> None:
        self.ink, self._colours = ink, colours
        inked = colours if ink.sum() > 0 else -colours
        raised = ridges(inked, WIDEST_CELLS)
        # A printed line has the same ground on both sides, where the shadow along an edge has not.
        step = cv2.morphologyEx(inked - raised, cv2.MORPH_GRADIENT, np.ones((1, 7), np.uint8))
        lines = np.maximum(reduce(np.maximum, cv2.split(raised)) - STEP_DOUBT * reduce(np.maximum, cv2.split(step)), 0)
        lines = cv2.GaussianBlur(lines, (3, 1), 0.7)
        clutter = cv2.blur(np.minimum(lines, 12), (31, 1))  # a line counts for less in grain that is full of them
        self.lines = np.clip((lines - clutter) / (2 * clutter + 2), 0, 1) * in_view

    def shifted(self, shifts: Array) -> Array:
        """For each row of whole `shifts`, the sectors moved inwards by those, in 255ths and a cell either way."""
        pad = int(np.abs(shifts).max())
        lenient = cv2.GaussianBlur(cv2.dilate(self.lines, np.ones((1, 3))), (5, 1), 0.9)
        lenient = np.pad((255 * lenient).astype(np.uint8), ((0, 0), (pad, pad)))
        return sliding_window_view(lenient, CELLS, axis=1)[np.arange(len(lenient)), shifts + pad]

    def ground_changes(self) -> Array:
        """At each distance, how much the colour differs from just inside it to just outside, in most sectors."""
        inside, outside = (np.roll(self._colours, side * WIDEST_CELLS // 2, axis=1) for side in (1, -1))
        return np.linalg.norm(np.median(outside - inside, axis=0), axis=-1)

    def near(self, cells: Array) -> tuple[Array, Array]:
        """Just where the line is in each sector, given the cell that it is near, and how plain it is."""
        near = np.clip(cells[:, None] + np.arange(-NEAR_CELLS, NEAR_CELLS + 1), 0, CELLS - 1)
        values = np.take_along_axis(self.lines, near, axis=1)
        return np.average(near, 1, values + 1e-6), values.max(axis=1)


def unrolled(picture: Picture, plane: Plane, rays: Array, cell: float) -> Iterator[Unrolled]:
    """The board along these rays, `SPOKES` to a sector: read for dark ink, and then for light."""
    colours, in_view = picture.on_board(plane, rays[:, None] * (np.arange(CELLS) * cell)[:, None], cell)
    colours = cv2.resize(colours, (CELLS, len(rays) // SPOKES), interpolation=cv2.INTER_AREA)
    for sign in (-1, 1):
        yield Unrolled(colours, in_view[SPOKES // 2 :: SPOKES], unit(np.full(3, sign)))
