"""The ways in which a disc's track can end other than in view on the board, and what it costs to believe each."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from referee.model.board import CarromBoard
from referee.model.observed import Way
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import distances, lengths
from vision.shots.episode import Episode, Presence
from vision.shots.motion_model import Ends, Rays
from vision.state.observation import NEWCOMER

FADES_MM = 12.0  # from a hole's or a pocket's rim, or from the edge: a disc is lost to view this early
TOUCH_MM = 20.0  # from a disc's middle to the fingers that hold it
SKIPS_MM_S = 1200.0  # a faster disc mostly skips over the hole
JUMP_MM_S = 1000.0  # a slower piece can't clear the frame

# Costs, as the logarithm of the odds against.
JUMP = 4.5  # nearly all pieces rebound from the frame
UNDER_A_HAND = 1.5
CATCH_MM_S = 500.0  # the speed at which a disc that goes under a hand costs one more to have stopped there
TAKEN_IN_PLAY = 4.0  # more, for a disc in play to be picked up while others are moving
LOST = 14.0
STAYED = {Presence.PRESENT: 1.5, Presence.HIDDEN: 0.5, Presence.ABSENT: 12.0}  # though the finder doesn't see it there


class Fate(IntEnum):
    FOUND = 0  # on the board at the end
    STAYED = 1  # where it was, hidden or overlooked
    HAND = 2  # under a hand, or taken by one
    HOLE = 3
    DITCH = 4
    POCKET = 5
    JUMPED = 6
    LOST = 7

    @property
    def way(self) -> Way | None:
        return Way.__members__.get(self.name)


@dataclass(frozen=True)
class Endings:
    """For each last sighting (rows) and each fate (columns)."""

    costs: Array
    points: Array  # (t, x_mm, y_mm) of the ending


def endings(episode: Episode, tails: Ends, resting: Array) -> Endings:
    """The first tails are the resting places of those of the episode's discs that `resting` indexes."""
    board, rays, speeds = episode.board, Rays(episode, tails), lengths(tails.velocity)
    costs, steps = np.full((len(tails.t), len(Fate)), np.inf), np.zeros((len(tails.t), len(Fate)), int)
    priors = np.zeros(costs.shape)
    costs[:, Fate.LOST], priors[:, Fate.LOST] = 0, LOST
    costs[:, Fate.HAND], steps[:, Fate.HAND] = rays.reaching(rays.clear_mm - TOUCH_MM)
    priors[:, Fate.HAND] = UNDER_A_HAND + speeds / CATCH_MM_S + out_of_reach(rays.clear_mm.min(axis=1) - TOUCH_MM)
    covered = rays.clear_mm <= 0  # it ends under the hand, and not where it was lost to view
    steps[:, Fate.HAND] = np.where(covered.any(axis=1), covered.argmax(axis=1), steps[:, Fate.HAND])
    over_edge = rays.reaching(-beyond_edge_mm(board, rays.straight_mm) - FADES_MM)
    if isinstance(board, CarromBoard):
        from_pocket_mm = distances(rays.at_mm, board.pockets_mm).min(axis=1).reshape(rays.times.shape)
        costs[:, Fate.POCKET], steps[:, Fate.POCKET] = rays.reaching(from_pocket_mm - board.pocket_radius_mm - FADES_MM)
        costs[:, Fate.JUMPED], steps[:, Fate.JUMPED] = over_edge
        on_the_frame = beyond_edge_mm(board, tails.at_mm) > -board.disc_radius_mm / 3
        priors[:, Fate.JUMPED] = JUMP * (2 - np.minimum(speeds / JUMP_MM_S, 1) - on_the_frame / 2)
    else:
        costs[:, Fate.DITCH], steps[:, Fate.DITCH] = over_edge
        costs[:, Fate.HOLE], steps[:, Fate.HOLE] = rays.reaching(lengths(rays.at_mm) - board.hole_radius_mm)
        priors[:, Fate.HOLE] = (speeds / SKIPS_MM_S) ** 2 / 2 - episode.hole_odds
    for row, index in enumerate(resting.tolist()):
        costs[row, [Fate.STAYED, Fate.HAND]] = 0
        priors[row, [Fate.STAYED, Fate.HAND]] = _stayed(episode, index), taken_cost(episode, index)
        if episode.before[index].held and episode.before[index].score < NEWCOMER:
            priors[row, Fate.LOST] = 0  # it may never have been a disc
    rows = np.arange(len(steps))[:, None]
    return Endings(costs + priors, np.dstack([rays.times[rows, steps], rays.at_mm[rows, steps]]))


def out_of_reach(clear_mm: ArrayLike) -> Array:
    """The cost of a hand having touched a disc from so far."""
    return (np.maximum(np.subtract(clear_mm, TOUCH_MM), 0) / TOUCH_MM) ** 2


def touched_cost(episode: Episode, index: int) -> float:
    """Of a hand having been at one of the discs that lay on the board, when it left."""
    return float(out_of_reach(episode.least_clear_mm(episode.before[index].disc.at_mm, *episode.departures[index])))


def taken_cost(episode: Episode, index: int) -> float:
    """Of that hand having moved it."""
    in_play = episode.in_motion and not episode.before[index].held
    return UNDER_A_HAND + TAKEN_IN_PLAY * in_play + touched_cost(episode, index)


def _stayed(episode: Episode, index: int) -> float:
    tracked, presence = episode.before[index], Presence(episode.presence[-1, index])
    clear_mm = episode.hidden.clear_mm(tracked.disc.at_mm)
    if presence is Presence.ABSENT and clear_mm < 0 and episode.clear_mm(episode.times[-1], tracked.disc.at_mm) > 0:
        presence = Presence.HIDDEN  # by a sleeve of the board's own colour, which only the finder knows for one
    elif presence is Presence.HIDDEN and clear_mm > TOUCH_MM:
        presence = Presence.ABSENT  # it was only in a shadow, where the finder would have seen it
    return STAYED[presence]
