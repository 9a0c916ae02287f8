"""Draws discs and pegs: upright cylinders with rounded rims, and their shadows."""

from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Array
from referee.model.board import Point
from tools.render.canvas import Canvas, inside, ramp
from tools.render.looks import DiscLook
from tools.render.materials import Pattern
from tools.render.scene import Scene

SMEAR_STEP_MM = 3.0
MOST_SMEAR_STEPS = 9
FACE_GLARE = 0.7  # the share of the surface's glare that the glossiest face has
HALFWAY = 1 - 0.5**0.5  # how far in and down the middle of a rounded rim lies, in radii of the rounding


@dataclass(frozen=True)
class Piece:
    look: DiscLook
    at_mm: Point
    lift_mm: float = 0.0  # negative in the hole, the ditch or a pocket
    smear_mm: Point = (0.0, 0.0)  # how far it travels while the shutter is open
    slope: Point = (0.0, 0.0)  # how much it rises for each millimetre along x and y, when it leans

    @property
    def top_mm(self) -> float:
        return self.lift_mm + self.look.height_mm


def draw_shadow(canvas: Canvas, scene: Scene, piece: Piece) -> None:
    """Darken what lies round a piece, and mirror the piece in a polished surface."""
    look, centre = piece.look, complex(*piece.at_mm)
    lean = complex(*canvas.camera.lean(piece.at_mm))
    tips = [centre - way * look.height_mm for way in (0, lean, *(lamp.toward for lamp in scene.lamps))]
    part = canvas.around(tips, piece.lift_mm, look.radius_mm + 9)
    if part is None:
        return
    points = part.at(part.heights_mm) - centre
    under = np.maximum(piece.lift_mm + look.rounding_mm / 2 - part.heights_mm, 0)
    over = np.maximum(piece.top_mm - look.rounding_mm / 2 - part.heights_mm, 0)
    gap_mm = np.abs(points) - look.radius_mm
    skylight = 1 - sum(lamp.share for lamp in scene.lamps)
    nook_mm = min(look.height_mm, look.radius_mm) * 0.8
    dark = skylight * (0.15 + 0.15 * (scene.seed % 3)) * np.clip(1 - gap_mm / nook_mm, 0, 1.3) ** 3
    for lamp in scene.lamps:
        rise, distance = _nearest(points, lamp.toward, under, over)
        dark += lamp.share * ramp(look.radius_mm - distance, 0.8 + (rise + 2) * lamp.softness * 1.3)
    stillness = look.radius_mm / (look.radius_mm + abs(complex(*piece.smear_mm)))
    part.darken(1 - np.minimum(dark, 0.85) * (over > 0) * stillness * (1 - look.glow))
    if scene.body.polish and piece.lift_mm == 0:
        _, distance = _nearest(points, lean, 0, look.height_mm)
        strength = scene.body.polish * min(abs(lean) / 2, 1) * stillness
        image = np.full_like(part.picture, np.multiply(look.bgr, 0.6).astype(np.uint8))
        part.paint(strength * ramp(look.radius_mm - distance, 4) * (part.heights_mm == 0), image)


def draw_piece(canvas: Canvas, scene: Scene, piece: Piece) -> None:
    look, centre, smear = piece.look, complex(*piece.at_mm), complex(*piece.smear_mm)
    tip_mm = abs(complex(*piece.slope)) * look.radius_mm
    ends = np.repeat([centre - smear / 2, centre + smear / 2], 2)
    part = canvas.around(ends, [piece.lift_mm - tip_mm, piece.top_mm + tip_mm] * 2, look.radius_mm)
    if part is None:
        return
    steps = min(1 + int(abs(smear) / SMEAR_STEP_MM), MOST_SMEAR_STEPS)
    places = centre + smear * ((np.arange(steps) + 0.5) / steps - 0.5)
    hits = [_hit(part, piece, place) for place in places.tolist()]
    alpha = np.mean([hit.alpha for hit in hits], axis=0) * look.opacity
    middle = hits[steps // 2]
    colours = _shade(part, scene, piece, middle)
    if steps > 1:  # a blur keeps the disc's mean colour, and little of its shading
        mean = np.average(colours, axis=(0, 1), weights=np.dstack([middle.alpha + 1e-6] * 3))
        colours += (mean - colours) * (1 - middle.alpha / steps)[..., None]
    part.paint(alpha, np.clip(colours, 0, 255).astype(np.uint8), middle.height_mm + piece.lift_mm)


@dataclass(frozen=True)
class _Hit:
    """Where each ray meets a piece."""

    alpha: Array
    point_mm: Array  # from its axis
    height_mm: Array  # above its base
    turn: Array  # of its skin there: 0 on the face, a quarter turn on the wall, more underneath


def _nearest(points: Array, way: complex, first: float | Array, last: float | Array) -> tuple[Array, Array]:
    """The step, from `first` to `last`, at which `points + way * step` comes nearest to zero, and how near."""
    step = np.minimum(np.maximum(-(points * way.conjugate()).real / (abs(way) ** 2 + 1e-6), first), last)
    return step, np.abs(points + way * step)


def _hit(part: Canvas, piece: Piece, centre: complex) -> _Hit:
    radius, height, rounding = piece.look.radius_mm, piece.look.height_mm, piece.look.rounding_mm
    lean, slope = complex(*part.camera.lean(piece.at_mm)), complex(*piece.slope).conjugate()
    level = part.at(piece.lift_mm + height / 2) - centre + lean * height / 2
    lean /= max(1 + (lean * slope).real, 0.3)
    base = level - lean * (level * slope).real  # a leaning disc is drawn as a sheared one

    def outside(up: float, inset: float) -> Array:
        return np.abs(base - lean * up) - (radius - inset)

    face, shoulder = outside(height, rounding), outside(height - rounding, 0)
    up, distance = _nearest(base, -lean, rounding, height - rounding)
    rims = [outside(level, rounding * HALFWAY) for level in (height - rounding * HALFWAY, rounding * HALFWAY)]
    outline = np.minimum.reduce([face, distance - radius, *rims, outside(0, rounding)])
    rim = np.clip(face / np.maximum(face - shoulder, 1e-3), 0, 1)
    on_wall = np.minimum(up + np.sqrt(np.maximum(radius**2 - distance**2, 0)) / (abs(lean) + 1e-3), height - rounding)
    beyond = ((base - lean * height) * lean.conjugate()).real > 0  # past the far rim there is no wall to see
    up = np.where((face < 0) | (shoulder < 0) | beyond, height - rounding * rim**2, on_wall)
    turn = np.where(beyond, np.minimum(rim, 0.75), rim) * (np.pi / 2) + np.clip(1 - up / (1.5 * rounding), 0, 1)
    point = base - lean * up
    up = up + (point * slope).real
    return _Hit(inside(outline) * ramp(up + piece.lift_mm - part.heights_mm + 1, 1), point, up, turn)


def _shade(part: Canvas, scene: Scene, piece: Piece, hit: _Hit) -> Array:
    look, distance = piece.look, np.abs(hit.point_mm) + 1e-3
    share, face = distance / (look.radius_mm - look.rounding_mm), np.clip(1 - hit.turn * 4, 0, 1)
    pixel_mm = float(np.abs(part.ground_mm[1, 1] - part.ground_mm[0, 1]))
    depth = look.groove_depth * min(1, look.radius_mm / (3 * pixel_mm * look.grooves + 1e-3))
    groove = share * (2 * np.pi * look.grooves) + look.material.seed % 7
    turn = hit.turn + face * (look.dish * share + depth * np.sin(groove))
    sideways, upward = hit.point_mm / distance * np.sin(turn) - complex(*piece.slope), np.cos(turn)

    lean = complex(*part.camera.lean(piece.at_mm))
    eye = np.array([-lean, 1]) / np.hypot(abs(lean), 1)
    skylight = 1 - sum(lamp.share for lamp in scene.lamps)
    diffuse = skylight * (0.7 + 0.3 * upward) * (1 - 0.22 * depth * face * (1 - np.cos(groove)))
    shine = part.glare * (face * look.gloss * FACE_GLARE)
    for lamp in scene.lamps:
        diffuse += lamp.share * np.clip(upward + (sideways * lamp.toward.conjugate()).real, 0.1, 1.5)
        half = eye + np.array([lamp.toward, 1]) / np.hypot(abs(lamp.toward), 1)
        half_sideways, half_up = (half / np.linalg.norm(half)).tolist()
        facing = (sideways * half_sideways.conjugate()).real + upward * half_up.real
        strength = look.gloss * (40 + 220 * lamp.share) * (1 - 0.6 * face)
        shine += strength * np.exp(np.minimum(facing - 1, 0) * (12 + 20 / (lamp.softness + 0.2)))
    diffuse *= look.wall_shade + (1 - look.wall_shade) * np.maximum(upward, 0)
    diffuse = part.light * (diffuse + (1 - diffuse) * look.glow * 0.7)
    colours = _face_colours(look, hit.point_mm, share, pixel_mm) * diffuse[..., None] + shine[..., None]
    # Seen from low down, varnish mirrors the board in the wall and the room in the face, over a dark crack at the foot.
    mirror = look.gloss**0.5 * min(abs(lean) / 3, 1) * 0.5 * part.light
    for share_mirrored, colour in ((hit.turn > 1.2, scene.body.surface.bgr), (face, (scene.seed % 256,) * 3)):
        colours += (np.array(colour, np.float32) - colours) * (mirror * share_mirrored * np.mean(look.bgr) / 200)[
            ..., None
        ]
    colours += (255 - colours) * (
        face * look.sheen * min(abs(lean) / 3, 1) * (0.5 + 0.5 * np.cos(piece.at_mm[0] / 90) ** 2)
    )[..., None]
    if look.mirrored[0]:
        share_mirrored = look.mirrored[0] * face * (1 - 0.45 * depth * (1 - np.cos(groove)) ** 2 / 4)
        lamp_bgr = np.array(look.mirrored[1], np.float32) * part.light[..., None]
        colours += (lamp_bgr - colours) * share_mirrored[..., None]
    return colours * (1 - np.clip(hit.turn - 1.7, 0, 0.8) * (scene.seed % 5 / 4))[..., None]


def _face_colours(look: DiscLook, points_mm: Array, share: Array, pixel_mm: float) -> Array:
    colours = look.material.colours(points_mm * 1.5).astype(np.float32)
    layers = [(ramp(within - share, pixel_mm / look.radius_mm), colour) for within, colour in look.bands]
    if look.motif:
        figure = replace(look.material, pattern=Pattern.MOTTLE).figure(points_mm * 3).astype(np.float32)
        layers.append((ramp(figure - np.median(figure) - 8, 12) * (share < 0.8), look.motif))
    for alpha, colour in layers:
        colours += (np.array(colour, np.float32) - colours) * alpha[..., None]
    return colours
