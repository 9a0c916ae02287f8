"""Measures the rest of a crokinole board once its rings are known, and fits the camera."""

import cv2
import numpy as np

from calibration.adjust import adjust_camera, camera_for
from calibration.camera import Array, Camera
from calibration.crokinole.rings import Rings, ring_profiles, sight_rings
from calibration.fit import Fit
from calibration.picture import Picture
from calibration.plane import directions, px_per_mm, upright
from calibration.quality import judged, line_width_mm
from calibration.trace import Curve, Profiles, Sightings, first_step, ridges
from referee.board import SHOOTING_LINE_MM, CrokinoleBoard

USUAL = CrokinoleBoard()
ANGLES = 1440
PLAIN_PEAK = 4.0  # times the usual level of a tally, for its peak to be believed
PEG_HEIGHTS_MM = (0, 4, 8, 12)
EDGE_MM = (309.0, 365.0)  # where the surface may end
HOLE_MM = (14.0, 23.0)  # and the hole's radius


def measure(picture: Picture, rings: Rings) -> Fit:
    camera = camera_for(rings.plane, picture.size_px)
    quadrant = _quadrant_angle(picture, rings)
    peg = _peg_angle(picture, camera, rings.radii_mm[0], quadrant)
    turn = (peg + np.pi / 8 if quadrant is None else quadrant) - np.pi / 4
    camera, radii_mm = camera_for(upright(rings.plane.turned(turn)), picture.size_px), rings.radii_mm
    for reach_mm in (6, 3):
        seen = sight_lines(picture, camera, radii_mm, rings.ink, reach_mm, quadrant is not None)
        camera, sizes_mm = adjust_camera(camera, seen, np.append(radii_mm, 0), (0, 1), 2)
        radii_mm = sizes_mm[:3]
    pegs_mm = radii_mm[0] * directions((peg - turn) % (np.pi / 4) + np.arange(8) * np.pi / 4)
    board = CrokinoleBoard(
        rings_mm=(float(radii_mm[0]), float(radii_mm[1]), SHOOTING_LINE_MM),
        line_width_mm=line_width_mm(ring_profiles(picture, camera, radii_mm, 3)[:2], rings.ink, USUAL.line_width_mm),
        edge_mm=_step_radius(picture, camera, *EDGE_MM) or USUAL.edge_mm,
        hole_radius_mm=_step_radius(picture, camera, *HOLE_MM) or USUAL.hole_radius_mm,
        pegs_mm=tuple((x, y) for x, y in pegs_mm.tolist()),
    )
    return judged(board, camera, seen, sizes_mm)


def sight_lines(
    picture: Picture, camera: Camera, radii_mm: Array, ink: Array, reach_mm: float, quadrants: bool
) -> Sightings:
    """The rings as curves 0 to 2, and the quadrant lines as curve 3."""
    parts = sight_rings(picture, camera, radii_mm, ink, reach_mm)
    if quadrants:
        spokes = Curve.diagonals(radii_mm[1] + 10, radii_mm[2] - 10, 8)
        parts.append(Profiles(picture, camera, spokes, reach_mm).line(3, ink))
    return Sightings.joined(parts)


def _quadrant_angle(picture: Picture, rings: Rings) -> float | None:
    radii_mm = np.linspace(rings.radii_mm[1] + 10, rings.radii_mm[2] - 10, 24)
    rays = directions(np.arange(ANGLES) * 2 * np.pi / ANGLES)
    colours, _ = picture.on_board(rings.plane, radii_mm[:, None, None] * rays, 1.2)
    bands = (colours @ rings.ink.astype(np.float32)).reshape(6, 4, ANGLES).mean(axis=1)
    wrapped = cv2.GaussianBlur(np.tile(bands, 3), (5, 1), 1)
    lines = np.median(ridges(wrapped, 13), axis=0)[ANGLES : 2 * ANGLES]
    # Square roots favour four faint lines over one plain scratch.
    tally = np.sqrt(cv2.blur(lines, (1, 3))).reshape(4, -1).mean(axis=0) ** 2
    return tally.argmax() * 2 * np.pi / ANGLES if tally.max() > PLAIN_PEAK * np.median(tally) + 0.5 else None


def _peg_angle(picture: Picture, camera: Camera, radius_mm: float, quadrant: float | None) -> float:
    """Where the 15 line is most unlike itself, eight times over."""
    angles = np.arange(ANGLES // 4) * 8 * np.pi / ANGLES
    feet_mm = (radius_mm + np.arange(-4, 5, 2))[:, None, None] * directions(angles)
    grid_px = np.concatenate([camera.to_px(feet_mm, height_mm) for height_mm in PEG_HEIGHTS_MM])
    colours = picture.sample(grid_px, picture.shrink_for(1.5 * px_per_mm(camera)[0]))
    around = np.median([np.roll(colours, shift, axis=1) for shift in (-12, -7, 0, 7, 12)], axis=0)
    odd = np.sqrt(np.linalg.norm(colours - around, axis=-1).mean(axis=0)).reshape(8, -1)
    tally = np.sort(odd, axis=0)[1:-1].mean(axis=0)
    tally = np.sum([np.roll(tally, shift) for shift in range(-2, 3)], axis=0)
    if quadrant is None:
        return float(angles[tally.argmax()])
    # Makers put the pegs on the quadrant lines or midway between; shadows and leaning tops would only blur that.
    best = angles[tally.argmax()]
    return float(quadrant + np.round((best - quadrant) / (np.pi / 8)) * np.pi / 8)


def _step_radius(picture: Picture, camera: Camera, from_mm: float, to_mm: float) -> float | None:
    """The first radius between these at which the colour changes most of the way round."""
    step_mm = 0.5
    radii_mm = np.arange(from_mm, to_mm, step_mm)
    rays = directions(np.arange(120) * 2 * np.pi / 120)
    radius_mm = from_mm + first_step(*picture.on_board(camera, rays[:, None] * radii_mm[:, None], 1.0), step_mm)
    return radius_mm if np.isfinite(radius_mm) else None
