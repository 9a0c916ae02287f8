"""Which cameras are ordinary, and the most ordinary one that explains a view of the board."""

from dataclasses import replace

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from calibration.plane import BOARD_MM, Plane, across, directions

USUAL_FOCAL = 0.8  # in picture diagonals: webcams and phones see 55 to 80 degrees across
FOCAL_SPREAD = 0.35  # of its logarithm
DISTORTION_SPREAD = (0.05, 0.015)  # barrel is common, pincushion is not
AXIS_SPREAD = 0.01  # in picture diagonals; a cropped picture is the long tail of this
STRETCH_SPREAD = 0.001
NUDGES = 12
FOCALS = USUAL_FOCAL * 2 ** (np.arange(-3, 5) / 2)
PLANE_ERROR_MM = 1.2  # of a traced one: a plane knows nothing of the lens's distortion
ORDINARY = 10.0  # a sum of squared deviations, under which no cropped camera could do better


def camera_for(plane: Plane, size_px: tuple[int, int], error_mm: float = PLANE_ERROR_MM) -> Camera:
    """The most ordinary camera that sees the board as this plane has it, to within its error."""
    points_mm = BOARD_MM * directions(np.arange(8) * np.pi / 4)
    points_px, solid = plane.to_px(points_mm), np.column_stack([points_mm, np.zeros(8)])
    noise_px = error_mm * np.ptp(points_px, axis=0).max() / (2 * BOARD_MM)

    def posed(lens: Camera) -> tuple[float, Camera]:
        try:
            _, rotation, translation = cv2.solvePnP(
                solid, lens.to_mm(points_px), np.eye(3), None, flags=cv2.SOLVEPNP_SQPNP
            )
        except cv2.error:  # through so long a lens, the board is too near to a point to have a pose
            return np.inf, lens
        camera = replace(lens, rotation=_triple(rotation), translation_mm=_triple(translation))
        return (((camera.to_px(points_mm) - points_px) / noise_px) ** 2).sum() + (oddness(camera) ** 2).sum(), camera

    usual = Camera(size_px, USUAL_FOCAL * float(np.hypot(*size_px)), (0, 0, 0), (0, 0, 1))
    lenses = [replace(usual, focal_px=float(focal * np.hypot(*size_px))) for focal in FOCALS]
    # A board that is out of round, but no larger on its near side, is more likely stretched than tilted.
    (xx, xy), (_, yy) = np.cov(points_px.T) / np.trace(np.cov(points_px.T))
    options = [posed(lens) for lens in (*lenses, replace(usual, stretch=(float(yy - xx) / 2, float(xy))))]
    if min(cost for cost, _ in options) > ORDINARY:
        # From low down the focal length tells, and may lie between those tried.
        best = min(options[: len(lenses)], key=lambda option: option[0])[1].focal_px
        options += [posed(replace(usual, focal_px=best * 2**step)) for step in (-0.25, -0.125, 0.125, 0.25)]
    if min(cost for cost, _ in options) > ORDINARY:
        options += [posed(cropped) for lens in lenses if (cropped := _cropped(lens, plane))]
    return min(options, key=lambda option: option[0])[1]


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


def oddness(camera: Camera) -> Array:
    """How unusual the lens is, in standard deviations. Zooms, crops and fisheyes exist, so the tails are long."""
    diagonal = np.hypot(*camera.size_px)
    focal = np.log(camera.focal_px / diagonal / USUAL_FOCAL) / FOCAL_SPREAD
    axis = np.array(camera.axis_offset_px) / diagonal / AXIS_SPREAD
    bend = camera.distortion / DISTORTION_SPREAD[int(camera.distortion > 0)]
    tailed = np.array([*axis, *np.array(camera.stretch) / STRETCH_SPREAD])
    return np.array([focal, bend, *np.arcsinh(tailed)])


def _cropped(lens: Camera, plane: Plane) -> Camera | None:
    """The lens with its axis where it must be to see just this plane, if that is anywhere near the picture.

    The image of a circular point, less the axis, must have a square of minus the focal length's.
    """
    x, y, depth = plane.matrix[:, 0] + 1j * plane.matrix[:, 1]
    point = np.array([x, y]) / (depth + 1e-15)
    size = np.hypot(*point.imag)
    if size <= lens.focal_px:
        return None
    aside = across(point.imag) * np.sqrt(1 - (lens.focal_px / size) ** 2)
    dx, dy = min((point.real + side * aside - (np.array(lens.size_px) - 1) / 2 for side in (-1, 1)), key=np.linalg.norm)
    return replace(lens, axis_offset_px=(float(dx), float(dy))) if np.hypot(dx, dy) < max(lens.size_px) else None


def _triple(values: Array) -> tuple[float, float, float]:
    x, y, z = values.ravel().tolist()
    return x, y, z
