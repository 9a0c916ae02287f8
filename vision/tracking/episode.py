"""Everything between two boards at rest, as plain data. This is where pixels end."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from referee.model.board import Board
from vision.geometry import distances
from vision.motion.foreground import Foreground
from vision.motion.hands import HandMap
from vision.motion.net import BLOB
from vision.state.reading import Reading


@dataclass(frozen=True, eq=False)
class Episode:
    board: Board
    start: Reading
    frames: Sequence[Foreground]  # those that were examined; the first and the last are the two readings'
    end: Reading
    in_motion: bool = False  # something was seen to move by itself
    awaits_hands: bool = False  # they hid a part of the last shot's result, and the next episode may show it
    doubts: tuple[str, ...] = ()  # sentences on what spoiled the film

    @cached_property
    def times(self) -> Array:
        return np.array([each.t for each in self.frames])

    @cached_property
    def steps_s(self) -> Array:
        """The time between frames, at each."""
        return np.gradient(self.times)

    @cached_property
    def blobs(self) -> Array:
        """Of all frames, in order."""
        return np.concatenate([each.blobs for each in self.frames], dtype=BLOB)  # NumPy is slow to work that out

    @cached_property
    def blob_frames(self) -> Array:
        return np.repeat(np.arange(len(self.frames)), [len(each.blobs) for each in self.frames])

    @cached_property
    def holes(self) -> Array:
        """(frames, holes): the log odds of a disc in the hole, or in each pocket."""
        return np.array([each.holes for each in self.frames])

    @cached_property
    def hands(self) -> HandMap:
        return HandMap.stacked([each.hands for each in self.frames])

    @cached_property
    def newly_sunk(self) -> Array:
        """The blobs in the hole, the ditch or a pocket at the end, at places that were plainly empty at the start."""
        sunk = self.frames[-1].sunk
        return sunk[(sunk["odds"] > 0) & self.frames[0].lacks(sunk, self.board.disc_radius_mm, sunk=True)]

    def frames_at(self, times: ArrayLike) -> Array:
        """The index of the nearest frame to each time."""
        return np.searchsorted((self.times[1:] + self.times[:-1]) / 2, times)

    def least_clear_mm(self, points_mm: Array, first: ArrayLike = 0, last: ArrayLike | None = None) -> Array:
        """How near a hand came to each of these points, (n, 2), from one frame to another, both included."""
        frames = np.arange(len(self.frames))[:, None]
        frames = frames.clip(first, np.minimum(len(frames) if last is None else last, len(frames) - 1))
        return self.hands.clear_mm(points_mm, frames).min(axis=0)

    def joined(self, later: Sequence["Episode"]) -> "Episode":
        """This episode and those that follow it, as one."""
        frames = [*self.frames, *(frame for each in later for frame in each.frames[1:])]
        doubts = tuple(dict.fromkeys(doubt for each in (self, *later) for doubt in each.doubts))
        return replace(later[-1], start=self.start, frames=frames, doubts=doubts)

    def completed(self, later: Reading) -> "Episode":
        """The same episode, with what a later reading shows of the places that were hidden at its end."""
        end, radius_mm = self.end, self.board.disc_radius_mm

        def uncovered(points_mm: ArrayLike) -> Array:
            was_mm = end.hidden.clear_mm(points_mm)
            return (was_mm < radius_mm) & (later.hidden.clear_mm(points_mm) > np.maximum(was_mm, 0))

        kept = end.detections[~uncovered(end.detections["at_mm"])]
        shown = later.detections[uncovered(later.detections["at_mm"])]
        shown = shown[(distances(shown["at_mm"], kept["at_mm"]) > radius_mm).all(axis=1)]
        whole = replace(
            end, detections=np.concatenate([kept, shown]), hidden=HandMap(end.hidden.mask & later.hidden.mask)
        )
        if uncovered((0, 0)):
            whole = replace(whole, hole_finder=later.hole_finder, hole_look=later.hole_look)
        return replace(self, end=whole)
