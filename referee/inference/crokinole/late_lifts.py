"""Discs that are out of play though still in sight: a 20 left in the hole, and a void disc on its way off the board."""

from dataclasses import replace
from math import hypot

from referee.log.timeline import Discs, Play, Timeline
from referee.model.board import CrokinoleBoard, Disc
from referee.model.observed import Shot
from referee.model.settings import CrokinoleRules
from referee.rules.crokinole.ruling import Ruling, ShotReading, carry_out, holed

IN_THE_HOLE_MM = 6.0  # from the centre; no disc on the surface can rest this near while the hole is full


def forget_discs_out_of_play(timeline: Timeline, rules: CrokinoleRules) -> None:
    """Take them off the timeline's boards, so that none is a disc to be hit, or a second 20."""
    hole_is_full, previous = False, timeline.opening
    for play in timeline.plays:
        if shot := play.shot:
            sunk = {disc.id for disc in shot.before if hole_is_full and _in_hole(disc)}
            lifted = _vanished(shot)
            if lifted:
                lifted &= {disc.id for disc in ruling_on(previous, rules).off}
            play.shot = _without(shot, sunk | lifted)
            hole_is_full = bool(sunk or holed(play.shot))
        if hole_is_full:
            play.settled = [_surface(board) for board in play.settled]
        previous = play


def ruling_on(play: Play, rules: CrokinoleRules) -> Ruling:
    """What the rules order after a play, with every doubt in the shooter's favour."""
    if play.shot is None:
        return Ruling((), (), (), ())
    own = play.turn.colour if play.turn and play.turn.colour else play.shot.disc.colour
    reading = ShotReading(play.shot, own, board_of(play), rules, generous=True)
    return carry_out(reading, reading.verdict()[0])


def board_of(play: Play) -> CrokinoleBoard:
    return play.board if isinstance(play.board, CrokinoleBoard) else CrokinoleBoard()


def _in_hole(disc: Disc) -> bool:
    return hypot(*disc.at_mm) < IN_THE_HOLE_MM


def _surface(board: Discs) -> Discs:
    return tuple(disc for disc in board if not _in_hole(disc))


def _vanished(shot: Shot) -> set[int]:
    """The ids of discs that were gone afterwards, although nothing was seen to happen to them."""
    gone = {disc.id for disc in shot.before} - {disc.id for disc in shot.after}
    return gone - {exit_.disc for exit_ in shot.exits} - {contact.on for contact in shot.contacts}


def _without(shot: Shot, ids: set[int]) -> Shot:
    if not ids:
        return shot
    return replace(
        shot,
        before=tuple(disc for disc in shot.before if disc.id not in ids),
        after=tuple(disc for disc in shot.after if disc.id not in ids),
        contacts=tuple(contact for contact in shot.contacts if not ids & {contact.by, contact.on}),
        exits=tuple(exit_ for exit_ in shot.exits if exit_.disc not in ids),
        rivals=tuple(
            replace(
                rival,
                after=tuple(disc for disc in rival.after if disc.id not in ids),
                exits=tuple(exit_ for exit_ in rival.exits if exit_.disc not in ids),
            )
            for rival in shot.rivals
        ),
    )
