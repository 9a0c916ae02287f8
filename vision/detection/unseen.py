"""Where a photo can't show a piece, and how likely it is that one lies there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from calibration.hidden import behind_rail
from referee.model.board import Board, CarromBoard, Colour, CrokinoleBoard, Game
from vision.detection.finder import DiscFinder
from vision.detection.inputs import CELL_MM, beyond_edge_mm
from vision.detection.pieces import Piece

HIDING_MM = 18.0  # a patch that a circle this wide fits into hides so much of a disc that it may be missed
GLARE_MM = 40.0  # likewise for glare, through which a dark disc still shows
BURNT_OUT = 250  # a grey level at which the camera has lost all detail
GLARE_GAIN = 1.2  # against the rest of the surface; a board that is white all over is not glare
SMALLEST_PART = 0.2  # of the largest part's area: smaller ones are not worth a ring
ALL_COINS, ALL_DISCS = 19, 24
PRIOR_IN_PLAY, PRIOR_OUT = 3.0, 3.0  # pieces added to the counts, so that a bare board is not taken to hide none
# Play gathers the pieces: this far from the centre they are half as dense.
CROWDING_MM = {Game.CROKINOLE: 120.0, Game.CARROM: 250.0}


class Cause(Enum):
    COVER = auto()
    GLARE = auto()
    PICTURE_EDGE = auto()
    RAIL = auto()


@dataclass(frozen=True)
class Unseen:
    cause: Cause
    chance: float  # that it hides at least one piece
    patches_mm: list[Array]  # the outline of each part, the largest first


def unseen_parts(finder: DiscFinder, view: Array, cover: Array, pieces: Sequence[Piece]) -> Iterator[Unseen]:
    """Each piece that was not seen is either out of play or hidden. So a whole set in view leaves nothing to hide."""
    board, grid = finder.fit.board, finder.straightener
    in_play = would_count(board, grid.grid_mm)
    density = in_play / (1 + (grid.grid_mm**2).sum(axis=-1) / CROWDING_MM[board.game] ** 2)
    burnt = (view.min(axis=-1) >= BURNT_OUT) & (finder.surface_level * GLARE_GAIN < BURNT_OUT)
    masks = {
        Cause.COVER: _deep_in(cover, HIDING_MM),
        Cause.GLARE: _deep_in(burnt, GLARE_MM),
        Cause.PICTURE_EDGE: ~grid.in_picture,
        Cause.RAIL: behind_rail(board, finder.fit.camera, grid.grid_mm, board.disc_height_mm) & grid.in_picture,
    }
    whole_set = ALL_COINS if isinstance(board, CarromBoard) else ALL_DISCS
    seen = min(sum(each.colour is not Colour.STRIKER for each in pieces), whole_set)
    odds_in_play = (seen + PRIOR_IN_PLAY) / (whole_set - seen + PRIOR_OUT)
    for cause, mask in masks.items():
        share = density[mask].sum() / density.sum()
        if share:
            odds_hidden = odds_in_play * share / (1.001 - share)
            yield Unseen(cause, float(1 - (1 + odds_hidden) ** (seen - whole_set)), _patches(finder, mask & in_play))


def would_count(board: Board, at_mm: ArrayLike) -> Array:
    """Whether a disc that stood here would be in play."""
    if isinstance(board, CrokinoleBoard):
        return np.linalg.norm(np.asarray(at_mm), axis=-1) < board.rings_mm[2] - board.disc_radius_mm
    return beyond_edge_mm(board, at_mm) < -board.disc_radius_mm


def _circle(width_mm: float) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(width_mm / CELL_MM),) * 2)


def _deep_in(mask: Array, width_mm: float) -> Array:
    """The middles of the circles of this width that fit into the mask."""
    return cv2.erode(mask.astype(np.uint8), _circle(width_mm)) > 0


def _patches(finder: DiscFinder, middles: Array) -> list[Array]:
    reached = cv2.dilate(middles.astype(np.uint8), _circle(HIDING_MM))
    outlines, _ = cv2.findContours(reached, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    outlines = sorted(outlines, key=cv2.contourArea, reverse=True)
    least = SMALLEST_PART * cv2.contourArea(outlines[0])
    return [finder.straightener.to_mm(each[:, 0]) for each in outlines if cv2.contourArea(each) >= least]
