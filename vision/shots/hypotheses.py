"""Weighs whether a disc was flicked, against a hand having pushed, slid or placed it.

Each measure gives log odds for the flick (`odds.json`), and they add up. None of them decides alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import atan2, degrees, dist

import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard, Colour, CrokinoleBoard
from vision.geometry import from_starting_line_mm, lengths, starting_line_mm
from vision.motion.movers import FREE_MM, SAME_PLACE_MM
from vision.shots.episode import Episode
from vision.shots.events import Cause, causes
from vision.shots.fates import TOUCH_MM, Fate, out_of_reach, touched_cost
from vision.shots.odds import Decision, Measures, evidence
from vision.shots.tracks import UNSEEN, Track
from vision.state.observation import NEWCOMER

SET_GOING = 2.0  # the log odds from which a disc is taken to have been struck
HEAD_MM = 65.0  # half the breadth that no hand or forearm has
UNSEEN_FLIGHT_S = 0.15  # from a flick that nothing showed to the first sign of it


@dataclass(frozen=True)
class Flick:
    """The account in which one track is a shot's disc."""

    track: Track
    causes: dict[Track, Cause]  # of every resting disc that may have moved
    measures: Measures

    @cached_property
    def evidence(self) -> dict[str, float]:
        return evidence(Decision.FLICK, self.measures)

    @property
    def odds(self) -> float:
        return sum(self.evidence.values())

    def bearing_deg(self, episode: Episode) -> float:
        """Where the shooter sits: by the start, and in crokinole also by where the arm crosses the rail."""
        start = complex(*self.track.start_mm)
        if isinstance(episode.board, CarromBoard):
            return round(degrees(atan2(start.imag, start.real)) / 90) % 4 * 90.0
        rail = (episode.board.edge_mm + TOUCH_MM) * start / abs(start) * np.exp(1j * np.radians(np.arange(-45, 46, 3)))
        arm = rail[episode.clear_mm(self.track.start_t, rail[:, None].view(float)) < 0]
        seat = start + (arm.mean() if len(arm) else 0)
        return round(degrees(atan2(seat.imag, seat.real)) % 360, 1)


def flicks(episode: Episode, tracks: Sequence[Track]) -> list[Flick]:
    """An account for each disc that may have been shot, the likeliest first."""
    weighed = []
    for track in (*tracks, *_unseen_shots(episode, tracks)):
        if lengths(track.points[:, 1:] - track.start_mm).max() > 2 * SAME_PLACE_MM and _may_start(episode, track):
            found = causes(episode, track, tracks)
            weighed.append(Flick(track, found, _measures(episode, track, found)))
    for index, flick in enumerate(weighed):
        earlier = [each for each in weighed if each.track in tracks and each.track.start_t < flick.track.start_t]
        if any(flick.track in each.causes and each.causes[flick.track].seen for each in earlier):
            weighed[index] = replace(flick, measures={**flick.measures, "was hit": 1})
    return sorted(weighed, key=lambda flick: -flick.odds)


def _may_start(episode: Episode, track: Track) -> bool:
    """A disc that a shot left, or a coin, is a shot's only where a hand was. This spares weighing a whole break."""
    if track.origin is None or episode.before[track.origin].held:
        return True
    if episode.before[track.origin].placed and isinstance(episode.board, CrokinoleBoard):
        return True
    return bool(episode.clear_mm(track.start_t, track.start_mm) < 3 * TOUCH_MM)


def _measures(episode: Episode, track: Track, found: dict[Track, Cause]) -> Measures:
    board, tracked = episode.board, None if track.origin is None else episode.before[track.origin]
    carrom, seen = isinstance(board, CarromBoard), track.clear_mm != UNSEEN
    # A disc that set off with a hand at it is no sign of a shot, unless another was seen to run into it.
    watched = tracked is not None or seen.sum() > 1 or _a_lined_up_disc_left(episode, track)
    hits = {
        other: min(cause.odds, np.inf if watched and cause.odds > SET_GOING else touched_cost(episode, other.origin))
        for other, cause in found.items()
        if other.origin is not None and _went_far(other)
    }
    # A disc that hits another at once is hardly seen, but the other then runs in its place.
    set_going = [other for other, odds in hits.items() if odds > SET_GOING / 2]
    own_reach_mm = 0.0 if _was_set_down(episode, track) else track.free_reach_mm
    measures = {
        "hit": max([0.0, *hits.values()]),
        "reach": max([own_reach_mm, *(each.free_reach_mm for each in set_going)]),
        "followed": _share_followed(episode, track),
    }
    flags = {"prior": True}
    if tracked is None:
        measures |= {"hidden start": track.start_cost, "along an arm": _under_an_arm_mm(episode, track)}
    else:
        measures["off the base" if carrom else "off the line"] = float(from_starting_line_mm(board, track.start_mm))
        at_hand = bool(episode.clear_mm(track.start_t, track.start_mm) < 3 * TOUCH_MM)
        flags["a knuckle"] = tracked.score < NEWCOMER and track.free_reach_mm < 2 * FREE_MM
        flags[f"left by a {board.game} shot"] = not tracked.placed
        flags["lined up"] = tracked.placed and tracked.score > NEWCOMER and at_hand
    if seen.sum() > (track.fate is Fate.FOUND):
        measures[f"{board.game} speed"] = max(map(_top_speed, (track, *set_going)))
    else:
        flags["never seen"] = track.fate is not Fate.FOUND
    if not set_going:  # discs are slid along the starting line
        measures["depth"] = float(from_starting_line_mm(board, track.points[:, 1:]).max())
    if carrom:
        flags["pocketed"] = track.fate is Fate.POCKET
        flags["passed on"] = not set_going and _is_passed_on(episode, track)
        flags["no striker"] = track.colour is not Colour.STRIKER
    else:
        measures["inward"] = _inward(track)
        if track.fate in (Fate.FOUND, Fate.HOLE):
            clear_mm = episode.least_clear_mm(track.end_mm, track.start_t)
            flags |= {"rests out of reach": clear_mm > 2 * TOUCH_MM, "rests under a head": clear_mm < -HEAD_MM}
    return measures | {name: 1.0 for name, holds in flags.items() if holds}


def _a_lined_up_disc_left(episode: Episode, track: Track) -> bool:
    """Whether one was seen to go from a track's start as the track began."""
    return any(
        each.held
        and each.score > NEWCOMER
        and track.start_t - UNSEEN_FLIGHT_S < rested_t < gone_t < track.start_t + 2 * UNSEEN_FLIGHT_S
        and dist(each.disc.at_mm, track.start_mm) < 3 * TOUCH_MM
        for each, (rested_t, gone_t) in zip(episode.before, episode.departures, strict=True)
    )


def _inward(track: Track) -> float:
    """The cosine between a disc's first course and the way to the centre."""
    runs_mm = track.points[:, 1:] - track.start_mm
    course = runs_mm[np.argmax(lengths(runs_mm) > min(2 * FREE_MM, lengths(runs_mm).max() / 2))]
    return float(-course @ track.start_mm / (lengths(course) * lengths(track.start_mm) + 1e-6))


def _share_followed(episode: Episode, track: Track) -> float:
    """Of its way beyond the start, with a hand close by. A flicked disc leaves a hand behind, if not a head."""
    if episode.clear_mm(track.start_t, track.points[:, 1:]).min() < -HEAD_MM:
        return 0.0
    sighted = track.points[(track.clear_mm != UNSEEN) & (lengths(track.points[:, 1:] - track.start_mm) > 3 * TOUCH_MM)]
    steps_mm = lengths(np.diff(sighted[:, 1:], axis=0))
    close = episode.clear_mm(sighted[1:, 0], sighted[1:, 1:]) < 2 * TOUCH_MM
    return float(steps_mm @ close / (steps_mm.sum() + 2 * TOUCH_MM))


def _under_an_arm_mm(episode: Episode, track: Track) -> float:
    """How much of its way to its first sighting was covered, by something narrower than a head."""
    first = track.points[np.argmax(track.clear_mm != UNSEEN)]
    clear_mm = episode.clear_mm([[track.start_t], [first[0]]], np.linspace(track.start_mm, first[1:], 12)).min(axis=0)
    return float((clear_mm < 0).mean() * lengths(first[1:] - track.start_mm)) if clear_mm.min() > -HEAD_MM else 0.0


def _was_set_down(episode: Episode, track: Track) -> bool:
    """Whether a new disc was only ever seen where it ended, and a hand had been there."""
    seen_mm = track.points[track.clear_mm != UNSEEN, 1:]
    only_there = track.origin is None and lengths(seen_mm - track.end_mm).max(initial=0) < 2 * SAME_PLACE_MM
    return bool(only_there and -HEAD_MM < episode.least_clear_mm(track.end_mm) < TOUCH_MM)


def _is_passed_on(episode: Episode, track: Track) -> bool:
    """Whether a striker went to a hand or a base without reaching the frame."""
    board = episode.board
    rebounded = np.abs(track.points[:, 1:]).max() > board.edge_mm - 3 * TOUCH_MM
    return not rebounded and (
        track.fate is Fate.HAND or bool(from_starting_line_mm(board, track.end_mm) < 2 * TOUCH_MM)
    )


def _went_far(track: Track) -> bool:
    return bool(track.fate.way or lengths(track.end_mm - track.start_mm) > SAME_PLACE_MM)


def _top_speed(track: Track) -> float:
    """Over three points, since one step is at the mercy of one blob."""
    span = 2 if len(track.points) > 2 else 1
    steps = track.points[span:] - track.points[:-span]
    return float((lengths(steps[:, 1:]) / np.maximum(steps[:, 0], 0.02)).max(initial=0))


def _unseen_shots(episode: Episode, tracks: Sequence[Track]) -> list[Track]:
    """Tracks for a shot disc that was never seen to move: to each new disc, and past a disc that set off by itself."""
    taken = {track.detection for track in tracks}
    movers = [t for t in tracks if episode.is_in_play(t.origin) and t.free_reach_mm > FREE_MM]
    first = min(movers, key=lambda track: track.start_t, default=None)
    unseen = []
    for index, each in enumerate(episode.after):
        at_mm = np.array(each.sighting.at_mm)
        inside = from_starting_line_mm(episode.board, at_mm) > 2 * TOUCH_MM and isinstance(
            episode.board, CrokinoleBoard
        )
        if index not in taken and each.is_new and each.sighting.score > NEWCOMER and inside:
            t = first.start_t if first else _arrival_t(episode, at_mm)
            unseen.append(_from_a_hand(episode, t, at_mm, Fate.FOUND, index))
    if first:
        fate = Fate.HAND if isinstance(episode.board, CarromBoard) else Fate.DITCH
        unseen.append(_from_a_hand(episode, first.start_t, first.start_mm, fate, None))
    return unseen


def _arrival_t(episode: Episode, at_mm: Array) -> float:
    """When a blob first showed at a place; or else the middle of the time for which it was covered."""
    covered = episode.times[episode.hands.clear_mm(at_mm, np.arange(len(episode.times))) < 0]
    shown = episode.blobs.frames[lengths(episode.blobs.at_mm - at_mm) < SAME_PLACE_MM]
    return float(covered[[0, -1]].mean() if len(covered) else episode.times[shown[0] if len(shown) else -1])


def _from_a_hand(episode: Episode, t: float, at_mm: Array, fate: Fate, detection: int | None) -> Track:
    """Straight from the starting line, where a hand was and the way was best hidden."""
    line_mm, start_t = starting_line_mm(episode.board), t - UNSEEN_FLIGHT_S
    way_mm = line_mm + np.linspace(0, 1, 12)[:, None, None] * (at_mm - line_mm)
    clear_mm = episode.clear_mm(start_t, way_mm)
    in_view_mm = (clear_mm > 0).mean(axis=0) * lengths(at_mm - line_mm)
    costs = out_of_reach(clear_mm[0]) + in_view_mm / (2 * TOUCH_MM)
    start_mm = line_mm[np.flatnonzero(costs < costs.min() + 0.5)]
    start_mm = start_mm[lengths(start_mm - np.median(start_mm, axis=0)).argmin()]
    end_clear_mm = UNSEEN if detection is None else episode.least_clear_mm(at_mm)
    colour = Colour.STRIKER if isinstance(episode.board, CarromBoard) else None
    points, clear = np.array([(start_t, *start_mm), (t, *at_mm)]), np.array([UNSEEN, max(end_clear_mm, UNSEEN)])
    return Track(None, colour, points, clear, fate, detection, 2 + float(costs.min()))
