"""Where a disc, a fingertip or a head is at each moment."""

from bisect import bisect_right
from math import inf
from typing import NamedTuple

GLIDE_KEYS = 8  # enough for a hand's speeding up and slowing down to look smooth


class Pose(NamedTuple):
    at: complex
    height_mm: float = 0.0  # of the underside; negative in the hole, the ditch or a pocket
    curl: float = 0.6  # of a hand's fingers, from 0 when it is open to 1 for a fist
    slope: complex = 0j  # how much a disc rises for each millimetre across it, when it rolls on its edge

    def toward(self, other: "Pose", share: float) -> "Pose":
        return Pose(
            self.at + share * (other.at - self.at),
            self.height_mm + share * (other.height_mm - self.height_mm),
            self.curl + share * (other.curl - self.curl),
            self.slope + share * (other.slope - self.slope),
        )


class Track:
    """Poses at key times, joined by straight lines. The thing is in view from its first key until `end_t`."""

    def __init__(self, t: float, pose: Pose) -> None:
        self.times, self.poses, self.end_t = [t], [pose], inf

    def shows(self, t: float) -> bool:
        return self.times[0] <= t < self.end_t

    def pose(self, t: float) -> Pose:
        later = bisect_right(self.times, t)
        if later in (0, len(self.times)):
            return self.poses[max(0, later - 1)]
        began, ended = self.times[later - 1 : later + 1]
        return self.poses[later - 1].toward(self.poses[later], (t - began) / (ended - began))

    def key(self, t: float, pose: Pose) -> None:
        """Be at `pose` at `t`, dropping whatever was planned from then on."""
        while self.times and self.times[-1] >= t:
            del self.times[-1], self.poses[-1]
        self.times.append(t)
        self.poses.append(pose)

    def glide(self, t: float, seconds: float, goal: Pose) -> None:
        """Move as a hand does, starting and ending gently."""
        start = self.pose(t)
        for step in range(GLIDE_KEYS + 1):
            share = step / GLIDE_KEYS
            self.key(t + share * seconds, start.toward(goal, share * share * (3 - 2 * share)))
