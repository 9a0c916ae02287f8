"""Parts an episode in which a second shot was played before the first had been read."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from calibration.nets import scores_of
from referee.model.board import Colour
from vision.geometry import as_points, distances, lengths
from vision.motion.foreground import Foreground
from vision.motion.net import BLOB, is_free
from vision.shots.analyse import SURE, Account
from vision.shots.launches import REACH_MM, Launch
from vision.shots.onsets import PLAIN_ONSET, SPREAD
from vision.state.reader import BLOB_ERROR_MM
from vision.state.reading import DETECTION, Reading
from vision.tracking.episode import Episode

FEWEST_FRAMES = 6  # from one flick to the next; nearer ones are two accounts of the same shot
STILL_FRAMES = 4  # with nothing sliding, between two shots
LEAST_CHANCE = 0.12  # of a flick, for a cut to be made before or after it
RAN_TOGETHER = "One shot was played while a disc of the last was still sliding."


def parted(account: Account) -> tuple[Episode, Episode] | None:
    """The episodes before and after the frame that comes just before a second flick, if there may be one."""
    episode, cut = account.episode, _cut(account)
    if cut is None:
        return None
    # A disc that is still sliding belongs to the first shot, which ends with it where it stopped.
    late = [each for each in account.tracks if each.free[each.points["frame"] == cut].any()]
    passing_mm = as_points([at_mm for each in late for at_mm in each.points["at_mm"][each.free].tolist()])
    later = [
        replace(each, blobs=each.blobs[distances(each.blobs["at_mm"], passing_mm).all(axis=1)])
        for each in episode.frames[cut:]
    ]
    between = _reading_at(episode, later[0])
    stopped = episode.end.detections[[each.detection for each in late if each.detection is not None]]
    between = replace(between, detections=np.concatenate([between.detections, stopped]))
    doubts = (*episode.doubts, RAN_TOGETHER) if late else episode.doubts
    return (
        Episode(episode.board, episode.start, episode.frames[: cut + 1], between, True, False, doubts),
        Episode(episode.board, between, later, episode.end, True, episode.awaits_hands, doubts),
    )


def _cut(account: Account) -> int | None:
    """Each part is weighed again by itself, so a needless cut does harm only in the middle of a shot."""
    episode, chances = account.episode, account.onsets.peaks.copy()
    for flick in account.flicks:
        if flick.launch.clear_mm(episode) < REACH_MM:
            frame = min(int(np.searchsorted(episode.times, flick.launch.t)), len(chances) - 1)
            chances[frame] = max(chances[frame], scores_of(np.array(flick.own_odds)), _is_plain(flick.launch))
    slides = np.array([(is_free(each.blobs) & (each.blobs["odds"] > 1)).any() for each in episode.frames])
    for first, second in combinations(np.flatnonzero(chances > LEAST_CHANCE).tolist(), 2):
        if second - first < FEWEST_FRAMES:
            continue
        # A disc that passes under a hand or a head is out of sight for a frame or two.
        still = [
            frame
            for frame in range(second - 1 - SPREAD, second)
            if not slides[frame + 1 - STILL_FRAMES : frame + 1].any()
        ]
        if still and slides[first : still[-1]].any() and chances[first] > PLAIN_ONSET:
            return still[-1]
        if chances[[first, second]].min() > scores_of(np.array(SURE)):
            return second - 1
    return None


def _is_plain(launch: Launch) -> bool:
    """Whether a new disc was plainly seen to slide by itself, from its start and a long way.

    The models would not say so while another disc slides, since simulated players wait for that.
    """
    free = launch.flight[launch.track.free[launch.first :]]
    is_new = launch.track.origin is None and launch.track.colour is not Colour.STRIKER
    ways_mm = lengths(free["at_mm"][free["odds"] > SURE] - launch.at_mm)
    return bool(is_new and launch.timed_by_flight and (ways_mm < REACH_MM).any() and (ways_mm > 4 * REACH_MM).any())


def _reading_at(episode: Episode, seen: Foreground) -> Reading:
    """Nothing read the board then, so a disc is as it was read before or afterwards, or else as its blob shows it."""
    detections = np.zeros(len(seen.blobs), DETECTION)
    detections[list(BLOB.names or ())] = seen.blobs
    detections["finder"], detections["second"], detections["sunk"] = seen.blobs["odds"], np.nan, -seen.blobs["odds"]
    detections["error_mm"], detections["fitted_radius_mm"] = BLOB_ERROR_MM, seen.blobs["radius_mm"]
    detections["bare_seen"], detections["lab"] = True, np.nan
    for read in (episode.end.detections, episode.start.detections):
        own, others = np.nonzero(distances(seen.blobs["at_mm"], read["at_mm"]) < 1.5 * BLOB_ERROR_MM)
        detections[own] = read[others]
    like = (
        episode.end
        if abs(seen.holes[0] - episode.holes[-1, 0]) < abs(seen.holes[0] - episode.holes[0, 0])
        else episode.start
    )
    return replace(like, t=seen.t, detections=detections, hidden=seen.hands, has_second_opinion=False)
