"""Points in millimetres: their distances, and the places on a board where shots start and discs leave."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from referee.model.board import Board, CarromBoard
from vision.detection.circle import unit_circle


def lengths(vectors: ArrayLike) -> Array:
    """Along the last axis. This is several times as fast as NumPy's norm."""
    squares = np.square(vectors)
    return np.sqrt(squares @ _ones(squares.shape[-1], squares.dtype))


@cache
def _ones(count: int, dtype: np.dtype) -> Array:
    return np.ones(count, dtype)


def distances(these: ArrayLike, those: ArrayLike) -> Array:
    """From each of these points (rows) to each of those (columns)."""
    return np.abs(_as_complex(these) - _as_complex(those).T)


def _as_complex(points: ArrayLike) -> Array:
    """A column of them. NumPy is slow along an axis of two."""
    return np.ascontiguousarray(points, float).reshape(-1, 2).view(complex)


def as_points(points: ArrayLike) -> Array:
    """An array of shape (n, 2), even of none."""
    return np.reshape(np.asarray(points, float), (-1, 2))


def from_segments_mm(points_mm: Array, starts_mm: Array, ends_mm: Array) -> tuple[Array, Array]:
    """How far points are from straight segments, and how far along each they come nearest, from 0 to 1."""
    runs_mm, offsets_mm = ends_mm - starts_mm, points_mm - starts_mm
    shares = ((offsets_mm * runs_mm).sum(axis=-1) / ((runs_mm**2).sum(axis=-1) + 1e-9)).clip(0, 1)
    return lengths(offsets_mm - shares[..., None] * runs_mm), shares


def starting_line_mm(board: Board) -> Array:
    """Points along crokinole's shooting line, or along carrom's four bases."""
    if not isinstance(board, CarromBoard):
        return board.rings_mm[2] * unit_circle(240)
    base = np.linspace(-1, 1, 56) * (board.base_half_length_mm - board.striker_radius_mm) * 1j + np.mean(
        board.base_lines_mm
    )
    return np.outer(base, 1j ** np.arange(4)).reshape(-1, 1).view(float)


def from_starting_line_mm(board: Board, points_mm: ArrayLike) -> Array:
    """From crokinole's shooting line, or from the middle of the nearest of carrom's bases."""
    if not isinstance(board, CarromBoard):
        return np.abs(lengths(points_mm) - board.rings_mm[2])
    sizes_mm = np.abs(points_mm)
    along, across = (each(sizes_mm[..., 0], sizes_mm[..., 1]) for each in (np.minimum, np.maximum))
    beyond_end_mm = np.maximum(along - board.base_half_length_mm + board.striker_radius_mm, 0)
    return np.hypot(across - sum(board.base_lines_mm) / 2, beyond_end_mm)


def off_cushions(board: Board, points_mm: Array) -> Array:
    """Where the points of a straight path are, once it has rebounded from carrom's frame."""
    if not isinstance(board, CarromBoard):
        return points_mm
    cushion_mm = board.edge_mm - board.disc_radius_mm
    return 2 * points_mm.clip(-cushion_mm, cushion_mm) - points_mm
