"""The test that spares idle frames: has anything moved over the surface?"""

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.fit import Fit
from calibration.straighten import Straightener
from vision.detection.inputs import beyond_edge_mm
from vision.frame import Frame
from vision.motion.registration import RegisteredFrame

CELL_MM = 7.0
BLOCK_CELLS = 2  # averaged to quieten the noise; a disc still covers several blocks
LEAST_CHANGE = 7.0  # grey levels: above a webcam's noise once averaged, below natural wood on wood


class MotionGate:
    def __init__(self, fit: Fit) -> None:
        self._grid = Straightener(fit.camera, fit.board.edge_mm, CELL_MM, fit.board.disc_height_mm)
        watched = (beyond_edge_mm(fit.board, self._grid.grid_mm) < 0) & self._grid.in_picture
        self._watched = (self._blocks(watched.astype(np.uint8) * 255) == 255).astype(np.uint8)
        self._last: Array = np.zeros(self._watched.shape, np.float32)

    def has_changed(self, frame: Frame) -> bool:
        """Whether the frame differs from the last one that did, by more than a change of exposure."""
        grid = self._grid
        if isinstance(frame, RegisteredFrame):
            grid, frame = grid.warped(frame.homography), frame.frame
        blocks = self._blocks(grid.view_of_part(frame.grey(), (0, 0, *frame.size_px))).astype(np.float32)
        blocks *= 128 / max(cv2.mean(blocks, self._watched)[0], 1)
        changed = cv2.norm(blocks, self._last, cv2.NORM_INF, self._watched) > LEAST_CHANGE
        if changed:
            self._last = blocks
        return changed

    @staticmethod
    def _blocks(view: Array) -> Array:
        return cv2.resize(view, None, fx=1 / BLOCK_CELLS, fy=1 / BLOCK_CELLS, interpolation=cv2.INTER_AREA)
