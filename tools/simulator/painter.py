"""Draws the pieces of a film, frame after frame, at a small cost for each frame.

Resting pieces are drawn exactly, and again only where one has come or gone. A moving piece is a stamp, drawn once for
each part of the board, and swept along the way that it goes while the shutter is open.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from referee.analysis.physics.vectors import point
from tools.render.canvas import Canvas
from tools.render.clutter import draw_powder
from tools.render.discs import FACE_GLARE, Piece, draw_piece, draw_shadow
from tools.render.looks import DiscLook
from tools.render.scene import Scene
from tools.render.stage import Stage
from tools.simulator.track import Pose

GAMMA = 2.2
TO_LIGHT = (np.arange(256, dtype=np.float32) / 255) ** GAMMA  # from a grey level to linear light, 0 to 1
CELL_MM, SLOPE_STEP = 140.0, 0.4  # one stamp serves for places and leans within these
SWEEP_STEP_PX = 1.5
SHARP_STEPS = 6  # a shorter streak is resampled with care, so that a creeping disc is as sharp as a resting one
SHADOW_MM = 10.0  # past a piece's rim, apart from what its height adds
LEAST_BACKDROP = 100  # a stamp is measured against a grey at least this light

Powder = tuple[tuple[complex, float], ...]  # each patch's place and radius, in mm


@dataclass(frozen=True)
class Streak:
    """A moving piece, with its poses at even times while the shutter is open."""

    look: DiscLook
    poses: tuple[Pose, ...]


@dataclass(frozen=True)
class _Stamp:
    layers: Array  # (rows, columns, 4): the linear light that the piece adds in BGR, and the share that it stops
    top_px: Array  # the middle of its face, within the layers
    px_per_mm: Array  # (2, 2), where it was drawn


class Painter:
    def __init__(self, scene: Scene, camera: Camera, spoil: Callable[[Canvas], None] | None = None) -> None:
        """`spoil` draws on the empty board."""
        self.scene, self.camera = scene, camera
        self._bare = Stage(scene, camera).canvas(())
        if spoil:
            spoil(self._bare)
        self._empty, self._still = self._bare, self._bare.copy()
        self._resting: set[Piece] = set()
        self._powder: Powder = ()
        self._stamp = cache(self._draw_stamp)
        self._outline_px = cache(self._find_outline)

    def picture(self, resting: Sequence[Piece], streaks: Sequence[Streak], powder: Powder = ()) -> Array:
        """A new clean picture of the board and its pieces."""
        if powder != self._powder:
            self._sprinkle(powder)
        if (now := set(resting)) != self._resting:
            for piece in sorted(now ^ self._resting, key=lambda each: each.at_mm):
                self._redraw(piece, resting)
            self._resting = now
        picture = self._still.picture.copy()
        for streak in streaks:
            self._sweep(picture, streak)
        return picture

    def _sprinkle(self, powder: Powder) -> None:
        self._empty = self._bare.copy()
        for at, radius_mm in powder:
            draw_powder(self._empty, np.random.default_rng(int(radius_mm * 1000)), at, radius_mm)
        self._powder, self._still, self._resting = powder, self._empty.copy(), set()

    def _find_outline(self, piece: Piece) -> Array:
        """The top left and bottom right pixels of all that a piece changes, with its shadows and its reflection."""
        look, lean = piece.look, complex(*self.camera.lean(piece.at_mm))
        ways = np.array([0, lean, *(lamp.toward for lamp in self.scene.lamps)])
        ring = np.exp(1j * np.pi / 4 * np.arange(8))[:, None] * (look.radius_mm + SHADOW_MM) * 1.09
        points = (complex(*piece.at_mm) - ways * look.height_mm + ring).ravel()
        tip_mm = abs(complex(*piece.slope)) * look.radius_mm
        heights = np.array([[piece.lift_mm - tip_mm], [piece.top_mm + tip_mm]])
        pixels = self._bare.to_px(points, heights).reshape(-1, 2)
        return np.array([pixels.min(axis=0) - 2, pixels.max(axis=0) + 2])

    def _redraw(self, changed: Piece, resting: Sequence[Piece]) -> None:
        """Draw again the part of the still picture where a piece has come or gone."""
        box = self._outline_px(changed)
        part, empty = self._still.part(box, 0), self._empty.part(box, 0)
        if part is None or empty is None:
            return
        part.picture[:], part.heights_mm[:] = empty.picture, empty.heights_mm
        near = [
            p for p in resting if (self._outline_px(p)[0] < box[1]).all() and (self._outline_px(p)[1] > box[0]).all()
        ]
        self._draw(part, near)

    def _draw(self, canvas: Canvas, pieces: list[Piece]) -> None:
        lens = complex(*self.camera.position_mm[:2])
        for piece in pieces:
            draw_shadow(canvas, self.scene, piece)
        for piece in sorted(pieces, key=lambda each: (each.lift_mm, -abs(complex(*each.at_mm) - lens))):
            draw_piece(canvas, self.scene, piece)

    def _draw_stamp(self, look: DiscLook, at: complex, slope: complex) -> _Stamp:
        """Draw a piece in even light, on black and on grey. The difference shows how much light it stops."""
        piece = Piece(look, point(at), abs(slope) * look.radius_mm, slope=point(slope))
        corner, far = self._outline_px(piece).astype(int)
        width, height = (far - corner).tolist()
        pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))) + corner
        ground = self.camera.to_mm(pixels).astype(np.float32).view(np.complex64)[..., 0]
        level, grey = np.zeros(ground.shape, np.float32), max(int(np.mean(self.scene.body.surface.bgr)), LEAST_BACKDROP)
        lights = []
        for backdrop in (0, grey):
            picture = np.full((height, width, 3), backdrop, np.uint8)
            self._draw(
                Canvas(self.camera, picture, level.copy(), level, ground, level + 1, level, tuple(corner)), [piece]
            )
            lights.append(TO_LIGHT[picture])
        stopped = 1 - (lights[1] - lights[0]).mean(axis=2) / TO_LIGHT[grey]
        top_px = self.camera.to_px(piece.at_mm, piece.top_mm) - corner
        return _Stamp(np.dstack([lights[0], stopped]), top_px, self._px_per_mm(at, piece.top_mm))

    def _px_per_mm(self, at: complex, height_mm: float) -> Array:
        here, along_x, along_y = self.camera.to_px([point(at), point(at + 1), point(at + 1j)], height_mm)
        return np.column_stack([along_x - here, along_y - here])

    def _sweep(self, picture: Array, streak: Streak) -> None:
        """Mix a moving piece into the picture as linear light, as a sensor does."""
        look, middle = streak.look, streak.poses[len(streak.poses) // 2]
        tops_mm = np.array([pose.height_mm + look.height_mm for pose in streak.poses])
        way_px = self.camera.to_px([point(pose.at) for pose in streak.poses], tops_mm)
        if (way_px.max(axis=0) < 0).any() or (way_px.min(axis=0) > self.camera.size_px).any():
            return
        stamp = self._stamp(look, _rounded(middle.at, CELL_MM), _rounded(middle.slope, SLOPE_STEP))
        warp = self._px_per_mm(middle.at, float(tops_mm.mean())) @ np.linalg.inv(stamp.px_per_mm)
        layers, corner = _swept(stamp, warp, way_px)
        left, top = np.maximum(corner, 0).tolist()
        right, bottom = np.minimum(corner + layers.shape[1::-1], self.camera.size_px).tolist()
        if left >= right or top >= bottom:
            return
        box = np.s_[top:bottom, left:right]
        layers = layers[top - corner[1] : bottom - corner[1], left - corner[0] : right - corner[0]]
        layers[self._still.heights_mm[box] > tops_mm.max() - 1] = 0  # pegs, rails and other discs' faces are in front
        *added, stopped = cv2.split(layers)
        lit = cv2.pow(self._still.light[box], GAMMA)
        light = cv2.LUT(picture[box], TO_LIGHT) * cv2.merge([1 - stopped] * 3) + cv2.merge(
            [each * lit for each in added]
        )
        glare = self._still.glare[box] * stopped**2 * (look.gloss * FACE_GLARE / 255)  # squared, to spare its shadow
        levels = cv2.pow(np.maximum(light, 1e-7), 1 / GAMMA) + cv2.merge([glare] * 3)
        picture[box] = cv2.convertScaleAbs(levels, alpha=255)


def _rounded(value: complex, step: float) -> complex:
    return complex(round(value.real / step), round(value.imag / step)) * step


def _swept(stamp: _Stamp, warp: Array, way_px: Array) -> tuple[Array, Array]:
    """The mean of a stamp, warped by a (2, 2) matrix, along a way; and the pixel of that mean's top left corner."""
    count = 1 + int(np.abs(np.diff(way_px, axis=0)).max() * (len(way_px) - 1) / SWEEP_STEP_PX)
    moments = (np.arange(count) + 0.5) / count * (len(way_px) - 1)
    places = np.column_stack([np.interp(moments, np.arange(len(way_px)), axis) for axis in way_px.T])
    rows, columns = stamp.layers.shape[:2]
    corners = (np.array([(0, 0), (columns, 0), (0, rows), (columns, rows)]) - stamp.top_px) @ warp.T
    size = np.ceil(np.ptp(corners, axis=0)).astype(int) + 1
    origins = np.floor(places + corners.min(axis=0)).astype(int)
    corner = origins.min(axis=0)
    total = np.zeros((*(origins.max(axis=0) - corner + size)[::-1], 4), np.float32)
    (width, height), matrix = size.tolist(), np.column_stack([warp, (0, 0)])
    flags = cv2.INTER_CUBIC if count < SHARP_STEPS else cv2.INTER_LINEAR
    for (x, y), shift in zip((origins - corner).tolist(), places - origins - warp @ stamp.top_px, strict=True):
        matrix[:, 2] = shift
        total[y : y + height, x : x + width] += cv2.warpAffine(stamp.layers, matrix, (width, height), flags=flags)
    return total / count, corner
