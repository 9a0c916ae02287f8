"""Tells carrom strokes from warm-up flicks, and from a hand at work."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from referee.log.amendments import counts, still_there
from referee.log.seats import Seating, quadrant
from referee.log.timeline import Play
from referee.model.board import CarromBoard, Colour
from referee.model.observed import Certainty, Shot
from referee.model.rack import RACK_STRAYS, racked
from referee.rules.carrom.reading import pieces_only
from referee.rules.carrom.stroke import BREAK_TRIES, COINS

SHORTEST_BOARD = 4  # strokes; a board that is set up again sooner was never meant
MOVED_BY_HAND = 2  # pieces that a hand may brush


def pocketed(shot: Shot) -> int:
    return (counts(pieces_only(shot.before)) - counts(shot.after)).total()


def moved(shot: Shot) -> int:
    return sum(not still_there(disc, shot.after) for disc in pieces_only(shot.before))


def warm_up(first: Play, board: CarromBoard, red_ends_it: bool) -> list[int]:
    """The ids of the flicks from `first` on, if they only came before a board and were no part of one."""
    run = list(_until_set_up(first, board))
    shots = [play.shot for play in run if play.shot]
    if len(shots) < len(run) or any(play.spoken_of or play.amended or play.gap for play in run):
        return []
    if not red_ends_it and (tries := _stray_tries(shots, board)):
        return [play.id for play in run[:tries]]
    if not (run[-1].later_boards and _set_up_again(run[-1], board)):
        return []
    gone = counts(shots[0].before) - counts(shots[-1].after)
    left = counts(shots[-1].after)
    played_out = any(gone[coin] and not left[coin] for coin in COINS) or (red_ends_it and gone[Colour.QUEEN])
    again = [
        quadrant(shot.bearing_deg) == quadrant(later.bearing_deg)
        for shot, later in pairwise(shots)
        if not pocketed(shot)
    ]
    no_turns = 2 * again.count(True) > len(again) > 1
    brief = len(shots) < SHORTEST_BOARD and gone.total() < SHORTEST_BOARD
    return [play.id for play in run] if (no_turns or brief) and not played_out else []


def break_was_missed(previous: Play, shot: Shot, board: CarromBoard) -> bool:
    """The camera saw the board set up, and finds it broken by the first stroke that it sees."""
    rack = next((discs for discs in reversed(previous.settled) if racked(discs, board)), None)
    if rack is None or previous.gap or racked(shot.before, board) or len(rack) - len(shot.before) > RACK_STRAYS:
        return False
    return sum(not still_there(disc, shot.before) for disc in rack) > RACK_STRAYS


def hand_at_work(play: Play, shot: Shot, turn: int, seating: Seating) -> bool:
    """Whether the turns add up better without a stroke that the camera was not sure of."""
    if pocketed(shot):
        return False
    if counts(pieces_only(shot.after)) - counts(shot.before):
        return True
    if seating.shooter(play, turn) != turn:
        return moved(shot) <= MOVED_BY_HAND
    due_paid = play.settled and counts(play.settled[-1]) - counts(shot.after)
    if due_paid and any(exit_.disc == shot.disc.id for exit_ in shot.exits):
        return False
    following = play.next
    while following and following.shot and following.shot.certainty is Certainty.POSSIBLE:
        if seating.shooter(following, turn) != turn:
            if moved(shot) or moved(following.shot):
                break
        elif moved(following.shot) >= moved(shot):
            return True
        following = following.next
    if following is None:
        return moved(shot) < MOVED_BY_HAND
    return seating.shooter(following, seating.after(turn)) == turn and moved(shot) <= MOVED_BY_HAND


def _until_set_up(first: Play, board: CarromBoard) -> Iterator[Play]:
    play: Play | None = first
    while play:
        yield play
        play = None if _set_up_again(play, board) else play.next


def _set_up_again(play: Play, board: CarromBoard) -> bool:
    broken = play.shot is not None and not racked(pieces_only(play.shot.after), board)
    return broken and any(racked(discs, board) for discs in play.later_boards[-1:])


def _stray_tries(shots: list[Shot], board: CarromBoard) -> int:
    """How many flicks came before the break, if they were not the three tries that each player has at it."""
    tries = next((n for n, shot in enumerate(shots) if shot.exits or shot.contacts or moved(shot)), None)
    if not tries or not racked(shots[0].before, board):
        return 0
    *earlier, breakers = (len(list(own)) for _, own in groupby(quadrant(s.bearing_deg) for s in shots[: tries + 1]))
    return 0 if all(count == BREAK_TRIES for count in earlier) and breakers <= BREAK_TRIES else tries
