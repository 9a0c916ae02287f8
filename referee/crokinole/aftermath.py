"""What the boards that follow a shot say about it."""

from collections.abc import Sequence
from dataclasses import replace
from math import dist

from referee.board import Colour
from referee.crokinole.ruling import Ruling
from referee.script import Discs
from referee.table import TAP_MM, counts, still_there


def left_lying(discs: Discs, board: Discs) -> Discs:
    """Those of `discs` that are on a later board, as they lie there."""
    ids = {disc.id for disc in discs}
    return tuple(d for d in board if d.id in ids or still_there(d, discs))


def carried_out(ruling: Ruling, board: Discs) -> bool:
    """Discs go back by eye, so near their old places will do."""
    returned = all(any(d.colour is b.colour and dist(d.at_mm, b.at_mm) < TAP_MM for d in board) for b in ruling.back)
    return returned and not left_lying(ruling.off, board)


def shows(ruling: Ruling, board: Discs) -> bool:
    return counts(ruling.discs) == counts(board) and carried_out(ruling, board)


def last_rest(discs: Discs, off: Discs, room: Sequence[Colour], boards: Sequence[Discs]) -> Discs:
    """The discs as they were last seen before anyone counted or cleared them.

    Later boards may measure them better, or show what a hand hid: `room` has the colour of each disc unaccounted for.
    """
    room = list(room)
    for board in boards:
        found = [still_there(disc, board) for disc in discs]
        if any(disc.seen and not now for disc, now in zip(discs, found, strict=True)):
            break
        known = [now for now in found if now]
        room += [disc.colour for disc, now in zip(discs, found, strict=True) if not now]
        dead = left_lying(off, board)
        for disc in board:
            if disc not in known and disc not in dead and disc.colour in room:
                room.remove(disc.colour)
                known.append(disc)
        sighted = {disc.id for disc in discs if disc.seen}
        discs = tuple(replace(d, seen=True) if d.id in sighted and not d.seen else d for d in known)
    return discs


def after_unseen_shot(discs: Discs, colour: Colour, boards: Sequence[Discs]) -> Discs:
    """The first board that shows a new disc of the shooter's colour; failing that, the shot changed nothing."""
    ids = {disc.id for disc in discs}
    for board in boards:
        new = [disc for disc in board if disc.id not in ids and not still_there(disc, discs)]
        if any(disc.colour is colour for disc in new) and len(board) <= len(discs) + 1:
            return board
        if len(board) < len(discs) - 1:
            break
    return discs
