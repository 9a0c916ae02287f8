"""What became of one disc in an episode."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from calibration.arrays import Array
from referee.model.board import Colour
from referee.model.observed import Way
from vision.geometry import lengths
from vision.motion.net import is_free


class Fate(IntEnum):
    """How a track ends. The fate model gives odds for each of those before FOUND."""

    STAYED = 0  # about where it was last seen, though the reading doesn't show it
    HIDDEN = 1  # somewhere else, under a hand or a head
    TAKEN = 2  # by a hand
    HOLE = 3
    DITCH = 4
    POCKET = 5
    JUMPED = 6
    LOST = 7  # somewhere else in plain view, where the reading doesn't show it
    FOUND = 8  # in the reading at the end
    GHOST = 9  # it never was a disc

    @property
    def way(self) -> Way | None:
        return Way.__members__.get(self.name)

    @property
    def is_on_the_board(self) -> bool:
        return self in (Fate.STAYED, Fate.HIDDEN, Fate.FOUND)


@dataclass(frozen=True, eq=False)
class Track:
    origin: int | None  # an index into the discs before; none for a disc that was not among them
    colour: Colour
    points: Array  # of END, in order: the disc before if it is one, each blob, and the detection if it has one
    times: Array  # of the points
    fate: Fate
    end_mm: Array  # where it lies, or where it left the surface or was lost to view
    detection: int | None = None  # an index into the detections at the end
    odds: float = 0.0  # the log odds of its tracklets being discs, added up

    @property
    def start_mm(self) -> Array:
        return self.points["at_mm"][0]

    @cached_property
    def free(self) -> Array:
        """Whether it was sliding by itself at each point."""
        return is_free(self.points) & (self.points["blobs"] > 0)

    @property
    def sets_off(self) -> list[int]:
        """The index of the first point of each free slide."""
        return [index for index in np.flatnonzero(self.free).tolist() if not self.free[max(index - 2, 0) : index].any()]

    @property
    def free_reach_mm(self) -> float:
        """How far from its start it was seen sliding by itself."""
        return float(lengths(self.points["at_mm"][self.free] - self.start_mm).max(initial=0))

    @property
    def was_seen_to_stop(self) -> bool:
        """Whether it lay still and free after it had last slid."""
        later = self.points[np.flatnonzero(self.free).max(initial=0) + 1 :]
        return bool(((later["moving"] < 0) & (later["held"] < 0)).any())
