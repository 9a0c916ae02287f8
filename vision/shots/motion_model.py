"""What it costs to believe that a disc got from one sighting to another, or to a way off the board, unseen.

A cost is the logarithm of the odds against, so costs add up. A disc runs straight and turns at most once between two
sightings, or else did something rarer, which costs more the further it went. Nothing here knows a board's friction.
"""

from dataclasses import dataclass

import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard
from vision.geometry import lengths, off_cushions
from vision.shots.episode import Episode
from vision.shots.runs import FASTEST_MM_S, JITTER_MM, SWERVE

STRAY_MM = 15.0  # the scale of a wander that no straight run explains
IGNORED_VELOCITY = 1.0  # the cost of a known velocity that has nothing to do with where the disc went
TURN = 0.7
SPEEDING = 3.0  # of going faster than it was seen to
MISSED_FRAME = 0.7  # of a frame in which a disc in plain view made no blob
MOST_MISSED = 4.0  # a disc that is missed a few times is likely to be missed again: it is pale, or among others
USUAL_MM_S = 1200.0  # of a disc whose speed was never seen
IN_VIEW_MM = 12.0  # from a hand, where a disc makes a blob of its own
AHEAD_S = np.array([0, 0.01, 0.02, 0.03, 0.045, 0.06, 0.08, 0.1, 0.125, 0.15, 0.18, 0.22, 0.26, 0.3, 0.35, 0.4, 0.5])


@dataclass(frozen=True)
class Ends:
    """Places where discs were last seen, or first seen."""

    t: Array
    at_mm: Array  # (n, 2)
    velocity: Array  # (n, 2); zero where it is not known
    moving: Array  # whether the velocity is known, and more than noise
    due_t: Array  # from when the disc should show elsewhere: later than `t` for one that may have rested until then

    @classmethod
    def of(cls, t: Array, at_mm: Array, velocity: Array | None = None, due_t: Array | None = None) -> "Ends":
        velocity = np.zeros_like(at_mm) if velocity is None else velocity
        return cls(t, at_mm, velocity, lengths(velocity) > 10 * JITTER_MM, t if due_t is None else due_t)

    def __add__(self, other: "Ends") -> "Ends":
        return Ends(
            *(np.concatenate([getattr(self, name), getattr(other, name)]) for name in self.__dataclass_fields__)
        )


@dataclass(frozen=True)
class Links:
    """From each last sighting (rows) to each first one (columns)."""

    costs: Array
    turn_t: Array  # when the disc turned, or set off
    turn_mm: Array


def links(episode: Episode, tails: Ends, heads: Ends) -> Links:
    tail_t, head_t, due_t = tails.t[:, None], heads.t[None], tails.due_t[:, None]
    from_mm, to_mm, before, after = (
        tails.at_mm[:, None],
        heads.at_mm[None],
        tails.velocity[:, None],
        heads.velocity[None],
    )
    gap_s, apart_mm = head_t - tail_t, lengths(to_mm - from_mm)

    # One turn: the time at which the run onward from the tail and the run back from the head come nearest.
    offset_mm, closing = to_mm - after * gap_s[..., None] - from_mm, after - before
    latest_s = np.maximum(np.where(due_t > tail_t, np.minimum(due_t - tail_t, gap_s), gap_s), 0)
    turn_s = (-(offset_mm * closing).sum(axis=-1) / ((closing**2).sum(axis=-1) + 1e-6)).clip(0, latest_s)
    spread_mm = JITTER_MM + SWERVE / 2 * (lengths(before) * turn_s + lengths(after) * np.maximum(gap_s - turn_s, 0))
    turned = lengths(closing) > SWERVE * lengths(before)
    straight = (lengths(offset_mm + closing * turn_s[..., None]) / spread_mm) ** 2 / 2 + np.log(spread_mm / JITTER_MM)
    straight += TURN * (turned & tails.moving[:, None])

    if isinstance(episode.board, CarromBoard):
        onward_mm = before * gap_s[..., None]
        spread_mm = 2 * JITTER_MM + SWERVE * lengths(onward_mm)  # a cushion takes some of its speed
        missed_mm = lengths(off_cushions(episode.board, from_mm + onward_mm) - to_mm)
        rebound = (missed_mm / spread_mm) ** 2 / 2 + np.log(spread_mm / JITTER_MM) + IGNORED_VELOCITY * heads.moving
        straight = np.minimum(straight, np.where(tails.moving[:, None], rebound, np.inf))

    known = tails.moving[:, None].astype(int) + heads.moving
    speed = np.maximum(lengths(before), lengths(after))
    wandering = _wandering(apart_mm) + IGNORED_VELOCITY * known
    wandering += SPEEDING * (tails.moving[:, None] & (apart_mm > STRAY_MM + 1.5 * speed * gap_s))
    set_off_s = (gap_s - apart_mm / np.where(known, speed + 1, USUAL_MM_S)).clip(0, np.maximum(due_t - tail_t, 0))
    wanders = wandering < straight
    turn_t = tail_t + np.where(wanders, np.minimum(set_off_s, latest_s), turn_s)
    turn_mm = from_mm + before * np.where(wanders, 0, turn_s)[..., None]

    missed = np.searchsorted(episode.times, head_t) - np.searchsorted(episode.times, np.maximum(due_t, turn_t), "right")
    on_the_way = [
        episode.clear_mm(turn_t + share * (head_t - turn_t), turn_mm + share * (to_mm - turn_mm))
        for share in (0.2, 0.8)
    ]
    in_view = np.mean(np.array(on_the_way) > IN_VIEW_MM, axis=0)
    costs = np.minimum(straight, wandering) + np.minimum(MISSED_FRAME * missed.clip(0) * in_view, MOST_MISSED)
    possible = (gap_s > 0) & (apart_mm < STRAY_MM + FASTEST_MM_S * gap_s)
    return Links(np.where(possible, costs, np.inf), turn_t, turn_mm)


class Rays:
    """Where discs were heading when they were last seen; or, backwards, where they seem to have come from."""

    def __init__(self, episode: Episode, ends: Ends, backwards: bool = False) -> None:
        ahead_s = -AHEAD_S if backwards else AHEAD_S
        self.times = ends.t[:, None] + ahead_s  # (ends, steps)
        self.straight_mm = ends.at_mm[:, None] + ends.velocity[:, None] * ahead_s[:, None]
        self.at_mm = off_cushions(episode.board, self.straight_mm)
        self.clear_mm = episode.clear_mm(self.times, self.at_mm)
        self._moving = ends.moving
        interval_s = np.median(np.diff(episode.times))
        self._stride_mm = interval_s * np.where(
            ends.moving, np.maximum(lengths(ends.velocity), USUAL_MM_S / 2), 2 * USUAL_MM_S
        )
        self._spread_mm = 2 * JITTER_MM + SWERVE / 2 * lengths(ends.velocity)[:, None] * AHEAD_S
        passed = np.abs(np.diff(episode.frames_at(self.times), axis=1, prepend=episode.frames_at(ends.t)[:, None]))
        missed = np.cumsum(passed * (self.clear_mm > IN_VIEW_MM), axis=1) - 1
        self._missed = np.minimum(MISSED_FRAME * missed.clip(0), MOST_MISSED)

    def reaching(self, short_mm: Array) -> tuple[Array, Array]:
        """The cost of each disc having reached a region, given how far short of it each step is; and the step."""
        short_mm = np.maximum(short_mm, 0)
        straight = (short_mm / self._spread_mm) ** 2 / 2 + np.log(self._spread_mm / 2 / JITTER_MM) + self._missed
        wandering = _wandering(short_mm[:, 0]) + IGNORED_VELOCITY * self._moving
        wandering += np.minimum(MISSED_FRAME * short_mm[:, 0] / self._stride_mm, MOST_MISSED)
        best = straight.min(axis=1)
        return np.minimum(best, wandering), np.where(best < wandering, straight.argmin(axis=1), 0)


def _wandering(distance_mm: Array) -> Array:
    """The further a disc may have gone, the more places there are, and the less likely is each."""
    return 2 * np.log1p(distance_mm / STRAY_MM)
