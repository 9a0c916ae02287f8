"""Which side plays white on a board."""

from collections.abc import Iterator
from itertools import pairwise

from referee.log.seats import Seating
from referee.log.timeline import Play
from referee.model.board import CarromBoard, Colour
from referee.model.rack import racked
from referee.rules.carrom.stroke import COINS

BREAK_VOTES = 2  # the breaker plays white, unless the break was missed or false: so more strokes than this outvote it


def white_side(first: Play, seat: int, from_break: bool, seating: Seating, board: CarromBoard) -> int:
    """A person's word, or else the play's: whoever pockets a coin and plays again has shown their colour."""
    plays = list(_same_board(first, board))
    given = [play.white for play in plays if play.white is not None]
    if given:
        return given[-1]
    first_side, votes = seating.side(seat), BREAK_VOTES * from_break
    for play, following in pairwise(plays):
        if play.shot and following.shot:
            colours = {disc.id: disc.colour for disc in play.shot.before}
            sunk = {colours.get(exit_.disc) for exit_ in play.shot.exits}
            if len(sunk) == 1 and sunk < set(COINS):
                shooter = seating.shooter(play, seat)
                is_white = (seating.shooter(following, shooter) == shooter) == (Colour.WHITE in sunk)
                votes += 1 if is_white == (seating.side(shooter) == first_side) else -1
    return first_side if votes >= 0 else 1 - first_side


def _same_board(first: Play, board: CarromBoard) -> Iterator[Play]:
    play: Play | None = first
    while play:
        yield play
        lying = play.next_board
        set_up = play.shot and lying and len(lying) > len(play.shot.before) and racked(lying, board)
        play = None if set_up or play.ends_round else play.next
