"""Draws a hand with its arm, sleeve and shadow."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from referee.model.board import Point
from tools.render.canvas import Canvas, shaded
from tools.render.materials import Bgr, Material, Pattern, any_colour, black, hsv, near, pick, random_material
from tools.render.scene import Scene

ROUNDNESS = ((1.0, 0.0), (0.82, 0.5), (0.58, 0.82), (0.3, 1.0))  # a limb is strokes of these widths and lightnesses
SHADOW_SHRINK = 6
WRIST, ELBOW, SHOULDER = (165, 26, 46, 26), (420, 45, 105, 40), (660, 70, 230, 50)


@dataclass(frozen=True)
class ArmLook:
    skin: Bgr
    sleeve: Material
    bare_mm: float  # from the wrist to the cuff
    size: float  # against an adult's
    left: bool
    edge_shade: float  # how dark a limb's sides are
    plumpness: float
    shadow: float  # how much of the light it stops
    watch: Bgr | None = None


@dataclass(frozen=True)
class Arm:
    look: ArmLook
    tip_mm: Point  # of the index finger
    bearing_deg: float  # from there toward the shoulder
    lift_mm: float = 8.0  # of that fingertip
    curl: float = 0.6  # of the other fingers, from 0 for an open hand to 1 for a fist
    blur_mm: float = 0.0
    clench: float = 0.0  # of the index finger and the thumb: at 1 the knuckles lead


def random_arm_look(rng: Generator) -> ArmLook:
    skin = pick(rng, hsv(rng, (2, 28), (0.2, 0.5), (0.62, 0.95)), hsv(rng, (8, 28), (0.35, 0.62), (0.25, 0.7)))
    skin = near(rng, skin, 0.1)
    cloth = pick(rng, Pattern.MOTTLE, Pattern.GRAIN, Pattern.CLOTH)
    sleeve = random_material(rng, pick(rng, any_colour, any_colour, black)(rng), cloth, 0.35)
    bare_mm = pick(rng, rng.uniform(5, 60), rng.uniform(60, 250))
    size, left, edge_shade = rng.uniform(0.75, 1.12), rng.random() < 0.3, rng.uniform(0.5, 0.95)
    return ArmLook(skin, sleeve, bare_mm, size, left, edge_shade, rng.uniform(0.85, 1.25), rng.uniform(0.05, 0.45))


def draw_arm(canvas: Canvas, scene: Scene, arm: Arm) -> None:
    look, limbs = arm.look, _limbs(arm)
    joints = np.concatenate(limbs) * look.size
    way = np.exp(1j * np.radians(arm.bearing_deg))
    points = complex(*arm.tip_mm) + (joints[:, 0] + joints[:, 1] * (1j if look.left else -1j)) * way
    x, y, lens_mm = canvas.camera.position_mm
    heights = np.minimum(joints[:, 2] + arm.lift_mm, lens_mm * 0.6)
    distances = np.maximum(np.hypot(np.abs(points - complex(x, y)), lens_mm - heights), 300)
    radii_px = joints[:, 3] * look.plumpness * canvas.camera.focal_px / distances
    bounds = np.cumsum([0, *map(len, limbs)])
    bones = [[(at, at + 1) for at in range(start, end - 1)] for start, end in pairwise(bounds)]
    lamp = scene.lamps[0]
    shadow_px = canvas.to_px(points - lamp.toward * heights * 0.7)
    _draw_shadow(canvas, shadow_px, radii_px, [bone for limb in bones for bone in limb], look.shadow)

    joints_px = canvas.to_px(points, heights)
    part = canvas.part(np.concatenate([joints_px - radii_px[:, None], joints_px + radii_px[:, None]]))
    if part is None:
        return
    joints_px = joints_px + canvas.origin_px - part.origin_px
    lightness, mask, sleeve = (np.zeros_like(part.cover) for _ in range(3))
    *fingers, hand, cuff = [*bones[:5], [bone for limb in bones[5:-1] for bone in limb], bones[-1]]
    for width, light in ROUNDNESS:  # the palm and fingers merge, since each width is drawn over all of the last
        for limb in (*fingers, hand):
            _strokes(lightness, joints_px, radii_px * width + 2 * (width == 1), limb, light)
    for width, light in ROUNDNESS:
        _strokes(lightness, joints_px, radii_px * width + 2 * (width == 1), cuff, light)
    for limb in bones:
        _strokes(mask, joints_px, radii_px, limb, 1)
    _strokes(sleeve, joints_px, radii_px + 1, cuff, 1)
    blur = max(2, int(radii_px[0] * 0.45))
    gain = cv2.blur(lightness, (blur, blur)) * np.float32((1 - look.edge_shade) / 255) + look.edge_shade
    from_tip = part.ground_mm - complex(*arm.tip_mm)
    colours = Material(look.skin, Pattern.MOTTLE, (1 - look.edge_shade) / 5, look.sleeve.seed).colours(from_tip)
    cv2.copyTo(look.sleeve.colours(from_tip), sleeve, colours)
    if look.watch:
        wrist = bounds[-3]
        _draw_watch(colours, joints_px[wrist : wrist + 2], radii_px[wrist], look.watch)
    smear = (2 + int(arm.blur_mm * radii_px[0] / joints[0, 3]),) * 2
    part.paint(cv2.blur(mask, smear) * np.float32(1 / 255), cv2.blur(shaded(colours, gain * part.light), smear))
    part.cover[:] |= mask


def _draw_watch(colours: Array, forearm_px: Array, radius_px: float, dial: Bgr) -> None:
    wrist, (x, y) = forearm_px[0], forearm_px[1] - forearm_px[0]
    strap = np.array([-y, x]) / (np.hypot(x, y) + 1e-6) * 1.3 * radius_px
    start, end, middle = np.array([wrist - strap, wrist + strap, wrist]).astype(int).tolist()
    cv2.line(colours, start, end, (40, 40, 45), max(1, int(0.7 * radius_px)), cv2.LINE_AA)
    for share, colour in ((0.72, (150, 150, 150)), (0.6, dial)):
        cv2.circle(colours, middle, int(share * radius_px), colour, -1, cv2.LINE_AA)


def _limbs(arm: Arm) -> list[Array]:
    """Five fingers, the bones of the palm, the forearm and the sleeve. A joint is (back, across, up, radius) in mm."""
    curl, fan = arm.curl, 1 - arm.curl
    knuckles = [(84 + 3 * finger**1.5, 4 + 19 * finger, 42 - 2 * finger, 11.5) for finger in range(4)]
    fingers: list[list[tuple[float, ...]]] = [[(6, 0, 0, 7.5), (22, 0, 18, 8.5), (48, 2, 36, 9.5), knuckles[0]]]
    for finger, (back, across, up, radius) in enumerate(knuckles[1:], 1):
        middle = (back - 42 + 10 * curl, across + 5 * finger * fan, up - 6 - 10 * curl, 9.5)
        tip = (back - 88 + 4 * finger + 70 * curl, across + 11 * finger * fan, 2, 7.5)
        fingers.append([tip, middle, (back, across, up, radius)])
    fingers.append([(52 - 22 * curl, -18 - 40 * fan, 2, 9), (85, -24 - 18 * fan, 14, 11), (140, 6, 34, 17)])
    for limb in (fingers[0], fingers[-1]):
        for joint in (0, 1):
            drawn_back = arm.clench * max(75 - 22 * joint - limb[joint][0], 0)
            limb[joint] = tuple(np.add(limb[joint], (drawn_back, 0, 0, 2 * arm.clench)))
    palm = [[knuckle, (150, 12 + knuckle[1] * 0.45, 44, 20)] for knuckle in knuckles]
    forearm = np.linspace(WRIST, ELBOW, 6)
    cuff = forearm[0] + (forearm[-1] - forearm[0]) * min((arm.look.bare_mm + 35) / (ELBOW[0] - WRIST[0]), 0.99)
    sleeve = np.array([cuff, (cuff + ELBOW) / 2, ELBOW, SHOULDER]) + np.array([0, 0, 0, 6])
    return [np.array(limb, float) for limb in (*fingers, *palm, forearm, sleeve)]


def _strokes(layer: Array, joints_px: Array, radii_px: Array, bones: list[tuple[int, int]], value: float) -> None:
    ends = np.clip(joints_px * 8, -1e5, 1e5).astype(int).tolist()
    for start, end in bones:
        thickness = max(1, int(radii_px[start] + radii_px[end]))
        cv2.line(layer, ends[start], ends[end], (255 * value,), thickness, cv2.LINE_8, 3)


def _draw_shadow(canvas: Canvas, joints_px: Array, radii_px: Array, bones: list[tuple[int, int]], depth: float) -> None:
    part = canvas.part(joints_px, radii_px.max() + 3 * SHADOW_SHRINK)
    if part is None:
        return
    height, width = part.cover.shape
    small = np.zeros((height // SHADOW_SHRINK + 1, width // SHADOW_SHRINK + 1), np.uint8)
    places = (joints_px + canvas.origin_px - part.origin_px) / SHADOW_SHRINK
    _strokes(small, places, radii_px / SHADOW_SHRINK, bones, depth)
    left = cv2.cvtColor(cv2.resize(255 - cv2.GaussianBlur(small, (0, 0), 1.3), (width, height)), cv2.COLOR_GRAY2BGR)
    part.picture[:] = cv2.multiply(part.picture, left, scale=1 / 255)
