"""Proposes discs wherever the colour changes all the way round a circle of a disc's size."""

import cv2
import numpy as np

from calibration.camera import Array
from calibration.straighten import Straightener
from referee.board import Board, CarromBoard
from vision.discs.found import Candidate, Place, Proposal

CELL_MM = 2.0
REACH_MM = 384.0  # takes in a disc in the ditch, or one against carrom's frame
SIZES = (0.88, 1.0, 1.14, 1.32)  # radii tried, against the board's disc
FAINT_EDGE = 20.0  # a gradient that counts half
ROUND_ENOUGH = 0.48  # the mean agreement of the edges with a circle that scores 0.5
LEAST_SCORE = 0.42
UNLIKE_SURFACE = 28.0  # in 8-bit Lab
COVER_WIDTH_MM = 44.0  # wider than any disc


class Proposer:
    def __init__(self, board: Board, straightener: Straightener) -> None:
        self._board, self._straightener = board, straightener
        order = np.inf if isinstance(board, CarromBoard) else 2
        self.surface = np.linalg.norm(straightener.grid_mm, order, axis=-1) < board.edge_mm

    def level(self, view: Array) -> float:
        return float(np.median(view[self.surface]))

    def propose(self, view: Array, thorough: bool) -> Proposal:
        lab = cv2.cvtColor(view, cv2.COLOR_BGR2Lab).astype(np.float32)
        dx, dy = cv2.Sobel(lab, -1, 1, 0), cv2.Sobel(lab, -1, 0, 1)
        energy = (dx * dx + dy * dy).sum(axis=-1) + FAINT_EDGE**2
        twice = (dx * dx - dy * dy).sum(axis=-1) / energy, (2 * dx * dy).sum(axis=-1) / energy
        radii_mm = [size * self._board.disc_radius_mm for size in SIZES]
        votes = np.stack([_votes(twice, radius / CELL_MM) for radius in radii_mm])
        scores = votes.max(axis=0) * 0.5 / ROUND_ENOUGH * self.surface
        peaks = (scores == cv2.dilate(scores, np.ones((17, 17)))) & (scores > LEAST_SCORE)
        candidates = []
        for row, column in np.argwhere(peaks):
            x, y = self._straightener.to_mm((column, row)).tolist()
            if np.hypot(x, y) > 6:  # the hole and the centre spot look just like discs
                radius, score = radii_mm[votes[:, row, column].argmax()], min(1.0, float(scores[row, column]))
                candidates.append(Candidate((x, y), radius, self._board.disc_height_mm, 1.5, score, Place.SURFACE))
        unlike = np.linalg.norm((lab - np.median(lab[self.surface][::16], axis=0)) * (0.4, 1, 1), axis=-1)
        wide = np.ones((int(COVER_WIDTH_MM / CELL_MM),) * 2)
        cover = cv2.morphologyEx(((unlike > UNLIKE_SURFACE) & self.surface).astype(np.uint8), cv2.MORPH_OPEN, wide)
        return Proposal(tuple(sorted(candidates, key=lambda each: -each.score)), cover > 0)


def _votes(twice: tuple[Array, Array], radius: float) -> Array:
    """How well the edges, given as doubled angles, follow a circle round each cell."""
    steps = np.arange(-int(radius) - 2, int(radius) + 3)
    offsets = steps + 1j * steps[:, None]
    ring = np.maximum(1 - np.abs(np.abs(offsets) - radius), 0)
    kernel = ring / ring.sum() * np.exp(2j * np.angle(offsets))
    return cv2.filter2D(twice[0], -1, kernel.real) + cv2.filter2D(twice[1], -1, kernel.imag)
