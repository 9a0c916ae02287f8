"""Draws a shot's paths, and once it has stopped, the discs' values and what the ruling takes off or puts back."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from calibration.arrays import Array
from calibration.camera import Camera
from flickref.exports.overlay import fonts
from flickref.exports.yuv import Canvas, Form, Layer
from referee.model.board import Game, Point
from referee.model.match import JudgedShot, MarkKind
from referee.model.observed import Calibrated

WHITE, BLACK, RED, AMBER = (255, 255, 255), (0, 0, 0), (60, 60, 235), (92, 211, 255)  # BGR
_TURNS = np.linspace(0, 2 * np.pi, 32)
_RING = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])


def draw_tracks(canvas: Canvas, shot: JudgedShot, calibrated: Calibrated, t: float) -> None:
    pen, board = _Pen(canvas, calibrated), calibrated.board
    for path in shot.observed.paths if shot.observed else ():
        pen.line([(x, y) for when, x, y in path.points if when <= t], AMBER)
    if t < shot.rest_t:
        return
    for disc in shot.discs if board.game is Game.CROKINOLE else ():
        pen.ring(disc.at_mm, board.disc_radius_mm, WHITE, f"{disc.points}?" if disc.close else str(disc.points))
    for mark in shot.marks:
        pen.ring(mark.at_mm, mark.radius_mm, RED, "X" if mark.kind is MarkKind.TAKE_OFF else "")


class _Pen:
    """Draws at the height of the discs' tops, with a dark edge that shows on any wood."""

    def __init__(self, canvas: Canvas, calibrated: Calibrated) -> None:
        self._canvas, self._height_mm = canvas, calibrated.board.disc_height_mm
        self._camera = Camera.from_numbers(calibrated.camera)
        self._scale = canvas.fitted_px[0] / self._camera.size_px[0]
        self._width_px = 1 + max(1, round(min(canvas.form.size_px) / 500))

    def line(self, points_mm: Array | list[Point], colour: tuple[int, int, int]) -> None:
        if len(points_mm) > 1:
            points_px = self._to_px(points_mm)
            self._canvas.polyline(points_px, BLACK, self._width_px + 1)
            self._canvas.polyline(points_px, colour, self._width_px)

    def ring(self, at_mm: Point, radius_mm: float, colour: tuple[int, int, int], words: str) -> None:
        self.line(_RING * (radius_mm + 2) + at_mm, colour)
        if words:
            canvas = self._canvas
            size_px = round(self._scale * 1.1 * radius_mm / self._camera.mm_per_px(at_mm)[0])
            label = _label(words, min(max(size_px, 9), 200), canvas.form)
            label.paint(canvas, *(self._to_px(at_mm) + 1 - np.divide(label.size_px, 2)))

    def _to_px(self, at_mm: ArrayLike) -> Array:
        return self._camera.to_px(at_mm, self._height_mm) * self._scale + self._canvas.corner_px


@lru_cache(maxsize=64)
def _label(words: str, size_px: int, form: Form) -> Layer:
    image = Image.new("RGBA", (round(fonts.width_px(words, size_px)) + 4, size_px + 4))
    draw = ImageDraw.Draw(image)
    for x, y in ((-1, -1), (1, -1), (-1, 1), (1, 1)):
        fonts.write(draw, 2 + x, image.height / 2 + y, words, size_px, "black")
    fonts.write(draw, 2, image.height / 2, words, size_px, "white")
    return Layer(image, form)
