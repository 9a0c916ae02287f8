"""Draws an empty board on its table, and the light that falls on it."""

import cv2
import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from calibration.camera import Camera
from referee.model.board import CrokinoleBoard
from tools.render.canvas import Canvas, inside, ramp, shaded
from tools.render.materials import Pattern, near, noise, pale_wood, pick, random_material
from tools.render.prints import print_board
from tools.render.scene import Outline, Scene

BASE_MM = 14.0  # the board's thickness under the ditch
FIELD_SHRINK = 4  # light varies slowly, so it is worked out on fewer pixels


def draw_board(scene: Scene, camera: Camera) -> Canvas:
    """Everything but the pegs."""
    rng, canvas, board = np.random.default_rng(scene.seed), Canvas.blank(camera), scene.board
    opening = _draw_rail(canvas, scene, rng)
    surface = print_board(scene, rng).print_on(
        scene.body.surface.colours(canvas.ground_mm), canvas, scene.body.wear, rng
    )
    if isinstance(board, CrokinoleBoard):
        _draw_platter(canvas, scene, opening, surface, rng)
        holes = [(0j, board.hole_radius_mm)]
    else:
        beyond_mm = _reach(canvas.ground_mm, Outline.SQUARE) - board.edge_mm
        canvas.paint(opening * inside(beyond_mm), shaded(surface, _hollow_light(canvas, scene, 0, beyond_mm)), 0)
        holes = [(complex(*pocket), board.pocket_radius_mm) for pocket in board.pockets_mm]
        if scene.body.corner_pockets:
            holes = [(centre / abs(centre.real) * board.edge_mm, 2.3 * radius) for centre, radius in holes]
    wall = pick(rng, near(rng, scene.body.surface.bgr, 0.2), scene.body.hole.bgr, pale_wood(rng))
    for centre, radius in holes:
        if part := canvas.around([centre], 0, radius + 3):
            _draw_hole(part, scene, centre, radius, np.array(wall), rng)
    _light(canvas, scene, rng)
    return canvas


def _reach(points_mm: Array, outline: Outline) -> Array:
    """The size of the outline that passes through each point."""
    if outline is Outline.ROUND:
        return np.abs(points_mm)
    x, y = np.abs(points_mm.real), np.abs(points_mm.imag)
    return np.maximum(x, y) if outline is Outline.SQUARE else np.maximum(np.maximum(x, y), (x + y) * 0.5**0.5)


def _wall_heights(above: Array, below: Array, top_mm: float, bottom_mm: float) -> Array:
    """Where rays cross a wall, from their signed distances to it at its top and its bottom."""
    return top_mm + (bottom_mm - top_mm) * np.abs(above) / (np.abs(above) + np.abs(below) + 1e-6)


def _draw_rail(canvas: Canvas, scene: Scene, rng: Generator) -> Array:
    """Draw the table, and the rail with its walls. Gives how much of each pixel looks in over the rail."""
    body = scene.body
    top_mm, floor_mm, table_mm = body.rail_height_mm, -body.ditch_depth_mm, -body.ditch_depth_mm - BASE_MM
    on_top, on_table = canvas.at(top_mm), canvas.at(table_mm)
    outer_mm = body.rail_mm + body.rail_width_mm
    above, below = _reach(on_top, body.outline) - outer_mm, _reach(on_table, body.outline) - outer_mm
    canvas.picture[:] = shaded(body.table.colours(on_table), 0.6 + 0.4 * ramp(below - 10, 50))
    canvas.heights_mm[:] = table_mm
    rail = body.rail.colours(on_top)
    wall = cv2.convertScaleAbs(rail, alpha=rng.uniform(0.55, 0.9))
    canvas.paint(inside(np.minimum(above, below)), wall, _wall_heights(above, below, top_mm, table_mm))
    within = above + body.rail_width_mm
    sheen = np.clip(1 - np.abs(within - 3) / 3, 0, 1) * rng.uniform(0, 0.8)  # of the rounded inner edge
    canvas.paint(inside(above), shaded(rail, 1 + sheen), top_mm)
    opening, foot = inside(within), _reach(canvas.at(floor_mm), body.outline) - body.rail_mm
    canvas.paint(opening, wall, _wall_heights(within, foot, top_mm, floor_mm))
    if body.ditch_depth_mm:
        ditch = shaded(body.ditch.colours(on_table), _hollow_light(canvas, scene, floor_mm, foot))
        canvas.paint(opening * inside(foot), ditch, floor_mm)
    return opening


def _hollow_light(canvas: Canvas, scene: Scene, floor_mm: float, beyond_mm: Array) -> Array:
    """The light on a floor that the rail shades."""
    body, lamp = scene.body, scene.lamps[0]
    rise_mm = body.rail_height_mm - floor_mm
    blocked = _reach(canvas.at(floor_mm) + lamp.toward * rise_mm, body.outline) - body.rail_mm
    return (1 - lamp.share * ramp(blocked, 1 + rise_mm * lamp.softness)) * (1 - 0.4 * ramp(beyond_mm, 2 * rise_mm) ** 2)


def _draw_platter(canvas: Canvas, scene: Scene, opening: Array, surface: Array, rng: Generator) -> None:
    depth_mm, edge_mm = scene.body.ditch_depth_mm, scene.board.edge_mm
    above, below = np.abs(canvas.ground_mm) - edge_mm, np.abs(canvas.at(-depth_mm)) - edge_mm
    canvas.darken(1 - rng.uniform(0.1, 0.5) * np.clip(1 - below / depth_mm, 0, 1) * opening)
    side = cv2.convertScaleAbs(surface, alpha=rng.uniform(0.4, 0.85))
    canvas.paint(opening * inside(below), side, _wall_heights(above, below, 0, -depth_mm))
    canvas.paint(opening * inside(above), surface, 0)


def _draw_hole(part: Canvas, scene: Scene, centre: complex, radius_mm: float, wall: Array, rng: Generator) -> None:
    depth_mm, mouth, floor = scene.body.hole_depth_mm, part.ground_mm - centre, part.at(-scene.body.hole_depth_mm)
    above, below = np.abs(mouth) - radius_mm, np.abs(floor - centre) - radius_mm
    in_view = part.heights_mm < 0.5
    lip = pick(rng, 0, rng.uniform(-0.7, 0), rng.uniform(0, 0.5)) * (
        1 + noise(rng, above.shape, 12) * rng.random()
    )  # worn or chipped
    width_mm, bare = rng.uniform(0.8, 2.2), np.full_like(part.picture, np.array(pale_wood(rng), np.uint8))
    band = np.clip(1 - np.abs(above) / width_mm, 0, 1)
    part.darken(1 + np.minimum(lip, 0) * band)
    part.paint(np.clip(2 * lip, 0, 1) * band, bare)
    wall_light, floor_light = (
        np.full_like(above, rng.uniform(0.25, 0.85)),
        1 - rng.uniform(0, 1.6) * ramp(below, 2 * depth_mm) ** 2,
    )
    floor_light -= pick(rng, 0, 0, rng.uniform(0.3, 0.8)) * ramp(
        below + rng.uniform(0.3, 2.5), 1.5
    )  # grime, or a gap round felt
    floor_light += pick(rng, 0, 0, 0.2) * noise(rng, above.shape, 5)  # the sheen of a painted floor
    for lamp in scene.lamps:
        wall_light -= lamp.share * (mouth * lamp.toward.conjugate()).real / radius_mm / abs(lamp.toward + 1e-3) * 0.7
        blocked = np.abs(floor - centre + lamp.toward * depth_mm) - radius_mm
        floor_light -= lamp.share * ramp(blocked, 0.7 + depth_mm * lamp.softness) * 0.85
    opening = inside(above) * in_view
    walls = np.clip(wall * wall_light[..., None], 0, 255).astype(np.uint8)
    part.paint(opening, walls, _wall_heights(above, below, 0, -depth_mm))
    part.paint(
        opening * inside(below), shaded(scene.body.hole.colours(floor), np.maximum(floor_light, 0.15)), -depth_mm
    )


def _light(canvas: Canvas, scene: Scene, rng: Generator) -> None:
    """Uneven light, the shadows of things out of view, glare and powder."""
    ground, size = canvas.ground_mm[::FIELD_SHRINK, ::FIELD_SHRINK], canvas.camera.size_px
    light = np.exp(noise(rng, ground.shape, 3) * rng.uniform(0, 0.06 if scene.plain else 0.2))
    glare = np.zeros_like(light)
    if not scene.plain:
        for _ in range(pick(rng, 0, 0, 1, 2)):
            shapes = noise(rng, ground.shape, pick(rng, 3, 4, 6), pick(rng, 3, 4, 6, 20)) - rng.uniform(0, 0.9)
            light *= 1 - rng.uniform(0.1, 0.45) * ramp(shapes, rng.uniform(0.08, 1))
        for _ in range(pick(rng, 0, 0, 1, 2)):
            away = (ground - complex(*rng.uniform(-330, 330, 2))) * complex(np.exp(1j * rng.uniform(0, 7)))
            spread = (away.real / rng.uniform(15, 200)) ** 2 + (away.imag / rng.uniform(30, 260)) ** 2
            glare += rng.uniform(20, 150) * np.exp(-(np.minimum(spread, 9) ** rng.uniform(0.8, 2.5)))
        glare += pick(rng, 0, 0, rng.uniform(5, 30)) * np.maximum(noise(rng, ground.shape, 30) - 0.3, 0)
    if scene.varied and rng.random() < 0.25:  # a lamp or a window, mirrored in the polish
        far = np.abs(ground - complex(*rng.uniform(-250, 250, 2))) / rng.uniform(80, 300)
        glare += rng.uniform(40, 170) * np.exp(-(np.minimum(far, 4) ** 2))
    if scene.varied and rng.random() < 0.2:  # drifts of powder or wax
        drifts = noise(rng, ground.shape, 6) + noise(rng, ground.shape, pick(rng, 15, 40, 80)) * 0.7
        glare += rng.uniform(10, 45) * np.clip(drifts, 0, 2)
    canvas.light[:], canvas.glare[:] = cv2.resize(light, size), cv2.resize(glare, size)
    canvas.darken(canvas.light)
    if glare.any():
        speckle = random_material(rng, (1, 1, 1), Pattern.MOTTLE, 1)
        mirrored = canvas.glare * (
            1 + (speckle.figure(canvas.ground_mm * 2) - np.float32(128)) * speckle.contrast / 150
        )
        mirrored *= np.where(canvas.heights_mm == 0, np.float32(1), np.float32(0.4))
        canvas.picture[:] = cv2.add(canvas.picture, cv2.merge([cv2.convertScaleAbs(mirrored)] * 3))
