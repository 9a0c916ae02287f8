"""Mends the boards around a shot for players who are slow to lift a 20 out, or to remove a void disc."""

from dataclasses import replace
from itertools import pairwise
from math import hypot

from referee.log.timeline import Discs, Timeline
from referee.model.board import CrokinoleBoard, Disc
from referee.model.observed import Shot
from referee.model.settings import CrokinoleRules
from referee.rules.crokinole.ruling import ShotReading, carry_out, holed

IN_THE_HOLE_MM = 6.0  # from the centre; no disc on the surface can rest this near while the hole is full


def allow_for_late_hands(timeline: Timeline, rules: CrokinoleRules) -> None:
    board = timeline.board if isinstance(timeline.board, CrokinoleBoard) else CrokinoleBoard()
    _forget_sunk_discs(timeline)
    for play, following in pairwise(timeline.plays):
        if play.shot and following.shot and (lifted := _vanished(following.shot)):
            reading = ShotReading(play.shot, play.shot.disc.colour, board, rules, generous=True)
            void = {disc.id for disc in carry_out(reading, reading.verdict()[0]).off}
            following.shot = _without(following.shot, lifted & void)


def _forget_sunk_discs(timeline: Timeline) -> None:
    """A 20 that is left in the hole may be read as a disc on the board, and then as a second 20."""
    full = False
    for play in timeline.plays:
        if play.shot:
            sunk = {disc.id for disc in play.shot.before if full and _in_hole(disc)}
            play.shot = _without(play.shot, sunk)
            full = bool(sunk or holed(play.shot))
        if full:
            play.settled = [_surface(board) for board in play.settled]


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
    )
