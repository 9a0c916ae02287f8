"""Finds each moment at which a disc may have been flicked, and measures it against a hand having only moved it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import atan2, degrees

import numpy as np

from calibration.arrays import Array
from calibration.nets import scores_of
from referee.model.board import Board, CarromBoard, Colour
from vision.geometry import distances, from_starting_line_mm, lengths, starting_line_mm
from vision.shots.changes import Change, resting_point
from vision.shots.onsets import SPREAD, Onsets
from vision.tracking.ends import END, courses
from vision.tracking.episode import Episode
from vision.tracking.graph import Graph
from vision.tracking.models import Measures, scaled
from vision.tracking.tracks import Fate, Track

REACH_MM = 40.0  # from a hand's outline, or from the starting line, within which a disc may be about to be shot
AIMED_ERROR_MM = 2.5  # of a start that was seen
TRACED_ERROR_MM, TRACED_SWERVE = 10.0, 0.12  # of one that was not, and its growth with the way that was not seen
MOST_SAID_BY_A_DISC = 5.0  # one disc that seems struck may have been misread, whatever the odds


@dataclass(frozen=True, eq=False)
class Launch:
    """Where and when a track may have been flicked."""

    track: Track
    first: int  # the index of its first point afterwards; one past the last, if it was not seen again
    t: float
    at_mm: Array
    error_mm: float
    timed_by_flight: bool = False  # and not by all that began to move

    @property
    def was_seen(self) -> bool:
        return self.error_mm < TRACED_ERROR_MM

    @property
    def flight(self) -> Array:
        return self.track.points[self.first :]

    def clear_mm(self, episode: Episode) -> float:
        """How near a hand was to the start, just before."""
        frame = episode.frames_at(self.t)
        return float(episode.least_clear_mm(self.at_mm[None], frame - 2, frame)[0])

    def out_of_reach(self, episode: Episode) -> float:
        """The log odds against a flick that no hand was seen near. Too few are simulated to fit this."""
        return 4 * max(self.clear_mm(episode) / REACH_MM - 1, 0)

    def bearing_deg(self, episode: Episode) -> float:
        """Where the shooter sits: by the start, and in crokinole also by where the arm crosses the rail."""
        start = complex(*self.at_mm)
        if isinstance(episode.board, CarromBoard):
            return round(degrees(atan2(start.imag, start.real)) / 90) % 4 * 90.0
        rail = (episode.board.edge_mm + REACH_MM / 2) * np.exp(
            1j * (np.angle(start) + np.radians(np.arange(-45, 46, 3)))
        )
        arm = rail[episode.hands.clear_mm(rail[:, None].view(float), episode.frames_at(self.t)) < 0]
        seat = start + (arm.mean() if len(arm) else 0)
        return round(degrees(atan2(seat.imag, seat.real)) % 360, 1)


def launches(graph: Graph, tracks: Sequence[Track], changes: Mapping[Track, Change], onsets: Onsets) -> list[Launch]:
    """Of each track that a hand may have set off; and of a disc that was never seen, if others seem struck."""
    episode = graph.episode
    struck = sorted(
        (each for each in tracks if changes[each].struck > -2), key=lambda each: resting_point(each)["until"]
    )
    found = []
    for track in tracks:
        for first in _first_points(graph, track):
            found += _launches_of(graph, track, first, onsets)
    strays, plain = _strays(graph, tracks), [each for each in struck if _was_plainly_hit(each, changes[each])]
    if len(episode.newly_sunk) or struck or len(strays):
        found += _launches_of(graph, _unseen_disc(graph, plain or struck, strays), 0, onsets)
    return found


def _was_plainly_hit(track: Track, change: Change) -> bool:
    return track.origin is not None and change.struck > 1 and bool(track.free.any() or track.fate.way)


def hands_alone_cost(launch: Launch, changes: Mapping[Track, Change]) -> float:
    """What an account with no shot must pay for the discs that seem struck: the log odds against another cause."""
    known = [each.struck for track, each in changes.items() if track is not launch.track and track.origin is not None]
    return float(np.sort(np.clip(known, 0, MOST_SAID_BY_A_DISC))[-3:].sum())  # a knock to the board can move any number


def flick_measures(graph: Graph, launch: Launch, changes: Mapping[Track, Change], onsets: Onsets) -> Measures:
    episode, board, track, flight = graph.episode, graph.episode.board, launch.track, launch.flight
    frame, aim = int(episode.frames_at(launch.t)), track.points[: launch.first]
    free = flight[track.free[launch.first :]]
    path_mm = np.vstack([launch.at_mm, flight["at_mm"], track.end_mm])
    runs_mm, steps_mm = path_mm - launch.at_mm, lengths(np.diff(path_mm, axis=0))
    course = runs_mm[np.argmax(lengths(runs_mm) >= min(REACH_MM, lengths(runs_mm).max()))]
    steps_s = np.diff(np.append(launch.t, track.times[launch.first :]))
    speeds = steps_mm[:-1] / np.maximum(steps_s, np.median(np.diff(episode.times)) / 4)
    speed = np.sort(speeds[1:4])[-2:].mean() if len(speeds) > 1 else speeds.max(initial=0) or np.nan
    others = [each for each in changes if each is not track]
    struck = [each for each in others if _was_plainly_hit(each, changes[each])]
    left = np.array([resting_point(each)["until"] + 1 for each in struck])
    follows = (flight["clear_mm"] < REACH_MM / 2) | (flight["held"] > 0)
    line_mm = from_starting_line_mm(board, path_mm)
    # It lay still somewhere else, at about the time of the flick or later, and then slid.
    points = track.points[: np.flatnonzero(track.free).max(initial=0)]
    strays_from_start = (points["frame"] >= frame - 2) & (lengths(points["at_mm"] - launch.at_mm) > REACH_MM / 2)
    return {
        "carrom": isinstance(board, CarromBoard),
        "in motion": episode.in_motion,
        "onset": np.log(onsets.near(frame) + 0.003),
        "onset nearby": np.log(onsets.near(frame, 4 * SPREAD) + 0.003),
        "onset elsewhere": min(onsets.chances.sum() - onsets.near(frame, 2 * SPREAD), 1),
        "timed by flight": launch.timed_by_flight,
        "never seen": track not in changes,
        "in play": track.origin is not None and not graph.before[track.origin].placed,
        "set down by hand": track.origin is not None and graph.before[track.origin].placed,
        "striker": track.colour is Colour.STRIKER,
        "struck itself": np.clip(changes[track].struck, -8, 8) if track in changes else np.nan,
        "odds of its blobs": np.arcsinh(track.odds),
        "start seen": launch.was_seen,
        "start error": np.log(launch.error_mm),
        "a lined-up disc left": _lined_up_and_gone(episode, frame),
        "frames lined up": np.log1p(((aim["moving"] < 0) & (lengths(aim["at_mm"] - launch.at_mm) < 6)).sum()),
        "frames still elsewhere": np.log1p(np.sum((points["moving"] < 0) & strays_from_start)),
        "slid before": track.free[: launch.first].any(),
        "from the line": scaled(max(line_mm[0] - REACH_MM, 0)),
        "clear at the start": scaled(episode.least_clear_mm(launch.at_mm[None], frame - 1, frame)[0]),
        "clear afterwards": scaled(episode.hands.clear_mm(launch.at_mm, min(frame + 5, len(episode.frames) - 1))),
        "hidden": np.sqrt(episode.hands.mask[frame].mean()),
        "blobs in flight": np.log1p(len(free)),
        "plainest in flight": free["odds"].max(initial=-3).clip(max=8),
        "least held": flight["held"].min(initial=6).clip(-8),
        "free reach": scaled(lengths(free["at_mm"] - launch.at_mm).max(initial=0)),
        "length": scaled(steps_mm.sum()),
        "way by a hand": steps_mm[:-1] @ follows / (steps_mm.sum() + REACH_MM),
        "furthest from a hand": scaled(flight["clear_mm"].max(initial=0)),
        "longest streak": scaled(lengths(flight["streak_mm"]).max(initial=0)),
        "first streak": scaled(lengths(flight["streak_mm"][:2]).max(initial=0)),
        "would slide": np.log(speed**2 / 2 / graph.slowing + 10),
        "inward": -course @ launch.at_mm / (lengths(course) * lengths(launch.at_mm) + 1e-6),
        "depth": scaled(line_mm.max()),
        "nearest the centre": scaled(lengths(path_mm).min()),
        "nearest the frame": scaled(board.edge_mm - np.abs(path_mm[1:]).max()),
        "straightness": lengths(runs_mm[-1]) / (steps_mm.sum() + 1),
        "ends from the line": scaled(line_mm[-1]),
        "clear at its end": scaled(episode.least_clear_mm(track.end_mm[None], frame)[0]),
        "clear at its end before": scaled(episode.least_clear_mm(track.end_mm[None], 0, frame)[0]),
        "seen to stop": track.was_seen_to_stop,
        "hands alone": np.log1p(hands_alone_cost(launch, changes)),
        "best struck": np.clip(max((changes[each].struck for each in others), default=-8), -8, 8),
        "others' reach": scaled(max((each.free_reach_mm for each in others), default=0)),
        "frames to the next hit": np.log1p(left[left >= frame].min() - frame) if (left >= frame).any() else np.nan,
        "hits before": np.log1p((left < frame).sum()),
        "frames to its flight": np.log1p(max(free["frame"][0] - frame, 0)) if len(free) else np.nan,
        "handled": np.log1p(sum(changes[each].handled > 0 for each in others)),
        "strays": np.log1p(scores_of(episode.blobs["odds"][_strays(graph, changes)]).sum()),
        "newly sunk": min(len(episode.newly_sunk), 3),
        "hole odds": np.clip(graph.hole_odds, -8, 8),
        **{fate.name.lower(): track.fate is fate for fate in Fate},
    }


def _lined_up_and_gone(episode: Episode, frame: int) -> float:
    """The best odds of a disc that lay at the starting line until about this frame, and soon was plainly gone."""
    blobs, later = episode.blobs, episode.frames[min(frame + 4, len(episode.frames) - 1)]
    blobs = blobs[(episode.blob_frames >= frame - 2) & (episode.blob_frames <= frame) & (blobs["moving"] < 0)]
    blobs = blobs[from_starting_line_mm(episode.board, blobs["at_mm"]) < REACH_MM / 2]
    gone = (
        distances(blobs["at_mm"], later.blobs["at_mm"][later.blobs["odds"] > 0]).min(axis=1, initial=np.inf) > REACH_MM
    )
    return float(blobs["odds"][gone].max(initial=-3).clip(max=4))


def _first_points(graph: Graph, track: Track) -> Iterator[int]:
    """The index of the first point of each flight that may begin at a hand."""
    episode, points, free = graph.episode, track.points, track.free
    at_the_line = is_at_the_line(episode.board, points["at_mm"]) & ~free
    if track.origin is not None:
        start = points[:1]
        at_hand = episode.least_clear_mm(start["at_mm"], start["frame"], start["until"] + 1)[0] < REACH_MM
        at_hand &= isinstance(episode.board, CarromBoard) or graph.before[track.origin].placed
        # A hand that takes one disc away may line up the next, and nothing tells the two apart.
        moved_away = lengths(points["at_mm"] - track.start_mm) > REACH_MM
        at_hand |= (at_the_line & moved_away & (points["held"] > 0) & (points["moving"] < 0)).any()
        if not (at_hand and (free.any() or track.fate.way or lengths(track.end_mm - track.start_mm) > REACH_MM)):
            return
    sets_off = [index for index in np.flatnonzero(free).tolist() if not free[max(index - 2, 0) : index].any()]
    yield from (index for index in sets_off if index == sets_off[0] or at_the_line[max(index - 4, 0) : index].any())
    if at_the_line.any():
        after = int(np.flatnonzero(at_the_line)[-1]) + 1
        if not free[after : after + 4].any() and not (after == len(points) and track.fate in (Fate.FOUND, Fate.STAYED)):
            yield after
    elif not sets_off:
        yield int(track.origin is not None)


def is_at_the_line(board: Board, points_mm: Array) -> Array:
    """Under some rules, a crokinole shot starts anywhere in the outer ring."""
    return from_starting_line_mm(board, points_mm) < (1 if isinstance(board, CarromBoard) else 2) * REACH_MM


def _launches_of(graph: Graph, track: Track, first: int, onsets: Onsets) -> Iterator[Launch]:
    """From each place that a flight may have started at, at each moment that it may have."""
    episode, points = graph.episode, track.points
    latest = int(np.append(points["frame"][first:][track.free[first:]], len(episode.frames) - 1)[0])
    for at_mm, error_mm, earliest in _starts(episode, track, first):
        early_t, onset_t, late_t = onsets.likeliest_s(earliest, latest)
        if first == len(points) or not track.free[first]:
            yield Launch(track, first, onset_t, at_mm, error_mm)
            continue
        # A flight that was seen tells the time to less than a frame, unless the disc had hit another by then.
        flight_t = max(_flicked_t(graph, track, first, at_mm), float(episode.times[earliest]))
        yield Launch(track, first, flight_t, at_mm, error_mm, timed_by_flight=True)
        if np.ptp(episode.frames_at([flight_t, np.clip(flight_t, early_t, late_t)])) > 1:
            yield Launch(track, first, onset_t, at_mm, error_mm)


def _starts(episode: Episode, track: Track, first: int) -> Iterator[tuple[Array, float, int]]:
    """Each place that a flight may have started at, with its error in millimetres, and the last frame before it."""
    points = track.points
    # The aim is the last sight of it lying still. Later ones may be blurs at the fingertips, or only the fingers.
    lately = points[max(first - 4, 0) : first]
    still = lately[lately["moving"] < 0]
    aim = still[-1] if len(still) else lately[0] if len(lately) else None
    onward = points[first] if first < len(points) else None
    slides, lined_up = first < len(points) and track.free[first], False
    if aim is not None:
        lined_up = bool(is_at_the_line(episode.board, aim["at_mm"]))
        was_plain = len(still) and aim["odds"] > 1 and (onward is None or onward["frame"] - aim["frame"] < 8)
        if lined_up or len(still) or not slides:
            yield aim["at_mm"].astype(float), AIMED_ERROR_MM if was_plain else TRACED_ERROR_MM, int(aim["frame"])
    # A disc that has just come out from under a hand or a head can seem to lie still there.
    may_have_come_out = slides and not lined_up and len(still) < (2 if track.origin is None else 1)
    if onward is not None and (aim is None or may_have_come_out):
        at_mm = _traced_mm(episode, onward, slides)
        yield at_mm, TRACED_ERROR_MM + TRACED_SWERVE * float(lengths(onward["at_mm"] - at_mm)), 0


def _flicked_t(graph: Graph, track: Track, first: int, from_mm: Array) -> float:
    """When a disc left a place, if it slid straight from there to its point `first`, and slowed as discs do here."""
    onward = track.points[first]
    speed = np.fmax(_first_speed(track, first), lengths(onward["streak_mm"]) / onward["step_s"])
    way_mm = lengths(onward["at_mm"] - from_mm)
    flicked_at = np.sqrt(speed**2 + 2 * np.nan_to_num(graph.slowing) * way_mm)
    return float(track.times[first] - 2 * way_mm / (speed + flicked_at + 1e-9))


def _first_speed(track: Track, first: int) -> float:
    points, times = track.points[first : first + 3], track.times[first : first + 3]
    steps_s = np.diff(times)
    return float((lengths(np.diff(points["at_mm"], axis=0))[steps_s > 0] / steps_s[steps_s > 0]).max(initial=0))


def _traced_mm(episode: Episode, point: Array, slides: bool) -> Array:
    """The place on the starting line that a disc most likely came from: at a hand, and in line with its course."""
    line_mm, frame = starting_line_mm(episode.board), int(point["frame"])
    ways = (point["at_mm"] - line_mm) @ (1, 1j)
    clear_mm = episode.least_clear_mm(line_mm, frame - 8 if slides else 0, frame)
    costs = (np.maximum(clear_mm + REACH_MM / 2, 0) / REACH_MM) ** 2 + np.abs(ways) / episode.board.edge_mm
    course, streak = courses(point[None])[0], complex(*point["streak_mm"])
    if slides and not np.isnan(course):
        costs += np.log1p((np.angle(ways / course) / TRACED_SWERVE) ** 2) / 2
    elif slides:
        costs += (
            np.log1p((np.imag(ways * streak.conjugate()) / (np.abs(ways) + 1) / episode.board.disc_radius_mm) ** 2) / 2
        )
    return line_mm[costs.argmin()]


def _strays(graph: Graph, tracks: Iterable[Track]) -> Array:
    """The indices of the blobs that seem to be discs sliding freely, and that no track has."""
    blobs = graph.episode.blobs
    sliding = np.flatnonzero((blobs["odds"] > -1) & (blobs["moving"] > 2) & (blobs["held"] < -2) & graph.loose)
    tracked_mm = np.concatenate([np.zeros((0, 2)), *(each.points["at_mm"] for each in tracks)])
    return sliding[distances(blobs["at_mm"][sliding], tracked_mm).all(axis=1)]


def _unseen_disc(graph: Graph, struck: Sequence[Track], strays: Array) -> Track:
    """A track for a shot's disc that nothing showed: to the first disc that left, a stray blob, or the ditch."""
    episode, point = graph.episode, np.zeros(1, END)
    if struck:
        rest = resting_point(struck[0])
        point["at_mm"], point["frame"] = rest["at_mm"], min(rest["until"] + 1, len(episode.frames) - 1)
        point["look_error"] = 1
    elif len(strays):
        point[list(episode.blobs.dtype.names or ())], point["frame"] = (
            episode.blobs[strays[:1]],
            episode.blob_frames[strays[0]],
        )
    else:
        sunk = episode.newly_sunk[:1]
        point[list(sunk.dtype.names or ())] = sunk
        point["frame"] = np.argmin(
            [each.lacks(sunk, episode.board.disc_radius_mm, sunk=True)[0] for each in episode.frames]
        )
    point["until"], point["radius_mm"], point["velocity"] = point["frame"], episode.board.disc_radius_mm, np.nan
    point["moving"], point["held"], point["step_s"] = 0, 0, np.gradient(episode.times)[point["frame"]]
    carrom = isinstance(episode.board, CarromBoard)
    colour, fate = (Colour.STRIKER, Fate.TAKEN) if carrom else (Colour.FIRST, Fate.DITCH)
    return Track(None, colour, point, episode.times[point["frame"]], fate, point["at_mm"][0])
