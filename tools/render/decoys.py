"""Things that are no pieces and can pass for them: painted spots, rosettes, stickers, glints and small objects."""

import cv2
import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from referee.model.board import CarromBoard
from tools.render.canvas import Canvas, ramp
from tools.render.ink import Ink, arc
from tools.render.materials import Bgr, any_colour, any_paint, bgr, black, near, noise, pick, red, white
from tools.render.scene import Scene

SEATS = (1, 1j, -1, -1j)
DIAGONAL = complex(np.exp(1j * np.pi / 4))


def print_decoys(ink: Ink, scene: Scene, rng: Generator) -> None:
    """Round designs of about a piece's size. Most are repeated before every seat, as makers print them."""
    board, lines = scene.board, scene.body.lines
    palette = [lines, red(rng), any_paint(rng), any_colour(rng)]
    places_mm = [rng.uniform(120, 300) * pick(rng, 1, DIAGONAL)]
    if isinstance(board, CarromBoard):
        base_mm, end_mm = sum(board.base_lines_mm) / 2, board.base_half_length_mm - 16
        corner_mm, pocket_mm = (base_mm + end_mm) / 2**0.5, abs(complex(*board.pockets_mm[0]))
        places_mm += [corner_mm * DIAGONAL] * 2 + [base_mm, (pocket_mm - rng.uniform(45, 110)) * DIAGONAL]
        if rng.random() < 0.35:
            _rosette(ink, board.outer_circle_radius_mm, palette, scene.body.surface.bgr, rng)
        if rng.random() < 0.25:  # other base circles, and a centre spot to match
            ends_mm = [complex(base_mm, end) * seat for end in (end_mm, -end_mm) for seat in SEATS]
            _spots(ink, ends_mm + [0j] * (rng.random() < 0.6), rng.uniform(11, 17), palette, rng)
    for _ in range(pick(rng, 0, 1, 2, weights=(4, 3, 1) if isinstance(board, CarromBoard) else (8, 1, 0))):
        at_mm = pick(rng, *places_mm)
        _spots(ink, [at_mm * seat for seat in SEATS], rng.uniform(6, 18), palette, rng)
    for _ in range(pick(rng, 0, 0, 0, 1, 2)):  # a maker's seal
        at_mm, radius_mm = complex(*rng.uniform(-330, 330, 2)), rng.uniform(10, 32)
        ink.fill(arc(at_mm, radius_mm), any_colour(rng), pick(rng, 0, rng.uniform(0.2, 1)))
        ink.line(arc(at_mm, radius_mm), pick(rng, *palette), rng.uniform(0.8, 2.5))
        ink.text(pick(rng, "No1", "AB", "TM", "20", "S"), at_mm, pick(rng, *SEATS), radius_mm * 0.7, lines, 2)


def _spots(ink: Ink, places_mm: list[complex], radius_mm: float, palette: list[Bgr], rng: Generator) -> None:
    shares = [1, *np.sort(rng.uniform(0.2, 0.9, pick(rng, 0, 0, 1, 2)))[::-1]]
    colours, outlined = [pick(rng, *palette, weights=(3, 3, 1, 1)) for _ in shares], rng.random() < 0.5
    for at_mm in places_mm:
        for share, colour in zip(shares, colours, strict=True):
            ink.fill(arc(at_mm, radius_mm * share), colour)
        if outlined:
            ink.line(arc(at_mm, radius_mm + 2), palette[0], 1)


def _rosette(ink: Ink, radius_mm: float, palette: list[Bgr], surface: Bgr, rng: Generator) -> None:
    """A centre design of circles, apart or overlapping, on a bare or a painted ground."""
    ink.fill(arc(0, radius_mm * 0.9), pick(rng, *palette), pick(rng, 0, 0, rng.uniform(0.5, 1)))
    for _ in range(rng.integers(1, 4)):
        count, far_mm, size_mm = pick(rng, 4, 6, 6, 8, 8, 12), radius_mm * rng.uniform(0.35, 0.8), rng.uniform(7, 24)
        centres_mm = far_mm * np.exp(2j * np.pi * (np.arange(count) + pick(rng, 0, 0.5)) / count)
        fills = [pick(rng, *palette, near(rng, surface, 0.08), weights=(1, 1, 1, 1, 4)) for _ in range(2)]
        alpha, width_mm = pick(rng, 0, 1, 1), rng.uniform(0.6, 2)
        for index, centre_mm in enumerate(centres_mm):
            ink.fill(arc(centre_mm, size_mm), fills[index % 2], alpha)
        for centre_mm in centres_mm:
            ink.line(arc(centre_mm, size_mm), palette[0], width_mm)
    _spots(ink, [0j], rng.uniform(11, 19), [palette[0], palette[1], palette[1], palette[2]], rng)


def draw_decoys(canvas: Canvas, rng: Generator, edge_mm: float) -> None:
    """Glints of lamps, wipes of powder, and small objects. They go under or between the pieces."""
    for _ in range(pick(rng, 0, 1, 3, weights=(10, 3, 1))):
        _draw_glow(canvas, rng, rng.uniform(8, 30), grain=0.05)
    for _ in range(pick(rng, 0, 1, 4, weights=(10, 3, 1))):
        _draw_glow(canvas, rng, rng.uniform(20, 110), grain=rng.uniform(0.2, 0.8))
    for _ in range(pick(rng, 0, 0, 0, 1, 3)):
        at_edge = complex(edge_mm - rng.uniform(0, 25), rng.uniform(-edge_mm, edge_mm)) * pick(rng, *SEATS)
        _draw_object(canvas, rng, pick(rng, at_edge, complex(*rng.uniform(-edge_mm, edge_mm, 2))))


def _draw_glow(canvas: Canvas, rng: Generator, radius_mm: float, grain: float) -> None:
    at_mm = complex(*rng.uniform(-340, 340, 2))
    if part := canvas.around([at_mm], 0.0, 1.5 * radius_mm):
        away = (part.ground_mm - at_mm) * complex(np.exp(1j * rng.uniform(0, 7))) / radius_mm
        far = np.hypot(away.real, away.imag * pick(rng, 1, rng.uniform(1, 3)))
        streaks = 1 + grain * noise(rng, far.shape, pick(rng, 4, 10, 30), pick(rng, 4, 10, 30))
        alpha = ramp(1 - far, rng.uniform(0.4, 1)) * streaks * rng.uniform(0.3, 1) * (part.heights_mm == 0)
        part.paint(np.clip(alpha, 0, 1).astype(np.float32), np.full_like(part.picture, rng.integers(225, 256)))


def _draw_object(canvas: Canvas, rng: Generator, at_mm: complex) -> None:
    """A clip, a die, a scrap of tape or a crumb, perhaps on a cable. It is never round, and hides no piece."""
    corners = pick(rng, 3, 4, 4, 5)
    outline: Array = np.exp(2j * np.pi * np.arange(corners) / corners) * rng.uniform(0.7, 1.2, corners)
    outline = (outline.real + 1j * outline.imag * rng.uniform(0.4, 1)) * rng.uniform(8, 26) * np.exp(7j * rng.random())
    cable = at_mm + np.cumsum(14 * np.exp(1j * (rng.uniform(0, 7) + np.cumsum(rng.normal(0, 0.3, 12)))))
    colour, height_mm = pick(rng, black, white, any_colour)(rng), pick(rng, 0, rng.uniform(2, 18))
    top, foot = (canvas.to_px(at_mm + outline, level).astype(np.int32) for level in (height_mm, 0))
    layer = canvas.picture.copy()
    if rng.random() < 0.3:
        cv2.polylines(layer, [canvas.to_px(cable).astype(np.int32)], False, colour, pick(rng, 1, 2, 3), cv2.LINE_AA)
    cv2.fillPoly(layer, [cv2.convexHull(np.concatenate([top, foot]))], bgr(np.multiply(colour, 0.6)), cv2.LINE_AA)
    cv2.fillPoly(layer, [top], colour, cv2.LINE_AA)
    cv2.copyTo(layer, (canvas.heights_mm == 0).view(np.uint8), canvas.picture)
