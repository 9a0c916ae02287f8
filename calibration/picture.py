"""A picture that can be sampled anywhere, at any scale."""

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.board_map import VIEW_PX, view_of
from calibration.plane import Plane, View, px_per_mm

LONGEST_STEP_PX = 1.6  # samples that are further apart than this skip over thin lines
BRIGHT_LEVEL = 220  # a dim picture is brightened to this, so that one set of thresholds serves
MOST_GAIN = 6.0  # beyond it there is only noise to brighten
MIDDLE_OF_VIEW = np.array([[1, 0, VIEW_PX / 2], [0, 1, VIEW_PX / 2], [0, 0, 1]])


class Picture:
    """Holds a picture, BGR or grey, and its halvings. Every place is in the pixels of the whole picture."""

    def __init__(self, bgr: Array) -> None:
        self.size_px = (bgr.shape[1], bgr.shape[0])
        self._halvings = [bgr]
        stride = max(1, max(self.size_px) // 64)
        self.gain = float(np.clip(BRIGHT_LEVEL / (np.percentile(bgr[::stride, ::stride], 98) + 1), 1, MOST_GAIN))

    def holds(self, points_px: Array) -> Array:
        x, y = points_px[..., 0], points_px[..., 1]
        return (x >= 0) & (y >= 0) & (x <= self.size_px[0] - 1) & (y <= self.size_px[1] - 1)

    def shrink_for(self, step_px: float) -> int:
        """How far to shrink the picture, for samples that are `step_px` apart."""
        return 2 ** int(np.clip(np.ceil(np.log2(max(step_px, 1) / LONGEST_STEP_PX)), 0, np.log2(min(self.size_px)) - 2))

    def sample(self, grid_px: Array, shrink: int) -> Array:
        """The brightened colours at a grid of places, in the picture shrunk by a power of two."""
        places = np.clip((grid_px.astype(np.float32) + 0.5) / shrink - 0.5, -1, 30_000)
        source = self._halved(shrink.bit_length() - 1)
        colours = cv2.remap(source, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return colours.astype(np.float32) * self.gain

    def on_board(self, view: View, grid_mm: Array, step_mm: float) -> tuple[Array, Array]:
        """The colours at a grid of places on the board, and which of those are in the picture."""
        grid_px = view.to_px(grid_mm)
        return self.sample(grid_px, self.shrink_for(step_mm * px_per_mm(view)[0])), self.holds(grid_px)

    def view(self, view_to_px: Array) -> Array:
        """What the board net is shown, made from the smallest halving that is fine enough."""
        shrink = self.shrink_for(px_per_mm(Plane(view_to_px @ MIDDLE_OF_VIEW))[1] / LONGEST_STEP_PX)
        return view_of(self._halved(shrink.bit_length() - 1), Plane(view_to_px).zoomed(1 / shrink).matrix)

    def _halved(self, times: int) -> Array:
        while len(self._halvings) <= times:
            self._halvings.append(cv2.resize(self._halvings[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return self._halvings[times]
