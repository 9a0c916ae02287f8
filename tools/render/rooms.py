"""Stand-ins for the room round a board: heaps of shapes of every size, with things that a board could be taken for."""

import cv2
import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from tools.render.materials import (
    Bgr,
    Material,
    Pattern,
    any_colour,
    black,
    near,
    noise,
    pale_wood,
    pick,
    random_material,
    white,
)

SIDE_PX = 320
SQUARE = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j])
CIRCLE = np.exp(2j * np.pi * np.arange(48) / 48)
_GRID = 2.5 * (np.arange(SIDE_PX) + 1j * np.arange(SIDE_PX)[:, None]).astype(np.complex64)


def random_room(rng: Generator) -> Array:
    palette = [pick(rng, any_colour, any_colour, black, white)(rng) for _ in range(rng.integers(3, 12))]
    room = _cloth(rng, palette[0]).colours(_GRID)
    for size_px in sorted(130 * rng.random(pick(rng, 5, 25, 60, 150)) ** 3 + 3, reverse=True):
        colour, kind = near(rng, pick(rng, *palette), 0.2), pick(rng, "box", "blob", "leg", "slats")
        outline = {"blob": CIRCLE * (1 + 0.15 * np.convolve(rng.normal(0, 0.4, 54), np.ones(7), "valid"))}.get(
            kind, SQUARE
        )
        breadth = rng.uniform(0.02, 0.12) if kind in ("leg", "slats") else rng.uniform(0.25, 1)
        turn = np.exp(1j * pick(rng, rng.normal(np.pi / 2, 0.1), rng.normal(0, 0.1), rng.uniform(0, 7)))
        at_px = complex(*rng.uniform(0, SIDE_PX, 2))
        for step in range(rng.integers(3, 9) if kind == "slats" else 1):
            points = at_px + (outline.real + 1j * breadth * (outline.imag + 4 * step)) * size_px * turn
            _fill(room, points, _cloth(rng, colour) if size_px > 40 and kind != "slats" else colour)
    for _ in range(pick(rng, 0, 1, 1, 2)):
        draw_lookalike(room, rng, complex(*rng.uniform(40, SIDE_PX - 40, 2)), rng.uniform(20, 120), rng.uniform(0.2, 1))
    light = np.exp(noise(rng, room.shape[:2], 5) * 0.25 + noise(rng, room.shape[:2], 24) * rng.uniform(0, 0.15))
    return cv2.GaussianBlur(cv2.multiply(room, cv2.merge([light] * 3), dtype=cv2.CV_8U), (0, 0), rng.uniform(0.4, 1.3))


def draw_lookalike(room: Array, rng: Generator, at_px: complex, size_px: float, squash: float) -> None:
    """A table, a plate, a framed picture, a target, a clock or a chessboard."""
    outline = pick(rng, CIRCLE, SQUARE * 0.9)
    turn = np.exp(1j * pick(rng, rng.normal(0, 0.05), rng.normal(0, 0.05), rng.uniform(0, 7)))

    def placed(points: Array) -> Array:
        points = points * turn
        return at_px + size_px * (points.real + 1j * squash * points.imag) / (1 - 0.25 * (1 - squash) * points.imag)

    colours = [any_colour(rng), pick(rng, pale_wood, white, any_colour)(rng)]
    kind = pick(rng, "plain", "framed", "target", "spokes", "checks", "picture")
    shares = {"plain": [1.0], "target": list(np.linspace(1, 0.1, rng.integers(5, 11)))}.get(
        kind, [1, rng.uniform(0.7, 0.95)]
    )
    for index, share in enumerate(shares):
        _fill(room, placed(outline * share), _cloth(rng, colours[(index + (kind == "plain")) % 2]))
    if kind == "spokes":
        count, inner = pick(rng, 12, 20), pick(rng, 0, 0.55)
        for way in np.exp(2j * np.pi * np.arange(count) / count):
            _fill(room, placed(way * np.array([inner, 0.7 + 0.03j, 0.7 - 0.03j])), colours[0])
    for cell in range(64 * (kind == "checks")):
        if sum(divmod(cell, 8)) % 2:
            _fill(room, placed((complex(*divmod(cell, 8)) - 3.5 - 3.5j + SQUARE / 2) * 0.17), colours[0])
    for _ in range(pick(rng, 0, 3, 12) if kind in ("picture", "plain", "framed") else 0):
        thing = pick(rng, CIRCLE, SQUARE) * rng.uniform(0.03, 0.25) + complex(*rng.uniform(-0.5, 0.5, 2))
        _fill(room, placed(thing), any_colour(rng))


def _cloth(rng: Generator, colour: Bgr) -> Material:
    pattern = pick(rng, Pattern.GRAIN, Pattern.MOTTLE, Pattern.CLOTH, weights=(2, 3, 1))
    return random_material(rng, colour, pattern, pick(rng, 0.05, 0.15, 0.4))


def _fill(room: Array, points_px: Array, paint: Material | Bgr) -> None:
    corners = [np.column_stack([points_px.real, points_px.imag]).astype(np.int32)]
    if isinstance(paint, tuple):
        cv2.fillPoly(room, corners, paint, cv2.LINE_AA)
        return
    mask = cv2.fillPoly(np.zeros(room.shape[:2], np.uint8), corners, (255,))
    left, top, width, height = cv2.boundingRect(mask)
    if width:
        box = np.s_[top : top + height, left : left + width]
        cv2.copyTo(paint.colours(_GRID[box]), mask[box], room[box])
