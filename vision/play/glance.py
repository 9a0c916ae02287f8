"""The cheap look that is taken at a moving frame: a coarse view from above, in which light only adds."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.camera import Array
from calibration.fit import Fit
from calibration.straighten import Straightener
from vision.frame import Frame

CELL_MM = 4.0  # a disc is eight cells across: enough to follow it, and cheap
MARGIN_MM = 60.0  # seen beyond the surface, to tell an arm that reaches in from a disc at the edge
BLACK_LEVEL = 24.0  # added before the logarithm, which would otherwise blow up the noise of dark pixels

_LOG = np.log(np.arange(256, dtype=np.float32) + BLACK_LEVEL)
# From logarithms of blue, green and red to brightness and two hues. A shadow changes only the first.
_OPPONENT = np.array([(1 / 3, 1 / 3, 1 / 3), (0, -1, 1), (-1, 0.5, 0.5)], np.float32)


def to_bgr(looks: Array) -> Array:
    """Brightness and hues, as 8-bit colours again."""
    return np.exp(looks @ np.linalg.inv(_OPPONENT).T) - BLACK_LEVEL


@dataclass(frozen=True)
class Glancer:
    """Takes looks through one calibration. Looks through different ones of the same board line up."""

    fit: Fit
    grid: Straightener

    @classmethod
    def of(cls, fit: Fit) -> "Glancer":
        # At half its height a disc's outline, side wall included, is centred on the place where it stands.
        return cls(fit, Straightener(fit.camera, fit.board.edge_mm + MARGIN_MM, CELL_MM, fit.board.disc_height_mm / 2))

    def look(self, frame: Frame) -> Array:
        view = self.grid.view_of_part(frame.colour(self.grid.box, self.grid.shrink), self.grid.box)
        return cv2.transform(cv2.LUT(view, _LOG), _OPPONENT)

    def sample(self, picture: Array, points_mm: ArrayLike) -> Array:
        """The cells of a picture on this grid that lie under some points."""
        cells = np.rint(self.grid.to_cells(points_mm)).astype(int).clip(0, self.grid.cells - 1)
        return picture[cells[..., 1], cells[..., 0]]

    def footprints(self, points_mm: ArrayLike, margin_mm: float) -> Array:
        """A mask of the cells that discs at these places hide, with a margin round each."""
        board, mask = self.fit.board, np.zeros(self.grid.in_picture.shape, np.uint8)
        width = round(2 * (board.disc_radius_mm + margin_mm) / CELL_MM)
        for point in np.reshape(points_mm, (-1, 2)):
            wall = self.fit.camera.lean(point) * board.disc_height_mm / 2
            foot, top = np.rint(self.grid.to_cells([point - wall, point + wall])).astype(int).tolist()
            cv2.line(mask, foot, top, (1,), width)
        return mask.view(bool)
