"""Says, in a player's words, why an account may be wrong.

An exit or a contact that is only possible, or discs that don't add up, need no sentence: the referee weighs those.
"""

from referee.model.board import Colour
from vision.detection.found import LIKELY
from vision.shots.analyse import SURE, Account
from vision.shots.events import UNEXPLAINED, shift_mm
from vision.shots.fates import Fate, taken_cost
from vision.shots.hypotheses import Flick
from vision.shots.tracks import Track

RAN_TOGETHER = "One shot was played while a disc of the last was still sliding."


def doubts_about(account: Account, flick: Flick, colour_is_sure: bool) -> tuple[str, ...]:
    moved = [flick.track, *account.struck]
    reasons = {
        "The shot disc's colour was hard to see.": not colour_is_sure,
        "A disc was hard to make out where it stopped.": any(_is_faint(account, track) for track in moved),
        "A hand hid the place where a disc stopped.": any(map(_ended_unseen, moved)),
        "It was hard to see which disc, if any, went into the hole.": any(
            account.may_be(each, Fate.HOLE) for each in moved
        ),
        "Nobody was seen to flick this shot.": flick.track.start_cost > UNEXPLAINED + SURE,
    }
    return tuple(doubt for doubt, holds in reasons.items() if holds)


def is_unexplained(account: Account) -> bool:
    """Whether a disc that a shot left has moved or gone, in an episode with no shot and no hand near it."""
    episode = account.episode
    return any(
        not (was.held or was.placed or was.patch is None)
        and shift_mm(episode, track) > was.radius_mm
        and taken_cost(episode, index) > 2 * UNEXPLAINED
        and track.free_reach_mm == 0
        for index, (track, was) in enumerate(zip(account.tracks, episode.before, strict=False))
    )


def _is_faint(account: Account, track: Track) -> bool:
    if track.detection is None or track.colour is Colour.STRIKER:
        return False
    return account.episode.after[track.detection].sighting.score < LIKELY and not track.was_seen_to_stop


def _ended_unseen(track: Track) -> bool:
    return track.fate is Fate.HAND and track.colour is not Colour.STRIKER and not track.was_seen_to_stop
