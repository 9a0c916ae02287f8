"""What each flick, and the boards around it, say about its place in a round."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import atan2, degrees, inf
from statistics import median

from referee.inference.accounts import Account, is_likely, logged_accounts, odds_of
from referee.inference.costs import SURE_MARGIN, Costs
from referee.inference.crokinole.late_lifts import board_of
from referee.inference.play_model import Taken
from referee.log.amendments import counts, still_there
from referee.log.changes import changes
from referee.log.seats import REACH_DEG, Seating, apart_deg
from referee.log.timeline import Discs, Play, Timeline
from referee.model.board import Colour, CrokinoleBoard
from referee.model.log import RemoveDisc
from referee.model.observed import Shot, Way
from referee.model.settings import CrokinoleRules
from referee.rules.crokinole.ruling import ShotReading, carry_out, in_play, moved, start_fault
from referee.rules.starts import Placing, placing

USUAL_PACE = 1.4  # times the median time from shot to shot
SLOW_PACE = 2.5  # more than it takes to lift a 20 out, or to remove a void disc
MISREAD_AT_OWN_SEAT = 2.0  # the cost of a disc's colour being misread, where its seat says so
FROM_ANOTHER_SEAT = 1.5
TAKEN_BY_ONE_SHOT = 2  # discs
OWN_TAKEOUT = 0.3  # of two colours for a shot, the one that knocks off fewer of its own is the likelier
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
    disturbed: frozenset[int] = frozenset()  # the ids of the discs in play that it moved, or sent off the board
    changed_since: bool = False  # the board then changed as it would by another shot, and not by being cleared
    next_shot: Shot | None = None  # the next likely flick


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
        return tuple(disc for disc in in_play(discs, board_of(play), rules) if disc.id not in false)

    likely = [play for play in timeline.plays if play.shot is None or is_likely(play.shot)]
    times = [play.t for play in likely if play.shot]
    pace_s = median(later - t for t, later in pairwise(times)) if len(times) > NEIGHBOURS else 0.0
    squeezed = {
        t for early, t, late in zip(times, times[1:], times[2:], strict=False) if late - early < USUAL_PACE * pace_s
    }
    slow = {later for t, later in pairwise(times) if later - t > SLOW_PACE * pace_s > 0}
    flicks = []
    passed = 0  # how many of the likely plays come before this one
    for play in timeline.plays:
        earlier = likely[max(0, passed - NEIGHBOURS) : passed]
        if likely[passed : passed + 1] == [play]:
            passed += 1
        later = likely[passed : passed + NEIGHBOURS]
        if not (shot := play.shot):
            flicks.append(FlickEvidence(play))
            continue
        reading = ShotReading(shot, shot.disc.colour, board_of(play), rules, generous=True)
        ruling, struck = carry_out(reading, reading.verdict()[0]), reading.struck
        bystanders = real(tuple(disc for disc in ruling.stay if disc.id not in struck), play)
        staying = (
            bystanders
            if play.ruled_by_hand or _started_badly(shot, board_of(play), rules)
            else real(ruling.discs, play)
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
                _seat_colour(play, (*earlier, *later)),
                play.t in squeezed,
                play.t in slow,
                frozenset(disc.id for disc in before if disc.id in struck),
                any(_played_on(after, real(board, play), play) for board in play.settled[:2]),
                later[0].shot if later else None,
            )
        )
    latest: Discs = ()
    for play in reversed(timeline.plays):
        if play.settled or play.shot:
            settled = [] if play.being_retaken else play.settled
            latest = real(settled[-1] if settled else play.shot.after if play.shot else (), play)
            break
    return flicks, latest


def readings(
    flick: FlickEvidence, rules: CrokinoleRules, seating: Seating, relaxed: bool, costs: Costs
) -> list[tuple[float, int, Taken]]:
    """Each (cost, side, choice) by which a play may be taken as a shot."""
    play, shot, colours = flick.play, flick.play.shot, seating.colours
    said = None if play.seat is None else seating.side(play.seat)
    if shot is None:
        return [(0.0, side, Taken(side)) for side in range(len(colours)) if said in (None, side)]
    accounts, base, taken = logged_accounts(shot, costs), max(0.0, -odds_of(shot, costs)), []
    for side, colour in enumerate(colours):
        if said not in (None, side):
            continue
        priced = [
            (
                account.cost + (_colour_cost(flick, account, colour, colours, relaxed, costs) if said is None else 0),
                account,
            )
            for account in accounts
        ]
        if len(priced) == 1:
            options = [(priced[0][0], Taken(side, accounts[0]))]
        else:
            options = _weighed_by_next_board(play, shot, side, colour, priced, rules, costs)
        least = min(cost for cost, _ in options)
        taken += [(base + cost, side, choice) for cost, choice in options if cost < least + SURE_MARGIN]
    return sorted(taken, key=lambda each: each[0])


def _colour_cost(
    flick: FlickEvidence, account: Account, colour: Colour, colours: Sequence[Colour], relaxed: bool, costs: Costs
) -> float:
    """The cost of a flick having been by the side that plays `colour`, given an account of it and its seat."""
    if account.colour is colour:
        return 0.0 if relaxed or flick.seat_colour in (None, colour) else FROM_ANOTHER_SEAT
    if account.colour in colours and (relaxed or flick.seat_colour is account.colour):
        return inf
    return MISREAD_AT_OWN_SEAT if colour is flick.seat_colour else costs.misread_colour


def _weighed_by_next_board(
    play: Play,
    shot: Shot,
    side: int,
    colour: Colour,
    priced: Sequence[tuple[float, Account]],
    rules: CrokinoleRules,
    costs: Costs,
) -> list[tuple[float, Taken]]:
    """A rival gains if its ruling is nearer to the next board than that of the camera's own account.

    It loses less by being further off, since the camera read that board too with its own account in mind.
    """
    board = board_of(play)
    later = counts(in_play(play.next_board or (), board, rules))
    options, own_misfit = [], None
    for cost, account in priced:
        reading = ShotReading(account.told(shot), colour, board, rules, generous=True)
        valid = reading.verdict()[0]
        ruling = carry_out(reading, valid)
        lying = Counter([colour if disc.id == shot.disc.id else disc.colour for disc in ruling.discs])
        misfit = (later - lying).total() + (lying - later).total() if later else 0
        own_misfit = misfit if own_misfit is None else own_misfit
        cost += (costs.unexplained if misfit < own_misfit else costs.unconfirmed) * (misfit - own_misfit)
        own = {disc.id for disc in shot.before if disc.colour is colour}
        cost += OWN_TAKEOUT * len(own.intersection(e.disc for e in account.exits if e.way is Way.DITCH))
        places = account.places(shot) - {disc.id for disc in ruling.off}
        options.append((cost, Taken(side, account, (valid, tuple(sorted(ruling.twenties))), places)))
    return options


def _started_badly(shot: Shot, board: CrokinoleBoard, rules: CrokinoleRules) -> bool:
    """Whether a disc may have been shot from too far in, so that the players may rightly take it off."""
    own_deg = degrees(atan2(shot.disc.at_mm[1], shot.disc.at_mm[0]))
    return placing(start_fault(shot.disc, own_deg, 0.0, board, rules)[0], shot.disc.error_mm) is not Placing.GOOD


def _played_on(after: Discs, board: Discs, play: Play) -> bool:
    changed = changes(after, board)
    by_nothing = {disc.id for each in play.unexplained for disc in each.discs}
    knocked_off = any(disc.id in by_nothing for disc in changed.gone)
    return len(changed.gone) <= TAKEN_BY_ONE_SHOT and bool(changed.new or knocked_off or changed.moved(play.handled))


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


def _seat_colour(play: Play, near: Sequence[Play]) -> Colour | None:
    colours = {
        other.shot.disc.colour
        for other in near
        if play.shot and other.shot and other.view == play.view
        if apart_deg(other.shot.bearing_deg, play.shot.bearing_deg) < REACH_DEG
    }
    return colours.pop() if len(colours) == 1 else None
