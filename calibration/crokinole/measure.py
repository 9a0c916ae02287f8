"""Measures a crokinole board that has been sighted, and fits the camera."""

from dataclasses import replace

import numpy as np

from calibration.adjust import adjust_camera, adjust_plane, no_prior
from calibration.arrays import Array
from calibration.camera import Camera
from calibration.crokinole.fittings import find_fittings, step_radius
from calibration.crokinole.pegs import with_pegs
from calibration.crokinole.rings import find_rings, ring_profiles, sight_rings
from calibration.fit import Fit
from calibration.lens import PLANE_ERROR_MM, camera_for
from calibration.locate import Alignment
from calibration.picture import Picture
from calibration.plane import apart_mm, directions, plane_of, px_per_mm, rightward, turned
from calibration.quality import judged
from calibration.trace import NOTHING_SEEN, Curve, Profiles, Sightings
from referee.model.board import SHOOTING_LINE_MM, CrokinoleBoard

USUAL = CrokinoleBoard()
EDGE, QUADRANTS = 3, 4  # their curves, after the three rings
SIDEWAYS = 0.55  # a board that is foreshortened to less than this shows its pegs as sticks
EDGE_SPREAD_MM = 10.0  # how far the net may be out
LINE_HALO_PX = 2.5  # sharpening leaves a step this far beside a line
WIDTHS_MM = np.geomspace(0.6, 7, 60)[:, None]
WIDTH_SPREAD = 0.55  # of its logarithm, on real boards
BLURS_PX = np.geomspace(1.2, 5, 30)  # how wide the thinnest line may look
USUAL_BLUR_PX = 2.1
BLUR_SPREAD, LOOK_SPREAD = 0.2, 0.06


def measure_crokinole(picture: Picture, found: Alignment) -> tuple[float, Fit]:
    """How much of a board was traced in the picture, from 0 to 1, and the fit."""
    most, least = px_per_mm(found.plane)
    if least < SIDEWAYS * most:
        found = with_pegs(picture, camera_for(found.plane, picture.size_px, 2 * found.error_mm), found)
        plane, sizes_mm = adjust_plane(
            found.plane, NOTHING_SEEN, found.sizes_mm, (0, 1, EDGE), 1, found.landmarks.misses
        )
        found = replace(found, plane=plane, sizes_mm=sizes_mm)
    rings = find_rings(picture, found)
    camera = camera_for(rings.plane, picture.size_px, PLANE_ERROR_MM if rings.seen.all() else found.error_mm)
    if apart_mm(rings.plane, camera) > PLANE_ERROR_MM:
        seen = sight_rings(picture, rings.plane, rings, 3)
        camera, sizes_mm = adjust_camera(camera, seen, rings.sizes_mm, (0, 1, EDGE), 6, found.landmarks.misses)
        rings = replace(rings, sizes_mm=sizes_mm)
    fittings = find_fittings(picture, camera, rings)
    turn = fittings.turn + round((rightward(plane_of(camera)) - fittings.turn) / (np.pi / 2)) * np.pi / 2
    camera, sizes_mm = turned(camera, turn), np.append(rings.sizes_mm, 0)
    spokes = Profiles(picture, camera, Curve.diagonals(sizes_mm[1] + 10, sizes_mm[2] - 10, 8), 5)
    quadrants = spokes.line(QUADRANTS, rings.ink)
    quadrants = replace(quadrants, weight=quadrants.weight * (fittings.quadrant is not None))
    seen = Sightings.joined([sight_rings(picture, camera, rings, 3), quadrants])
    prior = no_prior if rings.seen.all() else found.landmarks.turned(turn).misses
    camera, sizes_mm = adjust_camera(camera, seen, sizes_mm, (0, 1, EDGE), 2, prior)
    width_px, scale = _line_looks(ring_profiles(picture, camera, sizes_mm, 2), rings.ink)
    clear_mm = SHOOTING_LINE_MM + (width_px / 2 + LINE_HALO_PX) / max(scale, 0.3)
    edge_mm = step_radius(picture, camera, sizes_mm[EDGE], EDGE_SPREAD_MM, clear_mm)
    pegs_mm = sizes_mm[0] * directions((fittings.peg - fittings.turn + 1e-9) % (np.pi / 4) + np.arange(8) * np.pi / 4)
    board = CrokinoleBoard(
        rings_mm=(float(sizes_mm[0]), float(sizes_mm[1]), SHOOTING_LINE_MM),
        line_width_mm=_line_width_mm(width_px, scale, _blur_px(picture, camera, edge_mm)),
        edge_mm=float(np.nan_to_num(edge_mm, nan=sizes_mm[EDGE])),
        hole_radius_mm=float(np.nan_to_num(fittings.hole_mm, nan=USUAL.hole_radius_mm)),
        pegs_mm=tuple((x, y) for x, y in pegs_mm.tolist()),
    )
    proof = fittings.count / 3 * (0.2 + 0.8 * rings.proof.clip(0).mean())  # a plate or a target has rings too
    return proof, judged(board, camera, seen, sizes_mm, 0 if rings.seen.all() else found.error_mm)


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
