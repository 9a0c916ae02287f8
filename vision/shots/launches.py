"""Lists each place and moment at which a disc of an episode may have been flicked."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import atan2, degrees

import numpy as np

from calibration.arrays import Array
from referee.model.board import Board, CarromBoard, Colour
from vision.geometry import distances, from_starting_line_mm, lengths, starting_line_mm
from vision.shots.changes import Change, resting_point
from vision.shots.onsets import PLAIN_ONSET, Onsets
from vision.tracking.ends import END, courses
from vision.tracking.episode import Episode
from vision.tracking.graph import Graph
from vision.tracking.tracks import Fate, Track

REACH_MM = 40.0  # from a hand's outline, or from the starting line, within which a disc may be about to be shot
AIMED_ERROR_MM = 2.5  # of a start that was seen
TRACED_ERROR_MM, TRACED_SWERVE = 10.0, 0.12  # of one that was not, and its growth with the way that was not seen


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
    found: list[Launch] = []
    for track in tracks:
        for first in dict.fromkeys(_first_points(graph, track, onsets)):
            found += _launches_of(graph, track, first, onsets)
    strays, plain = stray_blobs(graph, tracks), [each for each in struck if was_plainly_hit(each, changes[each])]
    if len(episode.newly_sunk) or struck or len(strays):
        found += _launches_of(graph, _unseen_disc(graph, plain or struck, strays), 0, onsets)
    return found


def was_plainly_hit(track: Track, change: Change) -> bool:
    return track.origin is not None and change.struck > 1 and bool(track.free.any() or track.fate.way)


def _first_points(graph: Graph, track: Track, onsets: Onsets) -> Iterator[int]:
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
    sets_off = track.sets_off
    yield from (index for index in sets_off if index == sets_off[0] or at_the_line[max(index - 4, 0) : index].any())
    # A disc that was slid along the line can seem to have slid freely ever since.
    for index in points["frame"].searchsorted(np.flatnonzero(onsets.peaks > PLAIN_ONSET)).tolist():
        if 0 < index < len(points) and is_at_the_line(episode.board, points["at_mm"][index - 1]):
            yield index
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
        disagree = np.ptp(episode.frames_at([flight_t, np.clip(flight_t, early_t, late_t)])) > 1
        is_vague = onsets.near(int(episode.frames_at(onset_t))) < PLAIN_ONSET
        swerve = np.angle(courses(points[[first]])[0] * complex(*points["at_mm"][first] - at_mm).conjugate())
        if disagree and not (is_vague and abs(swerve) < TRACED_SWERVE):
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


def stray_blobs(graph: Graph, tracks: Iterable[Track]) -> Array:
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
