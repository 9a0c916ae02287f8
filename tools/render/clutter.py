"""Things left on the board, and a broadcaster's captions."""

import cv2
import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from tools.render.canvas import Canvas, shaded
from tools.render.ink import arc
from tools.render.materials import Bgr, Pattern, any_colour, bgr, black, noise, pick, random_material, white
from tools.render.prints import random_words


def draw_clutter(canvas: Canvas, rng: Generator) -> None:
    """A box, a sheet of paper, a phone, a pen or a cup."""
    corners = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j])
    box, pen = (
        corners.real * rng.uniform(30, 90) + 1j * corners.imag * rng.uniform(*wide) for wide in ((22, 60), (3, 7))
    )
    outline, height = pick(rng, (box, rng.uniform(0, 30)), (pen, 8), (arc(0, rng.uniform(45, 62)), rng.uniform(5, 70)))
    centre, turn = complex(*rng.uniform(-340, 340, 2)), np.exp(1j * rng.uniform(0, 7))
    part = canvas.around([centre] * 2, [0, height], np.abs(outline).max())
    if part is None:
        return
    top, foot = (part.to_px(centre + outline * turn, level).astype(np.int32) for level in (height, 0))
    colour = pick(rng, white, black, any_colour)(rng)
    side = cv2.convexHull(np.concatenate([top, foot]))
    face = np.zeros_like(part.cover)
    cv2.fillPoly(part.picture, [side], bgr(np.multiply(colour, 0.6)), cv2.LINE_AA)
    cv2.fillPoly(face, [top], (255,), cv2.LINE_AA)
    layer = random_material(rng, colour, pick(rng, Pattern.MOTTLE, Pattern.CLOTH), 0.25).colours(part.ground_mm)
    _scribble(layer, rng, any_colour(rng), pick(rng, 0, 6, 14), 1.1)
    part.paint(face * np.float32(1 / 255), layer)
    cv2.fillPoly(part.cover, [side], (255,))


def draw_vessel(canvas: Canvas, rng: Generator) -> None:
    """A bottle of powder, or a tub for the discs: a stack of bands, under a cap that may be as wide as a disc."""
    centre, radius = complex(*rng.uniform(-330, 330, 2)), pick(rng, *rng.uniform(13, 25, 2), rng.uniform(25, 55))
    tops_mm = np.sort(rng.uniform(0.2, 1, rng.integers(2, 5)))
    tops_mm *= rng.uniform(45, 150 if radius < 25 else 90) / tops_mm[-1]
    part = canvas.around([centre] * 2, [0, tops_mm[-1]], radius)
    if part is None:
        return
    layer, mask, colour = part.picture.copy(), np.zeros_like(part.cover), any_colour(rng)
    for foot_mm, top_mm in zip([0, *tops_mm], tops_mm, strict=False):
        colour = pick(rng, colour, any_colour(rng), any_colour(rng))
        rim = arc(centre, radius * pick(rng, 1, 1, rng.uniform(0.6, 1)))
        top, foot = (part.to_px(rim, level).astype(np.int32) for level in (top_mm, foot_mm))
        side = cv2.convexHull(np.concatenate([top, foot]))
        cv2.fillPoly(layer, [side], bgr(np.multiply(colour, rng.uniform(0.55, 0.9))), cv2.LINE_AA)
        _scribble(layer, rng, any_colour(rng), pick(rng, 0, 3), 0.5)
        cv2.fillPoly(layer, [top], colour, cv2.LINE_AA)
        cv2.fillPoly(mask, [side], (255,), cv2.LINE_AA)
    part.paint(mask * np.float32(pick(rng, 1, 1, rng.uniform(0.5, 0.9)) / 255), layer)
    part.cover[:] |= mask


def draw_body(canvas: Canvas, rng: Generator) -> None:
    """A head, a knee, a shoulder or a lampshade over the board's edge. Its cloth may have spots of a piece's size."""
    turn = np.exp(1j * rng.uniform(0, 7))
    outline = arc(0, 1) * (1 + 0.12 * np.sin(np.angle(arc(0, 1)) * rng.integers(2, 5) + rng.uniform(0, 7)))
    size_px = rng.uniform(50, 150) / canvas.camera.mm_per_px((0, 0))[0]
    outline = (outline.real + 1j * outline.imag * rng.uniform(0.6, 1.6)) * size_px
    outline_px = canvas.to_px(rng.uniform(360, 520) * turn) + np.column_stack([outline.real, outline.imag])
    part = canvas.part(outline_px)
    if part is None:
        return
    cloth = random_material(rng, pick(rng, any_colour, black)(rng), pick(rng, Pattern.MOTTLE, Pattern.CLOTH), 0.5)
    layer, spot, mask = cloth.colours(part.ground_mm), any_colour(rng), np.zeros_like(part.cover)
    for x, y in (rng.random((pick(rng, 0, 0, 3, 25), 2)) * layer.shape[1::-1]).astype(int).tolist():
        cv2.circle(layer, (x, y), int(size_px * rng.uniform(0.04, 0.2)), spot, -1, cv2.LINE_AA)
    cv2.fillPoly(mask, [(outline_px - part.origin_px).astype(np.int32)], (255,), cv2.LINE_AA)
    part.paint(mask * np.float32(1 / 255), shaded(layer, np.exp(0.25 * noise(rng, mask.shape, 5, 8))))
    part.cover[:] |= mask


def draw_powder(canvas: Canvas, rng: Generator, at: complex, radius_mm: float, depth: float = 0.5) -> None:
    """A round, grainy patch that thins toward its edge."""
    if part := canvas.around([at], 0.0, radius_mm):
        grains = rng.random(part.ground_mm.shape, np.float32)
        cover = np.clip(1 - np.abs(part.ground_mm - at) / radius_mm, 0, depth) * (part.heights_mm == 0)
        part.paint((cover * (0.5 + grains)).astype(np.float32), np.full_like(part.picture, 240))


def draw_caption(canvas: Canvas, rng: Generator) -> None:
    """A see-through band across the picture, or a solid score box."""
    width, height = canvas.camera.size_px
    solid = rng.random() < 0.4
    corner = np.array([rng.uniform(0, 0.7) * width * solid, rng.uniform(0.6, 0.85) * height])
    size = np.array([width * (rng.uniform(0.2, 0.4) if solid else 1), height * rng.uniform(0.1, 0.2)])
    if part := canvas.part(np.array([corner, corner + size])):
        alpha = 1 if solid else rng.uniform(0.35, 0.7)
        layer = np.full_like(part.picture, np.array(pick(rng, black, black, any_colour)(rng), np.uint8))
        layer = cv2.addWeighted(layer, alpha, part.picture, 1 - alpha, 0)
        _scribble(layer, rng, white(rng), 7, 1.7)
        part.picture[:] = layer
        part.cover[:] |= np.uint8(255 * solid)


def _scribble(layer: Array, rng: Generator, colour: Bgr, count: int, largest: float) -> None:
    for x, y in (rng.random((count, 2)) * layer.shape[1::-1]).astype(int).tolist():
        words, scale = pick(rng, "20", "0", "oooo", "O C Go", random_words(rng)), rng.uniform(0.3, largest)
        cv2.putText(layer, words, (x, y), cv2.FONT_HERSHEY_SIMPLEX, scale, colour, pick(rng, 1, 2), cv2.LINE_AA)
