"""Measures a crokinole board that has been sighted, and fits the camera."""

from dataclasses import replace

import numpy as np

from calibration.adjust import adjust_camera, camera_for
from calibration.camera import Array, Camera
from calibration.crokinole.fittings import Fittings, step_radius
from calibration.crokinole.rings import Rings, ring_profiles, sight_rings
from calibration.fit import Fit
from calibration.picture import Picture
from calibration.plane import directions, px_per_mm, upright
from calibration.quality import judged
from calibration.trace import Curve, Profiles, Sightings
from referee.board import SHOOTING_LINE_MM, CrokinoleBoard

USUAL = CrokinoleBoard()
QUADRANTS = 3  # their curve, after the three rings
EDGE_SPREAD_MM = 14.0  # how much real boards differ
LINE_HALO_PX = 3.5
WIDTHS_MM = np.geomspace(0.6, 7, 60)[:, None]
WIDTH_SPREAD = 0.55  # of its logarithm, on real boards
BLURS_PX = np.geomspace(1.2, 5, 30)  # how wide the thinnest line may look
USUAL_BLUR_PX, BLUR_SPREAD = 2.1, 0.22


def measure(picture: Picture, rings: Rings, fittings: Fittings) -> Fit:
    camera = camera_for(upright(rings.plane.turned(fittings.turn)), picture.size_px)
    sizes_mm = np.append(rings.radii_mm, 0)
    believed = np.append(rings.seen, fittings.quadrant is not None)
    for reach_mm in (6, 3):
        spokes = Profiles(picture, camera, Curve.diagonals(sizes_mm[1] + 10, sizes_mm[2] - 10, 8), reach_mm)
        lines = sight_rings(picture, camera, sizes_mm[:QUADRANTS], rings.ink, reach_mm)
        seen = Sightings.joined([*lines, spokes.line(QUADRANTS, rings.ink)])
        seen = replace(seen, weight=seen.weight * believed[seen.curve])
        camera, sizes_mm = adjust_camera(camera, seen, sizes_mm, rings.free, 2)
    width_mm = _line_width_mm(picture, camera, sizes_mm[:QUADRANTS], rings.ink)
    clear_mm = SHOOTING_LINE_MM + width_mm / 2 + LINE_HALO_PX / np.clip(np.mean(px_per_mm(camera)), 0.3, 0.7)
    edge_mm = step_radius(picture, camera, USUAL.edge_mm, EDGE_SPREAD_MM, clear_mm)
    pegs_mm = sizes_mm[0] * directions((fittings.peg - fittings.turn + 1e-9) % (np.pi / 4) + np.arange(8) * np.pi / 4)
    board = CrokinoleBoard(
        rings_mm=(float(sizes_mm[0]), float(sizes_mm[1]), SHOOTING_LINE_MM),
        line_width_mm=width_mm,
        edge_mm=float(np.nan_to_num(edge_mm, nan=USUAL.edge_mm)),
        hole_radius_mm=float(np.nan_to_num(fittings.hole_mm, nan=USUAL.hole_radius_mm)),
        pegs_mm=tuple((x, y) for x, y in pegs_mm.tolist()),
    )
    return judged(picture, board, camera, seen, sizes_mm, guessed=not rings.seen.all())


def _line_width_mm(picture: Picture, camera: Camera, radii_mm: Array, ink: Array) -> float:
    """The likeliest width, given how wide the lines look where they are sharpest, and that every picture blurs."""
    widths_px, scales = [], []
    for profiles in ring_profiles(picture, camera, radii_mm, 2):
        lines = profiles.ridges(ink)[:, len(profiles.offsets) // 2 + np.arange(-profiles.margin, profiles.margin + 1)]
        peaks = lines.max(axis=1, keepdims=True) + 1e-6
        widths_px.append(np.clip(2 * lines / peaks - 0.5, 0, 1).sum(axis=1))  # at half of their height
        scales.append(profiles.comb.px_per_mm / profiles.shrink * profiles.in_view)
    scale = np.concatenate(scales)
    sharp = scale >= np.quantile(scale, 0.6)
    looks_px = ((WIDTHS_MM * np.median(scale[sharp])) ** 3 + BLURS_PX**3) ** (1 / 3)
    oddness = (np.log(looks_px / (np.median(np.concatenate(widths_px)[sharp]) + 1e-6)) / 0.06) ** 2
    oddness += (np.log(WIDTHS_MM / USUAL.line_width_mm) / WIDTH_SPREAD) ** 2
    oddness += (np.log(BLURS_PX / USUAL_BLUR_PX) / BLUR_SPREAD) ** 2
    return float(np.average(WIDTHS_MM[:, 0], weights=np.exp((oddness.min() - oddness) / 2).sum(axis=1)))
