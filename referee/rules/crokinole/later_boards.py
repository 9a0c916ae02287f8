"""What the boards that follow a shot say about it."""

from collections.abc import Sequence
from math import dist

from referee.log.amendments import TAP_MM, counts, still_there
from referee.log.timeline import Discs
from referee.model.board import Colour
from referee.rules.crokinole.ruling import Ruling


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


def last_rest(discs: Discs, boards: Sequence[Discs]) -> Discs:
    """The discs as last measured before anyone counted or cleared them. A hidden one may turn out to have gone."""
    for board in boards:
        found = [still_there(disc, board) for disc in discs]
        if any(disc.seen and not now for disc, now in zip(discs, found, strict=True)) or not any(found):
            break
        discs = tuple(now if now.seen else disc for disc, now in zip(discs, found, strict=True) if now)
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


def cleared(discs: Discs, board: Discs) -> bool:
    """One disc may be left on a cleared board: the next round's first, or a misreading."""
    left = len(left_lying(discs, board))
    return len(board) <= 1 and (left == 0 or len(discs) > 2)
