"""Where the parts of a fitted board are in the picture."""

import numpy as np

from calibration.arrays import Array
from calibration.fit import Fit
from calibration.plane import across, directions
from calibration.trace import DIAGONALS, SIDES, Curve
from referee.model.board import Board, CarromBoard, CrokinoleBoard


def centre_px(fit: Fit) -> Array:
    return fit.camera.to_px((0, 0))


def pegs_px(fit: Fit) -> Array:
    """The feet of the pegs; none in carrom."""
    return fit.camera.to_px(fit.board.pegs_mm) if isinstance(fit.board, CrokinoleBoard) else np.empty((0, 2))


def pockets_px(fit: Fit) -> Array:
    """The middles of the pockets; none in crokinole."""
    return fit.camera.to_px(fit.board.pockets_mm) if isinstance(fit.board, CarromBoard) else np.empty((0, 2))


def outlines_px(fit: Fit) -> list[Array]:
    """The board's lines, edge and holes, as open polylines to draw over the picture."""
    board = fit.board
    outlines = _crokinole_outlines(board) if isinstance(board, CrokinoleBoard) else _carrom_outlines(board)
    return [fit.camera.to_px(outline) for outline in outlines]


def curves(board: Board) -> list[Curve]:
    """The long lines and edges by which a measured board can be recognised. Those on the diagonals come last."""
    if isinstance(board, CrokinoleBoard):
        rings = [Curve.ring(radius_mm, 16 + int(radius_mm / 10)) for radius_mm in (*board.rings_mm, board.edge_mm)]
        return [*rings, Curve.diagonals(board.rings_mm[1] + 15, board.rings_mm[2] - 15, 6)]
    squares = [Curve.square(far_mm, 0.75 * far_mm, 10) for far_mm in (*board.base_lines_mm, board.edge_mm)]
    return [*squares, Curve.diagonals(0.5 * board.edge_mm, board.edge_mm, 6)]


def _crokinole_outlines(board: CrokinoleBoard) -> list[Array]:
    circles = [_circle(radius_mm) for radius_mm in (board.hole_radius_mm, *board.rings_mm, board.edge_mm)]
    return circles + [np.outer(board.rings_mm[1:], diagonal) for diagonal in DIAGONALS]


def _carrom_outlines(board: CarromBoard) -> list[Array]:
    lines = [(board.edge_mm, board.edge_mm)]
    outlines = [_circle(board.pocket_radius_mm) + pocket for pocket in board.pockets_mm]
    if board.base_seen:
        lines += [(distance_mm, board.base_half_length_mm) for distance_mm in board.base_lines_mm]
        outlines.append(_circle(board.outer_circle_radius_mm))
    along = np.linspace(-1, 1, 9)[:, None]  # a lens bends straight lines
    return outlines + [far * side + half * along * across(side) for far, half in lines for side in SIDES]


def _circle(radius_mm: float) -> Array:
    return radius_mm * directions(np.linspace(0, 2 * np.pi, 16 + int(radius_mm / 4)))
