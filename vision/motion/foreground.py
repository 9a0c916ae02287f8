"""What one frame shows that the empty board doesn't, as plain data: discs, streaks and hands."""

from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Array
from calibration.fit import Fit
from referee.model.board import CarromBoard
from vision.geometry import distances
from vision.motion.hands import HandMap
from vision.motion.net import Output, blobs_in, blocks_near

HOLE_DEPTH_MM = 6.0
PLACE_ERROR_MM = 4.0  # of a disc in the hole; one that leans into it lies further out


class Holes:
    """Crokinole's hole or carrom's pockets, as one camera sees them."""

    def __init__(self, fit: Fit) -> None:
        board = fit.board
        places_mm = np.array(board.pockets_mm if isinstance(board, CarromBoard) else [(0.0, 0.0)])
        self.floors_mm = places_mm - HOLE_DEPTH_MM * fit.camera.lean(places_mm)  # where a disc in each seems to stand
        self.blocks = blocks_near(self.floors_mm)
        if isinstance(board, CarromBoard):
            self._spots_mm, self._reach_mm = places_mm, board.pocket_radius_mm - board.disc_radius_mm / 3
        else:
            self._spots_mm = np.vstack([self.floors_mm, places_mm])
            self._reach_mm = max(board.hole_radius_mm - board.disc_radius_mm, 1) + PLACE_ERROR_MM

    def under(self, points_mm: Array) -> Array:
        """(points, holes): whether a disc that seemed to stand there would have dropped into each."""
        near = distances(points_mm, self._spots_mm) < self._reach_mm
        return near if len(self.floors_mm) > 1 else np.asarray(near.any(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Foreground:
    t: float
    blobs: Array  # of BLOB: discs on the surface or in a hand, doubtful ones too
    sunk: Array  # of BLOB: discs in the hole, the ditch or a pocket, or beside the board
    hands: HandMap
    holes: Array  # the log odds that a disc lies in crokinole's hole, (1,), or in each of carrom's pockets, (4,)

    @classmethod
    def of(cls, t: float, said: Array, holes: Holes) -> "Foreground":
        """From the motion net's outputs."""
        blobs, sunk = blobs_in(said)
        in_holes = said[Output.SUNK][holes.blocks].max(axis=1)
        # Whatever the net takes it for, nothing can stand still over a hole.
        over_holes = holes.under(blobs["at_mm"]) & (blobs["moving"] < 0)[:, None]
        if over_holes.any():
            in_holes = np.maximum(in_holes, np.where(over_holes, blobs["odds"][:, None], -np.inf).max(axis=0))
            is_down = np.asarray(over_holes.any(axis=1))
            blobs, sunk = blobs[~is_down], np.concatenate([sunk, blobs[is_down]])
        return cls(t, blobs, sunk, HandMap(said[Output.HAND] > 0), in_holes)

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
