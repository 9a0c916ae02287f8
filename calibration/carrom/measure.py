"""Measures a carrom board that has been sighted, and fits the camera."""

from dataclasses import replace

import numpy as np

from calibration.adjust import adjust_camera, no_prior
from calibration.arrays import Array
from calibration.camera import Camera
from calibration.carrom.base import find_base, sight_print
from calibration.carrom.circles import with_circles
from calibration.carrom.frame import frame_distances, hidden_mm, shows_its_wall, sight_frame
from calibration.carrom.pockets import QUARTER_MIDDLE, Pockets, find_pockets
from calibration.fit import Fit
from calibration.lens import camera_for
from calibration.locate import Alignment
from calibration.picture import Picture
from calibration.quality import judged
from calibration.trace import DIAGONALS, Sightings
from referee.model.board import CARROM_HALF_MM, CarromBoard

INNER, OUTER, ARROWS, FRAME, POCKETS = 0, 1, 2, 3, 7  # the curves; the frame has one for each side
POCKET_GAP_MM = 2.0  # usual, between a pocket and the frame
PLAIN_POCKET = 0.45
POCKETS_MM = (CARROM_HALF_MM - 52, CARROM_HALF_MM + 12)  # how far along each axis their centres may be
BEYOND_CHANCE = (0.4, 0.8)  # what a proof comes to on wood grain or a bare corner, and on a plain board
POCKET_WEIGHT = 2.0
LINES_ALONE = 0.05  # the most proof that they give
WHOLE_PRINT = 0.5  # the proof of each base line, and of the arrows
BORNE_OUT = 0.45  # the mean proof of the base lines and of the third plainest pocket


def measure_carrom(picture: Picture, found: Alignment) -> tuple[float, Fit]:
    """How much of a board was traced in the picture, from 0 to 1, and the fit. The frame sets its scale."""
    base, print_proofs = find_base(picture, found)
    camera = (
        camera_for(base.plane, picture.size_px) if base else camera_for(found.plane, picture.size_px, found.error_mm)
    )
    pockets = find_pockets(picture, camera, POCKETS_MM, 6 if base else 16)
    plain = np.sort(pockets.proof)[-2] > PLAIN_POCKET
    centre_mm = pockets.centre_mm(camera)
    half_mm = centre_mm + pockets.to_frame_mm() + POCKET_GAP_MM if plain else CARROM_HALF_MM
    hidden = hidden_mm(camera)
    spread_mm = (12 if pockets.quarter else 6) if plain else 12
    sides_mm = frame_distances(picture, camera, half_mm - hidden * 0.8, spread_mm + hidden / 2)
    shown = np.isfinite(sides_mm)
    true = shown & (hidden < 1)
    sizes_mm = np.array(
        [*(base.lines_mm if base else found.sizes_mm[:2]), 0, *np.where(shown, sides_mm, half_mm), centre_mm]
    )
    # Print is often a little off the frame's centre, so where there is print the frame only shows the lens's bend.
    if not base and true.any():
        sizes_mm[FRAME:POCKETS][true] = np.median(sides_mm[true])
    free = [INNER, *range(FRAME, POCKETS)] if base else [*(FRAME + np.flatnonzero(~true)), POCKETS]
    for reach_mm in (6, 3):
        frame = sight_frame(picture, camera, sizes_mm[FRAME:POCKETS], FRAME, reach_mm)
        frame = replace(frame, weight=frame.weight * shown[frame.curve - FRAME] * (0.5 if base else 1))
        marks = sight_print(picture, camera, sizes_mm, base.ink, reach_mm) if base else _as_sightings(pockets, camera)
        seen = Sightings.joined([marks, frame])
        camera, sizes_mm = adjust_camera(camera, seen, sizes_mm, free, 3, no_prior if base else found.landmarks.misses)
    if true.any():
        # A shadow or the picture's border can pass for a side, so the pockets or the net have a casting vote.
        votes_mm = sizes_mm[FRAME:POCKETS][true]
        if np.ptp(votes_mm) > 2 * POCKET_GAP_MM:
            votes_mm = np.append(votes_mm[np.argsort(np.abs(votes_mm - half_mm))[:2]], half_mm)
        # Where a wall shows in full its top is too far out to mislead, and a shadow only ever lies inside its foot.
        half_mm = float(sizes_mm[FRAME:POCKETS][true & shows_its_wall(camera)].max(initial=np.median(votes_mm)))
    scale = CARROM_HALF_MM / half_mm
    x, y, z = (scale * far_mm for far_mm in camera.translation_mm)
    camera, sizes_mm = replace(camera, translation_mm=(x, y, z)), scale * sizes_mm
    board = (
        _with_pockets(CarromBoard(base_seen=bool(base)), pockets, camera, scale)
        if plain
        else CarromBoard(base_seen=bool(base))
    )
    if base:
        board = replace(board, base_lines_mm=(float(sizes_mm[INNER]), float(sizes_mm[OUTER])))
        board = with_circles(board, picture, camera, base.ink)
    pocket_proofs, lines_proof = np.sort(pockets.proof), print_proofs[:2].mean()
    # A picture frame has lines too, so they count only beside pockets or arrows.
    fittings = np.interp([pocket_proofs[-2:].mean(), print_proofs[2]], BEYOND_CHANCE, (0, 1))
    proof = float(fittings.mean() * (1 + lines_proof) / 2)
    if pockets.in_view.min() == 0:  # in a close-up the lines may be all there is, and then the net must be sure
        proof += LINES_ALONE * float(np.interp(print_proofs[:2].max(), BEYOND_CHANCE, (0, 1)))
    if base:
        # A skewed fit can lie on half of the lines and on two pockets, but not on more of either.
        traced = (plain or true.any()) and (lines_proof + pocket_proofs[1]) / 2 > BORNE_OUT
        traced |= base.proof.min() > WHOLE_PRINT  # nor on both lines and the arrows, which a close-up may show alone
    else:
        traced = pockets.proof.min() > PLAIN_POCKET
    return proof, judged(board, camera, seen, sizes_mm, 0 if traced else found.error_mm)


def _as_sightings(pockets: Pockets, camera: Camera) -> Sightings:
    """Each pocket lies on two lines, one along each of its sides."""
    normals = np.sign(camera.to_mm(pockets.centres_px))[:, None] * np.eye(2)
    return Sightings(
        np.repeat(pockets.centres_px, 2, axis=0),
        np.full(8, POCKETS),
        normals.reshape(-1, 2),
        np.full(8, 0.4),  # they are placed to a couple of millimetres, however sharp the picture
        np.repeat(POCKET_WEIGHT * pockets.proof, 2),
    )


def _with_pockets(board: CarromBoard, pockets: Pockets, camera: Camera, scale: float) -> CarromBoard:
    radius_mm, centre_mm = scale * pockets.radius_mm, pockets.centre_mm(camera)
    if pockets.quarter:
        radius_mm, centre_mm = radius_mm * (1 - QUARTER_MIDDLE), centre_mm - radius_mm * QUARTER_MIDDLE
    centres_mm: Array = np.sign(DIAGONALS) * centre_mm
    return replace(board, pockets_mm=tuple((x, y) for x, y in centres_mm.tolist()), pocket_radius_mm=radius_mm)
