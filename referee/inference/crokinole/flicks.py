"""What each flick, and the boards around it, say about its place in a round."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from referee.log.amendments import counts, still_there
from referee.log.seats import REACH_DEG, apart_deg
from referee.log.timeline import Discs, Play, Timeline
from referee.model.board import Colour, CrokinoleBoard
from referee.model.log import RemoveDisc
from referee.model.settings import CrokinoleRules
from referee.rules.crokinole.ruling import ShotReading, carry_out, in_play, moved

USUAL_PACE = 1.4  # times the median time from shot to shot
SLOW_PACE = 2.5  # more than it takes to lift a 20 out, or to remove a void disc
NEIGHBOURS = 4  # the shots on each side of one, which show whose seat it came from


@dataclass(frozen=True)
class FlickEvidence:
    play: Play
    before: Discs = ()  # in play
    after: Discs = ()  # all that may be there for the next shot, whatever the ruling
    staying: Discs = ()  # those that its ruling leaves in play
    bystanders: Discs = ()  # those that it did not touch
    touched: bool = False  # another disc
    stayed: bool = False  # its own disc is still on the board, inside the shooting line
    seat_colour: Colour | None = None  # that of the other shots from the same place
    squeezed: bool = False  # between two flicks that follow one another at the usual pace
    late: bool = False  # longer after the one before than is usual


@dataclass(frozen=True)
class BoardChange:
    """How a later board differs from the one that a flick left."""

    lost: int
    new: Counter[Colour]
    swept: bool  # even the discs that it did not touch are all gone


def read_flicks(timeline: Timeline, rules: CrokinoleRules) -> tuple[list[FlickEvidence], Discs]:
    """Each play as a flick, and the discs in play on the latest board."""
    false = {e.disc for p in (timeline.opening, *timeline.plays) for _, e in p.edits if isinstance(e, RemoveDisc)}

    def real(discs: Discs, play: Play) -> Discs:
        return tuple(disc for disc in in_play(discs, _board(play), rules) if disc.id not in false)

    times = [play.t for play in timeline.plays if play.shot]
    pace_s = median(later - t for t, later in pairwise(times)) if len(times) > NEIGHBOURS else 0.0
    squeezed = {
        t for early, t, late in zip(times, times[1:], times[2:], strict=False) if late - early < USUAL_PACE * pace_s
    }
    slow = {later for t, later in pairwise(times) if later - t > SLOW_PACE * pace_s > 0}
    flicks = []
    for index, play in enumerate(timeline.plays):
        if not (shot := play.shot):
            flicks.append(FlickEvidence(play))
            continue
        reading = ShotReading(shot, shot.disc.colour, _board(play), rules, generous=True)
        ruling, struck = carry_out(reading, reading.verdict()[0]), reading.struck
        bystanders = real(tuple(disc for disc in ruling.stay if disc.id not in struck), play)
        staying = bystanders if play.called else real(ruling.discs, play)
        near = (
            *timeline.plays[max(0, index - NEIGHBOURS) : index],
            *timeline.plays[index + 1 : index + 1 + NEIGHBOURS],
        )
        lying = {disc.id: disc for disc in (*ruling.back, *shot.after)}
        before, after = real(shot.before, play), real(tuple(lying.values()), play)
        touched, stayed = bool(moved(shot)), any(disc.id == shot.disc.id for disc in after)
        flicks.append(
            FlickEvidence(
                play,
                before,
                after,
                staying,
                bystanders,
                touched,
                stayed,
                _seat_colour(play, near),
                play.t in squeezed,
                play.t in slow,
            )
        )
    latest: Discs = ()
    for play in reversed(timeline.plays):
        if play.settled or play.shot:
            settled = [] if play.being_retaken else play.settled
            latest = real(settled[-1] if settled else play.shot.after if play.shot else (), play)
            break
    return flicks, latest


def change(flick: FlickEvidence | None, board: Discs) -> BoardChange:
    """Discs get nudged, and a cut moves them all, so on a board with several discs only their colours count."""
    if flick is None:
        return BoardChange(0, counts(board), swept=False)
    if len(board) > 1:
        lying = counts(board)
        return BoardChange((counts(flick.staying) - lying).total(), lying - counts(flick.after), swept=False)
    old = tuple(disc for disc in board if still_there(disc, flick.after) or any(disc.id == d.id for d in flick.after))
    lost = (counts(flick.staying) - counts(old)).total()
    return BoardChange(lost, counts(board) - counts(old), swept=bool(flick.bystanders) and (not old or lost > 1))


def _board(play: Play) -> CrokinoleBoard:
    return play.board if isinstance(play.board, CrokinoleBoard) else CrokinoleBoard()


def _seat_colour(play: Play, near: Sequence[Play]) -> Colour | None:
    colours = {
        other.shot.disc.colour
        for other in near
        if play.shot and other.shot and other.view == play.view
        if apart_deg(other.shot.bearing_deg, play.shot.bearing_deg) < REACH_DEG
    }
    return colours.pop() if len(colours) == 1 else None
