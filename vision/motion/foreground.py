"""What one frame shows that the empty board doesn't, as plain data: discs, streaks and hands."""

from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Array
from calibration.fit import Fit
from referee.model.board import CarromBoard
from vision.geometry import distances
from vision.motion.hands import HandMap
from vision.motion.net import Output, blobs_in, blobs_near

HOLE_DEPTH_MM = 6.0
PLACE_ERROR_MM = 4.0  # of a disc in the hole; one that leans into it lies further out


@dataclass(frozen=True, eq=False)
class Foreground:
    t: float
    blobs: Array  # of BLOB: discs on the surface or in a hand, doubtful ones too
    sunk: Array  # of BLOB: discs in the hole, the ditch or a pocket, or beside the board
    hands: HandMap
    holes: Array  # the log odds that a disc lies in crokinole's hole, (1,), or in each of carrom's pockets, (4,)

    @classmethod
    def of(cls, t: float, said: Array, fit: Fit) -> "Foreground":
        """From the motion net's outputs."""
        blobs, sunk = blobs_in(said, Output.DISC), blobs_in(said, Output.SUNK)
        # Whatever the net takes it for, nothing can stand still over a hole.
        over_holes = is_over_holes(fit, blobs["at_mm"]) & (blobs["moving"] < 0)[:, None]
        holes = blobs_near(said, Output.SUNK, holes_mm(fit))["odds"]
        holes = np.vstack([holes, np.where(over_holes, blobs["odds"][:, None], -np.inf)]).max(axis=0)
        is_down = np.asarray(over_holes.any(axis=1))
        return cls(t, blobs[~is_down], np.concatenate([sunk, blobs[is_down]]), HandMap(said[Output.HAND] > 0), holes)

    def at_rest(self, t: float) -> "Foreground":
        """The same picture, standing for a later moment at which nothing had changed. What was a streak is no disc."""
        blobs = self.blobs[(self.blobs["moving"] < 0) | (self.blobs["odds"] > 2)]
        blobs["moving"], blobs["streak_mm"] = -np.abs(blobs["moving"]), 0
        return replace(self, t=t, blobs=blobs)

    def lacks(self, blobs: Array, within_mm: float, sunk: bool = False) -> Array:
        """For each of another frame's blobs, whether this frame shows its place, and nothing like a disc near it."""
        own = self.sunk if sunk else self.blobs
        apart_mm = distances(blobs["at_mm"], own["at_mm"]).min(axis=1, initial=np.inf)
        return (apart_mm > within_mm) & (self.hands.clear_mm(blobs["at_mm"]) > 0)


def is_over_holes(fit: Fit, points_mm: Array) -> Array:
    """(points, holes): whether a disc that seemed to stand there would have dropped into the hole, or each pocket."""
    board = fit.board
    if isinstance(board, CarromBoard):
        return distances(points_mm, board.pockets_mm) < board.pocket_radius_mm - board.disc_radius_mm / 3
    apart_mm = distances(points_mm, np.vstack([holes_mm(fit), (0, 0)])).min(axis=1, keepdims=True)
    return apart_mm < max(board.hole_radius_mm - board.disc_radius_mm, 1) + PLACE_ERROR_MM


def holes_mm(fit: Fit) -> Array:
    """Where a disc in the hole, or in each pocket, seems to stand: (holes, 2)."""
    places_mm = np.array(fit.board.pockets_mm if isinstance(fit.board, CarromBoard) else [(0.0, 0.0)])
    return places_mm - HOLE_DEPTH_MM * fit.camera.lean(places_mm)
