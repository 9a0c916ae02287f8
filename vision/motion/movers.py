"""Picks out, among a frame's blobs, the discs that move by themselves."""

from calibration.arrays import Array
from referee.model.board import CarromBoard
from vision.detection.found import LIKELY
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import distances, from_starting_line_mm
from vision.motion.foreground import Foreground

FREE_MM = 24.0  # from any hand: further than a disc at a fingertip
SAME_PLACE_MM = 9.0  # between a blob and the disc that it shows
LINING_UP_MM = 60.0  # from the starting line, and from fingers that the background may hide
STILL_MM = 2.5  # a blob that moves less has not moved


def unmatched_blobs(seen: Foreground, known_mm: Array, streaks: bool = False) -> Array:
    """The blobs on the surface, clear of any hand, that are discs but no known one; or that may be `streaks` of one."""
    board, blobs_mm = seen.rectifier.fit.board, seen.blobs_mm
    wanted = (distances(blobs_mm, known_mm) > SAME_PLACE_MM).all(axis=1) & (seen.blobs_clear_mm >= FREE_MM)
    wanted &= beyond_edge_mm(board, blobs_mm) < -SAME_PLACE_MM
    wanted &= seen.may_move if streaks else seen.blob_chances > LIKELY
    if isinstance(board, CarromBoard):
        wanted &= distances(blobs_mm, board.pockets_mm).min(axis=1) > board.pocket_radius_mm + SAME_PLACE_MM
    return blobs_mm[wanted]


def movers(seen: Foreground, other: Foreground, blobs_mm: Array) -> Array:
    """Those of a frame's blobs that are not in another frame, and are not being lined up."""
    lining_up = from_starting_line_mm(seen.rectifier.fit.board, blobs_mm) < LINING_UP_MM
    blobs_mm = blobs_mm[~(lining_up & (seen.hands.clear_mm(blobs_mm) < LINING_UP_MM))]
    elsewhere = (distances(blobs_mm, other.blobs_mm) > STILL_MM).all(axis=1)
    return blobs_mm[elsewhere & seen.stirred_since(other, blobs_mm)]
