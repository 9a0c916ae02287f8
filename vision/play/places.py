"""Where on a board shots start, and where discs leave it."""

import numpy as np
from numpy.typing import ArrayLike

from calibration.camera import Array
from referee.board import Board, CarromBoard, CrokinoleBoard
from referee.observed import Way
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import distances, lengths

BASE_MARGIN_MM = 35.0  # a striker this far off the base lines was still meant to be on them
UNSEEN_S = 0.09  # how far a disc's last speed is carried on beyond its last sighting
NEAR_MM = 26.0  # from a hole's or a pocket's rim, or from the edge: a disc fades from view this early
JUMP_MM_S = 1000.0  # a slower piece can't clear the frame


def on_base(board: CarromBoard, points_mm: ArrayLike, margin_mm: float = BASE_MARGIN_MM) -> Array:
    sizes_mm = np.abs(points_mm)
    along, across = (each(sizes_mm[..., 0], sizes_mm[..., 1]) for each in (np.minimum, np.maximum))
    inner, outer = board.base_lines_mm
    return (across > inner - margin_mm) & (across < outer + margin_mm) & (along < board.base_half_length_mm + margin_mm)


def on_starting_line(board: Board, points_mm: Array) -> Array:
    if isinstance(board, CarromBoard):
        return on_base(board, points_mm, 0)
    return np.abs(lengths(points_mm) - board.rings_mm[2]) < board.disc_radius_mm


def near_shooting_line(board: CrokinoleBoard, points_mm: ArrayLike) -> Array:
    return np.abs(lengths(points_mm) - board.rings_mm[2]) < 2 * board.disc_radius_mm


def is_setting_up(board: Board, path_mm: Array) -> bool:
    """Whether a path only brings the striker to a base, or slides a disc along the shooting line."""
    if isinstance(board, CarromBoard):
        return bool(on_base(board, path_mm[-1]) and not on_base(board, path_mm[0]))
    return bool(near_shooting_line(board, path_mm).all())


def way_out(board: Board, at_mm: Array, velocity: Array) -> Way | None:
    """The exit, if any, for which a disc was heading when it was last seen."""
    onward = at_mm + np.linspace(0, UNSEEN_S, 12)[:, None] * velocity
    if isinstance(board, CarromBoard):
        cushion_mm = board.edge_mm - board.disc_radius_mm
        rebounding = 2 * onward.clip(-cushion_mm, cushion_mm) - onward
        if distances(rebounding, board.pockets_mm).min() < board.pocket_radius_mm + NEAR_MM:
            return Way.POCKET
        flying = lengths(velocity) > JUMP_MM_S and beyond_edge_mm(board, onward).max() > -NEAR_MM
        return Way.JUMPED if flying else None
    if beyond_edge_mm(board, onward[-1]) > -NEAR_MM:
        return Way.DITCH
    return Way.HOLE if lengths(onward).min() < board.hole_radius_mm + NEAR_MM else None
