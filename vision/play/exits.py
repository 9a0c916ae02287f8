"""Where the discs went that a shot took off the surface."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import dist

import numpy as np

from calibration.camera import Array
from referee.board import Board, CarromBoard, Colour, CrokinoleBoard
from referee.observed import Certainty, Exit, Way
from vision.detection.found import LIKELY
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import distances, lengths
from vision.play.places import NEAR_MM, UNSEEN_S
from vision.play.tracks import Track
from vision.state.observation import BoardObservation, in_hole_mm

LAST_SEEN_MM = 110.0  # from an exit: a fast disc covers this between two frames
FILLED = 0.07  # the change in the hole's look that shows a disc; and below half of it, that there is none
BLURRED_MM_S = 600.0  # a disc that is lost at this speed, and is nowhere on the board, has run on into the ditch


@dataclass(frozen=True)
class Fate:
    """What became of a disc that is not on the surface. With no exit, it is hidden or was lost."""

    exit: Exit | None
    doubt: str = ""


def fates(
    gone: Sequence[Track], reading: BoardObservation, standing_mm: Array, strays_mm: Sequence[Array]
) -> list[Fate]:
    board = reading.seen.rectifier.fit.board
    if isinstance(board, CarromBoard):
        stray_went_down = distances(np.array(strays_mm), board.pockets_mm).min(initial=np.inf) < LAST_SEEN_MM
        return [_carrom_fate(board, track, reading, bool(stray_went_down)) for track in gone]
    filled = _hole_filled(board, reading, standing_mm)
    nearest = min(
        gone, key=lambda t: ((Way.HOLE, None, Way.DITCH).index(t.way_out(board)), lengths(t.at_mm)), default=None
    )
    return [_crokinole_fate(board, track, reading, filled if track is nearest else False) for track in gone]


def bounce_back(board: Board, track: Track, others_mm: Array) -> Exit | None:
    """The visit to the ditch of a disc that ended on the surface: it turned back at the edge, with nothing to hit."""
    if isinstance(board, CarromBoard) or len(track.points) < 4:
        return None
    path = np.array(track.points)
    radii = lengths(path[:, 1:])
    turn = int(np.argmin(radii[: np.flatnonzero(radii > board.rings_mm[1]).max(initial=0) + 1]))
    turn += int(np.argmax(radii[turn:]))
    came_back = (
        dist(path[turn, 1:], path[0, 1:]) > LAST_SEEN_MM and radii[turn] - radii[turn:].min() > board.disc_radius_mm
    )
    alone = distances(path[turn, 1:], others_mm).min(initial=np.inf) > 5 * board.disc_radius_mm
    if not came_back or not alone or radii[turn] < board.rings_mm[2] - NEAR_MM:
        return None
    certainty = Certainty.SEEN if radii[turn] > board.edge_mm - board.disc_radius_mm / 2 else Certainty.POSSIBLE
    return Exit(float(path[turn, 0]), track.piece.disc.id, Way.DITCH, certainty)


def _exit(track: Track, way: Way, certainty: Certainty) -> Exit:
    return Exit(round(track.seen_t, 3), track.piece.disc.id, way, certainty)


def _under_a_hand(track: Track, reading: BoardObservation) -> bool:
    return bool(reading.hides([track.at_mm, track.at_mm + UNSEEN_S * track.velocity], NEAR_MM).any())


def _carrom_fate(board: CarromBoard, track: Track, reading: BoardObservation, stray_went_down: bool) -> Fate:
    way, is_coin = track.way_out(board), track.piece.disc.colour is not Colour.STRIKER
    over_the_frame = way is Way.JUMPED and beyond_edge_mm(board, track.at_mm) > -track.piece.radius_mm / 2
    if way is Way.POCKET or (stray_went_down and is_coin and not over_the_frame and not _under_a_hand(track, reading)):
        return Fate(_exit(track, Way.POCKET, Certainty.SEEN))
    if _under_a_hand(track, reading):
        return Fate(None)
    if way is Way.JUMPED:
        unseen = "A piece has gone, and may have jumped off the board."
        return Fate(_exit(track, way, Certainty.INFERRED), unseen * (not over_the_frame))
    return Fate(_exit(track, Way.POCKET, Certainty.INFERRED), "A piece has gone, but was not seen to reach a pocket.")


def _crokinole_fate(board: CrokinoleBoard, track: Track, reading: BoardObservation, filled: bool | None) -> Fate:
    way = track.way_out(board)
    if filled and way is Way.DITCH:
        return Fate(_exit(track, way, Certainty.INFERRED), "No disc was seen to drop, but the hole looks different.")
    if filled:
        return Fate(_exit(track, Way.HOLE, Certainty.SEEN if way else Certainty.INFERRED))
    if way is Way.HOLE and filled is None:
        dropped = lengths(track.at_mm) < board.hole_radius_mm + NEAR_MM
        return Fate(_exit(track, way, Certainty.INFERRED if dropped else Certainty.POSSIBLE))
    if way is Way.DITCH:
        return Fate(_exit(track, way, Certainty.SEEN))
    if _under_a_hand(track, reading):
        return Fate(None)
    if way is Way.HOLE:
        return Fate(_exit(track, way, Certainty.POSSIBLE))
    fast = lengths(track.velocity) > BLURRED_MM_S and filled is False
    return Fate(_exit(track, Way.DITCH, Certainty.INFERRED), "A disc has gone, but was not seen to leave." * (not fast))


def _hole_filled(board: CrokinoleBoard, reading: BoardObservation, standing_mm: Array) -> bool | None:
    """Whether the hole looks otherwise than before the shot; None if that can't be told."""
    seen = reading.seen
    radii = lengths(seen.rectifier.grid.grid_mm - in_hole_mm(seen.rectifier.fit))
    in_view = ~(reading.hidden | seen.rectifier.footprints(standing_mm, 5))
    hole = in_view & (radii < 0.8 * board.hole_radius_mm)
    around = in_view & (radii > 1.6 * board.hole_radius_mm) & (radii < 3 * board.hole_radius_mm)
    if hole.sum() < 8 or not around.any():
        return None
    change = np.median(lengths(seen.raw[hole] - np.median(seen.raw[around], axis=0)))
    if change > FILLED:
        return True
    return None if change > FILLED / 2 or (reading.in_hole and reading.in_hole.score > LIKELY) else False
