"""Moves a view until the board's curves pass through what was seen."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from calibration.camera import Array, Camera
from calibration.plane import BOARD_MM, Plane, directions, px_per_mm
from calibration.trace import Curve, Sightings

USUAL_FOCAL = 0.8  # in picture diagonals: webcams and phones see 55 to 80 degrees across
FOCAL_SPREAD = 0.35  # of its logarithm
DISTORTION_SPREAD = (0.05, 0.015)  # barrel is common, pincushion is not
AXIS_SPREAD = 0.01  # in picture diagonals; a cropped picture is the long tail of this
STRETCH_SPREAD = 0.001
NUDGES = 12
MOVE_SPREAD_MM = np.array([20] * 7 + [1, 3, 3, 0.05, 0.05])  # for each number of a nudge; a digital pan moves the axis
INDEPENDENT = 30  # neighbouring stations share their errors, so all of them count as this many
LEAST_NOISE_PX = 0.18


Residuals = Callable[[Array], tuple[Array, Array]]


def adjust_plane(
    plane: Plane, seen: Sightings, sizes_mm: Array, free: Sequence[int], slack_px: float = 1.0
) -> tuple[Plane, Array]:
    """The plane, and the sizes of the `free` curves, that fit best. Misses well beyond `slack_px` are ignored."""

    def applied(step: Array) -> tuple[Plane, Array]:
        return plane.nudged(step[:8]), _resized(sizes_mm, free, step[8:])

    def residuals(step: Array) -> tuple[Array, Array]:
        return seen.misses_px(*applied(step)), step / BOARD_MM * 10  # holds still what nothing pins down

    return applied(_solve(residuals, 8 + len(free), seen.weight, slack_px))


def adjust_camera(
    camera: Camera, seen: Sightings, sizes_mm: Array, free: Sequence[int], slack_px: float = 1.0
) -> tuple[Camera, Array]:
    """As `adjust_plane`, for a camera. What the view can't tell of the lens stays near what is usual."""

    def applied(step: Array) -> tuple[Camera, Array]:
        return nudged(camera, step[:NUDGES]), _resized(sizes_mm, free, step[NUDGES:])

    def residuals(step: Array) -> tuple[Array, Array]:
        moved, sizes = applied(step)
        return seen.misses_px(moved, sizes), np.concatenate([_oddness(moved), step / BOARD_MM])

    return applied(_solve(residuals, NUDGES + len(free), seen.weight, slack_px))


def move_camera(camera: Camera, seen: Sightings, sizes_mm: Array, slack_px: float) -> Camera:
    """The same lens, moved and zoomed as little as will fit."""

    def residuals(step: Array) -> tuple[Array, Array]:
        return seen.misses_px(nudged(camera, step), sizes_mm), step / MOVE_SPREAD_MM

    return nudged(camera, _solve(residuals, NUDGES, seen.weight, slack_px))


def camera_for(plane: Plane, size_px: tuple[int, int]) -> Camera:
    """The most ordinary camera that sees the board as this plane has it."""
    points_mm = BOARD_MM * directions(np.arange(8) * np.pi / 4)
    points_px = plane.to_px(points_mm)
    noise_px = 0.002 * np.ptp(points_px, axis=0).max()
    solid = np.column_stack([points_mm, np.zeros(8)])

    def residuals_of(camera: Camera) -> tuple[Array, Array]:
        return (camera.to_px(points_mm) - points_px).ravel() / noise_px, _oddness(camera)

    def posed(focal: float, stretch: tuple[float, float]) -> Camera:
        lens = Camera(size_px, focal, (0, 0, 0), (0, 0, 1), stretch=stretch)
        _, rotation, translation = cv2.solvePnP(solid, lens.to_mm(points_px), np.eye(3), None, flags=cv2.SOLVEPNP_SQPNP)
        return replace(lens, rotation=_triple(rotation), translation_mm=_triple(translation))

    usual_px = USUAL_FOCAL * float(np.hypot(*size_px))
    starts = [posed(usual_px * 2 ** (step / 4), (0, 0)) for step in range(-6, 9)]
    # A board that is out of round, but no larger on its near side, is more likely stretched than tilted.
    (xx, xy), (_, yy) = np.cov(points_px.T) / np.trace(np.cov(points_px.T))
    starts.append(posed(usual_px, (float(yy - xx) / 2, float(xy))))
    return min(starts, key=lambda camera: sum((part**2).sum() for part in residuals_of(camera)))


def camera_through(plane: Plane, size_px: tuple[int, int], half_mm: float) -> Camera:
    """The camera that sees a square of this size just where the plane has it, however odd a lens that takes."""
    square = Curve.square(half_mm, half_mm, 8)
    seen = square.sighted(0, plane.to_px(square.points_mm), np.full(32, px_per_mm(plane)[0]), np.ones(32))
    return adjust_camera(camera_for(plane, size_px), seen, np.array([half_mm]), (), 20)[0]


def nudged(camera: Camera, step: Array) -> Camera:
    """The camera after a small change of pose (six numbers), focal length, distortion, axis and stretch.

    A change of the lens keeps the board's centre and size in the picture, so that the numbers hardly interact.
    """
    step = step / BOARD_MM
    rotation = cv2.Rodrigues(camera.matrix @ cv2.Rodrigues(step[:3])[0])[0]
    zoom, axis = np.exp(np.clip(step[6], -2, 2)), step[8:10] * camera.focal_px
    x, y, z = camera.translation_mm
    shift = step[3:5] * BOARD_MM - step[8:10] * z
    return replace(
        camera,
        focal_px=float(camera.focal_px * zoom),
        rotation=_triple(rotation),
        translation_mm=_triple(np.array([x + shift[0], y + shift[1], z * zoom * (1 + step[5])])),
        distortion=float(camera.distortion + step[7]),
        stretch=(float(camera.stretch[0] + step[10]), float(camera.stretch[1] + step[11])),
        axis_offset_px=(float(camera.axis_offset_px[0] + axis[0]), float(camera.axis_offset_px[1] + axis[1])),
    )


def _oddness(camera: Camera) -> Array:
    """How unusual the lens is, in standard deviations. Zooms, crops and fisheyes exist, so the tails are long."""
    diagonal = np.hypot(*camera.size_px)
    focal = np.log(camera.focal_px / diagonal / USUAL_FOCAL) / FOCAL_SPREAD
    axis = np.array(camera.axis_offset_px) / diagonal / AXIS_SPREAD
    bend = camera.distortion / DISTORTION_SPREAD[int(camera.distortion > 0)]
    tailed = np.array([*axis, *np.array(camera.stretch) / STRETCH_SPREAD])
    return np.array([focal, bend, *np.arcsinh(tailed)])


def _solve(residuals: Residuals, count: int, weight: Array, slack_px: float) -> Array:
    """Robust Gauss-Newton on misses and priors. (Importing SciPy's solver would take longer than a whole search.)"""
    step = np.zeros(count)
    used = weight > 0
    if not used.any():
        return step
    weight = weight * min(1, INDEPENDENT / weight.sum())
    misses, priors = residuals(step)
    for turn in range(12):
        scale = max(slack_px * 0.6**turn, 2.5 * float(np.quantile(np.abs(misses[used]), 0.35)), 2 * LEAST_NOISE_PX)
        here = np.concatenate([misses, priors])
        slopes = np.array([(np.concatenate(residuals(step + nudge)) - here) / 1e-3 for nudge in 1e-3 * np.eye(count)])
        trust = np.concatenate([weight / (1 + (misses / scale / 2) ** 2) ** 2 / (scale / 2) ** 2, np.ones_like(priors)])
        change = -np.linalg.lstsq(slopes * trust @ slopes.T, slopes * trust @ here, rcond=1e-12)[0]
        for _ in range(5):
            tried = residuals(step + change)
            if trust @ np.concatenate(tried) ** 2 < trust @ here**2:
                break
            change /= 3
        else:
            break
        moved_px = np.abs(tried[0] - misses)[used].max()
        step, (misses, priors) = step + change, tried
        if moved_px < 0.05 and np.abs(change).max() < 2:
            break
    return step


def _resized(sizes_mm: Array, free: Sequence[int], step: Array) -> Array:
    sizes = np.array(sizes_mm, float)
    sizes[list(free)] += step
    return sizes


def _triple(values: Array) -> tuple[float, float, float]:
    x, y, z = values.ravel().tolist()
    return x, y, z
