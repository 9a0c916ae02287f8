"""What hit what in a shot, and which discs came back from the ditch."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot

import numpy as np

from referee.model.board import CarromBoard, Colour
from vision.geometry import distances, from_segments_mm, lengths
from vision.motion.movers import FREE_MM
from vision.shots.episode import Episode, Presence
from vision.shots.fates import Fate, taken_cost
from vision.shots.tracks import UNSEEN, Track

PATH_MM = 7.0  # the error of a path through blobs
UNSEEN_SWERVE = 0.12  # and its growth along a stretch that was not seen
LATE_MM_S = 400.0  # the gap that is as bad as a second between a pass and a departure
READING_SHARE = 0.6  # of two readings' stated errors, which is not common to both
LEAST_NOISE_MM = 0.6

# Costs, as the logarithm of the odds against.
STRUCK = 3.0  # a disc that passes so near as to seem to touch another more often doesn't, or moves it plainly
MOST_OFF_PATH = 4.0  # a path that was misread can be anywhere
UNEXPLAINED = 8.0
SLID_FREELY = 3.0  # more for a hand, which seldom sends a disc sliding while a shot is on


@dataclass(frozen=True)
class Cause:
    """The likeliest way for a resting disc to have been struck, against its having been left alone or moved by hand."""

    by: Track
    t: float
    odds: float  # logarithmic
    seen: bool  # the striking disc was seen to come near


def causes(episode: Episode, shot: Track, tracks: Sequence[Track]) -> dict[Track, Cause]:
    """For each disc in play that may have been struck. Those that were can strike others in turn."""
    waiting = [track for track in tracks if track is not shot and episode.is_in_play(track.origin)]
    rivals = {track: _rival(episode, track) for track in waiting}
    waiting = [track for track in waiting if rivals[track] > STRUCK / 3]
    passes = {track: _nearest_pass(episode, shot, track) for track in waiting}
    found: dict[Track, Cause] = {}
    while passes:
        track = min(passes, key=lambda each: passes[each][0])
        off_path, t, by = passes.pop(track)
        t = max(t, found[by].t + 1e-3 if by in found else shot.start_t)
        found[track] = Cause(by, t, rivals[track] - STRUCK - min(off_path, MOST_OFF_PATH), off_path < 1)
        if found[track].odds > 0 and len(track.points) > 1:
            for other in passes:
                passes[other] = min(passes[other], _nearest_pass(episode, track, other), key=lambda each: each[0])
    return found


def noise_mm(episode: Episode, track: Track) -> float:
    """One standard deviation of the shift between two readings of a disc that has not moved."""
    was = 0.0 if track.origin is None else episode.before[track.origin].disc.error_mm
    now = 0.0 if track.detection is None else episode.after[track.detection].error_mm
    return max(LEAST_NOISE_MM, READING_SHARE * hypot(was, now))


def shift_mm(episode: Episode, track: Track) -> float:
    if track.detection is None:
        return 0.0 if track.fate is Fate.STAYED else np.inf
    return float(lengths(episode.after[track.detection].sighting.at_mm - track.start_mm))


def _rival(episode: Episode, track: Track) -> float:
    """The cost of the likeliest account in which a disc was not struck."""
    assert track.origin is not None
    if track.fate is Fate.STAYED:
        return STRUCK - 1 if episode.presence[-1, track.origin] == Presence.HIDDEN else 0.0
    noise = (shift_mm(episode, track) / noise_mm(episode, track)) ** 2 / 2
    if noise < STRUCK:
        return noise
    by_hand = taken_cost(episode, track.origin) + SLID_FREELY * (track.free_reach_mm > FREE_MM)
    return min(noise, by_hand, UNEXPLAINED)


def _nearest_pass(episode: Episode, by: Track, on: Track) -> tuple[float, float, Track]:
    """The cost of one disc's path having touched another's resting place at about the time that it left, and when."""
    assert on.origin is not None
    board, path = episode.board, by.points
    steps = np.diff(path, axis=0)
    # A disc flies straight until it hits, and the frames cut the corner: so each step is also carried on.
    starts, ends = np.vstack([path[:-1], path[1:]]), np.vstack([path[1:], path[1:] + steps])
    gaps_mm, shares = from_segments_mm(on.start_mm, starts[:, 1:], ends[:, 1:])
    radius_mm = board.striker_radius_mm if isinstance(board, CarromBoard) and by.colour is Colour.STRIKER else 0
    gaps_mm = np.maximum(gaps_mm - board.disc_radius_mm - max(board.disc_radius_mm, radius_mm), 0)
    gaps_mm[len(steps) :] += PATH_MM
    times = starts[:, 0] + shares * (ends[:, 0] - starts[:, 0])
    rested_t, gone_t = episode.departures[on.origin]
    gaps_mm += LATE_MM_S * (np.maximum(rested_t - times, times - gone_t) - 0.1).clip(0)
    unseen = (by.clear_mm[1:] == UNSEEN) | (by.clear_mm[:-1] == UNSEEN) | (steps[:, 0] > 0.1)
    spreads_mm = PATH_MM + UNSEEN_SWERVE * np.tile(unseen * lengths(steps[:, 1:]), 2)
    costs = (gaps_mm / spreads_mm) ** 2 / 2 + np.log(spreads_mm / PATH_MM) / 2
    best = int(np.argmin(costs + 0.1 * times))  # of two passes as near, the first made the contact
    return float(costs[best]), float(times[best]), by


def ditch_visit(episode: Episode, track: Track, tracks: Sequence[Track]) -> tuple[float, bool] | None:
    """When a disc that ended on the surface turned back at the edge with nothing to hit, and whether that is sure."""
    board, path = episode.board, track.path
    if isinstance(board, CarromBoard) or len(path) < 4:
        return None
    radii = lengths(path[:, 1:])
    innermost = int(np.argmin(radii[: np.flatnonzero(radii > board.rings_mm[1]).max(initial=0) + 1]))
    turn = innermost + int(np.argmax(radii[innermost:]))
    left_the_start = (
        lengths(path[: turn + 1, 1:] - path[0, 1:]).max() > 4 * FREE_MM or radii[0] < board.rings_mm[2] - FREE_MM
    )
    came_back = radii[turn] - radii[turn:].min() > board.disc_radius_mm
    others_mm = [other.start_mm for other in tracks if other is not track and other.origin is not None]
    alone = distances(path[turn, 1:], others_mm).min(initial=np.inf) > 3 * board.disc_radius_mm
    if not (left_the_start and came_back and alone) or radii[turn] < board.rings_mm[2] - FREE_MM:
        return None
    return float(path[turn, 0]), bool(radii[turn] > board.edge_mm - board.disc_radius_mm)
