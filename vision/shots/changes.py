"""Says what moved each disc that left its place: another disc, a hand, or only the noise between two readings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard, Colour
from vision.geometry import from_segments_mm, from_starting_line_mm, lengths
from vision.tracking.graph import Graph
from vision.tracking.models import Measures, Model, log_odds, scaled
from vision.tracking.tracks import Fate, Track

CORNER_MM = 7.0  # added to the gap where a path is carried on past a sighting, to a collision between two frames
LATE_MM = 25.0  # and for each frame between a disc's passing and the other's leaving


@dataclass(frozen=True)
class Change:
    """The log odds of each cause, for one track."""

    struck: float
    handled: float


def changes(graph: Graph, tracks: Sequence[Track]) -> dict[Track, Change]:
    odds = log_odds(Model.CHANGE, change_measures(graph, tracks)) if tracks else np.zeros((0, 2))
    return {track: Change(*row) for track, row in zip(tracks, odds.tolist(), strict=True)}


def resting_point(track: Track) -> Array:
    """The last sight of a disc before it first slid; failing that, the first sight of it."""
    if track.origin is not None:
        return track.points[0]
    points = track.points[: np.append(track.free, True).argmax()]
    at_rest = points[(points["moving"] < 0) & (points["held"] < 0)]
    return at_rest[-1] if len(at_rest) else track.points[0]


def shift_mm(track: Track) -> float:
    return float(lengths(track.end_mm - resting_point(track)["at_mm"]))


def change_measures(graph: Graph, tracks: Sequence[Track]) -> Measures:
    episode, board = graph.episode, graph.episode.board
    rests, fates = np.array([resting_point(each) for each in tracks]), np.array([each.fate for each in tracks])
    at_mm, last = rests["at_mm"], len(episode.frames) - 1
    shifts_mm = np.array([shift_mm(each) for each in tracks])
    errors_mm = np.array(
        [
            (
                np.nan if each.origin is None else graph.before[each.origin].disc.error_mm,
                np.nan if each.detection is None else episode.end.detections["error_mm"][each.detection],
            )
            for each in tracks
        ]
    )
    # If most discs seem to have moved a little, it is the picture that has.
    small_mm = shifts_mm[(fates == Fate.FOUND) & (shifts_mm < board.disc_radius_mm / 2)]
    gaps_mm = passes(graph, tracks, rests)[0]
    blobs = [each.points[each.points["blobs"] > 0] for each in tracks]
    stirred = np.zeros(len(tracks))
    near = lengths(episode.blobs["at_mm"][:, None] - at_mm) < board.disc_radius_mm
    if len(near):
        stirred = np.where(near, episode.blobs["moving"][:, None], -8).max(axis=0)
    # The motion net's places are coarser than a reading's, but they err in other ways, and there are many of them.
    plain = near & ((episode.blobs["odds"] > 0) & (episode.blobs["moving"] < 0))[:, None]
    early, late = (plain & (order <= 3) for order in (plain.cumsum(axis=0), plain[::-1].cumsum(axis=0)[::-1]))
    with np.errstate(invalid="ignore"):
        first_mm, last_mm = (each.T @ episode.blobs["at_mm"] / each.sum(axis=0)[:, None] for each in (early, late))
    ways_mm = np.array([each.end_mm for each in tracks]) - at_mm
    return {
        "shift of its blobs": scaled(4 * ((last_mm - first_mm) * ways_mm).sum(axis=1) / (shifts_mm + 1e-3)),
        "odds where it ended": [
            np.nan if each.detection is None else graph.detection_odds[each.detection] for each in tracks
        ],
        "odds of its blobs": np.arcsinh([each.odds for each in tracks]),
        "carrom": isinstance(board, CarromBoard),
        "in motion": episode.in_motion,
        "known": [each.origin is not None for each in tracks],
        "was hidden": [each.origin is not None and not graph.before[each.origin].disc.seen for each in tracks],
        "striker": [each.colour is Colour.STRIKER for each in tracks],
        "shift": scaled(8 * shifts_mm),
        "shift in errors": np.log1p(shifts_mm / lengths(errors_mm)),
        "error": np.log(lengths(errors_mm)),
        "usual shift": scaled(8 * np.median(small_mm)) if len(small_mm) > 2 else np.nan,
        "seemed to move": stirred.clip(-8, 6),
        "free reach": scaled([each.free_reach_mm for each in tracks]),
        "held": [each["held"].max(initial=-6).clip(-6, 6) for each in blobs],
        "was at rest": (rests["moving"] < 0) & (rests["held"] < 0),
        "nearest pass": scaled(gaps_mm.min(axis=0, initial=300)),
        "clear as it went": scaled(episode.least_clear_mm(at_mm, rests["frame"], rests["until"] + 1)),
        "clear throughout": scaled(episode.least_clear_mm(at_mm)),
        "clear at the end": scaled(episode.end.hidden.clear_mm(np.array([each.end_mm for each in tracks]))),
        "frames hidden": np.log1p(rests["until"] - rests["frame"]),
        "frames left": np.log1p(last - rests["until"]),
        "from the line": scaled(from_starting_line_mm(board, at_mm)),
        "others sliding": np.log1p(
            sum(each.free.any() for each in tracks) - np.array([each.free.any() for each in tracks])
        ),
        **{fate.name.lower(): fates == fate for fate in Fate},
    }


def passes(
    graph: Graph, tracks: Sequence[Track], rests: Array, launch: tuple[Track, Array] | None = None
) -> tuple[Array, Array]:
    """(tracks, rests): by how much each track missed each resting point as its disc left; and when.

    `launch` gives one track the (t, x, y) that it set off from.
    """
    board, episode = graph.episode.board, graph.episode
    gaps_mm, times = np.full((len(tracks), len(rests)), np.inf), np.zeros((len(tracks), len(rests)))
    for row, track in enumerate(tracks):
        path = np.column_stack(
            [np.append(track.times, track.times[-1]), np.vstack([track.points["at_mm"], track.end_mm])]
        )
        if launch and launch[0] is track:
            path = np.vstack([launch[1], path[path[:, 0] > launch[1][0]], path[-1:]])
        elif lengths(path[:, 1:] - path[0, 1:]).max() < board.disc_radius_mm / 4 and not track.free.any():
            continue
        steps = np.diff(path, axis=0)
        streaks = np.column_stack([np.zeros(len(track.times)), track.points["streak_mm"]])
        sighted = np.column_stack([track.times, track.points["at_mm"]])
        starts = np.vstack([path[:-1], path[1:], path[:-1] - steps, sighted - streaks])
        ends = np.vstack([path[1:], path[1:] + steps, path[:-1], sighted + streaks])
        apart_mm, shares = from_segments_mm(rests["at_mm"][:, None], starts[:, 1:], ends[:, 1:])
        own_mm = (
            board.striker_radius_mm
            if isinstance(board, CarromBoard) and track.colour is Colour.STRIKER
            else board.disc_radius_mm
        )
        apart_mm = np.maximum(apart_mm - board.disc_radius_mm - own_mm, -CORNER_MM)
        apart_mm[:, len(steps) :] += CORNER_MM
        at_t = starts[:, 0] + shares * (ends[:, 0] - starts[:, 0])
        frames = episode.frames_at(at_t)
        late = np.maximum(rests["frame"][:, None] - 1 - frames, frames - rests["until"][:, None] - 2)
        apart_mm += LATE_MM * np.sqrt(late.clip(0))
        best = np.arange(len(rests)), (apart_mm + 1e-3 * frames).argmin(axis=1)  # of two passes as near, the first
        gaps_mm[row], times[row] = apart_mm[best], at_t[best]
        gaps_mm[row, row] = np.inf
    return gaps_mm, times
