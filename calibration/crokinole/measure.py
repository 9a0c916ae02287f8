"""Measures a crokinole board that has been sighted, and fits the camera."""

from dataclasses import replace

import numpy as np

from calibration.adjust import adjust_camera
from calibration.camera import Array, Camera
from calibration.crokinole.fittings import Fittings, step_radius
from calibration.crokinole.rings import Rings, ring_profiles, sight_rings
from calibration.fit import Fit
from calibration.lens import camera_for
from calibration.picture import Picture
from calibration.plane import directions, upright
from calibration.quality import judged
from calibration.trace import Curve, Profiles, Sightings
from referee.board import SHOOTING_LINE_MM, CrokinoleBoard

USUAL = CrokinoleBoard()
QUADRANTS = 3  # their curve, after the three rings
EDGE_SPREAD_MM = 14.0  # how much real boards differ
LINE_HALO_PX = 2.5  # sharpening leaves a step this far beside a line
WIDTHS_MM = np.geomspace(0.6, 7, 60)[:, None]
WIDTH_SPREAD = 0.55  # of its logarithm, on real boards
BLURS_PX = np.geomspace(1.2, 5, 30)  # how wide the thinnest line may look
USUAL_BLUR_PX = 2.1
BLUR_SPREAD, LOOK_SPREAD = 0.2, 0.06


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
    width_px, scale = _line_looks(ring_profiles(picture, camera, sizes_mm[:QUADRANTS], 2), rings.ink)
    clear_mm = SHOOTING_LINE_MM + (width_px / 2 + LINE_HALO_PX) / max(scale, 0.3)
    edge_mm = step_radius(picture, camera, USUAL.edge_mm, EDGE_SPREAD_MM, clear_mm)
    pegs_mm = sizes_mm[0] * directions((fittings.peg - fittings.turn + 1e-9) % (np.pi / 4) + np.arange(8) * np.pi / 4)
    board = CrokinoleBoard(
        rings_mm=(float(sizes_mm[0]), float(sizes_mm[1]), SHOOTING_LINE_MM),
        line_width_mm=_line_width_mm(width_px, scale, _blur_px(picture, camera, edge_mm)),
        edge_mm=float(np.nan_to_num(edge_mm, nan=USUAL.edge_mm)),
        hole_radius_mm=float(np.nan_to_num(fittings.hole_mm, nan=USUAL.hole_radius_mm)),
        pegs_mm=tuple((x, y) for x, y in pegs_mm.tolist()),
    )
    return judged(picture, board, camera, seen, sizes_mm, guessed=not rings.seen.all())


def _line_looks(lines: list[Profiles], ink: Array) -> tuple[float, float]:
    """How many pixels wide the lines look where they are sharpest, and the pixels to a millimetre there."""
    widths_px = np.concatenate([each.widths_px(each.ridges(ink)) for each in lines])
    scales = np.concatenate([each.comb.px_per_mm / each.shrink * each.in_view for each in lines])
    sharp = scales >= np.quantile(scales, 0.6)
    return float(np.median(widths_px[sharp])), float(np.median(scales[sharp]))


def _blur_px(picture: Picture, camera: Camera, edge_mm: float) -> float:
    """How wide the thinnest line would look, by the sharpness of the surface's edge, which may be rounded."""
    if np.isnan(edge_mm):
        return USUAL_BLUR_PX
    edge = Profiles(picture, camera, Curve.ring(edge_mm, 60), 2)
    widths_px = edge.widths_px(np.linalg.norm(np.diff(edge.colours, axis=1), axis=-1))[edge.in_view]
    return float(np.quantile(widths_px, 0.3) ** 0.7 * USUAL_BLUR_PX**0.3) if len(widths_px) else USUAL_BLUR_PX


def _line_width_mm(width_px: float, scale: float, blur_px: float) -> float:
    """The likeliest true width of lines that look this wide, through about this much blur."""
    looks_px = np.cbrt((WIDTHS_MM * scale) ** 3 + BLURS_PX**3)
    oddness = (np.log(looks_px / (width_px + 1e-6)) / LOOK_SPREAD) ** 2
    oddness += (np.log(WIDTHS_MM / USUAL.line_width_mm) / WIDTH_SPREAD) ** 2
    oddness += (np.log(BLURS_PX / (blur_px + 1e-6)) / BLUR_SPREAD) ** 2
    return float(np.average(WIDTHS_MM[:, 0], weights=np.exp((oddness.min() - oddness) / 2).sum(axis=1)))
