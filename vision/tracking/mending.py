"""Joins tracks that the flow left apart. Discs don't vanish in plain view while others come from nowhere."""

from dataclasses import replace

import numpy as np

from vision.detection.inputs import beyond_edge_mm
from vision.geometry import lengths
from vision.tracking.episode import Episode
from vision.tracking.tracks import Fate, Track

OUT_OF_REACH_MM = 40.0  # from any hand, where a disc can't have been brought or flicked
NO_DISC = -3.0  # the log odds of a detection that a track may end at only for want of a better


def mended(episode: Episode, tracks: list[Track]) -> list[Track]:
    """Each track that begins out of any hand's reach goes on from the nearest of its set that was lost, if any was.

    A disc that is gone from under a hand was taken.
    """
    tracks = list(tracks)
    for new in [each for each in tracks if _comes_from_nowhere(episode, each)]:
        lost = [
            each for each in tracks if each is not new and each.colour is new.colour and _may_go_on(episode, each, new)
        ]
        if new in tracks and lost:
            old = min(lost, key=lambda each: float(lengths(each.end_mm - new.start_mm)))
            earlier = max(1, int((old.points["frame"] < new.points["frame"][0]).sum()))
            points, times = (
                np.concatenate([old.points[:earlier], new.points]),
                np.append(old.times[:earlier], new.times),
            )
            for name in ("frame", "until"):
                points[name][0] = min(points[name][0], points["frame"][1])
            tracks[tracks.index(old)] = replace(
                new,
                origin=old.origin,
                points=points,
                times=np.minimum.accumulate(times[::-1])[::-1],
                odds=old.odds + new.odds,
            )
            tracks.remove(new)
    return [replace(each, fate=Fate.TAKEN) if _left_with_a_hand(episode, each) else each for each in tracks]


def _left_with_a_hand(episode: Episode, track: Track) -> bool:
    """Whether a hand covered a disc at rest, and its place now lies in plain view with no sign of it."""
    if track.fate is not Fate.STAYED or track.origin is None or not episode.end.is_fresh:
        return False
    at_mm, end = track.end_mm[None], episode.end
    is_bare = lengths(end.detections["at_mm"] - at_mm).min(initial=np.inf) > episode.board.disc_radius_mm
    return bool(is_bare and episode.least_clear_mm(at_mm)[0] < 0 and end.hidden.clear_mm(at_mm)[0] > OUT_OF_REACH_MM)


def _comes_from_nowhere(episode: Episode, track: Track) -> bool:
    first = track.points[:1]
    if track.origin is not None or not (track.fate is Fate.FOUND or track.fate.way):
        return False
    return bool(
        episode.least_clear_mm(first["at_mm"], first["frame"] - 3, first["frame"])[0] > OUT_OF_REACH_MM
        or first["moving"] > 0 > first["held"] + 3
    )


def _may_go_on(episode: Episode, old: Track, new: Track) -> bool:
    """A lost disc may turn up anywhere. One that seemed to leave the surface may have stopped, or come back."""
    board, last = episode.board, old.points[-1]
    if old.fate in (Fate.POCKET, Fate.JUMPED):
        is_later = old.fate is Fate.JUMPED or last["frame"] < new.points["frame"][0]  # a mix-up is likelier than a jump
        return bool(old.origin is not None and new.free[0] and is_later)
    if old.fate is Fate.DITCH:
        was_far_in = beyond_edge_mm(board, last["at_mm"]) < -3 * OUT_OF_REACH_MM
        came_back = beyond_edge_mm(board, new.start_mm) > -2 * OUT_OF_REACH_MM and new.free[0]
        is_free = episode.hands.clear_mm(new.start_mm, new.points["frame"][0]) > OUT_OF_REACH_MM
        is_later = last["frame"] <= new.points["frame"][0] > 0
        return bool(is_free and is_later and (came_back or (was_far_in and new.fate is Fate.FOUND)))
    in_view = episode.end.hidden.clear_mm(old.end_mm) > board.disc_radius_mm
    is_gone = old.fate is Fate.STAYED or (old.fate is Fate.FOUND and last["odds"] < NO_DISC)
    is_lost = old.fate in (Fate.LOST, Fate.GHOST) or (is_gone and in_view)
    return bool(is_lost and (old.origin is not None or (old.free.any() and last["frame"] <= new.points["frame"][0])))
