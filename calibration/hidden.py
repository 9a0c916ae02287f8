"""What a camera can't see of a board, by projecting what stands on it. Points are arrays whose last axis is (x, y)."""

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from calibration.camera import Camera
from referee.model.board import Board, CarromBoard

# One camera can't measure these, so they are those of a usual board. Heights are above the surface.
FRAME_HEIGHT_MM = 19.0
RAIL_HEIGHT_MM, DITCH_WIDTH_MM = 18.0, 50.0
PEG_HEIGHT_MM, PEG_RADIUS_MM = 20.0, 5.0


def outside_picture(camera: Camera, points_mm: ArrayLike, height_mm: ArrayLike = 0.0) -> Array:
    points_px = camera.to_px(points_mm, height_mm)
    return np.asarray(((points_px < 0) | (points_px > camera.size_px)).any(axis=-1))


def behind_rail(board: Board, camera: Camera, points_mm: ArrayLike, height_mm: float = 0.0) -> Array:
    """Whether crokinole's rail or carrom's frame is in the way."""
    if isinstance(board, CarromBoard):
        return np.abs(_toward_lens(camera, points_mm, height_mm, FRAME_HEIGHT_MM)).max(axis=-1) > board.edge_mm
    crossing_mm = _toward_lens(camera, points_mm, height_mm, RAIL_HEIGHT_MM)
    return np.linalg.norm(crossing_mm, axis=-1) > board.edge_mm + DITCH_WIDTH_MM


def behind_pegs(board: Board, camera: Camera, points_mm: ArrayLike, height_mm: ArrayLike = 0.0) -> Array:
    pegs_mm = () if isinstance(board, CarromBoard) else board.pegs_mm
    return behind(camera, pegs_mm, PEG_RADIUS_MM, PEG_HEIGHT_MM, points_mm, height_mm)


def behind(
    camera: Camera, feet_mm: ArrayLike, radius_mm: float, top_mm: float, points_mm: ArrayLike, height_mm: ArrayLike
) -> Array:
    """Whether any of these upright cylinders, such as pegs or discs, is in the way."""
    starts = np.asarray(points_mm, float)
    ways = (_toward_lens(camera, starts, height_mm, top_mm) - starts)[..., None, :]
    to_feet = np.reshape(feet_mm, (-1, 2)) - starts[..., None, :]
    shares = np.clip((to_feet * ways).sum(axis=-1) / ((ways**2).sum(axis=-1) + 1e-9), 0, 1)
    return (np.linalg.norm(to_feet - shares[..., None] * ways, axis=-1) < radius_mm).any(axis=-1)


def _toward_lens(camera: Camera, points_mm: ArrayLike, height_mm: ArrayLike, top_mm: float) -> Array:
    """Where the ray from each point to the lens has risen to `top_mm`."""
    rise_mm = np.maximum(top_mm - np.asarray(height_mm, float), 0)
    return np.asarray(points_mm, float) - camera.lean(points_mm) * rise_mm[..., None]
