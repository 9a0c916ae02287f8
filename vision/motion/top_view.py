"""The cheap look that is taken at a moving frame: a coarse view from above, in which light only adds."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from calibration.fit import Fit
from calibration.straighten import Straightener
from vision.frame import Frame

CELL_MM = 4.0  # a disc is eight cells across: enough to follow it, and cheap
REACH_MM = 416.0  # from the centre: takes in crokinole's ditch and carrom's frame, and is a whole number of 16 cells
BLACK_LEVEL = 24.0  # added before the logarithm, which would otherwise blow up the noise of dark pixels
HUE_WEIGHT = 1.5  # more would let in the noise that compression adds to strong colours

# A look holds the logarithm of the luma, and the two chromas over the luma. A shadow changes only the first.
_LEVELS = np.arange(256, dtype=np.float32)
_LOG, _PER_LUMA = np.log(_LEVELS + BLACK_LEVEL), HUE_WEIGHT / (_LEVELS + BLACK_LEVEL)


def to_look(picture: Array) -> Array:
    """An 8-bit BGR picture as a look: (3, rows, columns)."""
    luma, *chromas = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb))
    per_luma = cv2.LUT(luma, _PER_LUMA)
    look = np.empty((3, *luma.shape), np.float32)
    cv2.LUT(luma, _LOG, look[0])
    for chroma, layer in zip(chromas, look[1:], strict=True):
        np.subtract(chroma, 128, out=layer, dtype=np.float32)
        layer *= per_luma
    return look


def to_bgr(look: Array) -> Array:
    """One cell of a look, as an 8-bit colour again."""
    lifted = np.exp(look[0])
    ycc = np.clip([lifted - BLACK_LEVEL, *(128 + look[1:] * lifted / HUE_WEIGHT)], 0, 255)
    return cv2.cvtColor(np.rint([[ycc]]).astype(np.uint8), cv2.COLOR_YCrCb2BGR)[0, 0]


@dataclass(frozen=True)
class Rectifier:
    """Takes looks through one calibration. Looks through different ones of the same board line up."""

    fit: Fit
    grid: Straightener

    @classmethod
    def of(cls, fit: Fit) -> "Rectifier":
        # At half its height a disc's outline, side wall included, is centred on the place where it stands.
        return cls(fit, Straightener(fit.camera, REACH_MM, CELL_MM, fit.board.disc_height_mm / 2))

    def look(self, frame: Frame) -> Array:
        return to_look(frame.straightened(self.grid))

    def cells(self, points_mm: ArrayLike) -> Array:
        """The flat index of the cell under each point."""
        side = self.grid.cells
        cells = np.minimum(np.maximum(np.divide(points_mm, CELL_MM) + side / 2, 0), side - 1).astype(int)
        return cells[..., 1] * side + cells[..., 0]

    def sample(self, mask: Array, points_mm: ArrayLike) -> Array:
        """The cells of a mask on this grid that lie under some points."""
        return mask.take(self.cells(points_mm))

    def footprints(self, points_mm: ArrayLike, margin_mm: float) -> Array:
        """A mask of the cells that discs at these places hide, with a margin round each."""
        board, mask = self.fit.board, np.zeros(self.grid.in_picture.shape, np.uint8)
        width = round(2 * (board.disc_radius_mm + margin_mm) / CELL_MM)
        for point in np.reshape(points_mm, (-1, 2)):
            wall = self.fit.camera.lean(point) * board.disc_height_mm / 2
            foot, top = np.rint(self.grid.to_cells([point - wall, point + wall])).astype(int).tolist()
            cv2.line(mask, foot, top, (1,), width)
        return mask.view(bool)
