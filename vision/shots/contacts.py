"""What hit what in a shot, and which discs came back from the ditch."""

from collections.abc import Mapping, Sequence

import numpy as np

from calibration.arrays import Array
from referee.model.board import Board, CarromBoard
from referee.model.observed import Certainty, Contact
from vision.geometry import distances, lengths
from vision.shots.analyse import SURE, Account
from vision.shots.changes import CORNER_MM, passes, resting_point
from vision.shots.launches import REACH_MM, Launch
from vision.shots.update import point
from vision.tracking.tracks import Track


def contacts(account: Account, launch: Launch, ids: Mapping[Track, int]) -> tuple[Contact, ...]:
    """Each struck disc was hit by the one that passed nearest as it left, among those that were already going."""
    tracks = [launch.track, *account.struck]
    rests = np.array([resting_point(each) for each in tracks])
    gaps_mm, times = passes(account.graph, tracks, rests, (launch.track, np.array([launch.t, *launch.at_mm])))
    going, found = {0: launch.t}, []
    while waiting := [index for index in range(len(tracks)) if index not in going]:
        # A disc that may not have been struck at all is unlikely to have struck another.
        _, by, on = min(
            (gaps_mm[by, on] + REACH_MM * (by > 0 and account.changes[tracks[by]].struck < 0), by, on)
            for by in going
            for on in waiting
        )
        going[on], odds = max(float(times[by, on]), going[by] + 1e-3), account.changes[tracks[on]].struck
        sure = Certainty.SEEN if gaps_mm[by, on] < 2 * CORNER_MM else Certainty.INFERRED
        # It moved, but if the shot was followed all the way and nothing came near it, the shot may not have moved it.
        is_apart = (
            gaps_mm[by, on] > 2 * REACH_MM
            and bool(np.all(np.diff(launch.flight["frame"][:-1]) == 1))
            and len(launch.flight) > 5
        )
        certainty = sure if odds > SURE / 2 and not is_apart else Certainty.POSSIBLE
        at_mm = point(rests["at_mm"][on])
        found.append(Contact(round(going[on], 3), ids[tracks[by]], ids[tracks[on]], certainty, at_mm, round(odds, 1)))
    return tuple(sorted(found, key=lambda contact: contact.t))


def ditch_visit(board: Board, path: Array, others_mm: Sequence[Array]) -> tuple[float, bool] | None:
    """When a disc that ended on the surface turned back at the edge with nothing to hit, and whether that is sure.

    `path` is (points, 3): t, x_mm and y_mm. `others_mm` are the places of the discs that it could have hit.
    """
    if isinstance(board, CarromBoard) or len(path) < 4:
        return None
    radii = lengths(path[:, 1:])
    innermost = int(np.argmin(radii[: np.flatnonzero(radii > board.rings_mm[1]).max(initial=0) + 1]))
    turn = innermost + int(np.argmax(radii[innermost:]))
    near_the_line_mm = board.rings_mm[2] - 1.5 * board.disc_radius_mm
    left_the_start = lengths(path[: turn + 1, 1:] - path[0, 1:]).max() > 2 * REACH_MM or radii[0] < near_the_line_mm
    came_back = radii[turn] - radii[turn:].min() > board.disc_radius_mm
    alone = distances(path[turn, 1:], others_mm).min(initial=np.inf) > 3 * board.disc_radius_mm
    if not (left_the_start and came_back and alone) or radii[turn] < near_the_line_mm:
        return None
    return float(path[turn, 0]), bool(radii[turn] > board.edge_mm - board.disc_radius_mm)
