"""Measures each launch as a shot, against a hand having only moved the disc."""

from collections.abc import Mapping

import numpy as np

from calibration.nets import scores_of
from referee.model.board import CarromBoard, Colour
from vision.geometry import distances, from_starting_line_mm, lengths
from vision.shots.changes import Change, resting_point
from vision.shots.launches import REACH_MM, Launch, stray_blobs, was_plainly_hit
from vision.shots.onsets import SPREAD, Onsets
from vision.tracking.episode import Episode
from vision.tracking.graph import Graph
from vision.tracking.models import Measures, scaled
from vision.tracking.tracks import Fate, Track

MOST_SAID_BY_A_DISC = 5.0  # one disc that seems struck may have been misread, whatever the odds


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
    struck = [each for each in others if was_plainly_hit(each, changes[each])]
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
        "strays": np.log1p(scores_of(episode.blobs["odds"][stray_blobs(graph, changes)]).sum()),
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
