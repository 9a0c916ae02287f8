"""Works out the discs in play that an episode's tracks leave."""

from dataclasses import replace
from math import dist, hypot

import numpy as np

from calibration.arrays import Array
from calibration.nets import scores_of
from referee.model.board import Colour, CrokinoleBoard, Disc, Point
from vision.shots.changes import Change, shift_mm
from vision.shots.launches import REACH_MM, is_at_the_line
from vision.state.inventory import CERTAIN, LOST_ONE, KnownDisc
from vision.state.reader import BLOB_ERROR_MM
from vision.state.reading import DETECTION
from vision.tracking.graph import SAME_PLACE_MM, Graph
from vision.tracking.tracks import Fate, Track

HIDDEN_ERROR_MM = 25.0  # of a disc that was last seen going under a hand
SEEN_MOVING = 2.5  # sightings, each counted by its chance of being a disc
OVERLOOKED = 3.0  # by which a disc's log odds fall when a reading has its place in view, and doesn't show it


def point(at_mm: Array) -> Point:
    x, y = np.round(at_mm.astype(float), 2).tolist()
    return x, y


def where_it_ended(graph: Graph, track: Track, disc_id: int) -> Disc:
    """A disc as it lies at the end of its track; or as it last lay, if a hand then took it."""
    if track.detection is not None:
        found = graph.episode.end.detections[track.detection]
        return Disc(disc_id, track.colour, point(found["at_mm"]), round(float(found["error_mm"]), 2))
    if track.was_seen_to_stop and track.fate is not Fate.HIDDEN:
        later = track.points[np.flatnonzero(track.free).max(initial=0) + 1 :]
        return Disc(
            disc_id, track.colour, point(later[(later["moving"] < 0) & (later["held"] < 0)][0]["at_mm"]), BLOB_ERROR_MM
        )
    return Disc(disc_id, track.colour, point(track.end_mm), HIDDEN_ERROR_MM, seen=False)


def known_after(graph: Graph, track: Track, change: Change, disc_id: int, was_shot: bool) -> KnownDisc | None:
    """What is known of a disc at the end of its track; none if it is not on the board. `was_shot`: a shot moved it."""
    if not track.fate.is_on_the_board:
        return None
    episode, disc = graph.episode, where_it_ended(graph, track, disc_id)
    found = None if track.detection is None else episode.end.detections[track.detection]
    odds = 0.0 if track.detection is None else float(graph.detection_odds[track.detection])
    if track.origin is None:
        is_first = episode.start.hidden.mask.all()
        looks = np.array([_plainest(track) if found is None else found], DETECTION)
        return KnownDisc(
            disc, looks, CERTAIN if _was_seen_to_move(track) else max(odds, 1.0), placed=not (was_shot or is_first)
        )
    was = graph.before[track.origin]
    moved = shift_mm(track) > SAME_PLACE_MM + was.disc.error_mm or max(change.struck, change.handled) > 0 or was_shot
    if found is None and shift_mm(track) < SAME_PLACE_MM:
        hidden = episode.end.hidden.clear_mm(was.disc.at_mm) < episode.board.disc_radius_mm
        disc = replace(was.disc, seen=was.disc.seen and not hidden)
        return replace(was, disc=disc, odds=was.odds - OVERLOOKED * (episode.end.is_fresh and not hidden))
    now = was if found is None else was.seen_at(found, moved)
    if moved:
        went_far = shift_mm(track) > episode.board.disc_radius_mm
        return replace(
            now, disc=disc, odds=CERTAIN if went_far else was.odds, placed=not was_shot and (went_far or was.placed)
        )
    # It keeps its place, so that noise can't walk it over a line; unless it is now seen far better.
    is_better = disc.error_mm < was.disc.error_mm / 2
    odds = was.odds if was.odds > CERTAIN / 2 else (was.odds + odds) / 2
    return replace(now, disc=replace(disc if is_better else was.disc, seen=True, colour=track.colour), odds=odds)


def comes_into_play(graph: Graph, track: Track, is_awaited: bool = False) -> bool:
    """Whether a disc that no shot brought is one to keep: not the striker, in a hand, or lined up for a shot.

    It `is_awaited` if one of its set is missing.
    """
    if track.colour is Colour.STRIKER or track.fate is not Fate.FOUND:
        return False
    board, last = graph.episode.board, track.points[-1]
    if last["odds"] + LOST_ONE * is_awaited < 0 and not _was_seen_to_move(track):
        return False
    if isinstance(board, CrokinoleBoard) and hypot(*track.end_mm) + board.disc_radius_mm > board.rings_mm[2]:
        return False
    lined_up = is_at_the_line(board, track.end_mm) and last["clear_mm"] < 1.5 * REACH_MM
    return bool(last["held"] < 0 and not lined_up)


def was_handled(graph: Graph, track: Track, change: Change) -> bool:
    """Whether a hand was at a disc when it came, went or moved."""
    first, last = track.points[:1], track.points[-1:]
    if track.origin is None:
        clear_mm = graph.episode.least_clear_mm(first["at_mm"], 0, first["frame"])
    else:
        clear_mm = graph.episode.least_clear_mm(first["at_mm"], first["frame"], last["until"] + 1)
    return bool(clear_mm[0] < REACH_MM and change.struck < max(change.handled, 0) + 1)


def is_where_it_was(one: Disc, other: Disc) -> bool:
    """Whether two readings of a disc differ by no more than their errors."""
    return dist(one.at_mm, other.at_mm) <= 2 * hypot(one.error_mm, other.error_mm)


def _was_seen_to_move(track: Track) -> bool:
    """Print and stains don't, by themselves or in a hand."""
    moving = track.points[track.points["moving"] > 0]
    return bool(scores_of(moving["odds"]).sum() > SEEN_MOVING and np.ptp(moving["at_mm"], axis=0).max() > SAME_PLACE_MM)


def _plainest(track: Track) -> Array:
    detection, plainest = np.zeros((), DETECTION), track.points[track.points["look_error"].argmin()]
    for name in ("look", "look_error", "radius_mm", "odds", "held"):
        detection[name] = plainest[name]
    detection["lab"] = np.nan
    return detection
