"""Picks out, among a frame's blobs, the discs that move by themselves."""

import numpy as np

from calibration.camera import Array
from referee.board import CarromBoard
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import distances, lengths
from vision.motion.background import Foreground
from vision.play.places import on_base
from vision.scene import BufferedFrame, Scene
from vision.state.board import SAME_PLACE_MM

FREE_MM = 24.0  # from any hand: further than a disc at a fingertip
SLIDING_MM = 56.0  # on a base, where a finger that the background hides may be sliding the striker
WELL_CLEAR_MM = 70.0  # of fingers and their shadows
PLAIN = 0.055  # the contrast of a blob that is worth a closer look; a key frame makes fainter ones
PASSING_S = 0.06  # a blob in motion is somewhere else this long before and after
PASSING_MM = 5.0


def strangers(seen: Foreground, known_mm: Array) -> Array:
    """The blobs, clear of any hand, that are no known disc."""
    board, blobs_mm = seen.rectifier.fit.board, seen.blobs_mm
    wanted = (distances(blobs_mm, known_mm) > SAME_PLACE_MM).all(axis=1) & (seen.blobs_clear_mm > FREE_MM)
    wanted &= (beyond_edge_mm(board, blobs_mm) < -SAME_PLACE_MM) & (lengths(seen.blob_contrasts) > PLAIN)
    if isinstance(board, CarromBoard):
        wanted &= distances(blobs_mm, board.pockets_mm).min(axis=1) > board.pocket_radius_mm + SAME_PLACE_MM
        wanted &= ~on_base(board, blobs_mm) | (seen.from_hands_mm(blobs_mm) > SLIDING_MM)
    return blobs_mm[wanted]


def newcomers(seen: Foreground, other: Foreground, blobs_mm: Array) -> Array:
    """Those of a frame's blobs that are not in another frame."""
    elsewhere = (distances(blobs_mm, other.blobs_mm) > PASSING_MM).all(axis=1)
    return blobs_mm[elsewhere & seen.changed_since(other, blobs_mm)]


def movers(scene: Scene, moment: BufferedFrame) -> Array:
    """The strangers that are only passing."""
    blobs_mm = strangers(scene.seen(moment), scene.table.places_mm())
    for offset_s in (-PASSING_S, PASSING_S):
        if len(blobs_mm):
            blobs_mm = newcomers(scene.seen(moment), scene.seen(scene.at(moment.t + offset_s)), blobs_mm)
    return blobs_mm


def first_motion(scene: Scene, since_t: float) -> BufferedFrame | None:
    """The first recent moment after `since_t` with a mover, if the motion went on from it."""
    moments = [moment for moment in scene.since(since_t) if moment.t < scene.recent[-1].t - PASSING_S / 2]
    onset = next((moment for moment in moments if len(movers(scene, moment))), None)
    if onset is None:
        return None
    first_mm = movers(scene, onset)
    later = (movers(scene, moment) for moment in moments if moment.t > onset.t)
    # Otherwise it was noise, or print that showed between two fingers.
    return onset if any(distances(each, first_mm).max(initial=0) > PASSING_MM for each in later) else None


def in_motion(scene: Scene, moment: BufferedFrame) -> bool:
    """Whether a disc was already well on its way."""
    passing = movers(scene, moment)
    clear_mm = np.minimum(scene.seen(moment).from_hands_mm(passing), -beyond_edge_mm(scene.fit.board, passing))
    return bool((clear_mm > WELL_CLEAR_MM).any())
