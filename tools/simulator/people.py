"""Draws the players: jointed arms and hands, heads and shoulders, with their shadows and their blur.

A body is a chain of round limbs. Each is drawn as a sprite, which can be kept for as long as it holds still.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from math import sqrt

import cv2
import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from calibration.camera import Camera
from referee.analysis.physics.vectors import point, unit
from tools.render.arms import random_arm_look
from tools.render.materials import Bgr, any_colour, black, hsv, near, pick
from tools.render.scene import Scene
from tools.simulator.track import Pose

HAND_MM, FOREARM_MM, UPPER_ARM_MM, SHOULDER_HEIGHT_MM = 165.0, 260.0, 290.0, 240.0
HEAD_HEIGHT_MM, HEAD_RADIUS_MM, MOST_HEAD_SHIFT_MM = 260.0, 82.0, 170.0
WIDTHS = ((1.0, 0.0), (0.74, 0.7), (0.4, 1.0))  # a limb is strokes of these widths and lightnesses
SHADOW_SHRINK, SHADOW_MARGIN_PX = 8, 24
BLURRED_PX = (4, 12, 24)  # a sprite that is smeared further is drawn at a half, a third and a quarter of its size
GRAIN_PX = 2048
OPAQUE = 64  # out of 255; the darkest shadow lets more through

Joint = tuple[complex, float, float]  # its place, height and radius


@dataclass(frozen=True)
class Person:
    skin: Bgr
    shirt: Bgr
    hair: Bgr
    bare_mm: float  # from the wrist to the cuff
    size: float  # against an adult's
    edge_shade: float  # how light a limb's sides are, against its top
    shadow: float  # the share of the light that a limb stops
    toward_lamp: complex
    watch: Bgr | None = None


@dataclass(frozen=True)
class Limb:
    colour: Bgr
    chains: list[list[Joint]]  # they merge into one shape


@dataclass(frozen=True, eq=False)
class Sprite:
    left: int = 0
    top: int = 0
    colours: Array | None = None  # multiplied by their opacity. None if it is out of the picture
    through: Array | None = None  # how much of what is behind still shows, out of 255

    def paint(self, picture: Array) -> None:
        if self.colours is not None and self.through is not None:
            height, width = self.colours.shape[:2]
            part = picture[self.top : self.top + height, self.left : self.left + width]
            cv2.multiply(part, self.through, part, scale=1 / 255)
            cv2.add(part, self.colours, part)

    def mark(self, mask: Array) -> None:
        """Set a grey picture to 255 where this covers it."""
        if self.through is not None:
            height, width = self.through.shape[:2]
            mask[self.top : self.top + height, self.left : self.left + width][self.through[..., 0] < OPAQUE] = 255


def random_person(rng: Generator, toward_lamp: complex) -> Person:
    arm = random_arm_look(rng)
    own = np.random.default_rng(arm.sleeve.seed)
    hair = pick(own, black(own), hsv(own, (18, 42), (0.3, 0.7), (0.2, 0.75)), hsv(own, (0, 60), (0, 0.1), (0.5, 0.8)))
    return Person(arm.skin, arm.sleeve.bgr, hair, arm.bare_mm, arm.size, arm.edge_shade, arm.shadow, toward_lamp)


def oddly_dressed(person: Person, scene: Scene, rng: Generator) -> Person:
    """The person in colours that may be anything, or pass for a disc's or the board's, and perhaps with a watch."""

    def colour(usual: Bgr, weight: float) -> Bgr:
        disc = pick(rng, *scene.looks.values()).bgr
        odd = any_colour(rng), near(rng, disc, 0.08), near(rng, scene.body.surface.bgr, 0.1)
        return pick(rng, usual, *odd, weights=(weight, 1, 1, 1))

    skin, shirt, hair = colour(person.skin, 5), colour(person.shirt, 1), colour(person.hair, 3)
    return replace(person, skin=skin, shirt=shirt, hair=hair, watch=pick(rng, None, colour(black(rng), 2)))


def arm_sprite(camera: Camera, person: Person, tip: Pose, smear: complex, shoulder: complex, mirrored: bool) -> Sprite:
    """An arm whose index finger ends at `tip`, and moves by `smear` while the shutter is open."""
    hand = -1 if mirrored else 1
    lower_mm, apart_mm = (HAND_MM + FOREARM_MM) * person.size, abs(shoulder - tip.at)
    # The elbow swings outward as the hand comes near. To reach far, the shoulder leans in.
    span_mm = float(np.clip(apart_mm, 0.8 * (lower_mm + UPPER_ARM_MM), 0.98 * (lower_mm + UPPER_ARM_MM)))
    cosine = (lower_mm**2 + span_mm**2 - UPPER_ARM_MM**2) / (2 * lower_mm * span_mm)
    back = unit(shoulder - tip.at) * complex(cosine, -0.6 * hand * sqrt(1 - cosine**2))
    back, shoulder = unit(back), tip.at + unit(shoulder - tip.at) * span_mm

    def joint(behind: float, across: float, up: float, radius: float) -> Joint:
        at = tip.at + person.size * back * complex(behind, -hand * across)
        return at, tip.height_mm + person.size * up, person.size * radius

    curl, fan = tip.curl, 1 - tip.curl
    knuckles = [(84 + 2 * finger**2, 3 + 19 * finger, 20 + 36 * curl - 2 * finger, 11.0) for finger in range(4)]
    chains: list[list[tuple[float, ...]]] = [
        [(6, 0, 0, 7.5), (24, 0, 8 + 18 * curl, 8.5), (50, 1, 16 + 32 * curl, 9.5), knuckles[0]]
    ]
    for finger, (behind, across, up, radius) in enumerate(knuckles[1:], 1):
        middle = (behind - 44 + 10 * curl, across + 6 * finger * fan, up - 6 - 10 * curl, 9.3)
        end = (behind - 92 + 4 * finger + 72 * curl, across + 13 * finger * fan, 2, 7.3)
        chains.append([end, middle, (behind, across, up, radius)])
    chains.append([(58 - 34 * curl, -16 - 46 * fan, 2, 9), (88, -24 - 20 * fan, 14, 11), (140, 6, 30, 17)])
    chains += [[knuckle, (150, 12 + 0.45 * knuckle[1], 40, 20)] for knuckle in knuckles]
    wrist, elbow = np.array([HAND_MM, 26, 44, 25]), np.array([HAND_MM + FOREARM_MM, 34, 105, 41])
    cuff = wrist + (elbow - wrist) * min(person.bare_mm + 30, FOREARM_MM - 10) / FOREARM_MM
    chains.append([tuple(each) for each in np.linspace(wrist, cuff, 4)])
    sleeve = [joint(*each) for each in np.linspace(cuff, elbow, 3) + np.array([0, 0, 0, 6])]
    limbs = [
        Limb(person.skin, [[joint(*each) for each in chain] for chain in chains]),
        Limb(person.shirt, [[*sleeve, (shoulder, SHOULDER_HEIGHT_MM, 52)]]),
    ]
    if person.watch:
        limbs.insert(1, Limb(person.watch, [[joint(HAND_MM + 8, 22, 62, 15), joint(HAND_MM + 8, 30, 62, 15)]]))
    return _sprite(camera, person, limbs, smear)


def head_sprite(camera: Camera, person: Person, over: complex, smear: complex, seat: complex) -> Sprite:
    """A head that hides the place `over` from the camera, as far as a player at `seat` can lean to do so."""
    height_mm = min(HEAD_HEIGHT_MM, 0.35 * camera.position_mm[2])
    shift = -complex(*camera.lean(point(over))) * height_mm
    at, radius = over + unit(shift) * min(abs(shift), MOST_HEAD_SHIFT_MM), HEAD_RADIUS_MM * person.size

    def joint(behind: float, across: float, up: float, share: float) -> Joint:
        return at + radius * seat * complex(behind, across), height_mm + radius * up, radius * share

    shoulders = [joint(2.3, -1.9, -0.7, 0.75), joint(2.2, 0, -0.4, 0.95), joint(2.3, 1.9, -0.7, 0.75)]
    face = [joint(-0.5, 0, -0.6, 0.65), joint(1.4, 0, -0.3, 0.6)]
    limbs = [
        Limb(person.shirt, [shoulders, [joint(3.2, 0, -0.9, 1.7), joint(5.5, 0, -1.6, 1.7)]]),
        Limb(person.skin, [face, [joint(0.1, -0.9, -0.3, 0.18), joint(0.1, 0.9, -0.3, 0.18)]]),
        Limb(person.hair, [[joint(-0.12, 0, 0, 0.95), joint(0.3, 0, 0, 0.95)]]),
    ]
    return _sprite(camera, person, limbs, smear)


def _sprite(camera: Camera, person: Person, limbs: list[Limb], smear_mm: complex) -> Sprite:
    joints = [joint for limb in limbs for chain in limb.chains for joint in chain]
    at, heights, radii_mm = (np.array(column) for column in zip(*joints, strict=True))
    x, y, lens_mm = camera.position_mm
    heights = np.minimum(heights, 0.6 * lens_mm)
    radii = radii_mm * camera.focal_px / np.maximum(np.hypot(np.abs(at - complex(x, y)), lens_mm - heights), 350)
    body = _to_px(camera, at, heights)
    shadow = _to_px(camera, at - 0.7 * person.toward_lamp * heights, 0.0)
    smear = _to_px(camera, at[:1] + smear_mm, heights[:1])[0] - body[0]

    reach = (radii + SHADOW_MARGIN_PX)[:, None] + np.abs(smear) / 2
    corners = np.concatenate([body - reach, body + reach, shadow - reach, shadow + reach])
    left, top = np.clip(corners.min(axis=0), 0, camera.size_px).astype(int).tolist()
    right, bottom = np.clip(corners.max(axis=0), 0, camera.size_px).astype(int).tolist()
    width, height = right - left, bottom - top
    if min(width, height) < SHADOW_SHRINK:
        return Sprite()

    shrink = 1 + bisect_left(BLURRED_PX, np.hypot(*smear))
    layer = np.zeros((height // shrink, width // shrink, 4), np.uint8)
    shade = np.full((height // SHADOW_SHRINK, width // SHADOW_SHRINK), 255, np.uint8)
    body, shadow, first = body - (left, top), shadow - (left, top), 0
    for limb in limbs:
        bones: list[tuple[int, int]] = []
        for chain in limb.chains:
            bones += pairwise(range(first, first + len(chain)))
            first += len(chain)
        for share, lightness in WIDTHS:
            colour = np.multiply(limb.colour, person.edge_shade + (1 - person.edge_shade) * lightness)
            _strokes(layer, body / shrink, share * radii / shrink, bones, (*colour, 255))
        _strokes(shade, shadow / SHADOW_SHRINK, radii / SHADOW_SHRINK, bones, (255 * (1 - person.shadow),))

    layer = _smeared(cv2.blur(layer, (3, 3)), smear / shrink)
    size = layer.shape[1], layer.shape[0]
    row, column = (int(offset / shrink) % (GRAIN_PX // 4) for offset in -body[0][::-1] + GRAIN_PX // 8 * shrink)
    grain = _grain()[row : row + size[1], column : column + size[0]]  # it moves with the body
    colours = cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR)
    if grain.shape == colours.shape:
        colours = cv2.multiply(colours, grain, scale=1 / 128)
    shade = cv2.resize(cv2.GaussianBlur(shade, (0, 0), 1.1), size)
    through = cv2.multiply(shade, cv2.bitwise_not(cv2.extractChannel(layer, 3)), scale=1 / 255)
    if shrink > 1:
        colours, through = cv2.resize(colours, (width, height)), cv2.resize(through, (width, height))
    return Sprite(left, top, colours, cv2.cvtColor(through, cv2.COLOR_GRAY2BGR))


def _to_px(camera: Camera, at: Array, heights_mm: Array | float) -> Array:
    return np.clip(camera.to_px(np.column_stack([at.real, at.imag]), heights_mm), -4000, 6000)


def _strokes(layer: Array, at_px: Array, radii_px: Array, bones: list[tuple[int, int]], ink: tuple[float, ...]) -> None:
    ends, radii = (at_px * 8).astype(int).tolist(), radii_px.tolist()
    for start, end in bones:
        cv2.line(layer, ends[start], ends[end], ink, max(1, round(radii[start] + radii[end])), cv2.LINE_8, 3)


def _smeared(layer: Array, smear_px: Array) -> Array:
    """The mean of up to 32 copies along the smear, made by doubling."""
    height, width = layer.shape[:2]
    for part in (4, 8, 16, 32, 64):
        x, y = np.round(smear_px / part).astype(int).tolist()
        if x or y:
            wide = cv2.copyMakeBorder(layer, abs(y), abs(y), abs(x), abs(x), cv2.BORDER_REPLICATE)
            ahead, behind = (wide[abs(y) + way * y :, abs(x) + way * x :][:height, :width] for way in (1, -1))
            layer = cv2.addWeighted(ahead, 0.5, behind, 0.5, 0)
    return layer


@cache
def _grain() -> Array:
    """Gains round 128 that give skin, cloth and hair some texture."""
    rng = np.random.default_rng(0)
    octaves = [rng.normal(0, 5, (side, side)).astype(np.float32) for side in (GRAIN_PX // 24, GRAIN_PX // 5)]
    gains = 128 + np.sum([cv2.resize(octave, (GRAIN_PX, GRAIN_PX)) for octave in octaves], axis=0)
    return cv2.cvtColor(gains.astype(np.uint8), cv2.COLOR_GRAY2BGR)
