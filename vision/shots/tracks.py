"""What became of one disc in an episode."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calibration.arrays import Array
from referee.model.board import Colour
from vision.geometry import lengths
from vision.motion.movers import FREE_MM, STILL_MM
from vision.shots.fates import Fate

BLOB_ERROR_MM = 3.0
UNSEEN = -1.0  # in place of the distance from a hand, at a point of a path that was worked out and not seen


@dataclass(frozen=True, eq=False)
class Track:
    origin: int | None  # an index into the episode's `before`; none for a disc that a hand brought
    colour: Colour | None  # none for a set that has not been met
    points: Array  # (n, 3): t, x_mm, y_mm, from where it set off to where it ended
    clear_mm: Array  # from any hand at each point, or UNSEEN
    fate: Fate
    detection: int | None = None  # an index into the episode's `after`, for a disc that was found
    start_cost: float = 0.0  # of a disc that a hand brought having set off from the starting line

    @property
    def start_t(self) -> float:
        return float(self.points[0, 0])

    @property
    def start_mm(self) -> Array:
        return self.points[0, 1:]

    @property
    def end_mm(self) -> Array:
        return self.points[-1, 1:]

    def at(self, times: float | Array) -> Array:
        return np.stack([np.interp(times, self.points[:, 0], self.points[:, axis]) for axis in (1, 2)], axis=-1)

    @cached_property
    def path(self) -> Array:
        """The points up to the one where it stopped."""
        away = np.flatnonzero(lengths(self.points[:, 1:] - self.end_mm) > STILL_MM)
        last = away.max(initial=-1) + 1
        return np.vstack([self.points[:last], [self.points[last, 0], *self.end_mm]])

    @property
    def free_reach_mm(self) -> float:
        """How far from its start it was seen, clear of any hand."""
        return float(lengths(self.points[self.clear_mm >= FREE_MM, 1:] - self.start_mm).max(initial=0))

    @property
    def was_seen_to_stop(self) -> bool:
        seen_mm = self.points[self.clear_mm != UNSEEN, 1:]
        return len(seen_mm) > 1 and bool(lengths(seen_mm[-1] - seen_mm[-2]) < STILL_MM)
