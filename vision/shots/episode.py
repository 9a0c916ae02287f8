"""Everything between two boards at rest, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from referee.model.board import Board, Colour
from vision.detection.found import Sighting
from vision.motion.hands import HandMap
from vision.state.board import TrackedDisc


class Presence(IntEnum):
    """What a frame shows of the place where a disc was resting."""

    ABSENT = -1
    HIDDEN = 0
    PRESENT = 1


@dataclass(frozen=True)
class Blobs:
    """The spots of a disc's size that were no resting disc, in order of time."""

    frames: Array  # indices into the episode's times
    at_mm: Array  # (n, 2)
    contrasts: Array  # (n, 3): against the surface, in brightness and two hues
    clear_mm: Array  # from any hand


@dataclass(frozen=True)
class Detection:
    """Something that may be a disc, on the board at the episode's end."""

    sighting: Sighting
    error_mm: float  # with the calibration's own
    is_new: bool  # its place doesn't look as it did at the episode's start
    clear_mm: float  # from anything that hides the board


@dataclass(frozen=True)
class Episode:
    board: Board
    before: tuple[TrackedDisc, ...]
    labs: Mapping[Colour, Array]  # how each set looks
    contrasts: Mapping[Colour, Array]  # and how it stands out from the surface
    times: Array  # of the frames that were examined; the first and the last are the two rest states'
    blobs: Blobs
    hands: HandMap  # a map for each frame
    presence: Array  # (frames, before)
    after: tuple[Detection, ...]
    hidden: HandMap  # what could not be seen at the end
    hole_odds: float = 0.0  # the log odds that a disc has come to lie in crokinole's hole
    in_motion: bool = True  # something was seen to move by itself

    def is_in_play(self, origin: int | None) -> bool:
        """Whether a track with this origin is of a disc that lay in play, and not of one brought or lined up."""
        return origin is not None and not self.before[origin].held

    def frames_at(self, times: ArrayLike) -> Array:
        return np.searchsorted(self._between, times)

    def clear_mm(self, times: ArrayLike, points_mm: ArrayLike) -> Array:
        """How far each point was from a hand at its time."""
        return self.hands.clear_mm(points_mm, self.frames_at(times))

    def least_clear_mm(self, at_mm: ArrayLike, from_t: float = -np.inf, to_t: float = np.inf) -> float:
        """How near a hand came to a place in a stretch of time; negative for how deeply it was covered."""
        first, last = self.frames_at([from_t, to_t])
        return float(self.hands.clear_mm(at_mm, np.arange(first, max(first, last) + 1)).min())

    @cached_property
    def departures(self) -> Array:
        """For each disc, the two times between which it left its place, if it did: (before, 2)."""
        windows = np.tile(self.times[[0, -1]], (len(self.before), 1))
        for window, column in zip(windows, self.presence.T, strict=True):
            present = column == Presence.PRESENT
            if not present[-1]:
                # One frame alone may show another disc as it passes.
                last = np.flatnonzero(present[1:] & present[:-1]).max(initial=-1) + 1
                gone = np.flatnonzero(column[last:] == Presence.ABSENT)
                window[:] = self.times[last], self.times[last + gone[0] if len(gone) else -1]
        return windows

    @cached_property
    def _between(self) -> Array:
        return (self.times[1:] + self.times[:-1]) / 2
