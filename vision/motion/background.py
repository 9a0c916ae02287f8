"""This board's own empty surface, learned from every rest state, against which the motion net sees a frame."""

import cv2
import numpy as np

from calibration.arrays import Array
from vision.motion.net import answers, hints
from vision.motion.top_view import CELL_MM, Rectifier

MEMORY = 0.6  # the weight of each new rest state
FILL_MM = 50.0  # what has never been seen is guessed from the surface this near
LIGHT_MM = 120.0  # the light is taken to be even over this distance
COARSE = 4  # cells to a side of the blocks in which those two are worked out
OTHER_LOOK = 0.15  # more than noise and a passing shadow change a cell


class Background:
    def __init__(self, rectifier: Rectifier, look: Array) -> None:
        self._table = np.zeros((7, *look.shape[1:]), np.float32)  # as the motion net is told it
        self._empty, self._seen = self._table[:3], self._table[3]
        self.version = 0  # goes up with each change
        self.aim(rectifier)
        self._empty[:] = self.evened(look)

    def aim(self, rectifier: Rectifier) -> None:
        """Carry on through a new calibration of the same board."""
        self._table[4:], self.version = hints(rectifier), self.version + 1
        self._surface, self._surroundings = self._table[4] < 0, self._table[4] == 1
        self._probes = np.flatnonzero(self._surface)[::53]

    @property
    def seen(self) -> Array:
        """The cells whose bare surface has been seen, and not just guessed."""
        return self._seen > 0

    @property
    def empty(self) -> Array:
        """The look of the empty board, against the surface's usual one."""
        return self._empty

    def recall(self, empty: Array, cells: Array) -> None:
        """Take some cells of the empty board from an earlier match, as if they had been seen."""
        np.copyto(self._empty, empty, where=cells)
        self._seen[cells], self.version = 1, self.version + 1

    def evened(self, look: Array) -> Array:
        """A look against the surface's usual one in the same frame, so that exposure and tint drop out."""
        change = look.reshape(3, -1).take(self._probes, axis=1) - self._empty.reshape(3, -1).take(self._probes, axis=1)
        return look - np.sort(change)[:, len(self._probes) // 2, None, None]

    def compare(self, evened: Array, earlier: Array, part: tuple[slice, slice] = np.s_[:, :]) -> Array:
        """The motion net's outputs for some rows and columns of an evened look, given another from a moment before."""
        return answers(*(each[:, *part] for each in (evened, earlier, self._table)))

    def learn(self, evened: Array, bare: Array) -> None:
        """Take in the `bare` cells of a frame at rest. The others follow the light round them."""
        seen, lit = self.seen, bare & self._surface
        self._empty += _spread(evened - self._empty, lit & seen, LIGHT_MM) * ~bare
        self._empty += (evened - self._empty) * np.where(seen, np.float32(MEMORY), np.float32(1)) * bare
        self._seen[bare], self.version = 1, self.version + 1
        if not (seen := self.seen).all():
            np.copyto(self._empty, _spread(self._empty, seen, FILL_MM), where=~seen)
        self._empty -= np.median(self._empty.reshape(3, -1)[:, self._probes], axis=1)[:, None, None]

    def surroundings_changed(self, evened: Array) -> float:
        """The share of what lies round the board that no longer looks as it did."""
        around = self._surroundings & self.seen
        changed = np.abs(evened - self._empty).sum(axis=0) > OTHER_LOOK
        return float(changed[around].sum() / max(around.sum(), 1))


def _spread(look: Array, known: Array, over_mm: float) -> Array:
    """The mean of the known cells near each cell; zero where none is near."""
    size = (round(over_mm / CELL_MM / COARSE) | 1,) * 2
    weights, *sums = (
        cv2.blur(cv2.resize(each, None, fx=1 / COARSE, fy=1 / COARSE, interpolation=cv2.INTER_AREA), size)
        for each in (known.astype(np.float32), *(look * known))
    )
    return np.array([cv2.resize(each / (weights + 0.01), known.shape[::-1]) for each in sums])
