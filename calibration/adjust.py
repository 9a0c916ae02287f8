"""Moves a view until the board's curves pass through what was seen."""

from collections.abc import Callable, Sequence

import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from calibration.lens import NUDGES, nudged, oddness
from calibration.plane import BOARD_MM, Plane, View
from calibration.trace import Sightings

MOVE_SPREAD_MM = np.array([20] * 7 + [1, 3, 3, 0.05, 0.05])  # for each number of a nudge; a digital pan moves the axis
INDEPENDENT = 30  # neighbouring stations share their errors, so all of them count as this many
LEAST_NOISE_PX = 0.18
LINEAR_MM = 8.0  # the Jacobian is worked out again once the fit has moved further than this


Residuals = Callable[[Array], tuple[Array, Array]]
Prior = Callable[[View, Array], Array]  # what else is known of a view and the sizes, as misses in standard deviations


def no_prior(_view: View, _sizes_mm: Array) -> Array:
    return np.empty(0)


def adjust_plane(
    plane: Plane, seen: Sightings, sizes_mm: Array, free: Sequence[int], slack_px: float = 1.0, prior: Prior = no_prior
) -> tuple[Plane, Array]:
    """The plane, and the sizes of the `free` curves, that fit best. Misses well beyond `slack_px` are ignored."""

    def applied(step: Array) -> tuple[Plane, Array]:
        return plane.nudged(step[:8]), _resized(sizes_mm, free, step[8:])

    def residuals(step: Array) -> tuple[Array, Array]:
        moved, sizes = applied(step)
        return seen.misses_px(moved, sizes), np.append(
            prior(moved, sizes), step / BOARD_MM * 10
        )  # holds the rest still

    return applied(_solve(residuals, 8 + len(free), seen.weight, slack_px))


def adjust_camera(
    camera: Camera,
    seen: Sightings,
    sizes_mm: Array,
    free: Sequence[int],
    slack_px: float = 1.0,
    prior: Prior = no_prior,
) -> tuple[Camera, Array]:
    """As `adjust_plane`, for a camera. What the view can't tell of the lens stays near what is usual."""

    def applied(step: Array) -> tuple[Camera, Array]:
        return nudged(camera, step[:NUDGES]), _resized(sizes_mm, free, step[NUDGES:])

    def residuals(step: Array) -> tuple[Array, Array]:
        moved, sizes = applied(step)
        return seen.misses_px(moved, sizes), np.concatenate([prior(moved, sizes), oddness(moved), step / BOARD_MM])

    return applied(_solve(residuals, NUDGES + len(free), seen.weight, slack_px))


def move_camera(camera: Camera, seen: Sightings, sizes_mm: Array, slack_px: float) -> Camera:
    """The same lens, moved and zoomed as little as will fit."""

    def residuals(step: Array) -> tuple[Array, Array]:
        return seen.misses_px(nudged(camera, step), sizes_mm), step / MOVE_SPREAD_MM

    return nudged(camera, _solve(residuals, NUDGES, seen.weight, slack_px))


def _solve(residuals: Residuals, count: int, weight: Array, slack_px: float) -> Array:
    """The step, of `count` numbers, that best fits the misses and the priors, by robust Gauss-Newton.

    SciPy's `least_squares` is not used: importing it would add 0.2 s of CPU and 50 MB to every `flickref score`.
    """
    step = np.zeros(count)
    used = weight > 0
    weight = weight * INDEPENDENT / max(weight.sum(), INDEPENDENT)
    misses, priors = residuals(step)
    slopes, sloped_at = np.empty(0), np.full(count, np.inf)
    for turn in range(12):
        ranked = np.sort(np.append(np.abs(misses[used]), 0))
        scale = max(slack_px * 0.6**turn, 2.5 * ranked[int(0.35 * len(ranked))], 2 * LEAST_NOISE_PX)
        here = np.concatenate([misses, priors])
        if np.abs(step - sloped_at).max() > LINEAR_MM:
            nudged_residuals = [np.concatenate(residuals(step + nudge)) for nudge in 1e-3 * np.eye(count)]
            slopes, sloped_at = (nudged_residuals - here) / 1e-3, step
        trust = np.concatenate([weight / (1 + (misses / scale / 2) ** 2) ** 2 / (scale / 2) ** 2, np.ones_like(priors)])
        change = -np.linalg.lstsq(slopes * trust @ slopes.T, slopes * trust @ here, rcond=1e-12)[0]
        for _ in range(5):
            tried = residuals(step + change)
            if trust @ np.concatenate(tried) ** 2 < trust @ here**2:
                break
            change /= 3
        else:
            break
        moved_px = np.abs(tried[0] - misses)[used].max(initial=0)
        step, (misses, priors) = step + change, tried
        if moved_px < 0.05 and np.abs(change).max() < 2:
            break
    return step


def _resized(sizes_mm: Array, free: Sequence[int], step: Array) -> Array:
    sizes = np.array(sizes_mm, float)
    sizes[list(free)] += step
    return sizes
