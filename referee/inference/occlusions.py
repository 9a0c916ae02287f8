"""Puts back the discs that the camera lost sight of and found again. Discs don't come from nowhere."""

from dataclasses import dataclass, replace
from itertools import pairwise

from referee.log.amendments import counts, still_there, unmoved
from referee.log.timeline import Discs, Play, Timeline
from referee.model.board import Colour, Disc
from referee.model.observed import Shot

LONGEST_HIDDEN = 4  # shots
MOST_HIDDEN = 3  # discs at once; more than that have been cleared away


@dataclass
class _View:
    """One of a play's boards."""

    play: Play
    discs: Discs
    shot: Shot | None = None  # that led to it from the view before


def restore_hidden_discs(timeline: Timeline) -> None:
    views = _views(timeline)
    changed = set()
    for index, (view, following) in enumerate(pairwise(views)):
        for disc in _lost(view, following):
            if found := _found_again(disc, views, index):
                end, id_ = found
                for between in views[index + 1 : end]:
                    between.discs += (replace(disc, id=id_, seen=False),)
                    changed.add(between.play)
    for play in changed:
        boards = [view.discs for view in views if view.play is play]
        if play.shot:
            play.shot = replace(play.shot, before=boards.pop(0), after=boards.pop(0))
        play.settled = boards


def _views(timeline: Timeline) -> list[_View]:
    views: list[_View] = []
    for play in timeline.plays:
        if play.shot:
            views += (_View(play, play.shot.before), _View(play, play.shot.after, play.shot))
        views += (_View(play, board) for board in play.settled)
    return views


def _lost(view: _View, following: _View) -> list[Disc]:
    """The discs that went with no sign of leaving."""
    known = {disc.id for disc in following.discs}
    known.update(exit_.disc for exit_ in (following.shot.exits if following.shot else ()))
    gone = (disc for disc in view.discs if disc.id not in known and disc.colour is not Colour.STRIKER)
    return [disc for disc in gone if not still_there(disc, following.discs)]


def _found_again(disc: Disc, views: list[_View], last_seen: int) -> tuple[int, int] | None:
    """The index of the view that shows the disc again, and its id there.

    It lies where it did, or else it is the one disc too many after a shot that must have struck it.
    """
    shots = hidden = 0
    for index in range(last_seen + 1, len(views)):
        earlier, view = views[index - 1], views[index]
        hidden += len(_lost(earlier, view))
        shots += view.shot is not None
        if shots > LONGEST_HIDDEN or hidden > MOST_HIDDEN or earlier.play.gap or not view.play.shot:
            break
        for newcomer in _newcomers(earlier, view, disc.colour):
            struck = view.shot and not views[last_seen + 1].shot and not _may_be_void(disc, views[last_seen].play)
            if index > last_seen + 1 and (unmoved(disc, newcomer) or struck):
                return index, newcomer.id
    return None


def _newcomers(earlier: _View, view: _View, colour: Colour) -> list[Disc]:
    due = list(earlier.discs)
    if view.shot:
        left = {exit_.disc for exit_ in view.shot.exits} - {disc.id for disc in view.discs}
        due = [disc for disc in (*due, view.shot.disc) if disc.id not in left]
    if counts(view.discs)[colour] <= counts(due)[colour]:
        return []
    return [disc for disc in view.discs if disc.colour is colour and all(disc.id != known.id for known in due)]


def _may_be_void(disc: Disc, play: Play) -> bool:
    """In crokinole, players take off discs that a shot has moved."""
    shot = play.shot
    return shot is None or (shot.disc.colour is not Colour.STRIKER and not still_there(disc, shot.before))
